/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topology/draft.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A longer path loses its start, so that the cause always fits in the message. */
#define SHOWN_PATH 300

void torus_draft_clear(torus_draft_t *draft)
{
    for (int32_t i = 0; i < draft->record_count; ++i) {
        free(draft->records[i].hosts);
        free(draft->records[i].children);
    }
    free(draft->records);
    torus_names_clear(&draft->names);
    torus_names_clear(&draft->files);
    *draft = (torus_draft_t){0};
}

torus_status_t torus_blame(torus_origin_t origin, torus_status_t status, torus_error_t *error)
{
    if (TORUS_OK == status) {
        return status;
    }
    size_t length = strlen(origin.file);
    const char *cut = length > SHOWN_PATH ? "..." : "";
    const char *file = origin.file + (length > SHOWN_PATH ? length - SHOWN_PATH : 0);
    if (0 == origin.line) {
        return torus_fail(error, status, "%s%s: %s", cut, file, error->text);
    }
    return torus_fail(error, status, "%s%s:%" PRId32 ": %s", cut, file, origin.line, error->text);
}
