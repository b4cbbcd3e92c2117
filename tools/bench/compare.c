/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "compare.h"

#include <stdlib.h>

#include "forced.h"
#include "report.h"

static void show_progress(const torus_bench_call_t *call, const torus_result_t *result)
{
    torus_label_t algorithm = torus_algorithm_label(&result->contender);
    torus_label_t who =
        torus_label("%s: %s%s%s", torus_call_label(call).text, result->contender.name.text,
                    '\0' == algorithm.text[0] ? "" : " ", algorithm.text);
    torus_label_t time = torus_format_seconds(result->median);
    if (TORUS_RIGHT != result->verdict) {
        TORUS_BENCH_SAY("%s: %s: %s", who.text,
                        TORUS_WRONG == result->verdict ? "WRONG RESULT" : "not measured",
                        result->why.text);
    } else if (result->bound > 0) {
        TORUS_BENCH_SAY("%s: %s, %.2f of the bound", who.text, time.text,
                        result->bound / result->median);
    } else {
        TORUS_BENCH_SAY("%s: %s", who.text, time.text);
    }
}

static bool compare_call(torus_bench_t *bench, const torus_cluster_t *cluster,
                         torus_report_t *report, int32_t row, torus_error_t *error)
{
    const torus_options_t *options = bench->options;
    torus_workload_t workload;
    if (!torus_bench_load(bench, &options->calls[row], &workload, error)) {
        return false;
    }
    torus_bench_reset_seats(bench);
    if (NULL != report) {
        report->bounds[row] = torus_cluster_bound(cluster, bench, &workload);
    }
    for (int32_t i = 0; i < options->contender_count; ++i) {
        const torus_contender_t *contender = &options->contenders[i];
        torus_result_t result = TORUS_FORCED == contender->kind
                                    ? torus_measure_best_forced(bench, contender, &workload)
                                    : torus_measure(bench, contender, &workload);
        if (NULL != report) {
            bool seated = NULL != workload.grid && TORUS_UNAVAILABLE != result.verdict;
            result.bound =
                seated ? torus_cluster_bound(cluster, bench, &workload) : report->bounds[row];
            *torus_report_result(report, row, i) = result;
            show_progress(&workload.call, &result);
        }
    }
    torus_workload_release(&workload);
    return true;
}

static bool open_report(torus_report_t *report, const torus_options_t *options,
                        const torus_cluster_t *cluster)
{
    size_t rows = (size_t) options->call_count;
    *report = (torus_report_t){
        .options = options,
        .ranks = cluster->placement->size,
        .hosts = cluster->placement->host_count,
        .emulated = NULL != getenv("TORUS_LAB"),
        .no_bound = cluster->rated ? NULL : cluster->why_not.text,
        .bounds = calloc(rows, sizeof(double)),
        .results = calloc(rows * (size_t) options->contender_count, sizeof(torus_result_t)),
    };
    if (NULL != report->no_bound) {
        TORUS_BENCH_SAY("the link bound is unknown: %s", report->no_bound);
    }
    if (options->csv) {
        torus_report_csv_header(options, stdout);
    }
    return NULL != report->bounds && NULL != report->results;
}

bool torus_compare(torus_bench_t *bench, const torus_cluster_t *cluster, torus_error_t *error)
{
    const torus_options_t *options = bench->options;
    bool reports = 0 == bench->world.rank;
    torus_report_t report = {.rows = 0};
    torus_fail(error, TORUS_ERR_MEMORY, "out of memory");
    bool ok = !reports || open_report(&report, options, cluster);
    ok = torus_world_all(&bench->world, ok, error) && ok;
    while (ok && report.rows < options->call_count) {
        ok = compare_call(bench, cluster, reports ? &report : NULL, report.rows, error);
        if (ok && reports && options->csv) {
            torus_report_csv(&report, report.rows, stdout);
        }
        report.rows += ok;
    }
    if (reports && !options->csv && report.rows > 0) {
        torus_report_table(&report, stdout);
    }
    free(report.bounds);
    free(report.results);
    return ok;
}
