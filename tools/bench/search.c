/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The search climbs through the sizes in steps of four. At each it tunes the candidates that are
 * left, starting from their recipes at the size before, and where the winner has changed it
 * bisects.
 */

#include "search.h"

#include <math.h>

#include "base/arithmetic.h"

#define SIZE_STEP 4

/* What a recipe must save to replace another, so that noise does not add rules. */
#define MARGIN 0.04

/* Ratios to the best time. */
#define CLOSE 1.4
#define HOPELESS 2.0

/* A candidate whose ratio shrinks to this in one step of size may yet win. */
#define CATCHING_UP 0.8

/* Windows and segments are rungs of the ladder 1, 1.5, 2, 3, 4, 6 ... KiB. */
#define DOUBLING 2
#define QUADRUPLING 4
#define LOWEST_WINDOW 6 /* 8 KiB */
#define TOP_RUNG 30     /* 32 MiB */
#define NO_RUNG (-1)

/* Halvings of a step of size. Two recipes of one algorithm differ too little to be worth many. */
#define FINE_BISECTION 4
#define ROUGH_BISECTION 1

typedef enum {
    WINDOW,
    SEGMENT,
    KNOB_COUNT
} knob_t;

typedef struct {
    torus_recipe_t recipe;     /* its best so far */
    int32_t floor[KNOB_COUNT]; /* rungs below these were too slow at smaller sizes */
    double ratio;              /* to the winner at the size before, or 0 */
    bool dropped;
} candidate_t;

typedef struct {
    const torus_search_t *search;
    torus_race_t race;
    candidate_t candidates[TORUS_MAX_CANDIDATES];
    int32_t leader;
} state_t;

static size_t rung_bytes(int32_t rung)
{
    return (size_t) (0 == rung % 2 ? 1024 : 1536) << (rung / 2);
}

static int32_t rung_of(const torus_recipe_t *recipe, knob_t knob)
{
    size_t bytes = WINDOW == knob ? recipe->window : recipe->segment;
    int32_t rung = TOP_RUNG;
    while (rung > NO_RUNG && rung_bytes(rung) != bytes) {
        --rung;
    }
    return rung;
}

static torus_recipe_t turned(torus_recipe_t recipe, knob_t knob, int32_t rung)
{
    *(WINDOW == knob ? &recipe.window : &recipe.segment) = NO_RUNG == rung ? 0 : rung_bytes(rung);
    return recipe;
}

/* False past the first rungs that hold everything, since all the higher ones run alike. */
static bool is_worth_trying(const state_t *state, const torus_recipe_t *recipe, knob_t knob,
                            int32_t rung)
{
    if (rung < 0 || rung > TOP_RUNG) {
        return false;
    }
    size_t bytes = rung_bytes(rung);
    if (WINDOW == knob) {
        return bytes / SIZE_STEP / state->search->blocks < state->race.bytes;
    }
    return bytes <= state->race.bytes && (0 == recipe->window || bytes <= recipe->window);
}

/*
 * A window larger than the buffers may lose packets only at some sizes, or on some days, and then
 * costs many times what it ever saved. So the smaller window wins a tie.
 */
static bool is_safer(const state_t *state, const torus_recipe_t *a, const torus_recipe_t *b)
{
    return a->algorithm == b->algorithm && 0 != a->window
           && (0 == b->window ? state->search->links_guessed : a->window < b->window);
}

static bool beats(state_t *state, const torus_recipe_t *challenger, const torus_recipe_t *holder,
                  double margin)
{
    margin = is_safer(state, challenger, holder)   ? -MARGIN
             : is_safer(state, holder, challenger) ? MARGIN
                                                   : margin;
    return torus_race_beats(&state->race, challenger, holder, margin);
}

static bool challenge(state_t *state, candidate_t *candidate, torus_recipe_t recipe)
{
    bool wins = beats(state, &recipe, &candidate->recipe, MARGIN);
    candidate->recipe = wins ? recipe : candidate->recipe;
    return wins;
}

/*
 * Every window that overflows the buffers is about as slow as the next, so no walk would find the
 * way down from one that the topology wrongly suggests. This looks at the whole ladder from below.
 */
static void scan(state_t *state, candidate_t *candidate, knob_t knob)
{
    const torus_recipe_t start = candidate->recipe;
    double times[TOP_RUNG + 1];
    int32_t first = candidate->floor[knob];
    int32_t best = first;
    if (!is_worth_trying(state, &start, knob, first)) {
        return;
    }
    for (int32_t rung = first; is_worth_trying(state, &start, knob, rung); rung += QUADRUPLING) {
        torus_recipe_t recipe = turned(start, knob, rung);
        times[rung] = torus_race_time(&state->race, &recipe, 1);
        if (times[rung] > (1 + MARGIN) * times[best]) {
            times[rung] = torus_race_time(&state->race, &recipe, 2);
        }
        if (times[rung] > CLOSE * times[best]) {
            break;
        }
        best = times[rung] < (1 - MARGIN) * times[best] ? rung : best;
    }
    int32_t fair = first;
    while (times[fair] > CLOSE * times[best]) {
        fair += QUADRUPLING;
    }
    int32_t lowest = WINDOW == knob ? LOWEST_WINDOW : 0;
    candidate->floor[knob] = TORUS_MAX(fair - QUADRUPLING, lowest);
    challenge(state, candidate, turned(start, knob, best));
}

static bool step(state_t *state, candidate_t *candidate, knob_t knob, int32_t rungs)
{
    int32_t rung = rung_of(&candidate->recipe, knob);
    return NO_RUNG != rung && is_worth_trying(state, &candidate->recipe, knob, rung + rungs)
           && challenge(state, candidate, turned(candidate->recipe, knob, rung + rungs));
}

static void walk(state_t *state, candidate_t *candidate, knob_t knob, int32_t stride)
{
    int32_t rungs = step(state, candidate, knob, -stride) ? -stride : stride;
    for (int32_t steps = 0; steps < TOP_RUNG && step(state, candidate, knob, rungs);) {
        ++steps;
    }
}

static bool is_tunable(state_t *state, const candidate_t *candidate)
{
    const torus_algorithm_t *algorithm = candidate->recipe.algorithm;
    return !candidate->dropped && torus_algorithm_has_window(algorithm)
           && !isinf(torus_race_time(&state->race, &candidate->recipe, 1));
}

/* A segment that suited a smaller call would hide what each window can do. */
static void tune_roughly(state_t *state, candidate_t *candidate)
{
    candidate_t plain = *candidate;
    plain.recipe.segment = 0;
    scan(state, &plain, WINDOW);
    candidate->floor[WINDOW] = plain.floor[WINDOW];
    challenge(state, candidate, plain.recipe);
    challenge(state, candidate, (torus_recipe_t){.algorithm = plain.recipe.algorithm});
}

static void tune_finely(state_t *state, candidate_t *candidate)
{
    walk(state, candidate, WINDOW, DOUBLING);
    scan(state, candidate, SEGMENT);
    walk(state, candidate, SEGMENT, DOUBLING);
    walk(state, candidate, WINDOW, 1);
}

static void elect_leader(state_t *state)
{
    for (int32_t i = 0; i < state->search->candidate_count; ++i) {
        if (!state->candidates[i].dropped
            && torus_race_beats(&state->race, &state->candidates[i].recipe,
                                &state->candidates[state->leader].recipe, MARGIN)) {
            state->leader = i;
        }
    }
}

static double leader_time(state_t *state)
{
    return torus_race_time(&state->race, &state->candidates[state->leader].recipe, 2);
}

/* Returns the winner's seconds. */
static double compete(state_t *state, size_t bytes)
{
    const int32_t count = state->search->candidate_count;
    torus_race_restart(&state->race, bytes);
    for (int32_t i = 0; i < count; ++i) {
        if (is_tunable(state, &state->candidates[i])) {
            tune_roughly(state, &state->candidates[i]);
        }
    }
    elect_leader(state);
    /* A pipeline gains more from its segment than any other candidate from anything. */
    const double best = leader_time(state);
    for (int32_t i = 0; i < count; ++i) {
        candidate_t *candidate = &state->candidates[i];
        if (is_tunable(state, candidate)
            && (NULL != candidate->recipe.algorithm->segment
                || torus_race_time(&state->race, &candidate->recipe, 1) < CLOSE * best)) {
            tune_finely(state, candidate);
        }
    }
    elect_leader(state);
    return leader_time(state);
}

/* While latency rules, the ratios say nothing about large calls, and nobody is dropped. */
static void drop_hopeless(state_t *state, double best, bool bytes_rule)
{
    for (int32_t i = 0; i < state->search->candidate_count; ++i) {
        candidate_t *candidate = &state->candidates[i];
        if (candidate->dropped || i == state->leader) {
            candidate->ratio = 1;
            continue;
        }
        double limit = fmax(HOPELESS, CATCHING_UP * candidate->ratio);
        double ratio = torus_race_time(&state->race, &candidate->recipe, 1) / best;
        if (bytes_rule && ratio > limit) {
            ratio = torus_race_time(&state->race, &candidate->recipe, 2) / best;
            candidate->dropped = ratio > limit && !isinf(ratio);
        }
        candidate->ratio = ratio;
    }
}

/* The best of many recipes may owe its place to luck, so a new rule must win on fresh times too. */
static bool wins_again(state_t *state, const torus_recipe_t *winner, const torus_recipe_t *ruling)
{
    torus_race_restart(&state->race, state->race.bytes);
    return is_safer(state, winner, ruling) || beats(state, winner, ruling, MARGIN / 2);
}

/* The geometric mean, to four binary digits so that the file is easy to read. */
static size_t between(size_t low, size_t high, size_t element)
{
    size_t middle = (size_t) sqrt((double) low * (double) high);
    size_t grain = 1;
    while (middle / grain >= 16) {
        grain *= 2;
    }
    middle = (middle + grain / 2) / grain * grain;
    return middle - middle % element;
}

/* Returns a size in (low, high] from which `above` is the faster. */
static size_t bisect(state_t *state, const torus_recipe_t *below, const torus_recipe_t *above,
                     size_t low, size_t high)
{
    bool are_alike = below->algorithm == above->algorithm && !is_safer(state, above, below);
    int32_t halvings = are_alike ? ROUGH_BISECTION : FINE_BISECTION;
    for (; halvings > 0; --halvings) {
        size_t middle = between(low, high, state->search->element);
        if (middle <= low || middle >= high) {
            break;
        }
        torus_race_restart(&state->race, middle);
        *(beats(state, above, below, 0) ? &high : &low) = middle;
    }
    return high;
}

/* A last step of less than two is not worth its time, so the one before it stretches. */
static size_t next_size(const torus_search_t *search, size_t bytes)
{
    size_t next = SIZE_STEP * TORUS_MAX(bytes, search->element);
    return next > search->largest / 2 ? search->largest : next;
}

int32_t torus_search(const torus_search_t *search, torus_rule_t rules[TORUS_MAX_RULES])
{
    state_t state = {.search = search, .race.stopwatch = search->stopwatch};
    int32_t count = 0;
    size_t previous = 0;
    double previous_time = INFINITY;
    for (int32_t i = 0; i < search->candidate_count; ++i) {
        state.candidates[i] = (candidate_t){.recipe.algorithm = search->candidates[i],
                                            .floor[WINDOW] = LOWEST_WINDOW};
    }
    for (size_t bytes = search->smallest;; bytes = next_size(search, bytes)) {
        const double seconds = compete(&state, bytes);
        const torus_recipe_t winner = state.candidates[state.leader].recipe;
        const bool is_last = bytes >= search->largest || seconds >= search->longest;
        if (isinf(seconds)) {
            return 0;
        }
        if (NULL != search->progress) {
            search->progress(search->stopwatch.context, bytes, &winner, seconds);
        }
        if (!is_last) {
            drop_hopeless(&state, seconds, seconds > previous_time * SIZE_STEP / 2);
        }
        if (0 == count) {
            rules[count++] = (torus_rule_t){0, winner};
        } else if (wins_again(&state, &winner, &rules[count - 1].recipe)) {
            size_t from = bisect(&state, &rules[count - 1].recipe, &winner, previous, bytes);
            rules[count++] = (torus_rule_t){from, winner};
        }
        if (is_last) {
            return state.race.broken ? 0 : count;
        }
        previous = bytes;
        previous_time = seconds;
    }
}
