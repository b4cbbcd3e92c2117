/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_recipes.h"

#include <inttypes.h>
#include <stdio.h>

#include "ompi/op/op.h"

#include "coll_torus_report.h"
#include "schedule/arithmetic.h"
#include "schedule/builder.h"

/* Alltoallvs count as alike if their sums agree in this many leading bits. */
#define LEADING_BITS 4

/* The user's own window and segment come first. */
static void follow(torus_job_t *job, const torus_recipe_t *recipe)
{
    job->task.window = 0 == job->task.window ? recipe->window : job->task.window;
    job->task.segment = 0 == job->task.segment ? recipe->segment : job->task.segment;
}

/* An empty call stays here: some of its ranks may have returned early, and others not. */
static bool may_hand_on(const torus_call_t *call)
{
    return call->policy->may_hand_on && 0 != call->job.task.bytes
           && (NULL == call->main.type || ompi_datatype_is_predefined(call->main.type));
}

static bool follow_rules(torus_call_t *call)
{
    const torus_policy_t *policy = call->policy;
    const torus_rule_t *rule = &policy->rules[policy->rule_count - 1];

    while (rule->from > call->job.task.bytes) {
        --rule;
    }
    call->job.algorithm = rule->recipe.algorithm;
    follow(&call->job, &rule->recipe);
    return NULL != rule->recipe.algorithm || TORUS_BLOCKING != call->form || !may_hand_on(call);
}

static void merge_outcomes(const void *source, void *target)
{
    const torus_outcome_t *from = source;
    torus_outcome_t *to = target;

    to->seconds = TORUS_MAX(to->seconds, from->seconds);
    to->resent += from->resent;
}

/* With no outcome, the recipe is the winner. */
static void say_recipe(const torus_call_t *call, const torus_lesson_t *lesson,
                       const torus_outcome_t *outcome)
{
    const torus_recipe_t *recipe = &lesson->learner.recipe;
    char verdict[80];

    if (torus_parameters.verbose < 2 || 0 != ompi_comm_rank(call->module->comm)) {
        return;
    }
    if (NULL == outcome) {
        snprintf(verdict, sizeof(verdict), "is kept from call %d", lesson->calls);
    } else {
        snprintf(verdict, sizeof(verdict), "took %.3f ms, with %" PRIu64 " segments resent",
                 1e3 * outcome->seconds, outcome->resent);
    }
    torus_say("communicator %u: %s of %zu bytes: %s, window %zu, segment %zu, %s",
              torus_comm_number(call->module->comm), torus_collectives[call->collective].name,
              lesson->subject.bytes,
              NULL == recipe->algorithm ? "fallback" : recipe->algorithm->name, recipe->window,
              recipe->segment, verdict);
}

/*
 * A first call is not timed: it opens connections, and may be the only one. Before each later one,
 * the ranks agree on the outcome of the last, which also makes them start together.
 */
static void take_turn(torus_call_t *call, const torus_task_t *task, torus_lesson_t *lesson)
{
    torus_outcome_t own = lesson->outcome;
    torus_outcome_t all = {0};

    if (1 == ++lesson->calls) {
        return;
    }
    torus_lesson_get_ready(lesson);
    if (!torus_call_agree(call, &own, &all, sizeof(all), merge_outcomes)) {
        return;
    }
    if (lesson->calls > 2) {
        say_recipe(call, lesson, &all);
        if (TORUS_OK != torus_learner_report(&lesson->learner, task, all)) {
            torus_lane_fail(&call->main, MPI_ERR_NO_MEM);
        }
    }
    if (lesson->learner.is_done) {
        say_recipe(call, lesson, NULL);
    } else {
        call->trial = lesson;
    }
}

static torus_lesson_t *lesson_of(torus_call_t *call, const torus_subject_t *subject,
                                 const torus_job_t *job)
{
    const torus_placement_t *placement = job->task.placement;
    const int rank = ompi_comm_rank(call->module->comm);
    torus_lesson_t *lesson = torus_lessons_get(&call->module->team->lessons, subject);

    if (NULL == lesson) {
        torus_lane_fail(&call->main, MPI_ERR_NO_MEM);
    } else if (NULL == lesson->expected) {
        const torus_leeway_t leeway = {subject->keeps_algorithm, subject->may_hand_on,
                                       placement->has_rates, placement->has_buffers};
        const bool stock_wins = subject->may_hand_on && job->task.bytes <= call->policy->stock_wins;

        lesson->counts_losses = rank == torus_leader(placement, torus_host_of(placement, rank));
        lesson->expected =
            NULL == job->algorithm ? torus_algorithm_choose(&job->task) : job->algorithm;
        torus_learner_begin(&lesson->learner, leeway,
                            (torus_recipe_t){.algorithm = stock_wins ? NULL : lesson->expected});
    }
    return lesson;
}

/* Whether the order of the operands cannot show in the result. Open MPI's vector code saturates
 * sums of short integers, so there it can. */
static bool is_exact(const torus_lane_t *lane)
{
    return NULL == lane->op
           || (ompi_op_is_intrinsic(lane->op) && ompi_datatype_is_predefined(lane->type)
               && lane->type->super.size >= sizeof(int32_t)
               && OMPI_DATATYPE_FLAG_DATA_INT
                      == (lane->type->super.flags & OMPI_DATATYPE_FLAG_DATA_TYPE));
}

static bool follow_lesson(torus_call_t *call)
{
    torus_job_t *job = &call->job;
    const torus_subject_t subject = {call->collective,  job->task.bytes,   job->digest,
                                     job->task.element, job->task.ordered, !is_exact(&call->main),
                                     may_hand_on(call)};
    const bool blocks = TORUS_BLOCKING == call->form;
    torus_lesson_t *lesson = lesson_of(call, &subject, job);

    if (NULL == lesson) {
        return true;
    }
    if (blocks && !lesson->learner.is_done) {
        /* Equal blocks of the same sum are quicker to reckon with. */
        torus_task_t even = job->task;

        even.bytes = torus_divide_up(torus_task_total(&even), (size_t) even.placement->size);
        even.sizes = NULL;
        take_turn(call, &even, lesson);
    }
    const torus_recipe_t *recipe = &lesson->learner.recipe;

    job->algorithm = lesson->expected;
    if (NULL != recipe->algorithm && (blocks || lesson->learner.is_done)) {
        job->algorithm = recipe->algorithm;
        follow(job, recipe);
    }
    return NULL != recipe->algorithm || !blocks || MPI_SUCCESS != call->error;
}

bool torus_recipe_choose(torus_call_t *call)
{
    if (NULL != call->policy->rules) {
        return follow_rules(call);
    }
    return call->job.task.bytes < call->policy->learns_from || follow_lesson(call);
}

void torus_recipe_choose_window(torus_call_t *call, torus_job_t *job, size_t total)
{
    /* A request gets here in no fixed order with the other calls. */
    if (TORUS_BLOCKING != call->form || job->task.bytes < call->policy->learns_from) {
        return;
    }
    const int32_t bits = torus_log2_up((int64_t) total);
    const int32_t dropped = TORUS_MAX(bits - LEADING_BITS, 0);
    const torus_subject_t subject = {.collective = call->collective,
                                     .bytes = total >> dropped << dropped,
                                     .keeps_algorithm = true};
    torus_lesson_t *lesson = lesson_of(call, &subject, job);

    if (NULL != lesson && !lesson->learner.is_done) {
        /* Not all ranks know all messages, so the learner sees an alltoall of the largest. */
        const torus_task_t even = torus_module_task(call->module, TORUS_ALLTOALL, job->task.bytes);
        take_turn(call, &even, lesson);
    }
    if (NULL != lesson) {
        follow(job, &lesson->learner.recipe);
    }
}
