/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_config.h"
#include "coll_torus_entry.h"
#include "coll_torus_host.h"
#include "coll_torus_log.h"
#include "coll_torus_params.h"
#include "coll_torus_request.h"
#include "coll_torus_stats.h"
#include "out_of_tree/loading.h"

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

/* Noted at open, since the runtime may be gone by the time the component closes. */
static bool prints_stats;

static int component_register(void)
{
    static int interface;
    const mca_base_component_t *component = &mca_coll_torus_component.super.collm_version;
    int status = torus_loading_register(component);

    if (torus_is_foreign()) {
        return OMPI_SUCCESS;
    }
    status = status < 0 ? status : torus_interface_register(component, &interface);
    status = status < 0 ? status : torus_parameters_register(component);
    return status < 0 ? status : torus_stats_register(component);
}

static int component_open(void)
{
    torus_loading_open();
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
    torus_requests_close();
    torus_host_close();
    torus_stats_watchers -= torus_parameters.stats;
    if (prints_stats) {
        torus_stats_print();
    }
    torus_teams_close();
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
