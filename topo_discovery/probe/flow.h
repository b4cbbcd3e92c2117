/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What inference asks of a network, real or simulated. All rates are bit/s on the wire. */

#ifndef TORUS_PROBE_FLOW_H
#define TORUS_PROBE_FLOW_H

#include <stdint.h>

#define TORUS_PROBE_MAX_HOSTS 1024

/* The bytes in flight that even a shallow switch port, of 64 KiB, queues without a drop. */
#define TORUS_PORT_BYTES (48.0 * 1024)

typedef struct {
    int32_t from;
    int32_t to;
    double demand; /* the sender keeps to this rate, which may be infinite */
    double window; /* bytes in flight, at most */
    double rate;   /* measured */
    double busy;   /* measured: the share of a processor that the busier end used */
} torus_probe_flow_t;

/* Flows that run together. No two have the same ends. All zero is empty. */
typedef struct {
    torus_probe_flow_t *items;
    int32_t count;
} torus_flows_t;

/* Runs the flows together, and fills in what it measured. */
typedef struct {
    void (*run)(void *context, torus_flows_t *flows);
    void *context;
} torus_meter_t;

void torus_flows_add(torus_flows_t *flows, torus_probe_flow_t flow);

/* The first count flows. The caller clears the copy. */
torus_flows_t torus_flows_copy(const torus_flows_t *flows, int32_t count);

double torus_flows_demand(const torus_flows_t *flows);
double torus_flows_rate(const torus_flows_t *flows);
void torus_flows_clear(torus_flows_t *flows);

#endif
