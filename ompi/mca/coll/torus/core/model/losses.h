/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reads the kernel's count of TCP retransmissions, which tells the learner of packet loss. */

#ifndef TORUS_LOSSES_H
#define TORUS_LOSSES_H

#include <stdint.h>

#define TORUS_SNMP_FILE "/proc/net/snmp"

/* The segments that this host's TCP has had to send again so far; 0 where the file does not say. */
uint64_t torus_tcp_resent(const char *path);

#endif
