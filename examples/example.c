/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "example.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_OPTIONS 16
#define LINE_BYTES 64
#define GIB (1024.0 * 1024 * 1024)

int example_rank;
int example_size;
static const char *program;

void example_refuse(int status, const char *format, ...)
{
    char text[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    if (0 == example_rank) {
        fprintf(stderr, "%s: %s\n", program, text);
    }
    MPI_Finalize();
    exit(status);
}

void example_check_all(torus_code_t code)
{
    if (TORUS_SUCCESS != code) {
        example_refuse(EXIT_FAILURE, "%s", torus_last_error());
    }
}

void example_check(torus_code_t code)
{
    if (TORUS_SUCCESS != code) {
        fprintf(stderr, "%s: rank %d: %s\n", program, example_rank, torus_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        exit(EXIT_FAILURE);
    }
}

static void print_help(const char *purpose, const example_option_t *options)
{
    printf("Usage: mpirun %s [OPTION]...\n%s\n\n", program, purpose);
    for (const example_option_t *option = options; NULL != option->name; ++option) {
        printf("  --%-12s%s", option->name, option->help);
        if (NULL != option->number && *option->number >= option->least) {
            printf(" (%ld)", *option->number);
        }
        putchar('\n');
    }
}

static void take_value(const example_option_t *option, const char *text)
{
    char *end = NULL;

    if (NULL != option->text) {
        *option->text = text;
        return;
    }
    errno = 0;
    *option->number = strtol(text, &end, 10);
    if (0 != errno || end == text || '\0' != *end || *option->number < option->least
        || *option->number > option->most) {
        example_refuse(EXIT_USAGE, "--%s: '%.40s' is not a whole number from %ld to %ld",
                       option->name, text, option->least, option->most);
    }
}

void example_begin(int argc, char **argv, int thread_level, const char *purpose,
                   const example_option_t *options)
{
    struct option known[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 0}};
    int provided = 0;

    MPI_Init_thread(&argc, &argv, thread_level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &example_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &example_size);
    program = NULL == strrchr(argv[0], '/') ? argv[0] : strrchr(argv[0], '/') + 1;
    for (int i = 0; i < MAX_OPTIONS && NULL != options[i].name; ++i) {
        known[i + 1] = (struct option){options[i].name, required_argument, NULL, 0};
    }
    for (int index = 0; optind < argc;) {
        const char *word = argv[optind];
        const int found = getopt_long(argc, argv, "+:", known, &index);

        if (0 != found) {
            example_refuse(EXIT_USAGE, "'%.40s' %s; see --help", word,
                           ':' == found ? "needs a value" : "is not an option");
        }
        if (0 == index) {
            if (0 == example_rank) {
                print_help(purpose, options);
            }
            exit(MPI_Finalize());
        }
        take_value(&options[index - 1], optarg);
    }
}

/* Linux grants more than it has, and then kills a process, so the sum is checked first. */
void *example_allocate(size_t bytes)
{
    static double held;
    const double memory = (double) sysconf(_SC_PHYS_PAGES) * (double) sysconf(_SC_PAGESIZE);
    const size_t room = (bytes / LINE_BYTES + 1) * LINE_BYTES;
    MPI_Comm host = MPI_COMM_NULL;
    double on_host = 0;

    held += (double) bytes;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Allreduce(&held, &on_host, 1, MPI_DOUBLE, MPI_SUM, host);
    MPI_Comm_free(&host);

    void *block = on_host < memory ? aligned_alloc(LINE_BYTES, room) : NULL;
    double lacking = NULL == block ? on_host : 0;

    MPI_Allreduce(MPI_IN_PLACE, &lacking, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (NULL == block || lacking > 0) {
        free(block);
        example_refuse(EXIT_FAILURE, "a host lacks the memory: it needs at least %.1f GiB",
                       lacking / GIB);
    }
    return memset(block, 0, room);
}

static int compare_times(const void *left, const void *right)
{
    return (*(const double *) left > *(const double *) right)
           - (*(const double *) left < *(const double *) right);
}

double example_time(void (*run)(void *), void *argument, int runs)
{
    double *times = example_allocate((size_t) runs * sizeof(*times));

    run(argument);
    for (int i = 0; i < runs; ++i) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        run(argument);
        times[i] = MPI_Wtime() - start;
    }
    MPI_Allreduce(MPI_IN_PLACE, times, runs, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    qsort(times, (size_t) runs, sizeof(*times), compare_times);

    const double median = (times[(runs - 1) / 2] + times[runs / 2]) / 2;
    free(times);
    return median;
}
