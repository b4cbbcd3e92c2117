/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The format of the rules, and which communicators they apply to. */

#include "select/rules.h"

#include <stdlib.h>
#include <string.h>

#include "tuning.h"

#define HEAD "Version=1\nTopology=any\n"
#define SHAPE HEAD "Shape=any Ranks=4 Hosts=4\n"
#define RULE SHAPE "Collective=bcast From=0 "

static const char sample[] = SHAPE "Collective=allreduce From=0 Algorithm=fallback\n"
                                   "Collective=allreduce From=12KiB Algorithm=ring Window=48KiB "
                                   "Segment=1536\nEnd\n";

static const char site[] = "SwitchName=a Nodes=a[0-3]\nSwitchName=b Nodes=b[0-3]\n"
                           "SwitchName=c Nodes=c[0-3] HostLink=1Gbps\n"
                           "SwitchName=top Switches=a,b,c HostLink=10Gbps\n";

static torus_error_t error;

static torus_rules_t *parse(const char *text)
{
    torus_rules_t *rules = NULL;
    torus_status_t status = torus_rules_parse(text, strlen(text), "r", &rules, &error);
    ck_assert_msg(TORUS_OK == status, "%s", error.text);
    return rules;
}

static uint64_t digest(const char *text)
{
    torus_rules_t *rules = parse(text);
    uint64_t result = torus_rules_digest(rules);
    torus_rules_free(rules);
    return result;
}

static torus_tree_t *tree_of(const char *text)
{
    torus_tree_t *tree = NULL;
    ck_assert_int_eq(TORUS_OK, torus_tree_parse(text, strlen(text), "t", &tree, &error));
    return tree;
}

/* hosts is as "a0 a1 b0". */
static torus_placement_t *place(const char *hosts)
{
    char words[64];
    const char *names[16];
    int32_t size = 0;
    torus_tree_t *tree = tree_of(site);
    torus_placement_t *placement = NULL;
    snprintf(words, sizeof(words), "%s", hosts);
    for (char *word = strtok(words, " "); NULL != word; word = strtok(NULL, " ")) {
        names[size++] = word;
    }
    ck_assert_int_eq(TORUS_OK, torus_placement_create(tree, names, size, &placement));
    torus_tree_free(tree);
    return placement;
}

static void set(torus_rules_t *rules, const char *hosts, const char *collective, size_t window)
{
    torus_pattern_t pattern = 0 == strcmp(collective, "bcast") ? TORUS_BCAST : TORUS_REDUCE;
    const torus_rule_t rule = {0, {torus_algorithm_find(pattern, "chain"), window, 0}};
    torus_placement_t *placement = place(hosts);
    ck_assert_int_eq(TORUS_OK, torus_rules_set(rules, placement, collective, &rule, 1, &error));
    torus_placement_free(placement);
}

/* Of the first rule, or 0 if there is none. */
static size_t window_for(const torus_rules_t *rules, const char *hosts, const char *collective)
{
    int32_t count = 0;
    torus_placement_t *placement = place(hosts);
    const torus_rule_t *list = torus_rules_for(rules, placement, collective, &count);
    torus_placement_free(placement);
    ck_assert((NULL == list) == (0 == count));
    return NULL == list ? 0 : list->recipe.window;
}

static torus_rules_t *rewrite(torus_rules_t *rules)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    torus_rules_write(rules, stream);
    fclose(stream);
    torus_rules_free(rules);
    rules = parse(text);
    free(text);
    return rules;
}

START_TEST(values_are_read_and_written)
{
    int32_t count = 0;
    torus_rules_t *rules = rewrite(parse(sample));
    torus_placement_t *placement = place("a0 a1 b0 c0");
    const torus_rule_t *list = torus_rules_for(rules, placement, "allreduce", &count);
    const torus_recipe_t ring = {torus_algorithm_find(TORUS_ALLREDUCE, "ring"), 48 * KIB, 1536};
    ck_assert_int_eq(2, count);
    ck_assert(0 == list[0].from && NULL == list[0].recipe.algorithm);
    ck_assert(12 * KIB == list[1].from && torus_recipes_match(&ring, &list[1].recipe));
    ck_assert_ptr_null(torus_rules_for(rules, placement, "alltoallv", &count));
    torus_placement_free(placement);
    torus_rules_free(rules);
}
END_TEST

START_TEST(the_digest_is_of_the_meaning)
{
    ck_assert(digest(sample)
              == digest("\xef\xbb\xbf# Tuned.\r\nversion = 1\r\nTOPOLOGY=Any\r\n\r\n"
                        "hosts=4\tranks=4 shape=any\r\n"
                        "Collective=Allreduce From=12288 Segment=1.5K \\\r\n"
                        "  Window=\"48 KiB\" Algorithm=Ring # why\r\n"
                        "Collective=allreduce From=0B Algorithm=fallback Window=auto\r\nend"));
    static const char *const changes[][2] = {
        {"12KiB", "13KiB"},     {"48KiB", "49KiB"},       {"1536", "1537"}, {"Hosts=4", "Hosts=3"},
        {"Ranks=4", "Ranks=5"}, {"fallback", "doubling"}, {"any\n", "none"}};
    char text[sizeof(sample) + 1];
    for (int i = 0; i < COUNT(changes); ++i) {
        const char *at = strstr(sample, changes[i][0]);
        size_t cut = strcspn(changes[i][0], "\n");
        snprintf(text, sizeof(text), "%.*s%s%s", (int) (at - sample), sample, changes[i][1],
                 at + cut);
        ck_assert_msg(digest(sample) != digest(text), "%s", changes[i][1]);
    }
}
END_TEST

START_TEST(every_cut_is_noticed)
{
    torus_rules_t *rules = NULL;
    for (size_t length = 0; length < strlen(sample) - 1; ++length) {
        ck_assert_int_eq(TORUS_ERR_INPUT, torus_rules_parse(sample, length, "r", &rules, &error));
        ck_assert_ptr_null(rules);
    }
}
END_TEST

static const char *const refusals[][2] = {
    {"", "r:1: not a rules file"},
    {"SwitchName=a Nodes=a", "r:1: not a rules file"},
    {"#\nVersion=2 Flavour=x\n???", "r:2: version 2 is newer than this torus"},
    {"Version=0", "r:1: Version=0: not a whole number"},
    {"Version=1\nEnd", "r:2: Topology= must follow"},
    {"Version=1\nTopology=12ab", "r:2: Topology=12ab: neither"},
    {HEAD "Topology=any", "r:3: Topology=any: belongs once"},
    {HEAD "End\nEnd", "r:4: only comments may follow"},
    {HEAD "Shape=any Ranks=4", "r:3: the line lacks Hosts="},
    {HEAD "Shape=any Ranks=4 Hosts=5", "r:3: Hosts=5: more hosts than ranks"},
    {HEAD "Collective=bcast From=0 Algorithm=chain", "r:3: Collective=bcast: a Shape= line"},
    {SHAPE, "r:3: the file is cut short"},
    {SHAPE "Shape=any Ranks=4 Hosts=4", "r:4: Shape=any: the file has this shape already"},
    {SHAPE "Collective=gatherv From=0 Algorithm=direct", "r:4: Collective=gatherv: not a"},
    {SHAPE "Collective=bcast From=8 Algorithm=chain\n\nEnd", "r:4: the lowest rule for bcast"},
    {SHAPE "Collective=reduce From=0 Algorithm=fallback Window=1K",
     "r:4: Algorithm=fallback: takes"},
    {RULE "Algorithm=fallback", "r:4: Algorithm=fallback: choose from chain"},
    {RULE "Algorithm=multicast", "r:4: Algorithm=multicast: choose from"},
    {RULE "Algorithm=chain Widow=1K", "r:4: unknown key \"Widow\""},
    {RULE "Algorithm=chain From=1", "r:4: From=1: the line has this key already"},
    {RULE "Algorithm=chain Ranks=1", "r:4: Ranks= does not belong on a Collective= line"},
    {RULE "Algorithm=chain Window=-1", "r:4: Window=-1: not a number"},
    {RULE "Algorithm=chain Window=1,024", "r:4: Window=1,024: a number takes"},
    {RULE "Algorithm=chain Window=18446744073709551617", "r:4: Window=18446744073709551617: more"},
    {RULE "Algorithm=chain\nCollective=bcast From=0 Algorithm=chain", "r:5: a second rule from 0"},
};

static void expect_refusal(const char *text, const char *message)
{
    torus_rules_t *rules = NULL;
    ck_assert_int_eq(TORUS_ERR_INPUT, torus_rules_parse(text, strlen(text), "r", &rules, &error));
    ck_assert_msg(error.text == strstr(error.text, message), "%s", error.text);
}

START_TEST(a_fault_names_its_line_and_cause)
{
    expect_refusal(refusals[_i][0], refusals[_i][1]);
}
END_TEST

START_TEST(limits_are_kept)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    fputs(SHAPE, stream);
    for (int i = 0; i <= TORUS_MAX_SHAPES; ++i) {
        fprintf(stream,
                0 == _i ? "Shape=any Hosts=1 Ranks=1%d\n"
                        : "Collective=bcast Algorithm=chain From=%d\n",
                i);
    }
    fclose(stream);
    expect_refusal(text, 0 == _i ? "r:4099: more than 4096 shapes" : "r:260: more than 256 rules");
    free(text);
}
END_TEST

START_TEST(a_shape_is_wiring_and_figures_but_not_names_or_order)
{
    torus_rules_t *rules = torus_rules_create(NULL);
    set(rules, "a0 a1 a2 b0", "bcast", 1);
    set(rules, "a0 a0 a0 a1", "bcast", 2);
    rules = rewrite(rules);
    ck_assert_uint_eq(1, window_for(rules, "b3 a2 b1 b0", "bcast"));
    ck_assert_uint_eq(2, window_for(rules, "b2 b1 b2 b2", "bcast"));
    static const char *const others[] = {"a0 a1 b0 b1", "a0 a1 a2 a3", "a0 a1 a2 c0",
                                         "a0 a0 a1 a1", "a0 a0 a0 b0", "a0 a1 b0"};
    for (int i = 0; i < COUNT(others); ++i) {
        ck_assert_msg(0 == window_for(rules, others[i], "bcast"), "%s", others[i]);
    }
    torus_rules_free(rules);
}
END_TEST

START_TEST(setting_replaces_one_collective_of_one_shape)
{
    torus_rules_t *rules = parse(RULE "Algorithm=chain Window=9\nEnd");
    set(rules, "a0 a1 b0 b1", "reduce", 1);
    ck_assert_uint_eq(9, window_for(rules, "a0 a1 b0 b1", "bcast"));
    set(rules, "a0 a1 b0 b1", "bcast", 2);
    set(rules, "a2 a3 b2 b3", "bcast", 3);
    rules = rewrite(rules);
    ck_assert_uint_eq(1, window_for(rules, "a0 a1 b0 b1", "reduce"));
    ck_assert_uint_eq(3, window_for(rules, "a0 a1 b0 b1", "bcast"));
    ck_assert_uint_eq(9, window_for(rules, "a0 a1 a2 a3", "bcast"));
    torus_rules_free(rules);
}
END_TEST

START_TEST(rules_fit_their_own_tree)
{
    torus_tree_t *tree = tree_of(site);
    torus_tree_t *other = tree_of("SwitchName=a Nodes=a[0-3]");
    torus_rules_t *rules = rewrite(torus_rules_create(tree));
    torus_rules_t *flat = rewrite(torus_rules_create(NULL));
    ck_assert(torus_rules_fit_tree(rules, tree) && torus_rules_fit_tree(flat, NULL));
    ck_assert(!torus_rules_fit_tree(rules, other) && !torus_rules_fit_tree(rules, NULL));
    ck_assert(!torus_rules_fit_tree(flat, tree));
    torus_rules_forget_tree(rules);
    rules = rewrite(rules);
    ck_assert(torus_rules_fit_tree(rules, other) && torus_rules_fit_tree(rules, NULL));
    torus_rules_free(rules);
    torus_rules_free(flat);
    torus_tree_free(tree);
    torus_tree_free(other);
}
END_TEST

TCase *torus_test_rules(void)
{
    TCase *tests = tcase_create("rules");
    tcase_add_test(tests, values_are_read_and_written);
    tcase_add_test(tests, the_digest_is_of_the_meaning);
    tcase_add_test(tests, every_cut_is_noticed);
    tcase_add_loop_test(tests, a_fault_names_its_line_and_cause, 0, COUNT(refusals));
    tcase_add_loop_test(tests, limits_are_kept, 0, 2);
    tcase_add_test(tests, a_shape_is_wiring_and_figures_but_not_names_or_order);
    tcase_add_test(tests, setting_replaces_one_collective_of_one_shape);
    tcase_add_test(tests, rules_fit_their_own_tree);
    return tests;
}
