/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A multicast group's sizes and timeouts, and its estimate. All ranks compute the same values. */

#ifndef TORUS_TERMS_H
#define TORUS_TERMS_H

#include "model/spec.h"

/* The most datagrams that go to the kernel at once. */
#define TORUS_MAX_BATCH 40

/* The minimum over the group's hosts, in bytes. */
typedef struct {
    size_t mtu;
    size_t socket_buffer;
} torus_capacity_t;

#define TORUS_MIN_MTU 576

/* Ethernet, and what Linux grants a socket unless net.core.rmem_max was raised. */
#define TORUS_USUAL_CAPACITY ((torus_capacity_t){1500, 425984})

/* Counts are of chunks. */
typedef struct {
    size_t chunk; /* bytes of data in a datagram */
    uint32_t batch;
    uint32_t min_window;
    uint32_t first_window;
    uint32_t max_window;
    uint32_t max_repair; /* chunks in one repair */
    double rate;         /* bytes of Ethernet frames a second */
    double burst;        /* the seconds that a sender may be ahead of that rate */
    double loss_timeout; /* the seconds of silence after which a receiver suspects a loss */
} torus_multicast_params_t;

/* They depend on the spec's placement and window alone. It must span hosts. */
torus_multicast_params_t torus_multicast_params_of(const torus_coll_spec_t *spec,
                                                   torus_capacity_t capacity);

/* How often receivers report under a window: a power of two, so that their reports coincide. */
uint32_t torus_multicast_stride(uint32_t window);

/* The seconds for which a datagram, and its share of the reports, occupy the slowest link. */
double torus_multicast_pace(const torus_multicast_params_t *terms, size_t payload, uint32_t stride);

/*
 * The seconds that a bcast or scatter takes, comparable to the algorithms' estimates. Other groups
 * that send at the same time slow it, because a switch may flood their datagrams over every link.
 */
double torus_multicast_estimate(const torus_coll_spec_t *spec, torus_capacity_t capacity,
                                int32_t other_groups);

#endif
