/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

/* Returns what follows the digits, or NULL. */
static const char *parse_digits(const char *text, uint64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char) text[0]) && 0 == errno ? end : NULL;
}

bool torus_parse_count(const char *text, uint64_t limit, uint64_t *value)
{
    const char *rest = parse_digits(text, value);
    return NULL != rest && '\0' == *rest && *value <= limit;
}

bool torus_parse_bytes(const char *text, uint64_t limit, uint64_t *value)
{
    static const char prefixes[] = "KMG";
    const char *unit = parse_digits(text, value);
    if (NULL == unit) {
        return false;
    }
    const char *prefix = '\0' == *unit ? NULL : strchr(prefixes, toupper((unsigned char) *unit));
    int shift = 0;
    if (NULL != prefix) {
        shift = 10 * (int) (prefix - prefixes + 1);
        unit += 0 == strcasecmp(unit + 1, "iB") ? 2 : 1;
    }
    if (('\0' != *unit && 0 != strcasecmp(unit, "B")) || *value > limit >> shift) {
        return false;
    }
    *value <<= shift;
    return true;
}

torus_label_t torus_format_bytes(size_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    while (unit < 3 && 0 != bytes && 0 == bytes % 1024) {
        bytes /= 1024;
        ++unit;
    }
    return torus_label("%zu %s", bytes, units[unit]);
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

void torus_say(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);
    fprintf(stderr, "torus-bench: %s\n", line);
}
