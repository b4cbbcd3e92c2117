/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topo/convert.h"

#ifdef HAVE_YAML

#include "topo/yaml_document.h"

#include "base/bounds.h"
#include "common/memory.h"
#include "topo/sketch.h"

#define MAX_NESTING 32
#define MAX_NODES 2000000
#define MAX_ANCHORS 1000 /* libyaml searches them one by one */

/* A node's weight is its bytes with every alias expanded. */
typedef struct {
    torus_names_t anchors; /* the value is the weight, once the node has ended */
    struct {
        int32_t anchor;
        size_t weight_before;
    } open[MAX_NESTING];
    int32_t depth;
    int32_t nodes;
    int32_t documents;
    size_t weight;
} gauge_t;

static int32_t note_anchor(gauge_t *gauge, const yaml_char_t *anchor, int32_t weight)
{
    if (NULL == anchor) {
        return TORUS_NONE;
    }
    torus_name_t *entry = torus_enter(&gauge->anchors, (const char *) anchor);

    entry->value = weight;
    return (int32_t) (entry - gauge->anchors.entries);
}

static bool open_collection(gauge_t *gauge, const yaml_char_t *anchor, torus_origin_t origin)
{
    if (MAX_NESTING == gauge->depth) {
        return torus_refuse(origin, "the YAML nests more than %d deep", MAX_NESTING);
    }
    gauge->open[gauge->depth].anchor = note_anchor(gauge, anchor, TORUS_NONE);
    gauge->open[gauge->depth++].weight_before = gauge->weight++;
    return true;
}

static void close_collection(gauge_t *gauge)
{
    const int32_t anchor = gauge->open[--gauge->depth].anchor;

    if (TORUS_NONE != anchor && NULL != gauge->anchors.entries) {
        gauge->anchors.entries[anchor].value =
            (int32_t) (gauge->weight - gauge->open[gauge->depth].weight_before);
    }
}

static bool weigh_alias(gauge_t *gauge, const char *anchor, torus_origin_t origin)
{
    const int32_t weight = torus_enter(&gauge->anchors, anchor)->value;

    if (TORUS_NONE == weight) {
        return torus_refuse(origin, "the alias *%.80s is undefined, or is inside its own anchor",
                            anchor);
    }
    gauge->weight += (size_t) weight;
    return true;
}

static bool weigh(gauge_t *gauge, const yaml_event_t *event, torus_origin_t origin)
{
    switch (event->type) {
    case YAML_SEQUENCE_START_EVENT:
        return open_collection(gauge, event->data.sequence_start.anchor, origin);
    case YAML_MAPPING_START_EVENT:
        return open_collection(gauge, event->data.mapping_start.anchor, origin);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        close_collection(gauge);
        return true;
    case YAML_ALIAS_EVENT:
        return weigh_alias(gauge, (const char *) event->data.alias.anchor, origin);
    case YAML_SCALAR_EVENT:
        note_anchor(gauge, event->data.scalar.anchor, (int32_t) event->data.scalar.length + 1);
        gauge->weight += event->data.scalar.length + 1;
        return true;
    case YAML_DOCUMENT_START_EVENT:
        ++gauge->documents;
        return true;
    default:
        return true;
    }
}

static bool within_limits(gauge_t *gauge, torus_origin_t origin)
{
    if (gauge->weight > TORUS_MAX_FILE_BYTES) {
        return torus_refuse(origin, "the aliases expand to more than %d MiB", TORUS_MAX_FILE_MIB);
    }
    if (gauge->anchors.count > MAX_ANCHORS) {
        return torus_refuse(origin, "more than %d anchors", MAX_ANCHORS);
    }
    /* A last "---" starts a document, but an empty one. */
    if (gauge->documents > 1 && gauge->depth > 0) {
        return torus_refuse(origin, "a second YAML document; topology.yaml is one list");
    }
    return ++gauge->nodes <= MAX_NODES
           || torus_refuse(origin, "more than %d YAML nodes", MAX_NODES);
}

static void open_parser(yaml_parser_t *parser, const torus_input_t *input)
{
    if (!yaml_parser_initialize(parser)) {
        torus_out_of_memory();
    }
    yaml_parser_set_input_string(parser, (const unsigned char *) input->text, input->length);
}

static bool refuse_syntax(const yaml_parser_t *parser, const torus_input_t *input)
{
    torus_origin_t origin = {input->name, (int32_t) parser->problem_mark.line + 1};

    if (YAML_MEMORY_ERROR == parser->error) {
        torus_out_of_memory();
    }
    if (YAML_READER_ERROR == parser->error) {
        origin = torus_input_origin(input, input->text + parser->problem_offset);
    }
    if (NULL == parser->context) {
        return torus_refuse(origin, "bad YAML: %s", parser->problem);
    }
    return torus_refuse(origin, "bad YAML: %s, %s from line %zu", parser->problem, parser->context,
                        parser->context_mark.line + 1);
}

/* Goes through the events before anything is built from them. */
static bool check_limits(const torus_input_t *input)
{
    yaml_parser_t parser;
    gauge_t gauge = {0};
    bool ok = true;

    open_parser(&parser, input);
    for (bool has_ended = false; ok && !has_ended;) {
        yaml_event_t event;

        if (!yaml_parser_parse(&parser, &event)) {
            ok = refuse_syntax(&parser, input);
            break;
        }
        const torus_origin_t origin = {input->name, (int32_t) event.start_mark.line + 1};

        ok = weigh(&gauge, &event, origin) && within_limits(&gauge, origin);
        has_ended = YAML_STREAM_END_EVENT == event.type;
        yaml_event_delete(&event);
    }
    torus_names_clear(&gauge.anchors);
    yaml_parser_delete(&parser);
    return ok;
}

bool torus_load_yaml(const torus_input_t *input, yaml_document_t *document)
{
    yaml_parser_t parser;

    if (!check_limits(input)) {
        return false;
    }
    open_parser(&parser, input);
    const bool ok = yaml_parser_load(&parser, document) || refuse_syntax(&parser, input);

    yaml_parser_delete(&parser);
    return ok;
}

#endif
