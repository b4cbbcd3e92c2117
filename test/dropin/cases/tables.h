/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The tables that main.c chooses from. */

#ifndef TORUS_DROPIN_TABLES_H
#define TORUS_DROPIN_TABLES_H

#include "move.h"
#include "sum.h"

#define SIZES(...) ((const int[]){__VA_ARGS__, 0})
#define VARIANTS(...) ((const char *const[]){__VA_ARGS__, NULL})

extern const table_t table_structs;
extern const table_t table_overlap;
extern const table_t table_overlap_sums;
extern const table_t table_roomy;
extern const table_t table_cramped;
extern const table_t table_cramped_markers;
extern const table_t table_early;
extern const table_t table_backlog;
extern const table_t table_stream;
extern const table_t table_types;
extern const table_t table_types_sums;
extern const table_t table_errors;
extern const table_t table_errors_huge;
extern const table_t table_habits[4];
extern const table_t table_turns;
extern const table_t table_turns_sums;
extern const table_t table_markers;
extern const table_t table_rendezvous;
extern const table_t table_bits;

#endif
