/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* named-case NAME */

#include <stdio.h>
#include <string.h>

#include "cases/cases.h"

#define CASE_ROW(name) {#name, case_##name},

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {FOR_EACH_CASE(CASE_ROW)};

const char *program_path;

call_plan_t plan_of(int number, int bytes)
{
    return (call_plan_t){.collective = number % COLLECTIVE_COUNT,
                         .form = number / COLLECTIVE_COUNT % FORM_COUNT,
                         .seed = mix((uint64_t) number, (uint64_t) bytes),
                         .bytes = bytes,
                         .variety = TYPES_ANY,
                         .algorithm = "any"};
}

void sweep(MPI_Comm comm, int bytes)
{
    for (int kind = 0; kind < KINDS; ++kind) {
        const call_plan_t plan = plan_of(kind, bytes);
        call_once(&plan, comm);
    }
}

MPI_Comm fresh_world(void)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    return comm;
}

int main(int argc, char **argv)
{
    program_path = argv[0];
    for (int i = 0; 2 == argc && i < LENGTH(cases); ++i) {
        if (0 == strcmp(argv[1], cases[i].name)) {
            job_start(case_threads == cases[i].run ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
            job_enter("%s", cases[i].name);
            cases[i].run();
            job_finish();
            return 0;
        }
    }
    fprintf(stderr, "usage: named-case NAME, where NAME is one of:\n");
    for (int i = 0; i < LENGTH(cases); ++i) {
        fprintf(stderr, "    %s\n", cases[i].name);
    }
    return 2;
}
