/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topology/placement.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/names.h"
#include "topology/defaults.h"

/* What is left of a full Ethernet frame after its own, IP's and TCP's headers. */
#define PAYLOAD_SHARE (1448.0 / 1514.0)

/* Rates that differ by less than this part are the same but for rounding. */
#define RATE_TOLERANCE 1e-6

/* Stands for the leaf of unlisted hosts where a switch's index is expected; sorts last. */
#define UNLISTED INT32_MAX

typedef struct {
    int32_t entry;  /* in the tree's hosts, or UNLISTED */
    int32_t number; /* in the builder's names, so in the order of lowest ranks */
    int32_t rank_count;
    torus_card_t card;
} machine_t;

/* A switch on the way from node 0 to the latest host. */
typedef struct {
    int32_t switch_index;
    int32_t node;
} step_t;

typedef struct {
    const torus_tree_t *tree;
    const torus_card_t *cards; /* by rank; NULL unless they give the rates */
    torus_placement_t *placement;
    torus_names_t names; /* of machines; the value is the position of a machine's next rank */
    machine_t *machines;
    torus_switch_t unlisted;
    step_t path[TORUS_MAX_DEPTH + 1];
    int32_t path_length;
    int32_t positions; /* handed out so far */
} builder_t;

/* Leaves each rank's machine in position_of, until positions are known. */
static torus_status_t name_machines(builder_t *builder, const char *const *host_names)
{
    torus_placement_t *placement = builder->placement;
    for (int32_t rank = 0; rank < placement->size; ++rank) {
        const char *name = host_names[rank];
        placement->position_of[rank] = torus_names_add(&builder->names, name, strlen(name));
        if (TORUS_NONE == placement->position_of[rank]) {
            return TORUS_ERR_MEMORY;
        }
    }
    return TORUS_OK;
}

static int compare_machines(const void *left, const void *right)
{
    const machine_t *a = left;
    const machine_t *b = right;
    return a->entry != b->entry ? a->entry - b->entry : a->number - b->number;
}

/* The tree's hosts are in depth-first order already, so sorting spares a walk of the tree. */
static void sort_machines(builder_t *builder)
{
    torus_placement_t *placement = builder->placement;
    for (int32_t i = 0; i < builder->names.count; ++i) {
        int32_t entry = TORUS_NONE;
        if (NULL != builder->tree) {
            entry = torus_tree_find_host(builder->tree, builder->names.entries[i].text);
            placement->unlisted_count += TORUS_NONE == entry;
        }
        builder->machines[i] =
            (machine_t){.entry = TORUS_NONE == entry ? UNLISTED : entry, .number = i};
    }
    for (int32_t rank = 0; rank < placement->size; ++rank) {
        machine_t *machine = &builder->machines[placement->position_of[rank]];

        if (NULL != builder->cards
            && (0 == machine->rank_count
                || torus_card_rate(builder->cards[rank]) < torus_card_rate(machine->card))) {
            machine->card = builder->cards[rank];
        }
        ++machine->rank_count;
    }
    qsort(builder->machines, (size_t) builder->names.count, sizeof(machine_t), compare_machines);
}

static const torus_switch_t *switch_at(const builder_t *builder, int32_t index)
{
    return UNLISTED == index ? &builder->unlisted : &builder->tree->filled[index];
}

static int32_t leaf_of(const builder_t *builder, const machine_t *machine)
{
    return UNLISTED == machine->entry ? UNLISTED : builder->tree->hosts[machine->entry].leaf;
}

/* Whatever is above the first and the last machine is above all of them. */
static int32_t lowest_common_switch(const builder_t *builder)
{
    int32_t a = leaf_of(builder, &builder->machines[0]);
    int32_t b = leaf_of(builder, &builder->machines[builder->names.count - 1]);
    while (a != b) {
        if (a > b) {
            a = switch_at(builder, a)->parent;
        } else {
            b = switch_at(builder, b)->parent;
        }
    }
    return a;
}

static double payload_rate(double bits_per_second, int32_t cables)
{
    return bits_per_second * cables / 8 * PAYLOAD_SHARE;
}

/* Appends a node under the end of the path, or returns NULL. */
static torus_node_t *add_node(builder_t *builder, const char *name)
{
    torus_placement_t *placement = builder->placement;
    torus_node_t *nodes =
        torus_array_extend(placement->nodes, placement->node_count, sizeof(*nodes));
    if (NULL == nodes) {
        return NULL;
    }
    placement->nodes = nodes;
    torus_node_t *node = &nodes[placement->node_count++];
    *node = (torus_node_t){.name = strdup(name),
                           .parent = TORUS_NONE,
                           .end = placement->node_count,
                           .depth = builder->path_length,
                           .ranks = {.first = builder->positions},
                           .hosts = {.first = placement->host_count}};
    if (builder->path_length > 0) {
        const step_t *above = &builder->path[builder->path_length - 1];
        node->parent = above->node;
        node->buffer[TORUS_DOWN] = switch_at(builder, above->switch_index)->buffer;
    }
    return NULL == node->name ? NULL : node;
}

static bool uplink_follows_cards(const builder_t *builder, int32_t index)
{
    return NULL != builder->cards && UNLISTED != index
           && 0 == builder->tree->switches[index].uplink_rate;
}

static torus_status_t add_switch(builder_t *builder, int32_t index)
{
    const torus_switch_t *own = switch_at(builder, index);
    torus_node_t *node = add_node(builder, own->name);
    if (NULL == node) {
        return TORUS_ERR_MEMORY;
    }
    node->buffer[TORUS_UP] = own->buffer;
    if (TORUS_NONE != node->parent) {
        node->rate = uplink_follows_cards(builder, index)
                         ? 0
                         : payload_rate(own->uplink_rate, own->uplink_count);
        node->cables = own->uplink_count;
        node->latency = own->latency;
    }
    builder->path[builder->path_length++] = (step_t){index, builder->placement->node_count - 1};
    return TORUS_OK;
}

/* Makes the path end at a switch, which comes no earlier in depth-first order than its old end. */
static torus_status_t move_path(builder_t *builder, int32_t index)
{
    int32_t missing[TORUS_MAX_DEPTH + 1];
    int32_t count = 0;
    while (index != builder->path[builder->path_length - 1].switch_index) {
        if (index > builder->path[builder->path_length - 1].switch_index) {
            missing[count++] = index;
            index = switch_at(builder, index)->parent;
        } else {
            --builder->path_length;
        }
    }
    torus_status_t status = TORUS_OK;
    while (TORUS_OK == status && count > 0) {
        status = add_switch(builder, missing[--count]);
    }
    return status;
}

/* An uplink that the file gives no rate has, on each cable, that of the fastest host beneath. */
static void use_card(builder_t *builder, torus_node_t *host, torus_card_t card)
{
    host->cables = card.cables;
    host->rate = payload_rate(torus_card_rate(card), 1);
    for (int32_t i = 1; i < builder->path_length; ++i) {
        torus_node_t *above = &builder->placement->nodes[builder->path[i].node];
        const double rate = host->rate * above->cables;

        if (uplink_follows_cards(builder, builder->path[i].switch_index) && rate > above->rate) {
            above->rate = rate;
        }
    }
}

static torus_status_t add_host(builder_t *builder, const machine_t *machine)
{
    torus_placement_t *placement = builder->placement;
    torus_name_t *name = &builder->names.entries[machine->number];
    int32_t leaf = leaf_of(builder, machine);
    torus_node_t *node =
        TORUS_OK == move_path(builder, leaf) ? add_node(builder, name->text) : NULL;
    if (NULL == node) {
        return TORUS_ERR_MEMORY;
    }
    node->is_host = true;
    node->ranks.count = machine->rank_count;
    node->hosts.count = 1;
    node->cables = switch_at(builder, leaf)->host_cables;
    node->rate = payload_rate(switch_at(builder, leaf)->host_rate, node->cables);
    node->buffer[TORUS_UP] = node->buffer[TORUS_DOWN];
    if (NULL != builder->cards) {
        use_card(builder, node, machine->card);
    }

    name->value = builder->positions;
    for (int32_t i = 0; i < machine->rank_count; ++i) {
        placement->host_at[builder->positions++] = placement->host_count;
    }
    placement->host_node[placement->host_count++] = placement->node_count - 1;
    return TORUS_OK;
}

static void place_ranks(builder_t *builder)
{
    torus_placement_t *placement = builder->placement;
    for (int32_t rank = 0; rank < placement->size; ++rank) {
        int32_t position = builder->names.entries[placement->position_of[rank]].value++;
        placement->position_of[rank] = position;
        placement->rank_at[position] = rank;
    }
}

static void sum_subtrees(torus_placement_t *placement)
{
    for (int32_t i = placement->node_count - 1; i > 0; --i) {
        const torus_node_t *node = &placement->nodes[i];
        torus_node_t *parent = &placement->nodes[node->parent];
        parent->ranks.count += node->ranks.count;
        parent->hosts.count += node->hosts.count;
        parent->end = node->end > parent->end ? node->end : parent->end;
    }
}

/* Nothing is known of the way to the unlisted hosts, so assume the worst that is in use. */
static void slow_unlisted_uplink(torus_placement_t *placement)
{
    torus_node_t *leaf = &placement->nodes[placement->nodes[placement->node_count - 1].parent];
    for (int32_t i = 1; i < placement->node_count; ++i) {
        leaf->rate = torus_lower_given(leaf->rate, placement->nodes[i].rate);
    }
}

/* Flows hashed over parallel cables may collide on one, however fast they are together. */
static bool port_queues(const torus_node_t *link, double all_ports)
{
    return link->cables > 1 || all_ports - link->rate > link->rate * (1 + RATE_TOLERANCE);
}

static void mark_queues(torus_placement_t *placement, int32_t switch_node)
{
    torus_node_t *nodes = placement->nodes;
    torus_node_t *own = &nodes[switch_node];
    double all_ports = own->rate;
    for (int32_t child = switch_node + 1; child < own->end; child = nodes[child].end) {
        all_ports += nodes[child].rate;
    }
    for (int32_t child = switch_node + 1; child < own->end; child = nodes[child].end) {
        nodes[child].queues[TORUS_DOWN] = port_queues(&nodes[child], all_ports);
    }
    own->queues[TORUS_UP] = TORUS_NONE != own->parent && port_queues(own, all_ports);
}

static bool are_identical(const torus_node_t *a, const torus_node_t *b)
{
    return a->is_host && b->is_host && a->parent == b->parent && a->ranks.count == b->ranks.count
           && a->rate == b->rate && a->cables == b->cables && a->siblings == b->siblings
           && a->buffer[TORUS_DOWN] == b->buffer[TORUS_DOWN]
           && a->buffer[TORUS_UP] == b->buffer[TORUS_UP]
           && a->queues[TORUS_DOWN] == b->queues[TORUS_DOWN]
           && a->queues[TORUS_UP] == b->queues[TORUS_UP];
}

void torus_placement_count_identical(torus_placement_t *placement)
{
    torus_node_t *nodes = placement->nodes;

    for (int32_t i = placement->node_count - 2; i > 0; --i) {
        nodes[i].identical_hosts =
            are_identical(&nodes[i], &nodes[i + 1]) ? nodes[i + 1].identical_hosts + 1 : 0;
    }
}

static torus_status_t build_nodes(builder_t *builder)
{
    torus_placement_t *placement = builder->placement;
    torus_status_t status = add_switch(builder, lowest_common_switch(builder));
    for (int32_t i = 0; TORUS_OK == status && i < builder->names.count; ++i) {
        status = add_host(builder, &builder->machines[i]);
    }
    if (TORUS_OK != status) {
        return status;
    }
    sum_subtrees(placement);
    if (placement->unlisted_count > 0 && placement->unlisted_count < placement->host_count) {
        slow_unlisted_uplink(placement);
    }
    for (int32_t i = 0; i < placement->node_count; ++i) {
        if (!placement->nodes[i].is_host) {
            mark_queues(placement, i);
        }
    }
    torus_placement_count_identical(placement);
    return TORUS_OK;
}

static torus_status_t build(builder_t *builder, const char *const *host_names)
{
    torus_placement_t *placement = builder->placement;
    placement->rank_at = calloc((size_t) placement->size, sizeof(int32_t));
    placement->position_of = calloc((size_t) placement->size, sizeof(int32_t));
    placement->host_at = calloc((size_t) placement->size, sizeof(int32_t));
    if (NULL == placement->rank_at || NULL == placement->position_of || NULL == placement->host_at
        || TORUS_OK != name_machines(builder, host_names)) {
        return TORUS_ERR_MEMORY;
    }
    placement->host_node = calloc((size_t) builder->names.count, sizeof(int32_t));
    builder->machines = calloc((size_t) builder->names.count, sizeof(machine_t));
    if (NULL == placement->host_node || NULL == builder->machines) {
        return TORUS_ERR_MEMORY;
    }
    sort_machines(builder);
    torus_status_t status = build_nodes(builder);
    if (TORUS_OK == status) {
        place_ranks(builder);
    }
    return status;
}

/* A child of the file's root that gives no figures of its own. */
static torus_switch_t unlisted_switch(const torus_tree_t *tree)
{
    return (torus_switch_t){
        .name = NULL == tree ? "switch" : "unlisted",
        .parent = 0,
        .host_rate = NULL == tree ? TORUS_DEFAULT_RATE : tree->filled[0].host_rate,
        .host_cables = NULL == tree ? 1 : tree->filled[0].host_cables,
        .uplink_count = 1,
        .buffer = NULL == tree ? TORUS_DEFAULT_BUFFER : tree->filled[0].buffer,
    };
}

static bool cards_give_rates(const torus_tree_t *tree, const torus_card_t *cards, int32_t size)
{
    bool gives = NULL != cards && (NULL == tree || !tree->has_rates);

    for (int32_t rank = 0; gives && rank < size; ++rank) {
        gives = cards[rank].megabits > 0 && cards[rank].cables > 0;
    }
    return gives;
}

torus_status_t torus_placement_create(const torus_tree_t *tree, const char *const *host_names,
                                      int32_t size, torus_placement_t **placement)
{
    return torus_placement_create_with_cards(tree, host_names, NULL, size, placement);
}

torus_status_t torus_placement_create_with_cards(const torus_tree_t *tree,
                                                 const char *const *host_names,
                                                 const torus_card_t *cards, int32_t size,
                                                 torus_placement_t **placement)
{
    *placement = NULL;
    if (size < 1) {
        return TORUS_ERR_INPUT;
    }
    builder_t builder = {.tree = tree,
                         .cards = cards_give_rates(tree, cards, size) ? cards : NULL,
                         .placement = calloc(1, sizeof(torus_placement_t)),
                         .names = {.ignore_case = true},
                         .unlisted = unlisted_switch(tree)};
    if (NULL == builder.placement) {
        return TORUS_ERR_MEMORY;
    }
    builder.placement->size = size;
    builder.placement->has_rates = NULL != tree && tree->has_rates;
    builder.placement->has_buffers = NULL != tree && tree->has_buffers;
    builder.placement->has_cards = NULL != builder.cards;
    torus_status_t status = build(&builder, host_names);
    if (TORUS_OK == status) {
        *placement = builder.placement;
    } else {
        torus_placement_free(builder.placement);
    }
    torus_names_clear(&builder.names);
    free(builder.machines);
    return status;
}

void torus_placement_free(torus_placement_t *placement)
{
    if (NULL == placement) {
        return;
    }
    for (int32_t i = 0; i < placement->node_count; ++i) {
        free(placement->nodes[i].name);
    }
    free(placement->nodes);
    free(placement->host_node);
    free(placement->host_at);
    free(placement->position_of);
    free(placement->rank_at);
    free(placement);
}

int32_t torus_route(const torus_placement_t *placement, int32_t from, int32_t to,
                    int32_t links[TORUS_MAX_ROUTE])
{
    const torus_node_t *nodes = placement->nodes;
    int32_t turn = placement->host_node[torus_host_of(placement, from)];
    int32_t target = placement->host_node[torus_host_of(placement, to)];
    int32_t climbed = 0;
    for (; target < turn || target >= nodes[turn].end; turn = nodes[turn].parent) {
        links[climbed++] = torus_link(turn, TORUS_UP);
    }
    int32_t count = climbed + nodes[target].depth - nodes[turn].depth;
    for (int32_t i = count - 1; i >= climbed; --i, target = nodes[target].parent) {
        links[i] = torus_link(target, TORUS_DOWN);
    }
    return count;
}
