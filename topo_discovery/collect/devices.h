/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The kernel's network devices, and how they are stacked. */

#ifndef TORUS_COLLECT_DEVICES_H
#define TORUS_COLLECT_DEVICES_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/status.h"

typedef enum {
    TORUS_DEVICE_OTHER,    /* loopback, tunnels, taps, InfiniBand */
    TORUS_DEVICE_PHYSICAL, /* Ethernet, if only to a hypervisor */
    TORUS_DEVICE_PATCH,    /* a virtual cable to another network namespace */
    TORUS_DEVICE_BOND,
    TORUS_DEVICE_BRIDGE
} torus_device_kind_t;

typedef struct {
    char text[sizeof("00:00:00:00:00:00")]; /* empty if unknown */
} torus_mac_t;

/* Numbers are 0, and pointers NULL, where they do not apply. */
typedef struct {
    int index;
    int master; /* the index of the bond or bridge that it belongs to */
    int lower;  /* the index of the device that it is built on, as a VLAN is */
    char name[16];
    torus_device_kind_t kind;
    bool has_carrier;
    torus_mac_t mac; /* of a bond's member, the one it had before */
    uint32_t mtu;
    int64_t speed; /* bits a second */
    int vlan;
    const char *bond_mode;
    json_t *addresses;  /* a set: an object, of which only the keys count */
    json_t *forwarding; /* a set of the MAC addresses that a bridge sends this way */
} torus_device_t;

/* All zero is empty. */
typedef struct {
    torus_device_t *items;
    int32_t count;
} torus_devices_t;

/* Asks the kernel. That needs no privilege. */
torus_status_t torus_devices_read(torus_devices_t *devices, bool with_forwarding,
                                  torus_error_t *error);

/* Takes in one message of a dump of links, or later of addresses or forwarding entries. */
struct nlmsghdr;
void torus_devices_take(torus_devices_t *devices, struct nlmsghdr *message);

/* NULL if there is none. */
torus_device_t *torus_device_at(const torus_devices_t *devices, int index);
torus_device_t *torus_device_named(const torus_devices_t *devices, const char *name);

void torus_devices_clear(torus_devices_t *devices);

#endif
