/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "plan/xml.h"

#include <stdbool.h>
#include <stdint.h>

#define REPLACEMENT 0xFFFD
#define ELLIPSIS 0x2026

static bool is_printable(uint32_t code)
{
    return (0x20 <= code && code < 0x7F) || (0xA0 <= code && code < 0xD800)
           || (0xE000 <= code && code < 0xFFFE) || (0x10000 <= code && code <= 0x10FFFF);
}

static uint32_t next_character(const char **text)
{
    /* By the number of bytes that follow. A smaller code has a shorter form, the only legal one. */
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char) *(*text)++;
    const int followers = (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t code = 0 == followers ? lead : lead & (0x3FU >> followers);

    if ((0x80 <= lead && 0 == followers) || 0xF8 <= lead) {
        return REPLACEMENT;
    }
    for (int i = 0; i < followers; ++i, ++*text) {
        if (0x80 != ((unsigned char) **text & 0xC0)) {
            return REPLACEMENT;
        }
        code = code << 6 | ((unsigned char) **text & 0x3F);
    }
    return least[followers] <= code && is_printable(code) ? code : REPLACEMENT;
}

static void put_character(FILE *out, uint32_t code)
{
    if (code > '~' || '<' == code || '>' == code || '&' == code) {
        fprintf(out, "&#%u;", (unsigned) code);
    } else {
        fputc((int) code, out);
    }
}

void torus_xml_name(FILE *out, const char *name, size_t most)
{
    size_t length = 0;

    for (const char *rest = name; '\0' != *rest; ++length) {
        next_character(&rest);
    }
    const size_t head = (most - 1) / 2;
    for (size_t i = 0; i < length; ++i) {
        const uint32_t code = next_character(&name);

        if (length <= most || i < head || length - i < most - head) {
            put_character(out, code);
        } else if (i == head) {
            put_character(out, ELLIPSIS);
        }
    }
}
