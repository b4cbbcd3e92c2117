/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "move.h"

#include <stdlib.h>
#include <string.h>

#include "support/random.h"

#define GUARD 64
#define UNTOUCHED 0xa5

move_t move_of(const cell_t *cell)
{
    move_t move = {
        .operation = {
            .kind = cell->kind, .form = cell->form, .root = cell->root, .comm = cell->comm}};

    for (int from = 0; from < world.size; ++from) {
        for (int to = 0; to < world.size; ++to) {
            move.sent[from][to] = cell->bytes / (int) sizeof(int);
        }
    }
    return move;
}

void move_vary(move_t *move, int most)
{
    static const int divisors[] = {1, 2, 50};

    for (int from = 0; from < world.size; ++from) {
        for (int to = 0; to < world.size; ++to) {
            move->sent[from][to] = 1 + (most - 1) / divisors[(from + 2 * to) % LENGTH(divisors)];
        }
    }
}

/* Open MPI compares the two sizes of a rank's own block, unless mpi_param_check is off. */
static bool checks_arguments(void)
{
    static int error = -1;

    if (error < 0) {
        const int sent = 0;
        int room[2];

        MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
        error = MPI_Alltoall(&sent, 1, MPI_INT, room, 2, MPI_INT, MPI_COMM_SELF);
    }
    return MPI_SUCCESS != error;
}

bool counts_must_agree(kind_t kind)
{
    return (ALLTOALL == kind || NEIGHBOR_ALLTOALL == kind) && checks_arguments();
}

static const traits_t *traits_of(const move_t *move)
{
    return &traits[move->operation.kind];
}

static int sent_between(const move_t *move, int from, int to)
{
    if (MPI_PROC_NULL == from || MPI_PROC_NULL == to) {
        return 0;
    }
    return move->sent[from][UNEVEN_BLOCKS == traits_of(move)->sends ? to : 0];
}

/* Whom this rank sends to, or receives from, in the order of its blocks. */
static void list_peers(const move_t *move, block_list_t *list, flow_t root_has_all)
{
    const operation_t *operation = &move->operation;
    const flow_t flow = traits_of(move)->flow;
    block_t *blocks = list->blocks;

    if (AMONG_NEIGHBOURS == flow) {
        list->count = 4;
        MPI_Cart_shift(operation->comm, 0, 1, &blocks[0].peer, &blocks[1].peer);
        MPI_Cart_shift(operation->comm, 1, 1, &blocks[2].peer, &blocks[3].peer);
    } else if (AMONG_ALL == flow || root_has_all == flow) {
        list->count = AMONG_ALL == flow || world.rank == operation->root ? world.size : 0;
        for (int i = 0; i < list->count; ++i) {
            blocks[i].peer = i;
        }
    } else {
        list->count = 1;
        blocks[0].peer = operation->root;
    }
}

static void size_sent_blocks(move_t *move)
{
    const blocks_t sends = traits_of(move)->sends;

    list_peers(move, &move->in, FROM_ROOT);
    if (ONE_BLOCK == sends && move->in.count > 1) {
        move->in.count = 1;
    }
    for (int i = 0; i < move->in.count; ++i) {
        block_t *block = &move->in.blocks[i];
        block->length = sent_between(move, world.rank, UNEVEN_BLOCKS == sends ? block->peer : 0);
    }
}

static void size_received_blocks(move_t *move)
{
    const kind_t kind = move->operation.kind;
    int largest = 0;

    list_peers(move, &move->out, TO_ROOT);
    if (BCAST == kind && world.rank == move->operation.root) {
        move->out.count = 0;
    }
    for (int i = 0; i < move->out.count; ++i) {
        block_t *block = &move->out.blocks[i];
        const bool must_fit = world.rank == block->peer && (ALLTOALLV == kind || ALLTOALLW == kind)
                              && checks_arguments();

        block->length = sent_between(move, block->peer, world.rank);
        largest = block->length > largest ? block->length : largest;
        if (!must_fit && (block->length > 0 || move->pads_empty_blocks)) {
            block->length += move->slack;
        }
    }
    for (int i = 0; UNEVEN_BLOCKS != traits_of(move)->receives && i < move->out.count; ++i) {
        move->out.blocks[i].length =
            (move->names_what_it_sends ? move->sent[world.rank][0] : largest) + move->slack;
    }
}

static int stride_of(const block_list_t *list)
{
    return STRIDED == list->shape ? 2 : 1;
}

static int span_of(const block_list_t *list)
{
    int span = 0;

    for (int i = 0; i < list->count; ++i) {
        span += list->blocks[i].length * stride_of(list);
    }
    return span;
}

static int ints_in_element(const block_list_t *list)
{
    int divisor = 0;

    for (int i = 0; GROUPED == list->shape && i < list->count; ++i) {
        for (int rest = list->blocks[i].length; 0 != rest;) {
            const int next = divisor % rest;
            divisor = rest;
            rest = next;
        }
    }
    return 0 == divisor ? 1 : divisor;
}

static MPI_Datatype create_type(const block_list_t *list)
{
    MPI_Datatype type = MPI_INT;

    if (INTS == list->shape) {
        return type;
    }
    if (STRIDED == list->shape) {
        MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &type);
    } else if (DUPLICATE == list->shape) {
        MPI_Type_dup(MPI_INT, &type);
    } else {
        MPI_Type_contiguous(ints_in_element(list), MPI_INT, &type);
    }
    MPI_Type_commit(&type);
    return type;
}

static side_t lay_out(block_list_t *list, uint32_t *array, int start)
{
    const int element = ints_in_element(list);
    side_t side = {.address = &array[start], .type = create_type(list)};
    int before = 0;

    for (int i = 0; i < list->count; ++i) {
        list->blocks[i].start = start + before * stride_of(list);
        side.counts[i] = list->blocks[i].length / element;
        side.places[i] = before / element;
        before += list->blocks[i].length;
    }
    return side;
}

void move_open(move_t *move)
{
    operation_t *operation = &move->operation;

    size_sent_blocks(move);
    size_received_blocks(move);
    const int shift = move->overlaps ? move->shift : -span_of(&move->in) - GUARD;
    const int out_start = GUARD + (shift < 0 ? -shift : 0);
    const int in_end = out_start + shift + span_of(&move->in);
    const int out_end = out_start + span_of(&move->out);

    move->length = (in_end > out_end ? in_end : out_end) + GUARD;
    move->array = allocate((size_t) move->length, sizeof(*move->array));
    move->image = allocate((size_t) move->length, sizeof(*move->image));
    operation->in = lay_out(&move->in, move->array, out_start + shift);
    operation->out = lay_out(&move->out, move->array, out_start);
    if (BCAST == operation->kind && world.rank == operation->root) {
        const side_t unused = operation->out;
        operation->out = operation->in;
        operation->in = unused;
    }
    operation_open(operation);
}

/* Every call, sender and block has values of its own, so a message that goes astray shows. */
static void write_block(const move_t *move, uint32_t *place, int stride, int length, uint32_t call,
                        int from, int to)
{
    const int block = ONE_BLOCK == traits_of(move)->sends ? 0 : to;
    const uint32_t first = (uint32_t) mix(call, (uint64_t) from * MAX_RANKS + (uint64_t) block);

    for (int i = 0; i < length; ++i, place += stride) {
        *place = first + (uint32_t) i;
    }
}

static int arriving_in(const move_t *move, const block_t *block)
{
    const int sent = sent_between(move, block->peer, world.rank);
    return sent < block->length ? sent : block->length;
}

int move_run(move_t *move)
{
    const uint32_t call = cell_next_call();
    const size_t bytes = (size_t) move->length * sizeof(*move->array);

    memset(move->array, UNTOUCHED, bytes);
    for (int i = 0; i < move->in.count; ++i) {
        const block_t *block = &move->in.blocks[i];
        write_block(move, &move->array[block->start], stride_of(&move->in), block->length, call,
                    world.rank, block->peer);
    }
    memcpy(move->image, move->array, bytes);
    for (int i = 0; i < move->out.count; ++i) {
        const block_t *block = &move->out.blocks[i];
        write_block(move, &move->image[block->start], stride_of(&move->out),
                    arriving_in(move, block), call, block->peer, world.rank);
    }
    return operation_run(&move->operation);
}

/* Accepts whatever a block holds from its int number `first` on. */
static void excuse(move_t *move, const block_t *block, int first)
{
    for (int i = first; i < block->length; ++i) {
        const int place = block->start + i * stride_of(&move->out);
        move->image[place] = move->array[place];
    }
}

static void compare(const move_t *move)
{
    int place = 0;

    if (0 == memcmp(move->array, move->image, (size_t) move->length * sizeof(*move->array))) {
        return;
    }
    while (move->array[place] == move->image[place]) {
        ++place;
    }
    cell_fault("int %d of the receive buffer is %08x, not %08x (root %d)",
               place - (int) ((uint32_t *) move->operation.out.address - move->array),
               move->array[place], move->image[place], move->operation.root);
}

void move_check(move_t *move, int error)
{
    if (MPI_SUCCESS != error) {
        cell_fault("error of class %d (root %d)", error, move->operation.root);
    }
    for (int i = 0; world.is_stock && i < move->out.count; ++i) {
        excuse(move, &move->out.blocks[i], arriving_in(move, &move->out.blocks[i]));
    }
    compare(move);
}

void move_check_bounds(move_t *move)
{
    for (int i = 0; i < move->out.count; ++i) {
        excuse(move, &move->out.blocks[i], 0);
    }
    compare(move);
}

bool move_is_cramped(const move_t *move)
{
    for (int i = 0; i < move->out.count; ++i) {
        if (sent_between(move, move->out.blocks[i].peer, world.rank) > move->out.blocks[i].length) {
            return true;
        }
    }
    return false;
}

static void free_type(side_t *side)
{
    if (MPI_INT != side->type) {
        MPI_Type_free(&side->type);
    }
}

void move_close(move_t *move)
{
    operation_close(&move->operation);
    free_type(&move->operation.in);
    free_type(&move->operation.out);
    free(move->image);
    free(move->array);
}

void move_repeat(move_t *move, int calls)
{
    move_open(move);
    for (int call = 0; call < calls; ++call) {
        move_check(move, move_run(move));
    }
    move_close(move);
}
