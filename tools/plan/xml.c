/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "plan/xml.h"

#include <stddef.h>
#include <string.h>

#include "base/unicode.h"

#define REPLACEMENT 0xFFFD
#define ELLIPSIS 0x2026

static uint32_t next_character(const char **text)
{
    uint32_t code = 0;
    const size_t length = torus_utf8_decode(*text, &code);

    *text += 0 == length ? 1 : length;
    return 0 == length || code < ' ' || (0x7F <= code && code < 0xA0) || 0xFFFF == (code | 1)
                   || code > 0x10FFFF
               ? REPLACEMENT
               : code;
}

void torus_xml_name(FILE *out, const char *name, size_t most)
{
    const size_t head = (most - 1) / 2;
    size_t length = 0;

    for (const char *rest = name; '\0' != *rest; ++length) {
        next_character(&rest);
    }
    for (size_t i = 0; i < length; ++i) {
        const uint32_t code = next_character(&name);

        if (length <= most || i < head || length - i < most - head) {
            fprintf(out, code > '~' || NULL != strchr("<>&", (int) code) ? "&#%d;" : "%c",
                    (int) code);
        } else if (i == head) {
            fprintf(out, "&#%d;", ELLIPSIS);
        }
    }
}
