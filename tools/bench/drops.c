/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "drops.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "text.h"

/* Counts travel between ranks as doubles. */
#define MAX_DROPS (UINT64_C(1) << 53)

static const char *trim(char *text, size_t length)
{
    while (length > 0 && isspace((unsigned char) text[length - 1])) {
        --length;
    }
    text[length] = '\0';
    while (isspace((unsigned char) *text)) {
        ++text;
    }
    return text;
}

torus_status_t torus_drops_read(const char *command, int64_t *drops, torus_error_t *error)
{
    FILE *output = popen(command, "r");
    if (NULL == output) {
        return torus_fail(error, TORUS_ERR_INPUT, "cannot run the drops command: %s",
                          strerror(errno));
    }
    char text[80];
    const char *number = trim(text, fread(text, 1, sizeof(text) - 1, output));
    if (0 != pclose(output)) {
        return torus_fail(error, TORUS_ERR_INPUT, "the drops command failed: %s", command);
    }
    uint64_t value = 0;
    if (!torus_parse_count(number, MAX_DROPS, &value)) {
        return torus_fail(error, TORUS_ERR_INPUT, "the drops command printed '%s', not one number",
                          number);
    }
    *drops = (int64_t) value;
    return TORUS_OK;
}
