/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * What a spec's blocks are and what its output must hold. This repeats part of spec.c on purpose:
 * a proof that shared the planner's arithmetic would share its mistakes.
 */

#ifndef TORUS_VERIFY_CONTRACT_H
#define TORUS_VERIFY_CONTRACT_H

#include "model/spec.h"

/* The block that an output block is a copy of. In a reduction, every rank has such a block. */
typedef struct {
    int32_t rank;
    int32_t block;
} torus_data_origin_t;

bool torus_contract_reduces(const torus_coll_spec_t *spec);

/* These two are for the input and the output. */
int32_t torus_contract_blocks(const torus_coll_spec_t *spec, int32_t rank, torus_buffer_t buffer);
size_t torus_contract_size(const torus_coll_spec_t *spec, int32_t rank, torus_buffer_t buffer,
                           int32_t block);

torus_data_origin_t torus_contract_origin(const torus_coll_spec_t *spec, int32_t rank,
                                          int32_t block);

#endif
