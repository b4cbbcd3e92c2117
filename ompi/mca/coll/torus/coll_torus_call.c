/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_call.h"

#include "ompi/mca/coll/base/coll_base_util.h"
#include "opal/runtime/opal_progress.h"

#include "coll_torus_alltoallv.h"
#include "coll_torus_multicast.h"
#include "coll_torus_recipes.h"
#include "coll_torus_sides.h"
#include "coll_torus_stats.h"
#include "schedule/arithmetic.h"
#include "topology/hash.h"

#define TAGS_A_LANE 2

/*
 * Blocking calls can all share their tags, with each other and with the component below: each
 * names its sources, and receives all its messages before it returns.
 */
static const int blocking_tags[2 * TAGS_A_LANE] = {
    MCA_COLL_BASE_TAG_ALLTOALL, MCA_COLL_BASE_TAG_ALLTOALLV, MCA_COLL_BASE_TAG_ALLTOALLW,
    MCA_COLL_BASE_TAG_ALLGATHERV};

static bool has_root_only_sizes(const torus_call_t *call)
{
    return TORUS_COLL_gatherv == call->collective || TORUS_COLL_scatterv == call->collective;
}

/* Whether all ranks know that nothing moves. Open MPI may have let some of them return already. */
static bool is_empty(const torus_call_t *call)
{
    const torus_pattern_t pattern = call->job.task.pattern;

    return 0 == call->job.task.bytes && TORUS_BARRIER != pattern && TORUS_ALLTOALLV != pattern
           && TORUS_NEIGHBOURS != pattern && !has_root_only_sizes(call);
}

static void take_tags(torus_call_t *call)
{
    const int count = (TORUS_ALLTOALLV == call->job.task.pattern ? 2 : 1) * TAGS_A_LANE;
    const bool blocks = TORUS_BLOCKING == call->form;
    const int highest = blocks ? 0 : ompi_coll_base_nbc_reserve_tags(call->module->comm, count);

    for (int i = 0; i < count; ++i) {
        torus_lane_t *lane = i < TAGS_A_LANE ? &call->main : &call->side;
        lane->tags[i % TAGS_A_LANE] = blocks ? blocking_tags[i] : highest - i;
    }
}

void torus_job_set_sizes(torus_job_t *job, const size_t *sizes)
{
    uint64_t digest = TORUS_HASH_START;
    bool differ = false;

    job->task.bytes = 0;
    for (int32_t rank = 0; rank < job->task.placement->size; ++rank) {
        digest = torus_hash_word(digest, sizes[rank]);
        differ |= sizes[rank] != sizes[0];
        job->task.bytes = TORUS_MAX(job->task.bytes, sizes[rank]);
    }
    job->task.sizes = differ ? sizes : NULL;
    job->digest = differ ? digest : 0;
}

/* Takes the sizes from the buffer that has a block for each rank, if this rank has one. */
static int read_sizes(torus_call_t *call)
{
    const torus_blocks_t *blocks = &call->blocks;
    const int32_t size = call->job.task.placement->size;
    const torus_buffer_t buffer =
        blocks->count[TORUS_INPUT] > blocks->count[TORUS_OUTPUT] ? TORUS_INPUT : TORUS_OUTPUT;

    if (blocks->count[buffer] < size && !call->policy->shares_sizes) {
        call->job.task.bytes = blocks->of[buffer][0].bytes;
        return MPI_SUCCESS;
    }
    size_t *sizes = calloc((size_t) size, sizeof(*sizes));
    if (NULL == sizes) {
        return MPI_ERR_NO_MEM;
    }
    for (int32_t rank = 0; rank < blocks->count[buffer]; ++rank) {
        sizes[rank] = blocks->of[buffer][rank].bytes;
    }
    torus_job_set_sizes(&call->job, sizes);
    call->sizes = sizes;
    return MPI_SUCCESS;
}

static int describe_job(torus_call_t *call, const torus_arguments_t *arguments)
{
    const torus_collective_info_t *info = &torus_collectives[call->collective];
    const bool has_size = !info->varies && TORUS_BARRIER != info->pattern;
    torus_job_t *job = &call->job;

    job->task = torus_module_task(call->module, info->pattern, has_size ? arguments->bytes : 0);
    job->task.root = arguments->root;
    job->algorithm = call->policy->forced;
    job->crowd = (size_t) torus_task_blocks(&job->task, arguments->root, TORUS_INPUT)
                 + (size_t) torus_task_blocks(&job->task, arguments->root, TORUS_OUTPUT);
    if (NULL != arguments->op) {
        call->main.op = arguments->op;
        call->main.type = arguments->layouts[TORUS_INPUT].type;
        job->task.bytes = call->blocks.of[TORUS_INPUT][0].bytes;
        job->task.element = TORUS_MAX(call->main.type->super.size, 1);
        job->task.ordered = !ompi_op_is_commute(arguments->op);
    }
    if (has_root_only_sizes(call) && !call->policy->shares_sizes) {
        job->algorithm = torus_algorithm_find(info->pattern, "direct");
        job->piece = torus_blind_piece(call->module->settings.scratch, job->crowd);
    }
    if (TORUS_NEIGHBOURS == info->pattern) {
        return torus_sides_read(call);
    }
    return info->varies && TORUS_ALLTOALLV != info->pattern ? read_sizes(call) : MPI_SUCCESS;
}

/* Field by field, since most of a call is room that a small one never touches. */
static void init(torus_call_t *call, torus_module_t *module, const torus_arguments_t *arguments)
{
    call->module = module;
    call->policy = &module->policies[arguments->collective];
    call->collective = arguments->collective;
    call->form = arguments->form;
    call->job.digest = 0;
    call->job.piece = 0;
    call->sizes = NULL;
    call->transfers = NULL;
    call->error = MPI_SUCCESS;
    call->next = NULL;
    call->pattern = NULL;
    call->algorithm = NULL;
    call->trial = NULL;
    torus_blocks_init(&call->notes);
    torus_lane_init(&call->main, module, &call->error);
    torus_lane_init(&call->side, module, &call->error);
}

int torus_call_create(torus_call_t *call, torus_module_t *module,
                      const torus_arguments_t *arguments)
{
    init(call, module, arguments);
    if (!torus_blocks_of_call(&call->blocks, arguments, module->comm)) {
        return MPI_ERR_NO_MEM;
    }
    int status = describe_job(call, arguments);
    if (!is_empty(call)) {
        take_tags(call);
    }
    return status;
}

void torus_call_destroy(torus_call_t *call)
{
    torus_blocks_free(&call->blocks);
    torus_blocks_free(&call->notes);
    free(call->sizes);
    free(call->transfers);
}

bool torus_call_take_notes(torus_call_t *call, int32_t inputs, int32_t outputs)
{
    torus_blocks_free(&call->notes);
    if (!torus_blocks_create(&call->notes, inputs, outputs)) {
        torus_lane_fail(&call->main, MPI_ERR_NO_MEM);
    }
    return MPI_SUCCESS == call->error;
}

void torus_call_confer(torus_call_t *call, const torus_job_t *job, torus_stage_t next)
{
    call->next = next;
    torus_lane_start(&call->main, job, &call->notes);
}

void torus_call_move_data(torus_call_t *call, const torus_job_t *job)
{
    if (0 != job->task.bytes || TORUS_BARRIER == job->task.pattern) {
        torus_lane_start(&call->main, job, &call->blocks);
        call->algorithm = call->main.algorithm;
    }
    /* Only now, since planning is not part of what is tried. */
    if (NULL != call->trial) {
        torus_lesson_start_clock(call->trial);
    }
}

static void move_with_shared_sizes(torus_call_t *call)
{
    torus_job_set_sizes(&call->job, call->sizes);
    torus_call_move_data(call, &call->job);
}

static void share_sizes(torus_call_t *call)
{
    const size_t bytes = (size_t) call->job.task.placement->size * sizeof(*call->sizes);
    torus_job_t job = {.task = torus_module_task(call->module, TORUS_BCAST, bytes), .piece = bytes};

    job.task.root = call->job.task.root;
    if (torus_call_take_notes(call, 0, 1)) {
        call->notes.of[TORUS_OUTPUT][0] = torus_raw_block(call->sizes, bytes);
        torus_call_confer(call, &job, move_with_shared_sizes);
    }
}

void torus_call_start(torus_call_t *call)
{
    call->error = MPI_SUCCESS;
    call->next = NULL;
    call->algorithm = call->job.algorithm;
    if (TORUS_ALLTOALLV == call->job.task.pattern) {
        torus_alltoallv_start(call);
    } else if (call->policy->shares_sizes) {
        share_sizes(call);
    } else {
        torus_call_move_data(call, &call->job);
    }
}

static void finish(torus_call_t *call)
{
    if (NULL != call->pattern) {
        torus_alltoallv_finish(call);
    }
    if (torus_stats_are_wanted() && NULL != call->algorithm) {
        torus_stats_count(call->collective, call->form, call->algorithm,
                          torus_blocks_volume(&call->blocks));
    }
}

bool torus_call_advance(torus_call_t *call)
{
    const bool side_is_idle = torus_lane_advance(&call->side);

    while (torus_lane_advance(&call->main)) {
        const torus_stage_t stage = MPI_SUCCESS == call->error ? call->next : NULL;

        if (NULL == stage) {
            if (side_is_idle) {
                finish(call);
            }
            return side_is_idle;
        }
        call->next = NULL;
        stage(call);
    }
    return false;
}

void torus_call_start_agreement(torus_call_t *call, void *own, void *all, size_t length,
                                torus_merge_t merge, torus_stage_t next)
{
    torus_job_t job = {.task = torus_module_task(call->module, TORUS_ALLREDUCE, length),
                       .piece = length};

    job.task.element = length;
    call->main.merge = merge;
    if (torus_call_take_notes(call, 1, 1)) {
        call->notes.of[TORUS_INPUT][0] = torus_raw_block(own, length);
        call->notes.of[TORUS_OUTPUT][0] = torus_raw_block(all, length);
        torus_call_confer(call, &job, next);
    }
}

bool torus_call_agree(torus_call_t *call, void *own, void *all, size_t length, torus_merge_t merge)
{
    torus_call_start_agreement(call, own, all, length, merge, NULL);
    while (!torus_lane_advance(&call->main)) {
        opal_progress();
    }
    call->main.merge = NULL;
    return MPI_SUCCESS == call->error;
}

/* Returns false if the call is to be handed on. */
static bool run_to_end(torus_call_t *call)
{
    if (!torus_multicast_run(call)) {
        if (!torus_recipe_choose(call)) {
            return false;
        }
        if (MPI_SUCCESS == call->error) {
            torus_call_start(call);
        }
    }
    while (!torus_call_advance(call)) {
        opal_progress();
    }
    return true;
}

bool torus_call_run(torus_module_t *module, const torus_arguments_t *arguments, int *status,
                    torus_lesson_t **trial)
{
    torus_call_t call;
    bool is_taken = true;

    *status = torus_call_create(&call, module, arguments);
    if (MPI_SUCCESS == *status) {
        is_taken = run_to_end(&call);
        *status = call.error;
    }
    if (NULL != call.trial) {
        (is_taken ? torus_lesson_stop_clock : torus_lesson_start_clock)(call.trial);
    }
    *trial = call.trial;
    torus_call_destroy(&call);
    return is_taken;
}
