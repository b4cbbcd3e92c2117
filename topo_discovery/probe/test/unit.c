/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <check.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../../../test/runner.h"
#include "common/memory.h"
#include "probe/report.h"
#include "simulator.h"

#define COUNT(array) ((int) (sizeof(array) / sizeof((array)[0])))
#define HOSTS 16
#define MBIT 1e6

static const char *const names[HOSTS] = {"n0", "n1", "n2",  "n3",  "n4",  "n5",  "n6",  "n7",
                                         "n8", "n9", "n10", "n11", "n12", "n13", "n14", "n15"};

static torus_simulator_t simulator;
static torus_probe_survey_t survey;
static torus_error_t error;
static char *text;
static size_t length;

static void start(int32_t hosts, int seed)
{
    simulator = (torus_simulator_t){.network = torus_network_star(hosts),
                                    .seed = 7919U * (unsigned) seed + 1,
                                    .round_trip = 200e-6,
                                    .jitter = 0.015};
    survey = torus_survey_open(torus_simulator_meter(&simulator), hosts, NULL);
}

static void finish(void)
{
    torus_survey_close(&survey);
    torus_network_clear(&simulator.network);
    free(text);
    text = NULL;
}

static FILE *capture(void)
{
    free(text);
    return torus_need(open_memstream(&text, &length));
}

static void assert_has(const char *whole, const char *part)
{
    ck_assert_msg(NULL != strstr(whole, part), "'%s' is not in '%s'", part, whole);
}

static int pick(int bound)
{
    return (int) (bound * torus_simulator_draw(&simulator));
}

/* Leaves of 2 to 6 shuffled hosts, on two or three levels, with mixed rates. */
static void grow_random_tree(int seed, double unit)
{
    static const double host_rates[] = {1, 1, 1, 0.5, 2};
    static const double uplink_ratios[] = {0.25, 0.5, 1, 1, 1.5, 2, 2.5};
    torus_probe_network_t *network = &simulator.network;
    int32_t parents[] = {HOSTS, HOSTS, HOSTS};

    start(HOSTS, seed);
    for (int row = pick(3); row > 0; --row) {
        parents[row] = torus_network_add_switch(network, HOSTS,
                                                unit * uplink_ratios[pick(COUNT(uplink_ratios))]);
    }
    for (int left = HOSTS; left > 0;) {
        const double rate = unit * host_rates[pick(COUNT(host_rates))];
        const double uplink = rate * uplink_ratios[pick(COUNT(uplink_ratios))];
        const int32_t leaf = torus_network_add_switch(network, parents[pick(3)], uplink);

        for (int size = 2 + pick(5); left > 0 && (size > 0 || 1 == left);) {
            torus_probe_vertex_t *host = &network->vertices[pick(HOSTS)];

            if (HOSTS == host->parent) {
                *host = (torus_probe_vertex_t){leaf, rate};
                --size;
                --left;
            }
        }
    }
}

/* Equal leaves of hosts in order, at 100 Mbit/s. */
static void grow_leaves(int leaves, int size, double uplink)
{
    start(leaves * size, 1);
    for (int i = 0; i < leaves; ++i) {
        const int32_t leaf = torus_network_add_switch(&simulator.network, leaves * size, uplink);

        for (int k = 0; k < size; ++k) {
            simulator.network.vertices[i * size + k] = (torus_probe_vertex_t){leaf, 100 * MBIT};
        }
    }
}

static double rate_of_cut(const torus_probe_network_t *network, const torus_probe_end_t *cut)
{
    double rate = INFINITY;

    for (int32_t at = 0; at < network->count; ++at) {
        if (torus_network_makes(network, at, cut)) {
            rate = fmin(rate, network->vertices[at].rate);
        }
    }
    return rate;
}

static void assert_all_found_is_true(void)
{
    for (int32_t at = 0; at < survey.network.count; ++at) {
        torus_probe_end_t *cut = torus_network_cut(&survey.network, at);
        const double truth = torus_network_capacity(&simulator.network, cut);

        if (HOSTS != at) {
            ck_assert_msg(isfinite(rate_of_cut(&simulator.network, cut)), "link %d is invented",
                          at);
            ck_assert_double_eq_tol(survey.network.vertices[at].rate / truth, 1, 0.1);
        }
        free(cut);
    }
}

/*
 * A link must show if the rest of the network could carry a quarter more across it, unless the
 * survey says that it left it out. Returns whether even the slightest bottleneck showed.
 */
static bool assert_bottlenecks_are_found(void)
{
    bool all_showed = true;

    for (int32_t at = HOSTS + 1; at < simulator.network.count; ++at) {
        torus_probe_end_t *cut = torus_network_cut(&simulator.network, at);
        const double rate = simulator.network.vertices[at].rate;

        simulator.network.vertices[at].rate = INFINITY;
        const double offered = torus_network_capacity(&simulator.network, cut);
        if (offered > rate && isinf(rate_of_cut(&survey.network, cut))) {
            ck_assert_msg(offered < 1.25 * rate || rate > 0.9 * survey.unplaced,
                          "link %d is missed", at);
            all_showed = false;
        }
        simulator.network.vertices[at].rate = rate;
        free(cut);
    }
    return all_showed;
}

static void run_survey(void)
{
    ck_assert_msg(TORUS_OK == torus_survey_run(&survey, &error), "%s", error.text);
}

static void print_topology(void)
{
    FILE *stream = capture();

    ck_assert_int_eq(torus_report_topology(&survey.network, names, stream, &error), TORUS_OK);
    fclose(stream);
}

static int count_misfits(const char *file)
{
    torus_tree_t *tree = NULL;

    ck_assert_int_eq(torus_tree_parse(file, strlen(file), "file", &tree, &error), TORUS_OK);
    FILE *stream = capture();
    int misfits = torus_report_unlisted(tree, names, survey.network.host_count, stream);
    if (0 == misfits) {
        misfits = torus_report_misfits(&survey, tree, names, stream);
    }
    fclose(stream);
    torus_tree_free(tree);
    return misfits;
}

static const char *caveats(void)
{
    FILE *stream = capture();

    torus_report_caveats(&survey, "", stream);
    fclose(stream);
    return text;
}

START_TEST(random_trees_are_found_and_fit_their_own_files)
{
    grow_random_tree(_i, _i % 4 ? 100 * MBIT : 25000 * MBIT);
    simulator.upsets = 0.02;
    run_survey();
    assert_all_found_is_true();
    const bool all_showed = assert_bottlenecks_are_found();
    ck_assert_int_lt(survey.trial_count, 540);
    print_topology();
    const int misfits = count_misfits(text);
    ck_assert_msg(all_showed ? 0 == misfits : NULL == strstr(text, "host"), "%s", text);
}
END_TEST

START_TEST(heavy_noise_invents_nothing)
{
    grow_random_tree(1000 + _i, 100 * MBIT);
    simulator.upsets = 0.1 * (1 + _i % 10);
    if (TORUS_OK == torus_survey_run(&survey, &error)) {
        assert_all_found_is_true();
    } else {
        assert_has(error.text, "cannot tell");
    }
}
END_TEST

START_TEST(one_host_cannot_tell)
{
    grow_leaves(1, 1, MBIT);
    ck_assert_int_eq(torus_survey_run(&survey, &error), TORUS_ERR_INPUT);
    assert_has(error.text, "one host");
}
END_TEST

START_TEST(fast_uplinks_cannot_tell)
{
    grow_leaves(4, 4, 400 * MBIT);
    run_survey();
    ck_assert_int_eq(survey.network.count, HOSTS + 1);
    assert_has(caveats(), "no uplink was ever the bottleneck");
}
END_TEST

START_TEST(a_shared_processor_is_no_link)
{
    grow_leaves(1, HOSTS, MBIT);
    simulator.ceiling = 150 * MBIT;
    ck_assert_int_eq(torus_survey_run(&survey, &error), TORUS_ERR_INPUT);
    assert_has(error.text, "CPU-bound");
}
END_TEST

START_TEST(links_below_a_processors_limit_are_found)
{
    grow_leaves(4, 4, 100 * MBIT);
    simulator.ceiling = 320 * MBIT;
    simulator.busy = 1;
    run_survey();
    assert_all_found_is_true();
    assert_bottlenecks_are_found();
    assert_has(caveats(), "16 hosts were CPU-bound");
}
END_TEST

START_TEST(a_link_that_dwarfs_a_host_is_left_out_and_named)
{
    grow_leaves(2, 4, 200 * MBIT);
    simulator.jitter = 0;
    simulator.network.vertices[7].rate = 5 * MBIT;
    run_survey();
    ck_assert_int_eq(survey.network.count, 8 + 1);
    assert_has(caveats(), "cannot tell which side of a link of 200Mbps");
}
END_TEST

START_TEST(a_central_link_becomes_two_uplinks)
{
    grow_leaves(2, 3, 150 * MBIT);
    simulator.jitter = 0;
    run_survey();
    print_topology();
    ck_assert_str_eq(text, "SwitchName=leaf0 Nodes=n[0-2] HostLink=100Mbps Uplink=150Mbps\n"
                           "SwitchName=leaf1 Nodes=n[3-5] HostLink=100Mbps Uplink=150Mbps\n"
                           "SwitchName=top Switches=leaf[0-1]\n");
    ck_assert_str_eq(caveats(), "");
}
END_TEST

START_TEST(hosts_of_two_rates_get_two_leaves)
{
    grow_leaves(1, 5, MBIT);
    simulator.jitter = 0;
    simulator.network.vertices[1].rate = simulator.network.vertices[3].rate = 40 * MBIT;
    run_survey();
    print_topology();
    assert_has(text, "Nodes=n[0,2,4] HostLink=100Mbps Uplink=300Mbps\n");
    assert_has(text, "Nodes=n[1,3] HostLink=40Mbps Uplink=80Mbps\n");
}
END_TEST

#define OTHERS "\nSwitchName=c Nodes=n[6-8],spare\nSwitchName=top Switches=a,b,c\n"
#define B_AND_OTHERS "\nSwitchName=b Nodes=n[3-5]" OTHERS

/* Against three leaves of three hosts. */
static const struct {
    double uplink;
    const char *file;
    int misfits;
    const char *complaint;
} files[] = {
    {100, "SwitchName=a Nodes=n[0-2]" B_AND_OTHERS, 0, ""},
    {100, "SwitchName=a Nodes=n[0-2] HostLink=110Mbps Uplink=2x50Mbps" B_AND_OTHERS, 0, ""},
    {100, "SwitchName=a Nodes=n[0-2] Uplink=200Mbps" B_AND_OTHERS, 1, "a: its uplink carried 100M"},
    {100, "SwitchName=a Nodes=n[0-2] Uplink=50Mbps" B_AND_OTHERS, 1, "the file says 50Mbps"},
    {100, "SwitchName=a Nodes=n[0-2] HostLink=1Gbps" B_AND_OTHERS, 3, "n1 on switch a: measured"},
    {100, "SwitchName=a Nodes=n[0-2] HostLink=50Mbps" B_AND_OTHERS, 3, "the file allows 50Mbps"},
    {100, "SwitchName=a Nodes=n[0-1]" B_AND_OTHERS, 1, "host n2: the file does not list it"},
    {100, "SwitchName=a Nodes=n[0-8]", 3, "hosts n[3-5]: they share a link of 100Mbps"},
    {100, "SwitchName=a Nodes=n[0,1,3]\nSwitchName=b Nodes=n[2,4,5]" OTHERS, 2, "hosts n[0-2]:"},
    {400, "SwitchName=a Nodes=n[0-2] Uplink=400Mbps" B_AND_OTHERS, 0, ""},
    {400, "SwitchName=a Nodes=n[0-2] Uplink=200Mbps" B_AND_OTHERS, 1, "a: its uplink carried"},
};

START_TEST(files_are_checked)
{
    grow_leaves(3, 3, files[_i].uplink * MBIT);
    simulator.jitter = 0;
    run_survey();
    ck_assert_int_eq(count_misfits(files[_i].file), files[_i].misfits);
    assert_has(text, files[_i].complaint);
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("torus-probe");
    TCase *tests = tcase_create("unit");

    tcase_set_timeout(tests, 60);
    tcase_add_checked_fixture(tests, NULL, finish);
    tcase_add_loop_test(tests, random_trees_are_found_and_fit_their_own_files, 0, 400);
    tcase_add_loop_test(tests, heavy_noise_invents_nothing, 0, 100);
    tcase_add_test(tests, one_host_cannot_tell);
    tcase_add_test(tests, fast_uplinks_cannot_tell);
    tcase_add_test(tests, a_shared_processor_is_no_link);
    tcase_add_test(tests, links_below_a_processors_limit_are_found);
    tcase_add_test(tests, a_link_that_dwarfs_a_host_is_left_out_and_named);
    tcase_add_test(tests, a_central_link_becomes_two_uplinks);
    tcase_add_test(tests, hosts_of_two_rates_get_two_leaves);
    tcase_add_loop_test(tests, files_are_checked, 0, COUNT(files));
    return run_case(suite, tests);
}
