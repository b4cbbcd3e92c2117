/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Prints digests of floating-point sums, for bits.sh to compare between jobs. A digest's key leaves
 * out the form, the root and the number of the call, since none of them may show in the bits.
 */

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cases/tables.h"
#include "support/random.h"

#define PERIOD 251

/* Of full precision and unlike size, so that another order of adding rounds otherwise. */
static float operand(int rank, int index)
{
    const uint64_t random = mix((uint64_t) rank, (uint64_t) (index % PERIOD));
    return (float) (1 + random % 9999991) / (float) (7 + (random >> 40) % 1000);
}

/* Equal digests of a wrong sum would prove nothing. */
static uint64_t check_and_digest(const float *result, int first, int count)
{
    double exact[PERIOD] = {0};
    uint64_t digest = 0;

    for (int i = 0; i < PERIOD * world.size; ++i) {
        exact[i % PERIOD] += operand(i / PERIOD, i % PERIOD);
    }
    for (int i = 0; i < count; ++i) {
        uint32_t word = 0;

        if (!(fabs(result[i] / exact[(first + i) % PERIOD] - 1) < 1e-5)) {
            cell_fault("float %d is %g", i, result[i]);
        }
        memcpy(&word, &result[i], sizeof(word));
        digest = mix(digest, word);
    }
    return digest;
}

static void sum_repeatedly(const cell_t *cell, operation_t *operation, int calls)
{
    const bool scatters = cell->kind >= REDUCE_SCATTER;
    const int count = operation->out.counts[0];
    const int first = scatters ? world.rank * count : 0;
    uint64_t last = 0;

    operation_open(operation);
    for (int call = 0; call < calls; ++call) {
        cell_next_call();
        memset(operation->out.address, 0, (size_t) count * sizeof(float));
        REQUIRE(MPI_SUCCESS == operation_run(operation));
        if (REDUCE == cell->kind && world.rank != operation->root) {
            continue;
        }
        const uint64_t digest = check_and_digest(operation->out.address, first, count);

        if (digest != last) {
            printf("digest %s/%d/from_%d %016" PRIx64 "\n", traits[cell->kind].name, cell->bytes,
                   first, digest);
            fflush(stdout);
        }
        last = digest;
    }
    operation_close(operation);
}

static void run(const cell_t *cell)
{
    const int total = cell->bytes / (int) sizeof(float);
    float *operands = allocate((size_t) total, sizeof(float));
    float *result = allocate((size_t) total, sizeof(float));
    operation_t operation = {.kind = cell->kind,
                             .form = cell->form,
                             .comm = cell->comm,
                             .op = MPI_SUM,
                             .in.address = operands,
                             .out = {.address = result, .type = MPI_FLOAT}};

    for (int i = 0; i < total; ++i) {
        operands[i] = operand(world.rank, i);
    }
    for (int rank = 0; rank < world.size; ++rank) {
        operation.out.counts[rank] = cell->kind >= REDUCE_SCATTER ? total / world.size : total;
    }
    sum_repeatedly(cell, &operation, BLOCKING == cell->form ? cell->calls : 2);
    for (operation.root = 1; REDUCE == cell->kind && operation.root < world.size;
         ++operation.root) {
        sum_repeatedly(cell, &operation, 1);
    }
    free(result);
    free(operands);
}

const table_t table_bits = {
    .name = "bits",
    .first_kind = REDUCE,
    .last_kind = REDUCE_SCATTER_BLOCK,
    .sizes = SIZES(132, 6004, 262148),
    .variants = VARIANTS("float"),
    .one_in = 1,
    .calls = PAST_LEARNING,
    .run = run,
};
