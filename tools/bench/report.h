/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Results, as a table or as CSV. */

#ifndef TORUS_BENCH_REPORT_H
#define TORUS_BENCH_REPORT_H

#include "measure.h"

typedef struct {
    const torus_options_t *options;
    int32_t ranks;
    int32_t hosts;
    bool emulated;
    const char *no_bound;    /* why the bound is unknown, or NULL */
    int32_t rows;            /* the first so many of the options' calls are done */
    double *bounds;          /* by call, if no rank moves; 0 where there is none */
    torus_result_t *results; /* by call, then contender */
} torus_report_t;

static inline torus_result_t *torus_report_result(const torus_report_t *report, int32_t row,
                                                  int32_t contender)
{
    return &report->results[(size_t) row * (size_t) report->options->contender_count
                            + (size_t) contender];
}

void torus_report_table(const torus_report_t *report, FILE *stream);

void torus_report_csv_header(const torus_options_t *options, FILE *stream);

/* One call's lines, so that a run that is cut short leaves what it had. */
void torus_report_csv(const torus_report_t *report, int32_t row, FILE *stream);

#endif
