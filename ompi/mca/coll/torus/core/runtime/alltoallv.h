/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Alltoallv and Alltoallw, where a rank knows only its own messages. The first round carries the
 * small ones. If every rank hears from every other in it, all know that they are waiting for each
 * other anyway, and they agree on a schedule for the large ones. Otherwise a rank may count on
 * returning without the others, so each message goes straight to its receiver. A persistent request
 * agrees only at its first start.
 */

#ifndef TORUS_ALLTOALLV_H
#define TORUS_ALLTOALLV_H

#include "runtime/operation.h"

/* On the busiest link, if every rank sent this many bytes, spread evenly. */
double torus_alltoallv_load(const torus_operation_t *operation, size_t sent);

void torus_alltoallv_start(torus_operation_t *operation);

/* Gives back what one run held, once both runners are idle. */
void torus_alltoallv_finish(torus_operation_t *operation);

/* Gives back the matrix, which serves all runs. */
void torus_alltoallv_destroy(torus_operation_t *operation);

#endif
