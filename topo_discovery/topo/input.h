/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Opens torus-topo's input files, and reports faults in them by file and line. A function that
 * returns false or NULL has said why on stderr.
 */

#ifndef TORUS_TOPO_INPUT_H
#define TORUS_TOPO_INPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "topology/graph.h"

/* UTF-8 with no byte-order mark and no NUL, in lines that end with LF. */
typedef struct {
    const char *name;
    char *text;
    size_t length;
} torus_input_t;

/* Reads a file, a pipe, or stdin for "-". Close the input even if this fails. */
bool torus_input_open(torus_input_t *input, const char *path);

void torus_input_close(torus_input_t *input);

torus_origin_t torus_input_origin(const torus_input_t *input, const char *at);

/*
 * For parsers that keep no positions: the first line, from the given place on, that has word, and
 * beside too unless that is NULL. Failing that, the line of the place itself.
 */
torus_origin_t torus_input_find(const torus_input_t *input, const char *from, const char *word,
                                const char *beside);

/* Visits each line that is not blank, without its comment, until the visitor returns false. */
typedef bool (*torus_line_visit_t)(char *line, torus_origin_t origin, void *context);
bool torus_input_lines(const torus_input_t *input, torus_line_visit_t visit, void *context);

/* A topology file as written, and the tree that torus makes of it. */
typedef struct {
    const char *name;
    torus_draft_t draft;
    torus_graph_t graph;
    torus_tree_t *tree;
} torus_site_t;

/* Close the site even if this fails. */
bool torus_site_open(torus_site_t *site, const char *path);

void torus_site_close(torus_site_t *site);

/* Prints "FILE:LINE: cause" on stderr, and returns false. */
bool torus_refuse(torus_origin_t origin, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Prints "FILE:LINE: warning: cause". */
void torus_warn(FILE *stream, torus_origin_t origin, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Whether status is TORUS_OK; if not, refuses with the cause in error. */
bool torus_accept(torus_origin_t origin, torus_status_t status, const torus_error_t *error);

/* Refuses for want of a library that configure did not find. */
bool torus_refuse_without(const char *file, const char *format, const char *package);

#endif
