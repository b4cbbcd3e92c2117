/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MCA_COLL_TORUS_LIBNBC_H
#define MCA_COLL_TORUS_LIBNBC_H

/*
 * Adds libnbc to the coll components if an include list left it out. Only libnbc has Iscan, the
 * non-blocking neighbour collectives and the like, and MPI_Init fails without them. Call it from
 * the component's open function: any earlier, and the list would filter it out again.
 */
void torus_libnbc_load(void);

#endif
