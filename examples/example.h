/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the examples of libtorus share: their options, their errors and their clock. */

#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <torus.h>

#define EXIT_USAGE 2

/* A whole number, or a word if there is `text`. A list ends with one that has no name. */
typedef struct {
    const char *name;
    const char *help;
    long *number;
    long least;
    long most;
    const char **text;
} example_option_t;

extern int example_rank;
extern int example_size;

/* Starts MPI and reads the options. It ends the program after --help or a mistake. */
void example_begin(int argc, char **argv, int thread_level, const char *purpose,
                   const example_option_t *options);

/* For what all ranks find alike: one of them says why, and all end. */
_Noreturn void example_refuse(int status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For the code of a collective call of libtorus, and for that of any other. */
void example_check_all(torus_code_t code);
void example_check(torus_code_t code);

/* Collective: zeroed memory, unless the hosts have too little for all their ranks. */
void *example_allocate(size_t bytes);

/* Collective: the median, over the runs after a first, of the slowest rank's seconds. */
double example_time(void (*run)(void *), void *argument, int runs);

#endif
