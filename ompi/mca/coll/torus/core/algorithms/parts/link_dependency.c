/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/link_dependency.h"

#include "base/arithmetic.h"
#include "base/hash.h"

/* The segments that a tie pairs up. */
typedef struct {
    uint32_t first_earlier;
    uint32_t first_later;
    uint32_t count;
} overlap_t;

static inline overlap_t overlap_of(const torus_link_dependency_t *tie)
{
    int64_t first = TORUS_MAX(tie->shift, 0);
    int64_t end = TORUS_MIN((int64_t) tie->later.segments, tie->earlier.segments + tie->shift);

    if (end <= first) {
        return (overlap_t){0, 0, 0};
    }
    return (overlap_t){(uint32_t) (first - tie->shift), (uint32_t) first, (uint32_t) (end - first)};
}

/* The release's own two ends name the rest of the tie. */
static inline uint64_t label_of(const torus_link_dependency_t *tie)
{
    uint64_t ranks = (uint64_t) tie->earlier.from << 32 | (uint64_t) tie->later.to;
    return torus_hash_word(torus_hash_word(TORUS_HASH_START, ranks), (uint64_t) tie->shift);
}

static inline bool is_made(const torus_builder_t *builder, int32_t since, int32_t peer,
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

void torus_depend_locally(torus_builder_t *builder, const torus_link_dependency_t *tie,
                          int32_t step, int32_t arrivals)
{
    const overlap_t overlap = overlap_of(tie);
    pair_up(builder, step, overlap.first_later, arrivals, overlap.first_earlier, overlap.count);
}

void torus_depend_at_sender(torus_builder_t *builder, const torus_link_dependency_t *tie,
                            int32_t send, int32_t own_recv, int32_t since)
{
    const overlap_t overlap = overlap_of(tie);
    const uint64_t label = label_of(tie);

    if (tie->earlier.to == builder->rank) {
        torus_depend_locally(builder, tie, send, own_recv);
    } else if (!is_made(builder, since, tie->earlier.to, label)) {
        int32_t await = torus_credit_wait(builder, tie->earlier.to, label, overlap.count);
        pair_up(builder, send, overlap.first_later, await, 0, overlap.count);
    }
}

void torus_depend_at_receiver(torus_builder_t *builder, const torus_link_dependency_t *tie,
                              int32_t recv, int32_t since)
{
    const overlap_t overlap = overlap_of(tie);
    const uint64_t label = label_of(tie);

    if (tie->later.from != builder->rank && !is_made(builder, since, tie->later.from, label)) {
        int32_t release = torus_credit_send(builder, tie->later.from, label, overlap.count);
        pair_up(builder, release, 0, recv, overlap.first_earlier, overlap.count);
    }
}
