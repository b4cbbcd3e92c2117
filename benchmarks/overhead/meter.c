/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The definitions below replace the C library's, and so must not be its inline wrappers. */
#undef _FORTIFY_SOURCE

#include "meter.h"

#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

/* A release or a handshake, with Open MPI's headers. */
#define SHORT_WRITE 64

/* Milliseconds. A wait for anything but a socket ends after this. */
#define LONGEST_SLEEP 20

_Thread_local double torus_readings[TORUS_READING_COUNT];
_Thread_local bool torus_poll_sleeps;

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void *memcpy(void *to, const void *from, size_t length)
{
    /* Called by name, the compiler could turn it back into memcpy. */
    static void *(*volatile const move)(void *, const void *, size_t) = memmove;

    torus_readings[TORUS_COPIED] += (double) length;
    return move(to, from, length);
}

ssize_t readv(int descriptor, const struct iovec *vectors, int count)
{
    ++torus_readings[TORUS_SYSTEM_CALLS];
    return syscall(SYS_readv, descriptor, vectors, count);
}

ssize_t writev(int descriptor, const struct iovec *vectors, int count)
{
    const ssize_t written = syscall(SYS_writev, descriptor, vectors, count);

    ++torus_readings[TORUS_SYSTEM_CALLS];
    torus_readings[TORUS_WRITES] += written > 0;
    torus_readings[TORUS_SHORT_WRITES] += written > 0 && written <= SHORT_WRITE;
    return written;
}

int poll(struct pollfd *descriptors, nfds_t count, int timeout)
{
    const int wait = torus_poll_sleeps && 0 == timeout ? LONGEST_SLEEP : timeout;
    struct timespec limit = {wait / 1000, wait % 1000 * 1000000L};

    ++torus_readings[TORUS_SYSTEM_CALLS];
    return (int) syscall(SYS_ppoll, descriptors, count, wait < 0 ? NULL : &limit, NULL, 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
