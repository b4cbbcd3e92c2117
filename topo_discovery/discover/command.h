/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The entry point of torus-topo discover, which makes a topology file from records and SNMP. */

#ifndef TORUS_DISCOVER_COMMAND_H
#define TORUS_DISCOVER_COMMAND_H

/* torus-topo discover, with the subcommand's name in argv[0]. Returns the exit status. */
int torus_discover_command(int argc, char **argv);

#endif
