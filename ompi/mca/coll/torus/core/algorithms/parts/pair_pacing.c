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
} pipe_t;

/*
 * In a ring, a host owes releases while it has data of its own to send, and they wait behind that.
 * Where siblings make some windows small, no pipe may therefore queue more than those hold.
 */
static bool must_keep_queues_short(const torus_builder_t *builder)
{
    return builder->network.has_siblings && torus_runs_in_rings(builder->spec);
}

static size_t share_of(const torus_builder_t *builder, torus_sharers_fn_t sharers,
                       const void *context, int32_t link)
{
    const size_t window = must_keep_queues_short(builder)
                              ? builder->network.least_window
                              : torus_network_window(&builder->network, link);
    const size_t share = window / (size_t) sharers(builder, context, link);
    return TORUS_MAX(share, builder->network.least_share);
}

size_t torus_route_share(const torus_builder_t *builder, int32_t from, int32_t to,
                         torus_sharers_fn_t sharers, const void *context)
{
    int32_t links[TORUS_MAX_ROUTE];
    const int32_t hops = torus_route(builder->placement, from, to, links);
    size_t least = SIZE_MAX;

    for (int32_t i = 0; i < hops; ++i) {
        size_t share = share_of(builder, sharers, context, links[i]);
        least = TORUS_MIN(least, share);
    }
    return least;
}

size_t torus_pair_window(const torus_builder_t *builder, torus_sharers_fn_t sharers,
                         const void *context)
{
    size_t least = SIZE_MAX;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(builder->placement); ++link) {
        size_t share = share_of(builder, sharers, context, link);
        least = TORUS_MIN(least, share);
    }
    return least;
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

static pipe_t next_pipe(const torus_builder_t *builder, const int32_t *steps)
{
    pipe_t pipe = {.steps = steps, .peer = builder->steps[*steps].peer, .largest_segment = 1};

    for (; TORUS_NONE != *steps && pipe.peer == builder->steps[*steps].peer; ++steps) {
        ++pipe.step_count;
        pipe.segments += builder->steps[*steps].segments;
        pipe.largest_segment =
            TORUS_MAX(pipe.largest_segment, builder->steps[*steps].data->segment);
    }
    return pipe;
}

static void hold_sender(torus_builder_t *builder, const pipe_t *pipe, int64_t window)
{
    const uint32_t releases = (uint32_t) (pipe->segments - window);
    const int32_t await =
        torus_credit_wait(builder, pipe->peer, (uint64_t) builder->pacings, releases);
    int64_t sent = 0;

    for (int32_t i = 0; i < pipe->step_count; ++i) {
        int64_t first = TORUS_MAX(window - sent, 0);
        uint32_t need = (uint32_t) (sent + first - window + 1);

        torus_depend(builder, pipe->steps[i],
                     (torus_edge_t){await, (uint32_t) first, need, releases, false});
        sent += torus_segments(builder, pipe->steps[i]);
    }
}

static void release_sender(torus_builder_t *builder, const pipe_t *pipe, int64_t window)
{
    int64_t left = pipe->segments - window;

    for (int32_t i = 0; left > 0; ++i) {
        int64_t segments = torus_segments(builder, pipe->steps[i]);
        int32_t release = torus_credit_send(builder, pipe->peer, (uint64_t) builder->pacings,
                                            (uint32_t) TORUS_MIN(left, segments));

        torus_follow(builder, release, pipe->steps[i]);
        left -= segments;
    }
}

/* In segments. A pipe that can fill no queue gets them all, and so needs no releases. */
static int64_t window_of(const torus_builder_t *builder, const pipe_t *pipe, bool sending,
                         torus_sharers_fn_t sharers, const void *context)
{
    const int32_t from = sending ? builder->rank : pipe->peer;
    int32_t links[TORUS_MAX_ROUTE];
    int32_t hops =
        torus_route(builder->placement, from, sending ? pipe->peer : builder->rank, links);
    int64_t window = pipe->segments;
    bool is_clear = !must_keep_queues_short(builder);

    for (int32_t i = 0; i < hops; ++i) {
        int64_t slots =
            torus_network_slots(&builder->network, share_of(builder, sharers, context, links[i]),
                                pipe->largest_segment);

        window = TORUS_MIN(window, slots);
        is_clear = is_clear && 1 == sharers(builder, context, links[i])
                   && torus_link_keeps_up(builder->spec, links[i], from);
    }
    return is_clear ? pipe->segments : window;
}

/*
 * Returns the pipe's first metered link, or TORUS_NONE. One that shares such a link is not metered,
 * since it cannot tell how much of it the others leave.
 */
static int32_t meter(torus_builder_t *builder, const pipe_t *pipe, torus_sharers_fn_t sharers,
                     const void *context)
{
    int32_t links[TORUS_MAX_ROUTE];
    int32_t first = TORUS_NONE;
    double rate = 0;

    for (int32_t i = torus_route(builder->placement, builder->rank, pipe->peer, links); i-- > 0;) {
        const double own = torus_link_node(builder->placement, links[i])->rate;

        if (torus_link_is_metered(&builder->network, links[i])) {
            if (sharers(builder, context, links[i]) > 1) {
                return TORUS_NONE;
            }
            rate = TORUS_NONE == first ? own : TORUS_MIN(rate, own);
            first = links[i];
        }
    }
    for (int32_t i = 0; i < pipe->step_count; ++i) {
        builder->steps[pipe->steps[i]].data->rate = rate;
    }
    return first;
}

/* A rank has one clock, so pipes over separate links would take turns. It then meters none. */
static void meter_pipes(torus_builder_t *builder, torus_sharers_fn_t sharers, const void *context)
{
    const int32_t *const all = paced_steps(builder, TORUS_SEND);
    int32_t metered = TORUS_NONE;
    bool has_several = false;

    for (const int32_t *steps = all; NULL != steps && TORUS_NONE != *steps;) {
        const pipe_t pipe = next_pipe(builder, steps);
        const bool is_held = window_of(builder, &pipe, true, sharers, context) < pipe.segments;
        const int32_t link = is_held ? meter(builder, &pipe, sharers, context) : TORUS_NONE;

        has_several |= TORUS_NONE != link && TORUS_NONE != metered && link != metered;
        metered = TORUS_NONE == link ? metered : link;
        steps += pipe.step_count;
    }
    for (const int32_t *step = all; has_several && TORUS_NONE != *step; ++step) {
        builder->steps[*step].data->rate = 0;
    }
}

static void pace_end(torus_builder_t *builder, torus_step_kind_t kind, torus_sharers_fn_t sharers,
                     const void *context)
{
    const int32_t *steps = paced_steps(builder, kind);

    while (NULL != steps && TORUS_NONE != *steps) {
        const pipe_t pipe = next_pipe(builder, steps);
        const int64_t window = window_of(builder, &pipe, TORUS_SEND == kind, sharers, context);

        if (window < pipe.segments) {
            (TORUS_SEND == kind ? hold_sender : release_sender)(builder, &pipe, window);
        }
        steps += pipe.step_count;
    }
}

void torus_pace_pairs(torus_builder_t *builder, torus_sharers_fn_t sharers, const void *context)
{
    const torus_coll_spec_t *spec = builder->spec;
    /* A rank cannot tell how small the blocks between other neighbours are. */
    const size_t smallest = TORUS_NEIGHBOURS == spec->pattern ? 1 : spec->bytes;

    pace_end(builder, TORUS_SEND, sharers, context);
    pace_end(builder, TORUS_RECV, sharers, context);
    if (torus_network_is_far(&builder->network)) {
        meter_pipes(builder, sharers, context);
    }
    builder->paced = !torus_spec_is_eager(spec, smallest);
    builder->first_unpaced = builder->step_count;
    ++builder->pacings;
}
