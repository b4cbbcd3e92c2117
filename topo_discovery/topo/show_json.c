/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A tree for programs. */

#include "topo/show.h"

#include "topo/input.h"

#ifdef HAVE_JANSSON

#include <jansson.h>
#include <stdlib.h>

#include "common/memory.h"
#include "topo/text.h"

static json_t *text(const char *name)
{
    char *printable = torus_printable(name);
    json_t *string = torus_need(json_string(printable));

    free(printable);
    return string;
}

static void append(json_t *array, json_t *item)
{
    if (0 != json_array_append_new(array, item)) {
        torus_out_of_memory();
    }
}

static json_t *uplink(const torus_view_t *view, int32_t index)
{
    const torus_switch_t *filled = &view->tree->filled[index];

    return json_pack("{si sf sb sf sf}", "cables", filled->uplink_count, "rate",
                     filled->uplink_rate, "rate_assumed",
                     0 == view->tree->switches[index].uplink_rate, "latency", filled->latency,
                     "oversubscription", torus_oversubscription(view->tree, view->outline, index));
}

static json_t *describe(const torus_view_t *view, int32_t index)
{
    const torus_tree_t *tree = view->tree;
    const torus_switch_t *filled = &tree->filled[index];
    const torus_outline_t *own = &view->outline[index];
    json_t *hosts = json_array();

    for (int32_t i = 0; i < own->own_hosts; ++i) {
        append(hosts, text(tree->hosts[own->first_host + i].name));
    }
    return json_pack("{so so so si sf sb sI so}", "name", text(filled->name), "parent",
                     0 == index ? json_null() : text(tree->switches[filled->parent].name), "hosts",
                     hosts, "host_cables", filled->host_cables, "host_rate", filled->host_rate,
                     "host_rate_assumed", own->host_rate_assumed, "buffer",
                     (json_int_t) filled->buffer, "uplink",
                     0 == index ? json_null() : uplink(view, index));
}

bool torus_show_json(const torus_view_t *view)
{
    json_t *switches = json_array();

    for (int32_t i = 0; i < view->tree->switch_count; ++i) {
        append(switches, describe(view, i));
    }
    json_t *whole = torus_need(json_pack("{si si so}", "host_count", view->tree->host_count,
                                         "levels", view->outline[0].levels, "switches", switches));
    char *dump = torus_need(json_dumps(whole, JSON_INDENT(2) | JSON_REAL_PRECISION(15)));

    puts(dump);
    free(dump);
    json_decref(whole);
    return true;
}

#else

bool torus_show_json(const torus_view_t *view)
{
    return torus_refuse_without(view->file, "JSON", "libjansson-dev");
}

#endif
