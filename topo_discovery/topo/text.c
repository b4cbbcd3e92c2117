/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topo/text.h"

#include <stdarg.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/spelling.h"

static bool is_shown(uint32_t code)
{
    static const uint32_t hidden[][2] = {{0, 0x1f},        {0x7f, 0x9f},     {0x2028, 0x202e},
                                         {0x2066, 0x2069}, {0xd800, 0xdfff}, {0xfffe, 0xffff}};

    for (size_t i = 0; i < sizeof(hidden) / sizeof(hidden[0]); ++i) {
        if (hidden[i][0] <= code && code <= hidden[i][1]) {
            return false;
        }
    }
    return code <= 0x10ffff;
}

size_t torus_printable_length(const char *text)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *) text;

    if (bytes[0] < 0x80) {
        return is_shown(bytes[0]) ? 1 : 0;
    }
    if (bytes[0] < 0xc0 || bytes[0] > 0xf7) {
        return 0;
    }
    const size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> length);

    for (size_t i = 1; i < length; ++i) {
        if (0x80 != (bytes[i] & 0xc0)) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    return code >= lowest[length] && is_shown(code) ? length : 0;
}

bool torus_is_printable(const char *text)
{
    for (size_t length = 1; 0 != length; text += length) {
        length = torus_printable_length(text);
    }
    return '\0' == *text;
}

static void write_printable(FILE *stream, const char *text)
{
    while ('\0' != *text) {
        const size_t length = torus_printable_length(text);

        if (0 == length) {
            fprintf(stream, "\\x%02x", (unsigned char) *text++);
        }
        fwrite(text, 1, length, stream);
        text += length;
    }
}

char *torus_printable(const char *text)
{
    char *copy = NULL;
    size_t length = 0;
    FILE *stream = torus_need(open_memstream(&copy, &length));

    write_printable(stream, text);
    return torus_need(0 == fclose(stream) ? copy : NULL);
}

void torus_say(FILE *stream, const char *format, ...)
{
    char *text = NULL;
    size_t length = 0;
    FILE *memory = torus_need(open_memstream(&text, &length));
    va_list arguments;

    va_start(arguments, format);
    vfprintf(memory, format, arguments);
    va_end(arguments);
    char *line = torus_printable(torus_need(0 == fclose(memory) ? text : NULL));

    fprintf(stream, "%s\n", line);
    free(line);
    free(text);
}

char *torus_list_text(const char *const *names, int32_t count)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = torus_need(open_memstream(&text, &length));

    torus_write_list(stream, names, count);
    return torus_need(0 == fclose(stream) ? text : NULL);
}
