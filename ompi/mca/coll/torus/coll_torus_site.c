/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_records.h"

#include "coll_torus_site.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "opal/mca/installdirs/installdirs.h"
#include "opal/util/arch.h"

#include "coll_torus_btl.h"
#include "coll_torus_cartesian.h"
#include "coll_torus_settings.h"
#include "coll_torus_version.h"
#include "topology/search.h"

#define DIGEST_LENGTH 24

static torus_tree_t *tree;
static torus_rules_t *rules;

static struct {
    struct utsname machine; /* the launcher's name for the host may have lost its domain */
    torus_source_t source;
    char fingerprint[DIGEST_LENGTH];
    torus_error_t problem;
    char rules_digest[DIGEST_LENGTH];
    torus_error_t rules_problem;
} found;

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
    if (torus_btl_is_tcp()) {
        *flags++ = TORUS_FLAG_TCP;
    }
    *flags = '\0';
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

static void read_files(void)
{
    uname(&found.machine);
    torus_source_find(torus_parameters.topology, opal_install_dirs.sysconfdir,
                      found.machine.nodename, &found.source);
    if ('\0' != found.source.path[0]
        && TORUS_OK == torus_tree_read(found.source.path, &tree, &found.problem)) {
        snprintf(found.fingerprint, sizeof(found.fingerprint), "%" PRIx64, tree->fingerprint);
    }
    read_rules(found.rules_digest, &found.rules_problem);
}

static int publish(void)
{
    char release[64];
    char flags[8];
    torus_settings_t settings;

    snprintf(release, sizeof(release), "%s (data format %" PRIx32 ")", TORUS_VERSION,
             opal_local_arch);
    torus_settings_read(&settings);
    list_flags(&settings, flags);

    char *description = torus_settings_describe(&settings);
    char *grids = torus_cartesian_settings();
    const char *host = torus_source_host(&found.source, tree, found.machine.nodename);
    const torus_record_t own = {{[TORUS_FIELD_RELEASE] = release,
                                 [TORUS_FIELD_HOST] = host,
                                 [TORUS_FIELD_FILE] = found.source.path,
                                 [TORUS_FIELD_ADDRESS] = found.source.address,
                                 [TORUS_FIELD_FINGERPRINT] = found.fingerprint,
                                 [TORUS_FIELD_PROBLEM] = found.problem.text,
                                 [TORUS_FIELD_SETTINGS] = description,
                                 [TORUS_FIELD_OBSTACLE] = obstacle(),
                                 [TORUS_FIELD_FLAGS] = flags,
                                 [TORUS_FIELD_GRIDS] = grids,
                                 [TORUS_FIELD_RULES] = found.rules_digest,
                                 [TORUS_FIELD_RULES_PROBLEM] = found.rules_problem.text}};
    const int status = NULL == description || NULL == grids ? OMPI_ERR_OUT_OF_RESOURCE
                                                            : torus_records_publish(&own);

    free(description);
    free(grids);
    return status;
}

/* If this fails, the first record stands, and all ranks take the network not to be TCP. */
static void publish_again(void)
{
    (void) publish();
}

int torus_site_open(void)
{
    int status = torus_records_open();

    if (OMPI_SUCCESS == status) {
        read_files();
        status = publish();
    }
    if (OMPI_SUCCESS == status) {
        torus_btl_watch(publish_again);
    }
    return status;
}

void torus_site_close(void)
{
    torus_btl_stop_watching();
    torus_records_close();
    memset(&found, 0, sizeof(found));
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
