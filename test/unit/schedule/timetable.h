/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The alltoall of Faraj, Yuan and Patarasuk, built the plain way: the whole timetable at once.
 * Ranks are leaves under their hosts, each with a link of its own.
 */

#ifndef TORUS_TEST_TIMETABLE_H
#define TORUS_TEST_TIMETABLE_H

#include "cluster.h"

typedef struct {
    int64_t phase[MAX_RANKS][MAX_RANKS]; /* by sending and receiving rank; negative for none */
} timetable_t;

void torus_timetable_clear(timetable_t *timetable);
void torus_timetable_build(timetable_t *timetable, const torus_placement_t *placement);

#endif
