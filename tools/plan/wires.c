/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "plan/wires.h"

#include <stdlib.h>

#include "base/array.h"
#include "model/cost.h"

#define SMALLEST_PACKET 1448.0
#define MAX_PACKETS 500000

/* Seconds in the two hosts' kernels. */
#define HOST_LATENCY 25e-6

typedef struct torus_packet {
    double time;    /* at which it reaches its next link, or its receiver */
    int64_t serial; /* orders equal times */
    double bytes;
    int32_t from;
    int32_t to;
    int32_t hop; /* TORUS_NONE after the last */
    int32_t tag; /* TORUS_NONE but for a message's last */
} packet_t;

torus_status_t torus_wires_init(torus_wires_t *wires, const torus_placement_t *placement,
                                double total, torus_history_t *history)
{
    const size_t senders = (size_t) torus_link_count(placement) + (size_t) placement->size;

    *wires = (torus_wires_t){.placement = placement,
                             .history = history,
                             .packet_bytes = TORUS_MAX(total / MAX_PACKETS, SMALLEST_PACKET),
                             .free_at = calloc(senders, sizeof(double))};
    return NULL == wires->free_at ? TORUS_ERR_MEMORY : TORUS_OK;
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

static void forward(torus_wires_t *wires, packet_t packet)
{
    int32_t links[TORUS_MAX_ROUTE];
    const int32_t hops = torus_route(wires->placement, packet.from, packet.to, links);
    const int32_t link = links[packet.hop];
    const torus_node_t *node = torus_link_node(wires->placement, link);
    const double start = TORUS_MAX(wires->now, wires->free_at[link]);

    wires->free_at[link] = start + packet.bytes / node->rate;
    torus_history_add(wires->history, link, start, wires->free_at[link]);
    packet.time = wires->free_at[link] + node->latency;
    if (++packet.hop == hops) {
        packet.hop = TORUS_NONE;
        packet.time += HOST_LATENCY;
    }
    if (TORUS_NONE != packet.hop || TORUS_NONE != packet.tag) {
        push(wires, packet);
    }
}

void torus_wires_send(torus_wires_t *wires, int32_t from, int32_t to, size_t bytes, int32_t tag)
{
    packet_t packet = {.from = from, .to = to, .tag = tag};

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
        packet.tag = i == packets ? tag : TORUS_NONE;
        forward(wires, packet);
    }
}

int32_t torus_wires_next(torus_wires_t *wires)
{
    while (wires->count > 0 && TORUS_OK == wires->status) {
        const packet_t packet = pop(wires);

        wires->now = packet.time;
        if (TORUS_NONE == packet.hop) {
            return packet.tag;
        }
        forward(wires, packet);
    }
    return TORUS_NONE;
}
