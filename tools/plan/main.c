/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* torus-plan: what torus would do for a call on a tree, without an MPI job. */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "plan/picture.h"
#include "plan/report.h"
#include "plan/simulator/simulator.h"
#include "verify/verify.h"

enum {
    EXIT_INPUT = 1,
    EXIT_USAGE = 2
};

static torus_status_t prove(const torus_problem_t *problem, const torus_rank_plans_t *plans,
                            torus_error_t *error)
{
    torus_proof_t proof;
    const torus_status_t status = torus_verify(&problem->spec, plans->schedules, &proof, error);

    if (TORUS_OK != status) {
        return status;
    }
    puts("proved      sends match receives; no deadlock, no race; every rank's result is right");
    if (0 != proof.phases) {
        printf("proved      %" PRId64 " phase%s in which no two pairs share a link\n", proof.phases,
               1 == proof.phases ? "" : "s");
    }
    if (0 != proof.paced_links) {
        printf("proved      %d links keep to their windows, with at most %zu bytes under way\n",
               proof.paced_links, proof.max_in_flight);
    }
    return TORUS_OK;
}

static torus_status_t write_picture(const torus_problem_t *problem, const torus_history_t *history,
                                    torus_error_t *error)
{
    const char *path = problem->options->svg;
    FILE *out = fopen(path, "w");

    if (NULL != out) {
        const torus_status_t status = torus_draw(out, problem, history);
        const bool failed = 0 != ferror(out);

        if (0 == fclose(out) && !failed) {
            return status;
        }
    }
    return torus_fail(error, TORUS_ERR_INPUT, "%s: %s", path, strerror(errno));
}

static torus_status_t simulate(const torus_problem_t *problem, const torus_rank_plans_t *plans,
                               torus_error_t *error)
{
    torus_history_t history;
    torus_status_t status = torus_simulate(problem->placement, plans->schedules, &history, error);

    if (TORUS_OK == status) {
        printf("simulation  %s\n", torus_format_seconds(history.end).text);
        status = write_picture(problem, &history, error);
    }
    free(history.busy);
    return status;
}

static torus_status_t examine_schedules(const torus_problem_t *problem, torus_error_t *error)
{
    const torus_plan_options_t *options = problem->options;
    torus_rank_plans_t plans;
    torus_status_t status = torus_plans_build(&plans, problem, error);

    if (TORUS_OK == status && TORUS_NONE != options->rank) {
        torus_report_rank(problem, &plans);
    }
    if (TORUS_OK == status && options->verify) {
        status = prove(problem, &plans, error);
    }
    if (TORUS_OK == status && NULL != options->svg) {
        status = simulate(problem, &plans, error);
    }
    if (TORUS_OK == status && options->phases) {
        status = torus_list_phases(problem, &plans);
    }
    if (TORUS_OK == status && options->steps) {
        torus_list_steps(plans.schedules[0]);
    }
    torus_plans_destroy(&plans);
    return status;
}

static torus_status_t answer(const torus_plan_options_t *options, torus_error_t *error)
{
    torus_problem_t problem;
    torus_status_t status = torus_problem_init(&problem, options, error);

    if (TORUS_OK == status && options->table) {
        status = torus_report_table(&problem);
    } else if (TORUS_OK == status) {
        (options->csv ? torus_report_csv : torus_report_choice)(&problem);
        fflush(stdout);
        if (TORUS_NONE != options->rank || options->phases || options->verify
            || NULL != options->svg) {
            status = examine_schedules(&problem, error);
        }
    }
    torus_problem_destroy(&problem);
    return status;
}

int main(int argc, char **argv)
{
    torus_plan_options_t options;
    torus_error_t error;
    torus_status_t status = torus_plan_parse(argc, argv, &options, &error);

    if (TORUS_OK != status) {
        fprintf(stderr, "torus-plan: %s\nTry torus-plan --help.\n", error.text);
        return EXIT_USAGE;
    }
    if (options.help) {
        torus_plan_print_help();
    } else if (options.version) {
        puts("torus-plan " PACKAGE_VERSION);
    } else {
        status = answer(&options, &error);
    }
    if ((0 != fflush(stdout) || 0 != ferror(stdout)) && TORUS_OK == status) {
        status = torus_fail(&error, TORUS_ERR_INPUT, "cannot write to stdout");
    }
    if (TORUS_OK != status) {
        fprintf(stderr, "torus-plan: %s\n",
                TORUS_ERR_MEMORY == status ? "out of memory" : error.text);
        return EXIT_INPUT;
    }
    return 0;
}
