/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <inttypes.h>
#include <string.h>

#include "forced.h"
#include "report.h"

#define HEADING (-1)
#define NO_CONTENDER (-1)

typedef enum {
    CALL,
    SIZE,
    BOUND,
    TIME,
    FRACTION,
    DROPS,
    LATER,
    ALGORITHM
} field_t;

#define MAX_COLUMNS (TIME + (ALGORITHM - TIME + 1) * TORUS_MAX_CONTENDERS)

typedef struct {
    field_t field;
    int32_t contender;
    int width;
} column_t;

static torus_label_t call_cell(const torus_report_t *report, field_t field, int32_t row)
{
    const torus_bench_call_t *call = &report->options->calls[row];
    if (CALL == field) {
        return torus_label("%s", call->name);
    }
    if (SIZE == field && TORUS_BARRIER != call->collective->pattern) {
        return torus_format_bytes(call->bytes);
    }
    return BOUND == field && report->bounds[row] > 0 ? torus_format_seconds(report->bounds[row])
                                                     : (torus_label_t){""};
}

static torus_label_t result_cell(const torus_result_t *result, field_t field)
{
    bool timed = TORUS_RIGHT == result->verdict;
    if (TIME == field && TORUS_UNAVAILABLE != result->verdict) {
        return timed ? torus_format_seconds(result->median) : torus_label("WRONG");
    }
    if (FRACTION == field && timed && result->bound > 0) {
        return torus_label("%.2f", result->bound / result->median);
    }
    if (DROPS == field && TORUS_UNKNOWN != result->drops) {
        return torus_label("%" PRId64, result->drops);
    }
    if (LATER == field && timed && result->later > 0) {
        return torus_format_seconds(result->later);
    }
    return ALGORITHM == field ? torus_algorithm_label(&result->contender) : (torus_label_t){""};
}

static torus_label_t cell(const torus_report_t *report, const column_t *column, int32_t row)
{
    static const char *const headings[] = {"call",     "size",  "bound", "",
                                           "of bound", "drops", "later", "algorithm"};
    if (HEADING == row) {
        return TIME == column->field ? report->options->contenders[column->contender].name
                                     : torus_label("%s", headings[column->field]);
    }
    if (NO_CONTENDER == column->contender) {
        return call_cell(report, column->field, row);
    }
    return result_cell(torus_report_result(report, row, column->contender), column->field);
}

/* Returns false for a column that has nothing to show and is not missed. */
static bool fit(const torus_report_t *report, column_t *column)
{
    bool used = column->field <= TIME;
    for (int32_t row = HEADING; row < report->rows; ++row) {
        int width = (int) strlen(cell(report, column, row).text);
        column->width = width > column->width ? width : column->width;
        used = used || (HEADING != row && width > 0);
    }
    return used;
}

static int32_t lay_out(const torus_report_t *report, column_t *columns)
{
    int32_t count = 0;
    for (int32_t i = NO_CONTENDER; i < report->options->contender_count; ++i) {
        field_t last = NO_CONTENDER == i ? BOUND : ALGORITHM;
        for (field_t field = NO_CONTENDER == i ? CALL : TIME; field <= last; ++field) {
            columns[count] = (column_t){.field = field, .contender = i};
            count += fit(report, &columns[count]);
        }
    }
    return count;
}

static void put_row(const torus_report_t *report, const column_t *columns, int32_t count,
                    int32_t row, FILE *stream)
{
    for (int32_t i = 0; i < count; ++i) {
        const column_t *column = &columns[i];
        torus_label_t label = cell(report, column, row);
        int width = column->width;
        if (CALL == column->field || ALGORITHM == column->field) {
            width = i + 1 == count ? 0 : -width;
        }
        const char *gap = TIME == column->field ? " | " : "  ";
        fprintf(stream, "%s%*s", 0 == i ? "" : gap, width,
                '\0' == label.text[0] ? "-" : label.text);
    }
    fputc('\n', stream);
}

static bool same_reason(const torus_result_t *a, const torus_result_t *b)
{
    return a->verdict == b->verdict && 0 == strcmp(a->why.text, b->why.text);
}

/* Says once, for each reason, why a contender has no figure. */
static void put_reasons(const torus_report_t *report, int32_t contender, FILE *stream)
{
    for (int32_t row = 0; row < report->rows; ++row) {
        const torus_result_t *result = torus_report_result(report, row, contender);
        int32_t first = 0;
        while (!same_reason(result, torus_report_result(report, first, contender))) {
            ++first;
        }
        if (TORUS_RIGHT != result->verdict && first == row) {
            fprintf(stream, "%s %s: %s.\n", result->contender.name.text,
                    TORUS_WRONG == result->verdict ? "gave a WRONG result" : "was not measured",
                    result->why.text);
        }
    }
}

static void put_own_bounds(const torus_report_t *report, int32_t contender, FILE *stream)
{
    for (int32_t row = 0; row < report->rows; ++row) {
        const torus_result_t *result = torus_report_result(report, row, contender);
        if (result->bound != report->bounds[row]) {
            fprintf(stream, "%s moved ranks, which makes its bound for %s %s.\n",
                    result->contender.name.text,
                    torus_call_label(&report->options->calls[row]).text,
                    torus_format_seconds(result->bound).text);
        }
    }
}

static void put_grid(const torus_mesh_t *grid, FILE *stream)
{
    for (int i = 0; i < grid->ndims; ++i) {
        fprintf(stream, "%s%d", 0 == i ? "The grid is " : "x", grid->dims[i]);
    }
    fprintf(stream, " and %s, with rows along dimension %d%s.\n", grid->open ? "open" : "periodic",
            grid->along, grid->alone ? ", of which only the first calls" : "");
}

static void put_notes(const torus_report_t *report, FILE *stream)
{
    if (report->options->grid.ndims > 0) {
        put_grid(&report->options->grid, stream);
    }
    if (0 != report->options->later) {
        fprintf(stream, "Later is the mean of as many calls after call %d.\n",
                report->options->later);
    }
    if (NULL != report->no_bound) {
        fprintf(stream, "The link bound is unknown: %s.\n", report->no_bound);
    } else {
        fputs("The bound is the time that the busiest link needs for the bytes that must cross.\n",
              stream);
    }
    for (int32_t i = 0; i < report->options->contender_count; ++i) {
        const torus_contender_t *contender = &report->options->contenders[i];
        if (TORUS_VARIANT == contender->kind) {
            fprintf(stream, "%s is torus with %s.\n", contender->name.text,
                    contender->settings.text);
        }
        put_own_bounds(report, i, stream);
        put_reasons(report, i, stream);
    }
}

static const char *plural(int32_t count)
{
    return 1 == count ? "" : "s";
}

void torus_report_table(const torus_report_t *report, FILE *stream)
{
    column_t columns[MAX_COLUMNS];
    int32_t count = lay_out(report, columns);
    int32_t iterations = report->options->iterations;
    fprintf(stream, "%d rank%s on %d host%s, %s %d call%s.%s\n\n", report->ranks,
            plural(report->ranks), report->hosts, plural(report->hosts),
            report->options->first ? "mean of the first" : "median of", iterations,
            plural(iterations),
            report->emulated ? " These figures are emulated by torus-lab." : "");
    for (int32_t row = HEADING; row < report->rows; ++row) {
        put_row(report, columns, count, row, stream);
    }
    fputc('\n', stream);
    put_notes(report, stream);
}
