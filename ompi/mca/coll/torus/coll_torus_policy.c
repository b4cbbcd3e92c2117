/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_policy.h"

#include "schedule/arithmetic.h"
#include "schedule/loads.h"
#include "tuning/stock.h"

/* About two packets. */
#define LEAST_LOAD 3000.0
#define MANY_RANKS 512

/* Where buffers are only assumed, a burst is kept to what a shallow one holds. */
#define ASSUMED_TO_SHALLOW 8

/* A message this small is mostly headers, and a release for it would cost as much again. */
#define SMALLEST_PACED 256

double torus_policy_estimate(const torus_module_t *module, torus_pattern_t pattern, size_t bytes)
{
    const torus_task_t task = torus_module_task(module, pattern, bytes);
    return torus_algorithm_choose(&task)->estimate(&task);
}

/* Up to what size the component below is estimated to be quicker. Returns false if that failed. */
static bool find_stock_limit(const torus_module_t *module, torus_pattern_t pattern, bool blocks,
                             size_t *limit)
{
    const torus_task_t task = torus_module_task(module, pattern, 1);
    torus_stock_t stock;

    if (TORUS_OK != torus_stock_of(module->team->placement, pattern, blocks, &stock)) {
        return false;
    }
    *limit = torus_stock_limit(&stock, &task);
    return true;
}

static void decide_handing_on(const torus_module_t *module, torus_collective_t collective,
                              torus_policy_t *policy)
{
    const torus_collective_info_t *info = &torus_collectives[collective];

    if (module->settings.force || info->varies || !torus_stock_is_safe(info->pattern)) {
        return;
    }
    /* basic's algorithms are linear. */
    policy->may_hand_on = module->basic != module->below[TORUS_BLOCKING][collective].module;
    policy->known =
        find_stock_limit(module, info->pattern, false, &policy->hand_on[TORUS_NONBLOCKING])
        && (!policy->may_hand_on
            || find_stock_limit(module, info->pattern, true, &policy->stock_wins));
    policy->hand_on[TORUS_PERSISTENT] = policy->hand_on[TORUS_NONBLOCKING];
    policy->hand_on[TORUS_BLOCKING] = policy->stock_wins;
}

static bool learns(const torus_module_t *module)
{
    const torus_settings_t *settings = &module->settings;
    const torus_placement_t *placement = module->team->placement;

    return placement->host_count > 1 && 0 == settings->window && 0 == settings->segment
           && (TORUS_LEARN_AUTO == settings->learn
                   ? !placement->has_rates || !placement->has_buffers
                   : TORUS_LEARN_ON == settings->learn);
}

/* Below this size, no link carries enough for its rate or its buffer to matter. */
static size_t least_worth_learning(const torus_module_t *module, torus_pattern_t pattern)
{
    const torus_task_t task =
        torus_module_task(module, TORUS_ALLTOALLV == pattern ? TORUS_ALLTOALL : pattern, 1);
    int32_t link = TORUS_NONE;

    torus_link_bound(&task, &link);
    if (TORUS_NONE == link) {
        return SIZE_MAX;
    }
    const size_t bytes = (size_t) (LEAST_LOAD / torus_link_load(&task, link)) + 1;

    /* Among many ranks, a trial of tiny blocks is not worth the connection to each that it opens.
     */
    return task.placement->size > MANY_RANKS ? TORUS_MAX(bytes, SMALLEST_PACED) : bytes;
}

/* Ranks that know only their own sizes cannot tell which rule or lesson a call falls under. */
static bool has_common_size(torus_collective_t collective)
{
    const torus_collective_info_t *info = &torus_collectives[collective];

    return !info->varies || TORUS_ALLGATHER == info->pattern
           || TORUS_REDUCE_SCATTER == info->pattern;
}

static void decide_tuning(const torus_module_t *module, torus_collective_t collective,
                          torus_policy_t *policy)
{
    const torus_collective_info_t *info = &torus_collectives[collective];
    const torus_team_t *team = module->team;
    size_t *hand_on = &policy->hand_on[TORUS_BLOCKING];

    if (NULL != team->rules && has_common_size(collective)) {
        policy->rules =
            torus_rules_for(team->rules, team->placement, info->name, &policy->rule_count);
    }
    if (NULL != policy->rules) {
        const size_t first_end = policy->rule_count > 1 ? policy->rules[1].from : INT_MAX;

        *hand_on =
            policy->may_hand_on && NULL == policy->rules->recipe.algorithm ? first_end - 1 : 0;
    } else if (learns(module)
               && (has_common_size(collective) || TORUS_ALLTOALLV == info->pattern)) {
        policy->learns_from = least_worth_learning(module, info->pattern);
        *hand_on = TORUS_MIN(*hand_on, policy->learns_from - 1);
    }
}

/* All pairs can send this much at once without filling any link's window. */
static size_t small_message(const torus_module_t *module)
{
    const torus_task_t task = torus_module_task(module, TORUS_ALLTOALLV, 0);
    const torus_network_t network = torus_network_of(&task);
    size_t bytes = network.least_window;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(task.placement); ++link) {
        const size_t below = (size_t) torus_link_node(task.placement, link)->ranks.count;
        const size_t pairs = below * ((size_t) task.placement->size - below);

        if (0 != pairs && torus_link_queues(task.placement, link)) {
            bytes = TORUS_MIN(bytes, torus_network_window(&network, link) / pairs);
        }
    }
    if (learns(module) && !task.placement->has_buffers) {
        bytes /= ASSUMED_TO_SHALLOW;
    }
    bytes = TORUS_MAX(bytes, SMALLEST_PACED);
    return TORUS_MIN(bytes, module->settings.scratch / 4 / (size_t) task.placement->size);
}

/* Whether a small call is quicker through a tree, even after a broadcast of the sizes. */
static bool sharing_sizes_pays(const torus_module_t *module, torus_pattern_t pattern)
{
    const torus_task_t task = torus_module_task(module, pattern, 1);
    const size_t sizes = (size_t) task.placement->size * sizeof(size_t);

    return torus_policy_estimate(module, TORUS_BCAST, sizes)
               + torus_policy_estimate(module, pattern, 1)
           < torus_algorithm_find(pattern, "direct")->estimate(&task);
}

static void decide_agreement(const torus_module_t *module, torus_pattern_t pattern,
                             torus_policy_t *policy)
{
    if (TORUS_ALLTOALLV == pattern) {
        policy->small_message = NULL == policy->forced ? small_message(module) : 0;
    } else if (TORUS_GATHER == pattern || TORUS_SCATTER == pattern) {
        policy->shares_sizes = NULL == policy->forced ? sharing_sizes_pays(module, pattern)
                                                      : policy->forced->needs_all_sizes;
    }
}

/*
 * A forced multicast leaves the choice open for the calls that cannot use it. For a Scatter it
 * saves messages but no bytes, and has measured slower at every size, so there it must be forced.
 */
static void decide_multicast(const torus_module_t *module, const torus_algorithm_t *multicast,
                             torus_policy_t *policy)
{
    const bool is_forced = multicast == policy->forced;

    if (module->settings.multicast && module->team->placement->host_count > 1
        && (is_forced || (NULL == policy->forced && TORUS_BCAST == multicast->pattern))) {
        policy->multicast = is_forced ? TORUS_MULTICAST_ALWAYS : TORUS_MULTICAST_IF_QUICKER;
    }
    policy->forced = is_forced ? NULL : policy->forced;
}

torus_policy_t torus_policy_decide(const torus_module_t *module, torus_collective_t collective)
{
    const torus_collective_info_t *info = &torus_collectives[collective];
    const int choice = module->settings.choices[collective];
    torus_policy_t policy = {.known = true,
                             .learns_from = SIZE_MAX,
                             .forced = torus_choice_algorithm(collective, choice)};

    if (NULL == module->team || TORUS_CHOICE_FALLBACK == choice
        || (TORUS_NEIGHBOURS == info->pattern ? NULL == module->team->grid : module->is_needless)) {
        for (int form = 0; form < TORUS_FORM_COUNT; ++form) {
            policy.hand_on[form] = SIZE_MAX;
        }
        return policy;
    }
    if (info->varies) {
        decide_agreement(module, info->pattern, &policy);
    }
    if (NULL != torus_multicast_algorithm(collective)) {
        decide_multicast(module, torus_multicast_algorithm(collective), &policy);
    }
    if (TORUS_CHOICE_AUTO != choice) {
        return policy;
    }
    decide_handing_on(module, collective, &policy);
    decide_tuning(module, collective, &policy);
    if (module->settings.tuned_is_forced[collective] && !module->settings.force) {
        policy.hand_on[TORUS_BLOCKING] = SIZE_MAX;
    }
    return policy;
}
