/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "options.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "select/rules.h"

#define MAX_BYTES (UINT64_C(1) << 30)
#define MAX_SETTLE_MS 60000
#define LAST_DIMENSION (-1)
#define DEFAULT_SIZES "4K,128K"

static const char *const default_calls[] = {"alltoall:4K,32K,128K", "allgather:128K", "bcast:2M"};
static const char *const default_tuned[] = {"barrier",   "bcast",     "reduce",
                                            "allreduce", "allgather", "alltoall",
                                            "gather",    "scatter",   "reduce_scatter_block"};

/* Above every character, so that optopt tells a long option from a short one. */
enum {
    CONTENDERS = 256,
    VARIANT,
    ITERATIONS,
    FIRST,
    LATER,
    WARMUP,
    LEARNING,
    SETTLE,
    ROOT,
    SEED,
    GRID,
    OPEN,
    ALONG,
    ALONE,
    TOPOLOGY,
    DROPS_COMMAND,
    CSV,
    TUNE,
    OUTPUT,
    HELP,
    SHOW_VERSION
};

static const struct option long_options[] = {
    {"contenders", required_argument, NULL, CONTENDERS},
    {"variant", required_argument, NULL, VARIANT},
    {"iterations", required_argument, NULL, ITERATIONS},
    {"first", required_argument, NULL, FIRST},
    {"later", required_argument, NULL, LATER},
    {"warmup", required_argument, NULL, WARMUP},
    {"learning", required_argument, NULL, LEARNING},
    {"settle", required_argument, NULL, SETTLE},
    {"root", required_argument, NULL, ROOT},
    {"seed", required_argument, NULL, SEED},
    {"grid", required_argument, NULL, GRID},
    {"open", no_argument, NULL, OPEN},
    {"along", required_argument, NULL, ALONG},
    {"alone", no_argument, NULL, ALONE},
    {"topology", required_argument, NULL, TOPOLOGY},
    {"drops-command", required_argument, NULL, DROPS_COMMAND},
    {"csv", no_argument, NULL, CSV},
    {"tune", optional_argument, NULL, TUNE},
    {"output", required_argument, NULL, OUTPUT},
    {"help", no_argument, NULL, HELP},
    {"version", no_argument, NULL, SHOW_VERSION},
    {NULL, 0, NULL, 0},
};

void torus_options_help(FILE *stream)
{
    fputs("Usage: mpirun torus-bench [OPTION]... [OP[:SIZE[,SIZE]...]]...\n"
          "  or:  mpirun torus-bench [OP[:[LEAST,]MOST]]... --tune [FILE]\n"
          "Time and check MPI collectives: Open MPI's default, its best forced algorithm and\n"
          "torus, beside the time that the busiest link needs.\n"
          "\n"
          "  --contenders LIST    any of default,forced,torus (all three), or none\n"
          "  --variant NAME=VALUE[,NAME=VALUE]...\n"
          "                       add torus with these coll_torus_ variables, or ones\n"
          "                       named topo_torus_ in full; repeatable\n"
          "  --iterations N       timed calls, whose median is shown (5)\n"
          "  --warmup N           untimed calls before them (1)\n"
          "  --learning N         calls before those, for torus alone (20 with a plain file)\n"
          "  --first N            instead of those three: the mean of the first N calls,\n"
          "                       back to back, with all connections made beforehand\n"
          "  --later M            with --first, also the mean of N calls after call M\n"
          "  --settle MS          idle time for TCP after packets were dropped (300)\n"
          "  --root RANK          root of bcast, reduce, gather and scatter (0)\n"
          "  --seed N             seed of the block sizes that vary (1)\n"
          "  --grid SHAPE         call on all rows of a grid such as 4x4 at once\n"
          "  --open               the grid is not periodic\n"
          "  --along DIM          the dimension of the rows, from 0 (the last)\n"
          "  --alone              only the first row calls\n"
          "  --topology FILE      topology for the link bound (coll_torus_topology)\n"
          "  --drops-command CMD  prints the packets dropped so far ($TORUS_DROPS_COMMAND)\n"
          "  --csv                print CSV, a row for each contender\n"
          "  --tune [FILE]        find the fastest way to run each OP at each size, and add\n"
          "                       the rules to FILE for coll_torus_rules, or print them\n"
          "                       (put it last, since mpirun has an option of that name)\n"
          "  --output FILE        the same FILE, whatever its name\n"
          "  --help               print this text\n"
          "  --version            print the version\n"
          "\n"
          "SIZE is bytes a block, such as 512, 32K or 2M (" DEFAULT_SIZES ").\n"
          "OP is one of these, with an i in front for the non-blocking form:",
          stream);
    for (size_t i = 0; i < torus_bench_collective_count; ++i) {
        bool starts_line =
            TORUS_ON_ROWS == torus_bench_collectives[i].scope ? 0 == i % 5 : 0 == i % 3;
        fprintf(stream, "%s%s", starts_line ? "\n  " : " ", torus_bench_collectives[i].name);
    }
    fputs(
        "\nThe neighbor_ ones need a grid. fox needs a square one, and has no i form.\nWith no OP:",
        stream);
    for (size_t i = 0; i < sizeof(default_calls) / sizeof(default_calls[0]); ++i) {
        fprintf(stream, " %s", default_calls[i]);
    }
    fputc('\n', stream);
}

static torus_status_t add_call(torus_options_t *options, torus_bench_call_t call, const char *size,
                               torus_error_t *error)
{
    uint64_t bytes = 0;
    if (!torus_parse_bytes(size, MAX_BYTES, &bytes)) {
        return torus_fail(error, TORUS_ERR_INPUT,
                          "%s: '%s' is not a size from 0 to 1G, such as 512, 32K or 2M", call.name,
                          size);
    }
    if (0 != bytes % torus_collective_element(call.collective)) {
        return torus_fail(error, TORUS_ERR_INPUT,
                          "%s adds 4-byte integers, and %s is not a multiple of 4", call.name,
                          size);
    }
    if (TORUS_MAX_CALLS == options->call_count) {
        return torus_fail(error, TORUS_ERR_INPUT, "more than %d calls", TORUS_MAX_CALLS);
    }
    call.bytes = bytes;
    options->calls[options->call_count++] = call;
    return TORUS_OK;
}

static torus_status_t parse_calls(torus_options_t *options, const char *text, torus_error_t *error)
{
    const char *sizes = text;
    torus_label_t name = torus_next_item(&sizes, ':');
    torus_bench_call_t call;
    if (!torus_call_init(&call, name.text)) {
        return torus_fail(error, TORUS_ERR_INPUT, "unknown collective '%s'", name.text);
    }
    if (options->tune && !torus_rules_cover(call.name)) {
        return torus_fail(
            error, TORUS_ERR_INPUT, "--tune: %s has no rules of its own: %s", call.name,
            torus_rules_cover(torus_collective_called(call.collective))
                ? torus_label("tune %s", torus_collective_called(call.collective)).text
                : "no rank knows all its sizes");
    }
    if (TORUS_BARRIER == call.collective->pattern) {
        return NULL == sizes ? add_call(options, call, "0", error)
                             : torus_fail(error, TORUS_ERR_INPUT, "%s takes no size", call.name);
    }
    torus_status_t status = TORUS_OK;
    const char *usual = options->tune ? "0" : DEFAULT_SIZES;
    for (sizes = NULL == sizes ? usual : sizes; NULL != sizes && TORUS_OK == status;) {
        status = add_call(options, call, torus_next_item(&sizes, ',').text, error);
    }
    return status;
}

/* Sets a bit in *chosen for each kind that the list names. */
static torus_status_t parse_contenders(const char *list, unsigned *chosen, torus_error_t *error)
{
    *chosen = 0;
    if (0 == strcmp(list, "none")) {
        return TORUS_OK;
    }
    while (NULL != list) {
        torus_label_t name = torus_next_item(&list, ',');
        torus_kind_t kind = TORUS_DEFAULT;
        while (kind < TORUS_VARIANT && 0 != strcmp(name.text, torus_kind_name(kind))) {
            ++kind;
        }
        if (TORUS_VARIANT == kind) {
            return torus_fail(error, TORUS_ERR_INPUT,
                              "--contenders: '%s' is not default, forced or torus", name.text);
        }
        *chosen |= 1U << kind;
    }
    return TORUS_OK;
}

static torus_status_t add_variant(torus_options_t *options, const char *text, torus_error_t *error)
{
    torus_contender_t variant = {.kind = TORUS_VARIANT, .settings = torus_label("%s", text)};
    if (strlen(text) >= sizeof(variant.settings.text)) {
        return torus_fail(error, TORUS_ERR_INPUT, "--variant: longer than %zu characters",
                          sizeof(variant.settings.text) - 1);
    }
    if (TORUS_MAX_VARIANTS == options->contender_count) {
        return torus_fail(error, TORUS_ERR_INPUT, "more than %d variants", TORUS_MAX_VARIANTS);
    }
    while (NULL != text) {
        torus_label_t setting = torus_next_item(&text, ',');
        const char *equals = strchr(setting.text, '=');
        if (NULL == equals || setting.text == equals || '\0' == equals[1]) {
            return torus_fail(error, TORUS_ERR_INPUT, "--variant: '%s' is not NAME=VALUE",
                              setting.text);
        }
    }
    variant.name = torus_label("variant%d", options->contender_count + 1);
    options->contenders[options->contender_count++] = variant;
    return TORUS_OK;
}

/* The standard contenders go before the variants, whatever the order of the options. */
static void add_standard(torus_options_t *options, unsigned chosen)
{
    for (int kind = TORUS_VARIANT - 1; kind >= 0; --kind) {
        if (0 != (chosen & 1U << kind)) {
            memmove(options->contenders + 1, options->contenders,
                    (size_t) options->contender_count++ * sizeof(torus_contender_t));
            options->contenders[0] =
                (torus_contender_t){.kind = kind, .name = torus_label("%s", torus_kind_name(kind))};
        }
    }
}

static torus_status_t parse_number(int option, int32_t least, int32_t most, int32_t *number,
                                   torus_error_t *error)
{
    uint64_t value = 0;
    if (!torus_parse_count(optarg, (uint64_t) most, &value) || value < (uint64_t) least) {
        return torus_fail(error, TORUS_ERR_INPUT, "--%s: '%s' is not a number from %d to %d",
                          long_options[option - CONTENDERS].name, optarg, least, most);
    }
    *number = (int32_t) value;
    return TORUS_OK;
}

static torus_status_t refuse_option(int option, char **argv, torus_error_t *error)
{
    if (':' == option) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s needs a value", argv[optind - 1]);
    }
    if (0 != optopt && optopt < CONTENDERS) {
        return torus_fail(error, TORUS_ERR_INPUT, "unknown option -%c", optopt);
    }
    return torus_fail(error, TORUS_ERR_INPUT, "unknown option %s", argv[optind - 1]);
}

/* A word with a colon is taken for a call even if it is misspelt, unless it is a path. */
static bool names_file(const char *word)
{
    torus_bench_call_t call;
    return NULL != word && '-' != word[0]
           && (NULL != strchr(word, '/')
               || (NULL == strchr(word, ':') && !torus_call_init(&call, word)));
}

static torus_status_t set_output(torus_options_t *options, const char *path, torus_error_t *error)
{
    if (NULL != options->output) {
        return torus_fail(error, TORUS_ERR_INPUT, "two files for the rules: '%s' and '%s'",
                          options->output, path);
    }
    options->output = path;
    return '\0' == path[0] ? torus_fail(error, TORUS_ERR_INPUT, "the rules' file has an empty name")
                           : TORUS_OK;
}

static torus_status_t take_tune(char **argv, torus_options_t *options, torus_error_t *error)
{
    const char *path = NULL == optarg && names_file(argv[optind]) ? argv[optind++] : optarg;
    options->tune = true;
    return NULL == path ? TORUS_OK : set_output(options, path, error);
}

static torus_status_t take_option(int option, char **argv, torus_options_t *options,
                                  unsigned *chosen, torus_error_t *error)
{
    switch (option) {
    case CONTENDERS:
        return parse_contenders(optarg, chosen, error);
    case VARIANT:
        return add_variant(options, optarg, error);
    case ITERATIONS:
        return parse_number(option, 1, TORUS_MAX_ITERATIONS, &options->iterations, error);
    case FIRST:
        options->first = true;
        return parse_number(option, 1, TORUS_MAX_ITERATIONS, &options->iterations, error);
    case LATER:
        return parse_number(option, 1, TORUS_MAX_ITERATIONS, &options->later, error);
    case WARMUP:
        return parse_number(option, 0, TORUS_MAX_ITERATIONS, &options->warmup, error);
    case LEARNING:
        return parse_number(option, 0, TORUS_MAX_ITERATIONS, &options->learning, error);
    case SETTLE:
        return parse_number(option, 0, MAX_SETTLE_MS, &options->settle_ms, error);
    case ROOT:
        return parse_number(option, 0, INT32_MAX, &options->root, error);
    case SEED:
        return parse_number(option, 0, INT32_MAX, &options->seed, error);
    case GRID:
        return torus_mesh_parse(&options->grid, optarg, error);
    case OPEN:
        options->grid.open = true;
        return TORUS_OK;
    case ALONG:
        return parse_number(option, 0, TORUS_MESH_MAX_DIMS - 1, &options->grid.along, error);
    case ALONE:
        options->grid.alone = true;
        return TORUS_OK;
    case TOPOLOGY:
        options->topology = optarg;
        return TORUS_OK;
    case DROPS_COMMAND:
        options->drops_command = optarg;
        return TORUS_OK;
    case CSV:
        options->csv = true;
        return TORUS_OK;
    case TUNE:
        return take_tune(argv, options, error);
    case OUTPUT:
        return set_output(options, optarg, error);
    case HELP:
    case SHOW_VERSION:
        options->action = HELP == option ? TORUS_SHOW_HELP : TORUS_SHOW_VERSION;
        return TORUS_OK;
    default:
        return refuse_option(option, argv, error);
    }
}

static torus_status_t parse_operands(const char *const *texts, size_t count,
                                     torus_options_t *options, torus_error_t *error)
{
    if (0 == count && options->tune) {
        texts = default_tuned;
        count = sizeof(default_tuned) / sizeof(default_tuned[0]);
    } else if (0 == count) {
        texts = default_calls;
        count = sizeof(default_calls) / sizeof(default_calls[0]);
    }
    torus_status_t status = TORUS_OK;
    for (size_t i = 0; i < count && TORUS_OK == status; ++i) {
        status = parse_calls(options, texts[i], error);
    }
    return status;
}

static torus_status_t complete_grid(torus_options_t *options, torus_error_t *error)
{
    torus_mesh_t *grid = &options->grid;
    if (0 == grid->ndims) {
        return grid->open || grid->alone || LAST_DIMENSION != grid->along
                   ? torus_fail(error, TORUS_ERR_INPUT, "--open, --along and --alone need a --grid")
                   : TORUS_OK;
    }
    if (grid->along >= grid->ndims) {
        return torus_fail(error, TORUS_ERR_INPUT, "--along: the last dimension is %d, not %d",
                          grid->ndims - 1, grid->along);
    }
    if (0 != options->root) {
        return torus_fail(error, TORUS_ERR_INPUT, "--root: on a grid, the root moves by itself");
    }
    grid->along = LAST_DIMENSION == grid->along ? grid->ndims - 1 : grid->along;
    return TORUS_OK;
}

static bool suits_tuning(int option)
{
    return TUNE == option || OUTPUT == option || ROOT == option || SEED == option;
}

/* other is the last option that does not suit tuning, or 0. */
static torus_status_t complete_tuning(torus_options_t *options, int other, torus_error_t *error)
{
    if (!options->tune) {
        return NULL == options->output
                   ? TORUS_OK
                   : torus_fail(error, TORUS_ERR_INPUT, "--output needs --tune");
    }
    options->drops_command = NULL;
    return 0 == other ? TORUS_OK
                      : torus_fail(error, TORUS_ERR_INPUT, "--%s does not go with --tune",
                                   long_options[other - CONTENDERS].name);
}

static bool suits_first(int option)
{
    return ITERATIONS != option && WARMUP != option && LEARNING != option && GRID != option;
}

/* other is the last option that does not suit --first, or 0. */
static torus_status_t check_first(const torus_options_t *options, int other, torus_error_t *error)
{
    if (!options->first) {
        return 0 == options->later ? TORUS_OK
                                   : torus_fail(error, TORUS_ERR_INPUT, "--later needs --first");
    }
    if (0 != options->later && options->later < options->iterations) {
        return torus_fail(error, TORUS_ERR_INPUT, "--later: call %d is among the first %d",
                          options->later, options->iterations);
    }
    return 0 == other ? TORUS_OK
                      : torus_fail(error, TORUS_ERR_INPUT, "--%s does not go with --first",
                                   long_options[other - CONTENDERS].name);
}

torus_status_t torus_options_parse(int argc, char **argv, torus_options_t *options,
                                   torus_error_t *error)
{
    memset(options, 0, sizeof(*options));
    options->iterations = 5;
    options->warmup = 1;
    options->learning = TORUS_AS_NEEDED;
    options->settle_ms = 300;
    options->seed = 1;
    options->grid.along = LAST_DIMENSION;
    options->drops_command = getenv("TORUS_DROPS_COMMAND");

    unsigned chosen = (1U << TORUS_VARIANT) - 1;
    int option = 0;
    int other = 0;
    int not_first = 0;
    optind = 0;
    while (-1 != (option = getopt_long(argc, argv, ":", long_options, NULL))) {
        torus_status_t status = take_option(option, argv, options, &chosen, error);
        if (TORUS_OK != status || TORUS_COMPARE != options->action) {
            return status;
        }
        other = suits_tuning(option) ? other : option;
        not_first = suits_first(option) ? not_first : option;
    }
    if (TORUS_OK != complete_tuning(options, other, error)
        || TORUS_OK != check_first(options, not_first, error)) {
        return TORUS_ERR_INPUT;
    }
    if (NULL != options->drops_command && '\0' == options->drops_command[0]) {
        options->drops_command = NULL;
    }
    add_standard(options, chosen);
    if (0 == options->contender_count) {
        return torus_fail(error, TORUS_ERR_INPUT, "--contenders none needs a --variant");
    }
    if (TORUS_OK != complete_grid(options, error)) {
        return TORUS_ERR_INPUT;
    }
    return parse_operands((const char *const *) argv + optind, (size_t) (argc - optind), options,
                          error);
}

static torus_status_t check_scope(const torus_bench_call_t *call, const torus_mesh_t *grid,
                                  torus_error_t *error)
{
    torus_scope_t scope = call->collective->scope;
    if (TORUS_ON_ROWS != scope && 0 == grid->ndims) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s needs a --grid", call->name);
    }
    if (TORUS_ON_ROWS != scope && grid->alone) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s runs on the whole grid, so not --alone",
                          call->name);
    }
    if (TORUS_ON_SQUARE == scope
        && (2 != grid->ndims || grid->dims[0] != grid->dims[1] || grid->open)) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s needs a square, periodic grid, such as 4x4",
                          call->name);
    }
    return TORUS_OK;
}

static int32_t count_blocks(const torus_bench_collective_t *collective, const torus_mesh_t *grid,
                            int32_t size)
{
    if (TORUS_ON_NEIGHBOURS == collective->scope) {
        return 2 * grid->ndims;
    }
    if (torus_collective_is_vector(collective)) {
        return 1;
    }
    return 0 == grid->ndims ? size : torus_mesh_row_length(grid);
}

torus_status_t torus_options_check(const torus_options_t *options, int32_t size,
                                   torus_error_t *error)
{
    if (options->root >= size) {
        return torus_fail(error, TORUS_ERR_INPUT, "--root: the last rank is %d, not %d", size - 1,
                          options->root);
    }
    if (options->grid.size > size) {
        return torus_fail(error, TORUS_ERR_INPUT, "--grid needs %d ranks, and the job has %d",
                          options->grid.size, size);
    }
    for (int32_t i = 0; i < options->call_count; ++i) {
        const torus_bench_call_t *call = &options->calls[i];
        if (TORUS_OK != check_scope(call, &options->grid, error)) {
            return TORUS_ERR_INPUT;
        }
        int32_t blocks = count_blocks(call->collective, &options->grid, size);
        /* MPI's displacements are ints. */
        if (call->bytes > (size_t) (INT_MAX / blocks)) {
            return torus_fail(error, TORUS_ERR_INPUT, "%s: %d blocks of %s do not fit in 2 GiB",
                              call->name, blocks, torus_format_bytes(call->bytes).text);
        }
    }
    return TORUS_OK;
}
