/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* --tune: times recipes on this job, and writes the winners as rules. */

#ifndef TORUS_BENCH_TUNE_H
#define TORUS_BENCH_TUNE_H

#include "measure.h"

/*
 * mpirun looks for its own option --tune among the program's arguments too, unless fewer than two
 * follow it. This keeps MPI_Init from reading the next one as a file of parameters, and tells
 * whether it would have.
 */
bool torus_tune_undo_mpirun(int argc, char **argv);

/* Call before MPI_Init, which reads the environment. */
void torus_tune_prepare(void);

/* Collective; all ranks get the same answer. */
bool torus_tune(torus_bench_t *bench, torus_error_t *error);

#endif
