/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reads a file of lldpcli's output, and hands it to the parser of its format. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "collect/lldp.h"
#include "common/reading.h"

static torus_status_t parse(torus_lldp_t *lldp, char *text, int *line, torus_error_t *error)
{
    const char first = text[strspn(text, " \t\n")];
    return '{' == first || '[' == first ? torus_lldp_parse_json(lldp, text, line, error)
                                        : torus_lldp_parse_keyvalue(lldp, text, line, error);
}

/* Pipes will do, since another machine's output often comes through ssh. */
torus_status_t torus_lldp_read(torus_lldp_t *lldp, const char *path, torus_error_t *error)
{
    FILE *stream = 0 == strcmp(path, "-") ? stdin : fopen(path, "rb");
    if (NULL == stream) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s: %s", path, strerror(errno));
    }
    const char *name = stdin == stream ? "<stdin>" : path;
    char *text = NULL;
    int line = 0;
    torus_status_t status = torus_read_text(stream, &text, &line, error);
    if (stdin != stream) {
        fclose(stream);
    }
    if (TORUS_OK == status) {
        status = parse(lldp, text, &line, error);
    }
    free(text);
    if (TORUS_OK == status) {
        return status;
    }
    return 0 == line ? torus_fail(error, status, "%s: %s", name, error->text)
                     : torus_fail(error, status, "%s:%d: %s", name, line, error->text);
}
