/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Random damage to the algorithms' own schedules. Some damage is harmless, such as the loss of an
 * edge that others imply; whatever the verifier lets pass must therefore run and be right.
 */

#include "job.h"
#include "sketch.h"

#define KIND(kind) (1U << (unsigned) (kind))
#define FAULT(name) KIND(TORUS_FAULT_##name)

#define MESSAGES (KIND(TORUS_SEND) | KIND(TORUS_RECV))
#define LOCAL (KIND(TORUS_COPY) | KIND(TORUS_COMBINE))
#define SIGNALS (KIND(TORUS_CREDIT_SEND) | KIND(TORUS_CREDIT_WAIT))
#define WRONG_BYTES                                                                                \
    (FAULT(UNINITIALISED) | FAULT(WRITTEN_TWICE) | FAULT(WRONG_OUTPUT) | FAULT(OPERANDS)           \
     | FAULT(OPERAND_ORDER) | FAULT(DIFFERENT_BITS))
#define LOST_ORDER                                                                                 \
    (FAULT(UNORDERED_DATA) | FAULT(UNORDERED_CREDIT) | FAULT(RACE) | FAULT(EARLY_EXIT)             \
     | FAULT(WINDOW))

typedef struct {
    scenario_t *scenario;
    torus_schedule_t *schedule;
    int32_t index;
    torus_step_t *step;
} victim_t;

/* These return false if the step does not lend itself. */
static bool drop_step(victim_t victim)
{
    torus_sketch_drop(victim.step);
    return true;
}

static bool shorten(victim_t victim)
{
    size_t element = victim.scenario->spec.element;
    if (victim.step->data->length < element) {
        return false;
    }
    victim.step->data->length -= element;
    return true;
}

static bool shift(victim_t victim)
{
    torus_place_t *place =
        TORUS_SEND == victim.step->kind ? &victim.step->data->from : &victim.step->data->to;
    place->offset += victim.scenario->spec.element;
    return victim.step->data->length > 0;
}

static bool change_peer(victim_t victim)
{
    victim.step->peer = (victim.step->peer + 1) % victim.scenario->cluster.size;
    return victim.scenario->cluster.size > 1;
}

static bool change_label(victim_t victim)
{
    victim.step->label = random_word(&victim.scenario->random);
    return true;
}

static bool swap_operands(victim_t victim)
{
    torus_place_t from = victim.step->data->from;
    victim.step->data->from = victim.step->data->to;
    victim.step->data->to = from;
    return victim.step->data->length > 0;
}

static torus_edge_t *some_edge(victim_t victim)
{
    torus_range_t edges = victim.step->edges;
    int32_t index = edges.first + random_below(&victim.scenario->random, edges.count);
    return 0 == edges.count ? NULL : &victim.schedule->edges[index];
}

static bool drop_edge(victim_t victim)
{
    torus_edge_t *edge = some_edge(victim);
    if (NULL != edge) {
        *edge = victim.schedule->edges[victim.step->edges.first + --victim.step->edges.count];
    }
    return NULL != edge;
}

static bool loosen_edge(victim_t victim)
{
    torus_edge_t *edge = some_edge(victim);
    if (NULL != edge) {
        ++edge->first;
    }
    return NULL != edge;
}

/* The step that the victim waits for is made to wait for the victim. */
static bool close_cycle(victim_t victim)
{
    const torus_edge_t *edge = some_edge(victim);
    if (NULL == edge || TORUS_CREDIT_WAIT == victim.schedule->steps[edge->step].kind
        || 0 == edge->need || 0 == edge->limit || edge->first >= victim.step->segments) {
        return false;
    }
    uint32_t all = victim.step->segments;
    torus_sketch_edge(victim.schedule, edge->step, (torus_edge_t){victim.index, 0, all, all, true});
    return true;
}

/* Two sends from one rank to different hosts get one phase. */
static bool share_phase(victim_t victim)
{
    const torus_placement_t *placement = victim.scenario->spec.placement;
    int32_t rank = 0;
    while (victim.scenario->schedules[rank] != victim.schedule) {
        ++rank;
    }
    int32_t home = torus_host_of(placement, rank);
    for (int32_t i = 0; i < victim.schedule->step_count; ++i) {
        torus_step_t *other = &victim.schedule->steps[i];
        if (TORUS_SEND == other->kind && other->peer != victim.step->peer
            && home != torus_host_of(placement, other->peer)
            && home != torus_host_of(placement, victim.step->peer)) {
            other->data->phase = victim.step->data->phase = INT64_MAX;
            return true;
        }
    }
    return false;
}

static const struct {
    const char *name;
    bool (*apply)(victim_t victim);
    unsigned steps;
    unsigned faults;
} mutations[] = {
    {"dropped message", drop_step, MESSAGES, FAULT(UNMATCHED_DATA)},
    {"dropped credit", drop_step, SIGNALS, FAULT(UNMATCHED_CREDIT)},
    {"dropped credit receive", drop_step, KIND(TORUS_CREDIT_RECV), FAULT(CREDIT_RECV)},
    {"dropped work", drop_step, LOCAL, FAULT(NONE) | WRONG_BYTES},
    {"short message", shorten, MESSAGES, FAULT(UNMATCHED_DATA)},
    {"short work", shorten, LOCAL, FAULT(NONE) | WRONG_BYTES},
    {"wrong offset", shift, MESSAGES | LOCAL,
     FAULT(NONE) | FAULT(BOUNDS) | FAULT(RACE) | WRONG_BYTES},
    {"wrong peer", change_peer, MESSAGES, FAULT(UNMATCHED_DATA)},
    {"wrong label", change_label, SIGNALS, FAULT(UNMATCHED_CREDIT)},
    {"swapped operands", swap_operands, KIND(TORUS_COMBINE),
     FAULT(INPUT_WRITTEN) | FAULT(RACE) | WRONG_BYTES},
    {"dropped edge", drop_edge, ~0U, FAULT(NONE) | LOST_ORDER},
    {"loose edge", loosen_edge, ~0U, FAULT(NONE) | LOST_ORDER},
    {"cycle", close_cycle, ~0U, FAULT(DEADLOCK)},
    {"shared phase", share_phase, KIND(TORUS_SEND), FAULT(CONTENTION)},
};

static bool mutate(scenario_t *scenario, int32_t mutation)
{
    victim_t victim = {0};
    int32_t candidates = 0;
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        torus_schedule_t *schedule = scenario->schedules[rank];
        for (int32_t i = 0; i < schedule->step_count; ++i) {
            if (0 != (mutations[mutation].steps & KIND(schedule->steps[i].kind))
                && random_one_in(&scenario->random, ++candidates)) {
                victim = (victim_t){scenario, schedule, i, &schedule->steps[i]};
            }
        }
    }
    return NULL != victim.step && mutations[mutation].apply(victim);
}

static torus_fault_t judge(scenario_t *scenario, int32_t mutation, const char *algorithm)
{
    torus_proof_t proof;
    torus_error_t error;
    torus_sketch_wire(scenario);
    torus_verify(&scenario->spec, scenario->schedules, &proof, &error);
    /* Uncut blocks of unequal sizes do not end where an element's worth of damage does. */
    const bool is_uneven = torus_scenario_unit(&scenario->spec) != scenario->spec.element;
    const unsigned faults = mutations[mutation].faults | (is_uneven ? FAULT(SPLIT_ELEMENT) : 0);
    EXPECT(scenario, 0 != (faults & KIND(proof.fault)), "%s in %s gives \"%s\"",
           mutations[mutation].name, algorithm, error.text);
    if (TORUS_FAULT_NONE == proof.fault) {
        job_t job;
        torus_job_init(&job, scenario);
        torus_job_simulate(&job, (conditions_t){.buffering = TORUS_PARTLY_BUFFERED});
        torus_job_destroy(&job);
    }
    return proof.fault;
}

START_TEST(damage_is_caught_or_harmless)
{
    int32_t caught = 0;
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        const torus_algorithm_t *algorithm = torus_algorithms[seed % torus_algorithm_count];
        scenario_t scenario;
        torus_scenario_draw(&scenario, algorithm->pattern, seed);
        bool applies = torus_scenario_plan_runnable(&scenario, algorithm);
        torus_sketch_begin(&scenario);
        if (applies && mutate(&scenario, _i)) {
            caught += TORUS_FAULT_NONE == judge(&scenario, _i, algorithm->name) ? 0 : 1;
        }
        torus_sketch_destroy(&scenario);
    }
    ck_assert_msg(caught >= torus_test_seed_count() / 30, "%s is caught only %" PRId32 " times",
                  mutations[_i].name, caught);
}
END_TEST

void torus_test_add_mutations(TCase *tests)
{
    tcase_add_loop_test(tests, damage_is_caught_or_harmless, 0, COUNT_OF(mutations));
}
