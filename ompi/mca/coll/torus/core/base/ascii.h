/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Letter case and digits for the readers. <ctype.h> and strcasecmp will not do: they follow the
 * application's locale, which may differ between ranks.
 */

#ifndef TORUS_ASCII_H
#define TORUS_ASCII_H

#include <stdbool.h>
#include <stddef.h>

#define TORUS_DIGITS "0123456789"

static inline bool torus_is_digit(char c)
{
    return '0' <= c && c <= '9';
}

static inline bool torus_is_control(char c)
{
    return (unsigned char) c < ' ' || 0x7f == c;
}

static inline unsigned char torus_lower(char c)
{
    return (unsigned char) ('A' <= c && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Whether text starts with prefix, in any letter case. */
static inline bool torus_starts_with(const char *text, const char *prefix)
{
    for (; '\0' != *prefix; ++text, ++prefix) {
        if (torus_lower(*text) != torus_lower(*prefix)) {
            return false;
        }
    }
    return true;
}

static inline bool torus_same_word(const char *a, const char *b)
{
    for (; torus_lower(*a) == torus_lower(*b); ++a, ++b) {
        if ('\0' == *a) {
            return true;
        }
    }
    return false;
}

#endif
