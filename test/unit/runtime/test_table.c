/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The table of choices, and the ranges that its rows are made of. */

#include <stdio.h>
#include <string.h>

#include "communicator.h"
#include "select/combining_choice.h"
#include "select/linear_cases.h"

#define LOOKUPS 60

#define RULES                                                                                      \
    "Version=1\nTopology=any\nShape=any Ranks=8 Hosts=8\n"                                         \
    "Collective=allreduce From=0 Algorithm=binomial\n"                                             \
    "Collective=allreduce From=1000 Algorithm=fallback\n"                                          \
    "Collective=allreduce From=1MiB Algorithm=ring Window=32KiB Segment=4KiB\nEnd\n"

static scenario_t scenario;
static torus_settings_t settings;
static torus_rules_t *rules;
static torus_table_t table;

static void open_table_on(const char *file, int32_t hosts, int32_t ranks, bool has_rules)
{
    torus_error_t error;

    torus_scenario_deal(&scenario, file, hosts, ranks, (torus_coll_spec_t){0});
    rules = NULL;
    ck_assert(!has_rules
              || TORUS_OK == torus_rules_parse(RULES, strlen(RULES), "r", &rules, &error));
    settings = torus_default_settings();
    torus_table_init(&table, &(torus_team_config_t){.placement = scenario.spec.placement,
                                                    .rules = rules,
                                                    .settings = &settings});
}

static void open_table(const char *file, bool has_rules)
{
    open_table_on(file, 8, 8, has_rules);
}

static void close_table(void)
{
    torus_table_clear(&table);
    torus_rules_free(rules);
    torus_scenario_destroy(&scenario);
}

static void expect_sorted_and_covering(const torus_ranges_t *ranges)
{
    REQUIRE(ranges->count > 0 && 0 == ranges->items[0].from, "no range starts at 0");
    for (int32_t i = 1; i < ranges->count; ++i) {
        const torus_action_t *a = &ranges->items[i - 1].action;
        const torus_action_t *b = &ranges->items[i].action;

        REQUIRE(ranges->items[i - 1].from < ranges->items[i].from, "the ranges are not sorted");
        REQUIRE(!torus_recipes_match(&a->recipe, &b->recipe) || a->is_open != b->is_open
                    || a->learns != b->learns,
                "two neighbours have one action");
    }
}

static torus_action_t look_up(torus_table_t *in, torus_collective_t collective, unsigned variant,
                              size_t bytes)
{
    bool is_new = false;
    torus_row_t *row = torus_table_row(in, collective, variant, &is_new);
    torus_action_t action;

    REQUIRE(NULL != row && torus_table_action(in, row, bytes, &action), "out of memory");
    REQUIRE(!action.is_open, "%zu bytes have no action", bytes);
    expect_sorted_and_covering(&row->ranges);
    return action;
}

static const char *name_of(torus_action_t action)
{
    return NULL == action.recipe.algorithm ? "fallback" : action.recipe.algorithm->name;
}

static const char *allreduce_by(unsigned variant, size_t bytes)
{
    return name_of(look_up(&table, TORUS_COLL_allreduce, variant, bytes));
}

START_TEST(ranges_hold_what_was_last_written)
{
    random_t random = {.seed = 1};
    torus_ranges_t ranges = {0};
    size_t windows[64] = {0};

    ck_assert(torus_ranges_write(&ranges, 0, SIZE_MAX, (torus_action_t){0}));
    for (int32_t write = 0; write < 2000; ++write) {
        const int32_t first = random_below(&random, 64);
        const int32_t last = first + random_below(&random, 64 - first);
        const torus_action_t action = {.recipe.window = (size_t) random_below(&random, 3)};

        REQUIRE(torus_ranges_write(&ranges, first, 63 == last ? SIZE_MAX : (size_t) last, action),
                "out of memory");
        expect_sorted_and_covering(&ranges);
        for (int32_t bytes = 0; bytes < 64; ++bytes) {
            windows[bytes] =
                first <= bytes && bytes <= last ? action.recipe.window : windows[bytes];
            REQUIRE(windows[bytes] == torus_ranges_find(&ranges, bytes)->action.recipe.window,
                    "write %" PRId32 " leaves %" PRId32 " bytes wrong", write, bytes);
        }
    }
    ck_assert_uint_eq(torus_ranges_find(&ranges, SIZE_MAX)->action.recipe.window, windows[63]);
    free(ranges.items);
}
END_TEST

START_TEST(the_estimates_choose_once_for_each_class)
{
    open_table(FULL_FILE, false);
    for (size_t bytes = KIB; bytes < 4096 * KIB; bytes += 1 + bytes / 7) {
        const torus_coll_spec_t spec =
            torus_table_spec(&table, TORUS_ALLTOALL, torus_size_class(bytes));
        const torus_action_t action = look_up(&table, TORUS_COLL_alltoall, 0, bytes);

        ck_assert(spec.bytes <= bytes && bytes - spec.bytes <= spec.bytes / 8);
        ck_assert_ptr_eq(action.recipe.algorithm, torus_algorithm_choose(&spec));
        /* Sixteen pairs cross the uplink. */
        ck_assert(action.learns == (16 * bytes > 32 * KIB));
    }
    close_table();
}
END_TEST

/* One rank whose mean is just past a power of two must not veto what suits the others. */
START_TEST(slow_rates_do_not_change_how_a_small_alltoallv_is_combined)
{
    const char *const files[] = {"SwitchName=a Nodes=n[0-3]\n",
                                 "SwitchName=a Nodes=n[0-3] HostLink=200Mbps Buffer=1MiB\n"};
    torus_combining_way_t way = TORUS_UNCOMBINED;
    bool is_new = false;

    open_table_on(files[_i], 4, 16, false);
    torus_row_t *row = torus_table_row(&table, TORUS_COLL_alltoallv, 0, &is_new);

    ck_assert(torus_combining_way(&table, row, 128, 60, &way));
    ck_assert_int_eq(way, TORUS_PADDED);
    ck_assert(torus_combining_way(&table, row, 2 * KIB, KIB + 1, &way));
    ck_assert_int_eq(way, TORUS_COMPACT);
    close_table();
}
END_TEST

/* On one switch, a vector crosses a host's link less than twice. */
START_TEST(slow_rates_do_not_change_the_choice_for_a_burst)
{
    const char *const files[] = {"SwitchName=a Nodes=n[0-7] HostLink=1280Mbps\n",
                                 "SwitchName=a Nodes=n[0-7] HostLink=20Mbps\n"};
    const torus_algorithm_t *chosen[2][2];

    for (int i = 0; i < 2; ++i) {
        open_table(files[i], false);
        chosen[i][0] =
            look_up(&table, TORUS_COLL_allreduce, TORUS_VARIANT_KEPT, 2 * KIB).recipe.algorithm;
        chosen[i][1] =
            look_up(&table, TORUS_COLL_allreduce, TORUS_VARIANT_KEPT, 5 * KIB).recipe.algorithm;
        close_table();
    }
    ck_assert_ptr_eq(chosen[0][0], &torus_allreduce_doubling);
    ck_assert_ptr_eq(chosen[1][0], &torus_allreduce_doubling);
    ck_assert_ptr_eq(chosen[0][1], &torus_allreduce_doubling);
    ck_assert_ptr_eq(chosen[1][1], &torus_allreduce_halving);
}
END_TEST

START_TEST(only_small_blocking_reductions_fall_back)
{
    open_table(FULL_FILE, false);
    ck_assert_str_eq(allreduce_by(0, 8), "fallback");
    ck_assert_str_ne(allreduce_by(0, 1024 * KIB), "fallback");
    ck_assert_str_ne(allreduce_by(TORUS_VARIANT_REQUEST, 8), "fallback");
    ck_assert_str_ne(allreduce_by(TORUS_VARIANT_KEPT, 8), "fallback");
    ck_assert_ptr_nonnull(look_up(&table, TORUS_COLL_allgather, 0, 8).recipe.algorithm);

    const size_t limit = table.fallback.max_bytes[TORUS_BLOCKING][TORUS_COLL_allreduce];
    ck_assert_str_eq(allreduce_by(0, limit), "fallback");
    ck_assert_str_ne(allreduce_by(0, limit + 1), "fallback");
    ck_assert_uint_eq(table.fallback.max_bytes[TORUS_NONBLOCKING][TORUS_COLL_allreduce], 0);
    close_table();
}
END_TEST

static const char *choice_for(torus_collective_t collective, size_t bytes)
{
    return name_of(look_up(&table, collective, 0, bytes));
}

START_TEST(a_guessed_rate_adds_no_hops_to_a_middling_call)
{
    open_table_on("SwitchName=s Nodes=n[0-15]\n", 16, 16, false);
    ck_assert_str_eq(choice_for(TORUS_COLL_allreduce, 8 * KIB), "fallback");
    ck_assert_str_eq(choice_for(TORUS_COLL_allgather, 16 * KIB), "bruck");
    ck_assert_str_eq(choice_for(TORUS_COLL_bcast, 32 * KIB), "binary_tree");
    ck_assert_str_eq(choice_for(TORUS_COLL_bcast, 64 * KIB), "chain");
    ck_assert_str_eq(choice_for(TORUS_COLL_allgather, 128 * KIB), "ring");
    ck_assert_str_eq(choice_for(TORUS_COLL_reduce_scatter_block, 16 * KIB), "halving");
    /* There Open MPI's is a ring too. */
    ck_assert_str_eq(choice_for(TORUS_COLL_reduce_scatter, 16 * KIB), "ring");
    close_table();

    open_table_on("SwitchName=s Nodes=n[0-15] HostLink=1Gbps\n", 16, 16, false);
    ck_assert_str_eq(choice_for(TORUS_COLL_allreduce, 8 * KIB), "halving");
    ck_assert_str_eq(choice_for(TORUS_COLL_allgather, 16 * KIB), "ring");
    close_table();
}
END_TEST

START_TEST(a_message_just_past_the_eager_limit_is_cut)
{
    open_table_on("SwitchName=s Nodes=n[0-1]\n", 2, 2, false);
    ck_assert_str_eq(choice_for(TORUS_COLL_bcast, 64 * KIB), "chain");
    ck_assert_str_eq(choice_for(TORUS_COLL_reduce, 64 * KIB), "chain");
    close_table();
}
END_TEST

START_TEST(rules_override_estimates_and_learning)
{
    open_table(PLAIN_FILE, true);
    ck_assert_str_eq(allreduce_by(0, 999), "binomial");
    ck_assert_str_eq(allreduce_by(0, 1000), "fallback");
    ck_assert_str_eq(allreduce_by(0, 1024 * KIB - 1), "fallback");
    ck_assert_str_eq(allreduce_by(0, 1024 * KIB), "ring");

    const torus_action_t action = look_up(&table, TORUS_COLL_allreduce, 0, 4096 * KIB);
    ck_assert(32 * KIB == action.recipe.window && 4 * KIB == action.recipe.segment);
    ck_assert(!action.learns);
    ck_assert(look_up(&table, TORUS_COLL_alltoall, 0, 4096 * KIB).learns);
    close_table();
}
END_TEST

START_TEST(a_rule_that_cannot_be_followed_leaves_the_estimates)
{
    open_table(FULL_FILE, true);
    ck_assert_str_ne(allreduce_by(TORUS_VARIANT_REQUEST, 1000), "fallback");
    ck_assert_str_eq(allreduce_by(TORUS_VARIANT_ORDERED | TORUS_VARIANT_KEPT, 1024 * KIB),
                     "halving");
    close_table();
}
END_TEST

START_TEST(a_forced_algorithm_overrides_all)
{
    open_table(PLAIN_FILE, 1 == _i);
    settings.choices[TORUS_COLL_allreduce] =
        torus_choice_of(torus_algorithm_find(TORUS_ALLREDUCE, "ring"));
    for (size_t bytes = 1; bytes < 4096 * KIB; bytes *= 3) {
        const torus_action_t action = look_up(&table, TORUS_COLL_allreduce, 0, bytes);

        ck_assert_str_eq(allreduce_by(0, bytes), "ring");
        ck_assert(!action.learns && 0 == action.recipe.window);
    }
    /* It would reorder the operands, and torus's own data follows only the estimates. */
    ck_assert_str_ne(allreduce_by(TORUS_VARIANT_ORDERED | TORUS_VARIANT_KEPT, 8), "ring");
    ck_assert_str_ne(allreduce_by(TORUS_VARIANT_INTERNAL, 8), "ring");
    close_table();
}
END_TEST

START_TEST(a_forced_fallback_takes_every_call)
{
    open_table(FULL_FILE, true);
    const torus_team_config_t config = table.config;
    settings.choices[TORUS_COLL_allreduce] = TORUS_CHOICE_FALLBACK;
    torus_table_init(&table, &config);
    for (torus_form_t form = TORUS_BLOCKING; form < TORUS_FORM_COUNT; ++form) {
        ck_assert(torus_falls_back_early(&table.fallback, TORUS_COLL_allreduce, form, 1 << 30));
        ck_assert(!torus_falls_back_early(&table.fallback, TORUS_COLL_alltoall, form, 1));
    }
    close_table();
}
END_TEST

static void ignore_line(void *context, const char *line)
{
    (void) context, (void) line;
}

/* Ranks meet sizes in different orders, and one of them prints its rows, which fills them in. */
START_TEST(the_order_of_lookups_does_not_matter)
{
    static const unsigned variants[] = {0, 0, TORUS_VARIANT_REQUEST, TORUS_VARIANT_KEPT};
    random_t random = {.seed = (uint64_t) _i};
    torus_table_t backwards;
    torus_table_t printed;
    size_t sizes[LOOKUPS];
    bool is_new = false;

    open_table(0 == _i % 2 ? PLAIN_FILE : FULL_FILE, _i % 4 >= 2);
    torus_table_init(&backwards, &table.config);
    torus_table_init(&printed, &table.config);
    for (torus_collective_t collective = 0; collective <= TORUS_COLL_scatterv; ++collective) {
        const unsigned variant = PICK(&random, variants);
        torus_row_t *row = torus_table_row(&printed, collective, variant, &is_new);

        ck_assert(is_new && torus_table_print(&printed, row, ignore_line, NULL));
        for (int32_t i = LOOKUPS - 1; i >= 0; --i) {
            sizes[i] = TORUS_COLL_barrier == collective ? 1 : random_magnitude(&random, 22);
            look_up(&backwards, collective, variant, sizes[i]);
        }
        for (int32_t i = 0; i < 2 * LOOKUPS; ++i) {
            const size_t bytes = sizes[i / 2];
            const torus_action_t a = look_up(&table, collective, variant, bytes);
            const torus_action_t b =
                look_up(0 == i % 2 ? &backwards : &printed, collective, variant, bytes);

            REQUIRE(torus_recipes_match(&a.recipe, &b.recipe) && a.learns == b.learns,
                    "%s of %zu bytes has two actions", torus_collectives[collective].name, bytes);
        }
    }
    torus_table_clear(&backwards);
    torus_table_clear(&printed);
    close_table();
}
END_TEST

/* No job of the other tests has this many ranks. */
START_TEST(a_gather_is_linear_where_tuned_is_on_hundreds_of_ranks)
{
    char names[256][8];
    const char *hosts[256];
    torus_placement_t *placement = NULL;

    for (int rank = 0; rank < 256; ++rank) {
        snprintf(names[rank], sizeof(names[rank]), "n%d", rank);
        hosts[rank] = names[rank];
    }
    ck_assert_int_eq(torus_placement_create(NULL, hosts, 256, &placement), TORUS_OK);
    settings = torus_default_settings();
    torus_table_init(&table, &(torus_team_config_t){.placement = placement, .settings = &settings});
    const size_t sizes[] = {8, 2047, 2048, 8191, 8192};
    for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); ++i) {
        bool is_new = false;
        const torus_row_t *row = torus_table_row(&table, TORUS_COLL_gather,
                                                 torus_gather_variant(256, sizes[i]), &is_new);

        ck_assert_int_eq(row->first_round.is_tree, sizes[i] < 2048 || sizes[i] >= 8192);
        ck_assert(!row->first_round.is_tree || row->first_round.inline_limit < 2048);
    }
    torus_table_clear(&table);
    torus_placement_free(placement);
}
END_TEST

void torus_test_add_table(TCase *tests)
{
    tcase_add_test(tests, ranges_hold_what_was_last_written);
    tcase_add_test(tests, the_estimates_choose_once_for_each_class);
    tcase_add_test(tests, slow_rates_do_not_change_the_choice_for_a_burst);
    tcase_add_loop_test(tests, slow_rates_do_not_change_how_a_small_alltoallv_is_combined, 0, 2);
    tcase_add_test(tests, only_small_blocking_reductions_fall_back);
    tcase_add_test(tests, a_guessed_rate_adds_no_hops_to_a_middling_call);
    tcase_add_test(tests, a_message_just_past_the_eager_limit_is_cut);
    tcase_add_test(tests, rules_override_estimates_and_learning);
    tcase_add_test(tests, a_rule_that_cannot_be_followed_leaves_the_estimates);
    tcase_add_loop_test(tests, a_forced_algorithm_overrides_all, 0, 2);
    tcase_add_test(tests, a_forced_fallback_takes_every_call);
    tcase_add_test(tests, a_gather_is_linear_where_tuned_is_on_hundreds_of_ranks);
    tcase_add_loop_test(tests, the_order_of_lookups_does_not_matter, 0, 16);
}
