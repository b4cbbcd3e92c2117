/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reading and replacing the file that --tune adds to. */

#include "../rules_file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tuning.h"

static const torus_bench_site_t site;
static torus_error_t error;
static char folder[32];

static void enter_folder(void)
{
    snprintf(folder, sizeof(folder), "/tmp/torus-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    ck_assert_int_eq(0, chdir(folder));
    ck_assert_int_eq(0, mkdir("links", S_IRWXU));
}

/* It fails if a draft was left behind. */
static void remove_folder(void)
{
    ck_assert_int_eq(0, rmdir("links"));
    ck_assert_int_eq(0, rmdir(folder));
}

static bool is_link(const char *path)
{
    struct stat about;
    return 0 == lstat(path, &about) && S_ISLNK(about.st_mode);
}

START_TEST(links_are_kept_whether_or_not_the_file_exists)
{
    ck_assert_int_eq(0, symlink("links/second", "first"));
    ck_assert_int_eq(0, symlink("../rules", "links/second"));
    ck_assert_int_eq(TORUS_OK, torus_rules_file_probe("first", &error));
    ck_assert_int_ne(0, access("rules", F_OK));
    for (int round = 0; round < 2; ++round) {
        torus_rules_t *rules = NULL;
        ck_assert_int_eq(TORUS_OK, torus_rules_file_load("first", &site, &rules, &error));
        ck_assert_int_eq(TORUS_OK, torus_rules_file_save("first", rules, &error));
        torus_rules_free(rules);
        ck_assert(is_link("first") && is_link("links/second"));
    }
    ck_assert(0 == unlink("rules") && 0 == unlink("first") && 0 == unlink("links/second"));
}
END_TEST

START_TEST(a_loop_of_links_is_refused)
{
    ck_assert_int_eq(0, symlink("loop", "loop"));
    ck_assert_int_eq(TORUS_ERR_INPUT, torus_rules_file_probe("loop", &error));
    ck_assert_int_eq(0, unlink("loop"));
}
END_TEST

START_TEST(nobody_is_told_to_remove_a_folder)
{
    torus_rules_t *rules = NULL;
    ck_assert_int_eq(TORUS_ERR_INPUT, torus_rules_file_load("links", &site, &rules, &error));
    ck_assert_str_eq("links: is a directory, not a regular file; name another file", error.text);
}
END_TEST

TCase *torus_test_rules_file(void)
{
    TCase *tests = tcase_create("rules file");
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
    tcase_add_test(tests, links_are_kept_whether_or_not_the_file_exists);
    tcase_add_test(tests, a_loop_of_links_is_refused);
    tcase_add_test(tests, nobody_is_told_to_remove_a_folder);
    return tests;
}
