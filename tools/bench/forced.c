/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "forced.h"

#include <math.h>
#include <string.h>

#define MAX_CANDIDATES 48
#define ROUNDS 3
#define FINALISTS 3
#define MIN_SEGMENT ((size_t) 8 * 1024)

/* Slower than the best by this factor is no accident... */
#define CLEAR_LOSS 1.25
/* ...unless one TCP timeout explains it, so a candidate that has cost less gets another call. */
#define CHEAP_SECONDS 0.3

typedef struct {
    torus_contender_t contender;
    double times[ROUNDS];
    int32_t calls;
    double spent;
    double score; /* infinite once it has failed */
} candidate_t;

typedef struct {
    torus_bench_t *bench;
    torus_workload_t *workload;
    candidate_t candidates[MAX_CANDIDATES];
    int32_t count;
    torus_result_t failure; /* the last, in case no candidate is left */
} race_t;

torus_label_t torus_algorithm_label(const torus_contender_t *contender)
{
    return 0 == contender->segment
               ? contender->algorithm
               : torus_label("%s/%zuK", contender->algorithm.text, contender->segment / 1024);
}

/* tuned passes its segment size to these alone. */
static bool pipelines(const torus_bench_call_t *call, const char *algorithm)
{
    static const char *const names[] = {
        "bcast chain",       "bcast pipeline",         "bcast split_binary_tree",
        "bcast binary_tree", "bcast binomial",         "bcast knomial",
        "reduce chain",      "reduce pipeline",        "reduce binary",
        "reduce binomial",   "reduce in-order_binary", "allreduce segmented_ring",
    };
    torus_label_t name = torus_label("%s%s %s", call->nonblocking ? "i" : "",
                                     torus_collective_called(call->collective), algorithm);
    for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); ++i) {
        if (0 == strcmp(names[i], name.text)) {
            return true;
        }
    }
    return false;
}

/* Many more segments than ranks, so that filling even a chain is a small part of the call. */
static size_t first_segment(const torus_workload_t *workload)
{
    size_t segment = MIN_SEGMENT;
    while (2 * segment * 16 * (size_t) workload->size <= workload->call.bytes) {
        segment *= 2;
    }
    return segment < workload->call.bytes ? segment : 0;
}

static const candidate_t *leader(const race_t *race)
{
    const candidate_t *best = NULL;
    for (int32_t i = 0; i < race->count; ++i) {
        if (race->candidates[i].score < (NULL == best ? INFINITY : best->score)) {
            best = &race->candidates[i];
        }
    }
    return best;
}

static void run_trial(race_t *race, candidate_t *candidate)
{
    const candidate_t *best = leader(race);
    torus_result_t result = torus_trial(race->bench, &candidate->contender, race->workload,
                                        NULL == best ? 0 : best->score, false);
    if (TORUS_RIGHT != result.verdict) {
        candidate->score = INFINITY;
        race->failure = result;
        if (TORUS_WRONG == result.verdict && 0 == race->bench->world.rank) {
            TORUS_BENCH_SAY("%s: forced %s: WRONG RESULT: %s",
                            torus_call_label(&race->workload->call).text,
                            torus_algorithm_label(&candidate->contender).text, result.why.text);
        }
        return;
    }
    candidate->times[candidate->calls++] = result.median;
    candidate->spent += result.median;
    candidate->score = torus_median(candidate->times, candidate->calls);
    /* Of two calls the faster counts, so that one unlucky call does not end a candidate. */
    if (2 == candidate->calls) {
        candidate->score = candidate->times[0];
    }
}

static void enter(race_t *race, torus_contender_t contender, size_t segment)
{
    if (race->count < MAX_CANDIDATES) {
        contender.segment = segment;
        candidate_t *candidate = &race->candidates[race->count++];
        *candidate = (candidate_t){.contender = contender, .score = INFINITY};
        run_trial(race, candidate);
    }
}

static void enter_algorithms(race_t *race, torus_contender_t contender)
{
    const torus_workload_t *workload = race->workload;
    torus_label_t variable = torus_forced_variable(&workload->call);
    /* Item 0 is "ignore". */
    for (int i = 1; torus_cvar_item(variable.text, i, &contender.algorithm); ++i) {
        const char *name = contender.algorithm.text;
        if (2 == workload->size || 0 != strcmp(name, "two_proc")) {
            enter(race, contender, pipelines(&workload->call, name) ? first_segment(workload) : 0);
        }
    }
}

/* Gives the best pipelined algorithm larger segments while that helps, and in the end none. */
static void enter_segments(race_t *race)
{
    const candidate_t *best = NULL;
    for (int32_t i = 0; i < race->count; ++i) {
        const candidate_t *candidate = &race->candidates[i];
        if (0 != candidate->contender.segment
            && candidate->score < (NULL == best ? INFINITY : best->score)) {
            best = candidate;
        }
    }
    while (NULL != best && 0 != best->contender.segment && race->count < MAX_CANDIDATES) {
        size_t segment = 4 * best->contender.segment;
        enter(race, best->contender, segment < race->workload->call.bytes ? segment : 0);
        const candidate_t *next = &race->candidates[race->count - 1];
        best = next->score < best->score ? next : NULL;
    }
}

static bool in_the_running(const race_t *race, const candidate_t *candidate)
{
    int32_t ahead = 0;
    for (int32_t i = 0; i < race->count; ++i) {
        ahead += race->candidates[i].score < candidate->score;
    }
    return isfinite(candidate->score)
           && (candidate->spent < CHEAP_SECONDS
               || (ahead < FINALISTS && candidate->score <= CLEAR_LOSS * leader(race)->score));
}

static void run_round(race_t *race)
{
    candidate_t *running[MAX_CANDIDATES];
    int32_t count = 0;
    for (int32_t i = 0; i < race->count; ++i) {
        if (in_the_running(race, &race->candidates[i])) {
            running[count++] = &race->candidates[i];
        }
    }
    for (int32_t i = 0; count > 1 && i < count; ++i) {
        run_trial(race, running[i]);
    }
}

static void show_standings(const race_t *race)
{
    for (int32_t i = 0; 0 == race->bench->world.rank && i < race->count; ++i) {
        const candidate_t *candidate = &race->candidates[i];
        if (isfinite(candidate->score)) {
            TORUS_BENCH_SAY("%s:   tried %s: %s", torus_call_label(&race->workload->call).text,
                            torus_algorithm_label(&candidate->contender).text,
                            torus_format_seconds(candidate->score).text);
        }
    }
}

torus_result_t torus_measure_best_forced(torus_bench_t *bench, const torus_contender_t *forced,
                                         torus_workload_t *workload)
{
    race_t race = {.bench = bench,
                   .workload = workload,
                   .failure = {.contender = *forced, .drops = TORUS_UNKNOWN}};
    bool available = torus_contender_available(forced, &workload->call, &race.failure.why);
    if (!torus_world_all(&bench->world, available, &race.failure.why)) {
        return race.failure;
    }
    enter_algorithms(&race, *forced);
    enter_segments(&race);
    for (int32_t round = 1; round < ROUNDS; ++round) {
        run_round(&race);
    }
    show_standings(&race);
    const candidate_t *winner = leader(&race);
    return NULL == winner ? race.failure : torus_measure(bench, &winner->contender, workload);
}
