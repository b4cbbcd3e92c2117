/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topo/convert.h"

#ifdef HAVE_CGRAPH

#include "topo/dot_graph.h"

#include <stdlib.h>
#include <string.h>

/* "{a b c} -- {d e f}" multiplies, and every node or edge has room for every attribute. */
#define MAX_NODES 250000
#define MAX_EDGES 500000
#define MAX_SUBGRAPHS 100000
#define MAX_NESTING 16
#define MAX_ATTRIBUTES 100
#define MAX_GAP (1 << 20) /* between two objects: cgraph is slow on very long words */
#define SHORT_GAP 4096

/* cgraph's parser is global, and its callbacks have no room for more. */
static struct {
    const torus_input_t *input;
    const char *at;
    const char *line; /* where the last piece that cgraph was given starts */
    size_t gap;
    Agraph_t *graph;
    int32_t nodes;
    int32_t edges;
    int32_t subgraphs;
    char message[512];
} reading;

static void require_at_most(size_t count, int limit, const char *what)
{
    if (count > (size_t) limit) {
        torus_refuse(torus_input_origin(reading.input, reading.line), "more than %d %s", limit,
                     what);
        exit(1);
    }
}

static size_t count_attributes(void)
{
    static const int kinds[] = {AGRAPH, AGNODE, AGEDGE};
    size_t count = 0;

    for (size_t i = 0; NULL != reading.graph && i < sizeof(kinds) / sizeof(kinds[0]); ++i) {
        for (Agsym_t *at = NULL; NULL != (at = agnxtattr(reading.graph, kinds[i], at));) {
            ++count;
        }
    }
    return count;
}

/* A line at a time, so that a limit can be blamed on one; but quickly through a long word. */
static int feed(void *channel, char *buffer, int room)
{
    const size_t left = reading.input->length - (size_t) (reading.at - reading.input->text);
    size_t length = left < (size_t) room ? left : (size_t) room;
    const char *newline = memchr(reading.at, '\n', length);

    (void) channel;
    require_at_most(count_attributes(), MAX_ATTRIBUTES, "different attributes");
    require_at_most(reading.gap, MAX_GAP, "bytes without a new node or edge");
    if (NULL != newline && reading.gap < SHORT_GAP) {
        length = (size_t) (newline - reading.at) + 1;
    }
    memcpy(buffer, reading.at, length);
    reading.line = 0 == length ? reading.line : reading.at;
    reading.at += length;
    reading.gap += length;
    return (int) length;
}

static void count_object(void *state, int kind, void *object)
{
    size_t depth = 0;

    AgIdDisc.idregister(state, kind, object);
    reading.gap = 0;
    if (AGNODE == kind) {
        require_at_most((size_t) ++reading.nodes, MAX_NODES, "nodes");
    } else if (AGRAPH != kind) {
        require_at_most((size_t) ++reading.edges, MAX_EDGES, "edges");
    } else {
        for (Agraph_t *graph = object; NULL != (graph = agparent(graph));) {
            ++depth;
        }
        require_at_most(depth, MAX_NESTING, "levels of subgraphs");
        require_at_most((size_t) reading.subgraphs++, MAX_SUBGRAPHS, "subgraphs");
        reading.graph = agroot(object);
    }
}

/* A message comes in pieces. */
static int keep_message(char *piece)
{
    const size_t length = strlen(reading.message);

    snprintf(reading.message + length, sizeof(reading.message) - length, "%s", piece);
    reading.graph = NULL; /* which cgraph closes after an error */
    return 0;
}

/* A warning is an error too: cgraph would read 25G or 10.0.0.1 as two words. */
static void refuse_syntax(void)
{
    static const char before_line[] = " in line ";
    char *cause = strstr(reading.message, ": ");
    torus_origin_t origin = torus_input_origin(reading.input, reading.line);
    char *rest = "";

    cause = NULL == cause ? reading.message : cause + 2;
    cause[strcspn(cause, "\n")] = '\0';
    char *place = strstr(cause, before_line);

    if (NULL != place) {
        origin.line = (int32_t) strtol(place + strlen(before_line), &rest, 10);
        *place = '\0';
    }
    torus_refuse(origin, "bad DOT: %s%s", cause,
                 NULL == strstr(cause, "delimited") ? rest : "; put it in double quotes");
}

Agraph_t *torus_load_dot(const torus_input_t *input)
{
    static Agiddisc_t ids;
    static Agiodisc_t io;
    static Agdisc_t discipline;

    ids = AgIdDisc;
    ids.idregister = count_object;
    io = AgIoDisc;
    io.afread = feed;
    discipline = AgDefaultDisc;
    discipline.id = &ids;
    discipline.io = &io;
    reading.input = input;
    reading.at = reading.line = input->text;
    agseterrf(keep_message);
    Agraph_t *graph = agread(&reading, &discipline);
    Agraph_t *second = NULL == reading.graph ? NULL : agread(&reading, &discipline);

    if ('\0' != *reading.message) {
        refuse_syntax();
    } else if (NULL == graph || NULL != second) {
        torus_refuse(torus_input_origin(input, reading.line), "expected one graph, found %s",
                     NULL == graph ? "none" : "a second");
    } else {
        return graph;
    }
    if (NULL != graph) {
        agclose(graph);
    }
    if (NULL != second) {
        agclose(second);
    }
    return NULL;
}

#endif
