/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Masks from Netpbm's images and from text. libnetpbm will not do: it prints, and exits. */

#include "grids/mask.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/ascii.h"
#include "base/file.h"
#include "base/lexer.h"
#include "errors.h"

#define MAX_GREY 65535
#define SEPARATORS " \t\r,;\""

/* Netpbm's first two bytes are P and one of these. */
enum {
    PLAIN_BITS = '1',
    PLAIN_GREYS = '2',
    RAW_BITS = '4',
    RAW_GREYS = '5'
};

static bool is_one_of(int c, const char *characters)
{
    return c > 0 && NULL != strchr(characters, c);
}

/* The next byte that is neither blank nor in a comment, or EOF. */
static int read_visible(FILE *file)
{
    int c = getc_unlocked(file);

    for (bool in_comment = false; EOF != c; c = getc_unlocked(file)) {
        in_comment = '#' == c || (in_comment && '\n' != c && '\r' != c);
        if (!in_comment && !is_one_of(c, " \t\r\n\v\f")) {
            break;
        }
    }
    return c;
}

/* Returns -1 if there is no number. Unless `is_one_digit`, it also takes the blank that follows. */
static int64_t read_number(FILE *file, bool is_one_digit)
{
    int c = read_visible(file);
    int64_t number = 0;

    if (!torus_is_digit((char) c) || is_one_digit) {
        return torus_is_digit((char) c) ? c - '0' : -1;
    }
    for (; torus_is_digit((char) c); c = getc_unlocked(file)) {
        number = number > TORUS_MAX_CELLS ? number : 10 * number + c - '0';
    }
    if ('#' == c) {
        /* The end of the comment's line counts as that blank: raw pixels may follow it. */
        while (EOF != c && '\n' != c && '\r' != c) {
            c = getc_unlocked(file);
        }
    }
    return EOF == c || c <= ' ' ? number : -1;
}

/* Returns -1 on failure. `byte` holds the bits of a raw bitmap from one call to the next. */
static int64_t read_pixel(FILE *file, int kind, int64_t white, int64_t x, int *byte)
{
    if (PLAIN_BITS == kind || PLAIN_GREYS == kind) {
        return read_number(file, PLAIN_BITS == kind);
    }
    if (RAW_BITS == kind) {
        *byte = 0 == x % 8 ? getc_unlocked(file) : *byte;
        return EOF == *byte ? -1 : *byte >> (7 - x % 8) & 1;
    }
    const int high = white > UINT8_MAX ? getc_unlocked(file) : 0;
    const int low = getc_unlocked(file);
    return EOF == high || EOF == low ? -1 : high << 8 | low;
}

static torus_code_t read_image(FILE *file, int kind, torus_mask_t **mask)
{
    const bool is_bits = PLAIN_BITS == kind || RAW_BITS == kind;
    const int64_t width = read_number(file, false);
    const int64_t height = read_number(file, false);
    const int64_t white = is_bits ? 1 : read_number(file, false);

    if (width < 0 || height < 0 || white < 1 || white > MAX_GREY) {
        return TORUS_RAISE(TORUS_E_FILE, "the image's header is damaged");
    }
    const torus_code_t code = torus_mask_allocate(width, height, mask);
    for (int64_t y = 0; TORUS_SUCCESS == code && y < height; ++y) {
        int byte = 0;

        for (int64_t x = 0; x < width; ++x) {
            const int64_t pixel = read_pixel(file, kind, white, x, &byte);

            if (pixel < 0 || pixel > white) {
                return TORUS_RAISE(TORUS_E_FILE, "the image %s in row %" PRId64 " of %" PRId64,
                                   pixel < 0 && feof(file) ? "ends" : "is damaged", y + 1, height);
            }
            (*mask)->fixed[y * width + x] = is_bits ? 1 == pixel : 2 * pixel < white;
        }
    }
    if (TORUS_SUCCESS == code && EOF != read_visible(file)) {
        return TORUS_RAISE(TORUS_E_FILE,
                           "the image has more than the %" PRId64 " x %" PRId64
                           " pixels that its header gives",
                           width, height);
    }
    return code;
}

typedef struct {
    int64_t width;
    int64_t height;
    int64_t cells; /* in all rows so far */
    int line;
    bool has_blanks;
    bool has_digits;
} text_mask_t;

static torus_code_t end_row(text_mask_t *text)
{
    const int64_t length = text->cells - text->width * text->height;

    text->width = 0 == text->width ? length : text->width;
    text->height += 0 != length;
    if (0 != length && length != text->width) {
        return TORUS_RAISE(TORUS_E_FILE,
                           "line %d has %" PRId64 " cells, but the first has %" PRId64
                           " (a free cell is '.' or 0, not a space)",
                           text->line, length, text->width);
    }
    ++text->line;
    return TORUS_SUCCESS;
}

static const char *skip_zeros(const char *at, const char *end)
{
    while (at < end && '0' == *at) {
        ++at;
    }
    return at;
}

/* What NumPy and spreadsheets write after a whole number, such as .000e+00. */
static ptrdiff_t tail_length(const char *start, const char *end)
{
    const char *at = start < end && '.' == *start ? skip_zeros(start + 1, end) : start;

    if (end - at > 2 && is_one_of(at[0], "eE") && is_one_of(at[1], "+-") && '0' == at[2]) {
        at = skip_zeros(at + 2, end);
    }
    return at - start > 1 && (at == end || is_one_of(*at, SEPARATORS "\n")) ? at - start : 0;
}

/* Moves the cells to the start of the text, as bytes. */
static torus_code_t scan_text(char *start, const char *end, text_mask_t *text)
{
    torus_code_t code = TORUS_SUCCESS;

    for (const char *at = start; TORUS_SUCCESS == code && at < end; ++at) {
        const char c = *at;

        if ('#' == c || 'X' == c || 'x' == c || '1' == c || '.' == c || '0' == c) {
            if ('.' == c && text->has_digits) {
                return TORUS_RAISE(TORUS_E_FILE, "line %d: a number must be 0 or 1", text->line);
            }
            text->has_digits |= torus_is_digit(c);
            start[text->cells++] = (char) ('.' != c && '0' != c);
            at += torus_is_digit(c) ? tail_length(at + 1, end) : 0;
        } else if ('\n' == c || ('\r' == c && (at + 1 == end || '\n' != at[1]))) {
            code = end_row(text);
        } else if (is_one_of(c, SEPARATORS)) {
            text->has_blanks |= '\r' != c;
        } else {
            return TORUS_RAISE(TORUS_E_FILE,
                               "line %d: '%c' is no cell: # X 1 are fixed, and . 0 free",
                               text->line, c > ' ' && c <= '~' ? c : '?');
        }
    }
    return TORUS_SUCCESS == code ? end_row(text) : code;
}

static torus_code_t read_text(const char *path, torus_mask_t **mask)
{
    torus_lexer_t lexer = {0};
    text_mask_t text = {.line = 1};
    char *bytes = NULL;
    size_t length = 0;
    torus_code_t code = TORUS_E_FILE;

    if (TORUS_OK == torus_file_load(path, &bytes, &length, torus_cause())
        && TORUS_OK == torus_lexer_open(&lexer, bytes, length, torus_cause())) {
        lexer.at += torus_starts_with(lexer.at, "\xef\xbb\xbf") ? 3 : 0;
        code = scan_text(lexer.at, lexer.end, &text);
    }
    if (TORUS_SUCCESS == code && text.has_blanks && 0 != text.cells
        && NULL == memchr(lexer.at, 0, (size_t) text.cells)) {
        code = TORUS_RAISE(TORUS_E_FILE,
                           "no cell is free: write '.' or 0 for one, not a space or nothing");
    }
    if (TORUS_SUCCESS == code) {
        code = torus_mask_create(text.width, text.height, (unsigned char *) lexer.at, mask);
    }
    torus_lexer_close(&lexer);
    free(bytes);
    return code;
}

static torus_code_t read_any(const char *path, torus_mask_t **mask)
{
    struct stat about;
    char magic[4] = "";

    if (0 == stat(path, &about) && !S_ISREG(about.st_mode)) {
        return TORUS_RAISE(TORUS_E_FILE, "not a regular file");
    }
    FILE *file = fopen(path, "rbe");
    if (NULL == file) {
        return TORUS_RAISE(TORUS_E_FILE, "%s", strerror(errno));
    }
    const bool has_magic = 2 == fread(magic, 1, 2, file);
    torus_code_t code = TORUS_SUCCESS;

    if (has_magic && 'P' == magic[0] && is_one_of(magic[1], "1245")) {
        code = read_image(file, magic[1], mask);
    } else if ('P' == magic[0] || 0 == strcmp(magic, "\x89P") || 0 == strcmp(magic, "\xff\xd8")) {
        code = TORUS_RAISE(TORUS_E_FILE, "convert this image to PBM or PGM");
    } else {
        code = read_text(path, mask);
    }
    fclose(file);
    return code;
}

torus_code_t torus_mask_read(const char *path, torus_mask_t **mask)
{
    if (NULL != mask) {
        *mask = NULL;
    }
    if (NULL == path || NULL == mask) {
        return TORUS_NULL_ARGUMENT();
    }
    const torus_code_t code = read_any(path, mask);

    if (TORUS_SUCCESS == code) {
        torus_mask_seal(*mask);
        return code;
    }
    torus_mask_free(*mask);
    *mask = NULL;
    return TORUS_RAISE(TORUS_E_ARGUMENT == code ? TORUS_E_FILE : code, "%.700s: %s", path,
                       torus_last_error());
}
