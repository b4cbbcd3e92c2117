/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Chooses the interfaces that have a cable, and describes them as a record does. */

#ifndef TORUS_COLLECT_PORTS_H
#define TORUS_COLLECT_PORTS_H

#include "collect/devices.h"
#include "collect/lldp.h"

typedef struct {
    bool is_switch;
    const char **names; /* only these interfaces, or the ports beneath them */
    int name_count;     /* 0 for every port */
} torus_choice_t;

/* Appends this machine's ports to a JSON array. */
torus_status_t torus_ports_local(const torus_devices_t *devices, const torus_lldp_t *lldp,
                                 const torus_choice_t *choice, json_t *ports, torus_error_t *error);

/* The same for a machine of which only lldpcli's output is known. */
torus_status_t torus_ports_remote(const torus_lldp_t *lldp, const torus_choice_t *choice,
                                  json_t *ports, torus_error_t *error);

#endif
