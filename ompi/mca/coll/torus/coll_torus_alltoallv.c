/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_alltoallv.h"

#include "coll_torus_policy.h"
#include "coll_torus_recipes.h"
#include "coll_torus_report.h"
#include "schedule/arithmetic.h"
#include "topology/hash.h"

/* A list may hold this many messages, or this many for each rank if that is more. */
#define MOST_LISTED 65536
#define MOST_LISTED_A_RANK 64

/* Of the large messages. A digest is a sum, so the order of merging does not matter. */
typedef struct {
    uint64_t sent_digest;
    uint64_t received_digest;
    uint64_t count;
    uint64_t bytes;
    uint64_t largest;
    uint64_t crowd;
    /* The digests of the cached lists, or 0 where ranks differ: their requests finish in any order.
     */
    uint64_t held[TORUS_PATTERN_SLOTS];
} summary_t;

typedef struct torus_alltoallv {
    summary_t own;
    summary_t all;
    torus_patterns_t held; /* what this rank has promised to have */
    torus_listing_t *listing;
    torus_job_t large; /* with this rank's own messages */
    size_t first_sent; /* among those */
    size_t sent_bytes; /* the size of its part of the list */
    size_t *parts;     /* every rank's */
    torus_transfer_t transfers[];
} state_t;

static const torus_algorithm_t *algorithm_named(const char *name)
{
    return torus_algorithm_find(TORUS_ALLTOALLV, name);
}

static uint64_t digest_of(const torus_transfer_t *transfer)
{
    const uint64_t pair = (uint64_t) transfer->from << 32 | (uint64_t) transfer->to;
    return torus_hash_word(torus_hash_word(TORUS_HASH_START, pair), transfer->bytes);
}

static void add_transfer(torus_job_t *job, torus_transfer_t *transfers, torus_transfer_t transfer,
                         size_t above, size_t most)
{
    if (above < transfer.bytes && transfer.bytes <= most) {
        transfers[job->task.transfer_count++] = transfer;
        job->task.bytes = TORUS_MAX(job->task.bytes, transfer.bytes);
        job->digest += digest_of(&transfer);
    }
}

/* A job of this rank's messages whose size is in a range, which it lists in `transfers`. */
static torus_job_t own_messages(const torus_call_t *call, size_t above, size_t most,
                                torus_transfer_t *transfers)
{
    const torus_block_t *inputs = call->blocks.of[TORUS_INPUT];
    const torus_block_t *outputs = call->blocks.of[TORUS_OUTPUT];
    const int32_t size = call->job.task.placement->size;
    const int32_t rank = ompi_comm_rank(call->module->comm);
    torus_job_t job = call->job;

    job.task.transfers = transfers;
    for (int32_t from = 0; from < size; ++from) {
        for (int32_t to = 0; from == rank && to < size; ++to) {
            add_transfer(&job, transfers, (torus_transfer_t){rank, to, inputs[to].bytes}, above,
                         most);
        }
        if (from != rank) {
            add_transfer(&job, transfers, (torus_transfer_t){from, rank, outputs[from].bytes},
                         above, most);
        }
    }
    return job;
}

static void summarize(state_t *state, int32_t rank)
{
    const torus_task_t *task = &state->large.task;
    summary_t *own = &state->own;

    for (size_t i = 0; i < task->transfer_count; ++i) {
        const torus_transfer_t *transfer = &task->transfers[i];

        state->first_sent += transfer->from < rank;
        if (rank == transfer->from) {
            own->sent_digest += digest_of(transfer);
            own->bytes += transfer->bytes;
            ++own->count;
            ++own->crowd;
        }
        if (rank == transfer->to) {
            own->received_digest += digest_of(transfer);
            ++own->crowd;
        }
    }
    own->largest = task->bytes;
    state->sent_bytes = own->count * sizeof(torus_transfer_t);
}

static void merge_summaries(const void *source, void *target)
{
    const summary_t *from = source;
    summary_t *to = target;

    to->sent_digest += from->sent_digest;
    to->received_digest += from->received_digest;
    to->count += from->count;
    to->bytes += from->bytes;
    to->largest = TORUS_MAX(to->largest, from->largest);
    to->crowd = TORUS_MAX(to->crowd, from->crowd);
    for (int slot = 0; slot < TORUS_PATTERN_SLOTS; ++slot) {
        to->held[slot] = to->held[slot] == from->held[slot] ? to->held[slot] : 0;
    }
}

static void move_large(torus_call_t *call, const torus_listing_t *listing)
{
    const state_t *state = call->pattern;
    torus_job_t job = state->large;

    job.task.bytes = state->all.largest;
    job.crowd = state->all.crowd;
    job.algorithm = algorithm_named(NULL == listing ? "shift" : "phases");
    if (NULL != listing) {
        job.task.transfers = listing->transfers;
        job.task.transfer_count = state->all.count;
        job.digest = listing->digest;
    }
    torus_recipe_choose_window(call, &job, state->all.bytes);
    torus_call_move_data(call, &job);
}

static void keep_list(torus_call_t *call)
{
    OPAL_THREAD_LOCK(&call->module->lock);
    torus_patterns_put(&call->module->team->patterns, call->pattern->listing);
    OPAL_THREAD_UNLOCK(&call->module->lock);
    move_large(call, call->pattern->listing);
}

/* Gathers every rank's part into `whole`. With no `sizes`, all are as long as this rank's. */
static void gather_parts(torus_call_t *call, torus_block_t part, void *whole, const size_t *sizes,
                         torus_stage_t next)
{
    const int32_t size = call->job.task.placement->size;
    torus_job_t job = {.task = torus_module_task(call->module, TORUS_ALLGATHER, part.bytes)};
    char *place = whole;

    if (!torus_call_take_notes(call, 1, size)) {
        return;
    }
    if (NULL != sizes) {
        torus_job_set_sizes(&job, sizes);
    }
    call->notes.of[TORUS_INPUT][0] = part;
    for (int32_t rank = 0; rank < size; ++rank) {
        call->notes.of[TORUS_OUTPUT][rank] =
            torus_raw_block(place, torus_task_share(&job.task, rank));
        place += torus_task_share(&job.task, rank);
    }
    torus_call_confer(call, &job, next);
}

static void gather_list(torus_call_t *call)
{
    state_t *state = call->pattern;
    void *sent = (void *) &state->large.task.transfers[state->first_sent];

    gather_parts(call, torus_raw_block(sent, state->sent_bytes), state->listing->transfers,
                 state->parts, keep_list);
}

static void gather_list_sizes(torus_call_t *call)
{
    state_t *state = call->pattern;

    state->parts = calloc((size_t) call->job.task.placement->size, sizeof(*state->parts));
    state->listing = malloc(sizeof(*state->listing) + state->all.count * sizeof(torus_transfer_t));
    if (NULL != state->listing) {
        *state->listing = (torus_listing_t){.digest = state->all.sent_digest, .users = 1};
    }
    if (NULL == state->parts || NULL == state->listing) {
        torus_lane_fail(&call->main, MPI_ERR_NO_MEM);
        return;
    }
    gather_parts(call, torus_raw_block(&state->sent_bytes, sizeof(state->sent_bytes)), state->parts,
                 NULL, gather_list);
}

static double shift_estimate(const torus_call_t *call, size_t bytes)
{
    const torus_task_t task = torus_module_task(call->module, TORUS_ALLTOALLV, bytes);
    return algorithm_named("shift")->estimate(&task);
}

/* The shift needs no list, but gives every pair the turns of the largest message. */
static bool list_pays(const torus_call_t *call)
{
    const summary_t *all = &call->pattern->all;
    const size_t size = (size_t) call->job.task.placement->size;

    if (all->count > TORUS_MAX(MOST_LISTED, MOST_LISTED_A_RANK * size)) {
        return false;
    }
    if (NULL != call->policy->forced) {
        return call->policy->forced->needs_all_sizes;
    }
    const double density = (double) all->count / (double) size / (double) size;
    const size_t part = torus_divide_up(all->count * sizeof(torus_transfer_t), size);

    return torus_policy_estimate(call->module, TORUS_ALLGATHER, sizeof(size_t))
               + torus_policy_estimate(call->module, TORUS_ALLGATHER, part)
               + density * shift_estimate(call, all->bytes / all->count)
           < shift_estimate(call, all->largest);
}

static void act_on_summary(torus_call_t *call)
{
    const state_t *state = call->pattern;
    const summary_t *all = &state->all;
    const size_t slot = all->sent_digest % TORUS_PATTERN_SLOTS;

    if (all->sent_digest != all->received_digest) {
        if (0 == ompi_comm_rank(call->module->comm)) {
            torus_say("%s: a message has different sizes at its sender and its receiver",
                      torus_collectives[call->collective].name);
        }
        torus_lane_fail(&call->main, MPI_ERR_TRUNCATE);
    } else if (0 == all->count) {
        return;
    } else if (0 != all->held[slot] && all->sent_digest == all->held[slot]) {
        move_large(call, state->held.slots[slot]);
    } else if (list_pays(call)) {
        gather_list_sizes(call);
    } else {
        move_large(call, NULL);
    }
}

static void agree(torus_call_t *call)
{
    state_t *state = call->pattern;

    summarize(state, ompi_comm_rank(call->module->comm));
    OPAL_THREAD_LOCK(&call->module->lock);
    for (int slot = 0; slot < TORUS_PATTERN_SLOTS; ++slot) {
        torus_listing_t *listing = call->module->team->patterns.slots[slot];

        state->held.slots[slot] = torus_listing_retain(listing);
        state->own.held[slot] = NULL == listing ? 0 : listing->digest;
    }
    OPAL_THREAD_UNLOCK(&call->module->lock);
    torus_call_start_agreement(call, &state->own, &state->all, sizeof(summary_t), merge_summaries,
                               act_on_summary);
}

void torus_alltoallv_start(torus_call_t *call)
{
    const torus_algorithm_t *direct = algorithm_named("direct");
    const bool all_are_small = direct == call->policy->forced;
    const size_t limit = all_are_small ? SIZE_MAX : call->policy->small_message;
    state_t *state = malloc(sizeof(*state) + call->job.crowd * sizeof(torus_transfer_t));

    if (NULL == state) {
        torus_lane_fail(&call->main, MPI_ERR_NO_MEM);
        return;
    }
    memset(state, 0, sizeof(*state));
    call->pattern = state;
    call->algorithm = NULL == call->algorithm ? direct : call->algorithm;

    torus_job_t small = own_messages(call, 0, limit, state->transfers);
    small.algorithm = direct;
    small.piece = torus_blind_piece(call->module->settings.scratch, small.crowd);
    if (0 != small.task.bytes) {
        torus_lane_start(&call->side, &small, &call->blocks);
    }
    if (!all_are_small) {
        state->large =
            own_messages(call, limit, SIZE_MAX, &state->transfers[small.task.transfer_count]);
        agree(call);
    }
}

void torus_alltoallv_finish(torus_call_t *call)
{
    state_t *state = call->pattern;

    OPAL_THREAD_LOCK(&call->module->lock);
    torus_patterns_clear(&state->held);
    torus_listing_release(state->listing);
    OPAL_THREAD_UNLOCK(&call->module->lock);
    free(state->parts);
    free(state);
    call->pattern = NULL;
}
