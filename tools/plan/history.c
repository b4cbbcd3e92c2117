/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "plan/history.h"

#include <stdlib.h>

#include "base/arithmetic.h"

#define NARROWEST_COLUMN 1e-9

torus_status_t torus_history_init(torus_history_t *history, int32_t links)
{
    *history = (torus_history_t){.links = links,
                                 .column = NARROWEST_COLUMN,
                                 .busy = calloc((size_t) links, sizeof(*history->busy))};
    return NULL == history->busy ? TORUS_ERR_MEMORY : TORUS_OK;
}

void torus_history_destroy(torus_history_t *history)
{
    free(history->busy);
}

static void merge_pairs(double busy[TORUS_HISTORY_COLUMNS])
{
    for (size_t i = 0; i < TORUS_HISTORY_COLUMNS; ++i) {
        busy[i] = 2 * i < TORUS_HISTORY_COLUMNS ? busy[2 * i] + busy[2 * i + 1] : 0;
    }
}

void torus_history_extend(torus_history_t *history, double end)
{
    while (end >= TORUS_HISTORY_COLUMNS * history->column) {
        history->column *= 2;
        for (int32_t link = 0; link < history->links; ++link) {
            merge_pairs(history->busy[link]);
        }
    }
    history->end = TORUS_MAX(history->end, end);
}

void torus_history_add(torus_history_t *history, int32_t link, double start, double end)
{
    torus_history_extend(history, end);

    const double width = history->column;
    for (int32_t i = (int32_t) (start / width); i < TORUS_HISTORY_COLUMNS && i * width < end; ++i) {
        history->busy[link][i] += TORUS_MIN(end, (i + 1) * width) - TORUS_MAX(start, i * width);
    }
}
