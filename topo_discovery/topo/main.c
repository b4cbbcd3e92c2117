/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* torus-topo: hands the arguments to a subcommand. */

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "collect/command.h"
#include "discover/command.h"
#include "topo/commands.h"
#include "topo/text.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *purpose;
} commands[] = {
    {"show", torus_show_command, "print a topology as a tree, or in another format"},
    {"check", torus_check_command, "say what is wrong or suspicious in a topology"},
    {"diff", torus_diff_command, "list the hosts and links that differ between two topologies"},
    {"convert", torus_convert_command, "make a topology file from YAML, paths, AWS JSON or DOT"},
    {"collect", torus_collect_command, "record this machine's interfaces and neighbours"},
    {"discover", torus_discover_command, "make a topology file from records and from SNMP"},
};

#define COMMAND_COUNT (sizeof(commands) / sizeof(commands[0]))

static void print_usage(FILE *stream)
{
    fputs("usage: torus-topo COMMAND [OPTION...] [FILE...]\n"
          "Makes, shows and checks the topology files that torus reads.\n\n",
          stream);
    for (size_t i = 0; i < COMMAND_COUNT; ++i) {
        fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].purpose);
    }
    fputs("\ntorus-topo COMMAND --help lists a command's options; --version prints the version.\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    if (0 == strcmp(argv[0], "--help") || 0 == strcmp(argv[0], "-h")) {
        print_usage(stdout);
        return 0;
    }
    if (0 == strcmp(argv[0], "--version")) {
        puts("torus-topo " PACKAGE_VERSION);
        return 0;
    }
    for (size_t i = 0; i < COMMAND_COUNT; ++i) {
        if (0 == strcmp(argv[0], commands[i].name)) {
            return commands[i].run(argc, argv);
        }
    }
    torus_say(stderr, "torus-topo: unknown command \"%.80s\"", argv[0]);
    print_usage(stderr);
    return 2;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return 2;
    }
    const int status = dispatch(argc - 1, argv + 1);

    /* Part of a topology file is often a valid one, so a full disk must not pass unnoticed. */
    if (0 != fflush(stdout) || ferror(stdout)) {
        fprintf(stderr, "torus-topo: cannot write the output: %s\n", strerror(errno));
        return 1;
    }
    return status;
}
