/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Properties of placements on seeded trees, checked against the generator's own wiring. */

#include <stdlib.h>

#include "base/hash.h"
#include "support.h"

#define SEEDS 500
#define MAX_SWITCHES 14
#define MAX_RANKS 24
#define HOSTS_A_LEAF 4

#define REQUIRE(job, condition)                                                                    \
    ck_assert_msg(condition, "seed %d: %s is false", (job)->seed, #condition)

/* Switch switch_count stands for that of the unlisted hosts. */
typedef struct {
    int seed;
    uint64_t state;
    int switch_count;
    int parent[MAX_SWITCHES + 1];
    int size;
    int leaf[MAX_RANKS];
    int host[MAX_RANKS];
    torus_placement_t *placement;
} job_t;

static int below(job_t *job, int bound)
{
    job->state = torus_hash_word(job->state, 1);
    return (int) (job->state % (uint64_t) bound);
}

static bool is_leaf(const job_t *job, int index)
{
    for (int i = index + 1; i < job->switch_count; ++i) {
        if (index == job->parent[i]) {
            return false;
        }
    }
    return true;
}

static void print_switch(job_t *job, int index, FILE *out)
{
    fprintf(out, "SwitchName=s%d ", index);
    if (is_leaf(job, index)) {
        fprintf(out, "Nodes=h%d-[0-%d]", index, HOSTS_A_LEAF - 1);
    } else {
        fputs("Switches=", out);
        for (int i = index + 1; i < job->switch_count; ++i) {
            if (index == job->parent[i]) {
                fprintf(out, "s%d,", i);
            }
        }
    }
    if (0 == below(job, 2)) {
        fprintf(out, " HostLink=%dG", 1 + below(job, 3));
    }
    if (0 == below(job, 2)) {
        int cables = 1 + below(job, 2);
        fprintf(out, " Uplink=%dx%dG", cables, 1 + below(job, 8));
    }
    fputc('\n', out);
}

static torus_tree_t *random_tree(job_t *job)
{
    job->switch_count = 1 + below(job, MAX_SWITCHES);
    job->parent[0] = TORUS_NONE;
    for (int i = 1; i < job->switch_count; ++i) {
        job->parent[i] = below(job, i);
    }
    job->parent[job->switch_count] = 0;
    text_t text;
    text_open(&text);
    for (int i = job->switch_count - 1; i >= 0; --i) {
        print_switch(job, i, text.stream);
    }
    torus_tree_t *tree = parse(text_close(&text));
    free(text.bytes);
    return tree;
}

static job_t random_job(int seed)
{
    job_t job = {.seed = seed, .state = TORUS_HASH_START + (uint64_t) seed};
    torus_tree_t *tree = random_tree(&job);
    char names[MAX_RANKS][32];
    const char *pointers[MAX_RANKS];
    job.size = 1 + below(&job, 0 == seed % 2 ? MAX_RANKS : 4);
    for (int rank = 0; rank < job.size; ++rank) {
        do {
            job.leaf[rank] = below(&job, job.switch_count + (0 == seed % 3));
        } while (!is_leaf(&job, job.leaf[rank]));
        job.host[rank] = below(&job, HOSTS_A_LEAF);
        snprintf(names[rank], sizeof(names[rank]), "%c%d-%d", "hH"[below(&job, 2)], job.leaf[rank],
                 job.host[rank]);
        pointers[rank] = names[rank];
    }
    REQUIRE(&job, TORUS_OK == torus_placement_create(tree, pointers, job.size, &job.placement));
    torus_tree_free(tree);
    return job;
}

static int distance(const job_t *job, int from, int to)
{
    int a = job->leaf[from];
    int b = job->leaf[to];
    int cables = a == b && job->host[from] == job->host[to] ? 0 : 2;
    for (; a != b; ++cables) {
        if (a > b) {
            a = job->parent[a];
        } else {
            b = job->parent[b];
        }
    }
    return cables;
}

static void check_positions(const job_t *job)
{
    const torus_placement_t *placement = job->placement;
    for (int rank = 0; rank < job->size; ++rank) {
        int32_t position = placement->position_of[rank];
        const torus_node_t *host = torus_host(placement, torus_host_of(placement, rank));
        REQUIRE(job, rank == placement->rank_at[position]);
        REQUIRE(job, host->is_host && torus_range_has(host->ranks, position));
        REQUIRE(job, host->hosts.first == torus_host_of(placement, rank) && 1 == host->hosts.count);
        REQUIRE(job, position == host->ranks.first || placement->rank_at[position - 1] < rank);
    }
}

/* Its children divide a switch's nodes, ranks and hosts among them, in order. */
static int check_children(const job_t *job, int32_t index)
{
    const torus_node_t *nodes = job->placement->nodes;
    const torus_node_t *own = &nodes[index];
    int32_t rank = own->ranks.first;
    int32_t host = own->hosts.first;
    int32_t child = index + 1;
    int count = 0;
    for (; child < own->end; child = nodes[child].end, ++count) {
        REQUIRE(job, index == nodes[child].parent && own->depth + 1 == nodes[child].depth);
        REQUIRE(job, rank == nodes[child].ranks.first && host == nodes[child].hosts.first);
        REQUIRE(job, nodes[child].ranks.count > 0 && nodes[child].rate > 0);
        rank += nodes[child].ranks.count;
        host += nodes[child].hosts.count;
    }
    REQUIRE(job, child == own->end);
    REQUIRE(job, rank == own->ranks.first + own->ranks.count);
    REQUIRE(job, host == own->hosts.first + own->hosts.count);
    return count;
}

static void check_nodes(const job_t *job)
{
    const torus_placement_t *placement = job->placement;
    const torus_node_t *root = &placement->nodes[0];
    REQUIRE(job,
            !root->is_host && TORUS_NONE == root->parent && placement->node_count == root->end);
    REQUIRE(job, job->size == root->ranks.count && placement->host_count == root->hosts.count);
    REQUIRE(job, check_children(job, 0) > 1 || 2 == placement->node_count);
    for (int32_t i = 1; i < placement->node_count; ++i) {
        const torus_node_t *node = &placement->nodes[i];
        REQUIRE(job, node->is_host ? i + 1 == node->end : check_children(job, i) > 0);
    }
}

static int32_t sender(const torus_placement_t *placement, int32_t link)
{
    return TORUS_UP == torus_link_direction(link) ? link / 2
                                                  : torus_link_node(placement, link)->parent;
}

static int32_t receiver(const torus_placement_t *placement, int32_t link)
{
    return sender(placement, link ^ 1);
}

static void check_route(const job_t *job, int from, int to)
{
    const torus_placement_t *placement = job->placement;
    int32_t links[TORUS_MAX_ROUTE];
    int32_t count = torus_route(placement, from, to, links);
    int32_t at = placement->host_node[torus_host_of(placement, from)];
    bool joined = true;
    for (int32_t i = 0; i < count; ++i) {
        joined = joined && at == sender(placement, links[i]);
        at = receiver(placement, links[i]);
    }
    REQUIRE(job, joined && distance(job, from, to) == count
                     && at == placement->host_node[torus_host_of(placement, to)]);
}

static void check_queue(const job_t *job, int32_t link)
{
    const torus_placement_t *placement = job->placement;
    const torus_node_t *own = torus_link_node(placement, link);
    int32_t from = sender(placement, link);
    double feed = 0;
    for (int32_t other = 2; other < torus_link_count(placement); ++other) {
        if (other / 2 != link / 2 && from == receiver(placement, other)) {
            feed += torus_link_node(placement, other)->rate;
        }
    }
    bool queues = !placement->nodes[from].is_host && (own->cables > 1 || feed > own->rate + 1);
    REQUIRE(job, queues == torus_link_queues(placement, link));
}

START_TEST(every_subtree_is_a_range)
{
    for (int seed = 0; seed < SEEDS; ++seed) {
        job_t job = random_job(seed);
        check_positions(&job);
        check_nodes(&job);
        torus_placement_free(job.placement);
    }
}
END_TEST

START_TEST(routes_follow_the_wiring)
{
    for (int seed = 0; seed < SEEDS; ++seed) {
        job_t job = random_job(seed);
        for (int pair = 0; pair < job.size * job.size; ++pair) {
            check_route(&job, pair / job.size, pair % job.size);
        }
        torus_placement_free(job.placement);
    }
}
END_TEST

START_TEST(queues_follow_the_rates)
{
    for (int seed = 0; seed < SEEDS; ++seed) {
        job_t job = random_job(seed);
        for (int32_t link = 2; link < torus_link_count(job.placement); ++link) {
            check_queue(&job, link);
        }
        torus_placement_free(job.placement);
    }
}
END_TEST

TCase *torus_test_random_placements(void)
{
    TCase *tests = tcase_create("random placements");
    tcase_add_test(tests, every_subtree_is_a_range);
    tcase_add_test(tests, routes_follow_the_wiring);
    tcase_add_test(tests, queues_follow_the_rates);
    return tests;
}
