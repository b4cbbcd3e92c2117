/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What every test program needs: failures and hangs that name their case, and torus's settings. */

#ifndef TORUS_TEST_JOB_H
#define TORUS_TEST_JOB_H

#include <mpi.h>
#include <stddef.h>

#define MAX_RANKS 32

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define LENGTH(array) ((int) (sizeof(array) / sizeof(*(array))))
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void) 0 : fail("%s:%d: not true: %s", __FILE__, __LINE__, #condition))

void job_start(int thread_level);

/* World rank 0 prints what was expected of torus, for common.sh to hold against its statistics. */
void job_finish(void);

/*
 * Names what runs from now on, should it fail, crash, or take over TORUS_PATIENCE seconds. Only the
 * main thread may call it.
 */
void job_enter(const char *format, ...) PRINTF_LIKE(1, 2);

_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1, 2);

/* One more call must show in the statistics. The algorithm "any" is any but "fallback". */
void expect(const char *operation, const char *algorithm);

/* These write coll_torus_NAME, for communicators made afterwards. */
void set_number(const char *name, long value);
void set_algorithm(const char *operation, const char *algorithm);

/* Zeroed, and never NULL. */
void *allocate(size_t count, size_t size);

int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);
void pause_for(long microseconds);

/* The most memory that the process has held so far, in bytes. */
size_t peak_memory(void);

#endif
