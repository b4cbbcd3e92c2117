/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cluster.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MAX_LEVELS 4
#define MAX_SWITCHES (MAX_LEVELS * (MAX_RANKS + 4))

/* How a file gives its figures. */
typedef enum {
    OMITTED,
    EQUAL,
    SLOW_UPLINKS,
    FAST_UPLINKS,
    MIXED,
    STYLE_COUNT
} style_t;

/* Switches are written in the order of their numbers, and so are a leaf's hosts. */
typedef struct {
    cluster_t *cluster;
    random_t *random;
    style_t style;
    int32_t rate; /* Mbit/s */
    int32_t buffer;
    int32_t switch_count;
    struct {
        torus_range_t hosts;
        int32_t levels; /* that it may have, itself included */
    } switches[MAX_SWITCHES];
} writer_t;

static const int32_t rates[] = {10, 100, 100, 1000, 25000, 100000};
static const int32_t buffers[] = {4, 16, 64, 64, 512, 4096}; /* KiB */

__attribute__((format(printf, 2, 3))) static void put(writer_t *writer, const char *format, ...)
{
    char *file = writer->cluster->file;
    size_t used = strlen(file);
    size_t room = sizeof(writer->cluster->file) - used;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(file + used, room, format, arguments);
    va_end(arguments);
    REQUIRE((size_t) length < room, "the topology file is too long");
}

static void put_uplink(writer_t *writer)
{
    random_t *random = writer->random;
    int32_t rate = writer->rate;
    if (SLOW_UPLINKS == writer->style) {
        rate /= random_one_in(random, 3) ? 2 : 10;
    } else if (FAST_UPLINKS == writer->style) {
        rate *= 4;
    } else if (MIXED == writer->style) {
        rate = PICK(random, rates);
    }
    if (EQUAL != writer->style && random_one_in(random, 4)) {
        put(writer, " Uplink=%" PRId32 "x%" PRId32 "Mbps", 2 + random_below(random, 3), rate);
    } else {
        put(writer, " Uplink=%" PRId32 "Mbps", rate);
    }
    if (EQUAL != writer->style && random_one_in(random, 6)) {
        put(writer, " Latency=%s", random_one_in(random, 2) ? "4ms" : "20us");
    }
}

static void put_figures(writer_t *writer, bool is_root, bool is_leaf)
{
    bool mixed = MIXED == writer->style;
    if (OMITTED == writer->style || (mixed && random_one_in(writer->random, 5))) {
        return;
    }
    if (is_leaf) {
        put(writer, " HostLink=%" PRId32 "Mbps",
            mixed ? PICK(writer->random, rates) : writer->rate);
    }
    if (!is_root) {
        put_uplink(writer);
    }
    put(writer, " Buffer=%" PRId32 "KiB", mixed ? PICK(writer->random, buffers) : writer->buffer);
}

/* Divides the hosts evenly or not, and sometimes gives them all to a single child. */
static void put_children(writer_t *writer, torus_range_t hosts, int32_t levels)
{
    random_t *random = writer->random;
    int32_t even = random_one_in(random, 3) ? 1 + hosts.count / (2 + random_below(random, 4)) : 0;
    for (int32_t used = 0; used < hosts.count;) {
        int32_t left = hosts.count - used;
        int32_t count = 0 == even ? 1 + random_below(random, left) : (even < left ? even : left);
        int32_t child = writer->switch_count++;
        writer->switches[child].hosts = (torus_range_t){hosts.first + used, count};
        writer->switches[child].levels = random_one_in(random, 3) ? 1 : levels;
        put(writer, "%ss%" PRId32, 0 == used ? " Switches=" : ",", child);
        used += count;
    }
}

static void write_file(cluster_t *cluster, random_t *random, int32_t host_count)
{
    writer_t writer = {.cluster = cluster, .random = random, .switch_count = 1};
    writer.style = (style_t) random_below(random, STYLE_COUNT);
    writer.rate = PICK(random, rates);
    writer.buffer = PICK(random, buffers);
    writer.switches[0].hosts.count = host_count;
    writer.switches[0].levels = random_one_in(random, 8) ? 1 : 2 + random_below(random, 3);
    for (int32_t i = 0; i < writer.switch_count; ++i) {
        torus_range_t hosts = writer.switches[i].hosts;
        int32_t levels = writer.switches[i].levels;
        put(&writer, "SwitchName=s%" PRId32, i);
        if (1 == levels) {
            put(&writer, " Nodes=n[%" PRId32 "-%" PRId32 "]", hosts.first,
                hosts.first + hosts.count - 1);
        } else {
            put_children(&writer, hosts, levels - 1);
        }
        put_figures(&writer, 0 == i, 1 == levels);
        put(&writer, "\n");
    }
}

static void shuffle(random_t *random, int32_t *items, int32_t count)
{
    for (int32_t i = count - 1; i > 0; --i) {
        int32_t other = random_below(random, i + 1);
        int32_t item = items[i];
        items[i] = items[other];
        items[other] = item;
    }
}

/* In switch order, dealt, uneven, or any of those shuffled. */
static void seat_ranks(random_t *random, int32_t size, int32_t host_count, int32_t *host_of)
{
    int32_t seating = random_below(random, 3);
    for (int32_t rank = 0; rank < size; ++rank) {
        if (0 == seating) {
            host_of[rank] = rank * host_count / size;
        } else if (1 == seating || rank < host_count) {
            host_of[rank] = rank % host_count;
        } else {
            host_of[rank] = random_below(random, 1 + random_below(random, host_count));
        }
    }
    if (random_one_in(random, 2)) {
        shuffle(random, host_of, size);
    }
}

void torus_cluster_draw(cluster_t *cluster, random_t *random, int32_t max_ranks)
{
    int32_t size = 1 + random_below(random, max_ranks);
    int32_t per_host = random_one_in(random, 2) ? 1 : 2 + random_below(random, 4);
    int32_t host_count = (size + per_host - 1) / per_host;
    int32_t idle = random_one_in(random, 4) ? 1 + random_below(random, 4) : 0;
    int32_t unlisted = random_one_in(random, 8) ? 1 + random_below(random, 3) : 0;

    *cluster = (cluster_t){.size = size};
    if (!random_one_in(random, 10)) {
        write_file(cluster, random, host_count + idle);
    }
    int32_t names[MAX_RANKS + 4] = {0};
    for (int32_t host = 0; host < host_count + idle; ++host) {
        names[host] = host;
    }
    if (idle > 0 || unlisted > 0) {
        shuffle(random, names, host_count + idle);
    }
    int32_t host_of[MAX_RANKS] = {0};
    seat_ranks(random, size, host_count, host_of);
    for (int32_t rank = 0; rank < size; ++rank) {
        snprintf(cluster->hosts[rank], sizeof(cluster->hosts[rank]), "%c%" PRId32,
                 host_of[rank] < unlisted ? 'x' : 'n', names[host_of[rank]]);
    }
    torus_cluster_place(cluster);
}

void torus_cluster_place(cluster_t *cluster)
{
    torus_tree_t *tree = NULL;
    if ('\0' != cluster->file[0]) {
        torus_error_t error;
        torus_status_t status =
            torus_tree_parse(cluster->file, strlen(cluster->file), "cluster", &tree, &error);
        REQUIRE(TORUS_OK == status, "%s\n%.2000s", error.text, cluster->file);
    }
    const char *names[MAX_RANKS];
    for (int32_t rank = 0; rank < MAX_RANKS; ++rank) {
        names[rank] = cluster->hosts[rank];
    }
    REQUIRE(TORUS_OK == torus_placement_create(tree, names, cluster->size, &cluster->placement),
            "cannot place the ranks");
    torus_tree_free(tree);
}
