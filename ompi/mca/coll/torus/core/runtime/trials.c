/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/trials.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/arithmetic.h"
#include "schedule/builder.h"
#include "select/learner.h"

/* What has been learnt about one class of sizes in one row, whatever the root. */
typedef struct torus_tuning {
    torus_collective_t collective;
    unsigned variant;
    size_t size_class;
    bool keeps_algorithm;

    size_t bytes;     /* of the first call; the others' times are scaled to it */
    int32_t calls;    /* blocking ones, until it is done */
    uint64_t done_at; /* the number of the call that ended the search, or 0 */
    torus_recipe_t winner;
    struct search *search; /* from the second call until it is done */
    struct torus_tuning *next;
} torus_tuning_t;

typedef struct search {
    torus_outcome_t own;  /* of the trial that is running */
    torus_outcome_t last; /* of the one before, here and on all ranks */
    torus_outcome_t all;
    double scale;
    torus_learner_t learner;
} search_t;

void torus_trials_clear(torus_comm_t *comm)
{
    while (NULL != comm->tunings) {
        torus_tuning_t *tuning = comm->tunings;

        comm->tunings = tuning->next;
        free(tuning->search);
        free(tuning);
    }
}

/* Another algorithm would round differently, or need a list that not all ranks have. */
static bool keeps_algorithm(const torus_operation_t *operation)
{
    return TORUS_ALLTOALLV == operation->key.spec.pattern
           || (NULL != operation->reduction.op && !operation->reduction.is_exact);
}

/* Only a blocking call makes an entry. Call it under the lock. */
static torus_tuning_t *find_tuning(torus_operation_t *operation, size_t bytes)
{
    const torus_tuning_t wanted = {.collective = operation->collective,
                                   .variant = operation->row->variant & ~TORUS_VARIANT_REQUEST,
                                   .size_class = torus_size_class(bytes),
                                   .keeps_algorithm = keeps_algorithm(operation),
                                   .bytes = bytes,
                                   .next = operation->comm->tunings};
    torus_tuning_t *tuning = operation->comm->tunings;

    while (NULL != tuning
           && (wanted.size_class != tuning->size_class || wanted.collective != tuning->collective
               || wanted.variant != tuning->variant
               || wanted.keeps_algorithm != tuning->keeps_algorithm)) {
        tuning = tuning->next;
    }
    if (NULL != tuning || TORUS_BLOCKING != operation->form) {
        return tuning;
    }
    if (NULL == (tuning = malloc(sizeof(*tuning)))) {
        torus_operation_check(operation, TORUS_ERR_MEMORY);
        return NULL;
    }
    *tuning = wanted;
    return operation->comm->tunings = tuning;
}

static void follow(torus_operation_t *operation, torus_recipe_t recipe)
{
    if (TORUS_ALLTOALLV == operation->key.spec.pattern) {
        recipe.algorithm = operation->action.recipe.algorithm;
    }
    if (NULL != recipe.algorithm || TORUS_BLOCKING == operation->form) {
        operation->action.recipe = recipe;
    }
}

static void run_recipe(torus_operation_t *operation)
{
    operation->falls_back = NULL == operation->action.recipe.algorithm;
    if (!operation->falls_back) {
        torus_operation_move_data(operation);
    }
}

/* One rank counts for each host. */
static uint64_t resent_so_far(const torus_comm_t *comm)
{
    const torus_placement_t *placement = torus_comm_placement(comm);
    const int32_t rank = torus_comm_rank(comm);

    return NULL != comm->host->resent
                   && rank == torus_leader(placement, torus_host_of(placement, rank))
               ? comm->host->resent(comm->context)
               : 0;
}

void torus_trial_stop(const torus_comm_t *comm, torus_tuning_t *trial)
{
    torus_outcome_t *own = &trial->search->own;

    own->seconds = (comm->host->now(comm->context) - own->seconds) * trial->search->scale;
    const uint64_t resent = resent_so_far(comm);
    own->resent = resent > own->resent ? resent - own->resent : 0;
}

static void merge_outcomes(const void *source, void *target)
{
    const torus_outcome_t *from = source;
    torus_outcome_t *to = target;

    to->seconds = TORUS_MAX(to->seconds, from->seconds);
    to->resent += from->resent;
}

/* With no outcome, the recipe is the winner. */
static void log_recipe(const torus_comm_t *comm, const torus_tuning_t *tuning,
                       const torus_outcome_t *outcome)
{
    const torus_recipe_t *recipe = &tuning->search->learner.recipe;
    char verdict[80];
    char line[240];

    if (comm->verbosity < 2) {
        return;
    }
    if (NULL == outcome) {
        snprintf(verdict, sizeof(verdict), "is kept from call %d", tuning->calls);
    } else {
        snprintf(verdict, sizeof(verdict), "took %.3f ms, with %" PRIu64 " segments resent",
                 1e3 * outcome->seconds, outcome->resent);
    }
    snprintf(line, sizeof(line), "%s of %zu bytes: %s, window %zu, segment %zu, %s",
             torus_collectives[tuning->collective].name, tuning->bytes,
             NULL == recipe->algorithm ? "fallback" : recipe->algorithm->name, recipe->window,
             recipe->segment, verdict);
    comm->host->log(comm->context, line);
}

static void end_search(torus_operation_t *operation, torus_tuning_t *tuning)
{
    torus_comm_lock(operation->comm);
    tuning->winner = tuning->search->learner.recipe;
    tuning->done_at = operation->number;
    torus_comm_unlock(operation->comm);
    free(tuning->search);
    tuning->search = NULL;
    follow(operation, tuning->winner);
    run_recipe(operation);
}

/* The learner sees equal blocks. For an Alltoallv, they are as large as its largest message. */
static torus_status_t report_trial(const torus_operation_t *operation, torus_tuning_t *tuning)
{
    const torus_coll_spec_t *real = &operation->key.spec;
    const bool is_exchange = TORUS_ALLTOALLV == real->pattern;
    torus_coll_spec_t even =
        torus_comm_spec(operation->comm, is_exchange ? TORUS_ALLTOALL : real->pattern,
                        is_exchange ? real->bytes : tuning->bytes);

    even.ordered = real->ordered;
    even.element = TORUS_MIN(real->element, even.bytes);
    return torus_learner_report(&tuning->search->learner, &even, tuning->search->all);
}

static void run_next_trial(torus_operation_t *operation)
{
    const torus_comm_t *comm = operation->comm;
    torus_tuning_t *tuning = operation->trial;
    search_t *search = tuning->search;

    operation->trial = NULL;
    if (tuning->calls > 2) {
        log_recipe(comm, tuning, &search->all);
        if (!torus_operation_check(operation, report_trial(operation, tuning))) {
            return;
        }
    }
    if (search->learner.is_done) {
        log_recipe(comm, tuning, NULL);
        end_search(operation, tuning);
        return;
    }
    follow(operation, search->learner.recipe);
    run_recipe(operation);
    /* Only now, since planning is not part of what is tried. */
    search->own.seconds = comm->host->now(comm->context);
    operation->trial = tuning;
}

static bool begin_search(torus_operation_t *operation, torus_tuning_t *tuning)
{
    const torus_placement_t *placement = torus_comm_placement(operation->comm);
    const torus_tuning_limits_t limits = {tuning->keeps_algorithm, operation->row->may_fall_back,
                                          placement->has_rates, placement->has_buffers};

    tuning->search = calloc(1, sizeof(*tuning->search));
    if (NULL == tuning->search) {
        return torus_operation_check(operation, TORUS_ERR_MEMORY);
    }
    torus_learner_begin(&tuning->search->learner, limits, operation->action.recipe);
    return true;
}

/*
 * A first call is not timed: it opens connections, and may be the only one. Before each later one,
 * the ranks agree on the outcome of the last, which also makes them start together.
 */
static void learn(torus_operation_t *operation, torus_tuning_t *tuning, size_t bytes)
{
    if (1 == ++tuning->calls) {
        run_recipe(operation);
        return;
    }
    if (NULL == tuning->search && !begin_search(operation, tuning)) {
        return;
    }
    search_t *search = tuning->search;
    if (search->learner.is_done) {
        end_search(operation, tuning);
        return;
    }
    search->last = search->own;
    search->scale = (double) tuning->bytes / (double) bytes;
    /* Reading the losses is slow, so it comes before the ranks wait for each other. */
    search->own.resent = resent_so_far(operation->comm);
    operation->trial = tuning;
    torus_operation_agree(operation, &search->last, &search->all, sizeof(search->all),
                          merge_outcomes, run_next_trial);
}

void torus_trials_abandon(torus_operation_t *operation)
{
    torus_comm_lock(operation->comm);
    if (TORUS_BLOCKING == operation->form && 0 == operation->comm->failed_at) {
        operation->comm->failed_at = operation->number;
    }
    torus_comm_unlock(operation->comm);
}

/* A request may get here at any time, so it takes only what was learnt before it was created. */
void torus_trials_run(torus_operation_t *operation, size_t bytes)
{
    torus_tuning_t *tuning = NULL;
    bool is_learnt = false;

    if (operation->action.learns) {
        torus_comm_lock(operation->comm);
        const uint64_t failed_at = operation->comm->failed_at;

        tuning =
            0 != failed_at && failed_at <= operation->number ? NULL : find_tuning(operation, bytes);
        is_learnt = NULL != tuning && 0 != tuning->done_at && tuning->done_at <= operation->number;
        torus_comm_unlock(operation->comm);
    }
    if (is_learnt) {
        follow(operation, tuning->winner);
    }
    if (!is_learnt && NULL != tuning && TORUS_BLOCKING == operation->form) {
        learn(operation, tuning, bytes);
    } else if (torus_operation_check(operation, TORUS_OK)) {
        run_recipe(operation);
    }
}
