/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/notices.h"

#include <string.h>

#include "base/arithmetic.h"

#define MAX_PERIOD 2048

/* Seconds. A peer that has left the call without seeing the failure never answers. */
#define PATIENCE 5.0

void torus_notice_send(torus_notices_t *notices, int32_t peer, torus_notice_t notice)
{
    const torus_comm_t *comm = notices->comm;
    torus_notice_t *copy = malloc(sizeof(*copy));
    torus_status_t status = TORUS_ERR_MEMORY;
    void *request = NULL;

    if (NULL != copy) {
        *copy = notice;
        status = comm->host->send(comm->context, peer, notices->tag, copy, sizeof(*copy), false,
                                  &request);
    }
    if (TORUS_OK == status) {
        comm->host->detach(comm->context, request, free, copy);
    } else {
        free(copy);
    }
    torus_notices_check(notices, status);
}

void torus_notice_send_to_all(torus_notices_t *notices, torus_notice_t notice)
{
    for (int32_t peer = 0; peer < torus_comm_size(notices->comm); ++peer) {
        if (peer != torus_comm_rank(notices->comm)) {
            torus_notice_send(notices, peer, notice);
        }
    }
}

static void note_failure(torus_notices_t *notices, int32_t peer, torus_status_t status)
{
    const size_t bytes = (size_t) torus_comm_size(notices->comm) * sizeof(bool);

    torus_notices_check(notices, status);
    if (NULL == notices->has_failed
        && NULL != (notices->has_failed = torus_arena_take(notices->arena, bytes))) {
        memset(notices->has_failed, 0, bytes);
    }
    if (NULL != notices->has_failed) {
        notices->has_failed[peer] = true;
    }
}

int32_t torus_notices_poll(torus_notices_t *notices, torus_notice_t *notice)
{
    const torus_comm_t *comm = notices->comm;

    for (;;) {
        const int32_t peer = comm->host->poll(comm->context, notices->tag, notice, sizeof(*notice));

        if (TORUS_NONE == peer) {
            notices->countdown = notices->period = TORUS_MIN(2 * notices->period, MAX_PERIOD);
            return TORUS_NONE;
        }
        if (TORUS_NOTICE_FAILED != notice->kind) {
            return peer;
        }
        note_failure(notices, peer, (torus_status_t) notice->value);
    }
}

void torus_notices_report_failure(torus_notices_t *notices)
{
    if (!notices->has_reported && 0 == notices->open_receives) {
        notices->has_reported = true;
        notices->reported_at = notices->comm->host->now(notices->comm->context);
        torus_notice_send_to_all(notices, (torus_notice_t){TORUS_NOTICE_FAILED, notices->status});
    }
}

/* An eager message ends by itself, and until then the transport may read its buffer. */
bool torus_notices_give_up_on(const torus_notices_t *notices, int32_t peer, size_t length)
{
    const torus_comm_t *comm = notices->comm;

    return (NULL != notices->has_failed && notices->has_failed[peer]
            && length > torus_comm_eager_limit(comm, peer))
           || (notices->has_reported
               && comm->host->now(comm->context) > notices->reported_at + PATIENCE);
}
