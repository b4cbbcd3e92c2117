/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/pair_pacing.h"

#include "base/arithmetic.h"

/* The steps that carry one pair's data, in order. */
typedef struct {
    const int32_t *steps;
    int32_t step_count;
    int32_t peer;
    int64_t segments;
    size_t largest_segment;
} pair_t;

/*
 * In a ring, a host's credits queue behind its own data. So where siblings make some windows small,
 * every pair is limited to the smallest window.
 */
static bool must_keep_queues_short(const torus_builder_t *builder)
{
    return builder->network.has_siblings && torus_runs_in_rings(builder->spec);
}

static size_t share_of(const torus_builder_t *builder, torus_pair_count_fn_t pairs_on_link,
                       const void *context, int32_t link)
{
    const size_t window = must_keep_queues_short(builder)
                              ? builder->network.min_window
                              : torus_network_window(&builder->network, link);
    const size_t share = window / (size_t) pairs_on_link(builder, context, link);
    return TORUS_MAX(share, builder->network.min_share);
}

size_t torus_route_share(const torus_builder_t *builder, int32_t from, int32_t to,
                         torus_pair_count_fn_t pairs_on_link, const void *context)
{
    int32_t links[TORUS_MAX_ROUTE];
    const int32_t hops = torus_route(builder->placement, from, to, links);
    size_t minimum = SIZE_MAX;

    for (int32_t i = 0; i < hops; ++i) {
        size_t share = share_of(builder, pairs_on_link, context, links[i]);
        minimum = TORUS_MIN(minimum, share);
    }
    return minimum;
}

size_t torus_pair_window(const torus_builder_t *builder, torus_pair_count_fn_t pairs_on_link,
                         const void *context)
{
    size_t minimum = SIZE_MAX;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(builder->placement); ++link) {
        size_t share = share_of(builder, pairs_on_link, context, link);
        minimum = TORUS_MIN(minimum, share);
    }
    return minimum;
}

/* As torus_steps_by_peer(), without eager blocks and steps that are paced already. */
static const int32_t *paced_steps(torus_builder_t *builder, torus_step_kind_t kind)
{
    const torus_coll_spec_t *spec = builder->spec;
    const int32_t *steps = torus_steps_by_peer(builder, kind);
    int32_t *paced = torus_borrow(builder, (size_t) builder->data_count + 1, sizeof(*paced));
    int32_t count = 0;

    if (NULL == steps || NULL == paced) {
        return NULL;
    }
    for (; TORUS_NONE != *steps; ++steps) {
        const size_t block =
            TORUS_NEIGHBOURS == spec->pattern ? builder->steps[*steps].data->length : spec->bytes;

        if (*steps >= builder->first_unpaced && !torus_spec_is_eager(spec, block)) {
            paced[count++] = *steps;
        }
    }
    paced[count] = TORUS_NONE;
    return paced;
}

static pair_t next_pair(const torus_builder_t *builder, const int32_t *steps)
{
    pair_t pair = {.steps = steps, .peer = builder->steps[*steps].peer, .largest_segment = 1};

    for (; TORUS_NONE != *steps && pair.peer == builder->steps[*steps].peer; ++steps) {
        ++pair.step_count;
        pair.segments += builder->steps[*steps].segments;
        pair.largest_segment =
            TORUS_MAX(pair.largest_segment, builder->steps[*steps].data->segment);
    }
    return pair;
}

static void wait_for_credits(torus_builder_t *builder, const pair_t *pair, int64_t window)
{
    const uint32_t credits = (uint32_t) (pair->segments - window);
    const int32_t wait =
        torus_credit_wait(builder, pair->peer, (uint64_t) builder->pacing_count, credits);
    int64_t sent = 0;

    for (int32_t i = 0; i < pair->step_count; ++i) {
        int64_t first = TORUS_MAX(window - sent, 0);
        uint32_t need = (uint32_t) (sent + first - window + 1);

        torus_depend(builder, pair->steps[i],
                     (torus_edge_t){wait, (uint32_t) first, need, credits, false});
        sent += torus_segments(builder, pair->steps[i]);
    }
}

static void send_credits(torus_builder_t *builder, const pair_t *pair, int64_t window)
{
    int64_t left = pair->segments - window;

    for (int32_t i = 0; left > 0; ++i) {
        int64_t segments = torus_segments(builder, pair->steps[i]);
        int32_t credit = torus_credit_send(builder, pair->peer, (uint64_t) builder->pacing_count,
                                           (uint32_t) TORUS_MIN(left, segments));

        torus_follow(builder, credit, pair->steps[i]);
        left -= segments;
    }
}

/* In segments. A pair that can fill no queue gets them all, and so needs no credits. */
static int64_t window_of(const torus_builder_t *builder, const pair_t *pair, bool sending,
                         torus_pair_count_fn_t pairs_on_link, const void *context)
{
    const int32_t from = sending ? builder->rank : pair->peer;
    int32_t links[TORUS_MAX_ROUTE];
    int32_t hops =
        torus_route(builder->placement, from, sending ? pair->peer : builder->rank, links);
    int64_t window = pair->segments;
    bool is_clear = !must_keep_queues_short(builder);

    for (int32_t i = 0; i < hops; ++i) {
        int64_t slots = torus_network_slots(&builder->network,
                                            share_of(builder, pairs_on_link, context, links[i]),
                                            pair->largest_segment);

        window = TORUS_MIN(window, slots);
        is_clear = is_clear && 1 == pairs_on_link(builder, context, links[i])
                   && torus_link_keeps_up(builder->spec, links[i], from);
    }
    return is_clear ? pair->segments : window;
}

/*
 * Sets the pair's rate, and returns its first metered link or TORUS_NONE. A pair that shares such a
 * link is not metered, since it cannot tell how much of it the others leave.
 */
static int32_t meter(torus_builder_t *builder, const pair_t *pair,
                     torus_pair_count_fn_t pairs_on_link, const void *context)
{
    int32_t links[TORUS_MAX_ROUTE];
    int32_t first = TORUS_NONE;
    double rate = 0;

    for (int32_t i = torus_route(builder->placement, builder->rank, pair->peer, links); i-- > 0;) {
        const double own = torus_link_node(builder->placement, links[i])->rate;

        if (torus_link_is_metered(&builder->network, links[i])) {
            if (pairs_on_link(builder, context, links[i]) > 1) {
                return TORUS_NONE;
            }
            rate = TORUS_NONE == first ? own : TORUS_MIN(rate, own);
            first = links[i];
        }
    }
    for (int32_t i = 0; i < pair->step_count; ++i) {
        builder->steps[pair->steps[i]].data->rate = rate;
    }
    return first;
}

/* A run has one meter, which would serialise pairs on different links. So it then meters none. */
static void meter_pairs(torus_builder_t *builder, torus_pair_count_fn_t pairs_on_link,
                        const void *context)
{
    const int32_t *const all = paced_steps(builder, TORUS_SEND);
    int32_t metered = TORUS_NONE;
    bool has_several = false;

    for (const int32_t *steps = all; NULL != steps && TORUS_NONE != *steps;) {
        const pair_t pair = next_pair(builder, steps);
        const bool is_held =
            window_of(builder, &pair, true, pairs_on_link, context) < pair.segments;
        const int32_t link = is_held ? meter(builder, &pair, pairs_on_link, context) : TORUS_NONE;

        has_several |= TORUS_NONE != link && TORUS_NONE != metered && link != metered;
        metered = TORUS_NONE == link ? metered : link;
        steps += pair.step_count;
    }
    for (const int32_t *step = all; has_several && TORUS_NONE != *step; ++step) {
        builder->steps[*step].data->rate = 0;
    }
}

static void pace_end(torus_builder_t *builder, torus_step_kind_t kind,
                     torus_pair_count_fn_t pairs_on_link, const void *context)
{
    const int32_t *steps = paced_steps(builder, kind);

    while (NULL != steps && TORUS_NONE != *steps) {
        const pair_t pair = next_pair(builder, steps);
        const int64_t window =
            window_of(builder, &pair, TORUS_SEND == kind, pairs_on_link, context);

        if (window < pair.segments) {
            (TORUS_SEND == kind ? wait_for_credits : send_credits)(builder, &pair, window);
        }
        steps += pair.step_count;
    }
}

void torus_pace_pairs(torus_builder_t *builder, torus_pair_count_fn_t pairs_on_link,
                      const void *context)
{
    const torus_coll_spec_t *spec = builder->spec;
    /* A rank cannot tell how small the blocks between other neighbours are. */
    const size_t smallest = TORUS_NEIGHBOURS == spec->pattern ? 1 : spec->bytes;

    pace_end(builder, TORUS_SEND, pairs_on_link, context);
    pace_end(builder, TORUS_RECV, pairs_on_link, context);
    if (torus_network_is_far(&builder->network)) {
        meter_pairs(builder, pairs_on_link, context);
    }
    builder->paced = !torus_spec_is_eager(spec, smallest);
    builder->first_unpaced = builder->step_count;
    ++builder->pacing_count;
}
