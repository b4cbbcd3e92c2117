/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <stdlib.h>

#include "base/bounds.h"
#include "support.h"

/* Switches s1 to sN, each above the next, and then the last line. The caller frees it. */
static char *chain(int length, const char *last_list, const char *last_line)
{
    text_t text;
    text_open(&text);
    for (int i = 1; i < length; ++i) {
        fprintf(text.stream, "SwitchName=s%d Switches=s%d\n", i, i + 1);
    }
    fprintf(text.stream, "SwitchName=s%d %s\n%s", length, last_list, last_line);
    return text_close(&text);
}

static void expect_chain_refused(int length, const char *last_list, const char *last_line,
                                 const char *message)
{
    char *text = chain(length, last_list, last_line);
    expect_refusal(text, message);
    free(text);
}

START_TEST(limits_depth)
{
    const char *message = "t.conf:1: more than 32 levels of switches";
    expect_chain_refused(TORUS_MAX_DEPTH + 1, "Nodes=x", "", message);
    expect_chain_refused(TORUS_MAX_DEPTH, "Nodes=x", "SwitchName=second_root", message);
    expect_chain_refused(TORUS_MAX_SWITCHES, "Nodes=x", "", message);
    expect_chain_refused(TORUS_MAX_SWITCHES, "Switches=s1", "", "t.conf:100000: cycle");
}
END_TEST

START_TEST(routes_through_the_deepest_tree)
{
    char *text = chain(TORUS_MAX_DEPTH, "Nodes=x", "");
    torus_tree_t *tree = parse(text);
    torus_placement_t *placement = NULL;
    int32_t links[TORUS_MAX_ROUTE];
    ck_assert_int_eq(torus_placement_create(tree, (const char *[]){"x", "y"}, 2, &placement),
                     TORUS_OK);
    ck_assert_int_eq(torus_route(placement, 0, 1, links), TORUS_MAX_DEPTH + 2);
    torus_placement_free(placement);
    torus_tree_free(tree);
    free(text);
}
END_TEST

START_TEST(limits_counts)
{
    expect_chain_refused(TORUS_MAX_SWITCHES, "", "SwitchName=more",
                         "t.conf:100001: more than 100000 switches");
    expect_refusal("SwitchName=a Nodes=a[1-1000]-[1-1000]\nSwitchName=b Nodes=b",
                   "t.conf:2: more than 1000000 hosts");
    expect_refusal("SwitchName=a Switches=a[1-1000]-[1-1000]\nSwitchName=b Switches=a",
                   "t.conf:2: more than 1000000 links between switches");
}
END_TEST

START_TEST(limits_names)
{
    char text[600];
    snprintf(text, sizeof(text), "SwitchName=%0255d Nodes=%0253d[9-10]", 0, 0);
    torus_tree_t *tree = parse(text);
    ck_assert_int_eq(tree->host_count, 2);
    torus_tree_free(tree);

    snprintf(text, sizeof(text), "SwitchName=%0256d", 0);
    expect_refusal(text, "t.conf:1: a switch needs a name of 1 to 255 bytes");

    char message[200];
    snprintf(text, sizeof(text), "SwitchName=s Nodes=%0254d[9-10]", 0);
    snprintf(message, sizeof(message), "t.conf:1: bad list \"%080d...\": a name is longer than", 0);
    expect_refusal(text, message);
}
END_TEST

START_TEST(reads_a_large_site)
{
    text_t text;
    text_open(&text);
    fputs("SwitchName=spine1 Switches=leaf[0-3999]\nSwitchName=spine2 Switches=leaf[0-3999]\n",
          text.stream);
    for (int leaf = 3999; leaf >= 0; --leaf) {
        fprintf(text.stream, "SwitchName=leaf%d Nodes=r%dn[0-14].example\n", leaf, leaf);
    }
    torus_tree_t *tree = parse(text_close(&text));
    ck_assert_int_eq(tree->switch_count, 4001);
    ck_assert_int_eq(tree->host_count, 60000);
    int found = 0;
    for (int host = 0; host < tree->host_count; ++host) {
        char name[32];
        snprintf(name, sizeof(name), "R%dN%d", host / 15, host % 15);
        found +=
            host == torus_tree_find_host(tree, name) && 1 + host / 15 == tree->hosts[host].leaf;
    }
    ck_assert_int_eq(found, 60000);
    torus_tree_free(tree);
    free(text.bytes);
}
END_TEST

TCase *torus_test_limits(void)
{
    TCase *tests = tcase_create("limits");
    tcase_add_test(tests, limits_depth);
    tcase_add_test(tests, routes_through_the_deepest_tree);
    tcase_add_test(tests, limits_counts);
    tcase_add_test(tests, limits_names);
    tcase_add_test(tests, reads_a_large_site);
    return tests;
}
