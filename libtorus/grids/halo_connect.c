/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Checks that a mask, a partition and the job fit each other, and plans their exchange. */

#include "grids/halo.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/hash.h"
#include "errors.h"
#include "network/agreement.h"

#define MAX_ELEMENT ((size_t) 1 << 20)

static torus_code_t check_own(const torus_context_t *context, const torus_stencil_t *stencil,
                              torus_halo_t *const *halo)
{
    if (NULL == stencil->partition || NULL == stencil->mask || NULL == halo) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "the partition, the mask or the halo is NULL");
    }
    if (5 != stencil->options.points && 9 != stencil->options.points) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "points is %d, but must be 5 or 9",
                           stencil->options.points);
    }
    if (stencil->options.element_size > MAX_ELEMENT) {
        return TORUS_RAISE(TORUS_E_LIMIT, "a cell has at most %zu bytes", MAX_ELEMENT);
    }
    return torus_partition_check(stencil->partition, &context->layout, stencil->mask);
}

static torus_code_t compare_with_rank0(MPI_Comm comm, const torus_stencil_t *stencil)
{
    static const char *const names[] = {"mask", "partition", "stencil", "element size",
                                        "sends_fixed"};
    const torus_partition_t *partition = stencil->partition;
    const uint64_t own[] = {stencil->mask->digest,
                            torus_hash_bytes(TORUS_HASH_START, partition->subdomains,
                                             (size_t) partition->size * sizeof(torus_subdomain_t)),
                            (uint64_t) stencil->options.points, stencil->options.element_size,
                            stencil->options.sends_fixed};
    uint64_t first[sizeof(own) / sizeof(*own)];
    const torus_code_t code = torus_copy_from_rank0(comm, own, first, sizeof(own));

    for (size_t i = 0; TORUS_SUCCESS == code && i < sizeof(own) / sizeof(*own); ++i) {
        if (own[i] != first[i]) {
            return TORUS_RAISE(TORUS_E_MISMATCH, "the %s differs from rank 0's", names[i]);
        }
    }
    return code;
}

/* If this rank is on that side of the hop, the rank on the other side. Otherwise TORUS_NONE. */
static int peer_of(const torus_halo_t *halo, size_t flow, torus_hop_t hop, torus_side_t side)
{
    return halo->rank == torus_hop_end(&halo->flows[flow], hop, side) ? torus_hop_end(
               &halo->flows[flow], hop, TORUS_SOURCE == side ? TORUS_TARGET : TORUS_SOURCE)
                                                                      : TORUS_NONE;
}

/* All flows to or from one peer go in one message. `bytes` has a zero for each rank. */
static bool make_messages(torus_halo_t *halo, torus_hop_t hop, torus_side_t side, size_t *bytes)
{
    torus_mpi_exchange_t *exchange = &halo->hops[hop];

    exchange->messages[side] = calloc(halo->flow_count + 1, sizeof(torus_peer_message_t));
    for (size_t i = 0; i < halo->flow_count; ++i) {
        if (TORUS_NONE != peer_of(halo, i, hop, side)) {
            bytes[peer_of(halo, i, hop, side)] += halo->flows[i].count * halo->element_size;
        }
    }
    for (int peer = 0; NULL != exchange->messages[side] && peer < halo->partition->size; ++peer) {
        if (0 == bytes[peer]) {
            continue;
        }
        char *next = malloc(bytes[peer]);
        if (NULL == next) {
            return false;
        }
        exchange->messages[side][exchange->counts[side]++] =
            (torus_peer_message_t){peer, bytes[peer], next, 0};
        bytes[peer] = 0;
        for (size_t i = 0; i < halo->flow_count; ++i) {
            if (peer == peer_of(halo, i, hop, side)) {
                halo->payloads[i].in_message[side] = next;
                halo->payloads[i].arrives_by =
                    TORUS_TARGET == side ? hop : halo->payloads[i].arrives_by;
                next += halo->flows[i].count * halo->element_size;
            }
        }
    }
    return NULL != exchange->messages[side];
}

static bool list_places(torus_halo_t *halo, const torus_stencil_t *stencil, size_t index)
{
    const int from = halo->flows[index].route[0];
    const int to = halo->flows[index].route[TORUS_HOP_DIRECT];

    if (halo->rank != from && halo->rank != to) {
        return true;
    }
    int64_t *places = halo->payloads[index].places =
        calloc(halo->flows[index].count, sizeof(*places));
    return NULL != places && 0 != torus_flow_cells(stencil, from, to, halo->rank, places);
}

static torus_code_t make_room(torus_halo_t *halo, const torus_stencil_t *stencil)
{
    const int size = stencil->partition->size;
    const size_t partition_bytes = torus_partition_bytes(size);
    size_t *bytes = calloc((size_t) size, sizeof(*bytes));

    halo->partition = malloc(partition_bytes);
    halo->payloads = calloc(halo->flow_count + 1, sizeof(*halo->payloads));
    bool has_memory = NULL != bytes && NULL != halo->partition && NULL != halo->payloads;

    if (has_memory) {
        memcpy(halo->partition, stencil->partition, partition_bytes);
    }
    for (size_t i = 0; has_memory && i < halo->flow_count; ++i) {
        has_memory = list_places(halo, stencil, i);
    }
    for (torus_hop_t hop = 0; has_memory && hop < TORUS_HOP_COUNT; ++hop) {
        has_memory = make_messages(halo, hop, TORUS_SOURCE, bytes)
                     && make_messages(halo, hop, TORUS_TARGET, bytes);
    }
    free(bytes);
    return has_memory ? TORUS_SUCCESS : TORUS_NO_MEMORY();
}

static torus_code_t split_idle_ranks(MPI_Comm comm, torus_halo_t *halo)
{
    halo->first_idle = TORUS_NONE;
    for (int rank = halo->partition->size; rank-- > 0;) {
        *(torus_halo_is_idle(halo, rank) ? &halo->first_idle : &halo->first_busy) = rank;
    }
    return torus_check_mpi(
        MPI_Comm_split(comm, torus_halo_is_idle(halo, halo->rank), halo->rank, &halo->subgroup));
}

static torus_code_t plan(torus_context_t *context, const torus_stencil_t *stencil,
                         torus_halo_t *halo)
{
    torus_code_t code = torus_agree(context->comm, compare_with_rank0(context->comm, stencil));

    halo->rank = context->rank;
    halo->element_size = stencil->options.element_size;
    if (TORUS_SUCCESS == code) {
        code = torus_flows_find(context, stencil, &halo->flows, &halo->flow_count);
    }
    if (TORUS_SUCCESS == code) {
        code = torus_agree(context->comm, make_room(halo, stencil));
    }
    if (TORUS_SUCCESS == code) {
        code = torus_agree(context->comm, split_idle_ranks(context->comm, halo));
    }
    for (int hop = 0; TORUS_SUCCESS == code && hop < TORUS_HOP_COUNT; ++hop) {
        code = torus_mpi_exchange_connect(&halo->hops[hop], context, 0);
    }
    return code;
}

torus_code_t torus_halo_connect(torus_context_t *context, const torus_partition_t *partition,
                                const torus_mask_t *mask, const torus_halo_options_t *options,
                                torus_halo_t **halo)
{
    torus_stencil_t stencil = {partition, mask,
                               NULL == options ? (torus_halo_options_t){0} : *options};

    if (NULL != halo) {
        *halo = NULL;
    }
    if (NULL == context) {
        return TORUS_NULL_ARGUMENT();
    }
    torus_halo_t *made = calloc(1, sizeof(*made));

    if (NULL != made) {
        made->subgroup = MPI_COMM_NULL;
    }
    stencil.options.points = 0 == stencil.options.points ? 5 : stencil.options.points;
    stencil.options.element_size =
        0 == stencil.options.element_size ? sizeof(double) : stencil.options.element_size;
    torus_code_t code = torus_agree(
        context->comm, NULL == made ? TORUS_NO_MEMORY() : check_own(context, &stencil, halo));
    if (TORUS_SUCCESS == code) {
        code = plan(context, &stencil, made);
    }
    if (TORUS_SUCCESS == code && NULL != halo) {
        *halo = made;
    } else {
        torus_halo_free(made);
    }
    return code;
}

void torus_halo_free(torus_halo_t *halo)
{
    if (NULL == halo) {
        return;
    }
    torus_progress_item_finish(&halo->progress);
    for (torus_mpi_exchange_t *hop = halo->hops; hop < halo->hops + TORUS_HOP_COUNT; ++hop) {
        for (int side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
            for (int i = 0; i < hop->counts[side]; ++i) {
                free(hop->messages[side][i].buffer);
            }
        }
        torus_mpi_exchange_clear(hop);
    }
    for (size_t i = 0; NULL != halo->payloads && i < halo->flow_count; ++i) {
        free(halo->payloads[i].places);
    }
    torus_free_comm(&halo->subgroup);
    free(halo->payloads);
    free(halo->flows);
    free(halo->partition);
    free(halo);
}
