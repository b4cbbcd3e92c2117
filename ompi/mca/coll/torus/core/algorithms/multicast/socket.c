/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* For sendmmsg and recvmmsg. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "algorithms/multicast/socket.h"

#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/udp.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Linux has had these since 5.0, and some C libraries do not name them. */
#ifndef UDP_SEGMENT
#define UDP_SEGMENT 103
#endif
#ifndef UDP_GRO
#define UDP_GRO 104
#endif

/* 239.192.0.0/14 is for use within an organisation. The ports are above Linux's ephemeral ones. */
#define FIRST_ADDRESS UINT32_C(0xefc00000)
#define ADDRESSES (UINT32_C(1) << 18)
#define FIRST_PORT 61000
#define PORTS 4096

#define WANTED_BUFFER (4 << 20)

/* With UDP_GRO, one message holds many datagrams of one size. */
#define SLOTS 8
#define SLOT_BYTES 65536

typedef struct {
    alignas(struct cmsghdr) char bytes[CMSG_SPACE(sizeof(int))];
} control_t;

struct torus_socket {
    int descriptor;
    struct ip_mreqn membership;
    struct sockaddr_in group;
    bool offloads; /* the kernel cuts a batch into datagrams */

    int count; /* of the messages that were read */
    int slot;
    size_t offset; /* of the oldest datagram, in its message */
    struct mmsghdr messages[SLOTS];
    struct iovec vectors[SLOTS];
    control_t controls[SLOTS];
    uint8_t slots[][SLOT_BYTES];
};

/* The place in the list of the first item that is the name, or that starts it. -1 if none. */
static int place_in(const char *list, const char *name, bool whole)
{
    for (int place = 0; NULL != list && '\0' != *list; ++place) {
        const size_t length = strcspn(list, ",");

        if (0 != length && 0 == strncmp(list, name, length) && (!whole || '\0' == name[length])) {
            return place;
        }
        list += length + (',' == list[length]);
    }
    return -1;
}

/* Lower is better, and -1 is unfit. */
static int preference(const struct ifaddrs *entry, const char *include, const char *exclude)
{
    const unsigned needed = IFF_UP | IFF_RUNNING | IFF_MULTICAST;

    if (NULL == entry->ifa_addr || AF_INET != entry->ifa_addr->sa_family
        || needed != (entry->ifa_flags & (needed | IFF_LOOPBACK))) {
        return -1;
    }
    if (NULL != include && '\0' != *include) {
        return place_in(include, entry->ifa_name, true);
    }
    return place_in(exclude, entry->ifa_name, false) < 0 ? 0 : -1;
}

static bool find_interface(const char *include, const char *exclude, struct ifreq *interface,
                           struct ip_mreqn *membership)
{
    struct ifaddrs *all = NULL;
    int best = -1;

    if (0 != getifaddrs(&all)) {
        return false;
    }
    for (const struct ifaddrs *entry = all; NULL != entry; entry = entry->ifa_next) {
        const int place = preference(entry, include, exclude);

        if (place >= 0 && (best < 0 || place < best)) {
            best = place;
            snprintf(interface->ifr_name, sizeof(interface->ifr_name), "%s", entry->ifa_name);
            membership->imr_address = ((const struct sockaddr_in *) entry->ifa_addr)->sin_addr;
        }
    }
    freeifaddrs(all);
    membership->imr_ifindex = best < 0 ? 0 : (int) if_nametoindex(interface->ifr_name);
    errno = ENODEV;
    return 0 != membership->imr_ifindex;
}

static bool set(const torus_socket_t *endpoint, int level, int option, int value)
{
    return 0 == setsockopt(endpoint->descriptor, level, option, &value, sizeof(value));
}

static bool configure(torus_socket_t *endpoint, struct ifreq *interface, torus_capacity_t *capacity)
{
    int buffer = 0;
    socklen_t length = sizeof(buffer);

    if (!set(endpoint, SOL_SOCKET, SO_REUSEADDR, 1)
        || !set(endpoint, SOL_SOCKET, SO_RCVBUF, WANTED_BUFFER)
        || !set(endpoint, SOL_SOCKET, SO_SNDBUF, WANTED_BUFFER)
        || !set(endpoint, IPPROTO_IP, IP_MULTICAST_TTL, 1)
        || !set(endpoint, IPPROTO_IP, IP_MULTICAST_LOOP, 0)
        || !set(endpoint, IPPROTO_IP, IP_MULTICAST_ALL, 0)
        || 0 != getsockopt(endpoint->descriptor, SOL_SOCKET, SO_RCVBUF, &buffer, &length)
        || 0 != ioctl(endpoint->descriptor, SIOCGIFMTU, interface)) {
        return false;
    }
    endpoint->offloads = set(endpoint, IPPROTO_UDP, UDP_SEGMENT, 0);
    set(endpoint, IPPROTO_UDP, UDP_GRO, 1);
    *capacity = (torus_capacity_t){(size_t) interface->ifr_mtu, (size_t) buffer};
    errno = EMSGSIZE;
    return capacity->mtu >= TORUS_MIN_MTU;
}

torus_socket_t *torus_socket_open(const char *include, const char *exclude,
                                  torus_capacity_t *capacity)
{
    torus_socket_t *endpoint = malloc(sizeof(*endpoint) + (size_t) SLOTS * SLOT_BYTES);
    struct ifreq interface = {0};

    if (NULL == endpoint) {
        return NULL;
    }
    memset(endpoint, 0, sizeof(*endpoint));
    endpoint->descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (endpoint->descriptor < 0
        || !find_interface(include, exclude, &interface, &endpoint->membership)
        || !configure(endpoint, &interface, capacity)) {
        const int cause = errno;

        torus_socket_close(endpoint);
        errno = cause;
        return NULL;
    }
    return endpoint;
}

static bool set_membership(const torus_socket_t *endpoint, int option)
{
    return 0
           == setsockopt(endpoint->descriptor, IPPROTO_IP, option, &endpoint->membership,
                         sizeof(endpoint->membership));
}

bool torus_socket_join(torus_socket_t *endpoint, uint64_t identity)
{
    struct sockaddr_in *group = &endpoint->group;

    group->sin_family = AF_INET;
    group->sin_addr.s_addr = htonl(FIRST_ADDRESS + (uint32_t) (identity % ADDRESSES));
    group->sin_port = htons((uint16_t) (FIRST_PORT + identity / ADDRESSES % PORTS));
    endpoint->membership.imr_multiaddr = group->sin_addr;
    /* Bound to the group's address, it hears no unicast. */
    return 0 == bind(endpoint->descriptor, (struct sockaddr *) group, sizeof(*group))
           && set_membership(endpoint, IP_MULTICAST_IF)
           && set_membership(endpoint, IP_ADD_MEMBERSHIP);
}

void torus_socket_close(torus_socket_t *endpoint)
{
    if (NULL != endpoint && endpoint->descriptor >= 0) {
        close(endpoint->descriptor);
    }
    free(endpoint);
}

static struct msghdr to_group(torus_socket_t *endpoint, struct iovec *parts, size_t count)
{
    return (struct msghdr){.msg_name = &endpoint->group,
                           .msg_namelen = sizeof(endpoint->group),
                           .msg_iov = parts,
                           .msg_iovlen = 2 * count};
}

static int send_as_one(torus_socket_t *endpoint, struct iovec *parts, uint32_t count)
{
    const uint16_t size = (uint16_t) (parts[0].iov_len + parts[1].iov_len);
    struct msghdr message = to_group(endpoint, parts, count);
    control_t control = {{0}};
    struct cmsghdr *header = (struct cmsghdr *) control.bytes;

    message.msg_control = control.bytes;
    message.msg_controllen = CMSG_SPACE(sizeof(size));
    header->cmsg_len = CMSG_LEN(sizeof(size));
    header->cmsg_level = IPPROTO_UDP;
    header->cmsg_type = UDP_SEGMENT;
    memcpy(CMSG_DATA(header), &size, sizeof(size));
    return sendmsg(endpoint->descriptor, &message, 0) < 0 ? -1 : (int) count;
}

static int send_each(torus_socket_t *endpoint, struct iovec *parts, uint32_t count)
{
    struct mmsghdr messages[TORUS_MAX_BATCH];

    for (size_t i = 0; i < count; ++i) {
        messages[i] = (struct mmsghdr){.msg_hdr = to_group(endpoint, &parts[2 * i], 1)};
    }
    return sendmmsg(endpoint->descriptor, messages, count, 0);
}

static uint32_t send_datagrams(void *context, struct iovec *parts, uint32_t count)
{
    torus_socket_t *endpoint = context;
    int sent = -1;

    if (endpoint->offloads && count > 1) {
        sent = send_as_one(endpoint, parts, count);
        /* This is how the kernel refuses on a card that cannot compute checksums. */
        endpoint->offloads = sent >= 0 || (EIO != errno && EINVAL != errno);
    }
    if (!endpoint->offloads || 1 == count) {
        sent = send_each(endpoint, parts, count);
    }
    if (sent < 0) {
        /* Any other error, such as a firewall's, is a loss like one on the wire. */
        return EAGAIN == errno || EINTR == errno ? 0 : count;
    }
    return (uint32_t) sent;
}

static bool refill(torus_socket_t *endpoint)
{
    for (int i = 0; i < SLOTS; ++i) {
        endpoint->vectors[i] = (struct iovec){endpoint->slots[i], SLOT_BYTES};
        endpoint->messages[i].msg_hdr = (struct msghdr){.msg_iov = &endpoint->vectors[i],
                                                        .msg_iovlen = 1,
                                                        .msg_control = endpoint->controls[i].bytes,
                                                        .msg_controllen = sizeof(control_t)};
    }
    endpoint->slot = 0;
    endpoint->count = recvmmsg(endpoint->descriptor, endpoint->messages, SLOTS, 0, NULL);
    return endpoint->count > 0;
}

static size_t oldest_length(const torus_socket_t *endpoint)
{
    const struct mmsghdr *message = &endpoint->messages[endpoint->slot];
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message->msg_hdr);
    const size_t left = message->msg_len - endpoint->offset;
    int size = 0;

    if (NULL != header && IPPROTO_UDP == header->cmsg_level && UDP_GRO == header->cmsg_type) {
        memcpy(&size, CMSG_DATA(header), sizeof(size));
    }
    return size > 0 ? TORUS_MIN((size_t) size, left) : left;
}

static bool peek(void *context, const uint8_t **bytes, size_t *length)
{
    torus_socket_t *endpoint = context;

    if (endpoint->slot >= endpoint->count && !refill(endpoint)) {
        return false;
    }
    *bytes = &endpoint->slots[endpoint->slot][endpoint->offset];
    *length = oldest_length(endpoint);
    return true;
}

static void pop(void *context)
{
    torus_socket_t *endpoint = context;

    endpoint->offset += oldest_length(endpoint);
    if (endpoint->offset == endpoint->messages[endpoint->slot].msg_len) {
        endpoint->offset = 0;
        ++endpoint->slot;
    }
}

const torus_medium_t torus_socket_medium = {.send = send_datagrams, .peek = peek, .pop = pop};
