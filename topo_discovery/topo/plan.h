/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A cabling plan says what is plugged into what, but not which way is up:
 *
 *     from_dot.c     DOT                 -> devices and cables
 *     plan_roles.c   devices and cables  -> which are hosts, switches, or neither
 *     plan_levels.c  switches and cables -> how far each is from the top
 *     plan.c         all that            -> a topology file
 */

#ifndef TORUS_TOPO_PLAN_H
#define TORUS_TOPO_PLAN_H

#include "common/wiring.h"
#include "topo/convert.h"

typedef enum {
    TORUS_ROLE_UNKNOWN,
    TORUS_ROLE_HOST,
    TORUS_ROLE_SWITCH,
    TORUS_ROLE_IGNORED
} torus_device_role_t;

/* The texts belong to whoever made the plan, and are empty where it has none. */
typedef struct {
    const char *name;
    const char *function;
    torus_device_role_t role;
    bool is_root;
    int32_t depth;          /* of a switch: 0 at the top; TORUS_NONE if it leads to no host */
    torus_members_t cables; /* those still in use, once the roles are known */
} torus_planned_device_t;

typedef struct {
    int32_t ends[2];
    const char *ports[2];
    int32_t count; /* parallel ones; 0 once it is left out */
    double rate;   /* of each; 0 if not given */
} torus_cable_t;

/* Things of one kind that were left out or guessed, for one warning. All zero is none. */
typedef struct {
    int32_t count;
    char first[200];
} torus_role_tally_t;

typedef struct {
    const torus_conversion_t *conversion;
    torus_planned_device_t *devices;
    int32_t device_count;
    torus_cable_t *cables;
    int32_t cable_count;
    torus_role_tally_t guessed_hosts;
    torus_role_tally_t guessed_switches;
    torus_role_tally_t guessed_roots;
    torus_role_tally_t management;
} torus_plan_t;

void torus_tally(torus_role_tally_t *tally, const char *name);

static inline int32_t torus_other_end(const torus_cable_t *cable, int32_t device)
{
    return cable->ends[cable->ends[0] == device ? 1 : 0];
}

/* The device at the other end of a device's cable. */
static inline int32_t torus_neighbour(const torus_plan_t *plan, int32_t device, int32_t index)
{
    return torus_other_end(&plan->cables[plan->devices[device].cables.items[index]], device);
}

/* These return false when they have printed an error. */
bool torus_plan_roles(torus_plan_t *plan);
bool torus_plan_levels(torus_plan_t *plan);
bool torus_plan_print(torus_plan_t *plan);

void torus_plan_clear(torus_plan_t *plan);

#endif
