/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Ranks that run transfers in one process, on a made-up clock and a network that misbehaves. */

#ifndef TORUS_TEST_WORLD_H
#define TORUS_TEST_WORLD_H

#include "../schedule/cluster.h"
#include "algorithms/multicast/datagram.h"
#include "algorithms/multicast/relay.h"

#define MAX_TRANSFERS 6

/* Chances in a hundred, for each datagram and host. */
typedef struct {
    int32_t loss;
    int32_t repetition;
    int32_t reordering;
    int32_t damage;
    int32_t refusal;
} faults_t;

typedef struct packet {
    struct packet *next;
    size_t length;
    uint8_t bytes[];
} packet_t;

typedef struct {
    struct world *world;
    int32_t rank;
    double wakes_at;
    int32_t transfer;
    uint8_t *bytes; /* NULL between transfers */
    torus_group_t group;
    torus_relay_t relay;
    packet_t *socket;
} member_t;

typedef struct world {
    random_t random;
    cluster_t cluster;
    faults_t faults;
    double tick;           /* seconds between two ranks' turns */
    int64_t failing_start; /* unless 0, the transport fails from this message on */
    int32_t transfer_count;
    int32_t roots[MAX_TRANSFERS];
    size_t lengths[MAX_TRANSFERS];
    member_t members[MAX_RANKS];

    double now;
    struct message *unmatched;
    int64_t started;
    int64_t held;      /* requests that are not yet given back */
    int64_t datagrams; /* sent */
    size_t repaired;   /* bytes that went between hosts over the transport */
    int32_t failures;  /* ranks whose transfer ended in an error */
} world_t;

/* Needs the cluster, and gives every member the terms that follow from it. */
void torus_world_open(world_t *world, torus_capacity_t capacity);

/* Seals a datagram that no member has sent, and puts it in every member's socket. */
void torus_world_inject(world_t *world, const torus_datagram_t *datagram, torus_siphash_key_t key);

/* Runs until the clock shows `end`, and checks every result. Returns whether all have finished. */
bool torus_world_run(world_t *world, double end);

/* Checks that no message is left over. */
void torus_world_close(world_t *world);

#endif
