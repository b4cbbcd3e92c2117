/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <stdlib.h>
#include <string.h>

#include "support.h"

#define KIB ((size_t) 1024)

static const char site[] = "SwitchName=root Switches=east,west\n"
                           "SwitchName=east Switches=a,b HostLink=25G Buffer=1MiB Latency=4ms\n"
                           "SwitchName=west Switches=c,idle Uplink=1G\n"
                           "SwitchName=a Nodes=a[1-5] Uplink=100G\n"
                           "SwitchName=b Nodes=b[1-2] HostLink=40G Uplink=2x100G Buffer=256KiB\n"
                           "SwitchName=c Nodes=c[1-2]\n"
                           "SwitchName=idle HostLink=10G\n";

/* A host is shown with its ranks. */
static const example_t shapes[] = {
    {"a1", "a(a1(0))"},
    {"a2 a1 A2 a1", "a(a1(1 3) a2(0 2))"},
    {"b1 a1", "east(a(a1(1)) b(b1(0)))"},
    {"c2 b1 c1", "root(east(b(b1(1))) west(c(c1(2) c2(0))))"},
    {"a1.y a2 a1.x a1 A1.Y", "a(a1.y(0 4) a1.x(2) a1(3) a2(1))"},
    {"z a1 y z", "root(east(a(a1(1))) unlisted(z(0 3) y(2)))"},
    {"z y", "unlisted(z(0) y(1))"},
};

static torus_placement_t *placement;

static void forget_placement(void)
{
    torus_placement_free(placement);
    placement = NULL;
}

/* Frees the tree and the names at once, since the placement must not need them. */
static void place(const char *file, const char *machines)
{
    const char *names[16];
    int32_t size = 0;
    char *copy = strdup(machines);
    for (char *rest = copy; NULL != rest;) {
        names[size++] = strsep(&rest, " ");
    }
    torus_tree_t *tree = NULL == file ? NULL : parse(file);
    forget_placement();
    torus_status_t status = torus_placement_create(tree, names, size, &placement);
    torus_tree_free(tree);
    free(copy);
    ck_assert_int_eq(status, TORUS_OK);
}

static void print_node(int32_t index, FILE *out)
{
    const torus_node_t *node = &placement->nodes[index];
    fprintf(out, "%s(", node->name);
    for (int32_t i = 0; node->is_host && i < node->ranks.count; ++i) {
        fprintf(out, "%s%d", 0 == i ? "" : " ", placement->rank_at[node->ranks.first + i]);
    }
    for (int32_t child = index + 1; child < node->end; child = placement->nodes[child].end) {
        fputs(index + 1 == child ? "" : " ", out);
        print_node(child, out);
    }
    fputc(')', out);
}

static void expect_shape(const char *shape)
{
    text_t text;
    text_open(&text);
    print_node(0, text.stream);
    char *found = text_close(&text);
    ck_assert_str_eq(found, shape);
    free(found);
}

static const torus_node_t *node(const char *name)
{
    int32_t i = 0;
    while (0 != strcmp(name, placement->nodes[i].name)) {
        ck_assert_int_lt(++i, placement->node_count);
    }
    return &placement->nodes[i];
}

static void expect_link(const char *name, double gigabits, size_t up_kib, size_t down_kib)
{
    ck_assert_double_eq_tol(node(name)->rate, gigabits * 1e9 / 8 * 1448 / 1514, 1);
    ck_assert_uint_eq(node(name)->buffer[TORUS_UP], up_kib * KIB);
    ck_assert_uint_eq(node(name)->buffer[TORUS_DOWN], down_kib * KIB);
}

START_TEST(prunes_and_orders)
{
    place(site, shapes[_i].input);
    expect_shape(shapes[_i].expected);
}
END_TEST

START_TEST(without_a_tree_all_share_a_switch)
{
    place(NULL, "w.2.x b w.1.x B");
    expect_shape("switch(w.2.x(0) b(1 3) w.1.x(2))");
    expect_link("b", 10, 512, 512);
    ck_assert_int_eq(placement->unlisted_count, 0);
}
END_TEST

START_TEST(fills_in_what_the_file_omits)
{
    place(site, "a1 b1 c1");
    expect_link("a1", 25, 1024, 1024); /* from an ancestor */
    expect_link("b1", 40, 256, 256);
    expect_link("c1", 10, 256, 256); /* the lowest in the file */
    expect_link("a", 100, 1024, 1024);
    expect_link("b", 200, 256, 1024);
    expect_link("c", 10, 256, 256);
    expect_link("east", 40, 1024, 256); /* the fastest host beneath */
    ck_assert_int_eq(node("b")->cables, 2);
    ck_assert_int_eq(node("b1")->cables, 1);
    ck_assert_double_eq(node("east")->latency, 4e-3);
    ck_assert_double_eq(node("a")->latency, 0);

    place(site, "a1 c1");
    expect_link("east", 40, 1024, 256); /* a cable does not change with the job */
}
END_TEST

START_TEST(has_figures_for_a_plain_slurm_file)
{
    place("SwitchName=a Nodes=x LinkSpeed=1000\nSwitchName=b Nodes=y\n"
          "SwitchName=s Switches=a,b\nSwitchName=t Switches=a,b",
          "x y");
    expect_link("x", 10, 512, 512);
    expect_link("a", 20, 512, 512);
}
END_TEST

START_TEST(an_empty_leaf_speeds_up_no_uplink)
{
    place("SwitchName=a Nodes=x HostLink=1G\nSwitchName=e HostLink=100G\n"
          "SwitchName=m Switches=a,e\nSwitchName=b Nodes=y",
          "x y");
    expect_link("m", 1, 512, 512);
}
END_TEST

START_TEST(unlisted_hosts_get_the_slowest_uplink)
{
    place(site, "z c1 y z");
    ck_assert_int_eq(placement->unlisted_count, 2);
    expect_link("unlisted", 1, 256, 256);
    expect_link("z", 10, 256, 256);

    place(site, "z a1");
    expect_link("unlisted", 10, 256, 256);

    place(site, "z y");
    ck_assert_int_eq(placement->unlisted_count, 2);
    ck_assert_double_eq(node("unlisted")->rate, 0);

    place("SwitchName=s Nodes=x", "z x");
    expect_shape("s(x(1) unlisted(z(0)))");
}
END_TEST

START_TEST(ports_queue_when_fed_faster_than_they_drain)
{
    place(site, "a1 a2 a3 a4 b1");
    ck_assert(!node("a")->queues[TORUS_UP]); /* 4 x 25 into 100 */
    ck_assert(node("a")->queues[TORUS_DOWN]);
    ck_assert(node("b")->queues[TORUS_UP] && node("b")->queues[TORUS_DOWN]); /* parallel cables */
    ck_assert(!node("a1")->queues[TORUS_UP] && node("a1")->queues[TORUS_DOWN]);

    place(site, "a1 a2 a3 a4 a5 b1");
    ck_assert(node("a")->queues[TORUS_UP]);

    place(site, "a1 a2"); /* the uplink is pruned, and feeds nothing */
    ck_assert(!node("a1")->queues[TORUS_DOWN]);
    ck_assert(!node("a")->queues[TORUS_UP] && !node("a")->queues[TORUS_DOWN]);
}
END_TEST

START_TEST(refuses_an_empty_communicator)
{
    ck_assert_int_eq(torus_placement_create(NULL, NULL, 0, &placement), TORUS_ERR_INPUT);
    ck_assert_ptr_null(placement);
}
END_TEST

TCase *torus_test_placement(void)
{
    TCase *tests = tcase_create("placement");
    tcase_add_checked_fixture(tests, NULL, forget_placement);
    tcase_add_loop_test(tests, prunes_and_orders, 0, COUNT(shapes));
    tcase_add_test(tests, without_a_tree_all_share_a_switch);
    tcase_add_test(tests, fills_in_what_the_file_omits);
    tcase_add_test(tests, has_figures_for_a_plain_slurm_file);
    tcase_add_test(tests, an_empty_leaf_speeds_up_no_uplink);
    tcase_add_test(tests, unlisted_hosts_get_the_slowest_uplink);
    tcase_add_test(tests, ports_queue_when_fed_faster_than_they_drain);
    tcase_add_test(tests, refuses_an_empty_communicator);
    return tests;
}
