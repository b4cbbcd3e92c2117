/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "verify/verifier.h"

const char *torus_fault_name(torus_fault_t fault)
{
    static const char *const names[TORUS_FAULT_COUNT] = {
        [TORUS_FAULT_NONE] = "no fault",
        [TORUS_FAULT_MALFORMED] = "malformed step",
        [TORUS_FAULT_BOUNDS] = "out of bounds",
        [TORUS_FAULT_INPUT_WRITTEN] = "input written",
        [TORUS_FAULT_SPLIT_ELEMENT] = "split element",
        [TORUS_FAULT_UNORDERED_DATA] = "unordered data",
        [TORUS_FAULT_UNMATCHED_DATA] = "unmatched data",
        [TORUS_FAULT_UNORDERED_CREDIT] = "unordered release",
        [TORUS_FAULT_UNMATCHED_CREDIT] = "unmatched release",
        [TORUS_FAULT_CREDIT_RECV] = "wrong listen",
        [TORUS_FAULT_DEADLOCK] = "deadlock",
        [TORUS_FAULT_RACE] = "race",
        [TORUS_FAULT_UNINITIALISED] = "uninitialised read",
        [TORUS_FAULT_WRITTEN_TWICE] = "output written twice",
        [TORUS_FAULT_WRONG_OUTPUT] = "wrong output",
        [TORUS_FAULT_OPERANDS] = "wrong operands",
        [TORUS_FAULT_OPERAND_ORDER] = "operands out of order",
        [TORUS_FAULT_DIFFERENT_BITS] = "different bits",
        [TORUS_FAULT_EARLY_EXIT] = "early exit",
        [TORUS_FAULT_CONTENTION] = "contention",
        [TORUS_FAULT_WINDOW] = "window exceeded",
    };
    return names[fault];
}

torus_step_name_t torus_name_step(const torus_verifier_t *verifier, int32_t rank,
                                  const torus_step_t *step)
{
    static const char *const kinds[] = {
        [TORUS_SEND] = "send to",
        [TORUS_RECV] = "receive from",
        [TORUS_COPY] = "copy",
        [TORUS_COMBINE] = "combine",
        [TORUS_CREDIT_SEND] = "release to",
        [TORUS_CREDIT_WAIT] = "await from",
        [TORUS_CREDIT_RECV] = "listen to",
    };
    char peer[16] = "";
    if (TORUS_COPY != step->kind && TORUS_COMBINE != step->kind) {
        snprintf(peer, sizeof(peer), " %" PRId32, step->peer);
    }
    torus_step_name_t name;
    snprintf(name.text, sizeof(name.text), "rank %" PRId32 " step %td (%s%s)", rank,
             step - verifier->schedules[rank]->steps,
             (unsigned) step->kind <= TORUS_CREDIT_RECV ? kinds[step->kind] : "unknown", peer);
    return name;
}

torus_step_name_t torus_name_segment(const torus_verifier_t *verifier, int32_t segment)
{
    const torus_stream_t *stream = torus_stream_of(verifier, segment);
    torus_step_name_t name;
    snprintf(name.text, sizeof(name.text), "%.72s segment %" PRIu32,
             torus_name_step(verifier, stream->rank, stream->step).text,
             torus_index_of(verifier, segment));
    return name;
}

torus_status_t torus_verify_fault(torus_verifier_t *verifier, torus_fault_t fault,
                                  const char *format, ...)
{
    char detail[sizeof(verifier->error->text)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof(detail), format, arguments);
    va_end(arguments);
    verifier->proof->fault = fault;
    return torus_fail(verifier->error, TORUS_ERR_SCHEDULE, "%s: %s", torus_fault_name(fault),
                      detail);
}

torus_status_t torus_verify(const torus_coll_spec_t *spec, torus_schedule_t *const *schedules,
                            torus_proof_t *proof, torus_error_t *error)
{
    static torus_status_t (*const passes[])(torus_verifier_t *) = {
        torus_verify_steps,    torus_verify_events, torus_verify_progress, torus_verify_matching,
        torus_verify_progress, torus_verify_cells,  torus_verify_races,    torus_verify_values,
        torus_verify_barrier,  torus_verify_links,
    };
    torus_verifier_t verifier = {
        .spec = spec,
        .schedules = schedules,
        .size = spec->placement->size,
        .proof = proof,
        .error = error,
    };
    *proof = (torus_proof_t){.fault = TORUS_FAULT_NONE};
    error->text[0] = '\0';

    torus_status_t status = TORUS_OK;
    for (size_t i = 0; TORUS_OK == status && i < sizeof(passes) / sizeof(passes[0]); ++i) {
        status = passes[i](&verifier);
    }
    torus_graph_destroy(&verifier.graph);
    free(verifier.streams);
    free(verifier.segments);
    free(verifier.cuts);
    free(verifier.marks);
    free(verifier.queue);
    return TORUS_ERR_MEMORY == status ? torus_fail(error, status, "out of memory") : status;
}
