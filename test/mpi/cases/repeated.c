/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Small blocking calls that come again, and so run from flat plans. */

#include "cases/cases.h"

#define SEEDS 8
#define RUNS 6

/*
 * A rank whose datatype has gaps runs an operation while the others run flat. A late rank makes the
 * others hand their run over to an operation, wherever they have got to.
 */
static void repeat(const call_plan_t *plan, int late_rank)
{
    call_t *call = call_create(plan, MPI_COMM_WORLD);

    for (int run = 1; run <= RUNS; ++run) {
        if (RUNS - 1 == run && late_rank == call->rank) {
            pause_for(3000);
        }
        call_run(call, (uint64_t) run);
    }
    call_free(call);
}

void case_repeated(void)
{
    static const int sizes[] = {4, 8, 24, 300};

    for (int collective = 0; collective < BARRIER; ++collective) {
        for (int i = 0; i < SEEDS * LENGTH(sizes); ++i) {
            call_plan_t plan = plan_of(collective, sizes[i % LENGTH(sizes)]);
            const int seed = i / LENGTH(sizes);

            plan.seed = mix(plan.seed, (uint64_t) seed);
            plan.variety = 0 == seed % 4 ? TYPES_MIXED : TYPES_ALIKE;
            plan.reduction = REDUCE_SUM + seed % (REDUCE_FLOAT_SUM - REDUCE_SUM + 1);
            job_enter("repeated %s, variant %d", collectives[collective].name, i);
            repeat(&plan, i % size_of(MPI_COMM_WORLD));
        }
    }
}
