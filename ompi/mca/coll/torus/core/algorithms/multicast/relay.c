/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/multicast/relay.h"

#include <stdlib.h>

static void fail(torus_relay_t *relay, torus_status_t status)
{
    if (TORUS_OK == relay->status) {
        relay->status = status;
    }
}

static void start_send(torus_relay_t *relay, int32_t peer, torus_channel_t channel,
                       const void *bytes, size_t length, void **request)
{
    if (TORUS_OK == relay->status) {
        relay->status =
            relay->transport->send(relay->context, peer, channel, bytes, length, request);
        *request = TORUS_OK == relay->status ? *request : NULL;
    }
}

static void start_recv(torus_relay_t *relay, int32_t peer, torus_channel_t channel, void *bytes,
                       size_t length, void **request)
{
    if (TORUS_OK == relay->status) {
        relay->status =
            relay->transport->recv(relay->context, peer, channel, bytes, length, request);
        *request = TORUS_OK == relay->status ? *request : NULL;
    }
}

/* Whether a request has ended just now, with the transfer still free of errors. */
static bool completes(torus_relay_t *relay, void **request)
{
    bool done = false;

    if (NULL != *request) {
        fail(relay, relay->transport->test(relay->context, *request, &done));
        *request = done ? NULL : *request;
    }
    return done && TORUS_OK == relay->status;
}

static bool is_idle(torus_relay_t *relay, void **request)
{
    completes(relay, request);
    return NULL == *request;
}

static bool has_room(const torus_repairs_t *repairs)
{
    return repairs->known - repairs->done < TORUS_MAX_REPAIRS;
}

static bool oldest_completes(torus_relay_t *relay, torus_repairs_t *repairs)
{
    return repairs->done != repairs->started
           && completes(relay, &repairs->requests[repairs->done % TORUS_MAX_REPAIRS]);
}

/* How many chunks this rank knows to have been sent. */
static uint32_t known_sent(const torus_relay_t *relay)
{
    return relay->role.sends ? relay->sender.sent : relay->receiver.passed;
}

/* The minimum `have` and the maximum `lost` over this rank and its listening children. */
static torus_branch_report_t sum_up(const torus_relay_t *relay, uint32_t have, uint32_t lost)
{
    torus_branch_report_t sum = {.have = have, .lost = lost};

    for (int32_t i = 0; i < relay->role.listening_count; ++i) {
        sum.have = TORUS_MIN(sum.have, relay->down[i].latest.have);
        sum.lost = TORUS_MAX(sum.lost, relay->down[i].latest.lost);
    }
    return sum;
}

static void read_report(torus_relay_t *relay, torus_relay_peer_t *peer)
{
    const torus_branch_report_t *report = &peer->report;
    const uint32_t query = TORUS_MAX(peer->latest.query, report->query);
    const uint32_t count = relay->payload.count;

    /* The child's call has another size. */
    if ((uint64_t) report->repairs.first + report->repairs.count > count || query > count
        || report->have > count || (report->is_last && report->have != count)) {
        fail(relay, TORUS_ERR_INPUT);
        return;
    }
    peer->latest = *report;
    peer->latest.query = query;
    if (0 != report->repairs.count) {
        peer->repairs.chunks[peer->repairs.known++ % TORUS_MAX_REPAIRS] = report->repairs;
    }
}

static void receive_reports(torus_relay_t *relay, int32_t child, torus_relay_peer_t *peer)
{
    while (oldest_completes(relay, &peer->repairs)) {
        ++peer->repairs.done;
    }
    while (!peer->latest.is_last && has_room(&peer->repairs)) {
        if (NULL == peer->report_request) {
            start_recv(relay, child, TORUS_CONTROL, &peer->report, sizeof(peer->report),
                       &peer->report_request);
        }
        if (!completes(relay, &peer->report_request)) {
            return;
        }
        read_report(relay, peer);
    }
}

static void serve_child(torus_relay_t *relay, int32_t child, torus_relay_peer_t *peer)
{
    const torus_payload_t *payload = &relay->payload;
    torus_repairs_t *repairs = &peer->repairs;

    for (; repairs->started != repairs->known; ++repairs->started) {
        const torus_chunks_t chunks = repairs->chunks[repairs->started % TORUS_MAX_REPAIRS];

        if (chunks.first + chunks.count > relay->receiver.have) {
            break;
        }
        start_send(relay, child, TORUS_DATA, torus_payload_at(payload, chunks.first),
                   torus_payload_length(payload, chunks),
                   &repairs->requests[repairs->started % TORUS_MAX_REPAIRS]);
    }
    if (is_idle(relay, &peer->answer_request) && 0 != peer->latest.query
        && peer->latest.query <= known_sent(relay)) {
        peer->answer = known_sent(relay);
        peer->latest.query = 0;
        start_send(relay, child, TORUS_CONTROL, &peer->answer, sizeof(peer->answer),
                   &peer->answer_request);
    }
}

static void receive_chunks(torus_relay_t *relay, double now)
{
    torus_receiver_t *receiver = &relay->receiver;
    torus_relay_peer_t *up = &relay->up;

    /*
     * This comes before reading the socket, so that datagrams waiting there do not count as lost.
     */
    if (completes(relay, &up->answer_request)) {
        fail(relay, up->answer > relay->payload.count ? TORUS_ERR_INPUT : TORUS_OK);
        receiver->passed = TORUS_MIN(TORUS_MAX(receiver->passed, up->answer), relay->payload.count);
    }
    if (relay->role.listens && torus_receiver_listen(receiver, relay->group, &relay->payload)) {
        relay->heard_at = now;
    }
    while (oldest_completes(relay, &up->repairs)) {
        torus_receiver_fill(receiver, &relay->payload,
                            up->repairs.chunks[up->repairs.done++ % TORUS_MAX_REPAIRS]);
    }
}

/* Once datagrams stop, their tail may be lost, or the sender may be waiting for a report. */
static bool suspects_loss(const torus_relay_t *relay, double now)
{
    return relay->role.listens
           && (relay->receiver.overtaken
               || now - relay->heard_at > relay->group->terms.loss_timeout);
}

static bool report_is_due(const torus_relay_t *relay, uint32_t have, double now)
{
    const uint32_t stride = suspects_loss(relay, now) ? 1 : relay->receiver.stride;
    return 0 != stride && have / stride != relay->up.report.have / stride;
}

/* Makes the next report, if there is anything to say. */
static bool make_report(torus_relay_t *relay, double now, torus_branch_report_t *report)
{
    torus_receiver_t *receiver = &relay->receiver;
    const bool query = NULL != relay->up.answer_request;
    const torus_chunks_t repairs =
        has_room(&relay->up.repairs) ? torus_receiver_ask(receiver, relay->group->terms.max_repair)
                                     : (torus_chunks_t){0};

    *report = relay->role.listens ? sum_up(relay, receiver->have, receiver->asked)
                                  : (torus_branch_report_t){.have = receiver->have};
    report->repairs = repairs;
    report->is_last = report->have == relay->payload.count;
    if (!query && receiver->passed < relay->payload.count && suspects_loss(relay, now)) {
        report->query = receiver->passed + 1;
    }
    return 0 != repairs.count || 0 != report->query || report->is_last
           || report_is_due(relay, report->have, now);
}

static void send_reports(torus_relay_t *relay, double now)
{
    const int32_t parent = relay->role.parent;
    torus_relay_peer_t *up = &relay->up;
    torus_branch_report_t report;

    while (is_idle(relay, &up->report_request) && TORUS_OK == relay->status && !up->report.is_last
           && make_report(relay, now, &report)) {
        if (0 != report.repairs.count) {
            const uint32_t slot = up->repairs.known % TORUS_MAX_REPAIRS;

            up->repairs.started = ++up->repairs.known;
            up->repairs.chunks[slot] = report.repairs;
            start_recv(
                relay, parent, TORUS_DATA, torus_payload_at(&relay->payload, report.repairs.first),
                torus_payload_length(&relay->payload, report.repairs), &up->repairs.requests[slot]);
        }
        if (0 != report.query) {
            start_recv(relay, parent, TORUS_CONTROL, &up->answer, sizeof(up->answer),
                       &up->answer_request);
        }
        up->report = report;
        start_send(relay, parent, TORUS_CONTROL, &up->report, sizeof(report), &up->report_request);
    }
}

static void work(torus_relay_t *relay, double now)
{
    const torus_role_t *role = &relay->role;

    receive_chunks(relay, now);
    for (int32_t i = 0; i < role->child_count; ++i) {
        receive_reports(relay, role->children[i], &relay->down[i]);
    }
    if (role->sends) {
        const torus_branch_report_t sum = sum_up(relay, relay->sender.sent, 0);

        torus_sender_learn(&relay->sender, relay->group, sum.have, sum.lost);
        torus_sender_advance(&relay->sender, relay->group, &relay->payload, relay->receiver.have,
                             now);
    }
    if (TORUS_NONE != role->parent) {
        send_reports(relay, now);
    }
    for (int32_t i = 0; i < role->child_count; ++i) {
        serve_child(relay, role->children[i], &relay->down[i]);
    }
}

static bool is_dropped(torus_relay_t *relay, void **request)
{
    if (NULL != *request) {
        relay->transport->cancel(relay->context, *request);
    }
    return is_idle(relay, request);
}

/* After an error, a peer is finished as soon as the transport has returned its buffers. */
static bool is_abandoned(torus_relay_t *relay, torus_relay_peer_t *peer)
{
    bool idle = is_dropped(relay, &peer->report_request);

    idle &= is_dropped(relay, &peer->answer_request);
    for (int i = 0; i < TORUS_MAX_REPAIRS; ++i) {
        idle &= is_dropped(relay, &peer->repairs.requests[i]);
    }
    return idle;
}

static bool has_ended(torus_relay_t *relay, torus_relay_peer_t *peer,
                      const torus_branch_report_t *latest)
{
    if (TORUS_OK != relay->status) {
        return is_abandoned(relay, peer);
    }
    return latest->is_last && (&relay->up == peer || 0 == latest->query)
           && NULL == peer->report_request && NULL == peer->answer_request
           && peer->repairs.done == peer->repairs.known;
}

void torus_relay_start(torus_relay_t *relay, void *bytes, size_t length, double now)
{
    const size_t chunk = relay->group->terms.chunk;
    const uint32_t count = (uint32_t) torus_divide_up(length, chunk);

    ++relay->group->serial;
    relay->payload = (torus_payload_t){bytes, length, chunk, count};
    relay->heard_at = now;
    /* A rank that does not listen for datagrams requests every chunk as a repair. */
    relay->receiver.passed = relay->role.listens ? 0 : count;
    if (TORUS_NONE == relay->role.parent) {
        relay->receiver.have = count;
    } else {
        relay->receiver.states = calloc(count, 1);
        fail(relay, NULL == relay->receiver.states ? TORUS_ERR_MEMORY : TORUS_OK);
    }
}

bool torus_relay_advance(torus_relay_t *relay, double now)
{
    if (TORUS_OK == relay->status) {
        work(relay, now);
    }
    bool ended =
        TORUS_NONE == relay->role.parent || has_ended(relay, &relay->up, &relay->up.report);

    for (int32_t i = 0; i < relay->role.child_count; ++i) {
        ended &= has_ended(relay, &relay->down[i], &relay->down[i].latest);
    }
    if (ended && relay->role.listens) {
        relay->group->heard.chunks += relay->payload.count;
        relay->group->heard.lost += relay->receiver.asked;
    }
    if (ended) {
        free(relay->receiver.states);
        relay->receiver.states = NULL;
    }
    return ended;
}
