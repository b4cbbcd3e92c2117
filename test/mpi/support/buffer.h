/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A send or receive buffer: blocks of units, the arguments that describe them to MPI, and an image
 * of what every byte must be after the call, gaps and guards included.
 */

#ifndef TORUS_TEST_BUFFER_H
#define TORUS_TEST_BUFFER_H

#include "support/job.h"
#include "support/layout.h"

typedef enum {
    BLOCKS_REGULAR, /* one count */
    BLOCKS_VARIED,  /* counts, and displacements in elements */
    BLOCKS_TYPED    /* counts, datatypes, and displacements in bytes */
} arrangement_t;

typedef struct {
    arrangement_t arrangement;
    variety_t variety;
    unit_t unit;
    bool predefined; /* the unit's own datatype must be used */
    int grain;       /* if not 0, an element's units must also divide this */
    int blocks;
    int units[MAX_RANKS];
} buffer_plan_t;

/* All zeros is a buffer that the rank does not have. */
typedef struct {
    buffer_plan_t plan;
    layout_t layouts[MAX_RANKS];
    int layout_count;
    ptrdiff_t starts[MAX_RANKS]; /* of the blocks, in memory and image */
    size_t size;
    unsigned char *memory;
    unsigned char *image;

    void *address;
    int counts[MAX_RANKS];
    int displacements[MAX_RANKS];
    MPI_Datatype types[MAX_RANKS];
} buffer_t;

static inline int common_divisor(int left, int right)
{
    return 0 == right ? left : common_divisor(right, left % right);
}

/* Any number of elements of no size make an empty block. */
static inline int count_of(int units, int element)
{
    return 0 == element ? 3 : units / element;
}

void buffer_draw(buffer_t *buffer, const buffer_plan_t *plan, random_t *random);

/* Other memory for the same arguments. It borrows the model's layouts. */
void buffer_copy(buffer_t *buffer, const buffer_t *model);

/* Covers memory and image with one pattern. */
void buffer_reset(buffer_t *buffer, uint64_t seed);

/* Sets a unit in memory and image. */
void buffer_put(buffer_t *buffer, int block, int index, uint64_t value);

/* Sets a unit in the image alone. */
void buffer_expect(buffer_t *buffer, int block, int index, uint64_t value);

uint64_t buffer_get(const buffer_t *buffer, int block, int index);

/* If memory and image differ, says where and returns false. */
bool buffer_matches(const buffer_t *buffer, char *text, size_t size);

void buffer_free_types(buffer_t *buffer);
void buffer_free(buffer_t *buffer);

#endif
