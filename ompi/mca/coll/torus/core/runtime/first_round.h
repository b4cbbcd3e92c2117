/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The first round of a call in which a receiver may name more than is sent, as MPI_Recv allows. It
 * takes the same route at every size. It tells each receiver what its senders really have, and
 * carries the small blocks, so a small call has no other round.
 */

#ifndef TORUS_FIRST_ROUND_H
#define TORUS_FIRST_ROUND_H

#include "runtime/operation.h"

/* Whether an input block goes in the round. */
bool torus_first_round_carries(const torus_operation_t *operation, int32_t block);

/*
 * `flags` go in every header. Unless `sends_empty`, the round leaves out blocks that are empty.
 * From here on, the length of an input block is what is left to send of it.
 */
void torus_first_round_start(torus_operation_t *operation, unsigned flags, bool sends_empty,
                             torus_continuation_t next);

/*
 * Between two starts of a round whose slots go one by one: leaves out those that have no block in
 * them, since their receivers still have the headers.
 */
void torus_first_round_keep_sizes(torus_operation_t *operation);

/* Delivers the blocks that came, and makes each output's length what is still to come. */
void torus_first_round_finish(torus_operation_t *operation);

#endif
