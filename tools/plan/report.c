/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "plan/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/loads.h"
#include "plan/simulator/simulator.h"
#include "topology/defaults.h"

static const char *plural(int32_t count)
{
    return 1 == count ? "" : "s";
}

static torus_label_t rounded_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t unit = 0;

    for (; bytes >= 1024 && unit + 1 < sizeof(units) / sizeof(units[0]); ++unit) {
        bytes /= 1024;
    }
    return torus_label("%.4g %s", bytes, units[unit]);
}

torus_label_t torus_describe_call(const torus_problem_t *problem)
{
    const torus_placement_t *placement = problem->placement;
    const size_t bytes = problem->spec.bytes;

    return torus_label("%s%s%s, %d rank%s on %d host%s", problem->options->op,
                       0 == bytes ? "" : " of ", 0 == bytes ? "" : torus_format_bytes(bytes).text,
                       placement->size, plural(placement->size), placement->host_count,
                       plural(placement->host_count));
}

static void print_bottleneck(const torus_problem_t *problem)
{
    const int32_t link = problem->bottleneck;

    if (TORUS_NONE == link) {
        puts("bottleneck  none: no data crosses a link");
        return;
    }
    printf("bottleneck  %s -> %s, which must carry %s at %s/s",
           torus_link_source(problem->placement, link), torus_link_target(problem->placement, link),
           rounded_bytes(torus_link_load(&problem->spec, link)).text,
           rounded_bytes(torus_link_node(problem->placement, link)->rate).text);
    if (problem->algorithm->is_paced && torus_link_queues(problem->placement, link)) {
        printf(" in a window of %s",
               rounded_bytes((double) torus_link_window(&problem->spec, link)).text);
    }
    putchar('\n');
}

typedef void (*visit_t)(const torus_problem_t *problem, const char *name, double estimate,
                        bool chosen);

static void for_each_candidate(const torus_problem_t *problem, visit_t visit)
{
    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        const torus_algorithm_t *algorithm = torus_algorithms[i];

        if (torus_algorithm_applies(algorithm, &problem->spec)) {
            visit(problem, algorithm->name, algorithm->estimate(&problem->spec),
                  algorithm == problem->algorithm && !problem->falls_back
                      && !problem->has_no_benefit);
        }
    }
    if (problem->has_fallback) {
        visit(problem, "fallback", problem->stock.seconds, problem->falls_back);
    }
}

static double chosen_estimate(const torus_problem_t *problem)
{
    return problem->falls_back ? problem->stock.seconds : problem->estimate;
}

static void print_candidate(const torus_problem_t *problem, const char *name, double estimate,
                            bool chosen)
{
    printf("  %-14s %12s", name, torus_format_seconds(estimate).text);
    if (chosen) {
        fputs("  chosen", stdout);
    } else if (chosen_estimate(problem) > 0) {
        printf("  %+.1f%%", 100 * (estimate / chosen_estimate(problem) - 1));
    }
    putchar('\n');
}

/* Why the choice need not have the least estimate. */
static const char *reason(const torus_problem_t *problem)
{
    const torus_row_t *row = problem->row;

    if (NULL != row->forced || row->has_rules) {
        return row->has_rules ? " (by a rule)" : " (forced)";
    }
    if (0 != problem->spec.bytes && problem->spec.bytes <= row->first_round.inline_limit) {
        return " (sent with the sizes)";
    }
    if (0 != row->burst_limit && problem->spec.bytes <= row->burst_limit) {
        return " (as if the hosts had 1 Gbit/s, since it is a short burst)";
    }
    return row->view->conditions.is_guess
                   && torus_algorithm_choose(&problem->spec) != problem->algorithm
               ? " (safe on faster links too, as the rates are a guess)"
               : "";
}

static void print_stock(const torus_problem_t *problem)
{
    const torus_stock_t *stock = &problem->stock;

    printf("stock       %s", torus_format_seconds(stock->seconds).text);
    if (!problem->falls_back && !problem->has_no_benefit && problem->estimate > 0) {
        printf(", %.1f times the estimate", stock->seconds / problem->estimate);
    }
    printf("\nassuming    %s, as in the tuned component of Open MPI " TORUS_STOCK_RELEASE "\n",
           stock->algorithm);
    printf("losses      %s of stock's time. Losses are only estimated%s\n",
           stock->losses > 0 ? torus_format_seconds(stock->losses).text : "none",
           problem->placement->has_buffers ? "" : ", and the file gives no Buffer");
}

void torus_report_choice(const torus_problem_t *problem)
{
    printf("call        %s\n", torus_describe_call(problem).text);
    if (!problem->placement->has_rates) {
        printf("rates       not all in the file; where it gives none, %g Gbit/s is assumed\n",
               TORUS_DEFAULT_RATE / 1e9);
    }
    if (problem->has_no_benefit) {
        printf("choice      none: on one host, Open MPI runs the call. With coll_torus_force, %s\n",
               problem->algorithm->name);
    } else if (problem->falls_back) {
        printf("choice      fallback: Open MPI runs the call. torus's own plan is %s\n",
               problem->algorithm->name);
    } else {
        printf("choice      %s%s\n", problem->algorithm->name, reason(problem));
    }
    if (0 != problem->action.recipe.window || 0 != problem->action.recipe.segment) {
        printf("recipe      window %zu, segment %zu\n", problem->spec.window,
               problem->spec.segment);
    }
    print_bottleneck(problem);
    printf("bound       %s\n", torus_format_seconds(problem->bound).text);
    printf("estimate    %s\n", torus_format_seconds(chosen_estimate(problem)).text);
    if (problem->placement->size > 1) {
        print_stock(problem);
    }
    puts("candidates");
    for_each_candidate(problem, print_candidate);
}

static void print_row(const torus_problem_t *problem, const char *name, double estimate,
                      bool chosen)
{
    printf("%s,%zu,%d,%d,%s,%d,%.9g,%.9g,%s,%s,%.9g,%.9g\n", problem->options->op,
           problem->spec.bytes, problem->placement->size, problem->placement->host_count, name,
           chosen, estimate, problem->bound, TORUS_STOCK_RELEASE, problem->stock.algorithm,
           problem->stock.seconds, problem->stock.losses);
}

void torus_report_csv(const torus_problem_t *problem)
{
    puts("op,bytes,ranks,hosts,algorithm,chosen,estimate_seconds,bound_seconds,"
         "stock_release,stock_algorithm,stock_seconds,stock_loss_seconds");
    for_each_candidate(problem, print_row);
}

torus_status_t torus_report_table(torus_problem_t *problem)
{
    if (problem->has_no_benefit) {
        puts("none: on one host, Open MPI runs the call");
        return TORUS_OK;
    }
    return torus_table_print(&problem->table, problem->row, torus_simulator_host.log, NULL)
               ? TORUS_OK
               : TORUS_ERR_MEMORY;
}

/* In bytes, or 0 if unknown. getrusage() would count what the parent had before the exec too. */
static double peak_memory(void)
{
    static const char key[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    double peak = 0;

    if (NULL == status) {
        return 0;
    }
    while (NULL != fgets(line, sizeof(line), status)) {
        if (0 == strncmp(line, key, strlen(key))) {
            peak = 1024 * strtod(line + strlen(key), NULL);
        }
    }
    fclose(status);
    return peak;
}

void torus_report_rank(const torus_problem_t *problem, const torus_rank_plans_t *plans)
{
    const torus_schedule_t *schedule = plans->schedules[0];
    const int32_t rank = plans->ranks.first;
    const double peak = peak_memory();

    printf("rank        %d, on %s\n", rank,
           torus_host(problem->placement, torus_host_of(problem->placement, rank))->name);
    printf("schedule    %d step%s and %d edge%s in %s; a run needs %s of scratch memory\n",
           schedule->step_count, plural(schedule->step_count), schedule->edge_count,
           plural(schedule->edge_count),
           rounded_bytes((double) torus_schedule_footprint(schedule)).text,
           rounded_bytes((double) schedule->scratch).text);
    printf("planning    %.2f ms of CPU time, of which %.2f ms to choose\n",
           1e3 * (problem->choosing + plans->seconds), 1e3 * problem->choosing);
    if (peak > 0) {
        printf("memory      %.1f MiB at most, for this whole program\n", peak / (1 << 20));
    }
}
