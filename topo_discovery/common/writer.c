/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A wiring as the text of a topology file. */

#include "common/wiring.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/spelling.h"

typedef struct {
    const torus_wiring_t *wiring;
    const torus_tree_t *tree; /* what the reader made of the first pass; NULL during that */
    bool needs_tree;
    FILE *stream;
    torus_names_t taken;
    const char **names; /* by switch, as written */
} writer_t;

/* The first of NAME, NAME-2, NAME-3... that no switch has yet. */
static const char *claim(writer_t *writer, const char *name)
{
    const int32_t count = writer->taken.count;
    const int32_t first = torus_names_add(&writer->taken, name, strlen(name));
    int32_t number = first;

    while (TORUS_NONE != number && number < count) {
        int32_t *suffix = &writer->taken.entries[first].value;

        *suffix = TORUS_NONE == *suffix ? 2 : *suffix + 1;
        char *candidate = torus_format("%s-%d", name, *suffix);
        number = torus_names_add(&writer->taken, candidate, strlen(candidate));
        free(candidate);
    }
    if (TORUS_NONE == number) {
        torus_out_of_memory();
    }
    return writer->taken.entries[number].text;
}

static const char *claim_like(writer_t *writer, const char *text, const char *suffix)
{
    char *stem = torus_spellable(text);
    char *name = torus_format("%s%s", stem, suffix);
    const char *claimed = claim(writer, name);

    free(stem);
    free(name);
    return claimed;
}

/* Names that need no change come first, so that they keep themselves. */
static void name_switches(writer_t *writer)
{
    const torus_names_t *given = &writer->wiring->switch_names;

    writer->names = torus_allocate((size_t) given->count, sizeof(*writer->names));
    for (int32_t i = 0; i < given->count; ++i) {
        if (torus_is_spellable(given->entries[i].text)) {
            writer->names[i] = claim(writer, given->entries[i].text);
        }
    }
    for (int32_t i = 0; i < given->count; ++i) {
        if (NULL == writer->names[i]) {
            writer->names[i] = claim_like(writer, given->entries[i].text, "");
        }
    }
}

static void write_members(const writer_t *writer, const torus_members_t *members, bool are_hosts)
{
    const char **names = torus_allocate((size_t) members->count, sizeof(*names));

    for (int32_t i = 0; i < members->count; ++i) {
        names[i] = are_hosts ? writer->wiring->host_names.entries[members->items[i]].text
                             : writer->names[members->items[i]];
    }
    if (0 != members->count) {
        fputs(are_hosts ? " Nodes=" : " Switches=", writer->stream);
    }
    torus_write_list(writer->stream, names, members->count);
    free(names);
}

static void write_figures(FILE *stream, const torus_switch_t *figures)
{
    if (figures->host_rate > 0) {
        fprintf(stream, " HostLink=%s", torus_spell_host_link(figures).text);
    }
    if (figures->uplink_rate > 0) {
        fprintf(stream, " Uplink=%s", torus_spell_uplink(figures).text);
    }
    if (figures->latency > 0) {
        fprintf(stream, " Latency=%s", torus_spell_time(figures->latency).text);
    }
    if (figures->buffer > 0) {
        fprintf(stream, " Buffer=%s", torus_spell_size(figures->buffer).text);
    }
    fputc('\n', stream);
}

/* The rate of a switch's hosts: the given one, or else the one that the reader will assume. */
static double host_rate(writer_t *writer, const torus_wired_switch_t *wired)
{
    if (wired->figures.host_rate > 0) {
        return torus_bond_rate(&wired->figures);
    }
    if (NULL == writer->tree) {
        writer->needs_tree = true;
        return 0;
    }
    const char *name = writer->wiring->host_names.entries[wired->hosts.items[0]].text;
    const int32_t host = torus_tree_find_host(writer->tree, name);

    return torus_bond_rate(&writer->tree->filled[writer->tree->hosts[host].leaf]);
}

/* The added leaf is part of its parent, so its uplink must never be the bottleneck. */
static const char *write_own_leaf(writer_t *writer, int32_t number)
{
    const torus_wired_switch_t *wired = &writer->wiring->switches[number];
    const char *name = claim_like(writer, writer->names[number], "-hosts");
    const torus_switch_t figures = {.host_rate = wired->figures.host_rate,
                                    .host_cables = wired->figures.host_cables,
                                    .uplink_rate = host_rate(writer, wired) * wired->hosts.count};

    fprintf(writer->stream, "SwitchName=%s", name);
    write_members(writer, &wired->hosts, true);
    write_figures(writer->stream, &figures);
    return name;
}

static void write_switch(writer_t *writer, int32_t number)
{
    const torus_wired_switch_t *wired = &writer->wiring->switches[number];
    const bool is_leaf = 0 == wired->children.count;
    const char *own_leaf =
        is_leaf || 0 == wired->hosts.count ? NULL : write_own_leaf(writer, number);

    fprintf(writer->stream, "SwitchName=%s", writer->names[number]);
    write_members(writer, is_leaf ? &wired->hosts : &wired->children, is_leaf);
    if (NULL != own_leaf) {
        fprintf(writer->stream, ",%s", own_leaf);
    }
    write_figures(writer->stream, &wired->figures);
}

/* Leaves first, as people write them. */
static void write_switches(writer_t *writer)
{
    for (int leaves = 1; leaves >= 0; --leaves) {
        for (int32_t i = 0; i < writer->wiring->switch_names.count; ++i) {
            if (leaves == (0 == writer->wiring->switches[i].children.count)) {
                write_switch(writer, i);
            }
        }
    }
}

/* The caller frees the text. */
static char *write_text(writer_t *writer)
{
    char *text = NULL;
    size_t length = 0;

    writer->stream = torus_need(open_memstream(&text, &length));
    name_switches(writer);
    write_switches(writer);
    free(writer->names);
    torus_names_clear(&writer->taken);
    return torus_need(0 == fclose(writer->stream) ? text : NULL);
}

static torus_status_t read_back(const char *text, torus_tree_t **tree, torus_error_t *error)
{
    const torus_status_t status = torus_tree_parse(text, strlen(text), "", tree, error);
    const char *cause = strstr(error->text, ": ");

    /* The line is one of a file that the user has never seen. */
    if (TORUS_OK != status && NULL != cause) {
        memmove(error->text, cause + 2, strlen(cause + 2) + 1);
    }
    return status;
}

torus_status_t torus_wiring_write(const torus_wiring_t *wiring, FILE *stream, torus_error_t *error)
{
    if (0 == wiring->switch_names.count) {
        return torus_fail(error, TORUS_ERR_INPUT, "there is no switch");
    }
    writer_t writer = {.wiring = wiring};
    torus_tree_t *tree = NULL;
    char *text = write_text(&writer);
    torus_status_t status = read_back(text, &tree, error);

    if (TORUS_OK == status && writer.needs_tree) {
        free(text);
        text = write_text(&(writer_t){.wiring = wiring, .tree = tree});
        torus_tree_free(tree);
        status = read_back(text, &tree, error);
    }
    if (TORUS_OK == status) {
        fputs(text, stream);
    }
    torus_tree_free(tree);
    free(text);
    return status;
}
