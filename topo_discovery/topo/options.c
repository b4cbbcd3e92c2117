/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topo/options.h"

#include <getopt.h>

#include "topo/text.h"

enum {
    HELP_OPTION = 'h',
    VERSION_OPTION = 256,
    FIRST_OPTION
};

int torus_wrong_usage(const char *command, const char *cause, const char *argument)
{
    if (NULL == argument) {
        torus_say(stderr, "torus-topo %s: %s", command, cause);
    } else {
        torus_say(stderr, "torus-topo %s: \"%.80s\": %s", command, argument, cause);
    }
    fprintf(stderr, "For its usage, run torus-topo %s --help.\n", command);
    return 2;
}

static int take_option(int code, char **argv, const torus_syntax_t *syntax)
{
    if (HELP_OPTION == code || VERSION_OPTION == code) {
        fputs(HELP_OPTION == code ? syntax->help : "torus-topo " PACKAGE_VERSION "\n", stdout);
        return 0;
    }
    if (':' == code) {
        return torus_wrong_usage(argv[0], "the option needs a value", argv[optind - 1]);
    }
    if (code < FIRST_OPTION) {
        const char letter[] = {'-', (char) optopt, '\0'};
        const bool is_short = 0 != optopt && optopt < VERSION_OPTION;

        return torus_wrong_usage(argv[0], "unknown option", is_short ? letter : argv[optind - 1]);
    }
    const torus_option_t *option = &syntax->options[code - FIRST_OPTION];

    if (NULL != option->flag) {
        *option->flag = true;
    } else if (NULL != *option->value) {
        return torus_wrong_usage(argv[0], "the option is given twice", option->name);
    } else {
        *option->value = optarg;
    }
    return TORUS_GO_ON;
}

int torus_parse_options(int argc, char **argv, const torus_syntax_t *syntax)
{
    struct option table[TORUS_MAX_OPTIONS + 3] = {{"help", no_argument, NULL, HELP_OPTION},
                                                  {"version", no_argument, NULL, VERSION_OPTION}};

    for (int i = 0; NULL != syntax->options[i].name; ++i) {
        const torus_option_t *option = &syntax->options[i];
        const int argument = NULL == option->flag ? required_argument : no_argument;

        table[i + 2] = (struct option){option->name, argument, NULL, FIRST_OPTION + i};
    }
    for (int code = 0; - 1 != (code = getopt_long(argc, argv, ":h", table, NULL));) {
        const int status = take_option(code, argv, syntax);

        if (TORUS_GO_ON != status) {
            return status;
        }
    }
    if (argc - optind < syntax->fewest_files) {
        return torus_wrong_usage(argv[0], "a file is missing", NULL);
    }
    if (argc - optind > syntax->max_files) {
        return torus_wrong_usage(argv[0], "one file too many", argv[optind + syntax->max_files]);
    }
    return TORUS_GO_ON;
}
