/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/butterfly.h"

#include "model/cost.h"

static int32_t member_of(const torus_butterfly_t *butterfly, int32_t participant)
{
    return participant == torus_participant_of(butterfly, butterfly->root)
               ? butterfly->root
               : torus_first_member(butterfly, participant);
}

/* In a binomial tree, who has the result of the `width` participants that include this one. */
static int32_t holder_of(int32_t participant, int32_t width, int32_t root)
{
    return (participant ^ root) < width ? root : participant & -width;
}

int32_t torus_butterfly_peer(const torus_butterfly_t *butterfly, torus_round_t round,
                             int32_t member, bool sending)
{
    const int32_t participant = torus_participant_of(butterfly, member);
    const int32_t root = torus_participant_of(butterfly, butterfly->root);
    const int32_t distance = round.distance;
    const bool participates = member == member_of(butterfly, participant);
    int32_t partner = participant ^ distance;
    bool meets = participates;

    if (TORUS_PAIR_IN == round.kind || TORUS_PAIR_OUT == round.kind) {
        const bool sends = participates == (TORUS_PAIR_OUT == round.kind);
        return participant < butterfly->pairs && sending == sends ? member ^ 1 : TORUS_NONE;
    }
    if (TORUS_FAN_IN == round.kind) {
        meets = participates && participant == holder_of(participant, distance, root)
                && sending == (participant != holder_of(participant, 2 * distance, root));
        partner = holder_of(partner, distance, root);
    } else if (TORUS_COLLECT == round.kind) {
        meets = participates && (participant ^ root) < 2 * distance
                && sending == ((participant ^ root) >= distance);
    }
    return meets ? member_of(butterfly, partner) : TORUS_NONE;
}

torus_butterfly_t torus_butterfly_of(const torus_coll_spec_t *spec)
{
    const torus_placement_t *placement = spec->placement;
    const bool has_root = TORUS_REDUCE == spec->pattern;

    return torus_butterfly(
        placement->size, has_root ? torus_member_at(spec, placement->position_of[spec->root]) : 0);
}

int32_t torus_butterfly_flows(const torus_coll_spec_t *spec, torus_round_t round, int32_t link)
{
    const torus_placement_t *placement = spec->placement;
    const torus_butterfly_t butterfly = torus_butterfly_of(spec);
    const torus_range_t below = torus_link_node(placement, link)->ranks;
    const bool sending = TORUS_UP == torus_link_direction(link);
    int32_t flows = 0;

    for (int32_t position = below.first; position < below.first + below.count; ++position) {
        const int32_t peer =
            torus_butterfly_peer(&butterfly, round, torus_member_at(spec, position), sending);

        flows += TORUS_NONE != peer
                 && !torus_range_has(below, placement->position_of[torus_member_rank(spec, peer)]);
    }
    return flows;
}

/*
 * In depth-first order, only members near a subtree's ends cross its link, so no count is needed.
 */
static int32_t likely_flows(const torus_coll_spec_t *spec, torus_round_t round, int32_t link)
{
    const int32_t below = torus_link_node(spec->placement, link)->ranks.count;
    const int32_t fewer = TORUS_MIN(below, spec->placement->size - below);

    return TORUS_MIN(fewer, TORUS_MAX(2 * round.distance, 1));
}

static double link_cost(const torus_network_t *network, int32_t link, int32_t flows, double bytes,
                        bool paced)
{
    const torus_coll_spec_t *spec = network->spec;
    double under_way = bytes;
    double messages = 1;

    if (paced) {
        const size_t even = torus_network_window(network, link) / (size_t) flows;
        const size_t share = TORUS_MAX(even, network->min_share);

        under_way = TORUS_MIN(bytes, (double) TORUS_MAX(share, spec->element));
        messages += bytes / (double) torus_network_shared_segment(network, share);
    }
    return flows * (bytes + messages * network->transport->header_bytes)
               / torus_hashed_rate(torus_link_node(spec->placement, link), flows)
           + messages * network->transport->overhead
           + torus_cost_unpaced_link(network, link, flows * under_way, flows);
}

double torus_butterfly_cost(const torus_network_t *network, torus_round_t round, double bytes,
                            bool paced)
{
    const torus_coll_spec_t *spec = network->spec;
    const torus_placement_t *placement = spec->placement;
    double slowest = network->transport->local_latency;
    double distance = 0;

    if (0 == round.distance && 0 == torus_butterfly_of(spec).pairs) {
        return 0;
    }
    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = spec->ordered ? link + 1 : torus_next_unlike_link(placement, link)) {
        const int32_t flows =
            (spec->ordered ? torus_butterfly_flows : likely_flows)(spec, round, link);

        if (0 != flows) {
            const double time = network->latency + link_cost(network, link, flows, bytes, paced);

            slowest = TORUS_MAX(slowest, time);
            distance = torus_link_node(placement, link)->latency > 0 ? network->distance : distance;
        }
    }
    return slowest + distance + torus_cost_copy(bytes);
}

double torus_butterfly_cost_whole(const torus_network_t *network, torus_round_kind_t kind,
                                  double bytes)
{
    const int32_t participants = torus_butterfly_of(network->spec).participants;
    double time = torus_butterfly_cost(network, (torus_round_t){TORUS_PAIR_IN, 0}, bytes, false);

    for (int32_t distance = 1; distance < participants; distance *= 2) {
        time += torus_butterfly_cost(network, (torus_round_t){kind, distance}, bytes, false);
    }
    return time;
}
