/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* SNMP credentials, in the syntax of net-snmp's snmp.conf. No error quotes the file. */

#ifndef TORUS_DISCOVER_CREDENTIALS_H
#define TORUS_DISCOVER_CREDENTIALS_H

#include <stdbool.h>

#include "base/status.h"

typedef enum {
    TORUS_SNMP_VERSION,
    TORUS_SNMP_COMMUNITY,
    TORUS_SNMP_USER,
    TORUS_SNMP_LEVEL,
    TORUS_SNMP_CONTEXT,
    TORUS_SNMP_AUTH_TYPE,
    TORUS_SNMP_PRIV_TYPE,
    TORUS_SNMP_PASSPHRASE,
    TORUS_SNMP_AUTH_PASSPHRASE,
    TORUS_SNMP_PRIV_PASSPHRASE,
    TORUS_SNMP_SETTINGS
} torus_snmp_setting_t;

typedef struct {
    const char *path;
    char *values[TORUS_SNMP_SETTINGS]; /* NULL if not given */
    int lines[TORUS_SNMP_SETTINGS];
    bool is_public; /* every user may read the file */
} torus_credentials_t;

/* The caller clears the credentials, also after an error. */
torus_status_t torus_credentials_read(const char *path, torus_credentials_t *credentials,
                                      torus_error_t *error);

/* "FILE:LINE: KEYWORD must be WHAT", or "FILE: KEYWORD is missing". */
torus_status_t torus_credentials_refuse(const torus_credentials_t *credentials,
                                        torus_snmp_setting_t setting, const char *what,
                                        torus_error_t *error);

void torus_credentials_clear(torus_credentials_t *credentials);

#endif
