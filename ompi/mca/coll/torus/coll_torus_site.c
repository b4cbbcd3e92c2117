/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_site.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "opal/mca/btl/base/base.h"
#include "opal/util/arch.h"

#include "coll_torus_settings.h"
#include "coll_torus_version.h"

static torus_tree_t *tree;

static bool is_local_transport(const char *name)
{
    return 0 == strcmp(name, "self") || 0 == strcmp(name, "vader") || 0 == strncmp(name, "sm", 2);
}

/* Between hosts, the PML sends over the transport of the highest exclusivity. */
static bool network_is_tcp(void)
{
    const mca_btl_base_selected_module_t *best = NULL;
    mca_btl_base_selected_module_t *btl;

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

static const char *obstacle(void)
{
    if (torus_buffers_may_be_on_devices()) {
        return "buffers may be in device memory";
    }
    return torus_tolerates_faults() ? "fault tolerance is on" : "";
}

static void list_flags(const torus_settings_t *settings, char *flags)
{
    if (settings->priority >= 0) {
        *flags++ = TORUS_FLAG_ENABLED;
    }
    if (torus_parameters.strict) {
        *flags++ = TORUS_FLAG_STRICT;
    }
    if (network_is_tcp()) {
        *flags++ = TORUS_FLAG_TCP;
    }
    *flags = '\0';
}

int torus_site_open(void)
{
    const char *path = NULL == torus_parameters.topology ? "" : torus_parameters.topology;
    char release[64];
    char fingerprint[24] = "";
    char flags[8];
    torus_error_t problem = {""};
    torus_settings_t settings;
    /* Not the launcher's name for the host, which may have lost its domain. */
    struct utsname machine = {0};

    uname(&machine);
    if ('\0' != path[0] && TORUS_OK == torus_tree_read(path, &tree, &problem)) {
        snprintf(fingerprint, sizeof(fingerprint), "%" PRIx64, tree->fingerprint);
    }
    snprintf(release, sizeof(release), "%s (data format %" PRIx32 ")", TORUS_VERSION,
             opal_local_arch);
    torus_settings_read(&settings);
    list_flags(&settings, flags);

    char *description = torus_settings_describe(&settings);
    if (NULL == description) {
        return OMPI_ERR_OUT_OF_RESOURCE;
    }
    const torus_record_t own = {{[TORUS_FIELD_RELEASE] = release,
                                 [TORUS_FIELD_HOST] = machine.nodename,
                                 [TORUS_FIELD_FILE] = path,
                                 [TORUS_FIELD_FINGERPRINT] = fingerprint,
                                 [TORUS_FIELD_PROBLEM] = problem.text,
                                 [TORUS_FIELD_SETTINGS] = description,
                                 [TORUS_FIELD_OBSTACLE] = obstacle(),
                                 [TORUS_FIELD_FLAGS] = flags}};
    int status = torus_records_publish(&own);
    free(description);
    return status;
}

void torus_site_close(void)
{
    torus_records_close();
    torus_tree_free(tree);
    tree = NULL;
}

torus_field_t torus_site_difference(const torus_record_t *a, const torus_record_t *b)
{
    if (!torus_records_share(a, b, TORUS_FIELD_RELEASE)) {
        return TORUS_FIELD_RELEASE;
    }
    if (torus_record_has(a, TORUS_FIELD_PROBLEM) || torus_record_has(b, TORUS_FIELD_PROBLEM)) {
        return TORUS_FIELD_PROBLEM;
    }
    if (!torus_records_share(a, b, TORUS_FIELD_FINGERPRINT)) {
        return TORUS_FIELD_FINGERPRINT;
    }
    return torus_records_share(a, b, TORUS_FIELD_SETTINGS) ? TORUS_FIELD_COUNT
                                                           : TORUS_FIELD_SETTINGS;
}

bool torus_site_is_shared(const torus_record_t *const *records, int size)
{
    for (int rank = 0; rank < size; ++rank) {
        if (TORUS_FIELD_COUNT != torus_site_difference(records[0], records[rank])) {
            return false;
        }
    }
    return true;
}

torus_status_t torus_site_place(const torus_record_t *const *records, int size,
                                torus_placement_t **placement)
{
    const char **hosts = calloc((size_t) size, sizeof(*hosts));

    if (NULL == hosts) {
        return TORUS_ERR_MEMORY;
    }
    for (int rank = 0; rank < size; ++rank) {
        hosts[rank] = records[rank]->fields[TORUS_FIELD_HOST];
    }
    torus_status_t status = torus_placement_create(tree, hosts, size, placement);
    free(hosts);
    return status;
}

const char *torus_site_source(const torus_record_t *const *records, int size)
{
    (void) size;
    return NULL == tree ? "no topology file" : records[0]->fields[TORUS_FIELD_FILE];
}
