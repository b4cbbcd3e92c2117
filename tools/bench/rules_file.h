/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The file that --tune adds to. Nothing here communicates. */

#ifndef TORUS_BENCH_RULES_FILE_H
#define TORUS_BENCH_RULES_FILE_H

#include "select/rules.h"
#include "site.h"

/*
 * The rules in the file, or empty ones if it is missing or empty or path is NULL. What is damaged
 * or for another topology is refused, and so never overwritten. The caller frees *rules.
 */
torus_status_t torus_rules_file_load(const char *path, const torus_bench_site_t *site,
                                     torus_rules_t **rules, torus_error_t *error);

/* Fails where saving would, and changes nothing. */
torus_status_t torus_rules_file_probe(const char *path, torus_error_t *error);

/* A job that starts meanwhile reads the old file or the new one, whole. */
torus_status_t torus_rules_file_save(const char *path, const torus_rules_t *rules,
                                     torus_error_t *error);

#endif
