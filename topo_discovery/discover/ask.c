/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "discover/ask.h"

#ifdef HAVE_NETSNMP

#include <stdio.h>

#include "discover/mibs.h"

#define MAX_PORTS 16384

static const char *const oids[MIB_COLUMNS] = {
    [MIB_SYS_NAME] = "1.3.6.1.2.1.1.5",
    [MIB_IF_DESCR] = "1.3.6.1.2.1.2.2.1.2",
    [MIB_IF_TYPE] = "1.3.6.1.2.1.2.2.1.3",
    [MIB_IF_SPEED] = "1.3.6.1.2.1.2.2.1.5",
    [MIB_IF_PHYS_ADDRESS] = "1.3.6.1.2.1.2.2.1.6",
    [MIB_IF_NAME] = "1.3.6.1.2.1.31.1.1.1.1",
    [MIB_IF_HIGH_SPEED] = "1.3.6.1.2.1.31.1.1.1.15",
    [MIB_LOC_CHASSIS_SUBTYPE] = "1.0.8802.1.1.2.1.3.1",
    [MIB_LOC_CHASSIS] = "1.0.8802.1.1.2.1.3.2",
    [MIB_LOC_SYS_NAME] = "1.0.8802.1.1.2.1.3.3",
    [MIB_LOC_PORT_SUBTYPE] = "1.0.8802.1.1.2.1.3.7.1.2",
    [MIB_LOC_PORT] = "1.0.8802.1.1.2.1.3.7.1.3",
    [MIB_LOC_PORT_DESC] = "1.0.8802.1.1.2.1.3.7.1.4",
    [MIB_REM_CHASSIS_SUBTYPE] = "1.0.8802.1.1.2.1.4.1.1.4",
    [MIB_REM_CHASSIS] = "1.0.8802.1.1.2.1.4.1.1.5",
    [MIB_REM_PORT_SUBTYPE] = "1.0.8802.1.1.2.1.4.1.1.6",
    [MIB_REM_PORT] = "1.0.8802.1.1.2.1.4.1.1.7",
    [MIB_REM_PORT_DESC] = "1.0.8802.1.1.2.1.4.1.1.8",
    [MIB_REM_SYS_NAME] = "1.0.8802.1.1.2.1.4.1.1.9",
    [MIB_REM_CAPABILITIES] = "1.0.8802.1.1.2.1.4.1.1.12",
    [MIB_BRIDGE_ADDRESS] = "1.3.6.1.2.1.17.1.1",
    [MIB_BRIDGE_PORT_IF_INDEX] = "1.3.6.1.2.1.17.1.4.1.2",
    [MIB_IF_STACK] = "1.3.6.1.2.1.31.1.2.1.3",
    [MIB_Q_FDB_PORT] = "1.3.6.1.2.1.17.7.1.2.2.1.2",
    [MIB_Q_FDB_STATUS] = "1.3.6.1.2.1.17.7.1.2.2.1.3",
    [MIB_FDB_PORT] = "1.3.6.1.2.1.17.4.3.1.2",
    [MIB_FDB_STATUS] = "1.3.6.1.2.1.17.4.3.1.3",
};

/* Returns the first column that could not be read, or MIB_COLUMNS. */
static int read_columns(torus_column_t *columns, torus_agent_t *agent, torus_error_t *error)
{
    for (int i = 0; i < MIB_COLUMNS; ++i) {
        if (MIB_FDB_PORT == i && 0 != columns[MIB_Q_FDB_PORT].count) {
            break;
        }
        if (TORUS_OK != torus_agent_walk(agent, oids[i], &columns[i], error)) {
            return i;
        }
        if (i < MIB_BRIDGE_ADDRESS && columns[i].count > MAX_PORTS) {
            torus_fail(error, TORUS_ERR_INPUT, "more than %d ports or neighbours", MAX_PORTS);
            return i;
        }
    }
    return MIB_COLUMNS;
}

static void ask(torus_survey_t *survey, torus_agent_t *agent, const char *address)
{
    torus_column_t columns[MIB_COLUMNS] = {0};
    torus_error_t error = {{0}};
    const int count = TORUS_OK == torus_agent_connect(agent, address, &error)
                          ? read_columns(columns, agent, &error)
                          : 0;

    if (count < MIB_BRIDGE_ADDRESS) {
        torus_survey_note(survey, "switch %s could not be read: %s", address, error.text);
    } else {
        torus_survey_add_switch(survey, address, columns, MIB_COLUMNS == count);
    }
    if (MIB_BRIDGE_ADDRESS <= count && count < MIB_COLUMNS) {
        torus_survey_note(survey, "the forwarding table of switch %s could not be read: %s",
                          address, error.text);
    }
    for (int i = 0; i < MIB_COLUMNS; ++i) {
        torus_column_clear(&columns[i]);
    }
}

torus_status_t torus_survey_ask(torus_survey_t *survey, const torus_texts_t *addresses,
                                const char *credentials_path, double timeout, torus_error_t *error)
{
    torus_credentials_t credentials;
    torus_agent_t *agent = NULL;
    torus_status_t status = torus_credentials_read(credentials_path, &credentials, error);

    if (TORUS_OK == status) {
        status = torus_agent_create(&credentials, timeout, &agent, error);
    }
    if (TORUS_OK == status && credentials.is_public) {
        fputs("torus-topo: warning: every user can read the credentials file\n", stderr);
    }
    for (int32_t i = 0; TORUS_OK == status && i < addresses->count; ++i) {
        ask(survey, agent, addresses->items[i]);
    }
    torus_agent_free(agent);
    torus_credentials_clear(&credentials);
    return status;
}

#else

torus_status_t torus_survey_ask(torus_survey_t *survey, const torus_texts_t *addresses,
                                const char *credentials_path, double timeout, torus_error_t *error)
{
    (void) survey;
    (void) addresses;
    (void) credentials_path;
    (void) timeout;
    return torus_fail(error, TORUS_ERR_INPUT,
                      "this build has no SNMP: install the package libsnmp-dev, then build again");
}

#endif
