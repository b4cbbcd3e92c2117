/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The simulator's timed network. Each link sends packets at its rate in the order of their coming,
 * and drops none. Large plans get larger packets, so that their number stays bounded.
 */

#ifndef TORUS_SIMULATOR_WIRES_H
#define TORUS_SIMULATOR_WIRES_H

#include "topology/placement.h"

#define TORUS_HISTORY_COLUMNS 192

/* How busy each link was over time, in columns that widen as time goes on. */
typedef struct {
    double column;                         /* seconds */
    double end;                            /* when the last message arrived */
    double (*busy)[TORUS_HISTORY_COLUMNS]; /* seconds, by link; the caller frees it */
} torus_history_t;

typedef struct {
    const torus_placement_t *placement;
    torus_history_t *history;
    torus_status_t status;
    double now;
    double packet_bytes;
    double *free_at; /* by link, then by rank for what stays on a host */
    struct torus_packet *heap;
    int32_t count;
    int32_t capacity;
    int64_t serial;
} torus_wires_t;

/* `total` is about the bytes that will be sent. The caller destroys the wires, even on error. */
torus_status_t torus_wires_init(torus_wires_t *wires, const torus_placement_t *placement,
                                double total, torus_history_t *history);
void torus_wires_destroy(torus_wires_t *wires);

/* Messages between two ranks arrive in order. Failure shows in wires->status. */
void torus_wires_send(torus_wires_t *wires, int32_t from, int32_t to, size_t bytes, void *message);

/* Moves time on to the next message's arrival and returns it, or NULL at the end. */
void *torus_wires_next(torus_wires_t *wires);

#endif
