/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One description of a call, for every collective and form. It borrows the caller's arrays. */

#ifndef MCA_COLL_TORUS_ARGUMENTS_H
#define MCA_COLL_TORUS_ARGUMENTS_H

#include "coll_torus_compat.h"

#include "ompi/datatype/ompi_datatype.h"

#include "coll_torus_collectives.h"

/* As the size of a call whose blocks differ, or of a reduction on a derived type. */
#define TORUS_NOT_BY_SIZE SIZE_MAX

/* Where an array is given, it replaces the single value. Without displacements, blocks abut. */
typedef struct {
    const void *base;
    int count;
    ompi_datatype_t *type;
    const int *counts;
    const int *displacements; /* in bytes if there are `types`, otherwise in extents */
    ompi_datatype_t *const *types;
    const MPI_Aint *wide_displacements; /* in their place, in bytes */
    bool repeats;                       /* all blocks are the first */
} torus_layout_t;

typedef struct {
    torus_collective_t collective;
    torus_form_t form;
    size_t bytes;              /* of a block; a barrier counts as 1 */
    torus_layout_t layouts[2]; /* input and output */
    struct ompi_op_t *op;
    int root;
} torus_arguments_t;

static inline size_t torus_typed_bytes(int count, const ompi_datatype_t *type)
{
    return (size_t) count * type->super.size;
}

#endif
