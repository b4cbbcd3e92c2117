/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The job's ranks as a meter. Rank 0 leads, and the first rank of each host speaks for it. There
 * are no collectives, in which waiting ranks would spin.
 */

#ifndef TORUS_PROBE_CREW_H
#define TORUS_PROBE_CREW_H

#include "probe/flow.h"

typedef struct {
    int size; /* ranks */
    int32_t host_count;
    char **names;   /* by host, sorted */
    int *speakers;  /* by host */
    double seconds; /* of a trial */
} torus_probe_group_t;

/* Rank 0 calls these three. */
torus_probe_group_t torus_crew_gather(double seconds);
torus_meter_t torus_crew_meter(torus_probe_group_t *crew);
void torus_crew_dismiss(torus_probe_group_t *crew);

/* Every other rank calls this, and mostly sleeps in it until it is dismissed. */
void torus_crew_serve(int rank);

#endif
