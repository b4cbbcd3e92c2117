/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The part of host.h that turns Open MPI's typed data into packed bytes, and back. */

#ifndef MCA_COLL_TORUS_DATATYPE_H
#define MCA_COLL_TORUS_DATATYPE_H

#include "coll_torus_compat.h"

#include "ompi/datatype/ompi_datatype.h"

#include "host.h"

static inline ptrdiff_t torus_extent(const ompi_datatype_t *type)
{
    return type->super.ub - type->super.lb;
}

/* Whether the data is its own packed form, from torus_first_byte() on. */
static inline bool torus_is_contiguous(const torus_typed_t *data)
{
    return ompi_datatype_is_contiguous_memory_layout(data->type, 1 == data->count ? 1 : 2);
}

static inline char *torus_first_byte(const torus_typed_t *data)
{
    const ompi_datatype_t *type = data->type;
    return (char *) (data->address + (uintptr_t) type->super.true_lb);
}

torus_status_t torus_pack_range(const torus_typed_t *data, size_t offset, size_t length,
                                char *packed);
torus_status_t torus_unpack_range(const torus_typed_t *data, size_t offset, size_t length,
                                  char *packed);
torus_status_t torus_reduce_packed(void *op, void *handle, const char *source, char *target,
                                   size_t length);

#endif
