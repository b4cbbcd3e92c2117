/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A port takes its facts from the stack of devices above it:
 *
 *     bond0.100  10.0.0.1/24       docker0     has no port beneath it,
 *         |                         /    \     and so is passed over
 *       bond0                    veth1  tap0
 *       /   \
 *    eth0   eth1    the ports
 */

#include "collect/ports.h"

#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "collect/values.h"
#include "common/memory.h"

#define MAX_STACK_DEPTH 16 /* twice what the kernel allows */

typedef struct {
    const torus_devices_t *devices;
    const torus_lldp_t *lldp;
    const torus_choice_t *choice;
    bool has_hardware;
} machine_t;

/* Whether a device is the port itself, or sends through it. */
static bool rests_on(const torus_devices_t *devices, const torus_device_t *device,
                     const torus_device_t *port, int depth)
{
    if (NULL == device || NULL == port || depth > MAX_STACK_DEPTH) {
        return false;
    }
    if (device == port) {
        return true;
    }
    if (0 != device->lower) {
        return rests_on(devices, torus_device_at(devices, device->lower), port, depth + 1);
    }
    const bool has_members =
        TORUS_DEVICE_BOND == device->kind || TORUS_DEVICE_BRIDGE == device->kind;
    for (int32_t i = 0; has_members && i < devices->count; ++i) {
        const torus_device_t *member = &devices->items[i];
        if (device->index == member->master && rests_on(devices, member, port, depth + 1)) {
            return true;
        }
    }
    return false;
}

static bool is_above(const machine_t *machine, const torus_device_t *device,
                     const torus_device_t *port)
{
    return rests_on(machine->devices, device, port, 0);
}

/* Leaves out a bridge's addresses, which say nothing about any one of its members. */
static bool has_own_address(const machine_t *machine, const torus_device_t *port)
{
    for (int32_t i = 0; i < machine->devices->count; ++i) {
        const torus_device_t *device = &machine->devices->items[i];
        if (NULL != device->addresses && (device == port || device->lower == port->index)) {
            return true;
        }
    }
    return false;
}

static bool belongs_to(const machine_t *machine, const torus_device_t *device,
                       torus_device_kind_t kind)
{
    const torus_device_t *master = torus_device_at(machine->devices, device->master);
    return NULL != master && kind == master->kind;
}

/* A virtual cable leads to a container, unless this machine is itself one. */
static bool is_port(const machine_t *machine, const torus_device_t *device)
{
    if (TORUS_DEVICE_PHYSICAL == device->kind || belongs_to(machine, device, TORUS_DEVICE_BOND)) {
        return true;
    }
    if (TORUS_DEVICE_PATCH != device->kind || machine->has_hardware) {
        return false;
    }
    if (machine->choice->is_switch
        && (belongs_to(machine, device, TORUS_DEVICE_BRIDGE)
            || NULL != json_object_get(machine->lldp->heard, device->name))) {
        return true;
    }
    return torus_lldp_hears_switch(machine->lldp, device->name) || has_own_address(machine, device);
}

static int count_ports_beneath(const machine_t *machine, const torus_device_t *device)
{
    int count = 0;
    for (int32_t i = 0; i < machine->devices->count; ++i) {
        const torus_device_t *port = &machine->devices->items[i];
        count += is_port(machine, port) && is_above(machine, device, port);
    }
    return count;
}

static bool is_chosen(const machine_t *machine, const torus_device_t *device)
{
    const bool device_is_port = is_port(machine, device);
    for (int i = 0; i < machine->choice->name_count; ++i) {
        const torus_device_t *named =
            torus_device_named(machine->devices, machine->choice->names[i]);
        if (device_is_port ? is_above(machine, named, device)
                           : named == device && 0 == count_ports_beneath(machine, device)) {
            return true;
        }
    }
    return device_is_port && 0 == machine->choice->name_count;
}

static void copy_facts(json_t *entry, const torus_device_t *device, const torus_device_t *port)
{
    if (TORUS_DEVICE_BOND == device->kind) {
        torus_value_set_text(entry, "bond", device->name);
        torus_value_set_text(entry, "bond_mode", device->bond_mode);
        if (0 != strcmp(device->mac.text, port->mac.text)) {
            torus_value_set_text(entry, "bond_mac", device->mac.text);
        }
    }
    if (TORUS_DEVICE_BRIDGE == device->kind && NULL == json_object_get(entry, "bridge")) {
        torus_value_set_text(entry, "bridge", device->name);
    }
    if (0 != device->vlan) {
        torus_value_add_once(entry, "vlans", json_integer(device->vlan));
    }
    json_t *set = device->addresses;
    for (void *at = json_object_iter(set); NULL != at; at = json_object_iter_next(set, at)) {
        torus_value_add_once(entry, "addresses", json_string(json_object_iter_key(at)));
    }
}

/* lldpd may listen on a VLAN or a bond, which tells of a cable only if it has just the one. */
static json_t *find_neighbours(const machine_t *machine, const torus_device_t *port)
{
    json_t *neighbours = json_object_get(machine->lldp->heard, port->name);
    for (int32_t i = 0; NULL == neighbours && i < machine->devices->count; ++i) {
        const torus_device_t *device = &machine->devices->items[i];
        json_t *heard = json_object_get(machine->lldp->heard, device->name);
        if (NULL != heard && TORUS_DEVICE_BRIDGE != device->kind && is_above(machine, device, port)
            && 1 == count_ports_beneath(machine, device)) {
            neighbours = heard;
        }
    }
    return neighbours;
}

static void set_forwarding(json_t *entry, json_t *set)
{
    json_t *list = torus_need(json_array());
    for (void *at = json_object_iter(set); NULL != at; at = json_object_iter_next(set, at)) {
        if (0 != json_array_append_new(list, json_string(json_object_iter_key(at)))) {
            torus_out_of_memory();
        }
    }
    torus_value_set(entry, "forwarding", list);
}

static json_t *add_entry(json_t *ports, const char *name)
{
    json_t *entry = json_object();
    if (0 != json_array_append_new(ports, entry)) {
        torus_out_of_memory();
    }
    torus_value_set_text(entry, "name", name);
    return entry;
}

static void describe(const machine_t *machine, const torus_device_t *port, json_t *entry)
{
    torus_value_set_text(entry, "mac", port->mac.text);
    torus_value_set(entry, "mtu", json_integer(port->mtu));
    if (0 != port->speed) {
        torus_value_set(entry, "speed", json_integer(port->speed));
    }
    json_t *forwarding = torus_need(json_object());
    for (int32_t i = 0; i < machine->devices->count; ++i) {
        const torus_device_t *device = &machine->devices->items[i];
        if (is_above(machine, device, port)) {
            copy_facts(entry, device, port);
            if (NULL != device->forwarding
                && 0 != json_object_update(forwarding, device->forwarding)) {
                torus_out_of_memory();
            }
        }
    }
    /* lldpd remembers a neighbour for minutes after its cable is pulled. */
    json_t *neighbours = port->has_carrier ? find_neighbours(machine, port) : NULL;
    if (NULL != neighbours) {
        torus_value_set(entry, "neighbours", json_incref(neighbours));
    }
    if (0 != json_object_size(forwarding)) {
        set_forwarding(entry, forwarding);
    }
    json_decref(forwarding);
}

torus_status_t torus_ports_local(const torus_devices_t *devices, const torus_lldp_t *lldp,
                                 const torus_choice_t *choice, json_t *ports, torus_error_t *error)
{
    for (int i = 0; i < choice->name_count; ++i) {
        if (NULL == torus_device_named(devices, choice->names[i])) {
            return torus_fail(error, TORUS_ERR_INPUT, "this machine has no interface \"%.80s\"",
                              choice->names[i]);
        }
    }
    machine_t machine = {devices, lldp, choice, false};
    for (int32_t i = 0; i < devices->count; ++i) {
        machine.has_hardware |=
            TORUS_DEVICE_PHYSICAL == devices->items[i].kind && devices->items[i].has_carrier;
    }
    for (int32_t i = 0; i < devices->count; ++i) {
        const torus_device_t *device = &devices->items[i];
        if (is_chosen(&machine, device)) {
            describe(&machine, device, add_entry(ports, device->name));
        }
    }
    if (0 == json_array_size(ports)) {
        return torus_fail(error, TORUS_ERR_INPUT,
                          "this machine has no Ethernet port; name one with --interface");
    }
    return TORUS_OK;
}

/* The names that container engines and hypervisors give to their devices. */
static bool sounds_virtual(const char *name)
{
    static const char *const prefixes[] = {"veth",   "vnet",   "tap",  "macvtap", "virbr",
                                           "docker", "podman", "cali", "cni",     "flannel",
                                           "lxc",    "vif",    "fwpr", "fwln"};
    for (size_t i = 0; i < sizeof(prefixes) / sizeof(prefixes[0]); ++i) {
        if (torus_starts_with(name, prefixes[i])) {
            return true;
        }
    }
    return false;
}

static bool is_named(const torus_choice_t *choice, const char *name)
{
    for (int i = 0; i < choice->name_count; ++i) {
        if (0 == strcmp(name, choice->names[i])) {
            return true;
        }
    }
    return false;
}

torus_status_t torus_ports_remote(const torus_lldp_t *lldp, const torus_choice_t *choice,
                                  json_t *ports, torus_error_t *error)
{
    json_t *heard = lldp->heard;
    for (int i = 0; i < choice->name_count; ++i) {
        if (NULL == json_object_get(heard, choice->names[i])) {
            return torus_fail(error, TORUS_ERR_INPUT, "the input has no neighbour on \"%.80s\"",
                              choice->names[i]);
        }
    }
    for (void *at = json_object_iter(heard); NULL != at; at = json_object_iter_next(heard, at)) {
        const char *name = json_object_iter_key(at);
        if (0 != choice->name_count ? is_named(choice, name) : !sounds_virtual(name)) {
            torus_value_set(add_entry(ports, name), "neighbours",
                            json_incref(json_object_iter_value(at)));
        }
    }
    return TORUS_OK;
}
