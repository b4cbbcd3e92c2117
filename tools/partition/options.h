/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The command line of torus-partition. */

#ifndef TORUS_PARTITION_OPTIONS_H
#define TORUS_PARTITION_OPTIONS_H

#include <stdio.h>

#include "plan/roster.h"

#define TORUS_MAX_SPEEDS 1024

typedef struct {
    const char *hosts;
    double factor;
} torus_speed_t;

typedef struct {
    const char *mask;
    torus_roster_t roster;
    torus_speed_t speeds[TORUS_MAX_SPEEDS];
    int speed_count;
    bool measures;
    bool overlaps;
    double cell_seconds; /* 0 for the default */
    size_t cell_bytes;
    const char *output;
    const char *svg;
    const char *check;
    bool help;
    bool version;
} torus_partition_request_t;

/* An error is one of usage. */
torus_status_t torus_request_parse(int argc, char **argv, torus_partition_request_t *request,
                                   torus_error_t *error);

void torus_request_help(FILE *out);

#endif
