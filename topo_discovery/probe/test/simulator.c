/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "simulator.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"

double torus_simulator_draw(torus_simulator_t *simulator)
{
    return rand_r(&simulator->seed) / (RAND_MAX + 1.0);
}

/* Resource 2v is the way up from vertex v, and 2v + 1 the way down. The last is the ceiling. */
static bool uses(const torus_probe_network_t *network, const torus_probe_flow_t *flow,
                 int32_t resource)
{
    const bool from_below = torus_network_is_below(network, flow->from, resource / 2);
    const bool to_below = torus_network_is_below(network, flow->to, resource / 2);

    return 2 * network->count == resource || (from_below != to_below && to_below == resource % 2);
}

/* What each unsettled flow would get of the resource, if they divided what is left of it. */
static double fair_share(const torus_simulator_t *simulator, const torus_flows_t *flows,
                         int32_t resource)
{
    const torus_probe_network_t *network = &simulator->network;
    double left = simulator->ceiling > 0 ? simulator->ceiling : INFINITY;
    int unsettled = 0;

    if (resource < 2 * network->count) {
        left = network->vertices[resource / 2].rate;
    }
    for (int32_t i = 0; i < flows->count; ++i) {
        if (uses(network, &flows->items[i], resource)) {
            left -= flows->items[i].rate;
            unsettled += 0 == flows->items[i].rate;
        }
    }
    return 0 == unsettled ? INFINITY : left / unsettled;
}

/* Settles the flow that can get least. */
static void settle_one(const torus_simulator_t *simulator, torus_flows_t *flows)
{
    const int32_t resources = 2 * simulator->network.count + 1;
    double *shares = torus_allocate((size_t) resources, sizeof(*shares));
    double least = INFINITY;
    int32_t poorest = 0;

    for (int32_t resource = 0; resource < resources; ++resource) {
        shares[resource] = fair_share(simulator, flows, resource);
    }
    for (int32_t i = 0; i < flows->count; ++i) {
        const torus_probe_flow_t *flow = &flows->items[i];
        double rate = fmin(flow->demand, 8 * flow->window / simulator->round_trip);

        for (int32_t resource = 0; 0 == flow->rate && resource < resources; ++resource) {
            if (shares[resource] < rate && uses(&simulator->network, flow, resource)) {
                rate = shares[resource];
            }
        }
        if (0 == flow->rate && rate < least) {
            least = rate;
            poorest = i;
        }
    }
    flows->items[poorest].rate = least;
    free(shares);
}

static void run(void *context, torus_flows_t *flows)
{
    torus_simulator_t *simulator = context;
    const bool is_upset = torus_simulator_draw(simulator) < simulator->upsets;

    for (int32_t i = 0; i < flows->count; ++i) {
        flows->items[i].rate = 0;
    }
    for (int32_t i = 0; i < flows->count; ++i) {
        settle_one(simulator, flows);
    }
    for (int32_t i = 0; i < flows->count; ++i) {
        flows->items[i].rate *= 1 + simulator->jitter * (2 * torus_simulator_draw(simulator) - 1);
        flows->items[i].rate *= is_upset ? 1 - torus_simulator_draw(simulator) / 2 : 1;
        flows->items[i].busy = simulator->busy;
    }
}

torus_meter_t torus_simulator_meter(torus_simulator_t *simulator)
{
    return (torus_meter_t){run, simulator};
}
