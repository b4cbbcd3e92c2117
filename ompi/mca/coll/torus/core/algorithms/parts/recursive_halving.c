/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/recursive_halving.h"

#include "algorithms/parts/butterfly.h"
#include "algorithms/parts/pair_pacing.h"
#include "algorithms/parts/rings.h"
#include "model/cost.h"
#include "model/loads.h"

/* A step counts its segments in 32 bits. */
#define MAX_SEGMENTS ((size_t) 1 << 31)

typedef struct {
    torus_builder_t *builder;
    torus_butterfly_t butterfly;
    int32_t member;
    size_t *starts;          /* by chunk, and one more: its offset in the vector */
    torus_place_t home;      /* of the whole vector */
    torus_partial_t partial; /* the part that this rank is still reducing */
    int32_t sent;            /* once these steps are done, so is all of the rounds so far */
    int32_t written;
} halving_t;

/* How an allreduce spreads its chunks. */
typedef struct {
    double seconds;
    bool in_rings; /* or else by recursive doubling */
    torus_closing_t closing;
} allgather_t;

static size_t vector_bytes(const torus_coll_spec_t *spec)
{
    return TORUS_REDUCE_SCATTER == spec->pattern ? torus_spec_total(spec) : spec->bytes;
}

/* Between uncut blocks of unequal sizes, no segment size falls on every boundary. */
static bool can_cut(const torus_coll_spec_t *spec)
{
    return NULL == spec->sizes || !torus_spec_is_uncut(spec);
}

static torus_network_t network_of(const torus_coll_spec_t *spec)
{
    torus_network_t network = torus_network_of(spec);

    network.min_share = 0 == spec->window ? network.transport->packet_bytes : 1;
    return network;
}

static double rounds_cost(const torus_network_t *network, torus_round_kind_t kind)
{
    const torus_coll_spec_t *spec = network->spec;
    const int32_t participants = torus_butterfly_of(spec).participants;
    const size_t minimum =
        TORUS_REDUCE_SCATTER == spec->pattern ? spec->bytes : TORUS_MIN(spec->element, spec->bytes);
    double bytes = (double) vector_bytes(spec);
    double time = 0;

    for (int32_t distance = 1; distance < participants; distance *= 2) {
        bytes = TORUS_MAX(bytes / 2, (double) minimum);
        time +=
            torus_butterfly_cost(network, (torus_round_t){kind, distance}, bytes, can_cut(spec));
    }
    return time;
}

static double pair_cost(const torus_network_t *network, torus_round_kind_t kind, size_t bytes)
{
    return torus_butterfly_cost(network, (torus_round_t){kind, 0}, (double) bytes,
                                can_cut(network->spec));
}

/* Doubling retraces the halving, so it takes as long as that did. */
static allgather_t best_allgather(const torus_network_t *network, double halving)
{
    torus_coll_spec_t spec = *network->spec;
    allgather_t best = {.seconds = halving};

    spec.pattern = TORUS_ALLGATHER;
    spec.is_wary = false; /* as when the schedule is built */
    spec.bytes = torus_divide_up(spec.bytes, (size_t) spec.placement->size);
    spec.bytes = TORUS_MAX(spec.bytes, spec.element);
    for (torus_closing_t closing = TORUS_CLOSE_HOSTS; closing <= TORUS_CLOSE_SLOW_SUBTREES;
         ++closing) {
        const double seconds = torus_rings_cost(&spec, closing);

        if (seconds < best.seconds) {
            best = (allgather_t){seconds, true, closing};
        }
    }
    return best;
}

static double halving_cost(const torus_network_t *network)
{
    return pair_cost(network, TORUS_PAIR_IN, vector_bytes(network->spec))
           + rounds_cost(network, TORUS_SWAP);
}

double torus_recursive_halving_cost(const torus_coll_spec_t *spec)
{
    const torus_network_t network = network_of(spec);
    const double halving = halving_cost(&network);

    if (TORUS_ALLREDUCE == spec->pattern) {
        return halving + best_allgather(&network, halving).seconds;
    }
    /* An ordered one has no ring or pipeline to compete with. */
    const double drift = spec->ordered ? 1 : torus_round_drift(spec->placement);
    const double drifting = (drift - 1) * torus_link_bound(spec, NULL);

    if (TORUS_REDUCE == spec->pattern) {
        /* Open MPI's tree takes only one of the two trips, and lets successive calls overlap. */
        const int32_t hops = spec->ordered ? 0 : torus_log2_up(spec->placement->host_count);

        return halving + drifting + rounds_cost(&network, TORUS_COLLECT)
               + hops * torus_cost_wariness(&network);
    }
    return torus_cost_copy((double) vector_bytes(spec)) + halving + drifting
           + pair_cost(&network, TORUS_PAIR_OUT, spec->bytes);
}

/* A vector to work in, unless the output serves, one from the pair, and each round's piece. */
size_t torus_recursive_halving_scratch(const torus_coll_spec_t *spec)
{
    const torus_butterfly_t butterfly = torus_butterfly_of(spec);
    const size_t vector = vector_bytes(spec);
    const size_t elements =
        torus_divide_up(spec->bytes / spec->element, (size_t) butterfly.participants);
    const size_t chunk = TORUS_REDUCE_SCATTER == spec->pattern
                             ? (0 == butterfly.pairs ? 1 : 2) * spec->bytes
                             : elements * spec->element;
    size_t bytes =
        (TORUS_ALLREDUCE == spec->pattern ? 0 : vector) + (0 == butterfly.pairs ? 0 : vector);

    for (size_t chunks = 1; chunks < (size_t) butterfly.participants; chunks *= 2) {
        bytes += TORUS_MIN(chunks * chunk, vector);
    }
    return bytes;
}

/*
 * A participant's lowest bit picks its half first, so its chunk is its number with the bits
 * reversed. The mapping is its own inverse.
 */
static int32_t chunk_of(const halving_t *self, int32_t participant)
{
    int32_t chunk = 0;

    for (int32_t bit = 1; bit < self->butterfly.participants; bit *= 2) {
        chunk = 2 * chunk + (0 != (participant & bit));
    }
    return chunk;
}

/* The part of the vector that a member's participant reduces once it is split into `parts`. */
static torus_partial_t part_of(const halving_t *self, int32_t member, int32_t parts)
{
    const int32_t chunks = self->butterfly.participants / parts;
    const int32_t first = chunk_of(self, torus_participant_of(&self->butterfly, member)) & -chunks;
    const torus_place_t home = torus_offset(self->home, self->starts[first]);

    return torus_partial_of(home, &home, self->starts[first + chunks] - self->starts[first],
                            TORUS_WHOLE);
}

/* The same part, where this rank's partial result has it. */
static torus_partial_t partial_of(const halving_t *self, int32_t member, int32_t parts)
{
    torus_partial_t part = part_of(self, member, parts);

    part.place = torus_offset(self->partial.place, part.home.offset - self->partial.home.offset);
    return part;
}

static int32_t peer_of(const halving_t *self, torus_round_t round, bool sending)
{
    return torus_butterfly_peer(&self->butterfly, round, self->member, sending);
}

static int32_t pairs_on_link(const torus_builder_t *builder, const void *round, int32_t link)
{
    return torus_butterfly_flows(builder->spec, *(const torus_round_t *) round, link);
}

/* Sets the segment size for a transfer to or from a member, and returns that member's rank. */
static int32_t cut_for(const halving_t *self, torus_round_t round, int32_t peer, bool sending,
                       torus_partial_t *partial)
{
    const torus_builder_t *builder = self->builder;
    const size_t element = builder->spec->element;
    const int32_t rank = torus_member_rank(builder->spec, peer);
    const size_t share = torus_route_share(builder, sending ? builder->rank : rank,
                                           sending ? rank : builder->rank, pairs_on_link, &round);

    if (SIZE_MAX != share && can_cut(builder->spec)) {
        const size_t segment = torus_network_shared_segment(&builder->network, share);
        const size_t minimum = torus_divide_up(partial->length / element, MAX_SEGMENTS) * element;

        partial->segment = TORUS_MAX(segment, minimum);
    }
    return rank;
}

/*
 * Puts the steps from `first` on after all earlier ones, since rounds cut the vector differently.
 * An operand lands in memory of its own, so its receive can be posted from the start.
 */
static void sequence(halving_t *self, int32_t first, bool receives_operands)
{
    torus_builder_t *builder = self->builder;
    const int32_t sent = self->sent;
    const int32_t written = self->written;

    for (int32_t step = first; step < builder->step_count; ++step) {
        const torus_step_kind_t kind = builder->steps[step].kind;

        if (torus_has_data(kind) && !(TORUS_RECV == kind && receives_operands)) {
            torus_after(builder, step, sent);
            torus_after(builder, step, written);
            *(TORUS_SEND == kind ? &self->sent : &self->written) = step;
        }
    }
}

/* Sends one part and keeps the other, with the peer's operand combined into it. */
static void reduce_round(halving_t *self, torus_round_t round)
{
    torus_builder_t *builder = self->builder;
    const int32_t first = builder->step_count;
    const int32_t parts = TORUS_MAX(2 * round.distance, 1);
    const int32_t to = peer_of(self, round, true);
    const int32_t from = peer_of(self, round, false);

    if (TORUS_NONE != to) {
        torus_partial_t given = partial_of(self, to, parts);
        torus_partial_send(builder, &given, cut_for(self, round, to, true, &given));
    }
    if (TORUS_NONE != from) {
        self->partial = partial_of(self, self->member, parts);
        torus_partial_merge(builder, &self->partial,
                            cut_for(self, round, from, false, &self->partial),
                            from < self->member ? TORUS_ON_THE_LEFT : TORUS_ON_THE_RIGHT);
    }
    sequence(self, first, true);
    torus_pace_pairs(builder, pairs_on_link, &round);
}

/* Moves finished parts of the result, from one rank's home to another's. */
static void move_round(halving_t *self, torus_round_t round, torus_partial_t given,
                       torus_partial_t taken)
{
    torus_builder_t *builder = self->builder;
    const int32_t first = builder->step_count;
    const int32_t to = peer_of(self, round, true);
    const int32_t from = peer_of(self, round, false);

    if (TORUS_NONE != to) {
        torus_partial_send(builder, &given, cut_for(self, round, to, true, &given));
    }
    if (TORUS_NONE != from) {
        torus_partial_replace(builder, &taken, cut_for(self, round, from, false, &taken));
    }
    sequence(self, first, false);
    torus_pace_pairs(builder, pairs_on_link, &round);
}

static void copy(halving_t *self, torus_place_t from, torus_place_t to, size_t length)
{
    const int32_t first = self->builder->step_count;

    if (from.buffer != to.buffer || from.offset != to.offset) {
        torus_copy(self->builder, from, to, length, TORUS_WHOLE);
        sequence(self, first, false);
    }
}

static bool participates(const halving_t *self, int32_t member)
{
    return TORUS_NONE
           == torus_butterfly_peer(&self->butterfly, (torus_round_t){TORUS_PAIR_IN, 0}, member,
                                   true);
}

static void divide_vector(halving_t *self)
{
    const torus_coll_spec_t *spec = self->builder->spec;
    const size_t participants = (size_t) self->butterfly.participants;
    const size_t elements = spec->bytes / spec->element;
    const bool has_output = 0 != torus_spec_blocks(spec, self->builder->rank, TORUS_OUTPUT);

    for (size_t chunk = 0; chunk <= participants; ++chunk) {
        self->starts[chunk] =
            (elements / participants * chunk + elements % participants * chunk / participants)
            * spec->element;
    }
    self->home = has_output ? torus_output(0) : torus_scratch(self->builder, spec->bytes);
    self->partial = torus_partial_of(torus_input(0), &self->home, spec->bytes, TORUS_WHOLE);
}

/* Lines the blocks up so that each participant's chunk holds those of its members. */
static void pack_blocks(halving_t *self)
{
    const torus_coll_spec_t *spec = self->builder->spec;
    size_t offset = 0;

    self->home = torus_scratch(self->builder, torus_spec_total(spec));
    for (int32_t chunk = 0; chunk < self->butterfly.participants; ++chunk) {
        const int32_t participant = chunk_of(self, chunk);
        const int32_t end = torus_first_member(&self->butterfly, participant + 1);

        for (int32_t member = torus_first_member(&self->butterfly, participant); member < end;
             ++member) {
            const int32_t rank = torus_member_rank(spec, member);

            copy(self, torus_input(rank), torus_offset(self->home, offset),
                 torus_spec_share(spec, rank));
            offset += torus_spec_share(spec, rank);
        }
        self->starts[chunk + 1] = offset;
    }
    self->partial = torus_partial_of(self->home, &self->home, offset, TORUS_WHOLE);
}

/* A participant's own block comes first in its chunk, and any rest is for the other of its pair. */
static void hand_out_blocks(halving_t *self)
{
    const torus_place_t output = torus_output(0);
    const size_t own = torus_spec_share(self->builder->spec, self->builder->rank);
    const torus_partial_t rest = torus_partial_of(torus_offset(self->partial.place, own), NULL,
                                                  self->partial.length - own, TORUS_WHOLE);

    move_round(self, (torus_round_t){TORUS_PAIR_OUT, 0}, rest,
               torus_partial_of(output, &output, own, TORUS_WHOLE));
    if (participates(self, self->member)) {
        copy(self, self->partial.place, output, own);
    }
}

static void retrace(halving_t *self, torus_round_kind_t kind)
{
    const int32_t participant = torus_participant_of(&self->butterfly, self->member);

    for (int32_t distance = self->butterfly.participants / 2; distance > 0; distance /= 2) {
        const int32_t partner = torus_first_member(&self->butterfly, participant ^ distance);

        move_round(self, (torus_round_t){kind, distance}, part_of(self, self->member, 2 * distance),
                   part_of(self, partner, 2 * distance));
    }
}

static void spread_in_rings(halving_t *self, torus_closing_t closing)
{
    torus_builder_t *builder = self->builder;
    const int32_t size = builder->placement->size;
    const int32_t first = builder->step_count;
    torus_partial_t *shares = torus_borrow(builder, (size_t) size, sizeof(*shares));

    if (NULL == shares) {
        return;
    }
    for (int32_t position = 0; position < size; ++position) {
        const int32_t member = torus_member_at(builder->spec, position);

        shares[position] = part_of(self, member, self->butterfly.participants);
        shares[position].length = participates(self, member) ? shares[position].length : 0;
    }
    builder->network = torus_network_of(builder->spec);
    torus_rings_spread(builder, closing, shares);
    sequence(self, first, false);
}

static void gather_chunks(halving_t *self)
{
    const torus_network_t *network = &self->builder->network;

    if (participates(self, self->member)) {
        copy(self, self->partial.place, self->partial.home, self->partial.length);
    }
    if (TORUS_REDUCE == network->spec->pattern) {
        retrace(self, TORUS_COLLECT);
        return;
    }
    const allgather_t allgather = best_allgather(network, halving_cost(network));
    const torus_partial_t whole = part_of(self, self->member, 1);

    if (allgather.in_rings) {
        spread_in_rings(self, allgather.closing);
    } else {
        retrace(self, TORUS_SWAP);
        move_round(self, (torus_round_t){TORUS_PAIR_OUT, 0}, whole, whole);
    }
}

void torus_recursive_halving_build(torus_builder_t *builder)
{
    const torus_coll_spec_t *spec = builder->spec;
    const bool scatters = TORUS_REDUCE_SCATTER == spec->pattern;
    halving_t self = {.builder = builder,
                      .butterfly = torus_butterfly_of(spec),
                      .member = torus_member_at(spec, builder->position),
                      .sent = TORUS_NONE,
                      .written = TORUS_NONE};

    self.starts = torus_borrow(builder, (size_t) self.butterfly.participants + 1, sizeof(size_t));
    if (NULL == self.starts) {
        return;
    }
    builder->network = network_of(spec);
    (scatters ? pack_blocks : divide_vector)(&self);
    reduce_round(&self, (torus_round_t){TORUS_PAIR_IN, 0});
    for (int32_t distance = 1; distance < self.butterfly.participants; distance *= 2) {
        reduce_round(&self, (torus_round_t){TORUS_SWAP, distance});
    }
    (scatters ? hand_out_blocks : gather_chunks)(&self);
    /* Each round keeps to the windows, but nothing keeps two ranks in the same round. */
    builder->paced = false;
}
