/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "model/conditions.h"

#include "base/arithmetic.h"
#include "topology/defaults.h"

#include <stdlib.h>

torus_conditions_t torus_first_conditions(const torus_placement_t *placement)
{
    return placement->has_rates
               ? (torus_conditions_t){0}
               : (torus_conditions_t){.speed = TORUS_GUESSED_SPEED, .is_guess = true};
}

torus_conditions_t torus_burst_conditions(const torus_placement_t *placement)
{
    /* The rate that is nearest to the guess, so that a file's rates seldom change such a call. */
    const double most = 1.4 * TORUS_DEFAULT_RATE / 8 * torus_power_of_two(TORUS_GUESSED_SPEED);
    torus_conditions_t conditions = torus_first_conditions(placement);

    while (placement->has_rates
           && torus_host(placement, 0)->rate * torus_power_of_two(conditions.speed + 1) <= most) {
        ++conditions.speed;
    }
    return conditions;
}

/*
 * An uplink is anything from the cables that the file shows to as fast as all hosts beneath it. One
 * that is slower than a host stays so in every view: rings are nested by that, and with them a sum.
 */
static double guessed_gain(const torus_placement_t *placement, const torus_node_t *node)
{
    const double host = torus_host(placement, node->hosts.first)->rate;
    const double hosts = node->hosts.count * host;

    return node->rate >= host
               ? torus_power_of_two(torus_log2_up((int64_t) (hosts / node->rate)) / 2)
               : 1;
}

torus_view_t *torus_view_create(const torus_placement_t *placement,
                                const torus_transport_t *transport, torus_conditions_t conditions)
{
    torus_view_t *view =
        malloc(sizeof(*view) + (size_t) placement->node_count * sizeof(torus_node_t));

    if (NULL == view) {
        return NULL;
    }
    *view = (torus_view_t){conditions, *placement, *transport, NULL};
    view->placement.nodes = view->nodes;
    view->placement.has_buffers |= 0 != conditions.narrowing;
    view->placement.has_overflowed = 0 != conditions.narrowing;
    view->transport.latency *= torus_power_of_two(conditions.latency);
    view->transport.round_trip *= torus_power_of_two(conditions.round_trip);
    for (int32_t i = 0; i < placement->node_count; ++i) {
        torus_node_t *node = &view->nodes[i];

        *node = placement->nodes[i];
        node->rate *= torus_power_of_two(conditions.speed)
                      * (conditions.is_guess ? guessed_gain(placement, node) : 1);
        for (int way = TORUS_UP; way <= TORUS_DOWN && 0 != conditions.narrowing; ++way) {
            const size_t share =
                torus_narrow_buffer(conditions.narrowing) / (size_t) (1 + node->siblings);

            node->buffer[way] = TORUS_MIN(node->buffer[way], share);
        }
    }
    return view;
}
