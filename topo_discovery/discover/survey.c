/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "discover/survey.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/ascii.h"

#define MAC_LENGTH 17

int32_t torus_survey_number(torus_names_t *names, const char *name)
{
    const int32_t number = torus_names_add(names, name, strlen(name));

    if (TORUS_NONE == number) {
        torus_out_of_memory();
    }
    return number;
}

int32_t torus_survey_lookup(const torus_names_t *names, const char *name)
{
    const int32_t number = NULL == name ? TORUS_NONE : torus_names_find(names, name, strlen(name));
    return TORUS_NONE == number ? TORUS_NONE : names->entries[number].value;
}

const char *torus_survey_text(torus_survey_t *survey, const char *text)
{
    if (NULL == text || '\0' == *text) {
        return NULL;
    }
    const int32_t number = torus_survey_number(&survey->texts, text);
    return survey->texts.entries[number].text;
}

bool torus_survey_is_mac(const char *id)
{
    if (NULL == id || MAC_LENGTH != strlen(id)) {
        return false;
    }
    for (int i = 0; i < MAC_LENGTH; ++i) {
        if (NULL == strchr(2 == i % 3 ? ":- " : "0123456789abcdefABCDEF", id[i])) {
            return false;
        }
    }
    return true;
}

const char *torus_survey_id(torus_survey_t *survey, const char *text)
{
    char mac[MAC_LENGTH + 1] = "";

    if (!torus_survey_is_mac(text)) {
        return torus_survey_text(survey, text);
    }
    for (int i = 0; i < MAC_LENGTH; ++i) {
        mac[i] = (char) (2 == i % 3 ? ':' : torus_lower(text[i]));
    }
    return torus_survey_text(survey, mac);
}

void torus_survey_note(torus_survey_t *survey, const char *format, ...)
{
    torus_error_t note;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(note.text, sizeof(note.text), format, arguments);
    va_end(arguments);
    /* A neighbour chooses its own name, which must not end a comment or drive a terminal. */
    torus_fail(&note, TORUS_OK, "%s", note.text);
    torus_survey_number(&survey->notes, note.text);
}

void torus_survey_clear(torus_survey_t *survey)
{
    for (int32_t i = 0; i < survey->device_count; ++i) {
        const torus_surveyed_device_t *device = &survey->devices[i];

        for (int32_t k = 0; k < device->port_count; ++k) {
            free(device->ports[k].addresses.items);
            free(device->ports[k].forwarding.items);
            free(device->ports[k].sightings);
        }
        free(device->ports);
    }
    free(survey->devices);
    torus_names_clear(&survey->texts);
    torus_names_clear(&survey->notes);
    *survey = (torus_survey_t){0};
}
