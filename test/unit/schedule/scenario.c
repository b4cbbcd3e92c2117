/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "scenario.h"

#include <stdio.h>

#include "model/network.h"
#include "verify/contract.h"

/* Over all ranks, for the tests to stay quick. */
#define MAX_SEGMENTS 6000
#define MAX_BYTES (1 << 20)

#define MAX_DIMENSIONS 4

static const char *const pattern_names[TORUS_PATTERN_COUNT] = {
    [TORUS_ALLTOALL] = "alltoall",
    [TORUS_ALLTOALLV] = "alltoallv",
    [TORUS_ALLGATHER] = "allgather",
    [TORUS_BCAST] = "bcast",
    [TORUS_ALLREDUCE] = "allreduce",
    [TORUS_REDUCE] = "reduce",
    [TORUS_REDUCE_SCATTER] = "reduce_scatter",
    [TORUS_GATHER] = "gather",
    [TORUS_SCATTER] = "scatter",
    [TORUS_BARRIER] = "barrier",
    [TORUS_NEIGHBOURS] = "neighbours",
};

static bool hides_sizes(torus_pattern_t pattern)
{
    return TORUS_GATHER == pattern || TORUS_SCATTER == pattern;
}

static bool may_have_sizes(torus_pattern_t pattern)
{
    return hides_sizes(pattern) || TORUS_ALLGATHER == pattern || TORUS_REDUCE_SCATTER == pattern;
}

static size_t draw_elements(random_t *random)
{
    switch (random_below(random, 12)) {
    case 0:
        return 0;
    case 1:
        return 1;
    case 2:
        return (size_t) 1 << random_below(random, 20);
    case 3:
    case 4:
    case 5:
        return 1 + random_word(random) % 300000;
    default:
        return random_magnitude(random, 26);
    }
}

/* One of several blocks: as large as `most`, of its order, or much smaller. */
static size_t draw_part(random_t *random, size_t most)
{
    if (0 == most || random_one_in(random, 5)) {
        return most;
    }
    return 1 + (random_word(random) % most >> (random_one_in(random, 3) ? 8 : 0));
}

static void draw_sizes(scenario_t *scenario, size_t elements)
{
    static const int32_t percents_empty[] = {0, 20, 20, 80};
    random_t *random = &scenario->random;
    int32_t empty = PICK(random, percents_empty);
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        size_t count = random_below(random, 100) < empty ? 0 : draw_part(random, elements);
        scenario->sizes[rank] = count * scenario->spec.element;
    }
    scenario->spec.sizes = scenario->sizes;
}

/* Sparse or dense, and sometimes with one rank that all send to, or that sends to all. */
static void draw_transfers(scenario_t *scenario, size_t most)
{
    static const int32_t percents[] = {2, 10, 50, 90, 100};
    random_t *random = &scenario->random;
    int32_t size = scenario->cluster.size;
    int32_t density = PICK(random, percents);
    int32_t sink = random_below(random, 4 * size);
    int32_t source = random_below(random, 4 * size);
    for (int32_t from = 0; from < size && most > 0; ++from) {
        for (int32_t to = 0; to < size; ++to) {
            if (random_below(random, 100) < density || to == sink || from == source) {
                scenario->transfers[scenario->spec.transfer_count++] =
                    (torus_transfer_t){from, to, draw_part(random, most)};
            }
        }
    }
    scenario->spec.transfers = scenario->transfers;
}

/* Dimensions of size 1 and 2 come often. */
static void draw_grid(scenario_t *scenario)
{
    random_t *random = &scenario->random;
    const int32_t dimensions = 1 + random_below(random, MAX_DIMENSIONS);
    int sizes[MAX_DIMENSIONS] = {0};
    int periods[MAX_DIMENSIONS] = {0};
    int32_t left = scenario->cluster.size;
    for (int32_t i = 0; i < dimensions; ++i) {
        sizes[i] = i + 1 == dimensions ? left : 1 + random_below(random, 6);
        while (0 != left % sizes[i]) {
            --sizes[i];
        }
        left /= sizes[i];
        periods[i] = !random_one_in(random, 3);
    }
    scenario->spec.grid = scenario->grid =
        torus_grid_create(scenario->cluster.placement, dimensions, sizes, periods);
    REQUIRE(NULL != scenario->grid, "out of memory");
}

static void draw_sides(scenario_t *scenario, size_t most)
{
    torus_coll_spec_t *spec = &scenario->spec;
    draw_grid(scenario);
    for (int32_t from = 0; from < scenario->cluster.size && most > 0; ++from) {
        for (int32_t side = 0; side < spec->grid->sides; ++side) {
            if (TORUS_NONE != torus_contract_origin(spec, from, side).rank
                && !random_one_in(&scenario->random, 6)) {
                scenario->transfers[spec->transfer_count++] =
                    (torus_transfer_t){from, side, draw_part(&scenario->random, most)};
            }
        }
    }
    spec->transfers = scenario->transfers;
}

static void find_largest_block(torus_coll_spec_t *spec)
{
    if (NULL != spec->sizes || NULL != spec->transfers) {
        spec->bytes = 0;
    }
    for (int32_t rank = 0; NULL != spec->sizes && rank < spec->placement->size; ++rank) {
        spec->bytes = spec->sizes[rank] > spec->bytes ? spec->sizes[rank] : spec->bytes;
    }
    for (size_t i = 0; NULL != spec->transfers && i < spec->transfer_count; ++i) {
        size_t bytes = spec->transfers[i].bytes;
        spec->bytes = bytes > spec->bytes ? bytes : spec->bytes;
    }
}

void torus_scenario_keep_uncut(scenario_t *scenario)
{
    scenario->spec.element = 0 == scenario->spec.bytes ? 1 : scenario->spec.bytes;
}

void torus_scenario_draw_spec(scenario_t *scenario, torus_pattern_t pattern)
{
    static const size_t elements[] = {1, 4, 8, 8, 12, 16, 1000, 20000};
    random_t *random = &scenario->random;
    torus_coll_spec_t *spec = &scenario->spec;
    *spec = (torus_coll_spec_t){.placement = scenario->cluster.placement, .pattern = pattern};
    if (hides_sizes(pattern) || TORUS_BCAST == pattern || TORUS_REDUCE == pattern) {
        spec->root = random_below(random, scenario->cluster.size);
    }
    spec->element = torus_contract_reduces(spec) ? PICK(random, elements) : 1;
    spec->ordered = torus_contract_reduces(spec) && random_one_in(random, 3);
    spec->window = random_one_in(random, 3) ? random_magnitude(random, 18) : 0;
    spec->segment = random_one_in(random, 3) ? random_magnitude(random, 16) : 0;

    size_t count = TORUS_BARRIER == pattern ? 0 : draw_elements(random);
    spec->bytes = count * spec->element;
    if (TORUS_ALLTOALLV == pattern) {
        draw_transfers(scenario, count);
    } else if (TORUS_NEIGHBOURS == pattern) {
        draw_sides(scenario, count);
    } else if (may_have_sizes(pattern) && random_one_in(random, 2)) {
        draw_sizes(scenario, count);
    }
    find_largest_block(spec);
    if (torus_contract_reduces(spec) && random_one_in(random, 5)) {
        torus_scenario_keep_uncut(scenario);
    }
    spec->eager_limit = random_one_in(random, 3) ? torus_tcp.eager_limit : 0;
}

void torus_scenario_draw(scenario_t *scenario, torus_pattern_t pattern, int32_t seed)
{
    *scenario = (scenario_t){.seed = seed, .random = {.seed = (uint64_t) seed}};
    int32_t max_ranks = 3 + seed / 4;
    torus_cluster_draw(&scenario->cluster, &scenario->random,
                       max_ranks < MAX_RANKS ? max_ranks : MAX_RANKS);
    torus_scenario_draw_spec(scenario, pattern);
}

void torus_scenario_deal(scenario_t *scenario, const char *file, int32_t hosts, int32_t size,
                         torus_coll_spec_t spec)
{
    *scenario = (scenario_t){.cluster.size = size, .spec = spec};
    snprintf(scenario->cluster.file, sizeof(scenario->cluster.file), "%s", file);
    for (int32_t rank = 0; rank < size; ++rank) {
        snprintf(scenario->cluster.hosts[rank], sizeof(scenario->cluster.hosts[rank]), "n%" PRId32,
                 rank % hosts);
    }
    torus_cluster_place(&scenario->cluster);
    scenario->spec.placement = scenario->cluster.placement;
    scenario->spec.element = 1;
}

static void drop_schedules(scenario_t *scenario)
{
    for (int32_t rank = 0; NULL != scenario->algorithm && rank < scenario->cluster.size; ++rank) {
        torus_schedule_free(scenario->schedules[rank]);
        scenario->schedules[rank] = NULL;
    }
    scenario->algorithm = NULL;
}

void torus_scenario_destroy(scenario_t *scenario)
{
    drop_schedules(scenario);
    torus_placement_free(scenario->cluster.placement);
    free(scenario->grid);
}

bool torus_scenario_print(const scenario_t *scenario)
{
    const torus_coll_spec_t *spec = &scenario->spec;
    fprintf(stderr,
            "\nseed %" PRId32 ": %s %s, %" PRId32 " ranks, root %" PRId32
            ", bytes %zu, element %zu, ordered %d, eager %zu, window %zu, segment %zu\n%shosts:",
            scenario->seed, pattern_names[spec->pattern],
            NULL == scenario->algorithm ? "-" : scenario->algorithm->name, scenario->cluster.size,
            spec->root, spec->bytes, spec->element, spec->ordered, spec->eager_limit, spec->window,
            spec->segment, scenario->cluster.file);
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        fprintf(stderr, " %s", scenario->cluster.hosts[rank]);
    }
    for (int32_t rank = 0; NULL != spec->sizes && rank < scenario->cluster.size; ++rank) {
        fprintf(stderr, "%s %zu", 0 == rank ? "\nsizes:" : "", spec->sizes[rank]);
    }
    for (size_t i = 0; i < spec->transfer_count; ++i) {
        fprintf(stderr, "%s %" PRId32 ">%" PRId32 ":%zu", 0 == i ? "\ntransfers:" : "",
                spec->transfers[i].from, spec->transfers[i].to, spec->transfers[i].bytes);
    }
    fputc('\n', stderr);
    return false;
}

void torus_scenario_view(const scenario_t *scenario, const torus_algorithm_t *algorithm,
                         int32_t rank, view_t *view)
{
    const torus_coll_spec_t *spec = &scenario->spec;
    *view = (view_t){.spec = *spec};
    if (algorithm->needs_all_sizes) {
        return;
    }
    if (NULL != spec->transfers) {
        view->spec.transfers = view->transfers;
        view->spec.transfer_count = 0;
        for (size_t i = 0; i < spec->transfer_count; ++i) {
            const torus_transfer_t *transfer = &spec->transfers[i];
            const int32_t to = NULL == spec->grid
                                   ? transfer->to
                                   : torus_contract_origin(spec, transfer->from, transfer->to).rank;
            if (rank == transfer->from || rank == to) {
                view->transfers[view->spec.transfer_count++] = *transfer;
            }
        }
    } else if (hides_sizes(spec->pattern) && NULL != spec->sizes && rank != spec->root) {
        view->sizes[rank] = spec->sizes[rank];
        view->spec.sizes = view->sizes;
        view->spec.bytes = spec->sizes[rank];
    }
}

bool torus_scenario_plan(scenario_t *scenario, const torus_algorithm_t *algorithm)
{
    drop_schedules(scenario);
    scenario->algorithm = algorithm;
    bool applies = torus_algorithm_applies(algorithm, &scenario->spec);
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        view_t view;
        torus_scenario_view(scenario, algorithm, rank, &view);
        EXPECT(scenario, applies == torus_algorithm_applies(algorithm, &view.spec),
               "rank %" PRId32 " disagrees on whether %s applies", rank, algorithm->name);
        torus_status_t status =
            applies ? torus_plan(algorithm, &view.spec, rank, &scenario->schedules[rank])
                    : TORUS_OK;
        EXPECT(scenario, TORUS_OK == status, "%s cannot plan rank %" PRId32 ": status %d",
               algorithm->name, rank, status);
    }
    scenario->algorithm = applies ? algorithm : NULL;
    return applies;
}

/* Keeps empty blocks empty, and the others not. */
static size_t shrunk(size_t bytes, size_t element)
{
    return (bytes / element + 2) / 3 * element;
}

static void shrink(scenario_t *scenario)
{
    torus_coll_spec_t *spec = &scenario->spec;
    const bool uncut = torus_spec_is_uncut(spec);
    const size_t element = uncut ? 1 : spec->element;
    spec->bytes = shrunk(spec->bytes, element);
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        scenario->sizes[rank] = shrunk(scenario->sizes[rank], element);
    }
    if (uncut) {
        torus_scenario_keep_uncut(scenario);
    }
    for (size_t i = 0; i < spec->transfer_count; ++i) {
        scenario->transfers[i].bytes = shrunk(scenario->transfers[i].bytes, 1);
    }
}

static bool is_least(const scenario_t *scenario)
{
    return scenario->spec.bytes <= 1;
}

static bool is_provable(const scenario_t *scenario)
{
    uint64_t segments = 0;
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        for (int32_t i = 0; i < scenario->schedules[rank]->step_count; ++i) {
            segments += scenario->schedules[rank]->steps[i].segments;
        }
    }
    return segments <= MAX_SEGMENTS || is_least(scenario);
}

bool torus_scenario_is_runnable(const scenario_t *scenario)
{
    const torus_coll_spec_t *spec = &scenario->spec;
    size_t bytes = 0;
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        for (torus_buffer_t buffer = TORUS_INPUT; buffer <= TORUS_OUTPUT; ++buffer) {
            for (int32_t block = 0; block < torus_contract_blocks(spec, rank, buffer); ++block) {
                bytes += torus_contract_size(spec, rank, buffer, block);
            }
        }
    }
    return bytes <= MAX_BYTES || is_least(scenario);
}

bool torus_scenario_plan_provable(scenario_t *scenario, const torus_algorithm_t *algorithm)
{
    while (torus_scenario_plan(scenario, algorithm)) {
        if (is_provable(scenario)) {
            return true;
        }
        shrink(scenario);
    }
    return false;
}

bool torus_scenario_plan_runnable(scenario_t *scenario, const torus_algorithm_t *algorithm)
{
    while (!torus_scenario_is_runnable(scenario)) {
        shrink(scenario);
    }
    return torus_scenario_plan_provable(scenario, algorithm);
}

torus_proof_t torus_scenario_prove(const scenario_t *scenario)
{
    torus_proof_t proof;
    torus_error_t error;
    torus_status_t status = torus_verify(&scenario->spec, scenario->schedules, &proof, &error);
    EXPECT(scenario, TORUS_OK == status, "%s %s, seed %" PRId32 ": %s",
           pattern_names[scenario->spec.pattern],
           NULL == scenario->algorithm ? "sketch" : scenario->algorithm->name, scenario->seed,
           error.text);
    return proof;
}
