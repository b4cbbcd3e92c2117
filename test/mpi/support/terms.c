/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The part of a call that all ranks draw alike. */

#include "support/call.h"

const collective_t collectives[COLLECTIVE_COUNT] = {
    {"alltoall", TORUS_ALLTOALL, BLOCKS_REGULAR},
    {"alltoallv", TORUS_ALLTOALLV, BLOCKS_VARIED},
    {"alltoallw", TORUS_ALLTOALLV, BLOCKS_TYPED},
    {"allgather", TORUS_ALLGATHER, BLOCKS_REGULAR},
    {"allgatherv", TORUS_ALLGATHER, BLOCKS_VARIED},
    {"bcast", TORUS_BCAST, BLOCKS_REGULAR},
    {"allreduce", TORUS_ALLREDUCE, BLOCKS_REGULAR},
    {"reduce", TORUS_REDUCE, BLOCKS_REGULAR},
    {"reduce_scatter", TORUS_REDUCE_SCATTER, BLOCKS_VARIED},
    {"reduce_scatter_block", TORUS_REDUCE_SCATTER, BLOCKS_REGULAR},
    {"gather", TORUS_GATHER, BLOCKS_REGULAR},
    {"gatherv", TORUS_GATHER, BLOCKS_VARIED},
    {"scatter", TORUS_SCATTER, BLOCKS_REGULAR},
    {"scatterv", TORUS_SCATTER, BLOCKS_VARIED},
    {"barrier", TORUS_BARRIER, BLOCKS_REGULAR},
};

void spare_open_mpi(call_plan_t *plan)
{
    /* tuned and libnbc cut a broadcast by elements, and tuned sizes an allgatherv by them. */
    const bool by_elements = BCAST == plan->collective || ALLGATHERV == plan->collective;

    plan->variety = by_elements ? TYPES_ALIKE : TYPES_MIXED;
    /* In place, libnbc hangs if some ranks have nothing to exchange. */
    if (TORUS_ALLTOALLV == collectives[plan->collective].pattern && BLOCKING != plan->form) {
        plan->place = OUT_OF_PLACE;
    }
}

bool call_may_be_handed_on(const call_plan_t *plan)
{
    return BARRIER == plan->collective
           || torus_pattern_reduces(collectives[plan->collective].pattern);
}

typedef enum {
    SPREAD_EVEN,
    SPREAD_RANDOM,
    SPREAD_SPARSE,
    SPREAD_LOPSIDED, /* a few large blocks among tiny ones */
    SPREAD_IDLE_RANK,
    SPREAD_BUSY_RANK,
    SPREAD_COUNT
} spread_t;

static int draw_block(random_t *random, spread_t spread, int most, bool of_chosen_rank)
{
    switch (spread) {
    case SPREAD_EVEN:
        return most;
    case SPREAD_RANDOM:
        return random_in(random, 0, most);
    case SPREAD_SPARSE:
        return one_in(random, 4) ? random_in(random, 0, most) : 0;
    case SPREAD_LOPSIDED:
        return one_in(random, 4) ? most : random_in(random, 0, most > 0);
    case SPREAD_IDLE_RANK:
        return of_chosen_rank ? 0 : random_in(random, most / 2, most);
    default:
        return of_chosen_rank ? most : 0;
    }
}

/* Blocks are multiples of a grain, so that ranks have a choice of datatypes for them. */
static void draw_blocks(terms_t *terms, const call_plan_t *plan, random_t *random, int size)
{
    static const int grains[] = {1, 1, 2, 3, 4, 6, 12};
    const collective_t *collective = &collectives[plan->collective];
    const bool varied = BLOCKS_REGULAR != collective->arrangement;
    const int rows = TORUS_ALLTOALLV == collective->pattern ? size : 1;
    const int units =
        (int) ((plan->bytes + unit_extent(terms->unit) - 1) / unit_extent(terms->unit));
    const int wanted_grain = grains[random_in(random, 0, LENGTH(grains) - 1)];
    const int grain = wanted_grain <= units ? wanted_grain : 1;
    const spread_t spread = varied ? random_in(random, 0, SPREAD_COUNT - 1) : SPREAD_EVEN;
    const int chosen = random_in(random, 0, size - 1);

    for (int from = 0; from < rows; ++from) {
        for (int to = 0; to < size; ++to) {
            const bool involved = to == chosen || (rows > 1 && from == chosen);
            terms->units[from][to] = grain * draw_block(random, spread, units / grain, involved);
        }
    }
    for (int edit = 0; varied && edit < plan->edits; ++edit) {
        const int from = random_in(random, 0, rows - 1);
        int *block = &terms->units[from][random_in(random, 0, size - 1)];
        *block = *block > 0 && one_in(random, 2) ? 0 : *block + grain;
    }
}

terms_t terms_draw(const call_plan_t *plan, int size)
{
    const torus_pattern_t pattern = collectives[plan->collective].pattern;
    random_t random = {plan->seed};
    terms_t terms = {.empty = TORUS_BARRIER != pattern};

    terms.root = (random_in(&random, 0, size - 1) + plan->edits) % size;
    terms.in_place = PLACE_RANDOM == plan->place ? one_in(&random, 3) : IN_PLACE == plan->place;
    terms.unit = random_in(&random, 0, UNIT_COUNT - 1);
    if (torus_pattern_reduces(pattern)) {
        const int drawn = one_in(&random, 6) ? REDUCE_USER_COMPOSE
                                             : random_in(&random, REDUCE_SUM, REDUCE_COUNT - 1);
        terms.reduction =
            &reductions[REDUCE_RANDOM == plan->reduction ? drawn : (int) plan->reduction];
        terms.unit = terms.reduction->unit;
    }
    draw_blocks(&terms, plan, &random, size);
    for (int from = 0; from < size; ++from) {
        for (int to = 0; to < size; ++to) {
            /* In place, a pair exchanges blocks of one size. */
            if (TORUS_ALLTOALLV == pattern && terms.in_place && to < from) {
                terms.units[from][to] = terms.units[to][from];
            }
            terms.empty = terms.empty && 0 == terms.units[from][to];
        }
    }
    return terms;
}
