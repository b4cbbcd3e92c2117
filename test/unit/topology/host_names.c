/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "support.h"

static const char file[] = "SwitchName=s Nodes=Plain,long.example.org,worker.[1-2].example,"
                           "both,both.example,10.0.0.1,10,7.example,192.168.0.1.example,"
                           "::ffff:10.0.0.1,rooted.example.,t.[1-3]";

static const example_t matches[] = {
    {"plain", "Plain"},
    {"PLAIN.example.org", "Plain"},
    {"plain.", "Plain"},
    {"rooted.example..", "rooted.example"},
    {"plai", "none"},
    {"plain1", "none"},
    {"LONG", "long.example.org"},
    {"Long.Example.Org.", "long.example.org"},
    {"long.example", "none"},
    {"long.example.com", "none"},
    {"worker.1.example", "worker.1.example"},
    {"worker.2.example", "worker.2.example"},
    {"worker.3.example", "none"},
    {"worker", "none"},
    {"t", "none"},
    {"both", "both"},
    {"both.example", "both.example"},
    {"both.elsewhere", "both"},
    {"10.0.0.1", "10.0.0.1"},
    {"10.0.0.2", "none"},
    {"10.example", "10"},
    {"7", "7.example"},
    {"192", "none"},
    {"::ffff:10", "none"},
    {"rooted", "rooted.example"},
    {"", "none"},
    {".", "none"},
    {".example", "none"},
};

START_TEST(finds_the_host_that_a_machine_is)
{
    torus_tree_t *tree = parse(file);
    int32_t host = torus_tree_find_host(tree, matches[_i].input);
    ck_assert_str_eq(TORUS_NONE == host ? "none" : tree->hosts[host].name, matches[_i].expected);
    torus_tree_free(tree);
}
END_TEST

START_TEST(finds_nothing_among_no_hosts)
{
    torus_tree_t *tree = parse("SwitchName=s");
    ck_assert_int_eq(torus_tree_find_host(tree, "s"), TORUS_NONE);
    torus_tree_free(tree);
}
END_TEST

TCase *torus_test_host_names(void)
{
    TCase *tests = tcase_create("host names");
    tcase_add_loop_test(tests, finds_the_host_that_a_machine_is, 0, COUNT(matches));
    tcase_add_test(tests, finds_nothing_among_no_hosts);
    return tests;
}
