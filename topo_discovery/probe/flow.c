/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "probe/flow.h"

#include <stdlib.h>

#include "common/memory.h"

void torus_flows_add(torus_flows_t *flows, torus_probe_flow_t flow)
{
    const size_t count = (size_t) flows->count;

    /* The room is a power of two that is at least the count. */
    if (0 == (count & (count - 1))) {
        const size_t room = 0 == count ? 1 : 2 * count;
        flows->items = torus_need(realloc(flows->items, room * sizeof(flow)));
    }
    flows->items[flows->count++] = flow;
}

torus_flows_t torus_flows_copy(const torus_flows_t *flows, int32_t count)
{
    torus_flows_t copy = {0};

    for (int32_t i = 0; i < count; ++i) {
        torus_flows_add(&copy, flows->items[i]);
    }
    return copy;
}

double torus_flows_demand(const torus_flows_t *flows)
{
    double sum = 0;

    for (int32_t i = 0; i < flows->count; ++i) {
        sum += flows->items[i].demand;
    }
    return sum;
}

double torus_flows_rate(const torus_flows_t *flows)
{
    double sum = 0;

    for (int32_t i = 0; i < flows->count; ++i) {
        sum += flows->items[i].rate;
    }
    return sum;
}

void torus_flows_clear(torus_flows_t *flows)
{
    free(flows->items);
    *flows = (torus_flows_t){0};
}
