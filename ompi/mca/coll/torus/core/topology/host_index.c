/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topology/host_index.h"

#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "topology/tree.h"

/* DNS allows a final dot, which changes nothing. */
static size_t without_final_dot(const char *name, size_t length)
{
    while (length > 1 && '.' == name[length - 1]) {
        --length;
    }
    return length;
}

/* IPv6, or a name that starts with two numbers, as IPv4 addresses and names made of them do. */
static bool is_address(const char *name)
{
    size_t first = strspn(name, TORUS_DIGITS);
    size_t second = first > 0 && '.' == name[first] ? strspn(name + first + 1, TORUS_DIGITS) : 0;
    if (second > 0 && ('.' == name[first + 1 + second] || '\0' == name[first + 1 + second])) {
        return true;
    }
    return NULL != strchr(name, ':');
}

/* The length of a qualified name's first label; of any other name, the whole length. */
static size_t short_length(const char *name, size_t length)
{
    size_t label = strcspn(name, ".");
    return 0 == label || is_address(name) ? length : label;
}

static int32_t look_up(const torus_names_t *names, const char *name, size_t length)
{
    int32_t entry = torus_names_find(names, name, length);
    return TORUS_NONE == entry ? TORUS_NONE : names->entries[entry].value;
}

struct torus_host_index *torus_host_index_create(void)
{
    struct torus_host_index *index = calloc(1, sizeof(*index));
    if (NULL != index) {
        index->names.ignore_case = true;
        index->short_names.ignore_case = true;
    }
    return index;
}

void torus_host_index_free(struct torus_host_index *index)
{
    if (NULL != index) {
        torus_names_clear(&index->names);
        torus_names_clear(&index->short_names);
        free(index);
    }
}

int32_t torus_host_index_add(struct torus_host_index *index, const char *name, size_t length)
{
    return torus_names_add(&index->names, name, without_final_dot(name, length));
}

torus_status_t torus_host_index_finish(struct torus_host_index *index)
{
    torus_names_t *short_names = &index->short_names;
    for (int32_t i = 0; i < index->names.count; ++i) {
        const torus_name_t *host = &index->names.entries[i];
        size_t length = strlen(host->text);
        size_t label = short_length(host->text, length);
        if (label == length) {
            continue;
        }
        int32_t known = short_names->count;
        int32_t entry = torus_names_add(short_names, host->text, label);
        if (TORUS_NONE == entry) {
            return TORUS_ERR_MEMORY;
        }
        short_names->entries[entry].value = entry == known ? host->value : TORUS_NONE;
    }
    return TORUS_OK;
}

int32_t torus_tree_find_host(const torus_tree_t *tree, const char *name)
{
    size_t length = without_final_dot(name, strlen(name));
    int32_t host = look_up(&tree->index->names, name, length);
    if (TORUS_NONE != host) {
        return host;
    }
    /* Only one side is ever shortened, so two qualified names cannot meet. */
    size_t label = short_length(name, length);
    return label < length ? look_up(&tree->index->names, name, label)
                          : look_up(&tree->index->short_names, name, length);
}
