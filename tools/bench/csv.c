/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <inttypes.h>
#include <string.h>

#include "report.h"

void torus_report_csv_header(const torus_options_t *options, FILE *stream)
{
    fputs("op,bytes,ranks,hosts,contender,algorithm,settings,status,iterations,median_seconds,"
          "min_seconds,max_seconds,bound_seconds,fraction_of_bound,drops,emulated",
          stream);
    fputs(0 == options->later ? "\n" : ",later_seconds,later_drops\n", stream);
}

static void put_text(const char *text, FILE *stream)
{
    if (NULL == strpbrk(text, ",\"\r\n")) {
        fprintf(stream, "%s,", text);
        return;
    }
    fputc('"', stream);
    for (; '\0' != *text; ++text) {
        if ('"' == *text) {
            fputc('"', stream);
        }
        fputc(*text, stream);
    }
    fputs("\",", stream);
}

static void put_number(bool known, int decimals, double value, FILE *stream)
{
    if (known) {
        fprintf(stream, "%.*f", decimals, value);
    }
    fputc(',', stream);
}

static void put_line(const torus_report_t *report, const torus_bench_call_t *call,
                     const torus_result_t *result, FILE *stream)
{
    static const char *const verdicts[] = {"unavailable", "ok", "wrong"};
    const torus_contender_t *contender = &result->contender;
    double bound = result->bound;
    bool timed = TORUS_RIGHT == result->verdict;
    torus_label_t settings = 0 == contender->segment
                                 ? contender->settings
                                 : torus_label("segmentsize=%zu", contender->segment);

    fprintf(stream, "%s,%zu,%d,%d,", call->name, call->bytes, report->ranks, report->hosts);
    put_text(contender->name.text, stream);
    put_text(contender->algorithm.text, stream);
    put_text(settings.text, stream);
    put_text(verdicts[result->verdict], stream);
    put_number(timed, 0, report->options->iterations, stream);
    put_number(timed, 9, result->median, stream);
    put_number(timed, 9, result->fastest, stream);
    put_number(timed, 9, result->slowest, stream);
    put_number(bound > 0, 9, bound, stream);
    put_number(timed && bound > 0, 4, timed ? bound / result->median : 0, stream);
    put_number(TORUS_UNKNOWN != result->drops, 0, (double) result->drops, stream);
    fprintf(stream, "%d", report->emulated);
    if (0 != report->options->later) {
        fputc(',', stream);
        put_number(timed, 9, result->later, stream);
        if (timed && TORUS_UNKNOWN != result->later_drops) {
            fprintf(stream, "%" PRId64, result->later_drops);
        }
    }
    fputc('\n', stream);
}

void torus_report_csv(const torus_report_t *report, int32_t row, FILE *stream)
{
    for (int32_t i = 0; i < report->options->contender_count; ++i) {
        put_line(report, &report->options->calls[row], torus_report_result(report, row, i), stream);
    }
    fflush(stream);
}
