/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The subcommand in a build that cannot write JSON. */

#include <stdio.h>

#include "collect/command.h"

int torus_collect_command(int argc, char **argv)
{
    (void) argc;
    fprintf(stderr, "torus-topo: %s needs Jansson: install libjansson-dev and build again\n",
            argv[0]);
    return 1;
}
