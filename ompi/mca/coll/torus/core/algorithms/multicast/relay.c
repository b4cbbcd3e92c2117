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

static bool has_room(const torus_asks_t *asks)
{
    return asks->known - asks->done < TORUS_MAX_ASKS;
}

static bool oldest_completes(torus_relay_t *relay, torus_asks_t *asks)
{
    return asks->done != asks->started
           && completes(relay, &asks->requests[asks->done % TORUS_MAX_ASKS]);
}

/* How many chunks this rank knows to have been sent. */
static uint32_t known_sent(const torus_relay_t *relay)
{
    return relay->role.sends ? relay->sender.sent : relay->receiver.passed;
}

/* The least `have` and the most `lost` of these and of the listening children's. */
static torus_note_t sum_up(const torus_relay_t *relay, uint32_t have, uint32_t lost)
{
    torus_note_t sum = {.have = have, .lost = lost};

    for (int32_t i = 0; i < relay->role.listening_count; ++i) {
        sum.have = TORUS_MIN(sum.have, relay->down[i].latest.have);
        sum.lost = TORUS_MAX(sum.lost, relay->down[i].latest.lost);
    }
    return sum;
}

static void read_note(torus_relay_t *relay, torus_bond_t *bond)
{
    const torus_note_t *note = &bond->note;
    const uint32_t awaits = TORUS_MAX(bond->latest.awaits, note->awaits);
    const uint32_t count = relay->cargo.count;

    /* The child's call has another size. */
    if ((uint64_t) note->asks.first + note->asks.count > count || awaits > count
        || note->have > count || (note->is_last && note->have != count)) {
        fail(relay, TORUS_ERR_INPUT);
        return;
    }
    bond->latest = *note;
    bond->latest.awaits = awaits;
    if (0 != note->asks.count) {
        bond->asks.chunks[bond->asks.known++ % TORUS_MAX_ASKS] = note->asks;
    }
}

static void hear_child(torus_relay_t *relay, int32_t child, torus_bond_t *bond)
{
    while (oldest_completes(relay, &bond->asks)) {
        ++bond->asks.done;
    }
    while (!bond->latest.is_last && has_room(&bond->asks)) {
        if (NULL == bond->note_request) {
            start_recv(relay, child, TORUS_CONTROL, &bond->note, sizeof(bond->note),
                       &bond->note_request);
        }
        if (!completes(relay, &bond->note_request)) {
            return;
        }
        read_note(relay, bond);
    }
}

static void serve_child(torus_relay_t *relay, int32_t child, torus_bond_t *bond)
{
    const torus_payload_t *cargo = &relay->cargo;
    torus_asks_t *asks = &bond->asks;

    for (; asks->started != asks->known; ++asks->started) {
        const torus_chunks_t chunks = asks->chunks[asks->started % TORUS_MAX_ASKS];

        if (chunks.first + chunks.count > relay->receiver.have) {
            break;
        }
        start_send(relay, child, TORUS_DATA, torus_payload_at(cargo, chunks.first),
                   torus_payload_length(cargo, chunks),
                   &asks->requests[asks->started % TORUS_MAX_ASKS]);
    }
    if (is_idle(relay, &bond->answer_request) && 0 != bond->latest.awaits
        && bond->latest.awaits <= known_sent(relay)) {
        bond->answer = known_sent(relay);
        bond->latest.awaits = 0;
        start_send(relay, child, TORUS_CONTROL, &bond->answer, sizeof(bond->answer),
                   &bond->answer_request);
    }
}

static void take_in(torus_relay_t *relay, double now)
{
    torus_receiver_t *receiver = &relay->receiver;
    torus_bond_t *up = &relay->up;

    /* Before the datagrams are read, so that none that came first is taken for lost. */
    if (completes(relay, &up->answer_request)) {
        fail(relay, up->answer > relay->cargo.count ? TORUS_ERR_INPUT : TORUS_OK);
        receiver->passed = TORUS_MIN(TORUS_MAX(receiver->passed, up->answer), relay->cargo.count);
    }
    if (relay->role.listens && torus_receiver_listen(receiver, relay->group, &relay->cargo)) {
        relay->heard_at = now;
    }
    while (oldest_completes(relay, &up->asks)) {
        torus_receiver_fill(receiver, &relay->cargo,
                            up->asks.chunks[up->asks.done++ % TORUS_MAX_ASKS]);
    }
}

/* Once datagrams stop, their tail may be lost, or the sender may be waiting for a report. */
static bool is_anxious(const torus_relay_t *relay, double now)
{
    return relay->role.listens
           && (relay->receiver.overtaken || now - relay->heard_at > relay->group->terms.patience);
}

static bool report_is_due(const torus_relay_t *relay, uint32_t have, double now)
{
    const uint32_t stride = is_anxious(relay, now) ? 1 : relay->receiver.stride;
    return 0 != stride && have / stride != relay->up.note.have / stride;
}

/* Makes the next note, if there is anything to say. */
static bool compose(torus_relay_t *relay, double now, torus_note_t *note)
{
    torus_receiver_t *receiver = &relay->receiver;
    const bool awaits = NULL != relay->up.answer_request;
    const torus_chunks_t asks = has_room(&relay->up.asks)
                                    ? torus_receiver_ask(receiver, relay->group->terms.most_asked)
                                    : (torus_chunks_t){0};

    *note = relay->role.listens ? sum_up(relay, receiver->have, receiver->asked)
                                : (torus_note_t){.have = receiver->have};
    note->asks = asks;
    note->is_last = note->have == relay->cargo.count;
    if (!awaits && receiver->passed < relay->cargo.count && is_anxious(relay, now)) {
        note->awaits = receiver->passed + 1;
    }
    return 0 != asks.count || 0 != note->awaits || note->is_last
           || report_is_due(relay, note->have, now);
}

static void tell_parent(torus_relay_t *relay, double now)
{
    const int32_t parent = relay->role.parent;
    torus_bond_t *up = &relay->up;
    torus_note_t note;

    while (is_idle(relay, &up->note_request) && TORUS_OK == relay->status && !up->note.is_last
           && compose(relay, now, &note)) {
        if (0 != note.asks.count) {
            const uint32_t slot = up->asks.known % TORUS_MAX_ASKS;

            up->asks.started = ++up->asks.known;
            up->asks.chunks[slot] = note.asks;
            start_recv(relay, parent, TORUS_DATA, torus_payload_at(&relay->cargo, note.asks.first),
                       torus_payload_length(&relay->cargo, note.asks), &up->asks.requests[slot]);
        }
        if (0 != note.awaits) {
            start_recv(relay, parent, TORUS_CONTROL, &up->answer, sizeof(up->answer),
                       &up->answer_request);
        }
        up->note = note;
        start_send(relay, parent, TORUS_CONTROL, &up->note, sizeof(note), &up->note_request);
    }
}

static void work(torus_relay_t *relay, double now)
{
    const torus_role_t *role = &relay->role;

    take_in(relay, now);
    for (int32_t i = 0; i < role->child_count; ++i) {
        hear_child(relay, role->children[i], &relay->down[i]);
    }
    if (role->sends) {
        const torus_note_t sum = sum_up(relay, relay->sender.sent, 0);

        torus_sender_learn(&relay->sender, relay->group, sum.have, sum.lost);
        torus_sender_advance(&relay->sender, relay->group, &relay->cargo, relay->receiver.have,
                             now);
    }
    if (TORUS_NONE != role->parent) {
        tell_parent(relay, now);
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

/* After an error, a bond ends as soon as the transport has let go of its buffers. */
static bool is_abandoned(torus_relay_t *relay, torus_bond_t *bond)
{
    bool idle = is_dropped(relay, &bond->note_request);

    idle &= is_dropped(relay, &bond->answer_request);
    for (int i = 0; i < TORUS_MAX_ASKS; ++i) {
        idle &= is_dropped(relay, &bond->asks.requests[i]);
    }
    return idle;
}

static bool has_ended(torus_relay_t *relay, torus_bond_t *bond, const torus_note_t *latest)
{
    if (TORUS_OK != relay->status) {
        return is_abandoned(relay, bond);
    }
    return latest->is_last && (&relay->up == bond || 0 == latest->awaits)
           && NULL == bond->note_request && NULL == bond->answer_request
           && bond->asks.done == bond->asks.known;
}

void torus_relay_start(torus_relay_t *relay, void *bytes, size_t length, double now)
{
    const size_t chunk = relay->group->terms.chunk;
    const uint32_t count = (uint32_t) torus_divide_up(length, chunk);

    ++relay->group->serial;
    relay->cargo = (torus_payload_t){bytes, length, chunk, count};
    relay->heard_at = now;
    /* A rank with no ear for datagrams asks for everything. */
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
    bool ended = TORUS_NONE == relay->role.parent || has_ended(relay, &relay->up, &relay->up.note);

    for (int32_t i = 0; i < relay->role.child_count; ++i) {
        ended &= has_ended(relay, &relay->down[i], &relay->down[i].latest);
    }
    if (ended && relay->role.listens) {
        relay->group->heard.chunks += relay->cargo.count;
        relay->group->heard.lost += relay->receiver.asked;
    }
    if (ended) {
        free(relay->receiver.states);
        relay->receiver.states = NULL;
    }
    return ended;
}
