/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The subcommand alone, since torus-topo is built after this folder. */

#include "collect/command.h"

int main(int argc, char **argv)
{
    return torus_collect_command(argc, argv);
}
