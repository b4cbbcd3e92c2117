/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "probe/network.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"

/* What is left of a link below this share is the error of measurement, and not worth a flow. */
#define CRUMB 0.06

/* Hosts, by side. */
typedef struct {
    int32_t on[3];
} tally_t;

torus_probe_network_t torus_network_star(int32_t host_count)
{
    torus_probe_network_t network = {.count = host_count + 1, .host_count = host_count};

    network.vertices = torus_allocate((size_t) network.count, sizeof(*network.vertices));
    for (int32_t i = 0; i < network.count; ++i) {
        network.vertices[i] =
            (torus_probe_vertex_t){i < host_count ? host_count : TORUS_NONE, INFINITY};
    }
    return network;
}

int32_t torus_network_add_switch(torus_probe_network_t *network, int32_t parent, double rate)
{
    const size_t size = ((size_t) network->count + 1) * sizeof(*network->vertices);

    network->vertices = torus_need(realloc(network->vertices, size));
    network->vertices[network->count] = (torus_probe_vertex_t){parent, rate};
    return network->count++;
}

void torus_network_clear(torus_probe_network_t *network)
{
    free(network->vertices);
    *network = (torus_probe_network_t){0};
}

bool torus_network_is_below(const torus_probe_network_t *network, int32_t vertex, int32_t above)
{
    while (TORUS_NONE != vertex && above != vertex) {
        vertex = network->vertices[vertex].parent;
    }
    return above == vertex;
}

torus_probe_end_t *torus_network_cut(const torus_probe_network_t *network, int32_t vertex)
{
    torus_probe_end_t *cut = torus_allocate((size_t) network->host_count, sizeof(*cut));

    for (int32_t host = 0; host < network->host_count; ++host) {
        cut[host] = torus_network_is_below(network, host, vertex) ? TORUS_NEAR : TORUS_FAR;
    }
    return cut;
}

bool torus_network_makes(const torus_probe_network_t *network, int32_t vertex,
                         const torus_probe_end_t *cut)
{
    int32_t agreed = 0;

    for (int32_t host = 0; host < network->host_count; ++host) {
        agreed += torus_network_is_below(network, host, vertex) == (TORUS_NEAR == cut[host]);
    }
    return 0 == agreed || network->host_count == agreed;
}

/* The hosts below each vertex. The caller frees the tallies. */
static tally_t *tally(const torus_probe_network_t *network, const torus_probe_end_t *cut)
{
    tally_t *below = torus_allocate((size_t) network->count, sizeof(*below));

    for (int32_t host = 0; host < network->host_count; ++host) {
        for (int32_t at = host; TORUS_NONE != at; at = network->vertices[at].parent) {
            ++below[at].on[cut[host]];
        }
    }
    return below;
}

/* A cut can divide the hosts at one end of a link only. */
torus_probe_end_t torus_network_deduce(const torus_probe_network_t *network,
                                       const torus_probe_end_t *cut, int32_t host)
{
    tally_t *below = tally(network, cut);
    const tally_t all = below[network->host_count];
    torus_probe_end_t side = TORUS_UNPLACED;

    for (int32_t at = network->host_count + 1; at < network->count; ++at) {
        const bool inside = torus_network_is_below(network, host, at);
        const int32_t *on = below[at].on;
        const int32_t near = inside ? on[TORUS_NEAR] : all.on[TORUS_NEAR] - on[TORUS_NEAR];
        const int32_t far = inside ? on[TORUS_FAR] : all.on[TORUS_FAR] - on[TORUS_FAR];

        if (near < all.on[TORUS_NEAR] && far < all.on[TORUS_FAR] && near + far > 0) {
            side = near > 0 ? TORUS_NEAR : TORUS_FAR;
        }
    }
    free(below);
    return side;
}

static bool is_all(const tally_t *hosts, torus_probe_end_t side)
{
    return 0 == hosts->on[TORUS_NEAR == side ? TORUS_FAR : TORUS_NEAR];
}

/* If whole branches of the switch make up the side, moves them to a new switch and returns that. */
static int32_t split(torus_probe_network_t *network, int32_t at, const tally_t *below,
                     torus_probe_end_t side)
{
    const int32_t count = network->count;
    int32_t missing = below[network->host_count].on[side];

    for (int32_t i = 0; i < count; ++i) {
        if (at == network->vertices[i].parent && is_all(&below[i], side)) {
            missing -= below[i].on[side];
        }
    }
    if (0 != missing) {
        return TORUS_NONE;
    }
    const int32_t added = torus_network_add_switch(network, at, INFINITY);
    for (int32_t i = 0; i < count; ++i) {
        if (at == network->vertices[i].parent && is_all(&below[i], side)) {
            network->vertices[i].parent = added;
        }
    }
    return added;
}

int32_t torus_network_insert(torus_probe_network_t *network, const torus_probe_end_t *cut,
                             double rate)
{
    tally_t *below = tally(network, cut);
    int32_t link = TORUS_NONE;

    for (int32_t at = 0; TORUS_NONE == link && at < network->count; ++at) {
        link = torus_network_makes(network, at, cut) ? at : TORUS_NONE;
    }
    for (int32_t at = network->host_count; TORUS_NONE == link && at < network->count; ++at) {
        link = split(network, at, below, TORUS_NEAR);
        link = TORUS_NONE == link ? split(network, at, below, TORUS_FAR) : link;
    }
    if (TORUS_NONE != link) {
        network->vertices[link].rate = rate;
    }
    free(below);
    return link;
}

/* The least of the rates on the way up from one host, until the other is below. */
static double climb(const torus_probe_network_t *network, const torus_probe_vertex_t *links,
                    int32_t from, int32_t to)
{
    double least = INFINITY;

    for (int32_t at = from; !torus_network_is_below(network, to, at); at = links[at].parent) {
        least = fmin(least, links[at].rate);
    }
    return least;
}

double torus_network_path_rate(const torus_probe_network_t *network, int32_t from, int32_t to)
{
    return fmin(climb(network, network->vertices, from, to),
                climb(network, network->vertices, to, from));
}

static void spend(const torus_probe_network_t *network, torus_probe_vertex_t *links, int32_t from,
                  int32_t to, double rate)
{
    for (int32_t at = from; !torus_network_is_below(network, to, at); at = links[at].parent) {
        links[at].rate -= isinf(links[at].rate) ? 0 : rate;
    }
}

static torus_probe_vertex_t *copy_links(const torus_probe_network_t *network)
{
    torus_probe_vertex_t *links = torus_allocate((size_t) network->count, sizeof(*links));

    for (int32_t i = 0; i < network->count; ++i) {
        links[i] = network->vertices[i];
    }
    return links;
}

torus_flows_t torus_network_fill(const torus_probe_network_t *network, const torus_probe_end_t *cut,
                                 const int32_t *order, double share)
{
    torus_probe_vertex_t *up = copy_links(network);
    torus_probe_vertex_t *down = copy_links(network);
    torus_flows_t flows = {0};

    for (int32_t i = 0; i < network->host_count; ++i) {
        for (int32_t k = 0; k < network->host_count; ++k) {
            const int32_t from = NULL == order ? i : order[i];
            const int32_t to = NULL == order ? k : order[k];

            if (TORUS_NEAR != cut[from] || TORUS_FAR != cut[to]) {
                continue;
            }
            const double room = fmin(climb(network, up, from, to), climb(network, down, to, from));
            if (room >= CRUMB * torus_network_path_rate(network, from, to)) {
                spend(network, up, from, to, room);
                spend(network, down, to, from, room);
                torus_flows_add(
                    &flows, (torus_probe_flow_t){.from = from, .to = to, .demand = share * room});
            }
        }
    }
    free(up);
    free(down);
    return flows;
}

double torus_network_capacity(const torus_probe_network_t *network, const torus_probe_end_t *cut)
{
    torus_flows_t flows = torus_network_fill(network, cut, NULL, 1);
    const double capacity = torus_flows_demand(&flows);

    torus_flows_clear(&flows);
    return capacity;
}
