/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Turns the lengths of a rank's blocks into the sizes or transfers of a plan's key. */

#ifndef TORUS_SIZES_H
#define TORUS_SIZES_H

#include "runtime/operation.h"

/* Gives the key a size for each rank. It borrows them. */
void torus_key_set_sizes(torus_plan_key_t *key, const size_t *sizes);

/*
 * Sets the key's sizes or transfers from all blocks whose length is not 0. It borrows the
 * operation's arrays, which the next call overwrites. Returns false if the operation has failed.
 */
bool torus_key_read_lengths(torus_plan_key_t *key, torus_operation_t *operation,
                            const torus_blocks_t *blocks);

/* Appends one message of an Alltoallv, unless it is empty. `transfers` is the key's array. */
void torus_key_add_transfer(torus_plan_key_t *key, torus_transfer_t *transfers,
                            torus_transfer_t transfer);

uint64_t torus_transfer_digest(const torus_transfer_t *transfer);

#endif
