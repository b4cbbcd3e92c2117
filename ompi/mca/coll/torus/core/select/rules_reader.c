/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Rules have the syntax of the topology file: a statement a line, of KEY=VALUE pairs. */

#include "select/rules_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "base/file.h"
#include "base/lexer.h"
#include "base/units.h"
#include "select/fallback.h"

#define MAX_BYTES (UINT64_C(1) << 36) /* as torus_parse_size has it */
#define FINGERPRINT_DIGITS 16

typedef enum {
    KEY_VERSION,
    KEY_TOPOLOGY,
    KEY_SHAPE,
    KEY_RANKS,
    KEY_HOSTS,
    KEY_COLLECTIVE,
    KEY_FROM,
    KEY_ALGORITHM,
    KEY_WINDOW,
    KEY_SEGMENT,
    KEY_COUNT
} keyword_t;

static const struct {
    const char *name;
    keyword_t statement; /* the key that names the statement which this one belongs to */
    bool optional;
} keys[KEY_COUNT] = {
    {"Version", KEY_VERSION, false},  {"Topology", KEY_TOPOLOGY, false},
    {"Shape", KEY_SHAPE, false},      {"Ranks", KEY_SHAPE, false},
    {"Hosts", KEY_SHAPE, false},      {"Collective", KEY_COLLECTIVE, false},
    {"From", KEY_COLLECTIVE, false},  {"Algorithm", KEY_COLLECTIVE, false},
    {"Window", KEY_COLLECTIVE, true}, {"Segment", KEY_COLLECTIVE, true},
};

typedef struct {
    torus_lexer_t lexer;
    torus_rules_t *rules;
    keyword_t statement;
    const char *values[KEY_COUNT];          /* of that statement; NULL where it has none */
    int32_t lowest_line[TORUS_RULED_COUNT]; /* of each collective's lowest rule in this section */
    torus_error_t cause;
} reader_t;

static torus_status_t refuse(reader_t *reader, keyword_t key, const char *why)
{
    return torus_fail(&reader->cause, TORUS_ERR_INPUT, "%s=%.80s: %s", keys[key].name,
                      reader->values[key], why);
}

/* Returns what follows the digits, or NULL if there are none. Past MAX_BYTES it stops counting. */
static const char *read_digits(const char *text, uint64_t *number)
{
    const char *at = text;
    for (*number = 0; torus_is_digit(*at); ++at) {
        *number = *number > MAX_BYTES ? *number : 10 * *number + (uint64_t) (*at - '0');
    }
    return at == text ? NULL : at;
}

static torus_status_t read_count(reader_t *reader, keyword_t key, int32_t *count)
{
    uint64_t number = 0;
    const char *rest = read_digits(reader->values[key], &number);
    if (NULL == rest || '\0' != *rest || number < 1 || number > INT32_MAX) {
        return refuse(reader, key, "not a whole number from 1 to 2147483647");
    }
    *count = (int32_t) number;
    return TORUS_OK;
}

/* Unlike a buffer's size, this may be small, and so needs no unit. */
static torus_status_t read_size(reader_t *reader, keyword_t key, size_t *bytes)
{
    const char *text = reader->values[key];
    uint64_t number = 0;
    torus_error_t fault;
    if (NULL == text || (keys[key].optional && torus_same_word(text, "auto"))) {
        *bytes = 0;
        return TORUS_OK;
    }
    const char *unit = read_digits(text, &number);
    if (NULL != unit && ('\0' == *unit || 0 == strcmp(unit, "B"))) {
        *bytes = (size_t) number;
        return number <= MAX_BYTES && number == *bytes ? TORUS_OK
                                                       : refuse(reader, key, "more than 64GiB");
    }
    return TORUS_OK == torus_parse_size(text, bytes, &fault) ? TORUS_OK
                                                             : refuse(reader, key, fault.text);
}

static torus_status_t read_fingerprint(reader_t *reader, keyword_t key, uint64_t *fingerprint)
{
    const char *text = reader->values[key];
    if (torus_same_word(text, "any")) {
        *fingerprint = TORUS_ANY_FINGERPRINT;
    } else if (KEY_TOPOLOGY == key && torus_same_word(text, "none")) {
        *fingerprint = TORUS_NO_TREE;
    } else if (FINGERPRINT_DIGITS == strlen(text)
               && FINGERPRINT_DIGITS == strspn(text, TORUS_DIGITS "abcdefABCDEF")) {
        *fingerprint = strtoull(text, NULL, 16);
        if (TORUS_NO_TREE == *fingerprint || TORUS_ANY_FINGERPRINT == *fingerprint) {
            return refuse(reader, key, "not a fingerprint that torus-bench --tune writes");
        }
    } else {
        return refuse(reader, key, "neither \"any\" nor a fingerprint of 16 hexadecimal digits");
    }
    return TORUS_OK;
}

static torus_status_t take_pair(reader_t *reader, char **text, keyword_t *key)
{
    char *name = NULL;
    char *value = NULL;
    torus_status_t status = torus_take_pair(text, &name, &value, &reader->cause);
    if (TORUS_OK != status) {
        return status;
    }
    for (*key = 0; *key < KEY_COUNT; ++*key) {
        if (torus_same_word(name, keys[*key].name)) {
            bool repeated = NULL != reader->values[*key];
            reader->values[*key] = value;
            return repeated ? refuse(reader, *key, "the line has this key already") : TORUS_OK;
        }
    }
    return torus_fail(&reader->cause, TORUS_ERR_INPUT, "unknown key \"%.80s\"", name);
}

static torus_status_t check_keys(reader_t *reader)
{
    const char *statement = keys[reader->statement].name;
    for (keyword_t key = 0; key < KEY_COUNT; ++key) {
        bool belongs = reader->statement == keys[key].statement;
        if (belongs && NULL == reader->values[key] && !keys[key].optional) {
            return torus_fail(&reader->cause, TORUS_ERR_INPUT,
                              "the line lacks %s=", keys[key].name);
        }
        if (!belongs && NULL != reader->values[key]) {
            return torus_fail(&reader->cause, TORUS_ERR_INPUT, "%s= does not belong on a %s= line",
                              keys[key].name, statement);
        }
    }
    return TORUS_OK;
}

static torus_status_t take_pairs(reader_t *reader, char *text)
{
    keyword_t key = KEY_COUNT;
    memset(reader->values, 0, sizeof(reader->values));
    torus_status_t status = take_pair(reader, &text, &key);
    if (TORUS_OK != status) {
        return status;
    }
    reader->statement = keys[key].statement;
    while (TORUS_OK == status && '\0' != *text) {
        status = take_pair(reader, &text, &key);
    }
    return TORUS_OK == status ? check_keys(reader) : status;
}

static torus_status_t next_statement(reader_t *reader, char **text)
{
    torus_status_t status = torus_lexer_next(&reader->lexer, text, &reader->cause);
    if (TORUS_OK == status && NULL == *text) {
        torus_fail(&reader->cause, TORUS_ERR_INPUT,
                   "the file is cut short: it has no line \"End\"");
        return TORUS_ERR_INPUT;
    }
    return status;
}

/* Only the first pair is read before the version is known, since a later one may add others. */
static torus_status_t read_version(reader_t *reader)
{
    char *text = NULL;
    keyword_t key = KEY_COUNT;
    int32_t version = 0;
    torus_status_t status = torus_lexer_next(&reader->lexer, &text, &reader->cause);
    if (TORUS_OK != status) {
        return status;
    }
    if (NULL == text || TORUS_OK != take_pair(reader, &text, &key) || KEY_VERSION != key) {
        return torus_fail(&reader->cause, TORUS_ERR_INPUT,
                          "not a rules file, which starts with Version=%d", TORUS_RULES_VERSION);
    }
    status = read_count(reader, KEY_VERSION, &version);
    if (TORUS_OK == status && version > TORUS_RULES_VERSION) {
        return torus_fail(&reader->cause, TORUS_ERR_INPUT,
                          "version %d is newer than this torus, which reads version %d",
                          (int) version, TORUS_RULES_VERSION);
    }
    return TORUS_OK == status && '\0' != *text
               ? refuse(reader, KEY_VERSION, "must be alone on its line")
               : status;
}

static torus_status_t read_topology(reader_t *reader)
{
    char *text = NULL;
    torus_status_t status = next_statement(reader, &text);
    if (TORUS_OK == status && !torus_starts_with(text, keys[KEY_TOPOLOGY].name)) {
        return torus_fail(&reader->cause, TORUS_ERR_INPUT, "Topology= must follow Version=");
    }
    status = TORUS_OK == status ? take_pairs(reader, text) : status;
    return TORUS_OK == status ? read_fingerprint(reader, KEY_TOPOLOGY, &reader->rules->topology)
                              : status;
}

static torus_section_t *last_section(const reader_t *reader)
{
    const torus_rules_t *rules = reader->rules;
    return 0 == rules->section_count ? NULL : &rules->sections[rules->section_count - 1];
}

static torus_status_t close_section(reader_t *reader)
{
    const torus_section_t *section = last_section(reader);
    for (int32_t i = 0; NULL != section && i < TORUS_RULED_COUNT; ++i) {
        if (section->lists[i].count > 0 && 0 != section->lists[i].rules[0].from) {
            reader->lexer.line = reader->lowest_line[i];
            return torus_fail(&reader->cause, TORUS_ERR_INPUT,
                              "the lowest rule for %s must have From=0", torus_ruled[i].name);
        }
    }
    return TORUS_OK;
}

static torus_status_t read_shape(reader_t *reader)
{
    torus_rules_shape_t shape = {0};
    if (TORUS_OK != close_section(reader)
        || TORUS_OK != read_fingerprint(reader, KEY_SHAPE, &shape.wiring)
        || TORUS_OK != read_count(reader, KEY_RANKS, &shape.ranks)
        || TORUS_OK != read_count(reader, KEY_HOSTS, &shape.hosts)) {
        return TORUS_ERR_INPUT;
    }
    if (shape.hosts > shape.ranks) {
        return refuse(reader, KEY_HOSTS, "more hosts than ranks");
    }
    if (NULL != torus_section_find(reader->rules, shape)) {
        return refuse(reader, KEY_SHAPE, "the file has this shape already");
    }
    return torus_section_add(reader->rules, shape, &reader->cause);
}

static torus_status_t read_algorithm(reader_t *reader, torus_pattern_t pattern,
                                     torus_recipe_t *recipe)
{
    const char *name = reader->values[KEY_ALGORITHM];
    bool may_fall_back = torus_fallback_is_safe(pattern);
    if (may_fall_back && torus_same_word(name, "fallback")) {
        return 0 == recipe->window && 0 == recipe->segment
                   ? TORUS_OK
                   : refuse(reader, KEY_ALGORITHM, "takes no Window= or Segment=");
    }
    char choices[256] = "choose from";
    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        if (pattern == torus_algorithms[i]->pattern) {
            size_t used = strlen(choices);
            snprintf(choices + used, sizeof(choices) - used, " %s", torus_algorithms[i]->name);
            if (torus_same_word(name, torus_algorithms[i]->name)) {
                recipe->algorithm = torus_algorithms[i];
                return TORUS_OK;
            }
        }
    }
    return torus_fail(&reader->cause, TORUS_ERR_INPUT, "Algorithm=%.80s: %s%s", name, choices,
                      may_fall_back ? " fallback" : "");
}

static torus_status_t read_rule(reader_t *reader)
{
    torus_section_t *section = last_section(reader);
    int32_t index = torus_ruled_find(reader->values[KEY_COLLECTIVE]);
    torus_rule_t rule = {0};
    if (NULL == section) {
        return refuse(reader, KEY_COLLECTIVE, "a Shape= line must come first");
    }
    if (TORUS_NONE == index) {
        return refuse(reader, KEY_COLLECTIVE, "not a collective that can have rules");
    }
    if (TORUS_OK != read_size(reader, KEY_FROM, &rule.from)
        || TORUS_OK != read_size(reader, KEY_WINDOW, &rule.recipe.window)
        || TORUS_OK != read_size(reader, KEY_SEGMENT, &rule.recipe.segment)
        || TORUS_OK != read_algorithm(reader, torus_ruled[index].pattern, &rule.recipe)) {
        return TORUS_ERR_INPUT;
    }
    torus_status_t status = torus_rule_insert(&section->lists[index], rule, &reader->cause);
    if (TORUS_OK == status && rule.from == section->lists[index].rules[0].from) {
        reader->lowest_line[index] = reader->lexer.line;
    }
    return status;
}

static torus_status_t read_statement(reader_t *reader, char *text)
{
    torus_status_t status = take_pairs(reader, text);
    if (TORUS_OK != status) {
        return status;
    }
    switch (reader->statement) {
    case KEY_SHAPE:
        return read_shape(reader);
    case KEY_COLLECTIVE:
        return read_rule(reader);
    default:
        return refuse(reader, reader->statement, "belongs once, at the top of the file");
    }
}

static torus_status_t read_end(reader_t *reader)
{
    char *text = NULL;
    torus_status_t status = torus_lexer_next(&reader->lexer, &text, &reader->cause);
    if (TORUS_OK == status && NULL != text) {
        return torus_fail(&reader->cause, TORUS_ERR_INPUT, "only comments may follow \"End\"");
    }
    return TORUS_OK == status ? close_section(reader) : status;
}

static torus_status_t read_all(reader_t *reader)
{
    torus_status_t status = read_version(reader);
    status = TORUS_OK == status ? read_topology(reader) : status;
    while (TORUS_OK == status) {
        char *text = NULL;
        status = next_statement(reader, &text);
        if (TORUS_OK == status && torus_same_word(text, "End")) {
            return read_end(reader);
        }
        status = TORUS_OK == status ? read_statement(reader, text) : status;
    }
    return status;
}

torus_status_t torus_rules_parse(const char *text, size_t length, const char *name,
                                 torus_rules_t **rules, torus_error_t *error)
{
    reader_t reader = {.rules = torus_rules_create(NULL)};
    *rules = NULL;
    if (NULL == reader.rules) {
        return torus_fail(error, TORUS_ERR_MEMORY, "%s: out of memory", name);
    }
    torus_status_t status = torus_lexer_open(&reader.lexer, text, length, &reader.cause);
    status = TORUS_OK == status ? read_all(&reader) : status;
    torus_lexer_close(&reader.lexer);
    if (TORUS_OK != status) {
        int line = reader.lexer.line > 0 ? (int) reader.lexer.line : 1;
        torus_rules_free(reader.rules);
        return torus_fail(error, status, "%.700s:%d: %s", name, line, reader.cause.text);
    }
    *rules = reader.rules;
    return TORUS_OK;
}

torus_status_t torus_rules_read(const char *path, torus_rules_t **rules, torus_error_t *error)
{
    char *text = NULL;
    size_t length = 0;
    torus_error_t cause;
    *rules = NULL;
    torus_status_t status = torus_file_load(path, &text, &length, &cause);
    if (TORUS_OK != status) {
        return torus_fail(error, status, "%.700s: %s", path, cause.text);
    }
    status = torus_rules_parse(text, length, path, rules, error);
    free(text);
    return status;
}
