/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* torus-plan's command line. */

#ifndef TORUS_PLAN_OPTIONS_H
#define TORUS_PLAN_OPTIONS_H

#include "plan/roster.h"
#include "select/settings.h"

/* The strings are those of argv. */
typedef struct {
    const char *op;
    torus_collective_t collective;
    torus_pattern_t pattern;
    torus_settings_t settings;
    const char *topology;
    const char *hosts;                  /* NULL for all */
    const torus_algorithm_t *algorithm; /* NULL lets the table choose */
    const char *algorithm_name;
    const char *rules;
    const char *svg;
    size_t bytes;
    int32_t ranks_per_host;
    int32_t root;
    int32_t rank; /* TORUS_NONE for all */
    bool ordered;
    bool uncut;
    bool phases;
    bool steps;
    bool verify;
    bool csv;
    bool table;
    bool help;
    bool version;
} torus_plan_options_t;

/* Every error is one of usage. */
torus_status_t torus_plan_parse(int argc, char **argv, torus_plan_options_t *options,
                                torus_error_t *error);

void torus_plan_print_help(void);

#endif
