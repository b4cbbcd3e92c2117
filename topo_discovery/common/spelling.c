/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "common/spelling.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "base/bounds.h"
#include "base/units.h"
#include "common/memory.h"

/* Slurm's limit on a switch's name is 64, and a suffix may follow. */
#define SHORT_NAME 52
#define MAX_DIGITS 18

static bool is_plain(char c)
{
    return !torus_is_control(c) && NULL == strchr(" =,;[]\"'#\\", c);
}

static bool is_escaped(char c)
{
    return '#' == c || '\\' == c;
}

bool torus_is_listable(const char *name)
{
    size_t length = 0;

    while ('\0' != name[length] && (is_plain(name[length]) || is_escaped(name[length]))) {
        ++length;
    }
    return '\0' == name[length] && 0 < length && length <= TORUS_MAX_NAME;
}

bool torus_is_spellable(const char *name)
{
    return torus_is_listable(name) && NULL == strpbrk(name, "#\\");
}

char *torus_spellable(const char *text)
{
    char *name = torus_format("%.*s", SHORT_NAME, '\0' == *text ? "switch" : text);

    for (char *at = name; '\0' != *at; ++at) {
        if (!is_plain(*at) || (unsigned char) *at >= 0x80) {
            *at = '_';
        }
    }
    return name;
}

/* A name as its prefix and the number that ends it. */
typedef struct {
    const char *name;
    int prefix;
    int digits;
    uint64_t number;
} numbered_t;

static numbered_t split(const char *name)
{
    numbered_t parts = {.name = name, .prefix = (int) strlen(name)};

    while (parts.prefix > 0 && parts.digits < MAX_DIGITS && '0' <= name[parts.prefix - 1]
           && name[parts.prefix - 1] <= '9') {
        --parts.prefix;
        ++parts.digits;
    }
    parts.number = strtoull(name + parts.prefix, NULL, 10);
    return parts;
}

static bool share_prefix(const numbered_t *a, const char *name)
{
    const numbered_t b = split(name);
    return 0 != a->digits && 0 != b.digits && a->prefix == b.prefix
           && 0 == strncmp(a->name, name, (size_t) a->prefix);
}

/* How many of the names count up from the first, at its width. All have its prefix. */
static int32_t run_length(const char *const *names, int32_t count)
{
    const numbered_t first = split(names[0]);
    int32_t length = 1;
    char next[MAX_DIGITS + 4];

    for (; length < count && length < TORUS_MAX_RANGE; ++length) {
        snprintf(next, sizeof(next), "%0*" PRIu64, first.digits, first.number + (uint64_t) length);
        if (0 != strcmp(next, names[length] + first.prefix)) {
            break;
        }
    }
    return length;
}

static void write_text(FILE *stream, const char *text, int length)
{
    for (int i = 0; i < length; ++i) {
        if (is_escaped(text[i])) {
            fputc('\\', stream);
        }
        fputc(text[i], stream);
    }
}

static void write_ranges(FILE *stream, const char *const *names, int32_t count, int prefix)
{
    for (int32_t i = 0; i < count;) {
        const int32_t length = run_length(&names[i], count - i);

        fprintf(stream, "%c%s", 0 == i ? '[' : ',', names[i] + prefix);
        i += length;
        if (length > 1) {
            fprintf(stream, "-%s", names[i - 1] + prefix);
        }
    }
    fputc(']', stream);
}

void torus_write_list(FILE *stream, const char *const *names, int32_t count)
{
    for (int32_t i = 0, end = 0; i < count; i = end) {
        const numbered_t first = split(names[i]);

        for (end = i + 1; end < count && share_prefix(&first, names[end]); ++end) {
        }
        fputs(0 == i ? "" : ",", stream);
        write_text(stream, names[i], first.prefix + (end - i > 1 ? 0 : first.digits));
        if (end - i > 1) {
            write_ranges(stream, &names[i], end - i, first.prefix);
        }
    }
}

/* In the largest unit that leaves at least 1, each being 1000 of the one before. */
static torus_figure_t spell(double value, const char *const *units)
{
    torus_figure_t figure;

    for (; value >= 1000 && NULL != units[1]; ++units) {
        value /= 1000;
    }
    snprintf(figure.text, sizeof(figure.text), "%.12g%s", value, *units);
    return figure;
}

torus_figure_t torus_spell_rate(double bits_per_second)
{
    static const char *const units[] = {"kbps", "Mbps", "Gbps", "Tbps", NULL};
    return spell(bits_per_second / 1000, units);
}

torus_figure_t torus_spell_time(double seconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    return spell(seconds * 1e9, units);
}

torus_figure_t torus_spell_size(size_t bytes)
{
    const char *unit = torus_size_unit(&bytes);
    torus_figure_t figure;

    snprintf(figure.text, sizeof(figure.text), "%zu%s", bytes, unit);
    return figure;
}

static torus_figure_t spell_cables(int32_t count, double bits_per_second)
{
    const torus_figure_t rate = torus_spell_rate(bits_per_second);
    torus_figure_t cables;

    snprintf(cables.text, sizeof(cables.text), "%dx%.19s", count, rate.text);
    return count > 1 ? cables : rate;
}

torus_figure_t torus_spell_host_link(const torus_switch_t *figures)
{
    return spell_cables(figures->host_cables, figures->host_rate);
}

torus_figure_t torus_spell_uplink(const torus_switch_t *figures)
{
    return spell_cables(figures->uplink_count, figures->uplink_rate);
}
