/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * From flows that slow each other to the link that they share.
 *
 *     s1 --+            +-- t1      Cut down to those that it takes to fill the link, the flows
 *     s2 --+====link====+-- t2      all cross it one way. One more flow, to t1, adds nothing to
 *   near --+            +-- far     their sum if it comes from the near side, and does from the
 * far.
 *
 * Only sums are compared, so it does not matter how fairly the network divides a link.
 */

#include "probe/survey.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"

/* Shares of a rate: what two runs may differ by, and the least difference to reason from. */
#define JITTER 0.04
#define CLEAR_GAIN 0.06
#define LARGE_GAIN 0.3

#define MAX_VOTES 8

typedef struct {
    torus_probe_survey_t *survey;
    torus_flows_t *flows; /* all of which cross the link */
    double rate;          /* the link's */
    torus_probe_end_t *cut;
    bool dwarfs_a_host; /* whose flow would be lost in the jitter */
} suspect_t;

static int worst_served_first(const void *left, const void *right)
{
    const torus_probe_flow_t *a = left;
    const torus_probe_flow_t *b = right;
    const double difference = a->rate / a->demand - b->rate / b->demand;

    return 0 == difference ? a->from - b->from : (difference > 0) - (difference < 0);
}

/*
 * Takes the fewer flows in place of all if they are still clearly slowed, or no less so than all
 * were, and clears the other set. Without a bystander the rest are slowed more, not less.
 */
static void adopt(torus_probe_survey_t *survey, torus_flows_t *flows, torus_flows_t fewer,
                  double *slowing)
{
    const double demand = torus_flows_demand(&fewer);
    const double enough = demand / fmax(fmin(TORUS_OVERLOAD, *slowing - JITTER / 2), 1 + JITTER);
    const double rate = torus_survey_best(survey, &fewer, 2, enough);

    if (rate >= enough) {
        torus_flows_clear(&fewer);
        return;
    }
    torus_flows_clear(flows);
    *flows = fewer;
    *slowing = demand / rate;
}

static void drop_bystanders(torus_probe_survey_t *survey, torus_flows_t *flows)
{
    double slowing = torus_flows_demand(flows) / torus_flows_rate(flows);

    qsort(flows->items, (size_t) flows->count, sizeof(*flows->items), worst_served_first);
    for (int32_t count = 2; count < flows->count - 1; count += (count + 1) / 2) {
        adopt(survey, flows, torus_flows_copy(flows, count), &slowing);
    }
    for (int32_t i = flows->count - 1; i >= 0 && flows->count > 1; --i) {
        torus_flows_t others = torus_flows_copy(flows, flows->count);

        others.items[i] = others.items[--others.count];
        adopt(survey, flows, others, &slowing);
    }
}

static torus_probe_flow_t *widest(const torus_flows_t *flows)
{
    torus_probe_flow_t *found = flows->items;

    for (int32_t i = 1; i < flows->count; ++i) {
        found = flows->items[i].demand > found->demand ? &flows->items[i] : found;
    }
    return found;
}

/* The sum that shows that traffic of this rate has gone round the link. */
static double proof(const suspect_t *suspect, double bypass)
{
    const double gain = fmin(bypass, torus_flows_demand(suspect->flows) - suspect->rate);

    return suspect->rate + fmin(gain / 2, 2 * JITTER * suspect->rate);
}

/* A link has its rate each way, so turning one flow round relieves it. Not so a processor. */
static bool is_duplex(const suspect_t *suspect)
{
    torus_flows_t flows = torus_flows_copy(suspect->flows, suspect->flows->count);
    torus_probe_flow_t *turned = widest(&flows);
    const double enough = proof(suspect, turned->demand);

    *turned =
        (torus_probe_flow_t){.from = turned->to, .to = turned->from, .demand = turned->demand};
    const double rate = torus_survey_best(suspect->survey, &flows, 4, enough);
    torus_flows_clear(&flows);
    return rate >= enough;
}

/* A large gain settles it. Otherwise two runs must agree, and one that was disturbed has no say. */
static torus_probe_end_t vote(const suspect_t *suspect, torus_flows_t *flows, double bypass)
{
    int lead = 0;

    for (int i = 0; i < MAX_VOTES && abs(lead) < 2; ++i) {
        const double rate = torus_survey_try(suspect->survey, flows);

        if (rate >= proof(suspect, bypass)) {
            lead += rate >= (1 + LARGE_GAIN) * suspect->rate ? 2 : 1;
        } else if (rate >= (1 - 2 * JITTER) * suspect->rate) {
            --lead;
        }
    }
    if (abs(lead) < 2) {
        return TORUS_UNPLACED;
    }
    return lead > 0 ? TORUS_FAR : TORUS_NEAR;
}

static torus_probe_end_t measure_side(suspect_t *suspect, int32_t host)
{
    torus_probe_flow_t added = *widest(suspect->flows);
    const double path = torus_network_path_rate(&suspect->survey->network, host, added.to);

    added.from = host;
    added.demand = fmin(added.demand, TORUS_PACE * path);
    if (added.demand < CLEAR_GAIN * suspect->rate) {
        suspect->dwarfs_a_host = true;
        return TORUS_UNPLACED;
    }
    torus_flows_t flows = torus_flows_copy(suspect->flows, suspect->flows->count);
    torus_flows_add(&flows, added);
    const torus_probe_end_t side = vote(suspect, &flows, added.demand);
    torus_flows_clear(&flows);
    return side;
}

static bool place_hosts(suspect_t *suspect)
{
    const torus_probe_network_t *network = &suspect->survey->network;
    torus_probe_end_t *cut = suspect->cut;

    for (int32_t i = 0; i < suspect->flows->count; ++i) {
        cut[suspect->flows->items[i].from] = TORUS_NEAR;
        cut[suspect->flows->items[i].to] = TORUS_FAR;
    }
    for (int32_t host = 0; host < network->host_count; ++host) {
        if (TORUS_UNPLACED == cut[host]) {
            cut[host] = torus_network_deduce(network, cut, host);
        }
        if (TORUS_UNPLACED == cut[host]) {
            cut[host] = measure_side(suspect, host);
        }
        if (TORUS_UNPLACED == cut[host]) {
            return false;
        }
    }
    return true;
}

static int32_t locate(suspect_t *suspect)
{
    torus_probe_survey_t *survey = suspect->survey;
    int32_t link = TORUS_NONE;

    torus_survey_say(survey, "flows meet a limit of %.0f Mbit/s; finding who is on which side",
                     suspect->rate / 1e6);
    suspect->cut = torus_allocate((size_t) survey->network.host_count, sizeof(*suspect->cut));
    if (place_hosts(suspect)
        && torus_survey_peak(survey, suspect->cut) < TORUS_OVERLOAD * suspect->rate) {
        link = torus_network_insert(&survey->network, suspect->cut, suspect->rate);
    }
    free(suspect->cut);
    return link;
}

torus_finding_t torus_survey_explain(torus_probe_survey_t *survey, torus_flows_t *flows,
                                     int32_t *link)
{
    drop_bystanders(survey, flows);

    const double demand = torus_flows_demand(flows);
    const double enough = demand / (1 + CLEAR_GAIN);
    suspect_t suspect = {survey, flows, torus_survey_best(survey, flows, 3, enough), NULL, false};

    if (suspect.rate >= enough) {
        return TORUS_FOUND_NOTHING;
    }
    if (flows->count > 1 && !is_duplex(&suspect)) {
        survey->ceiling = fmin(survey->ceiling, suspect.rate);
        return TORUS_FOUND_CEILING;
    }
    *link = locate(&suspect);
    if (suspect.dwarfs_a_host) {
        survey->unplaced = fmin(survey->unplaced, suspect.rate);
        return TORUS_FOUND_NOTHING;
    }
    return TORUS_NONE == *link ? TORUS_FOUND_NOISE : TORUS_FOUND_LINK;
}
