/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "schedule/schedule.h"

#include <stdlib.h>

void torus_schedule_free(torus_schedule_t *schedule)
{
    if (NULL != schedule) {
        free(schedule->steps);
        free(schedule->data);
        free(schedule->edges);
        free(schedule->waiters);
        free(schedule);
    }
}

size_t torus_schedule_footprint(const torus_schedule_t *schedule)
{
    return sizeof(*schedule)
           + (size_t) schedule->step_count * (sizeof(torus_step_t) + sizeof(int32_t))
           + (size_t) schedule->data_count * sizeof(torus_data_t)
           + (size_t) schedule->edge_count * (sizeof(torus_edge_t) + sizeof(int32_t));
}
