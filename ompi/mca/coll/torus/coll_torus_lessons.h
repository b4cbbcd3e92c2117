/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * What a communicator has learnt about the calls that it repeats. All ranks make their calls in one
 * order, and touch this only as they do, so it is the same on all of them and needs no lock.
 */

#ifndef MCA_COLL_TORUS_LESSONS_H
#define MCA_COLL_TORUS_LESSONS_H

#include "coll_torus_collectives.h"
#include "tuning/learner.h"

/* Calls that are alike, whatever their roots. */
typedef struct {
    torus_collective_t collective;
    size_t bytes;
    uint64_t digest;
    size_t element;
    bool ordered;
    bool keeps_algorithm;
    bool may_hand_on;
} torus_subject_t;

typedef struct torus_lesson {
    torus_subject_t subject;
    const torus_algorithm_t *expected; /* torus's quickest, by the estimates */
    int32_t calls;                     /* blocking ones, until it is done */
    bool counts_losses;                /* this rank does so for its host */
    torus_outcome_t outcome;           /* of this rank, in the latest trial */
    struct torus_lesson *older;
    torus_learner_t learner;
} torus_lesson_t;

/* All zero is empty. */
typedef struct {
    torus_lesson_t *newest;
} torus_lessons_t;

/* Finds a lesson, or makes one that is zero but for its subject. NULL if memory ran out. */
torus_lesson_t *torus_lessons_get(torus_lessons_t *lessons, const torus_subject_t *subject);

void torus_lessons_clear(torus_lessons_t *lessons);

/* Reading the losses is slow, so it comes before the ranks wait for each other. */
void torus_lesson_get_ready(torus_lesson_t *lesson);

void torus_lesson_start_clock(torus_lesson_t *lesson);
void torus_lesson_stop_clock(torus_lesson_t *lesson);

#endif
