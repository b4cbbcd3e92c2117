/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Open MPI's variables, through MPI_T. Nothing here communicates. */

#ifndef TORUS_BENCH_CVARS_H
#define TORUS_BENCH_CVARS_H

#include "base/status.h"
#include "text.h"

#define TORUS_MAX_OVERRIDES 96

/* Changes that can be undone. Start with a count of 0. */
typedef struct {
    struct {
        int index;
        uint64_t bits;
    } saved[TORUS_MAX_OVERRIDES];
    int32_t count;
} torus_overrides_t;

bool torus_cvar_exists(const char *name);
bool torus_cvar_writable(const char *name);

/* An int's or an enum's value, or absent. */
int torus_cvar_int(const char *name, int absent);

/* A copy for the caller to free, or NULL if the string is missing or empty. */
char *torus_cvar_string(const char *name);

/* Stores the name of an enum's item number index; false past the last. */
bool torus_cvar_item(const char *name, int index, torus_label_t *item);

/* The name of an enum's value now; empty if there is no such enum. */
torus_label_t torus_cvar_choice(const char *name);

/* The value is an enum's item, or a number that may end in K, M or G. */
torus_status_t torus_cvar_override(torus_overrides_t *overrides, const char *name,
                                   const char *value, torus_error_t *error);

void torus_cvar_restore(torus_overrides_t *overrides);

#endif
