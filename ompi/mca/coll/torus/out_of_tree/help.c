/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "ompi_config.h"

#include "out_of_tree/help.h"

#include <stdio.h>
#include <string.h>

/* The Makefile makes a row of each topic. */
static const struct {
    const char *topic;
    const char *format;
} topics[] = {
#include "help_topics.inc"
};

char *torus_help_text(const char *topic, va_list arguments)
{
    char *text = NULL;

    for (size_t i = 0; i < sizeof(topics) / sizeof(*topics); ++i) {
        if (0 == strcmp(topic, topics[i].topic)) {
            return vasprintf(&text, topics[i].format, arguments) < 0 ? NULL : text;
        }
    }
    return NULL;
}
