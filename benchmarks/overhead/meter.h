/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Counts what the MPI library asks of the C library, by standing in for a few of its functions. */

#ifndef TORUS_METER_H
#define TORUS_METER_H

#include <stdbool.h>

typedef enum {
    TORUS_SYSTEM_CALLS, /* readv, writev and poll: all that the TCP transport makes */
    TORUS_WRITES,       /* one for each message or fragment, and more if a socket is full */
    TORUS_SHORT_WRITES, /* those with at most a few words after their headers */
    TORUS_COPIED,       /* bytes, by memcpy */
    TORUS_READING_COUNT
} torus_reading_t;

extern _Thread_local double torus_readings[TORUS_READING_COUNT];

/* While it is set, poll() sleeps until a socket is ready, so that waiting costs no instructions. */
extern _Thread_local bool torus_poll_sleeps;

#endif
