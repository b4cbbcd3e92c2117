/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Two heat maps, for the two directions, with a row for each cable and time from left to right.
 * Cables come in tiers: the switches' uplinks by depth, then the hosts' links. In a large tree,
 * neighbours in a tier share a row, which shows the busiest of them at each moment.
 */

#include "plan/picture.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "plan/report.h"
#include "plan/xml.h"

#define HOST_TIER (TORUS_MAX_DEPTH + 2)
#define TIERS (HOST_TIER + 1)
#define MAX_ROWS 48
#define SHADES 10
#define LABEL_LENGTH 28

/* Pixels. */
enum {
    MARGIN = 16,
    LEFT = 220,
    TOP = 112,
    PANEL = 420,
    GAP = 36,
    ROW = 14,
    TIER_GAP = 8,
    FOOT = 76,
    SWATCH = 16,
    WIDTH = LEFT + 2 * PANEL + 2 * GAP
};

typedef struct {
    torus_range_t cables; /* in picture->nodes */
    int y;
} row_t;

typedef struct {
    FILE *out;
    const torus_problem_t *problem;
    const torus_history_t *history;
    int32_t *nodes; /* by tier */
    row_t rows[MAX_ROWS];
    int32_t row_count;
    bool shares_rows;
    int bottom;
    double span; /* seconds */
} picture_t;

static int32_t tier_of(const torus_node_t *node)
{
    return node->is_host ? HOST_TIER : node->depth;
}

/* The most rows that any tier may have. */
static int32_t max_rows_per_tier(const int32_t counts[TIERS])
{
    for (int32_t most = MAX_ROWS;; --most) {
        int32_t rows = 0;

        for (int32_t tier = 0; tier < TIERS; ++tier) {
            rows += TORUS_MIN(counts[tier], most);
        }
        if (rows <= MAX_ROWS) {
            return most;
        }
    }
}

static void lay_out(picture_t *picture)
{
    const torus_placement_t *placement = picture->problem->placement;
    int32_t counts[TIERS] = {0};
    int32_t listed = 0;

    for (int32_t tier = 0; tier < TIERS; ++tier) {
        for (int32_t i = 1; i < placement->node_count; ++i) {
            if (tier == tier_of(&placement->nodes[i])) {
                picture->nodes[listed++] = i;
                ++counts[tier];
            }
        }
    }
    const size_t most = (size_t) max_rows_per_tier(counts);
    picture->bottom = TOP - TIER_GAP;
    for (int32_t tier = 0, first = 0; tier < TIERS; first += counts[tier++]) {
        const int32_t each = (int32_t) torus_divide_up((size_t) counts[tier], most);

        picture->shares_rows |= each > 1;
        picture->bottom += 0 == counts[tier] ? 0 : TIER_GAP;
        for (int32_t i = 0; i < counts[tier]; i += each, picture->bottom += ROW) {
            picture->rows[picture->row_count++] =
                (row_t){{first + i, TORUS_MIN(each, counts[tier] - i)}, picture->bottom};
        }
    }
}

static int panel_left(torus_direction_t direction)
{
    return LEFT + (TORUS_UP == direction ? 0 : PANEL + GAP);
}

static double x_of(const picture_t *picture, torus_direction_t direction, double time)
{
    return panel_left(direction) + PANEL * TORUS_MIN(time / picture->span, 1);
}

static void fill(FILE *out, double x, int y, double width, int shade)
{
    fprintf(out,
            "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"#%02x%02x%02x\"/>\n", x,
            y, width, ROW - 1, 242 - 234 * shade / SHADES, 244 - 180 * shade / SHADES,
            247 - 112 * shade / SHADES);
}

static void open_text(FILE *out, double x, int y, const char *anchor)
{
    fprintf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"%s\">", x, y, anchor);
}

/* For text of our own. */
static void write_text(FILE *out, double x, int y, const char *anchor, const char *text)
{
    open_text(out, x, y, anchor);
    fprintf(out, "%s</text>\n", text);
}

/* Any traffic at all gets a shade. */
static int shade_of(const picture_t *picture, const row_t *row, torus_direction_t direction,
                    int32_t column)
{
    double most = 0;

    for (int32_t i = 0; i < row->cables.count; ++i) {
        const int32_t link = torus_link(picture->nodes[row->cables.first + i], direction);
        const double load = picture->history->busy[link][column] / picture->history->column;
        most = TORUS_MAX(most, load);
    }
    return most > 0 ? (int) torus_clamp((int64_t) (2 * SHADES * most + 1) / 2, 1, SHADES) : 0;
}

static void draw_strip(const picture_t *picture, const row_t *row, torus_direction_t direction)
{
    const double width = picture->history->column;

    fill(picture->out, panel_left(direction), row->y, PANEL, 0);
    for (int32_t first = 0, end = 0; first < TORUS_HISTORY_COLUMNS; first = end) {
        const int shade = shade_of(picture, row, direction, first);

        do {
            ++end;
        } while (end < TORUS_HISTORY_COLUMNS && shade == shade_of(picture, row, direction, end));
        if (0 != shade) {
            const double x = x_of(picture, direction, first * width);
            fill(picture->out, x, row->y, x_of(picture, direction, end * width) - x, shade);
        }
    }
}

static void draw_label(const picture_t *picture, const row_t *row)
{
    const torus_node_t *nodes = picture->problem->placement->nodes;
    const int32_t *own = &picture->nodes[row->cables.first];
    const int32_t count = row->cables.count;

    open_text(picture->out, LEFT - 8, row->y + ROW - 3, "end");
    torus_xml_name(picture->out, nodes[own[0]].name, LABEL_LENGTH / TORUS_MIN(count, 2));
    if (count > 1) {
        fputs(" &#8211; ", picture->out);
        torus_xml_name(picture->out, nodes[own[count - 1]].name, LABEL_LENGTH / 2 - 1);
    }
    fputs("</text>\n", picture->out);
}

static void mark_bottleneck(const picture_t *picture, const row_t *row)
{
    const int32_t link = picture->problem->bottleneck;

    for (int32_t i = 0; TORUS_NONE != link && i < row->cables.count; ++i) {
        if (link / 2 == picture->nodes[row->cables.first + i]) {
            fprintf(picture->out,
                    "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"none\" "
                    "stroke=\"#e8590c\" stroke-width=\"2\"/>\n",
                    panel_left(torus_link_direction(link)) - 1, row->y, PANEL + 2, ROW - 1);
        }
    }
}

/* 1, 2 or 5 times a power of ten, for at most six steps. */
static double tick_of(double span)
{
    double tick = 1e-9;

    for (int i = 0; 6 * tick < span; ++i) {
        tick *= 1 == i % 3 ? 2.5 : 2;
    }
    return tick;
}

static void draw_axis(const picture_t *picture, torus_direction_t direction)
{
    const double tick = tick_of(picture->span);
    const bool is_short = picture->span < 1e-3;
    const bool is_long = picture->span >= 1;
    const double scale = is_short ? 1e6 : is_long ? 1 : 1e3;
    const char *unit = is_short ? "&#181;s" : is_long ? "s" : "ms";

    write_text(picture->out, panel_left(direction), TOP - 8, "start",
               TORUS_UP == direction ? "up, towards the root" : "down, away from the root");
    for (int i = 0; i * tick <= picture->span; ++i) {
        const double x = x_of(picture, direction, i * tick);

        fprintf(picture->out, "<path d=\"M%.1f %dv5\" stroke=\"#555\"/>\n", x, picture->bottom);
        write_text(picture->out, x, picture->bottom + 18, "middle",
                   torus_label("%g %s", i * tick * scale, 0 == i ? "" : unit).text);
    }
    if (picture->problem->bound > 0) {
        fprintf(picture->out,
                "<path d=\"M%.1f %dV%d\" stroke=\"#e8590c\" stroke-dasharray=\"4 3\"/>\n",
                x_of(picture, direction, picture->problem->bound), TOP - 4, picture->bottom);
    }
}

static void draw_head(const picture_t *picture)
{
    const torus_problem_t *problem = picture->problem;
    const int height = picture->bottom + FOOT;
    FILE *out = picture->out;

    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"11\" "
            "shape-rendering=\"crispEdges\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
            "<text x=\"%d\" y=\"30\" font-size=\"17\">Simulated link loads: %s, by %s</text>\n",
            WIDTH, height, WIDTH, height, MARGIN, torus_describe_call(problem).text,
            problem->algorithm->name);
    open_text(out, MARGIN, 54, "start");
    fprintf(out, "Bound %s (dashed). Estimate %s. Simulation %s.</text>\n",
            torus_format_seconds(problem->bound).text, torus_format_seconds(problem->estimate).text,
            torus_format_seconds(picture->history->end).text);
    if (TORUS_NONE != problem->bottleneck) {
        open_text(out, MARGIN, 72, "start");
        fputs("Bottleneck (framed): ", out);
        torus_xml_name(out, torus_link_source(problem->placement, problem->bottleneck), 64);
        fputs(" &#8594; ", out);
        torus_xml_name(out, torus_link_target(problem->placement, problem->bottleneck), 64);
        fputs("</text>\n", out);
    }
}

static void draw_foot(const picture_t *picture)
{
    const int y = picture->bottom + 42;

    write_text(picture->out, LEFT - 8, y + ROW - 3, "end", "idle");
    for (int shade = 0; shade <= SHADES; ++shade) {
        fill(picture->out, LEFT + SWATCH * shade, y, SWATCH, shade);
    }
    write_text(picture->out, LEFT + SWATCH * (SHADES + 1) + 8, y + ROW - 3, "start", "full rate");
    write_text(picture->out, panel_left(TORUS_DOWN), y + ROW - 3, "start",
               picture->shares_rows ? "A row for several cables shows the busiest at each moment."
                                    : "A row is the cable from a switch or a host to its parent.");
    fputs("</svg>\n", picture->out);
}

torus_status_t torus_draw(FILE *out, const torus_problem_t *problem, const torus_history_t *history)
{
    picture_t picture = {.out = out,
                         .problem = problem,
                         .history = history,
                         .nodes = calloc((size_t) problem->placement->node_count, sizeof(int32_t)),
                         .span = TORUS_MAX(history->end, history->column)};

    if (NULL == picture.nodes) {
        return TORUS_ERR_MEMORY;
    }
    lay_out(&picture);
    draw_head(&picture);
    for (const row_t *row = picture.rows; row < picture.rows + picture.row_count; ++row) {
        draw_label(&picture, row);
        draw_strip(&picture, row, TORUS_UP);
        draw_strip(&picture, row, TORUS_DOWN);
        mark_bottleneck(&picture, row);
    }
    draw_axis(&picture, TORUS_UP);
    draw_axis(&picture, TORUS_DOWN);
    draw_foot(&picture);
    free(picture.nodes);
    return TORUS_OK;
}
