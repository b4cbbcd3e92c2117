/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_pvars.h"

#include <stdio.h>

#include "opal/mca/base/mca_base_pvar.h"

#include "coll_torus_stats.h"

#define NAME_SIZE 96
#define HELP_SIZE 192

/* What a variable sums. */
typedef struct {
    torus_collective_t collective;
    int choice;
} subject_t;

/* TORUS_CHOICE_AUTO stands for all of a collective's choices. */
static subject_t subjects[TORUS_COLLECTIVE_COUNT][TORUS_MAX_CHOICES];

static torus_sums_t sums_of(const mca_base_pvar_t *pvar)
{
    const subject_t *subject = pvar->ctx;
    return torus_stats_sums(subject->collective, subject->choice);
}

static int read_calls(const mca_base_pvar_t *pvar, void *value, void *object)
{
    (void) object;
    *(unsigned long long *) value = sums_of(pvar).calls;
    return OMPI_SUCCESS;
}

static int read_bytes(const mca_base_pvar_t *pvar, void *value, void *object)
{
    (void) object;
    *(unsigned long long *) value = sums_of(pvar).bytes;
    return OMPI_SUCCESS;
}

static int read_window_wait(const mca_base_pvar_t *pvar, void *value, void *object)
{
    (void) pvar;
    (void) object;
    *(double *) value = torus_stats_window_wait();
    return OMPI_SUCCESS;
}

/* A handle counts from its allocation, so nothing need be counted while there is none. */
static int notify(mca_base_pvar_t *pvar, mca_base_pvar_event_t event, void *object, int *count)
{
    (void) pvar;
    (void) object;
    if (MCA_BASE_PVAR_HANDLE_BIND == event) {
        *count = 1;
        ++torus_stats_watchers;
    } else if (MCA_BASE_PVAR_HANDLE_UNBIND == event) {
        --torus_stats_watchers;
    }
    return OMPI_SUCCESS;
}

typedef struct {
    int class;
    mca_base_var_type_t type;
    mca_base_get_value_fn_t read;
} kind_t;

static const kind_t calls = {MCA_BASE_PVAR_CLASS_COUNTER, MCA_BASE_VAR_TYPE_UNSIGNED_LONG_LONG,
                             read_calls};
static const kind_t bytes = {MCA_BASE_PVAR_CLASS_AGGREGATE, MCA_BASE_VAR_TYPE_UNSIGNED_LONG_LONG,
                             read_bytes};
static const kind_t seconds = {MCA_BASE_PVAR_CLASS_TIMER, MCA_BASE_VAR_TYPE_DOUBLE,
                               read_window_wait};

static bool publish(const mca_base_component_t *component, const kind_t *kind, const char *name,
                    const char *help, subject_t *subject)
{
    const bool is_detail = NULL != subject && TORUS_CHOICE_AUTO != subject->choice;

    return 0 <= mca_base_component_pvar_register(
               component, name, help, is_detail ? OPAL_INFO_LVL_5 : OPAL_INFO_LVL_4, kind->class,
               kind->type, NULL, MCA_BASE_VAR_BIND_NO_OBJECT,
               MCA_BASE_PVAR_FLAG_READONLY | MCA_BASE_PVAR_FLAG_CONTINUOUS, kind->read, NULL,
               notify, subject);
}

static bool publish_totals(const mca_base_component_t *component, subject_t *subject)
{
    const char *collective = torus_collectives[subject->collective].name;
    char name[NAME_SIZE];
    char help[HELP_SIZE];

    snprintf(name, sizeof(name), "%s_calls", collective);
    snprintf(help, sizeof(help), "Calls of %s in all its forms, those handed on included",
             collective);
    if (!publish(component, &calls, name, help, subject)) {
        return false;
    }
    snprintf(name, sizeof(name), "%s_bytes", collective);
    snprintf(help, sizeof(help), "Bytes in the larger buffer of each call of %s", collective);
    return publish(component, &bytes, name, help, subject);
}

static bool publish_choice(const mca_base_component_t *component, subject_t *subject)
{
    const char *collective = torus_collectives[subject->collective].name;
    const char *choice = torus_choice_name(subject->collective, subject->choice);
    char name[NAME_SIZE];
    char help[HELP_SIZE];

    if (NULL == choice) {
        return true;
    }
    snprintf(name, sizeof(name), "%s_%s_calls", collective, choice);
    snprintf(help, sizeof(help), "Calls of %s that ran as %s", collective, choice);
    return publish(component, &calls, name, help, subject);
}

int torus_pvars_register(const mca_base_component_t *component)
{
    bool published = publish(component, &seconds, "window_wait",
                             "Seconds in which a call had no data in the transport to send, and "
                             "lacked only a release to send more",
                             NULL);

    for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
        for (int choice = 0; choice < TORUS_MAX_CHOICES && published; ++choice) {
            subject_t *subject = &subjects[collective][choice];

            *subject = (subject_t){collective, choice};
            published = TORUS_CHOICE_AUTO == choice ? publish_totals(component, subject)
                                                    : publish_choice(component, subject);
        }
    }
    return published ? OMPI_SUCCESS : OMPI_ERROR;
}
