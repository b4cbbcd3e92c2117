/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/port.h"

#include "base/arithmetic.h"
#include "runtime/backlog.h"
#include "runtime/handover.h"
#include "runtime/slots.h"

/*
 * One request of the host's. The executor holds the first fragment of a message. Slots have no
 * length that their receiver knows, so their fragments end with a short one, and are received by
 * one message_t in turn.
 */
typedef struct torus_message {
    void *request; /* NULL once it has ended */
    char *bytes;
    size_t length;
    size_t fragment; /* the most bytes in one request */
    size_t received; /* in earlier fragments */
    char *compacted; /* the slots that are being sent, or NULL */
    int32_t peer;
    int tag;
    int64_t position; /* of a send, in the backlog */
    bool is_send;
    bool is_cancelled;
    struct torus_message *next; /* fragment, or spare */
} message_t;

static void end_request(torus_port_t *port, message_t *message, torus_completion_t completion);

static torus_status_t count(const torus_port_t *port, const message_t *message, size_t length)
{
    return torus_backlog_count(port->backlog, port->notices->comm, port->senders, message->peer,
                               message->is_send, length);
}

static void post(torus_port_t *port, message_t *message)
{
    const torus_comm_t *comm = port->notices->comm;
    torus_completion_t completion;
    torus_status_t status;

    if (NULL != port->handover
        && torus_handover_take(port->handover, message->is_send, message->peer, message->tag,
                               message->bytes, message->length, &completion)) {
        end_request(port, message, completion);
        return;
    }
    if (!message->is_send) {
        status = comm->host->recv(
            comm->context, message->peer, message->tag,
            0 == message->received ? message->bytes : message->bytes + message->received,
            TORUS_MIN(message->fragment, message->length - message->received), &message->request);
        port->notices->open_receives += TORUS_OK == status;
    } else if (TORUS_OK == (status = count(port, message, message->length))) {
        status = comm->host->send(comm->context, message->peer, message->tag, message->bytes,
                                  message->length, false, &message->request);
    }
    if (TORUS_OK != status) {
        torus_notices_check(port->notices, status);
        message->request = NULL;
    }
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
    return port->keeps_eager
                   && length > torus_comm_transport(port->notices->comm)->local_eager_limit
                   && (length <= torus_comm_transport(port->notices->comm)->eager_limit
                       || TORUS_PORT_MANY_SLOTS == port->mode)
                   && length > torus_comm_eager_limit(port->notices->comm, peer)
               ? torus_comm_eager_limit(port->notices->comm, peer)
               : SIZE_MAX;
}

static bool spills(const torus_port_t *port, const char *slot)
{
    return port->cuts_spills
           && torus_header_spills(torus_slot_length(slot) - TORUS_SLOT_HEADER,
                                  torus_comm_transport(port->notices->comm)->local_inline_limit);
}

/* Leaves only the bytes in use of the slots that are to be sent. */
static void compact(torus_port_t *port, message_t *whole)
{
    if (TORUS_PORT_ONE_SLOT == port->mode || whole->length == port->stride) {
        whole->length = torus_slot_length(whole->bytes);
        return;
    }
    const size_t length = torus_slots_compact(whole->bytes, whole->length, port->stride, NULL);

    whole->compacted = malloc(TORUS_MAX(length, TORUS_SLOT_HEADER));
    if (torus_notices_check(port->notices,
                            NULL == whole->compacted ? TORUS_ERR_MEMORY : TORUS_OK)) {
        whole->length =
            torus_slots_compact(whole->bytes, whole->length, port->stride, whole->compacted);
        whole->bytes = whole->compacted;
    }
}

/* Once a fragment exists, a failure shows when the message is tested. */
static torus_status_t start(torus_port_t *port, message_t rest, torus_channel_t channel,
                            void **request)
{
    const bool has_slots = port->mode >= TORUS_PORT_ONE_SLOT;
    message_t *first = NULL;

    rest.tag = port->tag - (int) channel;
    rest.fragment = fragment_size(port, rest.peer, rest.length);
    if (has_slots && rest.is_send) {
        const torus_comm_t *comm = port->notices->comm;

        if (spills(port, rest.bytes) && !comm->has_mailbox
            && torus_comm_is_local(comm, rest.peer)) {
            rest.fragment = torus_comm_transport(comm)->local_inline_limit;
        }
        compact(port, &rest);
    }
    for (message_t **link = &first; TORUS_OK == port->notices->status; link = &(*link)->next) {
        message_t *message = *link = new_message(port);
        const bool is_last =
            has_slots ? !rest.is_send || rest.length < rest.fragment : rest.length <= rest.fragment;

        if (NULL == message) {
            torus_notices_check(port->notices, TORUS_ERR_MEMORY);
            break;
        }
        *message = rest;
        message->length = is_last ? rest.length : rest.fragment;
        rest.compacted = NULL;
        post(port, message);
        if (message->is_send && 0 != port->senders) {
            message->position = torus_backlog_position(port->backlog, message->peer, port->call);
        }
        if (is_last) {
            break;
        }
        rest.bytes += rest.fragment;
        rest.length -= rest.fragment;
    }
    if (NULL == first) {
        free(rest.compacted);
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
        port->flags_seen |= header.flags & ~(unsigned) TORUS_SLOT_INLINE;
        return completion.status;
    }
    if (TORUS_OK != completion.status) {
        return completion.status;
    }
    bool fits = completion.length == message->length
                || (TORUS_PORT_SHORT == port->mode && port->tag == message->tag);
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

static void end_request(torus_port_t *port, message_t *message, torus_completion_t completion)
{
    const bool has_more =
        TORUS_PORT_MANY_SLOTS == port->mode && TORUS_OK == completion.status && !message->is_send
        && (completion.length == message->fragment
            || (completion.length == torus_comm_transport(port->notices->comm)->local_inline_limit
                && spills(port, message->bytes)));

    message->request = NULL;
    if (message->is_send || TORUS_OK != port->notices->status) {
        torus_notices_check(port->notices, completion.status);
        return;
    }
    message->received += completion.length;
    completion.length = message->received;
    if (has_more) {
        post(port, message);
    } else {
        port->notices->status = check_arrival(port, message, completion);
    }
    /* A sender that named less has no more fragments. */
    if (TORUS_PORT_SHORT == port->mode && completion.length < message->length) {
        torus_port_cancel(port, message->next);
    }
}

static bool has_ended(torus_port_t *port, message_t *message)
{
    torus_notices_t *notices = port->notices;
    const torus_comm_t *comm = notices->comm;
    torus_completion_t completion;

    while (NULL != message->request
           && comm->host->test(comm->context, message->request, &completion)) {
        if (!message->is_send) {
            --notices->open_receives;
            torus_notices_check(notices, message->is_cancelled && 0 == completion.length
                                             ? TORUS_OK
                                             : count(port, message, completion.length));
        }
        end_request(port, message, completion);
    }
    if (NULL != message->request && TORUS_OK != notices->status) {
        wind_up(port, message);
    }
    return NULL == message->request
           && (!message->is_send || 0 == port->senders || TORUS_OK != notices->status
               || !torus_backlog_holds(port->backlog, comm, message->peer, port->senders,
                                       message->position));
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
