/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the component prints: lines on stderr that start with "torus: ", through opal_output. */

#ifndef MCA_COLL_TORUS_LOG_H
#define MCA_COLL_TORUS_LOG_H

#include "coll_torus_compat.h"

void torus_log_open(void);
void torus_log_close(void);

/* Control characters are made harmless, since lines quote users' files. */
void torus_log(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same for a topic of help-mpi-coll-torus.txt. */
void torus_show_help(const char *topic, ...);

/* For a failure of this rank alone, after which it cannot know which path its peers take. */
void torus_abort_undecided(ompi_communicator_t *comm);

#endif
