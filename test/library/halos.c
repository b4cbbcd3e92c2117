/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* usage: halos FIRST-SEED COUNT, on sites.conf. Checks levels, and random halos. */

#include <string.h>
#include <unistd.h>

#include "job.h"
#include "model.h"

#define MAX_SIDE 40
#define UNTOUCHED (-1)

static int messages_to_site[3];
static int own_site;

/* Counts what libtorus sends to other sites. */
int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    int site = 0;

    OK(torus_site_of(context, peer, &site, NULL));
    messages_to_site[site] += site != own_site && 0 != count;
    return PMPI_Isend(buffer, count, type, peer, tag, comm, request);
}

/* Ranks share a communicator exactly when they have the same colour. */
static void check_level(torus_level_t level, int colour)
{
    int colours[MAX_RANKS];
    int before = 0;
    int mates = 0;
    int groups = 0;
    int number = 0;
    MPI_Comm comm = MPI_COMM_NULL;

    MPI_Allgather(&colour, 1, MPI_INT, colours, 1, MPI_INT, MPI_COMM_WORLD);
    for (int other = 0; other < size; ++other) {
        mates += colour == colours[other];
        before += colour == colours[other] && other < rank;
    }
    OK(torus_comm_split(context, level, &comm));
    REQUIRE(MPI_SUCCESS == MPI_Comm_size(comm, &number) && mates == number);
    REQUIRE(MPI_SUCCESS == MPI_Comm_rank(comm, &number) && before == number);
    MPI_Comm_free(&comm);

    MPI_Allreduce(&(int){0 == before}, &groups, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    OK(torus_comm_leaders(context, level, &comm));
    REQUIRE((0 == before) == (MPI_COMM_NULL != comm));
    if (0 == before) {
        REQUIRE(MPI_SUCCESS == MPI_Comm_size(comm, &number) && groups == number);
        REQUIRE(MPI_SUCCESS == MPI_Comm_rank(comm, &number)
                && (TORUS_SITE != level || own_site == number));
        MPI_Comm_free(&comm);
    }
}

static void check_levels(void)
{
    char host[8] = "";
    int sites = 0;

    gethostname(host, sizeof(host));
    OK(torus_site_of(context, rank, &own_site, &sites));
    REQUIRE(3 == sites && host[0] - 'a' == own_site);
    check_level(TORUS_SITE, host[0]);
    check_level(TORUS_SWITCH, 0 == strcmp(host, "a2") ? 0 : host[0]);
    check_level(TORUS_HOST, 256 * host[0] + host[1]);
}

typedef struct {
    int64_t width;
    int64_t height;
    unsigned char fixed[MAX_SIDE * MAX_SIDE];
    torus_rect_t own;
    torus_halo_options_t options;
} halo_case_t;

static bool holds(torus_rect_t rect, int64_t x, int64_t y)
{
    return x >= rect.x && y >= rect.y && x < rect.x + rect.width && y < rect.y + rect.height;
}

static bool counts(const halo_case_t *grid, int64_t x, int64_t y)
{
    return holds((torus_rect_t){0, 0, grid->width, grid->height}, x, y)
           && (grid->options.sends_fixed || !grid->fixed[y * grid->width + x]);
}

static bool is_wanted(const halo_case_t *grid, int64_t x, int64_t y)
{
    static const int offsets[][2] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                     {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    bool has_reader = false;

    for (int i = 0; i < grid->options.points - 1; ++i) {
        has_reader |= holds(grid->own, x + offsets[i][0], y + offsets[i][1])
                      && counts(grid, x + offsets[i][0], y + offsets[i][1]);
    }
    return has_reader && counts(grid, x, y);
}

static void fill(const halo_case_t *grid, int round, bool with_ghosts, int *field)
{
    for (int64_t y = grid->own.y - 1; y <= grid->own.y + grid->own.height; ++y) {
        for (int64_t x = grid->own.x - 1; x <= grid->own.x + grid->own.width; ++x) {
            const bool is_known = holds(grid->own, x, y) || (with_ghosts && is_wanted(grid, x, y));
            *field++ = is_known ? (int) (y * grid->width + x) * 4 + round : UNTOUCHED;
        }
    }
}

/* Returns the most messages that one site sent to another. */
static int exchange(const halo_case_t *grid, torus_halo_t *halo, int round, int *field)
{
    static int expected[(MAX_SIDE + 2) * (MAX_SIDE + 2)];
    double messages[9] = {0};
    int most = 0;

    fill(grid, round, false, field);
    fill(grid, round, true, expected);
    memset(messages_to_site, 0, sizeof(messages_to_site));
    OK(torus_halo_exchange(halo, field));
    REQUIRE(0
            == memcmp(field, expected,
                      (size_t) ((grid->own.width + 2) * (grid->own.height + 2)) * sizeof(int)));
    for (int site = 0; site < 3; ++site) {
        messages[3 * own_site + site] = messages_to_site[site];
    }
    OK(torus_halo_reduce(halo, messages, 9, MPI_SUM));
    for (int i = 0; i < 9; ++i) {
        most = messages[i] > most ? (int) messages[i] : most;
    }
    return most;
}

/* The ranks with cells finish before the others start. Returns how many have none. */
static int reduce_without_the_idle(const halo_case_t *grid, torus_halo_t *halo)
{
    const bool is_idle = 0 == grid->own.width;
    double values[] = {1, (double) (grid->own.width * grid->own.height)};
    int idle = is_idle;

    REQUIRE(TORUS_SUCCESS != torus_halo_reduce(halo, values, 2, MPI_OP_NULL));
    if (!is_idle) {
        OK(torus_halo_reduce(halo, values, 2, MPI_SUM));
    }
    MPI_Allreduce(MPI_IN_PLACE, &idle, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (is_idle) {
        OK(torus_halo_reduce(halo, values, 2, MPI_SUM));
    }
    REQUIRE(size - idle == values[0] && (double) (grid->width * grid->height) == values[1]);
    return idle;
}

static int try_seed(int *idle)
{
    static int fields[2][(MAX_SIDE + 2) * (MAX_SIDE + 2)];
    static int whole[MAX_SIDE * MAX_SIDE];
    uint64_t random = (uint64_t) seed + 1;
    halo_case_t grid = {.width = pick(&random, 1, MAX_SIDE),
                        .height = pick(&random, 1, MAX_SIDE),
                        .options = {seed % 2 ? 5 : 9, sizeof(int), 0 == seed % 5}};
    const torus_partition_options_t slow_cells = {.cell_seconds = seed % 4 ? 1e-3 : 1e-6};
    torus_mask_t *mask = NULL;
    torus_partition_t *partition = NULL;
    torus_halo_t *halo = NULL;

    for (size_t i = 0; i < sizeof(grid.fixed); ++i) {
        grid.fixed[i] = pick(&random, 0, 9) < seed % 7;
    }
    OK(torus_mask_create(grid.width, grid.height, grid.fixed, &mask));
    OK((seed % 3 ? torus_partition_search : torus_partition_strips)(context, mask, &slow_cells,
                                                                    &partition));
    OK(torus_partition_rect(partition, rank, &grid.own));
    OK(torus_halo_connect(context, partition, mask, &grid.options, &halo));
    const int messages = exchange(&grid, halo, 0, fields[0]);
    REQUIRE(messages <= 1 && messages == exchange(&grid, halo, 1, fields[1]));

    *idle += reduce_without_the_idle(&grid, halo);
    OK(torus_halo_gather(halo, fields[1], seed % size, whole));
    for (int i = 0; rank == seed % size && i < grid.width * grid.height; ++i) {
        REQUIRE(4 * i + 1 == whole[i]);
    }
    torus_halo_free(halo);
    grid.options.points = 1 == rank ? 14 - grid.options.points : grid.options.points;
    REQUIRE(TORUS_E_MISMATCH == torus_halo_connect(context, partition, mask, &grid.options, &halo));
    REQUIRE(0 == strcmp(torus_last_error(), "rank 1: the stencil differs from rank 0's"));
    torus_partition_free(partition);
    REQUIRE(TORUS_E_ARGUMENT
            == torus_partition_search(context, 1 == rank ? NULL : mask, &slow_cells, &partition));
    REQUIRE(NULL == partition);
    torus_mask_free(mask);
    return messages;
}

int main(int argc, char **argv)
{
    int crossings = 0;
    int idle = 0;

    begin_job(MPI_THREAD_SINGLE);
    REQUIRE(3 == argc && size <= MAX_RANKS);
    const int first = (int) strtol(argv[1], NULL, 10);
    const int end = first + (int) strtol(argv[2], NULL, 10);

    check_levels();
    for (seed = first; seed < end; ++seed) {
        crossings += try_seed(&idle);
    }
    REQUIRE(crossings > 0 && idle > 0);
    return end_job();
}
