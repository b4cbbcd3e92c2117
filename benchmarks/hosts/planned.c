/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "planned.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench/text.h"
#include "chains.h"
#include "select/table.h"
#include "select/thresholds.h"

/* A step takes about 250 bytes here. */
#define MAX_HELD_STEPS 16000000

/* The schedules of the first ranks. */
typedef struct {
    const torus_algorithm_t *algorithm;
    torus_coll_spec_t spec;
    torus_schedule_t **schedules;
    int32_t count;
    size_t steps;
    int32_t most_steps;
    double seconds; /* for the schedule that has those */
} plans_t;

static double cpu_seconds(void)
{
    return (double) clock() / CLOCKS_PER_SEC;
}

torus_status_t torus_job_place(torus_job_t *job, torus_error_t *error)
{
    const torus_label_t file = torus_label("SwitchName=leaf Nodes=n[0-%d]", job->shape.hosts - 1);
    const int32_t ranks = torus_shape_ranks(job->shape);
    torus_tree_t *tree = NULL;
    torus_status_t status = torus_tree_parse(file.text, strlen(file.text), "counts", &tree, error);

    if (TORUS_OK != status) {
        return status;
    }
    const char **names = torus_must_allocate((size_t) ranks, sizeof(*names));
    for (int32_t rank = 0; rank < ranks; ++rank) {
        names[rank] = tree->hosts[rank / job->shape.ranks_per_host].name;
    }
    status = torus_placement_create(tree, names, ranks, &job->placement);
    free((void *) names);
    torus_tree_free(tree);
    return status;
}

static torus_status_t plan_up_to(plans_t *plans, int32_t ranks, torus_error_t *error)
{
    for (; plans->count < ranks; ++plans->count) {
        torus_schedule_t **schedule = &plans->schedules[plans->count];
        const double start = cpu_seconds();

        if (plans->steps > MAX_HELD_STEPS
            || TORUS_OK != torus_plan(plans->algorithm, &plans->spec, plans->count, schedule)) {
            return torus_fail(error, TORUS_ERR_INPUT, "%s has too many steps: take fewer ranks",
                              plans->algorithm->name);
        }
        plans->steps += (size_t) (*schedule)->step_count;
        if ((*schedule)->step_count > plans->most_steps) {
            plans->most_steps = (*schedule)->step_count;
            plans->seconds = cpu_seconds() - start;
        }
    }
    return TORUS_OK;
}

static torus_status_t plan_enough(plans_t *plans, const torus_job_t *job, torus_chain_t *chain,
                                  torus_error_t *error)
{
    const torus_shape_t shape = job->shape;
    const bool has_root = TORUS_BCAST == plans->spec.pattern || TORUS_REDUCE == plans->spec.pattern;
    torus_status_t status = plan_up_to(plans, TORUS_SAMPLED_HOSTS * shape.ranks_per_host, error);

    if (TORUS_OK != status
        || (!has_root && plans->steps * (size_t) shape.hosts / TORUS_SAMPLED_HOSTS > job->max_steps
            && torus_longest_chain(shape, plans->schedules, plans->count, chain))) {
        return status;
    }
    status = plan_up_to(plans, torus_shape_ranks(shape), error);
    if (TORUS_OK == status && !torus_longest_chain(shape, plans->schedules, plans->count, chain)) {
        return torus_fail(error, TORUS_ERR_INPUT, "the schedules of %s do not fit each other",
                          plans->algorithm->name);
    }
    return status;
}

static void tally_step(torus_tally_t *tally, int32_t rank, const torus_step_t *step)
{
    if (TORUS_COPY == step->kind) {
        torus_tally_copy(tally, rank, step->data->length);
    } else if (TORUS_RECV == step->kind || TORUS_CREDIT_RECV == step->kind) {
        /* The sender may be outside the sample. */
        torus_tally_connection(tally, rank, step->peer);
    } else if (TORUS_SEND == step->kind || TORUS_CREDIT_SEND == step->kind) {
        for (uint32_t k = 0; k < step->segments; ++k) {
            torus_tally_message(tally, rank, step->peer,
                                TORUS_SEND == step->kind ? torus_segment_length(step, k)
                                                         : sizeof(step->label));
        }
    }
}

/* Adds one algorithm's run to the tally, after what is there. */
static torus_status_t add_run(plans_t plans, const torus_job_t *job, torus_tally_t *tally,
                              torus_planned_t *planned, torus_error_t *error)
{
    const size_t before = tally->wire_messages;
    torus_chain_t chain = {0, 0};

    plans.schedules =
        torus_must_allocate((size_t) torus_shape_ranks(job->shape), sizeof(torus_schedule_t *));
    const torus_status_t status = plan_enough(&plans, job, &chain, error);
    for (int32_t rank = 0; rank < plans.count; ++rank) {
        torus_schedule_t *schedule = plans.schedules[rank];

        for (int32_t i = 0; i < schedule->step_count; ++i) {
            tally_step(tally, rank, &schedule->steps[i]);
        }
        planned->scratch = TORUS_MAX(planned->scratch, schedule->scratch);
        torus_schedule_free(schedule);
    }
    free((void *) plans.schedules);
    planned->hosts = plans.count / job->shape.ranks_per_host;
    planned->seconds += plans.seconds;
    tally->wire_messages = before
                           + (tally->wire_messages - before)
                                 * (size_t) (job->shape.hosts / TORUS_MAX(planned->hosts, 1));
    tally->chain.wire += chain.wire;
    tally->chain.local += chain.local;
    return status;
}

/* A Bcast's first round carries the size, and the data too if that is short. */
static torus_status_t count_runs(const torus_row_t *row, plans_t data, const torus_job_t *job,
                                 torus_planned_t *planned, torus_error_t *error)
{
    const torus_first_round_t *round = &row->first_round;
    const bool is_inline = NULL != round->algorithm && data.spec.bytes <= round->inline_limit;
    torus_tally_t tally = torus_tally_begin(job->shape, torus_tcp.letter_limit);
    torus_status_t status = TORUS_OK;

    if (NULL != round->algorithm) {
        plans_t sizes = {.algorithm = round->algorithm, .spec = data.spec};

        sizes.spec.bytes = TORUS_SLOT_HEADER + (is_inline ? data.spec.bytes : 0);
        status = add_run(sizes, job, &tally, planned, error);
    }
    if (TORUS_OK == status && !is_inline) {
        status = add_run(data, job, &tally, planned, error);
    }
    planned->counts = torus_tally_end(&tally);
    return status;
}

static torus_coll_spec_t spec_of(const torus_table_t *table, const torus_row_t *row, size_t bytes,
                                 torus_recipe_t recipe)
{
    torus_coll_spec_t spec = torus_table_spec(table, torus_row_pattern(row), bytes);

    spec.placement = &row->view->placement;
    spec.element = torus_pattern_reduces(spec.pattern) ? sizeof(double) : 1;
    spec.window = recipe.window;
    spec.segment = recipe.segment;
    return spec;
}

torus_status_t torus_count_planned(const torus_counted_call_t *call, const torus_job_t *job,
                                   torus_planned_t *planned, torus_error_t *error)
{
    /* A first call pays for fresh pages, which the calls counted before would spare it. */
    malloc_trim(0);

    const torus_settings_t settings = torus_default_settings();
    const double start = cpu_seconds();
    torus_status_t status = TORUS_ERR_MEMORY;
    torus_table_t table;
    torus_action_t action;
    bool is_new = false;

    torus_table_init(&table,
                     &(torus_team_config_t){.placement = job->placement, .settings = &settings});
    torus_row_t *row = torus_table_row(&table, call->collective, 0, &is_new);
    if (NULL != row && torus_table_action(&table, row, TORUS_MAX(call->bytes, 1), &action)) {
        const plans_t data = {.algorithm = action.recipe.algorithm,
                              .spec = spec_of(&table, row, call->bytes, action.recipe)};

        *planned = (torus_planned_t){.algorithm = data.algorithm, .seconds = cpu_seconds() - start};
        status = NULL == data.algorithm ? TORUS_OK : count_runs(row, data, job, planned, error);
    }
    torus_table_clear(&table);
    return status;
}
