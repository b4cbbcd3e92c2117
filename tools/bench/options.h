/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Parses and checks torus-bench's command line. */

#ifndef TORUS_BENCH_OPTIONS_H
#define TORUS_BENCH_OPTIONS_H

#include <stdio.h>

#include "collectives.h"
#include "contender.h"

#define TORUS_MAX_CALLS 4096
#define TORUS_MAX_VARIANTS 64
#define TORUS_MAX_CONTENDERS (TORUS_VARIANT + TORUS_MAX_VARIANTS)
#define TORUS_MAX_ITERATIONS 100000
#define TORUS_AS_NEEDED (-1)

typedef enum {
    TORUS_COMPARE,
    TORUS_SHOW_HELP,
    TORUS_SHOW_VERSION
} torus_bench_mode_t;

/* Large, so keep it off the stack. It points into argv and the environment. */
typedef struct {
    torus_bench_mode_t action;
    torus_bench_call_t calls[TORUS_MAX_CALLS];
    int32_t call_count;
    torus_contender_t contenders[TORUS_MAX_CONTENDERS];
    int32_t contender_count;
    int32_t iterations;
    bool first;    /* the iterations are a communicator's first calls, back to back */
    int32_t later; /* as many are timed again after this call; or 0 */
    int32_t warmup;
    int32_t learning; /* or TORUS_AS_NEEDED */
    int32_t root;
    int32_t seed;
    int32_t settle_ms;
    torus_mesh_t grid;
    bool csv;
    bool tune;                 /* then a call of 0 bytes leaves the range open */
    const char *output;        /* of --tune, or NULL */
    const char *topology;      /* or NULL */
    const char *drops_command; /* or NULL */
} torus_options_t;

torus_status_t torus_options_parse(int argc, char **argv, torus_options_t *options,
                                   torus_error_t *error);

/* What can only be checked once the number of ranks is known. */
torus_status_t torus_options_check(const torus_options_t *options, int32_t size,
                                   torus_error_t *error);

void torus_options_help(FILE *stream);

#endif
