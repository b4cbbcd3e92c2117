/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_records.h"

#include "coll_torus_site.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "opal/mca/btl/base/base.h"
#include "opal/mca/installdirs/installdirs.h"
#include "opal/util/arch.h"

#include "coll_torus_cartesian.h"
#include "coll_torus_settings.h"
#include "coll_torus_version.h"
#include "topology/search.h"

#define DIGEST_LENGTH 24

static torus_tree_t *tree;
static torus_rules_t *rules;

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

/* Slurm's file lists node names, which need not be those of the machines. */
static const char *listed_name(const torus_source_t *source, const char *host)
{
    const char *node = getenv("SLURMD_NODENAME");

    if (source->is_slurms && NULL != tree && NULL != node
        && TORUS_NONE == torus_tree_find_host(tree, host)
        && TORUS_NONE != torus_tree_find_host(tree, node)) {
        return node;
    }
    return host;
}

static void read_rules(char digest[DIGEST_LENGTH], torus_error_t *problem)
{
    const char *path = torus_parameters.rules;

    if (NULL == path || '\0' == *path || TORUS_OK != torus_rules_read(path, &rules, problem)) {
        return;
    }
    snprintf(digest, DIGEST_LENGTH, "%" PRIx64, torus_rules_digest(rules));
    if (!torus_rules_fit_tree(rules, tree)) {
        torus_fail(problem, TORUS_ERR_INPUT, "%s: it was made for another topology", path);
    }
}

int torus_site_open(void)
{
    torus_source_t source;
    char release[64];
    char fingerprint[DIGEST_LENGTH] = "";
    char rules_digest[DIGEST_LENGTH] = "";
    torus_error_t rules_problem = {""};
    char flags[8];
    torus_error_t problem = {""};
    torus_settings_t settings;
    /* Not the launcher's name for the host, which may have lost its domain. */
    struct utsname machine = {0};

    uname(&machine);
    torus_source_find(torus_parameters.topology, opal_install_dirs.sysconfdir, machine.nodename,
                      &source);
    if ('\0' != source.path[0] && TORUS_OK == torus_tree_read(source.path, &tree, &problem)) {
        snprintf(fingerprint, sizeof(fingerprint), "%" PRIx64, tree->fingerprint);
    }
    read_rules(rules_digest, &rules_problem);
    snprintf(release, sizeof(release), "%s (data format %" PRIx32 ")", TORUS_VERSION,
             opal_local_arch);
    torus_settings_read(&settings);
    list_flags(&settings, flags);

    char *description = torus_settings_describe(&settings);
    char *grids = torus_cartesian_settings();
    const torus_record_t own = {{[TORUS_FIELD_RELEASE] = release,
                                 [TORUS_FIELD_HOST] = listed_name(&source, machine.nodename),
                                 [TORUS_FIELD_FILE] = source.path,
                                 [TORUS_FIELD_ADDRESS] = source.address,
                                 [TORUS_FIELD_FINGERPRINT] = fingerprint,
                                 [TORUS_FIELD_PROBLEM] = problem.text,
                                 [TORUS_FIELD_SETTINGS] = description,
                                 [TORUS_FIELD_OBSTACLE] = obstacle(),
                                 [TORUS_FIELD_FLAGS] = flags,
                                 [TORUS_FIELD_GRIDS] = grids,
                                 [TORUS_FIELD_RULES] = rules_digest,
                                 [TORUS_FIELD_RULES_PROBLEM] = rules_problem.text}};
    const int status = NULL == description || NULL == grids ? OMPI_ERR_OUT_OF_RESOURCE
                                                            : torus_records_publish(&own);

    free(description);
    free(grids);
    return status;
}

void torus_site_close(void)
{
    torus_records_close();
    torus_tree_free(tree);
    tree = NULL;
    torus_rules_free(rules);
    rules = NULL;
}

const torus_rules_t *torus_site_rules(void)
{
    return rules;
}

const torus_tree_t *torus_site_tree(void)
{
    return tree;
}
