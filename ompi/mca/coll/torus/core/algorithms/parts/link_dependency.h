/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A link dependency keeps a link within its window where one message follows another over it:
 * segment k of the later message starts once segment k - shift of the earlier has arrived. The
 * earlier receiver sends the credits and the later sender waits for them. Each computes the
 * dependency on its own.
 */

#ifndef TORUS_LINK_DEPENDENCY_H
#define TORUS_LINK_DEPENDENCY_H

#include "schedule/builder.h"

typedef struct {
    int32_t from;
    int32_t to;
    uint32_t segments;
} torus_message_t;

typedef struct {
    torus_message_t earlier;
    torus_message_t later;
    int64_t shift;
} torus_link_dependency_t;

/* Makes `step`, which has a segment for each of the later message's, wait for `arrivals`, which
 * counts those of the earlier. */
void torus_depend_locally(torus_builder_t *builder, const torus_link_dependency_t *dependency,
                          int32_t step, int32_t arrivals);

/*
 * The later message's sender calls this. own_recv is its step for the earlier message, if that
 * comes to itself. Several links may give a message the same dependency: it is made only once among
 * the steps from `since` on.
 */
void torus_depend_at_sender(torus_builder_t *builder, const torus_link_dependency_t *dependency,
                            int32_t send, int32_t own_recv, int32_t since);

/* The earlier message's receiver calls this. */
void torus_depend_at_receiver(torus_builder_t *builder, const torus_link_dependency_t *dependency,
                              int32_t recv, int32_t since);

#endif
