/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_lessons.h"

#include <stdlib.h>

#include "schedule/clock.h"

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

void torus_lesson_start_clock(torus_lesson_t *lesson)
{
    lesson->started = torus_seconds_now();
}

void torus_lesson_stop_clock(torus_lesson_t *lesson)
{
    lesson->seconds = torus_seconds_now() - lesson->started;
}
