/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Proves, without running them, that all ranks' schedules together carry out a spec, in every
 * execution that schedule.h allows. The cost follows the number of segments, not their bytes.
 */

#ifndef TORUS_VERIFY_H
#define TORUS_VERIFY_H

#include "schedule/schedule.h"

/* Over all ranks. A proof takes about 300 bytes of memory for each. */
#define TORUS_VERIFY_MAX_SEGMENTS (1 << 23)

typedef enum {
    TORUS_FAULT_NONE,
    TORUS_FAULT_MALFORMED,        /* a step, edge or list of waiters breaks schedule.h's rules */
    TORUS_FAULT_BOUNDS,           /* a step reaches outside its block or the scratch memory */
    TORUS_FAULT_INPUT_WRITTEN,    /* a step writes to the input */
    TORUS_FAULT_SPLIT_ELEMENT,    /* a reduction cuts through an element */
    TORUS_FAULT_UNORDERED_DATA,   /* the edges leave open which data segment comes first */
    TORUS_FAULT_UNMATCHED_DATA,   /* sends and receives differ in number or length */
    TORUS_FAULT_UNORDERED_CREDIT, /* the edges leave open which credit of a label comes first */
    TORUS_FAULT_UNMATCHED_CREDIT, /* credits and credit waits differ in label or number */
    TORUS_FAULT_CREDIT_RECV,    /* a credit receive miscounts its peer's credits or credit waits */
    TORUS_FAULT_DEADLOCK,       /* with a transport that buffers nothing */
    TORUS_FAULT_RACE,           /* a rank's own edges leave conflicting accesses unordered */
    TORUS_FAULT_UNINITIALISED,  /* a step reads bytes that nothing wrote */
    TORUS_FAULT_WRITTEN_TWICE,  /* output, outside a reduction */
    TORUS_FAULT_WRONG_OUTPUT,   /* output is missing, or comes from the wrong place */
    TORUS_FAULT_OPERANDS,       /* a reduction lacks, repeats or misaligns an operand */
    TORUS_FAULT_OPERAND_ORDER,  /* an ordered reduction leaves rank order, or its one tree */
    TORUS_FAULT_DIFFERENT_BITS, /* two ranks of an allreduce evaluate different expressions */
    TORUS_FAULT_EARLY_EXIT,     /* a rank can leave a barrier that another has not entered */
    TORUS_FAULT_CONTENTION,     /* two pairs of ranks share a link in one phase */
    TORUS_FAULT_WINDOW,         /* a paced link can have more than its window under way */
    TORUS_FAULT_COUNT
} torus_fault_t;

typedef struct {
    torus_fault_t fault;
    int64_t phases;       /* different ones that the sends name */
    int32_t paced_links;  /* that queue, carry data, and were held to their windows */
    size_t max_in_flight; /* bytes, on any one of those, in any execution */
} torus_proof_t;

const char *torus_fault_name(torus_fault_t fault);

/*
 * The spec holds every rank's sizes and transfers; schedules is by rank. TORUS_ERR_SCHEDULE comes
 * with the first fault's kind in proof->fault and its place in error. TORUS_ERR_INPUT means too
 * many segments.
 */
torus_status_t torus_verify(const torus_coll_spec_t *spec, torus_schedule_t *const *schedules,
                            torus_proof_t *proof, torus_error_t *error);

#endif
