/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_stats.h"

#include <stdio.h>

#include "opal/mca/base/mca_base_pvar.h"

#include "base/clock.h"
#include "coll_torus_log.h"

#define NANOSECONDS 1000000000
#define NAME_SIZE 96
#define HELP_SIZE 192

typedef struct {
    atomic_ullong calls;
    atomic_ullong bytes;
} sums_t;

typedef struct {
    unsigned long long calls;
    unsigned long long bytes;
} totals_t;

atomic_int torus_stats_watchers;

static sums_t sums[TORUS_COLLECTIVE_COUNT][TORUS_FORM_COUNT][TORUS_MAX_CHOICES];
static atomic_ullong window_wait; /* nanoseconds */

void torus_stats_count(torus_collective_t collective, torus_form_t form,
                       const torus_algorithm_t *algorithm, size_t bytes)
{
    const int choice = NULL == algorithm ? TORUS_CHOICE_FALLBACK : torus_choice_of(algorithm);

    atomic_fetch_add_explicit(&sums[collective][form][choice].calls, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&sums[collective][form][choice].bytes, bytes, memory_order_relaxed);
}

/* Over all forms; with TORUS_CHOICE_AUTO, over all choices too. */
static totals_t add_up(torus_collective_t collective, int choice)
{
    totals_t total = {0, 0};

    for (int form = 0; form < TORUS_FORM_COUNT; ++form) {
        for (int i = 0; i < TORUS_MAX_CHOICES; ++i) {
            if (i == choice || TORUS_CHOICE_AUTO == choice) {
                total.calls += sums[collective][form][i].calls;
                total.bytes += sums[collective][form][i].bytes;
            }
        }
    }
    return total;
}

void torus_stats_clock_wait(uint64_t *since, bool is_held)
{
    if (!is_held && 0 == *since) {
        return;
    }
    const uint64_t now = (uint64_t) (torus_seconds_now() * NANOSECONDS);

    if (0 != *since) {
        atomic_fetch_add_explicit(&window_wait, now - *since, memory_order_relaxed);
    }
    *since = is_held ? now : 0;
}

static void print_form(torus_collective_t collective, torus_form_t form)
{
    for (int choice = 0; choice < TORUS_MAX_CHOICES; ++choice) {
        const unsigned long long calls = sums[collective][form][choice].calls;
        const unsigned long long bytes = sums[collective][form][choice].bytes;

        if (0 != calls) {
            torus_log("stats %s%s%s %s calls=%llu bytes=%llu", TORUS_NONBLOCKING == form ? "i" : "",
                      torus_collectives[collective].name, TORUS_PERSISTENT == form ? "_init" : "",
                      torus_choice_name(collective, choice), calls, bytes);
        }
    }
}

void torus_stats_print(void)
{
    for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
        for (int form = 0; form < TORUS_FORM_COUNT; ++form) {
            print_form(collective, form);
        }
    }
}

/* What a variable sums. */
typedef struct {
    torus_collective_t collective;
    int choice;
} pvar_key_t;

/* TORUS_CHOICE_AUTO stands for all of a collective's choices. */
static pvar_key_t keys[TORUS_COLLECTIVE_COUNT][TORUS_MAX_CHOICES];

static totals_t sums_of(const mca_base_pvar_t *pvar)
{
    const pvar_key_t *key = pvar->ctx;
    return add_up(key->collective, key->choice);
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
    *(double *) value = (double) window_wait / NANOSECONDS;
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

static const kind_t calls_kind = {MCA_BASE_PVAR_CLASS_COUNTER, MCA_BASE_VAR_TYPE_UNSIGNED_LONG_LONG,
                                  read_calls};
static const kind_t bytes_kind = {MCA_BASE_PVAR_CLASS_AGGREGATE,
                                  MCA_BASE_VAR_TYPE_UNSIGNED_LONG_LONG, read_bytes};
static const kind_t seconds_kind = {MCA_BASE_PVAR_CLASS_TIMER, MCA_BASE_VAR_TYPE_DOUBLE,
                                    read_window_wait};

static bool publish(const mca_base_component_t *component, const kind_t *kind, const char *name,
                    const char *help, pvar_key_t *key)
{
    const bool is_detail = NULL != key && TORUS_CHOICE_AUTO != key->choice;

    return 0 <= mca_base_component_pvar_register(
               component, name, help, is_detail ? OPAL_INFO_LVL_5 : OPAL_INFO_LVL_4, kind->class,
               kind->type, NULL, MCA_BASE_VAR_BIND_NO_OBJECT,
               MCA_BASE_PVAR_FLAG_READONLY | MCA_BASE_PVAR_FLAG_CONTINUOUS, kind->read, NULL,
               notify, key);
}

static bool publish_totals(const mca_base_component_t *component, pvar_key_t *key)
{
    const char *collective = torus_collectives[key->collective].name;
    char name[NAME_SIZE];
    char help[HELP_SIZE];

    snprintf(name, sizeof(name), "%s_calls", collective);
    snprintf(help, sizeof(help), "Calls of %s in all its forms, those handed on included",
             collective);
    if (!publish(component, &calls_kind, name, help, key)) {
        return false;
    }
    snprintf(name, sizeof(name), "%s_bytes", collective);
    snprintf(help, sizeof(help), "Bytes in the larger buffer of each call of %s", collective);
    return publish(component, &bytes_kind, name, help, key);
}

static bool publish_choice(const mca_base_component_t *component, pvar_key_t *key)
{
    const char *collective = torus_collectives[key->collective].name;
    const char *choice = torus_choice_name(key->collective, key->choice);
    char name[NAME_SIZE];
    char help[HELP_SIZE];

    if (NULL == choice) {
        return true;
    }
    snprintf(name, sizeof(name), "%s_%s_calls", collective, choice);
    snprintf(help, sizeof(help), "Calls of %s that ran as %s", collective, choice);
    return publish(component, &calls_kind, name, help, key);
}

int torus_stats_register(const mca_base_component_t *component)
{
    bool published = publish(component, &seconds_kind, "window_wait",
                             "Seconds in which a call had no data in the transport to send, and "
                             "lacked only a credit to send more",
                             NULL);

    for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
        for (int choice = 0; choice < TORUS_MAX_CHOICES && published; ++choice) {
            pvar_key_t *key = &keys[collective][choice];

            *key = (pvar_key_t){collective, choice};
            published = TORUS_CHOICE_AUTO == choice ? publish_totals(component, key)
                                                    : publish_choice(component, key);
        }
    }
    return published ? OMPI_SUCCESS : OMPI_ERROR;
}
