/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "mapping/weights.h"

#include <string.h>

#include "base/ascii.h"

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* Returns what follows the number, or NULL. strtod would take a comma for a point in places. */
static const char *read_number(const char *text, double *number)
{
    int digits = 0;

    *number = 0;
    for (text = skip_blanks(text); torus_is_digit(*text); ++text, ++digits) {
        *number = 10 * *number + (*text - '0');
    }
    if ('.' == *text) {
        double unit = 1;

        for (++text; torus_is_digit(*text); ++text, ++digits) {
            unit /= 10;
            *number += unit * (*text - '0');
        }
    }
    return 0 == digits || *number > TORUS_MAX_WEIGHT ? NULL : skip_blanks(text);
}

/* Stores the first ndims numbers and returns how many there are, or -1. */
static int read_list(const char *text, int ndims, double *weights)
{
    double sum = 0;

    for (int count = 0;; ++count) {
        double number;

        text = read_number(text, &number);
        if (NULL == text || (',' != *text && '\0' != *text)) {
            return -1;
        }
        if (count < ndims) {
            weights[count] = number;
        }
        sum += number;
        if ('\0' == *text++) {
            return sum > 0 ? count + 1 : -1;
        }
    }
}

bool torus_weights_read(const char *text, int ndims, double *weights)
{
    const bool empty = NULL == text || '\0' == *skip_blanks(text);
    const int count = empty ? 0 : read_list(text, ndims, weights);

    for (int dim = 0; count != ndims && dim < ndims; ++dim) {
        weights[dim] = 1;
    }
    return count >= 0;
}
