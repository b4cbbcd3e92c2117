/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The estimates behind a report, on jobs and links that are made up. */

#include "../../runner.h"
#include "account/ledger.h"
#include "account/savings.h"
#include "account/slow_links.h"

#define RANKS 4

static torus_samples_t own;
static torus_samples_t all;
static torus_cost_t costs[TORUS_MAX_SAMPLES];
static torus_saving_t savings[TORUS_MAX_SAMPLES];

static double drawn(uint64_t a, uint64_t b)
{
    return (double) (torus_hash_word(torus_hash_word(TORUS_HASH_START, a), b) >> 11) * 0x1p-53;
}

/* A call takes 3 ms on stock and 1 ms on torus, once ranks have come up to 20 ms apart. */
static void add_rank(int32_t rank, int32_t calls)
{
    const double lead = 100.0 * rank;
    const double drift = 1e-3 * rank;
    const torus_skew_t skew = {{lead, lead + 1 + drift}, {lead, lead + drift}};

    torus_samples_init(&own);
    for (int32_t call = 0; call < calls; ++call) {
        const torus_kind_t kind = {.outcome =
                                       call % 2 ? TORUS_HANDED_ON_BY_MODE : TORUS_FIRST_ALGORITHM,
                                   .hosts = RANKS,
                                   .ranks = RANKS};
        const double last = call + 0.02;
        const double early =
            call % RANKS == rank ? 0 : 0.02 * drawn((uint64_t) call, (uint64_t) rank);
        const int32_t nth = 1 + call / 2;
        const torus_sample_t sample = {
            .number = torus_hash_word(TORUS_HASH_START, (uint64_t) call << 8),
            .stratum = torus_stratum_of(torus_kind_pack(kind)),
            .entered = lead + (last - early) * (1 + drift),
            .left = lead + (last + (call % 2 ? 3e-3 : 1e-3)) * (1 + drift),
            .nth = (float) nth,
            .ranks = 1};

        if (torus_samples_want(&own, sample.number, sample.nth)) {
            torus_samples_add(&own, &sample);
        }
    }
    ck_assert_int_le(own.count, TORUS_MAX_SAMPLES);
    torus_samples_merge(&all, &own, &skew);
}

START_TEST(a_saving_leaves_out_late_ranks_and_the_clocks_skews)
{
    const int32_t calls = 0 == _i ? 100 : 500000;

    torus_samples_init(&all);
    for (int32_t rank = 0; rank < RANKS; ++rank) {
        add_rank(rank, calls);
    }
    const int32_t count =
        torus_savings_list(costs, torus_samples_costs(&all, costs), 2 * RANKS, true, savings);

    ck_assert_int_eq(1, count);
    /* The group is half of the job. */
    ck_assert_double_eq_tol(torus_savings_total(savings, count).seconds, calls * 2e-3 / 2,
                            calls * (0 == _i ? 1e-6 : 1e-4));
}
END_TEST

START_TEST(a_replay_promises_only_what_stands_out_from_its_noise)
{
    static const double clear[][2] = {{1, 4}, {1.2, 3.6}, {0.8, 4.4}};
    static const double noisy[][2] = {{1, 2}, {2, 1}, {1, 1.2}};
    torus_saving_t saving = {.stock.seconds = 2, .calls = 10, .torus_seconds = 2};

    torus_saving_predict(&saving, noisy, 3);
    ck_assert_double_eq(torus_savings_total(&saving, 1).seconds, 0);
    torus_saving_predict(&saving, clear, 3);
    ck_assert_double_eq_tol(torus_savings_total(&saving, 1).seconds, 15, 1e-9);
    ck_assert_double_eq_tol(torus_savings_total(&saving, 1).uncertainty, 1.732, 1e-3);
}
END_TEST

#define HOSTS 14

/* The last leaf has few of the job's hosts. An uplink carries what three hosts do. */
static torus_placement_t *place_job(void)
{
    static const char file[] = "SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\n"
                               "SwitchName=c Nodes=n[8-12]\nSwitchName=d Nodes=n13\n"
                               "SwitchName=top Switches=a,b,c,d\n";
    static char names[HOSTS][8];
    const char *hosts[HOSTS];
    torus_placement_t *placement = NULL;
    torus_tree_t *tree = NULL;
    torus_error_t error;

    for (int i = 0; i < HOSTS; ++i) {
        snprintf(names[i], sizeof(names[i]), "n%d", i);
        hosts[i] = names[i];
    }
    ck_assert_int_eq(TORUS_OK, torus_tree_parse(file, sizeof(file) - 1, "test", &tree, &error));
    ck_assert_int_eq(TORUS_OK, torus_placement_create(tree, hosts, HOSTS, &placement));
    torus_tree_free(tree);
    return placement;
}

/* Each flow gets its part of its tightest link, less up to a third by chance. */
static void stream(const torus_placement_t *job, const int32_t *targets, int32_t slow,
                   double *rates)
{
    int32_t flows[2 * (HOSTS + 5)] = {0};
    int32_t links[TORUS_MAX_ROUTE];

    for (int pass = 0; pass < 2; ++pass) {
        for (int32_t host = 0; host < HOSTS; ++host) {
            const int32_t hops =
                TORUS_NONE == targets[host] ? 0 : torus_route(job, host, targets[host], links);

            rates[host] = 0 == hops ? 0 : 100;
            for (int32_t i = 0; i < hops; ++i) {
                const double rate = (torus_link_node(job, links[i])->is_host ? 1.0 : 3.0)
                                    / (slow == links[i] / 2 ? 4 : 1);

                flows[links[i]] += 0 == pass;
                rates[host] =
                    rate / flows[links[i]] < rates[host] ? rate / flows[links[i]] : rates[host];
            }
            rates[host] *= 1 - drawn((uint64_t) slow, (uint64_t) host) / 3;
        }
    }
}

START_TEST(the_link_at_a_quarter_of_its_rate_is_named_and_no_other)
{
    torus_placement_t *job = place_job();
    torus_link_finding_t findings[HOSTS + 5] = {{0}};
    int32_t targets[HOSTS];
    double rates[HOSTS];

    for (int round = 0; round < TORUS_LINK_ROUNDS; ++round) {
        for (int try = 0; try < 2 && torus_link_round_targets(job, round, try, targets); ++try) {
            stream(job, targets, _i, rates);
            torus_link_round_judge(job, round, try, rates, findings);
        }
    }
    for (int32_t node = 0; node < job->node_count; ++node) {
        /* One host cannot fill an uplink, and the root has none. */
        const bool shows =
            0 != node && (job->nodes[node].is_host || job->nodes[node].hosts.count > 1);

        ck_assert_msg(findings[node].is_slow == (node == _i && shows), "%s is wrongly %s",
                      job->nodes[node].name, findings[node].is_slow ? "named" : "missed");
    }
    torus_placement_free(job);
}
END_TEST

/*
 * One switch's lone flow gets a quarter. All its flows get half of what its peers' do, which are
 * hashed onto one cable of two; or else they get as much, since it is only far away.
 */
START_TEST(a_lone_flow_tells_a_slow_uplink_from_bad_hashing)
{
    const bool is_far = _i;
    torus_placement_t *job = place_job();
    torus_link_finding_t findings[HOSTS + 5] = {{0}};
    const torus_node_t *slow = &job->nodes[torus_host(job, 0)->parent];
    int32_t targets[HOSTS];
    double rates[HOSTS];

    for (int round = 0; round < TORUS_LINK_ROUNDS; ++round) {
        for (int try = 0; try < 2 && torus_link_round_targets(job, round, try, targets); ++try) {
            const bool is_lone = TORUS_NONE == targets[1];

            for (int32_t host = 0; host < HOSTS; ++host) {
                const bool is_slow = torus_range_has(slow->hosts, host)
                                     != torus_range_has(slow->hosts, targets[host]);

                rates[host] = is_lone ? (is_slow ? 0.25 : 1) : (is_slow && !is_far ? 0.5 : 1) / 4;
                rates[host] = 0 == round ? 1 : rates[host];
            }
            torus_link_round_judge(job, round, try, rates, findings);
        }
    }
    for (int32_t node = 0; node < job->node_count; ++node) {
        ck_assert_int_eq(findings[node].is_slow, slow == &job->nodes[node] && !is_far);
    }
    torus_placement_free(job);
}
END_TEST

START_TEST(a_sound_host_between_two_slow_ones_is_cleared)
{
    torus_placement_t *job = place_job();
    torus_link_finding_t findings[HOSTS + 5] = {{0}};
    int32_t targets[HOSTS];
    double rates[HOSTS];

    for (int try = 0; try < 2 && torus_link_round_targets(job, 0, try, targets); ++try) {
        for (int32_t host = 0; host < HOSTS; ++host) {
            rates[host] = 1 == (host & ~2) || 1 == (targets[host] & ~2) ? 0.1 : 1;
        }
        torus_link_round_judge(job, 0, try, rates, findings);
    }
    for (int32_t host = 0; host < HOSTS; ++host) {
        ck_assert_int_eq(findings[job->host_node[host]].is_slow, 1 == host || 3 == host);
    }
    torus_placement_free(job);
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("account");
    TCase *tests = tcase_create("all");

    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, a_saving_leaves_out_late_ranks_and_the_clocks_skews, 0, 2);
    tcase_add_test(tests, a_replay_promises_only_what_stands_out_from_its_noise);
    tcase_add_loop_test(tests, the_link_at_a_quarter_of_its_rate_is_named_and_no_other, 0,
                        HOSTS + 5);
    tcase_add_loop_test(tests, a_lone_flow_tells_a_slow_uplink_from_bad_hashing, 0, 2);
    tcase_add_test(tests, a_sound_host_between_two_slow_ones_is_cleared);
    return run_case(suite, tests);
}
