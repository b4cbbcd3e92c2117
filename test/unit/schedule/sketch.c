/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "sketch.h"

#include <string.h>

static void *copy_with_room(const void *items, int32_t count, int32_t room, size_t size)
{
    void *copy = allocate((size_t) count + room, size);
    if (count > 0) {
        memcpy(copy, items, count * size);
    }
    return copy;
}

/* In a sketch, each step owns its data. */
static torus_step_t with_own_data(torus_step_t step)
{
    if (torus_has_data(step.kind)) {
        step.data = copy_with_room(step.data, 1, 0, sizeof(torus_data_t));
    }
    return step;
}

static void free_data(torus_step_t *step)
{
    if (torus_has_data(step->kind)) {
        free(step->data);
    }
}

void torus_sketch_begin(scenario_t *scenario)
{
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        torus_schedule_t *sketch = allocate(1, sizeof(*sketch));
        torus_schedule_t *planned = scenario->schedules[rank];
        if (NULL != planned) {
            *sketch = *planned;
            sketch->steps = allocate((size_t) planned->step_count, sizeof(torus_step_t));
            sketch->edges =
                copy_with_room(planned->edges, planned->edge_count, 0, sizeof(torus_edge_t));
            sketch->data = NULL;
            sketch->waiters = NULL;
            for (int32_t i = 0; i < planned->step_count; ++i) {
                sketch->steps[i] = with_own_data(planned->steps[i]);
            }
            torus_schedule_free(planned);
        }
        scenario->schedules[rank] = sketch;
    }
    scenario->algorithm = NULL;
    torus_sketch_wire(scenario);
}

void torus_sketch_destroy(scenario_t *scenario)
{
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        for (int32_t i = 0; i < scenario->schedules[rank]->step_count; ++i) {
            free_data(&scenario->schedules[rank]->steps[i]);
        }
        free(scenario->schedules[rank]->steps);
        free(scenario->schedules[rank]->edges);
        free(scenario->schedules[rank]->waiters);
        free(scenario->schedules[rank]);
    }
    torus_scenario_destroy(scenario);
}

int32_t torus_sketch_step(torus_schedule_t *schedule, torus_step_t step)
{
    torus_step_t *steps = copy_with_room(schedule->steps, schedule->step_count, 1, sizeof(step));
    free(schedule->steps);
    schedule->steps = steps;
    steps[schedule->step_count] = with_own_data(step);
    return schedule->step_count++;
}

/* The step's edges move to the end, where they have room to grow. */
void torus_sketch_edge(torus_schedule_t *schedule, int32_t step, torus_edge_t edge)
{
    torus_range_t old = schedule->steps[step].edges;
    torus_edge_t *edges =
        copy_with_room(schedule->edges, schedule->edge_count, old.count + 1, sizeof(edge));
    memcpy(&edges[schedule->edge_count], &edges[old.first], old.count * sizeof(edge));
    edges[schedule->edge_count + old.count] = edge;
    free(schedule->edges);
    schedule->edges = edges;
    schedule->steps[step].edges = (torus_range_t){schedule->edge_count, old.count + 1};
    schedule->edge_count += old.count + 1;
}

void torus_sketch_drop(torus_step_t *step)
{
    free_data(step);
    step->kind = TORUS_COPY;
    step->data = allocate(1, sizeof(torus_data_t));
    step->data->from = step->data->to = (torus_place_t){TORUS_SCRATCH, 0, 0};
    step->depth = 1;
}

static bool waits_for(const torus_schedule_t *schedule, const torus_step_t *waiter, int32_t index)
{
    const torus_step_t *step = &schedule->steps[index];
    if (TORUS_CREDIT_RECV == step->kind) {
        return TORUS_CREDIT_WAIT == waiter->kind && waiter->peer == step->peer;
    }
    for (int32_t i = 0; i < waiter->edges.count; ++i) {
        if (index == schedule->edges[waiter->edges.first + i].step) {
            return true;
        }
    }
    return false;
}

static void sort_by_label(const torus_step_t *steps, int32_t *waits, int32_t count)
{
    for (int32_t sorted = 1; sorted < count; ++sorted) {
        int32_t wait = waits[sorted];
        int32_t i = sorted;
        for (; i > 0 && steps[waits[i - 1]].label > steps[wait].label; --i) {
            waits[i] = waits[i - 1];
        }
        waits[i] = wait;
    }
}

static void wire(torus_schedule_t *schedule)
{
    free(schedule->waiters);
    schedule->waiters = allocate((size_t) schedule->edge_count + 2 * (size_t) schedule->step_count,
                                 sizeof(int32_t));
    int32_t count = 0;
    for (int32_t index = 0; index < schedule->step_count; ++index) {
        torus_step_t *step = &schedule->steps[index];
        step->waiters.first = count;
        for (int32_t waiter = 0; waiter < schedule->step_count; ++waiter) {
            if (waits_for(schedule, &schedule->steps[waiter], index)) {
                schedule->waiters[count++] = waiter;
            }
        }
        step->waiters.count = count - step->waiters.first;
        if (TORUS_CREDIT_RECV == step->kind) {
            sort_by_label(schedule->steps, &schedule->waiters[step->waiters.first],
                          step->waiters.count);
        }
    }
}

void torus_sketch_wire(scenario_t *scenario)
{
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        wire(scenario->schedules[rank]);
    }
}
