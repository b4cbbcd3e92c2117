/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "model/connections.h"

#include "base/arithmetic.h"

#include <dirent.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>

/* The launcher's daemon is reached over loopback, which says nothing of the network. */
static bool is_loopback(int descriptor)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } peer = {0};
    socklen_t length = sizeof(peer);

    if (0 != getpeername(descriptor, &peer.any, &length)) {
        return true;
    }
    return AF_INET == peer.any.sa_family
               ? IN_LOOPBACKNET == ntohl(peer.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT
               : IN6_IS_ADDR_LOOPBACK(&peer.v6.sin6_addr);
}

static void add_connection(torus_connections_t *all, int descriptor)
{
    struct tcp_info info = {0};
    socklen_t length = sizeof(info);

    if (0 != getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &length)
        || 0 == info.tcpi_data_segs_out || UINT32_MAX == info.tcpi_min_rtt
        || is_loopback(descriptor)) {
        return;
    }
    const double round_trip = 1e-6 * info.tcpi_min_rtt;

    all->nearest = 0 == all->sent ? round_trip : TORUS_MIN(all->nearest, round_trip);
    all->farthest = TORUS_MAX(all->farthest, round_trip);
    all->sent += info.tcpi_data_segs_out;
    /*
     * TCP also resends when an acknowledgement is merely late. The receiver reports those, but its
     * report of the last one may still be on its way.
     */
    all->resent +=
        info.tcpi_total_retrans - TORUS_MIN(info.tcpi_dsack_dups + 1, info.tcpi_total_retrans);
}

torus_connections_t torus_connections_survey(void)
{
    torus_connections_t all = {0};
    DIR *files = opendir("/proc/self/fd");

    if (NULL == files) {
        return all;
    }
    for (const struct dirent *file; NULL != (file = readdir(files));) {
        if ('.' != file->d_name[0]) {
            add_connection(&all, (int) strtol(file->d_name, NULL, 10));
        }
    }
    closedir(files);
    return all;
}
