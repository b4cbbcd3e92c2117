/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Matches sends with receives and credits with their waits, and checks the credit receives. */

#include <inttypes.h>

#include "verify/verifier.h"

/* One end of a message. Sorted, each conversation has its senders and then its receivers. */
typedef struct {
    int32_t from;
    int32_t to;
    bool control;
    uint64_t label;
    bool receives;
    int32_t position; /* of its start */
    int32_t segment;
} end_t;

/* The messages from one rank to another: the data, or the credits with one label. */
typedef struct {
    const end_t *sends;
    int32_t send_count;
    const end_t *receives;
    int32_t receive_count;
} conversation_t;

static int compare_conversations(const end_t *a, const end_t *b)
{
    if (a->control != b->control) {
        return torus_compare(a->control, b->control);
    }
    if (a->to != b->to) {
        return torus_compare(a->to, b->to);
    }
    return a->from != b->from ? torus_compare(a->from, b->from)
                              : torus_compare((int64_t) a->label, (int64_t) b->label);
}

static int compare_ends(const void *left, const void *right)
{
    const end_t *a = left;
    const end_t *b = right;
    int order = compare_conversations(a, b);
    if (0 != order) {
        return order;
    }
    return a->receives != b->receives ? torus_compare(a->receives, b->receives)
                                      : torus_compare(a->position, b->position);
}

static int32_t list_ends(const torus_verifier_t *verifier, end_t *ends)
{
    int32_t count = 0;
    for (int32_t segment = 0; segment < verifier->segment_count; ++segment) {
        const torus_stream_t *stream = torus_stream_of(verifier, segment);
        const torus_step_t *step = stream->step;
        if (TORUS_COPY == step->kind || TORUS_COMBINE == step->kind) {
            continue;
        }
        bool control = TORUS_CREDIT_SEND == step->kind || TORUS_CREDIT_WAIT == step->kind;
        bool receives = TORUS_RECV == step->kind || TORUS_CREDIT_WAIT == step->kind;
        ends[count++] = (end_t){
            .from = receives ? step->peer : stream->rank,
            .to = receives ? stream->rank : step->peer,
            .control = control,
            .label = control ? step->label : 0,
            .receives = receives,
            .position = verifier->graph.position[torus_start_event(segment)],
            .segment = segment,
        };
    }
    qsort(ends, count, sizeof(*ends), compare_ends);
    return count;
}

static conversation_t first_conversation(const end_t *ends, int32_t count)
{
    int32_t sends = 0;
    int32_t length = 0;
    for (; length < count && 0 == compare_conversations(ends, &ends[length]); ++length) {
        sends += ends[length].receives ? 0 : 1;
    }
    return (conversation_t){ends, sends, ends + sends, length - sends};
}

/* The ends are in the order of one execution; all others must have the same. */
static torus_status_t check_order(torus_verifier_t *verifier, const end_t *ends, int32_t count,
                                  torus_fault_t fault)
{
    for (int32_t i = 1; i < count; ++i) {
        if (!torus_verify_precedes(verifier, torus_start_event(ends[i - 1].segment),
                                   torus_start_event(ends[i].segment))) {
            return torus_verify_fault(verifier, fault, "either of %s and %s may start first",
                                      torus_name_segment(verifier, ends[i - 1].segment).text,
                                      torus_name_segment(verifier, ends[i].segment).text);
        }
    }
    return TORUS_OK;
}

static torus_status_t check_counts(torus_verifier_t *verifier, const conversation_t *conversation,
                                   torus_fault_t fault)
{
    if (conversation->send_count == conversation->receive_count) {
        return TORUS_OK;
    }
    const end_t *extra = conversation->send_count > conversation->receive_count
                             ? &conversation->sends[conversation->receive_count]
                             : &conversation->receives[conversation->send_count];
    return torus_verify_fault(verifier, fault,
                              "%s has no partner: %" PRId32 " are sent and %" PRId32 " expected",
                              torus_name_segment(verifier, extra->segment).text,
                              conversation->send_count, conversation->receive_count);
}

static torus_status_t pair_data(torus_verifier_t *verifier, int32_t send, int32_t receive)
{
    if (torus_length_of(verifier, send) != torus_length_of(verifier, receive)) {
        return torus_verify_fault(
            verifier, TORUS_FAULT_UNMATCHED_DATA, "%s has %zu bytes, but meets %s with %zu",
            torus_name_segment(verifier, send).text, torus_length_of(verifier, send),
            torus_name_segment(verifier, receive).text, torus_length_of(verifier, receive));
    }
    verifier->segments[send].partner = receive;
    verifier->segments[receive].partner = send;
    torus_graph_add(&verifier->graph, torus_start_event(send), torus_done_event(receive),
                    TORUS_ARC_MESSAGE);
    torus_graph_add(&verifier->graph, torus_start_event(receive), torus_done_event(send),
                    TORUS_ARC_UNBUFFERED);
    return TORUS_OK;
}

static torus_status_t match_data(torus_verifier_t *verifier, const conversation_t *conversation)
{
    torus_status_t status = check_counts(verifier, conversation, TORUS_FAULT_UNMATCHED_DATA);
    if (TORUS_OK == status) {
        status = check_order(verifier, conversation->sends, conversation->send_count,
                             TORUS_FAULT_UNORDERED_DATA);
    }
    if (TORUS_OK == status) {
        status = check_order(verifier, conversation->receives, conversation->receive_count,
                             TORUS_FAULT_UNORDERED_DATA);
    }
    for (int32_t i = 0; TORUS_OK == status && i < conversation->send_count; ++i) {
        status =
            pair_data(verifier, conversation->sends[i].segment, conversation->receives[i].segment);
    }
    return status;
}

static torus_status_t match_credits(torus_verifier_t *verifier, const conversation_t *conversation)
{
    torus_status_t status = check_counts(verifier, conversation, TORUS_FAULT_UNMATCHED_CREDIT);
    if (TORUS_OK != status) {
        return status;
    }
    const torus_stream_t *wait = torus_stream_of(verifier, conversation->receives[0].segment);
    if (wait->step->segments != (uint32_t) conversation->receive_count) {
        return torus_verify_fault(verifier, TORUS_FAULT_UNMATCHED_CREDIT,
                                  "%s shares its label with another await",
                                  torus_name_step(verifier, wait->rank, wait->step).text);
    }
    for (int32_t i = 0; i < conversation->send_count; ++i) {
        torus_graph_add(&verifier->graph, torus_start_event(conversation->sends[i].segment),
                        torus_done_event(wait->first + i), TORUS_ARC_MESSAGE);
    }
    return check_order(verifier, conversation->sends, conversation->send_count,
                       TORUS_FAULT_UNORDERED_CREDIT);
}

/*
 * Whether a credit receive's waiters are credit waits of its peer, by rising label, and it counts
 * them all.
 */
static bool serves_waits(const torus_schedule_t *schedule, const torus_step_t *credit_recv)
{
    uint64_t credits = 0;
    const torus_step_t *previous = NULL;
    for (int32_t i = 0; i < credit_recv->waiters.count; ++i) {
        const torus_step_t *wait =
            &schedule->steps[schedule->waiters[credit_recv->waiters.first + i]];
        if (TORUS_CREDIT_WAIT != wait->kind || wait->peer != credit_recv->peer
            || (NULL != previous && previous->label >= wait->label)) {
            return false;
        }
        credits += wait->segments;
        previous = wait;
    }
    return credits == credit_recv->segments;
}

/* Waits already match credits. `unreceived` is by peer, and starts and ends as zeros. */
static torus_status_t check_credit_recvs(torus_verifier_t *verifier, int32_t rank,
                                         int64_t *unreceived)
{
    const torus_schedule_t *schedule = verifier->schedules[rank];
    for (int32_t i = 0; i < schedule->step_count; ++i) {
        if (TORUS_CREDIT_WAIT == schedule->steps[i].kind) {
            unreceived[schedule->steps[i].peer] += schedule->steps[i].segments;
        }
    }
    for (int32_t i = 0; i < schedule->step_count; ++i) {
        const torus_step_t *step = &schedule->steps[i];
        if (TORUS_CREDIT_RECV != step->kind) {
            continue;
        }
        if (unreceived[step->peer] != step->segments || !serves_waits(schedule, step)) {
            return torus_verify_fault(
                verifier, TORUS_FAULT_CREDIT_RECV,
                "%s must take %" PRId64 " releases and list their awaits by label",
                torus_name_step(verifier, rank, step).text, unreceived[step->peer]);
        }
        unreceived[step->peer] = 0;
    }
    for (int32_t peer = 0; peer < verifier->size; ++peer) {
        if (0 != unreceived[peer]) {
            return torus_verify_fault(verifier, TORUS_FAULT_CREDIT_RECV,
                                      "rank %" PRId32 " does not listen to %" PRId32, rank, peer);
        }
    }
    return TORUS_OK;
}

torus_status_t torus_verify_matching(torus_verifier_t *verifier)
{
    end_t *ends = torus_array_create(verifier->segment_count, sizeof(*ends));
    int64_t *unreceived = torus_array_create(verifier->size, sizeof(*unreceived));
    torus_status_t status = NULL == ends || NULL == unreceived ? TORUS_ERR_MEMORY : TORUS_OK;
    int32_t count = TORUS_OK == status ? list_ends(verifier, ends) : 0;
    for (int32_t i = 0; TORUS_OK == status && i < count;) {
        conversation_t conversation = first_conversation(&ends[i], count - i);
        status = ends[i].control ? match_credits(verifier, &conversation)
                                 : match_data(verifier, &conversation);
        i += conversation.send_count + conversation.receive_count;
    }
    for (int32_t rank = 0; TORUS_OK == status && rank < verifier->size; ++rank) {
        status = check_credit_recvs(verifier, rank, unreceived);
    }
    free(ends);
    free(unreceived);
    return status;
}
