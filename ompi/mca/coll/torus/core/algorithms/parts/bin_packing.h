/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A timetable for messages of any sizes, packed from the largest down so that no link carries more
 * of them at once than its rate allows. A link that is several times as fast as the hosts is that
 * many lanes, each with its part of the window.
 */

#ifndef TORUS_PACKING_H
#define TORUS_PACKING_H

#include "algorithms/parts/link_dependency.h"

typedef struct torus_packing torus_packing_t;

/* The largest segment, when the messages get 1 / divisor of each window. O(nodes). */
size_t torus_packing_segment(const torus_network_t *network, size_t divisor);

/* The segments into which a message is cut: as few as can be, and equal. */
size_t torus_even_segment(size_t length, size_t largest_segment);

/*
 * Packs messages between different hosts and keeps the array. Each costs a step for every gap that
 * it cannot use, so it takes O(count log count) where the lanes fill evenly, as at a root. The
 * result is borrowed from the builder, or NULL.
 */
torus_packing_t *torus_pack(torus_builder_t *builder, const torus_transfer_t *transfers,
                            int32_t count, size_t largest_segment, size_t divisor);

/* A message's phase, or TORUS_NO_PHASE where links have several lanes. */
int64_t torus_packing_phase(const torus_packing_t *packing, int32_t transfer);

/* The same sender's message that has its network card just before, or TORUS_NONE. */
int32_t torus_packing_previous_send(const torus_packing_t *packing, int32_t transfer);

/* `other` is the transfer at the tie's other end. */
typedef void (*torus_tie_fn_t)(void *context, const torus_link_dependency_t *tie, int32_t other);

/* Visits the ties in which a message is the later one, or the earlier. */
void torus_packing_dependencies(const torus_packing_t *packing, int32_t transfer, bool as_later,
                                torus_tie_fn_t visit, void *context);

#endif
