/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * How the real network differs from its file, and the placement and transport that follow from
 * that. Every figure is a power of two, so that a job meets few different ones and reuses its
 * plans.
 */

#ifndef TORUS_CONDITIONS_H
#define TORUS_CONDITIONS_H

#include "model/transport.h"
#include "topology/placement.h"

#include <string.h>

/* The first three are exponents of 2. It has no padding, and all zero is the file as it is. */
typedef struct {
    int8_t speed;      /* the links' rates, as a multiple of the file's */
    int8_t latency;    /* as a multiple of the transport's */
    int8_t round_trip; /* likewise */
    int8_t narrowing;  /* how often losses have made the buffers count as smaller */
    bool is_guess;     /* no rate has been given or measured */
} torus_conditions_t;

#define TORUS_MAX_NARROWING 2

/*
 * A guess is the middle, in ratio, of what is plausible, which keeps the worst mistake smallest. An
 * assumed rate is seldom much too low, but other jobs, ranks and processors often divide it.
 */
#define TORUS_GUESSED_SPEED (-3)

/* A placement and a transport under some conditions. It borrows the original's ranks and names. */
typedef struct torus_view {
    torus_conditions_t conditions;
    torus_placement_t placement;
    torus_transport_t transport;
    struct torus_view *next;
    torus_node_t nodes[];
} torus_view_t;

static inline bool torus_conditions_match(torus_conditions_t a, torus_conditions_t b)
{
    return 0 == memcmp(&a, &b, sizeof(a));
}

/* What to plan for until something is known. */
torus_conditions_t torus_first_conditions(const torus_placement_t *placement);

/*
 * The same for a call that puts at most TORUS_BURST_BYTES on a link. A host of well under 1 Gbit/s
 * is throttled, as virtual ones are, and a throttle lets so short a burst through at once.
 */
torus_conditions_t torus_burst_conditions(const torus_placement_t *placement);
#define TORUS_BURST_BYTES 8192

/* The caller frees it with free(). Returns NULL if memory ran out. */
torus_view_t *torus_view_create(const torus_placement_t *placement,
                                const torus_transport_t *transport, torus_conditions_t conditions);

static inline double torus_power_of_two(int exponent)
{
    const double power = (double) ((uint64_t) 1 << (exponent < 0 ? -exponent : exponent));

    return exponent < 0 ? 1 / power : power;
}

/* The most that a port is taken to queue after so many narrowings, which is at least one. */
static inline size_t torus_narrow_buffer(int narrowing)
{
    return (size_t) (256 * 1024) >> 2 * narrowing;
}

#endif
