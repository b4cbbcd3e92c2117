/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * usage: grid-case [tools] STEP..., where a step is a case, or NAME=VALUE to set topo_torus_NAME.
 * With "tools", MPI_T starts before MPI does, as under a profiler.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cases.h"

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    {"stays", case_stays},
    {"stays_unasked", case_stays_unasked},
    {"tiles", case_tiles},
    {"rows", case_rows},
    {"columns", case_columns},
    {"shapes", case_shapes},
    {"map", case_map},
    {"splits", case_splits},
    {"collectives", case_collectives},
    {"one_row", case_one_row},
};

static const char *step = "";

void give_up(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: in %s, rank %d: not %s\n", file, line, step, rank_in(MPI_COMM_WORLD),
            condition);
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

int rank_in(MPI_Comm comm)
{
    int rank;

    MPI_Comm_rank(comm, &rank);
    return rank;
}

int size_of(MPI_Comm comm)
{
    int size;

    MPI_Comm_size(comm, &size);
    return size;
}

MPI_Comm square_grid(bool reorder)
{
    int dims[] = {0, 0};
    MPI_Comm grid;

    MPI_Dims_create(size_of(MPI_COMM_WORLD), 2, dims);
    REQUIRE(dims[0] == dims[1]);
    MPI_Cart_create(MPI_COMM_WORLD, 2, dims, (int[]){1, 1}, reorder, &grid);
    return grid;
}

static void set_variable(const char *value)
{
    const int number = (int) strtol(value, NULL, 10);
    const bool flag = 0 != number;
    const void *contents = &flag;
    char name[64];
    int index, count;
    MPI_T_cvar_handle handle;

    snprintf(name, sizeof(name), "topo_torus_%.*s", (int) (value - 1 - step), step);
    if (0 == strcmp(name, "topo_torus_weights")) {
        contents = value;
    } else if (0 == strcmp(name, "topo_torus_priority")) {
        contents = &number;
    }
    REQUIRE(MPI_SUCCESS == MPI_T_cvar_get_index(name, &index));
    REQUIRE(MPI_SUCCESS == MPI_T_cvar_handle_alloc(index, NULL, &handle, &count));
    REQUIRE(MPI_SUCCESS == MPI_T_cvar_write(handle, contents));
    MPI_T_cvar_handle_free(&handle);
}

static void run_case(void)
{
    size_t index = 0;

    while (0 != strcmp(step, cases[index].name)) {
        REQUIRE(++index < sizeof(cases) / sizeof(cases[0]));
    }
    cases[index].run();
}

int main(int argc, char **argv)
{
    bool uses_tools = argc > 1 && 0 == strcmp("tools", argv[1]);
    int provided;

    if (uses_tools) {
        MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    }
    MPI_Init(&argc, &argv);
    for (int i = uses_tools ? 2 : 1; i < argc; ++i) {
        const char *equals = strchr(argv[i], '=');

        step = argv[i];
        if (NULL == equals) {
            run_case();
            continue;
        }
        if (!uses_tools) {
            uses_tools = true;
            MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
        }
        set_variable(equals + 1);
    }
    if (uses_tools) {
        MPI_T_finalize();
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
