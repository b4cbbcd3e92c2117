/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "common/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void torus_out_of_memory(void)
{
    fputs("out of memory\n", stderr);
    exit(1);
}

void *torus_need(void *memory)
{
    if (NULL == memory) {
        torus_out_of_memory();
    }
    return memory;
}

void *torus_allocate(size_t count, size_t size)
{
    return torus_need(calloc(0 == count ? 1 : count, size));
}

char *torus_format(const char *format, ...)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = torus_need(open_memstream(&text, &length));
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    va_end(arguments);
    return torus_need(0 == fclose(stream) ? text : NULL);
}
