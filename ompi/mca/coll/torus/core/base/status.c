/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/unicode.h"

torus_status_t torus_fail(torus_error_t *error, torus_status_t status, const char *format, ...)
{
    torus_error_t result = {{0}}; /* an argument may be error's own text */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof(result.text), format, arguments);
    va_end(arguments);

    for (char *at = result.text + torus_printable_span(result.text); '\0' != *at;
         at += torus_printable_span(at)) {
        *at = '?';
    }
    if (NULL != error) {
        *error = result;
    }
    return status;
}
