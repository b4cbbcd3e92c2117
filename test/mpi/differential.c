/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * differential [--all-apply|--defaults] FIRST-SEED ROUNDS|-
 *
 * A seed picks a collective, a form and an algorithm, and draws a communicator, settings and calls
 * for them. A round is as many consecutive seeds as it takes to pick each such triple once; "-" is
 * the first seed alone. With --all-apply, the world's placement suits every algorithm. With
 * --defaults, no setting is touched, and small calls are repeated until learning is over.
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms/algorithms.h"
#include "support/call.h"

#define DEFAULT_SCRATCH (256L << 20)
#define DEFAULT_PRIORITY 45
#define MAX_CUTS 40
#define LEARNING_CALLS 20
#define MAX_REPEATED 20000 /* larger calls are slow where the file gives a slow link */

typedef struct {
    collective_id_t collective;
    form_t form;
    const char *setting;
    const torus_algorithm_t *algorithm; /* NULL for auto and fallback */
} subject_t;

typedef struct {
    uint64_t seed;
    subject_t subject;
    bool whole; /* it is on all ranks of the world */
    bool force;
    int window;
    int segment;
    int scratch; /* or 0 */
    MPI_Comm comm;
} trial_t;

static subject_t subjects[512];
static int subject_count;
static bool all_apply;
static bool defaults;

static void add_subjects(collective_id_t collective, const char *setting,
                         const torus_algorithm_t *algorithm)
{
    for (form_t form = 0; form < FORM_COUNT; ++form) {
        REQUIRE(subject_count < LENGTH(subjects));
        subjects[subject_count++] = (subject_t){collective, form, setting, algorithm};
    }
}

static void list_subjects(void)
{
    for (collective_id_t id = 0; id < COLLECTIVE_COUNT; ++id) {
        add_subjects(id, "auto", NULL);
        if (defaults) {
            continue;
        }
        add_subjects(id, "fallback", NULL);
        for (int i = 0; i < torus_algorithm_count; ++i) {
            if (collectives[id].pattern == torus_algorithms[i]->pattern) {
                add_subjects(id, torus_algorithms[i]->name, torus_algorithms[i]);
            }
        }
    }
}

static bool is_fallback(const trial_t *trial)
{
    return 0 == strcmp("fallback", trial->subject.setting);
}

/* Small numbers are as likely as large ones. */
static int draw_scale(random_t *random, int least_bits, int most_bits)
{
    const int bits = random_in(random, least_bits, most_bits - 1);
    return random_in(random, 1 << bits, 2 << bits);
}

static trial_t draw_trial(uint64_t seed, random_t *random)
{
    trial_t trial = {.seed = seed, .subject = subjects[seed % (uint64_t) subject_count]};

    trial.whole = one_in(random, 2);
    if (defaults) {
        return trial;
    }
    trial.force = NULL != trial.subject.algorithm || !one_in(random, 4);
    trial.window = one_in(random, 2) ? draw_scale(random, 3, 17) : 0;
    trial.segment = one_in(random, 2) ? draw_scale(random, 0, 17) : 0;
    trial.scratch = one_in(random, 3) ? draw_scale(random, 8, 18) : 0;
    return trial;
}

/* Splits the world into two groups, of which one may be empty, with the ranks in any order. */
static MPI_Comm draw_comm(const trial_t *trial, random_t *random, MPI_Comm world)
{
    const int size = size_of(world);
    const int cut = trial->whole ? size : random_in(random, 1, size);
    int order[MAX_RANKS];
    MPI_Comm comm = MPI_COMM_NULL;

    random_order(random, order, size);
    const int key = one_in(random, 4) ? rank_in(world) : order[rank_in(world)];

    if (defaults) {
        MPI_Comm_split(world, key < cut, key, &comm);
        return comm;
    }
    set_number("force", trial->force);
    set_number("window", trial->window);
    set_number("segment", trial->segment);
    set_number("scratch", 0 != trial->scratch ? trial->scratch : DEFAULT_SCRATCH);
    set_algorithm(collectives[trial->subject.collective].name, trial->subject.setting);
    MPI_Comm_split(world, key < cut, key, &comm);
    set_algorithm(collectives[trial->subject.collective].name, "auto");
    return comm;
}

/* From nothing to past the eager limit, but in a bounded number of segments and pieces. */
static int draw_bytes(const trial_t *trial, random_t *random)
{
    const int limits[] = {trial->window, trial->segment, trial->scratch / 8};
    int bytes = one_in(random, 12) ? 0 : draw_scale(random, 0, 18);

    for (int i = 0; i < LENGTH(limits); ++i) {
        if (0 != limits[i] && bytes > MAX_CUTS * limits[i]) {
            bytes = random_in(random, limits[i], MAX_CUTS * limits[i]);
        }
    }
    return bytes;
}

/* The algorithm that the call is sure to get, "any" if it is sure to be torus's, or NULL. */
static const char *expected_algorithm(const trial_t *trial, const call_plan_t *plan)
{
    const torus_algorithm_t *algorithm = trial->subject.algorithm;
    const reduction_t *reduction = terms_draw(plan, size_of(trial->comm)).reduction;

    if (!trial->force || 1 == size_of(trial->comm)) {
        return defaults && trial->whole && !call_may_be_handed_on(plan) ? "any" : NULL;
    }
    if (NULL == algorithm) {
        return is_fallback(trial) ? "fallback" : "any";
    }
    if ((algorithm->reorders && COMBINE_COMPOSE == reduction->combine)
        || (NULL != algorithm->applies && !(all_apply && trial->whole))) {
        return "any";
    }
    return algorithm->name;
}

static void run_call(const trial_t *trial, call_plan_t plan, const char *step)
{
    job_enter("seed %" PRIu64 " (%s %s, force %d, window %d, segment %d, scratch %d; %s call, "
              "of %d bytes on %d ranks)",
              trial->seed, collectives[plan.collective].name, trial->subject.setting, trial->force,
              trial->window, trial->segment, trial->scratch, step, plan.bytes,
              size_of(trial->comm));
    plan.algorithm = expected_algorithm(trial, &plan);
    call_t *call = call_create(&plan, trial->comm);

    call_run(call, 0);
    const uint64_t checksum = call->checksum;
    if (PERSISTENT == plan.form || 0 == strcmp(step, "first")) {
        call_run(call, 1);
    }
    if (defaults && BLOCKING == plan.form && plan.bytes <= MAX_REPEATED
        && 0 == strcmp(step, "first")) {
        for (uint64_t data = 2; data <= LEARNING_CALLS; ++data) {
            call_run(call, data);
        }
    }
    if (NULL != call->terms.reduction && COMBINE_FLOAT_SUM == call->terms.reduction->combine) {
        call_run(call, 0);
        if (checksum != call->checksum) {
            call_fail(call, "a second run gave other floating-point bits", "");
        }
    }
    call_free(call);
}

/* The later calls resemble the first, to tempt torus into reusing a plan that no longer fits. */
static void run_seed(uint64_t seed, MPI_Comm world)
{
    random_t random = {seed};
    trial_t trial = draw_trial(seed, &random);

    job_enter("seed %" PRIu64 " (making the communicator)", seed);
    trial.comm = draw_comm(&trial, &random, world);
    call_plan_t plan = {
        .collective = trial.subject.collective, .form = trial.subject.form, .variety = TYPES_ANY};

    /* By default, a communicator that spans hosts is torus's, whatever the datatypes. */
    const bool is_served = defaults ? trial.whole : trial.force && !is_fallback(&trial);

    if (!is_served || 1 == size_of(trial.comm)) {
        spare_open_mpi(&plan);
    }
    plan.seed = random_bits(&random);
    plan.bytes = draw_bytes(&trial, &random);
    run_call(&trial, plan, "first");
    plan.retyping = 1;
    run_call(&trial, plan, "retyped");
    plan.edits = 1;
    run_call(&trial, plan, "edited");
    plan.seed = random_bits(&random);
    run_call(&trial, plan, "redrawn");
    plan.seed = random_bits(&random);
    plan.bytes = draw_bytes(&trial, &random);
    run_call(&trial, plan, "resized");
    MPI_Comm_free(&trial.comm);
}

/* Making communicators takes collectives, which must not count towards what is expected. */
static MPI_Comm world_without_torus(void)
{
    MPI_Comm world = MPI_COMM_NULL;

    set_number("priority", -1);
    MPI_Comm_dup(MPI_COMM_WORLD, &world);
    set_number("priority", defaults ? DEFAULT_PRIORITY : 90);
    return world;
}

static bool parse_number(const char *text, uint64_t *number)
{
    char *end = NULL;
    *number = strtoull(text, &end, 10);
    return '0' <= text[0] && text[0] <= '9' && '\0' == *end;
}

int main(int argc, char **argv)
{
    uint64_t first = 0;
    uint64_t rounds = 0;

    all_apply = argc > 1 && 0 == strcmp("--all-apply", argv[1]);
    defaults = argc > 1 && 0 == strcmp("--defaults", argv[1]);
    if (argc != 3 + (all_apply || defaults) || !parse_number(argv[argc - 2], &first)
        || (0 != strcmp("-", argv[argc - 1]) && !parse_number(argv[argc - 1], &rounds))) {
        fprintf(stderr, "usage: differential [--all-apply|--defaults] FIRST-SEED ROUNDS|-\n");
        return 2;
    }
    job_start(MPI_THREAD_SINGLE);
    list_subjects();
    MPI_Comm world = world_without_torus();

    for (uint64_t i = 0; 0 == i || i < rounds * (uint64_t) subject_count; ++i) {
        run_seed(first + i, world);
    }
    MPI_Comm_free(&world);
    job_finish();
    return 0;
}
