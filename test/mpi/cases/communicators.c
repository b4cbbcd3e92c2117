/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Communicators of every origin. */

#include "cases/cases.h"

#define CHILDREN 2

void case_world(void)
{
    sweep(MPI_COMM_WORLD, SMALL);
    sweep(MPI_COMM_WORLD, LARGE);
}

/* A waiting process looks at its communicators, and must leave out those that are gone. */
void case_waits_after_free(void)
{
    const call_plan_t plan = plan_of(0, SMALL);
    int has_come = 0;

    for (int i = 0; i < 8; ++i) {
        MPI_Comm comm = fresh_world();

        call_once(&plan, comm);
        MPI_Comm_free(&comm);
    }
    for (int poll = 0; poll < 20000; ++poll) {
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_SELF, &has_come, MPI_STATUS_IGNORE);
    }
}

static void sweep_and_free(MPI_Comm *comm, const char *origin)
{
    job_enter("a communicator from %s", origin);
    if (MPI_COMM_NULL != *comm) {
        if (size_of(*comm) > 1) {
            sweep(*comm, 3000);
        }
        MPI_Comm_free(comm);
    }
}

static void try_duplicates(void)
{
    MPI_Comm parent = fresh_world();
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;

    sweep(parent, SMALL);
    MPI_Comm_dup(parent, &comm);
    MPI_Comm_free(&parent);
    sweep_and_free(&comm, "MPI_Comm_dup, whose parent is gone");
    MPI_Comm_idup(MPI_COMM_WORLD, &comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    sweep_and_free(&comm, "MPI_Comm_idup");
}

static void try_groups(void)
{
    int even_backwards[][3] = {{(size_of(MPI_COMM_WORLD) - 1) / 2 * 2, 0, -2}};
    MPI_Group world = MPI_GROUP_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Comm comm = MPI_COMM_NULL;

    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_range_incl(world, 1, even_backwards, &group);
    MPI_Comm_create(MPI_COMM_WORLD, group, &comm);
    sweep_and_free(&comm, "MPI_Comm_create");
    if (0 == rank_in(MPI_COMM_WORLD) % 2) {
        MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comm);
        sweep_and_free(&comm, "MPI_Comm_create_group");
    }
    MPI_Group_free(&group);
    MPI_Group_free(&world);
}

static void try_grid(void)
{
    const int extents[] = {2, size_of(MPI_COMM_WORLD) / 2};
    const int periodic[] = {1, 0};
    const int kept[] = {0, 1};
    MPI_Comm grid = MPI_COMM_NULL;
    MPI_Comm row = MPI_COMM_NULL;

    MPI_Cart_create(MPI_COMM_WORLD, 2, extents, periodic, 1, &grid);
    if (MPI_COMM_NULL != grid) {
        MPI_Cart_sub(grid, kept, &row);
    }
    sweep_and_free(&grid, "MPI_Cart_create");
    sweep_and_free(&row, "MPI_Cart_sub");
}

void case_derived(void)
{
    const int rank = rank_in(MPI_COMM_WORLD);
    MPI_Comm comm = MPI_COMM_NULL;

    try_duplicates();
    try_groups();
    try_grid();
    for (int size = 2; size <= size_of(MPI_COMM_WORLD); ++size) {
        MPI_Comm_split(MPI_COMM_WORLD, rank < size ? 0 : MPI_UNDEFINED, -rank, &comm);
        sweep_and_free(&comm, "MPI_Comm_split");
    }
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    sweep_and_free(&comm, "MPI_Comm_split_type");
}

/* Between the even and the odd ranks. */
static MPI_Comm create_intercomm(void)
{
    const int side = rank_in(MPI_COMM_WORLD) % 2;
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm inter = MPI_COMM_NULL;

    MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - side, 0, &inter);
    MPI_Comm_free(&half);
    return inter;
}

void case_merged(void)
{
    MPI_Comm inter = create_intercomm();
    MPI_Comm comm = MPI_COMM_NULL;

    for (int high = 0; high < 2; ++high) {
        MPI_Intercomm_merge(inter, high == rank_in(MPI_COMM_WORLD) % 2, &comm);
        sweep_and_free(&comm, "MPI_Intercomm_merge");
    }
    MPI_Comm_free(&inter);
}

/* Parents and children that share a host may disagree on whether they do. */
void case_spawned(void)
{
    char *arguments[] = {"spawned", NULL};
    MPI_Comm inter = MPI_COMM_NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm mixed = MPI_COMM_NULL;

    MPI_Comm_get_parent(&inter);
    const bool child = MPI_COMM_NULL != inter;
    if (!child) {
        MPI_Comm_spawn(program_path, arguments, CHILDREN, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter,
                       MPI_ERRCODES_IGNORE);
    }
    sweep(MPI_COMM_WORLD, SMALL);
    MPI_Intercomm_merge(inter, child, &comm);
    sweep(comm, LARGE);
    MPI_Comm_split(comm, 0, rank_in(MPI_COMM_WORLD), &mixed);
    sweep_and_free(&mixed, "parents and children in turn");
    MPI_Comm_free(&comm);
    MPI_Comm_disconnect(&inter);
}

void case_inter(void)
{
    const int rank = rank_in(MPI_COMM_WORLD);
    MPI_Comm inter = create_intercomm();
    MPI_Request request = MPI_REQUEST_NULL;
    int sent[MAX_RANKS];
    int received[2][MAX_RANKS];
    int peers = 0;
    int sum = 0;

    MPI_Comm_remote_size(inter, &peers);
    for (int peer = 0; peer < peers; ++peer) {
        sent[peer] = 100 * rank + peer;
    }
    MPI_Alltoall(sent, 1, MPI_INT, received[0], 1, MPI_INT, inter);
    MPI_Ialltoall(sent, 1, MPI_INT, received[1], 1, MPI_INT, inter, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    /* Open MPI builds this one from calls on each side's own communicator, which are torus's. */
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, inter);
    for (int peer = 0; peer < peers; ++peer) {
        const int world_rank = 2 * peer + 1 - rank % 2;
        REQUIRE(100 * world_rank + rank / 2 == received[0][peer]);
        REQUIRE(100 * world_rank + rank / 2 == received[1][peer]);
        sum -= world_rank;
    }
    REQUIRE(0 == sum);
    MPI_Comm_free(&inter);
}

void case_alone(void)
{
    MPI_Comm alone = MPI_COMM_NULL;

    MPI_Comm_split(MPI_COMM_WORLD, rank_in(MPI_COMM_WORLD), 0, &alone);
    for (int kind = 0; kind < KINDS; ++kind) {
        call_plan_t plan = plan_of(kind, SMALL);

        spare_open_mpi(&plan);
        plan.algorithm = NULL;
        call_once(&plan, MPI_COMM_SELF);
        call_once(&plan, alone);
    }
    MPI_Comm_free(&alone);
}

static int scatter_at_finalize(MPI_Comm self, int key, void *value, void *extra)
{
    call_plan_t plan = plan_of(SCATTER, LARGE);

    (void) self, (void) key, (void) value, (void) extra;
    plan.algorithm = NULL;
    call_once(&plan, MPI_COMM_WORLD);
    return MPI_SUCCESS;
}

/* MPI_Finalize finds communicators left over, used and unused, and a library's last collective. */
void case_finalize(void)
{
    MPI_Comm unused = fresh_world();
    int key = MPI_KEYVAL_INVALID;

    MPI_Comm_free(&unused);
    fresh_world();
    sweep(fresh_world(), SMALL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, scatter_at_finalize, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
    expect("scatter", "any");
}
