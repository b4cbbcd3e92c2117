/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A timetable for messages of unequal sizes, for alltoallv, gather and scatter. They are packed
 * from the largest down, so that no link carries more at once than its rate allows. A link that is
 * n times as fast as the hosts counts as n sublinks, each with an n-th of the window.
 */

#ifndef TORUS_PACKING_H
#define TORUS_PACKING_H

#include "algorithms/parts/link_dependency.h"

typedef struct torus_packing torus_packing_t;

/* The largest segment, when the messages get 1 / divisor of each window. O(nodes). */
size_t torus_packing_segment(const torus_network_t *network, size_t divisor);

/* The segment size that cuts a message into the fewest equal segments. */
size_t torus_even_segment(size_t length, size_t largest_segment);

/*
 * Packs messages between different hosts; `transfers` must outlive the result. It takes O(count log
 * count) where the sublinks fill evenly, as at a root, and otherwise one more step for each gap
 * that a message does not fit. The result is borrowed from the builder, or NULL.
 */
torus_packing_t *torus_pack(torus_builder_t *builder, const torus_transfer_t *transfers,
                            int32_t count, size_t largest_segment, size_t divisor);

/* A message's phase, or TORUS_NO_PHASE where links have several sublinks. */
int64_t torus_packing_phase(const torus_packing_t *packing, int32_t transfer);

/* The message that the same rank sends just before this one, or TORUS_NONE. */
int32_t torus_packing_previous_send(const torus_packing_t *packing, int32_t transfer);

/* `other` is the transfer at the dependency's other end. */
typedef void (*torus_dependency_fn_t)(void *context, const torus_link_dependency_t *dependency,
                                      int32_t other);

/* Visits the dependencies in which a message is the later one, or the earlier. */
void torus_packing_dependencies(const torus_packing_t *packing, int32_t transfer, bool as_later,
                                torus_dependency_fn_t visit, void *context);

#endif
