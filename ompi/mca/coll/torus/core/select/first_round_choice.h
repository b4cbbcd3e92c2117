/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Chooses the route of a row's first round, and the largest block that it carries. The table calls
 * this once the user's choices and the rules are in the row.
 */

#ifndef TORUS_FIRST_ROUND_CHOICE_H
#define TORUS_FIRST_ROUND_CHOICE_H

#include "select/row.h"

/* Sets row->first_round. The row's collective must have such a round. */
void torus_choose_first_round(const torus_table_t *table, torus_row_t *row);

#endif
