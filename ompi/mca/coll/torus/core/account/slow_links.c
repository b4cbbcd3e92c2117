/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "account/slow_links.h"

#include "base/arithmetic.h"
#include "schedule/builder.h"

/* Two flows that are hashed onto one cable get half, and that is no fault. */
#define SLOW 0.42
/* The bar for a switch whose lone flow was slow. Hashing can make a quarter look like a half. */
#define SLOW_AGAIN 0.6

typedef struct {
    int32_t depth; /* 0 for the hosts */
    bool is_lone;  /* one flow goes along each edge */
    bool is_reversed;
    int32_t least_hosts;
    int32_t members;
    int32_t step;
} ring_t;

static bool is_member(const torus_placement_t *job, ring_t ring, int32_t number)
{
    const torus_node_t *node = &job->nodes[number];

    return 0 == ring.depth ? node->is_host
                           : !node->is_host && ring.depth == node->depth
                                 && node->hosts.count >= ring.least_hosts;
}

/* A switch with few of the job's hosts would hold back both of its neighbours' edges. */
static ring_t ring_of(const torus_placement_t *job, int round, int try)
{
    ring_t ring = {.depth = (round + 1) / 2, .is_lone = round % 2};
    int32_t most = 0;

    for (int32_t node = 0; node < job->node_count; ++node) {
        most = is_member(job, ring, node) ? TORUS_MAX(most, job->nodes[node].hosts.count) : most;
    }
    ring.least_hosts = (most + 2) / 3;
    for (int32_t node = 0; node < job->node_count; ++node) {
        ring.members += is_member(job, ring, node);
    }
    ring.step = ring.members > 3 ? 1 + try % 2 : 1;
    /* A lone flow must not blame a switch for a slow link below it, so the tries take two hosts. */
    ring.is_reversed = ring.is_lone && try % 2;
    /* It would only repeat the next round, or could name nothing. */
    ring.depth = ring.is_lone && (most < 2 || ring.members < 3) ? TORUS_NONE : ring.depth;
    return ring;
}

/* Whom a node sends to. That is the node itself if it is no member, or the only one. */
static int32_t next_of(const torus_placement_t *job, ring_t ring, int32_t node)
{
    for (int32_t left = is_member(job, ring, node) ? ring.step : 0; 0 != left;) {
        node = node + 1 == job->node_count ? 0 : node + 1;
        left -= is_member(job, ring, node);
    }
    return node;
}

static int32_t flows_between(const torus_placement_t *job, ring_t ring, int32_t from, int32_t to)
{
    const int32_t most = TORUS_MIN(job->nodes[from].hosts.count, job->nodes[to].hosts.count);

    return from == to ? 0 : ring.is_lone ? 1 : most;
}

/* The host at a node's end of one of those flows. */
static int32_t end_of(const torus_placement_t *job, ring_t ring, int32_t node, int32_t flow)
{
    const torus_range_t hosts = job->nodes[node].hosts;

    return hosts.first + (ring.is_reversed ? hosts.count - 1 - flow : flow);
}

bool torus_link_round_targets(const torus_placement_t *job, int round, int try, int32_t *targets)
{
    const ring_t ring = ring_of(job, round, try);
    bool has_any = false;

    for (int32_t host = 0; host < job->host_count; ++host) {
        targets[host] = TORUS_NONE;
    }
    for (int32_t node = 0; node < job->node_count; ++node) {
        const int32_t next = next_of(job, ring, node);

        for (int32_t i = 0; i < flows_between(job, ring, node, next); ++i) {
            targets[end_of(job, ring, node, i)] = end_of(job, ring, next, i);
            has_any = true;
        }
    }
    return has_any;
}

/* What the file or the cards lead one to expect of an edge, in any unit. */
static double expected_of(const torus_placement_t *job, ring_t ring, int32_t from, int32_t to)
{
    int32_t links[TORUS_MAX_ROUTE];
    const int32_t hops = torus_route(job, torus_leader(job, end_of(job, ring, from, 0)),
                                     torus_leader(job, end_of(job, ring, to, 0)), links);
    double least = 0;

    for (int32_t i = 0; i < hops; ++i) {
        const torus_node_t *node = torus_link_node(job, links[i]);
        const int32_t flows = flows_between(job, ring, from, to);
        const double rate = node->is_host
                                ? node->rate / node->cables * flows
                                : node->rate / node->cables * TORUS_MIN(flows, node->cables);

        if (job->has_rates || (job->has_cards && 0 == ring.depth && node->is_host)) {
            least = 0 == least ? rate : TORUS_MIN(least, rate);
        }
    }
    return 0 == least ? 1 : least;
}

/* What the hosts at the ends of an edge could send, by round 0. */
static double ceiling_of(const torus_placement_t *job, ring_t ring, int32_t from, int32_t to,
                         const torus_link_finding_t *findings)
{
    double sum = 0;

    for (int32_t i = 0; i < flows_between(job, ring, from, to); ++i) {
        sum += TORUS_MIN(findings[job->host_node[end_of(job, ring, from, i)]].rate,
                         findings[job->host_node[end_of(job, ring, to, i)]].rate);
    }
    return sum;
}

/* The score that half of the members reach, by bisection, since a sorted copy would need memory. */
static double median_score(const torus_placement_t *job, ring_t ring,
                           const torus_link_finding_t *findings)
{
    double low = 0;
    double high = 0;

    for (int32_t node = 0; node < job->node_count; ++node) {
        high = is_member(job, ring, node) ? TORUS_MAX(high, findings[node].score) : high;
    }
    for (int step = 0; step < 16; ++step) {
        const double middle = (low + high) / 2;
        int32_t reaching = 0;

        for (int32_t node = 0; node < job->node_count; ++node) {
            reaching += is_member(job, ring, node) && findings[node].score >= middle;
        }
        *(2 * reaching >= ring.members ? &low : &high) = middle;
    }
    return low;
}

static void take_edge(const torus_placement_t *job, ring_t ring, int32_t from, int32_t to,
                      const double *rates, torus_link_finding_t *findings)
{
    torus_link_finding_t *const ends[] = {&findings[from], &findings[to]};
    const double ceiling = ceiling_of(job, ring, from, to, findings);
    const double expected = expected_of(job, ring, from, to);
    double rate = 0;

    for (int32_t i = 0; i < flows_between(job, ring, from, to); ++i) {
        rate += rates[end_of(job, ring, from, i)];
    }
    for (int end = 0; end < 2; ++end) {
        ends[end]->rate = TORUS_MAX(ends[end]->rate, rate);
        ends[end]->score = TORUS_MAX(ends[end]->score, rate / expected);
        ends[end]->ceiling = TORUS_MAX(ends[end]->ceiling, ceiling);
    }
}

bool torus_link_round_judge(const torus_placement_t *job, int round, int try, const double *rates,
                            torus_link_finding_t *findings)
{
    const ring_t ring = ring_of(job, round, try);
    bool has_slow = false;

    for (int32_t node = 0; 0 == try && node < job->node_count; ++node) {
        if (is_member(job, ring, node)) {
            findings[node] = (torus_link_finding_t){.was_slow = findings[node].is_slow};
        }
    }
    for (int32_t node = 0; node < job->node_count; ++node) {
        if (node != next_of(job, ring, node)) {
            take_edge(job, ring, node, next_of(job, ring, node), rates, findings);
        }
    }
    const double median = median_score(job, ring, findings);

    for (int32_t node = 0; node < job->node_count; ++node) {
        torus_link_finding_t *finding = &findings[node];

        /* A switch with fewer or slower hosts sends less over any uplink. */
        if (is_member(job, ring, node)) {
            const double bar = finding->was_slow ? SLOW_AGAIN : SLOW;

            finding->is_slow = finding->score < bar * median
                               && (0 == round || finding->rate < bar * finding->ceiling);
            has_slow |= finding->is_slow;
        }
    }
    return has_slow;
}
