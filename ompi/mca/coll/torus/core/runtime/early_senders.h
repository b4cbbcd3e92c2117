/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The root of a Gather(v) hears all sizes before it takes a long block. But a sender may be waiting
 * for another to leave the call, as Open MPI's linear algorithms allow. So a root that has waited
 * for a while takes the blocks of those that it has heard from.
 */

#ifndef TORUS_EARLY_SENDERS_H
#define TORUS_EARLY_SENDERS_H

#include "runtime/operation.h"

/* Call it before the first round starts. It does nothing on other ranks, or in other calls. */
void torus_early_senders_watch(torus_operation_t *operation);

/* Once the round has finished: leaves out the blocks that have been taken. */
void torus_early_senders_finish(torus_operation_t *operation);

#endif
