/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "grids/flows.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "errors.h"
#include "network/agreement.h"

static bool holds(torus_rect_t rect, int64_t x, int64_t y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

/* A cell matters if it can change, and a cell that can change reads it. */
static bool is_sent(const torus_stencil_t *stencil, torus_rect_t reader, int64_t x, int64_t y)
{
    const bool takes_all = stencil->options.sends_fixed;

    for (int i = 0; i < 9 && (takes_all || torus_is_free(stencil->mask, x, y)); ++i) {
        const int dx = i % 3 - 1;
        const int dy = i / 3 - 1;

        if ((9 == stencil->options.points || 0 == dx * dy) && holds(reader, x + dx, y + dy)
            && (takes_all || torus_is_free(stencil->mask, x + dx, y + dy))) {
            return true;
        }
    }
    return false;
}

size_t torus_flow_cells(const torus_stencil_t *stencil, int from, int to, int owner,
                        int64_t *places)
{
    const torus_rect_t writer = stencil->partition->subdomains[from].rect;
    const torus_rect_t reader = stencil->partition->subdomains[to].rect;
    const torus_rect_t field = stencil->partition->subdomains[owner].rect;
    const int64_t left = TORUS_MAX(writer.x, reader.x - 1);
    const int64_t right = TORUS_MIN(writer.x + writer.width, reader.x + reader.width + 1);
    const int64_t bottom = TORUS_MIN(writer.y + writer.height, reader.y + reader.height + 1);
    size_t count = 0;

    for (int64_t y = TORUS_MAX(writer.y, reader.y - 1); from != to && left < right && y < bottom;
         ++y) {
        for (int64_t x = left; x < right; ++x) {
            if (!is_sent(stencil, reader, x, y)) {
                continue;
            }
            if (NULL != places) {
                places[count] = (y - field.y + 1) * (field.width + 2) + x - field.x + 1;
            }
            ++count;
        }
    }
    return count;
}

static size_t list_sent(const torus_context_t *context, const torus_stencil_t *stencil,
                        torus_ghost_flow_t *flows)
{
    const int from = context->rank;
    const int *site_of = context->layout.site_of;
    size_t count = 0;

    for (int to = 0; to < context->size; ++to) {
        flows[count] = (torus_ghost_flow_t){{from, from, to, to},
                                            {site_of[from], site_of[to]},
                                            torus_flow_cells(stencil, from, to, from, NULL)};
        count += 0 != flows[count].count;
    }
    return count;
}

static int compare_flows(const void *left, const void *right)
{
    const torus_ghost_flow_t *a = left;
    const torus_ghost_flow_t *b = right;

    return a->sites[0] != b->sites[0]   ? torus_compare(a->sites[0], b->sites[0])
           : a->sites[1] != b->sites[1] ? torus_compare(a->sites[1], b->sites[1])
           : a->route[0] != b->route[0]
               ? torus_compare(a->route[0], b->route[0])
               : torus_compare(a->route[TORUS_HOP_DIRECT], b->route[TORUS_HOP_DIRECT]);
}

/* The ends of the largest flow between two sites relay the others, so that it takes no detour. */
static void combine(torus_ghost_flow_t *flows, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        torus_ghost_flow_t largest = flows[first];

        for (end = first; end < count && flows[end].sites[0] == largest.sites[0]
                          && flows[end].sites[1] == largest.sites[1];
             ++end) {
            largest = flows[end].count > largest.count ? flows[end] : largest;
        }
        for (size_t i = first; largest.sites[0] != largest.sites[1] && i < end; ++i) {
            flows[i].route[TORUS_HOP_CROSS] = largest.route[TORUS_HOP_CROSS];
            flows[i].route[TORUS_HOP_SCATTER] = largest.route[TORUS_HOP_SCATTER];
        }
    }
}

static size_t keep_own(torus_ghost_flow_t *flows, size_t count, int rank)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; ++i) {
        const int *route = flows[i].route;

        if (rank == route[0] || rank == route[1] || rank == route[2] || rank == route[3]) {
            flows[kept++] = flows[i];
        }
    }
    return kept;
}

torus_code_t torus_flows_find(const torus_context_t *context, const torus_stencil_t *stencil,
                              torus_ghost_flow_t **flows, size_t *count)
{
    torus_ghost_flow_t *sent = calloc((size_t) context->size, sizeof(*sent));
    torus_code_t code = torus_agree_on_memory(context->comm, NULL != sent);
    void *all = NULL;
    size_t total = 0;

    if (TORUS_SUCCESS == code) {
        code = torus_allgather(context->comm, sent, list_sent(context, stencil, sent),
                               sizeof(*sent), &all, &total);
    }
    free(sent);
    *flows = all;
    *count = 0;
    if (TORUS_SUCCESS == code) {
        qsort(all, total, sizeof(**flows), compare_flows);
        combine(all, total);
        *count = keep_own(all, total, context->rank);
    }
    return code;
}

int torus_hop_end(const torus_ghost_flow_t *flow, torus_hop_t hop, torus_side_t side)
{
    const bool is_direct = flow->sites[0] == flow->sites[1];
    const int first = TORUS_HOP_DIRECT == hop ? TORUS_HOP_CROSS : (int) hop;

    return is_direct != (TORUS_HOP_DIRECT == hop) || flow->route[first] == flow->route[first + 1]
               ? TORUS_NONE
               : flow->route[first + (TORUS_TARGET == side)];
}
