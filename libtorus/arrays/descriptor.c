/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A user's description of a distribution: its checks, its defaults, and how two differ. */

#include "arrays/dist.h"

#include <string.h>

#include "base/arithmetic.h"
#include "errors.h"

#define MAX_LENGTH (INT64_C(1) << 48)
#define MAX_BLOCKS (INT64_C(1) << 26)
#define MAX_OVERLAP (INT64_C(1) << 20)
#define MAX_RANKS (1 << 24)
#define MAX_ELEMENT ((size_t) 1 << 30)
#define MAX_ALIGNMENT ((size_t) 1 << 30)

static torus_code_t check_dim(int index, const torus_dim_t *dim)
{
    const bool is_cyclic = TORUS_BLOCK_CYCLIC == dim->split;
    const struct {
        const char *name;
        int64_t value;
        int64_t min;
        int64_t max;
    } fields[] = {
        {"length", dim->length, 0, MAX_LENGTH},
        {"processes", dim->processes, 0, MAX_RANKS},
        {"minimum", dim->minimum, 0, MAX_LENGTH},
        {"multiple", dim->multiple, 0, MAX_LENGTH},
        {"block", dim->block, is_cyclic, MAX_LENGTH},
        {"the number of blocks", is_cyclic ? dim->length / TORUS_MAX(dim->block, 1) : 0, 0,
         MAX_BLOCKS},
        {"before.width", dim->before.width, 0, MAX_OVERLAP},
        {"after.width", dim->after.width, 0, MAX_OVERLAP},
    };
    torus_code_t code = TORUS_SUCCESS;

    if ((unsigned) dim->split > TORUS_BLOCK_CYCLIC || (unsigned) dim->before.policy > TORUS_TOROIDAL
        || (unsigned) dim->after.policy > TORUS_TOROIDAL) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "dimension %d: unknown split or edge policy", index);
    }
    if (TORUS_INDIVISIBLE == dim->split && dim->processes > 1) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "dimension %d is indivisible, but has %d processes",
                           index, dim->processes);
    }
    for (size_t i = 0; TORUS_SUCCESS == code && i < sizeof(fields) / sizeof(*fields); ++i) {
        code = torus_check_range(fields[i].name, fields[i].value, fields[i].min, fields[i].max);
    }
    return TORUS_SUCCESS == code ? code
                                 : TORUS_RAISE(code, "dimension %d: %s", index, torus_last_error());
}

static torus_overlap_t normalise_overlap(torus_overlap_t overlap)
{
    return 0 == overlap.width ? (torus_overlap_t){0} : overlap;
}

static torus_dim_t normalise_dim(torus_dim_t dim)
{
    dim.processes = TORUS_INDIVISIBLE == dim.split ? 1 : dim.processes;
    dim.minimum = TORUS_BLOCK == dim.split ? TORUS_MAX(dim.minimum, 1) : 1;
    dim.multiple = TORUS_BLOCK == dim.split ? TORUS_MAX(dim.multiple, 1) : 1;
    dim.block = TORUS_BLOCK_CYCLIC == dim.split ? dim.block : 1;
    dim.before = normalise_overlap(dim.before);
    dim.after = normalise_overlap(dim.after);
    return dim;
}

static int largest_prime_factor(int number)
{
    for (int factor = 2; factor * factor <= number;) {
        if (0 == number % factor) {
            number /= factor;
        } else {
            ++factor;
        }
    }
    return number;
}

/* The length of a dimension's parts, or a negative number if this factor would leave some empty. */
static double split_priority(const torus_dim_t *dim, int factor)
{
    const int64_t smallest = TORUS_MAX(dim->block, TORUS_MAX(dim->minimum, dim->multiple));
    const double length = (double) dim->length / dim->processes;
    const double busy = length / factor / (double) smallest;

    return busy >= 1 ? length : busy - 1;
}

/* Gives each prime factor of the spare ranks, the largest first, to the longest open dimension. */
static torus_code_t shape_grid(torus_dist_descriptor_t *descriptor)
{
    bool is_open[TORUS_MAX_DIMS];
    bool has_open = false;
    int spare = descriptor->rank_count;

    for (int i = 0; i < descriptor->ndims; ++i) {
        torus_dim_t *dim = &descriptor->dims[i];

        has_open |= is_open[i] = 0 == dim->processes;
        dim->processes += is_open[i];
        spare = 0 == spare % dim->processes ? spare / dim->processes : 0;
    }
    if (0 == spare || (spare > 1 && !has_open)) {
        return TORUS_RAISE(TORUS_E_ARGUMENT,
                           "the dimensions' processes cannot multiply to rank_count, %d",
                           descriptor->rank_count);
    }
    while (spare > 1) {
        const int factor = largest_prime_factor(spare);
        torus_dim_t *best = NULL;

        for (int i = 0; i < descriptor->ndims; ++i) {
            if (is_open[i]
                && (NULL == best
                    || split_priority(&descriptor->dims[i], factor)
                           > split_priority(best, factor))) {
                best = &descriptor->dims[i];
            }
        }
        if (NULL != best) {
            best->processes *= factor;
        }
        spare /= factor;
    }
    return TORUS_SUCCESS;
}

static torus_code_t take_order(const torus_dist_spec_t *spec, int *order)
{
    bool is_given = false;
    unsigned seen = 0;

    for (int i = 0; i < spec->ndims; ++i) {
        is_given |= 0 != spec->order[i];
    }
    for (int i = 0; i < spec->ndims; ++i) {
        order[i] = is_given ? spec->order[i] : i;
        if (order[i] < 0 || order[i] >= spec->ndims || 0 != (seen >> order[i] & 1)) {
            return TORUS_RAISE(TORUS_E_ARGUMENT, "order must name each of the %d dimensions once",
                               spec->ndims);
        }
        seen |= 1U << order[i];
    }
    return TORUS_SUCCESS;
}

static torus_code_t check_whole(const torus_dist_spec_t *spec)
{
    torus_code_t code = torus_check_range("ndims", spec->ndims, 1, TORUS_MAX_DIMS);

    code = TORUS_SUCCESS == code ? torus_check_range("rank_count", spec->rank_count, 1, MAX_RANKS)
                                 : code;
    if (TORUS_SUCCESS != code) {
        return code;
    }
    if (0 == spec->element_size || spec->element_size > MAX_ELEMENT) {
        return TORUS_RAISE(TORUS_RANGE_CODE(spec->element_size, MAX_ELEMENT),
                           "element_size is %zu, but must be from 1 to %zu", spec->element_size,
                           MAX_ELEMENT);
    }
    if (spec->alignment > MAX_ALIGNMENT || 0 != (spec->alignment & (spec->alignment - 1))) {
        return TORUS_RAISE(TORUS_RANGE_CODE(spec->alignment, MAX_ALIGNMENT),
                           "alignment is %zu, but must be a power of two up to %zu",
                           spec->alignment, MAX_ALIGNMENT);
    }
    return TORUS_SUCCESS;
}

torus_code_t torus_descriptor_from(const torus_dist_spec_t *spec,
                                   torus_dist_descriptor_t *descriptor)
{
    torus_code_t code = check_whole(spec);

    memset(descriptor, 0, sizeof(*descriptor));
    descriptor->ndims = spec->ndims;
    descriptor->element_size = spec->element_size;
    descriptor->alignment = TORUS_MAX(spec->alignment, 1);
    descriptor->equal_strides = spec->equal_strides;
    descriptor->rank_count = spec->rank_count;
    for (int i = 0; TORUS_SUCCESS == code && i < spec->ndims; ++i) {
        code = check_dim(i, &spec->dims[i]);
        descriptor->dims[i] = normalise_dim(spec->dims[i]);
    }
    code = TORUS_SUCCESS == code ? take_order(spec, descriptor->order) : code;
    return TORUS_SUCCESS == code ? shape_grid(descriptor) : code;
}

static bool overlaps_match(torus_overlap_t a, torus_overlap_t b)
{
    return a.width == b.width && a.policy == b.policy;
}

static const char *dim_difference(const torus_dim_t *a, const torus_dim_t *b)
{
    return a->length != b->length       ? "the length"
           : a->split != b->split       ? "the split"
           : a->minimum != b->minimum   ? "the minimum"
           : a->multiple != b->multiple ? "the multiple"
           : a->block != b->block       ? "the block"
           : !overlaps_match(a->before, b->before) || !overlaps_match(a->after, b->after)
               ? "the overlap"
               : NULL;
}

const char *torus_descriptor_difference(const torus_dist_descriptor_t *a,
                                        const torus_dist_descriptor_t *b, int *dim)
{
    for (*dim = 0; a->ndims == b->ndims && *dim < a->ndims; ++*dim) {
        const char *difference = dim_difference(&a->dims[*dim], &b->dims[*dim]);

        if (NULL != difference) {
            return difference;
        }
    }
    /* These come last, since the library may have derived them from a field that differs. */
    for (*dim = 0; a->ndims == b->ndims && a->rank_count == b->rank_count && *dim < a->ndims;
         ++*dim) {
        if (a->dims[*dim].processes != b->dims[*dim].processes) {
            return "the processes";
        }
    }
    *dim = -1;
    return a->ndims != b->ndims                 ? "the number of dimensions"
           : a->element_size != b->element_size ? "the element size"
           : a->rank_count != b->rank_count || a->ranks_digest != b->ranks_digest ? "the ranks"
           : a->pad_digest != b->pad_digest                                       ? "the pad value"
           : 0 != memcmp(a->order, b->order, sizeof(a->order)) ? "the order of the dimensions"
           : a->alignment != b->alignment                      ? "the alignment"
           : a->equal_strides != b->equal_strides              ? "equal_strides"
                                                               : NULL;
}
