/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "common/reading.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/lexer.h"
#include "common/memory.h"

torus_status_t torus_take_text(const char *bytes, size_t length, char **text, int *line,
                               torus_error_t *error)
{
    const torus_status_t status = torus_decode_text(bytes, &length, text, error);

    *line = 0;
    if (TORUS_OK != status || strlen(*text) == length) {
        return status;
    }
    *line = 1;
    for (const char *at = *text; '\0' != *at; ++at) {
        *line += '\n' == *at;
    }
    return torus_fail(error, TORUS_ERR_INPUT, TORUS_NUL_IN_TEXT);
}

torus_status_t torus_read_text(FILE *stream, char **text, int *line, torus_error_t *error)
{
    char *bytes = torus_need(malloc(TORUS_MAX_FILE_BYTES + 1));
    const size_t length = fread(bytes, 1, TORUS_MAX_FILE_BYTES + 1, stream);
    torus_status_t status = TORUS_ERR_INPUT;

    *text = NULL;
    *line = 0;
    if (ferror(stream)) {
        torus_fail(error, status, "%s", strerror(errno));
    } else if (length > TORUS_MAX_FILE_BYTES) {
        torus_fail(error, status, "is larger than %d MiB", TORUS_MAX_FILE_MIB);
    } else {
        status = torus_take_text(bytes, length, text, line, error);
    }
    free(bytes);
    return status;
}
