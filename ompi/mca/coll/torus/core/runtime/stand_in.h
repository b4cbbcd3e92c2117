/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A stand-in runs a blocking Bcast or Scatter for a rank that has not called it yet, because the
 * rank is waiting for something else. Programs let their receivers take turns wherever Open MPI's
 * root sends to each directly, and in a tree those would wait for each other for ever.
 *
 * The first message of such a call says all that is needed to run it. The stand-in keeps the
 * rank's block, and the real call later takes it from there.
 *
 * The host calls these while the communicator is in no blocking operation, and in no such call.
 */

#ifndef TORUS_STAND_IN_H
#define TORUS_STAND_IN_H

#include "runtime/operation.h"

/*
 * How many calls ahead of the rank the host should look for a first message, after so many looks
 * that found none. Takes NULL too.
 */
uint32_t torus_stand_ins_distance(const torus_comm_t *comm, uint32_t looks);

/* Whether to look for one of the call that has this highest tag. */
bool torus_stand_in_is_wanted(const torus_comm_t *comm, int tag);

/* Receives a first message that has come. If memory runs out, it leaves that to the real call. */
void torus_stand_in_create(torus_comm_t *comm, int tag, int32_t sender, size_t length);

/* Returns whether any has work left. */
bool torus_stand_ins_advance(torus_comm_t *comm);

/*
 * For a prepared blocking call, before it starts. Returns true, perhaps after waiting, if a
 * stand-in has run it. One that has not started yet hands over its message.
 */
bool torus_stand_in_relieve(torus_operation_t *operation);

/* Before the communicator is destroyed. */
void torus_stand_ins_destroy(torus_comm_t *comm);

#endif
