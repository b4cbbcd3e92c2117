/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The formats that convert reads, and how to tell them apart. */

#ifndef TORUS_TOPO_FORMATS_H
#define TORUS_TOPO_FORMATS_H

typedef enum {
    TORUS_FORMAT_YAML,
    TORUS_FORMAT_PATHS,
    TORUS_FORMAT_AWS,
    TORUS_FORMAT_DOT,
    TORUS_FORMAT_CONF, /* a topology file already */
    TORUS_FORMAT_UNKNOWN
} torus_format_t;

typedef struct {
    const char *name; /* for --from */
    const char *title;
    const char *endings[2];
} torus_format_names_t;

extern const torus_format_names_t torus_formats[TORUS_FORMAT_CONF];

torus_format_t torus_format_by_content(const char *text);
torus_format_t torus_format_by_ending(const char *path);
torus_format_t torus_format_by_name(const char *name);

#endif
