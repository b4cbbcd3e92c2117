/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Building JSON from text that other machines chose. Running out of memory ends the program. */

#ifndef TORUS_COLLECT_VALUES_H
#define TORUS_COLLECT_VALUES_H

#include <jansson.h>

/* These two take over the caller's reference to the value. */
void torus_value_set(json_t *object, const char *key, json_t *value);
void torus_value_add_once(json_t *object, const char *key, json_t *value);

/* A string, with "?" for each byte that is not ASCII if the text is not UTF-8. */
json_t *torus_value_text(const char *text);

/* Sets nothing if the text is NULL or empty. */
void torus_value_set_text(json_t *object, const char *key, const char *text);

/* The same, but a MAC address comes out in lower case with colons. */
void torus_value_set_id(json_t *object, const char *key, const char *text);

#endif
