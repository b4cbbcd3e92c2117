/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One communicator's state. */

#ifndef MCA_COLL_TORUS_MODULE_H
#define MCA_COLL_TORUS_MODULE_H

#include "coll_torus_compat.h"

#include <stdatomic.h>

#include "coll_torus_lessons.h"
#include "coll_torus_multicast_group.h"
#include "coll_torus_patterns.h"
#include "coll_torus_plans.h"
#include "coll_torus_settings.h"
#include "tuning/rules.h"

/* What the component below had in one slot of the communicator. */
typedef struct {
    void (*entry)(void);
    mca_coll_base_module_t *module;
} torus_slot_t;

typedef enum {
    TORUS_MULTICAST_NEVER,
    TORUS_MULTICAST_IF_QUICKER,
    TORUS_MULTICAST_ALWAYS
} torus_multicast_use_t;

/* How one collective is run on a communicator, worked out at its first call. */
typedef struct {
    bool known;
    size_t hand_on[TORUS_FORM_COUNT]; /* calls of up to this many bytes; SIZE_MAX for all */
    const torus_algorithm_t *forced;
    const torus_rule_t *rules; /* NULL if there are none */
    int32_t rule_count;
    size_t learns_from;              /* calls of this many bytes; SIZE_MAX for none */
    bool may_hand_on;                /* if rules or learning say so */
    size_t stock_wins;               /* the estimates say so, up to this many bytes */
    torus_multicast_use_t multicast; /* by blocking calls */
    size_t small_message; /* alltoallv sends messages up to this size without agreement */
    bool shares_sizes;    /* the root of a gatherv or scatterv first tells all ranks the sizes */
} torus_policy_t;

/* What only a communicator that torus serves needs. */
typedef struct {
    torus_placement_t *placement;
    torus_grid_t *grid; /* NULL unless the communicator is Cartesian */
    int32_t siblings;   /* the other sub-grids of the grid that it was cut from */
    bool is_settled;    /* the placement and the grid are final */
    torus_plans_t plans;
    torus_patterns_t patterns;
    torus_lessons_t lessons;
    const torus_rules_t *rules; /* NULL unless all ranks have the same */
    torus_multicast_t multicast;
    atomic_uint unconfirmed[]; /* by rank: what it may still hold of our messages, unmatched */
} torus_team_t;

typedef struct {
    mca_coll_base_module_t super;
    ompi_communicator_t *comm;
    /* Calls of 1 to this many bytes go to the component below without another look. */
    size_t shortcut[TORUS_FORM_COUNT][TORUS_COLLECTIVE_COUNT];
    torus_slot_t below[TORUS_FORM_COUNT][TORUS_COLLECTIVE_COUNT];
    /* Where han is below, what is below han; and how many blocking calls are down there. */
    torus_slot_t below_han[TORUS_COLLECTIVE_COUNT];
    uint8_t depth[TORUS_COLLECTIVE_COUNT];
    const mca_coll_base_module_t *basic;
    torus_settings_t settings;

    opal_mutex_t lock; /* over what follows, which is made at first use */
    bool surveyed;
    bool is_needless;   /* torus could serve it, but has nothing to gain */
    torus_team_t *team; /* NULL if all calls are handed on */
    torus_policy_t policies[TORUS_COLLECTIVE_COUNT];
} torus_module_t;

mca_coll_base_module_t *torus_module_query(ompi_communicator_t *comm, int *priority);

/* Never communicates. Every rank gets the same policy, or NULL if memory ran out. */
const torus_policy_t *torus_module_policy(torus_module_t *module, torus_collective_t collective);

/* A task on the module's placement, with the user's overrides. */
static inline torus_task_t torus_module_task(const torus_module_t *module, torus_pattern_t pattern,
                                             size_t bytes)
{
    return (torus_task_t){.placement = module->team->placement,
                          .pattern = pattern,
                          .bytes = bytes,
                          .grid = module->team->grid,
                          .element = 1,
                          .window = module->settings.window,
                          .segment = module->settings.segment};
}

#endif
