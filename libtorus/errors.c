/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "errors.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

const char *torus_strerror(torus_code_t code)
{
    static const char *const messages[] = {
        [TORUS_SUCCESS] = "success",
        [TORUS_E_ARGUMENT] = "invalid argument",
        [TORUS_E_MEMORY] = "out of memory",
        [TORUS_E_MPI] = "an MPI call failed",
        [TORUS_E_TOPOLOGY] = "the topology cannot be used",
        [TORUS_E_MISMATCH] = "descriptions disagree",
        [TORUS_E_OVERLAP] = "source and target buffers overlap",
        [TORUS_E_STATE] = "call out of order",
        [TORUS_E_LIMIT] = "a limit is exceeded",
        [TORUS_E_FILE] = "a file cannot be used",
    };
    return (size_t) code < sizeof(messages) / sizeof(*messages) ? messages[code] : "unknown error";
}

torus_error_t *torus_cause(void)
{
    static _Thread_local torus_error_t cause;
    return &cause;
}

const char *torus_last_error(void)
{
    return torus_cause()->text;
}

/* It formats into a copy first, since the last cause may be one of the arguments. */
void torus_set_cause(const char *format, ...)
{
    torus_error_t raw;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(raw.text, sizeof(raw.text), format, arguments);
    va_end(arguments);
    torus_fail(torus_cause(), TORUS_OK, "%s", raw.text);
}

torus_code_t torus_check_range(const char *name, int64_t value, int64_t min, int64_t max)
{
    return value >= min && value <= max
               ? TORUS_SUCCESS
               : TORUS_RAISE(TORUS_RANGE_CODE(value, max),
                             "%s is %" PRId64 ", but must be from %" PRId64 " to %" PRId64, name,
                             value, min, max);
}

torus_code_t torus_close_output(FILE *file, const char *path)
{
    const bool is_written = NULL != file && !ferror(file);

    return NULL != file && 0 == fclose(file) && is_written
               ? TORUS_SUCCESS
               : TORUS_RAISE(TORUS_E_FILE, "%.700s: %s", path, strerror(errno));
}

bool torus_mpi_has_ended(void)
{
    int has_ended = 0;

    MPI_Finalized(&has_ended);
    return has_ended;
}

torus_code_t torus_check_mpi(int status)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;

    if (MPI_SUCCESS == status) {
        return TORUS_SUCCESS;
    }
    if (torus_mpi_has_ended()) {
        return TORUS_AFTER_MPI();
    }
    MPI_Error_string(status, text, &length);
    return TORUS_RAISE(TORUS_E_MPI, "%s", text);
}
