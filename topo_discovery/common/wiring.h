/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Switches and hosts as a tool finds them, on their way to becoming a topology file. */

#ifndef TORUS_WIRING_H
#define TORUS_WIRING_H

#include <stdio.h>

#include "base/names.h"
#include "topology/tree.h"

/* Numbers of switches, or of hosts. */
typedef struct {
    int32_t *items;
    int32_t count;
} torus_members_t;

typedef struct {
    torus_switch_t figures; /* the rates, the cables, the latency and the buffer; 0 is not given */
    torus_members_t hosts;
    torus_members_t children;
} torus_wired_switch_t;

/* All zero is empty. A switch may have several parents, and there may be several roots. */
typedef struct {
    torus_names_t switch_names; /* numbered as the switches are */
    torus_wired_switch_t *switches;
    torus_names_t host_names;
} torus_wiring_t;

/* Finds or adds a switch, and returns its number. Any text will do as its name. */
int32_t torus_wiring_switch(torus_wiring_t *wiring, const char *name);

/* Linking a pair again changes nothing. */
void torus_wiring_link(torus_wiring_t *wiring, int32_t parent, int32_t child);

/*
 * Refuses a name that a topology file cannot hold, a host that is on another switch already, and
 * one host too many. The error gives the cause alone.
 */
torus_status_t torus_wiring_host(torus_wiring_t *wiring, int32_t leaf, const char *name,
                                 torus_error_t *error);

/* Adds all of a tree to an empty wiring. */
void torus_wiring_add_tree(torus_wiring_t *wiring, const torus_tree_t *tree);

/*
 * Writes a topology file, or nothing if the reader would refuse it. A character that a switch's
 * name cannot hold becomes "_". The hosts of a switch that also has children go on a leaf of
 * their own, NAME-hosts, since the format has it so. The error gives the cause alone.
 */
torus_status_t torus_wiring_write(const torus_wiring_t *wiring, FILE *stream, torus_error_t *error);

void torus_wiring_clear(torus_wiring_t *wiring);

#endif
