/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The inside of a distribution, for the code that plans transfers between two of them. */

#ifndef TORUS_DIST_H
#define TORUS_DIST_H

#include "arrays/axis.h"

/* What all ranks must give alike. Defaults are filled in, and fields that do not apply are 1. */
typedef struct {
    int ndims;
    torus_dim_t dims[TORUS_MAX_DIMS];
    size_t element_size;
    int order[TORUS_MAX_DIMS];
    size_t alignment;
    bool equal_strides;
    int rank_count;
    uint64_t ranks_digest;
    uint64_t pad_digest;
} torus_dist_descriptor_t;

typedef struct {
    int rank;
    int cell; /* of the process grid */
} torus_member_t;

struct torus_dist {
    torus_dist_descriptor_t descriptor;
    int64_t widest[TORUS_MAX_DIMS]; /* extent of any part */
    char *pad;
    int *ranks;              /* by cell */
    torus_member_t *members; /* sorted by rank */
};

/* Checks a description, and fills in all but the digests. */
torus_code_t torus_descriptor_from(const torus_dist_spec_t *spec,
                                   torus_dist_descriptor_t *descriptor);

/* What differs, in words that follow "in", or NULL. *dim is then its dimension, or -1. */
const char *torus_descriptor_difference(const torus_dist_descriptor_t *a,
                                        const torus_dist_descriptor_t *b, int *dim);

int torus_dist_rank_at(const torus_dist_t *dist, const int *coords);

#endif
