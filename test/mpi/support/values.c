/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "support/values.h"

#include <math.h>
#include <string.h>

/* A pair's value has the score in its upper half and the location in its lower. */
typedef struct {
    double score;
    int location;
} double_int_t;

typedef struct {
    short score;
    int location;
} short_int_t;

static const struct {
    const char *name;
    MPI_Datatype type;
    ptrdiff_t extent;
} units[UNIT_COUNT] = {
    {"MPI_BYTE", MPI_BYTE, 1},
    {"MPI_UINT32_T", MPI_UINT32_T, sizeof(uint32_t)},
    {"MPI_DOUBLE", MPI_DOUBLE, sizeof(double)},
    {"MPI_DOUBLE_INT", MPI_DOUBLE_INT, sizeof(double_int_t)},
    {"MPI_SHORT_INT", MPI_SHORT_INT, sizeof(short_int_t)},
};

MPI_Datatype unit_type(unit_t unit)
{
    return units[unit].type;
}

ptrdiff_t unit_extent(unit_t unit)
{
    return units[unit].extent;
}

const char *unit_name(unit_t unit)
{
    return units[unit].name;
}

static uint64_t bits_of(double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof(bits));
    return bits;
}

static double number_of(uint64_t bits)
{
    double number = 0;
    memcpy(&number, &bits, sizeof(number));
    return number;
}

static uint64_t pair(uint64_t score, uint64_t location)
{
    return score << 32 | (uint32_t) location;
}

uint64_t value_from(unit_t unit, uint64_t random_bits)
{
    switch (unit) {
    case UNIT_BYTE:
        return (uint8_t) random_bits;
    case UNIT_UNSIGNED:
        /* An odd factor keeps every operand's mark on a composition. */
        return (uint32_t) random_bits | 0x10000;
    case UNIT_DOUBLE:
        return bits_of((double) (int64_t) random_bits / (double) INT64_MAX / 3);
    default:
        /* Few scores, so that there are ties. */
        return pair(random_bits >> 61, random_bits & INT32_MAX);
    }
}

void value_store(unit_t unit, void *place, uint64_t value)
{
    switch (unit) {
    case UNIT_BYTE:
        *(uint8_t *) place = (uint8_t) value;
        break;
    case UNIT_UNSIGNED:
        *(uint32_t *) place = (uint32_t) value;
        break;
    case UNIT_DOUBLE:
        *(double *) place = number_of(value);
        break;
    case UNIT_DOUBLE_INT:
        ((double_int_t *) place)->score = (double) (value >> 32);
        ((double_int_t *) place)->location = (int) (uint32_t) value;
        break;
    default:
        ((short_int_t *) place)->score = (short) (value >> 32);
        ((short_int_t *) place)->location = (int) (uint32_t) value;
    }
}

uint64_t value_load(unit_t unit, const void *place)
{
    const double_int_t *double_int = place;
    const short_int_t *short_int = place;

    switch (unit) {
    case UNIT_BYTE:
        return *(const uint8_t *) place;
    case UNIT_UNSIGNED:
        return *(const uint32_t *) place;
    case UNIT_DOUBLE:
        return bits_of(*(const double *) place);
    case UNIT_DOUBLE_INT:
        return pair((uint64_t) double_int->score, (uint64_t) double_int->location);
    default:
        return pair((uint64_t) short_int->score, (uint64_t) short_int->location);
    }
}

/* A value is the map x -> ax + b on 16 bits, with a above b. */
static uint64_t compose(uint64_t outer, uint64_t inner)
{
    const uint64_t factor = outer >> 16;
    return (uint64_t) (uint16_t) (factor * (inner >> 16)) << 16
           | (uint16_t) (factor * inner + outer);
}

uint64_t value_combine(combine_t combine, uint64_t left, uint64_t right)
{
    const uint64_t larger = left > right ? left : right;

    switch (combine) {
    case COMBINE_SUM:
        return (uint32_t) (left + right);
    case COMBINE_MAX:
        return larger;
    case COMBINE_XOR:
        return left ^ right;
    case COMBINE_FLOAT_SUM:
        return bits_of(number_of(left) + number_of(right));
    case COMBINE_MAXLOC:
        return left >> 32 == right >> 32 ? left + right - larger : larger;
    default:
        return compose(left, right);
    }
}

bool value_near(uint64_t left, uint64_t right)
{
    return fabs(number_of(left) - number_of(right)) < 1e-13;
}
