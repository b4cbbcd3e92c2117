/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/flat_list.h"

/* Listing them takes time by their square. */
#define MAX_STEPS 1024

typedef enum {
    WAITING,
    STARTED,
    DONE
} progress_t;

/* Runs a schedule in thought, and lists its steps in the order in which they can go. */
typedef struct {
    const torus_schedule_t *schedule;
    const torus_coll_spec_t *spec;
    torus_flat_plan_t *plan;
    size_t unit;          /* the schedule's bytes in one of the plan's units */
    bool is_exact;        /* everything so far was whole units */
    int32_t posts;        /* listed so far */
    int32_t next;         /* where the next step goes, unless it is a post */
    int32_t last_send;    /* that is listed and not done, or TORUS_NONE */
    progress_t *progress; /* by step */
    int32_t *post_of;
} lister_t;

static uint32_t in_units(lister_t *lister, size_t bytes)
{
    lister->is_exact &= 0 == bytes % lister->unit;
    return (uint32_t) (bytes / lister->unit);
}

/* A buffer's blocks abut. */
static torus_flat_place_t place_of(lister_t *lister, torus_place_t place)
{
    size_t offset = place.offset;

    for (int32_t block = 0; block < place.block; ++block) {
        offset += torus_spec_share(lister->spec, block);
    }
    return (torus_flat_place_t){place.buffer, in_units(lister, offset)};
}

/* A step that this one still has to wait for, or TORUS_NONE. */
static int32_t obstacle_of(const lister_t *lister, int32_t index)
{
    const torus_range_t edges = lister->schedule->steps[index].edges;

    for (int32_t i = edges.first; i < edges.first + edges.count; ++i) {
        const torus_edge_t *edge = &lister->schedule->edges[i];

        if (0 == edge->first && 0 != edge->need && 0 != edge->limit
            && lister->progress[edge->step] < (edge->on_start ? STARTED : DONE)) {
            return edge->step;
        }
    }
    return TORUS_NONE;
}

static void start_step(lister_t *lister, int32_t index)
{
    const torus_step_t *step = &lister->schedule->steps[index];
    torus_flat_step_t flat = {.peer = step->peer, .length = in_units(lister, step->data->length)};

    lister->progress[index] = TORUS_SEND == step->kind || TORUS_RECV == step->kind ? STARTED : DONE;
    if (TORUS_RECV == step->kind) {
        flat.kind = TORUS_FLAT_POST;
        lister->post_of[index] = lister->posts;
        lister->plan->steps[lister->posts++] = flat;
    } else if (0 != flat.length) {
        flat.from = place_of(lister, step->data->from);
        if (TORUS_SEND == step->kind) {
            flat.kind = TORUS_FLAT_SEND;
            lister->last_send = lister->next;
        } else {
            flat.kind = TORUS_COPY == step->kind ? TORUS_FLAT_COPY : TORUS_FLAT_COMBINE;
            flat.to = place_of(lister, step->data->to);
        }
        lister->plan->steps[lister->next++] = flat;
    }
}

static int32_t first_step(const lister_t *lister, torus_step_kind_t kind, progress_t progress)
{
    for (int32_t i = 0; i < lister->schedule->step_count; ++i) {
        if (kind == lister->schedule->steps[i].kind && progress == lister->progress[i]) {
            return i;
        }
    }
    return TORUS_NONE;
}

static void end_sends(lister_t *lister)
{
    lister->plan->steps[lister->last_send].kind = TORUS_FLAT_LAST_SEND;
    lister->last_send = TORUS_NONE;
    for (int32_t i; TORUS_NONE != (i = first_step(lister, TORUS_SEND, STARTED));) {
        lister->progress[i] = DONE;
    }
}

/* It waits for what the next send needs, since any other message might depend on that send. */
static bool await_receive(lister_t *lister)
{
    int32_t index = first_step(lister, TORUS_SEND, WAITING);

    while (TORUS_NONE != index && WAITING == lister->progress[index]) {
        index = obstacle_of(lister, index);
    }
    if (TORUS_NONE == index && TORUS_NONE == (index = first_step(lister, TORUS_RECV, STARTED))) {
        return false;
    }
    const torus_data_t *data = lister->schedule->steps[index].data;

    lister->progress[index] = DONE;
    lister->plan->steps[lister->next++] =
        (torus_flat_step_t){.kind = TORUS_FLAT_AWAIT,
                            .receive = lister->post_of[index],
                            .to = place_of(lister, data->to),
                            .length = in_units(lister, data->length)};
    return true;
}

static bool start_ready_steps(lister_t *lister)
{
    bool has_started = false;

    for (int32_t i = 0; i < lister->schedule->step_count; ++i) {
        if (WAITING == lister->progress[i] && TORUS_NONE == obstacle_of(lister, i)) {
            start_step(lister, i);
            has_started = true;
        }
    }
    return has_started;
}

static void list_steps(lister_t *lister)
{
    for (;;) {
        while (start_ready_steps(lister)) {
        }
        if (TORUS_NONE != lister->last_send) {
            end_sends(lister);
        } else if (!await_receive(lister)) {
            break;
        }
    }
    lister->plan->steps[lister->next] = (torus_flat_step_t){.kind = TORUS_FLAT_END};
}

int32_t torus_count_steps(const torus_schedule_t *schedule, torus_step_kind_t kind)
{
    int32_t count = 0;

    for (int32_t i = 0; i < schedule->step_count; ++i) {
        count += kind == schedule->steps[i].kind;
    }
    return count;
}

/* Slots may come in fragments, which a handover could not tell from the peer's next message. */
static bool is_flat_step(const torus_schedule_t *schedule, int32_t index, bool has_slots)
{
    const torus_step_t *step = &schedule->steps[index];

    if (1 != step->segments || !torus_has_data(step->kind)) {
        return false;
    }
    if (TORUS_COPY == step->kind || TORUS_COMBINE == step->kind) {
        return true;
    }
    for (int32_t i = 0; has_slots && i < index; ++i) {
        if (step->kind == schedule->steps[i].kind && step->peer == schedule->steps[i].peer) {
            return false;
        }
    }
    return 0 != step->data->length && 0 == step->data->rate;
}

bool torus_flat_can_list(const torus_schedule_t *schedule, bool has_slots)
{
    bool is_so = NULL != schedule && schedule->step_count <= MAX_STEPS;

    for (int32_t i = 0; is_so && i < schedule->step_count; ++i) {
        is_so = is_flat_step(schedule, i, has_slots);
    }
    return is_so;
}

bool torus_flat_list(torus_flat_plan_t *plan, const torus_schedule_t *schedule,
                     const torus_coll_spec_t *spec, size_t unit)
{
    progress_t progress[MAX_STEPS];
    int32_t post_of[MAX_STEPS];
    lister_t lister = {.schedule = schedule,
                       .spec = spec,
                       .plan = plan,
                       .unit = unit,
                       .is_exact = true,
                       .next = torus_count_steps(schedule, TORUS_RECV),
                       .last_send = TORUS_NONE,
                       .progress = progress,
                       .post_of = post_of};

    for (int32_t i = 0; i < schedule->step_count; ++i) {
        progress[i] = WAITING;
    }
    list_steps(&lister);
    return lister.is_exact;
}
