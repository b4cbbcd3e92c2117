/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * What a component needs only because it is built apart from the Open MPI that loads it. The
 * component calls these first; inside Open MPI's tree they do nothing.
 */

#ifndef TORUS_LOADING_H
#define TORUS_LOADING_H

#include "coll_torus_compat.h"

#if TORUS_IN_TREE

static inline int torus_loading_register(const mca_base_component_t *component)
{
    (void) component;
    return OMPI_SUCCESS;
}

static inline bool torus_is_foreign(void)
{
    return false;
}

static inline void torus_loading_open(void)
{
}

#else

/* Checks the running Open MPI, and prints one line if it is another. Returns an Open MPI status. */
int torus_loading_register(const mca_base_component_t *component);

/* If so, the component stays in the list, which may name it, but must do nothing. */
bool torus_is_foreign(void);

/*
 * Adds libnbc to the coll components if an include list left it out. Only libnbc has Iscan, the
 * non-blocking neighbour collectives and the like, and MPI_Init fails without them. Call it from
 * the component's open function: any earlier, and the list would filter it out again.
 */
void torus_loading_open(void);

#endif

#endif
