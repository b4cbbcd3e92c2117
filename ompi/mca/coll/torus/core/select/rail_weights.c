/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/rail_weights.h"

#include "base/arithmetic.h"

/* Rails that end within this part of a call's time are as even as noise lets them be. */
#define TOLERANCE 0.04
/* One call changes a weight by this factor at most, since a late rank can spoil its times. */
#define MAX_STEP 2.5

/*
 * A rail ends later for carrying more, however clear its path. Were all made to end together, the
 * crowded cables would stay so. This part of its extra weight is therefore not held against it.
 */
#define ALLOWANCE 0.15
/* As a multiple of the even weight. Without it, a few clear rails would take far too much. */
#define MAX_ALLOWED_EXTRA 0.5

#define BOLD_CHANGES 2
/* So many changes are checked by the very next call. */
#define QUICK_CHANGES 8
/* A rail keeps a little data, so that it shows when its path clears. */
#define MIN_WEIGHT (TORUS_EVEN_WEIGHT / 16)

/* The rails that go one way round the ring. */
typedef struct {
    int32_t first;
    int32_t end;
    int32_t stride;
} way_t;

void torus_rail_times_merge(const torus_rail_times_t *from, torus_rail_times_t *to)
{
    for (int32_t rail = 0; rail < TORUS_MAX_RAILS; ++rail) {
        to->slack[rail] += from->slack[rail];
        to->hosts[rail] += from->hosts[rail];
    }
}

/*
 * The last rails speed up as the others end, so at first their times understate how far behind they
 * are. Later, much of a difference is noise.
 */
static double factor_of(double ratio, int32_t changes)
{
    const double factor = changes < BOLD_CHANGES ? ratio * ratio * ratio : ratio;

    return TORUS_MIN(TORUS_MAX(factor, 1 / MAX_STEP), MAX_STEP);
}

/* Of the rails that go one way, by their weights. */
static double mean_end(const torus_rail_weights_t *weights, const double *ends, way_t way)
{
    double sum = 0;
    double total = 0;

    for (int32_t rail = way.first; rail < way.end; rail += way.stride) {
        sum += (double) torus_rail_weight(weights, rail) * ends[rail];
        total += (double) torus_rail_weight(weights, rail);
    }
    return sum / total;
}

/* Returns whether they were uneven. */
static bool correct_way(torus_rail_balance_t *balance, const double *ends, way_t way)
{
    torus_rail_weights_t *weights = &balance->weights;
    const double mean = mean_end(weights, ends, way);
    double wanted[TORUS_MAX_RAILS];
    double last = 0;
    double total = 0;
    int32_t count = 0;

    for (int32_t rail = way.first; rail < way.end; rail += way.stride, ++count) {
        wanted[rail] = (double) torus_rail_weight(weights, rail)
                       * factor_of(mean / ends[rail], balance->changes);
        total += wanted[rail];
        last = TORUS_MAX(last, ends[rail]);
    }
    if (mean >= (1 - TOLERANCE) * last) {
        return false;
    }
    for (int32_t rail = way.first; rail < way.end; rail += way.stride) {
        const int weight = (int) (wanted[rail] / total * count * TORUS_EVEN_WEIGHT + 0.5);

        weights->extra[rail] = (int16_t) (TORUS_MAX(weight, MIN_WEIGHT) - TORUS_EVEN_WEIGHT);
    }
    return true;
}

bool torus_rail_balance_update(torus_rail_balance_t *balance, const torus_rail_times_t *times,
                               int32_t ways, double seconds)
{
    double ends[TORUS_MAX_RAILS];
    int32_t count = 0;
    bool has_changed = false;

    for (; count < TORUS_MAX_RAILS && 0 != times->hosts[count]; ++count) {
        const double extra = (double) balance->weights.extra[count] / TORUS_EVEN_WEIGHT;

        ends[count] = TORUS_MAX(seconds - times->slack[count] / times->hosts[count], seconds / 8)
                      / (1 + ALLOWANCE * TORUS_MIN(extra, MAX_ALLOWED_EXTRA));
    }
    for (int32_t way = 0; way < ways && count > ways && seconds > 0; ++way) {
        has_changed |= correct_way(balance, ends, (way_t){way, count, ways});
    }
    balance->changes += has_changed && balance->changes <= QUICK_CHANGES;
    return has_changed && balance->changes <= QUICK_CHANGES;
}
