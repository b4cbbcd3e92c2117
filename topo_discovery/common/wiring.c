/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "common/wiring.h"

#include <string.h>

#include "base/array.h"
#include "base/bounds.h"
#include "common/memory.h"
#include "common/spelling.h"

static int32_t add_name(torus_names_t *names, const char *name)
{
    const int32_t number = torus_names_add(names, name, strlen(name));

    if (TORUS_NONE == number) {
        torus_out_of_memory();
    }
    return number;
}

static void add_member(torus_members_t *members, int32_t item)
{
    members->items = torus_need(torus_array_extend(members->items, members->count, sizeof(item)));
    members->items[members->count++] = item;
}

int32_t torus_wiring_switch(torus_wiring_t *wiring, const char *name)
{
    const int32_t count = wiring->switch_names.count;
    const int32_t number = add_name(&wiring->switch_names, name);

    if (number == count) {
        wiring->switches =
            torus_need(torus_array_extend(wiring->switches, count, sizeof(*wiring->switches)));
        wiring->switches[number] = (torus_wired_switch_t){0};
    }
    return number;
}

void torus_wiring_link(torus_wiring_t *wiring, int32_t parent, int32_t child)
{
    torus_members_t *children = &wiring->switches[parent].children;
    int32_t *last_parent = &wiring->switch_names.entries[child].value;

    /* Only a child with several parents needs the search. */
    for (int32_t i = 0; TORUS_NONE != *last_parent && i < children->count; ++i) {
        if (parent == *last_parent || child == children->items[i]) {
            return;
        }
    }
    *last_parent = parent;
    add_member(children, child);
}

torus_status_t torus_wiring_host(torus_wiring_t *wiring, int32_t leaf, const char *name,
                                 torus_error_t *error)
{
    if (!torus_is_listable(name)) {
        return torus_fail(error, TORUS_ERR_INPUT,
                          "bad host name \"%.80s\": it needs 1 to %d bytes, with no space, control "
                          "character or any of = , ; [ ] \" '",
                          name, TORUS_MAX_NAME);
    }
    if (wiring->host_names.count >= TORUS_MAX_HOSTS) {
        return torus_fail(error, TORUS_ERR_INPUT, "more than %d hosts", TORUS_MAX_HOSTS);
    }
    wiring->host_names.ignore_case = true;
    const int32_t number = add_name(&wiring->host_names, name);
    int32_t *home = &wiring->host_names.entries[number].value;

    if (TORUS_NONE == *home) {
        *home = leaf;
        add_member(&wiring->switches[leaf].hosts, number);
    } else if (leaf != *home) {
        return torus_fail(error, TORUS_ERR_INPUT, "host \"%s\" is on switch \"%s\" already", name,
                          wiring->switch_names.entries[*home].text);
    }
    return TORUS_OK;
}

void torus_wiring_add_tree(torus_wiring_t *wiring, const torus_tree_t *tree)
{
    for (int32_t i = 0; i < tree->switch_count; ++i) {
        const int32_t number = torus_wiring_switch(wiring, tree->switches[i].name);

        wiring->switches[number].figures = tree->switches[i];
        if (TORUS_NONE != tree->switches[i].parent) {
            torus_wiring_link(wiring, tree->switches[i].parent, number);
        }
    }
    for (int32_t i = 0; i < tree->host_count; ++i) {
        add_member(&wiring->switches[tree->hosts[i].leaf].hosts,
                   add_name(&wiring->host_names, tree->hosts[i].name));
    }
}

void torus_wiring_clear(torus_wiring_t *wiring)
{
    for (int32_t i = 0; i < wiring->switch_names.count; ++i) {
        free(wiring->switches[i].hosts.items);
        free(wiring->switches[i].children.items);
    }
    free(wiring->switches);
    torus_names_clear(&wiring->switch_names);
    torus_names_clear(&wiring->host_names);
    *wiring = (torus_wiring_t){0};
}
