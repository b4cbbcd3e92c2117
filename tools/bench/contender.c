/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "contender.h"

#include <stdlib.h>
#include <string.h>

#define TORUS_PRIORITY "coll_torus_priority"
#define HAN_PRIORITY "coll_han_priority"
#define TOPO_PREFIX "topo_torus_"
#define TORUS_REORDER TOPO_PREFIX "reorder"

/* Components that take blocking collectives from any of lower priority. */
static const char *const rivals[] = {"basic", "tuned", "han", "adapt", "sm", "hcoll", "ucc"};

const char *torus_kind_name(torus_kind_t kind)
{
    static const char *const names[] = {"default", "forced", "torus", "variant"};
    return names[kind];
}

void torus_contenders_prepare(void)
{
    /* Without this, tuned ignores forced algorithms. With none forced it changes nothing. */
    setenv("OMPI_MCA_coll_tuned_use_dynamic_rules", "1", 1);
    /* So that a call which torus hands on never passes for torus's own work unnoticed. */
    setenv("OMPI_MCA_coll_torus_stats", "1", 0);
}

static torus_status_t turn_torus_off(torus_overrides_t *overrides, torus_error_t *error)
{
    return torus_cvar_exists(TORUS_PRIORITY)
               ? torus_cvar_override(overrides, TORUS_PRIORITY, "-1", error)
               : TORUS_OK;
}

static torus_status_t become_stock(torus_overrides_t *overrides, torus_kind_t kind,
                                   torus_error_t *error)
{
    torus_status_t status = turn_torus_off(overrides, error);
    /* From 5.0 on, han would take the calls for which tuned has been forced. */
    if (TORUS_OK == status && TORUS_FORCED == kind && torus_cvar_writable(HAN_PRIORITY)) {
        status = torus_cvar_override(overrides, HAN_PRIORITY, "-1", error);
    }
    return TORUS_OK == status && torus_cvar_exists(TORUS_REORDER)
               ? torus_cvar_override(overrides, TORUS_REORDER, "0", error)
               : status;
}

MPI_Comm torus_comm_without_plugin(void)
{
    torus_overrides_t overrides = {.count = 0};
    torus_error_t ignored;
    MPI_Comm comm = MPI_COMM_NULL;
    turn_torus_off(&overrides, &ignored);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    torus_cvar_restore(&overrides);
    return comm;
}

static const char *stock_component(const torus_bench_call_t *call)
{
    return call->nonblocking ? "libnbc" : "tuned";
}

torus_label_t torus_forced_variable(const torus_bench_call_t *call)
{
    return torus_label("coll_%s_%s%s_algorithm", stock_component(call),
                       call->nonblocking ? "i" : "", torus_collective_called(call->collective));
}

static torus_label_t plugin_variable(const torus_bench_call_t *call)
{
    return torus_label("coll_torus_%s_algorithm", torus_collective_called(call->collective));
}

static int priority_of(const char *component)
{
    return torus_cvar_int(torus_label("coll_%s_priority", component).text, -1);
}

static torus_status_t check_component(const char *component, const torus_bench_call_t *call,
                                      torus_error_t *error)
{
    if (!torus_cvar_exists(torus_label("coll_%s_priority", component).text)) {
        return torus_fail(error, TORUS_ERR_INPUT, "the %s component is not loaded", component);
    }
    if (priority_of(component) < 0) {
        return torus_fail(error, TORUS_ERR_INPUT, "coll_%s_priority is negative", component);
    }
    const char *const *others = call->nonblocking ? (const char *const[]){"libnbc"} : rivals;
    size_t count = call->nonblocking ? 1 : sizeof(rivals) / sizeof(rivals[0]);
    for (size_t i = 0; i < count; ++i) {
        const bool gives_way = 0 == strcmp("tuned", component) && 0 == strcmp("han", others[i])
                               && torus_cvar_writable(HAN_PRIORITY);
        if (!gives_way && priority_of(others[i]) > priority_of(component)) {
            return torus_fail(error, TORUS_ERR_INPUT, "%s has a higher priority than %s", others[i],
                              component);
        }
    }
    return TORUS_OK;
}

static torus_status_t check_forced(const torus_bench_call_t *call, torus_error_t *error)
{
    torus_label_t variable = torus_forced_variable(call);
    torus_status_t status = check_component(stock_component(call), call, error);
    if (TORUS_OK != status) {
        return status;
    }
    if (!torus_cvar_exists(variable.text)) {
        return torus_fail(error, TORUS_ERR_INPUT,
                          "Open MPI has no choice of algorithms for this collective");
    }
    if (!torus_cvar_writable(variable.text)) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s cannot be changed in a running job",
                          variable.text);
    }
    char *rules = call->nonblocking ? NULL : torus_cvar_string("coll_tuned_dynamic_rules_filename");
    if (NULL != rules) {
        status = torus_fail(error, TORUS_ERR_INPUT, "the rules in %s override forcing", rules);
    }
    free(rules);
    return status;
}

static torus_status_t check_plugin(const torus_bench_call_t *call, torus_error_t *error)
{
    torus_status_t status = check_component("torus", call, error);
    if (TORUS_OK == status && !torus_cvar_exists(plugin_variable(call).text)) {
        return torus_fail(error, TORUS_ERR_INPUT, "torus does not run this collective");
    }
    return status;
}

bool torus_contender_available(const torus_contender_t *contender, const torus_bench_call_t *call,
                               torus_error_t *why_not)
{
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (TORUS_DEFAULT == contender->kind) {
        return true;
    }
    if (1 == size) {
        torus_fail(why_not, TORUS_ERR_INPUT, "there is only one rank; start it with mpirun");
        return false;
    }
    return TORUS_OK
           == (TORUS_FORCED == contender->kind ? check_forced(call, why_not)
                                               : check_plugin(call, why_not));
}

static torus_label_t variable_named(const char *name, const torus_bench_call_t *call)
{
    if (0 == strcmp(name, "algorithm")) {
        return plugin_variable(call);
    }
    bool whole = 0 == strncmp(name, TOPO_PREFIX, strlen(TOPO_PREFIX));
    return torus_label("%s%s", whole ? "" : "coll_torus_", name);
}

static torus_status_t apply_settings(torus_overrides_t *overrides, const char *settings,
                                     const torus_bench_call_t *call, torus_error_t *error)
{
    torus_status_t status = TORUS_OK;
    for (const char *rest = settings; NULL != rest && '\0' != *rest && TORUS_OK == status;) {
        torus_label_t variable = variable_named(torus_next_item(&rest, '=').text, call);
        status =
            torus_cvar_override(overrides, variable.text, torus_next_item(&rest, ',').text, error);
    }
    return status;
}

torus_status_t torus_variant_check(const torus_contender_t *variant,
                                   const torus_bench_call_t *calls, int32_t call_count,
                                   torus_error_t *error)
{
    if (!torus_cvar_exists(TORUS_PRIORITY)) {
        return TORUS_OK;
    }
    torus_error_t cause = {""};
    for (int32_t i = 0; i < call_count; ++i) {
        torus_overrides_t overrides = {.count = 0};
        torus_status_t status =
            apply_settings(&overrides, variant->settings.text, &calls[i], &cause);
        torus_cvar_restore(&overrides);
        if (TORUS_OK == status) {
            return TORUS_OK;
        }
    }
    return torus_fail(error, TORUS_ERR_INPUT, "--variant %s: %s", variant->settings.text,
                      cause.text);
}

/* Forces the contender's algorithm, or else clears one that the job was started with. */
static torus_status_t choose_stock(torus_overrides_t *overrides, const torus_contender_t *contender,
                                   const torus_bench_call_t *call, torus_error_t *error)
{
    torus_label_t variable = torus_forced_variable(call);
    if (TORUS_FORCED != contender->kind) {
        return torus_cvar_writable(variable.text)
                   ? torus_cvar_override(overrides, variable.text, "0", error)
                   : TORUS_OK;
    }
    torus_label_t segment = torus_label("%s_segmentsize", variable.text);
    torus_status_t status =
        torus_cvar_override(overrides, variable.text, contender->algorithm.text, error);
    if (TORUS_OK != status || !torus_cvar_writable(segment.text)) {
        return status;
    }
    return torus_cvar_override(overrides, segment.text, torus_label("%zu", contender->segment).text,
                               error);
}

static bool is_plugin(const torus_contender_t *contender)
{
    return contender->kind >= TORUS_PLUGIN;
}

static torus_label_t chosen_algorithm(const torus_contender_t *contender,
                                      const torus_bench_call_t *call)
{
    torus_label_t variable =
        is_plugin(contender) ? plugin_variable(call) : torus_forced_variable(call);
    return 0 == torus_cvar_int(variable.text, 0) ? (torus_label_t){""}
                                                 : torus_cvar_choice(variable.text);
}

static void make_grid(torus_entry_t *entry, const torus_bench_world_t *world,
                      const torus_mesh_t *grid)
{
    int periods[TORUS_MESH_MAX_DIMS];
    for (int i = 0; i < grid->ndims; ++i) {
        periods[i] = !grid->open;
    }
    MPI_Cart_create(world->comm, grid->ndims, grid->dims, periods, 1, &entry->grid);
    if (MPI_COMM_NULL != entry->grid) {
        MPI_Comm_rank(entry->grid, &entry->seat);
    }
}

static void make_comm(torus_entry_t *entry, const torus_bench_world_t *world,
                      const torus_mesh_t *grid, const torus_bench_call_t *call)
{
    if (NULL == grid) {
        MPI_Comm_dup(world->comm, &entry->comm);
    } else if (TORUS_ON_NEIGHBOURS == call->collective->scope) {
        entry->comm = entry->grid;
        entry->grid = MPI_COMM_NULL;
    } else if (MPI_COMM_NULL != entry->grid) {
        int kept[TORUS_MESH_MAX_DIMS] = {0};
        kept[grid->along] = 1;
        MPI_Cart_sub(entry->grid, kept, &entry->comm);
    }
}

bool torus_entry_open(torus_entry_t *entry, const torus_bench_world_t *world,
                      const torus_mesh_t *grid, const torus_contender_t *contender,
                      const torus_bench_call_t *call, torus_error_t *why_not)
{
    torus_overrides_t *overrides = &entry->overrides;
    *entry = (torus_entry_t){.comm = MPI_COMM_NULL, .grid = MPI_COMM_NULL, .seat = TORUS_OFF_GRID};
    bool ok = torus_contender_available(contender, call, why_not)
              && TORUS_OK
                     == (is_plugin(contender)
                             ? apply_settings(overrides, contender->settings.text, call, why_not)
                             : become_stock(overrides, contender->kind, why_not));
    /* A variant may have set the priority itself. */
    ok = ok && torus_contender_available(contender, call, why_not);

    /* Cutting the rows calls the grid's allgather, which an algorithm forced for rows may not suit.
     */
    if (NULL != grid) {
        make_grid(entry, world, grid);
    }
    /* tuned reads its variables when a communicator is made, but libnbc at each call, and making
     * a communicator calls libnbc. */
    if (ok && !call->nonblocking) {
        ok = TORUS_OK == choose_stock(overrides, contender, call, why_not);
    }
    make_comm(entry, world, grid, call);
    if (ok && call->nonblocking) {
        ok = TORUS_OK == choose_stock(overrides, contender, call, why_not);
    }
    if (!torus_world_all(world, ok, why_not)) {
        torus_entry_close(entry);
        return false;
    }
    entry->algorithm = chosen_algorithm(contender, call);
    return true;
}

void torus_entry_close(torus_entry_t *entry)
{
    if (MPI_COMM_NULL != entry->comm) {
        MPI_Comm_free(&entry->comm);
    }
    if (MPI_COMM_NULL != entry->grid) {
        MPI_Comm_free(&entry->grid);
    }
    torus_cvar_restore(&entry->overrides);
}
