/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * neighbour FIRST-SEED COUNT
 *
 * A seed draws a communicator with a topology, settings, and calls of the neighbour collectives.
 * Their results are held against MPI-4's rule, worked out here without MPI's help. Any 15
 * consecutive seeds start with each collective in each form.
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/buffer.h"
#include "support/form.h"
#include "support/persistent.h"

#define MAX_DIMS 4
#define MAX_CALLS 4
#define MAX_CUTS 40
#define DEFAULT_SCRATCH (256L << 20)

typedef enum {
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    KIND_COUNT
} kind_t;

static const struct {
    const char *name;
    arrangement_t arrangement;
    bool gathers; /* one block goes to all neighbours */
} kinds[] = {
    {"allgather", BLOCKS_REGULAR, true}, {"allgatherv", BLOCKS_VARIED, true},
    {"alltoall", BLOCKS_REGULAR, false}, {"alltoallv", BLOCKS_VARIED, false},
    {"alltoallw", BLOCKS_TYPED, false},
};

typedef struct {
    int ndims;
    int dims[MAX_DIMS];
    int periods[MAX_DIMS];
} shape_t;

/* A block of some rank's send buffer. */
typedef struct {
    int rank; /* or MPI_PROC_NULL */
    int block;
} origin_t;

typedef struct {
    uint64_t seed;
    int window; /* 0 for the default, like the next two */
    int segment;
    int scratch;
    char topology[64];
    MPI_Comm comm;
    bool by_torus; /* otherwise Open MPI runs the calls */
    int sends;
    int receives;
    origin_t origins[MAX_RANKS]; /* by block of the receive buffer */
} trial_t;

typedef struct {
    kind_t kind;
    form_t form;
    uint64_t seed;
    unit_t unit;
    int most_units;
    int grain; /* divides all blocks, so that datatypes of several units fit them */
    char name[32];
    buffer_t send;
    buffer_t receive;
    MPI_Aint send_offsets[MAX_RANKS];
    MPI_Aint receive_offsets[MAX_RANKS];
} call_t;

/* Small numbers are as likely as large ones. */
static int draw_scale(random_t *random, int least_bits, int most_bits)
{
    const int bits = random_in(random, least_bits, most_bits - 1);
    return random_in(random, 1 << bits, 2 << bits);
}

static shape_t draw_shape(random_t *random, int ranks)
{
    shape_t shape = {.ndims = one_in(random, 16) ? 0 : random_in(random, 1, MAX_DIMS)};
    int order[MAX_DIMS];

    random_order(random, order, shape.ndims);
    for (int i = 0; i < shape.ndims; ++i) {
        const int most = i + 1 < shape.ndims && ranks > 3 ? 3 : ranks;
        shape.dims[order[i]] = one_in(random, 2) ? most : random_in(random, 1, most);
        shape.periods[order[i]] = !one_in(random, 3);
        ranks /= shape.dims[order[i]];
    }
    return shape;
}

static void cut_sub_grid(trial_t *trial, shape_t *shape, random_t *random)
{
    const shape_t whole = *shape;
    MPI_Comm grid = trial->comm;
    int kept[MAX_DIMS] = {0};

    shape->ndims = 0;
    for (int d = 0; d < whole.ndims; ++d) {
        kept[d] = !one_in(random, 3);
        if (kept[d]) {
            shape->dims[shape->ndims] = whole.dims[d];
            shape->periods[shape->ndims++] = whole.periods[d];
        }
    }
    if (MPI_COMM_NULL != grid) {
        MPI_Cart_sub(grid, kept, &trial->comm);
        MPI_Comm_free(&grid);
    }
}

/* Block 2d comes from the negative neighbour, which sent it as its block 2d + 1, and the reverse.
 */
static void find_origins(trial_t *trial, const shape_t *shape)
{
    const int rank = rank_in(trial->comm);
    int stride = size_of(trial->comm);
    int length = snprintf(trial->topology, sizeof(trial->topology), "grid");

    trial->sends = trial->receives = 2 * shape->ndims;
    for (int d = 0; d < shape->ndims; ++d) {
        const int size = shape->dims[d];
        stride /= size;
        const int here = rank / stride % size;

        for (int positive = 0; positive < 2; ++positive) {
            const bool at_edge = here == (positive ? size - 1 : 0);
            const int steps = (positive ? 1 : -1) * (at_edge ? 1 - size : 1);
            trial->origins[2 * d + positive] =
                (origin_t){at_edge && !shape->periods[d] ? MPI_PROC_NULL : rank + steps * stride,
                           2 * d + 1 - positive};
        }
        length += snprintf(trial->topology + length, sizeof(trial->topology) - (size_t) length,
                           " %d%s", size, shape->periods[d] ? "p" : "");
    }
}

static void make_grid(trial_t *trial, random_t *random, MPI_Comm parent)
{
    shape_t shape = draw_shape(random, size_of(parent));

    MPI_Cart_create(parent, shape.ndims, shape.dims, shape.periods, one_in(random, 2),
                    &trial->comm);
    if (shape.ndims > 0 && one_in(random, 4)) {
        cut_sub_grid(trial, &shape, random);
    }
    if (one_in(random, 4) && MPI_COMM_NULL != trial->comm) {
        MPI_Comm original = trial->comm;
        MPI_Comm_dup(original, &trial->comm);
        MPI_Comm_free(&original);
    }
    if (MPI_COMM_NULL != trial->comm) {
        find_origins(trial, &shape);
        trial->by_torus = size_of(trial->comm) > 1;
    }
}

/* A ring, so that no rank is without neighbours, and chords. */
static bool has_edge(uint64_t seed, bool directed, int size, int from, int to)
{
    if (!directed && from > to) {
        return has_edge(seed, false, size, to, from);
    }
    const bool in_ring = to == (from + 1) % size || (!directed && from == (to + 1) % size);
    return from != to
           && (in_ring || 0 == mix(seed, (uint64_t) from * MAX_RANKS + (uint64_t) to) % 3);
}

/* Stores a rank's destinations below limit, and returns their number. */
static int list_targets(uint64_t seed, bool directed, int size, int from, int limit, int *targets)
{
    int count = 0;

    for (int to = 0; to < limit; ++to) {
        if (has_edge(seed, directed, size, from, to)) {
            targets[count++] = to;
        }
    }
    return count;
}

static void make_graph(trial_t *trial, bool directed, MPI_Comm parent)
{
    const int size = size_of(parent);
    const int rank = rank_in(parent);
    int targets[MAX_RANKS * MAX_RANKS];
    int sources[MAX_RANKS];
    int ends[MAX_RANKS];
    int weights[MAX_RANKS] = {0};

    snprintf(trial->topology, sizeof(trial->topology), "%sgraph", directed ? "distributed " : "");
    for (int from = 0; from < size; ++from) {
        if (has_edge(trial->seed, directed, size, from, rank)) {
            sources[trial->receives] = from;
            trial->origins[trial->receives++] =
                (origin_t){from, list_targets(trial->seed, directed, size, from, rank, targets)};
        }
    }
    trial->sends = list_targets(trial->seed, directed, size, rank, size, targets);
    if (directed) {
        MPI_Dist_graph_create_adjacent(parent, trial->receives, sources, weights, trial->sends,
                                       targets, weights, MPI_INFO_NULL, 0, &trial->comm);
        return;
    }
    for (int from = 0, count = 0; from < size; ++from) {
        count += list_targets(trial->seed, false, size, from, size, targets + count);
        ends[from] = count;
    }
    MPI_Graph_create(parent, size, ends, targets, 0, &trial->comm);
}

/* World rank 0, whose statistics are read, stays first so that small grids include it. */
static void make_comm(trial_t *trial, random_t *random)
{
    const int rank = rank_in(MPI_COMM_WORLD);
    int order[MAX_RANKS];
    MPI_Comm parent = MPI_COMM_NULL;

    trial->window = one_in(random, 2) ? draw_scale(random, 3, 17) : 0;
    trial->segment = one_in(random, 2) ? draw_scale(random, 0, 17) : 0;
    trial->scratch = one_in(random, 3) ? draw_scale(random, 8, 18) : 0;
    set_number("window", trial->window);
    set_number("segment", trial->segment);
    set_number("scratch", 0 != trial->scratch ? trial->scratch : DEFAULT_SCRATCH);
    random_order(random, order, size_of(MPI_COMM_WORLD));
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0 == rank ? -1 : order[rank], &parent);
    if (one_in(random, 8)) {
        make_graph(trial, one_in(random, 2), parent);
    } else {
        make_grid(trial, random, parent);
    }
    MPI_Comm_free(&parent);
}

/* From nothing to past the eager limit, but in a bounded number of segments and pieces. */
static int draw_bytes(const trial_t *trial, random_t *random)
{
    const int limits[] = {trial->window, trial->segment, trial->scratch / 8};
    int bytes = one_in(random, 12) ? 0 : draw_scale(random, 0, 19);

    for (int i = 0; i < LENGTH(limits); ++i) {
        if (0 != limits[i] && bytes > MAX_CUTS * limits[i]) {
            bytes = random_in(random, limits[i], MAX_CUTS * limits[i]);
        }
    }
    return bytes;
}

static uint64_t key_of(const call_t *call, origin_t origin)
{
    const int block = kinds[call->kind].gathers ? 0 : origin.block;
    return mix(mix(call->seed, (uint64_t) origin.rank), (uint64_t) block);
}

static int units_of(const call_t *call, origin_t origin)
{
    random_t random = {key_of(call, origin)};
    const int grains = call->most_units / call->grain;

    if (BLOCKS_REGULAR == kinds[call->kind].arrangement) {
        return grains * call->grain;
    }
    return one_in(&random, 4) ? 0 : random_in(&random, 0, grains) * call->grain;
}

/* Each rank draws datatypes of its own. Open MPI's own components get the tame ones. */
static void draw_buffers(call_t *call, const trial_t *trial)
{
    const int rank = rank_in(trial->comm);
    random_t random = {mix(~call->seed, (uint64_t) rank)};
    buffer_plan_t plan = {.arrangement = kinds[call->kind].arrangement,
                          .variety = trial->by_torus ? TYPES_ANY : TYPES_ALIKE,
                          .unit = call->unit,
                          .blocks = trial->receives};

    /* A grid of no dimensions has no blocks, but MPI still checks the count and the datatype. */
    plan.blocks += 0 == plan.blocks;
    for (int i = 0; i < plan.blocks; ++i) {
        plan.units[i] = units_of(call, trial->origins[i]);
    }
    buffer_draw(&call->receive, &plan, &random);

    plan.arrangement = kinds[call->kind].gathers ? BLOCKS_REGULAR : plan.arrangement;
    plan.blocks = kinds[call->kind].gathers || 0 == trial->sends ? 1 : trial->sends;
    for (int i = 0; i < plan.blocks; ++i) {
        plan.units[i] = units_of(call, (origin_t){rank, i});
    }
    buffer_draw(&call->send, &plan, &random);
    for (int i = 0; i < MAX_RANKS; ++i) {
        call->send_offsets[i] = call->send.displacements[i];
        call->receive_offsets[i] = call->receive.displacements[i];
    }
}

/* libnbc swaps the two blocks that a rank sends itself along a periodic dimension of size 1. */
static bool stock_is_wrong(const trial_t *trial, const call_t *call)
{
    return 1 == size_of(trial->comm) && BLOCKING != call->form && !kinds[call->kind].gathers;
}

static void draw_call(call_t *call, const trial_t *trial, random_t *random, uint64_t subject)
{
    *call = (call_t){.kind = subject % KIND_COUNT, .form = subject / KIND_COUNT % FORM_COUNT};
    call->form = stock_is_wrong(trial, call) ? BLOCKING : call->form;
    call->seed = random_bits(random);
    call->unit = random_in(random, 0, UNIT_COUNT - 1);
    call->most_units = draw_bytes(trial, random) / (int) unit_extent(call->unit);
    call->grain = call->most_units < 12 || one_in(random, 2) ? 1 : random_in(random, 2, 12);
    snprintf(call->name, sizeof(call->name), "%sneighbor_%s%s",
             NONBLOCKING == call->form ? "i" : "", kinds[call->kind].name,
             PERSISTENT == call->form ? "_init" : "");
    draw_buffers(call, trial);
}

static void fill(call_t *call, const trial_t *trial, uint64_t round)
{
    buffer_reset(&call->send, mix(call->seed, round));
    buffer_reset(&call->receive, ~mix(call->seed, round));
    for (int block = 0; block < call->send.plan.blocks; ++block) {
        const uint64_t key = mix(key_of(call, (origin_t){rank_in(trial->comm), block}), round);
        for (int i = 0; i < call->send.plan.units[block]; ++i) {
            buffer_put(&call->send, block, i, value_from(call->unit, mix(key, (uint64_t) i)));
        }
    }
    for (int block = 0; block < trial->receives; ++block) {
        const origin_t origin = trial->origins[block];
        const uint64_t key = mix(key_of(call, origin), round);
        for (int i = 0; MPI_PROC_NULL != origin.rank && i < call->receive.plan.units[block]; ++i) {
            buffer_expect(&call->receive, block, i, value_from(call->unit, mix(key, (uint64_t) i)));
        }
    }
}

#define INVOKE(name, ...)                                                                          \
    (BLOCKING == call->form ? MPI_Neighbor_##name(__VA_ARGS__, comm)                               \
     : NONBLOCKING == call->form                                                                   \
         ? MPI_Ineighbor_##name(__VA_ARGS__, comm, request)                                        \
         : INIT_OF(Neighbor_##name)(__VA_ARGS__, comm, MPI_INFO_NULL, request))

static int invoke(const call_t *call, MPI_Comm comm, MPI_Request *request)
{
    const buffer_t *s = &call->send;
    const buffer_t *r = &call->receive;

    switch (call->kind) {
    case ALLGATHER:
        return INVOKE(allgather, s->address, s->counts[0], s->types[0], r->address, r->counts[0],
                      r->types[0]);
    case ALLGATHERV:
        return INVOKE(allgatherv, s->address, s->counts[0], s->types[0], r->address, r->counts,
                      r->displacements, r->types[0]);
    case ALLTOALL:
        return INVOKE(alltoall, s->address, s->counts[0], s->types[0], r->address, r->counts[0],
                      r->types[0]);
    case ALLTOALLV:
        return INVOKE(alltoallv, s->address, s->counts, s->displacements, s->types[0], r->address,
                      r->counts, r->displacements, r->types[0]);
    default:
        return INVOKE(alltoallw, s->address, s->counts, call->send_offsets, s->types, r->address,
                      r->counts, call->receive_offsets, r->types);
    }
}

/* Every rank knows that these move nothing, and Open MPI may let it return at once. */
static bool is_skipped(const call_t *call)
{
    return BLOCKING == call->form && BLOCKS_REGULAR == kinds[call->kind].arrangement
           && 0 == call->most_units;
}

static void start(call_t *call, const trial_t *trial, uint64_t round, MPI_Request *request)
{
    fill(call, trial, round);
    if (PERSISTENT != call->form || 0 == round) {
        REQUIRE(MPI_SUCCESS == invoke(call, trial->comm, request));
        if (size_of(trial->comm) > 1 && !is_skipped(call)) {
            expect(call->name, trial->by_torus ? "direct" : "fallback");
        }
    }
    if (PERSISTENT == call->form) {
        MPI_Start(request);
    }
}

static void finish(const call_t *call, MPI_Request *request)
{
    char text[256];

    MPI_Wait(request, MPI_STATUS_IGNORE);
    if (!buffer_matches(&call->receive, text, sizeof(text))) {
        fail("%s of %s: in the receive buffer, %s", call->name, unit_name(call->unit), text);
    }
    if (!buffer_matches(&call->send, text, sizeof(text))) {
        fail("%s of %s: in the send buffer, %s", call->name, unit_name(call->unit), text);
    }
}

/* All calls are started before any is waited for, and each rank waits in an order of its own. */
static void run_calls(const trial_t *trial, random_t *random)
{
    static call_t calls[MAX_CALLS];
    const int count = random_in(random, 1, MAX_CALLS);
    random_t own = {mix(trial->seed, (uint64_t) rank_in(trial->comm))};
    MPI_Request requests[MAX_CALLS];
    int order[MAX_CALLS];

    for (int i = 0; i < count; ++i) {
        draw_call(&calls[i], trial, random, 0 == i ? trial->seed : random_bits(random));
        requests[i] = MPI_REQUEST_NULL;
    }
    for (uint64_t round = 0; round < 2; ++round) {
        job_enter("seed %" PRIu64 " (%s; window %d, segment %d, scratch %d; %s and %d more)",
                  trial->seed, trial->topology, trial->window, trial->segment, trial->scratch,
                  calls[0].name, count - 1);
        for (int i = 0; i < count; ++i) {
            start(&calls[i], trial, round, &requests[i]);
        }
        random_order(&own, order, count);
        for (int i = 0; i < count; ++i) {
            finish(&calls[order[i]], &requests[order[i]]);
        }
    }
    for (int i = 0; i < count; ++i) {
        if (PERSISTENT == calls[i].form) {
            MPI_Request_free(&requests[i]);
        }
        buffer_free(&calls[i].send);
        buffer_free(&calls[i].receive);
    }
}

static void run_seed(uint64_t seed)
{
    random_t random = {seed};
    trial_t trial = {.seed = seed};

    job_enter("seed %" PRIu64 " (making the communicator)", seed);
    make_comm(&trial, &random);
    if (MPI_COMM_NULL != trial.comm) {
        run_calls(&trial, &random);
        MPI_Comm_free(&trial.comm);
    }
}

static bool parse_number(const char *text, uint64_t *number)
{
    char *end = NULL;
    *number = strtoull(text, &end, 10);
    return '0' <= text[0] && text[0] <= '9' && '\0' == *end;
}

int main(int argc, char **argv)
{
    uint64_t first = 0;
    uint64_t count = 0;

    if (3 != argc || !parse_number(argv[1], &first) || !parse_number(argv[2], &count)) {
        fprintf(stderr, "usage: neighbour FIRST-SEED COUNT\n");
        return 2;
    }
    job_start(MPI_THREAD_SINGLE);
    for (uint64_t i = 0; i < count; ++i) {
        run_seed(first + i);
    }
    job_finish();
    return 0;
}
