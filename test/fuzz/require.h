/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What every fuzz target needs: assertions that are always on, and checks of error messages. */

#ifndef TORUS_FUZZ_REQUIRE_H
#define TORUS_FUZZ_REQUIRE_H

/* A target's assertions are its purpose, whatever the flags. */
#undef NDEBUG
#include <assert.h>

#include <stddef.h>
#include <stdint.h>

#include "base/ascii.h"
#include "base/status.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require_printable(const char *text)
{
    assert('\0' != *text);
    for (; '\0' != *text; ++text) {
        assert(!torus_is_control(*text));
    }
}

#endif
