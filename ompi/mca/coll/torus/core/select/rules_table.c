/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/rules_table.h"

#include <string.h>

#include "base/array.h"
#include "base/ascii.h"
#include "base/hash.h"

const torus_ruled_t torus_ruled[TORUS_RULED_COUNT] = {
    {"allgather", TORUS_ALLGATHER},
    {"allgatherv", TORUS_ALLGATHER},
    {"allreduce", TORUS_ALLREDUCE},
    {"alltoall", TORUS_ALLTOALL},
    {"barrier", TORUS_BARRIER},
    {"bcast", TORUS_BCAST},
    {"gather", TORUS_GATHER},
    {"reduce", TORUS_REDUCE},
    {"reduce_scatter", TORUS_REDUCE_SCATTER},
    {"reduce_scatter_block", TORUS_REDUCE_SCATTER},
    {"scatter", TORUS_SCATTER},
};

int32_t torus_ruled_find(const char *collective)
{
    for (int32_t i = 0; i < TORUS_RULED_COUNT; ++i) {
        if (torus_same_word(collective, torus_ruled[i].name)) {
            return i;
        }
    }
    return TORUS_NONE;
}

bool torus_rules_cover(const char *collective)
{
    return TORUS_NONE != torus_ruled_find(collective);
}

static uint64_t tree_fingerprint(const torus_tree_t *tree)
{
    return NULL == tree ? TORUS_NO_TREE : tree->fingerprint;
}

torus_rules_t *torus_rules_create(const torus_tree_t *tree)
{
    torus_rules_t *rules = calloc(1, sizeof(*rules));
    if (NULL != rules) {
        rules->topology = tree_fingerprint(tree);
    }
    return rules;
}

void torus_rules_free(torus_rules_t *rules)
{
    if (NULL == rules) {
        return;
    }
    for (int32_t i = 0; i < rules->section_count; ++i) {
        for (int32_t j = 0; j < TORUS_RULED_COUNT; ++j) {
            free(rules->sections[i].lists[j].rules);
        }
    }
    free(rules->sections);
    free(rules);
}

void torus_rules_forget_tree(torus_rules_t *rules)
{
    rules->topology = TORUS_ANY_FINGERPRINT;
}

bool torus_rules_fit_tree(const torus_rules_t *rules, const torus_tree_t *tree)
{
    return TORUS_ANY_FINGERPRINT == rules->topology || tree_fingerprint(tree) == rules->topology;
}

static uint64_t hash_words(uint64_t hash, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; ++i) {
        hash = torus_hash_word(hash, words[i]);
    }
    return hash;
}

static uint64_t hash_node(const torus_node_t *node, uint64_t children)
{
    const uint64_t words[] = {children,
                              (uint64_t) node->ranks.count,
                              (uint64_t) node->rate,
                              (uint64_t) (node->latency * 1e9),
                              (uint64_t) node->cables,
                              (uint64_t) node->siblings,
                              node->buffer[TORUS_UP],
                              node->buffer[TORUS_DOWN]};
    return hash_words(TORUS_HASH_START, words, sizeof(words) / sizeof(words[0]));
}

/* Children's hashes are summed, so their order does not count. Rules files store this hash. */
static torus_rules_shape_t shape_of(const torus_placement_t *placement)
{
    uint64_t sums[TORUS_MAX_DEPTH + 3] = {
        0}; /* by depth, of the nodes whose parent is yet to come */
    for (int32_t i = placement->node_count - 1; i > 0; --i) {
        const torus_node_t *node = &placement->nodes[i];
        uint64_t *level = &sums[node->depth - placement->nodes[0].depth];
        level[0] += hash_node(node, level[1]);
        level[1] = 0;
    }
    return (torus_rules_shape_t){placement->size, placement->host_count, sums[1]};
}

torus_section_t *torus_section_find(const torus_rules_t *rules, torus_rules_shape_t shape)
{
    for (int32_t i = 0; i < rules->section_count; ++i) {
        const torus_rules_shape_t *own = &rules->sections[i].shape;
        if (shape.ranks == own->ranks && shape.hosts == own->hosts && shape.wiring == own->wiring) {
            return &rules->sections[i];
        }
    }
    return NULL;
}

torus_status_t torus_section_add(torus_rules_t *rules, torus_rules_shape_t shape,
                                 torus_error_t *error)
{
    if (TORUS_MAX_SHAPES == rules->section_count) {
        return torus_fail(error, TORUS_ERR_INPUT, "more than %d shapes", TORUS_MAX_SHAPES);
    }
    torus_section_t *sections =
        torus_array_extend(rules->sections, rules->section_count, sizeof(*sections));
    if (NULL == sections) {
        return torus_fail(error, TORUS_ERR_MEMORY, "out of memory");
    }
    rules->sections = sections;
    sections[rules->section_count++] = (torus_section_t){.shape = shape};
    return TORUS_OK;
}

torus_status_t torus_rule_insert(torus_rule_list_t *list, torus_rule_t rule, torus_error_t *error)
{
    int32_t at = list->count;
    while (at > 0 && list->rules[at - 1].from > rule.from) {
        --at;
    }
    if (at > 0 && list->rules[at - 1].from == rule.from) {
        return torus_fail(error, TORUS_ERR_INPUT, "a second rule from %zu bytes", rule.from);
    }
    if (TORUS_MAX_RULES == list->count) {
        return torus_fail(error, TORUS_ERR_INPUT, "more than %d rules for one collective and shape",
                          TORUS_MAX_RULES);
    }
    torus_rule_t *rules = torus_array_extend(list->rules, list->count, sizeof(*rules));
    if (NULL == rules) {
        return torus_fail(error, TORUS_ERR_MEMORY, "out of memory");
    }
    list->rules = rules;
    memmove(rules + at + 1, rules + at, (size_t) (list->count++ - at) * sizeof(*rules));
    rules[at] = rule;
    return TORUS_OK;
}

torus_status_t torus_rules_set(torus_rules_t *rules, const torus_placement_t *placement,
                               const char *collective, const torus_rule_t *list, int32_t count,
                               torus_error_t *error)
{
    torus_rules_shape_t shape = shape_of(placement);
    int32_t index = torus_ruled_find(collective);
    if (TORUS_NONE == index) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s cannot have rules", collective);
    }
    torus_rule_list_t copy = {NULL, 0};
    torus_status_t status = TORUS_OK;
    for (int32_t i = 0; i < count && TORUS_OK == status; ++i) {
        status = torus_rule_insert(&copy, list[i], error);
    }
    if (TORUS_OK == status && NULL == torus_section_find(rules, shape)) {
        status = torus_section_add(rules, shape, error);
    }
    if (TORUS_OK != status) {
        free(copy.rules);
        return status;
    }
    torus_rule_list_t *old = &torus_section_find(rules, shape)->lists[index];
    free(old->rules);
    *old = copy;
    return TORUS_OK;
}

const torus_rule_t *torus_rules_for(const torus_rules_t *rules, const torus_placement_t *placement,
                                    const char *collective, int32_t *count)
{
    int32_t index = torus_ruled_find(collective);
    *count = 0;
    if (TORUS_NONE == index) {
        return NULL;
    }
    torus_rules_shape_t shape = shape_of(placement);
    const torus_section_t *section = torus_section_find(rules, shape);
    if (NULL == section || 0 == section->lists[index].count) {
        shape.wiring = TORUS_ANY_FINGERPRINT;
        section = torus_section_find(rules, shape);
    }
    if (NULL == section) {
        return NULL;
    }
    *count = section->lists[index].count;
    return section->lists[index].rules;
}

static uint64_t hash_rule(torus_rules_shape_t shape, int32_t collective, const torus_rule_t *rule)
{
    const torus_recipe_t *recipe = &rule->recipe;
    const char *name = NULL == recipe->algorithm ? "" : recipe->algorithm->name;
    const uint64_t words[] = {(uint64_t) shape.ranks,
                              (uint64_t) shape.hosts,
                              shape.wiring,
                              (uint64_t) collective,
                              rule->from,
                              recipe->window,
                              recipe->segment};
    return hash_words(torus_hash_bytes(TORUS_HASH_START, name, strlen(name)), words,
                      sizeof(words) / sizeof(words[0]));
}

uint64_t torus_rules_digest(const torus_rules_t *rules)
{
    uint64_t sum = torus_hash_word(TORUS_HASH_START, rules->topology);
    for (int32_t i = 0; i < rules->section_count; ++i) {
        const torus_section_t *section = &rules->sections[i];
        for (int32_t j = 0; j < TORUS_RULED_COUNT; ++j) {
            for (int32_t k = 0; k < section->lists[j].count; ++k) {
                sum += hash_rule(section->shape, j, &section->lists[j].rules[k]);
            }
        }
    }
    return sum;
}
