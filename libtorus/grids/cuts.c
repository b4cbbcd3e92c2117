/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Branch and bound. At each cut it tries only the `breadth` most even bisections of the workers,
 * and for each the `breadth` places with the least lower bounds. It doubles the breadth until
 * nothing is skipped, or the effort is used up.
 */

#include "grids/cuts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"

/* Up to this many workers are bisected in every way. More keep their order. */
#define MAX_EXHAUSTIVE 6
#define MAX_BISECTIONS 32

/* The worst path between two groups is sought among this many workers of each. */
#define SAMPLES 8

/* The effort of sorting one cut, and of trying one bisection. Looking at a cut costs 1. */
#define SORTING_EFFORT 12
#define BISECTION_EFFORT 60

typedef struct {
    const torus_costs_t *costs;
    int64_t breadth;
    int64_t effort_left;
    bool may_stop; /* false until there is an answer */
    bool has_skipped;
    bool lacks_memory;
} cut_search_t;

/* `members` is a bit mask of group 0, or with more than MAX_EXHAUSTIVE workers, its size. */
typedef struct {
    int members;
    double imbalance;
} bisection_t;

/* The workers, those of group 0 first. */
typedef struct {
    torus_worker_t *workers;
    int counts[2];
    double speeds[2];
    torus_path_cost_t path;
} group_pair_t;

/* A possible cut. One at the rectangle's far edge leaves the other group out. */
typedef struct {
    double lower_bound;
    double latency; /* this and the next are those of the two regions that it makes */
    double sending;
    int64_t at;
    torus_cut_t cut;
    int low_group;
} cut_choice_t;

static bool is_in_first(bisection_t bisection, int count, int worker)
{
    return count <= MAX_EXHAUSTIVE ? 0 != (bisection.members >> worker & 1)
                                   : worker < bisection.members;
}

static int compare_bisections(const void *left, const void *right)
{
    const bisection_t *a = left;
    const bisection_t *b = right;

    return a->imbalance != b->imbalance ? (a->imbalance > b->imbalance) * 2 - 1
                                        : a->members - b->members;
}

/* The most even first. Of many workers, only those near the middle, which bounds the depth. */
static int list_bisections(const torus_worker_t *workers, int count, bisection_t *bisections)
{
    const int listed =
        count <= MAX_EXHAUSTIVE ? (1 << (count - 1)) - 1 : TORUS_MIN(count / 2, MAX_BISECTIONS);
    const int first = count <= MAX_EXHAUSTIVE ? 1 : (count - listed + 1) / 2;

    for (int i = 0; i < listed; ++i) {
        bisection_t *bisection = &bisections[i];
        double difference = 0;

        *bisection = (bisection_t){first + i, 0};
        for (int worker = 0; worker < count; ++worker) {
            difference += (is_in_first(*bisection, count, worker) ? 1 : -1) * workers[worker].speed;
        }
        bisection->imbalance = TORUS_MAX(difference, -difference);
    }
    qsort(bisections, (size_t) listed, sizeof(*bisections), compare_bisections);
    return listed;
}

static group_pair_t form_groups(const torus_costs_t *costs, const torus_worker_t *workers,
                                int count, bisection_t bisection, torus_worker_t *room)
{
    group_pair_t groups = {.workers = room};

    for (int group = 0, placed = 0; group < 2; ++group) {
        for (int i = 0; i < count; ++i) {
            if (is_in_first(bisection, count, i) == (0 == group)) {
                room[placed++] = workers[i];
                groups.speeds[group] += workers[i].speed;
                ++groups.counts[group];
            }
        }
    }
    const int smaller = TORUS_MIN(groups.counts[0], groups.counts[1]);
    for (int a = 0; a < groups.counts[0]; a += groups.counts[0] / SAMPLES + 1) {
        for (int b = groups.counts[0]; b < count; b += groups.counts[1] / SAMPLES + 1) {
            const torus_path_cost_t path =
                torus_path_cost(costs, room[a].rank, room[b].rank, smaller);

            groups.path.latency = TORUS_MAX(groups.path.latency, path.latency);
            groups.path.seconds_per_cell =
                TORUS_MAX(groups.path.seconds_per_cell, path.seconds_per_cell);
        }
    }
    return groups;
}

static cut_choice_t estimate_cut(const torus_costs_t *costs, torus_region_t region,
                                 const group_pair_t *groups, cut_choice_t choice)
{
    const torus_rect_t rect = region.rect;
    const bool leaves_out = choice.at == torus_rect_span(rect, choice.cut);
    const int64_t pairs = leaves_out ? 0 : torus_parted_pairs(costs, rect, choice.cut, choice.at);
    const int64_t low = torus_free_cells(costs, torus_rect_slice(rect, choice.cut, 0, choice.at));
    const double low_time = (double) low / groups->speeds[choice.low_group];
    const double high_time =
        (double) (torus_free_cells(costs, rect) - low) / groups->speeds[1 - choice.low_group];

    choice.latency = TORUS_MAX(region.latency, 0 == pairs ? 0 : groups->path.latency);
    choice.sending = region.sending + (double) pairs * groups->path.seconds_per_cell;
    choice.lower_bound =
        torus_step_time(costs, TORUS_MAX(low_time, high_time), choice.latency + choice.sending);
    return choice;
}

/* A total order, so that every libc's qsort gives the same answer. */
static int compare_choices(const void *left, const void *right)
{
    const cut_choice_t *a = left;
    const cut_choice_t *b = right;

    return a->lower_bound != b->lower_bound ? (a->lower_bound > b->lower_bound) * 2 - 1
           : a->low_group != b->low_group   ? a->low_group - b->low_group
           : a->cut != b->cut               ? (int) a->cut - (int) b->cut
                                            : torus_compare(b->at, a->at);
}

static int64_t list_choices(cut_search_t *search, torus_region_t region, const group_pair_t *groups,
                            double bound, cut_choice_t *choices)
{
    const torus_rect_t rect = region.rect;
    int64_t count = 0;

    for (int group = 0; group < 2; ++group) {
        for (torus_cut_t cut = TORUS_VERTICAL; cut <= TORUS_HORIZONTAL; ++cut) {
            /* Leaving out is the same in both directions. */
            for (int64_t at = 1; at <= torus_rect_span(rect, cut) - (TORUS_HORIZONTAL == cut);
                 ++at) {
                choices[count] =
                    estimate_cut(search->costs, region, groups,
                                 (cut_choice_t){.at = at, .cut = cut, .low_group = group});
                count += choices[count].lower_bound < bound;
            }
        }
    }
    qsort(choices, (size_t) count, sizeof(*choices), compare_choices);
    search->effort_left -=
        2 * (rect.width + rect.height) + SORTING_EFFORT * count + BISECTION_EFFORT;
    return count;
}

static double search_region(cut_search_t *search, torus_region_t region, torus_worker_t *workers,
                            int count, double bound);

/* Searches both sides of a cut, and returns the slower one's time. It reorders the workers. */
static double search_sides(cut_search_t *search, torus_rect_t rect, const group_pair_t *groups,
                           const cut_choice_t *choice, double bound)
{
    const int64_t edges[] = {0, choice->at, torus_rect_span(rect, choice->cut)};
    double slowest = 0;

    for (int side = 0; side < 2 && slowest < INFINITY; ++side) {
        const int group = side ^ choice->low_group;
        torus_worker_t *workers = groups->workers + (ptrdiff_t) group * groups->counts[0];
        const bool is_left_out = edges[side] == edges[side + 1];
        const torus_region_t region = {
            torus_rect_slice(rect, choice->cut, edges[side], edges[side + 1]), choice->latency,
            choice->sending};
        const double time =
            is_left_out ? 0 : search_region(search, region, workers, groups->counts[group], bound);

        for (int i = 0; is_left_out && i < groups->counts[group]; ++i) {
            workers[i].region = (torus_region_t){0};
        }
        slowest = TORUS_MAX(slowest, time);
    }
    return slowest;
}

static bool may_continue(cut_search_t *search, int64_t tried)
{
    const bool continues =
        tried < search->breadth && (!search->may_stop || search->effort_left > 0);

    search->has_skipped |= !continues;
    return continues;
}

/* `room` has space for twice the workers. */
static double try_bisections(cut_search_t *search, torus_region_t region, torus_worker_t *workers,
                             int count, double bound, torus_worker_t *room, cut_choice_t *choices)
{
    const size_t bytes = (size_t) count * sizeof(*workers);
    const torus_worker_t *given = memcpy(room + count, workers, bytes);
    bisection_t bisections[MAX_BISECTIONS];
    const int bisection_count = list_bisections(given, count, bisections);
    double best = bound;

    search->effort_left -= (int64_t) count * bisection_count;
    for (int t = 0; t < bisection_count && may_continue(search, t); ++t) {
        group_pair_t groups = form_groups(search->costs, given, count, bisections[t], room);
        const int64_t choice_count = list_choices(search, region, &groups, best, choices);

        for (int64_t c = 0;
             c < choice_count && choices[c].lower_bound < best && may_continue(search, c); ++c) {
            const double time = search_sides(search, region.rect, &groups, &choices[c], best);

            if (time < best) {
                best = time;
                memcpy(workers, room, bytes);
            }
            /* The search below has reordered them. */
            groups = form_groups(search->costs, given, count, bisections[t], room);
            search->effort_left -= BISECTION_EFFORT + count;
        }
    }
    return best < bound ? best : INFINITY;
}

/* Returns a time below the bound, or else infinity, and then leaves the workers as they were. */
static double search_region(cut_search_t *search, torus_region_t region, torus_worker_t *workers,
                            int count, double bound)
{
    if (1 == count) {
        const double time = torus_worker_time(search->costs, region, workers->speed);

        if (time >= bound) {
            return INFINITY;
        }
        workers->region = region;
        return time;
    }
    torus_worker_t *room = malloc(2 * (size_t) count * sizeof(*room));
    cut_choice_t *choices =
        malloc(2 * (size_t) (region.rect.width + region.rect.height) * sizeof(*choices));
    const bool has_memory = NULL != room && NULL != choices;
    const double time = has_memory
                            ? try_bisections(search, region, workers, count, bound, room, choices)
                            : INFINITY;

    search->lacks_memory |= !has_memory;
    free(room);
    free(choices);
    return time;
}

bool torus_cuts_search(const torus_costs_t *costs, torus_region_t region, torus_worker_t *workers,
                       int count, int64_t effort)
{
    const size_t bytes = (size_t) count * sizeof(*workers);
    torus_worker_t *given = malloc(2 * bytes);
    cut_search_t search = {costs, 1, effort, false, true, NULL == given};
    double best = INFINITY;

    if (NULL != given) {
        memcpy(given, workers, bytes);
    }
    for (;
         !search.lacks_memory && search.has_skipped && (!search.may_stop || search.effort_left > 0);
         search.breadth *= 2) {
        search.has_skipped = false;
        const double time =
            search_region(&search, region, memcpy(given + count, given, bytes), count, best);

        if (time < best) {
            best = time;
            memcpy(workers, given + count, bytes);
        }
        search.may_stop = true;
    }
    free(given);
    return !search.lacks_memory;
}

double *torus_cuts_lower_bounds(const torus_costs_t *costs, torus_rect_t rect,
                                const torus_worker_t *workers, int count, torus_cut_t cut)
{
    const int64_t span = torus_rect_span(rect, cut);
    torus_worker_t *room = malloc((size_t) count * sizeof(*room));
    double *least = NULL == room ? NULL : malloc((size_t) span * sizeof(*least));
    bisection_t bisections[MAX_BISECTIONS];

    for (int64_t at = 0; NULL != least && at < span; ++at) {
        least[at] = INFINITY;
    }
    for (int t = NULL == least ? 0 : list_bisections(workers, count, bisections); t-- > 0;) {
        const group_pair_t groups = form_groups(costs, workers, count, bisections[t], room);

        for (int group = 0; group < 2; ++group) {
            for (int64_t at = 1; at < span; ++at) {
                const cut_choice_t choice =
                    estimate_cut(costs, (torus_region_t){.rect = rect}, &groups,
                                 (cut_choice_t){.at = at, .cut = cut, .low_group = group});
                least[at] = TORUS_MIN(least[at], choice.lower_bound);
            }
        }
    }
    free(room);
    return least;
}
