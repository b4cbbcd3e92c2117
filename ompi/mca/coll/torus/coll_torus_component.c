/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_config.h"
#include "coll_torus_enable.h"
#include "coll_torus_host.h"
#include "coll_torus_log.h"
#include "coll_torus_params.h"
#include "coll_torus_request.h"
#include "coll_torus_segment.h"
#include "coll_torus_stats.h"
#include "coll_torus_watch.h"
#include "ompi/mca/coll/base/base.h"
#include "opal/mca/base/base.h"
#include "out_of_tree/loading.h"
#include "report/job.h"

static int component_register(void);
static int component_open(void);
static int component_close(void);
static int component_init_query(bool progress_threads, bool mpi_threads);

OMPI_DECLSPEC extern mca_coll_torus_component_t mca_coll_torus_component;

mca_coll_torus_component_t mca_coll_torus_component = {
    .super.collm_version =
        {
            TORUS_COLL_VERSION,
            .mca_component_name = "torus",
            MCA_BASE_MAKE_VERSION(component, OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION,
                                  OMPI_RELEASE_VERSION),
            .mca_open_component = component_open,
            .mca_close_component = component_close,
            .mca_register_component_params = component_register,
        },
    .super.collm_init_query = component_init_query,
    .super.collm_comm_query = torus_comm_query,
    .place = torus_place_grid,
    .free_placement = torus_placement_free,
};
TORUS_COMPONENT_INIT(coll)

/* Noted at open, since the runtime may be gone by the time the component closes. */
static bool prints_stats;

static bool loads_libnbc;

static bool has_libnbc(void)
{
    mca_base_component_list_item_t *item;

    OPAL_LIST_FOREACH (item, &ompi_coll_base_framework.framework_components,
                       mca_base_component_list_item_t) {
        if (0 == strcmp("libnbc", item->cli_component->mca_component_name)) {
            return true;
        }
    }
    return false;
}

/*
 * Adds libnbc to the coll components if an include list left it out. Only libnbc has Iscan, the
 * non-blocking neighbour collectives and the like, and MPI_Init fails without them. Call it from
 * the component's open function: any earlier, and the list would filter it out again.
 */
static void load_libnbc(void)
{
    const char *selection = ompi_coll_base_framework.framework_selection;

    if (!loads_libnbc || NULL == selection || '^' == selection[0] || has_libnbc()) {
        return;
    }
    /* A copy of the framework that selects libnbc alone finds it, as a DSO or built in. */
    mca_base_framework_t loader = ompi_coll_base_framework;
    loader.framework_selection = "libnbc";
    OBJ_CONSTRUCT(&loader.framework_components, opal_list_t);
    OBJ_CONSTRUCT(&loader.framework_failed_components, opal_list_t);

    if (OPAL_SUCCESS == mca_base_framework_components_register(&loader, 0)
        && OPAL_SUCCESS == mca_base_framework_components_open(&loader, 0)
        && !opal_list_is_empty(&loader.framework_components)) {
        /* At the front, where the loop that is opening the components has been already. */
        opal_list_prepend(&ompi_coll_base_framework.framework_components,
                          opal_list_remove_first(&loader.framework_components));
    }
    OPAL_LIST_DESTRUCT(&loader.framework_components);
    OPAL_LIST_DESTRUCT(&loader.framework_failed_components);
}

static int component_register(void)
{
    static int interface;
    const mca_base_component_t *component = &mca_coll_torus_component.super.collm_version;

    loads_libnbc = torus_loading_check();
    if (torus_is_foreign()) {
        return OMPI_SUCCESS;
    }
    int status = mca_base_component_var_register(
        component, "libnbc",
        "Load libnbc, which MPI_Init needs, when the list of coll components leaves it out",
        MCA_BASE_VAR_TYPE_BOOL, NULL, 0, 0, OPAL_INFO_LVL_9, MCA_BASE_VAR_SCOPE_READONLY,
        &loads_libnbc);

    status = status < 0 ? status : torus_interface_register(component, &interface);
    status = status < 0 ? status : torus_parameters_register(component);
    return status < 0 ? status : torus_stats_register(component);
}

static int component_open(void)
{
    torus_loading_enforce();
    load_libnbc();
    if (torus_is_foreign()) {
        return OMPI_SUCCESS;
    }
    torus_log_open();
    torus_parameters_open();
    torus_stats_watchers += torus_parameters.stats;
    prints_stats = torus_parameters.stats && 0 == OPAL_PROC_MY_NAME.vpid;

    const int status = torus_teams_open();
    return OMPI_SUCCESS == status ? torus_config_open() : status;
}

static int component_close(void)
{
    if (torus_is_foreign()) {
        return OMPI_SUCCESS;
    }
    torus_report_close();
    torus_watch_close();
    torus_requests_close();
    torus_messages_close();
    torus_stats_watchers -= torus_parameters.stats;
    if (prints_stats) {
        torus_stats_print();
    }
    torus_teams_close();
    torus_segment_close();
    torus_config_close();
    torus_parameters_close();
    torus_log_close();
    return OMPI_SUCCESS;
}

static int component_init_query(bool progress_threads, bool mpi_threads)
{
    (void) progress_threads;
    (void) mpi_threads;
    return torus_is_foreign() ? OMPI_ERR_NOT_AVAILABLE : OMPI_SUCCESS;
}
