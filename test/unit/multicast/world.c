/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "world.h"

#include <string.h>

#include "schedule/builder.h"

#define IDENTITY 42

/* Nothing is buffered: a send ends only when its receive does. */
typedef struct message {
    struct message *next;
    int32_t from;
    int32_t to;
    torus_channel_t channel;
    bool is_send;
    bool is_done;
    int32_t transfer;
    void *bytes;
    size_t length;
} message_t;

static bool happens(world_t *world, int32_t percent)
{
    return random_below(&world->random, 100) < percent;
}

static bool is_broken(const world_t *world)
{
    return 0 != world->failing_start && world->started >= world->failing_start;
}

static void match(world_t *world, message_t *send, message_t *receive)
{
    const torus_placement_t *placement = world->cluster.placement;

    REQUIRE(send->length == receive->length && send->transfer == receive->transfer,
            "seed %" PRIu64 ": a message meets the wrong receive", world->random.seed);
    memcpy(receive->bytes, send->bytes, send->length);
    send->is_done = receive->is_done = true;
    if (TORUS_DATA == send->channel
        && torus_host_of(placement, send->from) != torus_host_of(placement, send->to)) {
        world->repaired += send->length;
    }
}

static torus_status_t post(const member_t *member, message_t wanted, void **request)
{
    world_t *world = member->world;
    message_t **link = &world->unmatched;

    ++world->started;
    if (is_broken(world)) {
        return TORUS_ERR_TRANSPORT;
    }
    message_t *message = *request = allocate(1, sizeof(*message));

    *message = wanted;
    message->transfer = member->transfer;
    ++world->held;
    for (message_t *other; NULL != (other = *link); link = &other->next) {
        if (other->from == wanted.from && other->to == wanted.to && other->channel == wanted.channel
            && other->is_send != wanted.is_send) {
            *link = other->next;
            match(world, wanted.is_send ? message : other, wanted.is_send ? other : message);
            return TORUS_OK;
        }
    }
    *link = message;
    return TORUS_OK;
}

static torus_status_t start_send(void *context, int32_t peer, torus_channel_t channel,
                                 const void *bytes, size_t length, void **request)
{
    const member_t *member = context;
    return post(member,
                (message_t){NULL, member->rank, peer, channel, .is_send = true,
                            .bytes = (void *) bytes, .length = length},
                request);
}

static torus_status_t start_recv(void *context, int32_t peer, torus_channel_t channel, void *bytes,
                                 size_t length, void **request)
{
    const member_t *member = context;
    return post(member,
                (message_t){NULL, peer, member->rank, channel, .bytes = bytes, .length = length},
                request);
}

static void cancel(void *context, void *request)
{
    message_t **link = &((member_t *) context)->world->unmatched;

    while (NULL != *link && request != *link) {
        link = &(*link)->next;
    }
    if (NULL != *link) {
        (*link)->is_done = true;
        *link = (*link)->next;
    }
}

static torus_status_t test(void *context, void *request, bool *done)
{
    world_t *world = ((member_t *) context)->world;

    *done = ((message_t *) request)->is_done && happens(world, 70);
    if (*done) {
        free(request);
        --world->held;
    }
    return is_broken(world) ? TORUS_ERR_TRANSPORT : TORUS_OK;
}

static void deliver(world_t *world, member_t *member, const struct iovec *parts)
{
    const size_t length = parts[0].iov_len + parts[1].iov_len;
    packet_t *packet = allocate(1, sizeof(*packet) + length);
    const bool overtakes = happens(world, world->faults.reordering);
    packet_t **link = &member->socket;

    packet->length = length;
    memcpy(packet->bytes, parts[0].iov_base, parts[0].iov_len);
    memcpy(packet->bytes + parts[0].iov_len, parts[1].iov_base, parts[1].iov_len);
    if (happens(world, world->faults.damage)) {
        packet->bytes[random_below(&world->random, (int32_t) length)] ^= 0x10;
    }
    while (NULL != *link && !(overtakes && happens(world, 30))) {
        link = &(*link)->next;
    }
    packet->next = *link;
    *link = packet;
}

void torus_world_inject(world_t *world, const torus_datagram_t *datagram, torus_siphash_key_t key)
{
    uint8_t header[TORUS_DATAGRAM_HEADER];
    const struct iovec parts[] = {{header, sizeof(header)},
                                  {(void *) datagram->payload, datagram->length}};

    torus_datagram_seal(datagram, key, header);
    for (int32_t rank = 0; rank < world->cluster.size; ++rank) {
        deliver(world, &world->members[rank], parts);
    }
}

static uint32_t send_datagrams(void *context, struct iovec *parts, uint32_t count)
{
    const member_t *sender = context;
    world_t *world = sender->world;
    const torus_placement_t *placement = world->cluster.placement;
    uint32_t sent = 0;

    for (; sent < count && !happens(world, world->faults.refusal); ++sent, parts += 2) {
        for (int32_t host = 0; host < placement->host_count; ++host) {
            member_t *member = &world->members[torus_leader(placement, host)];
            int32_t copies = !happens(world, world->faults.loss);

            copies += happens(world, world->faults.repetition);
            while (member != sender && 0 != copies--) {
                deliver(world, member, parts);
            }
        }
    }
    world->datagrams += sent;
    return sent;
}

static bool peek(void *context, const uint8_t **bytes, size_t *length)
{
    const packet_t *packet = ((member_t *) context)->socket;

    if (NULL != packet) {
        *bytes = packet->bytes;
        *length = packet->length;
    }
    return NULL != packet;
}

static void pop(void *context)
{
    member_t *member = context;
    packet_t *packet = member->socket;

    member->socket = packet->next;
    free(packet);
}

void torus_world_open(world_t *world, torus_capacity_t capacity)
{
    static const torus_medium_t medium = {send_datagrams, peek, pop};
    static const torus_siphash_key_t key = {43, 44};
    const torus_coll_spec_t spec = {.placement = world->cluster.placement, .pattern = TORUS_BCAST};
    const torus_multicast_params_t terms = torus_multicast_params_of(&spec, capacity);

    for (int32_t rank = 0; rank < world->cluster.size; ++rank) {
        member_t *member = &world->members[rank];

        member->world = world;
        member->rank = rank;
        /* The serial numbers soon outgrow 32 bits. */
        member->group = (torus_group_t){.medium = &medium,
                                        .context = member,
                                        .identity = IDENTITY,
                                        .key = key,
                                        .terms = terms,
                                        .serial = UINT32_MAX - 2,
                                        .window = terms.first_window};
    }
}

static uint8_t right_byte(int32_t transfer, size_t place)
{
    return (uint8_t) (1 + (place + 17 * (size_t) transfer) % 251);
}

static void begin(world_t *world, member_t *member)
{
    static const torus_step_ops_t transport = {
        .send = start_send, .recv = start_recv, .test = test, .cancel = cancel};
    const int32_t root = world->roots[member->transfer];
    const size_t length = world->lengths[member->transfer];

    member->bytes = allocate(length + 1, 1);
    for (size_t i = 0; root == member->rank && i < length; ++i) {
        member->bytes[i] = right_byte(member->transfer, i);
    }
    member->relay =
        (torus_relay_t){.group = &member->group,
                        .role = torus_role_of(world->cluster.placement, root, member->rank),
                        .transport = &transport,
                        .context = member};
    torus_relay_start(&member->relay, member->bytes, length, world->now);
}

static void end_transfer(world_t *world, member_t *member)
{
    const size_t length = world->lengths[member->transfer];
    const bool failed = TORUS_OK != member->relay.status;

    for (size_t i = 0; i <= length && !failed; ++i) {
        REQUIRE(member->bytes[i] == (i == length ? 0 : right_byte(member->transfer, i)),
                "seed %" PRIu64 ": rank %d has a wrong byte at %zu", world->random.seed,
                member->rank, i);
    }
    free(member->bytes);
    member->bytes = NULL;
    member->transfer = failed ? world->transfer_count : member->transfer + 1;
    world->failures += failed;
}

static bool all_have_finished(const world_t *world)
{
    for (int32_t rank = 0; rank < world->cluster.size; ++rank) {
        if (world->members[rank].transfer < world->transfer_count) {
            return false;
        }
    }
    return true;
}

bool torus_world_run(world_t *world, double end)
{
    while (world->now < end && !all_have_finished(world)) {
        member_t *member = &world->members[random_below(&world->random, world->cluster.size)];

        world->now += world->tick;
        if (member->transfer == world->transfer_count || world->now < member->wakes_at) {
            continue;
        }
        if (NULL == member->bytes) {
            begin(world, member);
        }
        if (torus_relay_advance(&member->relay, world->now)) {
            end_transfer(world, member);
        }
    }
    return all_have_finished(world);
}

void torus_world_close(world_t *world)
{
    REQUIRE(0 == world->held, "seed %" PRIu64 ": requests are left over", world->random.seed);
    for (int32_t rank = 0; rank < world->cluster.size; ++rank) {
        while (NULL != world->members[rank].socket) {
            pop(&world->members[rank]);
        }
    }
    torus_placement_free(world->cluster.placement);
}
