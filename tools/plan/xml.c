/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "plan/xml.h"

#include <iconv.h>
#include <stddef.h>
#include <string.h>

#define REPLACEMENT 0xFFFD
#define ELLIPSIS 0x2026

static wchar_t next_character(iconv_t decoder, const char **text)
{
    const char *start = *text;
    wchar_t code = REPLACEMENT;
    char *out = (char *) &code;
    size_t length = strnlen(start, 4);
    size_t room = sizeof(code);

    iconv(decoder, (char **) text, &length, &out, &room);
    *text += start == *text;
    return code < ' ' || (0x7F <= code && code < 0xA0) || 0xFFFF == (code | 1) || code > 0x10FFFF
               ? REPLACEMENT
               : code;
}

void torus_xml_name(FILE *out, const char *name, size_t most)
{
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    const size_t head = (most - 1) / 2;
    size_t length = 0;

    for (const char *rest = name; '\0' != *rest; ++length) {
        next_character(decoder, &rest);
    }
    for (size_t i = 0; i < length; ++i) {
        const wchar_t code = next_character(decoder, &name);

        if (length <= most || i < head || length - i < most - head) {
            fprintf(out, code > '~' || NULL != strchr("<>&", code) ? "&#%d;" : "%c", (int) code);
        } else if (i == head) {
            fprintf(out, "&#%d;", ELLIPSIS);
        }
    }
    iconv_close(decoder);
}
