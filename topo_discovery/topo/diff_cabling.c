/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Compares switches as written: a tree merges parallel spines, and so hides a moved uplink. */

#include "topo/diff.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "common/memory.h"
#include "common/wiring.h"
#include "topo/sketch.h"
#include "topo/text.h"

static const char *name_of(const torus_diff_side_t *side, int32_t record)
{
    return side->site.draft.records[record].figures.name;
}

static int32_t switch_of(const torus_diff_side_t *side, int32_t record)
{
    return side->site.draft.records[record].switch_index;
}

static bool is_merged(const torus_diff_side_t *side, int32_t record)
{
    return side->members[switch_of(side, record)] > 1;
}

static void pair(torus_diff_t *diff, int32_t old, int32_t new)
{
    diff->old.record_match[old] = new;
    diff->new.record_match[new] = old;
}

/* A record's switch and perhaps its children, all by their numbers in the new file. */
static torus_figure_t likeness(const torus_diff_t *diff, const torus_diff_side_t *side,
                               int32_t record, bool with_children)
{
    const torus_graph_t *graph = &side->site.graph;
    const bool is_old = side == &diff->old;
    const int32_t own = switch_of(side, record);
    uint64_t children = 0;
    torus_figure_t key;

    for (int32_t k = graph->start[record]; with_children && k < graph->start[record + 1]; ++k) {
        const int32_t child = is_old ? side->record_match[graph->children[k]] : graph->children[k];
        const uint64_t hash = torus_hash_word(TORUS_HASH_START, (uint64_t) child);

        children += torus_hash_word(hash, hash >> 32);
    }
    snprintf(key.text, sizeof(key.text), "%d %" PRIx64, is_old ? side->switch_match[own] : own,
             children);
    return key;
}

/* Pairs the records of one height that are alike and still single, in the files' order. */
static void pair_alike(torus_diff_t *diff, int32_t height, bool with_children)
{
    const int32_t count = diff->new.site.draft.record_count;
    int32_t *next = torus_allocate((size_t) count, sizeof(*next));
    torus_names_t first = {0};

    for (int32_t i = count - 1; i >= 0; --i) {
        if (TORUS_NONE == diff->new.record_match[i]) {
            torus_name_t *entry =
                torus_enter(&first, likeness(diff, &diff->new, i, with_children).text);

            next[i] = entry->value;
            entry->value = i;
        }
    }
    for (int32_t i = 0; i < diff->old.site.draft.record_count; ++i) {
        if (TORUS_NONE != diff->old.record_match[i] || height != diff->old.site.graph.height[i]) {
            continue;
        }
        torus_name_t *entry =
            torus_enter(&first, likeness(diff, &diff->old, i, with_children).text);

        if (TORUS_NONE != entry->value) {
            pair(diff, i, entry->value);
            entry->value = next[entry->value];
        }
    }
    torus_names_clear(&first);
    free(next);
}

static void pair_records(torus_diff_t *diff)
{
    for (int32_t i = 0; i < diff->old.site.draft.record_count; ++i) {
        const char *name = name_of(&diff->old, i);
        const int32_t match = torus_names_find(&diff->new.site.draft.names, name, strlen(name));

        if (TORUS_NONE != match) {
            pair(diff, i, match);
        }
    }
    for (int32_t height = 1; height <= diff->old.outline[0].levels; ++height) {
        pair_alike(diff, height, true);
        pair_alike(diff, height, false);
    }
}

/* By record, each in the file's order. */
static torus_members_t *list_parents(const torus_site_t *site)
{
    torus_members_t *parents = torus_allocate((size_t) site->draft.record_count, sizeof(*parents));

    for (int32_t i = 0; i < site->draft.record_count; ++i) {
        for (int32_t k = site->graph.start[i]; k < site->graph.start[i + 1]; ++k) {
            torus_members_t *own = &parents[site->graph.children[k]];

            own->items = torus_need(torus_array_extend(own->items, own->count, sizeof(i)));
            own->items[own->count++] = i;
        }
    }
    return parents;
}

static void free_parents(const torus_site_t *site, torus_members_t *parents)
{
    for (int32_t i = 0; i < site->draft.record_count; ++i) {
        free(parents[i].items);
    }
    free(parents);
}

static int compare_numbers(const void *a, const void *b)
{
    return *(const int32_t *) a - *(const int32_t *) b;
}

static bool are_matches(const torus_diff_t *diff, const torus_members_t *old,
                        const torus_members_t *new)
{
    bool same = old->count == new->count;

    for (int32_t i = 0; same && i < old->count; ++i) {
        same = NULL
               != bsearch(&diff->old.record_match[old->items[i]], new->items, (size_t) new->count,
                          sizeof(*new->items), compare_numbers);
    }
    return same;
}

static bool tree_shows_parents(const torus_diff_side_t *side, int32_t record,
                               const torus_members_t *parents)
{
    return !is_merged(side, record)
           && (0 == parents->count || (1 == parents->count && !is_merged(side, parents->items[0])));
}

static char *spell_parents(const torus_diff_side_t *side, const torus_members_t *parents)
{
    const char **names = torus_allocate((size_t) parents->count, sizeof(*names));

    for (int32_t i = 0; i < parents->count; ++i) {
        names[i] = name_of(side, parents->items[i]);
    }
    char *list =
        0 == parents->count ? torus_format("none") : torus_list_text(names, parents->count);

    free(names);
    return list;
}

static void compare_parents(torus_diff_t *diff, int32_t record, const torus_members_t *old,
                            const torus_members_t *new)
{
    const int32_t match = diff->old.record_match[record];

    if (are_matches(diff, old, new)
        || (tree_shows_parents(&diff->old, record, old)
            && tree_shows_parents(&diff->new, match, new))) {
        return;
    }
    char *from = spell_parents(&diff->old, old);
    char *to = spell_parents(&diff->new, new);

    torus_say(stdout, "switch %s: parents changed from %s to %s", name_of(&diff->new, match), from,
              to);
    ++diff->count;
    free(from);
    free(to);
}

static void compare_merged_names(torus_diff_t *diff, int32_t record, int32_t match)
{
    const char *old = name_of(&diff->old, record);
    const char *new = name_of(&diff->new, match);

    if (0 != strcmp(old, new) && (is_merged(&diff->old, record) || is_merged(&diff->new, match))) {
        torus_say(stdout, "switch %s: renamed to %s", old, new);
        ++diff->count;
    }
}

/* The trees have told of the first member of a switch that came or went as a whole. */
static void report_single(torus_diff_t *diff, const torus_diff_side_t *side,
                          const torus_diff_side_t *other, const char *change)
{
    for (int32_t i = 0; i < side->site.draft.record_count; ++i) {
        const int32_t own = switch_of(side, i);
        const int32_t match = side->switch_match[own];
        const char *beside = TORUS_NONE == match ? side->tree->switches[own].name
                                                 : other->tree->switches[match].name;

        if (TORUS_NONE == side->record_match[i] && is_merged(side, i)
            && 0 != strcmp(beside, name_of(side, i))) {
            torus_say(stdout, "switch %s: %s beside %s", name_of(side, i), change, beside);
            ++diff->count;
        }
    }
}

void torus_diff_cabling(torus_diff_t *diff)
{
    torus_members_t *old = list_parents(&diff->old.site);
    torus_members_t *new = list_parents(&diff->new.site);

    pair_records(diff);
    for (int32_t i = 0; i < diff->old.site.draft.record_count; ++i) {
        const int32_t match = diff->old.record_match[i];

        if (TORUS_NONE != match) {
            compare_merged_names(diff, i, match);
            compare_parents(diff, i, &old[i], &new[match]);
        }
    }
    report_single(diff, &diff->old, &diff->new, "removed from");
    report_single(diff, &diff->new, &diff->old, "added");
    free_parents(&diff->old.site, old);
    free_parents(&diff->new.site, new);
}
