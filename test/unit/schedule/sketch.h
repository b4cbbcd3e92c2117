/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Schedules that a test writes or alters itself, with none of the builder's safeguards. */

#ifndef TORUS_TEST_SKETCH_H
#define TORUS_TEST_SKETCH_H

#include "scenario.h"

/* Gives each rank an empty schedule, or a copy of the one that was planned for it. */
void torus_sketch_begin(scenario_t *scenario);

/* Destroys the scenario too. */
void torus_sketch_destroy(scenario_t *scenario);

/* Copies any data of the step, and returns its index. */
int32_t torus_sketch_step(torus_schedule_t *schedule, torus_step_t step);

void torus_sketch_edge(torus_schedule_t *schedule, int32_t step, torus_edge_t edge);

/* Leaves a step that does nothing, so that indices and edges stay as they are. */
void torus_sketch_drop(torus_step_t *step);

/* Derives every rank's waiters from its edges and credit waits. */
void torus_sketch_wire(scenario_t *scenario);

#endif
