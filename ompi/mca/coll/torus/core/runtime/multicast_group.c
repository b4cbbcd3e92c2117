/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/multicast_group.h"

#include <errno.h>
#include <stdio.h>
#include <sys/random.h>

#include "algorithms/multicast/relay.h"
#include "algorithms/multicast/socket.h"
#include "schedule/builder.h"

/* Each takes a socket here, and a place in the tables of every switch and network card. */
#define MAX_GROUPS 32

/* Switches take a while to learn of a group. Each probe waits twice as long as the one before. */
#define MAX_PROBES 7

/* Once they have all failed, so that a blocked host does not stall every new communicator. */
#define FEW_PROBES 2

/* A review costs an Allreduce, so there is one for this many times its cost in transfers. */
#define REVIEW_RARITY 100

typedef enum {
    UNTRIED,
    JOINED,
    GIVEN_UP
} state_t;

/* But for the socket and what `group` counts, it is the same on all ranks. */
typedef struct torus_multicast {
    state_t state;
    torus_capacity_t capacity;
    torus_socket_t *socket; /* on each host's leader */
    torus_group_t group;
    double review_period; /* estimated seconds of transfers */
    double unreviewed;
} torus_multicast_t;

/* What the ranks agree on. Merging keeps the least of each. */
typedef struct {
    uint64_t identity;
    torus_siphash_key_t key; /* like the identity, rank 0 draws it and the others offer all ones */
    torus_capacity_t capacity;
    uint64_t probes;
    int32_t objector; /* a rank that cannot go on */
    int32_t cause;    /* its errno, or one of the following */
} vote_t;

enum {
    TOO_MANY_GROUPS = -1,
    NOT_REACHED = -2
};

#define NO_OBJECTOR INT32_MAX

static atomic_int live_groups;

/* Whether this process missed the latest probe that it listened for. */
static atomic_bool was_deaf;

static torus_multicast_t *multicast_of(const torus_operation_t *operation)
{
    return operation->comm->multicast;
}

static void idle(torus_operation_t *operation)
{
    torus_operation_tend_notices(operation);
    operation->comm->host->progress(operation->comm->context);
}

void torus_multicast_transfer(torus_operation_t *operation, void *bytes, size_t length)
{
    static const torus_step_ops_t transport = {.send = torus_port_send,
                                               .recv = torus_port_recv,
                                               .test = torus_port_test,
                                               .cancel = torus_port_cancel};
    const torus_comm_t *comm = operation->comm;
    torus_port_t *port = &operation->main.port;
    torus_relay_t relay = {
        .group = &multicast_of(operation)->group,
        .role = torus_role_of(torus_comm_placement(comm), operation->root, torus_comm_rank(comm)),
        .transport = &transport,
        .context = port};

    *port = (torus_port_t){.notices = port->notices,
                           .tag = operation->tag - TORUS_TAG_MAIN,
                           .handover = port->handover,
                           .spare = port->spare};
    torus_relay_start(&relay, bytes, length, comm->host->now(comm->context));
    while (!torus_relay_advance(&relay, comm->host->now(comm->context))) {
        torus_operation_check(operation, relay.status);
        idle(operation);
    }
    torus_operation_check(operation, relay.status);
}

static vote_t vote_of(const torus_operation_t *operation, int cause)
{
    return (vote_t){.identity = UINT64_MAX,
                    .key = {UINT64_MAX, UINT64_MAX},
                    .capacity = {SIZE_MAX, SIZE_MAX},
                    .probes = was_deaf ? FEW_PROBES : MAX_PROBES,
                    .objector = 0 == cause ? NO_OBJECTOR : torus_comm_rank(operation->comm),
                    .cause = cause};
}

static void merge_votes(const void *source, void *target)
{
    const vote_t *from = source;
    vote_t *to = target;

    to->identity = TORUS_MIN(to->identity, from->identity);
    to->key.k0 = TORUS_MIN(to->key.k0, from->key.k0);
    to->key.k1 = TORUS_MIN(to->key.k1, from->key.k1);
    to->probes = TORUS_MIN(to->probes, from->probes);
    to->capacity.mtu = TORUS_MIN(to->capacity.mtu, from->capacity.mtu);
    to->capacity.socket_buffer =
        TORUS_MIN(to->capacity.socket_buffer, from->capacity.socket_buffer);
    if (from->objector < to->objector) {
        to->objector = from->objector;
        to->cause = from->cause;
    }
}

/* Returns whether nobody objects. */
static bool put_to_vote(torus_operation_t *operation, vote_t own, vote_t *all)
{
    torus_operation_agree(operation, &own, all, sizeof(own), merge_votes, NULL);
    while (!torus_runner_advance(&operation->main)) {
        idle(operation);
    }
    return torus_operation_check(operation, TORUS_OK) && NO_OBJECTOR == all->objector;
}

/* Returns 0, or the cause of an objection. */
static int open_socket(const torus_comm_t *comm, torus_capacity_t *capacity)
{
    torus_multicast_t *multicast = comm->multicast;
    const char *include = NULL;
    const char *exclude = NULL;

    if (NULL == comm->host->interfaces
        || !comm->host->interfaces(comm->context, &include, &exclude)) {
        return ENODEV;
    }
    if (++live_groups > MAX_GROUPS) {
        --live_groups;
        return TOO_MANY_GROUPS;
    }
    multicast->socket = torus_socket_open(include, exclude, capacity);
    if (NULL == multicast->socket) {
        --live_groups;
        return errno;
    }
    return 0;
}

static void give_up(torus_multicast_t *multicast)
{
    if (NULL != multicast->socket) {
        torus_socket_close(multicast->socket);
        multicast->socket = NULL;
        --live_groups;
    }
    multicast->state = GIVEN_UP;
}

void torus_multicast_leave(torus_comm_t *comm)
{
    if (NULL != comm->multicast) {
        give_up(comm->multicast);
        free(comm->multicast);
        comm->multicast = NULL;
    }
}

static vote_t make_offer(torus_operation_t *operation)
{
    const torus_placement_t *placement = operation->key.spec.placement;
    const int32_t rank = torus_comm_rank(operation->comm);
    vote_t offer = vote_of(operation, 0);

    if (0 == rank
        && (0 != getentropy(&offer.identity, sizeof(offer.identity))
            || 0 != getentropy(&offer.key, sizeof(offer.key)))) {
        return vote_of(operation, errno);
    }
    const bool leads = rank == torus_leader(placement, torus_host_of(placement, rank));
    const int cause = leads ? open_socket(operation->comm, &offer.capacity) : 0;

    return 0 == cause ? offer : vote_of(operation, cause);
}

/* Whether a datagram of full size gets from the root's host to every other. */
static bool reaches_all(torus_operation_t *operation, vote_t *all)
{
    torus_group_t *group = &multicast_of(operation)->group;
    const double patience = group->terms.loss_timeout;
    const uint64_t probes = all->probes;
    void *probe = calloc(1, group->terms.chunk);
    bool reached = false;

    if (NULL == probe) {
        torus_operation_check(operation, TORUS_ERR_MEMORY);
    }
    for (uint64_t i = 0; i < probes && !reached && torus_operation_check(operation, TORUS_OK);
         ++i) {
        torus_multicast_transfer(operation, probe, group->terms.chunk);
        const bool is_deaf = 0 != group->heard.chunks && group->heard.lost == group->heard.chunks;

        reached = put_to_vote(operation, vote_of(operation, is_deaf ? NOT_REACHED : 0), all);
        group->terms.loss_timeout *= 2;
    }
    if (0 != group->heard.chunks) {
        was_deaf = group->heard.lost == group->heard.chunks;
    }
    group->terms.loss_timeout = patience;
    group->heard = (torus_loss_count_t){0};
    free(probe);
    return reached;
}

static bool join(torus_operation_t *operation, vote_t *all)
{
    torus_multicast_t *multicast = multicast_of(operation);

    if (!put_to_vote(operation, make_offer(operation), all)) {
        return false;
    }
    const torus_coll_spec_t vote =
        torus_comm_spec(operation->comm, TORUS_ALLREDUCE, sizeof(vote_t));
    const torus_multicast_params_t terms =
        torus_multicast_params_of(&operation->key.spec, all->capacity);

    multicast->state = JOINED;
    multicast->capacity = all->capacity;
    multicast->group = (torus_group_t){.medium = &torus_socket_medium,
                                       .context = multicast->socket,
                                       .identity = all->identity,
                                       .key = all->key,
                                       .terms = terms,
                                       .window = terms.first_window};
    multicast->review_period = REVIEW_RARITY * torus_algorithm_choose(&vote)->estimate(&vote);

    const bool joined =
        NULL == multicast->socket || torus_socket_join(multicast->socket, all->identity);
    return put_to_vote(operation, vote_of(operation, joined ? 0 : errno), all)
           && reaches_all(operation, all);
}

/* A host objects if it has had to ask for most of the data since the last review. */
static bool passes_review(torus_operation_t *operation, vote_t *all)
{
    torus_multicast_t *multicast = multicast_of(operation);
    const torus_loss_count_t heard = multicast->group.heard;
    const bool is_deaf = heard.chunks >= MAX_PROBES && heard.lost > heard.chunks / 2;

    multicast->unreviewed = 0;
    if (heard.chunks >= MAX_PROBES) {
        multicast->group.heard = (torus_loss_count_t){0};
    }
    return put_to_vote(operation, vote_of(operation, is_deaf ? NOT_REACHED : 0), all);
}

static void log_outcome(const torus_operation_t *operation, const vote_t *all)
{
    const torus_comm_t *comm = operation->comm;
    char line[160];

    if (comm->verbosity < 1 || TORUS_OK != operation->notices.status) {
        return;
    }
    if (NO_OBJECTOR == all->objector) {
        snprintf(line, sizeof(line), "joined a multicast group, with an MTU of %zu",
                 comm->multicast->capacity.mtu);
    } else if (TOO_MANY_GROUPS == all->cause) {
        snprintf(line, sizeof(line), "no multicast: rank %d is in %d groups already", all->objector,
                 MAX_GROUPS);
    } else if (NOT_REACHED == all->cause) {
        snprintf(line, sizeof(line), "no multicast: datagrams do not reach rank %d", all->objector);
    } else {
        snprintf(line, sizeof(line), "no multicast: rank %d cannot join on TCP's interface: %s",
                 all->objector, strerror(all->cause));
    }
    comm->host->log(comm->context, line);
}

bool torus_multicast_prepare(torus_operation_t *operation)
{
    torus_comm_t *comm = operation->comm;

    if (NULL == comm->multicast
        && NULL == (comm->multicast = calloc(1, sizeof(*comm->multicast)))) {
        return torus_operation_check(operation, TORUS_ERR_MEMORY);
    }
    torus_multicast_t *multicast = comm->multicast;
    const bool is_first = UNTRIED == multicast->state;
    vote_t all = vote_of(operation, 0);
    bool works = true;

    if (GIVEN_UP == multicast->state) {
        return false;
    }
    if (is_first) {
        works = join(operation, &all);
    } else if (multicast->unreviewed > multicast->review_period) {
        works = passes_review(operation, &all);
    }
    if (is_first || !works) {
        log_outcome(operation, &all);
    }
    if (!works) {
        give_up(multicast);
        return false;
    }
    multicast->unreviewed += torus_multicast_estimate(&operation->key.spec, multicast->capacity,
                                                      comm->team->table.config.siblings);
    return true;
}
