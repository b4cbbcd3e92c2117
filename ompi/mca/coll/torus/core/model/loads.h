/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The load that a collective puts on each link under any algorithm: a lower bound on its time. */

#ifndef TORUS_LOADS_H
#define TORUS_LOADS_H

#include "model/network.h"

/* The bytes that must cross a link. For allreduce on H hosts, that counts 2(1 - 1/H) vectors on
 * a host's link and one on an uplink. */
double torus_link_load(const torus_coll_spec_t *spec, int32_t link);

/* The seconds that the busiest link needs. Stores that link, or TORUS_NONE, if asked. */
double torus_link_bound(const torus_coll_spec_t *spec, int32_t *bottleneck);

/* The most bytes that a paced schedule has under way over a link. */
size_t torus_link_window(const torus_coll_spec_t *spec, int32_t link);

#endif
