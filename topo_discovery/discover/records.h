/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reads the records that torus-topo collect writes into a survey. */

#ifndef TORUS_DISCOVER_RECORDS_H
#define TORUS_DISCOVER_RECORDS_H

#include "discover/survey.h"

/* Adds the records of a file, or of stdin for "-". Errors read "FILE:LINE: cause". */
torus_status_t torus_survey_read(torus_survey_t *survey, const char *path, torus_error_t *error);

#endif
