/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "base/units.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "base/bounds.h"

#define MAX_DIGITS 30

typedef enum {
    UNIT_KNOWN,
    UNIT_UNKNOWN,
    UNIT_AMBIGUOUS
} verdict_t;

typedef struct {
    verdict_t (*unit)(const char *text, double *factor);
    double lowest;
    double highest;
    const char *bounds;
    const char *advice;
} quantity_t;

static bool is_one_of(const char *word, const char *const *words)
{
    for (; NULL != *words; ++words) {
        if (torus_same_word(word, *words)) {
            return true;
        }
    }
    return false;
}

/* Takes k, M, G or T off the front of *text, and returns its power of a thousand. */
static int take_prefix(const char **text)
{
    static const char prefixes[] = "kmgt";
    const char *prefix = memchr(prefixes, torus_lower(**text), sizeof(prefixes) - 1);
    if (NULL == prefix) {
        return 0;
    }
    ++*text;
    return (int) (prefix - prefixes) + 1;
}

static double power(double base, int exponent)
{
    double result = 1;
    for (; exponent > 0; --exponent) {
        result *= base;
    }
    return result;
}

/* A capital B may be a slip or may mean bytes, and a wrong guess is wrong eightfold. */
static verdict_t rate_unit(const char *text, double *factor)
{
    static const char *const bits[] = {"", "bit", "bits", "bit/s", "bits/s", "bitps", "be", NULL};
    static const char *const by_case[] = {"b", "bps", "b/s", NULL};
    *factor = power(1000, take_prefix(&text));
    if (is_one_of(text, by_case)) {
        return 'b' == text[0] ? UNIT_KNOWN : UNIT_AMBIGUOUS;
    }
    return is_one_of(text, bits) ? UNIT_KNOWN : UNIT_UNKNOWN;
}

static verdict_t size_unit(const char *text, double *factor)
{
    static const char *const binary[] = {"", "i", "ib", NULL};
    static const char *const decimal[] = {"b", "byte", "bytes", NULL};
    int exponent = take_prefix(&text);
    if (exponent > 0 && is_one_of(text, binary)) {
        *factor = power(1024, exponent);
        return UNIT_KNOWN;
    }
    *factor = power(1000, exponent);
    if (0 == strcmp(text, "b")) {
        return UNIT_AMBIGUOUS;
    }
    return is_one_of(text, decimal) ? UNIT_KNOWN : UNIT_UNKNOWN;
}

/* In nanoseconds, so that every factor is exact and "1ms" is the same double as "1000us". */
static verdict_t time_unit(const char *text, double *factor)
{
    static const struct {
        const char *prefix;
        double factor;
    } prefixes[] = {{"", 1e9},         {"m", 1e6},        {"u", 1e3},
                    {u8"\u00b5", 1e3}, {u8"\u03bc", 1e3}, {"n", 1}};
    static const char *const seconds[] = {"s", "sec", NULL};
    for (size_t i = 0; i < sizeof(prefixes) / sizeof(prefixes[0]); ++i) {
        if (torus_starts_with(text, prefixes[i].prefix)
            && is_one_of(text + strlen(prefixes[i].prefix), seconds)) {
            *factor = prefixes[i].factor;
            return UNIT_KNOWN;
        }
    }
    return UNIT_UNKNOWN;
}

static const quantity_t rates = {rate_unit, 1e3, 1e15, "1kbps and 1000Tbps",
                                 "write a rate in bits a second, as in 25Gbps or 100Mbps"};
static const quantity_t sizes = {size_unit, 1000, 0x1p36, "1kB and 64GiB",
                                 "write a size in bytes, as in 512KiB or 4MiB"};
static const quantity_t times = {time_unit, 0, 60e9, "0s and 60s",
                                 "write a time as in 4ms or 250us"};

/* Reads digits / scale, and returns what follows, or NULL. strtod would follow the locale. */
static const char *read_decimal(const char *text, double *digits, double *scale)
{
    int count = 0;
    bool in_fraction = false;
    *digits = 0;
    *scale = 1;
    for (; torus_is_digit(*text) || ('.' == *text && !in_fraction); ++text) {
        if ('.' == *text) {
            in_fraction = true;
        } else if (++count > MAX_DIGITS) {
            return NULL;
        } else {
            *digits = 10 * *digits + (*text - '0');
            *scale *= in_fraction ? 10 : 1;
        }
    }
    return 0 == count ? NULL : text + strspn(text, " ");
}

static const char *unit_fault(const quantity_t *quantity, const char *unit, double *factor)
{
    if (NULL == unit) {
        return "not a number";
    }
    if ('\0' == *unit) {
        return "the number has no unit attached";
    }
    if (',' == *unit) {
        return "a number takes a decimal point and no comma";
    }
    switch (quantity->unit(unit, factor)) {
    case UNIT_KNOWN:
        return NULL;
    case UNIT_AMBIGUOUS:
        return "the unit could mean bits or bytes";
    default:
        return "unknown unit";
    }
}

static torus_status_t parse(const quantity_t *quantity, const char *text, double *value,
                            torus_error_t *error)
{
    double digits = 0;
    double scale = 1;
    double factor = 1;
    const char *fault = unit_fault(quantity, read_decimal(text, &digits, &scale), &factor);
    if (NULL != fault) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s; %s", fault, quantity->advice);
    }
    double result = digits * factor / scale;
    if (result < quantity->lowest || result > quantity->highest) {
        return torus_fail(error, TORUS_ERR_INPUT, "not between %s", quantity->bounds);
    }
    *value = result;
    return TORUS_OK;
}

torus_status_t torus_parse_rate(const char *text, double *bits_per_second, torus_error_t *error)
{
    return parse(&rates, text, bits_per_second, error);
}

/* What follows the multiplication sign at text, or NULL. */
static const char *after_times(const char *text)
{
    static const char *const signs[] = {"x", "*", u8"\u00d7"};
    for (size_t i = 0; NULL != text && i < sizeof(signs) / sizeof(signs[0]); ++i) {
        if (torus_starts_with(text, signs[i])) {
            text += strlen(signs[i]);
            return text + strspn(text, " ");
        }
    }
    return NULL;
}

torus_status_t torus_parse_cables(const char *text, int32_t *count, double *bits_per_second,
                                  torus_error_t *error)
{
    double digits = 0;
    double scale = 1;
    const char *rate = after_times(read_decimal(text, &digits, &scale));
    if (NULL != rate && (1 != scale || digits < 1 || digits > TORUS_MAX_CABLES)) {
        return torus_fail(error, TORUS_ERR_INPUT,
                          "cables are counted from 1 to %d, as in 2x100Gbps", TORUS_MAX_CABLES);
    }
    *count = NULL == rate ? 1 : (int32_t) digits;
    return torus_parse_rate(NULL == rate ? text : rate, bits_per_second, error);
}

torus_status_t torus_parse_size(const char *text, size_t *bytes, torus_error_t *error)
{
    double value = 0;
    torus_status_t status = parse(&sizes, text, &value, error);
    *bytes = value < (double) SIZE_MAX ? (size_t) value : SIZE_MAX;
    return status;
}

bool torus_parse_count(const char *text, uint64_t limit, uint64_t *value)
{
    return '\0' == text[strspn(text, TORUS_DIGITS)] && torus_parse_bytes(text, limit, value);
}

bool torus_parse_bytes(const char *text, uint64_t limit, uint64_t *value)
{
    static const char *const endings[] = {"ib", "b", "", NULL};
    const char *unit = text + strspn(text, TORUS_DIGITS);
    const int exponent = take_prefix(&unit);
    errno = 0;
    const uint64_t count = strtoull(text, NULL, 10);
    *value = count << 10 * exponent;
    return torus_is_digit(*text) && 0 == errno && exponent <= 3
           && is_one_of(unit, 0 == exponent ? endings + 1 : endings)
           && count <= limit >> 10 * exponent;
}

const char *torus_size_unit(size_t *bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", NULL};
    const char *const *unit = units;
    for (; 0 != *bytes && 0 == *bytes % 1024 && NULL != unit[1]; ++unit) {
        *bytes /= 1024;
    }
    return *unit;
}

torus_status_t torus_parse_time(const char *text, double *seconds, torus_error_t *error)
{
    double nanoseconds = 0;
    torus_status_t status = parse(&times, text, &nanoseconds, error);
    *seconds = nanoseconds / 1e9;
    return status;
}
