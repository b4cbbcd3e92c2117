/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_multicast.h"

#include "coll_torus_policy.h"
#include "multicast/relay.h"

/* A piece of a call, as the bytes that all ranks get: a scatter's has every rank's part. */
typedef struct {
    size_t offset;
    size_t length; /* of a part */
    size_t parts;
    char *bytes;
} piece_t;

static double estimate(const torus_call_t *call)
{
    const torus_multicast_t *multicast = &call->module->team->multicast;
    const bool is_joined = TORUS_MULTICAST_JOINED == multicast->state;

    return torus_multicast_estimate(&call->job.task,
                                    is_joined ? multicast->capacity : TORUS_USUAL_CAPACITY,
                                    call->module->team->siblings);
}

static bool is_wanted(const torus_call_t *call, double seconds)
{
    const torus_task_t *task = &call->job.task;

    return TORUS_MULTICAST_ALWAYS == call->policy->multicast
           || seconds < torus_policy_estimate(call->module, task->pattern, task->bytes);
}

/* Packing may write a little way past either end of its range, over the neighbouring parts. */
static void pack_parts(torus_call_t *call, const torus_block_t *blocks, const piece_t *piece)
{
    for (size_t i = 0; i < piece->parts; ++i) {
        char *part = piece->bytes + i * piece->length;
        char before[TORUS_PACK_MARGIN];

        if (piece->offset + piece->length > blocks[i].bytes) {
            torus_lane_fail(&call->main, MPI_ERR_TRUNCATE);
            return;
        }
        memcpy(before, part - sizeof(before), sizeof(before));
        torus_lane_fail(&call->main,
                        torus_pack_range(&blocks[i].data, piece->offset, piece->length, part));
        memcpy(part - sizeof(before), before, sizeof(before));
    }
}

static void unpack_part(torus_call_t *call, const piece_t *piece, size_t index)
{
    const torus_block_t *block = &call->blocks.of[TORUS_OUTPUT][0];
    char *part = piece->bytes + index * piece->length;

    if (torus_is_contiguous(&block->data)) {
        memcpy(torus_first_byte(&block->data) + piece->offset, part, piece->length);
    } else {
        torus_lane_fail(&call->main,
                        torus_unpack_range(&block->data, piece->offset, piece->length, part));
    }
}

static void move_staged(torus_call_t *call, const piece_t *piece)
{
    const int rank = ompi_comm_rank(call->module->comm);
    const bool scatters = TORUS_SCATTER == call->job.task.pattern;

    if (rank == call->job.task.root) {
        pack_parts(call, call->blocks.of[scatters ? TORUS_INPUT : TORUS_OUTPUT], piece);
    }
    if (MPI_SUCCESS == call->error) {
        torus_multicast_transfer(call, piece->bytes, piece->parts * piece->length);
    }
    if (MPI_SUCCESS == call->error && call->blocks.of[TORUS_OUTPUT][0].unpacks) {
        unpack_part(call, piece, scatters ? (size_t) rank : 0);
    }
}

/* A rank cannot know whether the others stage their data, so all cut as if they did. */
static void move_pieces(torus_call_t *call)
{
    const torus_task_t *task = &call->job.task;
    const torus_block_t *block = &call->blocks.of[TORUS_OUTPUT][0];
    piece_t piece = {.parts = TORUS_SCATTER == task->pattern ? (size_t) task->placement->size : 1};
    const size_t capped = torus_blind_piece(call->module->settings.scratch, piece.parts);
    const size_t most = TORUS_MIN(TORUS_MIN(capped, TORUS_MOST_RELAYED / piece.parts), task->bytes);
    const bool stages = block->staged || piece.parts > 1;
    char *scratch = stages ? malloc(piece.parts * most + 2 * TORUS_PACK_MARGIN) : NULL;

    if (stages && NULL == scratch) {
        torus_lane_fail(&call->main, MPI_ERR_NO_MEM);
    }
    for (; piece.offset < task->bytes && MPI_SUCCESS == call->error; piece.offset += most) {
        piece.length = TORUS_MIN(most, task->bytes - piece.offset);
        if (NULL == scratch) {
            torus_multicast_transfer(call, torus_first_byte(&block->data) + piece.offset,
                                     piece.length);
        } else {
            piece.bytes = scratch + TORUS_PACK_MARGIN;
            move_staged(call, &piece);
        }
    }
    free(scratch);
}

bool torus_multicast_run(torus_call_t *call)
{
    if (TORUS_MULTICAST_NEVER == call->policy->multicast || 0 == call->job.task.bytes
        || TORUS_MULTICAST_GIVEN_UP == call->module->team->multicast.state) {
        return false;
    }
    const double seconds = estimate(call);

    if (!is_wanted(call, seconds)) {
        return false;
    }
    if (!torus_multicast_prepare(call, seconds)) {
        return MPI_SUCCESS != call->error;
    }
    move_pieces(call);
    call->algorithm = torus_multicast_algorithm(call->collective);
    return true;
}
