/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_module.h"

#include <limits.h>

#include "opal/runtime/opal_progress.h"

#include "coll_torus_log.h"
#include "coll_torus_params.h"
#include "coll_torus_pml.h"
#include "coll_torus_reasons.h"
#include "coll_torus_segment.h"
#include "coll_torus_transport.h"
#include "runtime/dispatch.h"
#include "runtime/stand_in.h"
#include "topology/siblings.h"

static void module_construct(torus_module_t *module)
{
    memset(&module->comm, 0, sizeof(*module) - offsetof(torus_module_t, comm));
}

/* Neighbouring slots mostly have one owner, and one reference serves for all of them. */
static void hold_previous_modules(const torus_module_t *module, bool hold)
{
    const mca_coll_base_module_t *last = NULL;

    for (int form = 0; form < TORUS_FORM_COUNT; ++form) {
        for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
            mca_coll_base_module_t *owner = module->previous[form][collective];

            if (NULL == owner || last == owner) {
                continue;
            }
            last = owner;
            if (hold) {
                OBJ_RETAIN(owner);
            } else {
                OBJ_RELEASE(owner);
            }
        }
    }
}

static void module_destruct(torus_module_t *module)
{
    /* Open MPI disables only the modules that have a slot. */
    if (NULL != module->super.coll_module_disable) {
        module->super.coll_module_disable(&module->super, module->comm);
    }
    hold_previous_modules(module, false);
    free(module->below_han);
    free(module->meter);
    if (NULL != module->team) {
        torus_stand_ins_destroy(&module->state);
        torus_comm_destroy(&module->state);
        torus_team_release(module->team);
    }
}

static OBJ_CLASS_INSTANCE(torus_module_t, mca_coll_base_module_t, module_construct,
                          module_destruct);

static int verbosity_of(ompi_communicator_t *comm)
{
    return 0 == ompi_comm_rank(comm) && MPI_COMM_SELF != comm ? torus_parameters.verbose : 0;
}

static torus_module_t *decline(ompi_communicator_t *comm, const char *reason)
{
    if (verbosity_of(comm) > 0) {
        torus_log("communicator %u: declined: %s", torus_comm_number(comm), reason);
    }
    return NULL;
}

/* With MPI Sessions there may be no world. Then the largest communicator so far stands for it. */
static bool stands_for_job(ompi_communicator_t *comm)
{
    static atomic_int largest;
    const int size = MPI_COMM_WORLD == comm ? INT_MAX : ompi_comm_size(comm);

    if (OMPI_COMM_IS_INTER(comm) || size <= largest || 1 == size) {
        return false;
    }
    largest = size;
    return true;
}

static bool start_job(ompi_communicator_t *world)
{
    if (!torus_info_takes_part(torus_modex_own())
        || !ompi_group_have_remote_peers(world->c_local_group)) {
        return true;
    }
    /* Open MPI 4 applies mpi_yield_when_idle only later, and ranks may be sharing processors. */
    const bool yields = opal_progress_set_yield_when_idle(true);
    const bool is_started =
        torus_modex_share(world, torus_info_takes_part) && torus_segment_open(world);

    opal_progress_set_yield_when_idle(yields);
    return is_started;
}

torus_module_t *torus_module_create(ompi_communicator_t *comm)
{
    if (torus_parameters.shared.priority < 0) {
        return NULL;
    }
    const torus_settings_t *settings = torus_current_settings();

    if (NULL == settings || (MPI_COMM_WORLD == comm && !start_job(comm))) {
        torus_abort_undecided(comm);
        return NULL;
    }
    if (stands_for_job(comm)) {
        torus_report_on_job(comm, settings);
    }
    /* MPI_Init has just chosen the world's modules. */
    if (MPI_COMM_SELF == comm && NULL != MPI_COMM_WORLD->c_coll) {
        torus_report_rival(MPI_COMM_WORLD, settings);
    }
    if (OMPI_COMM_IS_INTER(comm) || 1 == ompi_comm_size(comm)) {
        return decline(comm, OMPI_COMM_IS_INTER(comm) ? "it is an intercommunicator"
                                                      : "it has only one rank");
    }
    torus_module_t *module = torus_segment_admit(comm) ? OBJ_NEW(torus_module_t) : NULL;

    if (NULL == module) {
        torus_abort_undecided(comm);
        return NULL;
    }
    torus_clear_unused_assertions(comm);
    module->comm = comm;
    module->settings = settings;
    return module;
}

void torus_module_enabled(torus_module_t *module)
{
    hold_previous_modules(module, true);
    torus_team_warm_up(module->comm, module->settings, module->linear_fallbacks);
    if (verbosity_of(module->comm) > 0) {
        torus_team_describe(module->comm, module->settings);
    }
}

void torus_module_hold(torus_module_t *module, bool hold)
{
    ompi_communicator_t *comm = module->comm;

    if (hold) {
        OBJ_RETAIN(module);
        OBJ_RETAIN(comm);
    } else {
        OBJ_RELEASE(module);
        OBJ_RELEASE(comm);
    }
}

static const torus_fallback_limits_t *join_team(torus_module_t *module,
                                                const torus_host_ops_t *host)
{
    static torus_fallback_limits_t all_calls;
    ompi_communicator_t *comm = module->comm;

    if (!torus_team_acquire(comm, module->settings, module->linear_fallbacks, &module->team)) {
        torus_abort_undecided(comm);
    }
    if (NULL == module->team) {
        for (int form = 0; form < TORUS_FORM_COUNT; ++form) {
            for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
                all_calls.max_bytes[form][collective] = SIZE_MAX;
            }
        }
        return &all_calls;
    }
    if (NULL != module->team->inbox_of) {
        module->route =
            (torus_mail_route_t){.mailbox = torus_segment_mailbox(),
                                 .comm = torus_comm_number(comm),
                                 .rank = ompi_comm_rank(comm),
                                 .inbox_of = module->team->inbox_of,
                                 .max_bytes = module->team->settings.transport.local_eager_limit,
                                 .carrier = &torus_pml_carrier,
                                 .context = comm};
    }
    module->state = (torus_comm_t){.team = &module->team->core,
                                   .host = host,
                                   .context = module,
                                   .verbosity = verbosity_of(comm),
                                   .has_mailbox = module->team->mails_whole_host};

    const int32_t siblings =
        module->state.verbosity > 0 ? torus_max_siblings(module->team->placement) : 0;
    if (0 != siblings) {
        torus_log("communicator %u: shares its links with up to %d other group%s",
                  torus_comm_number(comm), siblings, 1 == siblings ? "" : "s");
    }
    return &module->team->core.table.fallback;
}

/* The progress loop may make a communicator's first collective, for MPI_Comm_idup. */
const torus_fallback_limits_t *torus_module_limits(torus_module_t *module,
                                                   const torus_host_ops_t *host)
{
    static opal_mutex_t lock = OPAL_MUTEX_STATIC_INIT;

    if (NULL == module->limits) {
        OPAL_THREAD_LOCK(&lock);
        if (NULL == module->limits) {
            module->limits = join_team(module, host);
        }
        OPAL_THREAD_UNLOCK(&lock);
    }
    return module->limits;
}
