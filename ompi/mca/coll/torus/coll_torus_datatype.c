/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_datatype.h"

#include "ompi/op/op.h"
#include "opal/datatype/opal_convertor.h"

#include "base/arithmetic.h"

/* A reduction unpacks about this much at a time, so that it stays in the cache. */
#define REDUCTION_BATCH ((size_t) 32 << 10)
#define ALIGNMENT ((uintptr_t) 64)

static ompi_datatype_t *type_of(const torus_typed_t *data)
{
    return data->type;
}

static size_t packed_size(const torus_typed_t *data)
{
    return data->count * type_of(data)->super.size;
}

/* Returns where it stands: at `offset`, or at the start of the predefined element there. */
static size_t start_packing(opal_convertor_t *convertor, const torus_typed_t *data, size_t offset)
{
    OBJ_CONSTRUCT(convertor, opal_convertor_t);
    opal_convertor_copy_and_prepare_for_send(ompi_mpi_local_convertor, &type_of(data)->super,
                                             data->count, (void *) data->address, 0, convertor);
    opal_convertor_set_position(convertor, &offset);
    return offset;
}

torus_status_t torus_pack_range(const torus_typed_t *data, size_t offset, size_t length,
                                char *packed)
{
    opal_convertor_t convertor;
    size_t done = 0;
    uint32_t vectors = 1;

    if (torus_is_contiguous(data)) {
        memcpy(packed, torus_first_byte(data) + offset, length);
        return TORUS_OK;
    }
    const size_t start = start_packing(&convertor, data, offset);
    if (offset - start <= TORUS_PACK_MARGIN) {
        /* It also stops only between elements. */
        const size_t end = TORUS_MIN(offset + length + TORUS_PACK_MARGIN, packed_size(data));
        struct iovec vector = {packed - (offset - start), end - start};

        opal_convertor_pack(&convertor, &vector, &vectors, &done);
    }
    OBJ_DESTRUCT(&convertor);
    return start + done >= offset + length ? TORUS_OK : TORUS_ERR_SCHEDULE;
}

static torus_status_t unpack_elements(const torus_typed_t *data, size_t offset, size_t length,
                                      const char *packed)
{
    struct iovec vector = {(void *) packed, length};
    opal_convertor_t convertor;
    size_t start = offset;
    size_t done = 0;
    uint32_t vectors = 1;

    OBJ_CONSTRUCT(&convertor, opal_convertor_t);
    opal_convertor_copy_and_prepare_for_recv(ompi_mpi_local_convertor, &type_of(data)->super,
                                             data->count, (void *) data->address, 0, &convertor);
    opal_convertor_set_position(&convertor, &start);
    if (start == offset) {
        opal_convertor_unpack(&convertor, &vector, &vectors, &done);
    }
    OBJ_DESTRUCT(&convertor);
    return done == length ? TORUS_OK : TORUS_ERR_SCHEDULE;
}

static size_t element_start(const torus_typed_t *data, size_t offset)
{
    opal_convertor_t convertor;

    if (0 == offset || offset >= packed_size(data)) {
        return TORUS_MIN(offset, packed_size(data));
    }
    offset = start_packing(&convertor, data, offset);
    OBJ_DESTRUCT(&convertor);
    return offset;
}

/* Packs a few bytes and touches none around them. */
static torus_status_t pack_edge(const torus_typed_t *data, size_t offset, size_t length,
                                char *packed)
{
    char edge[3 * TORUS_PACK_MARGIN];

    if (0 == length || length > TORUS_PACK_MARGIN) {
        return 0 == length ? TORUS_OK : TORUS_ERR_SCHEDULE;
    }
    torus_status_t status = torus_pack_range(data, offset, length, &edge[TORUS_PACK_MARGIN]);
    memcpy(packed, &edge[TORUS_PACK_MARGIN], length);
    return status;
}

/*
 * Open MPI overruns a buffer when it unpacks part of an element of more than 16 bytes. So the
 * range is widened to whole elements, with the bytes that the data holds now.
 */
torus_status_t torus_unpack_range(const torus_typed_t *data, size_t offset, size_t length,
                                  char *packed)
{
    const size_t start = element_start(data, offset);
    const size_t end = element_start(data, offset + length + TORUS_PACK_MARGIN);
    char *widened = packed - (offset - start);
    torus_status_t status = pack_edge(data, start, offset - start, widened);

    if (TORUS_OK == status) {
        status = pack_edge(data, offset + length, end - offset - length, packed + length);
    }
    return TORUS_OK == status ? unpack_elements(data, start, end - start, widened) : status;
}

/* Allocates room for data->count elements, of any bounds, and returns what is to be freed. */
static void *allocate_typed(torus_typed_t *data)
{
    const opal_datatype_t *type = &type_of(data)->super;
    const ptrdiff_t stride = (ptrdiff_t) (data->count - 1) * torus_extent(type_of(data));
    const ptrdiff_t low = type->true_lb + TORUS_MIN(stride, 0);
    const ptrdiff_t high = type->true_ub + TORUS_MAX(stride, 0);
    void *memory = malloc((size_t) (high - low) + ALIGNMENT);

    data->address = ((uintptr_t) memory - (uintptr_t) low + ALIGNMENT - 1) & ~(ALIGNMENT - 1);
    return memory;
}

static torus_status_t reduce_batch(ompi_op_t *op, const torus_typed_t *from,
                                   const torus_typed_t *to, const char *source, char *target)
{
    const size_t length = packed_size(to);
    torus_status_t status = unpack_elements(from, 0, length, source);

    if (TORUS_OK == status) {
        status = unpack_elements(to, 0, length, target);
    }
    if (TORUS_OK != status) {
        return status;
    }
    ompi_op_reduce(op, (void *) from->address, (void *) to->address, to->count, type_of(to));
    return torus_pack_range(to, 0, length, target);
}

/* The operation expects the type's own layout, with its gaps. */
static torus_status_t reduce_unpacked(ompi_op_t *op, ompi_datatype_t *type, const char *source,
                                      char *target, size_t count)
{
    const size_t size = type->super.size;
    const size_t stride = TORUS_MAX((size_t) labs(torus_extent(type)), size);
    const size_t batch = TORUS_MIN(torus_divide_up(REDUCTION_BATCH, stride), count);
    torus_typed_t from = {.count = batch, .type = type};
    torus_typed_t to = from;
    void *from_memory = allocate_typed(&from);
    void *to_memory = allocate_typed(&to);
    torus_status_t status = NULL == from_memory || NULL == to_memory ? TORUS_ERR_MEMORY : TORUS_OK;

    for (size_t done = 0; done < count && TORUS_OK == status; done += batch) {
        from.count = to.count = TORUS_MIN(batch, count - done);
        status = reduce_batch(op, &from, &to, source + done * size, target + done * size);
    }
    free(from_memory);
    free(to_memory);
    return status;
}

torus_status_t torus_reduce_packed(void *op, void *handle, const char *source, char *target,
                                   size_t length)
{
    ompi_datatype_t *type = handle;
    const size_t count = length / type->super.size;
    const uintptr_t bound = (uintptr_t) type->super.true_lb;

    if (0 == count) {
        return TORUS_OK;
    }
    if (!ompi_datatype_is_contiguous_memory_layout(type, 2)) {
        return reduce_unpacked(op, type, source, target, count);
    }
    ompi_op_reduce(op, (void *) ((uintptr_t) source - bound), (void *) ((uintptr_t) target - bound),
                   count, type);
    return TORUS_OK;
}
