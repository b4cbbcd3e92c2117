/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Asks the kernel for its devices: rtnetlink for all but their speed, which ethtool has. */

#include "collect/devices.h"

#ifdef HAVE_LIBNL

#include <net/if.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include <linux/ethtool.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>

#include "common/memory.h"

#define ATTEMPTS 10 /* a dump is void if a device comes or goes meanwhile */

static int take_message(struct nl_msg *message, void *devices)
{
    torus_devices_take(devices, nlmsg_hdr(message));
    return NL_OK;
}

/* These return 0, or one of libnl's negative codes. */

static int dump(struct nl_sock *channel, int type, void *header, size_t size)
{
    const int sent = nl_send_simple(channel, type, NLM_F_DUMP, header, size);
    return sent < 0 ? sent : nl_recvmsgs_default(channel);
}

static int dump_all(struct nl_sock *channel, bool with_forwarding)
{
    struct ifinfomsg links = {.ifi_family = AF_UNSPEC};
    struct ifaddrmsg addresses = {.ifa_family = AF_UNSPEC};
    struct ndmsg entries = {.ndm_family = AF_BRIDGE};
    int code = dump(channel, RTM_GETLINK, &links, sizeof(links));
    if (0 == code) {
        code = dump(channel, RTM_GETADDR, &addresses, sizeof(addresses));
    }
    if (0 == code && with_forwarding) {
        code = dump(channel, RTM_GETNEIGH, &entries, sizeof(entries));
    }
    return code;
}

/* 0 if the driver does not know, as is usual in a virtual machine. */
static int64_t ask_speed(int descriptor, const torus_device_t *device)
{
    /* Three masks follow the settings, and the first call only learns their length. */
    struct ethtool_link_settings *settings =
        torus_allocate(1, sizeof(*settings) + sizeof(uint32_t) * 3 * INT8_MAX);
    settings->cmd = ETHTOOL_GLINKSETTINGS;
    struct ifreq request = {.ifr_data = (void *) settings};
    memcpy(request.ifr_name, device->name, sizeof(request.ifr_name));
    int64_t speed = 0;
    if (0 == ioctl(descriptor, SIOCETHTOOL, &request) && settings->link_mode_masks_nwords < 0) {
        settings->link_mode_masks_nwords = (int8_t) -settings->link_mode_masks_nwords;
        if (0 == ioctl(descriptor, SIOCETHTOOL, &request) && settings->speed <= INT32_MAX
            && UINT16_MAX != settings->speed) {
            speed = (int64_t) settings->speed * 1000000;
        }
    }
    free(settings);
    return speed;
}

static int read_once(torus_devices_t *devices, bool with_forwarding)
{
    struct nl_sock *channel = torus_need(nl_socket_alloc());
    nl_socket_enable_msg_peek(channel);
    nl_socket_modify_cb(channel, NL_CB_VALID, NL_CB_CUSTOM, take_message, devices);
    int code = nl_connect(channel, NETLINK_ROUTE);
    if (0 == code) {
        code = dump_all(channel, with_forwarding);
    }
    for (int32_t i = 0; 0 == code && i < devices->count; ++i) {
        if (devices->items[i].has_carrier) {
            devices->items[i].speed = ask_speed(nl_socket_get_fd(channel), &devices->items[i]);
        }
    }
    nl_socket_free(channel);
    return code;
}

torus_status_t torus_devices_read(torus_devices_t *devices, bool with_forwarding,
                                  torus_error_t *error)
{
    int code = -NLE_DUMP_INTR;
    for (int attempt = 0; attempt < ATTEMPTS && code == -NLE_DUMP_INTR; ++attempt) {
        torus_devices_clear(devices);
        code = read_once(devices, with_forwarding);
    }
    return 0 == code ? TORUS_OK
                     : torus_fail(error, TORUS_ERR_INPUT, "cannot list the network interfaces: %s",
                                  nl_geterror(code));
}

#else

torus_status_t torus_devices_read(torus_devices_t *devices, bool with_forwarding,
                                  torus_error_t *error)
{
    (void) devices;
    (void) with_forwarding;
    return torus_fail(error, TORUS_ERR_INPUT,
                      "listing interfaces needs libnl: install libnl-route-3-dev and build again");
}

#endif
