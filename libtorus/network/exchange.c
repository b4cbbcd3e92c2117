/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The schedule runs on the core's executor and port. The core's runner would pack a whole block
 * before its first segment leaves and unpack it after the last, so nothing would overlap.
 */

#include "network/exchange.h"

#include "base/arithmetic.h"
#include "base/array.h"
#include "errors.h"
#include "network/agreement.h"
#include "runtime/backlog.h"
#include "select/thresholds.h"

/* The port sends credits on the tag below. */
#define DATA_TAG (TORUS_FIRST_FREE_TAG - 1)
#define MARKER_TAG (DATA_TAG - 2)

/* A program connects an exchange to run it often, so planning it may take a while. */
#define EXPECTED_RUNS 1000

typedef struct {
    torus_traffic_t sent;
    uint64_t is_member;
} rank_summary_t;

static torus_status_t pack_and_send(void *context, int32_t peer, torus_channel_t channel,
                                    const void *bytes, size_t length, void **request)
{
    torus_mpi_exchange_t *exchange = context;

    if (TORUS_DATA == channel && 0 != length && NULL != exchange->pack) {
        exchange->by_peer[peer][TORUS_SOURCE]->moved += length;
        exchange->pack(exchange->owner, exchange->by_peer[peer][TORUS_SOURCE]);
    }
    return torus_port_send(&exchange->port, peer, channel, bytes, length, request);
}

/* The executor tests a message's segments in order, so a sum tells how far it has arrived. */
static void count_arrival(void *context, int32_t peer, int tag, size_t length)
{
    const torus_mpi_exchange_t *exchange = context;

    if (DATA_TAG == tag && 0 != length) {
        exchange->by_peer[peer][TORUS_TARGET]->moved += length;
    }
}

/* An Alltoall copies the rank's own block too. Given one address twice, the executor skips it. */
static char *locate(void *context, torus_buffer_t buffer, int32_t block)
{
    static char unused;
    const torus_mpi_exchange_t *exchange = context;
    const torus_peer_message_t *message =
        exchange->by_peer[block][TORUS_INPUT == buffer ? TORUS_SOURCE : TORUS_TARGET];

    return NULL == message ? &unused : message->buffer;
}

static double now(void *context)
{
    return torus_mpi_host_ops.now(&((torus_mpi_exchange_t *) context)->host);
}

static const torus_step_ops_t step_ops = {.send = pack_and_send,
                                          .recv = torus_port_recv,
                                          .test = torus_port_test,
                                          .cancel = torus_port_cancel,
                                          .locate = locate,
                                          .now = now};

static int member_of(const torus_mpi_exchange_t *exchange, int rank)
{
    const int *found = bsearch(&rank, exchange->ranks, (size_t) exchange->member_count,
                               sizeof(rank), torus_compare_ints);
    return NULL == found ? TORUS_NONE : (int) (found - exchange->ranks);
}

static void add_traffic(torus_traffic_t *sum, torus_traffic_t part)
{
    sum->count += part.count;
    sum->bytes += part.bytes;
    sum->largest = TORUS_MAX(sum->largest, part.largest);
}

/* Finds the members and their traffic, and gives the core a team of them. */
static bool create_team(torus_mpi_exchange_t *exchange, const torus_context_t *context,
                        const rank_summary_t *summaries, torus_traffic_t *traffic)
{
    const char **hosts = calloc((size_t) context->size, sizeof(*hosts));

    exchange->host.ranks = exchange->ranks = calloc((size_t) context->size, sizeof(int));
    bool has_memory = NULL != hosts && NULL != exchange->ranks;
    for (int rank = 0; has_memory && rank < context->size; ++rank) {
        add_traffic(traffic, summaries[rank].sent);
        if (summaries[rank].is_member) {
            hosts[exchange->member_count] = context->hosts[rank];
            exchange->ranks[exchange->member_count++] = rank;
        }
    }
    if (has_memory && 0 != exchange->member_count) {
        has_memory = TORUS_OK
                     == torus_placement_create(context->tree, hosts, exchange->member_count,
                                               &exchange->placement);
        torus_team_init(&exchange->team,
                        &(torus_team_config_t){.placement = exchange->placement,
                                               .settings = &exchange->settings},
                        member_of(exchange, context->rank));
    }
    free((void *) hosts);
    return has_memory;
}

/* Lists this rank's messages for the core, those that it sends first. */
static bool list_own(torus_mpi_exchange_t *exchange, torus_coll_spec_t *spec)
{
    const int self = exchange->team.plans.rank;
    const int count = exchange->counts[TORUS_SOURCE] + exchange->counts[TORUS_TARGET];
    torus_transfer_t *transfers = torus_array_create((size_t) count, sizeof(*transfers));

    spec->transfers = transfers;
    exchange->by_peer =
        torus_array_create((size_t) exchange->member_count, sizeof(*exchange->by_peer));
    if (NULL == transfers || NULL == exchange->by_peer) {
        return false;
    }
    for (int side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        for (int i = 0; i < exchange->counts[side]; ++i) {
            torus_peer_message_t *message = &exchange->messages[side][i];
            const int peer = member_of(exchange, message->rank);

            exchange->by_peer[peer][side] = message;
            transfers[spec->transfer_count++] =
                TORUS_SOURCE == side ? (torus_transfer_t){self, peer, message->bytes}
                                     : (torus_transfer_t){peer, self, message->bytes};
        }
    }
    return true;
}

/* Collective: replaces that list with all ranks' messages. */
static torus_code_t list_all(const torus_mpi_exchange_t *exchange, torus_coll_spec_t *spec)
{
    void *own = (void *) spec->transfers;
    void *all = NULL;
    size_t count = 0;
    const torus_code_t code =
        torus_allgather(exchange->host.comm, own, (size_t) exchange->counts[TORUS_SOURCE],
                        sizeof(torus_transfer_t), &all, &count);

    free(own);
    spec->transfers = all;
    spec->transfer_count = count;
    return code;
}

/* NULL if memory ran out. */
static const torus_algorithm_t *look_up(torus_table_t *table, torus_collective_t collective,
                                        unsigned variant, size_t bytes)
{
    bool is_new = false;
    torus_row_t *row =
        torus_table_row(table, collective, TORUS_VARIANT_INTERNAL | variant, &is_new);
    torus_action_t action;

    return NULL != row && torus_table_action(table, row, bytes, &action) ? action.recipe.algorithm
                                                                         : NULL;
}

/*
 * Equal messages between all pairs are an Alltoall. The table's choice for it serves only if it
 * keeps to the window, and sends each block straight to its receiver, which unpacks it as it comes.
 */
static const torus_algorithm_t *choose(torus_table_t *table, torus_coll_spec_t *spec, bool is_equal,
                                       bool is_listed)
{
    const torus_algorithm_t *equal =
        is_equal ? look_up(table, TORUS_COLL_alltoall, 0, spec->bytes) : NULL;

    if (is_equal && (NULL == equal || (equal->is_paced && NULL == equal->scratch))) {
        *spec = torus_table_spec(table, TORUS_ALLTOALL, spec->bytes);
        return equal;
    }
    return look_up(table, TORUS_COLL_alltoallv, is_listed ? TORUS_VARIANT_LISTED : 0, spec->bytes);
}

static torus_status_t open_port(torus_mpi_exchange_t *exchange)
{
    exchange->comm = (torus_comm_t){
        .team = &exchange->team, .host = &torus_mpi_host_ops, .context = &exchange->host};
    torus_notices_init(&exchange->notices, &exchange->comm, &exchange->arena);
    /* A rank that only sends, as in a pool, could otherwise run ahead without bound. */
    exchange->port =
        (torus_port_t){.notices = &exchange->notices,
                       .tag = DATA_TAG,
                       .senders = exchange->member_count,
                       .backlog = torus_backlog_create(exchange->member_count, MARKER_TAG)};
    exchange->run = torus_run_create(exchange->schedule);
    return NULL != exchange->run && NULL != exchange->port.backlog ? TORUS_OK : TORUS_ERR_MEMORY;
}

static torus_code_t build(torus_mpi_exchange_t *exchange, torus_coll_spec_t spec,
                          const torus_traffic_t *traffic, bool is_listed)
{
    const uint64_t members = (uint64_t) exchange->member_count;

    qsort((void *) spec.transfers, spec.transfer_count, sizeof(*spec.transfers),
          torus_transfer_compare);
    const torus_algorithm_t *algorithm =
        choose(&exchange->team.table, &spec,
               traffic->bytes == members * (members - 1) * traffic->largest, is_listed);
    torus_status_t status = NULL == algorithm ? TORUS_ERR_MEMORY : TORUS_OK;
    const torus_network_t network = torus_network_of(&spec);

    /* A longer segment would wait for a reply, which queues behind the data going the other way. */
    if (torus_network_exchange_segment(&network) > torus_eager_segment(spec.transport)) {
        spec.segment = torus_eager_segment(spec.transport);
    }
    if (TORUS_OK == status) {
        status = torus_plan(algorithm, &spec, exchange->team.plans.rank, &exchange->schedule);
    }
    status = TORUS_OK == status ? open_port(exchange) : status;
    return TORUS_OK == status ? TORUS_SUCCESS
           : TORUS_ERR_MEMORY == status
               ? TORUS_NO_MEMORY()
               : TORUS_RAISE(TORUS_E_LIMIT, "a message has too many segments");
}

static torus_code_t plan(torus_mpi_exchange_t *exchange, const torus_traffic_t *traffic)
{
    MPI_Comm comm = exchange->host.comm;
    torus_coll_spec_t spec =
        torus_table_spec(&exchange->team.table, TORUS_ALLTOALLV, traffic->largest);
    const bool is_listed = torus_listing_pays(&spec, traffic, EXPECTED_RUNS);
    torus_code_t code = torus_agree_on_memory(comm, list_own(exchange, &spec));

    if (TORUS_SUCCESS == code && is_listed) {
        code = list_all(exchange, &spec);
    }
    if (TORUS_SUCCESS == code && TORUS_NONE != exchange->team.plans.rank) {
        code = build(exchange, spec, traffic, is_listed);
    }
    free((void *) spec.transfers);
    return code;
}

torus_code_t torus_mpi_exchange_connect(torus_mpi_exchange_t *exchange,
                                        const torus_context_t *context, size_t window)
{
    rank_summary_t own = {.is_member =
                              0 != exchange->counts[TORUS_SOURCE] + exchange->counts[TORUS_TARGET]};
    torus_traffic_t traffic = {0};
    void *summaries = NULL;
    size_t count = 0;

    for (int i = 0; i < exchange->counts[TORUS_SOURCE]; ++i) {
        const size_t bytes = exchange->messages[TORUS_SOURCE][i].bytes;
        add_traffic(&own.sent, (torus_traffic_t){1, bytes, bytes});
    }
    exchange->settings = torus_default_settings();
    exchange->settings.window = window;
    exchange->host =
        (torus_mpi_host_t){.comm = MPI_COMM_NULL, .on_receive = count_arrival, .owner = exchange};
    torus_code_t code = torus_allgather(context->comm, &own, 1, sizeof(own), &summaries, &count);
    if (TORUS_SUCCESS == code) {
        code = torus_check_mpi(MPI_Comm_dup(context->comm, &exchange->host.comm));
    }
    if (TORUS_SUCCESS == code && !create_team(exchange, context, summaries, &traffic)) {
        code = TORUS_NO_MEMORY();
    }
    free(summaries);
    code = torus_agree(context->comm, code);
    return TORUS_SUCCESS == code && 0 != traffic.count
               ? torus_agree(context->comm, plan(exchange, &traffic))
               : code;
}

/* Returns whether MPI can still be called. If not, the run ends with an error. */
static bool check_mpi_is_alive(torus_mpi_exchange_t *exchange)
{
    if (torus_mpi_has_ended()) {
        exchange->host.error = MPI_ERR_OTHER;
        exchange->is_running = false;
    }
    return exchange->is_running;
}

/* A run also waits for the backlog's markers, since nothing would move them after it. */
static void advance_run(torus_mpi_exchange_t *exchange)
{
    torus_mpi_host_t *host = &exchange->host;

    torus_notices_check(&exchange->notices,
                        MPI_SUCCESS == host->error ? TORUS_OK : TORUS_ERR_TRANSPORT);
    const bool has_finished = torus_run_advance(exchange->run);
    if (TORUS_OK != torus_run_status(exchange->run) && MPI_SUCCESS == host->error) {
        host->error =
            TORUS_ERR_MEMORY == torus_run_status(exchange->run) ? MPI_ERR_NO_MEM : MPI_ERR_INTERN;
    }
    exchange->is_running = !has_finished || (0 != host->detached && MPI_SUCCESS == host->error);
}

void torus_mpi_exchange_start(torus_mpi_exchange_t *exchange)
{
    for (int side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        for (int i = 0; i < exchange->counts[side]; ++i) {
            exchange->messages[side][i].moved = 0;
        }
    }
    exchange->is_running = NULL != exchange->run && MPI_SUCCESS == exchange->host.error;
    if (exchange->is_running && check_mpi_is_alive(exchange)) {
        torus_run_start(exchange->run, &step_ops, exchange);
        advance_run(exchange);
    }
}

bool torus_mpi_exchange_advance(torus_mpi_exchange_t *exchange)
{
    if (!exchange->is_running || !check_mpi_is_alive(exchange)) {
        return false;
    }
    const bool has_moved = torus_mpi_host_test_all(&exchange->host);

    /* Even if nothing has ended, a metered send may have become due. */
    advance_run(exchange);
    return has_moved;
}

void torus_mpi_exchange_clear(torus_mpi_exchange_t *exchange)
{
    if (NULL != exchange->host.owner) {
        torus_free_comm(&exchange->host.comm);
    }
    torus_mpi_host_clear(&exchange->host);
    torus_run_free(exchange->run);
    torus_schedule_free(exchange->schedule);
    torus_arena_free(&exchange->arena);
    torus_backlog_free(exchange->port.backlog);
    torus_team_clear(&exchange->team);
    torus_placement_free(exchange->placement);
    free(exchange->ranks);
    free((void *) exchange->by_peer);
    free(exchange->messages[TORUS_SOURCE]);
    free(exchange->messages[TORUS_TARGET]);
}
