/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A spec's blocks and loads, against the verifier's contract and a walk along every route. */

#include <math.h>

#include "model/loads.h"
#include "scenario.h"
#include "verify/contract.h"

static bool crosses(const torus_coll_spec_t *spec, int32_t from, int32_t to, int32_t link)
{
    int32_t links[TORUS_MAX_ROUTE];
    int32_t count = torus_route(spec->placement, from, to, links);
    for (int32_t i = 0; i < count; ++i) {
        if (link == links[i]) {
            return true;
        }
    }
    return false;
}

/* A block crosses a link once, however many ranks beyond it need a copy. */
static double copied_bytes(const torus_coll_spec_t *spec, int32_t link)
{
    bool counted[MAX_RANKS][MAX_RANKS] = {{false}};
    double bytes = 0;
    for (int32_t rank = 0; rank < spec->placement->size; ++rank) {
        for (int32_t block = 0; block < torus_contract_blocks(spec, rank, TORUS_OUTPUT); ++block) {
            torus_data_origin_t origin = torus_contract_origin(spec, rank, block);
            if (TORUS_NONE != origin.rank && !counted[origin.rank][origin.block]
                && crosses(spec, origin.rank, rank, link)) {
                counted[origin.rank][origin.block] = true;
                bytes += (double) torus_contract_size(spec, rank, TORUS_OUTPUT, block);
            }
        }
    }
    return bytes;
}

/* And a result's operands cross it as one, however many ranks before it have one. */
static double reduced_bytes(const torus_coll_spec_t *spec, int32_t link)
{
    bool counted[MAX_RANKS] = {false};
    double bytes = 0;
    for (int32_t to = 0; to < spec->placement->size; ++to) {
        int32_t result = torus_contract_origin(spec, to, 0).block;
        for (int32_t from = 0; from < spec->placement->size; ++from) {
            if (torus_contract_blocks(spec, to, TORUS_OUTPUT) > 0 && !counted[result]
                && crosses(spec, from, to, link)) {
                counted[result] = true;
                bytes += (double) torus_contract_size(spec, to, TORUS_OUTPUT, 0);
            }
        }
    }
    if (TORUS_ALLREDUCE == spec->pattern && torus_link_node(spec->placement, link)->is_host) {
        bytes *= 2 - 2.0 / spec->placement->host_count;
    }
    return bytes;
}

static bool is_close(double found, double expected)
{
    return fabs(found - expected) <= 1e-9 * expected;
}

static void check_loads(const scenario_t *scenario)
{
    const torus_coll_spec_t *spec = &scenario->spec;
    double slowest = 0;
    for (int32_t link = 0; link < torus_link_count(spec->placement); ++link) {
        double load =
            torus_contract_reduces(spec) ? reduced_bytes(spec, link) : copied_bytes(spec, link);
        EXPECT(scenario, is_close(torus_link_load(spec, link), load),
               "link %" PRId32 " carries %g bytes, not %g", link, load,
               torus_link_load(spec, link));
        double time = load > 0 ? load / torus_link_node(spec->placement, link)->rate : 0;
        slowest = time > slowest ? time : slowest;
    }
    int32_t bottleneck = 0;
    double bound = torus_link_bound(spec, &bottleneck);
    EXPECT(scenario, is_close(bound, slowest), "the bound is %g s, not %g", slowest, bound);
    double at_bottleneck = TORUS_NONE == bottleneck
                               ? 0
                               : torus_link_load(spec, bottleneck)
                                     / torus_link_node(spec->placement, bottleneck)->rate;
    EXPECT(scenario, is_close(at_bottleneck, slowest), "link %" PRId32 " is not the bottleneck",
           bottleneck);
}

static void check_blocks(const scenario_t *scenario, int32_t rank, torus_buffer_t buffer)
{
    const torus_coll_spec_t *spec = &scenario->spec;
    int32_t blocks = torus_contract_blocks(spec, rank, buffer);
    EXPECT(scenario, blocks == torus_spec_blocks(spec, rank, buffer),
           "rank %" PRId32 " should have %" PRId32 " blocks in buffer %d", rank, blocks, buffer);
    for (int32_t block = 0; block < blocks; ++block) {
        size_t size = torus_contract_size(spec, rank, buffer, block);
        EXPECT(scenario, size == torus_spec_block_size(spec, rank, buffer, block),
               "rank %" PRId32 " should have %zu bytes in block %" PRId32 " of buffer %d", rank,
               size, block, buffer);
    }
}

START_TEST(blocks_and_loads_are_right)
{
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        scenario_t scenario;
        torus_scenario_draw(&scenario, (torus_pattern_t) _i, seed);
        for (int32_t rank = 0; rank < scenario.cluster.size; ++rank) {
            check_blocks(&scenario, rank, TORUS_INPUT);
            check_blocks(&scenario, rank, TORUS_OUTPUT);
        }
        check_loads(&scenario);
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

void torus_test_add_loads(TCase *tests)
{
    tcase_add_loop_test(tests, blocks_and_loads_are_right, 0, TORUS_PATTERN_COUNT);
}
