/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "report/meter.h"

#include "coll_torus_host.h"
#include "model/loads.h"

torus_books_t *torus_books;

/* A function, so that a caller finds the thread's variable only once. */
torus_turn_t *torus_current_turn(void)
{
    static _Thread_local torus_turn_t turn;

    return &turn;
}

/* Fills in books->below with the ranks that are of this job. Returns the number of their hosts. */
static int32_t count_ranks(torus_books_t *books, ompi_communicator_t *comm, uint64_t *hash)
{
    const torus_placement_t *job = books->placement;
    int32_t hosts = 0;

    memset(books->below, 0, (size_t) job->node_count * sizeof(*books->below));
    for (int rank = 0; rank < ompi_comm_size(comm); ++rank) {
        const opal_process_name_t name = ompi_group_get_proc_name(comm->c_local_group, rank);

        *hash = torus_hash_word(*hash, name.vpid);
        if (OPAL_PROC_MY_NAME.jobid == name.jobid) {
            hosts += 0 == books->below[job->host_node[torus_host_of(job, (int32_t) name.vpid)]]++;
        }
    }
    for (int32_t node = job->node_count - 1; node > 0; --node) {
        books->below[job->nodes[node].parent] += books->below[node];
    }
    return hosts;
}

static uint32_t count_communicator(torus_books_t *books, uint64_t hash)
{
    uint64_t place = hash % TORUS_COUNTED_GROUPS;

    for (int probes = 0;
         probes < 64 && 0 != books->groups[place].count && hash != books->groups[place].hash;
         ++probes) {
        place = (place + 1) % TORUS_COUNTED_GROUPS;
    }
    books->groups[place].hash = hash;
    return books->groups[place].count++;
}

static void join_books(torus_books_t *books, torus_meter_t *meter)
{
    uint64_t hash = TORUS_HASH_START;

    OPAL_THREAD_LOCK(&books->lock);
    const int32_t hosts = count_ranks(books, meter->comm, &hash);

    meter->shape = (uint64_t) hosts << TORUS_KIND_HOSTS
                   | (uint64_t) ompi_comm_size(meter->comm) << TORUS_KIND_RANKS;
    meter->group = (int32_t) (hash >> 33);
    meter->identity = torus_hash_word(hash, count_communicator(books, hash));
    meter->link = &books->meters;
    if (NULL != (meter->next = books->meters)) {
        meter->next->link = &meter->next;
    }
    books->meters = meter;
    OPAL_THREAD_UNLOCK(&books->lock);
}

static void count_request(torus_module_t *module, torus_collective_t collective, torus_form_t form,
                          const torus_algorithm_t *algorithm, int root, size_t volume)
{
    torus_books_t *books = torus_books;
    size_t block = 0;

    if (NULL != books) {
        OPAL_THREAD_LOCK(&books->lock);
        torus_meter_enter(module, collective, form,
                          torus_meter_outcome(module, collective, form, algorithm), root, volume,
                          &block);
        OPAL_THREAD_UNLOCK(&books->lock);
    }
}

/* The turns depend on the mode alone, since another job's ranks may have no books. */
bool torus_meter_create(torus_module_t *module)
{
    if (NULL == torus_books && TORUS_MODE_ON == module->settings->mode) {
        return true;
    }
    torus_meter_t *meter = module->meter = calloc(1, sizeof(*meter));

    if (NULL == meter) {
        return false;
    }
    module->count_request = count_request;
    meter->comm = module->comm;
    meter->has_phase = MPI_COMM_WORLD == module->comm;
    meter->mode = module->settings->mode;
    if (NULL != torus_books) {
        join_books(torus_books, meter);
    }
    return true;
}

void torus_meter_close(torus_meter_t *meter)
{
    torus_books_t *books = torus_books;
    uint64_t hash = 0;

    if (NULL == meter || NULL == meter->link || NULL == books) {
        return;
    }
    OPAL_THREAD_LOCK(&books->lock);
    const int32_t hosts = count_ranks(books, meter->comm, &hash);

    torus_flows_on_links(&meter->flows, books->placement, (int32_t) OPAL_PROC_MY_NAME.vpid,
                         books->below, hosts, books->link_bytes);
    if (NULL != (*meter->link = meter->next)) {
        meter->next->link = meter->link;
    }
    meter->link = NULL;
    OPAL_THREAD_UNLOCK(&books->lock);
}

void torus_meter_agree_on_phase(torus_module_t *module)
{
    static atomic_uint phases;
    torus_meter_t *meter = module->meter;
    ompi_communicator_t *comm = meter->comm;

    meter->has_phase = true;
    if (NULL == module->limits) {
        torus_module_limits(module, &torus_ompi_host);
    }
    /* Without a team, some rank may have another mode or no plug-in, and expect no such message. */
    if (NULL == module->team) {
        return;
    }
    meter->phase = atomic_fetch_add(&phases, 1);
    *torus_current_turn() = TORUS_TURN_OF_STOCK;
    comm->c_coll->coll_bcast(&meter->phase, 1, MPI_UINT32_T, 0, comm,
                             comm->c_coll->coll_bcast_module);
}

int torus_meter_reason(torus_module_t *module, torus_collective_t collective, torus_form_t form)
{
    if (TORUS_MODE_OBSERVE == module->meter->mode) {
        return TORUS_HANDED_ON_BY_MODE;
    }
    if (NULL == module->team) {
        return 1 == torus_kind_unpack(module->meter->shape).hosts ? TORUS_HANDED_ON_ONE_HOST
                                                                  : TORUS_HANDED_ON_DECLINED;
    }
    return torus_falls_back_early(module->limits, collective, form, SIZE_MAX)
               ? TORUS_HANDED_ON_ALWAYS
               : TORUS_HANDED_ON_BY_SIZE;
}

static torus_unit_load_t unit_load_of(const torus_placement_t *placement, torus_pattern_t pattern)
{
    const torus_coll_spec_t spec = {.placement = placement,
                                    .pattern =
                                        torus_is_exchange(pattern) ? TORUS_ALLTOALL : pattern,
                                    .bytes = 1,
                                    .element = 1};
    torus_unit_load_t unit = {.seconds = torus_link_bound(&spec, NULL)};

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement); ++link) {
        const torus_node_t *node = torus_link_node(placement, link);
        double *most = node->is_host ? &unit.on_host : &unit.on_uplink;

        *most = TORUS_MAX(*most, torus_link_load(&spec, link) * (1 + node->siblings));
    }
    return unit;
}

void torus_meter_open_row(torus_module_t *module, torus_ledger_row_t *row,
                          torus_collective_t collective)
{
    row->group = module->meter->group;
    row->order = ompi_comm_rank(module->comm);
    if (NULL != module->team && 0 != torus_kind_unpack(row->kind).ranks) {
        row->unit = unit_load_of(module->team->placement, torus_pattern_of(collective));
    }
}

bool torus_has_empty_block(torus_counts_t counts, ompi_communicator_t *comm)
{
    for (int rank = 0; rank < ompi_comm_size(comm); ++rank) {
        if (rank != ompi_comm_rank(comm) && 0 == torus_count_at(counts, rank)) {
            return true;
        }
    }
    return false;
}
