/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The state that outlives a call. A team is what all communicators of one group share; a comm is
 * what each keeps to itself, because it depends on the order of its own calls.
 */

#ifndef TORUS_TEAM_H
#define TORUS_TEAM_H

#include "host.h"
#include "runtime/flat_models.h"
#include "runtime/plans.h"
#include "runtime/traffic.h"
#include "select/findings.h"
#include "select/table.h"

/* Below a call's highest tag. A runner takes two. */
enum {
    TORUS_TAG_MAIN = 0,
    TORUS_TAG_FIRST_ROUND = 2,
    TORUS_TAG_FROM_ROOT = 3, /* in its place where a stand-in may take the message */
    TORUS_TAG_NOTICES = 4,
    TORUS_TAG_MARKERS = 5, /* of a persistent request's own backlog */
    TORUS_TAG_BALLOTS = 5, /* in its place in a blocking call */
    TORUS_TAG_COUNT
};

/* What the last communicator of all the job's ranks has found. Only blocking calls touch it. */
typedef struct {
    int32_t size;
    bool is_threaded; /* several of this process's threads may call at once */
    uint64_t version; /* 0 until there are findings */
    torus_findings_t findings;
} torus_job_t;

/* But for the job and the table's config, it is guarded by the host's lock. */
typedef struct {
    torus_job_t *job; /* NULL unless the host sets it, for ranks that are all of that job */
    torus_table_t table;
    torus_plans_t plans;
    torus_flat_plans_t flat_plans;
    torus_matrices_t matrices;
} torus_team_t;

/* The host sets the first five fields and zeroes the rest, which torus_comm_destroy() frees. */
typedef struct {
    torus_team_t *team;
    const torus_host_ops_t *host;
    void *context;
    int verbosity; /* as coll_torus_verbose, on the one rank that reports */

    bool has_mailbox;       /* short messages within the host end without their receivers */
    uint32_t unvoted_calls; /* Alltoallvs until the next vote, see combining.h */
    uint32_t vote_interval;
    uint64_t blocking_calls;          /* that torus has run */
    uint64_t requests;                /* that it has created */
    struct torus_workspace *handover; /* from a flat run to the next blocking operation */
    bool lacks_flat_plan;             /* the last blocking call found none */
    _Atomic(struct torus_backlog *) backlog;
    struct torus_stand_in *stand_ins; /* the newest */
    struct torus_learning *learning;
    struct torus_rail_bcast *rail_bcast;
    struct torus_operation *last_exchange; /* see queue.h */
    struct torus_multicast *multicast;
} torus_comm_t;

/* The team borrows what the config points to. */
static inline void torus_team_init(torus_team_t *team, const torus_team_config_t *config,
                                   int32_t rank)
{
    team->job = NULL;
    torus_table_init(&team->table, config);
    team->plans = (torus_plans_t){
        .rank = rank, .scratch_cap = config->settings->scratch, .max_bytes = TORUS_MAX_PLAN_BYTES};
    team->flat_plans = (torus_flat_plans_t){0};
    team->matrices = (torus_matrices_t){0};
}

static inline void torus_team_clear(torus_team_t *team)
{
    torus_table_clear(&team->table);
    torus_plans_clear(&team->plans);
    torus_flat_models_clear(&team->flat_plans);
    torus_flat_plans_clear(&team->flat_plans);
    torus_matrices_clear(&team->matrices);
}

static inline int32_t torus_comm_rank(const torus_comm_t *comm)
{
    return comm->team->plans.rank;
}

static inline const torus_placement_t *torus_comm_placement(const torus_comm_t *comm)
{
    return comm->team->table.config.placement;
}

static inline int32_t torus_comm_size(const torus_comm_t *comm)
{
    return torus_comm_placement(comm)->size;
}

static inline const torus_settings_t *torus_comm_settings(const torus_comm_t *comm)
{
    return comm->team->table.config.settings;
}

static inline const torus_transport_t *torus_comm_transport(const torus_comm_t *comm)
{
    return &torus_comm_settings(comm)->transport;
}

static inline torus_coll_spec_t torus_comm_spec(const torus_comm_t *comm, torus_pattern_t pattern,
                                                size_t bytes)
{
    return torus_table_spec(&comm->team->table, pattern, bytes);
}

static inline torus_matrices_t *torus_comm_matrices(const torus_comm_t *comm)
{
    return &comm->team->matrices;
}

static inline void torus_comm_lock(const torus_comm_t *comm)
{
    comm->host->lock(comm->context);
}

static inline void torus_comm_unlock(const torus_comm_t *comm)
{
    comm->host->unlock(comm->context);
}

static inline bool torus_comm_is_local(const torus_comm_t *comm, int32_t peer)
{
    const torus_placement_t *placement = torus_comm_placement(comm);

    return torus_host_of(placement, peer) == torus_host_of(placement, torus_comm_rank(comm));
}

/* The longest message to this peer whose send ends without its receiver. */
static inline size_t torus_comm_eager_limit(const torus_comm_t *comm, int32_t peer)
{
    return torus_comm_is_local(comm, peer) ? torus_comm_transport(comm)->local_eager_limit
                                           : torus_eager_fragment(torus_comm_transport(comm));
}

#endif
