/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "simulation.h"

#include <string.h>

#include "buffers.h"
#include "model/network.h"

/* A switch for each level above each host, and the hosts. */
#define MAX_LINKS (2 * 6 * MAX_RANKS)

/* Something that can happen now: a rank advances, or else a message moves on. */
typedef struct action {
    struct rank *rank;
    struct message *message;
    bool listed;
} action_t;

typedef enum {
    UNPOSTED,
    POSTED,
    CANCELLED, /* asked to end, which it does later */
    ENDED,
    GONE /* the executor has seen it end */
} request_state_t;

typedef struct {
    struct message *message;
    struct rank *owner;
    request_state_t state;
    size_t length;
} request_t;

/* The k-th send and the k-th receive of a channel between two ranks share one of these. */
typedef struct message {
    action_t action;
    request_t send;
    request_t recv;
    const void *source;
    void *target;
    void *payload; /* once taken from the sender */
    bool buffered;
    bool is_data;
    struct message *next;
} message_t;

/* Each cursor points to where the next message of its side is, or will be, linked. */
typedef struct {
    message_t *first;
    message_t **cursors[2];
} channel_t;

typedef struct rank {
    action_t action;
    struct world *world;
    int32_t number;
    bool entered;
    bool finished;
    int32_t requests;
    double time;
    channel_t channels[MAX_RANKS][TORUS_CONTROL + 1]; /* to each peer */
} rank_t;

typedef struct world {
    job_t *job;
    scenario_t *scenario;
    conditions_t conditions;
    outcome_t outcome;
    buffers_t buffers;
    rank_t ranks[MAX_RANKS];
    rank_t *slow; /* or NULL */
    bool broken;  /* every request fails, as after the loss of a peer */
    size_t under_way[MAX_LINKS];
    action_t **actions;
    int32_t action_count;
} world_t;

static void enable(world_t *world, action_t *action)
{
    if (!action->listed) {
        action->listed = true;
        world->actions[world->action_count++] = action;
    }
}

static void end_request(request_t *request)
{
    request->state = ENDED;
    enable(request->owner->world, &request->owner->action);
}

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

static void load_links(world_t *world, const message_t *message, int32_t peer, bool adding)
{
    const torus_placement_t *placement = world->scenario->spec.placement;
    int32_t links[TORUS_MAX_ROUTE];
    int32_t sender = message->send.owner->number;
    int32_t count = torus_route(placement, sender, peer, links);
    for (int32_t i = 0; message->is_data && i < count; ++i) {
        size_t *bytes = &world->under_way[links[i]];
        *bytes = adding ? *bytes + message->send.length : *bytes - message->send.length;
        if (*bytes > world->outcome.most_under_way && can_queue(world, links[i], sender, peer)) {
            world->outcome.most_under_way = *bytes;
        }
    }
}

static void take(message_t *message)
{
    message->payload = allocate(message->send.length, 1);
    if (message->send.length > 0) {
        memcpy(message->payload, message->source, message->send.length);
    }
    end_request(&message->send);
}

static void deliver(world_t *world, message_t *message)
{
    EXPECT(world->scenario, message->send.length == message->recv.length,
           "%zu bytes are sent to a receive of %zu", message->send.length, message->recv.length);
    if (message->send.length > 0) {
        memcpy(message->target, message->payload, message->send.length);
    }
    load_links(world, message, message->recv.owner->number, false);
    end_request(&message->recv);
}

static void move_message(world_t *world, message_t *message)
{
    if (CANCELLED == message->send.state) {
        end_request(&message->send);
    } else if (CANCELLED == message->recv.state) {
        end_request(&message->recv);
    } else if (POSTED == message->send.state
               && (message->buffered || UNPOSTED != message->recv.state)) {
        take(message);
    } else if (POSTED == message->recv.state && NULL != message->payload) {
        deliver(world, message);
    } else {
        return;
    }
    enable(world, &message->action);
}

static bool call_fails(rank_t *rank)
{
    world_t *world = rank->world;
    int64_t call = ++world->outcome.calls[rank->number];
    return rank->number == world->conditions.failing_rank && call == world->conditions.failing_call;
}

static void expect_no_error_yet(const rank_t *rank)
{
    EXPECT(rank->world->scenario,
           TORUS_OK == torus_run_status(rank->world->job->runs[rank->number]),
           "rank %" PRId32 " starts a segment after an error", rank->number);
}

static message_t *post(rank_t *rank, channel_t *channel, bool sends, size_t length, void **handle)
{
    message_t **link = NULL == channel->cursors[sends] ? &channel->first : channel->cursors[sends];
    if (NULL == *link) {
        *link = allocate(1, sizeof(**link));
        (*link)->action.message = *link;
    }
    message_t *message = *link;
    channel->cursors[sends] = &message->next;

    request_t *request = sends ? &message->send : &message->recv;
    *request = (request_t){message, rank, POSTED, length};
    *handle = request;
    ++rank->requests;
    enable(rank->world, &message->action);
    return message;
}

static torus_status_t start_send(void *context, int32_t peer, torus_channel_t channel,
                                 const void *bytes, size_t length, void **request)
{
    rank_t *rank = context;
    world_t *world = rank->world;
    expect_no_error_yet(rank);
    if (call_fails(rank)) {
        return TORUS_ERR_TRANSPORT;
    }
    message_t *message = post(rank, &rank->channels[peer][channel], true, length, request);
    message->source = bytes;
    message->is_data = TORUS_DATA == channel;
    message->buffered = PARTLY_BUFFERED == world->conditions.buffering
                        && random_one_in(&world->scenario->random, 2);
    load_links(world, message, peer, true);
    if (BUFFERED == world->conditions.buffering) {
        take(message);
    }
    return TORUS_OK;
}

static torus_status_t start_recv(void *context, int32_t peer, torus_channel_t channel, void *bytes,
                                 size_t length, void **request)
{
    rank_t *rank = context;
    expect_no_error_yet(rank);
    if (call_fails(rank)) {
        return TORUS_ERR_TRANSPORT;
    }
    channel_t *from_peer = &rank->world->ranks[peer].channels[rank->number][channel];
    post(rank, from_peer, false, length, request)->target = bytes;
    /* The transport owns these bytes from now on. */
    if (length > 0) {
        memset(bytes, 0x5a, length);
    }
    return TORUS_OK;
}

static torus_status_t test_request(void *context, void *handle, bool *done)
{
    rank_t *rank = context;
    request_t *request = handle;
    EXPECT(rank->world->scenario, GONE != request->state, "a request is tested after it is gone");
    *done = ENDED == request->state || rank->world->broken;
    if (!*done) {
        return TORUS_OK;
    }
    request->state = GONE;
    --rank->requests;
    return call_fails(rank) || rank->world->broken ? TORUS_ERR_TRANSPORT : TORUS_OK;
}

static void cancel_request(void *context, void *handle)
{
    rank_t *rank = context;
    request_t *request = handle;
    EXPECT(rank->world->scenario, GONE != request->state,
           "a request is cancelled after it is gone");
    if (POSTED == request->state) {
        request->state = CANCELLED;
        enable(rank->world, &request->message->action);
    }
}

static torus_status_t combine(void *context, const void *source, void *target, size_t length)
{
    rank_t *rank = context;
    const scenario_t *scenario = rank->world->scenario;
    expect_no_error_yet(rank);
    EXPECT(scenario, 0 == length % torus_scenario_unit(&scenario->spec), "%zu bytes are combined",
           length);
    torus_buffers_combine(&scenario->spec, source, target, length);
    return call_fails(rank) ? TORUS_ERR_TRANSPORT : TORUS_OK;
}

static char *locate(void *context, torus_buffer_t buffer, int32_t block)
{
    rank_t *rank = context;
    const block_t *blocks = rank->world->buffers.blocks[rank->number][buffer];
    EXPECT(rank->world->scenario, 0 <= block && block < MAX_RANKS && NULL != blocks[block].bytes,
           "rank %" PRId32 " has no block %" PRId32 " in buffer %d", rank->number, block, buffer);
    return (char *) blocks[block].bytes;
}

/* Time leaps past whatever is due, or it stands still and the rank will be advanced again. */
static double now(void *context)
{
    rank_t *rank = context;
    if (random_one_in(&rank->world->scenario->random, 2)) {
        return rank->time += 1000;
    }
    enable(rank->world, &rank->action);
    return rank->time;
}

static void check_exit(const world_t *world, const rank_t *rank)
{
    const scenario_t *scenario = world->scenario;
    EXPECT(scenario, 0 == rank->requests, "rank %" PRId32 " finishes with %" PRId32 " requests",
           rank->number, rank->requests);
    if (TORUS_BARRIER != scenario->spec.pattern || 0 != world->conditions.failing_call) {
        return;
    }
    for (int32_t other = 0; other < scenario->cluster.size; ++other) {
        EXPECT(scenario, world->ranks[other].entered,
               "rank %" PRId32 " leaves the barrier before %" PRId32 " enters", rank->number,
               other);
    }
}

static void advance_rank(world_t *world, rank_t *rank)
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
    torus_run_t *run = world->job->runs[rank->number];
    if (!rank->entered) {
        rank->entered = true;
        torus_run_start(run, &transport, rank);
    }
    if (!rank->finished && torus_run_advance(run)) {
        rank->finished = true;
        check_exit(world, rank);
    }
}

static bool is_slow(const world_t *world, const action_t *action)
{
    const rank_t *rank = NULL == action->message ? action->rank : action->message->recv.owner;
    return NULL != rank && rank == world->slow;
}

static action_t *action_at(const world_t *world, int32_t index)
{
    action_t *action = world->actions[index];
    REQUIRE(NULL != action, "there is no action %" PRId32, index);
    return action;
}

/* A rank advances only when it has news, so an executor that leaves work undone stalls. */
static void run_until_idle(world_t *world)
{
    random_t *random = &world->scenario->random;
    while (world->action_count > 0) {
        int32_t index = random_below(random, world->action_count);
        for (int32_t tries = 0; tries < 8 && is_slow(world, action_at(world, index)); ++tries) {
            index = random_below(random, world->action_count);
        }
        action_t *action = action_at(world, index);
        world->actions[index] = world->actions[--world->action_count];
        action->listed = false;
        if (NULL == action->message) {
            advance_rank(world, action->rank);
        } else {
            move_message(world, action->message);
        }
    }
}

/* The failing rank must finish by itself. Those that still wait for it then lose it. */
static void check_failure(world_t *world)
{
    int32_t failing = world->conditions.failing_rank;
    EXPECT(world->scenario, world->ranks[failing].finished,
           "rank %" PRId32 " hangs after its call %" PRId64 " failed", failing,
           world->conditions.failing_call);
    EXPECT(world->scenario, TORUS_ERR_TRANSPORT == torus_run_status(world->job->runs[failing]),
           "rank %" PRId32 " does not report its failure", failing);
    world->broken = true;
    for (int32_t i = 0; i < world->scenario->cluster.size; ++i) {
        bool waited = !world->ranks[i].finished;
        advance_rank(world, &world->ranks[i]);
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
    torus_buffers_check(&world->buffers);
}

static void close_channel(const world_t *world, const channel_t *channel)
{
    for (message_t *message = channel->first, *next = NULL; NULL != message; message = next) {
        EXPECT(world->scenario, world->broken || GONE == message->recv.state,
               "a message is left for the next call to receive");
        next = message->next;
        free(message->payload);
        free(message);
    }
}

static world_t *create_world(job_t *job, conditions_t conditions)
{
    scenario_t *scenario = job->scenario;
    int32_t size = scenario->cluster.size;
    REQUIRE(torus_link_count(scenario->spec.placement) <= MAX_LINKS, "too many links");
    world_t *world = allocate(1, sizeof(*world));
    world->job = job;
    world->scenario = scenario;
    world->conditions = conditions;
    torus_buffers_init(&world->buffers, scenario, &scenario->random);

    size_t most_actions = size;
    for (int32_t i = 0; i < size; ++i) {
        for (int32_t step = 0; step < scenario->schedules[i]->step_count; ++step) {
            most_actions += scenario->schedules[i]->steps[step].segments;
        }
    }
    world->actions = allocate(most_actions, sizeof(action_t *));
    for (int32_t i = 0; i < size; ++i) {
        world->ranks[i] = (rank_t){.action.rank = &world->ranks[i], .world = world, .number = i};
        enable(world, &world->ranks[i].action);
    }
    if (random_one_in(&scenario->random, 2)) {
        world->slow = &world->ranks[random_below(&scenario->random, size)];
    }
    return world;
}

static void free_world(world_t *world)
{
    for (int32_t from = 0; from < MAX_RANKS; ++from) {
        for (int32_t to = 0; to < MAX_RANKS; ++to) {
            close_channel(world, &world->ranks[from].channels[to][TORUS_DATA]);
            close_channel(world, &world->ranks[from].channels[to][TORUS_CONTROL]);
        }
    }
    torus_buffers_destroy(&world->buffers);
    free(world->actions);
    free(world);
}

outcome_t torus_job_simulate(job_t *job, conditions_t conditions)
{
    world_t *world = create_world(job, conditions);
    run_until_idle(world);
    if (0 == conditions.failing_call) {
        check_success(world);
    } else {
        check_failure(world);
    }
    outcome_t outcome = world->outcome;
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
