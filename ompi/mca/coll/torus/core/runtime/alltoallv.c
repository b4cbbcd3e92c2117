/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/alltoallv.h"

#include "base/arithmetic.h"
#include "runtime/first_round.h"
#include "runtime/learning.h"
#include "runtime/sizes.h"
#include "runtime/slots.h"

/* Of the messages to be scheduled. A digest is a sum, so the order of merging does not matter. */
typedef struct {
    torus_traffic_t traffic;
    uint64_t digest;
    uint64_t max_blocks;
    /* The digests of the cached matrices, or 0 where ranks differ, as their calls end in any order.
     */
    uint64_t cached[TORUS_MATRIX_SLOTS];
} summary_t;

/* What only a call with large messages needs. */
typedef struct {
    torus_runner_t side;
    torus_transfer_t *early_sends;
    summary_t own;
    summary_t all;
    torus_matrices_t held;  /* what this rank has promised to have */
    torus_matrix_t *matrix; /* that the call runs by, or NULL */
    bool has_agreed;        /* `all` and `matrix` hold for every start of a persistent request */
    size_t first_sent;      /* among the key's transfers */
    size_t sent_bytes;      /* the size of this rank's part of the matrix */
    size_t *parts;          /* every rank's */
    torus_blocks_t gathered;
} state_t;

static state_t *state_of(torus_operation_t *operation)
{
    if (NULL == operation->state
        && NULL != (operation->state = torus_operation_allocate(operation, sizeof(state_t)))) {
        state_t *state = memset(operation->state, 0, sizeof(*state));

        torus_runner_init(&state->side, &operation->notices);
        operation->side = &state->side;
    }
    return operation->state;
}

/* A runner of their own sends the eager blocks, which must not wait for what this rank receives. */
static void send_eager_blocks(torus_operation_t *operation)
{
    const int32_t rank = torus_comm_rank(operation->comm);
    const int32_t size = torus_comm_size(operation->comm);
    state_t *state = state_of(operation);
    torus_plan_key_t key = {.spec = torus_comm_spec(operation->comm, TORUS_ALLTOALLV, 0),
                            .algorithm = operation->row->first_round.algorithm,
                            .chunk = torus_comm_transport(operation->comm)->eager_limit};

    operation->while_waiting = NULL;
    if (NULL != state && NULL == state->early_sends) {
        state->early_sends =
            torus_operation_allocate(operation, (size_t) size * sizeof(torus_transfer_t));
    }
    if (NULL == state || NULL == state->early_sends) {
        return;
    }
    key.spec.transfers = state->early_sends;
    for (int32_t to = 0; to < size; ++to) {
        const size_t length = operation->blocks.of[TORUS_INPUT][to].length;

        if (to != rank && length <= key.chunk) {
            torus_key_add_transfer(&key, state->early_sends, (torus_transfer_t){rank, to, length});
        }
    }
    if (0 != key.spec.bytes) {
        torus_operation_open_port(operation, &state->side, &key.spec);
        torus_runner_start(&state->side, &key, &operation->blocks);
    }
    /* They are staged, if need be, so the main runner can now leave them out. */
    for (int32_t to = 0; to < size; ++to) {
        torus_block_t *block = &operation->blocks.of[TORUS_INPUT][to];

        block->length = to != rank && block->length <= key.chunk ? 0 : block->length;
    }
}

static void send_eager_blocks_if_sparse(torus_operation_t *operation)
{
    if (0 != (operation->main.port.flags_seen & TORUS_SLOT_SPARSE)) {
        send_eager_blocks(operation);
    }
}

double torus_alltoallv_load(const torus_operation_t *operation, size_t sent)
{
    return operation->row->unit_load * (double) sent
           / TORUS_MAX(torus_comm_size(operation->comm) - 1, 1);
}

static void move_directly(torus_operation_t *operation)
{
    const size_t chunk = torus_fixed_chunk_size(torus_comm_settings(operation->comm)->scratch,
                                                2 * (size_t) torus_comm_size(operation->comm));

    operation->key.chunk = TORUS_MAX(chunk, torus_comm_transport(operation->comm)->eager_limit);
    operation->action = (torus_action_t){.recipe.algorithm = operation->row->first_round.algorithm};
    torus_operation_move_data(operation, operation->row->view);
}

static void move_scheduled(torus_operation_t *operation)
{
    state_t *state = operation->state;
    const summary_t *all = &state->all;
    const torus_matrix_t *matrix = state->matrix;
    torus_plan_key_t *key = &operation->key;
    torus_row_t *row = operation->row;

    state->has_agreed = true;
    key->spec.bytes = all->traffic.largest;
    key->max_blocks = all->max_blocks;
    key->chunk = 0;
    if (NULL != matrix) {
        key->spec.transfers = matrix->transfers;
        key->spec.transfer_count = all->traffic.count;
        key->digest = matrix->digest;
        row = torus_operation_row(operation, row->collective, row->variant | TORUS_VARIANT_LISTED);
    }
    row = torus_learning_row(operation, row,
                             torus_alltoallv_load(operation, all->traffic.bytes)
                                 / torus_comm_size(operation->comm));
    if (torus_operation_look_up(operation, row, key->spec.bytes, &operation->action)) {
        torus_operation_move_data(operation, row->view);
    }
}

static void keep_matrix(torus_operation_t *operation)
{
    const state_t *state = operation->state;

    torus_comm_lock(operation->comm);
    torus_matrices_put(torus_comm_matrices(operation->comm), state->matrix);
    torus_comm_unlock(operation->comm);
    move_scheduled(operation);
}

/* Gathers every rank's part into `whole`. With no `sizes`, all are as long as this rank's. */
static void gather_parts(torus_operation_t *operation, torus_block_t part, void *whole,
                         const size_t *sizes, torus_continuation_t next)
{
    torus_blocks_t *blocks = &((state_t *) operation->state)->gathered;
    torus_plan_key_t key = {.spec = torus_comm_spec(operation->comm, TORUS_ALLGATHER, part.bytes)};
    char *place = whole;

    if (NULL != sizes) {
        torus_key_set_sizes(&key, sizes);
    }
    blocks->of[TORUS_INPUT][0] = part;
    for (int32_t rank = 0; rank < blocks->count[TORUS_OUTPUT]; ++rank) {
        blocks->of[TORUS_OUTPUT][rank] = torus_raw_block(place, torus_spec_share(&key.spec, rank));
        place += torus_spec_share(&key.spec, rank);
    }
    torus_operation_run_control(operation, TORUS_COLL_allgather, &key, blocks, next);
}

static void gather_matrix(torus_operation_t *operation)
{
    state_t *state = operation->state;

    gather_parts(operation,
                 torus_raw_block(&operation->transfers[state->first_sent], state->sent_bytes),
                 state->matrix->transfers, state->parts, keep_matrix);
}

static void gather_part_sizes(torus_operation_t *operation)
{
    const int32_t size = torus_comm_size(operation->comm);
    state_t *state = operation->state;

    if (NULL == state->parts && torus_blocks_create(&state->gathered, &operation->arena, 1, size)) {
        state->parts = torus_operation_allocate(operation, (size_t) size * sizeof(*state->parts));
    }
    state->matrix =
        malloc(sizeof(*state->matrix) + state->all.traffic.count * sizeof(torus_transfer_t));
    if (NULL != state->matrix) {
        *state->matrix = (torus_matrix_t){.digest = state->all.digest, .users = 1};
    }
    if (NULL == state->parts || NULL == state->matrix) {
        torus_operation_check(operation, TORUS_ERR_MEMORY);
        return;
    }
    gather_parts(operation, torus_raw_block(&state->sent_bytes, sizeof(state->sent_bytes)),
                 state->parts, NULL, gather_matrix);
}

static void act_on_summary(torus_operation_t *operation)
{
    const torus_algorithm_t *forced = operation->row->forced;
    const torus_coll_spec_t spec = torus_comm_spec(operation->comm, TORUS_ALLTOALLV, 0);
    state_t *state = operation->state;
    const summary_t *all = &state->all;
    const size_t slot = all->digest % TORUS_MATRIX_SLOTS;
    const bool may_list = (NULL == forced || forced->needs_all_sizes)
                          && torus_traffic_can_be_listed(&all->traffic, spec.placement->size);

    if (may_list && 0 != all->cached[slot] && all->digest == all->cached[slot]) {
        state->matrix = state->held.slots[slot];
        state->held.slots[slot] = NULL;
        move_scheduled(operation);
    } else if (may_list && (NULL != forced || torus_listing_pays(&spec, &all->traffic, 1))) {
        gather_part_sizes(operation);
    } else {
        move_scheduled(operation);
    }
}

static void merge_summaries(const void *source, void *target)
{
    const summary_t *from = source;
    summary_t *to = target;

    to->digest += from->digest;
    to->traffic.count += from->traffic.count;
    to->traffic.bytes += from->traffic.bytes;
    to->traffic.largest = TORUS_MAX(to->traffic.largest, from->traffic.largest);
    to->max_blocks = TORUS_MAX(to->max_blocks, from->max_blocks);
    for (int slot = 0; slot < TORUS_MATRIX_SLOTS; ++slot) {
        to->cached[slot] = to->cached[slot] == from->cached[slot] ? to->cached[slot] : 0;
    }
}

static void summarize(state_t *state, const torus_coll_spec_t *spec, int32_t rank)
{
    summary_t *own = &state->own;

    *own = (summary_t){.traffic.largest = spec->bytes};
    state->first_sent = 0;
    for (size_t i = 0; i < spec->transfer_count; ++i) {
        const torus_transfer_t *transfer = &spec->transfers[i];

        state->first_sent += transfer->from < rank;
        own->max_blocks += (rank == transfer->from) + (rank == transfer->to);
        if (rank == transfer->from) {
            own->digest += torus_transfer_digest(transfer);
            own->traffic.bytes += transfer->bytes;
            ++own->traffic.count;
        }
    }
    state->sent_bytes = own->traffic.count * sizeof(torus_transfer_t);
}

static void agree(torus_operation_t *operation)
{
    state_t *state = state_of(operation);

    if (NULL == state) {
        return;
    }
    if (state->has_agreed) {
        move_scheduled(operation);
        return;
    }
    summarize(state, &operation->key.spec, torus_comm_rank(operation->comm));
    torus_comm_lock(operation->comm);
    for (int slot = 0; slot < TORUS_MATRIX_SLOTS; ++slot) {
        torus_matrix_t *matrix = torus_comm_matrices(operation->comm)->slots[slot];

        state->held.slots[slot] = torus_matrix_retain(matrix);
        state->own.cached[slot] = NULL == matrix ? 0 : matrix->digest;
    }
    torus_comm_unlock(operation->comm);
    torus_operation_agree(operation, &state->own, &state->all, sizeof(summary_t), merge_summaries,
                          act_on_summary);
}

static bool is_watched(const torus_operation_t *operation)
{
    return TORUS_BLOCKING == operation->form && 0 != operation->row->unit_load;
}

static void move_the_rest(torus_operation_t *operation)
{
    const unsigned flags = operation->main.port.flags_seen;
    const bool is_scheduled = TORUS_SLOT_LARGE == (flags & (TORUS_SLOT_LARGE | TORUS_SLOT_SPARSE));

    /* With no such flag, some ranks may be running a flat plan. */
    if (is_watched(operation) && 0 == (flags & TORUS_SLOT_SPARSE) && flags >= TORUS_SLOT_LARGE) {
        torus_learning_watch(operation, torus_slot_load(flags));
    }

    /* Before any output is written: in place, that may be where these blocks lie. */
    if (NULL != operation->while_waiting && !is_scheduled) {
        send_eager_blocks(operation);
    }
    operation->while_waiting = NULL;
    torus_first_round_finish(operation);
    if (!torus_key_read_lengths(&operation->key, operation, &operation->blocks)) {
        return;
    }
    if (is_scheduled) {
        agree(operation);
    } else if (0 != operation->key.spec.bytes) {
        move_directly(operation);
    }
}

static bool has_empty_pair(const torus_operation_t *operation)
{
    for (int32_t peer = 0; peer < torus_comm_size(operation->comm); ++peer) {
        if (peer != torus_comm_rank(operation->comm)
            && (0 == operation->blocks.of[TORUS_INPUT][peer].bytes
                || 0 == operation->blocks.of[TORUS_OUTPUT][peer].bytes)) {
            return true;
        }
    }
    return false;
}

/* Sets the limit of unpaced blocks by what this rank knows, and returns the flags of its load. */
static unsigned weigh(torus_operation_t *operation)
{
    const size_t sent = torus_operation_bytes_sent(operation);
    const double load = torus_alltoallv_load(operation, sent);

    if (is_watched(operation)) {
        torus_learning_begin(operation, load);
    }
    /* A flat run has sent all its blocks already, with no flag. */
    if (NULL != operation->main.port.handover) {
        return 0;
    }
    const torus_row_t *row = torus_learning_row(operation, operation->row, load);
    const bool is_chosen = NULL == row || NULL != row->forced;

    operation->unpaced_limit =
        is_chosen ? operation->row->first_round.inline_limit : row->unpaced_limit;
    return sent > TORUS_MIN_PACED * (size_t) torus_comm_size(operation->comm)
               ? torus_slot_load_flags(load)
               : 0;
}

void torus_alltoallv_start(torus_operation_t *operation)
{
    const torus_row_t *row = operation->row;
    const bool is_direct = row->first_round.algorithm == row->forced;
    const bool sends_empty = operation->sends_empty || (NULL != row->forced && !is_direct);
    unsigned flags = weigh(operation);

    flags |= is_direct || (!sends_empty && has_empty_pair(operation)) ? TORUS_SLOT_SPARSE : 0;

    for (int32_t peer = 0; peer < torus_comm_size(operation->comm); ++peer) {
        if ((peer != torus_comm_rank(operation->comm) || NULL != row->forced)
            && !torus_first_round_carries(operation, peer)) {
            const size_t bytes = operation->blocks.of[TORUS_INPUT][peer].bytes;

            flags |= bytes > operation->unpaced_limit ? TORUS_SLOT_LARGE : 0;
            operation->while_waiting = send_eager_blocks_if_sparse;
        }
    }
    /* A persistent request's sizes never change, so what its last start has heard still holds. */
    if (NULL != operation->slots.of[TORUS_INPUT]) {
        flags |= operation->main.port.flags_seen;
        torus_first_round_keep_sizes(operation);
    }
    torus_first_round_start(operation, flags, sends_empty, move_the_rest);
}

void torus_alltoallv_finish(torus_operation_t *operation)
{
    state_t *state = operation->state;

    if (NULL != state) {
        torus_comm_lock(operation->comm);
        torus_matrices_clear(&state->held);
        torus_comm_unlock(operation->comm);
    }
}

void torus_alltoallv_destroy(torus_operation_t *operation)
{
    const state_t *state = operation->state;

    if (NULL != state) {
        torus_comm_lock(operation->comm);
        torus_matrix_release(state->matrix);
        torus_comm_unlock(operation->comm);
    }
}
