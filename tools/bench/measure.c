/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "measure.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "drops.h"
#include "site.h"

/* Enough that no algorithm falls back to another for want of elements, and no more. */
#define TINY_BYTES_PER_RANK 8
#define MAX_NAP 2e-3
#define MIN_NAP 100e-6
#define BARRIER_DELAY 5e-3
#define LEARNING_CALLS 20

/* Seconds. Planning shows in the time of a short call, and jitter in that of a tiny one. */
#define SHORT_CALL 20e-3
#define TINY_CALL 1e-3
#define TINY_REPEATS 5

/* What the ranks agree on after a call. The earliest of some times is the largest negated. */
enum {
    FIRST_START,
    LAST_END,
    LONGEST,
    MOMENT_COUNT
};

/* One rank's time in a call. */
typedef struct {
    double start;
    double end;
} span_t;

torus_label_t torus_call_label(const torus_bench_call_t *call)
{
    return TORUS_BARRIER == call->collective->pattern
               ? torus_label("%s", call->name)
               : torus_label("%s %s", call->name, torus_format_bytes(call->bytes).text);
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *) left;
    double b = *(const double *) right;
    return (a > b) - (a < b);
}

double torus_median(double *values, int32_t count)
{
    qsort(values, (size_t) count, sizeof(double), compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static bool read_drops(const torus_bench_t *bench, int64_t *drops, torus_error_t *error)
{
    *drops = 0;
    bool ok = 0 != bench->world.rank
              || TORUS_OK == torus_drops_read(bench->options->drops_command, drops, error);
    double values[] = {(double) *drops};
    torus_world_max(&bench->world, values, 1, MAX_NAP);
    *drops = (int64_t) values[0];
    return torus_world_all(&bench->world, ok, error);
}

static int64_t count_drops(torus_bench_t *bench)
{
    int64_t drops = TORUS_UNKNOWN;
    torus_error_t error;
    if (bench->counts_drops && !read_drops(bench, &drops, &error)) {
        if (0 == bench->world.rank) {
            TORUS_BENCH_SAY("%s", error.text);
        }
        bench->counts_drops = false;
        bench->failed = true;
        return TORUS_UNKNOWN;
    }
    return drops;
}

/* A topology that cannot be read is the plug-in's to report, and it then learns nothing. */
static bool are_links_guessed(const torus_bench_world_t *world)
{
    torus_bench_site_t site;
    torus_error_t ignored = {""};
    if (0 == torus_world_largest(world, torus_cvar_exists(TORUS_LEARN))) {
        return false;
    }
    bool guessed = torus_site_find(&site, world, &ignored) && torus_site_is_guessed(&site);
    torus_site_free(&site);
    return torus_world_largest(world, guessed) > 0;
}

bool torus_bench_start(torus_bench_t *bench, torus_error_t *error)
{
    bench->seats = calloc((size_t) bench->world.size, sizeof(int32_t));
    torus_fail(error, TORUS_ERR_MEMORY, "out of memory");
    if (!torus_world_all(&bench->world, NULL != bench->seats, error)) {
        return false;
    }
    if (bench->options->first && !torus_world_connect(&bench->world)) {
        return false;
    }
    bench->links_guessed = !bench->options->first && are_links_guessed(&bench->world);
    /* The command may come from the environment, of which only rank 0's counts. */
    bool wanted = 0 == bench->world.rank && NULL != bench->options->drops_command;
    bench->counts_drops = torus_world_largest(&bench->world, wanted) > 0;
    return !bench->counts_drops || read_drops(bench, &bench->settled_drops, error);
}

void torus_bench_stop(torus_bench_t *bench)
{
    free(bench->seats);
}

void torus_bench_reset_seats(torus_bench_t *bench)
{
    for (int32_t rank = 0; rank < bench->world.size; ++rank) {
        bench->seats[rank] = rank < bench->options->grid.size ? rank : TORUS_OFF_GRID;
    }
}

/* After losses, retransmission timers are still running and congestion windows are shrunk. A pause
 * longer than the timeout ends the first, and the warm-up that follows repairs the second. */
static void settle(torus_bench_t *bench)
{
    if (!bench->disturbed) {
        return;
    }
    int64_t drops = count_drops(bench);
    if (TORUS_UNKNOWN == drops || drops != bench->settled_drops) {
        double until = torus_world_now(&bench->world) + 1e-3 * bench->options->settle_ms;
        torus_world_idle_until(&bench->world, until, MAX_NAP);
    }
    bench->settled_drops = drops;
    bench->disturbed = false;
}

bool torus_bench_load(const torus_bench_t *bench, const torus_bench_call_t *call,
                      torus_workload_t *workload, torus_error_t *error)
{
    const torus_mesh_t *grid = &bench->options->grid;
    *workload = (torus_workload_t){.call = *call,
                                   .rank = bench->world.rank,
                                   .size = bench->world.size,
                                   .root = bench->options->root,
                                   .seed = (uint64_t) bench->options->seed,
                                   /* Rules go by the largest block. */
                                   .has_full_block = bench->options->tune};
    if (grid->ndims > 0) {
        workload->grid = grid;
        workload->size = TORUS_ON_NEIGHBOURS == call->collective->scope
                             ? grid->size
                             : torus_mesh_row_length(grid);
        torus_workload_seat(workload, TORUS_OFF_GRID);
    }
    torus_fail(error, TORUS_ERR_MEMORY, "%s: rank %d is out of memory", torus_call_label(call).text,
               bench->world.rank);
    if (!torus_world_all(&bench->world, torus_workload_allocate(workload), error)) {
        torus_workload_release(workload);
        return false;
    }
    return true;
}

static void take_seat(torus_workload_t *workload, const torus_entry_t *entry)
{
    if (NULL != workload->grid) {
        torus_workload_seat(workload, entry->seat);
        torus_workload_turn(workload, 0);
        workload->arguments.grid = entry->grid;
        workload->arguments.column_dim = 1 - workload->grid->along;
    }
}

/*
 * All ranks start at one agreed moment, when the barrier's messages are gone; this one delay
 * seconds later. It makes a call for each of count workloads. A rank that has finished sleeps, and
 * says so only once the calls should be over.
 */
static span_t run_together(torus_bench_world_t *world, const torus_workload_t *workload,
                           int32_t count, MPI_Comm comm, double expected, double delay,
                           double moments[MOMENT_COUNT])
{
    double nap = fmin(fmax(expected / 20, MIN_NAP), MAX_NAP);
    torus_world_largest(world, 0);
    torus_world_set_clocks(world);
    double due = torus_world_now(world) + world->lead;
    torus_world_max(world, &due, 1, 0);
    torus_world_spin_until(world, due + delay);

    double start = torus_world_now(world);
    for (int32_t i = 0; i < count; ++i) {
        torus_workload_run(&workload[i], comm);
    }
    double end = torus_world_now(world);

    torus_world_idle_until(world, due + 1.05 * expected, nap);
    moments[FIRST_START] = workload->idle ? -INFINITY : -start;
    moments[LAST_END] = workload->idle ? -INFINITY : end;
    moments[LONGEST] = end - start;
    torus_world_max(world, moments, MOMENT_COUNT, nap);
    return (span_t){start, end};
}

/* Each row has a barrier of its own, and need not wait for another's. */
static bool barrier_held(const torus_bench_world_t *world, const torus_workload_t *workload,
                         span_t own)
{
    int32_t rows = NULL == workload->grid ? 1 : torus_mesh_calling_rows(workload->grid);
    bool held = true;
    for (int32_t row = 0; row < rows; ++row) {
        bool member = !workload->idle && row == workload->row;
        double last_start = torus_world_largest(world, member ? own.start : -INFINITY);
        held = held && (!member || own.end + 2 * world->clock_error >= last_start);
    }
    return held;
}

static bool check_calls(const torus_bench_world_t *world, const torus_workload_t *workload,
                        int32_t count, span_t own, torus_error_t *error)
{
    if (TORUS_BARRIER == workload->call.collective->pattern) {
        torus_fail(error, TORUS_ERR_INPUT, "a rank left the barrier before the last one entered");
        return torus_world_all(world, barrier_held(world, workload, own), error);
    }
    torus_error_t cause = {""};
    bool right = true;
    for (int32_t i = 0; i < count && right; ++i) {
        right = torus_workload_check(&workload[i], &cause);
    }
    torus_fail(error, TORUS_ERR_INPUT, "on rank %d, %s", world->rank, cause.text);
    return torus_world_all(world, right, error);
}

/* Returns the seconds from the first rank's start to the last rank's finish, so that ranks which
 * start apart can only make the calls look slower. */
static double time_calls(torus_bench_t *bench, torus_workload_t *workloads, int32_t count,
                         MPI_Comm comm, double expected, double delay, torus_result_t *result)
{
    double moments[MOMENT_COUNT];
    torus_error_t error;
    for (int32_t i = 0; i < count; ++i) {
        torus_workload_fill(&workloads[i]);
    }
    span_t own = run_together(&bench->world, workloads, count, comm, expected, delay, moments);
    bench->disturbed = true;
    if (!check_calls(&bench->world, workloads, count, own, &error)
        && TORUS_WRONG != result->verdict) {
        result->verdict = TORUS_WRONG;
        result->why = error;
        bench->failed = true;
    }
    return fmax(moments[LAST_END] + moments[FIRST_START], moments[LONGEST]);
}

static double time_call(torus_bench_t *bench, torus_workload_t *workload, MPI_Comm comm,
                        double expected, double delay, torus_result_t *result)
{
    return time_calls(bench, workload, 1, comm, expected, delay, result);
}

/* A barrier has no data to check, so in untimed calls one rank comes late. */
static double warm_up(torus_bench_t *bench, torus_workload_t *workload, MPI_Comm comm,
                      torus_result_t *result)
{
    bool late = TORUS_BARRIER == workload->call.collective->pattern
                && (uint64_t) workload->rank == (workload->round + 1) % (uint64_t) workload->size;
    return time_call(bench, workload, comm, 0, late ? BARRIER_DELAY : 0, result);
}

static void open_connections(torus_bench_t *bench, torus_bench_call_t call,
                             const torus_entry_t *entry, torus_result_t *result)
{
    bool vector = torus_collective_is_vector(call.collective);
    size_t tiny = (size_t) TINY_BYTES_PER_RANK * (size_t) (vector ? bench->world.size : 8);
    torus_workload_t workload;
    torus_error_t ignored;
    call.bytes = call.bytes < tiny ? call.bytes : tiny;
    if (torus_bench_load(bench, &call, &workload, &ignored)) {
        take_seat(&workload, entry);
        warm_up(bench, &workload, entry->comm, result);
        torus_workload_release(&workload);
    }
}

/* A variant may have its own coll_torus_learn, so ask while its entry is open. */
static int32_t learning_calls(const torus_bench_t *bench)
{
    torus_label_t mode = torus_cvar_choice(TORUS_LEARN);
    bool learns =
        0 == strcmp(mode.text, "on") || (0 == strcmp(mode.text, "auto") && bench->links_guessed);
    int32_t usual = learns ? LEARNING_CALLS : 0;
    int32_t asked = bench->options->learning;
    return (int32_t) torus_world_largest(&bench->world, TORUS_AS_NEEDED == asked ? usual : asked);
}

/* As an application would call: unchecked, and with only a barrier in between. */
static void let_learn(torus_bench_t *bench, torus_workload_t *workload, MPI_Comm comm)
{
    int32_t count = learning_calls(bench);
    if (count > 0) {
        torus_workload_fill(workload);
        bench->disturbed = true;
    }
    for (int32_t i = 0; i < count; ++i) {
        double nothing = 0;
        torus_world_max(&bench->world, &nothing, 1, 0);
        torus_workload_run(workload, comm);
    }
    torus_world_largest(&bench->world, 0);
}

static bool begin(const torus_bench_t *bench, const torus_contender_t *contender,
                  torus_workload_t *workload, torus_entry_t *entry, torus_result_t *result)
{
    *result = (torus_result_t){.contender = *contender, .drops = TORUS_UNKNOWN};
    if (!torus_entry_open(entry, &bench->world, workload->grid, contender, &workload->call,
                          &result->why)) {
        return false;
    }
    if (NULL != workload->grid) {
        MPI_Gather(&entry->seat, 1, MPI_INT, bench->seats, 1, MPI_INT, 0, bench->world.comm);
    }
    take_seat(workload, entry);
    result->verdict = TORUS_RIGHT;
    result->contender.algorithm = entry->algorithm;
    return true;
}

torus_result_t torus_trial(torus_bench_t *bench, const torus_contender_t *contender,
                           torus_workload_t *workload, double expected, bool repeats)
{
    torus_result_t result;
    torus_entry_t entry;
    double times[TINY_REPEATS];
    if (!begin(bench, contender, workload, &entry, &result)) {
        return result;
    }
    /* Which of the two comes first must not depend on the contender, or it would favour some. */
    if (repeats && expected < SHORT_CALL) {
        time_call(bench, workload, entry.comm, expected, 0, &result);
    } else {
        open_connections(bench, workload->call, &entry, &result);
    }
    int32_t count = 0;
    do {
        times[count] = time_call(bench, workload, entry.comm, expected, 0, &result);
    } while (++count < TINY_REPEATS && repeats && times[0] < TINY_CALL);
    torus_entry_close(&entry);
    result.median = torus_median(times, count);
    return result;
}

static int64_t drops_between(int64_t before, int64_t after)
{
    return TORUS_UNKNOWN == before || after < before ? TORUS_UNKNOWN : after - before;
}

static void release_copies(torus_workload_t *copies, int32_t count)
{
    for (int32_t i = 0; NULL != copies && i < count; ++i) {
        torus_workload_release(&copies[i]);
    }
    free(copies);
}

/* Calls that run back to back each need buffers and data of their own, to be checked afterwards. */
static torus_workload_t *copy_workload(const torus_bench_t *bench, const torus_workload_t *workload,
                                       int32_t count, torus_error_t *error)
{
    assert(count > 0);
    torus_workload_t *copies = calloc((size_t) count, sizeof(*copies));
    bool ok = NULL != copies;
    for (int32_t i = 0; i < count && ok; ++i) {
        copies[i] = *workload;
        copies[i].round = (uint64_t) (i + 1) << 32;
        ok = torus_workload_allocate(&copies[i]);
    }
    torus_fail(error, TORUS_ERR_MEMORY, "rank %d has no memory for the buffers of %d calls",
               bench->world.rank, count);
    if (!torus_world_all(&bench->world, ok, error)) {
        release_copies(copies, count);
        return NULL;
    }
    return copies;
}

static void time_later_calls(torus_bench_t *bench, torus_workload_t *copies, MPI_Comm comm,
                             torus_result_t *result)
{
    int32_t count = bench->options->iterations;
    for (int32_t call = count; call < bench->options->later; ++call) {
        torus_workload_run(copies, comm);
    }
    torus_world_largest(&bench->world, 0);
    int64_t before = count_drops(bench);
    result->later = time_calls(bench, copies, count, comm, 0, 0, result) / count;
    result->later_drops = drops_between(before, count_drops(bench));
}

static void time_first_calls(torus_bench_t *bench, const torus_workload_t *workload, MPI_Comm comm,
                             torus_result_t *result)
{
    int32_t count = bench->options->iterations;
    torus_workload_t *copies = copy_workload(bench, workload, count, &result->why);
    if (NULL == copies) {
        result->verdict = TORUS_UNAVAILABLE;
        bench->failed = true;
        return;
    }
    settle(bench);
    result->median = time_calls(bench, copies, count, comm, 0, 0, result) / count;
    result->fastest = result->slowest = result->median;
    result->drops = drops_between(bench->settled_drops, count_drops(bench));
    bench->disturbed = 0 != result->drops;
    if (0 != bench->options->later) {
        time_later_calls(bench, copies, comm, result);
    }
    release_copies(copies, count);
}

torus_result_t torus_measure(torus_bench_t *bench, const torus_contender_t *contender,
                             torus_workload_t *workload)
{
    static double times[TORUS_MAX_ITERATIONS];
    int32_t count = bench->options->iterations;
    torus_result_t result;
    torus_entry_t entry;
    if (!begin(bench, contender, workload, &entry, &result)) {
        return result;
    }
    if (bench->options->first) {
        time_first_calls(bench, workload, entry.comm, &result);
        torus_entry_close(&entry);
        return result;
    }
    if (contender->kind >= TORUS_PLUGIN) {
        let_learn(bench, workload, entry.comm);
    }
    settle(bench);
    double expected = 0;
    for (int32_t i = 0; i < bench->options->warmup; ++i) {
        /* Each root has connections and plans of its own. */
        for (int32_t turn = 0; turn < torus_workload_turns(workload); ++turn) {
            torus_workload_turn(workload, turn);
            expected = warm_up(bench, workload, entry.comm, &result);
        }
    }
    int64_t before = count_drops(bench);
    for (int32_t i = 0; i < count; ++i) {
        torus_workload_turn(workload, i);
        times[i] = time_call(bench, workload, entry.comm, expected, 0, &result);
        expected = times[i];
    }
    int64_t after = count_drops(bench);
    torus_entry_close(&entry);

    result.drops = drops_between(before, after);
    result.median = torus_median(times, count);
    result.fastest = times[0];
    result.slowest = times[count - 1];
    return result;
}
