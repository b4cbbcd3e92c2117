/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* torus-partition: libtorus's search, for a job that is described or is running. */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/text.h"
#include "errors.h"
#include "network/context.h"
#include "partition/options.h"
#include "partition/picture.h"
#include "topology/hostlist.h"

#define EXIT_USAGE 2

typedef struct {
    const torus_tree_t *tree;
    double *factors; /* by the tree's host */
    double factor;
} speeds_t;

static void say(const char *message, const char *advice)
{
    fprintf(stderr, "torus-partition: %s%s\n", message, advice);
}

static torus_status_t set_speed(const char *name, size_t length, void *context)
{
    const speeds_t *speeds = context;
    const int32_t host = torus_tree_find_host(speeds->tree, name);

    if (TORUS_NONE == host) {
        return torus_fail(torus_cause(), TORUS_ERR_INPUT, "the topology does not list %.*s",
                          (int) length, name);
    }
    speeds->factors[host] = speeds->factor;
    return TORUS_OK;
}

static torus_code_t take_speeds(const torus_partition_request_t *request, const torus_tree_t *tree,
                                const torus_placement_t *placement, double *by_rank)
{
    speeds_t speeds = {tree, calloc((size_t) tree->host_count, sizeof(double)), 1};
    torus_code_t code = NULL == speeds.factors ? TORUS_NO_MEMORY() : TORUS_SUCCESS;

    for (int i = 0; TORUS_SUCCESS == code && i < request->speed_count; ++i) {
        speeds.factor = request->speeds[i].factor;
        if (TORUS_OK
            != torus_hostlist_expand(request->speeds[i].hosts, set_speed, &speeds, torus_cause())) {
            code = TORUS_RAISE(TORUS_E_ARGUMENT, "--speed: %s", torus_last_error());
        }
    }
    for (int rank = 0; TORUS_SUCCESS == code && rank < placement->size; ++rank) {
        const double factor = speeds.factors[torus_tree_find_host(
            tree, torus_host(placement, torus_host_of(placement, rank))->name)];
        by_rank[rank] = 0 == factor ? 1 : factor;
    }
    free(speeds.factors);
    return code;
}

static void print_report(const torus_costs_t *costs, const torus_partition_t *smart,
                         const torus_partition_t *even)
{
    const torus_rect_t whole = {0, 0, smart->width, smart->height};
    const torus_layout_t *layout = costs->layout;

    printf("grid         %" PRId64 " x %" PRId64 ", with %" PRId64 " free cells\n", whole.width,
           whole.height, torus_free_cells(costs, whole));
    printf("estimate     %s a step\n", torus_format_seconds(smart->estimate).text);
    printf("even strips  %s a step\n", torus_format_seconds(even->estimate).text);
    for (int site = 0; site < layout->site_count; ++site) {
        int64_t cells = 0;
        int ranks[2] = {0, 0};
        torus_error_t name;

        for (int rank = 0; rank < smart->size; ++rank) {
            if (site == layout->site_of[rank]) {
                cells += torus_free_cells(costs, smart->subdomains[rank].rect);
                ++ranks[0 != smart->subdomains[rank].rect.width];
            }
        }
        torus_fail(&name, TORUS_OK, "%s", layout->placement->nodes[layout->site_node[site]].name);
        if (0 == ranks[1]) {
            printf("site %-7d %s: left out\n", site, name.text);
        } else {
            printf("site %-7d %s: %" PRId64 " free cells on %d of %d ranks\n", site, name.text,
                   cells, ranks[1], ranks[0] + ranks[1]);
        }
    }
}

static torus_code_t write_picture(const char *path, const torus_costs_t *costs,
                                  const torus_partition_t *partition)
{
    FILE *file = fopen(path, "we");
    const bool has_memory = NULL == file || torus_partition_draw(file, costs, partition);
    const torus_code_t code = torus_close_output(file, path);

    return has_memory ? code : TORUS_NO_MEMORY();
}

static torus_code_t search(const torus_partition_request_t *request, const torus_costs_t *costs)
{
    torus_partition_t *smart = torus_partition_best(costs);
    torus_partition_t *even = torus_partition_by_strips(costs);
    torus_code_t code = NULL == smart || NULL == even ? TORUS_NO_MEMORY() : TORUS_SUCCESS;

    if (TORUS_SUCCESS == code && NULL != request->output) {
        code = torus_partition_write(smart, request->output);
    }
    if (TORUS_SUCCESS == code && NULL != request->svg) {
        code = write_picture(request->svg, costs, smart);
    }
    if (TORUS_SUCCESS == code) {
        print_report(costs, smart, even);
    }
    torus_partition_free(smart);
    torus_partition_free(even);
    return code;
}

static torus_code_t check(const char *path, const torus_layout_t *layout, const torus_mask_t *mask)
{
    torus_partition_t *partition = NULL;
    torus_code_t code = torus_partition_read(path, &partition);

    code = TORUS_SUCCESS == code ? torus_partition_check(partition, layout, mask) : code;
    if (TORUS_SUCCESS == code) {
        puts("the partition fits");
    }
    torus_partition_free(partition);
    return code;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat about[2];

    return NULL != a && NULL != b
           && (0 == strcmp(a, b)
               || (0 == stat(a, &about[0]) && 0 == stat(b, &about[1])
                   && about[0].st_dev == about[1].st_dev && about[0].st_ino == about[1].st_ino));
}

static torus_code_t protect_inputs(const torus_partition_request_t *request)
{
    const char *files[] = {request->output, request->svg, request->mask, request->roster.topology};

    for (int written = 0; written < 2; ++written) {
        for (int other = written + 1; other < 4; ++other) {
            if (is_same_file(files[written], files[other])) {
                return TORUS_RAISE(TORUS_E_FILE, "%.700s: it would overwrite another of the files",
                                   files[written]);
            }
        }
    }
    return TORUS_SUCCESS;
}

static torus_code_t serve(const torus_partition_request_t *request, const torus_layout_t *layout,
                          const double *speeds)
{
    const torus_partition_options_t options = {speeds, request->cell_seconds, request->cell_bytes,
                                               request->overlaps};
    torus_costs_t costs = {0};
    torus_mask_t *mask = NULL;
    torus_code_t code = protect_inputs(request);

    code = TORUS_SUCCESS == code ? torus_mask_read(request->mask, &mask) : code;
    if (TORUS_SUCCESS == code && NULL != request->check) {
        code = check(request->check, layout, mask);
    } else if (TORUS_SUCCESS == code) {
        if (!layout->placement->has_rates) {
            say("the topology gives no rates, so links are taken to run at 10 Gbit/s", "");
        }
        code = torus_costs_init(&costs, layout, mask, &options);
        code = TORUS_SUCCESS == code ? search(request, &costs) : code;
    }
    torus_costs_free(&costs);
    torus_mask_free(mask);
    return code;
}

static torus_code_t serve_described(const torus_partition_request_t *request)
{
    torus_tree_t *tree = NULL;
    torus_placement_t *placement = NULL;
    torus_layout_t layout = {0};
    double *speeds = NULL;
    torus_code_t code = TORUS_NO_MEMORY();

    if (TORUS_OK == torus_roster_place(&request->roster, &tree, &placement, torus_cause())) {
        speeds = calloc((size_t) placement->size, sizeof(*speeds));
        code = torus_layout_from(placement, tree->fingerprint, &layout);
    }
    if (TORUS_SUCCESS == code) {
        code = NULL == speeds ? TORUS_NO_MEMORY() : take_speeds(request, tree, placement, speeds);
    }
    code = TORUS_SUCCESS == code ? serve(request, &layout, speeds) : code;
    free(speeds);
    torus_layout_free(&layout);
    torus_tree_free(tree);
    return code;
}

/* All ranks get the same errors, and only rank 0 reports them. */
static torus_code_t serve_running(const torus_partition_request_t *request)
{
    torus_context_t *context = NULL;
    double *speeds = NULL;
    int rank = 0;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    torus_code_t code = torus_context_create(MPI_COMM_WORLD, &context);
    if (TORUS_SUCCESS == code) {
        speeds = calloc((size_t) context->size, sizeof(*speeds));
        code = torus_speeds_measure(context, speeds);
    }
    if (TORUS_SUCCESS == code && 0 == rank) {
        code = serve(request, &context->layout, speeds);
    }
    free(speeds);
    torus_context_free(context);
    MPI_Finalize();
    return 0 == rank ? code : TORUS_SUCCESS;
}

int main(int argc, char **argv)
{
    static torus_partition_request_t request;
    torus_code_t code = TORUS_SUCCESS;

    if (TORUS_OK != torus_request_parse(argc, argv, &request, torus_cause())) {
        say(torus_last_error(), "; see --help");
        return EXIT_USAGE;
    }
    if (request.help) {
        torus_request_help(stdout);
    } else if (request.version) {
        puts("torus-partition " PACKAGE_VERSION);
    } else {
        code = request.measures ? serve_running(&request) : serve_described(&request);
    }
    if (TORUS_SUCCESS == code && (0 != fflush(stdout) || ferror(stdout))) {
        code = TORUS_RAISE(TORUS_E_FILE, "cannot write the result: %s", strerror(errno));
    }
    if (TORUS_SUCCESS != code) {
        say(torus_last_error(), "");
    }
    return TORUS_SUCCESS == code ? EXIT_SUCCESS : EXIT_FAILURE;
}
