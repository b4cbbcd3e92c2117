/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the sends do to the links: contention within a phase, and the bytes under way. */

#include <inttypes.h>
#include <string.h>

#include "model/network.h"
#include "verify/verifier.h"

/* Every send is also listed under the root's unused link, where the phases are counted. */
#define ALL_SENDS_LINK 0

typedef struct {
    int32_t link;
    const torus_stream_t *send;
} crossing_t;

static int compare_crossings(const void *left, const void *right)
{
    const crossing_t *a = left;
    const crossing_t *b = right;
    if (a->link != b->link) {
        return torus_compare(a->link, b->link);
    }
    int order = torus_compare(a->send->step->data->phase, b->send->step->data->phase);
    return 0 != order ? order : torus_compare(a->send - b->send, 0);
}

/* Returns their number. With NULL for `crossings`, it only counts. */
static size_t list_crossings(const torus_verifier_t *verifier, crossing_t *crossings)
{
    size_t count = 0;
    for (int32_t i = 0; i < verifier->stream_count; ++i) {
        const torus_stream_t *send = &verifier->streams[i];
        if (TORUS_SEND != send->step->kind) {
            continue;
        }
        int32_t links[1 + TORUS_MAX_ROUTE] = {ALL_SENDS_LINK};
        int32_t length =
            1 + torus_route(verifier->spec->placement, send->rank, send->step->peer, links + 1);
        for (int32_t k = 0; NULL != crossings && k < length; ++k) {
            crossings[count + k] = (crossing_t){links[k], send};
        }
        count += length;
    }
    return count;
}

static int64_t count_phases(const crossing_t *crossings, size_t count)
{
    int64_t phases = 0;
    int64_t last = TORUS_NO_PHASE;
    for (size_t i = 0; i < count; ++i) {
        phases += crossings[i].send->step->data->phase != last ? 1 : 0;
        last = crossings[i].send->step->data->phase;
    }
    return phases;
}

static const char *direction_name(int32_t link)
{
    return TORUS_UP == torus_link_direction(link) ? "up from" : "down to";
}

static torus_status_t check_phases(torus_verifier_t *verifier, const crossing_t *crossings,
                                   size_t count)
{
    for (size_t i = 1; i < count; ++i) {
        const torus_stream_t *a = crossings[i - 1].send;
        const torus_stream_t *b = crossings[i].send;
        if (TORUS_NO_PHASE != a->step->data->phase && a->step->data->phase == b->step->data->phase
            && (a->rank != b->rank || a->step->peer != b->step->peer)) {
            return torus_verify_fault(
                verifier, TORUS_FAULT_CONTENTION,
                "%s and %s both use the link %s %s in phase %" PRId64,
                torus_name_step(verifier, a->rank, a->step).text,
                torus_name_step(verifier, b->rank, b->step).text, direction_name(crossings->link),
                torus_link_node(verifier->spec->placement, crossings->link)->name,
                a->step->data->phase);
        }
    }
    return TORUS_OK;
}

/* A segment's bytes count from the start of its send to the end of its receive. */
static void weigh_send(const torus_verifier_t *verifier, const torus_stream_t *send,
                       int64_t *weights)
{
    for (uint32_t k = 0; k < send->step->segments; ++k) {
        int32_t segment = send->first + (int32_t) k;
        int64_t length = (int64_t) torus_segment_length(send->step, k);
        weights[torus_start_event(segment)] = length;
        weights[torus_done_event(verifier->segments[segment].partner)] = -length;
    }
}

static int compare_pairs(const void *left, const void *right)
{
    const torus_stream_t *a = ((const crossing_t *) left)->send;
    const torus_stream_t *b = ((const crossing_t *) right)->send;
    return a->rank != b->rank ? torus_compare(a->rank, b->rank)
                              : torus_compare(a->step->peer, b->step->peer);
}

/* Sorts the crossings by pair. */
static size_t count_pairs(crossing_t *crossings, size_t count)
{
    size_t pairs = 1;
    qsort(crossings, count, sizeof(*crossings), compare_pairs);
    for (size_t i = 1; i < count; ++i) {
        pairs += 0 != compare_pairs(&crossings[i - 1], &crossings[i]) ? 1 : 0;
    }
    return pairs;
}

/* A window always has room for an element, and for the least share, of each pair that uses it. */
static torus_status_t check_window(torus_verifier_t *verifier, crossing_t *crossings, size_t count,
                                   int64_t *weights)
{
    int32_t link = crossings->link;
    const torus_network_t network = torus_network_of(verifier->spec);
    size_t window = torus_network_window(&network, link);
    size_t element = verifier->spec->element;
    size_t minimum = count_pairs(crossings, count) * TORUS_MAX(network.min_share, element);
    size_t allowed = TORUS_MAX(minimum, window);
    memset(weights, 0, verifier->graph.event_count * sizeof(*weights));
    for (size_t i = 0; i < count; ++i) {
        size_t segment = torus_segment_length(crossings[i].send->step, 0);
        allowed = TORUS_MAX(segment, allowed);
        weigh_send(verifier, crossings[i].send, weights);
    }
    int64_t heaviest = 0;
    torus_status_t status = torus_graph_heaviest_closure(&verifier->graph, weights, &heaviest);
    size_t under_way = (size_t) heaviest;
    ++verifier->proof->paced_links;
    verifier->proof->max_in_flight = TORUS_MAX(verifier->proof->max_in_flight, under_way);
    if (TORUS_OK != status || under_way <= allowed) {
        return status;
    }
    return torus_verify_fault(
        verifier, TORUS_FAULT_WINDOW,
        "the link %s %s can have %zu bytes under way, and is allowed %zu", direction_name(link),
        torus_link_node(verifier->spec->placement, link)->name, under_way, allowed);
}

static bool is_paced(const torus_verifier_t *verifier)
{
    for (int32_t rank = 0; rank < verifier->size; ++rank) {
        if (verifier->schedules[rank]->paced) {
            return true;
        }
    }
    return false;
}

static bool can_queue(const torus_coll_spec_t *spec, crossing_t *crossings, size_t count)
{
    return torus_link_queues(spec->placement, crossings->link)
           && (count_pairs(crossings, count) > 1
               || !torus_link_keeps_up(spec, crossings->link, crossings->send->rank));
}

static torus_status_t check_link(torus_verifier_t *verifier, crossing_t *crossings, size_t count,
                                 int64_t *weights)
{
    if (ALL_SENDS_LINK == crossings->link) {
        verifier->proof->phases = count_phases(crossings, count);
        return TORUS_OK;
    }
    torus_status_t status = check_phases(verifier, crossings, count);
    if (TORUS_OK == status && is_paced(verifier) && can_queue(verifier->spec, crossings, count)) {
        status = check_window(verifier, crossings, count, weights);
    }
    return status;
}

torus_status_t torus_verify_links(torus_verifier_t *verifier)
{
    size_t count = list_crossings(verifier, NULL);
    crossing_t *crossings = torus_array_create(count, sizeof(*crossings));
    int64_t *weights = torus_array_create(verifier->graph.event_count, sizeof(*weights));
    torus_status_t status = NULL == crossings || NULL == weights ? TORUS_ERR_MEMORY : TORUS_OK;
    if (TORUS_OK == status) {
        list_crossings(verifier, crossings);
        qsort(crossings, count, sizeof(*crossings), compare_crossings);
    }
    for (size_t first = 0, end = 0; TORUS_OK == status && first < count; first = end) {
        while (end < count && crossings[end].link == crossings[first].link) {
            ++end;
        }
        status = check_link(verifier, &crossings[first], end - first, weights);
    }
    free(crossings);
    free(weights);
    return status;
}
