/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "partition/picture.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "bench/text.h"
#include "plan/xml.h"

/* In pixels. */
#define WIDTH 800
#define MAP_HEIGHT 500
#define CHART_HEIGHT 130
#define LEFT 80
#define GAP 50
#define MIN_LABELLED 48

static const char *const site_colours[] = {"#4e9bd8", "#f0a030", "#55b87a",
                                           "#c879c8", "#d86060", "#a0a040"};

/* The mask in at most one dot a pixel, each dark if most of its cells are fixed. */
static void draw_mask(FILE *out, const torus_costs_t *costs, double scale)
{
    const torus_mask_t *mask = costs->mask;
    const int64_t dot = (int64_t) (1 / scale) + 1;

    fputs("<path fill=\"#333\" shape-rendering=\"crispEdges\" d=\"", out);
    for (int64_t y = 0; y < mask->height; y += dot) {
        const int64_t height = TORUS_MIN(dot, mask->height - y);

        for (int64_t x = 0, start = 0; x < mask->width; x += dot) {
            const int64_t width = TORUS_MIN(dot, mask->width - x);
            const bool is_dark =
                2 * torus_free_cells(costs, (torus_rect_t){x, y, width, height}) < width * height;
            const int64_t end = is_dark ? x + width : x;

            if (end > start && (!is_dark || end == mask->width)) {
                fprintf(out, "M%.2f %.2fh%.2fv%.2fh-%.2fz\n", (double) start * scale,
                        (double) y * scale, (double) (end - start) * scale, (double) height * scale,
                        (double) (end - start) * scale);
            }
            start = is_dark ? start : x + width;
        }
    }
    fputs("\"/>\n", out);
}

static void draw_subdomains(FILE *out, const torus_costs_t *costs,
                            const torus_partition_t *partition, double scale)
{
    const torus_placement_t *placement = costs->layout->placement;

    for (int rank = 0; rank < partition->size; ++rank) {
        const torus_rect_t rect = partition->subdomains[rank].rect;
        const double box[] = {(double) rect.x * scale, (double) rect.y * scale,
                              (double) rect.width * scale, (double) rect.height * scale};

        if (0 != rect.width) {
            fprintf(out,
                    "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" fill=\"%s\" "
                    "fill-opacity=\".45\" stroke=\"#000\"/>\n",
                    box[0], box[1], box[2], box[3],
                    site_colours[(size_t) partition->subdomains[rank].site
                                 % (sizeof(site_colours) / sizeof(*site_colours))]);
        }
        if (box[2] >= MIN_LABELLED && 2 * box[3] >= MIN_LABELLED) {
            fprintf(out,
                    "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\" stroke=\"#fff\" "
                    "stroke-width=\"3\" paint-order=\"stroke\">%d: ",
                    box[0] + box[2] / 2, box[1] + box[3] / 2 + 4, rank);
            torus_xml_name(out, torus_host(placement, torus_host_of(placement, rank))->name,
                           (size_t) (box[2] / 8) - 3);
            fputs("</text>\n", out);
        }
    }
}

/* Each pixel shows the best cut under it, so that a narrow gap is not missed. */
static bool draw_curve(FILE *out, const torus_costs_t *costs, const torus_worker_t *workers,
                       int count, torus_cut_t cut, double estimate)
{
    const torus_rect_t whole = torus_whole_grid(costs);
    const int64_t span = torus_rect_span(whole, cut);
    double times[WIDTH + 1] = {0};
    double most = TORUS_MAX(estimate, 1e-9);
    double *lower_bounds = torus_cuts_lower_bounds(costs, whole, workers, count, cut);

    if (NULL == lower_bounds) {
        return false;
    }
    for (int64_t at = 1; at < span; ++at) {
        const double time = lower_bounds[at];
        double *least = &times[at * WIDTH / span];

        *least = 0 == *least || time < *least ? time : *least;
        most = TORUS_MAX(most, time);
    }
    free(lower_bounds);
    fprintf(out,
            "<text y=\"-8\">Least time a step after a first %s cut, from %s = 0 to %lld; dashed, "
            "the chosen partition's</text>\n"
            "<path d=\"M0 0v%dh%d\" fill=\"none\" stroke=\"#000\"/>\n"
            "<text x=\"-6\" y=\"10\" text-anchor=\"end\">%s</text><text x=\"-6\" y=\"%d\" "
            "text-anchor=\"end\">0</text>\n"
            "<path d=\"M0 %.1fh%d\" stroke=\"#888\" stroke-dasharray=\"4\"/>\n<polyline "
            "fill=\"none\" stroke=\"#1f60a0\" points=\"",
            TORUS_VERTICAL == cut ? "vertical" : "horizontal", TORUS_VERTICAL == cut ? "x" : "y",
            (long long) span, CHART_HEIGHT, WIDTH, torus_format_seconds(most).text, CHART_HEIGHT,
            CHART_HEIGHT * (1 - estimate / most), WIDTH);
    for (int x = 0; x <= WIDTH; ++x) {
        if (0 != times[x]) {
            fprintf(out, "%d,%.1f ", x, CHART_HEIGHT * (1 - times[x] / most));
        }
    }
    fputs("\"/>\n", out);
    return true;
}

bool torus_partition_draw(FILE *out, const torus_costs_t *costs, const torus_partition_t *partition)
{
    const double scale =
        TORUS_MIN(WIDTH / (double) partition->width, MAP_HEIGHT / (double) partition->height);
    const double map_end = GAP + scale * (double) partition->height;
    torus_worker_t *workers = calloc((size_t) partition->size, sizeof(*workers));

    if (NULL == workers) {
        return false;
    }
    const int count = torus_first_workers(costs, workers);
    const int charts = count > 1 ? 2 : 0;
    bool is_drawn = true;

    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
            "font-family=\"sans-serif\" font-size=\"12\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n<g transform=\"translate(%d "
            "%d)\">\n"
            "<text y=\"-8\">Ranks and their hosts, with a colour for each site; fixed cells are "
            "dark</text>\n",
            LEFT + WIDTH + GAP, map_end + charts * (GAP + CHART_HEIGHT) + GAP, LEFT, GAP);
    draw_mask(out, costs, scale);
    draw_subdomains(out, costs, partition, scale);
    for (int cut = 0; cut < charts; ++cut) {
        fprintf(out, "</g>\n<g transform=\"translate(%d %.0f)\">\n", LEFT,
                map_end + GAP + cut * (GAP + CHART_HEIGHT));
        is_drawn &= draw_curve(out, costs, workers, count, (torus_cut_t) cut, partition->estimate);
    }
    fputs("</g>\n</svg>\n", out);
    free(workers);
    return is_drawn;
}
