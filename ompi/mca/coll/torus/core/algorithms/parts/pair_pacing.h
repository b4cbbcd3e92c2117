/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Pacing for algorithms in which each link serves a few fixed pairs of ranks. */

#ifndef TORUS_PAIR_PACING_H
#define TORUS_PAIR_PACING_H

#include "schedule/builder.h"

/* The most pairs whose data crosses a link; context is the caller's. */
typedef int32_t (*torus_sharers_fn_t)(const torus_builder_t *builder, const void *context,
                                      int32_t link);

/* The least share of a window that any pair gets. Segments must fit it, or be one element. */
size_t torus_pair_window(const torus_builder_t *builder, torus_sharers_fn_t sharers,
                         const void *context);

/* The same for one pair; SIZE_MAX within a host. */
size_t torus_route_share(const torus_builder_t *builder, int32_t from, int32_t to,
                         torus_sharers_fn_t sharers, const void *context);

/*
 * Gives all the data added so far between two ranks one sliding window, which the receiver moves.
 * A pair that has its links to itself, and none slower than the first, is left to its network card.
 * So are eager blocks, which must be added before their pair's others so as not to wait for them.
 * A later call paces the steps added since. All ranks must make the same number of calls.
 */
void torus_pace_pairs(torus_builder_t *builder, torus_sharers_fn_t sharers, const void *context);

#endif
