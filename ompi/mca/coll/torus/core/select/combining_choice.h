/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Whether a small Alltoallv is quicker as an Alltoall of padded blocks. All ranks find the same. */

#ifndef TORUS_COMBINING_CHOICE_H
#define TORUS_COMBINING_CHOICE_H

#include "select/table.h"

/* No longer block is combined. */
#define TORUS_MAX_COMBINED ((size_t) 4096)

typedef enum {
    TORUS_UNCOMBINED,
    TORUS_PADDED, /* an Alltoall of whole slots, by the table's algorithm */
    TORUS_COMPACT /* one by `lanes`, in which only the slots' bytes in use are sent */
} torus_combining_way_t;

/* A slot with room for the largest block. Few sizes share a plan. */
size_t torus_combined_stride(size_t largest);

/*
 * For an Alltoallv's row, a call's largest block, and the least of its ranks' mean blocks. The
 * caller serializes it with all other calls on the table. Sets *way, or returns false if memory
 * ran out.
 */
bool torus_combining_way(torus_table_t *table, torus_row_t *row, size_t largest, size_t mean,
                         torus_combining_way_t *way);

#endif
