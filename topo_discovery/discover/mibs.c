/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "discover/mibs.h"

#include <arpa/inet.h>
#include <stdio.h>

#include "base/ascii.h"

#define MAC_BYTES 6

/* Values that the MIBs define. A chassis ID's address subtype follows its MAC one, as a port's
 * does. */
enum {
    CHASSIS_IS_MAC = 4,
    PORT_IS_MAC = 3,
    TYPE_LAG = 161,
    FDB_INVALID = 2,
    FDB_SELF = 4
};
enum {
    FAMILY_IPV4 = 1,
    FAMILY_IPV6 = 2
};
enum {
    CAN_BRIDGE = 0x20,
    CAN_WLAN = 0x10,
    CAN_ROUTE = 0x08,
    CAN_PHONE = 0x04,
    CAN_STATION = 0x01
};

typedef struct {
    torus_survey_t *survey;
    const torus_column_t *columns;
    torus_surveyed_device_t *device;
    torus_names_t ports; /* "ifIndex" or "lldp PORT", numbered as the device's ports are */
    bool has_stray_port; /* an LLDP port that is no known interface */
} reading_t;

static const torus_cell_t *cell_at(const reading_t *reading, int column, uint32_t index)
{
    return torus_column_find(&reading->columns[column], index);
}

static int64_t number_of(const torus_cell_t *cell)
{
    return NULL == cell ? 0 : cell->number;
}

static const char *text_of(const reading_t *reading, const torus_cell_t *cell)
{
    return NULL == cell ? NULL : torus_survey_text(reading->survey, (const char *) cell->bytes);
}

static const char *hex_of(const reading_t *reading, const unsigned char *bytes, size_t length)
{
    char *text = torus_allocate(length + 1, 3);

    for (size_t i = 0; i < length; ++i) {
        snprintf(text + 3 * i, 4, i + 1 < length ? "%02x:" : "%02x", bytes[i]);
    }
    const char *kept = torus_survey_text(reading->survey, text);
    free(text);
    return kept;
}

static const char *mac_of(const reading_t *reading, const torus_cell_t *cell)
{
    return NULL == cell || MAC_BYTES != cell->length ? NULL
                                                     : hex_of(reading, cell->bytes, MAC_BYTES);
}

static bool is_text(const torus_cell_t *cell)
{
    for (size_t i = 0; i < cell->length; ++i) {
        const bool is_final_zero = 0 == cell->bytes[i] && 0 < i && i + 1 == cell->length;

        if (torus_is_control((char) cell->bytes[i]) && !is_final_zero) {
            return false;
        }
    }
    return true;
}

/* A chassis or port ID, spelled as lldpd spells it for a record. */
static const char *id_of(const reading_t *reading, const torus_cell_t *cell,
                         const torus_cell_t *subtype, int mac_subtype)
{
    char address[INET6_ADDRSTRLEN];

    if (NULL == cell) {
        return NULL;
    }
    const bool is_ipv4 = 1 + sizeof(struct in_addr) == cell->length && FAMILY_IPV4 == *cell->bytes;
    const bool is_ipv6 = 1 + sizeof(struct in6_addr) == cell->length && FAMILY_IPV6 == *cell->bytes;
    if (mac_subtype + 1 == number_of(subtype) && (is_ipv4 || is_ipv6)) {
        return torus_survey_text(
            reading->survey,
            inet_ntop(is_ipv4 ? AF_INET : AF_INET6, cell->bytes + 1, address, sizeof(address)));
    }
    if ((mac_subtype == number_of(subtype) && MAC_BYTES == cell->length) || !is_text(cell)) {
        return hex_of(reading, cell->bytes, cell->length);
    }
    return torus_survey_id(reading->survey, (const char *) cell->bytes);
}

/* ifSpeed stops at 4.3 Gbit/s. */
static double speed_of(const reading_t *reading, uint32_t index)
{
    const int64_t high = number_of(cell_at(reading, MIB_IF_HIGH_SPEED, index));
    const int64_t low = number_of(cell_at(reading, MIB_IF_SPEED, index));
    const double speed = 0 != high ? 1e6 * (double) high : low < UINT32_MAX ? (double) low : 0;

    return TORUS_LOWEST_SPEED <= speed && speed <= TORUS_HIGHEST_SPEED ? speed : 0;
}

static torus_surveyed_port_t *add_port(reading_t *reading, const char *key, const char *name)
{
    torus_surveyed_device_t *device = reading->device;
    const int32_t number = torus_survey_number(&reading->ports, key);

    if (number == device->port_count) {
        reading->ports.entries[number].value = number;
        TORUS_APPEND(device->ports, device->port_count)->name =
            NULL == name ? torus_survey_text(reading->survey, key) : name;
    }
    return &device->ports[number];
}

static torus_surveyed_port_t *interface_at(const reading_t *reading, int64_t index)
{
    char key[32];

    snprintf(key, sizeof(key), "%lld", (long long) index);
    const int32_t number = torus_survey_lookup(&reading->ports, key);
    return TORUS_NONE == number ? NULL : &reading->device->ports[number];
}

static void add_interfaces(reading_t *reading, const torus_column_t *names)
{
    for (int32_t i = 0; i < names->count; ++i) {
        const uint32_t index = names->cells[i].index[0];
        char key[32];

        snprintf(key, sizeof(key), "%u", index);
        torus_surveyed_port_t *port = add_port(reading, key, text_of(reading, &names->cells[i]));
        port->mac = mac_of(reading, cell_at(reading, MIB_IF_PHYS_ADDRESS, index));
        port->speed = speed_of(reading, index);
    }
}

static bool is_lag(const reading_t *reading, int64_t index)
{
    return TYPE_LAG == number_of(cell_at(reading, MIB_IF_TYPE, (uint32_t) index));
}

/* A LAG whose members are known is its own bond. */
static void mark_interfaces(reading_t *reading)
{
    const torus_column_t *stack = &reading->columns[MIB_IF_STACK];
    const torus_column_t *bridged = &reading->columns[MIB_BRIDGE_PORT_IF_INDEX];

    for (int32_t i = 0; i < stack->count; ++i) {
        torus_surveyed_port_t *higher = interface_at(reading, stack->cells[i].index[0]);
        torus_surveyed_port_t *lower = interface_at(reading, stack->cells[i].index[1]);

        if (NULL != higher && NULL != lower && is_lag(reading, stack->cells[i].index[0])) {
            higher->bond = lower->bond = higher->name;
        }
    }
    for (int32_t i = 0; i < bridged->count; ++i) {
        torus_surveyed_port_t *port = interface_at(reading, bridged->cells[i].number);

        if (NULL != port) {
            port->is_bridged = true;
        }
    }
}

/* The one interface that has this value in the column, or NULL. */
static torus_surveyed_port_t *interface_with(const reading_t *reading, int column,
                                             const torus_cell_t *value)
{
    const torus_column_t *values = &reading->columns[column];
    const torus_cell_t *found = NULL;

    for (int32_t i = 0; NULL != value && 0 != value->length && i < values->count; ++i) {
        const torus_cell_t *cell = &values->cells[i];

        if (cell->length == value->length && 0 == memcmp(cell->bytes, value->bytes, cell->length)) {
            if (NULL != found) {
                return NULL;
            }
            found = cell;
        }
    }
    return NULL == found ? NULL : interface_at(reading, found->index[0]);
}

/* LLDP's port number should be a bridge port, or else an ifIndex, but is often neither. */
static torus_surveyed_port_t *local_port(reading_t *reading, uint32_t number)
{
    static const int clues[][2] = {{MIB_LOC_PORT, MIB_IF_NAME},
                                   {MIB_LOC_PORT, MIB_IF_DESCR},
                                   {MIB_LOC_PORT, MIB_IF_PHYS_ADDRESS},
                                   {MIB_LOC_PORT_DESC, MIB_IF_NAME},
                                   {MIB_LOC_PORT_DESC, MIB_IF_DESCR}};
    const torus_cell_t *bridge_port = cell_at(reading, MIB_BRIDGE_PORT_IF_INDEX, number);
    torus_surveyed_port_t *port = NULL;
    char key[32];

    for (size_t i = 0; NULL == port && i < sizeof(clues) / sizeof(*clues); ++i) {
        port = interface_with(reading, clues[i][1], cell_at(reading, clues[i][0], number));
    }
    if (NULL == port) {
        port = interface_at(reading, NULL == bridge_port ? number : bridge_port->number);
    }
    if (NULL != port) {
        return port;
    }
    reading->has_stray_port = true;
    snprintf(key, sizeof(key), "lldp %u", number);
    return add_port(reading, key,
                    id_of(reading, cell_at(reading, MIB_LOC_PORT, number),
                          cell_at(reading, MIB_LOC_PORT_SUBTYPE, number), PORT_IS_MAC));
}

/* A row of lldpRemTable. */
typedef struct {
    uint32_t port;
    const torus_cell_t *cells[MIB_COLUMNS];
} remote_t;

/*
 * The index is timeMark.port.number, but some agents omit the mark or the number. The mark is no
 * part of a row's identity: it may move between two walks, or show one row many times.
 */
static uint32_t remote_key(const torus_cell_t *cell, char *key, size_t size)
{
    const bool has_mark =
        cell->index_length > 2 || (2 == cell->index_length && 0 == cell->index[0]);
    const uint32_t *rest = &cell->index[has_mark ? 1 : 0];

    snprintf(key, size, "%u.%u", rest[0], rest[1]);
    return rest[0];
}

static unsigned roles_of(const torus_cell_t *cell)
{
    const unsigned bits = NULL == cell ? 0 : cell->bytes[0];

    return (NULL == cell || 0 == cell->length ? 0 : TORUS_ROLE_STATED)
           | (0 != (bits & CAN_BRIDGE) ? TORUS_ROLE_BRIDGE : 0)
           | (0 != (bits & CAN_ROUTE) ? TORUS_ROLE_ROUTER : 0)
           | (0 != (bits & CAN_STATION) ? TORUS_ROLE_STATION : 0)
           | (0 != (bits & (CAN_WLAN | CAN_PHONE)) ? TORUS_ROLE_APPLIANCE : 0);
}

static void add_sighting(reading_t *reading, const remote_t *remote)
{
    const torus_cell_t *const *cells = remote->cells;
    torus_surveyed_port_t *port = local_port(reading, remote->port);

    *TORUS_APPEND(port->sightings, port->sighting_count) = (torus_sighting_t){
        .chassis =
            id_of(reading, cells[MIB_REM_CHASSIS], cells[MIB_REM_CHASSIS_SUBTYPE], CHASSIS_IS_MAC),
        .name = text_of(reading, cells[MIB_REM_SYS_NAME]),
        .port_id = id_of(reading, cells[MIB_REM_PORT], cells[MIB_REM_PORT_SUBTYPE], PORT_IS_MAC),
        .port_description = text_of(reading, cells[MIB_REM_PORT_DESC]),
        .roles = roles_of(cells[MIB_REM_CAPABILITIES])};
}

static void add_sightings(reading_t *reading)
{
    torus_names_t keys = {0};
    remote_t *remotes = NULL;
    int32_t count = 0;

    for (int column = MIB_REM_CHASSIS_SUBTYPE; column <= MIB_REM_CAPABILITIES; ++column) {
        for (int32_t i = 0; i < reading->columns[column].count; ++i) {
            const torus_cell_t *cell = &reading->columns[column].cells[i];
            char key[32];
            const uint32_t port = remote_key(cell, key, sizeof(key));
            const int32_t number = torus_survey_number(&keys, key);
            const bool is_new = 0 == count || number == count;
            remote_t *remote = is_new ? TORUS_APPEND(remotes, count) : &remotes[number];

            remote->port = port;
            remote->cells[column] = cell;
        }
    }
    for (int32_t i = 0; i < count; ++i) {
        add_sighting(reading, &remotes[i]);
    }
    free(remotes);
    torus_names_clear(&keys);
}

/* Both tables' indexes end in the MAC address. */
static const char *mac_in_index(const reading_t *reading, const torus_cell_t *cell)
{
    unsigned char bytes[MAC_BYTES];

    if (cell->index_length < MAC_BYTES) {
        return NULL;
    }
    for (int i = 0; i < MAC_BYTES; ++i) {
        bytes[i] = (unsigned char) cell->index[cell->index_length - MAC_BYTES + i];
    }
    return hex_of(reading, bytes, MAC_BYTES);
}

static int compare_cells(const void *left, const void *right)
{
    const torus_cell_t *a = left;
    const torus_cell_t *b = right;

    for (int i = 0; i < TORUS_LONGEST_INDEX; ++i) {
        if (a->index[i] != b->index[i]) {
            return a->index[i] < b->index[i] ? -1 : 1;
        }
    }
    return 0;
}

static bool is_learnt(const torus_column_t *states, const torus_cell_t *cell)
{
    const int64_t state = 0 == states->count
                              ? 0
                              : number_of(bsearch(cell, states->cells, (size_t) states->count,
                                                  sizeof(*cell), compare_cells));
    return FDB_INVALID != state && FDB_SELF != state;
}

/* A LAG with unknown members may be a trunk, so it shows nothing. */
static void add_forwarding(reading_t *reading, int ports_column, int states_column)
{
    const torus_column_t *ports = &reading->columns[ports_column];

    for (int32_t i = 0; i < ports->count; ++i) {
        const torus_cell_t *cell = &ports->cells[i];
        const int64_t index =
            number_of(cell_at(reading, MIB_BRIDGE_PORT_IF_INDEX, (uint32_t) cell->number));
        torus_surveyed_port_t *port = interface_at(reading, index);
        const char *mac = mac_in_index(reading, cell);

        if (NULL != port && NULL != mac && is_learnt(&reading->columns[states_column], cell)
            && (NULL != port->bond || !is_lag(reading, index))) {
            *TORUS_APPEND(port->forwarding.items, port->forwarding.count) = mac;
        }
    }
}

static void name_device(reading_t *reading, const char *address)
{
    torus_surveyed_device_t *device = reading->device;

    device->is_switch = true;
    device->name = text_of(reading, cell_at(reading, MIB_LOC_SYS_NAME, 0));
    if (NULL == device->name) {
        device->name = text_of(reading, cell_at(reading, MIB_SYS_NAME, 0));
    }
    device->chassis = id_of(reading, cell_at(reading, MIB_LOC_CHASSIS, 0),
                            cell_at(reading, MIB_LOC_CHASSIS_SUBTYPE, 0), CHASSIS_IS_MAC);
    if (NULL == device->chassis) {
        device->chassis = mac_of(reading, cell_at(reading, MIB_BRIDGE_ADDRESS, 0));
    }
    if (NULL == device->chassis && NULL == device->name) {
        device->name = torus_survey_text(reading->survey, address);
    }
}

static void add_device(reading_t *reading, const char *address, bool is_whole)
{
    torus_survey_t *survey = reading->survey;

    reading->device = TORUS_APPEND(survey->devices, survey->device_count);
    name_device(reading, address);
    add_interfaces(reading, &reading->columns[MIB_IF_NAME]);
    add_interfaces(reading, &reading->columns[MIB_IF_DESCR]);
    mark_interfaces(reading);
    add_sightings(reading);
    if (0 == reading->columns[MIB_REM_CHASSIS].count) {
        torus_survey_note(survey, "switch %s shows no LLDP neighbours", address);
    }
    if (reading->has_stray_port) {
        torus_survey_note(survey,
                          "switch %s has LLDP ports that match no interface: their speeds and its "
                          "forwarding table are not used",
                          address);
    } else if (is_whole) {
        add_forwarding(reading, MIB_Q_FDB_PORT, MIB_Q_FDB_STATUS);
        add_forwarding(reading, MIB_FDB_PORT, MIB_FDB_STATUS);
    }
}

void torus_survey_add_switch(torus_survey_t *survey, const char *address,
                             const torus_column_t *columns, bool is_whole)
{
    reading_t reading = {.survey = survey, .columns = columns};

    add_device(&reading, address, is_whole);
    torus_names_clear(&reading.ports);
}
