/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The inside of a partition, and the ways to make one that torus-partition also calls. */

#ifndef TORUS_PARTITION_H
#define TORUS_PARTITION_H

#include "grids/cuts.h"

#define TORUS_MAX_SUBDOMAINS (1 << 20)

typedef struct {
    torus_rect_t rect;
    int64_t site;
} torus_subdomain_t;

struct torus_partition {
    int64_t width;
    int64_t height;
    uint64_t mask_digest;
    uint64_t fingerprint;
    bool fits_any_topology;
    double estimate;
    int size;
    torus_subdomain_t subdomains[]; /* by rank */
};

static inline size_t torus_partition_bytes(int size)
{
    return sizeof(torus_partition_t) + (size_t) size * sizeof(torus_subdomain_t);
}

/* These need no MPI. They return NULL if memory ran out. */
torus_partition_t *torus_partition_by_search(const torus_costs_t *costs);
torus_partition_t *torus_partition_by_strips(const torus_costs_t *costs);

/* The quickest of those two, and of each site alone. */
torus_partition_t *torus_partition_best(const torus_costs_t *costs);

/* Lists and counts the workers of the first cut: the sites, or the ranks of a lone site. */
int torus_first_workers(const torus_costs_t *costs, torus_worker_t *workers);

torus_code_t torus_partition_check(const torus_partition_t *partition, const torus_layout_t *layout,
                                   const torus_mask_t *mask);

#endif
