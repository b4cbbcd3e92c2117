/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "plan/simulator/wires.h"

#include <stdlib.h>

#include "base/array.h"
#include "model/cost.h"

#define MAX_PACKETS 500000
#define NARROWEST_COLUMN 1e-9

typedef struct torus_packet {
    double time;    /* at which it reaches its next link, or its receiver */
    int64_t serial; /* orders equal times */
    double bytes;
    int32_t from;
    int32_t to;
    int32_t hop;   /* TORUS_NONE after the last */
    void *message; /* NULL but in its last packet */
} packet_t;

torus_status_t torus_wires_init(torus_wires_t *wires, const torus_placement_t *placement,
                                double total, torus_history_t *history)
{
    const size_t links = (size_t) torus_link_count(placement);

    *history = (torus_history_t){.column = NARROWEST_COLUMN,
                                 .busy = calloc(links, sizeof(*history->busy))};
    *wires = (torus_wires_t){.placement = placement,
                             .history = history,
                             .packet_bytes =
                                 TORUS_MAX(total / MAX_PACKETS, (double) torus_tcp.packet_bytes),
                             .free_at = calloc(links + (size_t) placement->size, sizeof(double))};
    return NULL == wires->free_at || NULL == history->busy ? TORUS_ERR_MEMORY : TORUS_OK;
}

void torus_wires_destroy(torus_wires_t *wires)
{
    free(wires->free_at);
    free(wires->heap);
}

static bool precedes(const packet_t *a, const packet_t *b)
{
    return a->time != b->time ? a->time < b->time : a->serial < b->serial;
}

static void push(torus_wires_t *wires, packet_t packet)
{
    packet_t *heap = torus_array_grow(wires->heap, wires->count, &wires->capacity, sizeof(*heap));

    if (NULL == heap) {
        wires->status = TORUS_ERR_MEMORY;
        return;
    }
    int32_t place = wires->count++;
    packet.serial = wires->serial++;
    for (; place > 0 && precedes(&packet, &heap[(place - 1) / 2]); place = (place - 1) / 2) {
        heap[place] = heap[(place - 1) / 2];
    }
    heap[place] = packet;
    wires->heap = heap;
}

static packet_t pop(torus_wires_t *wires)
{
    packet_t *heap = wires->heap;
    const packet_t first = heap[0];
    const packet_t last = heap[--wires->count];
    int32_t place = 0;

    for (int32_t child = 1; child < wires->count; place = child, child = 2 * child + 1) {
        child += child + 1 < wires->count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &last)) {
            break;
        }
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}

/* Widens the columns until they reach this time. */
static void extend_history(const torus_wires_t *wires, double end)
{
    torus_history_t *history = wires->history;

    while (end >= TORUS_HISTORY_COLUMNS * history->column) {
        history->column *= 2;
        for (int32_t link = 0; link < torus_link_count(wires->placement); ++link) {
            double *busy = history->busy[link];

            for (size_t i = 0; i < TORUS_HISTORY_COLUMNS; ++i) {
                busy[i] = 2 * i < TORUS_HISTORY_COLUMNS ? busy[2 * i] + busy[2 * i + 1] : 0;
            }
        }
    }
    history->end = TORUS_MAX(history->end, end);
}

static void record(const torus_wires_t *wires, int32_t link, double start, double end)
{
    extend_history(wires, end);

    const double width = wires->history->column;
    for (int32_t i = (int32_t) (start / width); i < TORUS_HISTORY_COLUMNS && i * width < end; ++i) {
        wires->history->busy[link][i] +=
            TORUS_MIN(end, (i + 1) * width) - TORUS_MAX(start, i * width);
    }
}

static void forward(torus_wires_t *wires, packet_t packet)
{
    int32_t links[TORUS_MAX_ROUTE];
    const int32_t hops = torus_route(wires->placement, packet.from, packet.to, links);
    const int32_t link = links[packet.hop];
    const torus_node_t *node = torus_link_node(wires->placement, link);
    const double start = TORUS_MAX(wires->now, wires->free_at[link]);

    wires->free_at[link] = start + packet.bytes / node->rate;
    record(wires, link, start, wires->free_at[link]);
    packet.time = wires->free_at[link] + node->latency;
    if (++packet.hop == hops) {
        packet.hop = TORUS_NONE;
        packet.time += torus_tcp.latency;
    }
    if (TORUS_NONE != packet.hop || NULL != packet.message) {
        push(wires, packet);
    }
}

void torus_wires_send(torus_wires_t *wires, int32_t from, int32_t to, size_t bytes, void *message)
{
    packet_t packet = {.from = from, .to = to, .message = message};

    if (torus_host_of(wires->placement, from) == torus_host_of(wires->placement, to)) {
        double *free_at = &wires->free_at[torus_link_count(wires->placement) + from];

        *free_at = TORUS_MAX(*free_at, wires->now) + torus_cost_copy((double) bytes);
        packet.time = *free_at + torus_tcp.local_latency;
        packet.hop = TORUS_NONE;
        push(wires, packet);
        return;
    }
    const int64_t packets = 1 + (int64_t) ((double) bytes / wires->packet_bytes);
    packet.bytes = ((double) bytes + torus_tcp.header_bytes) / (double) packets;
    for (int64_t i = 1; i <= packets; ++i) {
        packet.message = i == packets ? message : NULL;
        forward(wires, packet);
    }
}

void *torus_wires_next(torus_wires_t *wires)
{
    while (wires->count > 0 && TORUS_OK == wires->status) {
        const packet_t packet = pop(wires);

        wires->now = packet.time;
        if (TORUS_NONE == packet.hop) {
            extend_history(wires, wires->now);
            return packet.message;
        }
        forward(wires, packet);
    }
    return NULL;
}
