/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_log.h"

#include <stdarg.h>
#include <stdio.h>

#include "ompi/runtime/mpiruntime.h"
#include "opal/util/output.h"

#include "base/status.h"

#if TORUS_IN_TREE
#include "opal/util/show_help.h"
#define help_text(topic, arguments)                                                                \
    opal_show_help_vstring("help-mpi-coll-torus.txt", topic, false, arguments)
#else
#include "out_of_tree/help.h"
#define help_text torus_help_text
#endif

static int stream = -1;

void torus_log_open(void)
{
    static char prefix[] = "torus: ";
    opal_output_stream_t description;

    OBJ_CONSTRUCT(&description, opal_output_stream_t);
    description.lds_prefix = prefix;
    description.lds_want_stderr = true;
    stream = opal_output_open(&description);
    OBJ_DESTRUCT(&description);
}

void torus_log_close(void)
{
    opal_output_close(stream);
    stream = -1;
}

void torus_log(const char *format, ...)
{
    torus_error_t raw;
    torus_error_t line;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(raw.text, sizeof(raw.text), format, arguments);
    va_end(arguments);
    torus_fail(&line, TORUS_OK, "%s", raw.text);
    opal_output(stream, "%s", line.text);
}

void torus_show_help(const char *topic, ...)
{
    va_list arguments;

    va_start(arguments, topic);
    char *text = help_text(topic, arguments);
    va_end(arguments);
    if (NULL != text) {
        torus_log("%.*s", (int) strlen(text) - 1, text);
    }
    free(text);
}

void torus_abort_undecided(ompi_communicator_t *comm)
{
    torus_show_help("cannot decide");
    ompi_mpi_abort(comm, MPI_ERR_INTERN);
}
