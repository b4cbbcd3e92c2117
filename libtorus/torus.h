/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * libtorus: distributed arrays, and transfers between them in an order that suits the network.
 * libtorus(3) is the manual.
 *
 * No function prints or aborts. A collective one is called by all ranks of the context, in the same
 * order, and gives all of them the same code and message.
 */

#ifndef TORUS_H
#define TORUS_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

/* Errors */

typedef enum {
    TORUS_SUCCESS,
    TORUS_E_ARGUMENT,
    TORUS_E_MEMORY,
    TORUS_E_MPI,
    TORUS_E_TOPOLOGY, /* it cannot be read, or differs between hosts */
    TORUS_E_MISMATCH, /* descriptions that should agree do not */
    TORUS_E_OVERLAP,  /* of a source and a target buffer */
    TORUS_E_STATE,    /* the call does not fit those before it */
    TORUS_E_LIMIT,
    TORUS_E_FILE
} torus_code_t;

const char *torus_strerror(torus_code_t code);

/* The cause of this thread's last error, in one line. */
const char *torus_last_error(void);

/* Contexts: a communicator's ranks, and where they are on the network */

typedef struct torus_context torus_context_t;

/* Collective. All ranks named below are those of `comm`. */
torus_code_t torus_context_create(MPI_Comm comm, torus_context_t **context);

/* Collective. What was connected in the context lives on. */
void torus_context_free(torus_context_t *context);

/* Distributions. They need no context, and never change once made. */

#define TORUS_MAX_DIMS 8

typedef enum {
    TORUS_INDIVISIBLE,
    TORUS_BLOCK,
    TORUS_BLOCK_CYCLIC
} torus_split_t;

/* What an overlap holds beyond the array's edge. */
typedef enum {
    TORUS_TRUNCATE, /* nothing: it stops there */
    TORUS_PAD_VALUE,
    TORUS_PAD_REPEAT, /* the element at the edge */
    TORUS_TOROIDAL
} torus_edge_policy_t;

typedef struct {
    int64_t width;
    torus_edge_policy_t policy;
} torus_overlap_t;

typedef struct {
    int64_t length;
    torus_split_t split;
    int processes;    /* 0 leaves the number to the library */
    int64_t minimum;  /* TORUS_BLOCK: a part has none or this many, if the dimension has */
    int64_t multiple; /* TORUS_BLOCK: of every part's length; the last also takes what is left */
    int64_t block;    /* TORUS_BLOCK_CYCLIC: the blocks' length */
    torus_overlap_t before; /* of each block */
    torus_overlap_t after;
} torus_dim_t;

/* A field that is zero has its default; ndims, element_size and rank_count have none. */
typedef struct {
    int ndims;
    torus_dim_t dims[TORUS_MAX_DIMS];
    size_t element_size;
    const void *pad; /* one element, for TORUS_PAD_VALUE; by default zero bytes */

    int rank_count;
    const int *ranks; /* the process grid, last dimension fastest; by default 0, 1, 2... */

    int order[TORUS_MAX_DIMS]; /* dimensions in memory, slowest first; by default 0, 1, 2... */
    size_t alignment;          /* bytes: of each line of the fastest dimension in its buffer */
    bool equal_strides;        /* all ranks have the strides and buffer size of the largest part */
} torus_dist_spec_t;

typedef struct torus_dist torus_dist_t;

/* Local indices count from the start of the first block's overlap. */
typedef struct {
    int processes[TORUS_MAX_DIMS];  /* of the grid */
    int coords[TORUS_MAX_DIMS];     /* in it; -1 for a rank outside the group */
    int64_t blocks[TORUS_MAX_DIMS]; /* how many */
    int64_t extent[TORUS_MAX_DIMS]; /* local indices, overlaps included */
    int64_t stride[TORUS_MAX_DIMS]; /* in elements */
    size_t bytes;                   /* of the buffer */
} torus_part_t;

/* One block of a part, along one dimension. */
typedef struct {
    int64_t first; /* global index */
    int64_t length;
    int64_t local;  /* index of `first` */
    int64_t before; /* overlap, less what is truncated */
    int64_t after;
} torus_dist_block_t;

torus_code_t torus_dist_create(const torus_dist_spec_t *spec, torus_dist_t **dist);
void torus_dist_free(torus_dist_t *dist);

torus_code_t torus_dist_part(const torus_dist_t *dist, int rank, torus_part_t *part);
torus_code_t torus_dist_block(const torus_dist_t *dist, int rank, int dim, int64_t index,
                              torus_dist_block_t *block);

/* Which rank owns an element, and where. */
torus_code_t torus_dist_to_local(const torus_dist_t *dist, const int64_t *global, int *rank,
                                 int64_t *local);

/* The inverse. In an overlap beyond the edge, an index is negative or past the last. */
torus_code_t torus_dist_to_global(const torus_dist_t *dist, int rank, const int64_t *local,
                                  int64_t *global);

/* Transfers: an array's reorganisation from one distribution to another */

typedef struct torus_reorg torus_reorg_t;

/* NULL, or a field that is zero, gives the default. */
typedef struct {
    int threads;     /* that share the local work, the caller included; the others call no MPI */
    bool background; /* a thread keeps transfers moving; needs MPI_THREAD_MULTIPLE */
    size_t window;   /* as coll_torus_window; the same on all ranks */
} torus_reorg_options_t;

/* Collective. A buffer of 0 bytes may be NULL. The distributions may be freed afterwards. */
torus_code_t torus_reorg_connect(torus_context_t *context, const torus_dist_t *source,
                                 const void *source_buffer, const torus_dist_t *target,
                                 void *target_buffer, const torus_reorg_options_t *options,
                                 torus_reorg_t **reorg);

/* Collective: other buffers for the runs to come. */
torus_code_t torus_reorg_rebind(torus_reorg_t *reorg, const void *source_buffer,
                                void *target_buffer);

/* Every rank that has a part starts it equally often. run is start, then wait. */
torus_code_t torus_reorg_run(torus_reorg_t *reorg);
torus_code_t torus_reorg_start(torus_reorg_t *reorg);
torus_code_t torus_reorg_test(torus_reorg_t *reorg, bool *done);
torus_code_t torus_reorg_wait(torus_reorg_t *reorg);

/* Collective. It waits for a run that has been started. */
void torus_reorg_free(torus_reorg_t *reorg);

/* Moves all that has been started, as every test and wait does. It waits for no other rank. */
void torus_progress(void);

/* Arrival by source. A source has arrived when all that it sends here is in the target buffer. */

/* The ranks that send here, in rising order. The list lasts as long as the transfer. */
torus_code_t torus_reorg_sources(const torus_reorg_t *reorg, const int **ranks, int *count);

/* A source fills the product, over the dimensions, of these ranges of local indices. */
torus_code_t torus_reorg_range_count(const torus_reorg_t *reorg, int source, int dim,
                                     int64_t *count);
torus_code_t torus_reorg_range(const torus_reorg_t *reorg, int source, int dim, int64_t index,
                               int64_t *first, int64_t *length);

torus_code_t torus_reorg_test_source(torus_reorg_t *reorg, int source, bool *arrived);
torus_code_t torus_reorg_wait_source(torus_reorg_t *reorg, int source);

/* Each source once a run, as they arrive, and then MPI_UNDEFINED. */
torus_code_t torus_reorg_wait_any(torus_reorg_t *reorg, int *source);

/* Called once a run for each source, from this transfer's own tests and waits. NULL ends that. */
typedef void (*torus_arrival_fn_t)(void *argument, int source);
torus_code_t torus_reorg_on_arrival(torus_reorg_t *reorg, torus_arrival_fn_t callback,
                                    void *argument);

/* Transposes: from the rows of a matrix to those of its transpose, both by TORUS_BLOCK */

/* Which of `length` rows one of `ranks` ranks has. */
torus_code_t torus_transpose_part(int64_t length, int ranks, int rank, int64_t *first,
                                  int64_t *count);

/* Collective. Each buffer holds the rank's rows, one after the other. */
torus_code_t torus_transpose_connect(torus_context_t *context, int64_t rows, int64_t columns,
                                     size_t element_size, const void *matrix, void *transpose,
                                     const torus_reorg_options_t *options, torus_reorg_t **reorg);

/* Pools: a stream of frames through one transfer, in buffers that the library owns */

typedef struct torus_pool torus_pool_t;

typedef enum {
    TORUS_SOURCE,
    TORUS_TARGET
} torus_side_t;

/* Collective. A rank has `buffers` of them on each side whose group it is in. */
torus_code_t torus_pool_connect(torus_context_t *context, const torus_dist_t *source,
                                const torus_dist_t *target, int buffers,
                                const torus_reorg_options_t *options, torus_pool_t **pool);

/* Waits for an empty buffer on the source side, or for the next frame on the target side. */
torus_code_t torus_pool_acquire(torus_pool_t *pool, torus_side_t side, void **buffer);

/* The same, but it gives NULL instead of waiting. */
torus_code_t torus_pool_try_acquire(torus_pool_t *pool, torus_side_t side, void **buffer);

/* Sends a source buffer, or gives a target buffer back: the oldest that the rank holds. */
torus_code_t torus_pool_release(torus_pool_t *pool, torus_side_t side, void *buffer);

/* Collective. It frees the pool even if it fails, as when the sources sent unequal numbers. */
torus_code_t torus_pool_free(torus_pool_t *pool);

/* Levels of the network. The manual says what makes a site. */

typedef enum {
    TORUS_SITE,
    TORUS_SWITCH, /* the one that a host hangs from */
    TORUS_HOST
} torus_level_t;

/* Collective: the ranks that share this rank's site, switch or host. The caller frees it. */
torus_code_t torus_comm_split(torus_context_t *context, torus_level_t level, MPI_Comm *comm);

/* Collective: the lowest rank of each of them. The others get MPI_COMM_NULL. */
torus_code_t torus_comm_leaders(torus_context_t *context, torus_level_t level, MPI_Comm *comm);

/* Sites are numbered from 0, in the topology's order. `sites` may be NULL. */
torus_code_t torus_site_of(const torus_context_t *context, int rank, int *site, int *sites);

/* Masks: which cells of a two-dimensional grid are fixed */

typedef struct torus_mask torus_mask_t;

/* `fixed` has a byte for each cell, row by row, or is NULL if all are free. */
torus_code_t torus_mask_create(int64_t width, int64_t height, const unsigned char *fixed,
                               torus_mask_t **mask);

/* From a PBM or PGM image, or from text. */
torus_code_t torus_mask_read(const char *path, torus_mask_t **mask);

/* A byte for each cell, 1 if it is fixed, which lasts as long as the mask. */
const unsigned char *torus_mask_cells(const torus_mask_t *mask, int64_t *width, int64_t *height);

void torus_mask_free(torus_mask_t *mask);

/* Partitions: a rectangle of the grid for each rank. */

typedef struct torus_partition torus_partition_t;

/* All zero for a rank that is left out. */
typedef struct {
    int64_t x;
    int64_t y;
    int64_t width;
    int64_t height;
} torus_rect_t;

/* NULL, or a field that is zero, gives the default. */
typedef struct {
    const double *speeds; /* by rank; 1 for all */
    double cell_seconds;  /* that a step takes for each free cell at speed 1; 2 ns */
    size_t element_size;  /* of a cell; 8 */
    bool overlaps;        /* the solver works between torus_halo_start and torus_halo_wait */
} torus_partition_options_t;

/* Collective: each rank's speed on a five-point stencil, for the default cell_seconds. */
torus_code_t torus_speeds_measure(torus_context_t *context, double *speeds);

/* Collective: the quickest cuts that the search finds for rank 0's mask and options. */
torus_code_t torus_partition_search(const torus_context_t *context, const torus_mask_t *mask,
                                    const torus_partition_options_t *options,
                                    torus_partition_t **partition);

/* Collective: equal strips across the longer side, in the order of the ranks. */
torus_code_t torus_partition_strips(const torus_context_t *context, const torus_mask_t *mask,
                                    const torus_partition_options_t *options,
                                    torus_partition_t **partition);

torus_code_t torus_partition_read(const char *path, torus_partition_t **partition);
torus_code_t torus_partition_write(const torus_partition_t *partition, const char *path);

torus_code_t torus_partition_rect(const torus_partition_t *partition, int rank, torus_rect_t *rect);

/* Seconds a step; 0 for one that was read from a file. */
double torus_partition_estimate(const torus_partition_t *partition);

void torus_partition_free(torus_partition_t *partition);

/* Halos. A field is a rank's rectangle with one ghost cell all round, stored row by row. */

typedef struct torus_halo torus_halo_t;

/* NULL, or a field that is zero, gives the default. All ranks give the same. */
typedef struct {
    int points;          /* of the stencil: 5 or 9 */
    size_t element_size; /* 8 */
    bool sends_fixed;    /* fill every ghost cell that a rank owns, not just those that matter */
} torus_halo_options_t;

/* Collective. The partition and the mask may then be freed. */
torus_code_t torus_halo_connect(torus_context_t *context, const torus_partition_t *partition,
                                const torus_mask_t *mask, const torus_halo_options_t *options,
                                torus_halo_t **halo);

/* Until the wait, the field's ghost cells are the library's. exchange is start, then wait. */
torus_code_t torus_halo_exchange(torus_halo_t *halo, void *field);
torus_code_t torus_halo_start(torus_halo_t *halo, void *field);
torus_code_t torus_halo_wait(torus_halo_t *halo);

/* Collective: all get the values of the ranks that have cells, combined by, say, MPI_MAX. */
torus_code_t torus_halo_reduce(torus_halo_t *halo, double *values, int count, MPI_Op op);

/* Collective: the root gets the whole grid, row by row, with no ghost cells. */
torus_code_t torus_halo_gather(torus_halo_t *halo, const void *field, int root, void *grid);

/* Collective. It waits for an exchange that has been started. */
void torus_halo_free(torus_halo_t *halo);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
