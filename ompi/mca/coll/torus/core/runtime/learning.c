/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/learning.h"

#include "base/arithmetic.h"
#include "runtime/rail_bcast.h"
#include "runtime/rail_clock.h"
#include "select/thresholds.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct torus_learning {
    torus_findings_t findings;
    torus_findings_t for_requests;
    uint64_t job_version; /* of the job's findings, when it last took or gave them */
    uint64_t last_call;   /* the one that was last observed */
    double interval;
    uint64_t timed_call;
    double start; /* of that */
    torus_rail_clock_t clock;
    uint64_t baseline_epoch; /* 0 without a baseline */
    torus_connections_t baseline;
    torus_observation_t own;
    torus_observation_t all;
} torus_learning_t;

/* All communicators of a process share its connections, and so their counts. */
static atomic_uint_fast64_t epoch = 1;

void torus_learning_discount_losses(void)
{
    atomic_fetch_add_explicit(&epoch, 1, memory_order_relaxed);
}

torus_findings_t torus_comm_findings(const torus_comm_t *comm, torus_form_t form)
{
    if (NULL == comm->learning) {
        return torus_no_findings(torus_comm_placement(comm));
    }
    return TORUS_BLOCKING == form ? comm->learning->findings : comm->learning->for_requests;
}

static torus_learning_t *learning_of(torus_comm_t *comm)
{
    if (NULL == comm->learning) {
        const torus_placement_t *placement = torus_comm_placement(comm);
        const torus_findings_t none = torus_no_findings(placement);
        /* A complete file is seldom wrong, but it does not say how the rails are hashed. */
        const bool is_known =
            placement->has_rates && placement->has_buffers && !torus_has_parallel_rails(placement);
        const double patience = is_known ? TORUS_BACKOFF : 1;
        const torus_learning_t first = {
            .findings = none, .for_requests = none, .interval = patience * TORUS_FIRST_INTERVAL};

        if (NULL == (comm->learning = malloc(sizeof(first)))) {
            return NULL;
        }
        *comm->learning = first;
    }
    return comm->learning;
}

/* It takes the calls since the last observation to be like this one: ranks may differ in sizes. */
static double part_of_interval(const torus_learning_t *learning, uint64_t call, double load)
{
    return load * (double) (call - learning->last_call) / learning->interval;
}

static torus_connections_t survey(const torus_comm_t *comm)
{
    return NULL == comm->host->survey ? (torus_connections_t){0}
                                      : comm->host->survey(comm->context);
}

/* NULL if the communicator has taken them, or has had losses that the whole job has not. */
static const torus_job_t *newer_job(const torus_comm_t *comm)
{
    const torus_job_t *job = comm->team->job;

    return NULL != job && job->version != comm->learning->job_version
                   && job->findings.conditions.narrowing
                          >= comm->learning->findings.conditions.narrowing
               ? job
               : NULL;
}

/* Rails are a group's own connections, so a part of the job keeps its weights, as it does its count
 * of losses. */
static torus_findings_t latest_findings(const torus_comm_t *comm)
{
    const torus_job_t *job = newer_job(comm);
    torus_findings_t findings = NULL == job ? comm->learning->findings : job->findings;

    if (NULL != job && job->size != torus_comm_size(comm)) {
        findings.rails = comm->learning->findings.rails;
        findings.short_resent = comm->learning->findings.short_resent;
    }
    return findings;
}

/* An operation that takes over from a flat run finds it running. */
static void start_clock(const torus_comm_t *comm, uint64_t call, double load)
{
    torus_learning_t *learning = comm->learning;
    const uint64_t current = atomic_load_explicit(&epoch, memory_order_relaxed);

    /* A survey takes as long as a few messages, which a short-lived communicator is spared. */
    if (current != learning->baseline_epoch && 2 * part_of_interval(learning, call, load) >= 1) {
        learning->baseline = survey(comm);
        learning->baseline_epoch = current;
    }
    if (call != learning->timed_call) {
        learning->timed_call = call;
        learning->start = comm->host->now(comm->context);
    }
    learning->clock.timed = 0;
}

void torus_learning_begin(torus_operation_t *operation, double load)
{
    torus_comm_t *comm = operation->comm;

    if (torus_operation_check(operation, NULL == learning_of(comm) ? TORUS_ERR_MEMORY : TORUS_OK)) {
        operation->findings = latest_findings(comm);
        start_clock(comm, comm->blocking_calls, load);
    }
}

bool torus_learning_begin_flat(torus_comm_t *comm, double load)
{
    const torus_learning_t *learning = learning_of(comm);
    const uint64_t call = comm->blocking_calls + 1;

    if (NULL == learning || NULL != newer_job(comm) || part_of_interval(learning, call, load) >= 1
        || 0 != torus_conditions_for(&learning->findings, TORUS_ALLTOALLV, load).narrowing) {
        return false;
    }
    start_clock(comm, call, load);
    return true;
}

static void log_findings(const torus_operation_t *operation, const torus_coll_spec_t *spec)
{
    const torus_comm_t *comm = operation->comm;
    const torus_observation_t *all = &comm->learning->all;
    const torus_conditions_t conditions = comm->learning->findings.conditions;
    char buffer[32] = "as given";
    char line[280];

    if (0 != conditions.narrowing) {
        snprintf(buffer, sizeof(buffer), "up to %zu", torus_narrow_buffer(conditions.narrowing));
    }
    snprintf(line, sizeof(line),
             "%s of %zu bytes took %.3f ms, with %" PRIu64 " of %" PRIu64 " segments resent: "
             "planning for %.0f Mbit/s a host, a round trip of %.0f us and buffers %s",
             torus_collectives[operation->collective].name, spec->bytes, 1e3 * all->longest,
             all->connections.resent, all->connections.sent,
             8e-6 * torus_host(spec->placement, 0)->rate * torus_power_of_two(conditions.speed),
             1e6 * spec->transport->round_trip * torus_power_of_two(conditions.round_trip), buffer);
    comm->host->log(comm->context, line);
}

static void log_rails(const torus_comm_t *comm)
{
    const torus_learning_t *learning = comm->learning;
    char line[32 + 8 * TORUS_MAX_RAILS] = "the rails' weights are";

    for (int32_t rail = 0; rail < TORUS_MAX_RAILS && 0 != learning->all.rails.hosts[rail]; ++rail) {
        snprintf(line + strlen(line), sizeof(line) - strlen(line), " %zu",
                 torus_rail_weight(&learning->findings.rails.weights, rail));
    }
    comm->host->log(comm->context, line);
}

/* The call as one of equal blocks, on the file's placement. */
static torus_coll_spec_t even_spec(const torus_operation_t *operation)
{
    const torus_coll_spec_t *real = &operation->key.spec;
    const size_t size = (size_t) torus_comm_size(operation->comm);

    if (TORUS_ALLTOALLV == real->pattern) {
        return torus_comm_spec(operation->comm, TORUS_ALLTOALL,
                               operation->comm->learning->all.bytes / size / (size - 1));
    }
    return torus_comm_spec(operation->comm, real->pattern, torus_spec_total(real) / size);
}

static void conclude(torus_operation_t *operation)
{
    const torus_comm_t *comm = operation->comm;
    const torus_coll_spec_t spec = even_spec(operation);
    torus_learning_t *learning = comm->learning;
    torus_job_t *job = comm->team->job;
    const int8_t narrowing = torus_findings_narrowing(&learning->findings, &spec);
    const bool looks_soon = torus_findings_update(&learning->findings, &spec, &learning->all);

    learning->interval = torus_next_interval(
        learning->interval, torus_findings_backoff(&learning->findings, &spec), looks_soon);
    learning->last_call = comm->blocking_calls;
    learning->baseline_epoch = 0;
    if (torus_findings_narrowing(&learning->findings, &spec) > narrowing) {
        torus_learning_discount_losses();
    }
    /* Open MPI lets some ranks start a request before a blocking call, and others after it. */
    if (learning->all.fewest_requests == learning->all.most_requests) {
        learning->for_requests = learning->findings;
    }
    /* Calls that threads make at once have no order. */
    if (NULL != job && job->size == torus_comm_size(comm) && 0 == learning->all.threaded) {
        job->findings = learning->findings;
        learning->job_version = ++job->version;
    }
    if (comm->verbosity >= 2) {
        log_findings(operation, &spec);
    }
    if (comm->verbosity >= 2 && 0 != learning->all.rails.hosts[0]) {
        log_rails(comm);
    }
}

/* A connection that has closed takes its counts with it. */
static torus_connections_t since(torus_connections_t now, const torus_connections_t *before)
{
    now.sent -= TORUS_MIN(now.sent, before->sent);
    now.resent -= TORUS_MIN(now.resent, before->resent);
    return now;
}

static void merge_observations(torus_operation_t *operation, torus_continuation_t next)
{
    const torus_comm_t *comm = operation->comm;
    torus_learning_t *learning = comm->learning;
    const double seconds = comm->host->now(comm->context) - learning->start;
    const torus_connections_t now = survey(comm);

    learning->own = (torus_observation_t){
        .longest = seconds,
        .shortest = seconds,
        .connections = since(now, 0 == learning->baseline_epoch ? &now : &learning->baseline),
        .bytes = torus_operation_bytes_sent(operation),
        .fewest_requests = comm->requests,
        .most_requests = comm->requests,
        .rails = torus_rail_clock_times(&learning->clock, learning->start + seconds),
        .threaded = NULL != comm->team->job && comm->team->job->is_threaded};
    torus_operation_agree(operation, &learning->own, &learning->all, sizeof(learning->all),
                          torus_observation_merge, next);
}

/* All ranks leave the first merge together. So in a second, the shortest time is the call's own. */
static void conclude_or_look_again(torus_operation_t *operation)
{
    const torus_learning_t *learning = operation->comm->learning;
    const torus_coll_spec_t spec = even_spec(operation);

    if (torus_findings_need_exact_time(&learning->findings, &spec, &learning->all)) {
        merge_observations(operation, conclude);
    } else {
        conclude(operation);
    }
}

static void observe(torus_operation_t *operation)
{
    operation->while_waiting = NULL;
    merge_observations(operation, conclude_or_look_again);
}

void torus_learning_watch(torus_operation_t *operation, double load)
{
    torus_learning_t *learning = operation->comm->learning;
    const torus_job_t *job = NULL == learning ? NULL : newer_job(operation->comm);

    if (NULL != job) {
        learning->findings = latest_findings(operation->comm);
        learning->job_version = job->version;
    }
    if (NULL != learning
        && part_of_interval(learning, operation->comm->blocking_calls, load) >= 1) {
        operation->last = observe;
    }
}

torus_row_t *torus_learning_row(torus_operation_t *operation, torus_row_t *row, double load)
{
    const torus_comm_t *comm = operation->comm;

    if (NULL == row || 0 == row->unit_load) {
        return row;
    }
    const torus_conditions_t conditions =
        torus_conditions_for(&operation->findings, torus_operation_pattern(operation), load);

    torus_comm_lock(comm);
    row = torus_table_row_under(&comm->team->table, row, conditions);
    torus_comm_unlock(comm);
    torus_operation_check(operation, NULL == row ? TORUS_ERR_MEMORY : TORUS_OK);
    return row;
}

static bool waits_for_all(const torus_operation_t *operation)
{
    const torus_coll_spec_t *spec = &operation->key.spec;

    for (int32_t rank = 0; NULL != spec->sizes && rank < spec->placement->size; ++rank) {
        if (0 == spec->sizes[rank]) {
            return false;
        }
    }
    return TORUS_ALLTOALL == spec->pattern || torus_runs_in_rings(spec);
}

static void read_clock(torus_operation_t *operation)
{
    torus_rail_clock_read(&operation->comm->learning->clock, operation);
}

/* Only a single vector can be cut by weight. */
static void move_on_rails(torus_operation_t *operation, const torus_view_t *view)
{
    torus_plan_key_t *key = &operation->key;

    if (TORUS_BCAST == key->spec.pattern && TORUS_BLOCKING == operation->form
        && key->spec.bytes > torus_comm_transport(operation->comm)->eager_limit) {
        torus_rail_bcast_start(operation, view);
        return;
    }
    if (TORUS_ALLGATHER != key->spec.pattern && TORUS_REDUCE_SCATTER != key->spec.pattern) {
        torus_key_weigh_rails(key, &operation->findings.rails.weights);
        operation->while_waiting = observe == operation->last ? read_clock : NULL;
    }
    torus_operation_move_data(operation, view);
}

void torus_learning_run(torus_operation_t *operation, size_t bytes)
{
    const double load = operation->row->unit_load * (double) bytes;
    const bool has_first_round = NULL != operation->row->first_round.algorithm;
    torus_row_t *row = operation->row;

    if (has_first_round ? 0 != load : operation->action.learns) {
        if (TORUS_BLOCKING == operation->form && load >= TORUS_MIN_LEARNT_LOAD
            && waits_for_all(operation)) {
            torus_learning_begin(operation, load);
            torus_learning_watch(operation, load);
        }
        row = torus_learning_row(operation, row, load);
    }
    /* Another algorithm would round differently. Windows and segments do not show in the bits. */
    if (row != operation->row && NULL == operation->reduction.op) {
        torus_action_t learnt = operation->action;

        torus_operation_look_up(operation, row, bytes, &learnt);
        operation->action.recipe = learnt.recipe;
    }
    if (NULL != row && torus_operation_check(operation, TORUS_OK)) {
        const bool is_weighed = operation->action.recipe.algorithm->has_rails && 0 != load;

        (is_weighed ? move_on_rails : torus_operation_move_data)(operation, row->view);
    }
}
