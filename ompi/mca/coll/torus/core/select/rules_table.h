/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* How rules are stored, for their reader and their writer. */

#ifndef TORUS_RULES_TABLE_H
#define TORUS_RULES_TABLE_H

#include "select/rules.h"

#define TORUS_RULED_COUNT 11

/* Neither is the fingerprint of a tree or a shape, but by a chance of one in 2^63. */
#define TORUS_ANY_FINGERPRINT UINT64_C(0)
#define TORUS_NO_TREE UINT64_MAX

typedef struct {
    const char *name;
    torus_pattern_t pattern;
} torus_ruled_t;

extern const torus_ruled_t torus_ruled[TORUS_RULED_COUNT];

typedef struct {
    int32_t ranks;
    int32_t hosts;
    uint64_t wiring; /* or TORUS_ANY_FINGERPRINT */
} torus_rules_shape_t;

typedef struct {
    torus_rule_t *rules;
    int32_t count;
} torus_rule_list_t;

typedef struct {
    torus_rules_shape_t shape;
    torus_rule_list_t lists[TORUS_RULED_COUNT];
} torus_section_t;

struct torus_rules {
    uint64_t topology; /* a tree's fingerprint, TORUS_NO_TREE or TORUS_ANY_FINGERPRINT */
    torus_section_t *sections;
    int32_t section_count;
};

/* An index of torus_ruled, or TORUS_NONE. Letter case is ignored. */
int32_t torus_ruled_find(const char *collective);

/* NULL if there is none. */
torus_section_t *torus_section_find(const torus_rules_t *rules, torus_rules_shape_t shape);

/* Appends an empty one, which may move the others. Errors here and below give the cause alone. */
torus_status_t torus_section_add(torus_rules_t *rules, torus_rules_shape_t shape,
                                 torus_error_t *error);

/* Keeps the list ascending. */
torus_status_t torus_rule_insert(torus_rule_list_t *list, torus_rule_t rule, torus_error_t *error);

#endif
