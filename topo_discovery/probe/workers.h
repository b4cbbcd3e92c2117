/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Runs the survey's flows on the job's ranks. Rank 0 leads, and the first rank of each host reports
 * for it. There are no collectives, in which waiting ranks would spin.
 */

#ifndef TORUS_PROBE_WORKERS_H
#define TORUS_PROBE_WORKERS_H

#include "probe/flow.h"

typedef struct {
    int size; /* ranks */
    int32_t host_count;
    char **names;         /* by host, sorted */
    int *reporting_ranks; /* by host */
    double seconds;       /* of a trial */
} torus_worker_group_t;

/* Rank 0 calls these three. */
torus_worker_group_t torus_workers_gather(double seconds);
torus_meter_t torus_workers_meter(torus_worker_group_t *group);
void torus_workers_dismiss(torus_worker_group_t *group);

/* Every other rank calls this, and mostly sleeps in it until it is dismissed. */
void torus_workers_serve(int rank);

#endif
