/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Makes partitions: first between the sites, and then within each. */

#include "grids/partition.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "errors.h"
#include "network/agreement.h"
#include "network/context.h"

/* For each of the two stages. Effort is counted, not timed, so that the answer can be repeated. */
#define EFFORT 8000000

static torus_partition_t *make_empty(const torus_costs_t *costs)
{
    const torus_layout_t *layout = costs->layout;
    const int size = layout->placement->size;
    torus_partition_t *partition = calloc(1, torus_partition_bytes(size));

    if (NULL != partition) {
        *partition = (torus_partition_t){costs->mask->width,
                                         costs->mask->height,
                                         costs->mask->digest,
                                         layout->fingerprint,
                                         false,
                                         0,
                                         size};
        for (int rank = 0; rank < size; ++rank) {
            partition->subdomains[rank].site = layout->site_of[rank];
        }
    }
    return partition;
}

static int list_sites(const torus_costs_t *costs, torus_worker_t *workers)
{
    const torus_layout_t *layout = costs->layout;

    for (int site = 0; site < layout->site_count; ++site) {
        workers[site] = (torus_worker_t){.id = site};
    }
    for (int rank = 0; rank < layout->placement->size; ++rank) {
        workers[layout->site_of[rank]].rank = rank;
        workers[layout->site_of[rank]].speed += torus_rank_speed(costs, rank);
    }
    return layout->site_count;
}

static int list_ranks(const torus_costs_t *costs, int site, torus_worker_t *workers)
{
    const torus_placement_t *placement = costs->layout->placement;
    const torus_range_t below = placement->nodes[costs->layout->site_node[site]].ranks;
    int count = 0;

    for (int position = below.first; position < below.first + below.count; ++position) {
        const int rank = placement->rank_at[position];

        if (site == costs->layout->site_of[rank]) {
            workers[count++] =
                (torus_worker_t){.id = rank, .rank = rank, .speed = torus_rank_speed(costs, rank)};
        }
    }
    return count;
}

int torus_first_workers(const torus_costs_t *costs, torus_worker_t *workers)
{
    return costs->layout->site_count > 1 ? list_sites(costs, workers)
                                         : list_ranks(costs, 0, workers);
}

/* Shares each site's region among its ranks. Returns NULL if memory ran out. */
static torus_partition_t *cut_sites(const torus_costs_t *costs, const torus_worker_t *sites,
                                    int site_count)
{
    torus_worker_t *ranks = calloc((size_t) costs->layout->placement->size, sizeof(*ranks));
    torus_partition_t *partition = NULL == ranks ? NULL : make_empty(costs);

    for (const torus_worker_t *site = sites; NULL != partition && site < sites + site_count;
         ++site) {
        const int count = 0 == site->region.rect.width ? 0 : list_ranks(costs, site->id, ranks);

        if (0 != count
            && !torus_cuts_search(costs, site->region, ranks, count,
                                  (int64_t) EFFORT * count / partition->size)) {
            free(partition);
            partition = NULL;
        }
        for (int i = 0; NULL != partition && i < count; ++i) {
            const double time = torus_worker_time(costs, ranks[i].region, ranks[i].speed);

            partition->subdomains[ranks[i].id].rect = ranks[i].region.rect;
            partition->estimate = TORUS_MAX(partition->estimate, time);
        }
    }
    free(ranks);
    return partition;
}

torus_partition_t *torus_partition_by_search(const torus_costs_t *costs)
{
    const torus_region_t whole = {.rect = torus_whole_grid(costs)};
    const int count = costs->layout->site_count;
    torus_worker_t *sites = calloc((size_t) count, sizeof(*sites));
    torus_partition_t *partition =
        NULL != sites && torus_cuts_search(costs, whole, sites, list_sites(costs, sites), EFFORT)
            ? cut_sites(costs, sites, count)
            : NULL;

    free(sites);
    return partition;
}

/* Whole lines cross all cuts at once, so those that share a link add up. */
static double cross(const torus_costs_t *costs, int from, int to, int64_t cells, int64_t *loads)
{
    const torus_path_cost_t path = torus_path_cost(costs, from, to, 1);
    int32_t links[TORUS_MAX_ROUTE];
    double seconds = (double) cells * path.seconds_per_cell;

    for (int32_t hops = torus_route(costs->layout->placement, from, to, links); hops-- > 0;) {
        /* Lines go both ways, so a cable counts and not its direction. */
        const int64_t load = loads[links[hops] / 2] += cells;
        const double busy = (double) load * (double) costs->options.element_size
                            / torus_link_node(costs->layout->placement, links[hops])->rate;

        seconds = TORUS_MAX(seconds, busy);
    }
    return path.latency + seconds;
}

torus_partition_t *torus_partition_by_strips(const torus_costs_t *costs)
{
    const torus_rect_t whole = torus_whole_grid(costs);
    const torus_cut_t cut = whole.width > whole.height ? TORUS_VERTICAL : TORUS_HORIZONTAL;
    const int64_t span = torus_rect_span(whole, cut);
    const int64_t strips = TORUS_MIN(costs->layout->placement->size, span);
    int64_t *loads = calloc((size_t) costs->layout->placement->node_count, sizeof(*loads));
    torus_partition_t *partition = NULL == loads ? NULL : make_empty(costs);
    double work = 0;
    double exchange = 0;

    for (int rank = 0; NULL != partition && rank < strips; ++rank) {
        const torus_rect_t rect =
            torus_rect_slice(whole, cut, rank * span / strips, (rank + 1) * span / strips);
        const double own = (double) torus_free_cells(costs, rect) / torus_rank_speed(costs, rank);
        const double line =
            0 == rank ? 0
                      : cross(costs, rank - 1, rank, TORUS_MIN(whole.width, whole.height), loads);

        partition->subdomains[rank].rect = rect;
        work = TORUS_MAX(work, own);
        exchange = TORUS_MAX(exchange, line);
        partition->estimate = torus_step_time(costs, work, exchange);
    }
    free(loads);
    return partition;
}

/* Returns the quicker and frees the other. If either is NULL, it frees both and returns NULL. */
static torus_partition_t *quicker(torus_partition_t *a, torus_partition_t *b)
{
    if (NULL == a || NULL == b) {
        free(a);
        free(b);
        return NULL;
    }
    const bool b_wins = b->estimate < a->estimate;
    torus_partition_t *kept = b_wins ? b : a;

    free(b_wins ? a : b);
    return kept;
}

/*
 * The search can miss two answers. Its first stage ignores the cost of cuts within a site, so one
 * site alone may be quicker. And it adds up the cells of nested cuts, so strips may be quicker.
 */
torus_partition_t *torus_partition_best(const torus_costs_t *costs)
{
    const torus_rect_t whole = torus_whole_grid(costs);
    torus_worker_t *sites = calloc((size_t) costs->layout->site_count, sizeof(*sites));
    torus_partition_t *best = NULL == sites ? NULL : torus_partition_by_search(costs);
    const int count = NULL == sites ? 0 : list_sites(costs, sites);

    for (int i = 0; NULL != best && count > 1 && i < count; ++i) {
        if ((double) torus_free_cells(costs, whole) / sites[i].speed < best->estimate) {
            sites[i].region.rect = whole;
            best = quicker(best, cut_sites(costs, &sites[i], 1));
        }
    }
    free(sites);
    return quicker(best, torus_partition_by_strips(costs));
}

typedef torus_partition_t *(*method_t)(const torus_costs_t *costs);

/* Only rank 0 needs the search's time and tables. The others make room for its answer. */
static torus_code_t make_own(const torus_context_t *context, const torus_mask_t *mask,
                             const torus_partition_options_t *options, method_t method,
                             torus_partition_t **partition)
{
    torus_costs_t costs = {.layout = &context->layout, .mask = mask};
    torus_code_t code = 0 == context->rank
                            ? torus_costs_init(&costs, &context->layout, mask, options)
                            : TORUS_SUCCESS;

    if (TORUS_SUCCESS == code) {
        *partition = (0 == context->rank ? method : make_empty)(&costs);
        code = NULL == *partition ? TORUS_NO_MEMORY() : code;
    }
    torus_costs_free(&costs);
    return code;
}

static torus_code_t make(const torus_context_t *context, const torus_mask_t *mask,
                         const torus_partition_options_t *options, method_t method,
                         torus_partition_t **partition)
{
    torus_partition_t *made = NULL;

    if (NULL != partition) {
        *partition = NULL;
    }
    if (NULL == context) {
        return TORUS_NULL_ARGUMENT();
    }
    torus_code_t code = torus_agree(
        context->comm, NULL == mask || NULL == partition
                           ? TORUS_RAISE(TORUS_E_ARGUMENT, "the mask or the partition is NULL")
                           : make_own(context, mask, options, method, &made));

    if (TORUS_SUCCESS == code) {
        code = torus_check_mpi(MPI_Bcast(made, (int) torus_partition_bytes(context->size), MPI_BYTE,
                                         0, context->comm));
    }
    if (TORUS_SUCCESS == code && NULL != partition) {
        *partition = made;
    } else {
        free(made);
    }
    return code;
}

torus_code_t torus_partition_search(const torus_context_t *context, const torus_mask_t *mask,
                                    const torus_partition_options_t *options,
                                    torus_partition_t **partition)
{
    return make(context, mask, options, torus_partition_best, partition);
}

torus_code_t torus_partition_strips(const torus_context_t *context, const torus_mask_t *mask,
                                    const torus_partition_options_t *options,
                                    torus_partition_t **partition)
{
    return make(context, mask, options, torus_partition_by_strips, partition);
}

torus_code_t torus_partition_check(const torus_partition_t *partition, const torus_layout_t *layout,
                                   const torus_mask_t *mask)
{
    if (partition->width != mask->width || partition->height != mask->height) {
        return TORUS_RAISE(TORUS_E_MISMATCH,
                           "the partition is of %" PRId64 " x %" PRId64
                           " cells, but the mask has %" PRId64 " x %" PRId64,
                           partition->width, partition->height, mask->width, mask->height);
    }
    if (partition->mask_digest != mask->digest) {
        return TORUS_RAISE(TORUS_E_MISMATCH,
                           "the partition was made for another mask of this size");
    }
    if (partition->size != layout->placement->size) {
        return TORUS_RAISE(TORUS_E_MISMATCH, "the partition is for %d ranks, but there are %d",
                           partition->size, layout->placement->size);
    }
    if (!partition->fits_any_topology && partition->fingerprint != layout->fingerprint) {
        return TORUS_RAISE(TORUS_E_MISMATCH, "the partition was made for another topology");
    }
    for (int rank = 0; rank < partition->size; ++rank) {
        if (partition->subdomains[rank].site != layout->site_of[rank]) {
            return TORUS_RAISE(
                TORUS_E_MISMATCH,
                "the partition has rank %d in site %" PRId64 ", but its host, %s, is in site %d",
                rank, partition->subdomains[rank].site,
                torus_host(layout->placement, torus_host_of(layout->placement, rank))->name,
                layout->site_of[rank]);
        }
    }
    return TORUS_SUCCESS;
}

torus_code_t torus_partition_rect(const torus_partition_t *partition, int rank, torus_rect_t *rect)
{
    if (NULL == partition || NULL == rect) {
        return TORUS_NULL_ARGUMENT();
    }
    if (rank < 0 || rank >= partition->size) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "the partition is for %d ranks, so it lacks rank %d",
                           partition->size, rank);
    }
    *rect = partition->subdomains[rank].rect;
    return TORUS_SUCCESS;
}

double torus_partition_estimate(const torus_partition_t *partition)
{
    return NULL == partition ? 0 : partition->estimate;
}

void torus_partition_free(torus_partition_t *partition)
{
    free(partition);
}
