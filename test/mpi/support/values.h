/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A call's type signature is one predefined type, its unit, over and over. A unit's content is
 * handled as a 64-bit value, which the tests can make up and combine without MPI's help.
 */

#ifndef TORUS_TEST_VALUES_H
#define TORUS_TEST_VALUES_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    UNIT_BYTE,
    UNIT_UNSIGNED,
    UNIT_DOUBLE,
    UNIT_DOUBLE_INT, /* padded at the end */
    UNIT_SHORT_INT,  /* padded in the middle */
    UNIT_COUNT
} unit_t;

typedef enum {
    COMBINE_SUM,
    COMBINE_MAX,
    COMBINE_XOR,
    COMBINE_FLOAT_SUM, /* rounds, so the bits depend on the order */
    COMBINE_MAXLOC,
    COMBINE_COMPOSE, /* of affine maps, which is associative but does not commute */
} combine_t;

MPI_Datatype unit_type(unit_t unit);
ptrdiff_t unit_extent(unit_t unit);
const char *unit_name(unit_t unit);

/* Some value that the unit can hold. */
uint64_t value_from(unit_t unit, uint64_t random_bits);

/* These leave padding alone. */
void value_store(unit_t unit, void *place, uint64_t value);
uint64_t value_load(unit_t unit, const void *place);

uint64_t value_combine(combine_t combine, uint64_t left, uint64_t right);

/* Whether two floating-point sums differ by no more than rounding explains. */
bool value_near(uint64_t left, uint64_t right);

#endif
