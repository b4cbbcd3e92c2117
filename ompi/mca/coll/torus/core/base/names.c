/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "base/names.h"

#include <string.h>

#include "base/array.h"
#include "base/ascii.h"
#include "base/hash.h"

uint64_t torus_name_hash(const char *text, size_t length)
{
    uint64_t hash = TORUS_HASH_START;
    for (size_t i = 0; i < length; ++i) {
        unsigned char lower = torus_lower(text[i]);
        hash = torus_hash_bytes(hash, &lower, 1);
    }
    return hash;
}

static uint32_t slot_hash(const torus_names_t *names, const char *text, size_t length)
{
    uint64_t hash = names->ignore_case ? torus_name_hash(text, length)
                                       : torus_hash_bytes(TORUS_HASH_START, text, length);
    return (uint32_t) torus_hash_word(hash, length);
}

static bool matches(const torus_names_t *names, const char *known, const char *text, size_t length)
{
    for (size_t i = 0; i < length; ++i) {
        if (names->ignore_case ? torus_lower(known[i]) != torus_lower(text[i])
                               : known[i] != text[i]) {
            return false;
        }
    }
    return '\0' == known[length];
}

/* The slot that holds the name, or the free one where it belongs. */
static size_t probe(const torus_names_t *names, const char *text, size_t length, uint32_t hash)
{
    size_t mask = names->slot_count - 1;
    size_t slot = hash & mask;
    for (; 0 != names->slots[slot]; slot = (slot + 1) & mask) {
        const torus_name_t *entry = &names->entries[names->slots[slot] - 1];
        if (hash == entry->hash && matches(names, entry->text, text, length)) {
            break;
        }
    }
    return slot;
}

static bool double_slots(torus_names_t *names)
{
    size_t count = 0 == names->slot_count ? 16 : 2 * names->slot_count;
    int32_t *slots = calloc(count, sizeof(*slots));
    if (NULL == slots) {
        return false;
    }
    for (int32_t i = 0; i < names->count; ++i) {
        size_t slot = names->entries[i].hash & (count - 1);
        while (0 != slots[slot]) {
            slot = (slot + 1) & (count - 1);
        }
        slots[slot] = i + 1;
    }
    free(names->slots);
    names->slots = slots;
    names->slot_count = count;
    return true;
}

static bool append(torus_names_t *names, const char *text, size_t length, uint32_t hash)
{
    torus_name_t *entries = torus_array_extend(names->entries, names->count, sizeof(*entries));
    if (NULL == entries) {
        return false;
    }
    names->entries = entries;
    char *copy = strndup(text, length);
    if (NULL == copy) {
        return false;
    }
    entries[names->count++] = (torus_name_t){.text = copy, .hash = hash, .value = TORUS_NONE};
    return true;
}

int32_t torus_names_add(torus_names_t *names, const char *text, size_t length)
{
    if (2 * (size_t) names->count >= names->slot_count && !double_slots(names)) {
        return TORUS_NONE;
    }
    uint32_t hash = slot_hash(names, text, length);
    size_t slot = probe(names, text, length, hash);
    if (0 == names->slots[slot]) {
        if (!append(names, text, length, hash)) {
            return TORUS_NONE;
        }
        names->slots[slot] = names->count;
    }
    return names->slots[slot] - 1;
}

int32_t torus_names_find(const torus_names_t *names, const char *text, size_t length)
{
    if (0 == names->count) {
        return TORUS_NONE;
    }
    return names->slots[probe(names, text, length, slot_hash(names, text, length))] - 1;
}

void torus_names_clear(torus_names_t *names)
{
    for (int32_t i = 0; i < names->count; ++i) {
        free(names->entries[i].text);
    }
    free(names->entries);
    free(names->slots);
    *names = (torus_names_t){.ignore_case = names->ignore_case};
}
