/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A collective that moves ints, whose two ends need not agree. Both buffers lie in one guarded
 * array, and each rank works out for itself what the whole array must hold afterwards.
 */

#ifndef TORUS_DROPIN_MOVE_H
#define TORUS_DROPIN_MOVE_H

#include "cell.h"

typedef enum {
    INTS,
    STRIDED, /* every other int */
    DUPLICATE,
    GROUPED /* contiguous, of as many ints as divide every block */
} shape_t;

typedef struct {
    int peer;   /* or MPI_PROC_NULL */
    int length; /* in ints */
    int start;  /* in the array */
} block_t;

typedef struct {
    shape_t shape;
    int count;
    block_t blocks[MAX_RANKS];
} block_list_t;

typedef struct {
    /* Ints from one rank to another, alike on all ranks. A sender with one count takes column 0. */
    int sent[MAX_RANKS][MAX_RANKS];
    /* How many more ints this rank names than the block has, or than the largest if it has one
     * count. */
    int slack;
    bool pads_empty_blocks;
    bool names_what_it_sends; /* in place of the largest block */
    /* If they overlap, the send buffer starts this many ints after the receive buffer. */
    bool overlaps;
    int shift;
    block_list_t in;
    block_list_t out;

    /* The rest belongs to move.c. */
    operation_t operation;
    uint32_t *array;
    uint32_t *image;
    int length;
} move_t;

/* All blocks have the cell's size, and shapes are INTS. The caller may change that, then opens it.
 */
move_t move_of(const cell_t *cell);

/* Gives the blocks sizes that differ, as far as the collective allows, up to `most` ints. */
void move_vary(move_t *move, int most);

void move_open(move_t *move);

/* Fills the buffers anew and makes the call. Returns the class of its error. */
int move_run(move_t *move);

/* The call succeeded, and wrote what was sent and nothing else. Stock may write all that is named.
 */
void move_check(move_t *move, int error);

/* Nothing was written outside the blocks that this rank named. */
void move_check_bounds(move_t *move);

/* Whether some block is larger than the room that this rank named for it. */
bool move_is_cramped(const move_t *move);

void move_close(move_t *move);

/* Opens it, runs and checks it so many times, and closes it. */
void move_repeat(move_t *move, int calls);

/* Whether the collective takes a count for each side, and Open MPI refuses two that differ. */
bool counts_must_agree(kind_t kind);

#endif
