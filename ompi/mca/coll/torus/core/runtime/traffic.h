/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The traffic matrices of the Alltoallvs that a team has seen, so that a repeated one need not be
 * gathered again. The caller holds the host's lock.
 */

#ifndef TORUS_TRAFFIC_H
#define TORUS_TRAFFIC_H

#include <stdlib.h>

#include "model/spec.h"

#define TORUS_MATRIX_SLOTS 16

/* The scheduled messages of all ranks. */
typedef struct {
    uint64_t digest;
    int32_t users;
    torus_transfer_t transfers[];
} torus_matrix_t;

typedef struct {
    torus_matrix_t *slots[TORUS_MATRIX_SLOTS]; /* by digest, modulo their number */
} torus_matrices_t;

static inline torus_matrix_t *torus_matrix_retain(torus_matrix_t *matrix)
{
    if (NULL != matrix) {
        ++matrix->users;
    }
    return matrix;
}

static inline void torus_matrix_release(torus_matrix_t *matrix)
{
    if (NULL != matrix && 0 == --matrix->users) {
        free(matrix);
    }
}

static inline void torus_matrices_put(torus_matrices_t *matrices, torus_matrix_t *matrix)
{
    torus_matrix_t **slot = &matrices->slots[matrix->digest % TORUS_MATRIX_SLOTS];
    torus_matrix_t *displaced = *slot;

    *slot = torus_matrix_retain(matrix);
    torus_matrix_release(displaced);
}

static inline void torus_matrices_clear(torus_matrices_t *matrices)
{
    for (int slot = 0; slot < TORUS_MATRIX_SLOTS; ++slot) {
        torus_matrix_release(matrices->slots[slot]);
        matrices->slots[slot] = NULL;
    }
}

#endif
