/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the runtime's tests share: all ranks of a communicator, hosted by the simulator. */

#ifndef TORUS_TEST_COMMUNICATOR_H
#define TORUS_TEST_COMMUNICATOR_H

#include "../schedule/buffers.h"
#include "plan/simulator/simulator.h"
#include "runtime/dispatch.h"

#define KIB ((size_t) 1024)

/* The second start leaves out what the first has settled, and later ones inherit its state. */
#define STARTS 4

/* Eight hosts, n0 to n7. */
#define PLAIN_FILE                                                                                 \
    "SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\nSwitchName=top Switches=a,b"
#define FULL_FILE PLAIN_FILE " HostLink=100Mbps Buffer=64KiB"

/* Each rank's team. It borrows the scenario's placement and grid. */
typedef struct {
    torus_settings_t settings;
    const torus_placement_t *placement;
    torus_team_t teams[MAX_RANKS];
} group_t;

typedef struct {
    torus_simulator_t simulator;
    random_t random;
    torus_comm_t comms[MAX_RANKS];
    torus_operation_t operations[MAX_RANKS];
    bool flattens; /* each call leaves a flat plan */
    /* Of the last call. */
    torus_status_t statuses[MAX_RANKS];
    const torus_algorithm_t *algorithm; /* rank 0's; NULL if it fell back or nothing ran */
} communicator_t;

/* Settings under which torus takes every call. */
torus_settings_t torus_test_settings(void);

void torus_group_open(group_t *group, const scenario_t *scenario, torus_settings_t settings);
void torus_group_close(group_t *group);

/* Eager messages are buffered, and the order is random. */
communicator_t *torus_communicator_create(group_t *group, int32_t seed);
void torus_communicator_free(communicator_t *communicator);

/* The collective that MPI has for this spec. */
torus_collective_t torus_collective_of(const torus_coll_spec_t *spec);

/*
 * Runs one call on all ranks, a persistent one STARTS times, with some blocks staged as a derived
 * type's would be. Fails the test if a rank hangs. Returns false if the call is for the fallback.
 */
bool torus_communicator_call(communicator_t *communicator, buffers_t *buffers,
                             torus_collective_t collective, torus_form_t form);

/* The same on fresh data, for a call that must succeed. Checks every byte. */
void torus_communicator_check(communicator_t *communicator, const scenario_t *scenario,
                              torus_form_t form);

/* Makes the scenario an Alltoallv in which one pair in `odds` has `large` bytes, and others
 * `small`. */
void torus_scenario_exchange(scenario_t *scenario, size_t small, size_t large, int32_t odds);

/* Each file's tests. */
void torus_test_add_chunks(TCase *tests);
void torus_test_add_collectives(TCase *tests);
void torus_test_add_combining(TCase *tests);
void torus_test_add_learning(TCase *tests);
void torus_test_add_plans(TCase *tests);
void torus_test_add_stand_ins(TCase *tests);
void torus_test_add_table(TCase *tests);
void torus_test_add_warm_up(TCase *tests);

#endif
