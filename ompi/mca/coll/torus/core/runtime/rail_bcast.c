/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/rail_bcast.h"

#include "runtime/rail_clock.h"

/* A root's. Only blocking calls touch it, and a stand-in is never the root. */
typedef struct torus_rail_bcast {
    torus_rail_balance_t balance;
    double unreported; /* bytes */
    double interval;
    double start;
    torus_rail_clock_t clock;
} rail_bcast_t;

static void read_clock(torus_operation_t *operation)
{
    torus_rail_clock_read(&operation->comm->rail_bcast->clock, operation);
}

static void correct_weights(torus_operation_t *operation)
{
    rail_bcast_t *state = operation->comm->rail_bcast;
    const double end = operation->comm->host->now(operation->comm->context);
    const torus_rail_times_t times = torus_rail_clock_times(&state->clock, end);

    state->interval = torus_next_interval(
        state->interval, TORUS_BACKOFF,
        torus_rail_balance_update(&state->balance, &times,
                                  torus_rail_ways(torus_comm_placement(operation->comm)),
                                  end - state->start));
    state->unreported = 0;
}

static void move_data(torus_operation_t *operation)
{
    const torus_rail_weights_t *weights = &operation->findings.rails.weights;
    const torus_comm_t *comm = operation->comm;

    if (0 != weights->reports_ends && torus_comm_rank(comm) == operation->root) {
        comm->rail_bcast->clock = (torus_rail_clock_t){0};
        comm->rail_bcast->start = comm->host->now(comm->context);
        operation->while_waiting = read_clock;
        operation->last = correct_weights;
    }
    torus_key_weigh_rails(&operation->key, weights);
    torus_operation_move_data(operation, operation->view);
}

/* It starts from what the communicator's other calls have found. */
static void choose_weights(torus_operation_t *operation)
{
    torus_rail_balance_t *balance = &operation->findings.rails;
    rail_bcast_t *state = operation->comm->rail_bcast;

    if (NULL == state) {
        if (NULL == (state = operation->comm->rail_bcast = malloc(sizeof(*state)))) {
            torus_operation_check(operation, TORUS_ERR_MEMORY);
            return;
        }
        *state = (rail_bcast_t){.balance = *balance, .interval = TORUS_FIRST_INTERVAL};
    }
    state->unreported += (double) operation->key.spec.bytes;
    *balance = state->balance;
    balance->weights.reports_ends = (int16_t) (state->unreported >= state->interval);
}

void torus_rail_bcast_start(torus_operation_t *operation, const torus_view_t *view)
{
    torus_rail_weights_t *weights = &operation->findings.rails.weights;

    if (torus_comm_rank(operation->comm) == operation->root) {
        choose_weights(operation);
    }
    operation->view = view;
    torus_operation_share(operation, weights, sizeof(*weights), move_data);
}
