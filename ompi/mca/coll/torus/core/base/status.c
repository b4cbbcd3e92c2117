/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

/* The length of the printable UTF-8 character at text, or 0 if there is none. */
static size_t printable_length(const unsigned char *text)
{
    if (text[0] < 0x80) {
        return ' ' <= text[0] && 0x7f != text[0] ? 1 : 0;
    }
    /* U+0080 to U+009F are controls too, and some terminals obey them. */
    if (text[0] < 0xc2 || text[0] > 0xf4 || (0xc2 == text[0] && text[1] < 0xa0)) {
        return 0;
    }
    size_t length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < length; ++i) {
        if (0x80 != (text[i] & 0xc0)) {
            return 0;
        }
    }
    return length;
}

torus_status_t torus_fail(torus_error_t *error, torus_status_t status, const char *format, ...)
{
    torus_error_t result = {{0}}; /* an argument may be error's own text */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof(result.text), format, arguments);
    va_end(arguments);

    for (char *at = result.text; '\0' != *at;) {
        size_t length = printable_length((const unsigned char *) at);
        if (0 == length) {
            *at++ = '?';
        }
        at += length;
    }
    if (NULL != error) {
        *error = result;
    }
    return status;
}
