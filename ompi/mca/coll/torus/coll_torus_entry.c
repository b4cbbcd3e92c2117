/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The functions that Open MPI calls. Each only describes its call, or gives it to the fallback. */

#include "coll_torus_entry.h"

#include "ompi/op/op.h"

#include "coll_torus_flat.h"
#include "coll_torus_host.h"
#include "coll_torus_request.h"
#include "coll_torus_stats.h"
#include "coll_torus_watch.h"
#include "report/meter.h"
#include "runtime/flatten.h"
#include "runtime/stand_in.h"

/* As the size of a call that goes to the fallback only if all of its kind do. */
#define ANY_SIZE SIZE_MAX

#define NOINLINE __attribute__((noinline))

/* Returns false if the call is for the fallback. */
static bool run_blocking(torus_module_t *module, const torus_arguments_t *arguments, int *code)
{
    torus_call_t call;

    while (!torus_module_try_enter(module)) {
    }
    const bool is_taken = torus_call_prepare(&call, module, arguments);

    if (is_taken) {
        if (NULL == module->state.stand_ins || !torus_stand_in_relieve(&call.operation)) {
            torus_operation_start(&call.operation);
        }
        while (!torus_call_advance(&call, code)) {
            torus_host_progress(module);
        }
        if (module->state.lacks_flat_plan) {
            torus_flatten(&call.operation);
        }
    }
    torus_operation_destroy(&call.operation);
    torus_module_leave(module);
    return is_taken;
}

/* A call that was handed on has no algorithm. */
static NOINLINE void count_call(torus_module_t *module, const torus_arguments_t *arguments,
                                const torus_algorithm_t *algorithm)
{
    const size_t volume = torus_arguments_volume(arguments, module->comm);

    if (torus_stats_are_wanted()) {
        torus_stats_count(arguments->collective, arguments->form, algorithm, volume);
    }
    if (TORUS_BLOCKING != arguments->form && NULL != module->count_request) {
        module->count_request(module, arguments->collective, arguments->form, algorithm,
                              arguments->root, volume);
    }
}

/* The same for any form. It is not inlined, to keep the way to the fallback short. */
static NOINLINE bool take(torus_module_t *module, const torus_arguments_t *arguments, size_t bytes,
                          ompi_request_t **request, int *code)
{
    const torus_fallback_limits_t *limits = torus_module_limits(module, &torus_ompi_host);
    const bool is_taken =
        !torus_falls_back_early(limits, arguments->collective, arguments->form, bytes)
        && !torus_messages_may_overtake(module->comm)
        && (TORUS_BLOCKING == arguments->form
                ? run_blocking(module, arguments, code)
                : TORUS_MODE_OBSERVE != module->settings->mode
                      && torus_request_create(module, arguments, request, code));

    if (!is_taken && torus_calls_are_watched()) {
        count_call(module, arguments, NULL);
    }
    return is_taken;
}

/* A communicator's first call may find a flat plan too, once it has its team. */
static inline bool joins_team(mca_coll_base_module_t *base)
{
    torus_module_t *module = (torus_module_t *) base;

    return NULL == module->limits && NULL != torus_module_limits(module, &torus_ompi_host);
}

static inline bool skips_torus(torus_module_t *module, torus_collective_t collective,
                               torus_form_t form, size_t bytes)
{
    const torus_fallback_limits_t *limits =
        atomic_load_explicit(&module->limits, memory_order_acquire);

    return NULL != limits && torus_falls_back_early(limits, collective, form, bytes)
           && !(TORUS_BLOCKING == form ? torus_stats_are_wanted() : torus_calls_are_watched());
}

/*
 * A call that falls back by its size uses up its tags too. Otherwise, after a call in which the
 * ranks' counts differ, one rank's next call would take the others' messages for this one.
 */
static inline void pass_tags(torus_module_t *module, torus_form_t form, size_t bytes,
                             uint32_t taken)
{
    if (TORUS_BLOCKING == form && 0 != bytes && ANY_SIZE != bytes) {
        module->blocking_tags = taken + TORUS_TAG_COUNT;
    }
}

/*
 * When han gives up on a communicator, it repeats the call through the communicator's slot, which
 * is torus's. That call has to pass han by, or it would go round for ever. So does one that torus
 * itself chose not to run: han overruns the buffers of a large reduction.
 */
static mca_coll_base_module_t *enter_fallback(torus_module_t *module, torus_collective_t collective,
                                              bool is_turn_of_stock)
{
    torus_below_han_t *han = module->below_han;
    const bool is_own_choice =
        !is_turn_of_stock
        && !torus_falls_back_early(module->limits, collective, TORUS_BLOCKING, ANY_SIZE);

    return (0 != han->depth[collective]++ || is_own_choice) && NULL != han->modules[collective]
               ? han->modules[collective]
               : module->previous[TORUS_BLOCKING][collective];
}

/* The size of a built-in reduction's input if its output overlaps that, or else 0. */
static inline size_t overlapping_bytes(const void *input, const void *output, size_t inputs,
                                       torus_count_t outputs, const ompi_datatype_t *type,
                                       ompi_op_t *op)
{
    const size_t extent = (size_t) torus_extent(type);
    const bool overlaps = (uintptr_t) output - (uintptr_t) input < inputs * extent
                          || (uintptr_t) input - (uintptr_t) output < (size_t) outputs * extent;

    return overlaps && MPI_IN_PLACE != input && ompi_op_is_intrinsic(op)
               ? (inputs - 1) * extent + (size_t) type->super.true_ub
               : 0;
}

// clang-format off
#define LIST(...) __VA_ARGS__

#define HAND_ON(function, FORM, arguments, is_turn_of_stock)                                       \
    mca_coll_base_module_t *fallback = module->previous[FORM][id];                                 \
                                                                                                   \
    if (TORUS_BLOCKING != (FORM)) {                                                                \
        torus_rewind_libnbc(module->comm);                                                         \
    }                                                                                              \
    if (TORUS_BLOCKING != (FORM) || NULL == module->below_han) {                                   \
        return TORUS_SAVED(module->saved, fallback, function)(LIST arguments, fallback);           \
    }                                                                                              \
    fallback = enter_fallback(module, id, is_turn_of_stock);                                       \
    code = (fallback == module->previous[FORM][id]                                                 \
                ? TORUS_SAVED(module->saved, fallback, function)                                   \
                : fallback->coll_##function)(LIST arguments, fallback);                            \
    --module->below_han->depth[id];                                                                \
    return code;

#define DEFINE_FORM(function, name, FORM, parameters, arguments, request, size, ...)               \
    static NOINLINE int enter_##function(LIST parameters, mca_coll_base_module_t *base)            \
    {                                                                                              \
        torus_module_t *module = (torus_module_t *) base;                                          \
        const torus_collective_t id = TORUS_COLL_##name;                                           \
        const uint32_t tags = TORUS_BLOCKING == (FORM) ? module->blocking_tags : 0;                \
        int code = MPI_SUCCESS;                                                                    \
                                                                                                   \
        if (!skips_torus(module, id, FORM, size)) {                                                \
            const torus_arguments_t call = {.collective = id, .form = (FORM), __VA_ARGS__};        \
                                                                                                   \
            if (take(module, &call, size, request, &code)) {                                       \
                return code;                                                                       \
            }                                                                                      \
        }                                                                                          \
        pass_tags(module, FORM, size, tags);                                                       \
        HAND_ON(function, FORM, arguments, false)                                                  \
    }

/* It comes before enter_NAME(). Neither is inlined, so that each saves only its own registers. */
#define DEFINE_FLAT(name, parameters, arguments, ...)                                              \
    static NOINLINE int flat_##name(LIST parameters, mca_coll_base_module_t *base)                 \
    {                                                                                              \
        torus_module_t *module = (torus_module_t *) base;                                          \
        const torus_collective_t id = TORUS_COLL_##name;                                           \
        const torus_flat_plan_t *plan =                                                            \
            torus_try_flat(module, &(torus_arguments_t){.collective = id, __VA_ARGS__}, comm);     \
                                                                                                   \
        if (TORUS_UNLIKELY(NULL == plan)) {                                                        \
            return (joins_team(base) ? flat_##name : enter_##name)(LIST arguments, base);          \
        }                                                                                          \
        if (TORUS_UNLIKELY(torus_calls_are_watched())) {                                           \
            module->ran = plan->algorithm;                                                         \
            if (torus_stats_are_wanted()) {                                                        \
                count_call(module, &(torus_arguments_t){.collective = id, __VA_ARGS__},            \
                           plan->algorithm);                                                       \
            }                                                                                      \
        }                                                                                          \
        return MPI_SUCCESS;                                                                        \
    }

/* With a meter, it takes the slot of a blocking call, and comes before all the others. */
#define DEFINE_METERED(name, parameters, arguments, ...)                                           \
    static NOINLINE int stock_##name(LIST parameters, mca_coll_base_module_t *base)                \
    {                                                                                              \
        torus_module_t *module = (torus_module_t *) base;                                          \
        const torus_collective_t id = TORUS_COLL_##name;                                           \
        int code = MPI_SUCCESS;                                                                    \
                                                                                                   \
        if (torus_stats_are_wanted()) {                                                            \
            count_call(module, &(torus_arguments_t){.collective = id, __VA_ARGS__}, NULL);         \
        }                                                                                          \
        joins_team(base);                                                                          \
        HAND_ON(name, TORUS_BLOCKING, arguments, true)                                             \
    }                                                                                              \
                                                                                                   \
    static int metered_##name(LIST parameters, mca_coll_base_module_t *base)                       \
    {                                                                                              \
        torus_module_t *module = (torus_module_t *) base;                                          \
        const torus_collective_t id = TORUS_COLL_##name;                                           \
        const torus_arguments_t call = {.collective = id, __VA_ARGS__};                            \
        const size_t volume = torus_arguments_volume(&call, comm);                                 \
        torus_turn_t *current = torus_current_turn();                                              \
        const torus_turn_t outer = *current;                                                       \
        const torus_turn_t turn =                                                                  \
            TORUS_NO_TURN == outer ? torus_meter_turn(module, id, volume) : outer;                 \
        const double entered = torus_seconds_now();                                                \
                                                                                                   \
        torus_meter_begin_turn(current, turn, comm, volume);                                       \
        module->ran = NULL;                                                                        \
        const int code = (TORUS_TURN_OF_STOCK == turn ? stock_##name                               \
                                                      : module->meter->own.coll_##name)(           \
            LIST arguments, base);                                                                 \
                                                                                                   \
        if (TORUS_NO_TURN == (*current = outer)) {                                                 \
            torus_meter_count_call(module, &call, volume, turn, entered);                          \
        } else {                                                                                   \
            module->ran = NULL;                                                                    \
        }                                                                                          \
        return code;                                                                               \
    }

/* `size` is that by which the call may fall back, and the rest are fields of torus_arguments_t. */
#define DEFINE(name, parameters, arguments, size, ...)                                             \
    DEFINE_FORM(name, name, TORUS_BLOCKING, parameters, arguments, NULL, size, __VA_ARGS__)        \
    DEFINE_FLAT(name, parameters, arguments, __VA_ARGS__)                                          \
    DEFINE_METERED(name, parameters, arguments, __VA_ARGS__)                                       \
    DEFINE_FORM(i##name, name, TORUS_NONBLOCKING, (LIST parameters, ompi_request_t **request),     \
                (LIST arguments, request), request, size, __VA_ARGS__)                             \
    DEFINE_FORM(name##_init, name, TORUS_PERSISTENT,                                               \
                (LIST parameters, ompi_info_t *info, ompi_request_t **request),                    \
                (LIST arguments, info, request), request, size, __VA_ARGS__)

#define COMM ompi_communicator_t *comm
#define SEND const void *sbuf, torus_count_t scount, ompi_datatype_t *stype
#define RECV void *rbuf, torus_count_t rcount, ompi_datatype_t *rtype
#define SEND_V const void *sbuf, torus_counts_t scounts, torus_displacements_t sdisps, ompi_datatype_t *stype
#define RECV_V void *rbuf, torus_counts_t rcounts, torus_displacements_t rdisps, ompi_datatype_t *rtype
#define SEND_W(disps_t) const void *sbuf, torus_counts_t scounts, disps_t sdisps, ompi_datatype_t *const *stypes
#define RECV_W(disps_t) void *rbuf, torus_counts_t rcounts, disps_t rdisps, ompi_datatype_t *const *rtypes
#define REDUCTION ompi_datatype_t *type, struct ompi_op_t *op

#define EVEN(buffer, n, t) {.base = (buffer), .count = (n), .type = (t)}
#define UNEVEN(buffer, ns, ds, t) {.base = (buffer), .counts = (ns), .displacements = (ds), .type = (t)}
#define TYPED(buffer, ns, ds, ts) {.base = (buffer), .counts = (ns), .displacements = (ds), .types = (ts)}
#define WIDE(buffer, ns, ds, ts) {.base = (buffer), .counts = (ns), .wide_displacements = (ds), .types = (ts)}
#define REPEATED(buffer, n, t) {.base = (buffer), .count = (n), .type = (t), .repeats = true}

#define REDUCED_BYTES (ompi_op_is_intrinsic(op) ? torus_typed_bytes(count, type) : ANY_SIZE)

DEFINE(allgather, (SEND, RECV, COMM), (sbuf, scount, stype, rbuf, rcount, rtype, comm),
       ANY_SIZE, .layouts = {EVEN(sbuf, scount, stype), EVEN(rbuf, rcount, rtype)})

DEFINE(allgatherv, (SEND, RECV_V, COMM), (sbuf, scount, stype, rbuf, rcounts, rdisps, rtype, comm),
       ANY_SIZE, .layouts = {EVEN(sbuf, scount, stype), UNEVEN(rbuf, rcounts, rdisps, rtype)})

DEFINE(allreduce, (const void *sbuf, void *rbuf, torus_count_t count, REDUCTION, COMM),
       (sbuf, rbuf, count, type, op, comm), REDUCED_BYTES,
       .layouts = {EVEN(sbuf, count, type), EVEN(rbuf, count, type)}, .op = op)

DEFINE(alltoall, (SEND, RECV, COMM), (sbuf, scount, stype, rbuf, rcount, rtype, comm),
       ANY_SIZE, .layouts = {EVEN(sbuf, scount, stype), EVEN(rbuf, rcount, rtype)})

DEFINE(alltoallv, (SEND_V, RECV_V, COMM),
       (sbuf, scounts, sdisps, stype, rbuf, rcounts, rdisps, rtype, comm), ANY_SIZE,
       .layouts = {UNEVEN(sbuf, scounts, sdisps, stype), UNEVEN(rbuf, rcounts, rdisps, rtype)})

DEFINE(alltoallw,
       (SEND_W(torus_displacements_t), RECV_W(torus_displacements_t), COMM),
       (sbuf, scounts, sdisps, stypes, rbuf, rcounts, rdisps, rtypes, comm), ANY_SIZE,
       .layouts = {TYPED(sbuf, scounts, sdisps, stypes), TYPED(rbuf, rcounts, rdisps, rtypes)})

DEFINE(barrier, (COMM), (comm), 1, .root = 0)

DEFINE(bcast, (RECV, int root, COMM), (rbuf, rcount, rtype, root, comm),
       ANY_SIZE, .layouts[TORUS_OUTPUT] = EVEN(rbuf, rcount, rtype),
       .root = root)

DEFINE(gather, (SEND, RECV, int root, COMM), (sbuf, scount, stype, rbuf, rcount, rtype, root, comm),
       ANY_SIZE, .layouts = {EVEN(sbuf, scount, stype), EVEN(rbuf, rcount, rtype)}, .root = root)

DEFINE(gatherv, (SEND, RECV_V, int root, COMM),
       (sbuf, scount, stype, rbuf, rcounts, rdisps, rtype, root, comm), ANY_SIZE,
       .layouts = {EVEN(sbuf, scount, stype), UNEVEN(rbuf, rcounts, rdisps, rtype)}, .root = root)

DEFINE(reduce, (const void *sbuf, void *rbuf, torus_count_t count, REDUCTION, int root, COMM),
       (sbuf, rbuf, count, type, op, root, comm), REDUCED_BYTES,
       .layouts = {EVEN(sbuf, count, type), EVEN(rbuf, count, type)}, .op = op, .root = root)

DEFINE(reduce_scatter, (const void *sbuf, void *rbuf, torus_counts_t counts, REDUCTION, COMM),
       (sbuf, rbuf, counts, type, op, comm), ANY_SIZE,
       .layouts = {UNEVEN(sbuf, counts, TORUS_NO_ARRAY, type),
                   EVEN(rbuf, torus_count_at(counts, ompi_comm_rank(comm)), type)},
       .op = op)

DEFINE(reduce_scatter_block, (const void *sbuf, void *rbuf, torus_count_t count, REDUCTION, COMM),
       (sbuf, rbuf, count, type, op, comm), REDUCED_BYTES,
       .layouts = {EVEN(sbuf, count, type), EVEN(rbuf, count, type)}, .op = op)

DEFINE(scatter, (SEND, RECV, int root, COMM), (sbuf, scount, stype, rbuf, rcount, rtype, root, comm),
       ANY_SIZE, .layouts = {EVEN(sbuf, scount, stype), EVEN(rbuf, rcount, rtype)},
       .root = root)

DEFINE(scatterv, (SEND_V, RECV, int root, COMM),
       (sbuf, scounts, sdisps, stype, rbuf, rcount, rtype, root, comm), ANY_SIZE,
       .layouts = {UNEVEN(sbuf, scounts, sdisps, stype), EVEN(rbuf, rcount, rtype)}, .root = root)

DEFINE(neighbor_allgather, (SEND, RECV, COMM), (sbuf, scount, stype, rbuf, rcount, rtype, comm),
       ANY_SIZE, .layouts = {REPEATED(sbuf, scount, stype), EVEN(rbuf, rcount, rtype)})

DEFINE(neighbor_allgatherv, (SEND, RECV_V, COMM),
       (sbuf, scount, stype, rbuf, rcounts, rdisps, rtype, comm), ANY_SIZE,
       .layouts = {REPEATED(sbuf, scount, stype), UNEVEN(rbuf, rcounts, rdisps, rtype)})

DEFINE(neighbor_alltoall, (SEND, RECV, COMM), (sbuf, scount, stype, rbuf, rcount, rtype, comm),
       ANY_SIZE, .layouts = {EVEN(sbuf, scount, stype), EVEN(rbuf, rcount, rtype)})

DEFINE(neighbor_alltoallv, (SEND_V, RECV_V, COMM),
       (sbuf, scounts, sdisps, stype, rbuf, rcounts, rdisps, rtype, comm), ANY_SIZE,
       .layouts = {UNEVEN(sbuf, scounts, sdisps, stype), UNEVEN(rbuf, rcounts, rdisps, rtype)})

DEFINE(neighbor_alltoallw,
       (SEND_W(torus_wide_displacements_t), RECV_W(torus_wide_displacements_t), COMM),
       (sbuf, scounts, sdisps, stypes, rbuf, rcounts, rdisps, rtypes, comm), ANY_SIZE,
       .layouts = {WIDE(sbuf, scounts, sdisps, stypes), WIDE(rbuf, rcounts, rdisps, rtypes)})

/*
 * The fallback may get a blocking reduction, and would overwrite input that it has yet to read. It
 * gets most small ones, so screen_NAME() passes those on first.
 */
#define DEFINE_UNALIASED(name, parameters, arguments, inputs)                                      \
    static NOINLINE int unalias_##name(LIST parameters, mca_coll_base_module_t *base)              \
    {                                                                                              \
        const size_t bytes = overlapping_bytes(sbuf, rbuf, (size_t) count * (inputs), count, type, op);\
        void *copy = 0 == bytes ? NULL : malloc(bytes);                                            \
                                                                                                   \
        sbuf = NULL == copy ? sbuf : memcpy(copy, sbuf, bytes);                                    \
        const int code = flat_##name(LIST arguments, base);                                        \
        free(copy);                                                                                \
        return code;                                                                               \
    }                                                                                              \
                                                                                                   \
    static int screen_##name(LIST parameters, mca_coll_base_module_t *base)                        \
    {                                                                                              \
        torus_module_t *module = (torus_module_t *) base;                                          \
        const torus_collective_t id = TORUS_COLL_##name;                                           \
        const size_t bytes = REDUCED_BYTES;                                                        \
                                                                                                   \
        if (0 != overlapping_bytes(sbuf, rbuf, (size_t) count * (inputs), count, type, op)) {      \
            return unalias_##name(LIST arguments, base);                                           \
        }                                                                                          \
        if (!skips_torus(module, id, TORUS_BLOCKING, bytes) || NULL != module->below_han) {        \
            return flat_##name(LIST arguments, base);                                              \
        }                                                                                          \
        base = module->previous[TORUS_BLOCKING][id];                                               \
        pass_tags(module, TORUS_BLOCKING, bytes, module->blocking_tags);                           \
        return TORUS_SAVED(module->saved, base, name)(LIST arguments, base);                       \
    }

DEFINE_UNALIASED(allreduce, (const void *sbuf, void *rbuf, torus_count_t count, REDUCTION, COMM),
                 (sbuf, rbuf, count, type, op, comm), 1)
DEFINE_UNALIASED(reduce, (const void *sbuf, void *rbuf, torus_count_t count, REDUCTION, int root, COMM),
                 (sbuf, rbuf, count, type, op, root, comm), 1)
DEFINE_UNALIASED(reduce_scatter_block, (const void *sbuf, void *rbuf, torus_count_t count, REDUCTION, COMM),
                 (sbuf, rbuf, count, type, op, comm), (size_t) ompi_comm_size(comm))

#define INSTALL_UNALIASED(name)                                                                    \
    module->super.coll_##name = NULL == slots->coll_##name ? NULL : screen_##name;

/* A slot that was empty stays so, and Open MPI then says which component is lacking. */
#define INSTALL_FORM(function, name, FORM)                                                         \
    module->previous[FORM][TORUS_COLL_##name] = slots->coll_##function##_module;                   \
    module->super.coll_##function = NULL == slots->coll_##function ? NULL : enter_##function;

#define INSTALL(name, pattern, varies)                                                             \
    INSTALL_FORM(name, name, TORUS_BLOCKING)                                                       \
    if (torus_may_run_flat(TORUS_COLL_##name) && NULL != slots->coll_##name) {                     \
        module->super.coll_##name = flat_##name;                                                   \
    }                                                                                              \
    INSTALL_FORM(i##name, name, TORUS_NONBLOCKING)                                                 \
    INSTALL_FORM(name##_init, name, TORUS_PERSISTENT)

#define INSTALL_METERED(name, pattern, varies)                                                     \
    module->meter->own.coll_##name = module->super.coll_##name;                                    \
    module->super.coll_##name = NULL == module->super.coll_##name ? NULL : metered_##name;
// clang-format on

void torus_entry_install(torus_module_t *module, const mca_coll_base_comm_coll_t *slots)
{
    TORUS_FOR_EACH_COLLECTIVE(INSTALL)
    INSTALL_UNALIASED(allreduce)
    INSTALL_UNALIASED(reduce)
    INSTALL_UNALIASED(reduce_scatter_block)
}

void torus_entry_install_meter(torus_module_t *module)
{
    TORUS_FOR_EACH_COLLECTIVE(INSTALL_METERED)
}
