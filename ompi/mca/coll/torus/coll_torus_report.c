/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_report.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "ompi/runtime/mpiruntime.h"

#include "coll_torus_settings.h"
#include "coll_torus_survey.h"

static atomic_bool has_warned;

void torus_say(const char *format, ...)
{
    torus_error_t raw;
    torus_error_t line;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(raw.text, sizeof(raw.text), format, arguments);
    va_end(arguments);
    torus_fail(&line, TORUS_OK, "%s", raw.text);
    fprintf(stderr, "torus: %s\n", line.text);
}

static bool is_spokesman(ompi_communicator_t *comm)
{
    for (int rank = 0; rank <= ompi_comm_rank(comm); ++rank) {
        const torus_record_t *record = torus_record_of(comm->c_local_group, rank);

        if (NULL != record && torus_record_says(record, TORUS_FLAG_ENABLED)) {
            return rank == ompi_comm_rank(comm);
        }
    }
    return false;
}

/* The view that most ranks have, by Boyer and Moore's vote, so that the odd host gets named. */
static const torus_record_t *usual_record(const torus_survey_t *survey)
{
    const torus_record_t *usual = survey->records[ompi_group_rank(survey->group)];
    int lead = 0;

    for (int rank = survey->size - 1; rank >= 0; --rank) {
        const torus_record_t *record = survey->records[rank];

        if (torus_survey_accepts(survey, record)) {
            usual = 0 == lead ? record : usual;
            lead += TORUS_FIELD_COUNT == torus_survey_difference(survey, usual, record) ? 1 : -1;
        }
    }
    return usual;
}

/* A rank that cannot work at all comes before one that merely differs. */
static int odd_rank(const torus_survey_t *survey, const torus_record_t *usual, int *count)
{
    int odd = TORUS_NONE;

    *count = 0;
    for (int rank = 0; rank < survey->size; ++rank) {
        const torus_record_t *record = survey->records[rank];

        if (!torus_survey_accepts(survey, record)
            || (torus_survey_accepts(survey, usual)
                && TORUS_FIELD_COUNT != torus_survey_difference(survey, usual, record))) {
            bool is_worse = TORUS_NONE == odd
                            || (torus_survey_accepts(survey, survey->records[odd])
                                && !torus_survey_accepts(survey, record));
            odd = is_worse ? rank : odd;
            ++*count;
        }
    }
    return odd;
}

static const char *field_or(const torus_record_t *record, torus_field_t field, const char *empty)
{
    return torus_record_has(record, field) ? record->fields[field] : empty;
}

static void say_missing_plugin(const torus_survey_t *survey, int rank)
{
    char *host = torus_launcher_host(survey->group, rank);

    torus_say("host %s has not loaded the plug-in: mca_coll_torus.so is missing or excluded there",
              NULL == host ? "unknown" : host);
    free(host);
}

static void say_cause(const torus_survey_t *survey, const torus_record_t *odd,
                      const torus_record_t *usual)
{
    const char *host = odd->fields[TORUS_FIELD_HOST];
    const char *other = usual->fields[TORUS_FIELD_HOST];

    switch (torus_survey_accepts(survey, odd) ? torus_survey_difference(survey, odd, usual)
                                              : TORUS_FIELD_PROBLEM) {
    case TORUS_FIELD_PROBLEM:
        torus_say("host %s cannot read its topology: %s", host, odd->fields[TORUS_FIELD_PROBLEM]);
        break;
    case TORUS_FIELD_RELEASE:
        torus_say("host %s has release %s of mca_coll_torus.so, but host %s has %s", host,
                  odd->fields[TORUS_FIELD_RELEASE], other, usual->fields[TORUS_FIELD_RELEASE]);
        break;
    case TORUS_FIELD_FINGERPRINT:
        torus_say("the topology on host %s (%s) differs from that on host %s (%s): one is stale, "
                  "cut short or missing",
                  host, field_or(odd, TORUS_FIELD_FILE, "no file"), other,
                  field_or(usual, TORUS_FIELD_FILE, "no file"));
        break;
    default:
        torus_say("the settings on host %s (%s) differ from those on host %s (%s)", host,
                  field_or(odd, TORUS_FIELD_SETTINGS, "the defaults"), other,
                  field_or(usual, TORUS_FIELD_SETTINGS, "the defaults"));
    }
}

static void say_disagreement(const torus_survey_t *survey, bool strict)
{
    const torus_record_t *usual = usual_record(survey);
    int count = 0;
    const int odd = odd_rank(survey, usual, &count);

    if (torus_record_has(survey->records[odd], TORUS_FIELD_RELEASE)) {
        say_cause(survey, survey->records[odd], usual);
    } else {
        say_missing_plugin(survey, odd);
    }
    torus_say("this affects %d of %d ranks%s", count, survey->size,
              strict ? "" : "; their communicators fall back to Open MPI's own collectives");
}

/* Returns whether there was anything to say. */
static bool say_unlisted(const torus_survey_t *survey)
{
    torus_placement_t *placement = NULL;

    if (TORUS_OK != torus_survey_place(survey, &placement)) {
        return false;
    }
    const int32_t unlisted = placement->host_count > 1 ? placement->unlisted_count : 0;
    if (0 != unlisted) {
        torus_say("%s does not list %d of the job's %d hosts, such as %s; they are taken to be "
                  "behind one slow link",
                  torus_survey_source(survey), unlisted, placement->host_count,
                  torus_host(placement, placement->host_count - unlisted)->name);
    }
    torus_placement_free(placement);
    return 0 != unlisted;
}

/* Returns whether there was anything to say. */
static bool say_odd_rules(const torus_survey_t *survey)
{
    const int rank = torus_survey_odd_rules(survey);

    if (TORUS_NONE == rank) {
        return false;
    }
    const torus_record_t *odd = survey->records[rank];

    if (torus_survey_rejects_rules(survey, odd)) {
        torus_say("ignoring coll_torus_rules, which host %s cannot use: %s",
                  odd->fields[TORUS_FIELD_HOST], odd->fields[TORUS_FIELD_RULES_PROBLEM]);
    } else {
        torus_say("ignoring coll_torus_rules: the rules on host %s differ from those on host %s",
                  odd->fields[TORUS_FIELD_HOST], survey->records[0]->fields[TORUS_FIELD_HOST]);
    }
    return true;
}

static bool any_is_strict(const torus_survey_t *survey)
{
    for (int rank = 0; rank < survey->size; ++rank) {
        if (torus_record_says(survey->records[rank], TORUS_FLAG_STRICT)) {
            return true;
        }
    }
    return false;
}

void torus_report_problems(ompi_communicator_t *comm)
{
    torus_survey_t survey;

    if (has_warned || !is_spokesman(comm) || !torus_survey_begin(&survey, comm->c_local_group)) {
        return;
    }
    const bool strict = any_is_strict(&survey);
    if (survey.agrees) {
        const bool is_needed =
            torus_parameters.shared.force || torus_record_says(survey.records[0], TORUS_FLAG_TCP);
        const bool has_unlisted = is_needed && say_unlisted(&survey);

        has_warned = say_odd_rules(&survey) || has_unlisted;
    } else {
        say_disagreement(&survey, strict);
        has_warned = true;
    }
    torus_survey_end(&survey);
    if (has_warned && strict) {
        torus_say("aborting, because coll_torus_strict is set");
        ompi_mpi_abort(comm, 1);
    }
}
