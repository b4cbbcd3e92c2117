/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* torus-topo show, and its two plainest formats. */

#include "topo/show.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "common/wiring.h"
#include "topo/commands.h"
#include "topo/input.h"
#include "topo/options.h"
#include "topo/text.h"

static const char help[] =
    "usage: torus-topo show [--format FORMAT] FILE\n"
    "Prints the tree that torus makes of a topology file. FILE may be - for stdin.\n\n"
    "  --format tree   with rates and oversubscription (the default)\n"
    "  --format paths  a line a host: HOST /top/leaf\n"
    "  --format dot    for Graphviz\n"
    "  --format json   for programs\n"
    "  --format slurm  a topology.conf without the keys that Slurm refuses\n";

static bool show_paths(const torus_view_t *view)
{
    for (int32_t i = 0; i < view->tree->switch_count; ++i) {
        const torus_outline_t *own = &view->outline[i];
        char *path = torus_switch_path(view->tree, i);

        for (int32_t k = 0; k < own->own_hosts; ++k) {
            const char *name = view->tree->hosts[own->first_host + k].name;
            char *escaped = torus_list_text(&name, 1);

            torus_say(stdout, "%s %s", escaped, path);
            free(escaped);
        }
        free(path);
    }
    return true;
}

/* A topology file has no escape for such bytes. */
static bool are_printable(const torus_names_t *names, torus_origin_t origin)
{
    for (int32_t i = 0; i < names->count; ++i) {
        if (!torus_is_printable(names->entries[i].text)) {
            return torus_refuse(origin, "the name \"%s\" is not printable UTF-8 text",
                                names->entries[i].text);
        }
    }
    return true;
}

static void report_losses(const torus_site_t *site)
{
    const torus_record_t *records = site->draft.records;
    const torus_switch_t *switches = site->tree->switches;

    for (int32_t i = 0; i < site->draft.record_count; ++i) {
        const char *kept = switches[records[i].switch_index].name;

        if (0 != strcmp(kept, records[i].figures.name)) {
            torus_warn(
                stderr, records[i].origin,
                "switch \"%s\" is left out: it is merged into \"%s\", which is parallel to it",
                records[i].figures.name, kept);
        }
        for (int32_t k = site->graph.start[i]; k < site->graph.start[i + 1]; ++k) {
            const torus_record_t *child = &records[site->graph.children[k]];

            if (switches[child->switch_index].parent != records[i].switch_index) {
                torus_warn(stderr, records[i].origin,
                           "the link to switch \"%s\" is left out: it has a lower parent",
                           child->figures.name);
            }
        }
    }
}

static bool show_slurm(const torus_view_t *view)
{
    const torus_origin_t origin = {.file = view->file};
    torus_wiring_t wiring = {0};
    torus_error_t error;

    torus_wiring_add_tree(&wiring, view->tree);
    for (int32_t i = 0; i < wiring.switch_names.count; ++i) {
        wiring.switches[i].figures = (torus_switch_t){0};
    }
    const bool ok = are_printable(&wiring.switch_names, origin)
                    && are_printable(&wiring.host_names, origin)
                    && torus_accept(origin, torus_wiring_write(&wiring, stdout, &error), &error);

    if (ok) {
        report_losses(view->site);
    }
    torus_wiring_clear(&wiring);
    return ok;
}

static int show(const char *path, bool (*print)(const torus_view_t *view))
{
    torus_site_t site;
    bool ok = torus_site_open(&site, path);

    if (ok) {
        torus_outline_t *outline = torus_outline(site.tree);

        ok = print(&(torus_view_t){site.name, site.tree, outline, &site});
        free(outline);
    }
    torus_site_close(&site);
    return ok ? 0 : 1;
}

int torus_show_command(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*print)(const torus_view_t *view);
    } formats[] = {{"tree", torus_show_tree},
                   {"paths", show_paths},
                   {"dot", torus_show_dot},
                   {"json", torus_show_json},
                   {"slurm", show_slurm}};
    const char *format = NULL;
    const torus_syntax_t syntax = {help, 1, 1, {{"format", .value = &format}}};
    const int status = torus_parse_options(argc, argv, &syntax);

    if (TORUS_GO_ON != status) {
        return status;
    }
    for (size_t i = 0; i < sizeof(formats) / sizeof(formats[0]); ++i) {
        if (NULL == format || 0 == strcmp(format, formats[i].name)) {
            return show(argv[optind], formats[i].print);
        }
    }
    return torus_wrong_usage(argv[0], "--format takes tree, paths, dot, json or slurm", format);
}
