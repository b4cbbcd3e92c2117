/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Learns the network from the calls that a program makes anyway. Now and then, the ranks end a
 * blocking call by merging what each saw of it, and all come to the same findings. Those serve
 * every later call on the communicator, of any size, collective and form.
 *
 * Only calls in which every rank waits for all are observed. That costs no sender its early return.
 * It also puts any two of them in one order on all ranks that make both, so such a call can take
 * over the findings of a communicator that holds the whole job.
 */

#ifndef TORUS_LEARNING_H
#define TORUS_LEARNING_H

#include "runtime/operation.h"

/* The findings for a call that is being prepared. A request keeps them for all its life. */
torus_findings_t torus_comm_findings(const torus_comm_t *comm, torus_form_t form);

/* Starts the clock of a blocking call that may be observed, by this rank's guess at its load. */
void torus_learning_begin(torus_operation_t *operation, double load);

/*
 * The same for an Alltoallv that would run flat, which neither paces its blocks nor tells its load.
 * Returns false if this one must do either.
 */
bool torus_learning_begin_flat(torus_comm_t *comm, double load);

/*
 * Call it on all ranks alike, for a blocking call in which every rank waits for all. If an
 * observation is due, it becomes the next stage.
 */
void torus_learning_watch(torus_operation_t *operation, double load);

/*
 * Keeps this process's losses so far out of all observations to come, since they say nothing of the
 * windows that those are to judge.
 */
void torus_learning_discount_losses(void);

/* The row for a call of this load, under the operation's findings. NULL if it has failed. */
torus_row_t *torus_learning_row(torus_operation_t *operation, torus_row_t *row, double load);

/* The last stages of an operation whose key and action are set for calls of this size. */
void torus_learning_run(torus_operation_t *operation, size_t bytes);

#endif
