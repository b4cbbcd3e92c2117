/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_call.h"

#include "coll_torus_multicast_group.h"

#include <errno.h>
#include <sys/random.h>

#include "opal/mca/base/mca_base_var.h"
#include "opal/runtime/opal_progress.h"

#include "coll_torus_policy.h"
#include "coll_torus_report.h"
#include "coll_torus_transport.h"
#include "multicast/relay.h"
#include "schedule/builder.h"
#include "schedule/clock.h"

/* Each takes a socket here, and a place in the tables of every switch and network card. */
#define MOST_GROUPS 32

/* Switches take a while to learn of a group. Each probe waits twice as long as the one before. */
#define MOST_PROBES 7

/* Once they have all failed, so that a blocked host does not stall every new communicator. */
#define FEW_PROBES 2

/* A review costs an Allreduce, so there is one for this many times its cost in transfers. */
#define REVIEW_RARITY 100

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

static torus_multicast_t *multicast_of(const torus_call_t *call)
{
    return &call->module->team->multicast;
}

void torus_multicast_transfer(torus_call_t *call, void *bytes, size_t length)
{
    const torus_task_t *task = &call->job.task;
    const int rank = ompi_comm_rank(call->module->comm);
    torus_relay_t relay = {.group = &multicast_of(call)->group,
                           .role = torus_role_of(task->placement, task->root, rank),
                           .transport = &torus_pml_transport,
                           .context = &call->main};

    torus_relay_start(&relay, bytes, length, torus_seconds_now());
    while (!torus_relay_advance(&relay, torus_seconds_now())) {
        opal_progress();
    }
    if (TORUS_OK != relay.status) {
        torus_lane_fail(&call->main,
                        TORUS_ERR_MEMORY == relay.status ? MPI_ERR_NO_MEM : MPI_ERR_TRUNCATE);
    }
}

static vote_t vote_of(const torus_call_t *call, int cause)
{
    return (vote_t){.identity = UINT64_MAX,
                    .key = {UINT64_MAX, UINT64_MAX},
                    .capacity = {SIZE_MAX, SIZE_MAX},
                    .probes = was_deaf ? FEW_PROBES : MOST_PROBES,
                    .objector = 0 == cause ? NO_OBJECTOR : ompi_comm_rank(call->module->comm),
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
static bool put_to_vote(torus_call_t *call, vote_t own, vote_t *all)
{
    return torus_call_agree(call, &own, all, sizeof(own), merge_votes)
           && NO_OBJECTOR == all->objector;
}

/* When it starts, the TCP BTL replaces the subnets in its lists by interfaces' names. */
static bool read_tcp_list(const char *name, const char **list)
{
    const int variable = mca_base_var_find("opal", "btl", "tcp", name);
    const char *const *value = NULL;

    if (variable < 0 || OPAL_SUCCESS != mca_base_var_get_value(variable, &value, NULL, NULL)
        || NULL == value) {
        return false;
    }
    *list = *value;
    return true;
}

/* Returns 0, or the cause of an objection. */
static int open_socket(torus_multicast_t *multicast, torus_capacity_t *capacity)
{
    const char *include = NULL;
    const char *exclude = NULL;

    if (!read_tcp_list("if_include", &include) || !read_tcp_list("if_exclude", &exclude)) {
        return ENODEV;
    }
    if (++live_groups > MOST_GROUPS) {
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

void torus_multicast_leave(torus_multicast_t *multicast)
{
    if (NULL != multicast->socket) {
        torus_socket_close(multicast->socket);
        multicast->socket = NULL;
        --live_groups;
    }
    multicast->state = TORUS_MULTICAST_GIVEN_UP;
}

static vote_t make_offer(torus_call_t *call)
{
    const torus_placement_t *placement = call->job.task.placement;
    const int rank = ompi_comm_rank(call->module->comm);
    vote_t offer = vote_of(call, 0);

    if (0 == rank
        && (0 != getentropy(&offer.identity, sizeof(offer.identity))
            || 0 != getentropy(&offer.key, sizeof(offer.key)))) {
        return vote_of(call, errno);
    }
    const bool leads = rank == torus_leader(placement, torus_host_of(placement, rank));
    const int cause = leads ? open_socket(multicast_of(call), &offer.capacity) : 0;

    return 0 == cause ? offer : vote_of(call, cause);
}

/* Whether a datagram of full size gets from the root's host to every other. */
static bool reaches_all(torus_call_t *call, vote_t *all)
{
    torus_group_t *group = &multicast_of(call)->group;
    const double patience = group->terms.patience;
    const uint64_t probes = all->probes;
    void *probe = calloc(1, group->terms.chunk);
    bool reached = false;

    if (NULL == probe) {
        torus_lane_fail(&call->main, MPI_ERR_NO_MEM);
    }
    for (uint64_t i = 0; i < probes && !reached && MPI_SUCCESS == call->error; ++i) {
        torus_multicast_transfer(call, probe, group->terms.chunk);
        const bool is_deaf = 0 != group->heard.chunks && group->heard.lost == group->heard.chunks;

        reached = put_to_vote(call, vote_of(call, is_deaf ? NOT_REACHED : 0), all);
        group->terms.patience *= 2;
    }
    if (0 != group->heard.chunks) {
        was_deaf = group->heard.lost == group->heard.chunks;
    }
    group->terms.patience = patience;
    group->heard = (torus_tally_t){0};
    free(probe);
    return reached;
}

static bool join(torus_call_t *call, vote_t *all)
{
    torus_multicast_t *multicast = multicast_of(call);

    if (!put_to_vote(call, make_offer(call), all)) {
        return false;
    }
    const torus_terms_t terms = torus_terms_of(&call->job.task, all->capacity);

    multicast->state = TORUS_MULTICAST_JOINED;
    multicast->capacity = all->capacity;
    multicast->group = (torus_group_t){.medium = &torus_socket_medium,
                                       .context = multicast->socket,
                                       .identity = all->identity,
                                       .key = all->key,
                                       .terms = terms,
                                       .window = terms.first_window};
    multicast->review_period =
        REVIEW_RARITY * torus_policy_estimate(call->module, TORUS_ALLREDUCE, sizeof(vote_t));

    const bool joined =
        NULL == multicast->socket || torus_socket_join(multicast->socket, all->identity);
    return put_to_vote(call, vote_of(call, joined ? 0 : errno), all) && reaches_all(call, all);
}

/* A host objects if it has had to ask for most of the data since the last review. */
static bool passes_review(torus_call_t *call, vote_t *all)
{
    torus_multicast_t *multicast = multicast_of(call);
    const torus_tally_t heard = multicast->group.heard;
    const bool is_deaf = heard.chunks >= MOST_PROBES && heard.lost > heard.chunks / 2;

    multicast->unreviewed = 0;
    if (heard.chunks >= MOST_PROBES) {
        multicast->group.heard = (torus_tally_t){0};
    }
    return put_to_vote(call, vote_of(call, is_deaf ? NOT_REACHED : 0), all);
}

static void say_outcome(const torus_call_t *call, const vote_t *all)
{
    const unsigned number = torus_comm_number(call->module->comm);

    if (torus_parameters.verbose <= 0 || 0 != ompi_comm_rank(call->module->comm)
        || MPI_SUCCESS != call->error) {
        return;
    }
    if (NO_OBJECTOR == all->objector) {
        torus_say("communicator %u: joined a multicast group, with an MTU of %zu", number,
                  multicast_of(call)->capacity.mtu);
    } else if (TOO_MANY_GROUPS == all->cause) {
        torus_say("communicator %u: no multicast: rank %d is in %d groups already", number,
                  all->objector, MOST_GROUPS);
    } else if (NOT_REACHED == all->cause) {
        torus_say("communicator %u: no multicast: datagrams do not reach rank %d", number,
                  all->objector);
    } else {
        torus_say("communicator %u: no multicast: rank %d cannot join on TCP's interface: %s",
                  number, all->objector, strerror(all->cause));
    }
}

bool torus_multicast_prepare(torus_call_t *call, double seconds)
{
    torus_multicast_t *multicast = multicast_of(call);
    const bool is_first = TORUS_MULTICAST_UNTRIED == multicast->state;
    vote_t all = vote_of(call, 0);
    bool works = true;

    if (is_first) {
        works = join(call, &all);
    } else if (multicast->unreviewed > multicast->review_period) {
        works = passes_review(call, &all);
    }
    if (is_first || !works) {
        say_outcome(call, &all);
    }
    if (!works) {
        torus_multicast_leave(multicast);
    }
    multicast->unreviewed += seconds;
    return works;
}
