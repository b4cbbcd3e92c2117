/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The entry point of torus-topo collect, which describes this machine's cables. */

#ifndef TORUS_COLLECT_COMMAND_H
#define TORUS_COLLECT_COMMAND_H

/* torus-topo collect, with the subcommand's name in argv[0]. Returns the exit status. */
int torus_collect_command(int argc, char **argv);

#endif
