/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/learner.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "model/loads.h"

/* The links may be this many times slower than the placement says, or faster. */
#define SLOWEST (1.0 / 4096)
#define FASTEST 64.0

#define ROOT_OF_TWO 1.414

/* A window so large that it holds nothing back. */
#define UNLIMITED_WINDOW ((size_t) 1 << 30)
#define MIN_WINDOW 4096
#define MIN_SEGMENT 1024

/* A recipe that is expected to take this many times as long as the best is not tried. */
#define MAX_SLOWDOWN 3.0

/* The most seconds that opening connections is taken to add to a first call. */
#define SETUP_SECONDS 0.25

/* Fewer resent segments may be other traffic's, or TCP's answer to a late acknowledgement. */
#define SURE_LOSS 16.0

/* Seconds charged to a call that lost packets: one TCP timeout in ten calls. */
#define TIMEOUT_RISK 0.02

#define MIN_GAIN 0.98
#define MIN_WIDE_SPEED 0.25

#define FINALISTS 3
#define FINAL_RUNS 4
#define FINAL_MARGIN 1.25
#define TRIALS_FOR_FINALS 3

/* The call on a copy of the placement, whose rates are scaled to the measured speed. */
typedef struct {
    const torus_learner_t *learner;
    const torus_coll_spec_t *given;
    torus_placement_t placement;
    torus_coll_spec_t spec;
} guess_t;

typedef bool (*step_fn_t)(guess_t *guess, double factor, torus_recipe_t *recipe);

static void scale_rates(guess_t *guess, double speed)
{
    for (int32_t i = 0; i < guess->placement.node_count; ++i) {
        guess->placement.nodes[i].rate = speed * guess->given->placement->nodes[i].rate;
    }
}

static double estimate(guess_t *guess, const torus_algorithm_t *algorithm, size_t window)
{
    guess->spec.window = window;
    return algorithm->estimate(&guess->spec);
}

/* The power of two that best explains a time. Lost packets can only make the links look slower. */
static double fit_speed(guess_t *guess, const torus_recipe_t *recipe, double seconds)
{
    const torus_algorithm_t *algorithm =
        NULL == recipe->algorithm || guess->given->pattern != recipe->algorithm->pattern
            ? torus_algorithm_choose(guess->given)
            : recipe->algorithm;
    double speed = TORUS_MAX(guess->learner->speed, SLOWEST);

    while (speed < FASTEST) {
        scale_rates(guess, ROOT_OF_TWO * speed);
        if (estimate(guess, algorithm, UNLIMITED_WINDOW) < seconds) {
            break;
        }
        speed *= 2;
    }
    return speed;
}

static double mean(const torus_candidate_t *candidate)
{
    return candidate->sum / candidate->runs;
}

/* By the mean time, which also counts timeouts that come only now and then. May be NULL. */
static const torus_candidate_t *best_candidate(const torus_learner_t *learner, bool with_window)
{
    const torus_candidate_t *best = NULL;

    for (const torus_candidate_t *candidate = learner->candidates;
         candidate < learner->candidates + learner->count; ++candidate) {
        if ((!with_window || torus_algorithm_has_window(candidate->recipe.algorithm))
            && (NULL == best || mean(candidate) < mean(best))) {
            best = candidate;
        }
    }
    return best;
}

static int32_t index_of(const torus_learner_t *learner, const torus_recipe_t *recipe)
{
    int32_t index = 0;

    while (index < learner->count
           && !torus_recipes_match(&learner->candidates[index].recipe, recipe)) {
        ++index;
    }
    return index;
}

static bool has_tried(const torus_learner_t *learner, const torus_algorithm_t *algorithm)
{
    for (int32_t i = 0; i < learner->count; ++i) {
        if (algorithm == learner->candidates[i].recipe.algorithm) {
            return true;
        }
    }
    return false;
}

static size_t default_window(const guess_t *guess)
{
    return torus_network_of(guess->given).min_window;
}

/* A window that holds all that crosses the busiest link holds nothing back. */
static bool window_matters(const guess_t *guess, size_t window)
{
    int32_t link = TORUS_NONE;

    torus_link_bound(guess->given, &link);
    return TORUS_NONE != link && window >= MIN_WINDOW
           && (double) window < torus_link_load(guess->given, link);
}

static torus_recipe_t recipe_of(guess_t *guess, const torus_algorithm_t *algorithm, size_t window)
{
    torus_recipe_t recipe = {algorithm, torus_algorithm_has_window(algorithm) ? window : 0, 0};

    if (NULL != algorithm->segment) {
        torus_coll_spec_t given = *guess->given;

        guess->spec.window = given.window = window;
        const size_t segment = algorithm->segment(&guess->spec);
        recipe.segment = segment == algorithm->segment(&given) ? 0 : segment;
    }
    return recipe;
}

/* The most promising algorithm among the paced ones, or else among the untried. May be NULL. */
static const torus_algorithm_t *most_promising(guess_t *guess, bool paced, size_t window)
{
    const torus_learner_t *learner = guess->learner;
    const torus_algorithm_t *best = NULL;
    double least = MAX_SLOWDOWN * mean(best_candidate(learner, false));

    if (learner->limits.keeps_algorithm) {
        return paced ? learner->candidates[0].recipe.algorithm : NULL;
    }
    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        const torus_algorithm_t *algorithm = torus_algorithms[i];

        if (torus_algorithm_applies(algorithm, guess->given)
            && (paced ? algorithm->is_paced : !has_tried(learner, algorithm))) {
            const double seconds = estimate(guess, algorithm, window);

            best = seconds < least ? algorithm : best;
            least = TORUS_MIN(least, seconds);
        }
    }
    return best;
}

/* A loss does not show by how much a window is too large, so this tries fixed fractions. */
static bool try_buffer(guess_t *guess, double factor, torus_recipe_t *recipe)
{
    const size_t window = 1 == factor ? 0 : (size_t) (factor * (double) default_window(guess));
    const torus_algorithm_t *algorithm = most_promising(guess, true, window);

    if (NULL == algorithm
        || (0 != window
            && (guess->learner->limits.knows_buffers || !window_matters(guess, window)))) {
        return false;
    }
    *recipe = recipe_of(guess, algorithm, window);
    return true;
}

/*
 * Where no smaller window has helped, the links may be faster or their buffers deeper than assumed.
 * Only a much larger one lets segments grow past the eager limit, which saves copies.
 */
static bool try_wider(guess_t *guess, double factor, torus_recipe_t *recipe)
{
    const torus_candidate_t *best = best_candidate(guess->learner, true);
    const size_t natural = default_window(guess);

    if (NULL == best || (0 != best->recipe.window && best->recipe.window < natural)
        || guess->learner->speed < MIN_WIDE_SPEED || !window_matters(guess, natural)) {
        return false;
    }
    *recipe = recipe_of(guess, best->recipe.algorithm, (size_t) (factor * (double) natural));
    return true;
}

static bool try_algorithm(guess_t *guess, double factor, torus_recipe_t *recipe)
{
    const torus_candidate_t *paced = best_candidate(guess->learner, true);
    const size_t window = NULL == paced ? 0 : paced->recipe.window;
    /* Whether a burst overflows a buffer is for the trial to find out. */
    const torus_algorithm_t *algorithm = most_promising(guess, false, UNLIMITED_WINDOW);

    (void) factor;
    if (NULL != algorithm) {
        *recipe = recipe_of(guess, algorithm, window);
    }
    return NULL != algorithm;
}

static bool try_fallback(guess_t *guess, double factor, torus_recipe_t *recipe)
{
    (void) factor;
    *recipe = (torus_recipe_t){0};
    return guess->learner->limits.may_fall_back && !guess->learner->limits.keeps_algorithm;
}

static bool try_window(guess_t *guess, double factor, torus_recipe_t *recipe)
{
    const torus_candidate_t *best = best_candidate(guess->learner, true);

    if (NULL == best) {
        return false;
    }
    const size_t natural = default_window(guess);
    const size_t before = 0 == best->recipe.window ? natural : best->recipe.window;
    const size_t window = (size_t) (factor * (double) before);

    *recipe = recipe_of(guess, best->recipe.algorithm, window);
    return window_matters(guess, TORUS_MIN(before, window));
}

static bool try_segment(guess_t *guess, double factor, torus_recipe_t *recipe)
{
    const torus_candidate_t *best = best_candidate(guess->learner, true);

    if (NULL == best) {
        return false;
    }
    torus_coll_spec_t spec = *guess->given;
    spec.window = best->recipe.window;
    spec.segment = best->recipe.segment;

    const torus_network_t network = torus_network_of(&spec);
    const torus_algorithm_t *algorithm = best->recipe.algorithm;
    const size_t usual = NULL == algorithm->segment
                             ? torus_network_segment(&network, network.min_window, SIZE_MAX)
                             : algorithm->segment(&spec);
    const size_t before = TORUS_MIN(usual, spec.bytes);

    *recipe = best->recipe;
    recipe->segment = (size_t) (factor * (double) before);
    return recipe->segment >= MIN_SEGMENT && recipe->segment <= network.min_window / 2
           && (factor < 1 || before < spec.bytes);
}

/* The search, in order. A step that repeats is taken again as long as the time improves. */
static const struct {
    step_fn_t propose;
    double factor;
    bool repeats;
} steps[] = {
    {try_buffer, 1.0 / 8, false}, {try_buffer, 1.0 / 32, false}, {try_buffer, 1, false},
    {try_wider, 4, false},        {try_wider, 16, false},        {try_algorithm, 0, false},
    {try_algorithm, 0, false},    {try_fallback, 0, false},      {try_algorithm, 0, false},
    {try_window, 2, true},        {try_window, 0.5, true},       {try_segment, 0.5, true},
    {try_segment, 2, true},
};

#define STEP_COUNT ((int32_t) (sizeof(steps) / sizeof(*steps)))

static bool explore(torus_learner_t *learner, guess_t *guess)
{
    while (learner->step < STEP_COUNT && learner->trials < TORUS_MAX_TRIALS - TRIALS_FOR_FINALS) {
        const int32_t step = learner->step;
        torus_recipe_t recipe;
        const bool is_new = steps[step].propose(guess, steps[step].factor, &recipe)
                            && learner->count == index_of(learner, &recipe);

        learner->repeats_step = is_new && steps[step].repeats;
        learner->step += !learner->repeats_step;
        if (is_new) {
            learner->recipe = recipe;
            learner->is_cold = !has_tried(learner, recipe.algorithm);
            return true;
        }
    }
    return false;
}

/* Recipes that came near the best run again, since one call can be lucky or disturbed. */
static bool run_finals(torus_learner_t *learner)
{
    const torus_candidate_t *best = best_candidate(learner, false);
    const torus_candidate_t *next = best;
    int32_t finalists = 1;

    for (int32_t i = 0; i < learner->count; ++i) {
        const torus_candidate_t *candidate = &learner->candidates[i];
        int32_t ahead = 0;

        for (int32_t k = 0; k < learner->count; ++k) {
            ahead += learner->candidates[k].least < candidate->least;
        }
        if (candidate != best && ahead < FINALISTS
            && candidate->least < FINAL_MARGIN * mean(best)) {
            ++finalists;
            next = candidate->runs < next->runs ? candidate : next;
        }
    }
    learner->recipe = next->recipe;
    return learner->trials < TORUS_MAX_TRIALS && learner->count > 1
           && next->runs < (1 == finalists ? 2 : FINAL_RUNS);
}

/* An algorithm's first call opens connections. It is repeated if that may be why it lost. */
static bool needs_second_call(const torus_learner_t *learner, double seconds)
{
    const double best = learner->is_cold ? mean(best_candidate(learner, false)) : 0;

    return learner->is_cold && seconds > best
           && (seconds < MAX_SLOWDOWN * best || seconds < best + SETUP_SECONDS);
}

/* A call that lost packets and still ended soon was lucky: the next may wait out a timeout. */
static double with_risk(torus_outcome_t outcome)
{
    const double certainty = TORUS_MIN((double) outcome.resent / SURE_LOSS, 1);
    return outcome.seconds + certainty * TORUS_MIN(outcome.seconds, TIMEOUT_RISK);
}

static void record(torus_learner_t *learner, double seconds)
{
    const int32_t index = index_of(learner, &learner->recipe);
    torus_candidate_t *candidate = &learner->candidates[index];

    if (index == learner->count) {
        learner->candidates[learner->count++] = (torus_candidate_t){learner->recipe, 0, 0, seconds};
    }
    ++candidate->runs;
    candidate->sum += seconds;
    candidate->least = TORUS_MIN(candidate->least, seconds);
}

void torus_learner_begin(torus_learner_t *learner, torus_tuning_limits_t limits,
                         torus_recipe_t first)
{
    *learner = (torus_learner_t){.limits = limits,
                                 .recipe = first,
                                 .is_done = limits.keeps_algorithm
                                            && !torus_algorithm_has_window(first.algorithm),
                                 .speed = limits.knows_rates ? 1 : 0};
}

torus_status_t torus_learner_report(torus_learner_t *learner, const torus_coll_spec_t *spec,
                                    torus_outcome_t outcome)
{
    const double seconds = with_risk(outcome);
    const size_t bytes = (size_t) spec->placement->node_count * sizeof(torus_node_t);
    guess_t guess = {learner, spec, *spec->placement, *spec};
    const bool runs_again = needs_second_call(learner, seconds);

    ++learner->trials;
    learner->is_cold = false;
    if (runs_again) {
        return TORUS_OK;
    }
    guess.spec.placement = &guess.placement;
    guess.placement.nodes = malloc(bytes);
    if (NULL == guess.placement.nodes) {
        return TORUS_ERR_MEMORY;
    }
    memcpy(guess.placement.nodes, spec->placement->nodes, bytes);
    if (learner->repeats_step && seconds > MIN_GAIN * mean(best_candidate(learner, true))) {
        ++learner->step;
    }
    learner->repeats_step = false;
    record(learner, seconds);
    if (!learner->limits.knows_rates) {
        learner->speed = fit_speed(&guess, &learner->recipe, outcome.seconds);
    }
    scale_rates(&guess, learner->speed);
    if (!explore(learner, &guess) && !run_finals(learner)) {
        learner->recipe = best_candidate(learner, false)->recipe;
        learner->is_done = true;
    }
    free(guess.placement.nodes);
    return TORUS_OK;
}
