/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Counts and times a communicator's calls, and says whose turn each is. A communicator has a meter
 * only if there is a report or a mode other than `on`, so other jobs' calls pay nothing.
 */

#ifndef TORUS_METER_H
#define TORUS_METER_H

#include "coll_torus_compat.h"

#include "ompi/op/op.h"

#include "account/link_bytes.h"
#include "base/clock.h"
#include "coll_torus_call.h"
#include "report/books.h"
#include "runtime/learning.h"
#include "select/thresholds.h"

typedef enum {
    TORUS_NO_TURN,
    TORUS_TURN_OF_TORUS,
    TORUS_TURN_OF_STOCK
} torus_turn_t;

/* Of the blocking call that this thread is in. The calls that it makes itself have the same. */
torus_turn_t *torus_current_turn(void);

typedef struct torus_meter {
    mca_coll_base_module_t own; /* has torus's blocking functions */
    ompi_communicator_t *comm;
    int mode;
    bool has_phase;
    uint32_t phase;    /* of its turns, so that short-lived communicators differ */
    uint64_t identity; /* the same on all its ranks */
    int32_t group;
    uint64_t shape; /* its part of each call's kind */
    struct {
        uint64_t calls;                     /* blocking ones */
        const torus_algorithm_t *algorithm; /* the last */
        int choice;
        torus_ledger_row_t *row; /* likewise */
    } of[TORUS_COLLECTIVE_COUNT];
    torus_flows_t flows;
    struct torus_meter *next;
    struct torus_meter **link; /* that points to it; NULL once its flows are in the books */
} torus_meter_t;

/* Gives the module a meter if it needs one. Returns false if memory ran out. */
bool torus_meter_create(torus_module_t *module);

/* Puts its flows in the books. Call it while the communicator exists. It may be called again. */
void torus_meter_close(torus_meter_t *meter);

/* For what follows alone. */
int torus_meter_reason(torus_module_t *module, torus_collective_t collective, torus_form_t form);
void torus_meter_open_row(torus_module_t *module, torus_ledger_row_t *row,
                          torus_collective_t collective);
void torus_meter_agree_on_phase(torus_module_t *module);
bool torus_has_empty_block(torus_counts_t counts, ompi_communicator_t *comm);

/* Whether Open MPI may have returned early on other ranks, which then never see the call. */
TORUS_INLINE bool torus_may_be_skipped(torus_collective_t collective, size_t volume)
{
    return 0 == volume && torus_skips_empty_call(collective);
}

/*
 * An exchange is slower on connections that have rested, so its turns grow from 2 calls to 8 as
 * calls add up. Others stay short, since a few long calls often hide among many short ones.
 */
TORUS_INLINE int torus_turn_bits(torus_collective_t collective, uint64_t calls)
{
    return torus_is_exchange(torus_pattern_of(collective)) ? 1 + (calls >= 32) + (calls >= 64) : 1;
}

/*
 * Of each two turns at a collective, chance gives one to either side. That depends on no group, so
 * rows that call at once have the same turn, as they would in a whole run.
 */
TORUS_INLINE torus_turn_t torus_meter_turn(torus_module_t *module, torus_collective_t collective,
                                           size_t volume)
{
    const torus_meter_t *meter = module->meter;

    if (TORUS_MODE_COMPARE != meter->mode || torus_may_be_skipped(collective, volume)) {
        return TORUS_MODE_OBSERVE == meter->mode ? TORUS_TURN_OF_STOCK : TORUS_TURN_OF_TORUS;
    }
    /* These wait for all ranks anyway. */
    if (!meter->has_phase
        && (TORUS_COLL_allreduce == collective || TORUS_COLL_alltoall == collective
            || TORUS_COLL_allgather == collective || TORUS_COLL_barrier == collective)) {
        torus_meter_agree_on_phase(module);
    }
    const uint64_t calls = meter->of[collective].calls;
    const uint64_t turn = (calls >> torus_turn_bits(collective, calls)) + meter->phase;

    return 0 == (torus_hash_word(TORUS_HASH_START + collective, turn / 2) + turn) % 2
               ? TORUS_TURN_OF_TORUS
               : TORUS_TURN_OF_STOCK;
}

/* If torus learnt from what Open MPI's calls lose, it would pace more than in a run of its own. */
TORUS_INLINE void torus_meter_begin_turn(torus_turn_t *current, torus_turn_t turn,
                                         ompi_communicator_t *comm, size_t volume)
{
    *current = turn;
    if (TORUS_TURN_OF_STOCK == turn
        && volume * (size_t) ompi_comm_size(comm) >= (size_t) TORUS_MIN_LEARNT_LOAD) {
        torus_learning_discount_losses();
    }
}

TORUS_INLINE int torus_meter_outcome(torus_module_t *module, torus_collective_t collective,
                                     torus_form_t form, const torus_algorithm_t *algorithm)
{
    torus_meter_t *meter = module->meter;

    if (NULL == algorithm) {
        return torus_meter_reason(module, collective, form);
    }
    if (TORUS_UNLIKELY(algorithm != meter->of[collective].algorithm)) {
        meter->of[collective].algorithm = algorithm;
        meter->of[collective].choice = torus_choice_of(algorithm);
    }
    return meter->of[collective].choice;
}

/* One rank's part of the larger buffer. */
TORUS_INLINE size_t torus_block_of(size_t volume, torus_pattern_t pattern, int32_t size,
                                   bool is_root)
{
    const bool has_all = TORUS_NEIGHBOURS != pattern
                         && (torus_pattern_has_all(pattern, TORUS_INPUT, is_root)
                             || torus_pattern_has_all(pattern, TORUS_OUTPUT, is_root));

    return has_all ? volume / (size_t) size : volume;
}

/* The caller holds the books' lock. Sets *block. */
TORUS_INLINE torus_ledger_row_t *torus_meter_enter(torus_module_t *module,
                                                   torus_collective_t collective, torus_form_t form,
                                                   int outcome, int root, size_t volume,
                                                   size_t *block)
{
    torus_meter_t *meter = module->meter;
    const torus_pattern_t pattern = torus_pattern_of(collective);
    const bool is_root = root == module->comm->c_my_rank;

    *block = torus_block_of(volume, pattern, ompi_comm_size(module->comm), is_root);
    const uint64_t kind =
        meter->shape
        | torus_kind_pack((torus_kind_t){outcome, torus_size_bits(*block), form, collective, 0, 0});
    torus_ledger_row_t *row = meter->of[collective].row;

    if (NULL == row || kind != row->kind) {
        row = meter->of[collective].row = torus_ledger_row(&torus_books->ledger, kind);
    }
    if (TORUS_UNLIKELY(0 == row->calls++)) {
        torus_meter_open_row(module, row, collective);
    }
    row->bytes += volume;
    torus_flows_add(&meter->flows, pattern, is_root, volume, *block);
    return row;
}

TORUS_INLINE void torus_meter_count_call(torus_module_t *module, const torus_arguments_t *arguments,
                                         size_t volume, torus_turn_t turn, double entered)
{
    const torus_collective_t collective = arguments->collective;
    torus_meter_t *meter = module->meter;
    torus_books_t *books = torus_books;
    size_t block = 0;

    if (torus_may_be_skipped(collective, volume)) {
        return;
    }
    const uint64_t call = meter->of[collective].calls++;

    if (NULL == books) {
        return;
    }
    const double left = torus_seconds_now();
    const uint64_t number = torus_hash_word(meter->identity + collective, call << 8);

    OPAL_THREAD_LOCK(&books->lock);
    const int outcome = TORUS_TURN_OF_STOCK == turn
                            ? TORUS_HANDED_ON_BY_MODE
                            : torus_meter_outcome(module, collective, TORUS_BLOCKING, module->ran);
    torus_ledger_row_t *row = torus_meter_enter(module, collective, TORUS_BLOCKING, outcome,
                                                arguments->root, volume, &block);
    const float nth = (float) (int64_t) row->calls;

    row->seconds += left - entered;
    if (torus_samples_want(&books->samples, number, nth)) {
        const bool is_irregular =
            TORUS_MODE_OBSERVE == meter->mode
            && (TORUS_ALLTOALLV == torus_pattern_of(collective)
                    ? torus_has_empty_block(arguments->layouts[TORUS_OUTPUT].counts, module->comm)
                    : NULL != arguments->op && !ompi_op_is_intrinsic(arguments->op));

        torus_samples_add(&books->samples,
                          &(torus_sample_t){number, torus_stratum_of(row->kind), entered, left, nth,
                                            (float) (int64_t) block, 1, is_irregular});
    }
    OPAL_THREAD_UNLOCK(&books->lock);
}

#endif
