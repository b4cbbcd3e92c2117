/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The alltoall "phases" takes the fewest phases possible, as the reference timetable does. */

#include "scenario.h"
#include "timetable.h"

static int64_t lower_bound(const torus_placement_t *placement)
{
    int64_t bound = placement->size - 1; /* on a rank's own link */
    for (int32_t node = 0; node < placement->node_count; ++node) {
        int64_t below = placement->nodes[node].ranks.count;
        int64_t blocks = below * (placement->size - below);
        bound = blocks > bound ? blocks : bound;
    }
    return bound;
}

/* The ranks' own links are numbered after the placement's. */
static int32_t full_route(const torus_placement_t *placement, int32_t from, int32_t to,
                          int32_t *links)
{
    int32_t count = torus_route(placement, from, to, links);
    links[count++] = torus_link(placement->node_count + from, TORUS_UP);
    links[count++] = torus_link(placement->node_count + to, TORUS_DOWN);
    return count;
}

/* Unless `whole`, a block that stays on its host needs no phase. */
static void check_timetable(const scenario_t *scenario, const timetable_t *timetable, bool whole)
{
    const torus_placement_t *placement = scenario->spec.placement;
    int64_t phases = lower_bound(placement);
    int64_t link_count = torus_link_count(placement) + 2 * placement->size;
    bool *busy = allocate(phases * link_count, sizeof(*busy));
    for (int32_t pair = 0; pair < placement->size * placement->size; ++pair) {
        int32_t from = pair / placement->size;
        int32_t to = pair % placement->size;
        int64_t phase = timetable->phase[from][to];
        bool local = torus_host_of(placement, from) == torus_host_of(placement, to);
        if (from == to || (!whole && local && phase < 0)) {
            continue;
        }
        EXPECT(scenario, 0 <= phase && phase < phases,
               "%" PRId32 " sends to %" PRId32 " in phase %" PRId64 " of %" PRId64, from, to, phase,
               phases);
        int32_t links[TORUS_MAX_ROUTE + 2];
        for (int32_t i = full_route(placement, from, to, links) - 1; i >= 0; --i) {
            EXPECT(scenario, !busy[phase * link_count + links[i]],
                   "link %" PRId32 " is used twice in phase %" PRId64, links[i], phase);
            busy[phase * link_count + links[i]] = true;
        }
    }
    free(busy);
}

START_TEST(the_reference_meets_the_bound)
{
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        scenario_t scenario;
        timetable_t timetable;
        torus_scenario_draw(&scenario, TORUS_ALLTOALL, seed);
        torus_timetable_build(&timetable, scenario.spec.placement);
        check_timetable(&scenario, &timetable, true);
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

static void read_timetable(const scenario_t *scenario, timetable_t *timetable)
{
    torus_timetable_clear(timetable);
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        const torus_schedule_t *schedule = scenario->schedules[rank];
        for (int32_t i = 0; i < schedule->step_count; ++i) {
            const torus_step_t *step = &schedule->steps[i];
            if (TORUS_SEND == step->kind) {
                int64_t *phase = &timetable->phase[rank][step->peer];
                EXPECT(scenario, *phase < 0 || *phase == step->data->phase,
                       "a block spans two phases");
                *phase = step->data->phase;
            }
        }
    }
}

START_TEST(the_algorithm_meets_the_bound)
{
    const torus_algorithm_t *algorithm = torus_algorithm_find(TORUS_ALLTOALL, "phases");
    ck_assert_ptr_nonnull(algorithm);
    int32_t applied = 0;
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        scenario_t scenario;
        torus_scenario_draw(&scenario, TORUS_ALLTOALL, seed);
        if (scenario.spec.bytes > 0 && scenario.spec.placement->host_count > 1
            && torus_scenario_plan_provable(&scenario, algorithm)) {
            timetable_t timetable;
            read_timetable(&scenario, &timetable);
            check_timetable(&scenario, &timetable, false);
            int64_t phases = torus_scenario_prove(&scenario).phases;
            EXPECT(&scenario, lower_bound(scenario.spec.placement) == phases,
                   "the verifier counts %" PRId64 " phases", phases);
            ++applied;
        }
        torus_scenario_destroy(&scenario);
    }
    ck_assert_int_ge(applied, torus_test_seed_count() / 3);
}
END_TEST

/* The other half is two groups, so the two sides of the first leaf's uplink differ only in that. */
START_TEST(a_group_may_hold_half_of_the_ranks)
{
    scenario_t scenario = {
        .cluster = {.file = "SwitchName=a Nodes=n[0-1]\nSwitchName=b Nodes=n2\n"
                            "SwitchName=c Nodes=n3\nSwitchName=top Switches=a,b,c\n",
                    .hosts = {"n0", "n1", "n2", "n3"},
                    .size = 4},
        .spec = {.pattern = TORUS_ALLTOALL, .bytes = 32768, .element = 1, .window = 4096},
    };
    torus_cluster_place(&scenario.cluster);
    scenario.spec.placement = scenario.cluster.placement;
    ck_assert(torus_scenario_plan(&scenario, torus_algorithm_find(TORUS_ALLTOALL, "phases")));
    ck_assert_int_eq(torus_scenario_prove(&scenario).phases, 4);
    torus_scenario_destroy(&scenario);
}
END_TEST

void torus_test_add_phases(TCase *tests)
{
    tcase_add_test(tests, a_group_may_hold_half_of_the_ranks);
    tcase_add_test(tests, the_reference_meets_the_bound);
    tcase_add_test(tests, the_algorithm_meets_the_bound);
}
