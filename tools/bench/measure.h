/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Timing and checking calls. Every function is collective and gives all ranks the same answer. */

#ifndef TORUS_BENCH_MEASURE_H
#define TORUS_BENCH_MEASURE_H

#include "options.h"
#include "workload.h"

#define TORUS_UNKNOWN (-1)

typedef struct {
    const torus_options_t *options;
    torus_bench_world_t world;
    bool links_guessed; /* so that torus has much to learn */
    bool counts_drops;
    int64_t settled_drops; /* the count when the network was last known to be calm */
    bool disturbed;        /* calls were made since then */
    bool failed;           /* a result was wrong, or the drops command broke */
    int32_t *seats;        /* on rank 0, by rank in the job: its rank in the latest grid */
} torus_bench_t;

typedef enum {
    TORUS_UNAVAILABLE,
    TORUS_RIGHT,
    TORUS_WRONG
} torus_verdict_t;

typedef struct {
    torus_verdict_t verdict;
    torus_error_t why; /* unless the verdict is right */
    torus_contender_t contender;
    double median; /* seconds; with --first, all three are the mean */
    double fastest;
    double slowest;
    int64_t drops; /* in all timed calls together, or TORUS_UNKNOWN */
    double bound;  /* seconds, for where this contender put the ranks; or 0 */
    double later;  /* the mean of the calls of --later */
    int64_t later_drops;
} torus_result_t;

/* Tries the drops command, if there is one. Stop the bench either way. */
bool torus_bench_start(torus_bench_t *bench, torus_error_t *error);

void torus_bench_stop(torus_bench_t *bench);

/* Makes the seats those of a grid that was not reordered. Not collective. */
void torus_bench_reset_seats(torus_bench_t *bench);

/* Allocates a call's buffers. On failure there is nothing to release. */
bool torus_bench_load(const torus_bench_t *bench, const torus_bench_call_t *call,
                      torus_workload_t *workload, torus_error_t *error);

/*
 * Times one call, after a tiny one that opens connections, and gives only the median. expected is a
 * guess at its seconds. With repeats, a short call first runs untimed, which builds its plan.
 */
torus_result_t torus_trial(torus_bench_t *bench, const torus_contender_t *contender,
                           torus_workload_t *workload, double expected, bool repeats);

/* Lets the network settle, and warms up and times calls as the options say. */
torus_result_t torus_measure(torus_bench_t *bench, const torus_contender_t *contender,
                             torus_workload_t *workload);

/* Sorts the values. Not collective. */
double torus_median(double *values, int32_t count);

/* "alltoall 32 KiB". Not collective. */
torus_label_t torus_call_label(const torus_bench_call_t *call);

#endif
