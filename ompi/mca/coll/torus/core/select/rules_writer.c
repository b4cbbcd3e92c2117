/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/rules_table.h"

#include <inttypes.h>

static void write_fingerprint(FILE *stream, const char *key, uint64_t fingerprint)
{
    if (TORUS_ANY_FINGERPRINT == fingerprint || TORUS_NO_TREE == fingerprint) {
        fprintf(stream, "%s=%s", key, TORUS_ANY_FINGERPRINT == fingerprint ? "any" : "none");
    } else {
        fprintf(stream, "%s=%016" PRIx64, key, fingerprint);
    }
}

static void write_size(FILE *stream, const char *key, size_t bytes)
{
    static const char *const units[] = {"", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    while (0 != bytes && 0 == bytes % 1024 && unit + 1 < sizeof(units) / sizeof(units[0])) {
        bytes /= 1024;
        ++unit;
    }
    fprintf(stream, " %s=%zu%s", key, bytes, units[unit]);
}

static void write_rule(FILE *stream, const char *collective, const torus_rule_t *rule)
{
    const torus_recipe_t *recipe = &rule->recipe;
    fprintf(stream, "Collective=%s", collective);
    write_size(stream, "From", rule->from);
    fprintf(stream, " Algorithm=%s",
            NULL == recipe->algorithm ? "fallback" : recipe->algorithm->name);
    if (0 != recipe->window) {
        write_size(stream, "Window", recipe->window);
    }
    if (0 != recipe->segment) {
        write_size(stream, "Segment", recipe->segment);
    }
    fputc('\n', stream);
}

static void write_section(FILE *stream, const torus_section_t *section)
{
    write_fingerprint(stream, "\nShape", section->shape.wiring);
    fprintf(stream, " Ranks=%" PRId32 " Hosts=%" PRId32 "\n", section->shape.ranks,
            section->shape.hosts);
    for (int32_t i = 0; i < TORUS_RULED_COUNT; ++i) {
        for (int32_t j = 0; j < section->lists[i].count; ++j) {
            write_rule(stream, torus_ruled[i].name, &section->lists[i].rules[j]);
        }
    }
}

void torus_rules_write(const torus_rules_t *rules, FILE *stream)
{
    fprintf(stream, "# Rules for coll_torus_rules. torus-bench(1) describes the format.\n");
    fprintf(stream, "Version=%d\n", TORUS_RULES_VERSION);
    write_fingerprint(stream, "Topology", rules->topology);
    fputc('\n', stream);
    for (int32_t i = 0; i < rules->section_count; ++i) {
        write_section(stream, &rules->sections[i]);
    }
    fputs("\nEnd\n", stream);
}
