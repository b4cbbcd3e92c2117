/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the buffers hold before a call, and what MPI says that they hold after it. */

#include "support/call.h"

#define EVERYONE MAX_RANKS

typedef void writer_t(buffer_t *buffer, int block, int index, uint64_t value);

static uint64_t value_of(const call_t *call, int from, int to, int index)
{
    const uint64_t stream = mix(call->data, (uint64_t) from * (EVERYONE + 1) + (uint64_t) to);
    return value_from(call->terms.unit, mix(stream, (uint64_t) index));
}

/* Writes what one rank sends to another into a block. */
static void write_block(call_t *call, writer_t *write, buffer_t *buffer, int block, int from,
                        int to)
{
    for (int index = 0; index < buffer->plan.units[block]; ++index) {
        write(buffer, block, index, value_of(call, from, to, index));
    }
}

void call_fill(call_t *call)
{
    buffer_t *source = call->in_place ? &call->output : &call->input;
    const int rank = call->rank;

    buffer_reset(&call->input, mix(call->data, (uint64_t) rank));
    buffer_reset(&call->output, ~mix(call->data, (uint64_t) rank));
    switch (collectives[call->plan.collective].pattern) {
    case TORUS_SCATTER:
        source = &call->input;
        /* fall through */
    case TORUS_ALLTOALL:
    case TORUS_ALLTOALLV:
        for (int to = 0; to < source->plan.blocks; ++to) {
            write_block(call, buffer_put, source, to, rank, to);
        }
        break;
    case TORUS_ALLGATHER:
    case TORUS_GATHER:
        write_block(call, buffer_put, source, call->in_place ? rank : 0, rank, EVERYONE);
        break;
    case TORUS_BCAST:
        if (rank == call->terms.root) {
            write_block(call, buffer_put, &call->output, 0, rank, EVERYONE);
        }
        break;
    default:
        write_block(call, buffer_put, source, 0, rank, EVERYONE);
    }
}

static uint64_t reduced(const call_t *call, int index)
{
    uint64_t value = value_of(call, 0, EVERYONE, index);

    for (int from = 1; from < call->size; ++from) {
        value = value_combine(call->terms.reduction->combine, value,
                              value_of(call, from, EVERYONE, index));
    }
    return value;
}

static void predict_reduction(call_t *call, int first, int units)
{
    buffer_t *output = &call->output;

    call->checksum = 0;
    for (int index = 0; index < units; ++index) {
        uint64_t value = reduced(call, first + index);

        if (COMBINE_FLOAT_SUM == call->terms.reduction->combine
            && value_near(value, buffer_get(output, 0, index))) {
            value = buffer_get(output, 0, index);
            call->checksum = mix(call->checksum, value);
        }
        buffer_expect(output, 0, index, value);
    }
}

static void predict_share(call_t *call)
{
    buffer_t *output = &call->output;
    const int *units = call->terms.units[0];
    int first = 0;

    for (int rank = 0; rank < call->rank; ++rank) {
        first += units[rank];
    }
    predict_reduction(call, first, units[call->rank]);

    /* In place, MPI leaves open what becomes of the rest of the input. */
    for (int index = units[call->rank]; call->in_place && index < output->plan.units[0]; ++index) {
        buffer_put(output, 0, index, 0);
    }
}

void call_predict(call_t *call)
{
    buffer_t *output = &call->output;

    for (int block = 0; block < output->plan.blocks; ++block) {
        switch (collectives[call->plan.collective].pattern) {
        case TORUS_ALLTOALL:
        case TORUS_ALLTOALLV:
            write_block(call, buffer_expect, output, block, block, call->rank);
            break;
        case TORUS_ALLGATHER:
        case TORUS_GATHER:
            write_block(call, buffer_expect, output, block, block, EVERYONE);
            break;
        case TORUS_BCAST:
            write_block(call, buffer_expect, output, block, call->terms.root, EVERYONE);
            break;
        case TORUS_SCATTER:
            write_block(call, buffer_expect, output, block, call->terms.root, call->rank);
            break;
        case TORUS_REDUCE_SCATTER:
            predict_share(call);
            break;
        default:
            predict_reduction(call, 0, output->plan.units[0]);
        }
    }
}
