/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_module.h"

#include "coll_torus_cartesian.h"
#include "coll_torus_libnbc.h"
#include "coll_torus_pvars.h"
#include "coll_torus_release.h"
#include "coll_torus_report.h"
#include "coll_torus_request.h"
#include "coll_torus_site.h"
#include "coll_torus_stats.h"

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
    .super.collm_comm_query = torus_module_query,
    .place = torus_cartesian_place,
    .free_placement = torus_placement_free,
};

/* Noted at open, since the runtime may be gone by the time the component closes. */
static bool prints_stats;

/* Another Open MPI has loaded it. It stays in the list, which may name it, but does nothing. */
static bool is_foreign;

/* By the environment, since none of this Open MPI's structures can be read. */
static bool is_first_process(void)
{
    const char *rank = getenv("PMIX_RANK");

    rank = NULL == rank ? getenv("PMI_RANK") : rank;
    return NULL == rank || 0 == strcmp("0", rank);
}

static void say_foreign(void)
{
    static bool has_said;

    if (!has_said && is_first_process()) {
        torus_say("declined: this plug-in was built for Open MPI %s%s, but %s has loaded it; "
                  "build and install torus again",
                  TORUS_BUILT_FOR, torus_is_same_release() ? " with other options" : "",
                  torus_running_release().number);
    }
    has_said = true;
}

static int component_register(void)
{
    static int interface;
    const mca_base_component_t *component = &mca_coll_torus_component.super.collm_version;

    is_foreign = !torus_fits_open_mpi();
    if (is_foreign) {
        say_foreign();
        return OMPI_SUCCESS;
    }
    int status = torus_interface_register(component, &interface);

    status = status < 0 ? status : torus_parameters_register(component);
    return status < 0 ? status : torus_pvars_register(component);
}

static int component_open(void)
{
    if (is_foreign ? torus_can_load_components() : torus_parameters.libnbc) {
        torus_libnbc_load();
    }
    if (is_foreign) {
        return OMPI_SUCCESS;
    }
    torus_parameters_open();
    torus_stats_watchers += torus_parameters.stats;
    prints_stats = torus_parameters.stats && 0 == OPAL_PROC_MY_NAME.vpid;
    return torus_site_open();
}

static int component_close(void)
{
    if (is_foreign) {
        return OMPI_SUCCESS;
    }
    torus_requests_close();
    torus_stats_watchers -= torus_parameters.stats;
    if (prints_stats) {
        torus_stats_print();
    }
    torus_site_close();
    return OMPI_SUCCESS;
}

static int component_init_query(bool progress_threads, bool mpi_threads)
{
    (void) progress_threads;
    (void) mpi_threads;
    return is_foreign ? OMPI_ERR_NOT_AVAILABLE : OMPI_SUCCESS;
}
