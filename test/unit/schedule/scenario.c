/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "scenario.h"

#include <stdio.h>

#include "schedule/network.h"
#include "verify/contract.h"

/* Over all ranks, for the tests to stay quick. */
#define MOST_SEGMENTS 6000
#define MOST_BYTES (1 << 20)

#define MOST_DIMENSIONS 4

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
        scenario->sizes[rank] = count * scenario->task.element;
    }
    scenario->task.sizes = scenario->sizes;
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
                scenario->transfers[scenario->task.transfer_count++] =
                    (torus_transfer_t){from, to, draw_part(random, most)};
            }
        }
    }
    scenario->task.transfers = scenario->transfers;
}

/* Dimensions of size 1 and 2 come often. */
static void draw_grid(scenario_t *scenario)
{
    random_t *random = &scenario->random;
    const int32_t dimensions = 1 + random_below(random, MOST_DIMENSIONS);
    int sizes[MOST_DIMENSIONS] = {0};
    int periods[MOST_DIMENSIONS] = {0};
    int32_t left = scenario->cluster.size;
    for (int32_t i = 0; i < dimensions; ++i) {
        sizes[i] = i + 1 == dimensions ? left : 1 + random_below(random, 6);
        while (0 != left % sizes[i]) {
            --sizes[i];
        }
        left /= sizes[i];
        periods[i] = !random_one_in(random, 3);
    }
    scenario->task.grid = scenario->grid =
        torus_grid_create(scenario->cluster.placement, dimensions, sizes, periods);
    REQUIRE(NULL != scenario->grid, "out of memory");
}

static void draw_sides(scenario_t *scenario, size_t most)
{
    torus_task_t *task = &scenario->task;
    draw_grid(scenario);
    for (int32_t from = 0; from < scenario->cluster.size && most > 0; ++from) {
        for (int32_t side = 0; side < task->grid->sides; ++side) {
            if (TORUS_NONE != torus_contract_origin(task, from, side).rank
                && !random_one_in(&scenario->random, 6)) {
                scenario->transfers[task->transfer_count++] =
                    (torus_transfer_t){from, side, draw_part(&scenario->random, most)};
            }
        }
    }
    task->transfers = scenario->transfers;
}

static void find_largest_block(torus_task_t *task)
{
    if (NULL != task->sizes || NULL != task->transfers) {
        task->bytes = 0;
    }
    for (int32_t rank = 0; NULL != task->sizes && rank < task->placement->size; ++rank) {
        task->bytes = task->sizes[rank] > task->bytes ? task->sizes[rank] : task->bytes;
    }
    for (size_t i = 0; NULL != task->transfers && i < task->transfer_count; ++i) {
        size_t bytes = task->transfers[i].bytes;
        task->bytes = bytes > task->bytes ? bytes : task->bytes;
    }
}

void torus_scenario_keep_uncut(scenario_t *scenario)
{
    scenario->task.element = 0 == scenario->task.bytes ? 1 : scenario->task.bytes;
}

void torus_scenario_draw_task(scenario_t *scenario, torus_pattern_t pattern)
{
    static const size_t elements[] = {1, 4, 8, 8, 12, 16, 1000, 20000};
    random_t *random = &scenario->random;
    torus_task_t *task = &scenario->task;
    *task = (torus_task_t){.placement = scenario->cluster.placement, .pattern = pattern};
    if (hides_sizes(pattern) || TORUS_BCAST == pattern || TORUS_REDUCE == pattern) {
        task->root = random_below(random, scenario->cluster.size);
    }
    task->element = torus_contract_reduces(task) ? PICK(random, elements) : 1;
    task->ordered = torus_contract_reduces(task) && random_one_in(random, 3);
    task->window = random_one_in(random, 3) ? random_magnitude(random, 18) : 0;
    task->segment = random_one_in(random, 3) ? random_magnitude(random, 16) : 0;

    size_t count = TORUS_BARRIER == pattern ? 0 : draw_elements(random);
    task->bytes = count * task->element;
    if (TORUS_ALLTOALLV == pattern) {
        draw_transfers(scenario, count);
    } else if (TORUS_NEIGHBOURS == pattern) {
        draw_sides(scenario, count);
    } else if (may_have_sizes(pattern) && random_one_in(random, 2)) {
        draw_sizes(scenario, count);
    }
    find_largest_block(task);
    if (torus_contract_reduces(task) && random_one_in(random, 5)) {
        torus_scenario_keep_uncut(scenario);
    }
    task->eager_limit = random_one_in(random, 3) ? TORUS_EAGER_LIMIT : 0;
}

void torus_scenario_draw(scenario_t *scenario, torus_pattern_t pattern, int32_t seed)
{
    *scenario = (scenario_t){.seed = seed, .random = {.seed = (uint64_t) seed}};
    int32_t most_ranks = 3 + seed / 4;
    torus_cluster_draw(&scenario->cluster, &scenario->random,
                       most_ranks < MOST_RANKS ? most_ranks : MOST_RANKS);
    torus_scenario_draw_task(scenario, pattern);
}

void torus_scenario_deal(scenario_t *scenario, const char *file, int32_t hosts, int32_t size,
                         torus_task_t task)
{
    *scenario = (scenario_t){.cluster.size = size, .task = task};
    snprintf(scenario->cluster.file, sizeof(scenario->cluster.file), "%s", file);
    for (int32_t rank = 0; rank < size; ++rank) {
        snprintf(scenario->cluster.hosts[rank], sizeof(scenario->cluster.hosts[rank]), "n%" PRId32,
                 rank % hosts);
    }
    torus_cluster_place(&scenario->cluster);
    scenario->task.placement = scenario->cluster.placement;
    scenario->task.element = 1;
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
    const torus_task_t *task = &scenario->task;
    fprintf(stderr,
            "\nseed %" PRId32 ": %s %s, %" PRId32 " ranks, root %" PRId32
            ", bytes %zu, element %zu, ordered %d, eager %zu, window %zu, segment %zu\n%shosts:",
            scenario->seed, pattern_names[task->pattern],
            NULL == scenario->algorithm ? "-" : scenario->algorithm->name, scenario->cluster.size,
            task->root, task->bytes, task->element, task->ordered, task->eager_limit, task->window,
            task->segment, scenario->cluster.file);
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        fprintf(stderr, " %s", scenario->cluster.hosts[rank]);
    }
    for (int32_t rank = 0; NULL != task->sizes && rank < scenario->cluster.size; ++rank) {
        fprintf(stderr, "%s %zu", 0 == rank ? "\nsizes:" : "", task->sizes[rank]);
    }
    for (size_t i = 0; i < task->transfer_count; ++i) {
        fprintf(stderr, "%s %" PRId32 ">%" PRId32 ":%zu", 0 == i ? "\ntransfers:" : "",
                task->transfers[i].from, task->transfers[i].to, task->transfers[i].bytes);
    }
    fputc('\n', stderr);
    return false;
}

void torus_scenario_view(const scenario_t *scenario, const torus_algorithm_t *algorithm,
                         int32_t rank, view_t *view)
{
    const torus_task_t *task = &scenario->task;
    *view = (view_t){.task = *task};
    if (algorithm->needs_all_sizes) {
        return;
    }
    if (NULL != task->transfers) {
        view->task.transfers = view->transfers;
        view->task.transfer_count = 0;
        for (size_t i = 0; i < task->transfer_count; ++i) {
            const torus_transfer_t *transfer = &task->transfers[i];
            const int32_t to = NULL == task->grid
                                   ? transfer->to
                                   : torus_contract_origin(task, transfer->from, transfer->to).rank;
            if (rank == transfer->from || rank == to) {
                view->transfers[view->task.transfer_count++] = *transfer;
            }
        }
    } else if (hides_sizes(task->pattern) && NULL != task->sizes && rank != task->root) {
        view->sizes[rank] = task->sizes[rank];
        view->task.sizes = view->sizes;
        view->task.bytes = task->sizes[rank];
    }
}

bool torus_scenario_plan(scenario_t *scenario, const torus_algorithm_t *algorithm)
{
    drop_schedules(scenario);
    scenario->algorithm = algorithm;
    bool applies = torus_algorithm_applies(algorithm, &scenario->task);
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        view_t view;
        torus_scenario_view(scenario, algorithm, rank, &view);
        EXPECT(scenario, applies == torus_algorithm_applies(algorithm, &view.task),
               "rank %" PRId32 " disagrees on whether %s applies", rank, algorithm->name);
        torus_status_t status =
            applies ? torus_plan(algorithm, &view.task, rank, &scenario->schedules[rank])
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
    torus_task_t *task = &scenario->task;
    const bool uncut = torus_task_is_uncut(task);
    const size_t element = uncut ? 1 : task->element;
    task->bytes = shrunk(task->bytes, element);
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        scenario->sizes[rank] = shrunk(scenario->sizes[rank], element);
    }
    if (uncut) {
        torus_scenario_keep_uncut(scenario);
    }
    for (size_t i = 0; i < task->transfer_count; ++i) {
        scenario->transfers[i].bytes = shrunk(scenario->transfers[i].bytes, 1);
    }
}

static bool is_least(const scenario_t *scenario)
{
    return scenario->task.bytes <= 1;
}

static bool is_provable(const scenario_t *scenario)
{
    uint64_t segments = 0;
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        for (int32_t i = 0; i < scenario->schedules[rank]->step_count; ++i) {
            segments += scenario->schedules[rank]->steps[i].segments;
        }
    }
    return segments <= MOST_SEGMENTS || is_least(scenario);
}

bool torus_scenario_is_runnable(const scenario_t *scenario)
{
    const torus_task_t *task = &scenario->task;
    size_t bytes = 0;
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        for (torus_buffer_t buffer = TORUS_INPUT; buffer <= TORUS_OUTPUT; ++buffer) {
            for (int32_t block = 0; block < torus_contract_blocks(task, rank, buffer); ++block) {
                bytes += torus_contract_size(task, rank, buffer, block);
            }
        }
    }
    return bytes <= MOST_BYTES || is_least(scenario);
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
    torus_status_t status = torus_verify(&scenario->task, scenario->schedules, &proof, &error);
    EXPECT(scenario, TORUS_OK == status, "%s %s, seed %" PRId32 ": %s",
           pattern_names[scenario->task.pattern],
           NULL == scenario->algorithm ? "sketch" : scenario->algorithm->name, scenario->seed,
           error.text);
    return proof;
}
