/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The table of choices. For each collective it has a row for each variant of the call, and a row
 * gives each range of sizes one action. Nothing else picks an algorithm.
 *
 * Forced parameters and rules are written when a row is made. The estimates fill in the rest when
 * a size is first looked up. An entry depends only on the config, never on the order of lookups,
 * so all ranks find the same without a message. The caller serializes all calls on one table.
 */

#ifndef TORUS_TABLE_H
#define TORUS_TABLE_H

#include "select/row.h"

void torus_table_init(torus_table_t *table, const torus_team_config_t *config);
void torus_table_clear(torus_table_t *table);

/* Makes the row if need be, and then sets *is_new. Returns NULL if memory ran out. */
torus_row_t *torus_table_row(torus_table_t *table, torus_collective_t collective, unsigned variant,
                             bool *is_new);

/*
 * The row that the estimates write for a row's calls under other conditions than the first, or else
 * the row itself. Returns NULL if memory ran out.
 */
torus_row_t *torus_table_row_under(torus_table_t *table, torus_row_t *row,
                                   torus_conditions_t conditions);

/* The action for calls of this size; a barrier counts as 1. Returns false if memory ran out. */
bool torus_table_action(torus_table_t *table, torus_row_t *row, size_t bytes,
                        torus_action_t *action);

/* Whether the fallback can run the row's calls correctly, and its time can be estimated. */
bool torus_row_has_fallback(const torus_row_t *row);

/* The size under which a row has a call whose blocks may differ. */
size_t torus_row_size(const torus_row_t *row, const torus_coll_spec_t *spec);

/* The least size of a size's class: an eighth of an octave, for which one choice is made. */
size_t torus_size_class(size_t bytes);

/* And its greatest. */
size_t torus_class_last(size_t bytes);

/* Fills in the row, and gives `print` a line for each range. Returns false if memory ran out. */
bool torus_table_print(torus_table_t *table, torus_row_t *row,
                       void (*print)(void *context, const char *line), void *context);

#endif
