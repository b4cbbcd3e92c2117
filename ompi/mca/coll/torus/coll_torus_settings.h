/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The MCA parameters. */

#ifndef MCA_COLL_TORUS_SETTINGS_H
#define MCA_COLL_TORUS_SETTINGS_H

#include "coll_torus_compat.h"

#include "coll_torus_collectives.h"

enum {
    TORUS_LEARN_OFF,
    TORUS_LEARN_ON,
    TORUS_LEARN_AUTO
};

/* What shapes a call, and so must be the same on all ranks. */
typedef struct {
    int priority;
    bool force;
    bool multicast;
    int learn;
    size_t window;
    size_t segment;
    size_t scratch;
    int choices[TORUS_COLLECTIVE_COUNT];
    bool tuned_is_forced[TORUS_COLLECTIVE_COUNT];
} torus_settings_t;

typedef struct {
    torus_settings_t shared;
    char *topology;
    char *rules;
    int verbose;
    bool stats;
    bool strict;
    bool libnbc;
} torus_parameters_t;

extern torus_parameters_t torus_parameters;

int torus_parameters_register(const mca_base_component_t *component);

/* Looks up other components' parameters, once all have registered theirs. */
void torus_parameters_open(void);

/* MPI_T can change the settings in a running job, so a communicator keeps a copy. */
void torus_settings_read(torus_settings_t *settings);

/* Those that are not at their defaults, as "NAME=VALUE ...". The caller frees it. */
char *torus_settings_describe(const torus_settings_t *settings);

#endif
