/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The parts of torus-bench that need no MPI job. */

#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "../../../test/runner.h"
#include "drops.h"
#include "report.h"

#define COUNT(array) ((int) (sizeof(array) / sizeof((array)[0])))
#define RANKS 3

static torus_options_t options;
static torus_error_t error;

static torus_status_t parse(const char *line)
{
    static char words[1024];
    char *argv[32];
    int argc = 0;
    snprintf(words, sizeof(words), "torus-bench %s", line);
    for (char *word = strtok(words, " "); NULL != word; word = strtok(NULL, " ")) {
        argv[argc++] = word;
    }
    argv[argc] = NULL;
    torus_status_t status = torus_options_parse(argc, argv, &options, &error);
    return TORUS_OK == status ? torus_options_check(&options, 4, &error) : status;
}

START_TEST(calls_keep_their_order)
{
    static const struct {
        const char *name;
        size_t bytes;
    } calls[] = {{"ialltoall", 0}, {"ialltoall", 7}, {"ialltoall", 4096}, {"ialltoall", 2 << 20},
                 {"barrier", 0},   {"reduce", 4096}, {"reduce", 131072},  {"bcast", 1 << 30}};
    ck_assert_int_eq(TORUS_OK, parse("ialltoall:0,7B,4k,2MiB barrier --csv reduce bcast:1GB"));
    ck_assert(options.csv);
    ck_assert_int_eq(COUNT(calls), options.call_count);
    for (int i = 0; i < COUNT(calls); ++i) {
        ck_assert_str_eq(calls[i].name, options.calls[i].name);
        ck_assert_uint_eq(calls[i].bytes, options.calls[i].bytes);
        ck_assert_int_eq(i < 4, options.calls[i].nonblocking);
    }
}
END_TEST

START_TEST(variants_follow_the_standard_contenders)
{
    ck_assert_int_eq(TORUS_OK, parse("--variant window=8K,segment=1K --contenders torus,default"));
    ck_assert_int_eq(3, options.contender_count);
    ck_assert_int_eq(TORUS_DEFAULT, options.contenders[0].kind);
    ck_assert_int_eq(TORUS_PLUGIN, options.contenders[1].kind);
    ck_assert_str_eq("variant1", options.contenders[2].name.text);
    ck_assert_str_eq("window=8K,segment=1K", options.contenders[2].settings.text);
}
END_TEST

static const char *const refusals[][2] = {
    {"--tune ialltoall", "ialltoall has no rules of its own: tune alltoall"},
    {"--tune gatherv", "no rank knows all its sizes"},
    {"--tune altoall:4K", "unknown collective 'altoall'"},
    {"--tune --grid 2x2", "--grid does not go with --tune"},
    {"--tune a --output b", "two files for the rules"},
    {"--tune=", "an empty name"},
    {"--output a", "--output needs --tune"},
    {"scan", "unknown collective 'scan'"},
    {"iibcast", "unknown collective 'iibcast'"},
    {"bcast:", "'' is not a size"},
    {"bcast:4K,,8K", "'' is not a size"},
    {"bcast:-1", "'-1' is not a size"},
    {"bcast:1.5M", "'1.5M' is not a size"},
    {"bcast:4Ki", "'4Ki' is not a size"},
    {"bcast:2G", "'2G' is not a size"},
    {"bcast:17179869184G", "is not a size"},
    {"bcast:99999999999999999999", "is not a size"},
    {"allreduce:6", "not a multiple of 4"},
    {"barrier:8", "takes no size"},
    {"alltoall:512M", "4 blocks of 512 MiB do not fit"},
    {"--root 4", "the last rank is 3"},
    {"--iterations 0", "--iterations: '0' is not a number from 1"},
    {"--seed 1K", "--seed: '1K' is not a number"},
    {"--warmup", "--warmup needs a value"},
    {"--later 20", "--later needs --first"},
    {"--first 10 --later 9", "call 9 is among the first 10"},
    {"--warmup 2 --first 10", "--warmup does not go with --first"},
    {"--fast", "unknown option --fast"},
    {"-xy", "unknown option -x"},
    {"--contenders default,han", "'han' is not default, forced or torus"},
    {"--contenders none", "needs a --variant"},
    {"--variant window", "'window' is not NAME=VALUE"},
    {"--variant window=1,segment=", "'segment=' is not NAME=VALUE"},
    {"--grid 2x", "'2x' is not a shape"},
    {"--grid 0x2", "'0x2' is not a shape"},
    {"--grid 65536x65536", "more than 16 dimensions or 16777216 ranks"},
    {"--grid 1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1", "more than 16 dimensions"},
    {"--grid 2x3", "needs 6 ranks, and the job has 4"},
    {"--grid 2x2 --along 2", "the last dimension is 1"},
    {"--grid 2x2 --root 1", "the root moves"},
    {"--alone", "need a --grid"},
    {"neighbor_alltoall", "neighbor_alltoall needs a --grid"},
    {"--grid 2x2 neighbor_allgather:512M", "4 blocks of 512 MiB do not fit"},
    {"--grid 2x2 --alone fox", "not --alone"},
    {"--grid 1x4 fox", "needs a square"},
    {"--grid 2x2 --open fox", "needs a square, periodic"},
    {"--grid 2x2 ifox", "unknown collective 'ifox'"},
};

START_TEST(wrong_usage_names_its_cause)
{
    ck_assert_int_eq(TORUS_ERR_INPUT, parse(refusals[_i][0]));
    ck_assert_msg(NULL != strstr(error.text, refusals[_i][1]), "got: %s", error.text);
}
END_TEST

static const torus_mesh_t square = {.ndims = 2, .dims = {RANKS, RANKS}, .size = 9, .along = 1};

static torus_workload_t load(const char *name, size_t bytes, int32_t rank, uint64_t seed)
{
    torus_workload_t workload = {.rank = rank, .size = RANKS, .root = 1, .seed = seed};
    ck_assert(torus_call_init(&workload.call, name));
    workload.call.bytes = bytes;
    workload.grid = TORUS_ON_ROWS == workload.call.collective->scope ? NULL : &square;
    ck_assert(torus_workload_allocate(&workload));
    torus_workload_fill(&workload);
    return workload;
}

START_TEST(a_call_that_does_nothing_is_wrong)
{
    const torus_bench_collective_t *collective = &torus_bench_collectives[_i];
    int32_t rank = TORUS_AT_ROOT == collective->out.holders ? 1 : 0;
    torus_workload_t workload = load(collective->name, 4000, rank, 1);
    ck_assert_int_eq(TORUS_BARRIER == collective->pattern, torus_workload_check(&workload, &error));
    torus_workload_release(&workload);
}
END_TEST

START_TEST(every_wrong_byte_is_found)
{
    torus_workload_t root = load("bcast", 11, 1, 1);
    torus_workload_t other = load("bcast", 11, 0, 1);
    unsigned char *data = other.arguments.out.data;
    memcpy(data, root.arguments.in.data, 11);
    ck_assert(torus_workload_check(&other, &error));
    for (size_t i = 0; i <= 11; ++i) {
        data[i] ^= 0x10;
        ck_assert(!torus_workload_check(&other, &error));
        ck_assert_ptr_nonnull(strstr(error.text, 11 == i ? "wrote past the receive buffer"
                                                         : torus_label("byte %zu of", i).text));
        data[i] ^= 0x10;
    }
    root.arguments.in.data[3] ^= 1;
    ck_assert(!torus_workload_check(&root, &error));
    ck_assert_str_eq("byte 3 of block 0 in the send buffer is wrong", error.text);
    torus_workload_release(&root);
    torus_workload_release(&other);
}
END_TEST

START_TEST(the_previous_calls_data_is_wrong)
{
    torus_workload_t root = load("bcast", 64, 1, 1);
    torus_workload_t other = load("bcast", 64, 0, 1);
    torus_workload_fill(&other);
    memcpy(other.arguments.out.data, root.arguments.in.data, 64);
    ck_assert(!torus_workload_check(&other, &error));
    torus_workload_release(&root);
    torus_workload_release(&other);
}
END_TEST

START_TEST(a_sum_needs_each_rank_once)
{
    torus_workload_t ranks[RANKS];
    for (int32_t i = 0; i < RANKS; ++i) {
        ranks[i] = load("allreduce", 4, i, 1);
    }
    uint32_t sum = 0;
    for (int32_t added = 1; added <= RANKS + 1; ++added) {
        uint32_t share = 0;
        memcpy(&share, ranks[added % RANKS].arguments.in.data, sizeof(share));
        sum += share;
        memcpy(ranks[0].arguments.out.data, &sum, sizeof(sum));
        ck_assert_int_eq(RANKS == added, torus_workload_check(&ranks[0], &error));
    }
    for (int32_t i = 0; i < RANKS; ++i) {
        torus_workload_release(&ranks[i]);
    }
}
END_TEST

static torus_workload_t seat(const torus_mesh_t *grid, const char *name, int32_t rank, int32_t turn)
{
    torus_workload_t workload = {.size = RANKS, .seed = 1, .grid = grid};
    ck_assert(torus_call_init(&workload.call, name));
    workload.call.bytes = 16;
    ck_assert(torus_workload_allocate(&workload));
    torus_workload_seat(&workload, rank);
    torus_workload_turn(&workload, turn);
    torus_workload_fill(&workload);
    return workload;
}

START_TEST(roots_move_and_rows_have_their_own_data)
{
    /* At turn 2 the roots are ranks 2, 3 and 7; at turn 1, row 1's is rank 5. */
    torus_workload_t ranks[] = {seat(&square, "bcast", 0, 2), seat(&square, "bcast", 2, 2),
                                seat(&square, "bcast", 3, 2), seat(&square, "bcast", 7, 2),
                                seat(&square, "bcast", 5, 1)};
    for (int i = 1; i < COUNT(ranks); ++i) {
        ck_assert(ranks[i].arguments.is_root);
        memcpy(ranks[0].arguments.out.data, ranks[i].arguments.in.data, 16);
        ck_assert_int_eq(1 == i, torus_workload_check(&ranks[0], &error));
        torus_workload_release(&ranks[i]);
    }
    torus_workload_release(&ranks[0]);
}
END_TEST

START_TEST(an_open_edge_must_stay_untouched)
{
    const torus_mesh_t point = {.ndims = 1, .dims = {1}, .size = 1, .open = true};
    torus_workload_t workload = seat(&point, "neighbor_alltoall", 0, 0);
    ck_assert(torus_workload_check(&workload, &error));
    memcpy(workload.arguments.out.data + 16, workload.arguments.in.data, 16);
    ck_assert(!torus_workload_check(&workload, &error));
    torus_workload_release(&workload);
}
END_TEST

START_TEST(block_sizes_are_uniform_and_seeded)
{
    torus_workload_t one = load("alltoallv", 3, 0, 1);
    torus_workload_t two = load("alltoallv", 3, 0, 2);
    int seen[4] = {0};
    int differ = 0;
    for (int32_t pair = 0; pair < 10000; ++pair) {
        size_t bytes = torus_workload_block(&one, pair / 100, pair % 100);
        ck_assert_uint_le(bytes, 3);
        ++seen[bytes];
        differ += bytes != torus_workload_block(&two, pair / 100, pair % 100);
    }
    for (int i = 0; i < 4; ++i) {
        ck_assert_int_lt(abs(seen[i] - 2500), 200);
    }
    ck_assert_int_lt(abs(differ - 7500), 200);
    torus_workload_release(&one);
    torus_workload_release(&two);
}
END_TEST

START_TEST(a_full_block_makes_the_size_the_largest)
{
    torus_workload_t workload = load(0 == _i ? "allgatherv" : "reduce_scatter", 4096, 0, 1);
    ck_assert_uint_lt(torus_workload_share(&workload, 0), 4096);
    workload.has_full_block = true;
    ck_assert_uint_eq(torus_workload_share(&workload, 0), 4096);
    ck_assert_uint_lt(torus_workload_share(&workload, 1), 4096);
    torus_workload_release(&workload);
}
END_TEST

START_TEST(times_have_a_unit_that_suits_them)
{
    ck_assert_str_eq("999.0 us", torus_format_seconds(999e-6).text);
    ck_assert_str_eq("9900.0 ms", torus_format_seconds(9.9).text);
    ck_assert_str_eq("23.5 s", torus_format_seconds(23.513).text);
}
END_TEST

START_TEST(medians)
{
    ck_assert_double_eq(7, torus_median((double[]){7}, 1));
    ck_assert_double_eq(2, torus_median((double[]){9, 1, 2}, 3));
    ck_assert_double_eq(3, torus_median((double[]){9, 4, 1, 2}, 4));
}
END_TEST

START_TEST(drops_are_one_number)
{
    int64_t drops = 0;
    ck_assert_int_eq(TORUS_OK, torus_drops_read("printf ' 42\\r\\n'", &drops, &error));
    ck_assert_int_eq(42, drops);
    ck_assert_int_eq(TORUS_ERR_INPUT, torus_drops_read("echo 1 2", &drops, &error));
    ck_assert_str_eq("the drops command printed '1 2', not one number", error.text);
    ck_assert_int_eq(TORUS_ERR_INPUT, torus_drops_read("true", &drops, &error));
    ck_assert_int_eq(TORUS_ERR_INPUT, torus_drops_read("echo 1; false", &drops, &error));
    ck_assert_int_eq(TORUS_ERR_INPUT, torus_drops_read("yes 1", &drops, &error));
}
END_TEST

/* The caller frees the text. */
static char *print_sample(bool csv)
{
    ck_assert_int_eq(TORUS_OK, parse("bcast:2M --variant a=1,b=\"2\""));
    torus_result_t results[] = {
        {.verdict = TORUS_RIGHT, .median = 1.0, .fastest = 0.5, .slowest = 2.0, .drops = 31},
        {.verdict = TORUS_RIGHT, .median = 0.5, .fastest = 0.5, .slowest = 0.5, .drops = 0},
        {.verdict = TORUS_UNAVAILABLE, .why = {"it is missing"}, .drops = TORUS_UNKNOWN},
        {.verdict = TORUS_WRONG, .why = {"a byte is off"}, .median = 0.1, .drops = TORUS_UNKNOWN},
    };
    for (size_t i = 0; i < sizeof(results) / sizeof(results[0]); ++i) {
        results[i].contender = options.contenders[i];
        results[i].bound = 0.25;
    }
    results[1].contender.algorithm = torus_label("pipeline");
    results[1].contender.segment = 8192;
    torus_report_t report = {&options, 16, 4, true, NULL, 1, (double[]){0.25}, results};
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (csv) {
        torus_report_csv_header(&options, stream);
        torus_report_csv(&report, 0, stream);
    } else {
        torus_report_table(&report, stream);
    }
    fclose(stream);
    return text;
}

START_TEST(csv_format)
{
    char *text = print_sample(true);
    ck_assert_str_eq("op,bytes,ranks,hosts,contender,algorithm,settings,status,iterations,"
                     "median_seconds,min_seconds,max_seconds,bound_seconds,fraction_of_bound,"
                     "drops,emulated\n"
                     "bcast,2097152,16,4,default,,,ok,5,"
                     "1.000000000,0.500000000,2.000000000,0.250000000,0.2500,31,1\n"
                     "bcast,2097152,16,4,forced,pipeline,segmentsize=8192,ok,5,"
                     "0.500000000,0.500000000,0.500000000,0.250000000,0.5000,0,1\n"
                     "bcast,2097152,16,4,torus,,,unavailable,,,,,0.250000000,,,1\n"
                     "bcast,2097152,16,4,variant1,,\"a=1,b=\"\"2\"\"\",wrong,,,,,0.250000000,,,1\n",
                     text);
    free(text);
}
END_TEST

START_TEST(table_format)
{
    char *text = print_sample(false);
    ck_assert_str_eq(
        "16 ranks on 4 hosts, median of 5 calls. These figures are emulated by torus-lab.\n\n"
        "call    size     bound |   default  of bound  drops |"
        "   forced  of bound  drops  algorithm   | torus | variant1\n"
        "bcast  2 MiB  250.0 ms | 1000.0 ms      0.25     31 |"
        " 500.0 ms      0.50      0  pipeline/8K |     - |    WRONG\n\n"
        "The bound is the time that the busiest link needs for the bytes that must cross.\n"
        "torus was not measured: it is missing.\n"
        "variant1 is torus with a=1,b=\"2\".\n"
        "variant1 gave a WRONG result: a byte is off.\n",
        text);
    free(text);
}
END_TEST

START_TEST(the_word_after_tune_is_a_file_unless_it_is_a_call)
{
    static const char *const lines[][2] = {
        {"--tune bcast", NULL},          {"--tune bcast:4K", NULL},
        {"--tune rules bcast", "rules"}, {"bcast --tune ./a:b", "./a:b"},
        {"--tune=bcast bcast", "bcast"}, {"--tune --output reduce bcast", "reduce"}};
    for (int i = 0; i < COUNT(lines); ++i) {
        ck_assert_int_eq(TORUS_OK, parse(lines[i][0]));
        ck_assert(options.tune);
        ck_assert_pstr_eq(lines[i][1], options.output);
        ck_assert_int_eq(1, options.call_count);
        ck_assert_str_eq("bcast", options.calls[0].name);
    }
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("torus-bench");
    TCase *tests = tcase_create("unit");
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, calls_keep_their_order);
    tcase_add_test(tests, variants_follow_the_standard_contenders);
    tcase_add_loop_test(tests, wrong_usage_names_its_cause, 0, COUNT(refusals));
    tcase_add_loop_test(tests, a_call_that_does_nothing_is_wrong, 0,
                        (int) torus_bench_collective_count);
    tcase_add_test(tests, every_wrong_byte_is_found);
    tcase_add_test(tests, the_previous_calls_data_is_wrong);
    tcase_add_test(tests, a_sum_needs_each_rank_once);
    tcase_add_test(tests, block_sizes_are_uniform_and_seeded);
    tcase_add_loop_test(tests, a_full_block_makes_the_size_the_largest, 0, 2);
    tcase_add_test(tests, roots_move_and_rows_have_their_own_data);
    tcase_add_test(tests, an_open_edge_must_stay_untouched);
    tcase_add_test(tests, the_word_after_tune_is_a_file_unless_it_is_a_call);
    tcase_add_test(tests, times_have_a_unit_that_suits_them);
    tcase_add_test(tests, medians);
    tcase_add_test(tests, drops_are_one_number);
    tcase_add_test(tests, csv_format);
    tcase_add_test(tests, table_format);
    return run_case(suite, tests);
}
