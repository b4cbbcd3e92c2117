/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Many calls, and large ones, in bounded memory. */

#include <stdlib.h>

#include "cases/cases.h"

#define MEBIBYTE ((size_t) 1 << 20)

#define BROADCASTS 100000
#define WORDS 128

/* Keeps Open MPI taking in messages, as any other MPI call of a busy rank would. */
static void dawdle(void)
{
    int found = 0;

    for (int i = 0; i < 400; ++i) {
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        pause_for(50);
    }
}

/* A root that never waits would leave most of the 100 MB queued at the slow rank. */
void case_slow_receiver(void)
{
    const int rank = rank_in(MPI_COMM_WORLD);
    uint64_t words[WORDS] = {0};

    sweep(MPI_COMM_WORLD, SMALL);
    const size_t before = peak_memory();

    for (uint64_t call = 0; call < BROADCASTS; ++call) {
        if (0 == call % 10000) {
            job_enter("slow_receiver, from call %d", (int) call);
        }
        if (0 == rank) {
            words[0] = words[WORDS - 1] = call;
        } else if (size_of(MPI_COMM_WORLD) - 1 == rank && call < 20) {
            dawdle();
        }
        MPI_Bcast(words, WORDS, MPI_UINT64_T, 0, MPI_COMM_WORLD);
        REQUIRE(call == words[0] && call == words[WORDS - 1]);
        expect("bcast", "any");
    }
    if (peak_memory() - before > 32 * MEBIBYTE) {
        fail("memory grew by %zu MiB", (peak_memory() - before) / MEBIBYTE);
    }
}

/* Two ranks, and a buffer of two halves. A half's bytes fit an int; the whole's do not. */
#define HALF_WORDS ((1 << 27) + 1001)
#define HALF_BYTES (HALF_WORDS * (int) sizeof(uint64_t))

/* Word i of a half is its base plus i times its step. */
typedef struct {
    uint64_t base;
    uint64_t step;
} series_t;

static uint64_t *halves[2];

static series_t series_of(int rank, int half)
{
    return (series_t){mix((uint64_t) rank, (uint64_t) half),
                      mix((uint64_t) half + 2, (uint64_t) rank)};
}

static series_t sum_of(int half)
{
    const series_t first = series_of(0, half);
    const series_t second = series_of(1, half);
    return (series_t){first.base + second.base, first.step + second.step};
}

static void fill_half(int half, series_t series)
{
    for (uint64_t i = 0; i < HALF_WORDS; ++i) {
        halves[half][i] = series.base + i * series.step;
    }
}

static void check_half(int half, series_t series)
{
    for (uint64_t i = 0; i < HALF_WORDS; ++i) {
        if (series.base + i * series.step != halves[half][i]) {
            fail("word %zu of half %d is wrong", (size_t) i, half);
        }
    }
}

static void begin(const char *operation, int rank)
{
    job_enter("a huge %s", operation);
    expect(operation, "any");
    fill_half(0, series_of(rank, 0));
    fill_half(1, series_of(rank, 1));
}

/* The root has one element of over 2 GiB; the other rank takes the halves in reverse. */
static void huge_broadcast(int rank)
{
    const int places[] = {rank * HALF_WORDS, (1 - rank) * HALF_WORDS};
    MPI_Datatype type = MPI_DATATYPE_NULL;

    MPI_Type_create_indexed_block(2, HALF_WORDS, places, MPI_UINT64_T, &type);
    MPI_Type_commit(&type);
    begin("bcast", rank);
    MPI_Bcast(halves[0], 1, type, 0, MPI_COMM_WORLD);
    check_half(rank, series_of(0, 0));
    check_half(1 - rank, series_of(0, 1));
    MPI_Type_free(&type);
}

static void huge_exchanges(int rank)
{
    begin("alltoall", rank);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_BYTE, halves[0], HALF_BYTES, MPI_BYTE, MPI_COMM_WORLD);
    check_half(0, series_of(0, rank));
    check_half(1, series_of(1, rank));

    job_enter("a huge allgather");
    expect("allgather", "any");
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, halves[0], HALF_BYTES, MPI_BYTE, MPI_COMM_WORLD);
    check_half(0, series_of(0, 0));
    check_half(1, series_of(1, 1));
}

/* One message of over 2 GiB, from rank 0 to rank 1. */
static void huge_pair(int rank)
{
    const int sent[] = {0, 0 == rank ? 2 * HALF_WORDS : 0};
    const int received[] = {1 == rank ? 2 * HALF_WORDS : 0, 0};
    const int places[] = {0, 0};
    uint64_t unused = 0;

    begin("alltoallv", rank);
    MPI_Alltoallv(0 == rank ? halves[0] : &unused, sent, places, MPI_UINT64_T,
                  1 == rank ? halves[0] : &unused, received, places, MPI_UINT64_T, MPI_COMM_WORLD);
    check_half(0, series_of(0, 0));
    check_half(1, series_of(0, 1));
}

static void huge_reductions(int rank)
{
    MPI_Request request = MPI_REQUEST_NULL;

    begin("iallreduce", rank);
    MPI_Iallreduce(MPI_IN_PLACE, halves[0], 2 * HALF_WORDS, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD,
                   &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_half(0, sum_of(0));
    check_half(1, sum_of(1));

    begin("reduce_scatter_block", rank);
    MPI_Reduce_scatter_block(MPI_IN_PLACE, halves[0], HALF_WORDS, MPI_UINT64_T, MPI_SUM,
                             MPI_COMM_WORLD);
    check_half(0, sum_of(rank));
}

static void check_scratch(void)
{
    const size_t extra = peak_memory() - 2 * (size_t) HALF_BYTES;

    /* The default cap is 256 MiB, and Open MPI needs some memory too. */
    if (extra > 400 * MEBIBYTE) {
        fail("the process took %zu MiB beside the buffer", extra / MEBIBYTE);
    }
}

void case_huge(void)
{
    static void (*const parts[])(int rank) = {huge_exchanges, huge_reductions, huge_pair,
                                              huge_broadcast};

    REQUIRE(2 == size_of(MPI_COMM_WORLD));
    halves[0] = allocate(2, (size_t) HALF_BYTES);
    halves[1] = halves[0] + HALF_WORDS;
    for (int i = 0; i < LENGTH(parts); ++i) {
        parts[i](rank_in(MPI_COMM_WORLD));
        check_scratch();
    }
    free(halves[0]);
}
