/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "discover/subnet.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"

bool torus_subnet_parse(const char *text, torus_subnet_t *subnet)
{
    char address[INET6_ADDRSTRLEN] = "";
    const size_t length = strcspn(text, "/");
    char *end = NULL;

    if (length >= sizeof(address) || '/' != text[length] || !torus_is_digit(text[length + 1])) {
        return false;
    }
    memcpy(address, text, length);
    const long bits = strtol(text + length + 1, &end, 10);
    subnet->family = NULL == strchr(address, ':') ? AF_INET : AF_INET6;
    subnet->bits = (int) bits;
    return '\0' == *end && bits <= (AF_INET == subnet->family ? 32 : 128)
           && 1 == inet_pton(subnet->family, address, subnet->bytes);
}

bool torus_subnet_holds(const torus_subnet_t *subnet, const char *address)
{
    torus_subnet_t other = {0};
    bool holds = torus_subnet_parse(address, &other) && subnet->family == other.family;

    for (int bit = 0; holds && bit < subnet->bits; ++bit) {
        holds = 0 == ((subnet->bytes[bit / 8] ^ other.bytes[bit / 8]) & (0x80 >> bit % 8));
    }
    return holds;
}
