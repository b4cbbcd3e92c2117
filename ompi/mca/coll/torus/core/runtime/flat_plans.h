/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A flat plan is a small schedule with nothing left to work out: each step is one message or one
 * copy within a single workspace. A team's flat plans are immutable, and are found without a lock.
 */

#ifndef TORUS_FLAT_PLANS_H
#define TORUS_FLAT_PLANS_H

#include <stdatomic.h>

#include "schedule/schedule.h"
#include "select/collectives.h"

/* A set of steps is one word. */
#define TORUS_MAX_FLAT_STEPS 64
#define TORUS_FLAT_BUCKETS 64

typedef struct {
    uint64_t after_done; /* the steps that it waits for */
    uint64_t after_started;
    torus_step_kind_t kind;
    int32_t peer;
    uint32_t from; /* these three count slots where the plan has them, and otherwise bytes */
    uint32_t to;
    uint32_t length;
    uint32_t landing; /* in bytes: where a message arrives, until it has been checked */
} torus_flat_step_t;

typedef struct torus_flat_plan {
    torus_collective_t collective;
    int32_t root;
    size_t key_bytes; /* of a block; 0 where the plan moves slots, and so serves many sizes */
    size_t max_bytes; /* of a block; 0 if such calls cannot run flat */
    const torus_algorithm_t *algorithm;
    size_t tree_stride; /* the room that a tree needs for each slot that arrives; else 0 */
    int tag;            /* below the call's highest */
    int32_t senders;    /* as in torus_port_t */
    int32_t blocks[2];  /* input and output */

    uint32_t first_output;
    size_t workspace_bytes;
    const struct torus_flat_plan *next;
    int32_t step_count;
    torus_flat_step_t steps[];
} torus_flat_plan_t;

/* All zero is empty. */
typedef struct {
    _Atomic(const torus_flat_plan_t *) buckets[TORUS_FLAT_BUCKETS];
    atomic_int count;
    _Atomic(struct torus_workspace *) spare;
} torus_flat_plans_t;

/* The collectives whose blocks are all alike, and that torus keeps even when they are small. */
static inline bool torus_may_run_flat(torus_collective_t collective)
{
    return TORUS_COLL_bcast == collective || TORUS_COLL_gather == collective
           || TORUS_COLL_scatter == collective || TORUS_COLL_allgather == collective
           || TORUS_COLL_alltoall == collective;
}

static inline size_t torus_flat_key_bytes(torus_collective_t collective, size_t bytes)
{
    return TORUS_COLL_allgather == collective || TORUS_COLL_alltoall == collective ? bytes : 0;
}

static inline size_t torus_flat_bucket(torus_collective_t collective, int32_t root,
                                       size_t key_bytes)
{
    return ((size_t) collective * 13 + (size_t) root + key_bytes % 61) % TORUS_FLAT_BUCKETS;
}

/* NULL if no such call has been flattened. */
static inline const torus_flat_plan_t *torus_flat_plans_find(const torus_flat_plans_t *plans,
                                                             torus_collective_t collective,
                                                             int32_t root, size_t bytes)
{
    const size_t key_bytes = torus_flat_key_bytes(collective, bytes);
    const torus_flat_plan_t *plan = plans->buckets[torus_flat_bucket(collective, root, key_bytes)];

    while (
        NULL != plan
        && (collective != plan->collective || root != plan->root || key_bytes != plan->key_bytes)) {
        plan = plan->next;
    }
    return plan;
}

bool torus_flat_plans_are_full(const torus_flat_plans_t *plans);

/*
 * Adds a plan like `head`, whose fields are set up to `blocks`. The schedule was built for blocks
 * of `planned` bytes. No message may reach `eager_limit`. The caller holds the host's lock.
 */
void torus_flat_plans_add(torus_flat_plans_t *plans, const torus_flat_plan_t *head,
                          const torus_schedule_t *schedule, size_t planned, size_t eager_limit);

void torus_flat_plans_clear(torus_flat_plans_t *plans);

#endif
