/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "model/losses.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LINE_LENGTH 1024
#define PROTOCOL "Tcp: "

/* The value in the column of this name. */
static uint64_t column(char *names, char *values, const char *wanted)
{
    char *next_name = NULL;
    char *next_value = NULL;
    const char *name = strtok_r(names, " \n", &next_name);
    const char *value = strtok_r(values, " \n", &next_value);

    while (NULL != name && NULL != value && 0 != strcmp(wanted, name)) {
        name = strtok_r(NULL, " \n", &next_name);
        value = strtok_r(NULL, " \n", &next_value);
    }
    return NULL == name || NULL == value ? 0 : strtoull(value, NULL, 10);
}

/* Each protocol has a line of names, and then one of values. */
uint64_t torus_tcp_resent(const char *path)
{
    FILE *file = fopen(path, "re");
    char names[LINE_LENGTH];
    char values[LINE_LENGTH];
    uint64_t resent = 0;

    if (NULL == file) {
        return 0;
    }
    while (NULL != fgets(names, sizeof(names), file)) {
        if (0 == strncmp(names, PROTOCOL, strlen(PROTOCOL))
            && NULL != fgets(values, sizeof(values), file)) {
            resent = column(names, values, "RetransSegs");
            break;
        }
    }
    fclose(file);
    return resent;
}
