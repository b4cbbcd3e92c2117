/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A port carries one schedule's messages over the host, on a pair of tags. Its four functions are
 * those of a torus_step_ops_t, with the port as their context.
 */

#ifndef TORUS_PORT_H
#define TORUS_PORT_H

#include "runtime/notices.h"
#include "schedule/executor.h"

typedef enum {
    TORUS_PORT_EXACT,     /* a message has just the length that its receiver expects */
    TORUS_PORT_SHORT,     /* it may be shorter */
    TORUS_PORT_ONE_SLOT,  /* it is one slot, which may be longer than the receiver's */
    TORUS_PORT_MANY_SLOTS /* it is a row of slots, which is compacted on the wire */
} torus_port_mode_t;

typedef struct {
    torus_notices_t *notices;
    int tag; /* of data; the one below is for control */
    torus_port_mode_t mode;
    size_t stride;       /* of many slots */
    int32_t senders;     /* that may run ahead of one receiver at once; 0 if none can */
    bool keeps_eager;    /* what would be eager between hosts is cut to be so within one too */
    bool cuts_spills;    /* in a Bcast's first round: see torus_header_spills() */
    unsigned flags_seen; /* about their senders, in the slots that have arrived one by one */
    struct torus_backlog *backlog;    /* used unless `senders` is 0 */
    uint64_t call;                    /* its number there */
    struct torus_workspace *handover; /* what a flat run of the same call has done; may be NULL */
    struct torus_message *spare;
} torus_port_t;

torus_status_t torus_port_send(void *port, int32_t peer, torus_channel_t channel, const void *bytes,
                               size_t length, void **request);
torus_status_t torus_port_recv(void *port, int32_t peer, torus_channel_t channel, void *bytes,
                               size_t length, void **request);
torus_status_t torus_port_test(void *context, void *request, bool *done);
void torus_port_cancel(void *port, void *request);

#endif
