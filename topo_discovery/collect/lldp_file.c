/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Turns a file of lldpcli's output into plain lines, and hands it to the parser of its format. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "base/bounds.h"
#include "base/lexer.h"
#include "collect/lldp.h"
#include "common/memory.h"

#define BYTE_ORDER_MARK u8"\ufeff"

/* Pipes will do, since another machine's output often comes through ssh. */
static torus_status_t decode(FILE *stream, torus_lexer_t *decoded, torus_error_t *error)
{
    char *bytes = torus_need(malloc(TORUS_MAX_FILE_BYTES + 1));
    const size_t length = fread(bytes, 1, TORUS_MAX_FILE_BYTES + 1, stream);
    torus_status_t status = TORUS_OK;
    if (ferror(stream)) {
        status = torus_fail(error, TORUS_ERR_INPUT, "%s", strerror(errno));
    } else if (length > TORUS_MAX_FILE_BYTES) {
        status = torus_fail(error, TORUS_ERR_INPUT, "is larger than %d MiB", TORUS_MAX_FILE_MIB);
    } else {
        status = torus_lexer_open(decoded, bytes, length, error);
    }
    free(bytes);
    return status;
}

static torus_status_t load(const char *path, torus_lexer_t *decoded, torus_error_t *error)
{
    if (0 == strcmp(path, "-")) {
        return decode(stdin, decoded, error);
    }
    FILE *stream = fopen(path, "rb");
    if (NULL == stream) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s", strerror(errno));
    }
    const torus_status_t status = decode(stream, decoded, error);
    fclose(stream);
    return status;
}

/* Ends every line with LF alone, and drops byte-order marks, which joined files have inside. */
static torus_status_t tidy(char *text, const char *end, int *line, torus_error_t *error)
{
    char *out = text;
    *line = 1;
    for (const char *at = text; at < end;) {
        if ('\0' == *at) {
            return torus_fail(error, TORUS_ERR_INPUT,
                              "NUL byte: the file is binary or damaged, or is not UTF-8 text");
        }
        if (torus_starts_with(at, BYTE_ORDER_MARK)) {
            at += strlen(BYTE_ORDER_MARK);
        } else if ('\r' == *at || '\n' == *at) {
            at += torus_starts_with(at, "\r\r\n") ? 3 : torus_starts_with(at, "\r\n") ? 2 : 1;
            *out++ = '\n';
            ++*line;
        } else {
            *out++ = *at++;
        }
    }
    *out = '\0';
    return TORUS_OK;
}

static torus_status_t parse(torus_lldp_t *lldp, char *text, int *line, torus_error_t *error)
{
    const char first = text[strspn(text, " \t\n")];
    return '{' == first || '[' == first ? torus_lldp_parse_json(lldp, text, line, error)
                                        : torus_lldp_parse_keyvalue(lldp, text, line, error);
}

torus_status_t torus_lldp_read(torus_lldp_t *lldp, const char *path, torus_error_t *error)
{
    torus_lexer_t decoded = {0};
    int line = 0;
    torus_status_t status = load(path, &decoded, error);
    if (TORUS_OK == status && NULL != decoded.text) {
        status = tidy(decoded.text, decoded.end, &line, error);
        if (TORUS_OK == status) {
            status = parse(lldp, decoded.text, &line, error);
        }
    }
    torus_lexer_close(&decoded);
    if (TORUS_OK == status) {
        return status;
    }
    const char *name = 0 == strcmp(path, "-") ? "<stdin>" : path;
    return 0 == line ? torus_fail(error, status, "%s: %s", name, error->text)
                     : torus_fail(error, status, "%s:%d: %s", name, line, error->text);
}
