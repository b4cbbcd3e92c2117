/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "collect/values.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "common/memory.h"

void torus_value_set(json_t *object, const char *key, json_t *value)
{
    if (0 != json_object_set_new_nocheck(object, key, value)) {
        torus_out_of_memory();
    }
}

void torus_value_add_once(json_t *object, const char *key, json_t *value)
{
    if (NULL == json_object_get(object, key)) {
        torus_value_set(object, key, json_array());
    }
    json_t *list = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(list); ++i) {
        if (json_equal(json_array_get(list, i), value)) {
            json_decref(value);
            return;
        }
    }
    if (0 != json_array_append_new(list, value)) {
        torus_out_of_memory();
    }
}

json_t *torus_value_text(const char *text)
{
    json_t *value = json_string(text);
    if (NULL != value) {
        return value;
    }
    char *ascii = torus_need(strdup(text));
    for (char *at = ascii; '\0' != *at; ++at) {
        if ((unsigned char) *at >= 0x80) {
            *at = '?';
        }
    }
    value = torus_need(json_string(ascii));
    free(ascii);
    return value;
}

void torus_value_set_text(json_t *object, const char *key, const char *text)
{
    if (NULL != text && '\0' != *text) {
        torus_value_set(object, key, torus_value_text(text));
    }
}

static bool respell_mac(const char *text, char *mac)
{
    if (NULL == text || strlen(text) != strlen(mac)) {
        return false;
    }
    for (size_t i = 0; '\0' != text[i]; ++i) {
        const bool is_separator = 2 == i % 3;
        if (NULL == strchr(is_separator ? ":-" : "0123456789abcdef", torus_lower(text[i]))) {
            return false;
        }
        mac[i] = (char) (is_separator ? ':' : torus_lower(text[i]));
    }
    return true;
}

void torus_value_set_id(json_t *object, const char *key, const char *text)
{
    char mac[] = "00:00:00:00:00:00";
    torus_value_set_text(object, key, respell_mac(text, mac) ? mac : text);
}
