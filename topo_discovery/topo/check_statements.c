/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the reader accepts, but a file's author may not have meant. */

#include "topo/check.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "common/memory.h"
#include "topo/text.h"
#include "topology/defaults.h"
#include "topology/hostlist.h"

/* Figures outside these are more often a wrong unit than a real network. */
#define SLOWEST_LINK 10e6
#define FASTEST_HOST 6.4e12
#define MIN_BUFFER 9000
#define MAX_BUFFER ((size_t) 1 << 30)
#define MAX_LATENCY 0.5

typedef struct {
    torus_check_t *check;
    const torus_draft_t *draft;
    int32_t *first_record; /* by host: the number of the record that lists it, plus one */
    int32_t record;
    int32_t repeats; /* in this record */
    int32_t first_repeat;
} listing_t;

static torus_status_t list_host(const char *name, size_t length, void *context)
{
    listing_t *listing = context;
    const int32_t host = torus_tree_find_host(listing->check->tree, name);

    (void) length;
    if (TORUS_NONE == host) {
        return TORUS_OK;
    }
    if (0 == listing->first_record[host]) {
        listing->first_record[host] = listing->record + 1;
    } else if (0 == listing->repeats++) {
        listing->first_repeat = host;
    }
    return TORUS_OK;
}

static void report_repeats(const listing_t *listing)
{
    const torus_record_t *records = listing->draft->records;
    const torus_record_t *first = &records[listing->first_record[listing->first_repeat] - 1];
    char more[64] = "";

    if (listing->repeats > 1) {
        snprintf(more, sizeof(more), "; this line repeats %d hosts in all", listing->repeats);
    }
    TORUS_SUSPECT(listing->check, records[listing->record].origin,
                  "host \"%s\" is listed twice, and stays on switch \"%s\" of %s:%d%s",
                  listing->check->tree->hosts[listing->first_repeat].name, first->figures.name,
                  first->origin.file, first->origin.line, more);
}

/* n1 beside n1.example.org is usually one machine. */
static void check_short_names(const listing_t *listing)
{
    const torus_tree_t *tree = listing->check->tree;

    for (int32_t i = 0; i < tree->host_count; ++i) {
        const char *name = tree->hosts[i].name;
        char label[TORUS_MAX_NAME + 1];

        snprintf(label, sizeof(label), "%.*s", (int) strcspn(name, "."), name);
        const int32_t other = torus_tree_find_host(tree, label);

        if (TORUS_NONE != other && other != i && 0 != listing->first_record[i]) {
            TORUS_SUSPECT(listing->check,
                          listing->draft->records[listing->first_record[i] - 1].origin,
                          "hosts \"%s\" and \"%s\" may be one machine, listed twice", name,
                          tree->hosts[other].name);
        }
    }
}

static void check_hosts(torus_check_t *check, const torus_draft_t *draft)
{
    listing_t listing = {.check = check, .draft = draft};
    torus_error_t error;

    listing.first_record = torus_allocate((size_t) check->tree->host_count, sizeof(int32_t));
    for (; listing.record < draft->record_count; ++listing.record) {
        const char *hosts = draft->records[listing.record].hosts;

        listing.repeats = 0;
        torus_hostlist_expand(NULL == hosts ? "" : hosts, list_host, &listing, &error);
        if (listing.repeats > 0) {
            report_repeats(&listing);
        }
    }
    check_short_names(&listing);
    free(listing.first_record);
}

static void check_figures(torus_check_t *check, const torus_record_t *record)
{
    const torus_switch_t *own = &record->figures;
    const struct {
        bool is_odd;
        const char *key;
        torus_figure_t value;
    } figures[] = {
        {own->host_rate > 0 && (own->host_rate < SLOWEST_LINK || own->host_rate > FASTEST_HOST),
         "HostLink", torus_spell_host_link(own)},
        {own->uplink_rate > 0 && own->uplink_rate < SLOWEST_LINK, "Uplink",
         torus_spell_uplink(own)},
        {own->buffer > 0 && (own->buffer < MIN_BUFFER || own->buffer > MAX_BUFFER), "Buffer",
         torus_spell_size(own->buffer)},
        {own->latency > MAX_LATENCY, "Latency", torus_spell_time(own->latency)},
    };

    for (size_t i = 0; i < sizeof(figures) / sizeof(figures[0]); ++i) {
        if (figures[i].is_odd) {
            TORUS_SUSPECT(check, record->origin, "%s=%s is unlikely; is the unit right?",
                          figures[i].key, figures[i].value.text);
        }
    }
}

static void check_switch(torus_check_t *check, const torus_record_t *record, int32_t parents)
{
    const torus_switch_t *own = &record->figures;
    const torus_switch_t *filled = &check->tree->filled[record->switch_index];
    const torus_outline_t *outline = &check->outline[record->switch_index];

    if (NULL == record->children && 0 == outline->own_hosts) {
        TORUS_SUSPECT(check, record->origin, "switch \"%s\" is empty: it has no host", own->name);
    }
    if (0 == record->switch_index && (own->uplink_rate > 0 || own->latency > 0)) {
        TORUS_SUSPECT(check, record->origin,
                      "switch \"%s\" has no parent, so its Uplink and Latency mean nothing",
                      own->name);
    }
    if (1 < own->uplink_count && own->uplink_count < parents) {
        TORUS_SUSPECT(check, record->origin,
                      "switch \"%s\" has %d parents but %d cables; Uplink counts those to all",
                      own->name, parents, own->uplink_count);
    }
    if (0 != record->switch_index && outline->own_hosts > 0 && !outline->host_rate_assumed
        && 0 == own->latency
        && filled->uplink_rate * filled->uplink_count < torus_bond_rate(filled)) {
        TORUS_SUSPECT(check, record->origin,
                      "the uplink of switch \"%s\", %s, is slower than one of its hosts, %s",
                      own->name, torus_spell_uplink(filled).text,
                      torus_spell_host_link(filled).text);
    }
    check_figures(check, record);
}

/* Also reports the links that the tree leaves out. */
static int32_t *count_parents(torus_check_t *check, const torus_draft_t *draft,
                              const torus_graph_t *graph)
{
    int32_t *parents = torus_allocate((size_t) draft->record_count, sizeof(*parents));

    for (int32_t i = 0; i < draft->record_count; ++i) {
        for (int32_t k = graph->start[i]; k < graph->start[i + 1]; ++k) {
            const torus_record_t *child = &draft->records[graph->children[k]];
            const int32_t kept = check->tree->switches[child->switch_index].parent;

            if (kept == draft->records[i].switch_index) {
                ++parents[graph->children[k]];
            } else {
                TORUS_SUSPECT(
                    check, draft->records[i].origin,
                    "the link to switch \"%s\" is left out: it has a lower parent, \"%s\"",
                    child->figures.name, check->tree->switches[kept].name);
            }
        }
    }
    return parents;
}

/* A root that the file does not define was added above the file's own. */
static void check_roots(torus_check_t *check, const torus_draft_t *draft)
{
    const torus_switch_t *switches = check->tree->switches;
    const char *top = switches[0].name;

    if (draft->has_blocks) {
        TORUS_SUSPECT(check, draft->records[0].origin,
                      "each block is taken for a switch, but blocks are often NVLink domains");
        return;
    }
    if (TORUS_NONE != torus_names_find(&draft->names, top, strlen(top))) {
        return;
    }
    for (int32_t i = 0; i < draft->record_count; ++i) {
        const torus_record_t *record = &draft->records[i];
        const torus_switch_t *own = &switches[record->switch_index];

        if (0 == own->parent && 0 == strcmp(own->name, record->figures.name)) {
            TORUS_SUSPECT(check, record->origin,
                          "switch \"%s\" is one of several roots, which torus joins under \"%s\"",
                          own->name, top);
        }
    }
}

/* A file with no rates at all is Slurm's own, and one warning does for it. */
static void check_missing_rates(torus_check_t *check, const torus_draft_t *draft)
{
    bool any_host_rate = false;
    bool any_uplink = false;

    for (int32_t i = 0; i < draft->record_count; ++i) {
        any_host_rate |= draft->records[i].figures.host_rate > 0;
        any_uplink |= draft->records[i].figures.uplink_rate > 0;
    }
    if (!any_host_rate) {
        TORUS_SUSPECT(check, (torus_origin_t){.file = check->file},
                      "no switch has a HostLink, so torus assumes %s",
                      torus_spell_rate(TORUS_DEFAULT_RATE).text);
    }
    for (int32_t i = 0; i < draft->record_count; ++i) {
        const torus_record_t *record = &draft->records[i];
        const int32_t index = record->switch_index;
        const torus_outline_t *outline = &check->outline[index];

        if (any_host_rate && outline->own_hosts > 0 && outline->host_rate_assumed) {
            TORUS_SUSPECT(check, record->origin,
                          "switch \"%s\" has no HostLink, though others do; torus assumes %s",
                          record->figures.name,
                          torus_spell_host_link(&check->tree->filled[index]).text);
        }
        if (any_uplink && 0 != index && outline->all_hosts > 0
            && 0 == check->tree->switches[index].uplink_rate) {
            TORUS_SUSPECT(check, record->origin,
                          "switch \"%s\" has no Uplink, though others do; torus assumes %s",
                          record->figures.name,
                          torus_spell_uplink(&check->tree->filled[index]).text);
        }
    }
}

void torus_check_statements(torus_check_t *check, const torus_site_t *site)
{
    const torus_draft_t *draft = &site->draft;
    int32_t *parents = count_parents(check, draft, &site->graph);

    check_hosts(check, draft);
    check_roots(check, draft);
    for (int32_t i = 0; i < draft->record_count; ++i) {
        check_switch(check, &draft->records[i], parents[i]);
    }
    check_missing_rates(check, draft);
    free(parents);
}
