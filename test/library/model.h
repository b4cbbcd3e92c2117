/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A serial model of distributions, which deals out indices one by one, and random cases for it. */

#ifndef MODEL_H
#define MODEL_H

#include <torus.h>

#define MAX_RANKS 12
#define MAX_ELEMENT 24
#define MAX_LOCAL 4096

/* What fill_blank() writes. */
#define BLANK 0x5a

typedef struct {
    torus_dist_spec_t spec;
    int ranks[MAX_RANKS];
    unsigned char pad[MAX_ELEMENT];
} description_t;

typedef struct {
    description_t sides[2];
    uint64_t random;
} case_t;

/* A local index along one dimension. */
typedef struct {
    int64_t global; /* perhaps beyond the edge */
    bool is_owned;
} line_entry_t;

typedef struct {
    line_entry_t entries[MAX_LOCAL];
    int64_t count;
} model_axis_t;

int64_t pick(uint64_t *random, int64_t least, int64_t most);

/* The longest dimension grows with `scale`. The case must not be moved afterwards. */
void make_case(case_t *self, uint64_t seed, int ranks, int64_t scale);

void model_line(const torus_dim_t *dim, int processes, int coord, model_axis_t *line);

/* Owned elements get the frame's values, and all other bytes a filler. */
void fill_source(const torus_dist_spec_t *spec, const torus_part_t *part, int frame, char *buffer);

void fill_blank(const torus_part_t *part, char *buffer);

/* What the target must hold, gaps untouched. */
void fill_target(const torus_dist_spec_t *spec, const torus_part_t *part, int frame, char *buffer);

#endif
