/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The functions that Open MPI calls. Each only describes its call, or hands it on. */

#include "coll_torus_entry.h"

#include "ompi/mca/coll/base/coll_base_util.h"

#include "coll_torus_call.h"
#include "coll_torus_request.h"
#include "coll_torus_stats.h"

static bool hands_on(const torus_module_t *module, const torus_policy_t *policy,
                     const torus_arguments_t *arguments)
{
    const size_t limit = policy->hand_on[arguments->form];

    /* An empty call stays here: some of its ranks may have returned early, and others not. */
    return SIZE_MAX == limit || (0 != arguments->bytes && arguments->bytes <= limit)
           || torus_messages_may_overtake(module->comm);
}

/* Returns false if the call is to be handed on. Not inlined, to keep the shortcut short. */
static __attribute__((noinline)) bool take(torus_module_t *module,
                                           const torus_arguments_t *arguments,
                                           ompi_request_t **request, int *status,
                                           torus_lesson_t **trial)
{
    const torus_policy_t *policy = torus_module_policy(module, arguments->collective);
    bool is_taken = true;

    if (NULL == policy) {
        *status = MPI_ERR_NO_MEM;
    } else if (hands_on(module, policy, arguments)) {
        is_taken = false;
    } else if (TORUS_BLOCKING == arguments->form) {
        is_taken = torus_call_run(module, arguments, status, trial);
    } else {
        *status = torus_request_create(module, arguments, request);
    }
    if (!is_taken && torus_stats_are_wanted()) {
        torus_stats_count(arguments->collective, arguments->form, NULL,
                          torus_arguments_volume(arguments, module->comm));
    }
    return is_taken;
}

/*
 * When han gives up on a communicator, it repeats the call through the communicator's slot, which
 * is torus's. That call has to pass han by, or it would go round for ever. So does one that torus
 * itself chose to hand on: han overruns the buffers of a large reduction.
 */
static const torus_slot_t *go_below(torus_module_t *module, torus_collective_t collective)
{
    const bool is_own_choice = SIZE_MAX != module->shortcut[TORUS_BLOCKING][collective];

    if (NULL != module->below_han[collective].entry
        && (0 != module->depth[collective]++ || is_own_choice)) {
        return &module->below_han[collective];
    }
    return &module->below[TORUS_BLOCKING][collective];
}

static void come_back(torus_module_t *module, torus_collective_t collective, torus_lesson_t *trial)
{
    module->depth[collective] -= NULL != module->below_han[collective].entry;
    if (NULL != trial) {
        torus_lesson_stop_clock(trial);
    }
}

// clang-format off
#define LIST(...) __VA_ARGS__

#define CALL(slot, function, arguments)                                                            \
    ((__typeof__(module->super.coll_##function)) (slot)->entry)(LIST arguments, (slot)->module)

#define DEFINE_FORM(function, name, FORM, parameters, arguments, request, size, ...)               \
    static int enter_##function(LIST parameters, mca_coll_base_module_t *base)                     \
    {                                                                                              \
        torus_module_t *module = (torus_module_t *) base;                                          \
        const torus_collective_t id = TORUS_COLL_##name;                                           \
        const size_t block_bytes = (size);                                                         \
        torus_lesson_t *trial = NULL;                                                              \
        int status;                                                                                \
                                                                                                   \
        if (block_bytes - 1 >= module->shortcut[FORM][id] || torus_stats_are_wanted()) {           \
            const torus_arguments_t call = {                                                       \
                .collective = id, .form = (FORM), .bytes = block_bytes, __VA_ARGS__};              \
                                                                                                   \
            if (take(module, &call, request, &status, &trial)) {                                   \
                return status;                                                                     \
            }                                                                                      \
        }                                                                                          \
        if (TORUS_BLOCKING != (FORM) || (NULL == trial && NULL == module->below_han[id].entry)) {  \
            return CALL(&module->below[FORM][id], function, arguments);                            \
        }                                                                                          \
        const torus_slot_t *below = go_below(module, id);                                          \
        status = CALL(below, function, arguments);                                                 \
        come_back(module, id, trial);                                                              \
        return status;                                                                             \
    }

/* `size` is that of a block, and the rest are fields of torus_arguments_t. */
#define DEFINE(name, parameters, arguments, size, ...)                                             \
    DEFINE_FORM(name, name, TORUS_BLOCKING, parameters, arguments, NULL, size, __VA_ARGS__)        \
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

#define SENT_BYTES \
    (MPI_IN_PLACE == sbuf ? torus_typed_bytes(rcount, rtype) : torus_typed_bytes(scount, stype))
#define REDUCED_BYTES \
    (ompi_datatype_is_predefined(type) ? torus_typed_bytes(count, type) : TORUS_NOT_BY_SIZE)
#define RECEIVED_BYTES \
    (MPI_IN_PLACE == rbuf ? torus_typed_bytes(scount, stype) : torus_typed_bytes(rcount, rtype))

DEFINE(allgather, (SEND, RECV, COMM), (sbuf, scount, stype, rbuf, rcount, rtype, comm),
       SENT_BYTES, .layouts = {EVEN(sbuf, scount, stype), EVEN(rbuf, rcount, rtype)})

DEFINE(allgatherv, (SEND, RECV_V, COMM), (sbuf, scount, stype, rbuf, rcounts, rdisps, rtype, comm),
       TORUS_NOT_BY_SIZE, .layouts = {EVEN(sbuf, scount, stype), UNEVEN(rbuf, rcounts, rdisps, rtype)})

DEFINE(allreduce, (const void *sbuf, void *rbuf, torus_count_t count, REDUCTION, COMM),
       (sbuf, rbuf, count, type, op, comm), REDUCED_BYTES,
       .layouts = {EVEN(sbuf, count, type), EVEN(rbuf, count, type)}, .op = op)

DEFINE(alltoall, (SEND, RECV, COMM), (sbuf, scount, stype, rbuf, rcount, rtype, comm),
       SENT_BYTES, .layouts = {EVEN(sbuf, scount, stype), EVEN(rbuf, rcount, rtype)})

DEFINE(alltoallv, (SEND_V, RECV_V, COMM),
       (sbuf, scounts, sdisps, stype, rbuf, rcounts, rdisps, rtype, comm), TORUS_NOT_BY_SIZE,
       .layouts = {UNEVEN(sbuf, scounts, sdisps, stype), UNEVEN(rbuf, rcounts, rdisps, rtype)})

DEFINE(alltoallw,
       (SEND_W(torus_displacements_t), RECV_W(torus_displacements_t), COMM),
       (sbuf, scounts, sdisps, stypes, rbuf, rcounts, rdisps, rtypes, comm), TORUS_NOT_BY_SIZE,
       .layouts = {TYPED(sbuf, scounts, sdisps, stypes), TYPED(rbuf, rcounts, rdisps, rtypes)})

DEFINE(barrier, (COMM), (comm), 1, .root = 0)

DEFINE(bcast, (RECV, int root, COMM), (rbuf, rcount, rtype, root, comm),
       torus_typed_bytes(rcount, rtype), .layouts[TORUS_OUTPUT] = EVEN(rbuf, rcount, rtype),
       .root = root)

DEFINE(gather, (SEND, RECV, int root, COMM), (sbuf, scount, stype, rbuf, rcount, rtype, root, comm),
       SENT_BYTES, .layouts = {EVEN(sbuf, scount, stype), EVEN(rbuf, rcount, rtype)}, .root = root)

DEFINE(gatherv, (SEND, RECV_V, int root, COMM),
       (sbuf, scount, stype, rbuf, rcounts, rdisps, rtype, root, comm), TORUS_NOT_BY_SIZE,
       .layouts = {EVEN(sbuf, scount, stype), UNEVEN(rbuf, rcounts, rdisps, rtype)}, .root = root)

DEFINE(reduce, (const void *sbuf, void *rbuf, torus_count_t count, REDUCTION, int root, COMM),
       (sbuf, rbuf, count, type, op, root, comm), REDUCED_BYTES,
       .layouts = {EVEN(sbuf, count, type), EVEN(rbuf, count, type)}, .op = op, .root = root)

DEFINE(reduce_scatter, (const void *sbuf, void *rbuf, torus_counts_t counts, REDUCTION, COMM),
       (sbuf, rbuf, counts, type, op, comm), TORUS_NOT_BY_SIZE,
       .layouts = {UNEVEN(sbuf, counts, NULL, type), EVEN(rbuf, counts[ompi_comm_rank(comm)], type)},
       .op = op)

DEFINE(reduce_scatter_block, (const void *sbuf, void *rbuf, torus_count_t count, REDUCTION, COMM),
       (sbuf, rbuf, count, type, op, comm), REDUCED_BYTES,
       .layouts = {EVEN(sbuf, count, type), EVEN(rbuf, count, type)}, .op = op)

DEFINE(scatter, (SEND, RECV, int root, COMM), (sbuf, scount, stype, rbuf, rcount, rtype, root, comm),
       RECEIVED_BYTES, .layouts = {EVEN(sbuf, scount, stype), EVEN(rbuf, rcount, rtype)},
       .root = root)

DEFINE(scatterv, (SEND_V, RECV, int root, COMM),
       (sbuf, scounts, sdisps, stype, rbuf, rcount, rtype, root, comm), TORUS_NOT_BY_SIZE,
       .layouts = {UNEVEN(sbuf, scounts, sdisps, stype), EVEN(rbuf, rcount, rtype)}, .root = root)

DEFINE(neighbor_allgather, (SEND, RECV, COMM), (sbuf, scount, stype, rbuf, rcount, rtype, comm),
       TORUS_NOT_BY_SIZE, .layouts = {REPEATED(sbuf, scount, stype), EVEN(rbuf, rcount, rtype)})

DEFINE(neighbor_allgatherv, (SEND, RECV_V, COMM),
       (sbuf, scount, stype, rbuf, rcounts, rdisps, rtype, comm), TORUS_NOT_BY_SIZE,
       .layouts = {REPEATED(sbuf, scount, stype), UNEVEN(rbuf, rcounts, rdisps, rtype)})

DEFINE(neighbor_alltoall, (SEND, RECV, COMM), (sbuf, scount, stype, rbuf, rcount, rtype, comm),
       TORUS_NOT_BY_SIZE, .layouts = {EVEN(sbuf, scount, stype), EVEN(rbuf, rcount, rtype)})

DEFINE(neighbor_alltoallv, (SEND_V, RECV_V, COMM),
       (sbuf, scounts, sdisps, stype, rbuf, rcounts, rdisps, rtype, comm), TORUS_NOT_BY_SIZE,
       .layouts = {UNEVEN(sbuf, scounts, sdisps, stype), UNEVEN(rbuf, rcounts, rdisps, rtype)})

DEFINE(neighbor_alltoallw,
       (SEND_W(const MPI_Aint *), RECV_W(const MPI_Aint *), COMM),
       (sbuf, scounts, sdisps, stypes, rbuf, rcounts, rdisps, rtypes, comm), TORUS_NOT_BY_SIZE,
       .layouts = {WIDE(sbuf, scounts, sdisps, stypes), WIDE(rbuf, rcounts, rdisps, rtypes)})

/* A slot with nothing below stays empty, and Open MPI then says which component is lacking. */
#define INSTALL_FORM(function, name, FORM)                                                         \
    module->below[FORM][TORUS_COLL_##name] =                                                       \
        (torus_slot_t){(void (*)(void)) slots->coll_##function, slots->coll_##function##_module};  \
    module->super.coll_##function = NULL == slots->coll_##function ? NULL : enter_##function;

#define INSTALL(name, pattern, varies)                                                             \
    INSTALL_FORM(name, name, TORUS_BLOCKING)                                                       \
    INSTALL_FORM(i##name, name, TORUS_NONBLOCKING)                                                 \
    INSTALL_FORM(name##_init, name, TORUS_PERSISTENT)

#define NOTE_BELOW_HAN(name, pattern, varies)                                                      \
    if (NULL != lower->coll_##name && han == slots->coll_##name##_module) {                        \
        module->below_han[TORUS_COLL_##name] =                                                     \
            (torus_slot_t){(void (*)(void)) lower->coll_##name, lower};                            \
    }
// clang-format on

/* NULL unless the component is enabled below torus. */
static const mca_coll_base_module_t *module_named(const mca_coll_base_comm_coll_t *slots,
                                                  const char *name)
{
    mca_coll_base_avail_coll_t *enabled;

    OPAL_LIST_FOREACH (enabled, slots->module_list, mca_coll_base_avail_coll_t) {
        if (0 == strcmp(name, enabled->ac_component_name)) {
            return enabled->ac_module;
        }
    }
    return NULL;
}

void torus_entry_install(torus_module_t *module)
{
    const mca_coll_base_comm_coll_t *slots = module->comm->c_coll;
    const mca_coll_base_module_t *han = module_named(slots, "han");
    mca_coll_base_avail_coll_t *enabled;

    TORUS_FOR_EACH_COLLECTIVE(INSTALL)
    module->basic = module_named(slots, "basic");
    /* The list goes up by priority. han keeps these modules alive. */
    OPAL_LIST_FOREACH (enabled, slots->module_list, mca_coll_base_avail_coll_t) {
        mca_coll_base_module_t *lower = enabled->ac_module;

        if (NULL == han || han == lower) {
            break;
        }
        TORUS_FOR_EACH_COLLECTIVE(NOTE_BELOW_HAN)
    }
}
