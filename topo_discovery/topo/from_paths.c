/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Lines of "HOST /top/leaf". */

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "topo/sketch.h"
#include "topology/hostlist.h"

typedef struct {
    torus_sketch_t sketch;
    torus_origin_t origin;
    int32_t leaf;
    int32_t listed;
} paths_t;

/* What stands between and around a spreadsheet's columns. */
#define EDGES " ,;\""

static char *trim(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && NULL != strchr(EDGES, text[length - 1])) {
        --length;
    }
    text[length] = '\0';
    return text + strspn(text, EDGES);
}

/* pdsh puts "HOST: " before each line, which may then name that host again. */
static char *drop_label(char *text)
{
    const size_t length = strcspn(text, " ");

    if (0 == length || ':' != text[length - 1]) {
        return text;
    }
    char *rest = text + length + strspn(text + length, " ");

    if ('\0' == *rest || (strlen(rest) == length - 1 && 0 == strncmp(text, rest, length - 1))) {
        text[length - 1] = '\0';
    }
    return text;
}

/* Whether one of the characters stands outside the brackets of a range. */
static bool has_any(const char *list, const char *characters)
{
    bool in_range = false;

    for (; '\0' != *list; ++list) {
        in_range = '[' == *list || (in_range && ']' != *list);
        if (!in_range && NULL != strchr(characters, *list)) {
            return true;
        }
    }
    return false;
}

/* A comma joins hosts, unless one also stands before the path: then it parts columns. */
static bool take_hosts(char *text, torus_origin_t origin, char **hosts)
{
    const char *gap = text + strlen(text);

    while (gap > text && NULL != strchr(EDGES, gap[-1])) {
        --gap;
    }
    const bool is_quoted = '"' == *text && '"' == *gap;
    const char *column_ends = is_quoted ? "\"" : NULL != strchr(gap, ',') ? EDGES : " ;\"";

    *hosts = drop_label(trim(text));
    if ('\0' == **hosts) {
        return torus_refuse(origin, "the path has no host before it");
    }
    return !has_any(*hosts, column_ends)
           || torus_refuse(origin, "expected one column before the path, found \"%.80s\"", *hosts);
}

static bool split(char *line, torus_origin_t origin, char **hosts, char **path)
{
    char *slash = strchr(line, '/');

    if (NULL == slash || slash <= line + strspn(line, EDGES) || NULL == strchr(EDGES, slash[-1])) {
        torus_refuse(origin, "expected HOST /top/leaf, found \"%.80s\"", line);
        return false;
    }
    *slash = '\0';
    *path = trim(slash + 1);
    const char *edge = strpbrk(*path, EDGES);

    return take_hosts(line, origin, hosts)
           && (NULL == edge
               || torus_refuse(origin,
                               "a column follows the path in \"/%.80s\"; if the %s is part of a "
                               "name, write it as %%%02X",
                               *path, ' ' == *edge ? "space" : "punctuation", (unsigned) *edge));
}

static bool count_line(char *line, torus_origin_t origin, void *context)
{
    paths_t *paths = context;
    torus_error_t error;
    char *hosts = NULL;
    char *path = NULL;
    int32_t count = 0;

    if (!split(line, origin, &hosts, &path)
        || !torus_accept(origin, torus_hostlist_count(hosts, &count, &error), &error)) {
        return false;
    }
    paths->listed += count;
    return paths->listed <= TORUS_MAX_HOSTS
           || torus_refuse(origin, "more than %d hosts", TORUS_MAX_HOSTS);
}

static char *unescape(char *name)
{
    char *out = name;

    for (const char *at = name; '\0' != *at; ++at, ++out) {
        *out = *at;
        if ('%' == *at && isxdigit((unsigned char) at[1]) && isxdigit((unsigned char) at[2])
            && 0 != strncmp(at, "%00", 3)) {
            *out = (char) strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
    }
    *out = '\0';
    return name;
}

static torus_status_t add_host(const char *name, size_t length, void *context)
{
    paths_t *paths = context;

    (void) length;
    return torus_sketch_host(&paths->sketch, paths->leaf, name, paths->origin) ? TORUS_OK
                                                                               : TORUS_ERR_INPUT;
}

static bool add_line(char *line, torus_origin_t origin, void *context)
{
    paths_t *paths = context;
    const char *names[TORUS_MAX_DEPTH + 1];
    size_t count = 0;
    torus_error_t error;
    char *hosts = NULL;
    char *path = NULL;

    if (!split(line, origin, &hosts, &path)) {
        return false;
    }
    for (char *name = NULL; count <= TORUS_MAX_DEPTH && NULL != (name = strsep(&path, "/"));) {
        if ('\0' != *name) {
            names[count++] = unescape(name);
        }
    }
    paths->origin = origin;
    return torus_sketch_path(&paths->sketch, names, count, origin, &paths->leaf)
           && TORUS_OK == torus_hostlist_expand(hosts, add_host, paths, &error);
}

static bool visit_inputs(const torus_conversion_t *conversion, torus_line_visit_t visit,
                         paths_t *paths)
{
    for (int32_t i = 0; i < conversion->input_count; ++i) {
        if (!torus_input_lines(&conversion->inputs[i], visit, paths)) {
            return false;
        }
    }
    return true;
}

bool torus_convert_paths(const torus_conversion_t *conversion)
{
    paths_t paths = {0};
    const bool ok = visit_inputs(conversion, count_line, &paths)
                    && visit_inputs(conversion, add_line, &paths)
                    && torus_sketch_print(&paths.sketch, conversion);

    torus_sketch_clear(&paths.sketch);
    return ok;
}
