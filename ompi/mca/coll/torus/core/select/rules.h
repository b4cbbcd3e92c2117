/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The rules that torus-bench --tune writes: for each shape of communicator and each collective,
 * the recipe for each range of sizes.
 */

#ifndef TORUS_RULES_H
#define TORUS_RULES_H

#include <stdio.h>

#include "select/recipe.h"

#define TORUS_RULES_VERSION 1
#define TORUS_MAX_SHAPES 4096
#define TORUS_MAX_RULES 256 /* for one collective and shape */

typedef struct {
    size_t from; /* bytes of a block or vector; where blocks differ, of the largest */
    torus_recipe_t recipe;
} torus_rule_t;

typedef struct torus_rules torus_rules_t;

/* The caller frees *rules. Errors read "FILE:LINE: cause", or "FILE: cause". */
torus_status_t torus_rules_read(const char *path, torus_rules_t **rules, torus_error_t *error);

/* The same for text in memory; name stands for the file. */
torus_status_t torus_rules_parse(const char *text, size_t length, const char *name,
                                 torus_rules_t **rules, torus_error_t *error);

void torus_rules_free(torus_rules_t *rules);

/* Of the meaning: not of comments, spelling or the order of lines. */
uint64_t torus_rules_digest(const torus_rules_t *rules);

/* False if they were made for another topology. tree is NULL where there is no file. */
bool torus_rules_fit_tree(const torus_rules_t *rules, const torus_tree_t *tree);

/*
 * Ascending, the first from 0; NULL if there are none for this collective and shape. They last
 * until the rules are changed or freed. Costs O(nodes + shapes).
 */
const torus_rule_t *torus_rules_for(const torus_rules_t *rules, const torus_placement_t *placement,
                                    const char *collective, int32_t *count);

/* Only a collective whose sizes all ranks know can have rules. */
bool torus_rules_cover(const char *collective);

/* Empty rules for a tree, which may be NULL. Returns NULL if memory runs out. */
torus_rules_t *torus_rules_create(const torus_tree_t *tree);

/* Makes them fit every tree, so that shapes alone count. */
void torus_rules_forget_tree(torus_rules_t *rules);

/* Replaces one collective's rules for the placement's shape by a list as torus_rules_for gives. */
torus_status_t torus_rules_set(torus_rules_t *rules, const torus_placement_t *placement,
                               const char *collective, const torus_rule_t *list, int32_t count,
                               torus_error_t *error);

/* The caller checks the stream for errors. */
void torus_rules_write(const torus_rules_t *rules, FILE *stream);

#endif
