/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Limits for the table of choices and the runtime: how much a first round carries, when calls
 * learn, and when an Alltoallv gathers its traffic matrix. Every rank computes the same.
 */

#ifndef TORUS_THRESHOLDS_H
#define TORUS_THRESHOLDS_H

#include "select/settings.h"

/* The bytes before a block in a message of the first round. */
#define TORUS_SLOT_HEADER sizeof(uint64_t)

/* The algorithms that can carry a collective's first round. Either or both may be NULL. */
typedef struct {
    const torus_algorithm_t *tree;
    const torus_algorithm_t *direct;
} torus_routes_t;

torus_routes_t torus_first_round_routes(torus_collective_t collective);

/* The largest block that a first round could carry, within the eager limits and the memory. */
size_t torus_inline_capacity(const torus_coll_spec_t *spec, const torus_settings_t *settings,
                             bool is_tree);

/* A message this small is mostly headers, and a credit for it would cost as much again. */
#define TORUS_MIN_PACED ((size_t) 256)

/* All pairs of an Alltoallv can send this much at once without overflowing a port. */
size_t torus_unpaced_limit(const torus_coll_spec_t *spec);

/* Less than this on the busiest link overflows hardly any buffer, and shows no rate. */
#define TORUS_MIN_LEARNT_LOAD (32.0 * 1024)

/* The load on the busiest link for each byte of a call's size, or 0 if its calls do not learn. */
double torus_learning_load(const torus_settings_t *settings, torus_collective_t collective,
                           const torus_placement_t *placement);

/* Of the messages of an Alltoallv that are to be scheduled. */
typedef struct {
    uint64_t count;
    uint64_t bytes;
    uint64_t largest;
} torus_traffic_t;

/* Whether all ranks may hold a list of these messages. */
bool torus_traffic_can_be_listed(const torus_traffic_t *traffic, int32_t ranks);

/*
 * Whether to gather that list and pack it into phases. The other way needs no list, but gives every
 * pair the turns of the largest message. `runs` is how often the list is expected to serve.
 */
bool torus_listing_pays(const torus_coll_spec_t *spec, const torus_traffic_t *traffic, double runs);

#endif
