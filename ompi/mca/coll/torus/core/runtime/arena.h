/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Memory that lasts as long as one operation. A small call gets all of it without malloc(). */

#ifndef TORUS_ARENA_H
#define TORUS_ARENA_H

#include <stddef.h>
#include <stdlib.h>

#define TORUS_ARENA_BYTES 1536

typedef struct torus_allocation {
    struct torus_allocation *next;
    max_align_t memory[];
} torus_allocation_t;

/* It must not be moved. */
typedef struct {
    size_t used;
    torus_allocation_t *allocations;
    _Alignas(max_align_t) char room[TORUS_ARENA_BYTES];
} torus_arena_t;

static inline void torus_arena_init(torus_arena_t *arena)
{
    arena->used = 0;
    arena->allocations = NULL;
}

/* Not zeroed, and aligned for any type. NULL if memory ran out. */
static inline void *torus_arena_take(torus_arena_t *arena, size_t bytes)
{
    if (bytes <= TORUS_ARENA_BYTES - arena->used) {
        char *memory = &arena->room[arena->used];

        arena->used += (bytes + _Alignof(max_align_t) - 1) & -_Alignof(max_align_t);
        return memory;
    }
    torus_allocation_t *allocation = malloc(sizeof(*allocation) + bytes);
    if (NULL == allocation) {
        return NULL;
    }
    allocation->next = arena->allocations;
    arena->allocations = allocation;
    return allocation->memory;
}

static inline void torus_arena_free(torus_arena_t *arena)
{
    while (NULL != arena->allocations) {
        torus_allocation_t *allocation = arena->allocations;

        arena->allocations = allocation->next;
        free(allocation);
    }
}

#endif
