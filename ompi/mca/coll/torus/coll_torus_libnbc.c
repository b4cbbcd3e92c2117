/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "ompi_config.h"

#include "coll_torus_libnbc.h"

#include <string.h>

#include "ompi/mca/coll/base/base.h"
#include "opal/mca/base/base.h"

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

void torus_libnbc_load(void)
{
    const char *selection = ompi_coll_base_framework.framework_selection;

    if (NULL == selection || '^' == selection[0] || is_loaded()) {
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
