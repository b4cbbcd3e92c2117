/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Agrees on the order of a set of messages, and makes this rank's schedule for them. */

#ifndef TORUS_TIMETABLE_H
#define TORUS_TIMETABLE_H

#include "network/context.h"
#include "schedule/schedule.h"

/* A message to or from another rank. None is empty, and a pair has one each way at most. */
typedef struct {
    int rank;
    size_t bytes;
    char *buffer;
    size_t moved; /* in this run: what has been given to MPI, or has arrived */
} torus_parcel_t;

/* By torus_side_t: those that it sends, and those that it receives. Each is sorted by rank. */
typedef struct {
    torus_parcel_t *of[2];
    int count[2];
} torus_parcels_t;

/* Only the ranks that have parcels are members, so the others need not run anything. */
typedef struct {
    int member_count;
    int *ranks;                 /* by member */
    torus_schedule_t *schedule; /* among members; NULL if this rank is none */
} torus_timetable_t;

/* Collective. Free the timetable even if this fails. */
torus_code_t torus_timetable_make(const torus_context_t *context, const torus_parcels_t *parcels,
                                  size_t window, torus_timetable_t *timetable);

int torus_timetable_member(const torus_timetable_t *timetable, int rank);

void torus_timetable_free(torus_timetable_t *timetable);

#endif
