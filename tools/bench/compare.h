/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The side-by-side run: every contender on every call. */

#ifndef TORUS_BENCH_COMPARE_H
#define TORUS_BENCH_COMPARE_H

#include "bound.h"
#include "measure.h"

/* Rank 0 prints progress and results. Collective, and false on all ranks if memory ran out. */
bool torus_compare(torus_bench_t *bench, const torus_cluster_t *cluster, torus_error_t *error);

#endif
