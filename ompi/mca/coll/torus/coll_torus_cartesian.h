/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What a communicator's Cartesian topology means for its collectives. Nothing here communicates. */

#ifndef MCA_COLL_TORUS_CARTESIAN_H
#define MCA_COLL_TORUS_CARTESIAN_H

#include "coll_torus_grids.h"

#include "topology/grid.h"

/*
 * This process's topo_torus_ settings, or "" if it lacks that component, for its record. The caller
 * frees them. NULL if memory ran out.
 */
char *torus_cartesian_settings(void);

/* The component's place(), for topo/torus. */
int torus_cartesian_place(ompi_group_t *group, torus_placement_t **placement, const char **reason);

/*
 * Shares the placement's links with the communicator's siblings, counts those, and makes *grid,
 * which stays NULL unless it is Cartesian. Open MPI attaches the topology only after it has enabled
 * the modules.
 */
bool torus_cartesian_adopt(ompi_communicator_t *comm, torus_placement_t *placement,
                           torus_grid_t **grid, int32_t *siblings);

/* Whether it is a grid with a dimension in which a rank's two neighbours are one. */
bool torus_cartesian_has_twins(ompi_communicator_t *comm);

#endif
