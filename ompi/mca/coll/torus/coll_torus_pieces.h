/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A call that could take more scratch memory than the cap runs in pieces: the same range of bytes
 * from every block. A rank cannot know whether its peers have to stage their data, so all reckon
 * that they do, and so cut alike.
 */

#ifndef MCA_COLL_TORUS_PIECES_H
#define MCA_COLL_TORUS_PIECES_H

#include "algorithms/algorithms.h"

/* A task, and how to go about it. */
typedef struct {
    torus_task_t task;
    uint64_t digest;                    /* stands for its sizes or transfers; 0 if it has none */
    const torus_algorithm_t *algorithm; /* to be used if it applies; may be NULL */
    size_t piece;                       /* 0 to work it out, which needs the sizes to be common */
    size_t crowd;                       /* the most blocks that any rank has */
} torus_job_t;

/* Chooses the algorithm, and the bytes of each block that make one piece. */
torus_status_t torus_job_cut(const torus_job_t *job, size_t cap,
                             const torus_algorithm_t **algorithm, size_t *piece);

/* The piece for ranks that know only their own sizes, with an algorithm that needs no scratch. */
size_t torus_blind_piece(size_t cap, size_t crowd);

/* Makes the job of one piece, with arrays of its own. */
torus_status_t torus_piece_create(const torus_job_t *job, size_t offset, size_t length,
                                  torus_job_t *piece);

void torus_piece_free(torus_job_t *piece);

#endif
