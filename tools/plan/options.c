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

/* In the table's order. Above every character, so optopt tells a long option from a short one. */
enum {
    TOPOLOGY = 256,
    RULES,
    BYTES,
    HOSTS,
    RANKS_PER_HOST,
    ROOT,
    ALGORITHM,
    WINDOW,
    SEGMENT,
    ORDERED,
    UNCUT,
    RANK,
    STEPS,
    PHASES,
    VERIFY,
    SVG,
    CSV,
    TABLE,
    HELP,
    SHOW_VERSION
};

static const struct option known[] = {
    {"topology", required_argument, NULL, TOPOLOGY},
    {"rules", required_argument, NULL, RULES},
    {"bytes", required_argument, NULL, BYTES},
    {"hosts", required_argument, NULL, HOSTS},
    {"ranks-per-host", required_argument, NULL, RANKS_PER_HOST},
    {"root", required_argument, NULL, ROOT},
    {"algorithm", required_argument, NULL, ALGORITHM},
    {"window", required_argument, NULL, WINDOW},
    {"segment", required_argument, NULL, SEGMENT},
    {"ordered", no_argument, NULL, ORDERED},
    {"uncut", no_argument, NULL, UNCUT},
    {"rank", required_argument, NULL, RANK},
    {"steps", no_argument, NULL, STEPS},
    {"phases", no_argument, NULL, PHASES},
    {"verify", no_argument, NULL, VERIFY},
    {"svg", required_argument, NULL, SVG},
    {"csv", no_argument, NULL, CSV},
    {"table", no_argument, NULL, TABLE},
    {"help", no_argument, NULL, HELP},
    {"version", no_argument, NULL, SHOW_VERSION},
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
          "  --rules FILE        as coll_torus_rules\n"
          "  --window N          as coll_torus_window\n"
          "  --segment N         as coll_torus_segment\n"
          "  --ordered           a reduction keeps rank order and its one tree\n"
          "  --uncut             a reduction combines only whole blocks\n"
          "  --phases            list the messages of each phase\n"
          "  --rank R            build only this rank's schedule; give its time and memory\n"
          "  --steps             with --rank, list the schedule\n"
          "  --verify            prove the plan\n"
          "  --svg FILE          simulate the plan, and draw the links' loads over time\n"
          "  --csv               print only the estimates, as CSV\n"
          "  --table             print only the choice for each range of sizes\n"
          "  --help, --version\n",
          stdout);
}

static torus_status_t read_text(const parser_t *parser, const char *name, const char **text)
{
    *text = optarg;
    return '\0' == optarg[0] ? torus_fail(parser->error, TORUS_ERR_INPUT, "--%s is empty", name)
                             : TORUS_OK;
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

    options->ordered |= ORDERED == option->val;
    options->uncut |= UNCUT == option->val;
    options->phases |= PHASES == option->val;
    options->steps |= STEPS == option->val;
    options->verify |= VERIFY == option->val;
    options->csv |= CSV == option->val;
    options->table |= TABLE == option->val;
    options->help |= HELP == option->val;
    options->version |= SHOW_VERSION == option->val;
    switch (option->val) {
    case TOPOLOGY:
        return read_text(parser, option->name, &options->topology);
    case RULES:
        return read_text(parser, option->name, &options->rules);
    case HOSTS:
        return read_text(parser, option->name, &options->hosts);
    case SVG:
        return read_text(parser, option->name, &options->svg);
    case ALGORITHM:
        parser->algorithm = optarg;
        return TORUS_OK;
    case BYTES:
        parser->has_bytes = true;
        return read_size(parser, option->name, &options->bytes);
    case WINDOW:
        return read_size(parser, option->name, &options->settings.window);
    case SEGMENT:
        return read_size(parser, option->name, &options->settings.segment);
    case RANKS_PER_HOST:
        return read_count(parser, option->name, 1, &options->ranks_per_host);
    case ROOT:
        return read_count(parser, option->name, 0, &options->root);
    case RANK:
        return read_count(parser, option->name, 0, &options->rank);
    default:
        return TORUS_OK;
    }
}

/* Blocks are equal here, which leaves nothing of the v and w forms to show. */
static torus_status_t read_op(const parser_t *parser, const char *name)
{
    for (torus_collective_t i = 0; i < TORUS_COLLECTIVE_COUNT; ++i) {
        if (0 == strcmp(name, torus_collectives[i].name)
            && (!torus_collectives[i].varies || TORUS_COLL_reduce_scatter == i)) {
            parser->options->op = name;
            parser->options->collective = i;
            parser->options->pattern = torus_collectives[i].pattern;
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
        options->settings.choices[options->collective] = torus_choice_of(options->algorithm);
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
    if (TORUS_BARRIER != options->pattern && 0 == options->bytes && !options->table) {
        return parser->has_bytes ? "--bytes must be at least 1" : "--bytes is missing";
    }
    if ((options->ordered || options->uncut) && !torus_pattern_reduces(options->pattern)) {
        return "--ordered and --uncut need a reduction";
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
    if (options->table && (one_rank || all_ranks || options->phases || options->csv)) {
        return "--table excludes --csv, --rank, --phases, --verify and --svg";
    }
    return NULL;
}

static torus_status_t refuse_option(int key, const char *word, torus_error_t *error)
{
    if (':' == key) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s needs a value", word);
    }
    if (0 == optopt) {
        return torus_fail(error, TORUS_ERR_INPUT, "unknown or ambiguous option %s", word);
    }
    return optopt < TOPOLOGY ? torus_fail(error, TORUS_ERR_INPUT, "unknown option -%c", optopt)
                             : torus_fail(error, TORUS_ERR_INPUT, "--%s takes no value",
                                          known[optopt - TOPOLOGY].name);
}

torus_status_t torus_plan_parse(int argc, char **argv, torus_plan_options_t *options,
                                torus_error_t *error)
{
    parser_t parser = {.options = options, .error = error};
    int key = 0;

    *options = (torus_plan_options_t){
        .settings = torus_default_settings(), .ranks_per_host = 1, .rank = TORUS_NONE};
    while (-1 != (key = getopt_long(argc, argv, ":", known, NULL))) {
        if (':' == key || '?' == key) {
            return refuse_option(key, argv[optind - 1], error);
        }
        if (TORUS_OK != read_option(&parser, &known[key - TOPOLOGY])) {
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
