/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "plan/options.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "bench/text.h"

/* With the most ranks, a rank's blocks and its scratch memory still fit a size_t with ease. */
#define MAX_BYTES (UINT64_C(64) << 30)

static const struct {
    const char *name;
    torus_pattern_t pattern;
} ops[] = {
    {"alltoall", TORUS_ALLTOALL},
    {"allgather", TORUS_ALLGATHER},
    {"bcast", TORUS_BCAST},
    {"allreduce", TORUS_ALLREDUCE},
    {"reduce", TORUS_REDUCE},
    {"reduce_scatter", TORUS_REDUCE_SCATTER},
    {"reduce_scatter_block", TORUS_REDUCE_SCATTER},
    {"gather", TORUS_GATHER},
    {"scatter", TORUS_SCATTER},
    {"barrier", TORUS_BARRIER},
};

static const struct option known[] = {
    {"topology", required_argument, NULL, 't'},
    {"bytes", required_argument, NULL, 'b'},
    {"hosts", required_argument, NULL, 'H'},
    {"ranks-per-host", required_argument, NULL, 'n'},
    {"root", required_argument, NULL, 'o'},
    {"algorithm", required_argument, NULL, 'a'},
    {"window", required_argument, NULL, 'w'},
    {"segment", required_argument, NULL, 's'},
    {"rank", required_argument, NULL, 'r'},
    {"steps", no_argument, NULL, 'S'},
    {"phases", no_argument, NULL, 'p'},
    {"verify", no_argument, NULL, 'v'},
    {"svg", required_argument, NULL, 'g'},
    {"csv", no_argument, NULL, 'c'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {NULL, 0, NULL, 0},
};

typedef struct {
    torus_plan_options_t *options;
    torus_error_t *error;
    const char *algorithm;
    bool has_bytes;
} parser_t;

void torus_plan_print_help(void)
{
    fputs("usage: torus-plan OP --topology FILE --bytes N [OPTION]...\n"
          "\n"
          "Shows which algorithm torus takes for a call, and why. Needs no MPI job.\n"
          "OP is alltoall, allgather, bcast, allreduce, reduce, reduce_scatter(_block),\n"
          "gather, scatter or barrier. Sizes may end in K, M or G.\n"
          "\n"
          "  --topology FILE     the topology file\n"
          "  --bytes N           of a block, or of the vector of bcast, reduce and allreduce\n"
          "  --hosts LIST        the job's hosts in rank order, as in n[00-03],n08 (all)\n"
          "  --ranks-per-host N  (1)\n"
          "  --root RANK         (0)\n"
          "  --algorithm NAME    plan this one, whatever the estimates say\n"
          "  --window N          as coll_torus_window\n"
          "  --segment N         as coll_torus_segment\n"
          "  --phases            list the messages of each phase\n"
          "  --rank R            build only this rank's schedule; give its time and memory\n"
          "  --steps             with --rank, list the schedule\n"
          "  --verify            prove the plan\n"
          "  --svg FILE          simulate the plan, and draw the links' loads over time\n"
          "  --csv               print only the estimates, as CSV\n"
          "  --help, --version\n",
          stdout);
}

static torus_status_t read_size(const parser_t *parser, const char *name, size_t *size)
{
    uint64_t value = 0;

    if (!torus_parse_bytes(optarg, MAX_BYTES, &value)) {
        return torus_fail(parser->error, TORUS_ERR_INPUT,
                          "--%s takes a size such as 512 or 32K, up to 64G, not '%s'", name,
                          optarg);
    }
    *size = value;
    return TORUS_OK;
}

static torus_status_t read_count(const parser_t *parser, const char *name, int32_t least,
                                 int32_t *count)
{
    uint64_t value = 0;

    if (!torus_parse_count(optarg, TORUS_PLAN_MAX_RANKS, &value) || value < (uint64_t) least) {
        return torus_fail(parser->error, TORUS_ERR_INPUT,
                          "--%s takes a number from %d to %d, not '%s'", name, least,
                          TORUS_PLAN_MAX_RANKS, optarg);
    }
    *count = (int32_t) value;
    return TORUS_OK;
}

static torus_status_t read_option(parser_t *parser, const struct option *option)
{
    torus_plan_options_t *options = parser->options;

    options->phases |= 'p' == option->val;
    options->steps |= 'S' == option->val;
    options->verify |= 'v' == option->val;
    options->csv |= 'c' == option->val;
    options->help |= 'h' == option->val;
    options->version |= 'V' == option->val;
    switch (option->val) {
    case 't':
        options->topology = optarg;
        return TORUS_OK;
    case 'H':
        options->hosts = optarg;
        return TORUS_OK;
    case 'g':
        options->svg = optarg;
        return TORUS_OK;
    case 'a':
        parser->algorithm = optarg;
        return TORUS_OK;
    case 'b':
        parser->has_bytes = true;
        return read_size(parser, option->name, &options->bytes);
    case 'w':
        return read_size(parser, option->name, &options->window);
    case 's':
        return read_size(parser, option->name, &options->segment);
    case 'n':
        return read_count(parser, option->name, 1, &options->ranks_per_host);
    case 'o':
        return read_count(parser, option->name, 0, &options->root);
    case 'r':
        return read_count(parser, option->name, 0, &options->rank);
    default:
        return TORUS_OK;
    }
}

static torus_status_t read_op(const parser_t *parser, const char *name)
{
    for (size_t i = 0; i < sizeof(ops) / sizeof(ops[0]); ++i) {
        if (0 == strcmp(name, ops[i].name)) {
            parser->options->op = name;
            parser->options->pattern = ops[i].pattern;
            return TORUS_OK;
        }
    }
    return torus_fail(parser->error, TORUS_ERR_INPUT,
                      "cannot plan '%s': OP is alltoall, allgather, bcast, allreduce, reduce, "
                      "reduce_scatter, reduce_scatter_block, gather, scatter or barrier",
                      name);
}

static torus_status_t read_algorithm(const parser_t *parser)
{
    torus_plan_options_t *options = parser->options;
    torus_label_t names = {"auto"};

    if (NULL == parser->algorithm || 0 == strcmp(parser->algorithm, "auto")) {
        return TORUS_OK;
    }
    options->algorithm = torus_algorithm_find(options->pattern, parser->algorithm);
    if (NULL != options->algorithm) {
        return TORUS_OK;
    }
    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        if (options->pattern == torus_algorithms[i]->pattern) {
            names = torus_label("%s, %s", names.text, torus_algorithms[i]->name);
        }
    }
    return torus_fail(parser->error, TORUS_ERR_INPUT, "%s has no algorithm '%s', only %s",
                      options->op, parser->algorithm, names.text);
}

/* What is wrong with the options as a whole, or NULL. */
static const char *conflict(const parser_t *parser)
{
    const torus_plan_options_t *options = parser->options;
    const bool one_rank = TORUS_NONE != options->rank;
    const bool all_ranks = options->verify || NULL != options->svg;

    if (NULL == options->topology) {
        return "--topology is missing";
    }
    if (TORUS_BARRIER != options->pattern && 0 == options->bytes) {
        return parser->has_bytes ? "--bytes must be at least 1" : "--bytes is missing";
    }
    if (one_rank && all_ranks) {
        return "--verify and --svg need every rank's schedule, so they exclude --rank";
    }
    if (options->steps && !one_rank) {
        return "--steps needs --rank";
    }
    if (options->csv && (one_rank || all_ranks || options->phases)) {
        return "--csv excludes --rank, --phases, --verify and --svg";
    }
    return NULL;
}

torus_status_t torus_plan_parse(int argc, char **argv, torus_plan_options_t *options,
                                torus_error_t *error)
{
    parser_t parser = {.options = options, .error = error};

    *options = (torus_plan_options_t){.ranks_per_host = 1, .rank = TORUS_NONE};
    for (int index = 0, key; - 1 != (key = getopt_long(argc, argv, ":", known, &index));) {
        if (':' == key) {
            return torus_fail(error, TORUS_ERR_INPUT, "%s needs a value", argv[optind - 1]);
        }
        if ('?' == key) {
            return 0 == strncmp(argv[optind - 1], "--", 2)
                       ? torus_fail(error, TORUS_ERR_INPUT, "unknown option %s", argv[optind - 1])
                       : torus_fail(error, TORUS_ERR_INPUT, "unknown option -%c", optopt);
        }
        if (TORUS_OK != read_option(&parser, &known[index])) {
            return TORUS_ERR_INPUT;
        }
    }
    if (options->help || options->version) {
        return TORUS_OK;
    }
    if (optind + 1 != argc) {
        return torus_fail(error, TORUS_ERR_INPUT, "name one collective, such as alltoall");
    }
    if (TORUS_OK != read_op(&parser, argv[optind]) || TORUS_OK != read_algorithm(&parser)) {
        return TORUS_ERR_INPUT;
    }
    const char *cause = conflict(&parser);
    return NULL == cause ? TORUS_OK : torus_fail(error, TORUS_ERR_INPUT, "%s", cause);
}
