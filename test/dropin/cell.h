/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A case is a table, with a cell for each collective, form, size and variant. A job runs a sample
 * of the cells, or all whose names match the shell pattern in TORUS_CELLS.
 */

#ifndef TORUS_DROPIN_CELL_H
#define TORUS_DROPIN_CELL_H

#include <stdint.h>

#include "operation.h"

/* The largest messages that ob1 sends without its receiver, within a host and over TCP. */
#define OB1_HEADER (4 == OMPI_MAJOR_VERSION ? 56 : 80)
#define EAGER_ON_HOST (4096 - OB1_HEADER)
#define EAGER_ON_WIRE (65536 - OB1_HEADER)

/* Learning is over after 20 calls. */
#define PAST_LEARNING 25

typedef struct {
    kind_t kind;
    form_t form;
    int bytes;
    int variant; /* an index into the table's */
    int root;
    int calls;
    MPI_Comm comm; /* returns its errors */
} cell_t;

typedef struct {
    const char *name;
    kind_t first_kind;
    kind_t last_kind;
    const int *sizes;            /* ends with 0 */
    const char *const *variants; /* ends with NULL */
    int one_in;                  /* the sample has one in so many cells */
    int calls;                   /* in each cell, or 0 to draw the number */
    /* These may be NULL, for all cells, none and none. Each must answer alike on all ranks. */
    bool (*exists)(const cell_t *cell);
    bool (*always_runs)(const cell_t *cell);
    bool (*stock_is_right)(const cell_t *cell);
    void (*run)(const cell_t *cell);
} table_t;

typedef struct {
    int rank;
    int size;
    bool is_stock; /* torus is not loaded */
    bool shares_hosts;
    int hosts[MAX_RANKS]; /* the lowest rank on each rank's host */
} world_t;

extern world_t world;

void world_start(bool is_stock);

/* Collective. Prints how many cells ran. */
void table_run(const table_t *table);

/* Names the call for the alarm. Returns a number for its data, which no other call has. */
uint32_t cell_next_call(void);

/* Reports a cell's first fault on this rank. The job goes on, to show the other cells. */
void cell_fault(const char *format, ...) PRINTF_LIKE(1, 2);

bool any_cell_was_faulty(void);

#endif
