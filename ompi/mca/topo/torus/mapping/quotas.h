/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Which ranks a grid takes. A node's quota is the number of cells under it. */

#ifndef TORUS_QUOTAS_H
#define TORUS_QUOTAS_H

#include "mapping/lattice.h"

/* From packing the cells under few links to spreading them over many, since either can win. */
#define TORUS_QUOTA_RULES 10

/* Fills quota, by node. A host's cells take its first positions. False if memory runs out. */
bool torus_set_quotas(const torus_lattice_t *lattice, int rule, int32_t *quota);

#endif
