/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* torus-bench: Open MPI's collectives and torus's, side by side. */

#include <stdlib.h>
#include <string.h>

#include "compare.h"
#include "tune.h"

#define EXIT_USAGE 2

/* Help needs no MPI, so the launcher's word decides which rank prints it. */
static int print_text(torus_bench_mode_t action)
{
    const char *rank = getenv("PMIX_RANK");
    if (NULL != rank && 0 != strcmp(rank, "0")) {
        return EXIT_SUCCESS;
    }
    if (TORUS_SHOW_HELP == action) {
        torus_options_help(stdout);
    } else {
        puts("torus-bench " PACKAGE_VERSION);
    }
    return 0 == fflush(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool usable(const torus_options_t *options, int32_t size, torus_error_t *error)
{
    torus_status_t status = torus_options_check(options, size, error);
    for (int32_t i = 0; i < options->contender_count && TORUS_OK == status; ++i) {
        if (TORUS_VARIANT == options->contenders[i].kind) {
            status = torus_variant_check(&options->contenders[i], options->calls,
                                         options->call_count, error);
        }
    }
    return TORUS_OK == status;
}

static bool written(torus_error_t *error)
{
    torus_fail(error, TORUS_ERR_INPUT, "cannot write the results");
    return 0 == fflush(stdout) && !ferror(stdout);
}

static bool compare(torus_bench_t *bench, torus_error_t *error)
{
    torus_cluster_t cluster;
    bool ok = torus_cluster_open(&cluster, &bench->world, bench->options->topology, error)
              && torus_compare(bench, &cluster, error);
    torus_cluster_close(&cluster);
    return ok;
}

static int run(torus_bench_t *bench, bool parsed, torus_error_t *error)
{
    const torus_bench_world_t *world = &bench->world;
    if (!torus_world_all(world, parsed && usable(bench->options, world->size, error), error)) {
        if (0 == world->rank) {
            TORUS_BENCH_SAY("%s", error->text);
            fputs("Try 'torus-bench --help'.\n", stderr);
        }
        return EXIT_USAGE;
    }
    bool ok = torus_bench_start(bench, error)
              && (bench->options->tune ? torus_tune(bench, error) : compare(bench, error))
              && torus_world_all(world, written(error), error);
    if (!ok && 0 == world->rank) {
        TORUS_BENCH_SAY("%s", error->text);
    }
    torus_bench_stop(bench);
    return ok && !bench->failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static torus_options_t options;
    torus_error_t error = {""};
    /* Before the parser, which reorders the arguments. */
    bool misled_mpirun = torus_tune_undo_mpirun(argc, argv);
    bool parsed = TORUS_OK == torus_options_parse(argc, argv, &options, &error);
    if (parsed && TORUS_COMPARE != options.action) {
        return print_text(options.action);
    }

    int provided = 0;
    if (options.tune) {
        torus_tune_prepare();
    }
    torus_contenders_prepare();
    MPI_Init(NULL, NULL);
    if (MPI_SUCCESS != MPI_T_init_thread(MPI_THREAD_SINGLE, &provided)) {
        TORUS_BENCH_SAY("cannot start MPI's tool interface");
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    torus_bench_t bench = {.options = &options};
    torus_world_open(&bench.world, torus_comm_without_plugin());
    if (misled_mpirun && 0 == bench.world.rank) {
        TORUS_BENCH_SAY(
            "mpirun took --tune for its own option, so ignore what it says of a variable "
            "file; put --tune last to avoid that");
    }
    int status = run(&bench, parsed, &error);
    /* mpirun ends the job when one rank fails, so rank 0 alone does, once it has said why. */
    status = 0 == bench.world.rank ? status : EXIT_SUCCESS;
    torus_world_close(&bench.world);
    /* Open MPI 4.1 crashes if these two change places. */
    MPI_T_finalize();
    MPI_Finalize();
    return status;
}
