/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Schedules as text: step by step, or their messages phase by phase. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/array.h"
#include "plan/report.h"

typedef struct {
    int64_t phase;
    int32_t from;
    int32_t to;
} message_t;

static void print_place(const char *preposition, torus_place_t place)
{
    static const char *const buffers[] = {
        [TORUS_INPUT] = "input", [TORUS_OUTPUT] = "output", [TORUS_SCRATCH] = "scratch"};

    printf(" %s %s[%d]+%zu", preposition, buffers[place.buffer], place.block, place.offset);
}

static void print_step(const torus_step_t *step)
{
    static const struct {
        const char *name;
        bool has_peer;
        bool reads;
        bool writes;
    } kinds[] = {
        [TORUS_SEND] = {"send to", true, true, false},
        [TORUS_RECV] = {"receive from", true, false, true},
        [TORUS_COPY] = {"copy", false, true, true},
        [TORUS_COMBINE] = {"combine", false, true, true},
        [TORUS_CREDIT_SEND] = {"release to", true, false, false},
        [TORUS_CREDIT_WAIT] = {"await from", true, false, false},
        [TORUS_CREDIT_RECV] = {"listen to", true, false, false},
    };

    fputs(kinds[step->kind].name, stdout);
    if (kinds[step->kind].has_peer) {
        printf(" %d", step->peer);
    }
    printf(" x%" PRIu32, step->segments);
    if (kinds[step->kind].reads || kinds[step->kind].writes) {
        printf(": %zu bytes", step->data->length);
    }
    if (kinds[step->kind].reads) {
        print_place("from", step->data->from);
    }
    if (kinds[step->kind].writes) {
        print_place("into", step->data->to);
    }
}

void torus_list_steps(const torus_schedule_t *schedule)
{
    puts("steps");
    for (int32_t i = 0; i < schedule->step_count; ++i) {
        const torus_step_t *step = &schedule->steps[i];

        printf("  %d: ", i);
        print_step(step);
        for (int32_t n = 0; n < step->edges.count; ++n) {
            printf("%s %d", 0 == n ? "; waits for" : ",",
                   schedule->edges[step->edges.first + n].step);
        }
        putchar('\n');
    }
}

static int compare_messages(const void *left, const void *right)
{
    const message_t *a = left;
    const message_t *b = right;

    if (a->phase != b->phase) {
        return torus_compare(a->phase, b->phase);
    }
    return a->from != b->from ? a->from - b->from : a->to - b->to;
}

static void print_rank(const torus_placement_t *placement, int32_t rank)
{
    const torus_node_t *host = torus_host(placement, torus_host_of(placement, rank));

    fputs(host->name, stdout);
    if (host->ranks.count > 1) {
        printf(":%d", rank);
    }
}

/* Stores the sends between hosts, and returns their number. A barrier has only credits. */
static size_t collect(const torus_coll_spec_t *spec, const torus_rank_plans_t *plans,
                      message_t *messages, bool *has_phases)
{
    const torus_placement_t *placement = spec->placement;
    const bool is_barrier = TORUS_BARRIER == spec->pattern;
    size_t count = 0;

    for (int32_t i = 0; i < plans->ranks.count; ++i) {
        const torus_schedule_t *schedule = plans->schedules[i];
        const int32_t rank = plans->ranks.first + i;

        for (int32_t n = 0; n < schedule->step_count; ++n) {
            const torus_step_t *step = &schedule->steps[n];

            if ((is_barrier ? TORUS_CREDIT_SEND : TORUS_SEND) == step->kind
                && torus_host_of(placement, rank) != torus_host_of(placement, step->peer)) {
                const bool has_phase = !is_barrier && TORUS_NO_PHASE != step->data->phase;
                *has_phases |= has_phase;
                messages[count++] =
                    (message_t){has_phase ? step->data->phase : 0, rank, step->peer};
            }
        }
    }
    return count;
}

static void print_phases(const torus_placement_t *placement, const message_t *messages,
                         size_t count, bool has_phases)
{
    for (size_t i = 0; i < count; ++i) {
        const message_t *message = &messages[i];

        if (0 == i
            || (has_phases ? message->phase != message[-1].phase
                           : message->from != message[-1].from)) {
            fputs("\n ", stdout);
            if (has_phases) {
                printf(" %" PRId64 ":", message->phase);
            }
        } else if (0 == compare_messages(message, message - 1)) {
            continue;
        }
        putchar(' ');
        print_rank(placement, message->from);
        fputs("->", stdout);
        print_rank(placement, message->to);
    }
    putchar('\n');
}

torus_status_t torus_list_phases(const torus_problem_t *problem, const torus_rank_plans_t *plans)
{
    size_t steps = 0;
    bool has_phases = false;

    for (int32_t i = 0; i < plans->ranks.count; ++i) {
        steps += (size_t) plans->schedules[i]->step_count;
    }
    message_t *messages = torus_array_create(steps, sizeof(*messages));
    if (NULL == messages) {
        return TORUS_ERR_MEMORY;
    }
    const size_t count = collect(&problem->spec, plans, messages, &has_phases);

    qsort(messages, count, sizeof(*messages), compare_messages);
    fputs("phases", stdout);
    if (0 == count) {
        fputs("      none: no data crosses a link", stdout);
    } else if (!has_phases) {
        printf("      none: %s lets messages share links. By sender, they are:",
               problem->algorithm->name);
    }
    print_phases(problem->placement, messages, count, has_phases);
    free(messages);
    return TORUS_OK;
}
