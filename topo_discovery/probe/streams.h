/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One host's part in a trial: the flows that it sends and receives, over MPI_COMM_WORLD. */

#ifndef TORUS_PROBE_STREAMS_H
#define TORUS_PROBE_STREAMS_H

#include "probe/flow.h"

/* A full Ethernet frame over the TCP payload in it. */
#define TORUS_WIRE_RATIO (1514.0 / 1448)

enum {
    TORUS_TAG_NAME,
    TORUS_TAG_ORDER,
    TORUS_TAG_RESULT,
    TORUS_TAG_DATA,
    TORUS_TAG_ACK
};

/*
 * Runs flows whose ends are ranks, one of them this one, for so many seconds and until they have
 * drained. Fills in how busy this rank was, and the rates of those that it receives.
 */
void torus_streams_run(torus_flows_t *flows, int rank, double seconds);

double torus_now(void);

/* Sleeps for less than a second. */
void torus_nap(double seconds);

#endif
