/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The inside of a halo, which its set-up, its exchange and its collectives share. */

#ifndef TORUS_HALO_H
#define TORUS_HALO_H

#include "grids/flows.h"
#include "network/exchange.h"
#include "network/progress.h"

/* Where this rank has a flow's cells. A flow passes a rank only once. */
typedef struct {
    char *in_message[2]; /* by side; NULL where the flow starts, or ends, in this rank's field */
    torus_hop_t arrives_by;
    int64_t *places; /* in that field */
} torus_halo_payload_t;

struct torus_halo {
    torus_progress_item_t progress; /* first, so that a step finds the rest */
    int rank;
    size_t element_size;
    torus_partition_t *partition;
    torus_ghost_flow_t *flows;
    torus_halo_payload_t *payloads; /* by flow */
    size_t flow_count;
    torus_mpi_exchange_t hops[TORUS_HOP_COUNT];
    bool is_pending[TORUS_HOP_COUNT]; /* started, and its end not yet acted on */
    MPI_Comm subgroup;                /* the ranks that have cells, or else those that have none */
    int first_busy;
    int first_idle; /* or TORUS_NONE */
    char *field;
    bool is_open; /* started, and not waited for */
};

static inline MPI_Comm torus_halo_comm(const torus_halo_t *halo)
{
    return halo->hops[TORUS_HOP_DIRECT].host.comm;
}

static inline bool torus_halo_is_idle(const torus_halo_t *halo, int rank)
{
    return 0 == halo->partition->subdomains[rank].rect.width;
}

static inline bool torus_halo_lacks_field(const torus_halo_t *halo, const void *field)
{
    return NULL == field && !torus_halo_is_idle(halo, halo->rank);
}

#endif
