/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The picture that torus-plan --svg writes. */

#ifndef TORUS_PLAN_PICTURE_H
#define TORUS_PLAN_PICTURE_H

#include <stdio.h>

#include "plan/problem.h"
#include "plan/simulator/wires.h"

/* An SVG of every link's load over time. Its size does not grow with the tree's. */
torus_status_t torus_draw(FILE *out, const torus_problem_t *problem,
                          const torus_history_t *history);

#endif
