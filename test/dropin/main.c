/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * dropin torus|stock CASE...
 *
 * Runs calls that bend the standard as real programs do. torus must get every cell right. With
 * "stock", only the cells run that Open MPI is said to get right by itself.
 */

#include <stdio.h>
#include <string.h>

#include "cases/tables.h"

static const table_t *const tables[] = {&table_structs,
                                        &table_overlap,
                                        &table_overlap_sums,
                                        &table_roomy,
                                        &table_cramped,
                                        &table_cramped_markers,
                                        &table_early,
                                        &table_backlog,
                                        &table_stream,
                                        &table_types,
                                        &table_types_sums,
                                        &table_errors,
                                        &table_errors_huge,
                                        &table_habits[0],
                                        &table_habits[1],
                                        &table_habits[2],
                                        &table_habits[3],
                                        &table_turns,
                                        &table_turns_sums,
                                        &table_markers,
                                        &table_rendezvous,
                                        &table_bits,
                                        NULL};

/* A case may have several tables. */
static bool is_case(const char *name)
{
    for (int i = 0; NULL != tables[i]; ++i) {
        if (0 == strcmp(name, tables[i]->name)) {
            return true;
        }
    }
    return false;
}

static int usage(void)
{
    fprintf(stderr, "usage: dropin torus|stock CASE..., where a CASE is one of:\n");
    for (int i = 0; NULL != tables[i]; ++i) {
        if (0 == i || 0 != strcmp(tables[i - 1]->name, tables[i]->name)) {
            fprintf(stderr, "    %s\n", tables[i]->name);
        }
    }
    return 2;
}

int main(int argc, char **argv)
{
    if (argc < 3 || (0 != strcmp("torus", argv[1]) && 0 != strcmp("stock", argv[1]))) {
        return usage();
    }
    for (int word = 2; word < argc; ++word) {
        if (!is_case(argv[word])) {
            return usage();
        }
    }
    job_start(MPI_THREAD_SINGLE);
    world_start(0 == strcmp("stock", argv[1]));
    for (int word = 2; word < argc; ++word) {
        for (int i = 0; NULL != tables[i]; ++i) {
            if (0 == strcmp(argv[word], tables[i]->name)) {
                table_run(tables[i]);
            }
        }
    }
    job_finish();
    return any_cell_was_faulty();
}
