/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_compat.h"

#include "coll_torus_btl.h"

#include "ompi/mca/bml/base/base.h"
#include "ompi/mca/pml/base/base.h"
#include "opal/mca/btl/base/base.h"

static mca_pml_base_component_t *watched;
static mca_pml_base_component_init_fn_t watched_init;
static void (*watcher)(void);

static bool is_local_transport(const char *name)
{
    return 0 == strcmp(name, "self") || 0 == strcmp(name, "vader") || 0 == strncmp(name, "sm", 2);
}

/* Between hosts, the PML sends over the transport of the highest exclusivity. */
bool torus_btl_is_tcp(void)
{
    const mca_btl_base_selected_module_t *best = NULL;
    mca_btl_base_selected_module_t *btl;

    if (!mca_bml_base_inited()) {
        return false;
    }
    OPAL_LIST_FOREACH (btl, &mca_btl_base_modules_initialized, mca_btl_base_selected_module_t) {
        if (!is_local_transport(btl->btl_component->btl_version.mca_component_name)
            && 0 != (btl->btl_module->btl_flags & MCA_BTL_FLAGS_SEND)
            && (NULL == best
                || btl->btl_module->btl_exclusivity > best->btl_module->btl_exclusivity)) {
            best = btl;
        }
    }
    return NULL != best && 0 == strcmp("tcp", best->btl_component->btl_version.mca_component_name);
}

void torus_btl_stop_watching(void)
{
    if (NULL != watched) {
        watched->pmlm_init = watched_init;
        watched = NULL;
    }
}

static mca_pml_base_module_t *init_and_tell(int *priority, bool progress_threads, bool mpi_threads)
{
    torus_btl_stop_watching();
    mca_pml_base_module_t *module = watched_init(priority, progress_threads, mpi_threads);
    watcher();
    return module;
}

/*
 * Where ob1 starts the transports, it does so after the coll components have opened, and no coll
 * component is called again until the modex has gone. So torus stands in for that one call.
 */
void torus_btl_watch(void (*started)(void))
{
    mca_base_component_list_item_t *item;

    if (mca_bml_base_inited() || !mca_base_framework_is_open(&ompi_pml_base_framework)) {
        return;
    }
    OPAL_LIST_FOREACH (item, &ompi_pml_base_framework.framework_components,
                       mca_base_component_list_item_t) {
        if (0 == strcmp("ob1", item->cli_component->mca_component_name)) {
            watched = (mca_pml_base_component_t *) item->cli_component;
            watched_init = watched->pmlm_init;
            watched->pmlm_init = init_and_tell;
            watcher = started;
        }
    }
}
