/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_module.h"

#include <limits.h>
#include <stdatomic.h>
#include <strings.h>

#include "ompi/mca/pml/base/base.h"
#include "ompi/runtime/mpiruntime.h"

#include "coll_torus_cartesian.h"
#include "coll_torus_entry.h"
#include "coll_torus_policy.h"
#include "coll_torus_report.h"
#include "coll_torus_survey.h"
#include "topology/siblings.h"

static void module_construct(torus_module_t *module)
{
    memset(&module->comm, 0, sizeof(*module) - offsetof(torus_module_t, comm));
    OBJ_CONSTRUCT(&module->lock, opal_mutex_t);
}

/* Neighbouring slots mostly have one owner, and one reference serves for all of them. */
static void hold_modules_below(const torus_module_t *module, bool hold)
{
    const mca_coll_base_module_t *previous = NULL;

    for (int form = 0; form < TORUS_FORM_COUNT; ++form) {
        for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
            mca_coll_base_module_t *owner = module->below[form][collective].module;

            if (NULL == owner || previous == owner) {
                continue;
            }
            previous = owner;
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
    hold_modules_below(module, false);
    if (NULL != module->team) {
        torus_multicast_leave(&module->team->multicast);
        torus_plans_clear(&module->team->plans);
        torus_lessons_clear(&module->team->lessons);
        torus_patterns_clear(&module->team->patterns);
        torus_placement_free(module->team->placement);
        free(module->team->grid);
        free(module->team);
    }
    OBJ_DESTRUCT(&module->lock);
}

static OBJ_CLASS_INSTANCE(torus_module_t, mca_coll_base_module_t, module_construct,
                          module_destruct);

static bool is_verbose(ompi_communicator_t *comm)
{
    return torus_parameters.verbose > 0 && 0 == ompi_comm_rank(comm) && MPI_COMM_SELF != comm;
}

static void say_declined(ompi_communicator_t *comm, const char *reason)
{
    if (is_verbose(comm)) {
        torus_say("communicator %u: declined: %s", torus_comm_number(comm), reason);
    }
}

/* Why torus cannot serve them, or NULL. Every rank reads the same records. */
static const char *obstacle_among(const torus_survey_t *survey)
{
    if (!survey->agrees) {
        return TORUS_DISAGREEMENT;
    }
    for (int rank = 0; rank < survey->size; ++rank) {
        if (torus_record_has(survey->records[rank], TORUS_FIELD_OBSTACLE)) {
            return survey->records[rank]->fields[TORUS_FIELD_OBSTACLE];
        }
    }
    return NULL;
}

/* Why they have no need of it, or NULL. */
static const char *lack_of_need(const torus_survey_t *survey)
{
    const torus_record_t **records = survey->records;
    bool tcp = 0 == strcmp("ob1", mca_pml_base_selected_component.pmlm_version.mca_component_name);
    bool one_host = true;

    for (int rank = 0; rank < survey->size; ++rank) {
        tcp &= torus_record_says(records[rank], TORUS_FLAG_TCP);
        one_host &= 0
                    == strcasecmp(records[0]->fields[TORUS_FIELD_HOST],
                                  records[rank]->fields[TORUS_FIELD_HOST]);
    }
    if (one_host) {
        return "all ranks are on one host";
    }
    return tcp ? NULL : "its traffic does not go over TCP";
}

static bool form_team(torus_module_t *module, const torus_survey_t *survey)
{
    const int size = survey->size;
    torus_team_t *team = calloc(1, sizeof(*team) + (size_t) size * sizeof(*team->unconfirmed));

    if (NULL == team || TORUS_OK != torus_survey_place(survey, &team->placement)) {
        free(team);
        return false;
    }
    team->rules = torus_survey_rules(survey);
    module->team = team;
    if (is_verbose(module->comm)) {
        const int32_t hosts = team->placement->host_count;
        const int32_t switches = team->placement->node_count - hosts;

        torus_say("communicator %u: %d ranks on %d host%s under %d switch%s, from %s",
                  torus_comm_number(module->comm), size, hosts, 1 == hosts ? "" : "s", switches,
                  1 == switches ? "" : "es", torus_survey_source(survey));
    }
    return true;
}

static bool spans_jobs(ompi_group_t *group)
{
    for (int rank = 0; rank < ompi_group_size(group); ++rank) {
        if (OPAL_PROC_MY_NAME.jobid != ompi_group_get_proc_name(group, rank).jobid) {
            return true;
        }
    }
    return false;
}

/* Finds out whether torus serves the communicator. Returns false if that failed. */
static bool take_survey(torus_module_t *module)
{
    ompi_communicator_t *comm = module->comm;
    torus_survey_t survey;

    if (!torus_survey_begin(&survey, comm->c_local_group)) {
        return false;
    }
    /* Each job has reported on its own hosts, but none on how they fit another job's. */
    if (!survey.agrees && spans_jobs(survey.group)) {
        torus_report_problems(comm);
    }
    const char *reason = obstacle_among(&survey);
    if (NULL == reason && !module->settings.force) {
        reason = lack_of_need(&survey);
        module->is_needless = NULL != reason;
    }
    if (NULL != reason) {
        say_declined(comm, reason);
    }
    module->surveyed = NULL != reason || form_team(module, &survey);
    torus_survey_end(&survey);
    return module->surveyed;
}

/* For a communicator that was found needless, and so has no obstacle. */
static bool form_team_anyway(torus_module_t *module)
{
    torus_survey_t survey;

    if (!torus_survey_begin(&survey, module->comm->c_local_group)) {
        return false;
    }
    const bool is_formed = form_team(module, &survey);
    torus_survey_end(&survey);
    return is_formed;
}

/* Takes in the communicator's own topology, if it has one. Returns false if that failed. */
static bool settle_team(torus_module_t *module)
{
    torus_team_t *team = module->team;

    if (NULL == team || team->is_settled) {
        return true;
    }
    team->is_settled =
        torus_cartesian_adopt(module->comm, team->placement, &team->grid, &team->siblings);
    const int32_t siblings = torus_most_siblings(team->placement);
    if (0 != siblings && is_verbose(module->comm)) {
        torus_say("communicator %u: shares its links with up to %d other sub-grid%s",
                  torus_comm_number(module->comm), siblings, 1 == siblings ? "" : "s");
    }
    return team->is_settled;
}

/* Stock swaps the blocks of neighbours that are one rank, so those calls are never needless. */
static bool prepare_for(torus_module_t *module, torus_collective_t collective)
{
    if (!module->surveyed && !take_survey(module)) {
        return false;
    }
    if (module->is_needless && NULL == module->team
        && TORUS_NEIGHBOURS == torus_collectives[collective].pattern
        && torus_cartesian_has_twins(module->comm) && !form_team_anyway(module)) {
        return false;
    }
    return settle_team(module);
}

const torus_policy_t *torus_module_policy(torus_module_t *module, torus_collective_t collective)
{
    torus_policy_t *policy = &module->policies[collective];

    OPAL_THREAD_LOCK(&module->lock);
    if (!policy->known && prepare_for(module, collective)) {
        *policy = torus_policy_decide(module, collective);
        for (int form = 0; form < TORUS_FORM_COUNT && policy->known; ++form) {
            module->shortcut[form][collective] = policy->hand_on[form];
        }
    }
    const bool known = policy->known;
    OPAL_THREAD_UNLOCK(&module->lock);
    return known ? policy : NULL;
}

static int module_enable(mca_coll_base_module_t *base, ompi_communicator_t *comm)
{
    torus_module_t *module = (torus_module_t *) base;

    torus_entry_install(module);
    hold_modules_below(module, true);
    if (is_verbose(comm)) {
        take_survey(module);
    }
    return OMPI_SUCCESS;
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

mca_coll_base_module_t *torus_module_query(ompi_communicator_t *comm, int *priority)
{
    if (torus_parameters.shared.priority < 0) {
        say_declined(comm, "coll_torus_priority is negative");
        return NULL;
    }
    if (stands_for_job(comm)) {
        torus_report_problems(comm);
    }
    if (OMPI_COMM_IS_INTER(comm) || 1 == ompi_comm_size(comm)) {
        say_declined(comm, OMPI_COMM_IS_INTER(comm) ? "it is an intercommunicator"
                                                    : "it has only one rank");
        return NULL;
    }
    torus_module_t *module = OBJ_NEW(torus_module_t);
    if (NULL == module) {
        /* Going on without torus would leave this rank out of the others' schedules. */
        torus_say("out of memory");
        ompi_mpi_abort(comm, MPI_ERR_NO_MEM);
        return NULL;
    }
    module->comm = comm;
    module->super.coll_module_enable = module_enable;
    torus_settings_read(&module->settings);
    *priority = module->settings.priority;
    return &module->super;
}
