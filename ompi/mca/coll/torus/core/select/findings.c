/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/findings.h"

#include "base/arithmetic.h"
#include "model/loads.h"
#include "model/network.h"

/* The conditions stay within these powers of two. */
#define MIN_SPEED (-14)
#define MAX_SPEED 6
#define MAX_LATENCY 14

/* A rate is corrected only if it is wrong by this many powers of two. */
#define WRONG_SPEED 2
/* A call shows a rate only if it lasts this many round trips, and all ranks about as long. */
#define MIN_ROUND_TRIPS 4
#define MAX_SPREAD 4

/* TCP loses a few packets even when it does well, since that is how it finds a link's rate. */
#define HARMFUL_LOSS 0.005
#define MIN_RESENT 4

/* A message of fewer packets often loses its last, which only a timer finds. */
#define SHORT_MESSAGE_PACKETS 8
#define WARY_BACKOFF 2

/* At this part of the rates in the file, pacing would gain nothing. */
#define GOOD_SPEED 0.85

/* Two calls are alike if their loads are within this factor. */
#define ALIKE 2
/* Windows stay as they are unless calls reach less than this part of their speed in the others. */
#define MIN_KEPT_SPEED 0.95

void torus_observation_merge(const void *source, void *target)
{
    const torus_observation_t *from = source;
    torus_observation_t *to = target;

    to->longest = TORUS_MAX(to->longest, from->longest);
    to->shortest = TORUS_MIN(to->shortest, from->shortest);
    to->connections.sent += from->connections.sent;
    to->connections.resent += from->connections.resent;
    to->connections.farthest = TORUS_MAX(to->connections.farthest, from->connections.farthest);
    if (0 == to->connections.nearest
        || (0 != from->connections.nearest
            && from->connections.nearest < to->connections.nearest)) {
        to->connections.nearest = from->connections.nearest;
    }
    to->bytes += from->bytes;
    torus_rail_times_merge(&from->rails, &to->rails);
    to->threaded += from->threaded;
    to->fewest_requests = TORUS_MIN(to->fewest_requests, from->fewest_requests);
    to->most_requests = TORUS_MAX(to->most_requests, from->most_requests);
}

double torus_shared_load(const torus_coll_spec_t *spec)
{
    int32_t link = TORUS_NONE;

    torus_link_bound(spec, &link);
    return TORUS_NONE == link ? 0
                              : torus_link_load(spec, link)
                                    * (1 + torus_link_node(spec->placement, link)->siblings);
}

int8_t torus_findings_narrowing(const torus_findings_t *findings, const torus_coll_spec_t *spec)
{
    return torus_conditions_for(findings, spec->pattern, torus_shared_load(spec)).narrowing;
}

/* The least exponent from `low` to `high` whose power of two reaches the value. */
static int8_t exponent_of(double value, int8_t low, int8_t high)
{
    int8_t exponent = low;

    while (exponent < high && torus_power_of_two(exponent) < value) {
        ++exponent;
    }
    return exponent;
}

static bool has_harmful_losses(const torus_connections_t *connections)
{
    return connections->resent >= MIN_RESENT
           && (double) connections->resent >= HARMFUL_LOSS * (double) connections->sent;
}

static bool has_short_messages(const torus_coll_spec_t *spec)
{
    return torus_is_exchange(spec->pattern)
           && spec->bytes < SHORT_MESSAGE_PACKETS * torus_spec_transport(spec)->packet_bytes;
}

static bool has_open_short_messages(const torus_findings_t *findings, const torus_coll_spec_t *spec)
{
    return has_short_messages(spec) && 0 == torus_findings_narrowing(findings, spec);
}

/*
 * Where ports overflow, short messages may never find them empty. A window that held their queue as
 * bytes in flight would overflow them again. Long ones need all of it, to open a distant link.
 */
static double round_trip_without_queue(const torus_conditions_t *conditions,
                                       const torus_coll_spec_t *spec,
                                       const torus_connections_t *connections)
{
    if (0 == conditions->narrowing || !has_short_messages(spec)) {
        return connections->farthest;
    }
    const double rate =
        torus_host(spec->placement, 0)->rate * torus_power_of_two(conditions->speed);

    return TORUS_MAX(connections->farthest - (double) torus_narrow_buffer(1) / rate,
                     connections->nearest);
}

/* A latency rounds down, since a busy processor only ever adds to it. A window errs on the wide
 * side. */
static void update_latencies(torus_conditions_t *conditions, const torus_coll_spec_t *spec,
                             const torus_connections_t *connections)
{
    const torus_transport_t *transport = torus_spec_transport(spec);
    const double unlisted = round_trip_without_queue(conditions, spec, connections)
                            - 2 * torus_network_of(spec).distance;

    conditions->latency = exponent_of(
        TORUS_MIN(connections->nearest, unlisted) / 4 / transport->latency, 0, MAX_LATENCY);
    conditions->round_trip = exponent_of(unlisted / transport->round_trip, 0, MAX_LATENCY);
}

/*
 * A late rank, a timeout and a latency all make the links look slower than they are, so the best
 * speed so far counts. Narrow windows need one even if it is doubtful, and then show a better one.
 */
static void update_speed(torus_findings_t *findings, const torus_coll_spec_t *spec,
                         const torus_observation_t *observation, double speed)
{
    const bool is_clear =
        observation->longest <= MAX_SPREAD * observation->shortest
        && observation->shortest >= MIN_ROUND_TRIPS * observation->connections.farthest
        && !has_harmful_losses(&observation->connections);
    const bool is_needed = 0 != findings->conditions.narrowing;
    const int8_t planned = findings->conditions.speed;

    findings->speed = TORUS_MAX(findings->speed, speed);
    const int8_t shown = exponent_of(findings->speed, MIN_SPEED, MAX_SPEED);

    const bool is_trusted = is_clear || is_needed;
    const int wrong = findings->conditions.is_guess && is_trusted ? 0 : WRONG_SPEED;

    if (shown - planned >= wrong || (is_trusted && planned - shown >= wrong)) {
        findings->conditions.speed = shown;
        findings->conditions.is_guess = false;
    }
    /* Only with the rate: it is their product that the choices depend on. */
    if (is_trusted) {
        update_latencies(&findings->conditions, spec, &observation->connections);
    }
}

/* Whether the next narrowing could hold back part of this load, with its headers and others' calls.
 */
static bool can_narrow(const torus_findings_t *findings, double load)
{
    return findings->conditions.narrowing < TORUS_MAX_NARROWING
           && 2 * load > (double) torus_narrow_buffer(findings->conditions.narrowing + 1);
}

/* With no speed to compare with, the narrowing is final. */
static bool react_to_losses(torus_findings_t *findings, torus_pattern_t pattern, double load,
                            double speed)
{
    const bool was_open = torus_is_exchange(pattern) && load <= findings->open_load;

    if (was_open && findings->bears_losses) {
        return false;
    }
    if (was_open) {
        findings->open_load = 0;
    }
    if (!was_open || 0 == findings->conditions.narrowing) {
        if (!can_narrow(findings, load)) {
            return false;
        }
        ++findings->conditions.narrowing;
    }
    findings->lossy_load = torus_is_exchange(pattern) && speed > 0 ? load : 0;
    findings->wide = (torus_tally_t){speed > 0 ? 1 / speed : 0, 1};
    findings->narrow = (torus_tally_t){0};
    findings->bears_losses = false;
    return true;
}

/* One that is left open beside narrow windows says nothing about them. */
static bool is_like_lossy_call(const torus_findings_t *findings, double load)
{
    return load <= ALIKE * findings->lossy_load && findings->lossy_load <= ALIKE * load
           && (findings->bears_losses || load > findings->open_load);
}

/*
 * Losses that TCP mends quickly can cost less than pacing does, above all on hashed paths. One call
 * can be lucky, so the mean of all like ones decides, and may do so again. Returns whether the
 * windows have changed.
 */
static bool reconsider_narrowing(torus_findings_t *findings, double load, double speed)
{
    torus_tally_t *own = findings->bears_losses ? &findings->wide : &findings->narrow;
    const torus_tally_t *other = findings->bears_losses ? &findings->narrow : &findings->wide;

    own->time += 1 / speed;
    ++own->calls;
    if (MIN_KEPT_SPEED * own->time / own->calls <= other->time / other->calls) {
        return false;
    }
    findings->bears_losses = !findings->bears_losses;
    findings->conditions.narrowing =
        (int8_t) (findings->conditions.narrowing + (findings->bears_losses ? -1 : 1));
    if (0 == findings->conditions.narrowing) {
        findings->open_load = TORUS_MAX(findings->open_load, ALIKE * load);
    } else if (!findings->bears_losses) {
        findings->open_load = TORUS_MIN(findings->open_load, findings->lossy_load / ALIKE / ALIKE);
    }
    return true;
}

/*
 * Even rare losses of short messages do harm, so they add up from one observation to the next. Too
 * few calls wait out the timer for the time of one to show it, so narrowing is never put to the
 * test. Returns whether the next observation should come soon.
 */
static bool weigh_short_losses(torus_findings_t *findings, const torus_coll_spec_t *spec,
                               uint64_t resent)
{
    findings->short_resent += resent;
    return findings->short_resent < MIN_RESENT
           || react_to_losses(findings, spec->pattern, torus_shared_load(spec), 0);
}

/* Returns whether the next observation should come soon. */
static bool weigh_losses(torus_findings_t *findings, const torus_coll_spec_t *spec,
                         const torus_connections_t *connections, double speed)
{
    const double load = torus_shared_load(spec);

    if (0 != connections->resent && has_open_short_messages(findings, spec)) {
        return weigh_short_losses(findings, spec, connections->resent);
    }
    /* Or a long job's stray resends would add up too. */
    if (0 == connections->resent && 0 != findings->short_resent) {
        --findings->short_resent;
    }
    if (has_harmful_losses(connections)) {
        return !(spec->placement->has_rates && GOOD_SPEED <= speed && speed <= 1)
               && react_to_losses(findings, spec->pattern, load, speed);
    }
    if (torus_is_exchange(spec->pattern) && 0 == findings->conditions.narrowing
        && !spec->placement->has_buffers) {
        findings->open_load = TORUS_MAX(findings->open_load, load);
    }
    return false;
}

bool torus_findings_need_exact_time(const torus_findings_t *findings, const torus_coll_spec_t *spec,
                                    const torus_observation_t *observation)
{
    const double load = torus_shared_load(spec);

    return (torus_is_exchange(spec->pattern) && is_like_lossy_call(findings, load))
           || (has_harmful_losses(&observation->connections) && !findings->bears_losses);
}

bool torus_findings_update(torus_findings_t *findings, const torus_coll_spec_t *spec,
                           const torus_observation_t *observation)
{
    const double load = torus_shared_load(spec);
    const double bound = torus_link_bound(spec, NULL);
    const bool is_exchange = torus_is_exchange(spec->pattern);

    if (0 == load || observation->shortest <= 0) {
        return false;
    }
    /* Back to back, a call's two times lie either side of its cost. Pacing gets the benefit of the
     * doubt. */
    const double speed = 2 * bound / (observation->longest + observation->shortest);

    const bool is_alike = is_exchange && is_like_lossy_call(findings, load);
    bool looks_soon =
        is_alike
        && reconsider_narrowing(findings, load,
                                findings->bears_losses ? speed : bound / observation->shortest);

    if (!looks_soon && !(is_alike && findings->bears_losses)) {
        looks_soon = weigh_losses(findings, spec, &observation->connections, speed);
    }
    update_speed(findings, spec, observation, bound / observation->longest);
    looks_soon |=
        torus_rail_balance_update(&findings->rails, &observation->rails,
                                  torus_rail_ways(spec->placement), observation->shortest);
    return looks_soon;
}

/* The first calls seldom show a program's later timing, and each loss then costs a timeout. */
double torus_findings_backoff(const torus_findings_t *findings, const torus_coll_spec_t *spec)
{
    return has_open_short_messages(findings, spec) ? WARY_BACKOFF : TORUS_BACKOFF;
}
