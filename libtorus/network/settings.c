/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "network/settings.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

const char *torus_open_mpi_sysconfdir(void)
{
    const char *moved = getenv("OPAL_SYSCONFDIR");
    return NULL == moved || '\0' == *moved ? TORUS_OMPI_SYSCONFDIR : moved;
}

/* The VALUE of "NAME = VALUE", trimmed in place, or NULL. */
static const char *value_in(char *line, const char *name)
{
    line += strspn(line, BLANKS);
    if (0 != strncmp(line, name, strlen(name))) {
        return NULL;
    }
    line += strlen(name);
    line += strspn(line, BLANKS);
    if ('=' != *line) {
        return NULL;
    }
    line += 1 + strspn(line + 1, BLANKS);
    for (size_t length = strlen(line); length > 0 && NULL != strchr(BLANKS, line[length - 1]);) {
        line[--length] = '\0';
    }
    return line;
}

/* Open MPI takes ~/ at the start of any string for the home folder. */
static void take_value(const char *text, char value[PATH_MAX])
{
    const char *home = 0 == strncmp(text, "~/", 2) ? getenv("HOME") : NULL;
    snprintf(value, PATH_MAX, "%s%s", NULL == home ? "" : home, text + (NULL != home));
}

/* The last line that sets it counts. */
static bool find_in(const char *folder, const char *file, const char *name, char value[PATH_MAX])
{
    char path[PATH_MAX];
    char *line = NULL;
    size_t room = 0;
    bool is_found = false;

    if (NULL == folder || snprintf(path, sizeof(path), "%s/%s", folder, file) >= PATH_MAX) {
        return false;
    }
    FILE *stream = fopen(path, "re");
    while (NULL != stream && getline(&line, &room, stream) > 0) {
        const char *text = value_in(line, name);

        if (NULL != text) {
            take_value(text, value);
            is_found = true;
        }
    }
    free(line);
    if (NULL != stream) {
        fclose(stream);
    }
    return is_found;
}

void torus_mca_setting(const char *name, char value[PATH_MAX])
{
    const char *sysconfdir = torus_open_mpi_sysconfdir();
    char variable[128];

    value[0] = '\0';
    snprintf(variable, sizeof(variable), "OMPI_MCA_%s", name);
    const char *given = getenv(variable);

    if (find_in(sysconfdir, "openmpi-mca-params-override.conf", name, value)) {
        return;
    }
    if (NULL != given) {
        take_value(given, value);
    } else if (!find_in(getenv("HOME"), ".openmpi/mca-params.conf", name, value)) {
        find_in(sysconfdir, "openmpi-mca-params.conf", name, value);
    }
}
