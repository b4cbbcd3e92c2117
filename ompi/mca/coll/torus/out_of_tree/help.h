/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The help file, compiled in: Open MPI looks for such files only in its own data folder. */

#ifndef TORUS_HELP_H
#define TORUS_HELP_H

#include <stdarg.h>

/* As opal_show_help_vstring() with no header. The caller frees it. NULL if memory ran out. */
char *torus_help_text(const char *topic, va_list arguments);

#endif
