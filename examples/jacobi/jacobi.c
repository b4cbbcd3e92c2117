/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Laplace's equation by Jacobi's method. Fixed cells, and those beyond the edge, keep a potential
 * of 2 in the upper half and 1 in the lower. While the halo travels, the interior is updated.
 */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "channel.h"
#include "example.h"

#define ROWS_BETWEEN_PROGRESS 256
#define STEPS_BETWEEN_RESIDUALS 100

/* Sums of so many bits from every cell are exact in a double, whatever their order. */
#define CHECKSUM_BITS 21
#define CHECKSUM_PARTS 3

/* Free cells in a row, by their places in the field. */
typedef struct {
    int64_t first;
    int64_t end;
} run_t;

typedef struct {
    run_t *items;
    int64_t count;
} runs_t;

typedef struct {
    int64_t width;
    int64_t height;
    const unsigned char *fixed;
    torus_rect_t own;
    int64_t stride;
    double *fields[2]; /* the present one, and the next */
    runs_t inner;
    runs_t border; /* these read ghost cells */
    torus_halo_t *halo;
} solver_t;

static long points = 5;

static bool is_free(const solver_t *solver, int64_t x, int64_t y)
{
    return x >= 0 && x < solver->width && y >= 0 && y < solver->height
           && !solver->fixed[y * solver->width + x];
}

/* Lists them if there is room, and counts them in any case. */
static void find_runs(const solver_t *solver, bool on_border, runs_t *runs)
{
    const torus_rect_t own = solver->own;
    int64_t last = -2;

    runs->count = 0;
    for (int64_t y = 1; y <= own.height; ++y) {
        for (int64_t x = 1; x <= own.width; ++x) {
            const int64_t place = y * solver->stride + x;

            if (on_border != (1 == x || 1 == y || own.width == x || own.height == y)
                || !is_free(solver, own.x + x - 1, own.y + y - 1)) {
                continue;
            }
            runs->count += place != last + 1;
            if (NULL != runs->items) {
                run_t *run = &runs->items[runs->count - 1];
                *run = (run_t){place == last + 1 ? run->first : place, place + 1};
            }
            last = place;
        }
    }
}

/* Fixed ghost cells are set here once, since the exchange may skip them. */
static void set_up(solver_t *solver)
{
    const int64_t cells = (solver->own.width + 2) * (solver->own.height + 2);

    solver->stride = solver->own.width + 2;
    for (int i = 0; i < 2; ++i) {
        runs_t *runs = i ? &solver->border : &solver->inner;

        solver->fields[i] = example_allocate((size_t) cells * sizeof(double));
        find_runs(solver, i, runs);
        runs->items = example_allocate((size_t) runs->count * sizeof(run_t));
        find_runs(solver, i, runs);
    }
    for (int64_t place = 0; place < cells; ++place) {
        const int64_t x = solver->own.x + place % solver->stride - 1;
        const int64_t y = solver->own.y + place / solver->stride - 1;
        const double guess = 1.25 + (double) ((x * x + 3 * y * y + x * y) % 61) / 122;

        solver->fields[0][place] = solver->fields[1][place] =
            is_free(solver, x, y) ? guess : 1 + (2 * y < solver->height);
    }
}

static void relax(const solver_t *solver, const runs_t *runs)
{
    const int64_t row = solver->stride;
    const double *restrict from = solver->fields[0];
    double *restrict to = solver->fields[1];

    for (int64_t i = 0; i < runs->count; ++i) {
        for (int64_t at = runs->items[i].first; at < runs->items[i].end; ++at) {
            const double sides = from[at - row] + from[at - 1] + from[at + 1] + from[at + row];

            to[at] = 5 == points ? sides / 4
                                 : (4 * sides + from[at - row - 1] + from[at - row + 1]
                                    + from[at + row - 1] + from[at + row + 1])
                                       / 20;
        }
        if (0 == (i + 1) % ROWS_BETWEEN_PROGRESS) {
            torus_progress();
        }
    }
}

static double largest_change(const solver_t *solver)
{
    double largest = 0;

    for (int64_t y = 1; y <= solver->own.height; ++y) {
        for (int64_t at = y * solver->stride + 1; at < (y + 1) * solver->stride - 1; ++at) {
            const double change = solver->fields[0][at] - solver->fields[1][at];
            largest = change > largest ? change : -change > largest ? -change : largest;
        }
    }
    example_check_all(torus_halo_reduce(solver->halo, &largest, 1, MPI_MAX));
    return largest;
}

/* Returns the steps taken: all, unless the field has stopped changing. */
static long solve(solver_t *solver, long steps, double *residual)
{
    for (long step = 1;; ++step) {
        double *next = solver->fields[1];

        example_check(torus_halo_start(solver->halo, solver->fields[0]));
        relax(solver, &solver->inner);
        example_check(torus_halo_wait(solver->halo));
        relax(solver, &solver->border);
        solver->fields[1] = solver->fields[0];
        solver->fields[0] = next;
        if (step == steps || 0 == step % STEPS_BETWEEN_RESIDUALS) {
            *residual = largest_change(solver);
            if (step == steps || 0 == *residual) {
                return step;
            }
        }
    }
}

/* Of every cell's bits and position. */
static uint64_t checksum(const solver_t *solver)
{
    double sums[CHECKSUM_PARTS] = {0};
    uint64_t total = 0;

    for (int64_t i = 0; i < solver->own.width * solver->own.height; ++i) {
        const int64_t x = i % solver->own.width;
        const int64_t y = i / solver->own.width;
        uint64_t bits = 0;

        memcpy(&bits, &solver->fields[0][(y + 1) * solver->stride + x + 1], sizeof(bits));
        bits = (bits ^ bits >> 32)
               * (2 * (uint64_t) ((solver->own.y + y) * solver->width + solver->own.x + x) + 1);
        for (int part = 0; part < CHECKSUM_PARTS; ++part) {
            sums[part] += (double) (bits >> part * CHECKSUM_BITS & ((1 << CHECKSUM_BITS) - 1));
        }
    }
    example_check_all(torus_halo_reduce(solver->halo, sums, CHECKSUM_PARTS, MPI_SUM));
    for (int part = 0; part < CHECKSUM_PARTS; ++part) {
        total += (uint64_t) sums[part] << part * CHECKSUM_BITS;
    }
    return total;
}

/* As PGM, with fixed cells black, so that it can serve as a mask too. */
static void write_image(const solver_t *solver, const char *path)
{
    const int64_t cells = solver->width * solver->height;
    double *grid = example_allocate(0 == example_rank ? (size_t) cells * sizeof(double) : 0);
    int error = 0;

    example_check_all(torus_halo_gather(solver->halo, solver->fields[0], 0, grid));
    if (0 == example_rank) {
        FILE *file = fopen(path, "wb");

        if (NULL != file) {
            fprintf(file, "P5\n%" PRId64 " %" PRId64 "\n255\n", solver->width, solver->height);
            for (int64_t i = 0; i < cells; ++i) {
                putc(solver->fixed[i] ? 0 : 128 + (int) (127 * (grid[i] - 1)), file);
            }
        }
        error = NULL == file || (ferror(file) | fclose(file)) ? errno : 0;
    }
    free(grid);
    MPI_Bcast(&error, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (0 != error) {
        example_refuse(EXIT_FAILURE, "%s: %s", path, strerror(error));
    }
}

static bool has_failed_everywhere(int has_failed)
{
    MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return has_failed;
}

/* For a call that is not collective, but that fails alike on all ranks as a rule. */
static void check_alike(torus_code_t code)
{
    (has_failed_everywhere(TORUS_SUCCESS != code) ? example_check_all : example_check)(code);
}

static torus_partition_t *make_partition(torus_context_t *context, const torus_mask_t *mask,
                                         const char *method, bool measures)
{
    double *speeds = example_allocate((size_t) example_size * sizeof(*speeds));
    const torus_partition_options_t options = {.speeds = measures ? speeds : NULL,
                                               .overlaps = true};
    torus_partition_t *partition = NULL;

    if (measures) {
        example_check_all(torus_speeds_measure(context, speeds));
    }
    if (0 == strcmp(method, "smart")) {
        example_check_all(torus_partition_search(context, mask, &options, &partition));
    } else if (0 == strcmp(method, "even")) {
        example_check_all(torus_partition_strips(context, mask, &options, &partition));
    } else if (has_failed_everywhere(0 != access(method, F_OK))) {
        example_refuse(EXIT_FAILURE,
                       "--partition is smart, even or a file, and there is no file '%.700s'",
                       method);
    } else {
        check_alike(torus_partition_read(method, &partition));
    }
    free(speeds);
    return partition;
}

static bool is_second(const char *name, const char *value, const char *first, const char *second)
{
    if (0 != strcmp(value, first) && 0 != strcmp(value, second)) {
        example_refuse(EXIT_USAGE, "--%s is %s or %s, not '%.40s'", name, first, second, value);
    }
    return 0 == strcmp(value, second);
}

static void run(solver_t *solver, const torus_partition_t *partition, long steps, const char *image)
{
    double busy = 1;
    double residual = 0;

    set_up(solver);
    example_check_all(torus_halo_reduce(solver->halo, &busy, 1, MPI_SUM));
    const double start = MPI_Wtime();
    steps = solve(solver, steps, &residual);
    const double seconds = MPI_Wtime() - start;
    const uint64_t sum = checksum(solver);

    if (0 == example_rank) {
        printf("checksum %016" PRIx64
               "\nresidual %.6g\nsteps %ld\nranks %.0f\nestimate %.6f\nstep %.6f\n",
               sum, residual, steps, busy, torus_partition_estimate(partition),
               seconds / (double) steps);
    }
    if (NULL != image) {
        write_image(solver, image);
    }
    free(solver->fields[0]);
    free(solver->fields[1]);
    free(solver->inner.items);
    free(solver->border.items);
}

int main(int argc, char **argv)
{
    const char *method = "smart";
    const char *mask_file = NULL;
    const char *sends = NULL;
    const char *speeds = "equal";
    const char *stencil = "5";
    const char *image = NULL;
    long width = 2304;
    long steps = 3200;
    const example_option_t options[] = {
        {"partition", "smart (the default), even, or a file from torus-partition", .text = &method},
        {"mask", "a PBM, PGM or text file; by default a channel", .text = &mask_file},
        {"size", "the channel's width", &width, 1, 40000, NULL},
        {"steps", "at most", &steps, 1, 1000000000, NULL},
        {"stencil", "5 (the default) or 9 points", .text = &stencil},
        {"send", "free ghost cells, or all (the default for even)", .text = &sends},
        {"speeds", "of the ranks: equal (the default) or measured", .text = &speeds},
        {"image", "write the field to this PGM file", .text = &image},
        {0},
    };
    torus_context_t *context = NULL;
    torus_mask_t *mask = NULL;
    solver_t solver = {0};

    example_begin(argc, argv, MPI_THREAD_SINGLE,
                  "Solve Laplace's equation round obstacles, and print the seconds a step.",
                  options);
    points = is_second("stencil", stencil, "5", "9") ? 9 : 5;
    const torus_halo_options_t halo_options = {
        .points = (int) points,
        .sends_fixed =
            NULL == sends ? 0 == strcmp(method, "even") : is_second("send", sends, "free", "all")};

    example_check_all(torus_context_create(MPI_COMM_WORLD, &context));
    if (NULL == mask_file) {
        mask = make_channel(width);
    } else {
        check_alike(torus_mask_read(mask_file, &mask));
    }
    torus_partition_t *partition =
        make_partition(context, mask, method, is_second("speeds", speeds, "equal", "measured"));

    example_check_all(torus_halo_connect(context, partition, mask, &halo_options, &solver.halo));
    example_check(torus_partition_rect(partition, example_rank, &solver.own));
    solver.fixed = torus_mask_cells(mask, &solver.width, &solver.height);
    run(&solver, partition, steps, image);

    torus_halo_free(solver.halo);
    torus_partition_free(partition);
    torus_mask_free(mask);
    torus_context_free(context);
    return MPI_Finalize();
}
