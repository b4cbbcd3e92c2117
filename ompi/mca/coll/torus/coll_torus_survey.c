/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_survey.h"

#include "coll_torus_site.h"
#include "topology/addresses.h"

/* One field of every record, in an array that the caller frees. NULL if memory ran out. */
static const char **column(const torus_survey_t *survey, torus_field_t field)
{
    const char **values = calloc((size_t) survey->size, sizeof(*values));

    for (int rank = 0; NULL != values && rank < survey->size; ++rank) {
        values[rank] = survey->records[rank]->fields[field];
    }
    return values;
}

static torus_status_t follow_addresses(torus_survey_t *survey)
{
    if (!torus_record_has(survey->records[0], TORUS_FIELD_ADDRESS)) {
        return TORUS_ERR_INPUT;
    }
    const char **hosts = column(survey, TORUS_FIELD_HOST);
    const char **addresses = column(survey, TORUS_FIELD_ADDRESS);
    torus_status_t status = TORUS_ERR_MEMORY;

    if (NULL != hosts && NULL != addresses) {
        status = torus_tree_from_addresses(hosts, addresses, survey->size, &survey->addressed);
    }
    free(hosts);
    free(addresses);
    return status;
}

static bool all_agree(const torus_survey_t *survey)
{
    for (int rank = 0; rank < survey->size; ++rank) {
        const torus_record_t *record = survey->records[rank];

        if (!torus_survey_accepts(survey, record)
            || TORUS_FIELD_COUNT != torus_survey_difference(survey, survey->records[0], record)) {
            return false;
        }
    }
    return true;
}

bool torus_survey_begin(torus_survey_t *survey, ompi_group_t *group)
{
    *survey = (torus_survey_t){group, ompi_group_size(group), torus_records_of(group), NULL, false};
    if (NULL == survey->records || TORUS_ERR_MEMORY == follow_addresses(survey)) {
        torus_survey_end(survey);
        return false;
    }
    survey->agrees = all_agree(survey);
    return true;
}

void torus_survey_end(torus_survey_t *survey)
{
    free(survey->records);
    torus_tree_free(survey->addressed);
}

bool torus_survey_accepts(const torus_survey_t *survey, const torus_record_t *record)
{
    return torus_record_has(record, TORUS_FIELD_RELEASE)
           && (NULL != survey->addressed || !torus_record_has(record, TORUS_FIELD_PROBLEM));
}

torus_field_t torus_survey_difference(const torus_survey_t *survey, const torus_record_t *a,
                                      const torus_record_t *b)
{
    if (!torus_records_share(a, b, TORUS_FIELD_RELEASE)) {
        return TORUS_FIELD_RELEASE;
    }
    if (NULL == survey->addressed && !torus_records_share(a, b, TORUS_FIELD_FINGERPRINT)) {
        return TORUS_FIELD_FINGERPRINT;
    }
    return torus_records_share(a, b, TORUS_FIELD_SETTINGS) ? TORUS_FIELD_COUNT
                                                           : TORUS_FIELD_SETTINGS;
}

torus_status_t torus_survey_place(const torus_survey_t *survey, torus_placement_t **placement)
{
    const torus_tree_t *tree = NULL == survey->addressed ? torus_site_tree() : survey->addressed;
    const char **hosts = column(survey, TORUS_FIELD_HOST);

    if (NULL == hosts) {
        return TORUS_ERR_MEMORY;
    }
    torus_status_t status = torus_placement_create(tree, hosts, survey->size, placement);
    free(hosts);
    return status;
}

/* Slurm's addresses give no tree but that of the job, so there the rules' shapes alone decide. */
bool torus_survey_rejects_rules(const torus_survey_t *survey, const torus_record_t *record)
{
    return torus_record_has(record, TORUS_FIELD_RULES_PROBLEM)
           && (NULL == survey->addressed || !torus_record_has(record, TORUS_FIELD_RULES));
}

int torus_survey_odd_rules(const torus_survey_t *survey)
{
    int odd = TORUS_NONE;

    for (int rank = 0; rank < survey->size; ++rank) {
        if (torus_survey_rejects_rules(survey, survey->records[rank])) {
            return rank;
        }
        if (TORUS_NONE == odd
            && !torus_records_share(survey->records[0], survey->records[rank], TORUS_FIELD_RULES)) {
            odd = rank;
        }
    }
    return odd;
}

const torus_rules_t *torus_survey_rules(const torus_survey_t *survey)
{
    return NULL != torus_site_rules() && TORUS_NONE == torus_survey_odd_rules(survey)
               ? torus_site_rules()
               : NULL;
}

const char *torus_survey_source(const torus_survey_t *survey)
{
    if (NULL != survey->addressed) {
        return "SLURM_TOPOLOGY_ADDR";
    }
    return NULL == torus_site_tree() ? "no topology file"
                                     : survey->records[0]->fields[TORUS_FIELD_FILE];
}
