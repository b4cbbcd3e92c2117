/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* torus-topo diff. */

#include "topo/diff.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "topo/commands.h"
#include "topo/options.h"
#include "topo/text.h"

static const char help[] =
    "usage: torus-topo diff [--exit-code] OLD NEW\n"
    "Prints a line for each host and switch that moved, changed, came or went.\n\n"
    "  --exit-code  exit with 1 if there is any\n";

/* Boyer and Moore's vote: a candidate that has a majority ends with a lead. */
typedef struct {
    int32_t candidate;
    int32_t lead;
} ballot_t;

static int32_t *no_matches(int32_t count)
{
    int32_t *matches = torus_allocate((size_t) count, sizeof(*matches));

    for (int32_t i = 0; i < count; ++i) {
        matches[i] = TORUS_NONE;
    }
    return matches;
}

static bool open_side(torus_diff_side_t *side, const char *path)
{
    if (!torus_site_open(&side->site, path)) {
        return false;
    }
    const torus_draft_t *draft = &side->site.draft;

    side->tree = side->site.tree;
    side->members = torus_allocate((size_t) side->tree->switch_count, sizeof(*side->members));
    for (int32_t i = 0; i < draft->record_count; ++i) {
        ++side->members[draft->records[i].switch_index];
    }
    side->record_match = no_matches(draft->record_count);
    side->outline = torus_outline(side->tree);
    side->switch_match = no_matches(side->tree->switch_count);
    side->host_match = no_matches(side->tree->host_count);
    return true;
}

static void close_side(torus_diff_side_t *side)
{
    torus_site_close(&side->site);
    free(side->members);
    free(side->record_match);
    free(side->outline);
    free(side->switch_match);
    free(side->host_match);
}

/* Each must find the other, or n1 would be the match of both n1.a and n1.b. */
static void pair_hosts(torus_diff_t *diff)
{
    const torus_tree_t *old = diff->old.tree;
    const torus_tree_t *new = diff->new.tree;

    for (int32_t i = 0; i < old->host_count; ++i) {
        const int32_t match = torus_tree_find_host(new, old->hosts[i].name);

        if (TORUS_NONE != match && i == torus_tree_find_host(old, new->hosts[match].name)) {
            diff->old.host_match[i] = match;
            diff->new.host_match[match] = i;
        }
    }
}

static void pair_switches(torus_diff_t *diff, int32_t old, int32_t new)
{
    if ((TORUS_NONE != new) && TORUS_NONE == diff->old.switch_match[old]
        && TORUS_NONE == diff->new.switch_match[new]) {
        diff->old.switch_match[old] = new;
        diff->new.switch_match[new] = old;
    }
}

static void pair_by_name(torus_diff_t *diff)
{
    torus_names_t names = {0};

    for (int32_t i = 0; i < diff->new.tree->switch_count; ++i) {
        const char *name = diff->new.tree->switches[i].name;

        if (TORUS_NONE == torus_names_add(&names, name, strlen(name))) {
            torus_out_of_memory();
        }
    }
    for (int32_t i = 0; i < diff->old.tree->switch_count; ++i) {
        const char *name = diff->old.tree->switches[i].name;

        pair_switches(diff, i, torus_names_find(&names, name, strlen(name)));
    }
    torus_names_clear(&names);
}

static void vote(ballot_t *ballot, int32_t candidate)
{
    ballot->candidate = 0 == ballot->lead ? candidate : ballot->candidate;
    ballot->lead += candidate == ballot->candidate ? 1 : -1;
}

/* Two tools name one switch differently. It is the one to which its hosts or children went. */
static void pair_by_members(torus_diff_t *diff)
{
    const torus_tree_t *old = diff->old.tree;
    const torus_tree_t *new = diff->new.tree;
    ballot_t *ballots = torus_allocate((size_t) old->switch_count, sizeof(*ballots));

    for (int32_t i = 0; i < old->host_count; ++i) {
        if (TORUS_NONE != diff->old.host_match[i]) {
            vote(&ballots[old->hosts[i].leaf], new->hosts[diff->old.host_match[i]].leaf);
        }
    }
    for (int32_t i = old->switch_count - 1; i >= 0; --i) {
        if (ballots[i].lead > 0) {
            pair_switches(diff, i, ballots[i].candidate);
        }
        if (0 != i && TORUS_NONE != diff->old.switch_match[i]) {
            vote(&ballots[old->switches[i].parent],
                 new->switches[diff->old.switch_match[i]].parent);
        }
    }
    free(ballots);
}

static char *place(const torus_diff_side_t *side, int32_t index)
{
    return TORUS_NONE == index ? torus_format("the top") : torus_switch_path(side->tree, index);
}

static void report_presence(torus_diff_t *diff, const torus_diff_side_t *side, const char *kind,
                            const char *name, int32_t parent)
{
    char *where = place(side, parent);

    torus_say(stdout, "%s %s: %s %s", kind, name, side == &diff->old ? "removed from" : "added to",
              where);
    ++diff->count;
    free(where);
}

static void compare_places(torus_diff_t *diff, const char *kind, const char *name, int32_t old,
                           int32_t new)
{
    if (TORUS_NONE == old || TORUS_NONE == new ? old == new : diff->old.switch_match[old] == new) {
        return;
    }
    char *from = place(&diff->old, old);
    char *to = place(&diff->new, new);

    torus_say(stdout, "%s %s: moved from %s to %s", kind, name, from, to);
    ++diff->count;
    free(from);
    free(to);
}

static void compare_figure(torus_diff_t *diff, const char *name, const char *key,
                           torus_figure_t old, torus_figure_t new)
{
    if (0 != strcmp(old.text, new.text)) {
        torus_say(stdout, "switch %s: %s changed from %s to %s", name, key, old.text, new.text);
        ++diff->count;
    }
}

/* Figures are compared as torus uses them, so it does not matter which line gives one. */
static void compare_figures(torus_diff_t *diff, int32_t index, int32_t match)
{
    const torus_switch_t *old = &diff->old.tree->filled[index];
    const torus_switch_t *new = &diff->new.tree->filled[match];

    if (diff->old.outline[index].own_hosts > 0 && diff->new.outline[match].own_hosts > 0) {
        compare_figure(diff, new->name, "HostLink", torus_spell_host_link(old),
                       torus_spell_host_link(new));
    }
    if (0 != index && 0 != match) {
        compare_figure(diff, new->name, "Uplink", torus_spell_uplink(old), torus_spell_uplink(new));
        compare_figure(diff, new->name, "Latency", torus_spell_time(old->latency),
                       torus_spell_time(new->latency));
    }
    compare_figure(diff, new->name, "Buffer", torus_spell_size(old->buffer),
                   torus_spell_size(new->buffer));
}

static void compare_names(torus_diff_t *diff, int32_t index, int32_t match)
{
    const char *old = diff->old.tree->switches[index].name;
    const char *new = diff->new.tree->switches[match].name;

    /* The name of merged switches is only that of the first in the file. */
    if (0 != strcmp(old, new) && diff->old.members[index] < 2 && diff->new.members[match] < 2) {
        char *hosts = torus_own_hosts(diff->new.tree, &diff->new.outline[match]);

        torus_say(stdout, "switch %s: renamed to %s%s%s", old, new, '\0' == *hosts ? "" : ", with ",
                  hosts);
        ++diff->count;
        free(hosts);
    }
}

static void compare_switches(torus_diff_t *diff)
{
    const torus_tree_t *old = diff->old.tree;
    const torus_tree_t *new = diff->new.tree;

    for (int32_t i = 0; i < old->switch_count; ++i) {
        const torus_switch_t *own = &old->switches[i];
        const int32_t match = diff->old.switch_match[i];

        if (TORUS_NONE == match) {
            report_presence(diff, &diff->old, "switch", own->name, own->parent);
            continue;
        }
        compare_names(diff, i, match);
        compare_places(diff, "switch", new->switches[match].name, own->parent,
                       new->switches[match].parent);
        compare_figures(diff, i, match);
    }
    for (int32_t i = 0; i < new->switch_count; ++i) {
        if (TORUS_NONE == diff->new.switch_match[i]) {
            report_presence(diff, &diff->new, "switch", new->switches[i].name,
                            new->switches[i].parent);
        }
    }
}

static void compare_hosts(torus_diff_t *diff)
{
    const torus_tree_t *old = diff->old.tree;
    const torus_tree_t *new = diff->new.tree;

    for (int32_t i = 0; i < old->host_count; ++i) {
        const torus_host_t *own = &old->hosts[i];
        const int32_t match = diff->old.host_match[i];

        if (TORUS_NONE == match) {
            report_presence(diff, &diff->old, "host", own->name, own->leaf);
        } else {
            compare_places(diff, "host", own->name, own->leaf, new->hosts[match].leaf);
        }
    }
    for (int32_t i = 0; i < new->host_count; ++i) {
        if (TORUS_NONE == diff->new.host_match[i]) {
            report_presence(diff, &diff->new, "host", new->hosts[i].name, new->hosts[i].leaf);
        }
    }
}

int torus_diff_command(int argc, char **argv)
{
    bool exit_code = false;
    const torus_syntax_t syntax = {help, 2, 2, {{"exit-code", .flag = &exit_code}}};
    const int status = torus_parse_options(argc, argv, &syntax);
    torus_diff_t diff = {0};

    if (TORUS_GO_ON != status) {
        return status;
    }
    const bool ok = open_side(&diff.old, argv[optind]) && open_side(&diff.new, argv[optind + 1]);

    if (ok) {
        pair_hosts(&diff);
        pair_by_name(&diff);
        pair_by_members(&diff);
        compare_switches(&diff);
        torus_diff_cabling(&diff);
        compare_hosts(&diff);
    }
    close_side(&diff.old);
    close_side(&diff.new);
    return !ok || (exit_code && diff.count > 0) ? 1 : 0;
}
