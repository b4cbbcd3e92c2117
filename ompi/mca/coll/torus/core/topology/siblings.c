/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topology/siblings.h"

#include "base/arithmetic.h"

/*
 * The other ranks of a host may only be waiting for their leader. So they lower a rate by at most
 * this factor, lest a lone caller choose its algorithms for a far slower network. Buffers, on which
 * losses depend, are divided further, down to the few packets that keep a link busy.
 */
#define MAX_RATE_SHARES_IN_A_HOST 4
#define MIN_BUFFER_SHARE ((size_t) 8 * 1024)

int32_t torus_sibling_count(int32_t size, int32_t job_size)
{
    return (int32_t) ((2 * (int64_t) job_size + size - 1) / (2 * (int64_t) size)) - 1;
}

/* The groups like this one that it takes to cover a range of the job's. */
static int32_t groups_in(torus_range_t all, torus_range_t own)
{
    return (all.count + own.count - 1) / own.count;
}

static void share(torus_node_t *node, const torus_node_t *in_job, int32_t most)
{
    const int32_t groups = TORUS_MIN(groups_in(in_job->ranks, node->ranks), most);
    const int32_t rate_shares =
        TORUS_MIN(groups, MAX_RATE_SHARES_IN_A_HOST * groups_in(in_job->hosts, node->hosts));

    node->siblings = rate_shares - 1;
    node->rate /= rate_shares;
    for (int direction = TORUS_UP; direction <= TORUS_DOWN && groups > 1; ++direction) {
        const size_t buffer = node->buffer[direction];
        const size_t least = TORUS_MIN(buffer / (size_t) rate_shares, MIN_BUFFER_SHARE);

        node->buffer[direction] = TORUS_MAX(buffer / (size_t) groups, least);
        node->queues[direction] |= in_job->queues[direction];
    }
}

void torus_share_links(torus_placement_t *part, const torus_placement_t *job,
                       const int32_t *job_ranks)
{
    const int32_t most = 1 + torus_sibling_count(part->size, job->size);

    /* Each cable is reached from the first host beneath it. */
    for (int32_t host = 0; part->host_count > 1 && host < part->host_count; ++host) {
        int32_t node = part->host_node[host];
        const int32_t rank = part->rank_at[part->nodes[node].ranks.first];
        int32_t in_job = job->host_node[torus_host_of(job, job_ranks[rank])];

        while (0 != node && 0 != in_job && host == part->nodes[node].hosts.first) {
            share(&part->nodes[node], &job->nodes[in_job], most);
            node = part->nodes[node].parent;
            in_job = job->nodes[in_job].parent;
        }
    }
    torus_placement_count_identical(part);
}

int32_t torus_max_siblings(const torus_placement_t *placement)
{
    int32_t most = 0;

    for (int32_t i = 0; i < placement->node_count; ++i) {
        most = placement->nodes[i].siblings > most ? placement->nodes[i].siblings : most;
    }
    return most;
}
