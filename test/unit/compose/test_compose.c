/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Collectives composed with torus_embed(), on random clusters, proved by the verifier. */

#include "../../runner.h"
#include "../schedule/job.h"
#include "../schedule/scenario.h"
#include "model/subset.h"
#include "schedule/embed.h"

#define SEEDS 200
#define MAX_RAILS 4

static scenario_t scenario;

/* Any algorithm that applies, chosen alike on all ranks of the stage. */
static void build_any(torus_builder_t *builder)
{
    random_t random = {.seed = (uint64_t) scenario.seed};
    const torus_algorithm_t *algorithm;

    do {
        algorithm = torus_algorithms[random_below(&random, torus_algorithm_count)];
    } while (!torus_algorithm_applies(algorithm, builder->spec));
    algorithm->build(builder);
}

static torus_stage_t stage_among(const torus_builder_t *builder, torus_pattern_t pattern,
                                 const int32_t *ranks, int32_t count)
{
    torus_stage_t stage = {ranks, count, *builder->spec, build_any, NULL, NULL};

    stage.spec.pattern = pattern;
    stage.spec.element = torus_pattern_reduces(pattern) ? builder->spec->element : 1;
    return stage;
}

static torus_stage_t stage_in_host(const torus_builder_t *builder, torus_pattern_t pattern)
{
    const torus_range_t local = torus_own_host(builder)->ranks;
    return stage_among(builder, pattern, &builder->placement->rank_at[local.first], local.count);
}

/* Among the rail-th ranks of all hosts, which it stores in `ranks`. */
static torus_stage_t stage_on_rail(const torus_builder_t *builder, int32_t rail, int32_t *ranks)
{
    const torus_placement_t *placement = builder->placement;

    for (int32_t host = 0; host < placement->host_count; ++host) {
        ranks[host] = placement->rank_at[torus_host(placement, host)->ranks.first + rail];
    }
    return stage_among(builder, TORUS_ALLREDUCE, ranks, placement->host_count);
}

static int32_t embed(torus_builder_t *builder, torus_stage_t stage, const torus_place_t *inputs,
                     const torus_place_t *outputs, int32_t after)
{
    stage.inputs = inputs;
    stage.outputs = outputs;
    return torus_embed(builder, &stage, after);
}

/* Reduce in each host, allreduce among the leaders, bcast in each host. */
static void build_by_leaders(torus_builder_t *builder)
{
    const torus_place_t input = torus_input(0);
    const torus_place_t output = torus_output(0);
    const torus_place_t sum = torus_scratch(builder, builder->spec->bytes);
    int32_t leaders[MAX_RANKS];
    int32_t last = embed(builder, stage_in_host(builder, TORUS_REDUCE), &input, &sum, TORUS_NONE);

    last = embed(builder, stage_on_rail(builder, 0, leaders), &sum, &output, last);
    embed(builder, stage_in_host(builder, TORUS_BCAST), NULL, &output, last);
}

static int32_t rail_count(const torus_placement_t *placement)
{
    int32_t rails = 1 + scenario.seed % MAX_RAILS;

    for (int32_t host = 0; host < placement->host_count; ++host) {
        rails = TORUS_MIN(rails, torus_host(placement, host)->ranks.count);
    }
    return rails;
}

/* Reduce_scatter in each host, an allreduce on each rail, allgather in each host. */
static void build_rails(torus_builder_t *builder, void (*on_wire)(torus_builder_t *))
{
    const torus_coll_spec_t *spec = builder->spec;
    const int32_t rails = rail_count(builder->placement);
    const int32_t self = builder->position - torus_own_host(builder)->ranks.first;
    const size_t elements = spec->bytes / spec->element;
    size_t sizes[MAX_RANKS] = {0};
    torus_place_t inputs[MAX_RANKS];
    torus_place_t outputs[MAX_RANKS];
    int32_t ranks[MAX_RANKS];
    size_t offset = 0;

    for (int32_t i = 0; i < MAX_RANKS; offset += sizes[i++]) {
        sizes[i] =
            i < rails ? (elements + (size_t) (rails - 1 - i)) / (size_t) rails * spec->element : 0;
        inputs[i] = torus_offset(torus_input(0), offset);
        outputs[i] = torus_offset(torus_output(0), offset);
    }
    const torus_place_t local_sum = torus_scratch(builder, sizes[self]);
    const torus_place_t sum = torus_scratch(builder, sizes[self]);
    torus_stage_t scatter = stage_in_host(builder, TORUS_REDUCE_SCATTER);
    torus_stage_t gather = stage_in_host(builder, TORUS_ALLGATHER);

    scatter.spec.sizes = gather.spec.sizes = sizes;
    scatter.spec.bytes = gather.spec.bytes = sizes[0];
    int32_t last = embed(builder, scatter, inputs, &local_sum, TORUS_NONE);

    if (self < rails) {
        torus_stage_t wire = stage_on_rail(builder, self, ranks);

        wire.spec.bytes = sizes[self];
        wire.spec.window = spec->window / (size_t) rails;
        wire.build = on_wire;
        last = embed(builder, wire, &local_sum, &sum, last);
    }
    embed(builder, gather, &sum, outputs, last);
}

static void build_by_rails(torus_builder_t *builder)
{
    build_rails(builder, build_any);
}

/* The stage on each rail is itself composed. */
static void build_nested(torus_builder_t *builder)
{
    build_rails(builder, build_by_leaders);
}

static void build_paced_rails(torus_builder_t *builder)
{
    build_rails(builder, torus_allreduce_ring.build);
    builder->paced = true;
}

/* Both stages use the same credit labels between the same ranks. The second has them reversed. */
static void build_in_halves(torus_builder_t *builder)
{
    const torus_coll_spec_t *spec = builder->spec;
    const size_t half = spec->bytes / spec->element / 2 * spec->element;
    const int32_t size = builder->placement->size;
    int32_t ranks[MAX_RANKS];

    for (int32_t i = 0; i < 2; ++i) {
        const torus_place_t input = torus_offset(torus_input(0), (size_t) i * half);
        const torus_place_t output = torus_offset(torus_output(0), (size_t) i * half);
        torus_stage_t stage = stage_among(builder, TORUS_ALLREDUCE, ranks, size);

        for (int32_t rank = 0; rank < size; ++rank) {
            ranks[rank] = 0 == i ? rank : size - 1 - rank;
        }
        stage.spec.bytes = 0 == i ? half : spec->bytes - half;
        embed(builder, stage, &input, &output, TORUS_NONE);
    }
}

/* The spec's own collective, as one stage. */
static void build_whole(torus_builder_t *builder)
{
    int32_t ranks[MAX_RANKS];
    torus_place_t inputs[MAX_RANKS];
    torus_place_t outputs[MAX_RANKS];

    for (int32_t i = 0; i < MAX_RANKS; ++i) {
        ranks[i] = i;
        inputs[i] = torus_input(i);
        outputs[i] = torus_output(i);
    }
    embed(builder, stage_among(builder, builder->spec->pattern, ranks, builder->placement->size),
          inputs, outputs, TORUS_NONE);
}

static torus_proof_t prove_and_run(void (*build)(torus_builder_t *))
{
    static torus_algorithm_t composed = {.name = "composed", .needs_all_sizes = true};

    composed.pattern = scenario.spec.pattern;
    composed.build = build;
    REQUIRE(torus_scenario_plan_runnable(&scenario, &composed), "seed %d", scenario.seed);
    const torus_proof_t proof = torus_scenario_prove(&scenario);
    job_t job;

    torus_job_init(&job, &scenario);
    torus_job_simulate(
        &job,
        (conditions_t){.buffering = (torus_buffering_t) (scenario.seed % TORUS_BUFFERING_COUNT)});
    torus_job_destroy(&job);
    torus_scenario_destroy(&scenario);
    return proof;
}

static void (*const allreduces[])(torus_builder_t *) = {build_by_leaders, build_by_rails,
                                                        build_nested, build_in_halves};

START_TEST(a_composed_allreduce_is_right)
{
    for (int32_t seed = 1; seed <= SEEDS; ++seed) {
        torus_scenario_draw(&scenario, TORUS_ALLREDUCE, seed);
        scenario.spec.ordered = false;
        prove_and_run(allreduces[_i]);
    }
}
END_TEST

START_TEST(rails_that_divide_a_window_keep_to_it)
{
    int32_t paced_links = 0;

    for (int32_t seed = 1; seed <= SEEDS; ++seed) {
        torus_scenario_draw(&scenario, TORUS_ALLREDUCE, seed);
        scenario.spec = (torus_coll_spec_t){.placement = scenario.spec.placement,
                                            .pattern = TORUS_ALLREDUCE,
                                            .bytes = 40000,
                                            .element = 8,
                                            .window = 8192};
        const bool has_rails = rail_count(scenario.spec.placement) > 1;

        paced_links += has_rails * prove_and_run(build_paced_rails).paced_links;
    }
    ck_assert_int_gt(paced_links, 0);
}
END_TEST

START_TEST(every_collective_can_be_a_stage)
{
    for (int32_t seed = 1; seed <= SEEDS / 2; ++seed) {
        torus_scenario_draw(&scenario, (torus_pattern_t) _i, seed);
        prove_and_run(build_whole);
    }
}
END_TEST

static void check_routes(const torus_placement_t *subset, const int32_t *ranks)
{
    const torus_placement_t *whole = scenario.spec.placement;

    for (int32_t pair = 0; pair < subset->size * subset->size; ++pair) {
        const int32_t from = pair / subset->size;
        const int32_t to = pair % subset->size;
        int32_t inner[TORUS_MAX_ROUTE];
        int32_t outer[TORUS_MAX_ROUTE];
        const int32_t hops = torus_route(subset, from, to, inner);

        EXPECT(&scenario, hops == torus_route(whole, ranks[from], ranks[to], outer), "hops");
        for (int32_t i = 0; i < hops; ++i) {
            EXPECT(&scenario,
                   torus_link_node(subset, inner[i])->name
                       == torus_link_node(whole, outer[i])->name,
                   "link");
        }
    }
}

START_TEST(a_subset_keeps_its_routes)
{
    for (int32_t seed = 1; seed <= SEEDS; ++seed) {
        int32_t ranks[MAX_RANKS] = {0};
        int32_t count = 0;

        torus_scenario_draw(&scenario, TORUS_BARRIER, seed);
        for (int32_t rank = scenario.cluster.size - 1; rank >= 0; --rank) {
            if (random_one_in(&scenario.random, 3) || (0 == rank && 0 == count)) {
                ranks[count++] = rank;
            }
        }
        torus_placement_t *subset = torus_placement_subset(scenario.spec.placement, ranks, count);

        REQUIRE(NULL != subset, "out of memory");
        EXPECT(&scenario,
               count == subset->nodes[0].ranks.count
                   && (subset->nodes[1].is_host || subset->nodes[1].ranks.count < count),
               "the root is not the lowest common switch");
        check_routes(subset, ranks);
        free(subset);
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("compose");
    TCase *tests = tcase_create("compose");

    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, a_composed_allreduce_is_right, 0, COUNT_OF(allreduces));
    tcase_add_test(tests, rails_that_divide_a_window_keep_to_it);
    tcase_add_loop_test(tests, every_collective_can_be_a_stage, 0, TORUS_PATTERN_COUNT);
    tcase_add_test(tests, a_subset_keeps_its_routes);
    return run_case(suite, tests);
}
