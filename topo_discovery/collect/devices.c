/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "collect/devices.h"

#include <stdlib.h>
#include <string.h>

torus_device_t *torus_device_at(const torus_devices_t *devices, int index)
{
    for (int32_t i = 0; 0 != index && i < devices->count; ++i) {
        if (index == devices->items[i].index) {
            return &devices->items[i];
        }
    }
    return NULL;
}

torus_device_t *torus_device_named(const torus_devices_t *devices, const char *name)
{
    for (int32_t i = 0; i < devices->count; ++i) {
        if (0 == strcmp(name, devices->items[i].name)) {
            return &devices->items[i];
        }
    }
    return NULL;
}

void torus_devices_clear(torus_devices_t *devices)
{
    for (int32_t i = 0; i < devices->count; ++i) {
        json_decref(devices->items[i].addresses);
        json_decref(devices->items[i].forwarding);
    }
    free(devices->items);
    *devices = (torus_devices_t){0};
}
