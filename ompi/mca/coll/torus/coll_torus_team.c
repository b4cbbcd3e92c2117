/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_team.h"

#include <strings.h>

#include <float.h>

#include "ompi/mca/topo/base/base.h"
#include "opal/class/opal_hash_table.h"

#include "base/arithmetic.h"
#include "coll_torus_config.h"
#include "coll_torus_log.h"
#include "coll_torus_params.h"
#include "coll_torus_reasons.h"
#include "coll_torus_segment.h"
#include "coll_torus_transport.h"
#include "runtime/scratch.h"
#include "runtime/warm_up.h"
#include "topology/siblings.h"

#define FIRST_TABLE_SIZE 32

/* So that a loop that splits, calls and frees does not plan anew each time. */
#define KEPT_TEAMS 8

/* Warming up takes about 15 microseconds a rank. A larger job leaves it all to its calls. */
#define MAX_WARMED_RANKS 128

static opal_hash_table_t *teams;
static torus_shared_team_t *kept[KEPT_TEAMS];
static unsigned teams_made;
static opal_mutex_t teams_lock = OPAL_MUTEX_STATIC_INIT;

/* The whole job, placed when the first team needs it. It is under teams_lock. */
static struct {
    bool is_known;
    bool is_addressed;
    torus_placement_t *placement; /* NULL if its ranks disagree */
    torus_job_t learnt;           /* which the core looks after */
} job;

static const mca_topo_base_comm_cart_t *cart_of(const ompi_communicator_t *comm)
{
    return OMPI_COMM_IS_CART(comm) ? comm->c_topo->mtc.cart : NULL;
}

/* Where a rank's two neighbours in a dimension are one, the fallback swaps their blocks. */
static bool has_duplicate_neighbour(const ompi_communicator_t *comm)
{
    const mca_topo_base_comm_cart_t *cart = cart_of(comm);

    for (int i = 0; NULL != cart && i < cart->ndims; ++i) {
        if (cart->periods[i] && cart->dims[i] <= 2) {
            return true;
        }
    }
    return false;
}

static const char *reason_not_to_place(const torus_agreement_t *agreement)
{
    if (!agreement->agrees) {
        return TORUS_DISAGREEMENT;
    }
    for (int rank = 0; rank < agreement->size; ++rank) {
        if (!torus_info_has(agreement->infos[rank], TORUS_FIELD_GRIDS)) {
            return "mca_topo_torus.so is missing or excluded on some of its hosts";
        }
    }
    for (int rank = 0; rank < agreement->size; ++rank) {
        if (!torus_infos_match(agreement->infos[0], agreement->infos[rank], TORUS_FIELD_GRIDS)) {
            return "its hosts differ in their topo_torus_ settings";
        }
    }
    return NULL;
}

int torus_place_grid(ompi_group_t *group, torus_placement_t **placement, const char **reason)
{
    torus_agreement_t agreement;

    *placement = NULL;
    *reason = NULL;
    if (!torus_agreement_begin(&agreement, group)) {
        return OMPI_ERR_OUT_OF_RESOURCE;
    }
    *reason = reason_not_to_place(&agreement);
    const bool failed = NULL == *reason && TORUS_OK != torus_agreement_place(&agreement, placement);
    torus_agreement_end(&agreement);
    return failed ? OMPI_ERR_OUT_OF_RESOURCE : OMPI_SUCCESS;
}

/*
 * Whether every member can read the whole job's records. A process that began with a session cannot
 * tell that the others have any, and one without the shared table would have to fetch them all.
 */
static bool knows_job(const torus_agreement_t *agreement)
{
    for (int rank = 0; rank < agreement->size; ++rank) {
        if (!torus_info_says(agreement->infos[rank], TORUS_FLAG_WORLD)
            || !torus_info_takes_part(agreement->infos[rank])) {
            return false;
        }
    }
    return !torus_spans_jobs(agreement->group);
}

static bool place_job(void)
{
    torus_agreement_t agreement;

    if (!job.is_known && torus_agreement_begin(&agreement, MPI_COMM_WORLD->c_local_group)) {
        job.is_addressed = NULL != agreement.addressed;
        job.is_known =
            !agreement.agrees || TORUS_OK == torus_agreement_place(&agreement, &job.placement);
        torus_agreement_end(&agreement);
    }
    return job.is_known;
}

/* All that this depends on is in the records, so all members get the same shares. */
static bool share_with_siblings(const torus_agreement_t *agreement, torus_placement_t *placement,
                                int32_t *siblings)
{
    if (1 == placement->host_count || !knows_job(agreement)) {
        return true;
    }
    const int32_t count = torus_sibling_count(agreement->size, ompi_comm_size(MPI_COMM_WORLD));
    if (0 == count) {
        return true;
    }
    if (!place_job()) {
        return false;
    }
    if (NULL == job.placement || job.is_addressed != (NULL != agreement->addressed)) {
        return true;
    }
    int32_t *job_ranks = calloc((size_t) agreement->size, sizeof(*job_ranks));
    if (NULL == job_ranks) {
        return false;
    }
    for (int rank = 0; rank < agreement->size; ++rank) {
        job_ranks[rank] = (int32_t) ompi_group_get_proc_name(agreement->group, rank).vpid;
    }
    torus_share_links(placement, job.placement, job_ranks);
    free(job_ranks);
    *siblings = count;
    return true;
}

static torus_job_t *learnt_by_job(const torus_agreement_t *agreement)
{
    if (!knows_job(agreement)) {
        return NULL;
    }
    job.learnt.size = ompi_comm_size(MPI_COMM_WORLD);
    job.learnt.is_threaded = ompi_mpi_thread_multiple;
    return &job.learnt;
}

static bool find_inboxes(torus_shared_team_t *team, ompi_communicator_t *comm)
{
    if (!torus_comm_number_is_global(comm)) {
        return true;
    }
    int32_t *inbox_of = calloc((size_t) ompi_comm_size(comm), sizeof(*inbox_of));
    int32_t count = 0;

    if (NULL == inbox_of) {
        return false;
    }
    for (int rank = 0; rank < ompi_comm_size(comm); ++rank) {
        inbox_of[rank] =
            torus_segment_inbox_of(ompi_group_get_proc_name(comm->c_local_group, rank));
        count += TORUS_NONE != inbox_of[rank];
    }
    if (count > 1) {
        const int32_t host = torus_host_of(team->placement, ompi_comm_rank(comm));

        team->inbox_of = inbox_of;
        team->mails_whole_host = count == torus_host(team->placement, host)->ranks.count;
    } else {
        free(inbox_of);
    }
    return true;
}

static bool place_team(torus_shared_team_t *team, ompi_communicator_t *comm,
                       const torus_agreement_t *agreement, torus_team_config_t *config)
{
    const mca_topo_base_comm_cart_t *cart = cart_of(comm);

    if (TORUS_OK != torus_agreement_place(agreement, &team->placement)
        || (torus_settings_share_links(config->settings)
            && !share_with_siblings(agreement, team->placement, &config->siblings))
        || TORUS_OK != torus_agreement_rules(agreement, team->placement, &team->rules)) {
        return false;
    }
    if (NULL != cart && (!config->has_no_benefit || has_duplicate_neighbour(comm))) {
        team->grid = torus_grid_create(team->placement, cart->ndims, cart->dims, cart->periods);
        if (NULL == team->grid) {
            return false;
        }
    }
    config->placement = team->placement;
    config->grid = team->grid;
    config->rules = team->rules;
    return true;
}

/* Whether some calls need torus even where it makes none quicker. */
static bool is_needed_anyway(const ompi_communicator_t *comm, const torus_settings_t *settings)
{
    return settings->force || settings->reproducible || has_duplicate_neighbour(comm);
}

static bool set_up(torus_shared_team_t *team, ompi_communicator_t *comm,
                   torus_team_config_t *config)
{
    torus_agreement_t agreement;
    bool is_done = true;

    if (!torus_agreement_begin(&agreement, comm->c_local_group)) {
        return false;
    }
    /* Each job has reported on its own hosts, but none on how they fit another job's. */
    if (!agreement.agrees && torus_spans_jobs(agreement.group)) {
        torus_report_on_job(comm, config->settings);
    }
    config->has_no_benefit =
        !config->settings->force && NULL != torus_no_benefit(comm, &agreement, config->settings);
    if (NULL == torus_unsupported_reason(&agreement)
        && (!config->has_no_benefit || is_needed_anyway(comm, config->settings))) {
        is_done = place_team(team, comm, &agreement, config) && find_inboxes(team, comm);
        if (is_done) {
            team->settings = *config->settings;
            team->settings.transport = torus_transport_for(torus_all_use_tcp(&agreement));
            if (team->mails_whole_host) {
                team->settings.transport.local_eager_limit = team->settings.transport.letter_limit;
            }
            config->settings = &team->settings;
            torus_team_init(&team->core, config, ompi_comm_rank(comm));
            team->core.job = learnt_by_job(&agreement);
        }
    }
    torus_agreement_end(&agreement);
    return is_done;
}

static void destroy(torus_shared_team_t *team)
{
    torus_team_clear(&team->core);
    torus_placement_free(team->placement);
    free(team->grid);
    free(team->inbox_of);
    torus_rules_free(team->rules);
    OBJ_DESTRUCT(&team->lock);
    free(team);
}

static void release_locked(torus_shared_team_t *team)
{
    if (NULL != team && 0 == --team->users) {
        opal_hash_table_remove_value_ptr(teams, team->key, team->key_length);
        destroy(team);
    }
}

void torus_team_release(torus_shared_team_t *team)
{
    OPAL_THREAD_LOCK(&teams_lock);
    release_locked(team);
    OPAL_THREAD_UNLOCK(&teams_lock);
}

/* With no key to write to, it only counts. */
static size_t append(char *key, size_t length, const void *bytes, size_t count)
{
    if (NULL != key && 0 != count) {
        memcpy(key + length, bytes, count);
    }
    return length + count;
}

static size_t append_group(char *key, size_t length, ompi_group_t *group)
{
    const int size = ompi_group_size(group);

    length = append(key, length, &size, sizeof(size));
    for (int rank = 0; rank < size; ++rank) {
        const opal_process_name_t name = ompi_group_get_proc_name(group, rank);
        length = append(key, length, &name, sizeof(name));
    }
    return length;
}

/* The call that makes a row prints it, so the team must then not be one that has been warmed up. */
static bool prints_rows(void)
{
    return torus_parameters.verbose >= 2;
}

/* All that a team depends on. Returns its length. */
static size_t write_key(char *key, ompi_communicator_t *comm, const torus_team_config_t *config)
{
    const mca_topo_base_comm_cart_t *cart = cart_of(comm);
    const uintptr_t settings = (uintptr_t) config->settings;
    const bool traits[] = {prints_rows(), torus_comm_number_is_global(comm)};
    size_t length = append(key, 0, &settings, sizeof(settings));

    length = append(key, length, traits, sizeof(traits));
    length = append(key, length, &config->linear_fallbacks, sizeof(config->linear_fallbacks));
    length = append_group(key, length, comm->c_local_group);
    if (NULL != cart) {
        length = append(key, length, &cart->ndims, sizeof(cart->ndims));
        length = append(key, length, cart->dims, (size_t) cart->ndims * sizeof(int));
        length = append(key, length, cart->periods, (size_t) cart->ndims * sizeof(int));
    }
    return length;
}

static torus_shared_team_t *create(ompi_communicator_t *comm, torus_team_config_t *config,
                                   const char *key, size_t key_length)
{
    torus_shared_team_t *team = calloc(1, sizeof(*team) + key_length);

    if (NULL == team) {
        return NULL;
    }
    OBJ_CONSTRUCT(&team->lock, opal_mutex_t);
    team->key_length = append(team->key, 0, key, key_length);
    if (!set_up(team, comm, config)
        || OPAL_SUCCESS != opal_hash_table_set_value_ptr(teams, key, key_length, team)) {
        destroy(team);
        return NULL;
    }
    torus_shared_team_t **place = &kept[teams_made++ % KEPT_TEAMS];

    release_locked(*place);
    *place = team;
    team->users = 1;
    return team;
}

bool torus_team_acquire(ompi_communicator_t *comm, const torus_settings_t *settings,
                        uint32_t linear_fallbacks, torus_shared_team_t **team)
{
    torus_team_config_t config = {.settings = settings, .linear_fallbacks = linear_fallbacks};
    void *found = NULL;

    *team = NULL;
    if ('\0' != *torus_config_unsupported_reason()
        || (!is_needed_anyway(comm, settings) && NULL != torus_local_no_benefit(comm, settings))) {
        return true;
    }
    const size_t length = write_key(NULL, comm, &config);
    char *key = malloc(length);
    if (NULL == key) {
        return false;
    }
    write_key(key, comm, &config);
    OPAL_THREAD_LOCK(&teams_lock);
    torus_shared_team_t *shared =
        OPAL_SUCCESS == opal_hash_table_get_value_ptr(teams, key, length, &found)
            ? found
            : create(comm, &config, key, length);
    if (NULL != shared && NULL != shared->placement) {
        ++shared->users;
        *team = shared;
    }
    OPAL_THREAD_UNLOCK(&teams_lock);
    free(key);
    return NULL != shared;
}

void torus_team_warm_up(ompi_communicator_t *comm, const torus_settings_t *settings,
                        uint32_t linear_fallbacks)
{
    torus_shared_team_t *team = NULL;

    if (MPI_COMM_WORLD == comm && ompi_comm_size(comm) <= MAX_WARMED_RANKS && !prints_rows()
        && torus_team_acquire(comm, settings, linear_fallbacks, &team) && NULL != team) {
        torus_warm_up(&team->core);
        torus_team_release(team);
    }
}

static void describe_cards(ompi_communicator_t *comm, const torus_agreement_t *agreement)
{
    double slowest = DBL_MAX;
    double fastest = 0;

    for (int rank = 0; rank < agreement->size; ++rank) {
        const double rate = torus_card_rate(torus_info_card(agreement->infos[rank]));

        slowest = TORUS_MIN(slowest, rate);
        fastest = TORUS_MAX(fastest, rate);
    }
    if (slowest == fastest) {
        torus_log("communicator %u: rates from its hosts' cards, %.0f Mbit/s",
                  torus_comm_number(comm), slowest / 1e6);
    } else {
        torus_log("communicator %u: rates from its hosts' cards, %.0f to %.0f Mbit/s",
                  torus_comm_number(comm), slowest / 1e6, fastest / 1e6);
    }
}

void torus_team_describe(ompi_communicator_t *comm, const torus_settings_t *settings)
{
    torus_placement_t *placement = NULL;
    torus_agreement_t agreement;

    if (!torus_agreement_begin(&agreement, comm->c_local_group)) {
        return;
    }
    const char *reason = torus_decline_reason(comm, &agreement, settings);

    if (NULL != reason) {
        torus_log("communicator %u: declined: %s", torus_comm_number(comm), reason);
    } else if (TORUS_OK == torus_agreement_place(&agreement, &placement)) {
        const int32_t hosts = placement->host_count;
        const int32_t switches = placement->node_count - hosts;

        torus_log("communicator %u: %d ranks on %d host%s under %d switch%s, from %s",
                  torus_comm_number(comm), agreement.size, hosts, 1 == hosts ? "" : "s", switches,
                  1 == switches ? "" : "es", torus_agreement_source(&agreement));
        if (placement->has_cards && hosts > 1) {
            describe_cards(comm, &agreement);
        }
    }
    torus_placement_free(placement);
    torus_agreement_end(&agreement);
}

int torus_teams_open(void)
{
    teams = OBJ_NEW(opal_hash_table_t);
    return NULL == teams ? OMPI_ERR_OUT_OF_RESOURCE : opal_hash_table_init(teams, FIRST_TABLE_SIZE);
}

/* A communicator that the program has leaked may still hold a team, but is never used again. */
void torus_teams_close(void)
{
    void *key = NULL;
    void *team = NULL;
    size_t length = 0;

    if (NULL == teams) {
        return;
    }
    for (void *place = NULL;
         OPAL_SUCCESS
         == opal_hash_table_get_next_key_ptr(teams, &key, &length, &team, place, &place);) {
        destroy(team);
    }
    OBJ_RELEASE(teams);
    teams = NULL;
    memset((void *) kept, 0, sizeof(kept));
    torus_scratch_clear();
    torus_placement_free(job.placement);
    memset(&job, 0, sizeof(job));
}
