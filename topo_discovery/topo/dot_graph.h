/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reads DOT with cgraph, within limits. */

#ifndef TORUS_TOPO_DOT_GRAPH_H
#define TORUS_TOPO_DOT_GRAPH_H

#include <cgraph.h>

#include "topo/input.h"

/*
 * The one graph of a file, which the caller closes; or NULL, with the cause on stderr. Since
 * cgraph cannot be stopped, a file past a limit ends the program, with a message and status 1.
 */
Agraph_t *torus_load_dot(const torus_input_t *input);

#endif
