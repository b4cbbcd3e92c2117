/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "base/unicode.h"

#include <errno.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"

#define DOS_END_OF_FILE '\x1a'
#define MAX_CHARACTER_BYTES 4

/* Converts as much as fits, and moves *out past it. Returns how many bytes it took. */
static size_t convert(const char *to, const char *from, const char *bytes, size_t length,
                      char **out, size_t room)
{
    iconv_t converter = iconv_open(to, from);
    char *in = (char *) bytes;
    if ((iconv_t) -1 != converter) {
        iconv(converter, &in, &length, out, &room);
        iconv_close(converter);
    }
    return (size_t) (in - bytes);
}

/* Files joined by cat have marks inside, and converting a CRLF file twice leaves CR CR LF. */
static size_t normalise(char *text, const char *end)
{
    char *out = text;
    for (const char *at = text; at < end;) {
        if (torus_starts_with(at, TORUS_BYTE_ORDER_MARK)) {
            at += strlen(TORUS_BYTE_ORDER_MARK);
        } else if ('\r' == *at) {
            at += torus_starts_with(at, "\r\r\n") ? 3 : '\n' == at[1] ? 2 : 1;
            *out++ = '\n';
        } else {
            *out++ = *at++;
        }
    }
    out -= out > text && DOS_END_OF_FILE == out[-1];
    *out = '\0';
    return (size_t) (out - text);
}

char *torus_to_utf8(const char *bytes, size_t *length)
{
    const bool is_utf16 =
        *length >= 2 && (0 == memcmp(bytes, "\xff\xfe", 2) || 0 == memcmp(bytes, "\xfe\xff", 2));
    const size_t room = is_utf16 ? 2 * *length : *length;
    char *text = malloc(room + 1);
    char *end = text;
    if (NULL == text) {
        errno = ENOMEM;
        return NULL;
    }
    if (is_utf16 && *length != convert("UTF-8", "UTF-16", bytes, *length, &end, room)) {
        free(text);
        errno = EILSEQ;
        return NULL;
    }
    if (!is_utf16 && *length > 0) {
        end = (char *) memcpy(text, bytes, *length) + *length;
    }
    *end = '\0';
    *length = normalise(text, end);
    return text;
}

size_t torus_utf8_decode(const char *text, uint32_t *code)
{
    wchar_t wide = (unsigned char) *text;
    char *out = (char *) &wide;
    const size_t length = wide < 0x80
                              ? 0 != wide
                              : convert("WCHAR_T", "UTF-8", text,
                                        strnlen(text, MAX_CHARACTER_BYTES), &out, sizeof(wide));
    *code = (uint32_t) wide;
    return *code <= 0x10ffff ? length : 0;
}

size_t torus_printable_length(const char *text)
{
    static const uint32_t hidden[][2] = {
        {0, 0x1f}, {0x7f, 0x9f}, {0x2028, 0x202e}, {0x2066, 0x2069}, {0xfffe, 0xffff}};
    uint32_t code = 0;
    const size_t length = torus_utf8_decode(text, &code);
    for (size_t i = 0; i < sizeof(hidden) / sizeof(hidden[0]); ++i) {
        if (hidden[i][0] <= code && code <= hidden[i][1]) {
            return 0;
        }
    }
    return length;
}

size_t torus_printable_span(const char *text)
{
    size_t span = 0;
    for (size_t length = 1; 0 != length; span += length) {
        length = torus_printable_length(text + span);
    }
    return span;
}

void torus_print_escaped(FILE *stream, const char *text, const char *ending)
{
    for (size_t span = torus_printable_span(text); '\0' != text[span];
         span = torus_printable_span(text)) {
        fprintf(stream, "%.*s\\x%02x", (int) span, text, (unsigned char) text[span]);
        text += span + 1;
    }
    fprintf(stream, "%s%s", text, ending);
}

void torus_say(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t room = (size_t) vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = calloc(room, 1);
    va_start(arguments, format);
    vsnprintf(text, NULL == text ? 0 : room, format, arguments);
    va_end(arguments);
    torus_print_escaped(stream, NULL == text ? "out of memory" : text, "\n");
    free(text);
}
