/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/combining.h"

#include "base/arithmetic.h"
#include "runtime/slots.h"
#include "runtime/vote.h"
#include "select/combining_choice.h"

/* Each lost vote in a row puts the next off by this many times as many calls, up to the most. */
#define BACKOFF 4
#define MAX_UNVOTED_CALLS 4096

typedef struct torus_combining {
    torus_ballot_t ballot;
    torus_continuation_t direct;
    torus_blocks_t slots;
} combining_t;

static bool find_way(const torus_operation_t *operation, torus_ballot_t ballot,
                     torus_combining_way_t *way)
{
    const torus_comm_t *comm = operation->comm;

    torus_comm_lock(comm);
    const bool is_found =
        torus_combining_way(&comm->team->table, operation->row, ballot.largest, ballot.mean, way);
    torus_comm_unlock(comm);
    return is_found;
}

/* A rank that cannot tell has failed, and so need not agree with the others. */
static torus_combining_way_t way_for(torus_operation_t *operation, torus_ballot_t ballot)
{
    torus_combining_way_t way = TORUS_UNCOMBINED;

    return torus_operation_check(operation,
                                 find_way(operation, ballot, &way) ? TORUS_OK : TORUS_ERR_MEMORY)
               ? way
               : TORUS_UNCOMBINED;
}

bool torus_combining_is_possible(const torus_operation_t *operation)
{
    torus_combining_way_t way = TORUS_UNCOMBINED;

    return !find_way(operation, (torus_ballot_t){1, 1}, &way) || TORUS_UNCOMBINED != way;
}

static torus_ballot_t own_ballot(const torus_operation_t *operation)
{
    const int32_t size = torus_comm_size(operation->comm);
    const torus_blocks_t *blocks = &operation->blocks;
    bool hears_from_all = true;
    size_t largest = 0;
    size_t total = 0;

    for (int32_t peer = 0; peer < size; ++peer) {
        largest = TORUS_MAX(largest, blocks->of[TORUS_INPUT][peer].bytes);
        total += blocks->of[TORUS_INPUT][peer].bytes;
        hears_from_all &= operation->sends_empty || peer == torus_comm_rank(operation->comm)
                          || 0 != blocks->of[TORUS_OUTPUT][peer].bytes;
    }
    return hears_from_all && largest <= TORUS_MAX_COMBINED ? (
               torus_ballot_t){(uint32_t) largest, (uint32_t) (total / (size_t) TORUS_MAX(size, 1))}
                                                           : (torus_ballot_t){TORUS_VETO, 0};
}

/* Backwards, since unpacking may write a little way into the next slot. */
static void deliver(torus_operation_t *operation)
{
    const torus_blocks_t *slots = &operation->combining->slots;

    for (int32_t peer = slots->count[TORUS_OUTPUT] - 1; peer >= 0; --peer) {
        const torus_block_t *block = &operation->blocks.of[TORUS_OUTPUT][peer];
        char *slot = slots->of[TORUS_OUTPUT][peer].memory;
        const size_t sent = torus_slot_header(slot).bytes;

        operation->is_truncated |= sent > block->bytes;
        if (0 != sent && 0 != block->bytes) {
            torus_operation_check(operation, torus_block_write(operation->comm->host, block, 0,
                                                               TORUS_MIN(sent, block->bytes),
                                                               slot + TORUS_SLOT_HEADER));
        }
    }
}

static void fill_slot(torus_operation_t *operation, const torus_block_t *block, char *slot,
                      size_t padded_length)
{
    const size_t length = TORUS_SLOT_HEADER + block->bytes;

    torus_slot_write_header(slot, (torus_slot_header_t){block->bytes, TORUS_SLOT_INLINE, 0});
    if (0 != block->bytes) {
        torus_operation_check(operation, torus_block_read(operation->comm->host, block, 0,
                                                          block->bytes, slot + TORUS_SLOT_HEADER));
    }
    /* The padding goes to other hosts, and must not be what this process had there before. */
    memset(slot + length, 0, TORUS_MAX(padded_length, length) - length);
}

static void run_lanes(torus_operation_t *operation, torus_plan_key_t *key)
{
    torus_port_t *port = &operation->main.port;

    key->algorithm = &torus_alltoall_lanes;
    key->chunk = key->spec.bytes;
    operation->next = deliver;
    torus_operation_open_port(operation, &operation->main, &key->spec);
    port->mode = TORUS_PORT_MANY_SLOTS;
    port->stride = key->spec.bytes;
    torus_runner_start(&operation->main, key, &operation->combining->slots);
}

static void exchange(torus_operation_t *operation, size_t stride, torus_combining_way_t way)
{
    const int32_t size = torus_comm_size(operation->comm);
    torus_plan_key_t key = {.spec = torus_comm_spec(operation->comm, TORUS_ALLTOALL, stride)};
    torus_blocks_t *slots = &operation->combining->slots;
    char *memory =
        torus_operation_allocate(operation, 2 * (size_t) size * stride + TORUS_PACK_MARGIN);

    if (NULL == memory || !torus_blocks_create(slots, &operation->arena, size, size)) {
        torus_operation_check(operation, TORUS_ERR_MEMORY);
        return;
    }
    for (int32_t i = 0; i < 2 * size; ++i, memory += stride) {
        slots->of[TORUS_INPUT][i] = torus_raw_block(memory, stride);
        if (i < size) {
            fill_slot(operation, &operation->blocks.of[TORUS_INPUT][i], memory,
                      TORUS_PADDED == way ? stride : 0);
        }
    }
    operation->algorithm = &torus_alltoallv_combined;
    if (TORUS_PADDED == way) {
        torus_operation_run_control(operation, TORUS_COLL_alltoall, &key, slots, deliver);
    } else {
        run_lanes(operation, &key);
    }
}

static void follow_vote(torus_operation_t *operation)
{
    const combining_t *combining = operation->combining;
    const torus_combining_way_t way = way_for(operation, combining->ballot);
    torus_comm_t *comm = operation->comm;

    if (TORUS_UNCOMBINED != way) {
        comm->vote_interval = 0;
        exchange(operation, torus_combined_stride(combining->ballot.largest), way);
    } else {
        comm->vote_interval =
            TORUS_MIN(BACKOFF * TORUS_MAX(comm->vote_interval, 1), MAX_UNVOTED_CALLS);
        comm->unvoted_calls = comm->vote_interval;
        operation->next = combining->direct;
    }
}

void torus_combining_start(torus_operation_t *operation, torus_continuation_t direct)
{
    torus_comm_t *comm = operation->comm;

    if (TORUS_BLOCKING != operation->form || !torus_combining_is_possible(operation)) {
        direct(operation);
    } else if (0 != comm->unvoted_calls) {
        --comm->unvoted_calls;
        direct(operation);
    } else if (NULL
               != (operation->combining =
                       torus_operation_allocate(operation, sizeof(combining_t)))) {
        const torus_ballot_t own = own_ballot(operation);

        *operation->combining = (combining_t){.ballot = TORUS_UNCOMBINED != way_for(operation, own)
                                                            ? own
                                                            : (torus_ballot_t){TORUS_VETO, 0},
                                              .direct = direct};
        torus_vote_start(operation, &operation->combining->ballot, follow_vote);
    }
}
