/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A packed range holds the shares of a range of ranks end to end in scratch memory, so that the
 * tree algorithms can send them as one message.
 */

#ifndef TORUS_PACKED_RANGE_H
#define TORUS_PACKED_RANGE_H

#include "algorithms/parts/rank_tree.h"

typedef struct {
    torus_place_t place;
    torus_range_t span; /* positions */
    int32_t last;       /* once this step is done, so is all that was written to the packed range */
} torus_packed_range_t;

/* Fills a new packed range from the blocks of the input, one for each rank in the span. */
torus_packed_range_t torus_packed_range_pack(torus_builder_t *builder, torus_range_t span);

/* Empties a packed range into the blocks of the output, except this rank's own. */
void torus_packed_range_unpack(torus_builder_t *builder, const torus_packed_range_t *packed);

/* Collects the one input block of each rank of the tree at `place`, and sends that up. */
torus_packed_range_t torus_packed_range_gather(torus_builder_t *builder,
                                               const torus_rank_tree_t *tree, torus_place_t place);

/*
 * Hands each child its part. `at_root` is the root's packed range; the others get theirs from
 * above. Every rank but the root ends with its share in the one output block.
 */
void torus_packed_range_scatter(torus_builder_t *builder, const torus_rank_tree_t *tree,
                                const torus_packed_range_t *at_root);

/* Where the share at a position starts. */
torus_place_t torus_packed_range_place(const torus_coll_spec_t *spec,
                                       const torus_packed_range_t *packed, int32_t position);

#endif
