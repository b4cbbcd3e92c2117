/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The picture that torus-partition --svg writes. */

#ifndef TORUS_PARTITION_PICTURE_H
#define TORUS_PARTITION_PICTURE_H

#include <stdio.h>

#include "grids/partition.h"

/* As SVG: the rectangles over the mask, and the cost of each first cut. False if memory ran out. */
bool torus_partition_draw(FILE *out, const torus_costs_t *costs,
                          const torus_partition_t *partition);

#endif
