/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reads rtnetlink's messages attribute by attribute, since libnl's link objects omit bonds' data.
 */

#include <arpa/inet.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <string.h>

#include <linux/if_ether.h>
#include <linux/rtnetlink.h>

#include "base/array.h"
#include "collect/devices.h"
#include "collect/values.h"
#include "common/memory.h"

/* These take a missing attribute too. */

static struct nlattr *inside(const struct nlattr *nest, int type)
{
    return NULL == nest ? NULL : nla_find(nla_data(nest), nla_len(nest), type);
}

static bool holds(const struct nlattr *attribute, size_t bytes)
{
    return NULL != attribute && (size_t) nla_len(attribute) == bytes;
}

static bool says(const struct nlattr *attribute, const char *text)
{
    return NULL != attribute && 0 == nla_strcmp(attribute, text);
}

static uint32_t number_in(const struct nlattr *attribute)
{
    return holds(attribute, 4)   ? nla_get_u32(attribute)
           : holds(attribute, 2) ? nla_get_u16(attribute)
           : holds(attribute, 1) ? nla_get_u8(attribute)
                                 : 0;
}

static torus_mac_t mac_in(const struct nlattr *attribute)
{
    torus_mac_t mac = {""};
    if (holds(attribute, ETH_ALEN)) {
        const uint8_t *bytes = nla_data(attribute);
        snprintf(mac.text, sizeof(mac.text), "%02x:%02x:%02x:%02x:%02x:%02x", bytes[0], bytes[1],
                 bytes[2], bytes[3], bytes[4], bytes[5]);
    }
    return mac;
}

static const char *bond_mode_in(const struct nlattr *attribute)
{
    static const char *const modes[] = {"balance-rr", "active-backup", "balance-xor", "broadcast",
                                        "802.3ad",    "balance-tlb",   "balance-alb"};
    const uint32_t mode = number_in(attribute);
    return NULL != attribute && mode < sizeof(modes) / sizeof(modes[0]) ? modes[mode] : NULL;
}

static void classify(torus_device_t *device, struct nlattr **attributes)
{
    const struct nlattr *kind = inside(attributes[IFLA_LINKINFO], IFLA_INFO_KIND);
    const struct nlattr *data = inside(attributes[IFLA_LINKINFO], IFLA_INFO_DATA);
    const bool leads_out = NULL != attributes[IFLA_LINK_NETNSID];
    if (NULL == kind || says(kind, "dsa")) {
        device->kind = TORUS_DEVICE_PHYSICAL;
    } else if (says(kind, "bond")) {
        device->kind = TORUS_DEVICE_BOND;
        device->bond_mode = bond_mode_in(inside(data, IFLA_BOND_MODE));
    } else if (says(kind, "team")) {
        device->kind = TORUS_DEVICE_BOND;
    } else if (says(kind, "bridge")) {
        device->kind = TORUS_DEVICE_BRIDGE;
    } else if (says(kind, "veth")) {
        device->kind = leads_out ? TORUS_DEVICE_PATCH : TORUS_DEVICE_OTHER;
    } else if (says(kind, "vlan") || says(kind, "macvlan") || says(kind, "ipvlan")
               || says(kind, "macsec")) {
        device->kind = leads_out ? TORUS_DEVICE_PATCH : TORUS_DEVICE_OTHER;
        device->lower = leads_out ? 0 : (int) number_in(attributes[IFLA_LINK]);
        device->vlan = says(kind, "vlan") ? (int) number_in(inside(data, IFLA_VLAN_ID)) : 0;
    }
}

/* A bond overwrites its members' addresses with its own. */
static torus_mac_t own_mac(struct nlattr **attributes)
{
    const struct nlattr *about = attributes[IFLA_LINKINFO];
    const struct nlattr *before =
        says(inside(about, IFLA_INFO_SLAVE_KIND), "bond")
            ? inside(inside(about, IFLA_INFO_SLAVE_DATA), IFLA_BOND_SLAVE_PERM_HWADDR)
            : NULL;
    return mac_in(NULL != before ? before : attributes[IFLA_ADDRESS]);
}

static void take_link(torus_devices_t *devices, struct nlmsghdr *message)
{
    const struct ifinfomsg *header = nlmsg_data(message);
    struct nlattr *attributes[IFLA_MAX + 1];
    if (0 != nlmsg_parse(message, sizeof(*header), attributes, IFLA_MAX, NULL)
        || NULL == attributes[IFLA_IFNAME]) {
        return;
    }
    torus_device_t device = {
        .index = header->ifi_index,
        .master = (int) number_in(attributes[IFLA_MASTER]),
        .has_carrier =
            0 != (header->ifi_flags & IFF_UP) && 0 != number_in(attributes[IFLA_CARRIER]),
        .mac = own_mac(attributes),
        .mtu = number_in(attributes[IFLA_MTU]),
    };
    nla_strlcpy(device.name, attributes[IFLA_IFNAME], sizeof(device.name));
    if (ARPHRD_ETHER == header->ifi_type) {
        classify(&device, attributes);
    }
    devices->items = torus_need(torus_array_extend(devices->items, devices->count, sizeof(device)));
    devices->items[devices->count++] = device;
}

static void add_to_set(json_t **set, const char *text)
{
    if (NULL == *set) {
        *set = torus_need(json_object());
    }
    torus_value_set(*set, text, json_true());
}

static void take_address(torus_devices_t *devices, struct nlmsghdr *message)
{
    const struct ifaddrmsg *header = nlmsg_data(message);
    struct nlattr *attributes[IFA_MAX + 1];
    if (0 != nlmsg_parse(message, sizeof(*header), attributes, IFA_MAX, NULL)
        || header->ifa_scope >= RT_SCOPE_LINK) {
        return;
    }
    /* Where both are given, IFA_ADDRESS is the far end's. */
    const struct nlattr *address =
        attributes[NULL != attributes[IFA_LOCAL] ? IFA_LOCAL : IFA_ADDRESS];
    torus_device_t *device = torus_device_at(devices, (int) header->ifa_index);
    char text[INET6_ADDRSTRLEN + sizeof("/128")];
    if (NULL != device && holds(address, AF_INET == header->ifa_family ? 4 : 16)
        && NULL != inet_ntop(header->ifa_family, nla_data(address), text, INET6_ADDRSTRLEN)) {
        snprintf(text + strlen(text), sizeof("/128"), "/%u", header->ifa_prefixlen);
        add_to_set(&device->addresses, text);
    }
}

static void take_forwarding(torus_devices_t *devices, struct nlmsghdr *message)
{
    const struct ndmsg *header = nlmsg_data(message);
    struct nlattr *attributes[NDA_MAX + 1];
    /* Permanent entries are the switch's own addresses. */
    if (0 != nlmsg_parse(message, sizeof(*header), attributes, NDA_MAX, NULL)
        || 0 != (header->ndm_state & NUD_PERMANENT) || !holds(attributes[NDA_LLADDR], ETH_ALEN)) {
        return;
    }
    const bool is_multicast = 0 != (nla_get_u8(attributes[NDA_LLADDR]) & 1);
    torus_device_t *device = torus_device_at(devices, header->ndm_ifindex);
    if (NULL != device && !is_multicast) {
        add_to_set(&device->forwarding, mac_in(attributes[NDA_LLADDR]).text);
    }
}

void torus_devices_take(torus_devices_t *devices, struct nlmsghdr *message)
{
    if (RTM_NEWLINK == message->nlmsg_type) {
        take_link(devices, message);
    } else if (RTM_NEWADDR == message->nlmsg_type) {
        take_address(devices, message);
    } else if (RTM_NEWNEIGH == message->nlmsg_type) {
        take_forwarding(devices, message);
    }
}
