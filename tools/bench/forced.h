/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The search for Open MPI's best forced algorithm. */

#ifndef TORUS_BENCH_FORCED_H
#define TORUS_BENCH_FORCED_H

#include "measure.h"

/* Races the algorithms with a few calls each, then measures the winner afresh. Collective. */
torus_result_t torus_measure_best_forced(torus_bench_t *bench, const torus_contender_t *forced,
                                         torus_workload_t *workload);

/* "pipeline/8K"; empty if no algorithm is named. */
torus_label_t torus_algorithm_label(const torus_contender_t *contender);

#endif
