/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/partial_result.h"

torus_partial_t torus_partial_of(torus_place_t own, const torus_place_t *home, size_t length,
                                 size_t segment)
{
    return (torus_partial_t){.place = own,
                             .length = length,
                             .segment = segment,
                             .writer = TORUS_NONE,
                             .reader = TORUS_NONE,
                             .has_home = NULL != home,
                             .home = NULL != home ? *home : own};
}

static bool is_writable(const torus_partial_t *partial)
{
    return TORUS_INPUT != partial->place.buffer;
}

/* Makes `step`, which writes to `place`, the next in line. */
static void write_next(torus_builder_t *builder, torus_partial_t *partial, int32_t step,
                       torus_place_t place)
{
    torus_follow(builder, step, partial->writer);
    if (is_writable(partial)) {
        torus_follow(builder, step, partial->reader);
    }
    partial->place = place;
    partial->writer = step;
    partial->reader = TORUS_NONE;
}

static void move_to(torus_builder_t *builder, torus_partial_t *partial, torus_place_t place)
{
    write_next(builder, partial,
               torus_copy(builder, partial->place, place, partial->length, partial->segment),
               place);
}

static torus_place_t free_place(torus_builder_t *builder, const torus_partial_t *partial)
{
    return partial->has_home && !is_writable(partial) ? partial->home
                                                      : torus_scratch(builder, partial->length);
}

void torus_partial_merge(torus_builder_t *builder, torus_partial_t *partial, int32_t peer,
                         torus_operand_side_t side)
{
    if (TORUS_ON_THE_LEFT == side && !is_writable(partial)) {
        move_to(builder, partial, free_place(builder, partial));
    }
    /* Combining overwrites the right operand. */
    const bool on_the_right = TORUS_ON_THE_RIGHT == side || !is_writable(partial);
    const torus_place_t landing = free_place(builder, partial);
    const torus_place_t left = on_the_right ? partial->place : landing;
    const torus_place_t right = on_the_right ? landing : partial->place;
    int32_t recv = torus_recv(builder, peer, landing, partial->length, partial->segment);
    int32_t combine = torus_combine(builder, left, right, partial->length, partial->segment);

    torus_follow(builder, combine, recv);
    write_next(builder, partial, combine, right);
}

void torus_partial_send(torus_builder_t *builder, torus_partial_t *partial, int32_t peer)
{
    partial->reader = torus_send(builder, peer, partial->place, partial->length, partial->segment);
    torus_follow(builder, partial->reader, partial->writer);
}

void torus_partial_store(torus_builder_t *builder, torus_partial_t *partial)
{
    if (partial->place.buffer != partial->home.buffer) {
        move_to(builder, partial, partial->home);
    }
}

void torus_partial_replace(torus_builder_t *builder, torus_partial_t *partial, int32_t peer)
{
    write_next(builder, partial,
               torus_recv(builder, peer, partial->home, partial->length, partial->segment),
               partial->home);
}
