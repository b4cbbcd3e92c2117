/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <stdlib.h>

#include "support.h"
#include "topology/addresses.h"

static const struct {
    torus_slurm_view_t view;
    const char *expected;
    bool is_clear;
} readings[] = {
    {{"s0.s5.c3005", "switch.switch.node", "", "c3005"}, "s0/s5/c3005", true},
    {{"s0.s5.c3005", "", "", "C3005.example.org"}, "s0/s5/c3005", true},
    {{"s0.s5.tux1", "switch.switch.node", "tux1", "ip-10-0-0-1"}, "s0/s5/tux1", true},
    {{"s0.n1.example", "switch.node", "", "n1.example"}, "s0/n1.example", true},
    {{"s[4-7].s0.tux0", "switch.switch.node", "", "tux0"}, "s[4-7]/s0/tux0", true},
    {{".cpu.cpu-109", "switch.switch.node", "", "cpu-109"}, "/cpu/cpu-109", true},
    {{"b1.g7", "block.node", "", "g7"}, "b1/g7", true},
    {{"sw.2.1.sw.1.1.srv1", "switch.switch.node", "", "srv1"}, "sw.2.1.sw.1.1/srv1", false},
    {{"s0.s5.c3005", "switch.switch.node", "", "c3006"}, "", true},
    {{"s0.s5.xc3005", "switch.switch.node", "", "c3005"}, "", true},
    {{"tux0", "node", "tux0", "tux0"}, "", true},
    {{"..tux0", "switch.switch.node", "tux0", "tux0"}, "", true},
    {{"", "", "", "tux0"}, "", true},
};

START_TEST(an_address_is_read_only_if_it_is_this_hosts)
{
    char address[64];

    ck_assert(readings[_i].is_clear
              == torus_address_read(&readings[_i].view, address, sizeof(address)));
    ck_assert_str_eq(address, readings[_i].expected);
}
END_TEST

static const struct {
    const char *hosts[4];
    const char *addresses[4];
    const char *expected; /* NULL if they make no tree */
} jobs[] = {
    {{"a", "b", "c", "a"}, {"t/x/a", "t/y/b", "t/x/c", "t/x/a"}, "s0-1(s1-1(a c) s3-1(b))"},
    {{"a", "b"}, {"p[1-3]/x/a", "p[1-3]/y/b"}, "s0-1(s1-1*3(a) s3-1*3(b))"},
    {{"a", "b"}, {"t/m/x/a", "t//y/b"}, "s0-1(s1-1(s2-1(a)) s4-1(b))"},
    {{"a", "b"}, {"x/a", "/y/b"}, "top(s0-1(a) s2-1(b))"},
    {{"a", "b"}, {"x/a", "x/y/b"}, "top(s0-1(a) s2-1(s3-1(b)))"},
    {{"a", "b"}, {"t/x/a", "t/x/a"}, NULL},
    {{"a", "b"}, {"t/x/a", ""}, NULL},
    {{"a", "b\nInclude c"}, {"t/x/a", "t/x/b"}, NULL},
};

START_TEST(addresses_make_the_tree)
{
    torus_tree_t *tree = NULL;
    int32_t count = 0;

    while (count < COUNT(jobs[_i].hosts) && NULL != jobs[_i].hosts[count]) {
        ++count;
    }
    torus_status_t status =
        torus_tree_from_addresses(jobs[_i].hosts, jobs[_i].addresses, count, &tree);
    ck_assert_int_eq(status, NULL == jobs[_i].expected ? TORUS_ERR_INPUT : TORUS_OK);
    if (TORUS_OK == status) {
        char *description = describe(tree);

        ck_assert_str_eq(description, jobs[_i].expected);
        free(description);
    }
    torus_tree_free(tree);
}
END_TEST

TCase *torus_test_addresses(void)
{
    TCase *tests = tcase_create("addresses");

    tcase_add_loop_test(tests, an_address_is_read_only_if_it_is_this_hosts, 0, COUNT(readings));
    tcase_add_loop_test(tests, addresses_make_the_tree, 0, COUNT(jobs));
    return tests;
}
