/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_lessons.h"

#include <stdlib.h>

#include "schedule/clock.h"
#include "tuning/losses.h"

/* Past this, the one that has been unused for longest is forgotten. */
#define MOST_LESSONS 128

static bool is_same_subject(const torus_subject_t *a, const torus_subject_t *b)
{
    return a->bytes == b->bytes && a->collective == b->collective && a->digest == b->digest
           && a->element == b->element && a->ordered == b->ordered
           && a->keeps_algorithm == b->keeps_algorithm && a->may_hand_on == b->may_hand_on;
}

torus_lesson_t *torus_lessons_get(torus_lessons_t *lessons, const torus_subject_t *subject)
{
    torus_lesson_t **link = &lessons->newest;

    for (int32_t count = 1;
         NULL != *link && count < MOST_LESSONS && !is_same_subject(&(*link)->subject, subject);
         ++count) {
        link = &(*link)->older;
    }
    torus_lesson_t *lesson = *link;

    if (NULL != lesson) {
        *link = lesson->older;
    }
    if (NULL == lesson || !is_same_subject(&lesson->subject, subject)) {
        free(lesson);
        lesson = calloc(1, sizeof(*lesson));
        if (NULL == lesson) {
            return NULL;
        }
        lesson->subject = *subject;
    }
    lesson->older = lessons->newest;
    lessons->newest = lesson;
    return lesson;
}

void torus_lessons_clear(torus_lessons_t *lessons)
{
    while (NULL != lessons->newest) {
        torus_lesson_t *lesson = lessons->newest;

        lessons->newest = lesson->older;
        free(lesson);
    }
}

static uint64_t resent_so_far(const torus_lesson_t *lesson)
{
    return lesson->counts_losses ? torus_tcp_resent(TORUS_SNMP_FILE) : 0;
}

void torus_lesson_get_ready(torus_lesson_t *lesson)
{
    lesson->outcome.resent = resent_so_far(lesson);
}

void torus_lesson_start_clock(torus_lesson_t *lesson)
{
    lesson->outcome.seconds = torus_seconds_now();
}

void torus_lesson_stop_clock(torus_lesson_t *lesson)
{
    torus_outcome_t *outcome = &lesson->outcome;

    outcome->seconds = torus_seconds_now() - outcome->seconds;
    const uint64_t resent = resent_so_far(lesson);
    outcome->resent = resent > outcome->resent ? resent - outcome->resent : 0;
}
