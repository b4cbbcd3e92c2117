/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The short way for a small blocking call. It is inlined into each collective's entry point. */

#ifndef MCA_COLL_TORUS_FLAT_H
#define MCA_COLL_TORUS_FLAT_H

#include "base/arithmetic.h"
#include "coll_torus_call.h"
#include "coll_torus_stats.h"
#include "runtime/flat.h"

/* The size of a block, or 0 unless the buffer is a row of such blocks with nothing between them. */
static inline size_t torus_plain_bytes(int count, const ompi_datatype_t *type)
{
    return 0 != count && 0 != (type->super.flags & OPAL_DATATYPE_FLAG_NO_GAPS)
                   && 0 == type->super.true_lb
               ? torus_typed_bytes(count, type)
               : 0;
}

/* Returns false if the call has yet to run. The module has its limits already. */
static inline __attribute__((always_inline)) bool torus_try_flat(torus_module_t *module,
                                                                 torus_arguments_t arguments)
{
    const torus_collective_t collective = arguments.collective;
    const int rank = ompi_comm_rank(module->comm);
    torus_buffer_layout_t input = arguments.layouts[TORUS_INPUT];
    torus_buffer_layout_t output = arguments.layouts[TORUS_OUTPUT];
    size_t own_block = 0;

    /* Arguments that do not count on this rank need not be valid. */
    if (TORUS_COLL_gather == collective && rank != arguments.root) {
        output = input;
    } else if (TORUS_COLL_scatter == collective && rank != arguments.root) {
        input = output;
    } else if (TORUS_COLL_bcast == collective || MPI_IN_PLACE == input.base) {
        own_block = TORUS_COLL_allgather == collective || TORUS_COLL_gather == collective
                        ? (size_t) rank
                        : 0;
        input = output;
    }
    if (NULL == module->team || MPI_IN_PLACE == output.base) {
        return false;
    }
    const size_t bytes = torus_plain_bytes(input.count, input.type);
    const torus_flat_plan_t *plan =
        torus_flat_plans_find(&module->team->core.flat_plans, collective, arguments.root, bytes);

    if (NULL == plan || bytes - 1 >= plan->max_bytes
        || bytes != torus_plain_bytes(output.count, output.type)
        || torus_messages_may_overtake(module->comm)
        || !torus_flat_run(&module->state, plan, (const char *) input.base + own_block * bytes,
                           (char *) output.base, bytes)) {
        return false;
    }
    if (torus_stats_are_wanted()) {
        const int32_t blocks = TORUS_MAX(plan->blocks[TORUS_INPUT], plan->blocks[TORUS_OUTPUT]);
        torus_stats_count(collective, TORUS_BLOCKING, plan->algorithm, (size_t) blocks * bytes);
    }
    return true;
}

#endif
