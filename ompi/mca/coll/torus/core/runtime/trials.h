/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Runs a call's data by the table's action, or by what its communicator has learnt. While a
 * blocking call is learning, all ranks first agree on how the last trial went.
 *
 * What is learnt stays with the communicator: only there do all ranks make their calls in one
 * order, and so know the same at each call.
 */

#ifndef TORUS_TRIALS_H
#define TORUS_TRIALS_H

#include "runtime/operation.h"

/*
 * The last stages of an operation whose key and action are set. It learns about calls of this size,
 * or sum. It may also end with operation->falls_back.
 */
void torus_trials_run(torus_operation_t *operation, size_t bytes);

/* Ends the timing of a trial. */
void torus_trial_stop(const torus_comm_t *comm, struct torus_tuning *trial);

/* After a failed call, the ranks may differ in what they have counted. So they learn no more. */
void torus_trials_abandon(torus_operation_t *operation);

void torus_trials_clear(torus_comm_t *comm);

#endif
