/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/port.h"

#include "runtime/backlog.h"
#include "runtime/slots.h"
#include "schedule/arithmetic.h"

/* One request of the host's. The executor holds the first fragment of a message. */
typedef struct torus_message {
    void *request; /* NULL once it has ended */
    char *bytes;
    size_t length;
    char *compacted; /* what is sent in place of the bytes, or NULL */
    int32_t peer;
    bool is_send;
    bool is_data;
    bool is_cancelled;
    struct torus_message *next; /* fragment, or spare */
} message_t;

static torus_status_t start_send(const torus_port_t *port, int tag, message_t *message)
{
    const torus_comm_t *comm = port->notices->comm;
    const char *bytes = message->bytes;

    if (TORUS_PORT_MANY_SLOTS == port->mode && message->length > port->stride) {
        message->compacted = malloc(torus_slots_compact(bytes, message->length, port->stride, NULL));
        if (NULL == message->compacted) {
            return TORUS_ERR_MEMORY;
        }
        message->length =
            torus_slots_compact(bytes, message->length, port->stride, message->compacted);
        bytes = message->compacted;
    } else if (port->mode >= TORUS_PORT_ONE_SLOT) {
        message->length = torus_slot_length(bytes);
    }
    return 0 == port->senders ? comm->host->send(comm->context, message->peer, tag, bytes,
                                                 message->length, false, &message->request)
                              : torus_backlog_send(comm, message->peer, tag, bytes, message->length,
                                                   port->senders, &message->request);
}

static void start_fragment(torus_port_t *port, int tag, message_t *message)
{
    const torus_comm_t *comm = port->notices->comm;
    const torus_status_t status =
        message->is_send ? start_send(port, tag, message)
                         : comm->host->recv(comm->context, message->peer, tag, message->bytes,
                                            message->length, &message->request);

    if (!torus_notices_check(port->notices, status)) {
        message->request = NULL;
    }
    port->notices->open_receives += !message->is_send && NULL != message->request;
}

static message_t *new_message(torus_port_t *port)
{
    message_t *message = port->spare;

    if (NULL == message) {
        return torus_arena_take(port->notices->arena, sizeof(*message));
    }
    port->spare = message->next;
    return message;
}

static size_t fragment_size(const torus_port_t *port, int32_t peer, size_t length)
{
    return port->keeps_eager && length > TORUS_LOCAL_EAGER_LIMIT && length <= TORUS_EAGER_LIMIT
               ? torus_comm_eager_limit(port->notices->comm, peer)
               : length;
}

/* Once a fragment exists, a failure shows when the message is tested. */
static torus_status_t start(torus_port_t *port, message_t whole, torus_channel_t channel,
                            void **request)
{
    const size_t fragment = fragment_size(port, whole.peer, whole.length);
    message_t *first = NULL;
    size_t offset = 0;

    for (message_t **link = &first; TORUS_OK == port->notices->status; link = &(*link)->next) {
        message_t *message = *link = new_message(port);

        if (NULL == message) {
            torus_notices_check(port->notices, TORUS_ERR_MEMORY);
            break;
        }
        *message = whole;
        message->is_data = TORUS_DATA == channel;
        message->bytes = 0 == offset ? whole.bytes : whole.bytes + offset;
        message->length = TORUS_MIN(fragment, whole.length - offset);
        offset += message->length;
        start_fragment(port, port->tag - (int) channel, message);
        if (offset == whole.length) {
            break;
        }
    }
    *request = first;
    return NULL == first ? port->notices->status : TORUS_OK;
}

torus_status_t torus_port_send(void *port, int32_t peer, torus_channel_t channel, const void *bytes,
                               size_t length, void **request)
{
    const message_t whole = {
        .bytes = (char *) bytes, .length = length, .peer = peer, .is_send = true};
    return start(port, whole, channel, request);
}

torus_status_t torus_port_recv(void *port, int32_t peer, torus_channel_t channel, void *bytes,
                               size_t length, void **request)
{
    return start(port, (message_t){.bytes = bytes, .length = length, .peer = peer}, channel,
                 request);
}

static torus_status_t check_arrival(torus_port_t *port, const message_t *message,
                                    torus_completion_t completion)
{
    if (TORUS_PORT_ONE_SLOT == port->mode) {
        torus_slot_header_t header = torus_slot_header(message->bytes);

        /* The header must show that too little was named, even if the host has dropped it. */
        if (TORUS_ERR_TRUNCATE == completion.status) {
            header.bytes = TORUS_MAX(header.bytes, message->length);
            torus_slot_write_header(message->bytes, header);
            completion.status = TORUS_OK;
        }
        port->flags_seen |= header.flags;
        return completion.status;
    }
    if (TORUS_OK != completion.status) {
        return completion.status;
    }
    bool fits = completion.length == message->length
                || (TORUS_PORT_SHORT == port->mode && message->is_data);
    if (TORUS_PORT_MANY_SLOTS == port->mode) {
        fits = message->length == port->stride
                   ? completion.length == torus_slot_length(message->bytes)
                   : torus_slots_expand(message->bytes, message->length, port->stride,
                                        completion.length);
    }
    return fits ? TORUS_OK : TORUS_ERR_TRUNCATE;
}

/* A send cannot be cancelled. */
static void wind_up(torus_port_t *port, message_t *message)
{
    const torus_comm_t *comm = port->notices->comm;

    if (!message->is_send && !message->is_cancelled) {
        message->is_cancelled = true;
        comm->host->cancel(comm->context, message->request);
    } else if (message->is_send
               && torus_notices_give_up_on(port->notices, message->peer, message->length)) {
        comm->host->detach(comm->context, message->request, NULL, NULL);
        message->request = NULL;
    }
}

static bool has_ended(torus_port_t *port, message_t *message)
{
    torus_notices_t *notices = port->notices;
    torus_completion_t completion;

    if (NULL == message->request) {
        return true;
    }
    if (notices->comm->host->test(notices->comm->context, message->request, &completion)) {
        message->request = NULL;
        notices->open_receives -= !message->is_send;
        if (TORUS_OK == notices->status) {
            notices->status =
                message->is_send ? completion.status : check_arrival(port, message, completion);
        }
    } else if (TORUS_OK != notices->status) {
        wind_up(port, message);
    }
    return NULL == message->request;
}

torus_status_t torus_port_test(void *context, void *request, bool *done)
{
    torus_port_t *port = context;

    *done = true;
    for (message_t *message = request; NULL != message; message = message->next) {
        *done &= has_ended(port, message);
    }
    if (!*done) {
        return TORUS_OK;
    }
    for (message_t *message = request, *next; NULL != message; message = next) {
        if (NULL != message->compacted) {
            free(message->compacted);
        }
        next = message->next;
        message->next = port->spare;
        port->spare = message;
    }
    return port->notices->status;
}

void torus_port_cancel(void *port, void *request)
{
    for (message_t *message = request; NULL != message; message = message->next) {
        if (!message->is_send && NULL != message->request) {
            wind_up(port, message);
        }
    }
}
