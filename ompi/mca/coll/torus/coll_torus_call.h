/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A call that torus has taken. It is a chain of stages, each of which starts a job on the main
 * lane; most calls have one. Blocking calls and requests differ only in who advances it.
 */

#ifndef MCA_COLL_TORUS_CALL_H
#define MCA_COLL_TORUS_CALL_H

#include "coll_torus_lane.h"

typedef struct torus_call torus_call_t;
typedef void (*torus_stage_t)(torus_call_t *call);
typedef void (*torus_merge_t)(const void *source, void *target);

/* It must not be moved. */
struct torus_call {
    torus_module_t *module;
    const torus_policy_t *policy;
    torus_collective_t collective;
    torus_form_t form;
    torus_blocks_t blocks;
    torus_job_t job; /* what this rank knows by itself */
    size_t *sizes;
    torus_transfer_t *transfers;

    int error;
    torus_stage_t next; /* runs once the main lane is idle */
    torus_lane_t main;
    torus_lane_t side;               /* for an alltoallv's small messages */
    torus_blocks_t notes;            /* what the ranks tell each other before the data moves */
    struct torus_alltoallv *pattern; /* while an alltoallv runs */
    const torus_algorithm_t *algorithm;
    torus_lesson_t *trial; /* for which the call is timed, or NULL */
};

/* Takes its tags, so all ranks create their calls in one order. Destroy it even if this fails. */
int torus_call_create(torus_call_t *call, torus_module_t *module,
                      const torus_arguments_t *arguments);

/* A finished call can be started again. */
void torus_call_start(torus_call_t *call);

/* Never waits. Returns true once the call has finished, with its MPI code in call->error. */
bool torus_call_advance(torus_call_t *call);

void torus_call_destroy(torus_call_t *call);

/*
 * All of the above, for a blocking call. Returns false instead if it is to be handed on; the caller
 * then stops the clock of *trial, unless that is NULL.
 */
bool torus_call_run(torus_module_t *module, const torus_arguments_t *arguments, int *status,
                    torus_lesson_t **trial);

/* Merges all ranks' `own` into `all`, and then runs the next stage. */
void torus_call_start_agreement(torus_call_t *call, void *own, void *all, size_t length,
                                torus_merge_t merge, torus_stage_t next);

/* The same with no next stage, and it waits. Returns false if the call has failed. */
bool torus_call_agree(torus_call_t *call, void *own, void *all, size_t length, torus_merge_t merge);

/* The last stage: runs a job on the user's data. */
void torus_call_move_data(torus_call_t *call, const torus_job_t *job);

/* Runs a job on call->notes, and then the next stage. */
void torus_call_confer(torus_call_t *call, const torus_job_t *job, torus_stage_t next);

/* Replaces call->notes with empty blocks. Returns false, and fails the call, if it cannot. */
bool torus_call_take_notes(torus_call_t *call, int32_t inputs, int32_t outputs);

/* Gives the job a size for each rank. It borrows them. */
void torus_job_set_sizes(torus_job_t *job, const size_t *sizes);

#endif
