/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Does ahead of time what a team's first small calls would have to: it fills in the table, and
 * makes the flat plans that serve all sizes. No choice changes, so each rank decides alone.
 */

#ifndef TORUS_WARM_UP_H
#define TORUS_WARM_UP_H

#include "runtime/team.h"

/* It never communicates, and leaves to the calls whatever fails. No call may be using the team. */
void torus_warm_up(torus_team_t *team);

#endif
