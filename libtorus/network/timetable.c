/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "network/timetable.h"

#include <stdlib.h>

#include "algorithms/algorithms.h"
#include "base/arithmetic.h"
#include "errors.h"
#include "model/network.h"
#include "network/agreement.h"

/* All ranks list all messages only up to this many, or this many for each rank if that is more. */
#define MAX_LISTED 65536
#define MAX_LISTED_A_RANK 64

/* The shift gives every pair the turns of the largest message. It may waste this much of them. */
#define MAX_WASTE 0.1

/* Of the messages that a rank sends, or of all. */
typedef struct {
    uint64_t is_member;
    uint64_t count;
    uint64_t bytes;
    uint64_t largest;
} summary_t;

typedef struct {
    const torus_context_t *context;
    torus_timetable_t *timetable;
    summary_t all;
    torus_transfer_t *transfers;
    size_t transfer_count;
} plan_t;

int torus_timetable_member(const torus_timetable_t *timetable, int rank)
{
    const int *found = bsearch(&rank, timetable->ranks, (size_t) timetable->member_count,
                               sizeof(rank), torus_compare_ints);
    return NULL == found ? TORUS_NONE : (int) (found - timetable->ranks);
}

static summary_t summarise(const torus_parcels_t *parcels)
{
    summary_t own = {.is_member = 0 != parcels->count[TORUS_SOURCE] + parcels->count[TORUS_TARGET],
                     .count = (uint64_t) parcels->count[TORUS_SOURCE]};

    for (int i = 0; i < parcels->count[TORUS_SOURCE]; ++i) {
        own.bytes += parcels->of[TORUS_SOURCE][i].bytes;
        own.largest = TORUS_MAX(own.largest, parcels->of[TORUS_SOURCE][i].bytes);
    }
    return own;
}

static torus_code_t add_up(plan_t *plan, const summary_t *summaries)
{
    torus_timetable_t *timetable = plan->timetable;

    timetable->ranks = calloc((size_t) plan->context->size, sizeof(*timetable->ranks));
    if (NULL == timetable->ranks) {
        return TORUS_NO_MEMORY();
    }
    for (int rank = 0; rank < plan->context->size; ++rank) {
        if (summaries[rank].is_member) {
            timetable->ranks[timetable->member_count++] = rank;
        }
        plan->all.count += summaries[rank].count;
        plan->all.bytes += summaries[rank].bytes;
        plan->all.largest = TORUS_MAX(plan->all.largest, summaries[rank].largest);
    }
    return TORUS_SUCCESS;
}

/* Those that it sends come first. */
static torus_code_t list_own(plan_t *plan, const torus_parcels_t *parcels)
{
    const int self = torus_timetable_member(plan->timetable, plan->context->rank);
    const int count = parcels->count[TORUS_SOURCE] + parcels->count[TORUS_TARGET];

    plan->transfers = calloc((size_t) count + 1, sizeof(*plan->transfers));
    if (NULL == plan->transfers) {
        return TORUS_NO_MEMORY();
    }
    for (int side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        for (int i = 0; i < parcels->count[side]; ++i) {
            const int peer = torus_timetable_member(plan->timetable, parcels->of[side][i].rank);

            plan->transfers[plan->transfer_count++] =
                (torus_transfer_t){TORUS_SOURCE == side ? self : peer,
                                   TORUS_SOURCE == side ? peer : self, parcels->of[side][i].bytes};
        }
    }
    return TORUS_SUCCESS;
}

static torus_code_t list_all(plan_t *plan, int sent)
{
    void *all = NULL;
    size_t bytes = 0;
    const torus_code_t code =
        torus_gather_all(plan->context->comm, plan->transfers,
                         (size_t) sent * sizeof(torus_transfer_t), &all, &bytes);

    free(plan->transfers);
    plan->transfers = all;
    plan->transfer_count = bytes / sizeof(torus_transfer_t);
    return code;
}

static uint64_t pair_count(const plan_t *plan)
{
    const uint64_t members = (uint64_t) plan->timetable->member_count;
    return members * (members - 1);
}

static bool list_pays(const plan_t *plan)
{
    const uint64_t most = MAX_LISTED_A_RANK * (uint64_t) plan->timetable->member_count;
    const double turns = (double) pair_count(plan) * (double) plan->all.largest;

    return plan->all.count <= TORUS_MAX(most, MAX_LISTED)
           && (double) plan->all.bytes < (1 - MAX_WASTE) * turns;
}

/* Only algorithms that send each block straight to its receiver will do: it is unpacked as it
 * comes. */
static const torus_algorithm_t *choose(const plan_t *plan, torus_coll_spec_t *spec)
{
    if (list_pays(plan)) {
        return torus_algorithm_find(TORUS_ALLTOALLV, "phases");
    }
    if (plan->all.bytes != pair_count(plan) * plan->all.largest) {
        return torus_algorithm_find(TORUS_ALLTOALLV, "shift");
    }
    const torus_algorithm_t *phases = torus_algorithm_find(TORUS_ALLTOALL, "phases");
    const torus_algorithm_t *shift = torus_algorithm_find(TORUS_ALLTOALL, "shift");

    spec->pattern = TORUS_ALLTOALL;
    spec->transfers = NULL;
    spec->transfer_count = 0;
    return phases->estimate(spec) <= shift->estimate(spec) ? phases : shift;
}

/* Small segments keep the pipeline fine, and a rendezvous would wait behind the other way's data.
 */
static void keep_segments_eager(torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);

    if (torus_network_exchange_segment(&network) > torus_eager_segment(network.transport)) {
        spec->segment = torus_eager_segment(network.transport);
    }
}

static torus_status_t place_members(const plan_t *plan, torus_placement_t **placement)
{
    const torus_timetable_t *timetable = plan->timetable;
    const char **hosts = calloc((size_t) timetable->member_count, sizeof(*hosts));

    if (NULL == hosts) {
        return TORUS_ERR_MEMORY;
    }
    for (int member = 0; member < timetable->member_count; ++member) {
        hosts[member] = plan->context->hosts[timetable->ranks[member]];
    }
    const torus_status_t status =
        torus_placement_create(plan->context->tree, hosts, timetable->member_count, placement);
    free(hosts);
    return status;
}

static torus_code_t build(const plan_t *plan, size_t window)
{
    const int self = torus_timetable_member(plan->timetable, plan->context->rank);
    torus_placement_t *placement = NULL;

    if (TORUS_NONE == self) {
        return TORUS_SUCCESS;
    }
    torus_status_t status = place_members(plan, &placement);
    if (TORUS_OK == status) {
        torus_coll_spec_t spec = {.placement = placement,
                                  .pattern = TORUS_ALLTOALLV,
                                  .bytes = plan->all.largest,
                                  .transfers = plan->transfers,
                                  .transfer_count = plan->transfer_count,
                                  .element = 1,
                                  .window = window};

        const torus_algorithm_t *algorithm = choose(plan, &spec);

        keep_segments_eager(&spec);
        qsort(plan->transfers, plan->transfer_count, sizeof(*plan->transfers),
              torus_transfer_compare);
        status = torus_plan(algorithm, &spec, self, &plan->timetable->schedule);
    }
    torus_placement_free(placement);
    return TORUS_OK == status ? TORUS_SUCCESS
           : TORUS_ERR_MEMORY == status
               ? TORUS_NO_MEMORY()
               : TORUS_RAISE(TORUS_E_LIMIT, "a message has too many segments");
}

torus_code_t torus_timetable_make(const torus_context_t *context, const torus_parcels_t *parcels,
                                  size_t window, torus_timetable_t *timetable)
{
    const summary_t own = summarise(parcels);
    plan_t plan = {.context = context, .timetable = timetable};
    void *summaries = NULL;
    size_t bytes = 0;

    *timetable = (torus_timetable_t){0};
    torus_code_t code = torus_gather_all(context->comm, &own, sizeof(own), &summaries, &bytes);
    if (TORUS_SUCCESS == code) {
        code = add_up(&plan, summaries);
        code = torus_agree(context->comm, TORUS_SUCCESS == code ? list_own(&plan, parcels) : code);
    }
    if (TORUS_SUCCESS == code && list_pays(&plan)) {
        code = list_all(&plan, parcels->count[TORUS_SOURCE]);
    }
    if (TORUS_SUCCESS == code) {
        code = torus_agree(context->comm, build(&plan, window));
    }
    free(summaries);
    free(plan.transfers);
    return code;
}

void torus_timetable_free(torus_timetable_t *timetable)
{
    free(timetable->ranks);
    torus_schedule_free(timetable->schedule);
}
