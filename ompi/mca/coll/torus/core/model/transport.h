/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The parameters of the protocol that carries the messages, for the cost model. */

#ifndef TORUS_TRANSPORT_H
#define TORUS_TRANSPORT_H

#include <stddef.h>

typedef struct {
    size_t packet_bytes;      /* the payload of one frame */
    size_t envelope_bytes;    /* the most that the MPI library puts before a message */
    size_t eager_limit;       /* the longest message that leaves without waiting for its receiver */
    size_t fragment_limit;    /* if not 0, only a blocking send does so past this length */
    size_t needs_room;        /* if not 0, a receive that is too short gets none of its message */
    size_t local_eager_limit; /* the same within a host. It may differ between hosts. */
    size_t letter_limit;      /* what that is with inboxes; plans go by this, even without them */
    size_t local_inline_limit; /* a longer one ends only once its receiver is in some MPI call */
    double header_bytes;  /* what headers and an acknowledgement add to a message on the wire */
    double latency;       /* seconds from process to process, through a few fast switches */
    double round_trip;    /* seconds until a segment that has left is credited */
    double local_latency; /* the latency within a host */
    double overhead;      /* seconds of CPU time that a message takes at each end */
    double loss_penalty;  /* seconds that an overflowing port costs; 0 on a lossless fabric */
} torus_transport_t;

/* Linux's TCP under the ob1 of Open MPI 4.1, at their default settings. */
extern const torus_transport_t torus_tcp;

/* RDMA on a fabric that pauses where Ethernet would drop. These are usual figures, not measured. */
extern const torus_transport_t torus_lossless;

/* The longest message between hosts that torus itself can send eagerly. */
static inline size_t torus_eager_fragment(const torus_transport_t *transport)
{
    return 0 == transport->fragment_limit ? transport->eager_limit : transport->fragment_limit;
}

/* The longest eager message that holds whole elements of any built-in type. */
static inline size_t torus_eager_segment(const torus_transport_t *transport)
{
    return torus_eager_fragment(transport) / 64 * 64;
}

#endif
