/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

torus_label_t torus_label(const char *format, ...)
{
    torus_label_t label;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label.text, sizeof(label.text), format, arguments);
    va_end(arguments);
    return label;
}

torus_label_t torus_next_item(const char **list, char separator)
{
    const char *item = *list;
    const char *end = strchr(item, separator);
    *list = NULL == end ? NULL : end + 1;
    return torus_label("%.*s", (int) (NULL == end ? strlen(item) : (size_t) (end - item)), item);
}

torus_label_t torus_format_bytes(size_t bytes)
{
    const char *unit = torus_size_unit(&bytes);
    return torus_label("%zu %s", bytes, unit);
}

torus_label_t torus_format_seconds(double seconds)
{
    if (seconds < 1e-3) {
        return torus_label("%.1f us", seconds * 1e6);
    }
    if (seconds >= 10) {
        return torus_label("%.1f s", seconds);
    }
    return torus_label("%.*f ms", seconds < 1e-2 ? 2 : 1, seconds * 1e3);
}
