/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A bundle is the shares of a range of ranks, end to end in scratch memory, as one message. */

#ifndef TORUS_BUNDLES_H
#define TORUS_BUNDLES_H

#include "algorithms/parts/family.h"

typedef struct {
    torus_place_t place;
    torus_range_t span; /* positions */
    int32_t last;       /* once this step is done, so is all that was written to the bundle */
} torus_bundle_t;

/* Fills a new bundle from the blocks of the input, one for each rank in the span. */
torus_bundle_t torus_bundle_pack(torus_builder_t *builder, torus_range_t span);

/* Empties a bundle into the blocks of the output, except this rank's own. */
void torus_bundle_unpack(torus_builder_t *builder, const torus_bundle_t *bundle);

/* Collects the one input block of each rank of the family at `place`, and sends that up. */
torus_bundle_t torus_bundle_gather(torus_builder_t *builder, const torus_family_t *family,
                                   torus_place_t place);

/* Hands each child its part. `at_root` is the root's bundle; the others get theirs from above.
 * Every rank but the root ends with its share in the one output block. */
void torus_bundle_scatter(torus_builder_t *builder, const torus_family_t *family,
                          const torus_bundle_t *at_root);

/* Where the share at a position starts. */
torus_place_t torus_bundle_place(const torus_task_t *task, const torus_bundle_t *bundle,
                                 int32_t position);

#endif
