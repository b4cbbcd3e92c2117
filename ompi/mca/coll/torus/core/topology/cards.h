/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The speed of this host's network card, as Linux reports it. Where the topology gives no rates,
 * the plug-in publishes it, and placements use it instead of the default.
 */

#ifndef TORUS_CARDS_H
#define TORUS_CARDS_H

#include <ifaddrs.h>

#include "topology/placement.h"

#define TORUS_NET_FOLDER "/sys/class/net"

/*
 * The fastest card under the interfaces that TCP may use, or all zeros if none reports a speed.
 * `interfaces` is as from getifaddrs(). The lists are names between commas, and may be NULL: if
 * `include` has any, only those count, and otherwise all that start with none of `exclude`.
 */
torus_card_t torus_card_find(const char *folder, const struct ifaddrs *interfaces,
                             const char *include, const char *exclude);

#endif
