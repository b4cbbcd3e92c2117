/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A site's switches and hosts, as its topology file gives them. A tree is immutable once read. */

#ifndef TORUS_TREE_H
#define TORUS_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

/* Switches from the root to a leaf, both counted. */
#define TORUS_MAX_DEPTH 32

/* A figure that the file does not give is zero. */
typedef struct {
    char *name;
    int32_t parent;       /* TORUS_NONE for the root */
    double host_rate;     /* bit/s of each cable to a host */
    int32_t host_cables;  /* bonded ones, to each of its hosts */
    double uplink_rate;   /* bit/s of each cable to the parent */
    int32_t uplink_count; /* parallel cables, at least 1 */
    double latency;       /* seconds, one way, to the parent */
    size_t buffer;        /* bytes that one of its output ports can queue */
} torus_switch_t;

/* The bit/s to each of a switch's hosts, over all bonded cables. */
static inline double torus_bond_rate(const torus_switch_t *own)
{
    return own->host_cables > 1 ? own->host_rate * own->host_cables : own->host_rate;
}

typedef struct {
    char *name;
    int32_t leaf;
} torus_host_t;

/*
 * Switches are in depth-first order, so the root is switch 0 and a parent comes before its
 * children. Hosts are in the order of their leaves, and within a leaf as the file lists them.
 */
typedef struct {
    torus_switch_t *switches;
    int32_t switch_count;
    torus_host_t *hosts;
    int32_t host_count;
    uint64_t fingerprint; /* of names, wiring and figures; not of comments or spacing */
    bool has_rates;       /* some switch gives its hosts' */
    bool has_buffers;
    struct torus_host_index *index;
    torus_switch_t *filled; /* the switches again, with defaults for what the file omits */
} torus_tree_t;

/* The caller frees *tree. Errors read "FILE:LINE: cause", or "FILE: cause". */
torus_status_t torus_tree_read(const char *path, torus_tree_t **tree, torus_error_t *error);

/* The same for text in memory; name stands for the file, in errors and for Include. */
torus_status_t torus_tree_parse(const char *text, size_t length, const char *name,
                                torus_tree_t **tree, torus_error_t *error);

void torus_tree_free(torus_tree_t *tree);

/*
 * The index of the host that a machine of this name is, or TORUS_NONE. Letter case is ignored.
 * A short name matches a qualified one, either way round, unless that is ambiguous. No DNS.
 */
int32_t torus_tree_find_host(const torus_tree_t *tree, const char *name);

#endif
