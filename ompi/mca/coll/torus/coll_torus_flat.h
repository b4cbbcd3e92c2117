/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The short way for a small blocking call. It is inlined into each collective's entry point, where
 * all that concerns the other collectives falls away.
 */

#ifndef MCA_COLL_TORUS_FLAT_H
#define MCA_COLL_TORUS_FLAT_H

#include "ompi/op/op.h"

#include "coll_torus_call.h"
#include "coll_torus_host.h"
#include "coll_torus_stats.h"
#include "runtime/flat.h"
#include "runtime/flat_exchange.h"
#include "runtime/flatten.h"

/* Its unit is 0 unless the buffer is a row of blocks with no gaps in them. */
TORUS_INLINE torus_flat_buffer_t torus_flat_buffer(torus_buffer_layout_t layout, bool varies)
{
    const bool is_plain = (varies || 0 != layout.count)
                          && 0 != (layout.type->super.flags & OPAL_DATATYPE_FLAG_NO_GAPS)
                          && 0 == layout.type->super.true_lb;

    return (torus_flat_buffer_t){
        (char *) layout.base,
        is_plain ? torus_typed_bytes(varies ? 1 : layout.count, layout.type) : 0, varies,
        torus_count_array(layout.counts), torus_displacement_array(layout.displacements)};
}

/* One block of a buffer, as a buffer of its own. */
TORUS_INLINE torus_flat_buffer_t torus_flat_part(torus_flat_buffer_t buffer, int block)
{
    return (torus_flat_buffer_t){.base = torus_flat_block(buffer, block),
                                 .unit = torus_flat_bytes(buffer, block)};
}

/* Returns whether there is one that calls can run by. */
TORUS_INLINE bool torus_find_flat_plan(torus_flat_run_t *run, uint64_t key)
{
    run->plan = torus_flat_plans_find(&run->comm->team->flat_plans, key);
    if (TORUS_UNLIKELY(NULL == run->plan)) {
        run->comm->lacks_flat_plan = true;
        return false;
    }
    return 0 != run->plan->max_bytes;
}

/* Where torus_find_flat_plan() has failed: a size that has no plan yet may get one from a model. */
TORUS_INLINE bool torus_shrink_flat_plan(torus_flat_run_t *run, torus_collective_t collective,
                                         size_t bytes)
{
    if (NULL != run->plan) {
        return false;
    }
    run->plan = torus_flatten_by_model(run->comm, collective, bytes);
    return NULL != run->plan;
}

TORUS_INLINE bool torus_try_equal_blocks(torus_flat_run_t *run, const torus_arguments_t *arguments,
                                         const ompi_communicator_t *comm)
{
    const bool gathers = TORUS_COLL_allgather == arguments->collective;
    const torus_flat_buffer_t output = torus_flat_buffer(arguments->layouts[TORUS_OUTPUT], false);
    const torus_flat_buffer_t input =
        MPI_IN_PLACE == arguments->layouts[TORUS_INPUT].base
            ? torus_flat_part(output, gathers ? comm->c_my_rank : 0)
            : torus_flat_buffer(arguments->layouts[TORUS_INPUT], false);
    const size_t bytes = output.unit;

    if (bytes - 1 >= TORUS_MAX_FLAT_BYTES || bytes != input.unit) {
        return false;
    }
    if (TORUS_UNLIKELY(
            !torus_find_flat_plan(run, torus_flat_key(arguments->collective, 0, bytes, 0, false)))
        && !torus_shrink_flat_plan(run, arguments->collective, bytes)) {
        return false;
    }
    const size_t total = (size_t) run->plan->blocks[TORUS_OUTPUT] * bytes;

    return torus_flat_run_plain(run, input.base, gathers ? bytes : total, output.base, total, NULL,
                                NULL);
}

/* A Reduce_scatter's plan is found by the sum of its blocks. */
TORUS_INLINE bool torus_try_reduction(torus_flat_run_t *run, const torus_arguments_t *arguments,
                                      ompi_communicator_t *comm)
{
    const torus_collective_t collective = arguments->collective;
    const torus_buffer_layout_t layout = arguments->layouts[TORUS_INPUT];
    const bool varies = TORUS_COLL_reduce_scatter == collective;
    const torus_flat_buffer_t input = torus_flat_buffer(layout, varies);
    const bool has_output = TORUS_COLL_reduce != collective || comm->c_my_rank == arguments->root;
    const int blocks =
        varies || TORUS_COLL_reduce_scatter_block == collective ? ompi_comm_size(comm) : 1;
    char *output = (char *) arguments->layouts[TORUS_OUTPUT].base;
    size_t total = 0;

    for (int i = 0; i < blocks; ++i) {
        total += torus_flat_bytes(input, i);
    }
    if (total - 1 >= TORUS_MAX_FLAT_BYTES || !ompi_op_is_intrinsic(arguments->op)
        || !ompi_op_is_commute(arguments->op) || (MPI_IN_PLACE == input.base && !has_output)
        || !torus_find_flat_plan(run, torus_flat_key(collective, arguments->root, total,
                                                     layout.type->super.size,
                                                     torus_is_exact_type(layout.type)))) {
        return false;
    }
    for (int i = 0; varies && i < blocks; ++i) {
        if (run->plan->sizes[i] != torus_flat_bytes(input, i)) {
            return false;
        }
    }
    return torus_flat_run_plain(run, MPI_IN_PLACE == input.base ? output : input.base, total,
                                output, has_output ? torus_flat_bytes(input, comm->c_my_rank) : 0,
                                arguments->op, layout.type);
}

TORUS_INLINE bool torus_try_bcast(torus_flat_run_t *run, const torus_arguments_t *arguments,
                                  const ompi_communicator_t *comm)
{
    const torus_flat_buffer_t block = torus_flat_buffer(arguments->layouts[TORUS_OUTPUT], false);

    return block.unit - 1 < run->plan->max_bytes
           && (!torus_header_spills(block.unit, run->plan->inline_limit) || run->comm->has_mailbox)
           && torus_flat_run_tree(run, block, block, block.unit,
                                  comm->c_my_rank == arguments->root);
}

/* Only where all its blocks are of one size. */
TORUS_INLINE bool torus_try_allgatherv(torus_flat_run_t *run, const torus_arguments_t *arguments,
                                       const ompi_communicator_t *comm)
{
    const torus_flat_buffer_t output = torus_flat_buffer(arguments->layouts[TORUS_OUTPUT], true);
    const torus_flat_buffer_t input =
        MPI_IN_PLACE == arguments->layouts[TORUS_INPUT].base
            ? torus_flat_part(output, comm->c_my_rank)
            : torus_flat_buffer(arguments->layouts[TORUS_INPUT], false);

    for (int32_t i = 0; i < run->plan->blocks[TORUS_OUTPUT]; ++i) {
        if (input.unit != torus_flat_bytes(output, i)) {
            return false;
        }
    }
    return input.unit - 1 < run->plan->max_bytes
           && torus_flat_run_tree(run, input, output, input.unit, false);
}

/* Gather, Scatter and their v forms. Arguments that do not count on a rank need not be valid. */
TORUS_INLINE bool torus_try_rooted(torus_flat_run_t *run, const torus_arguments_t *arguments,
                                   ompi_communicator_t *comm, bool gathers, bool varies)
{
    const torus_buffer_layout_t own_layout =
        arguments->layouts[gathers ? TORUS_INPUT : TORUS_OUTPUT];
    const bool is_in_place = MPI_IN_PLACE == own_layout.base;
    const int root = arguments->root;
    torus_flat_buffer_t own;
    torus_flat_buffer_t all;

    if (comm->c_my_rank != root) {
        if (is_in_place) {
            return false;
        }
        all = own = torus_flat_buffer(own_layout, false);
        if (varies || run->plan->is_exchange) {
            return torus_flat_run_leaf(run, own.base, own.unit, gathers);
        }
    } else {
        all = torus_flat_buffer(arguments->layouts[gathers ? TORUS_OUTPUT : TORUS_INPUT], varies);
        own = is_in_place ? torus_flat_part(all, root) : torus_flat_buffer(own_layout, false);
        if (0 == all.unit || (0 == own.unit && !is_in_place && 0 != own_layout.count)) {
            return false;
        }
        if (varies || run->plan->is_exchange) {
            return torus_flat_run_exchange(run, &(torus_exchange_t){.input = gathers ? own : all,
                                                                    .output = gathers ? all : own,
                                                                    .rank = root,
                                                                    .size = ompi_comm_size(comm),
                                                                    .sends_to_all = !gathers,
                                                                    .hears_from_all = gathers,
                                                                    .sends_empty = !varies});
        }
    }
    /* A Scatter in place must not write the root's block, which may be constant. */
    return own.unit - 1 < run->plan->max_bytes && own.unit == all.unit && (gathers || !is_in_place)
           && torus_flat_run_tree(run, gathers ? own : all, gathers ? all : own, own.unit, false);
}

TORUS_INLINE bool torus_try_alltoallv(torus_flat_run_t *run, const torus_arguments_t *arguments,
                                      ompi_communicator_t *comm)
{
    const torus_flat_buffer_t output = torus_flat_buffer(arguments->layouts[TORUS_OUTPUT], true);
    const torus_flat_buffer_t input =
        MPI_IN_PLACE == arguments->layouts[TORUS_INPUT].base
            ? output
            : torus_flat_buffer(arguments->layouts[TORUS_INPUT], true);

    const bool may_combine = run->plan->may_combine;
    const bool is_done =
        (!may_combine || 0 != run->comm->unvoted_calls) && 0 != input.unit && 0 != output.unit
        && torus_flat_run_exchange(run,
                                   &(torus_exchange_t){.input = input,
                                                       .output = output,
                                                       .rank = comm->c_my_rank,
                                                       .size = ompi_comm_size(comm),
                                                       .sends_to_all = true,
                                                       .hears_from_all = true,
                                                       .sends_empty = TORUS_ALLTOALLV_SENDS_EMPTY});

    run->comm->unvoted_calls -= may_combine && is_done;
    return is_done;
}

TORUS_INLINE bool torus_try_slots(torus_flat_run_t *run, const torus_arguments_t *arguments,
                                  ompi_communicator_t *comm)
{
    const torus_collective_t collective = arguments->collective;

    if (!torus_find_flat_plan(run, torus_flat_key(collective, arguments->root, 0, 0, false))) {
        return false;
    }
    run->slot_tag = torus_first_round_tag(collective, TORUS_BLOCKING);
    switch (collective) {
    case TORUS_COLL_bcast:
        return torus_try_bcast(run, arguments, comm);
    case TORUS_COLL_allgatherv:
        return torus_try_allgatherv(run, arguments, comm);
    case TORUS_COLL_alltoallv:
        return torus_try_alltoallv(run, arguments, comm);
    default:
        return torus_try_rooted(run, arguments, comm,
                                TORUS_COLL_gather == collective || TORUS_COLL_gatherv == collective,
                                TORUS_COLL_gatherv == collective
                                    || TORUS_COLL_scatterv == collective);
    }
}

/* Returns the plan by which the call has run, or NULL if it has yet to run. */
TORUS_INLINE const torus_flat_plan_t *torus_try_flat(torus_module_t *module,
                                                     const torus_arguments_t *arguments,
                                                     ompi_communicator_t *comm)
{
    torus_flat_run_t run = {.context = module, .comm = &module->state};
    bool is_done;

    if (!torus_may_run_flat(arguments->collective) || NULL == module->state.team
        || torus_messages_may_overtake(comm)) {
        return NULL;
    }
    if (torus_has_origin(arguments->collective, TORUS_BLOCKING)) {
        if (TORUS_UNLIKELY(!torus_module_try_enter(module))) {
            return NULL;
        }
        is_done = NULL == module->state.stand_ins && torus_try_slots(&run, arguments, comm);
        torus_module_leave(module);
    } else if (torus_flat_has_slots(arguments->collective)) {
        is_done = torus_try_slots(&run, arguments, comm);
    } else if (torus_flat_reduces(arguments->collective)) {
        is_done = torus_try_reduction(&run, arguments, comm);
    } else {
        is_done = torus_try_equal_blocks(&run, arguments, comm);
    }
    return is_done ? run.plan : NULL;
}

#endif
