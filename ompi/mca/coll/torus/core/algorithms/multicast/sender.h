/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The multicast sender. It sends each chunk once, within the window and the slowest link's rate. */

#ifndef TORUS_SENDER_H
#define TORUS_SENDER_H

#include "algorithms/multicast/group.h"

/* All zero at the start of a transfer. */
typedef struct {
    uint32_t sent;
    uint32_t confirmed; /* every host has the chunks before this one */
    uint32_t lost;
    double busy_until; /* when the slowest link will have carried what was sent */
    bool is_refused;
    double refused_since;
} torus_sender_t;

/* Takes in the hosts' reports: the least that any has, and the most that any has lost. */
void torus_sender_learn(torus_sender_t *sender, torus_group_t *group, uint32_t confirmed,
                        uint32_t lost);

/* Sends what is due of the first `ready` chunks. Times are seconds, and not negative. */
void torus_sender_advance(torus_sender_t *sender, const torus_group_t *group,
                          const torus_payload_t *payload, uint32_t ready, double now);

#endif
