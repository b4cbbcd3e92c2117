/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "channel.h"

#include <stdlib.h>

#include "example.h"

/* In units of the channel's height, which is half its width. */
static bool is_land(double x, double y)
{
    static const struct {
        double x;
        double y;
        double radius;
    } islands[] = {{0.30, 0.38, 0.13}, {0.62, 0.66, 0.10}, {0.95, 0.42, 0.15}, {1.72, 0.55, 0.11}};
    const double from_dam = x > 1.38 ? x - 1.38 : 1.38 - x;
    const double from_middle = y > 0.5 ? y - 0.5 : 0.5 - y;
    bool is_island = false;

    for (size_t i = 0; i < sizeof(islands) / sizeof(*islands); ++i) {
        const double dx = x - islands[i].x;
        const double dy = y - islands[i].y;

        is_island |= dx * dx + dy * dy < islands[i].radius * islands[i].radius;
    }
    return is_island || from_middle > 0.42 || from_middle > 0.01 + 4 * from_dam;
}

torus_mask_t *make_channel(int64_t width)
{
    const int64_t height = (width + 1) / 2;
    unsigned char *fixed = example_allocate((size_t) (width * height));
    torus_mask_t *mask = NULL;

    for (int64_t y = 0; y < height; ++y) {
        for (int64_t x = 0; x < width; ++x) {
            fixed[y * width + x] =
                is_land(((double) x + 0.5) / (double) height, ((double) y + 0.5) / (double) height);
        }
    }
    example_check(torus_mask_create(width, height, fixed, &mask));
    free(fixed);
    return mask;
}
