/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* How busy each link was over time, in columns that widen as time goes on. */

#ifndef TORUS_PLAN_HISTORY_H
#define TORUS_PLAN_HISTORY_H

#include "topology/placement.h"

#define TORUS_HISTORY_COLUMNS 192

typedef struct {
    int32_t links;
    double column;                         /* seconds */
    double end;                            /* of the last rank's schedule */
    double (*busy)[TORUS_HISTORY_COLUMNS]; /* seconds, by link */
} torus_history_t;

/* The caller destroys the history, even after an error. */
torus_status_t torus_history_init(torus_history_t *history, int32_t links);
void torus_history_destroy(torus_history_t *history);

/* Makes the columns reach this time. */
void torus_history_extend(torus_history_t *history, double end);

void torus_history_add(torus_history_t *history, int32_t link, double start, double end);

/* From 0 to 1. */
static inline double torus_history_load(const torus_history_t *history, int32_t link,
                                        int32_t column)
{
    return history->busy[link][column] / history->column;
}

#endif
