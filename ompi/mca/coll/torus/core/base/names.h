/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A set of names, numbered from 0 as they are added. Adding and finding take constant time. */

#ifndef TORUS_NAMES_H
#define TORUS_NAMES_H

#include <stdbool.h>

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

typedef struct {
    char *text; /* as first spelled; owned by the set, and never moved */
    uint32_t hash;
    int32_t value; /* the caller's, at first TORUS_NONE */
} torus_name_t;

/* All zero is an empty set. */
typedef struct {
    bool ignore_case;
    torus_name_t *entries;
    int32_t count;
    int32_t *slots; /* an entry's number plus one, or 0 */
    size_t slot_count;
} torus_names_t;

/* The number of the name, which is new if count has grown; TORUS_NONE if memory ran out. */
int32_t torus_names_add(torus_names_t *names, const char *text, size_t length);

/* The number of the name, or TORUS_NONE. */
int32_t torus_names_find(const torus_names_t *names, const char *text, size_t length);

void torus_names_clear(torus_names_t *names);

/* The same for any letter case. */
uint64_t torus_name_hash(const char *text, size_t length);

#endif
