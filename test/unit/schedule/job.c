/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "job.h"

#include <string.h>

#include "buffers.h"
#include "model/network.h"

/* A switch for each level above each host, and the hosts. */
#define MAX_LINKS (2 * 6 * MAX_RANKS)

/* What the executor holds in place of the simulator's request. It lasts until the end. */
typedef struct request {
    void *inner; /* NULL once the executor has seen it end */
    int32_t peer;
    size_t length;
    bool receives_data;
    bool is_cancelled;
    struct request *older;
} request_t;

typedef struct {
    struct world *world;
    torus_sim_rank_t *host;
    int32_t number;
    bool entered;
    bool finished;
    int32_t requests;
} rank_t;

typedef struct world {
    job_t *job;
    scenario_t *scenario;
    torus_simulator_t simulator;
    outcome_t outcome;
    buffers_t buffers;
    rank_t ranks[MAX_RANKS];
    request_t *requests;
    size_t under_way[MAX_LINKS];
} world_t;

static bool crosses(const torus_placement_t *placement, int32_t link, int32_t from, int32_t to)
{
    torus_range_t below = torus_link_node(placement, link)->ranks;
    bool up = TORUS_UP == torus_link_direction(link);
    return up == torus_range_has(below, placement->position_of[from])
           && up != torus_range_has(below, placement->position_of[to]);
}

/* A link that keeps up with this pair's sender queues only if another pair uses it too. */
static bool can_queue(const world_t *world, int32_t link, int32_t from, int32_t to)
{
    const scenario_t *scenario = world->scenario;
    if (!torus_link_queues(scenario->spec.placement, link)) {
        return false;
    }
    bool overfed = !torus_link_keeps_up(&scenario->spec, link, from);
    for (int32_t rank = 0; !overfed && rank < scenario->cluster.size; ++rank) {
        const torus_schedule_t *schedule = scenario->schedules[rank];
        for (int32_t i = 0; !overfed && i < schedule->step_count; ++i) {
            const torus_step_t *step = &schedule->steps[i];
            overfed = TORUS_SEND == step->kind && (from != rank || to != step->peer)
                      && crosses(scenario->spec.placement, link, rank, step->peer);
        }
    }
    return overfed;
}

static void load_links(world_t *world, int32_t from, int32_t to, size_t length, bool adding)
{
    int32_t links[TORUS_MAX_ROUTE];
    int32_t count = torus_route(world->scenario->spec.placement, from, to, links);
    for (int32_t i = 0; i < count; ++i) {
        size_t *bytes = &world->under_way[links[i]];
        *bytes = adding ? *bytes + length : *bytes - length;
        if (*bytes > world->outcome.max_in_flight && can_queue(world, links[i], from, to)) {
            world->outcome.max_in_flight = *bytes;
        }
    }
}

static void expect_no_error_yet(const rank_t *rank)
{
    EXPECT(rank->world->scenario,
           TORUS_OK == torus_run_status(rank->world->job->runs[rank->number]),
           "rank %" PRId32 " starts a segment after an error", rank->number);
}

static request_t *new_request(rank_t *rank, int32_t peer, size_t length)
{
    request_t *request = allocate(1, sizeof(*request));
    expect_no_error_yet(rank);
    *request = (request_t){.peer = peer, .length = length, .older = rank->world->requests};
    return rank->world->requests = request;
}

static torus_status_t start_send(void *context, int32_t peer, torus_channel_t channel,
                                 const void *bytes, size_t length, void **handle)
{
    rank_t *rank = context;
    request_t *request = *handle = new_request(rank, peer, length);
    torus_status_t status = torus_simulator_host.send(rank->host, peer, (int) channel, bytes,
                                                      length, false, &request->inner);
    rank->requests += TORUS_OK == status;
    if (TORUS_OK == status && TORUS_DATA == channel) {
        load_links(rank->world, rank->number, peer, length, true);
    }
    return status;
}

static torus_status_t start_recv(void *context, int32_t peer, torus_channel_t channel, void *bytes,
                                 size_t length, void **handle)
{
    rank_t *rank = context;
    request_t *request = *handle = new_request(rank, peer, length);
    torus_status_t status =
        torus_simulator_host.recv(rank->host, peer, (int) channel, bytes, length, &request->inner);
    rank->requests += TORUS_OK == status;
    request->receives_data = TORUS_DATA == channel;
    /* The transport owns these bytes from now on. */
    if (TORUS_OK == status && length > 0) {
        memset(bytes, 0x5a, length);
    }
    return status;
}

static torus_status_t test_request(void *context, void *handle, bool *done)
{
    rank_t *rank = context;
    world_t *world = rank->world;
    request_t *request = handle;
    torus_completion_t completion;
    EXPECT(world->scenario, NULL != request->inner, "a request is tested after it is gone");
    *done = torus_simulator_host.test(rank->host, request->inner, &completion);
    if (!*done) {
        return TORUS_OK;
    }
    request->inner = NULL;
    --rank->requests;
    if (TORUS_ERR_TRANSPORT == completion.status || request->is_cancelled) {
        return completion.status;
    }
    EXPECT(world->scenario, TORUS_OK == completion.status && completion.length == request->length,
           "a message of another length is sent to a receive of %zu bytes", request->length);
    if (request->receives_data) {
        load_links(world, request->peer, rank->number, request->length, false);
    }
    return TORUS_OK;
}

static void cancel_request(void *context, void *handle)
{
    rank_t *rank = context;
    request_t *request = handle;
    EXPECT(rank->world->scenario, NULL != request->inner,
           "a request is cancelled after it is gone");
    request->is_cancelled = true;
    torus_simulator_host.cancel(rank->host, request->inner);
}

static torus_status_t combine(void *context, const void *source, void *target, size_t length)
{
    rank_t *rank = context;
    const scenario_t *scenario = rank->world->scenario;
    expect_no_error_yet(rank);
    EXPECT(scenario, 0 == length % torus_scenario_unit(&scenario->spec), "%zu bytes are combined",
           length);
    torus_buffers_combine(&scenario->spec, source, target, length);
    return torus_simulator_call_fails(rank->host) ? TORUS_ERR_TRANSPORT : TORUS_OK;
}

static char *locate(void *context, torus_buffer_t buffer, int32_t block)
{
    rank_t *rank = context;
    const block_t *blocks = rank->world->buffers.blocks[rank->number][buffer];
    EXPECT(rank->world->scenario, 0 <= block && block < MAX_RANKS && NULL != blocks[block].bytes,
           "rank %" PRId32 " has no block %" PRId32 " in buffer %d", rank->number, block, buffer);
    return (char *) blocks[block].bytes;
}

static double now(void *context)
{
    return torus_simulator_host.now(((rank_t *) context)->host);
}

static void check_exit(const world_t *world, const rank_t *rank)
{
    const scenario_t *scenario = world->scenario;
    EXPECT(scenario, 0 == rank->requests, "rank %" PRId32 " finishes with %" PRId32 " requests",
           rank->number, rank->requests);
    if (TORUS_BARRIER != scenario->spec.pattern || 0 != world->simulator.failing_call) {
        return;
    }
    for (int32_t other = 0; other < scenario->cluster.size; ++other) {
        EXPECT(scenario, world->ranks[other].entered,
               "rank %" PRId32 " leaves the barrier before %" PRId32 " enters", rank->number,
               other);
    }
}

static bool advance_rank(void *context, int32_t number)
{
    static const torus_step_ops_t transport = {
        .send = start_send,
        .recv = start_recv,
        .test = test_request,
        .cancel = cancel_request,
        .combine = combine,
        .locate = locate,
        .now = now,
    };
    world_t *world = context;
    rank_t *rank = &world->ranks[number];
    torus_run_t *run = world->job->runs[number];
    if (!rank->entered) {
        rank->entered = true;
        torus_run_start(run, &transport, rank);
    }
    if (!rank->finished && torus_run_advance(run)) {
        rank->finished = true;
        check_exit(world, rank);
    }
    return rank->finished;
}

/* The failing rank must finish by itself. Those that still wait for it then lose it. */
static void check_failure(world_t *world)
{
    int32_t failing = world->simulator.failing_rank;
    EXPECT(world->scenario, world->ranks[failing].finished,
           "rank %" PRId32 " hangs after its call %" PRId64 " failed", failing,
           world->simulator.failing_call);
    EXPECT(world->scenario, TORUS_ERR_TRANSPORT == torus_run_status(world->job->runs[failing]),
           "rank %" PRId32 " does not report its failure", failing);
    world->simulator.is_broken = true;
    for (int32_t i = 0; i < world->scenario->cluster.size; ++i) {
        bool waited = !world->ranks[i].finished;
        advance_rank(world, i);
        EXPECT(world->scenario, world->ranks[i].finished, "rank %" PRId32 " hangs", i);
        EXPECT(world->scenario,
               !waited || TORUS_ERR_TRANSPORT == torus_run_status(world->job->runs[i]),
               "rank %" PRId32 " does not report the loss of its peer", i);
    }
}

static void check_success(const world_t *world)
{
    for (int32_t i = 0; i < world->scenario->cluster.size; ++i) {
        EXPECT(world->scenario, world->ranks[i].finished, "rank %" PRId32 " hangs", i);
        EXPECT(world->scenario, TORUS_OK == torus_run_status(world->job->runs[i]),
               "rank %" PRId32 " ends with status %d", i, torus_run_status(world->job->runs[i]));
    }
    EXPECT(world->scenario, 0 == world->simulator.open_messages,
           "a message is left for the next call to receive");
    torus_buffers_check(&world->buffers);
}

static world_t *create_world(job_t *job, conditions_t conditions)
{
    scenario_t *scenario = job->scenario;
    REQUIRE(torus_link_count(scenario->spec.placement) <= MAX_LINKS, "too many links");
    world_t *world = allocate(1, sizeof(*world));
    world->job = job;
    world->scenario = scenario;
    world->simulator = (torus_simulator_t){.placement = scenario->spec.placement,
                                           .advance = advance_rank,
                                           .context = world,
                                           .random = random_word(&scenario->random),
                                           .buffering = conditions.buffering,
                                           .failing_rank = conditions.failing_rank,
                                           .failing_call = conditions.failing_call};
    REQUIRE(TORUS_OK == torus_simulator_open(&world->simulator), "out of memory");
    torus_buffers_init(&world->buffers, scenario, &scenario->random);
    for (int32_t i = 0; i < scenario->cluster.size; ++i) {
        world->ranks[i] = (rank_t){.world = world, .host = &world->simulator.ranks[i], .number = i};
    }
    return world;
}

static void free_world(world_t *world)
{
    for (request_t *request = world->requests, *older; NULL != request; request = older) {
        older = request->older;
        free(request);
    }
    torus_simulator_close(&world->simulator);
    torus_buffers_destroy(&world->buffers);
    free(world);
}

outcome_t torus_job_simulate(job_t *job, conditions_t conditions)
{
    world_t *world = create_world(job, conditions);
    torus_simulator_run(&world->simulator, 0);
    if (0 == conditions.failing_call) {
        check_success(world);
    } else {
        check_failure(world);
    }
    outcome_t outcome = world->outcome;
    for (int32_t i = 0; i < job->scenario->cluster.size; ++i) {
        outcome.calls[i] = world->ranks[i].host->calls;
    }
    free_world(world);
    return outcome;
}

void torus_job_init(job_t *job, scenario_t *scenario)
{
    *job = (job_t){.scenario = scenario};
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        job->runs[rank] = torus_run_create(scenario->schedules[rank]);
        REQUIRE(NULL != job->runs[rank], "out of memory");
    }
}

void torus_job_destroy(job_t *job)
{
    for (int32_t rank = 0; rank < job->scenario->cluster.size; ++rank) {
        torus_run_free(job->runs[rank]);
    }
}
