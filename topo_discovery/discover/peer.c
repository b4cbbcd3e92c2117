/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A switch's address, checked so that it can name no other kind of socket. */

#include <arpa/inet.h>

#include "base/ascii.h"
#include "discover/agent.h"

#define SNMP_PORT_NUMBER 161
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._-" TORUS_DIGITS

/* Of "" or ":PORT"; 0 for anything else. */
static long port_of(const char *text)
{
    char *end = NULL;

    if (':' != *text || !torus_is_digit(text[1])) {
        return '\0' == *text ? SNMP_PORT_NUMBER : 0;
    }
    const long port = strtol(text + 1, &end, 10);
    return '\0' == *end && port <= UINT16_MAX ? port : 0;
}

static bool is_ipv6(const char *text, size_t length)
{
    char *copy = torus_need(strndup(text, length));
    struct in6_addr address;
    const bool is_valid = 1 == inet_pton(AF_INET6, copy, &address);

    free(copy);
    return is_valid;
}

/* net-snmp would take an empty or all-digit address for a port of the local machine. */
char *torus_agent_peer(const char *address)
{
    const int bracket = (int) strcspn(address, "]");
    const int length = (int) strspn(address, NAME_CHARACTERS);

    if (is_ipv6(address, strlen(address))) {
        return torus_format("udp6:[%s]:%d", address, SNMP_PORT_NUMBER);
    }
    if ('[' == *address && ']' == address[bracket] && is_ipv6(address + 1, (size_t) bracket - 1)
        && 0 != port_of(address + bracket + 1)) {
        return torus_format("udp6:%.*s]:%ld", bracket, address, port_of(address + bracket + 1));
    }
    if (length > (int) strspn(address, TORUS_DIGITS) && 0 != port_of(address + length)) {
        return torus_format("udp:%.*s:%ld", length, address, port_of(address + length));
    }
    return NULL;
}
