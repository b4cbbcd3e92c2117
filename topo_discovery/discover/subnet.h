/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* IPv4 and IPv6 subnets, by which discover picks out the hosts' interfaces. */

#ifndef TORUS_DISCOVER_SUBNET_H
#define TORUS_DISCOVER_SUBNET_H

#include <stdbool.h>

/* All zero is no subnet. */
typedef struct {
    int family;
    unsigned char bytes[16];
    int bits;
} torus_subnet_t;

/* Reads "10.0.0.0/24" or "fd00::/64". */
bool torus_subnet_parse(const char *text, torus_subnet_t *subnet);

/* The address is written the same way. */
bool torus_subnet_holds(const torus_subnet_t *subnet, const char *address);

#endif
