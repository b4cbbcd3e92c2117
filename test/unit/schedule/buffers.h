/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* All ranks' real bytes, and the results that MPI defines for them. */

#ifndef TORUS_TEST_BUFFERS_H
#define TORUS_TEST_BUFFERS_H

#include "scenario.h"

/* Each block is an allocation of its own, so that a memory checker sees any overrun. */
typedef struct {
    uint8_t *bytes;
    uint8_t *expected; /* at the end; NULL for scratch memory */
    size_t size;
} block_t;

typedef struct {
    const scenario_t *scenario;
    block_t blocks[MAX_RANKS][TORUS_SCRATCH + 1][MAX_RANKS];
} buffers_t;

/* Fills every block with random bytes, the output and any schedule's scratch memory too. */
void torus_buffers_init(buffers_t *buffers, const scenario_t *scenario, random_t *random);

void torus_buffers_destroy(buffers_t *buffers);

/* Fails the test unless the input is as it was and the output is right. */
void torus_buffers_check(const buffers_t *buffers);

/* target = source (op) target. The operation is associative, and commutes unless spec->ordered. */
void torus_buffers_combine(const torus_coll_spec_t *spec, const uint8_t *source, uint8_t *target,
                           size_t length);

#endif
