/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_policy.h"

#include "schedule/arithmetic.h"
#include "schedule/network.h"

/* While a call takes no more than this many times an empty one, the wiring hardly matters. */
#define LATENCY_BOUND 1.5

/* A message this small is mostly headers, and a release for it would cost as much again. */
#define SMALLEST_PACED 256

double torus_policy_estimate(const torus_module_t *module, torus_pattern_t pattern, size_t bytes)
{
    const torus_task_t task = torus_module_task(module, pattern, bytes);
    return torus_algorithm_choose(&task)->estimate(&task);
}

static size_t largest_latency_bound(const torus_module_t *module, torus_pattern_t pattern)
{
    const double limit = LATENCY_BOUND * torus_policy_estimate(module, pattern, 1);
    size_t bytes = 1;

    while (TORUS_BARRIER != pattern && bytes < INT_MAX
           && torus_policy_estimate(module, pattern, 2 * bytes) <= limit) {
        bytes *= 2;
    }
    return bytes;
}

/* Whether the component below does as well as torus on small calls. */
static bool suits_small_calls(const torus_module_t *module, torus_collective_t collective,
                              torus_form_t form)
{
    const torus_pattern_t pattern = torus_collectives[collective].pattern;
    const torus_placement_t *placement = module->team->placement;

    /* Stock gets some derived types wrong, and only in a reduction does a rank know its peers'. */
    if (TORUS_BARRIER != pattern && !torus_pattern_reduces(pattern)) {
        return false;
    }
    /* basic's algorithms are linear, and tuned's and libnbc's do not combine the ranks of a host.
     */
    return module->basic != module->below[form][collective].module
           && placement->size == placement->host_count;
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

/* A forced multicast leaves the choice open for the calls that cannot use it. */
static void decide_multicast(const torus_module_t *module, const torus_algorithm_t *multicast,
                             torus_policy_t *policy)
{
    const bool is_forced = multicast == policy->forced;

    if (module->settings.multicast && module->team->placement->host_count > 1
        && (is_forced || NULL == policy->forced)) {
        policy->multicast = is_forced ? TORUS_MULTICAST_ALWAYS : TORUS_MULTICAST_IF_QUICKER;
    }
    policy->forced = is_forced ? NULL : policy->forced;
}

torus_policy_t torus_policy_decide(const torus_module_t *module, torus_collective_t collective)
{
    const torus_collective_info_t *info = &torus_collectives[collective];
    const int choice = module->settings.choices[collective];
    torus_policy_t policy = {.known = true, .forced = torus_choice_algorithm(collective, choice)};

    if (NULL == module->team || TORUS_CHOICE_FALLBACK == choice
        || (TORUS_NEIGHBOURS == info->pattern && NULL == module->team->grid)) {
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
    if (module->settings.force || TORUS_CHOICE_AUTO != choice) {
        return policy;
    }
    size_t small = 0;
    for (int form = 0; form < TORUS_FORM_COUNT && !info->varies; ++form) {
        if (suits_small_calls(module, collective, form)) {
            small = 0 == small ? largest_latency_bound(module, info->pattern) : small;
            policy.hand_on[form] = small;
        }
    }
    if (module->settings.tuned_is_forced[collective]) {
        policy.hand_on[TORUS_BLOCKING] = SIZE_MAX;
    }
    return policy;
}
