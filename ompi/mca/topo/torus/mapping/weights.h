/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reads topo_torus_weights, the relative traffic along each dimension of a grid. */

#ifndef TORUS_WEIGHTS_H
#define TORUS_WEIGHTS_H

#include <stdbool.h>

#define TORUS_MAX_WEIGHT 1000000000

/*
 * Reads a list such as "4,0.5", in any locale. The weights are all 1 if the text is NULL or empty,
 * if it lists other than ndims numbers, or if it is no such list; only the last returns false.
 */
bool torus_weights_read(const char *text, int ndims, double *weights);

#endif
