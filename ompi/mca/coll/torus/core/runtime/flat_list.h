/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Turns a schedule, whose steps go as they become ready, into a list of steps in a fixed order. */

#ifndef TORUS_FLAT_LIST_H
#define TORUS_FLAT_LIST_H

#include "runtime/flat_plans.h"

int32_t torus_count_steps(const torus_schedule_t *schedule, torus_step_kind_t kind);

/* The schedule may be NULL. */
bool torus_flat_can_list(const torus_schedule_t *schedule, bool has_slots);

/*
 * Writes the plan's steps, with places and lengths in units of so many bytes. It needs room for one
 * a step, one more a receive, and the end. Returns false if something is not whole units.
 */
bool torus_flat_list(torus_flat_plan_t *plan, const torus_schedule_t *schedule,
                     const torus_coll_spec_t *spec, size_t unit);

#endif
