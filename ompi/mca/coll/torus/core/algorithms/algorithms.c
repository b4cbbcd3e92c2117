/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/algorithms.h"

#include <string.h>

#include "schedule/builder.h"

#define POINT_TO(name) &torus_##name,

const torus_algorithm_t *const torus_algorithms[] = {TORUS_FOR_EACH_ALGORITHM(POINT_TO)};
const int32_t torus_algorithm_count = sizeof(torus_algorithms) / sizeof(const torus_algorithm_t *);

bool torus_algorithm_applies(const torus_algorithm_t *algorithm, const torus_coll_spec_t *spec)
{
    return algorithm->pattern == spec->pattern && !(algorithm->reorders && spec->ordered)
           && (NULL == algorithm->applies || algorithm->applies(spec));
}

const torus_algorithm_t *torus_algorithm_find(torus_pattern_t pattern, const char *name)
{
    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        if (pattern == torus_algorithms[i]->pattern
            && 0 == strcmp(name, torus_algorithms[i]->name)) {
            return torus_algorithms[i];
        }
    }
    return NULL;
}

const torus_algorithm_t *torus_algorithm_choose(const torus_coll_spec_t *spec)
{
    const torus_algorithm_t *best = NULL;
    double minimum = 0;

    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        if (torus_algorithm_applies(torus_algorithms[i], spec)) {
            double estimate = torus_algorithms[i]->estimate(spec);
            if (NULL == best || estimate < minimum) {
                best = torus_algorithms[i];
                minimum = estimate;
            }
        }
    }
    return best;
}

torus_status_t torus_plan(const torus_algorithm_t *algorithm, const torus_coll_spec_t *spec,
                          int32_t rank, torus_schedule_t **schedule)
{
    torus_builder_t builder;

    torus_builder_init(&builder, spec, rank);
    algorithm->build(&builder);
    return torus_builder_finish(&builder, schedule);
}
