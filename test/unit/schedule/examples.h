/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Small, correct schedules that owe nothing to the builder or the algorithms. Each rank has a host
 * of its own on one switch. A block has four segments. The enums name each rank's steps.
 */

#ifndef TORUS_TEST_EXAMPLES_H
#define TORUS_TEST_EXAMPLES_H

#include "sketch.h"

#define EXAMPLE_SEGMENT ((size_t) 4096)
#define EXAMPLE_BLOCK (4 * EXAMPLE_SEGMENT)

typedef void example_t(scenario_t *scenario);

/* Ranks 1 and then 2 send to rank 0, which holds them to a window of two segments. */
example_t torus_example_gather;

enum {
    ROOT_COPY,
    ROOT_RECV_1,
    ROOT_RECV_2,
    ROOT_RELEASE_1,
    ROOT_HAND_OVER, /* rank 1's last two segments give credit for rank 2's first two */
    ROOT_RELEASE_2
};

enum {
    LEAF_SEND,
    LEAF_AWAIT,
    LEAF_LISTEN
};

/* The chain 0, 1, 2. Rank 0 sends the block's halves as two steps. */
example_t torus_example_bcast;

enum {
    HEAD_FIRST_HALF,
    HEAD_SECOND_HALF
};

enum {
    CHAIN_RECV,
    CHAIN_SEND
};

/* Ranks 0 and 1 swap their input, and each computes 0 (op) 1 in order, with elements of 8. */
example_t torus_example_allreduce;

enum {
    SWAP_SEND,
    SWAP_RECV, /* into rank 0's output, and rank 1's scratch memory */
    SWAP_COMBINE,
    SWAP_COPY /* of rank 1's input to its output */
};

/* Ranks 1 and 2 report to rank 0, which answers each once it has heard the other. */
example_t torus_example_barrier;

enum {
    HUB_RECV_1,
    HUB_RECV_2,
    HUB_SEND_1,
    HUB_SEND_2
};

#endif
