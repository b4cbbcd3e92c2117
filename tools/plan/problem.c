/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "plan/problem.h"

#include <stdlib.h>
#include <time.h>

#include "base/arithmetic.h"
#include "model/loads.h"
#include "plan/roster.h"
#include "select/fallback.h"

/* Reductions are planned for the widest of these that divides the vector. */
#define WIDEST_ELEMENT 8

double torus_cpu_seconds(void)
{
    struct timespec now = {0};

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double) now.tv_sec + 1e-9 * (double) now.tv_nsec;
}

const char *torus_link_source(const torus_placement_t *placement, int32_t link)
{
    const torus_node_t *node = torus_link_node(placement, link);
    return (TORUS_UP == torus_link_direction(link) ? node : &placement->nodes[node->parent])->name;
}

const char *torus_link_target(const torus_placement_t *placement, int32_t link)
{
    return torus_link_source(placement, link ^ 1);
}

static torus_status_t place(torus_problem_t *problem, torus_error_t *error)
{
    const torus_plan_options_t *options = problem->options;
    const torus_roster_t roster = {options->topology, options->hosts, options->ranks_per_host};
    torus_tree_t *tree = NULL;
    const torus_status_t status = torus_roster_place(&roster, &tree, &problem->placement, error);

    torus_tree_free(tree);
    return status;
}

static torus_coll_spec_t spec_of(const torus_plan_options_t *options,
                                 const torus_placement_t *placement)
{
    torus_coll_spec_t spec = {.placement = placement,
                              .pattern = options->pattern,
                              .root = options->root,
                              .bytes = TORUS_BARRIER == options->pattern ? 0 : options->bytes,
                              .element =
                                  torus_pattern_reduces(options->pattern) ? WIDEST_ELEMENT : 1,
                              .ordered = options->ordered,
                              .eager_limit = 0 == options->window ? torus_tcp.eager_limit : 0,
                              .window = options->window,
                              .segment = options->segment};

    while (0 != spec.bytes % spec.element) {
        spec.element /= 2;
    }
    spec.element = options->uncut ? spec.bytes : spec.element;
    return spec;
}

static torus_status_t check_rank(const torus_problem_t *problem, const char *option, int32_t rank,
                                 torus_error_t *error)
{
    if (rank < problem->placement->size) {
        return TORUS_OK;
    }
    return torus_fail(error, TORUS_ERR_INPUT, "%s %d: the last rank is %d", option, rank,
                      problem->placement->size - 1);
}

static torus_status_t consider_stock(torus_problem_t *problem)
{
    const torus_coll_spec_t *spec = &problem->spec;
    torus_fallback_t stock;

    problem->is_needless = 1 == spec->placement->host_count;
    problem->may_hand_on =
        !problem->is_needless && !problem->options->varies && torus_fallback_is_safe(spec->pattern);
    if (!problem->may_hand_on) {
        return TORUS_OK;
    }
    const torus_status_t status = torus_fallback_of(spec->placement, spec->pattern, true, &stock);
    if (TORUS_OK == status) {
        problem->stock_estimate = torus_fallback_estimate(&stock, spec);
        problem->hands_on = NULL == problem->options->algorithm
                            && TORUS_MAX(spec->bytes, 1) <= torus_fallback_limit(&stock, spec);
    }
    return status;
}

torus_status_t torus_problem_init(torus_problem_t *problem, const torus_plan_options_t *options,
                                  torus_error_t *error)
{
    *problem = (torus_problem_t){.options = options, .algorithm = options->algorithm};

    const torus_status_t status = place(problem, error);
    if (TORUS_OK != status) {
        return status;
    }
    if (TORUS_OK != check_rank(problem, "--root", options->root, error)
        || TORUS_OK != check_rank(problem, "--rank", options->rank, error)) {
        return TORUS_ERR_INPUT;
    }
    problem->spec = spec_of(options, problem->placement);

    const double start = torus_cpu_seconds();
    const torus_algorithm_t *best = torus_algorithm_choose(&problem->spec);
    problem->choosing = torus_cpu_seconds() - start;

    if (NULL == problem->algorithm) {
        problem->algorithm = best;
    } else if (!torus_algorithm_applies(problem->algorithm, &problem->spec)) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s does not apply to this %s; %s does",
                          problem->algorithm->name,
                          options->ordered && problem->algorithm->reorders ? "order of operands"
                                                                           : "placement of ranks",
                          best->name);
    }
    problem->estimate = problem->algorithm->estimate(&problem->spec);
    problem->bound = torus_link_bound(&problem->spec, &problem->bottleneck);
    return consider_stock(problem);
}

void torus_problem_destroy(torus_problem_t *problem)
{
    torus_placement_free(problem->placement);
}
