/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A flat plan is a small schedule with nothing left to work out: a list of steps that run in
 * order. A team's flat plans are immutable, and are found without a lock.
 */

#ifndef TORUS_FLAT_PLANS_H
#define TORUS_FLAT_PLANS_H

#include <stdatomic.h>

#include "select/collectives.h"

/* For all that a flat run calls on its usual way. */
#define TORUS_INLINE static inline __attribute__((always_inline))
#define TORUS_UNLIKELY(condition) __builtin_expect((condition), 0)

/* No larger block runs flat, whatever the transport. */
#define TORUS_MAX_FLAT_BYTES ((size_t) 4096)
#define TORUS_FLAT_BUCKET_BITS 6

typedef enum {
    TORUS_FLAT_POST,      /* starts a receive. These steps come first. */
    TORUS_FLAT_AWAIT,     /* waits for one, checks it, and copies it to its place */
    TORUS_FLAT_SEND,      /* starts a send, since others follow */
    TORUS_FLAT_LAST_SEND, /* sends, and waits for the sends before it too */
    TORUS_FLAT_COPY,
    TORUS_FLAT_COMBINE,
    TORUS_FLAT_END
} torus_flat_kind_t;

/* Offsets and lengths count slots where the plan has them, and otherwise bytes. */
typedef struct {
    torus_buffer_t buffer;
    uint32_t offset;
} torus_flat_place_t;

typedef struct {
    torus_flat_kind_t kind;
    union {
        int32_t peer;
        int32_t receive; /* that is awaited, by its step */
    };
    torus_flat_place_t from;
    union {
        torus_flat_place_t to;
        struct {
            uint32_t offset; /* in bytes */
            uint32_t room;
        } landing; /* where a message arrives, and stays for a handover */
    };
    uint32_t length;
} torus_flat_step_t;

typedef struct torus_flat_plan {
    uint64_t key;
    const struct torus_flat_plan *next;
    size_t max_bytes;    /* of a block that a slot holds; 0 if such calls cannot run flat */
    size_t inline_limit; /* for torus_header_spills(); 0 if the rank is alone on its host */
    const torus_algorithm_t *algorithm;
    int32_t senders;     /* as in torus_port_t */
    bool is_exchange;    /* this rank passes no slot on, and so needs no steps */
    bool may_combine;    /* an Alltoallv runs flat only between votes */
    int32_t peer;        /* of an exchange's leaf */
    size_t min_room;     /* of an exchange's landings: where a slot of any size must fit */
    uint64_t empty_word; /* the header of an empty block, to which a size is added */
    int32_t blocks[2];
    size_t max_loaded_bytes; /* an Alltoallv's blocks may be this long between observations */
    double sent_load;        /* on the busiest link, for each byte that it sends */
    const size_t *sizes;     /* of a Reduce_scatter's blocks */

    /* A workspace has the messages' records, their landings, scratch, input and output. */
    size_t record_bytes;
    size_t landing_bytes;
    size_t scratch; /* in the steps' unit */
    size_t workspace_bytes;
    torus_flat_step_t steps[];
} torus_flat_plan_t;

/* All zero is empty. */
typedef struct {
    struct torus_flat_model *models; /* they are all made before the first call */
    _Atomic(const torus_flat_plan_t *) buckets[1 << TORUS_FLAT_BUCKET_BITS];
    atomic_int count;
    _Atomic(struct torus_workspace *) spare;
} torus_flat_plans_t;

/* Whether the collective has a first round, whose slots let one plan serve all small sizes. */
TORUS_INLINE bool torus_flat_has_slots(torus_collective_t collective)
{
    return TORUS_COLL_bcast == collective || TORUS_COLL_gather == collective
           || TORUS_COLL_gatherv == collective || TORUS_COLL_scatter == collective
           || TORUS_COLL_scatterv == collective || TORUS_COLL_allgatherv == collective
           || TORUS_COLL_alltoallv == collective;
}

TORUS_INLINE bool torus_flat_reduces(torus_collective_t collective)
{
    return TORUS_COLL_allreduce == collective || TORUS_COLL_reduce == collective
           || TORUS_COLL_reduce_scatter == collective
           || TORUS_COLL_reduce_scatter_block == collective;
}

TORUS_INLINE bool torus_flat_has_models(torus_collective_t collective)
{
    return TORUS_COLL_allgather == collective || TORUS_COLL_alltoall == collective;
}

TORUS_INLINE bool torus_may_run_flat(torus_collective_t collective)
{
    return torus_flat_has_slots(collective) || torus_flat_reduces(collective)
           || torus_flat_has_models(collective);
}

/*
 * All that a plan depends on. `bytes` is 0 where there are slots. The last two are of a built-in
 * reduction. Neither size is above TORUS_MAX_FLAT_BYTES.
 */
TORUS_INLINE uint64_t torus_flat_key(torus_collective_t collective, int32_t root, size_t bytes,
                                     size_t element, bool is_exact)
{
    return (uint64_t) (uint32_t) root << 32 | element << 19 | bytes << 6 | (uint64_t) is_exact << 5
           | collective;
}

_Static_assert(TORUS_COLLECTIVE_COUNT <= 1 << 5 && TORUS_MAX_FLAT_BYTES < 1 << 13,
               "the key's bits");

TORUS_INLINE size_t torus_flat_bucket(uint64_t key)
{
    return key * 0x9e3779b97f4a7c15U >> (64 - TORUS_FLAT_BUCKET_BITS);
}

/* NULL if no such call has been flattened. */
TORUS_INLINE const torus_flat_plan_t *torus_flat_plans_find(const torus_flat_plans_t *plans,
                                                            uint64_t key)
{
    const torus_flat_plan_t *plan = plans->buckets[torus_flat_bucket(key)];

    while (NULL != plan && key != plan->key) {
        plan = plan->next;
    }
    return plan;
}

bool torus_flat_plans_are_full(const torus_flat_plans_t *plans);

/* The size of a workspace that serves them all. */
size_t torus_flat_plans_workspace(const torus_flat_plans_t *plans);

/* Takes over the plan, which is one allocation. The caller holds the host's lock. */
void torus_flat_plans_add(torus_flat_plans_t *plans, torus_flat_plan_t *plan);

/* After torus_flat_models_clear(). */
void torus_flat_plans_clear(torus_flat_plans_t *plans);

#endif
