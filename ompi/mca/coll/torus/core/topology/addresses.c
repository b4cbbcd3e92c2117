/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topology/addresses.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/bounds.h"
#include "base/names.h"
#include "topology/hostlist.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

/* The length of what comes before ".NAME" at the end of the address, or 0. */
static size_t length_before(const char *address, const char *name, size_t name_length)
{
    const size_t length = strlen(address);

    if (0 == name_length || name_length >= length || '.' != address[length - name_length - 1]
        || 0 != strncasecmp(&address[length - name_length], name, name_length)) {
        return 0;
    }
    return length - name_length - 1;
}

static size_t switches_length(const torus_slurm_view_t *view)
{
    size_t length = length_before(view->address, view->node, strlen(view->node));

    if (0 == length) {
        length = length_before(view->address, view->host, strlen(view->host));
    }
    return 0 != length ? length
                       : length_before(view->address, view->host, strcspn(view->host, "."));
}

static size_t count_dots(const char *text, size_t length)
{
    size_t dots = 0;

    for (size_t i = 0; i < length; ++i) {
        dots += '.' == text[i];
    }
    return dots;
}

bool torus_address_read(const torus_slurm_view_t *view, char *address, size_t size)
{
    const size_t length = switches_length(view);

    address[0] = '\0';
    if (strspn(view->address, ".") >= length || strlen(view->address) >= size
        || NULL != strchr(view->address, '/')) {
        return true;
    }
    const bool is_clear = '\0' == view->pattern[0]
                          || count_dots(view->address, length + 1)
                                 == count_dots(view->pattern, strlen(view->pattern));

    snprintf(address, size, "%s", view->address);
    for (size_t i = is_clear ? 0 : length; i <= length; ++i) {
        if ('.' == address[i]) {
            address[i] = '/';
        }
    }
    return is_clear;
}

/* A host, or the switches that one field names. Members are linked in the order of their adding. */
typedef struct {
    const char *host;
    int32_t width; /* parallel switches */
    int32_t first_member;
    int32_t last_member;
    int32_t next;
} place_t;

/* Places are named by the address up to them. A leaf's name ends in "/", which no other's does. */
typedef struct {
    torus_names_t names;
    place_t *places;
} map_t;

/* Finds or adds a place. Returns TORUS_NONE if memory ran out. */
static int32_t reach(map_t *map, const char *name, size_t length, int32_t parent, place_t place)
{
    const int32_t count = map->names.count;
    const int32_t known =
        NULL == map->places ? TORUS_NONE : torus_names_find(&map->names, name, length);

    if (TORUS_NONE != known) {
        return known;
    }
    place_t *places = torus_array_extend(map->places, count, sizeof(*places));
    if (NULL == places) {
        return TORUS_NONE;
    }
    map->places = places;
    place.first_member = place.last_member = place.next = TORUS_NONE;
    places[count] = place;
    if (TORUS_NONE != parent) {
        const int32_t last = places[parent].last_member;

        *(TORUS_NONE == last ? &places[parent].first_member : &places[last].next) = count;
        places[parent].last_member = count;
    }
    return torus_names_add(&map->names, name, length);
}

static int32_t width_of(const char *field, size_t length)
{
    char list[TORUS_MAX_NAME + 1];
    torus_error_t error;
    int32_t count = 1;

    snprintf(list, sizeof(list), "%.*s", (int) length, field);
    if (TORUS_OK != torus_hostlist_count(list, &count, &error) || count > TORUS_MAX_CABLES) {
        return 1;
    }
    return count < 1 ? 1 : count;
}

static torus_status_t add_address(map_t *map, const char *host, const char *address)
{
    const char *node = strrchr(address, '/');
    int32_t place = TORUS_NONE;

    if (NULL == node || '\0' == node[1] || '\0' != host[strspn(host, HOST_CHARACTERS)]) {
        return TORUS_ERR_INPUT;
    }
    /* An empty field is a level that this branch lacks. */
    for (const char *field = address + strspn(address, "/"); field < node;) {
        const char *end = strchr(field, '/');
        const char *next = end + strspn(end, "/");
        const bool is_leaf = next > node;
        const place_t switches = {.width = is_leaf ? 1 : width_of(field, (size_t) (end - field))};

        place = reach(map, address, (size_t) (end - address) + is_leaf, place, switches);
        if (TORUS_NONE == place) {
            return TORUS_ERR_MEMORY;
        }
        field = next;
    }
    if (TORUS_NONE == place) {
        return TORUS_ERR_INPUT;
    }
    place = reach(map, address, strlen(address), place, (place_t){.host = host});
    if (TORUS_NONE == place) {
        return TORUS_ERR_MEMORY;
    }
    /* Two hosts with one address have both inherited it from the launcher's. */
    const char *owner = map->places[place].host;
    return NULL != owner && 0 == strcasecmp(owner, host) ? TORUS_OK : TORUS_ERR_INPUT;
}

static void write_switch(FILE *stream, const map_t *map, int32_t number, int32_t parallel)
{
    const int32_t first = map->places[number].first_member;

    fprintf(stream, "SwitchName=s%d-%d %s=", number, parallel,
            NULL == map->places[first].host ? "Switches" : "Nodes");
    for (int32_t i = first; TORUS_NONE != i; i = map->places[i].next) {
        if (NULL == map->places[i].host) {
            fprintf(stream, "s%d-[1-%d],", i, map->places[i].width);
        } else {
            fprintf(stream, "%s,", map->places[i].host);
        }
    }
    fputc('\n', stream);
}

/* Goes through the reader, which knows how to merge parallel switches and join several roots. */
static torus_status_t build_tree(const map_t *map, torus_tree_t **tree)
{
    char *text = NULL;
    size_t length = 0;
    torus_error_t error;
    FILE *stream = open_memstream(&text, &length);

    if (NULL == stream) {
        return TORUS_ERR_MEMORY;
    }
    for (int32_t number = 0; number < map->names.count; ++number) {
        for (int32_t parallel = 1; parallel <= map->places[number].width; ++parallel) {
            write_switch(stream, map, number, parallel);
        }
    }
    const torus_status_t status =
        0 == fclose(stream) ? torus_tree_parse(text, length, "", tree, &error) : TORUS_ERR_MEMORY;
    free(text);
    return status;
}

torus_status_t torus_tree_from_addresses(const char *const *hosts, const char *const *addresses,
                                         int32_t count, torus_tree_t **tree)
{
    map_t map = {0};
    torus_status_t status = TORUS_OK;

    *tree = NULL;
    for (int32_t i = 0; i < count && TORUS_OK == status; ++i) {
        status = add_address(&map, hosts[i], addresses[i]);
    }
    if (TORUS_OK == status) {
        status = NULL == map.places ? TORUS_ERR_INPUT : build_tree(&map, tree);
    }
    torus_names_clear(&map.names);
    free(map.places);
    return status;
}
