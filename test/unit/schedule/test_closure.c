/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The maximum flow behind the proof of windows, against a look at every set of events. */

#include "harness.h"
#include "verify/graph.h"

#define MAX_EVENTS 12

static bool is_closed(const torus_order_graph_t *graph, uint32_t set)
{
    for (int32_t i = 0; i < graph->arc_count; ++i) {
        const torus_order_arc_t *arc = &graph->arcs[i];
        if (TORUS_ARC_UNBUFFERED != arc->kind && 0 != (set >> arc->after & 1U)
            && 0 == (set >> arc->before & 1U)) {
            return false;
        }
    }
    return true;
}

static int64_t brute_force(const torus_order_graph_t *graph, const int64_t *weights)
{
    int64_t heaviest = 0;
    for (uint32_t set = 0; set < 1U << graph->event_count; ++set) {
        int64_t weight = 0;
        for (int32_t event = 0; event < graph->event_count; ++event) {
            weight += 0 != (set >> event & 1U) ? weights[event] : 0;
        }
        if (weight > heaviest && is_closed(graph, set)) {
            heaviest = weight;
        }
    }
    return heaviest;
}

static void check_graph(random_t *random)
{
    torus_order_graph_t graph;
    int64_t weights[MAX_EVENTS] = {0};
    int32_t count = 1 + random_below(random, MAX_EVENTS);
    int32_t sparseness = 2 + random_below(random, 5);
    REQUIRE(TORUS_OK == torus_graph_init(&graph, count), "out of memory");
    for (int32_t after = 0; after < count; ++after) {
        weights[after] = random_below(random, 21) - 10;
        for (int32_t before = after + 1; before < count; ++before) {
            if (random_one_in(random, sparseness)) {
                torus_graph_add(&graph, before, after, (torus_arc_kind_t) random_below(random, 3));
            }
        }
    }
    torus_order_arc_t cycle;
    REQUIRE(TORUS_OK == torus_graph_sort(&graph, &cycle), "a cycle where there is none");
    int64_t expected = brute_force(&graph, weights);
    int64_t found = 0;
    REQUIRE(TORUS_OK == torus_graph_heaviest_closure(&graph, weights, &found), "out of memory");
    REQUIRE(expected == found, "seed %" PRIu64 ": %" PRId64 " instead of %" PRId64, random->seed,
            found, expected);
    torus_graph_destroy(&graph);
}

START_TEST(heaviest_closure_is_exact)
{
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        random_t random = {.seed = (uint64_t) seed};
        for (int32_t i = 0; i < 20; ++i) {
            check_graph(&random);
        }
    }
}
END_TEST

void torus_test_add_closure(TCase *tests)
{
    tcase_add_test(tests, heaviest_closure_is_exact);
}
