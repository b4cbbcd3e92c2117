/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Whether a group of processes has one view of the cluster. All of them find the same. */

#ifndef MCA_COLL_TORUS_SURVEY_H
#define MCA_COLL_TORUS_SURVEY_H

#include "coll_torus_records.h"
#include "tuning/rules.h"

#define TORUS_DISAGREEMENT "its hosts disagree, or cannot read their topology"

/* The records of a group, by rank, and the tree that their Slurm addresses make, if they all do. */
typedef struct {
    ompi_group_t *group;
    int size;
    const torus_record_t **records;
    torus_tree_t *addressed;
    bool agrees; /* all records are accepted, and none differs from another */
} torus_survey_t;

/* Returns false if a record could not be had. Otherwise, end the survey. */
bool torus_survey_begin(torus_survey_t *survey, ompi_group_t *group);

void torus_survey_end(torus_survey_t *survey);

/* Whether the process has the plug-in, and could read the file if that is needed. */
bool torus_survey_accepts(const torus_survey_t *survey, const torus_record_t *record);

/* The first field in which two accepted records differ where it matters, or TORUS_FIELD_COUNT. */
torus_field_t torus_survey_difference(const torus_survey_t *survey, const torus_record_t *a,
                                      const torus_record_t *b);

/* Places processes that agree. The caller frees *placement. */
torus_status_t torus_survey_place(const torus_survey_t *survey, torus_placement_t **placement);

/* A rank whose rules cannot be used, or else differ from rank 0's; or TORUS_NONE. */
int torus_survey_odd_rules(const torus_survey_t *survey);

/* The rules that all of them have, or NULL. */
const torus_rules_t *torus_survey_rules(const torus_survey_t *survey);

/* Whether a process was given rules that cannot be used. */
bool torus_survey_rejects_rules(const torus_survey_t *survey, const torus_record_t *record);

/* Where their topology came from, for the user. */
const char *torus_survey_source(const torus_survey_t *survey);

#endif
