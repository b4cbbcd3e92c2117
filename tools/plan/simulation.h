/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Runs all ranks' schedules over simulated wires. Every rank starts at time 0, computes in no time
 * and hands whole segments to its network card, as an eager send does.
 */

#ifndef TORUS_PLAN_SIMULATION_H
#define TORUS_PLAN_SIMULATION_H

#include "plan/history.h"
#include "schedule/schedule.h"

/* schedules is by rank. TORUS_ERR_SCHEDULE means that they do not finish. */
torus_status_t torus_simulate(const torus_placement_t *placement,
                              torus_schedule_t *const *schedules, torus_history_t *history,
                              torus_error_t *error);

#endif
