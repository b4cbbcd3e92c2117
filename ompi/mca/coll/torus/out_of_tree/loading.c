/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "out_of_tree/loading.h"

#include "ompi/mca/coll/base/base.h"
#include "opal/mca/base/base.h"

#include "out_of_tree/release.h"

static bool is_foreign;
static bool loads_libnbc;

/* By the environment, since none of this Open MPI's structures can be read. */
static bool is_first_process(void)
{
    const char *rank = getenv("PMIX_RANK");

    rank = NULL == rank ? getenv("PMI_RANK") : rank;
    return NULL == rank || 0 == strcmp("0", rank);
}

/* Not through opal_output, whose streams are among those structures. */
static void print_mismatch(void)
{
    static bool has_printed;

    if (!has_printed && is_first_process()) {
        fprintf(stderr,
                "torus: declined: this plug-in was built for Open MPI %s%s, but %s has loaded it; "
                "build and install torus again\n",
                TORUS_BUILT_FOR, torus_is_same_release() ? " with other options" : "",
                torus_running_release().number);
    }
    has_printed = true;
}

int torus_loading_register(const mca_base_component_t *component)
{
    is_foreign = !torus_fits_open_mpi();
    loads_libnbc = !is_foreign || torus_can_load_components();
    if (is_foreign) {
        print_mismatch();
        return OMPI_SUCCESS;
    }
    return mca_base_component_var_register(
        component, "libnbc",
        "Load libnbc, which MPI_Init needs, when the list of coll components leaves it out",
        MCA_BASE_VAR_TYPE_BOOL, NULL, 0, 0, OPAL_INFO_LVL_9, MCA_BASE_VAR_SCOPE_READONLY,
        &loads_libnbc);
}

bool torus_is_foreign(void)
{
    return is_foreign;
}

static bool is_loaded(void)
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

void torus_loading_open(void)
{
    const char *selection = ompi_coll_base_framework.framework_selection;

    if (!loads_libnbc || NULL == selection || '^' == selection[0] || is_loaded()) {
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
