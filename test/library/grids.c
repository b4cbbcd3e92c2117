/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The search against an exhaustive one, and the files of masks and partitions. */

#include <check.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../runner.h"
#include "grids/partition.h"
#include "model.h"

#define MAX_WORKERS 4

static const char topology[] =
    "SwitchName=a Nodes=a[0-39] HostLink=1Gbps Uplink=10Mbps\n"
    "SwitchName=b Nodes=b[0-3] HostLink=1Gbps Uplink=50Mbps Latency=20us\n"
    "SwitchName=c Nodes=c0 HostLink=1Gbps Uplink=1Mbps\n"
    "SwitchName=d Nodes=d0 HostLink=1Gbps Latency=1ms\n"
    "SwitchName=e Nodes=e[0-255] HostLink=1Gbps\n"
    "SwitchName=top Switches=a,b,c,d,e\n";

static torus_layout_t lay_out(const char *const *hosts, int count)
{
    torus_tree_t *tree = NULL;
    torus_placement_t *placement = NULL;
    torus_error_t error;
    torus_layout_t layout;

    ck_assert_int_eq(TORUS_OK, torus_tree_parse(topology, strlen(topology), "test", &tree, &error));
    ck_assert_int_eq(TORUS_OK, torus_placement_create(tree, hosts, count, &placement));
    ck_assert_int_eq(TORUS_SUCCESS, torus_layout_from(placement, 1, &layout));
    torus_tree_free(tree);
    return layout;
}

/* The free cells whose neighbour at this offset is free too. */
static double count_cells(const torus_mask_t *mask, torus_rect_t rect, int dx, int dy)
{
    double count = 0;

    for (int64_t i = 0; i < rect.width * rect.height; ++i) {
        const int64_t x = rect.x + i % rect.width;
        const int64_t y = rect.y + i / rect.width;
        count += torus_is_free(mask, x, y) && torus_is_free(mask, x + dx, y + dy);
    }
    return count;
}

static torus_path_cost_t worst_path(const torus_costs_t *costs, unsigned low, unsigned high)
{
    const int smaller = (int) fmin(__builtin_popcount(low), __builtin_popcount(high));
    torus_path_cost_t worst = {0, 0};

    for (int i = 0; i < MAX_WORKERS * MAX_WORKERS; ++i) {
        if (low >> i / MAX_WORKERS & high >> i % MAX_WORKERS & 1) {
            const torus_path_cost_t path =
                torus_path_cost(costs, i / MAX_WORKERS, i % MAX_WORKERS, smaller);
            worst = (torus_path_cost_t){fmax(worst.latency, path.latency),
                                        fmax(worst.seconds_per_cell, path.seconds_per_cell)};
        }
    }
    return worst;
}

/* Tries every subset of the ranks on each side of each cut. Outer cuts cost `waited` and `sent`. */
static double try_everything(const torus_costs_t *costs, torus_rect_t rect, unsigned ranks,
                             double waited, double sent)
{
    double best = INFINITY;

    if (0 == (ranks & (ranks - 1))) {
        const double work =
            count_cells(costs->mask, rect, 0, 0) / torus_rank_speed(costs, __builtin_ctz(ranks));
        return fmax(work, waited + sent)
               + (costs->options.overlaps ? 0.1 : 1) * fmin(work, waited + sent);
    }
    for (unsigned low = (ranks - 1) & ranks; 0 != low; low = (low - 1) & ranks) {
        const torus_path_cost_t path = worst_path(costs, low, ranks ^ low);

        best = fmin(best, try_everything(costs, rect, low, waited, sent));
        for (torus_cut_t cut = TORUS_VERTICAL; cut <= TORUS_HORIZONTAL; ++cut) {
            for (int64_t at = 1, span = torus_rect_span(rect, cut); at < span; ++at) {
                const double pairs =
                    count_cells(costs->mask, torus_rect_slice(rect, cut, at - 1, at),
                                TORUS_VERTICAL == cut, TORUS_HORIZONTAL == cut);
                const double wait = 0 == pairs ? waited : fmax(waited, path.latency);
                const double send = sent + pairs * path.seconds_per_cell;
                const double slower =
                    fmax(try_everything(costs, torus_rect_slice(rect, cut, 0, at), low, wait, send),
                         try_everything(costs, torus_rect_slice(rect, cut, at, span), ranks ^ low,
                                        wait, send));

                best = fmin(best, slower);
            }
        }
    }
    return best;
}

static torus_mask_t *random_mask(uint64_t *random, int64_t width, int64_t height)
{
    const int64_t share = pick(random, 0, 6);
    torus_mask_t *mask = NULL;

    ck_assert_int_eq(TORUS_SUCCESS, torus_mask_create(width, height, NULL, &mask));
    for (int64_t i = 0; i < width * height; ++i) {
        mask->fixed[i] = pick(random, 0, 9) < share;
    }
    return mask;
}

/* Returns how many ranks have cells. */
static int check_tiling(const torus_partition_t *partition)
{
    int busy = 0;

    for (int64_t cell = 0; cell < partition->width * partition->height; ++cell) {
        int owners = 0;

        for (int rank = 0; rank < partition->size; ++rank) {
            const torus_rect_t rect = partition->subdomains[rank].rect;
            const int64_t x = cell % partition->width - rect.x;
            const int64_t y = cell / partition->width - rect.y;

            owners += x >= 0 && x < rect.width && y >= 0 && y < rect.height;
            busy += 0 == cell && 0 != rect.width;
        }
        if (1 != owners) {
            ck_abort_msg("a cell has %d owners", owners);
        }
    }
    return busy;
}

START_TEST(the_search_matches_an_exhaustive_one)
{
    static const char *const jobs[][MAX_WORKERS] = {{"b0", "a0", "c0", "d0"},
                                                    {"a1", "a0", "a1", "a2"}};
    int outcomes[2] = {0, 0};

    for (int seed = 0; seed < 240; ++seed) {
        uint64_t random = (uint64_t) seed + 1;
        const int ranks = 2 + seed / 2 % 3;
        const double speeds[] = {1, (double) pick(&random, 1, 3), (double) pick(&random, 1, 9) / 4,
                                 1};
        const torus_partition_options_t options = {
            speeds, 1e-6 * (double) (1 << pick(&random, 0, 10)), 8, seed >= 120};
        torus_mask_t *mask = random_mask(&random, pick(&random, 1, 40 / ranks / 2 + 1),
                                         pick(&random, 1, 20 / ranks));
        torus_layout_t layout = lay_out(jobs[seed % 2], ranks);
        torus_costs_t costs;

        ck_assert_int_eq(seed % 2 ? 1 : ranks, layout.site_count);
        ck_assert_int_eq(TORUS_SUCCESS, torus_costs_init(&costs, &layout, mask, &options));
        torus_partition_t *partition = torus_partition_by_search(&costs);
        const double best = try_everything(&costs, (torus_rect_t){0, 0, mask->width, mask->height},
                                           (1U << ranks) - 1, 0, 0);

        ck_assert_msg(fabs(partition->estimate - best) <= 1e-9 * best, "seed %d: %g, not %g", seed,
                      partition->estimate, best);
        ++outcomes[ranks == check_tiling(partition)];
        torus_partition_free(partition);
        torus_costs_free(&costs);
        torus_layout_free(&layout);
        torus_mask_free(mask);
    }
    /* Both leaving out and using all have been the answer. */
    ck_assert_int_gt(outcomes[0], 20);
    ck_assert_int_gt(outcomes[1], 20);
}
END_TEST

START_TEST(one_quick_host_beats_a_site_that_cannot_share_its_work)
{
    torus_layout_t layout = lay_out((const char *[]){"a0", "a1", "a2", "a3", "b0"}, 5);
    const torus_partition_options_t options = {.speeds = (double[]){1, 1, 1, 1, 3}};
    torus_mask_t *mask = NULL;
    torus_costs_t costs;

    ck_assert_int_eq(TORUS_SUCCESS, torus_mask_create(100, 100, NULL, &mask));
    ck_assert_int_eq(TORUS_SUCCESS, torus_costs_init(&costs, &layout, mask, &options));
    torus_partition_t *partition = torus_partition_best(&costs);
    ck_assert_int_eq(100, partition->subdomains[4].rect.width);
    ck_assert_int_eq(1, check_tiling(partition));
    torus_partition_free(partition);
    torus_costs_free(&costs);
    torus_layout_free(&layout);
    torus_mask_free(mask);
}
END_TEST

START_TEST(many_ranks_get_nearly_equal_loads)
{
    const char *hosts[41];
    char names[41][8];
    uint64_t random = 5;
    torus_costs_t costs;

    for (int i = 0; i < 41; ++i) {
        snprintf(names[i], sizeof(names[i]), i < 37 ? "a%d" : "b%d", i % 37);
        hosts[i] = names[i];
    }
    torus_layout_t layout = lay_out(hosts, 41);
    torus_mask_t *mask = random_mask(&random, 300, 200);

    ck_assert_int_eq(TORUS_SUCCESS,
                     torus_costs_init(&costs, &layout, mask,
                                      &(torus_partition_options_t){.cell_seconds = 1e-3}));
    torus_partition_t *partition = torus_partition_by_search(&costs);
    ck_assert_int_eq(41, check_tiling(partition));
    ck_assert_double_lt(partition->estimate,
                        1.05e-3 * count_cells(mask, (torus_rect_t){0, 0, 300, 200}, 0, 0) / 41);
    torus_partition_free(partition);
    torus_costs_free(&costs);
    torus_layout_free(&layout);
    torus_mask_free(mask);
}
END_TEST

/* The work takes 0.08 ms. Even strips would make that 0.24 ms. */
START_TEST(a_large_site_is_not_charged_for_every_cut_in_full)
{
    const char *hosts[256];
    char names[256][8];
    torus_mask_t *mask = NULL;
    torus_costs_t costs;

    for (int i = 0; i < 256; ++i) {
        snprintf(names[i], sizeof(names[i]), "e%d", i);
        hosts[i] = names[i];
    }
    torus_layout_t layout = lay_out(hosts, 256);

    ck_assert_int_eq(TORUS_SUCCESS, torus_mask_create(1024, 1024, NULL, &mask));
    ck_assert_int_eq(TORUS_SUCCESS,
                     torus_costs_init(&costs, &layout, mask,
                                      &(torus_partition_options_t){.cell_seconds = 2e-8}));
    torus_partition_t *partition = torus_partition_by_search(&costs);
    ck_assert_double_lt(partition->estimate, 1.8e-4);
    torus_partition_free(partition);
    torus_costs_free(&costs);
    torus_layout_free(&layout);
    torus_mask_free(mask);
}
END_TEST

/* It reads a mask, or else a partition. */
static torus_code_t read_bytes(const char *bytes, size_t length, torus_mask_t **mask)
{
    char path[] = "grids-XXXXXX";
    const int file = mkstemp(path);
    torus_partition_t *partition = NULL;

    ck_assert(file >= 0 && (ssize_t) length == write(file, bytes, length) && 0 == close(file));
    const torus_code_t code =
        NULL == mask ? torus_partition_read(path, &partition) : torus_mask_read(path, mask);
    torus_partition_free(partition);
    unlink(path);
    return code;
}

#define BYTES(text)                                                                                \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

START_TEST(every_form_gives_the_same_mask)
{
    static const struct {
        const char *bytes;
        size_t length;
    } forms[] = {
        BYTES("#..\n.##\n"),
        BYTES("\xef\xbb\xbf\r\nX.. \r\n.XX\r\n\r\n"),
        BYTES("1;0;0\r0;1;1"),
        BYTES("1.000e+00 0.000e+00 0E+00\n0.0,1.0,1.0"),
        BYTES("\xff\xfe#\0.\0.\0\n\0.\0#\0#\0"),
        BYTES("P1\n# a remark\n3 2\n100\n0 1 1"),
        BYTES("P4 3 2\n\x9f\x60"),
        BYTES("P2\r\n3 2# so\r\n9\r\n4 5 9\r\n9 0 0\r\n"),
        BYTES("P5\n3 2\n255\n\x0a\x80\xff\xff\x7f\0"),
        BYTES("P5 3 2 255# so\n\0\xff\xff\xff\0\0\n"),
        BYTES("P5 3 2 1000\n\0\0\3\0\3\0\3\0\1\0\0\xff"),
    };

    for (size_t i = 0; i < sizeof(forms) / sizeof(*forms); ++i) {
        torus_mask_t *mask = NULL;

        ck_assert_msg(TORUS_SUCCESS == read_bytes(forms[i].bytes, forms[i].length, &mask), "%s",
                      torus_last_error());
        ck_assert_msg(3 == mask->width && 2 == mask->height
                          && 0 == memcmp(mask->fixed, "\1\0\0\0\1\1", 6),
                      "form %zu", i);
        torus_mask_free(mask);
    }
}
END_TEST

#define HEADER                                                                                     \
    "Version=1\nWidth=4 Height=2 Mask=0123456789abcdef\nRanks=2 Topology=any\nRank=0 Site=0 X=0 "  \
    "Y=0 Width=2 Height=2\n"

START_TEST(damaged_files_are_named)
{
    static const char *const masks[][2] = {
        {"", "no cells"},
        {"#..\n#.\n", "line 2 has 2 cells"},
        {"# #\n# #\n", "not a space"},
        {"..\n.o\n", "line 2: 'o'"},
        {"1.0,0.1\n", "line 1: a number must be 0 or 1"},
        {"1.00e+01\n", "must be 0 or 1"},
        {"P1 2 2 101", "ends in row 2"},
        {"P1 2 2 100 001", "more than the 2 x 2"},
        {"P5\r\n2 1\r\n255\r\n\xff\xff", "more than"},
        {"X,,X\n,,\nX,,X\n", "no cell is free"},
        {"P2 1 1 9 10", "damaged in row 1"},
        {"P5 2", "header"},
        {"P4 99999999999999999999 9\n", "at most"},
        {"P6 1 1 255 abc", "convert"},
    };
    static const char *const partitions[][2] = {
        {"", ":1: Version= is missing"},
        {"Version=2\n", "later release"},
        {HEADER, "Rank= is missing"},
        {HEADER "Rank=1 Site=0 X=2 Y=0 Width=2 Height=2\n", "expected End"},
        {HEADER "Rank=1 Site=0 X=1 Y=0 Width=2 Height=2\nEnd\n", "overlap"},
        {HEADER "Rank=1 Site=0 X=2 Y=0 Width=3 Height=2\nEnd\n", ":5: Width=3"},
        {HEADER "Rank=0 Site=0 X=2 Y=0 Width=2 Height=2\nEnd\n", "expected Rank=1"},
    };
    torus_mask_t *mask = NULL;

    for (size_t i = 0; i < sizeof(masks) / sizeof(*masks); ++i) {
        ck_assert_int_ne(TORUS_SUCCESS, read_bytes(masks[i][0], strlen(masks[i][0]), &mask));
        ck_assert_msg(NULL == mask && NULL != strstr(torus_last_error(), masks[i][1]), "%s",
                      torus_last_error());
    }
    for (size_t i = 0; i < sizeof(partitions) / sizeof(*partitions); ++i) {
        ck_assert_int_eq(TORUS_E_FILE,
                         read_bytes(partitions[i][0], strlen(partitions[i][0]), NULL));
        ck_assert_msg(NULL != strstr(torus_last_error(), partitions[i][1]), "%s",
                      torus_last_error());
    }
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("grids");
    TCase *all = tcase_create("all");

    tcase_set_timeout(all, 120);
    tcase_add_test(all, the_search_matches_an_exhaustive_one);
    tcase_add_test(all, one_quick_host_beats_a_site_that_cannot_share_its_work);
    tcase_add_test(all, many_ranks_get_nearly_equal_loads);
    tcase_add_test(all, a_large_site_is_not_charged_for_every_cut_in_full);
    tcase_add_test(all, every_form_gives_the_same_mask);
    tcase_add_test(all, damaged_files_are_named);
    return run_case(suite, all);
}
