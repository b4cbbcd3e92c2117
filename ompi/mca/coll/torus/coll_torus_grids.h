/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * All that coll/torus and topo/torus know of each other. They are separate plug-ins, and either
 * may be missing on any host, so neither names a symbol of the other.
 */

#ifndef MCA_COLL_TORUS_GRIDS_H
#define MCA_COLL_TORUS_GRIDS_H

#include "coll_torus_compat.h"

#include "ompi/mca/topo/topo.h"
#include "opal/mca/base/mca_base_var.h"

#include "topology/placement.h"

/* Raise it with every change to these types or to the placement's. */
#define TORUS_INTERFACE 3

typedef struct {
    mca_coll_base_component_t super;
    /*
     * Places a group on the tree, with no communication and the same outcome on all its members.
     * Unless all have both components, one topology and the same topo_torus_ settings, there is no
     * placement but a reason. Fails only on this process's own errors.
     */
    int (*place)(ompi_group_t *group, torus_placement_t **placement, const char **reason);
    void (*free_placement)(torus_placement_t *placement);
} mca_coll_torus_component_t;

static inline int torus_interface_register(const mca_base_component_t *component, int *storage)
{
    *storage = TORUS_INTERFACE;
    return mca_base_component_var_register(
        component, "interface", "Version of the interface between coll/torus and topo/torus",
        MCA_BASE_VAR_TYPE_INT, NULL, 0, MCA_BASE_VAR_FLAG_INTERNAL | MCA_BASE_VAR_FLAG_DEFAULT_ONLY,
        OPAL_INFO_LVL_9, MCA_BASE_VAR_SCOPE_CONSTANT, storage);
}

/* A variable's storage in the torus component of "coll" or "topo", or NULL. */
static inline const void *torus_variable(const char *framework, const char *name)
{
    const int variable = mca_base_var_find("ompi", framework, "torus", name);
    const void *value = NULL;

    if (variable < 0 || OPAL_SUCCESS != mca_base_var_get_value(variable, &value, NULL, NULL)) {
        return NULL;
    }
    return value;
}

/* A framework's torus component, if it is loaded and was built with these types; or NULL. */
static inline const mca_base_component_t *torus_partner(mca_base_framework_t *framework)
{
    const int *interface = torus_variable(framework->framework_name, "interface");
    mca_base_component_list_item_t *item;

    if (NULL == interface || TORUS_INTERFACE != *interface) {
        return NULL;
    }
    OPAL_LIST_FOREACH (item, &framework->framework_components, mca_base_component_list_item_t) {
        if (0 == strcmp("torus", item->cli_component->mca_component_name)) {
            return item->cli_component;
        }
    }
    return NULL;
}

#endif
