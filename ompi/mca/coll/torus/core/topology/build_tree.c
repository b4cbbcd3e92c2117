/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The reader's last stage, which gives the switches their hosts and makes the tree. */

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "topology/defaults.h"
#include "topology/draft.h"
#include "topology/host_index.h"
#include "topology/hostlist.h"

typedef struct {
    struct torus_host_index *index;
    int32_t leaf;
} listing_t;

/* Until the hosts are in order, an entry's value is its leaf: the first one to list it. */
static torus_status_t list_host(const char *name, size_t length, void *context)
{
    listing_t *listing = context;
    int32_t entry = torus_host_index_add(listing->index, name, length);
    if (TORUS_NONE == entry) {
        return TORUS_ERR_MEMORY;
    }
    if (TORUS_NONE == listing->index->names.entries[entry].value) {
        listing->index->names.entries[entry].value = listing->leaf;
    }
    return TORUS_OK;
}

static torus_status_t list_hosts(const torus_draft_t *draft, torus_tree_t *tree,
                                 torus_error_t *error)
{
    tree->index = torus_host_index_create();
    torus_status_t status = NULL == tree->index ? TORUS_ERR_MEMORY : TORUS_OK;
    for (int32_t i = 0; TORUS_OK == status && i < draft->record_count; ++i) {
        listing_t listing = {tree->index, draft->records[i].switch_index};
        if (NULL != draft->records[i].hosts) {
            status = torus_hostlist_expand(draft->records[i].hosts, list_host, &listing, error);
        }
    }
    return status;
}

/* A counting sort by leaf. */
static torus_status_t order_hosts(torus_tree_t *tree)
{
    torus_names_t *names = &tree->index->names;
    tree->hosts = calloc((size_t) names->count + 1, sizeof(*tree->hosts));
    int32_t *next = calloc((size_t) tree->switch_count + 1, sizeof(*next));
    if (NULL == tree->hosts || NULL == next) {
        free(next);
        return TORUS_ERR_MEMORY;
    }
    for (int32_t i = 0; i < names->count; ++i) {
        ++next[names->entries[i].value + 1];
    }
    for (int32_t i = 1; i < tree->switch_count; ++i) {
        next[i] += next[i - 1];
    }
    for (int32_t i = 0; i < names->count; ++i) {
        torus_name_t *entry = &names->entries[i];
        int32_t leaf = entry->value;
        entry->value = next[leaf]++;
        tree->hosts[entry->value] = (torus_host_t){.name = entry->text, .leaf = leaf};
    }
    tree->host_count = names->count;
    free(next);
    return torus_host_index_finish(tree->index);
}

static uint64_t hash_figure(uint64_t hash, double figure)
{
    uint64_t bits = 0;
    memcpy(&bits, &figure, sizeof(bits));
    return torus_hash_word(hash, bits);
}

static uint64_t hash_switch(uint64_t hash, const torus_switch_t *own)
{
    hash = torus_hash_bytes(hash, own->name, strlen(own->name) + 1);
    hash = torus_hash_word(hash, (uint64_t) own->parent);
    hash = torus_hash_word(hash, (uint64_t) own->uplink_count);
    hash = torus_hash_word(hash, own->buffer);
    hash = hash_figure(hash, own->host_rate);
    if (own->host_cables > 1) { /* saved fingerprints of files without bonds must stay valid */
        hash = torus_hash_word(hash, (uint64_t) own->host_cables);
    }
    hash = hash_figure(hash, own->uplink_rate);
    return hash_figure(hash, own->latency);
}

static uint64_t fingerprint(const torus_tree_t *tree)
{
    uint64_t hash = TORUS_HASH_START;
    for (int32_t i = 0; i < tree->switch_count; ++i) {
        hash = hash_switch(hash, &tree->switches[i]);
    }
    for (int32_t i = 0; i < tree->host_count; ++i) {
        const torus_host_t *host = &tree->hosts[i];
        hash = torus_hash_word(hash, torus_name_hash(host->name, strlen(host->name)));
        hash = torus_hash_word(hash, (uint64_t) host->leaf);
    }
    return hash;
}

torus_status_t torus_build_tree(torus_draft_t *draft, torus_tree_t **tree, torus_error_t *error)
{
    torus_tree_t *built = calloc(1, sizeof(*built));
    if (NULL == built) {
        return TORUS_ERR_MEMORY;
    }
    torus_status_t status = torus_build_switches(draft, built, error);
    if (TORUS_OK == status) {
        status = list_hosts(draft, built, error);
    }
    if (TORUS_OK == status) {
        status = order_hosts(built);
    }
    if (TORUS_OK == status) {
        status = torus_fill_defaults(built);
    }
    if (TORUS_OK != status) {
        torus_tree_free(built);
        return status;
    }
    built->fingerprint = fingerprint(built);
    *tree = built;
    return TORUS_OK;
}

void torus_tree_free(torus_tree_t *tree)
{
    if (NULL == tree) {
        return;
    }
    for (int32_t i = 0; i < tree->switch_count; ++i) {
        free(tree->switches[i].name);
    }
    free(tree->switches);
    free(tree->filled);
    free(tree->hosts);
    torus_host_index_free(tree->index);
    free(tree);
}
