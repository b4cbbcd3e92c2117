/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The partners in recursive doubling and halving, which also define the one tree over which an
 * ordered reduction combines. The first members pair up and one of each pair sits out, which leaves
 * a power of two of participants. These exchange at distances 1, 2, 4... Six members combine as ((0
 * 1) (2 3)) (4 5).
 */

#ifndef TORUS_BUTTERFLY_H
#define TORUS_BUTTERFLY_H

#include "base/arithmetic.h"
#include "model/network.h"

typedef struct {
    int32_t participants;
    int32_t pairs;
    int32_t root; /* it participates for its pair; in other pairs, the lower member does */
} torus_butterfly_t;

typedef enum {
    TORUS_PAIR_IN,  /* from the member that sits out to its participant */
    TORUS_PAIR_OUT, /* the reverse */
    TORUS_SWAP,     /* between all participants, both ways */
    TORUS_FAN_IN,   /* of a binomial tree to the root that starts at distance 1 */
    TORUS_COLLECT   /* of one that ends at distance 1 */
} torus_round_kind_t;

typedef struct {
    torus_round_kind_t kind;
    int32_t distance; /* between participants; 0 within a pair */
} torus_round_t;

static inline torus_butterfly_t torus_butterfly(int32_t members, int32_t root)
{
    const int32_t participants = (1 << torus_log2_up(members + 1)) / 2;
    return (torus_butterfly_t){participants, members - participants, root};
}

static inline int32_t torus_participant_of(const torus_butterfly_t *butterfly, int32_t member)
{
    return member < 2 * butterfly->pairs ? member / 2 : member - butterfly->pairs;
}

static inline int32_t torus_first_member(const torus_butterfly_t *butterfly, int32_t participant)
{
    return participant + TORUS_MIN(participant, butterfly->pairs);
}

/* The member that this one sends to in a round, or receives from, or TORUS_NONE. */
int32_t torus_butterfly_peer(const torus_butterfly_t *butterfly, torus_round_t round,
                             int32_t member, bool sending);

/* Among all of a spec's ranks, members are in rank order if it is ordered, and else depth-first. */
static inline int32_t torus_member_at(const torus_coll_spec_t *spec, int32_t position)
{
    return spec->ordered ? spec->placement->rank_at[position] : position;
}

static inline int32_t torus_member_rank(const torus_coll_spec_t *spec, int32_t member)
{
    return spec->ordered ? member : spec->placement->rank_at[member];
}

torus_butterfly_t torus_butterfly_of(const torus_coll_spec_t *spec);

/* How many of their messages cross a link in a round, in O(ranks beneath the link). */
int32_t torus_butterfly_flows(const torus_coll_spec_t *spec, torus_round_t round, int32_t link);

/* The seconds of such a round. If it is paced, its flows share each link's window. */
double torus_butterfly_cost(const torus_network_t *network, torus_round_t round, double bytes,
                            bool paced);

/* The same for whole vectors, over TORUS_PAIR_IN and the rounds of one kind at every distance. */
double torus_butterfly_cost_whole(const torus_network_t *network, torus_round_kind_t kind,
                                  double bytes);

#endif
