/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "probe/workers.h"

#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "common/memory.h"
#include "probe/streams.h"

#define NAME_SIZE 256
#define SPEAKER_NAP 2e-3
#define IDLE_NAP 50e-3

/* A trial on slow links is stretched, within a bound, until this much has crossed them. */
#define MIN_BITS (8 * 4 * TORUS_PORT_BYTES)
#define MAX_STRETCH 20

/* An order is a heading, then the flows if there are any. The ranks share one architecture. */
typedef struct {
    double seconds; /* 0 dismisses the rank */
    int64_t flow_count;
} heading_t;

typedef struct {
    char name[NAME_SIZE];
    int rank;
} member_t;

static void receive(void *data, size_t size, int from, int tag, double nap)
{
    for (int found = 0; !found;) {
        /* In Open MPI, a probe that brings a message in does not report it yet. */
        for (int i = 0; i < 2 && !found; ++i) {
            MPI_Iprobe(from, tag, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        }
        if (!found) {
            torus_nap(nap);
        }
    }
    MPI_Recv(data, (int) size, MPI_BYTE, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void post(const void *data, size_t size, int to, int tag)
{
    MPI_Send(data, (int) size, MPI_BYTE, to, tag, MPI_COMM_WORLD);
}

static size_t size_of(const torus_flows_t *flows)
{
    return (size_t) flows->count * sizeof(*flows->items);
}

static member_t introduce(int rank)
{
    member_t member = {.rank = rank};

    gethostname(member.name, NAME_SIZE - 1);
    return member;
}

static int by_name(const void *left, const void *right)
{
    const member_t *a = left;
    const member_t *b = right;
    const int order = strcasecmp(a->name, b->name);

    return 0 == order ? a->rank - b->rank : order;
}

torus_worker_group_t torus_workers_gather(double seconds)
{
    torus_worker_group_t group = {.seconds = seconds};

    MPI_Comm_size(MPI_COMM_WORLD, &group.size);
    member_t *members = torus_allocate((size_t) group.size, sizeof(*members));
    members[0] = introduce(0);
    for (int rank = 1; rank < group.size; ++rank) {
        receive(&members[rank], sizeof(*members), rank, TORUS_TAG_NAME, SPEAKER_NAP);
    }
    qsort(members, (size_t) group.size, sizeof(*members), by_name);

    group.names = torus_allocate((size_t) group.size, sizeof(*group.names));
    group.reporting_ranks = torus_allocate((size_t) group.size, sizeof(*group.reporting_ranks));
    for (int i = 0; i < group.size; ++i) {
        const bool speaks = 0 == i || 0 != strcasecmp(members[i - 1].name, members[i].name);

        if (speaks) {
            group.names[group.host_count] = torus_need(strdup(members[i].name));
            group.reporting_ranks[group.host_count++] = members[i].rank;
        }
        if (0 != members[i].rank) {
            post(&speaks, sizeof(speaks), members[i].rank, TORUS_TAG_ORDER);
        }
    }
    free(members);
    return group;
}

/* Each host's flows, between ranks. */
static torus_flows_t *deal(const torus_worker_group_t *group, const torus_flows_t *flows)
{
    torus_flows_t *parts = torus_allocate((size_t) group->host_count, sizeof(*parts));

    for (int32_t i = 0; i < flows->count; ++i) {
        torus_probe_flow_t flow = flows->items[i];

        flow.from = group->reporting_ranks[flow.from];
        flow.to = group->reporting_ranks[flow.to];
        torus_flows_add(&parts[flows->items[i].from], flow);
        torus_flows_add(&parts[flows->items[i].to], flow);
    }
    return parts;
}

static void run_parts(const torus_worker_group_t *group, torus_flows_t *parts, double seconds)
{
    torus_flows_t *own = NULL;

    for (int32_t host = 0; host < group->host_count; ++host) {
        const heading_t heading = {seconds, parts[host].count};

        if (0 == group->reporting_ranks[host]) {
            own = &parts[host];
        } else if (parts[host].count > 0) {
            post(&heading, sizeof(heading), group->reporting_ranks[host], TORUS_TAG_ORDER);
            post(parts[host].items, size_of(&parts[host]), group->reporting_ranks[host],
                 TORUS_TAG_ORDER);
        }
    }
    if (NULL != own && own->count > 0) {
        torus_streams_run(own, 0, seconds);
    }
    for (int32_t host = 0; host < group->host_count; ++host) {
        if (own != &parts[host] && parts[host].count > 0) {
            receive(parts[host].items, size_of(&parts[host]), group->reporting_ranks[host],
                    TORUS_TAG_RESULT, SPEAKER_NAP / 2);
        }
    }
}

static void run_for(const torus_worker_group_t *group, torus_flows_t *flows, double seconds)
{
    torus_flows_t *parts = deal(group, flows);

    run_parts(group, parts, seconds);
    /* Backwards, a flow is the last that is left in both of its parts. */
    for (int32_t i = flows->count - 1; i >= 0; --i) {
        torus_probe_flow_t *flow = &flows->items[i];
        const torus_probe_flow_t *sent = &parts[flow->from].items[--parts[flow->from].count];
        const torus_probe_flow_t *received = &parts[flow->to].items[--parts[flow->to].count];

        flow->rate = received->rate;
        flow->busy = fmax(sent->busy, received->busy);
    }
    for (int32_t host = 0; host < group->host_count; ++host) {
        torus_flows_clear(&parts[host]);
    }
    free(parts);
}

static double seconds_for(const torus_worker_group_t *group, double rate)
{
    return fmin(fmax(group->seconds, MIN_BITS / rate), MAX_STRETCH * group->seconds);
}

static void run_trial(void *context, torus_flows_t *flows)
{
    const torus_worker_group_t *group = context;
    const double planned = seconds_for(group, torus_flows_demand(flows));

    run_for(group, flows, planned);
    const double needed = seconds_for(group, torus_flows_rate(flows));
    if (needed > 1.5 * planned) {
        run_for(group, flows, needed);
    }
}

torus_meter_t torus_workers_meter(torus_worker_group_t *group)
{
    return (torus_meter_t){run_trial, group};
}

void torus_workers_dismiss(torus_worker_group_t *group)
{
    const heading_t heading = {0};

    for (int rank = 1; rank < group->size; ++rank) {
        post(&heading, sizeof(heading), rank, TORUS_TAG_ORDER);
    }
    for (int32_t host = 0; host < group->host_count; ++host) {
        free(group->names[host]);
    }
    free(group->names);
    free(group->reporting_ranks);
}

void torus_workers_serve(int rank)
{
    const member_t member = introduce(rank);
    bool speaks = false;

    post(&member, sizeof(member), 0, TORUS_TAG_NAME);
    receive(&speaks, sizeof(speaks), 0, TORUS_TAG_ORDER, SPEAKER_NAP);
    for (;;) {
        heading_t heading;

        receive(&heading, sizeof(heading), 0, TORUS_TAG_ORDER, speaks ? SPEAKER_NAP : IDLE_NAP);
        if (0 == heading.seconds) {
            return;
        }
        torus_flows_t flows = {
            torus_allocate((size_t) heading.flow_count, sizeof(torus_probe_flow_t)),
            (int32_t) heading.flow_count};
        receive(flows.items, size_of(&flows), 0, TORUS_TAG_ORDER, SPEAKER_NAP / 10);
        torus_streams_run(&flows, rank, heading.seconds);
        post(flows.items, size_of(&flows), 0, TORUS_TAG_RESULT);
        torus_flows_clear(&flows);
    }
}
