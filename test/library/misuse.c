/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Mistakes of one rank, of which all must hear alike; and calls out of order. */

#include <string.h>
#include <unistd.h>

#include "job.h"

#define SIDE 64

static double matrices[2][SIDE * SIDE];

static void all_get(torus_code_t code, torus_code_t expected, const char *words)
{
    char first[1024];

    REQUIRE(expected == code && NULL != strstr(torus_last_error(), words));
    snprintf(first, sizeof(first), "%s", torus_last_error());
    MPI_Bcast(first, sizeof(first), MPI_CHAR, 0, MPI_COMM_WORLD);
    REQUIRE(0 == strcmp(first, torus_last_error()));
}

typedef struct {
    torus_dist_spec_t specs[2];
    double *buffers[2];
    torus_reorg_options_t options;
} connect_request_t;

static connect_request_t good_request(void)
{
    connect_request_t request = {.buffers = {matrices[0], matrices[1]}};

    for (int cut = 0; cut < 2; ++cut) {
        request.specs[cut] = (torus_dist_spec_t){.ndims = 2,
                                                 .dims = {{.length = SIDE}, {.length = SIDE}},
                                                 .element_size = 8,
                                                 .rank_count = size};
        request.specs[cut].dims[cut].split = TORUS_BLOCK;
    }
    return request;
}

/* With `pool`, it connects a pool instead. A bad description gives a NULL distribution. */
static torus_code_t connect(const connect_request_t *request, torus_reorg_t **reorg, int buffers,
                            torus_pool_t **pool)
{
    torus_dist_t *dists[2];

    torus_dist_create(&request->specs[0], &dists[0]);
    torus_dist_create(&request->specs[1], &dists[1]);
    const torus_code_t code =
        NULL != pool
            ? torus_pool_connect(context, dists[0], dists[1], buffers, &request->options, pool)
            : torus_reorg_connect(context, dists[0], request->buffers[0], dists[1],
                                  request->buffers[1], &request->options, reorg);
    torus_dist_free(dists[0]);
    torus_dist_free(dists[1]);
    return code;
}

#define RANK_2(change, code, words)                                                                \
    do {                                                                                           \
        connect_request_t request = good_request();                                                \
        torus_reorg_t *reorg = NULL;                                                               \
        (void) (2 == rank && ((change), true));                                                    \
        all_get(connect(&request, &reorg, 0, NULL), code, "rank 2: " words);                       \
        REQUIRE(NULL == reorg);                                                                    \
    } while (0)

static void disagree(void)
{
    const int swapped[] = {1, 0, 2, 3};
    const double one = 1;

    RANK_2(request.specs[0].dims[1].length = request.specs[1].dims[1].length = 60, TORUS_E_MISMATCH,
           "the source differs from rank 0's in the length of dimension 1");
    RANK_2(request.specs[1].dims[0].length = 60, TORUS_E_MISMATCH,
           "dimension 0 is 64 long in the source, and 60");
    RANK_2(request.specs[1].dims[1].after.width = 1, TORUS_E_MISMATCH,
           "the target differs from rank 0's in the overlap");
    RANK_2(request.specs[1].ranks = swapped, TORUS_E_MISMATCH,
           "the target differs from rank 0's in the ranks");
    RANK_2(request.specs[0].order[0] = 1, TORUS_E_MISMATCH,
           "the source differs from rank 0's in the order");
    RANK_2(request.specs[1].pad = &one, TORUS_E_MISMATCH,
           "the target differs from rank 0's in the pad");
    RANK_2(request.options.window = 4096, TORUS_E_MISMATCH, "the window");
    RANK_2(request.specs[0].ndims = 0, TORUS_E_ARGUMENT, "the source distribution is NULL");
    RANK_2(request.specs[0].rank_count = 5, TORUS_E_ARGUMENT, "the source has rank 4");
    RANK_2(request.options.threads = 1025, TORUS_E_LIMIT, "threads is 1025");
    RANK_2(request.options.background = true, TORUS_E_ARGUMENT, "background needs");
    RANK_2(request.buffers[1] = NULL, TORUS_E_ARGUMENT, "the target buffer is NULL");
    RANK_2(request.buffers[1] = matrices[0] + SIDE * SIDE / 4 - 1, TORUS_E_OVERLAP,
           "the source and target buffers overlap");
}

static void connect_differently(void)
{
    connect_request_t request = good_request();
    torus_reorg_t *reorg = NULL;
    torus_pool_t *pool = NULL;

    all_get(connect(&request, &reorg, 2, 2 == rank ? &pool : NULL), TORUS_E_MISMATCH,
            "rank 2: it connects a pool, but rank 0 a transfer");

    /* A transpose is a transfer like any other. */
    request.specs[TORUS_TARGET].order[0] = 1;
    OK(2 == rank
           ? torus_transpose_connect(context, SIDE, SIDE, 8, matrices[0], matrices[1], NULL, &reorg)
           : connect(&request, &reorg, 0, NULL));
    torus_reorg_free(reorg);
    all_get(torus_transpose_connect(context, 2 == rank ? -1 : SIDE, SIDE, 8, matrices[0],
                                    matrices[1], NULL, &reorg),
            TORUS_E_ARGUMENT, "rank 2: dimension 0: length is -1");
}

static void misuse_transfer(void)
{
    const connect_request_t request = good_request();
    torus_reorg_t *reorg = NULL;

    OK(connect(&request, &reorg, 0, NULL));
    REQUIRE(TORUS_E_STATE == torus_reorg_wait_source(reorg, 0));
    all_get(torus_reorg_rebind(reorg, matrices[0], matrices[1 != rank]), TORUS_E_OVERLAP,
            "rank 1: ");
    OK(torus_reorg_rebind(reorg, matrices[1], matrices[1] + SIDE * SIDE / 4));
    matrices[1][0] = 7;
    OK(torus_reorg_start(reorg));
    REQUIRE(TORUS_E_STATE == torus_reorg_start(reorg));
    REQUIRE(TORUS_E_ARGUMENT == torus_reorg_wait_source(reorg, size));
    torus_reorg_free(reorg);
    REQUIRE(0 != rank || 7 == matrices[1][SIDE * SIDE / 4]);
}

static void count_arrival(void *count, int source)
{
    REQUIRE(0 == source);
    ++*(int *) count;
}

/* A run that has ended unseen is treated as one that is still under way. */
static void end_unseen(void)
{
    torus_context_t *alone = NULL;
    torus_reorg_t *reorgs[2] = {NULL, NULL};
    int count = 0;

    OK(torus_context_create(MPI_COMM_SELF, &alone));
    for (int i = 0; i < 2; ++i) {
        OK(torus_transpose_connect(alone, 2, 2, 8, matrices[0], matrices[1], NULL, &reorgs[i]));
    }
    OK(torus_reorg_start(reorgs[0]));
    OK(torus_reorg_run(reorgs[1]));
    OK(torus_reorg_on_arrival(reorgs[0], count_arrival, &count));
    REQUIRE(TORUS_E_STATE == torus_reorg_start(reorgs[0]));
    REQUIRE(TORUS_E_STATE == torus_reorg_rebind(reorgs[0], matrices[0], matrices[1]));
    OK(torus_reorg_wait(reorgs[0]));
    REQUIRE(1 == count);

    OK(torus_reorg_on_arrival(reorgs[1], count_arrival, &count));
    OK(torus_reorg_wait(reorgs[1]));
    REQUIRE(1 == count);
    torus_reorg_free(reorgs[0]);
    torus_reorg_free(reorgs[1]);
    torus_context_free(alone);
}

static void misuse_pool(void)
{
    const connect_request_t request = good_request();
    torus_pool_t *pool = NULL;
    void *buffers[3];

    all_get(connect(&request, NULL, 3 == rank ? 0 : 2, &pool), TORUS_E_ARGUMENT,
            "rank 3: buffers is 0");
    all_get(connect(&request, NULL, 1025, &pool), TORUS_E_LIMIT, "buffers is 1025");
    OK(connect(&request, NULL, 2, &pool));
    REQUIRE(TORUS_E_STATE == torus_pool_acquire(pool, TORUS_TARGET, &buffers[0]));
    OK(torus_pool_acquire(pool, TORUS_SOURCE, &buffers[0]));
    OK(torus_pool_acquire(pool, TORUS_SOURCE, &buffers[1]));
    OK(torus_pool_try_acquire(pool, TORUS_SOURCE, &buffers[2]));
    REQUIRE(NULL == buffers[2]
            && TORUS_E_STATE == torus_pool_acquire(pool, TORUS_SOURCE, &buffers[2]));
    REQUIRE(TORUS_E_STATE == torus_pool_release(pool, TORUS_SOURCE, buffers[1]));
    for (int i = 0; i < rank % 3; ++i) {
        OK(torus_pool_release(pool, TORUS_SOURCE, buffers[i]));
    }
    all_get(torus_pool_free(pool), TORUS_E_MISMATCH, "released 2 frames, and another 0");
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    REQUIRE(NULL != file && fputs(text, file) >= 0 && 0 == fclose(file));
}

/* In the folder `home`, which has .openmpi. */
static void break_topology(const char *home)
{
    const char *variable = "OMPI_MCA_coll_torus_topology";
    torus_context_t *other = NULL;

    if (1 == rank) {
        REQUIRE(0 == chdir(home) && 0 == setenv("HOME", home, 1));
        write_file("other.conf", "SwitchName=s Nodes=x[0-9]\n");
        write_file(".openmpi/mca-params.conf",
                   "# coll_torus_topology=a\ncoll_torus_topology = ~/none.conf \r\n");
        setenv(variable, "other.conf", 1);
    }
    all_get(torus_context_create(MPI_COMM_WORLD, &other), TORUS_E_TOPOLOGY,
            "rank 1: the topology on host");
    if (1 == rank) {
        unsetenv(variable);
    }
    all_get(torus_context_create(MPI_COMM_WORLD, &other), TORUS_E_TOPOLOGY,
            "/none.conf: No such file");
    REQUIRE(NULL == other && TORUS_E_ARGUMENT == torus_context_create(MPI_COMM_NULL, &other));
}

/* As C++ destructors do, in a main() that ends with MPI_Finalize. */
static int outlive_mpi(void)
{
    const connect_request_t request = good_request();
    torus_context_t *late = context;
    torus_reorg_t *reorgs[2] = {NULL, NULL};
    torus_pool_t *pool = NULL;

    OK(connect(&request, &reorgs[0], 0, NULL));
    OK(connect(&request, NULL, 2, &pool));
    context = NULL;
    const int status = end_job();

    REQUIRE(TORUS_E_STATE == torus_reorg_run(reorgs[0]));
    REQUIRE(TORUS_E_STATE == torus_transpose_connect(late, 0, 0, 8, NULL, NULL, NULL, &reorgs[1]));
    REQUIRE(TORUS_E_STATE == torus_pool_free(pool));
    REQUIRE(NULL != strstr(torus_last_error(), "finalised"));
    torus_reorg_free(reorgs[0]);
    torus_context_free(late);
    return status;
}

int main(int argc, char **argv)
{
    const torus_code_t too_early = torus_context_create(MPI_COMM_WORLD, &context);

    begin_job(MPI_THREAD_SINGLE);
    REQUIRE(TORUS_E_STATE == too_early && 4 == size && 2 == argc);
    disagree();
    connect_differently();
    misuse_transfer();
    end_unseen();
    misuse_pool();
    break_topology(argv[1]);
    return outlive_mpi();
}
