/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The status that functions of the core return, and the message that goes with a failure. */

#ifndef TORUS_STATUS_H
#define TORUS_STATUS_H

/* In place of an index, a rank or a number. */
#define TORUS_NONE (-1)

typedef enum {
    TORUS_OK = 0,
    TORUS_ERR_MEMORY,
    TORUS_ERR_INPUT,     /* a file or an argument is wrong, or past a stated limit */
    TORUS_ERR_TRANSPORT, /* a message could not be sent or received */
    TORUS_ERR_SCHEDULE,  /* schedules that do not fit each other: a bug */
    TORUS_ERR_TRUNCATE   /* a message does not have the size that its receiver named */
} torus_status_t;

/* One printable line for the user, such as "FILE:LINE: cause". */
typedef struct {
    char text[1024];
} torus_error_t;

/* Fills in error, with control characters made harmless, and returns status. */
torus_status_t torus_fail(torus_error_t *error, torus_status_t status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
