/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A tree for people to read. */

#include "topo/show.h"

#include <stdlib.h>

#include "topo/text.h"

/* Notes in *any that the legend is needed. */
static const char *mark(bool is_assumed, bool *any)
{
    *any |= is_assumed;
    return is_assumed ? "*" : "";
}

static bool is_last(const torus_view_t *view, int32_t index)
{
    return view->outline[view->tree->switches[index].parent].last_child == index;
}

/* The margin of the lines beneath a switch. TORUS_MAX_DEPTH bounds the recursion. */
static void print_margin(const torus_view_t *view, int32_t index)
{
    if (0 != index) {
        print_margin(view, view->tree->switches[index].parent);
        fputs(is_last(view, index) ? "    " : "|   ", stdout);
    }
}

static void print_uplink(const torus_view_t *view, int32_t index, bool *assumed)
{
    const torus_switch_t *filled = &view->tree->filled[index];
    const bool no_uplink = 0 == view->tree->switches[index].uplink_rate;
    const double ratio = torus_oversubscription(view->tree, view->outline, index);

    printf(", uplink %s%s", torus_spell_uplink(filled).text, mark(no_uplink, assumed));
    if (ratio > 0) {
        printf(", oversubscription %.*g:1%s", ratio < 100 ? 3 : 6, ratio,
               mark(no_uplink || view->outline[index].downlinks_assumed, assumed));
    }
    if (filled->latency > 0) {
        printf(", latency %s", torus_spell_time(filled->latency).text);
    }
}

static void print_switch(const torus_view_t *view, int32_t index, bool *assumed)
{
    const torus_switch_t *given = &view->tree->switches[index];
    const torus_outline_t *own = &view->outline[index];
    char *name = torus_printable(given->name);

    if (0 != index) {
        print_margin(view, given->parent);
        fputs(is_last(view, index) ? "`-- " : "|-- ", stdout);
    }
    printf("%s: %d host%s", name, own->all_hosts, torus_plural(own->all_hosts, "s"));
    if (own->own_hosts > 0) {
        printf(" at %s%s", torus_spell_host_link(&view->tree->filled[index]).text,
               mark(own->host_rate_assumed, assumed));
    }
    if (0 != index) {
        print_uplink(view, index, assumed);
    }
    if (given->buffer > 0) {
        printf(", buffer %s", torus_spell_size(given->buffer).text);
    }
    putchar('\n');
    free(name);
}

bool torus_show_tree(const torus_view_t *view)
{
    bool assumed = false;

    for (int32_t i = 0; i < view->tree->switch_count; ++i) {
        print_switch(view, i, &assumed);
        if (view->outline[i].own_hosts > 0) {
            char *hosts = torus_own_hosts(view->tree, &view->outline[i]);

            print_margin(view, i);
            torus_say(stdout, "  %s", hosts);
            free(hosts);
        }
    }
    if (assumed) {
        puts("\n* assumed, since the file does not give it");
    }
    return true;
}
