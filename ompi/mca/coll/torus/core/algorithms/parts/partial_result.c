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

static bool is_writable(const torus_partial_t *fold)
{
    return TORUS_INPUT != fold->place.buffer;
}

/* Makes `step`, which writes to `place`, the next in line. */
static void write_next(torus_builder_t *builder, torus_partial_t *fold, int32_t step,
                       torus_place_t place)
{
    torus_follow(builder, step, fold->writer);
    if (is_writable(fold)) {
        torus_follow(builder, step, fold->reader);
    }
    fold->place = place;
    fold->writer = step;
    fold->reader = TORUS_NONE;
}

static void move_to(torus_builder_t *builder, torus_partial_t *fold, torus_place_t place)
{
    write_next(builder, fold, torus_copy(builder, fold->place, place, fold->length, fold->segment),
               place);
}

static torus_place_t free_place(torus_builder_t *builder, const torus_partial_t *fold)
{
    return fold->has_home && !is_writable(fold) ? fold->home : torus_scratch(builder, fold->length);
}

void torus_partial_merge(torus_builder_t *builder, torus_partial_t *fold, int32_t peer,
                         torus_operand_side_t side)
{
    if (TORUS_ON_THE_LEFT == side && !is_writable(fold)) {
        move_to(builder, fold, free_place(builder, fold));
    }
    /* Combining overwrites the right operand. */
    const bool on_the_right = TORUS_ON_THE_RIGHT == side || !is_writable(fold);
    const torus_place_t landing = free_place(builder, fold);
    const torus_place_t left = on_the_right ? fold->place : landing;
    const torus_place_t right = on_the_right ? landing : fold->place;
    int32_t recv = torus_recv(builder, peer, landing, fold->length, fold->segment);
    int32_t combine = torus_combine(builder, left, right, fold->length, fold->segment);

    torus_follow(builder, combine, recv);
    write_next(builder, fold, combine, right);
}

void torus_partial_send(torus_builder_t *builder, torus_partial_t *fold, int32_t peer)
{
    fold->reader = torus_send(builder, peer, fold->place, fold->length, fold->segment);
    torus_follow(builder, fold->reader, fold->writer);
}

void torus_partial_store(torus_builder_t *builder, torus_partial_t *fold)
{
    if (fold->place.buffer != fold->home.buffer) {
        move_to(builder, fold, fold->home);
    }
}

void torus_partial_replace(torus_builder_t *builder, torus_partial_t *fold, int32_t peer)
{
    write_next(builder, fold, torus_recv(builder, peer, fold->home, fold->length, fold->segment),
               fold->home);
}
