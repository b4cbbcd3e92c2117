/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Branch and bound. At each cut it follows only the `breadth` most even teams, and for each the
 * `breadth` most promising places. It doubles that until nothing was passed over, or it is tired.
 */

#include "grids/cuts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"

/* Up to this many workers are teamed in every way. More are parted only in their order. */
#define FEW 6
#define MAX_TEAMINGS 32

/* The worst passage between two teams is that among this many of each. */
#define SAMPLES 8

/* In cuts looked at: the cost of sorting one, and of trying one teaming. */
#define SORTING_EFFORT 12
#define TEAMING_EFFORT 60

typedef struct {
    const torus_costs_t *costs;
    int64_t breadth;
    int64_t effort_left;
    bool may_tire; /* not until there is an answer */
    bool has_passed_over;
    bool lacks_memory;
} search_t;

/* Of few workers, bit i says that worker i is in team 0. Of more, `members` of the first are. */
typedef struct {
    int members;
    double unevenness;
} teaming_t;

/* The workers, those of team 0 first. */
typedef struct {
    torus_worker_t *workers;
    int counts[2];
    double speeds[2];
    torus_passage_t passage;
} teams_t;

/* At the rectangle's far edge, it leaves the other team out. */
typedef struct {
    double promise;
    double latency; /* these two of the regions that it leaves */
    double sending;
    int64_t at;
    torus_cut_t cut;
    int low_team;
} choice_t;

static bool is_in_first(teaming_t teaming, int count, int worker)
{
    return count <= FEW ? 0 != (teaming.members >> worker & 1) : worker < teaming.members;
}

static int compare_teamings(const void *left, const void *right)
{
    const teaming_t *a = left;
    const teaming_t *b = right;

    return a->unevenness != b->unevenness ? (a->unevenness > b->unevenness) * 2 - 1
                                          : a->members - b->members;
}

/* The most even first. Of many workers, only those near the middle, which bounds the depth. */
static int list_teamings(const torus_worker_t *workers, int count, teaming_t *teamings)
{
    const int listed = count <= FEW ? (1 << (count - 1)) - 1 : TORUS_MIN(count / 2, MAX_TEAMINGS);
    const int first = count <= FEW ? 1 : (count - listed + 1) / 2;

    for (int i = 0; i < listed; ++i) {
        teaming_t *teaming = &teamings[i];
        double lead = 0;

        *teaming = (teaming_t){first + i, 0};
        for (int worker = 0; worker < count; ++worker) {
            lead += (is_in_first(*teaming, count, worker) ? 1 : -1) * workers[worker].speed;
        }
        teaming->unevenness = TORUS_MAX(lead, -lead);
    }
    qsort(teamings, (size_t) listed, sizeof(*teamings), compare_teamings);
    return listed;
}

static teams_t form_teams(const torus_costs_t *costs, const torus_worker_t *workers, int count,
                          teaming_t teaming, torus_worker_t *room)
{
    teams_t teams = {.workers = room};

    for (int team = 0, placed = 0; team < 2; ++team) {
        for (int i = 0; i < count; ++i) {
            if (is_in_first(teaming, count, i) == (0 == team)) {
                room[placed++] = workers[i];
                teams.speeds[team] += workers[i].speed;
                ++teams.counts[team];
            }
        }
    }
    const int smaller = TORUS_MIN(teams.counts[0], teams.counts[1]);
    for (int a = 0; a < teams.counts[0]; a += teams.counts[0] / SAMPLES + 1) {
        for (int b = teams.counts[0]; b < count; b += teams.counts[1] / SAMPLES + 1) {
            const torus_passage_t passage =
                torus_passage(costs, room[a].rank, room[b].rank, smaller);

            teams.passage.latency = TORUS_MAX(teams.passage.latency, passage.latency);
            teams.passage.a_cell = TORUS_MAX(teams.passage.a_cell, passage.a_cell);
        }
    }
    return teams;
}

static choice_t weigh(const torus_costs_t *costs, torus_region_t region, const teams_t *teams,
                      choice_t choice)
{
    const torus_rect_t rect = region.rect;
    const bool leaves_out = choice.at == torus_rect_span(rect, choice.cut);
    const int64_t pairs = leaves_out ? 0 : torus_parted_pairs(costs, rect, choice.cut, choice.at);
    const int64_t low = torus_free_cells(costs, torus_rect_slice(rect, choice.cut, 0, choice.at));
    const double low_time = (double) low / teams->speeds[choice.low_team];
    const double high_time =
        (double) (torus_free_cells(costs, rect) - low) / teams->speeds[1 - choice.low_team];

    choice.latency = TORUS_MAX(region.latency, 0 == pairs ? 0 : teams->passage.latency);
    choice.sending = region.sending + (double) pairs * teams->passage.a_cell;
    choice.promise =
        torus_step_time(costs, TORUS_MAX(low_time, high_time), choice.latency + choice.sending);
    return choice;
}

/* A total order, so that every libc's qsort gives the same answer. */
static int compare_choices(const void *left, const void *right)
{
    const choice_t *a = left;
    const choice_t *b = right;

    return a->promise != b->promise     ? (a->promise > b->promise) * 2 - 1
           : a->low_team != b->low_team ? a->low_team - b->low_team
           : a->cut != b->cut           ? (int) a->cut - (int) b->cut
                                        : torus_compare(b->at, a->at);
}

static int64_t list_choices(search_t *search, torus_region_t region, const teams_t *teams,
                            double bound, choice_t *choices)
{
    const torus_rect_t rect = region.rect;
    int64_t count = 0;

    for (int team = 0; team < 2; ++team) {
        for (torus_cut_t cut = TORUS_VERTICAL; cut <= TORUS_HORIZONTAL; ++cut) {
            /* Leaving out is the same in both directions. */
            for (int64_t at = 1; at <= torus_rect_span(rect, cut) - (TORUS_HORIZONTAL == cut);
                 ++at) {
                choices[count] = weigh(search->costs, region, teams,
                                       (choice_t){.at = at, .cut = cut, .low_team = team});
                count += choices[count].promise < bound;
            }
        }
    }
    qsort(choices, (size_t) count, sizeof(*choices), compare_choices);
    search->effort_left -= 2 * (rect.width + rect.height) + SORTING_EFFORT * count + TEAMING_EFFORT;
    return count;
}

static double share(search_t *search, torus_region_t region, torus_worker_t *workers, int count,
                    double bound);

/* Changes the teams' workers. */
static double follow(search_t *search, torus_rect_t rect, const teams_t *teams,
                     const choice_t *choice, double bound)
{
    const int64_t edges[] = {0, choice->at, torus_rect_span(rect, choice->cut)};
    double slowest = 0;

    for (int side = 0; side < 2 && slowest < INFINITY; ++side) {
        const int team = side ^ choice->low_team;
        torus_worker_t *workers = teams->workers + (ptrdiff_t) team * teams->counts[0];
        const bool is_left_out = edges[side] == edges[side + 1];
        const torus_region_t region = {
            torus_rect_slice(rect, choice->cut, edges[side], edges[side + 1]), choice->latency,
            choice->sending};
        const double time =
            is_left_out ? 0 : share(search, region, workers, teams->counts[team], bound);

        for (int i = 0; is_left_out && i < teams->counts[team]; ++i) {
            workers[i].region = (torus_region_t){0};
        }
        slowest = TORUS_MAX(slowest, time);
    }
    return slowest;
}

static bool goes_on(search_t *search, int64_t tried)
{
    const bool does = tried < search->breadth && (!search->may_tire || search->effort_left > 0);

    search->has_passed_over |= !does;
    return does;
}

/* `room` holds twice the workers. */
static double try_teamings(search_t *search, torus_region_t region, torus_worker_t *workers,
                           int count, double bound, torus_worker_t *room, choice_t *choices)
{
    const size_t bytes = (size_t) count * sizeof(*workers);
    const torus_worker_t *given = memcpy(room + count, workers, bytes);
    teaming_t teamings[MAX_TEAMINGS];
    const int teaming_count = list_teamings(given, count, teamings);
    double best = bound;

    search->effort_left -= (int64_t) count * teaming_count;
    for (int t = 0; t < teaming_count && goes_on(search, t); ++t) {
        teams_t teams = form_teams(search->costs, given, count, teamings[t], room);
        const int64_t choice_count = list_choices(search, region, &teams, best, choices);

        for (int64_t c = 0; c < choice_count && choices[c].promise < best && goes_on(search, c);
             ++c) {
            const double time = follow(search, region.rect, &teams, &choices[c], best);

            if (time < best) {
                best = time;
                memcpy(workers, room, bytes);
            }
            /* The search below has reordered them. */
            teams = form_teams(search->costs, given, count, teamings[t], room);
            search->effort_left -= TEAMING_EFFORT + count;
        }
    }
    return best < bound ? best : INFINITY;
}

/* Returns a time below the bound, or else infinity, and then leaves the workers as they were. */
static double share(search_t *search, torus_region_t region, torus_worker_t *workers, int count,
                    double bound)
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
    choice_t *choices =
        malloc(2 * (size_t) (region.rect.width + region.rect.height) * sizeof(*choices));
    const bool has_memory = NULL != room && NULL != choices;
    const double time =
        has_memory ? try_teamings(search, region, workers, count, bound, room, choices) : INFINITY;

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
    search_t search = {costs, 1, effort, false, true, NULL == given};
    double best = INFINITY;

    if (NULL != given) {
        memcpy(given, workers, bytes);
    }
    for (; !search.lacks_memory && search.has_passed_over
           && (!search.may_tire || search.effort_left > 0);
         search.breadth *= 2) {
        search.has_passed_over = false;
        const double time =
            share(&search, region, memcpy(given + count, given, bytes), count, best);

        if (time < best) {
            best = time;
            memcpy(workers, given + count, bytes);
        }
        search.may_tire = true;
    }
    free(given);
    return !search.lacks_memory;
}

double *torus_cuts_promises(const torus_costs_t *costs, torus_rect_t rect,
                            const torus_worker_t *workers, int count, torus_cut_t cut)
{
    const int64_t span = torus_rect_span(rect, cut);
    torus_worker_t *room = malloc((size_t) count * sizeof(*room));
    double *least = NULL == room ? NULL : malloc((size_t) span * sizeof(*least));
    teaming_t teamings[MAX_TEAMINGS];

    for (int64_t at = 0; NULL != least && at < span; ++at) {
        least[at] = INFINITY;
    }
    for (int t = NULL == least ? 0 : list_teamings(workers, count, teamings); t-- > 0;) {
        const teams_t teams = form_teams(costs, workers, count, teamings[t], room);

        for (int team = 0; team < 2; ++team) {
            for (int64_t at = 1; at < span; ++at) {
                const choice_t choice = weigh(costs, (torus_region_t){.rect = rect}, &teams,
                                              (choice_t){.at = at, .cut = cut, .low_team = team});
                least[at] = TORUS_MIN(least[at], choice.promise);
            }
        }
    }
    free(room);
    return least;
}
