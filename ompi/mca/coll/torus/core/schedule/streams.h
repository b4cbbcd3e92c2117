/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The stages of finishing that match a rank's messages by peer and label. */

#ifndef TORUS_STREAMS_H
#define TORUS_STREAMS_H

#include "schedule/builder.h"

/* Messages match in the order in which they start: adds the edges that fix that order. */
void torus_keep_order(torus_builder_t *builder);

/*
 * Adds a listen for each peer that is awaited. Returns the schedule's waiters, or NULL: first all
 * awaits, then room for one waiter an edge. The caller frees them.
 */
int32_t *torus_add_credit_recvs(torus_builder_t *builder, int32_t *await_count);

#endif
