/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The calls that Open MPI runs with a linear algorithm, in which a rank needs none but the root.
 * Programs count on that, so the table takes no tree for them.
 */

#ifndef TORUS_LINEAR_CASES_H
#define TORUS_LINEAR_CASES_H

#include "select/row.h"

/* Whether a Gather or a Scatter of the row must go straight between the root and each rank. */
bool torus_must_be_linear(const torus_table_t *table, const torus_row_t *row);

/*
 * Among some hundreds of ranks, tuned's Gather is linear only for a range of sizes. A rank goes by
 * its own block there, as it does in tuned. Returns TORUS_VARIANT_LINEAR or 0.
 */
unsigned torus_gather_variant(int32_t ranks, size_t bytes);

/* The largest block below that range, or SIZE_MAX if the row has none. */
size_t torus_largest_tree_block(const torus_table_t *table, const torus_row_t *row);

/* Gives a linear algorithm to the sizes that need one. Returns false if memory ran out. */
bool torus_write_linear_cases(const torus_table_t *table, torus_row_t *row);

#endif
