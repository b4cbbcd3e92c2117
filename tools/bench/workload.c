/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "workload.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

#define GUARD_BYTES 64
#define GUARD_VALUE 0xa5

/*
 * Word i of a block is weight * hash(key, i). The key does not depend on the sender and the weight
 * does, so a sum over ranks is as cheap to predict as one block. Both factors are odd, so that no
 * rank's share of a sum is ever zero.
 */
typedef struct {
    unsigned char *data;
    size_t bytes;
    uint64_t key;
    uint32_t weight;
} block_t;

void torus_workload_seat(torus_workload_t *workload, int32_t seat)
{
    const torus_mesh_t *grid = workload->grid;
    bool in_row = TORUS_OFF_GRID != seat && TORUS_ON_NEIGHBOURS != workload->call.collective->scope;
    workload->rank = in_row ? torus_mesh_coordinate(grid, seat, grid->along) : seat;
    workload->row = in_row ? torus_mesh_row_of(grid, seat) : 0;
    workload->idle = TORUS_OFF_GRID == seat || workload->row >= torus_mesh_calling_rows(grid);
}

void torus_workload_turn(torus_workload_t *workload, int32_t turn)
{
    if (NULL != workload->grid) {
        workload->root = (workload->row + turn) % workload->size;
    }
}

int32_t torus_workload_turns(const torus_workload_t *workload)
{
    bool moves = NULL != workload->grid && torus_collective_rooted(workload->call.collective);
    return moves ? workload->size : 1;
}

/* Each row has data and sizes of its own, so that a block from another row is wrong. */
static uint64_t seed_of(const torus_workload_t *workload)
{
    return workload->seed + ((uint64_t) workload->row << 32);
}

static int32_t neighbour_of(const torus_workload_t *workload, int32_t side)
{
    int32_t rank = torus_mesh_neighbour(workload->grid, workload->rank, side);
    return TORUS_OFF_GRID == rank ? TORUS_NOBODY : rank;
}

static int32_t party(const torus_workload_t *workload, int32_t who, int32_t block)
{
    switch (who) {
    case TORUS_ME:
        return workload->rank;
    case TORUS_ROOT:
        return workload->root;
    case TORUS_EACH:
    case TORUS_SIDE:
        return block;
    case TORUS_NEIGHBOUR:
        return neighbour_of(workload, block);
    case TORUS_FACING:
        return block ^ 1;
    default:
        return who;
    }
}

static int32_t max_blocks(const torus_workload_t *workload, const torus_bench_layout_t *layout)
{
    if (TORUS_NEIGHBOUR == layout->from || TORUS_SIDE == layout->to) {
        return 2 * workload->grid->ndims;
    }
    return TORUS_EACH == layout->from || TORUS_EACH == layout->to ? workload->size : 1;
}

static int32_t count_blocks(const torus_workload_t *workload, const torus_bench_layout_t *layout)
{
    torus_holders_t mine = workload->rank == workload->root ? TORUS_AT_ROOT : TORUS_AT_OTHERS;
    bool holds = TORUS_AT_ALL == layout->holders || mine == layout->holders;
    return holds && !workload->idle ? max_blocks(workload, layout) : 0;
}

size_t torus_workload_block(const torus_workload_t *workload, int32_t from, int32_t to)
{
    const torus_bench_collective_t *collective = workload->call.collective;
    const int32_t owner = torus_collective_sums(collective) ? to : from;
    if (!collective->irregular || (workload->has_full_block && 0 == owner)) {
        return workload->call.bytes;
    }
    uint64_t hash = torus_hash_word(TORUS_HASH_START, seed_of(workload));
    hash = torus_hash_word(hash, torus_collective_sums(collective) ? 0 : (uint64_t) from);
    hash = torus_hash_word(hash, TORUS_ANY == collective->in.to ? 0 : (uint64_t) to);
    size_t element = torus_collective_element(collective);
    return hash % (workload->call.bytes / element + 1) * element;
}

size_t torus_workload_share(const torus_workload_t *workload, int32_t rank)
{
    bool scatters = TORUS_SCATTER == workload->call.collective->pattern;
    return torus_workload_block(workload, scatters ? workload->root : rank, rank);
}

static void lay_out(const torus_workload_t *workload, const torus_bench_layout_t *layout,
                    torus_operand_t *operand)
{
    size_t element = torus_collective_element(workload->call.collective);
    operand->blocks = count_blocks(workload, layout);
    operand->bytes = 0;
    for (int32_t i = 0; i < operand->blocks; ++i) {
        size_t bytes = torus_workload_block(workload, party(workload, layout->from, i),
                                            party(workload, layout->to, i));
        operand->counts[i] = (int) (bytes / element);
        operand->displs[i] = (int) (operand->bytes / element);
        operand->offsets[i] = (MPI_Aint) operand->bytes;
        operand->bytes += bytes;
    }
}

static bool allocate_operand(const torus_workload_t *workload, const torus_bench_layout_t *layout,
                             torus_operand_t *operand)
{
    size_t blocks = (size_t) max_blocks(workload, layout);
    operand->counts = calloc(blocks, sizeof(int));
    operand->displs = calloc(blocks, sizeof(int));
    operand->offsets = calloc(blocks, sizeof(MPI_Aint));
    if (NULL == operand->counts || NULL == operand->displs || NULL == operand->offsets) {
        return false;
    }
    lay_out(workload, layout, operand);
    /* On a grid, this rank may get any seat and be the root. */
    size_t room = NULL == workload->grid ? operand->bytes : blocks * workload->call.bytes;
    operand->data = malloc(room + GUARD_BYTES);
    return NULL != operand->data;
}

bool torus_workload_allocate(torus_workload_t *workload)
{
    const torus_bench_collective_t *collective = workload->call.collective;
    torus_bench_arguments_t *arguments = &workload->arguments;
    int32_t blocks = max_blocks(workload, &collective->out);
    *arguments = (torus_bench_arguments_t){
        .count = (int) (workload->call.bytes / torus_collective_element(collective)),
        .type = torus_collective_sums(collective) ? MPI_UINT32_T : MPI_BYTE,
        .types = calloc((size_t) blocks, sizeof(MPI_Datatype)),
    };
    if (NULL == arguments->types) {
        return false;
    }
    for (int32_t i = 0; i < blocks; ++i) {
        arguments->types[i] = arguments->type;
    }
    return allocate_operand(workload, &collective->in, &arguments->in)
           && allocate_operand(workload, &collective->out, &arguments->out);
}

static void release_operand(torus_operand_t *operand)
{
    free(operand->data);
    free(operand->counts);
    free(operand->displs);
    free(operand->offsets);
}

void torus_workload_release(torus_workload_t *workload)
{
    release_operand(&workload->arguments.in);
    release_operand(&workload->arguments.out);
    free(workload->arguments.types);
}

static uint32_t weight_of(const torus_workload_t *workload, int32_t from)
{
    int32_t first = TORUS_SUM == from ? 0 : from;
    int32_t end = TORUS_SUM == from ? workload->size : from + 1;
    uint64_t hash = torus_hash_word(TORUS_HASH_START, workload->round);
    uint32_t weight = 0;
    for (int32_t rank = first; rank < end; ++rank) {
        weight += (uint32_t) torus_hash_word(hash, (uint64_t) rank) | 1;
    }
    return weight;
}

static block_t block_at(const torus_workload_t *workload, const torus_bench_layout_t *layout,
                        const torus_operand_t *operand, int32_t index)
{
    size_t element = torus_collective_element(workload->call.collective);
    uint64_t hash = torus_hash_word(seed_of(workload), workload->round);
    return (block_t){
        .data = operand->data + (size_t) operand->displs[index] * element,
        .bytes = (size_t) operand->counts[index] * element,
        .key = torus_hash_word(hash, (uint64_t) party(workload, layout->to, index)),
        .weight = weight_of(workload, party(workload, layout->from, index)),
    };
}

static uint32_t word_at(const block_t *block, size_t offset)
{
    return block->weight * ((uint32_t) torus_hash_word(block->key, offset) | 1);
}

static void fill_block(const block_t *block, uint32_t flip)
{
    size_t offset = 0;
    uint32_t word = word_at(block, 0) ^ flip;
    while (offset + sizeof(word) <= block->bytes) {
        memcpy(block->data + offset, &word, sizeof(word));
        offset += sizeof(word);
        word = word_at(block, offset) ^ flip;
    }
    memcpy(block->data + offset, &word, block->bytes - offset);
}

/* The offset of the first wrong byte, or the block's size. */
static size_t first_wrong_byte(const block_t *block)
{
    size_t start = 0;
    uint32_t word = word_at(block, 0);
    while (start + sizeof(word) <= block->bytes
           && 0 == memcmp(block->data + start, &word, sizeof(word))) {
        start += sizeof(word);
        word = word_at(block, start);
    }
    unsigned char right[sizeof(word)];
    memcpy(right, &word, sizeof(word));
    size_t i = 0;
    while (i < sizeof(word) && start + i < block->bytes && right[i] == block->data[start + i]) {
        ++i;
    }
    return start + i;
}

/* Whether the call has to leave a block of its output as it is. */
static bool stays(const torus_workload_t *workload, const torus_bench_layout_t *layout,
                  int32_t block)
{
    int32_t from = party(workload, layout->from, block);
    return TORUS_NOBODY == from
           || (TORUS_ON_SQUARE == workload->call.collective->scope && from == workload->rank);
}

static void fill_operand(const torus_workload_t *workload, const torus_bench_layout_t *layout,
                         torus_operand_t *operand, uint32_t flip)
{
    lay_out(workload, layout, operand);
    for (int32_t i = 0; i < operand->blocks; ++i) {
        block_t block = block_at(workload, layout, operand, i);
        fill_block(&block, stays(workload, layout, i) ? 0 : flip);
    }
    memset(operand->data + operand->bytes, GUARD_VALUE, GUARD_BYTES);
}

void torus_workload_fill(torus_workload_t *workload)
{
    const torus_bench_collective_t *collective = workload->call.collective;
    ++workload->round;
    workload->arguments.root = workload->root;
    workload->arguments.is_root = workload->rank == workload->root;
    fill_operand(workload, &collective->in, &workload->arguments.in, 0);
    fill_operand(workload, &collective->out, &workload->arguments.out, UINT32_MAX);
}

void torus_workload_run(const torus_workload_t *workload, MPI_Comm comm)
{
    const torus_bench_call_t *call = &workload->call;
    MPI_Request request = MPI_REQUEST_NULL;
    if (workload->idle) {
        return;
    }
    call->collective->call(&workload->arguments, comm, call->nonblocking ? &request : NULL);
    if (call->nonblocking) {
        /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): started through a pointer */
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static bool check_operand(const torus_workload_t *workload, const torus_bench_layout_t *layout,
                          const torus_operand_t *operand, const char *name, torus_error_t *error)
{
    for (int32_t i = 0; i < operand->blocks; ++i) {
        block_t block = block_at(workload, layout, operand, i);
        size_t offset = first_wrong_byte(&block);
        if (offset < block.bytes) {
            torus_fail(error, TORUS_ERR_INPUT, "byte %zu of block %d in the %s buffer is wrong",
                       offset, i, name);
            return false;
        }
    }
    for (size_t i = 0; i < GUARD_BYTES; ++i) {
        if (GUARD_VALUE != operand->data[operand->bytes + i]) {
            torus_fail(error, TORUS_ERR_INPUT, "the call wrote past the %s buffer", name);
            return false;
        }
    }
    return true;
}

bool torus_workload_check(const torus_workload_t *workload, torus_error_t *error)
{
    const torus_bench_collective_t *collective = workload->call.collective;
    return check_operand(workload, &collective->out, &workload->arguments.out, "receive", error)
           && check_operand(workload, &collective->in, &workload->arguments.in, "send", error);
}
