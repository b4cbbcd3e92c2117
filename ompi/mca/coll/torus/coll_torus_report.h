/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the plug-in prints, other than its stats. */

#ifndef MCA_COLL_TORUS_REPORT_H
#define MCA_COLL_TORUS_REPORT_H

#include "coll_torus_compat.h"

/* One line on stderr, with control characters made harmless. */
void torus_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/*
 * Warns if the communicator's hosts disagree or are not all listed, and aborts if one is strict.
 * Every rank may call it: only the first that has torus turned on speaks, and only once.
 */
void torus_report_problems(ompi_communicator_t *comm);

#endif
