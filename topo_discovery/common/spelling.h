/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Names, lists and figures, written as the topology file's reader takes them. */

#ifndef TORUS_SPELLING_H
#define TORUS_SPELLING_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "topology/tree.h"

typedef struct {
    char text[32];
} torus_figure_t;

bool torus_is_spellable(const char *name);

/* A host cannot be renamed as a switch can, so its name may also hold what a list escapes. */
bool torus_is_listable(const char *name);

/* A short, spellable name that is like the given text. The caller frees it. */
char *torus_spellable(const char *text);

/* Writes the names in their order, with runs as ranges: "a[08-11,14],b". */
void torus_write_list(FILE *stream, const char *const *names, int32_t count);

/* "2.5Gbps", "512KiB", "250us" */
torus_figure_t torus_spell_rate(double bits_per_second);
torus_figure_t torus_spell_size(size_t bytes);
torus_figure_t torus_spell_time(double seconds);

/* "2x100Gbps", or the rate alone for one cable. */
torus_figure_t torus_spell_host_link(const torus_switch_t *figures);
torus_figure_t torus_spell_uplink(const torus_switch_t *figures);

#endif
