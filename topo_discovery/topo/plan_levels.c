/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Finds the top of a plan. In each connected part, that is the switch whose farthest leaf is
 * nearest, with every other that is as far from each leaf as it is, as a fabric's spines are.
 */

#include "topo/plan.h"

#include <stdlib.h>

#include "common/memory.h"
#include "topology/hash.h"

#define MOST_STEPS 1e9 /* of a search from every leaf */

typedef struct {
    bool is_leaf; /* a host is cabled to it */
    int32_t part; /* the first leaf that reaches it, or TORUS_NONE */
    int32_t reach;
    uint64_t distances; /* a hash of those to all leaves */
    int32_t best;       /* of a part: its most central switch */
} survey_t;

/* Links between switches, each once: those of device i are from start[i] up to start[i + 1]. */
typedef struct {
    torus_plan_t *plan;
    survey_t *surveys;
    int32_t *start;
    int32_t *links;
    int32_t *distance; /* TORUS_NONE unless queued */
    int32_t *queue;
    int32_t queued;
} levels_t;

static bool is_switch(const torus_plan_t *plan, int32_t device)
{
    return TORUS_ROLE_SWITCH == plan->devices[device].role;
}

static void list_links(levels_t *levels)
{
    const torus_plan_t *plan = levels->plan;
    int32_t *listed_by = torus_allocate((size_t) plan->device_count, sizeof(*listed_by));
    int32_t count = 0;

    for (int32_t i = 0; i < plan->device_count; ++i) {
        levels->distance[i] = TORUS_NONE;
        levels->surveys[i] = (survey_t){.part = TORUS_NONE, .best = i};
        for (int32_t k = 0; is_switch(plan, i) && k < plan->devices[i].cables.count; ++k) {
            const int32_t other = torus_neighbour(plan, i, k);

            if (!is_switch(plan, other)) {
                levels->surveys[i].is_leaf = true;
            } else if (i + 1 != listed_by[other]) {
                listed_by[other] = i + 1;
                levels->links[count++] = other;
            }
        }
        levels->start[i + 1] = count;
    }
    free(listed_by);
}

static void enqueue(levels_t *levels, int32_t device, int32_t distance)
{
    if (TORUS_NONE == levels->distance[device]) {
        levels->distance[device] = distance;
        levels->queue[levels->queued++] = device;
    }
}

/* Breadth first, from what is queued. */
static void spread(levels_t *levels)
{
    for (int32_t next = 0; next < levels->queued; ++next) {
        const int32_t device = levels->queue[next];

        for (int32_t k = levels->start[device]; k < levels->start[device + 1]; ++k) {
            enqueue(levels, levels->links[k], levels->distance[device] + 1);
        }
    }
}

static void forget(levels_t *levels)
{
    while (levels->queued > 0) {
        levels->distance[levels->queue[--levels->queued]] = TORUS_NONE;
    }
}

static void spread_from_roots(levels_t *levels)
{
    torus_plan_t *plan = levels->plan;

    for (int32_t i = 0; i < plan->device_count; ++i) {
        if (plan->devices[i].is_root && is_switch(plan, i)) {
            enqueue(levels, i, 0);
        }
    }
    spread(levels);
    for (int32_t i = 0; i < plan->device_count; ++i) {
        plan->devices[i].depth = levels->distance[i];
    }
    forget(levels);
}

static void survey_from(levels_t *levels, int32_t leaf)
{
    enqueue(levels, leaf, 0);
    spread(levels);
    for (int32_t i = 0; i < levels->queued; ++i) {
        survey_t *survey = &levels->surveys[levels->queue[i]];
        const int32_t distance = levels->distance[levels->queue[i]];

        survey->part = TORUS_NONE == survey->part ? leaf : survey->part;
        survey->reach = distance > survey->reach ? distance : survey->reach;
        survey->distances = torus_hash_word(survey->distances, (uint64_t) distance + 1);
    }
    forget(levels);
}

/* Surveys the parts that have no root yet. */
static bool survey_leaves(levels_t *levels)
{
    const torus_plan_t *plan = levels->plan;
    double leaves = 0;

    for (int32_t i = 0; i < plan->device_count; ++i) {
        leaves += levels->surveys[i].is_leaf && TORUS_NONE == plan->devices[i].depth;
    }
    if (leaves * levels->start[plan->device_count] > MOST_STEPS) {
        return torus_refuse((torus_origin_t){.file = plan->conversion->inputs[0].name},
                            "the plan is too large to search for its top; name that with --root");
    }
    for (int32_t i = 0; i < plan->device_count; ++i) {
        if (levels->surveys[i].is_leaf && TORUS_NONE == plan->devices[i].depth) {
            survey_from(levels, i);
        }
    }
    return true;
}

static bool is_more_central(const levels_t *levels, int32_t a, int32_t b)
{
    const survey_t *first = &levels->surveys[a];
    const survey_t *second = &levels->surveys[b];

    if (first->reach != second->reach) {
        return first->reach < second->reach;
    }
    return first->is_leaf == second->is_leaf ? a < b : second->is_leaf;
}

static void choose_roots(levels_t *levels)
{
    survey_t *surveys = levels->surveys;
    torus_plan_t *plan = levels->plan;

    for (int32_t i = 0; i < plan->device_count; ++i) {
        const int32_t part = surveys[i].part;

        if (TORUS_NONE != part && is_more_central(levels, i, surveys[part].best)) {
            surveys[part].best = i;
        }
    }
    for (int32_t i = 0; i < plan->device_count; ++i) {
        if (TORUS_NONE != surveys[i].part) {
            const int32_t best = surveys[surveys[i].part].best;

            plan->devices[i].is_root = surveys[i].distances == surveys[best].distances;
        }
    }
}

/* A spine that lacks a cable, or the hosts of another spine, seems to hang beneath the leaves. */
static bool is_fallen_spine(const levels_t *levels, int32_t device)
{
    const torus_device_t *devices = levels->plan->devices;
    int32_t above = 0;

    if (TORUS_NONE == levels->surveys[device].part || levels->surveys[device].is_leaf
        || 2 != devices[device].depth) {
        return false;
    }
    for (int32_t k = levels->start[device]; k < levels->start[device + 1]; ++k) {
        if (devices[levels->links[k]].depth > 2) {
            return false;
        }
        above += 1 == devices[levels->links[k]].depth;
    }
    return above > 1;
}

static bool find_levels(levels_t *levels)
{
    torus_plan_t *plan = levels->plan;

    list_links(levels);
    spread_from_roots(levels);
    if (!survey_leaves(levels)) {
        return false;
    }
    choose_roots(levels);
    spread_from_roots(levels);
    for (int32_t i = 0; i < plan->device_count; ++i) {
        plan->devices[i].is_root |= is_fallen_spine(levels, i);
    }
    spread_from_roots(levels);
    return true;
}

bool torus_plan_levels(torus_plan_t *plan)
{
    const size_t count = (size_t) plan->device_count;
    levels_t levels = {.plan = plan,
                       .surveys = torus_allocate(count, sizeof(survey_t)),
                       .start = torus_allocate(count + 1, sizeof(int32_t)),
                       .links = torus_allocate(2 * (size_t) plan->cable_count, sizeof(int32_t)),
                       .distance = torus_allocate(count, sizeof(int32_t)),
                       .queue = torus_allocate(count, sizeof(int32_t))};
    const bool ok = find_levels(&levels);

    free(levels.surveys);
    free(levels.start);
    free(levels.links);
    free(levels.distance);
    free(levels.queue);
    return ok;
}
