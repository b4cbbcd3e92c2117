/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Which calls torus takes. Only what is the same on all ranks may go into these decisions. */

#ifndef MCA_COLL_TORUS_POLICY_H
#define MCA_COLL_TORUS_POLICY_H

#include "coll_torus_module.h"

/* It is not `known` if memory ran out. */
torus_policy_t torus_policy_decide(const torus_module_t *module, torus_collective_t collective);

/* The seconds that the best algorithm takes for blocks of this size. */
double torus_policy_estimate(const torus_module_t *module, torus_pattern_t pattern, size_t bytes);

#endif
