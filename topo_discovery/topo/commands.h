/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* torus-topo's subcommands. Each takes its name in argv[0], and returns the exit status. */

#ifndef TORUS_TOPO_COMMANDS_H
#define TORUS_TOPO_COMMANDS_H

int torus_show_command(int argc, char **argv);
int torus_check_command(int argc, char **argv);
int torus_diff_command(int argc, char **argv);
int torus_convert_command(int argc, char **argv);

#endif
