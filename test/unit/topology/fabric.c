/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "support.h"

#define LEAVES "SwitchName=a Nodes=1\nSwitchName=b Nodes=2\n"
#define MORE_LEAVES LEAVES "SwitchName=c Nodes=3\nSwitchName=d Nodes=4\n"

static const example_t fabrics[] = {
    /* Order follows the lists, not the lines. */
    {LEAVES "SwitchName=t Switches=b,a,b", "t(b(2) a(1))"},
    {"SwitchName=t Switches=m,b\nSwitchName=m Switches=a\n" LEAVES, "t(m(a(1)) b(2))"},
    {"SwitchName=s Nodes=x\nSwitchName=S Nodes=y\nSwitchName=t Switches=S,s", "t(S(y) s(x))"},
    /* Empty leaves. */
    {"SwitchName=s", "s()"},
    {"SwitchName=e Nodes=\nSwitchName=f Nodes=(null)\nSwitchName=t Switches=e,f", "t(e() f())"},
    /* Several roots. */
    {LEAVES, "top(a(1) b(2))"},
    {LEAVES "SwitchName=top Switches=a", "top2(b(2) top(a(1)))"},
    /* The first line to list a host has it. */
    {"SwitchName=a Nodes=x,y,x\nSwitchName=b Nodes=Y,z\nSwitchName=t Switches=b,a",
     "t(b(z) a(x y))"},
    /* Leaf and spine. */
    {LEAVES "SwitchName=s Switches=a,b\nSwitchName=t Switches=b,a\nSwitchName=u Switches=a,b",
     "s(a*3(1) b*3(2))"},
    {MORE_LEAVES "SwitchName=s Switches=a,b\nSwitchName=t Switches=c,d\nSwitchName=u Switches=b,c",
     "s(a(1) b*2(2) c*2(3) d(4))"},
    /* A fat tree of two pods, in which each core reaches one spine of each. */
    {MORE_LEAVES "SwitchName=p1 Switches=a,b\nSwitchName=p2 Switches=a,b\n"
                 "SwitchName=q1 Switches=c,d\nSwitchName=q2 Switches=c,d\n"
                 "SwitchName=k1 Switches=p1,q1\nSwitchName=k2 Switches=p2,q2",
     "k1(p1*2(a*2(1) b*2(2)) q1*2(c*2(3) d*2(4)))"},
    /* A cable that passes a level by. */
    {LEAVES "SwitchName=t Switches=a,m\nSwitchName=m Switches=a,b", "t(m(a(1) b(2)))"},
    /* A written count is of all cables, but each parent has one. */
    {"SwitchName=a Uplink=4x1G\nSwitchName=b Uplink=1G\n"
     "SwitchName=s Switches=a,b\nSwitchName=t Switches=a,b",
     "s(a*4() b*2())"},
    /* Blocks. */
    {"BlockName=b1 Nodes=g[1-2]\nBlockName=b2 Nodes=g[3-4]\nBlockSizes=2,4",
     "top(b1(g1 g2) b2(g3 g4))"},
    /* What scontrol prints. */
    {"SwitchName=a Level=0 LinkSpeed=1 Nodes=x\nSwitchName=e Level=0 LinkSpeed=1 Nodes=\n"
     "SwitchName=s Level=1 LinkSpeed=1 Nodes=x Switches=a\n",
     "top(e() s(a(x)))"},
    {"BlockName=b1 BlockIndex=0 Nodes=x BlockSize=1\nBlockName=b2 BlockIndex=1 Nodes=y "
     "BlockSize=1\n"
     "AggregatedBlock=b[1-2] BlockIndex=2 Nodes=x,y BlockSize=2\n",
     "top(b1(x) b2(y))"},
};

static const example_t miswirings[] = {
    {LEAVES "SwitchName=t Switches=a,B", "t.conf:3: switch \"t\" lists the undefined switch \"B\""},
    {LEAVES "SwitchName=a", "t.conf:3: duplicate switch \"a\", first defined at t.conf:1"},
    {LEAVES "SwitchName=t Switches=a,t", "t.conf:3: cycle: switch \"t\" lists itself"},
    {LEAVES "SwitchName=s Switches=a,t\nSwitchName=t Switches=s",
     "t.conf:4: cycle: switch \"t\" lists \"s\", which is also above it"},
    {"SwitchName=r Switches=s\nSwitchName=s Switches=t\nSwitchName=t Switches=u\n"
     "SwitchName=u Switches=s",
     "t.conf:4: cycle: switch \"u\" lists \"s\""},
};

START_TEST(becomes_a_tree)
{
    expect_tree(fabrics[_i].input, fabrics[_i].expected);
}
END_TEST

START_TEST(refuses_miswiring)
{
    expect_refusal(miswirings[_i].input, miswirings[_i].expected);
}
END_TEST

START_TEST(merged_switches_take_the_worst_figures)
{
    torus_tree_t *tree = parse("SwitchName=top Switches=s,t,u\nSwitchName=a Nodes=x\n"
                               "SwitchName=s Switches=a Uplink=2x100G Buffer=1MiB Latency=1ms\n"
                               "SwitchName=t Switches=a Uplink=40G Buffer=2MiB Latency=2ms\n"
                               "SwitchName=u Switches=a\n");
    const torus_switch_t *spine = &tree->switches[1];
    ck_assert_int_eq(spine->uplink_count, 4);
    ck_assert_double_eq(spine->uplink_rate, 40e9);
    ck_assert_uint_eq(spine->buffer, 1048576);
    ck_assert_double_eq(spine->latency, 2e-3);
    torus_tree_free(tree);
}
END_TEST

START_TEST(a_bond_is_inherited_whole)
{
    torus_tree_t *tree = parse("SwitchName=top Switches=s,t,c\n"
                               "SwitchName=s Switches=a,b HostLink=40G\n"
                               "SwitchName=t Switches=a,b HostLink=2x10G\n"
                               "SwitchName=a Nodes=x\nSwitchName=b Nodes=y HostLink=25G\n"
                               "SwitchName=c Nodes=z\n");
    for (int32_t i = 0; i < tree->host_count; ++i) {
        const torus_switch_t *leaf = &tree->filled[tree->hosts[i].leaf];
        const bool is_bonded = 'y' != tree->hosts[i].name[0];
        ck_assert_int_eq(leaf->host_cables, is_bonded ? 2 : 1);
        ck_assert_double_eq(leaf->host_rate, is_bonded ? 10e9 : 25e9);
        ck_assert_double_eq(leaf->uplink_rate, is_bonded ? 20e9 : 25e9);
    }
    torus_tree_free(tree);
    expect_refusal("SwitchName=a HostLink=0x25G", "t.conf:1: HostLink=0x25G: cables are counted");
}
END_TEST

static uint64_t fingerprint_of(const char *text)
{
    torus_tree_t *tree = parse(text);
    const uint64_t fingerprint = tree->fingerprint;
    torus_tree_free(tree);
    return fingerprint;
}

START_TEST(only_a_bond_changes_the_fingerprint)
{
    const uint64_t released = UINT64_C(0xef3dfdb5149372be);
    ck_assert_uint_eq(fingerprint_of("SwitchName=a Nodes=x HostLink=25G"), released);
    ck_assert_uint_eq(fingerprint_of("SwitchName=a Nodes=x HostLink=1x25G"), released);
    ck_assert_uint_ne(fingerprint_of("SwitchName=a Nodes=x HostLink=2x25G"), released);
}
END_TEST

TCase *torus_test_fabric(void)
{
    TCase *tests = tcase_create("fabric");
    tcase_add_loop_test(tests, becomes_a_tree, 0, COUNT(fabrics));
    tcase_add_loop_test(tests, refuses_miswiring, 0, COUNT(miswirings));
    tcase_add_test(tests, merged_switches_take_the_worst_figures);
    tcase_add_test(tests, a_bond_is_inherited_whole);
    tcase_add_test(tests, only_a_bond_changes_the_fingerprint);
    return tests;
}
