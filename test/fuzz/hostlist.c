/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A list is refused whole, or expands to as many plain names as were counted. */

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "require.h"
#include "topology/hostlist.h"

static torus_status_t check_name(const char *name, size_t length, void *visits)
{
    assert(length == strlen(name) && length <= TORUS_MAX_NAME);
    assert(NULL == strpbrk(name, "[], "));
    require_printable(name);
    ++*(int32_t *) visits;
    return TORUS_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *list = strndup((const char *) data, size);
    assert(NULL != list);
    torus_error_t error;
    int32_t count = 0;
    int32_t visits = 0;
    torus_status_t counted = torus_hostlist_count(list, &count, &error);
    torus_status_t expanded = torus_hostlist_expand(list, check_name, &visits, &error);
    assert(counted == expanded);
    if (TORUS_OK == counted) {
        assert(count == visits && count <= TORUS_MAX_HOSTS);
    } else {
        assert(TORUS_ERR_INPUT == counted && 0 == visits);
        require_printable(error.text);
    }
    free(list);
    return 0;
}
