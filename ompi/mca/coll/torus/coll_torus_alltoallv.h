/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Alltoallv and Alltoallw, where a rank knows only its own messages. The small ones go at once,
 * on the side lane. Meanwhile the main lane sums up the large ones, gathers a list of them if
 * that pays and the ranks do not have it already, and then moves them.
 */

#ifndef MCA_COLL_TORUS_ALLTOALLV_H
#define MCA_COLL_TORUS_ALLTOALLV_H

#include "coll_torus_call.h"

void torus_alltoallv_start(torus_call_t *call);

/* Frees call->pattern, once both lanes are idle. */
void torus_alltoallv_finish(torus_call_t *call);

#endif
