/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Asks switches over SNMP, and adds their answers to a survey. */

#ifndef TORUS_DISCOVER_ASK_H
#define TORUS_DISCOVER_ASK_H

#include "discover/survey.h"

/*
 * Adds what these switches say over SNMP. One that fails gets a note; only bad credentials and a
 * build without net-snmp are errors.
 */
torus_status_t torus_survey_ask(torus_survey_t *survey, const torus_texts_t *addresses,
                                const char *credentials_path, double timeout, torus_error_t *error);

#endif
