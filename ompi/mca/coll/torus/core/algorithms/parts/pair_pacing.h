/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Credit-based flow control for algorithms in which each link serves a few fixed pairs of ranks. */

#ifndef TORUS_PAIR_PACING_H
#define TORUS_PAIR_PACING_H

#include "schedule/builder.h"

/* The most pairs whose data crosses a link; context is the caller's. */
typedef int32_t (*torus_pair_count_fn_t)(const torus_builder_t *builder, const void *context,
                                         int32_t link);

/* The least share of a window that any pair gets. Segments must fit it, or be one element. */
size_t torus_pair_window(const torus_builder_t *builder, torus_pair_count_fn_t pairs_on_link,
                         const void *context);

/* The same for one pair; SIZE_MAX within a host. */
size_t torus_route_share(const torus_builder_t *builder, int32_t from, int32_t to,
                         torus_pair_count_fn_t pairs_on_link, const void *context);

/*
 * Gives the data added so far between each two ranks a sliding window, which the receiver advances
 * with credits. A pair needs none if it has its links to itself and none is slower than the
 * sender's. Eager blocks get none either; add them before their pair's other blocks, or they would
 * wait behind those. A later call paces the steps added since. All ranks must make the same number
 * of calls.
 */
void torus_pace_pairs(torus_builder_t *builder, torus_pair_count_fn_t pairs_on_link,
                      const void *context);

#endif
