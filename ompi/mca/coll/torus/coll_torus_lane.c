/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_lane.h"

#include "coll_torus_stats.h"
#include "coll_torus_transport.h"
#include "schedule/arithmetic.h"

/* Returns whether the call is still free of errors. */
static bool check(const torus_lane_t *lane, torus_status_t status)
{
    if (TORUS_OK != status) {
        torus_lane_fail(lane, TORUS_ERR_MEMORY == status ? MPI_ERR_NO_MEM : MPI_ERR_INTERN);
        return false;
    }
    return MPI_SUCCESS == *lane->error;
}

static bool is_cut(const torus_lane_t *lane)
{
    return lane->job.task.bytes > lane->piece_bytes;
}

static inline size_t piece_length(const torus_lane_t *lane, torus_buffer_t buffer, int32_t block)
{
    const torus_task_t *task = is_cut(lane) ? &lane->piece.task : &lane->job.task;

    if (NULL == task->sizes && TORUS_ALLTOALLV != task->pattern
        && TORUS_NEIGHBOURS != task->pattern) {
        return task->bytes;
    }
    return torus_task_block_size(task, ompi_comm_rank(lane->module->comm), buffer, block);
}

/* With a margin after it, and aligned for any type. */
static size_t room_for(size_t bytes)
{
    return (torus_divide_up(bytes, TORUS_PACK_MARGIN) + 1) * TORUS_PACK_MARGIN;
}

/* Points the piece's blocks at the user's memory, and returns the room that the others need. */
static size_t locate_blocks(torus_lane_t *lane)
{
    size_t room = 0;

    for (int buffer = TORUS_INPUT; buffer <= TORUS_OUTPUT; ++buffer) {
        for (int32_t i = 0; i < lane->blocks->count[buffer]; ++i) {
            torus_block_t *block = &lane->blocks->of[buffer][i];
            const size_t length = piece_length(lane, buffer, i);

            if (0 == length) {
                continue;
            }
            if (lane->offset + length > block->bytes) {
                torus_lane_fail(lane, MPI_ERR_TRUNCATE);
            } else if (block->staged) {
                room += room_for(length) + TORUS_PACK_MARGIN;
            } else {
                block->piece = torus_first_byte(&block->data) + lane->offset;
            }
        }
    }
    return room;
}

static void stage_blocks(torus_lane_t *lane, char *memory)
{
    for (int buffer = TORUS_INPUT; buffer <= TORUS_OUTPUT; ++buffer) {
        for (int32_t i = 0; i < lane->blocks->count[buffer]; ++i) {
            torus_block_t *block = &lane->blocks->of[buffer][i];
            const size_t length = block->staged ? piece_length(lane, buffer, i) : 0;

            if (0 == length) {
                continue;
            }
            block->piece = memory + TORUS_PACK_MARGIN;
            memory = block->piece + room_for(length);
            if (block->packs) {
                torus_lane_fail(lane,
                                torus_pack_range(&block->data, lane->offset, length, block->piece));
            }
        }
    }
}

static void unstage_blocks(const torus_lane_t *lane)
{
    for (int32_t i = 0; i < lane->blocks->count[TORUS_OUTPUT]; ++i) {
        const torus_block_t *block = &lane->blocks->of[TORUS_OUTPUT][i];
        const size_t length =
            block->staged && block->unpacks ? piece_length(lane, TORUS_OUTPUT, i) : 0;

        if (0 != length) {
            torus_lane_fail(lane,
                            torus_unpack_range(&block->data, lane->offset, length, block->piece));
        }
    }
}

/* Gets the job's plan, and a run if the plan has a schedule. */
static bool take_plan(torus_lane_t *lane, const torus_job_t *job)
{
    torus_module_t *module = lane->module;
    torus_cached_plan_t *plan = NULL;

    OPAL_THREAD_LOCK(&module->lock);
    torus_status_t status = torus_plans_get(&module->team->plans, job, ompi_comm_rank(module->comm),
                                            module->settings.scratch, &plan);
    if (NULL != plan && NULL != plan->schedule) {
        lane->run = torus_plan_lend_run(plan);
        status = NULL == lane->run ? TORUS_ERR_MEMORY : TORUS_OK;
    }
    OPAL_THREAD_UNLOCK(&module->lock);
    lane->plan = plan;
    return check(lane, status) && NULL != plan;
}

static void make_idle(torus_lane_t *lane)
{
    if (NULL != lane->plan) {
        OPAL_THREAD_LOCK(&lane->module->lock);
        torus_plan_release(lane->plan, lane->run);
        OPAL_THREAD_UNLOCK(&lane->module->lock);
    }
    if (NULL != lane->piece.task.sizes || NULL != lane->piece.task.transfers) {
        torus_piece_free(&lane->piece);
    }
    if (NULL != lane->scratch && lane->little != lane->scratch) {
        free(lane->scratch);
    }
    lane->plan = NULL;
    lane->run = NULL;
    lane->scratch = NULL;
}

static bool start_run(torus_lane_t *lane, size_t scratch)
{
    const size_t staging = locate_blocks(lane);

    lane->stages = 0 != staging;
    if (lane->stages || 0 != scratch) {
        const size_t room = room_for(scratch) + staging;

        lane->scratch = room <= sizeof(lane->little) ? lane->little : malloc(room);
        if (!check(lane, NULL == lane->scratch ? TORUS_ERR_MEMORY : TORUS_OK)) {
            return false;
        }
    }
    if (lane->stages) {
        stage_blocks(lane, lane->scratch + room_for(scratch));
    }
    torus_run_start(lane->run, &torus_pml_transport, lane);
    return MPI_SUCCESS == *lane->error;
}

static bool start_piece(torus_lane_t *lane)
{
    return check(lane,
                 torus_piece_create(&lane->job, lane->offset, lane->piece_bytes, &lane->piece))
           && take_plan(lane, &lane->piece) && start_run(lane, lane->plan->schedule->scratch);
}

void torus_lane_start(torus_lane_t *lane, const torus_job_t *job, torus_blocks_t *blocks)
{
    bool running = take_plan(lane, job);

    if (running) {
        lane->job = *job;
        lane->job.algorithm = lane->algorithm = lane->plan->algorithm;
        lane->piece_bytes = lane->plan->piece;
        lane->blocks = blocks;
        lane->offset = 0;
        if (NULL == lane->plan->schedule) {
            make_idle(lane);
            running = start_piece(lane);
        } else {
            running = start_run(lane, lane->plan->schedule->scratch);
        }
    }
    if (!running) {
        make_idle(lane);
    }
}

static bool advance_run(torus_lane_t *lane)
{
    if (0 != lane->held_since) {
        torus_stats_clock_wait(&lane->held_since, false);
    }
    if (torus_run_advance(lane->run)) {
        return true;
    }
    if (torus_stats_are_wanted()) {
        torus_stats_clock_wait(&lane->held_since, torus_run_is_held(lane->run));
    }
    return false;
}

bool torus_lane_advance_busy(torus_lane_t *lane)
{
    while (NULL != lane->run && advance_run(lane)) {
        if (check(lane, torus_run_status(lane->run)) && lane->stages) {
            unstage_blocks(lane);
        }
        make_idle(lane);
        lane->offset += lane->piece_bytes;
        if (lane->offset < lane->job.task.bytes && !start_piece(lane)) {
            make_idle(lane);
        }
    }
    return NULL == lane->run;
}
