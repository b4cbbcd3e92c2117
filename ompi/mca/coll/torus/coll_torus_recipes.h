/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Where rules or learning overrule the estimates. All ranks come to the same recipe. */

#ifndef MCA_COLL_TORUS_RECIPES_H
#define MCA_COLL_TORUS_RECIPES_H

#include "coll_torus_call.h"

/*
 * Sets the job's algorithm, window and segment, or returns false if a blocking call is to be handed
 * on. While such a call is learning, this waits for all ranks, and sets call->trial.
 */
bool torus_recipe_choose(torus_call_t *call);

/* The same for the large messages of an alltoallv, once the ranks know their sum. */
void torus_recipe_choose_window(torus_call_t *call, torus_job_t *job, size_t total);

#endif
