/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/link_dependency.h"

#include "base/arithmetic.h"
#include "base/hash.h"

/* The segments that a dependency pairs up. */
typedef struct {
    uint32_t first_earlier;
    uint32_t first_later;
    uint32_t count;
} overlap_t;

static inline overlap_t overlap_of(const torus_link_dependency_t *dependency)
{
    int64_t first = TORUS_MAX(dependency->shift, 0);
    int64_t end = TORUS_MIN((int64_t) dependency->later.segments,
                            dependency->earlier.segments + dependency->shift);

    if (end <= first) {
        return (overlap_t){0, 0, 0};
    }
    return (overlap_t){(uint32_t) (first - dependency->shift), (uint32_t) first,
                       (uint32_t) (end - first)};
}

/* The label leaves out the two other ranks, since they are the credit's sender and receiver. */
static inline uint64_t label_of(const torus_link_dependency_t *dependency)
{
    uint64_t ranks = (uint64_t) dependency->earlier.from << 32 | (uint64_t) dependency->later.to;
    return torus_hash_word(torus_hash_word(TORUS_HASH_START, ranks), (uint64_t) dependency->shift);
}

static inline bool has_credit_step(const torus_builder_t *builder, int32_t since, int32_t peer,
                                   uint64_t label)
{
    for (int32_t i = since; i < builder->step_count; ++i) {
        if (peer == builder->steps[i].peer && label == builder->steps[i].label) {
            return true;
        }
    }
    return false;
}

static inline void pair_up(torus_builder_t *builder, int32_t step, uint32_t first, int32_t earlier,
                           uint32_t first_earlier, uint32_t count)
{
    if (0 != count) {
        torus_depend(
            builder, step,
            (torus_edge_t){earlier, first, first_earlier + 1, first_earlier + count, false});
    }
}

void torus_depend_locally(torus_builder_t *builder, const torus_link_dependency_t *dependency,
                          int32_t step, int32_t arrivals)
{
    const overlap_t overlap = overlap_of(dependency);
    pair_up(builder, step, overlap.first_later, arrivals, overlap.first_earlier, overlap.count);
}

void torus_depend_at_sender(torus_builder_t *builder, const torus_link_dependency_t *dependency,
                            int32_t send, int32_t own_recv, int32_t since)
{
    const overlap_t overlap = overlap_of(dependency);
    const uint64_t label = label_of(dependency);

    if (dependency->earlier.to == builder->rank) {
        torus_depend_locally(builder, dependency, send, own_recv);
    } else if (!has_credit_step(builder, since, dependency->earlier.to, label)) {
        int32_t wait = torus_credit_wait(builder, dependency->earlier.to, label, overlap.count);
        pair_up(builder, send, overlap.first_later, wait, 0, overlap.count);
    }
}

void torus_depend_at_receiver(torus_builder_t *builder, const torus_link_dependency_t *dependency,
                              int32_t recv, int32_t since)
{
    const overlap_t overlap = overlap_of(dependency);
    const uint64_t label = label_of(dependency);

    if (dependency->later.from != builder->rank
        && !has_credit_step(builder, since, dependency->later.from, label)) {
        int32_t credit = torus_credit_send(builder, dependency->later.from, label, overlap.count);
        pair_up(builder, credit, 0, recv, overlap.first_earlier, overlap.count);
    }
}
