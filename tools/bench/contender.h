/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A contender is a way to run collectives: a communicator made under certain settings. */

#ifndef TORUS_BENCH_CONTENDER_H
#define TORUS_BENCH_CONTENDER_H

#include "collectives.h"
#include "cvars.h"
#include "mesh.h"
#include "world.h"

#define TORUS_LEARN "coll_torus_learn"

typedef enum {
    TORUS_DEFAULT,
    TORUS_FORCED,
    TORUS_PLUGIN,
    TORUS_VARIANT /* the plug-in, with settings */
} torus_kind_t;

typedef struct {
    torus_kind_t kind;
    torus_label_t name;
    torus_label_t settings; /* a variant's NAME=VALUE list */
    /* What is forced: an item of torus_forced_variable(), and its segment size or 0. */
    torus_label_t algorithm;
    size_t segment;
} torus_contender_t;

typedef struct {
    MPI_Comm comm;           /* of the call; null outside the grid */
    MPI_Comm grid;           /* null where there is none */
    int seat;                /* the rank in the grid, or TORUS_OFF_GRID */
    torus_label_t algorithm; /* empty where the library chooses */
    torus_overrides_t overrides;
} torus_entry_t;

const char *torus_kind_name(torus_kind_t kind);

/* Call before MPI_Init, which reads the environment. */
void torus_contenders_prepare(void);

/* A duplicate of MPI_COMM_WORLD that torus leaves alone. Collective. */
MPI_Comm torus_comm_without_plugin(void);

/* The enum that forces Open MPI's algorithm for a call. It may not exist. */
torus_label_t torus_forced_variable(const torus_bench_call_t *call);

/* Whether a contender would be what its name says, for this call and on this rank. */
bool torus_contender_available(const torus_contender_t *contender, const torus_bench_call_t *call,
                               torus_error_t *why_not);

/* Refuses a variant whose settings suit none of the calls. */
torus_status_t torus_variant_check(const torus_contender_t *variant,
                                   const torus_bench_call_t *calls, int32_t call_count,
                                   torus_error_t *error);

/* Collective; all ranks get the same answer. One entry can be open at a time. grid may be NULL. */
bool torus_entry_open(torus_entry_t *entry, const torus_bench_world_t *world,
                      const torus_mesh_t *grid, const torus_contender_t *contender,
                      const torus_bench_call_t *call, torus_error_t *why_not);

void torus_entry_close(torus_entry_t *entry);

#endif
