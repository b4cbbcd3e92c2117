/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topo/text.h"

#include "common/memory.h"
#include "common/spelling.h"

char *torus_printable(const char *text)
{
    char *copy = NULL;
    size_t length = 0;
    FILE *stream = torus_need(open_memstream(&copy, &length));

    torus_print_escaped(stream, text, "");
    return torus_need(0 == fclose(stream) ? copy : NULL);
}

char *torus_list_text(const char *const *names, int32_t count)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = torus_need(open_memstream(&text, &length));

    torus_write_list(stream, names, count);
    return torus_need(0 == fclose(stream) ? text : NULL);
}
