/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topo/formats.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "common/memory.h"

#define SAMPLE_BYTES 2048
#define SPACE "[[:space:]]*"

const torus_format_names_t torus_formats[TORUS_FORMAT_CONF] = {
    [TORUS_FORMAT_YAML] = {"yaml", "Slurm's topology.yaml", {".yaml", ".yml"}},
    [TORUS_FORMAT_PATHS] = {"paths", "a list of HOST /path", {".paths", ".path"}},
    [TORUS_FORMAT_AWS] = {"aws", "AWS instance-topology JSON", {".json", ".jsonl"}},
    [TORUS_FORMAT_DOT] = {"dot", "a cabling plan in DOT", {".dot", ".gv"}},
};

/* How a file starts, after its comments. The first match counts. */
static const struct {
    torus_format_t format;
    const char *pattern;
} openings[] = {
    {TORUS_FORMAT_CONF, "^((SwitchName|BlockName|BlockSizes)" SPACE "=|Include[ \t])"},
    {TORUS_FORMAT_YAML, "^(---|%YAML|-[[:space:]]|\\[" SPACE "\\{" SPACE
                        "\"?(topology|cluster_default)\"?" SPACE ":)"},
    {TORUS_FORMAT_AWS, "^[[{]"},
    {TORUS_FORMAT_DOT,
     "^(strict[[:space:]]+)?(di)?graph" SPACE "(\"[^\"]*\"|[^[:space:]/]*)" SPACE "\\{"},
    {TORUS_FORMAT_PATHS, "^[^\n=/]+[ \t,;]\"?/"},
};

static bool matches(const char *pattern, const char *text)
{
    regex_t expression;

    if (0 != regcomp(&expression, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB)) {
        torus_out_of_memory();
    }
    const bool found = 0 == regexec(&expression, text, 0, NULL, 0);

    regfree(&expression);
    return found;
}

static const char *skip_comments(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\n");
        const char *end = 0 == strncmp(at, "/*", 2) ? strstr(at + 2, "*/") : NULL;

        if (NULL != end) {
            at = end + 2;
        } else if ('#' == *at || 0 == strncmp(at, "//", 2)) {
            at += strcspn(at, "\n");
        } else {
            return at;
        }
    }
}

torus_format_t torus_format_by_content(const char *text)
{
    const char *at = skip_comments(text);
    char sample[SAMPLE_BYTES];

    snprintf(sample, sizeof(sample), "%.*s", SAMPLE_BYTES - 1, at);
    for (size_t i = 0; i < sizeof(openings) / sizeof(openings[0]); ++i) {
        if (matches(openings[i].pattern, sample)) {
            return openings[i].format;
        }
    }
    return TORUS_FORMAT_UNKNOWN;
}

torus_format_t torus_format_by_ending(const char *path)
{
    const char *ending = strrchr(path, '.');

    for (int i = 0; NULL != ending && i < TORUS_FORMAT_CONF; ++i) {
        if (torus_same_word(ending, torus_formats[i].endings[0])
            || torus_same_word(ending, torus_formats[i].endings[1])) {
            return (torus_format_t) i;
        }
    }
    return TORUS_FORMAT_UNKNOWN;
}

torus_format_t torus_format_by_name(const char *name)
{
    for (int i = 0; i < TORUS_FORMAT_CONF; ++i) {
        if (torus_same_word(name, torus_formats[i].name)) {
            return (torus_format_t) i;
        }
    }
    return TORUS_FORMAT_UNKNOWN;
}
