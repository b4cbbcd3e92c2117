/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Between typed data and its packed bytes. Functions return MPI error codes. */

#ifndef MCA_COLL_TORUS_PACKING_H
#define MCA_COLL_TORUS_PACKING_H

#include "coll_torus_compat.h"

#include "ompi/datatype/ompi_datatype.h"

/* Moving part of the data may write this far outside the packed range. No element is as large. */
#define TORUS_PACK_MARGIN ((size_t) 64)

/* The address is a number, since with MPI_BOTTOM or negative bounds it points at no object. */
typedef struct {
    uintptr_t address;
    size_t count;
    ompi_datatype_t *type;
} torus_typed_t;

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
    return (char *) (data->address + (uintptr_t) data->type->super.true_lb);
}

/* Both move the packed bytes from offset to offset + length, which may cut through elements. */
int torus_pack_range(const torus_typed_t *data, size_t offset, size_t length, char *packed);
int torus_unpack_range(const torus_typed_t *data, size_t offset, size_t length, char *packed);

/* target = source (op) target, on whole elements in their packed form. */
int torus_reduce_packed(struct ompi_op_t *op, ompi_datatype_t *type, const char *source,
                        char *target, size_t length);

#endif
