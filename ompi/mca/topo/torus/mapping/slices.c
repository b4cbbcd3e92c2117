/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "mapping/slices.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const torus_lattice_t *lattice;
    const int32_t *quota;
    bool by_factors;
    bool spared[TORUS_MAX_AXES];
    int32_t *coordinates[TORUS_MAX_AXES]; /* by cell */
    int32_t *cells;                       /* each piece is a range of it, in ascending order */
    int32_t *scratch;
    int32_t *layout;
} slicer_t;

/* Some consecutive children of one switch, and their cells. */
typedef struct {
    int32_t first_node;
    int32_t end_node;
    int32_t *cells;
    int32_t count;
} piece_t;

typedef struct {
    int axis;
    torus_range_t span;
} extent_t;

static bool is_longer(const torus_lattice_t *lattice, extent_t first, extent_t second)
{
    return first.span.count * lattice->axes[second.axis].weight
           > second.span.count * lattice->axes[first.axis].weight;
}

static extent_t whole_extent(const torus_lattice_t *lattice, int axis)
{
    return (extent_t){axis, {0, lattice->axes[axis].size}};
}

static void spare_shortest(slicer_t *slicer)
{
    const torus_lattice_t *lattice = slicer->lattice;
    int best = TORUS_NONE;

    for (int axis = 0; axis < lattice->axis_count; ++axis) {
        if (!slicer->spared[axis]
            && (TORUS_NONE == best
                || is_longer(lattice, whole_extent(lattice, best), whole_extent(lattice, axis)))) {
            best = axis;
        }
    }
    if (TORUS_NONE != best) {
        slicer->spared[best] = true;
    }
}

static extent_t measure(const slicer_t *slicer, piece_t piece, int axis)
{
    int32_t low = INT32_MAX;
    int32_t high = 0;

    for (int32_t i = 0; i < piece.count; ++i) {
        const int32_t coordinate = slicer->coordinates[axis][piece.cells[i]];

        low = coordinate < low ? coordinate : low;
        high = coordinate > high ? coordinate : high;
    }
    return (extent_t){axis, {low, high - low + 1}};
}

/* A flat axis cannot be cut, and a spared one only should be when no other can. */
static int reluctance(const slicer_t *slicer, extent_t extent)
{
    return 1 == extent.span.count ? 2 : slicer->spared[extent.axis];
}

static extent_t choose_cut(const slicer_t *slicer, piece_t piece)
{
    extent_t best = measure(slicer, piece, slicer->lattice->axis_count - 1);

    for (int axis = slicer->lattice->axis_count - 2; axis >= 0; --axis) {
        const extent_t extent = measure(slicer, piece, axis);
        const int gain = reluctance(slicer, best) - reluctance(slicer, extent);

        if (gain > 0 || (0 == gain && is_longer(slicer->lattice, extent, best))) {
            best = extent;
        }
    }
    return best;
}

/* Finds the plane in which the first *wanted cells end, and leaves how many of its cells count. */
static int32_t find_plane(const slicer_t *slicer, piece_t piece, extent_t cut, int32_t *wanted)
{
    int32_t *in_plane = slicer->scratch;
    int32_t plane = cut.span.first;

    memset(in_plane + plane, 0, (size_t) cut.span.count * sizeof(*in_plane));
    for (int32_t i = 0; i < piece.count; ++i) {
        ++in_plane[slicer->coordinates[cut.axis][piece.cells[i]]];
    }
    while (*wanted > in_plane[plane]) {
        *wanted -= in_plane[plane++];
    }
    return plane;
}

/* Moves so many cells from the low side of the cut to the front. Both sides keep their order. */
static void cut_off(const slicer_t *slicer, piece_t piece, int32_t wanted)
{
    const extent_t cut = choose_cut(slicer, piece);
    const int32_t plane = find_plane(slicer, piece, cut, &wanted);
    int32_t front = 0;
    int32_t back = 0;

    for (int32_t i = 0; i < piece.count; ++i) {
        const int32_t cell = piece.cells[i];
        const int32_t coordinate = slicer->coordinates[cut.axis][cell];

        if (coordinate < plane || (coordinate == plane && wanted-- > 0)) {
            piece.cells[front++] = cell;
        } else {
            slicer->scratch[back++] = cell;
        }
    }
    memcpy(piece.cells + front, slicer->scratch, (size_t) back * sizeof(*piece.cells));
}

static int32_t largest_prime_factor(int32_t number)
{
    for (int32_t factor = 2; factor <= number / factor;) {
        if (0 == number % factor) {
            number /= factor;
        } else {
            ++factor;
        }
    }
    return number;
}

/* The children with cells; *last is the last of them. */
static int32_t count_children(const slicer_t *slicer, piece_t piece, int32_t *last)
{
    const torus_node_t *nodes = slicer->lattice->placement->nodes;
    int32_t count = 0;

    for (int32_t node = piece.first_node; node < piece.end_node; node = nodes[node].end) {
        if (slicer->quota[node] > 0) {
            *last = node;
            ++count;
        }
    }
    return count;
}

/* The leading children whose cells come nearest to the target; never none, and never all. */
static piece_t leading_part(const slicer_t *slicer, piece_t piece, int64_t target)
{
    piece_t part = {piece.first_node, piece.first_node, piece.cells, 0};

    for (;;) {
        const int32_t more = slicer->quota[part.end_node];

        if (part.count > 0
            && (part.count + more == piece.count || part.count + more / 2 >= target)) {
            return part;
        }
        part.count += more;
        part.end_node = slicer->lattice->placement->nodes[part.end_node].end;
    }
}

static void slice(const slicer_t *slicer, piece_t piece)
{
    int32_t last = piece.first_node;
    const int32_t children = count_children(slicer, piece, &last);
    const torus_node_t *node = &slicer->lattice->placement->nodes[last];

    if (children > 1) {
        const int64_t parts = slicer->by_factors ? largest_prime_factor(children) : 2;
        const piece_t front = leading_part(slicer, piece, piece.count * (parts / 2) / parts);

        cut_off(slicer, piece, front.count);
        slice(slicer, front);
        slice(slicer, (piece_t){front.end_node, piece.end_node, piece.cells + front.count,
                                piece.count - front.count});
    } else if (!node->is_host) {
        slice(slicer, (piece_t){last + 1, node->end, piece.cells, piece.count});
    } else {
        for (int32_t i = 0; i < piece.count; ++i) {
            slicer->layout[piece.cells[i]] = node->ranks.first + i;
        }
    }
}

bool torus_slice(const torus_lattice_t *lattice, const int32_t *quota, torus_slicing_t slicing,
                 int32_t *layout)
{
    const size_t cells = (size_t) lattice->cells;
    int32_t *memory = calloc(cells, ((size_t) lattice->axis_count + 2) * sizeof(*memory));

    if (NULL == memory) {
        return false;
    }
    slicer_t slicer = {.lattice = lattice,
                       .quota = quota,
                       .by_factors = slicing.by_factors,
                       .cells = memory,
                       .scratch = memory + cells,
                       .layout = layout};
    for (int axis = 0; axis < lattice->axis_count; ++axis) {
        slicer.coordinates[axis] = memory + ((size_t) axis + 2) * cells;
        for (int32_t cell = 0; cell < lattice->cells; ++cell) {
            slicer.coordinates[axis][cell] = torus_coordinate(&lattice->axes[axis], cell);
        }
    }
    for (int32_t cell = 0; cell < lattice->cells; ++cell) {
        slicer.cells[cell] = cell;
    }
    for (int i = 0; i < slicing.spared; ++i) {
        spare_shortest(&slicer);
    }
    slice(&slicer, (piece_t){0, lattice->placement->node_count, slicer.cells, lattice->cells});
    free(memory);
    return true;
}
