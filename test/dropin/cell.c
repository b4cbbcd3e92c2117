/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cell.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/random.h"

/* Larger cells are dear, so fewer of them run. */
#define LARGE 100000

/* Smaller reductions may rightly be handed on. */
#define NEVER_HANDED_ON 200000

world_t world;

static char cell_name[160];
static int call_number;
static uint32_t cell_number;
static bool is_faulty;
static bool any_was_faulty;

void world_start(bool is_stock)
{
    MPI_Comm host = MPI_COMM_NULL;

    world.rank = rank_in(MPI_COMM_WORLD);
    world.size = size_of(MPI_COMM_WORLD);
    world.is_stock = is_stock;
    int lowest = world.rank;

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Bcast(&lowest, 1, MPI_INT, 0, host);
    MPI_Comm_free(&host);
    MPI_Allgather(&lowest, 1, MPI_INT, world.hosts, 1, MPI_INT, MPI_COMM_WORLD);
    for (int rank = 0; rank < world.size; ++rank) {
        world.shares_hosts |= rank != world.hosts[rank];
    }
    /* Open MPI 4.1 raises the error of a collective's request here, whatever its communicator. */
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
}

/* A grid wraps around only where that makes no rank a neighbour twice. */
static MPI_Comm create_comm(kind_t kind)
{
    MPI_Comm comm = MPI_COMM_NULL;
    int extents[2] = {0, 0};

    if (AMONG_NEIGHBOURS == traits[kind].flow) {
        MPI_Dims_create(world.size, 2, extents);
        const int periodic[2] = {extents[0] > 2, extents[1] > 2};
        MPI_Cart_create(MPI_COMM_WORLD, 2, extents, periodic, 0, &comm);
    } else {
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    }
    return comm;
}

/* As torus's statistics have it. */
static void name_function(const cell_t *cell, char *name, size_t size)
{
    snprintf(name, size, "%s%s%s", NONBLOCKING == cell->form ? "i" : "", traits[cell->kind].name,
             PERSISTENT == cell->form ? "_init" : "");
}

/* The same on every rank, but another for each number of ranks. */
static random_t seed_from_name(void)
{
    random_t random = {(uint64_t) world.size};

    for (const char *letter = cell_name; '\0' != *letter; ++letter) {
        random.state = mix(random.state, (uint64_t) *letter);
    }
    return random;
}

/* On 5.0, han and tuned choose otherwise, so only libnbc's cells carry over. */
static bool stock_is_right(const table_t *table, const cell_t *cell)
{
    return NULL != table->stock_is_right && table->stock_is_right(cell)
           && (4 == OMPI_MAJOR_VERSION || BLOCKING != cell->form);
}

static bool is_chosen(const table_t *table, const cell_t *cell, random_t *random)
{
    const char *pattern = getenv("TORUS_CELLS");
    const int chances = table->one_in * (cell->bytes > LARGE && table->one_in > 1 ? 2 : 1);
    const bool is_drawn = one_in(random, chances);

    if ((NULL != table->exists && !table->exists(cell))
        || (world.is_stock && !stock_is_right(table, cell))) {
        return false;
    }
    if (NULL != pattern) {
        return 0 == fnmatch(pattern, cell_name, 0);
    }
    return is_drawn || (NULL != table->always_runs && table->always_runs(cell));
}

/* Only torus learns, and only in blocking calls. */
static int draw_calls(const table_t *table, const cell_t *cell, random_t *random)
{
    const bool is_long = one_in(random, cell->bytes > EAGER_ON_WIRE / 2 ? 8 : 2)
                         || (NULL != table->always_runs && table->always_runs(cell));

    if (0 != table->calls) {
        return table->calls;
    }
    if (world.is_stock || BLOCKING != cell->form) {
        return 2;
    }
    return is_long && cell->bytes <= LARGE ? PAST_LEARNING : 3;
}

/* Returns whether it ran. The communicator is made for the first cell that does. */
static bool try_cell(const table_t *table, cell_t *cell)
{
    char function[40];

    name_function(cell, function, sizeof(function));
    snprintf(cell_name, sizeof(cell_name), "%s/%s/%s/%d", table->name, function,
             table->variants[cell->variant], cell->bytes);
    random_t random = seed_from_name();
    const int roots[] = {0, world.size - 1, random_in(&random, 0, world.size - 1)};

    cell->root = roots[random_in(&random, 0, LENGTH(roots) - 1)];
    if (!is_chosen(table, cell, &random)) {
        return false;
    }
    cell->calls = draw_calls(table, cell, &random);
    job_enter("%s, before its first call", cell_name);
    if (MPI_COMM_NULL == cell->comm) {
        cell->comm = create_comm(cell->kind);
    }
    ++cell_number;
    call_number = 0;
    is_faulty = false;
    table->run(cell);
    if (!world.is_stock && (cell->kind < REDUCE || cell->bytes >= NEVER_HANDED_ON)) {
        expect(function, "any");
    }
    /* Keeps a rank that has run ahead from blaming its hang on a later cell. */
    job_enter("%s, after its last call", cell_name);
    REQUIRE(MPI_SUCCESS == MPI_Barrier(MPI_COMM_WORLD));
    return true;
}

/* Sizes and forms share a communicator, so that a stray message meets a later call. */
static int run_variant(const table_t *table, kind_t kind, int variant)
{
    cell_t cell = {.kind = kind, .variant = variant, .comm = MPI_COMM_NULL};
    int count = 0;

    for (const int *size = table->sizes; 0 != *size; ++size) {
        cell.bytes = *size;
        for (cell.form = 0; cell.form < FORM_COUNT; ++cell.form) {
            count += try_cell(table, &cell);
        }
    }
    if (MPI_COMM_NULL != cell.comm) {
        MPI_Comm_free(&cell.comm);
    }
    return count;
}

void table_run(const table_t *table)
{
    const double start = MPI_Wtime();
    int count = 0;

    for (kind_t kind = table->first_kind; kind <= table->last_kind; ++kind) {
        for (int variant = 0; NULL != table->variants[variant]; ++variant) {
            count += run_variant(table, kind, variant);
        }
    }
    if (0 == world.rank && count > 0) {
        printf("ran %d cells of %s in %.2f s\n", count, table->name, MPI_Wtime() - start);
        fflush(stdout);
    }
}

uint32_t cell_next_call(void)
{
    job_enter("%s, call %d", cell_name, ++call_number);
    return (uint32_t) mix(cell_number, (uint64_t) call_number);
}

void cell_fault(const char *format, ...)
{
    char text[200];
    va_list arguments;

    if (is_faulty) {
        return;
    }
    is_faulty = any_was_faulty = true;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    fprintf(stderr, "WRONG: world rank %d, in %s, call %d: %s\n", world.rank, cell_name,
            call_number, text);
}

bool any_cell_was_faulty(void)
{
    return any_was_faulty;
}
