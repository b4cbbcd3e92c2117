/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <stdio.h>
#include <string.h>

#include "../../runner.h"
#include "algorithms/algorithms.h"
#include "algorithms/multicast/datagram.h"
#include "schedule/builder.h"
#include "world.h"

#define SEEDS 400
#define MAX_TURNS 3e6

/* Sixteen hosts at 100 Mbit/s, and one transfer from rank 0. */
#define HOSTS 16
#define FRAME_RATE 12.5e6
#define LENGTH ((size_t) 1 << 20)

static world_t world;

static void open_world_of(const char *rate)
{
    world = (world_t){
        .cluster = {.size = HOSTS}, .tick = 2e-6, .transfer_count = 1, .lengths = {LENGTH}};
    snprintf(world.cluster.file, sizeof(world.cluster.file),
             "SwitchName=s Nodes=n[0-15] HostLink=%s Buffer=64KiB\n", rate);
    for (int32_t rank = 0; rank < HOSTS; ++rank) {
        snprintf(world.cluster.hosts[rank], sizeof(world.cluster.hosts[rank]), "n%d", rank);
    }
    torus_cluster_place(&world.cluster);
    torus_world_open(&world, TORUS_USUAL_CAPACITY);
}

static void open_plain_world(void)
{
    open_world_of("100Mbps");
}

static void draw_cluster(int32_t seed)
{
    world = (world_t){.random = {(uint64_t) seed, 0}};
    torus_cluster_draw(&world.cluster, &world.random, MAX_RANKS);
    while (1 == world.cluster.placement->host_count) {
        torus_placement_free(world.cluster.placement);
        world.cluster = (cluster_t){0};
        torus_cluster_draw(&world.cluster, &world.random, MAX_RANKS);
    }
}

static void open_random_world(int32_t seed)
{
    static const int32_t chances[] = {0, 0, 5, 30, 100};
    static const size_t mtus[] = {TORUS_MIN_MTU, 1500, 65536};
    random_t *random = &world.random;

    draw_cluster(seed);
    world.faults = (faults_t){PICK(random, chances), PICK(random, chances), PICK(random, chances),
                              PICK(random, chances), PICK(random, chances) / 2};
    world.transfer_count = MAX_TRANSFERS;
    for (int32_t i = 0; i < MAX_TRANSFERS; ++i) {
        world.roots[i] = random_below(random, world.cluster.size);
        world.lengths[i] = random_magnitude(random, 17);
    }
    const size_t mtu = PICK(random, mtus);
    torus_world_open(&world, (torus_capacity_t){mtu, 1024 * random_magnitude(random, 10)});
    world.tick = world.members[0].group.terms.loss_timeout / (double) random_magnitude(random, 9);
    world.members[random_below(random, world.cluster.size)].wakes_at = 500 * world.tick;
}

static void finish_world(void)
{
    REQUIRE(torus_world_run(&world, world.now + MAX_TURNS * world.tick), "seed %" PRIu64 " hangs",
            world.random.seed);
    torus_world_close(&world);
}

START_TEST(any_damage_to_a_datagram_is_noticed)
{
    uint8_t bytes[TORUS_DATAGRAM_HEADER + 78] = {0};
    const torus_datagram_t sent = {9, UINT64_MAX - 8, 7, 6, bytes + TORUS_DATAGRAM_HEADER, 77};
    const size_t length = TORUS_DATAGRAM_HEADER + sent.length;
    const torus_siphash_key_t key = {5, 4};
    torus_datagram_t read;

    torus_datagram_seal(&sent, key, bytes);
    ck_assert(torus_datagram_parse(bytes, length, 9, key, &read));
    ck_assert(sent.serial == read.serial && 7 == read.index && 6 == read.stride);
    ck_assert(sent.payload == read.payload && sent.length == read.length);
    ck_assert(!torus_datagram_parse(bytes, length, 10, key, &read));
    for (int bit = 0; bit < 64; ++bit) {
        const uint64_t flip = UINT64_C(1) << bit;

        ck_assert(!torus_datagram_parse(bytes, length, 9,
                                        (torus_siphash_key_t){key.k0 ^ flip, key.k1}, &read));
        ck_assert(!torus_datagram_parse(bytes, length, 9,
                                        (torus_siphash_key_t){key.k0, key.k1 ^ flip}, &read));
    }
    for (size_t other = 0; other <= sizeof(bytes); ++other) {
        REQUIRE(torus_datagram_parse(bytes, other, 9, key, &read) == (other == length), "%zu",
                other);
    }
    for (size_t bit = 0; bit < 8 * length; ++bit) {
        bytes[bit / 8] ^= (uint8_t) (1 << bit % 8);
        REQUIRE(!torus_datagram_parse(bytes, length, 9, key, &read), "bit %zu", bit);
        bytes[bit / 8] ^= (uint8_t) (1 << bit % 8);
    }
}
END_TEST

/* A chunk of zeros, which no transfer has, from the middle of the first transfer. */
static torus_datagram_t wrong_chunk(void)
{
    static const uint8_t zeros[2000];
    const torus_group_t *group = &world.members[0].group;

    return (torus_datagram_t){.identity = group->identity,
                              .serial = group->serial + 1,
                              .index = 100,
                              .stride = 1,
                              .payload = zeros,
                              .length = group->terms.chunk};
}

/* A datagram that a receiver heeds shows as wrong data, or as a repair. */
static void finish_undisturbed(void)
{
    finish_world();
    ck_assert_int_eq(world.failures, 0);
    ck_assert_uint_eq(world.repaired, 0);
}

START_TEST(a_datagram_without_the_key_changes_nothing)
{
    open_plain_world();
    torus_datagram_t forged = wrong_chunk();
    const torus_siphash_key_t guess = {forged.identity, forged.identity};

    torus_world_inject(&world, &forged, guess);
    ++forged.serial;
    torus_world_inject(&world, &forged, guess);
    finish_undisturbed();
}
END_TEST

START_TEST(a_replay_changes_nothing_however_old)
{
    static const uint64_t ages[] = {1, UINT64_C(1) << 31, UINT32_MAX, UINT64_C(1) << 32};

    open_plain_world();
    for (int32_t rank = 0; rank < HOSTS; ++rank) {
        world.members[rank].group.serial = UINT64_C(1) << 32;
    }
    for (size_t i = 0; i < sizeof(ages) / sizeof(ages[0]); ++i) {
        torus_datagram_t old = wrong_chunk();

        old.serial -= ages[i];
        torus_world_inject(&world, &old, world.members[0].group.key);
    }
    finish_undisturbed();
}
END_TEST

/* Its tag is right, so a receiver that checked it would stop listening. */
START_TEST(an_oversized_datagram_is_dropped_unchecked)
{
    open_plain_world();
    torus_datagram_t oversized = wrong_chunk();

    ++oversized.serial;
    ++oversized.length;
    torus_world_inject(&world, &oversized, world.members[0].group.key);
    finish_undisturbed();
}
END_TEST

static bool peek_flood(void *context, const uint8_t **bytes, size_t *length)
{
    static uint8_t datagram[TORUS_DATAGRAM_HEADER + 1];
    torus_datagram_t forged = wrong_chunk();

    (void) context;
    forged.length = 1;
    torus_datagram_seal(&forged, (torus_siphash_key_t){0}, datagram);
    *bytes = datagram;
    *length = sizeof(datagram);
    return true;
}

static void pop_flood(void *context)
{
    (void) context;
}

START_TEST(an_endless_flood_cannot_stall_a_transfer)
{
    static const torus_medium_t flood = {.peek = peek_flood, .pop = pop_flood};

    open_plain_world();
    world.tick = 2e-5;
    world.lengths[0] = LENGTH / 4;
    world.members[HOSTS - 1].group.medium = &flood;
    finish_world();
    ck_assert_int_eq(world.failures, 0);
    ck_assert_uint_ge(world.repaired, LENGTH / 4);
}
END_TEST

/* Returns how many ranks are in the branch. */
static int32_t check_branch(int32_t root, int32_t rank, int32_t parent)
{
    const torus_placement_t *placement = world.cluster.placement;
    const torus_role_t role = torus_role_of(placement, root, rank);
    const int32_t host = torus_host_of(placement, rank);
    const bool leads = rank == torus_leader(placement, host);
    const bool is_home = host == torus_host_of(placement, root);
    int32_t count = 1;

    REQUIRE(parent == role.parent && role.listening_count <= TORUS_MULTICAST_FAN_IN
                && role.sends == (leads && is_home) && role.listens == (leads && !is_home),
            "seed %" PRIu64 ": rank %d has the wrong role", world.random.seed, rank);
    for (int32_t i = 0; i < role.child_count; ++i) {
        REQUIRE((host != torus_host_of(placement, role.children[i])) == (i < role.listening_count),
                "seed %" PRIu64 ": rank %d has a wrong child", world.random.seed, rank);
        count += check_branch(root, role.children[i], rank);
    }
    return count;
}

START_TEST(roles_form_one_tree)
{
    for (int32_t seed = 1; seed <= SEEDS; ++seed) {
        draw_cluster(seed);
        const int32_t root = random_below(&world.random, world.cluster.size);

        REQUIRE(world.cluster.size == check_branch(root, root, TORUS_NONE), "seed %d", seed);
        torus_placement_free(world.cluster.placement);
    }
}
END_TEST

START_TEST(every_transfer_ends_right_whatever_the_network_does)
{
    for (int32_t seed = 1; seed <= SEEDS; ++seed) {
        open_random_world(seed);
        finish_world();
        REQUIRE(0 == world.failures, "seed %d fails", seed);
    }
}
END_TEST

START_TEST(an_error_leaves_no_request_behind)
{
    for (int32_t seed = 1; seed <= SEEDS / 4; ++seed) {
        open_random_world(seed);
        world.failing_start = 1 + random_below(&world.random, MAX_TRANSFERS * world.cluster.size);
        finish_world();
        REQUIRE(0 != world.failures, "seed %d hides the error", seed);
    }
}
END_TEST

START_TEST(data_leaves_once_at_the_rate_of_the_link)
{
    open_plain_world();
    const torus_multicast_params_t *terms = &world.members[0].group.terms;
    const size_t chunks = torus_divide_up(LENGTH, terms->chunk);
    const double wire = (double) chunks * 1514 / FRAME_RATE;

    finish_world();
    ck_assert_int_eq(world.datagrams, chunks);
    ck_assert_uint_eq(world.repaired, 0);
    ck_assert_double_gt(world.now, wire - terms->burst);
    ck_assert_double_lt(world.now, 1.05 * wire);
}
END_TEST

START_TEST(a_late_host_holds_the_sender_to_its_window)
{
    open_plain_world();
    world.members[HOSTS - 1].wakes_at = 0.2;
    ck_assert(!torus_world_run(&world, 0.19));
    ck_assert_int_eq(world.datagrams, world.members[0].group.terms.first_window);
    finish_world();
    ck_assert_uint_eq(world.repaired, 0);
}
END_TEST

START_TEST(only_what_was_lost_is_repaired)
{
    open_plain_world();
    world.faults.loss = 5;
    finish_world();
    ck_assert_double_eq_tol((double) world.repaired / LENGTH / (HOSTS - 1), 0.05, 0.01);
    ck_assert_uint_ge(world.members[0].group.window, world.members[0].group.terms.first_window);
}
END_TEST

START_TEST(heavy_loss_shrinks_the_window)
{
    open_plain_world();
    world.faults.loss = 60;
    finish_world();
    ck_assert_uint_le(world.members[0].group.window, world.members[0].group.terms.first_window / 2);
}
END_TEST

START_TEST(a_medium_that_takes_nothing_is_passed_by)
{
    open_plain_world();
    world.faults.refusal = 100;
    world.tick = 2e-5;
    finish_world();
    ck_assert_uint_eq(world.repaired, (HOSTS - 1) * LENGTH);
    ck_assert_uint_eq(world.members[1].group.heard.lost, world.members[1].group.heard.chunks);
}
END_TEST

START_TEST(a_root_that_runs_ahead_loses_nothing)
{
    open_plain_world();
    world.transfer_count = MAX_TRANSFERS;
    for (int32_t i = 0; i < MAX_TRANSFERS; ++i) {
        world.roots[i] = 3 * i;
        world.lengths[i] = 3000;
    }
    world.members[HOSTS - 2].wakes_at = 0.05;
    finish_world();
    ck_assert_uint_eq(world.repaired, 0);
}
END_TEST

START_TEST(the_estimate_wins_only_where_the_data_would_be_relayed)
{
    open_plain_world();
    torus_coll_spec_t spec = {.placement = world.cluster.placement,
                              .pattern = TORUS_BCAST,
                              .bytes = LENGTH,
                              .element = 1};
    const double alone = torus_multicast_estimate(&spec, TORUS_USUAL_CAPACITY, 0);

    ck_assert_double_lt(alone, torus_algorithm_choose(&spec)->estimate(&spec));
    ck_assert_double_gt(torus_multicast_estimate(&spec, TORUS_USUAL_CAPACITY, 1),
                        torus_algorithm_choose(&spec)->estimate(&spec));
    finish_world();
    ck_assert_double_eq_tol(world.now / alone, 1, 0.1);
}
END_TEST

START_TEST(the_estimate_counts_the_tags_on_a_fast_link)
{
    open_world_of("100Gbps");
    const torus_coll_spec_t spec = {.placement = world.cluster.placement,
                                    .pattern = TORUS_BCAST,
                                    .bytes = 64 * LENGTH,
                                    .element = 1,
                                    .window = 4 * LENGTH};
    const torus_capacity_t ample = {9000, 64 * LENGTH};

    /* No more than one core can tag. */
    ck_assert_double_lt((double) spec.bytes / torus_multicast_estimate(&spec, ample, 0), 1.6e9);
    torus_world_close(&world);
}
END_TEST

int main(void)
{
    const TTest *const all[] = {any_damage_to_a_datagram_is_noticed,
                                a_datagram_without_the_key_changes_nothing,
                                a_replay_changes_nothing_however_old,
                                an_oversized_datagram_is_dropped_unchecked,
                                an_endless_flood_cannot_stall_a_transfer,
                                roles_form_one_tree,
                                every_transfer_ends_right_whatever_the_network_does,
                                an_error_leaves_no_request_behind,
                                data_leaves_once_at_the_rate_of_the_link,
                                a_late_host_holds_the_sender_to_its_window,
                                only_what_was_lost_is_repaired,
                                heavy_loss_shrinks_the_window,
                                a_medium_that_takes_nothing_is_passed_by,
                                a_root_that_runs_ahead_loses_nothing,
                                the_estimate_wins_only_where_the_data_would_be_relayed,
                                the_estimate_counts_the_tags_on_a_fast_link};
    Suite *suite = suite_create("multicast");
    TCase *tests = tcase_create("multicast");

    tcase_set_timeout(tests, 120);
    for (size_t i = 0; i < sizeof(all) / sizeof(const TTest *); ++i) {
        tcase_add_test(tests, all[i]);
    }
    return run_case(suite, tests);
}
