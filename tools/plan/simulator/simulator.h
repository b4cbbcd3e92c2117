/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * All ranks of one communicator in one thread: host.h in memory, for torus-plan and the unit tests.
 * Messages either cross timed wires, or leave and arrive in a seeded random order.
 */

#ifndef TORUS_SIMULATOR_H
#define TORUS_SIMULATOR_H

#include <pthread.h>

#include "host.h"
#include "plan/simulator/wires.h"
#include "schedule/schedule.h"

/* Which sends end before their receive has started. A synchronous one never does. */
typedef enum {
    TORUS_UNBUFFERED,
    TORUS_BUFFERED, /* all, at once */
    TORUS_PARTLY_BUFFERED,
    TORUS_BUFFERED_IF_EAGER, /* by the limits of torus_tcp */
    TORUS_BUFFERING_COUNT
} torus_buffering_t;

/* The context of the host's functions. */
typedef struct {
    struct torus_simulator *simulator;
    int32_t number;
    int64_t calls; /* so far, that could have failed */
    int tags;
    bool is_listed;
    bool is_finished;
    void *channels; /* to this rank, in a tree of tsearch() */
} torus_sim_rank_t;

typedef struct torus_simulator {
    /* The caller sets these, and zeroes the rest. */
    const torus_placement_t *placement;
    bool (*advance)(void *context, int32_t rank); /* returns whether the rank has finished */
    void *context;
    torus_wires_t *wires; /* NULL for a random order */
    uint64_t random;      /* the seed, at first */
    torus_buffering_t buffering;
    int32_t failing_rank;
    int64_t failing_call;   /* which of that rank's calls fails, from 1; 0 is none */
    bool is_broken;         /* every request fails, as after the loss of a peer */
    pthread_mutex_t *locks; /* by rank, if simulators in several threads share teams */

    torus_sim_rank_t *ranks;
    int32_t slow_rank;     /* which seldom gets its turn, or TORUS_NONE */
    int32_t open_messages; /* that are not yet both sent and received */
    double clock;          /* without wires */
    struct torus_message *messages;
    struct torus_message *spare;
    struct torus_event *events; /* what can happen now */
    int32_t event_count;
    int32_t event_capacity;
} torus_simulator_t;

/* A reduction's `op` points to one of these. */
typedef struct {
    void (*apply)(const void *context, const char *source, char *target, size_t length);
    const void *context;
} torus_sim_op_t;

/* All data is plain bytes. A send from NULL takes its time but carries none. */
extern const torus_host_ops_t torus_simulator_host;

/* The caller closes the simulator, even after an error. */
torus_status_t torus_simulator_open(torus_simulator_t *simulator);
void torus_simulator_close(torus_simulator_t *simulator);

/*
 * Advances each rank once, and then only when it has news, so work that is left undone shows as a
 * stall. After a stall it advances all again, up to `polls` times. Returns whether all finished.
 */
bool torus_simulator_run(torus_simulator_t *simulator, int32_t polls);

/* Counts a call that could fail, and returns whether it is the one that does. */
bool torus_simulator_call_fails(torus_sim_rank_t *rank);

/*
 * Times all ranks' schedules on the wires. Every rank starts at time 0, computes in no time and
 * sends eagerly. TORUS_ERR_SCHEDULE means that they do not finish. The caller frees history->busy.
 */
torus_status_t torus_simulate(const torus_placement_t *placement,
                              torus_schedule_t *const *schedules, torus_history_t *history,
                              torus_error_t *error);

#endif
