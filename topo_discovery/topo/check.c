/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* torus-topo check. */

#include "topo/check.h"

#include <getopt.h>
#include <stdlib.h>

#include "topo/commands.h"
#include "topo/options.h"
#include "topo/text.h"

static const char help[] =
    "usage: torus-topo check [--hostfile HOSTFILE] [--strict] FILE\n"
    "Says what is wrong in a topology file, on stderr, and what is suspicious, on stdout.\n\n"
    "  --hostfile HOSTFILE  also require each host of an mpirun hostfile to be in FILE\n"
    "  --strict             exit with 1 after a warning too\n";

static void summarise(const torus_check_t *check)
{
    const int32_t hosts = check->tree->host_count;
    const int32_t switches = check->tree->switch_count;
    const int32_t levels = check->outline[0].levels;

    torus_say(stdout, "%s: %d host%s, %d switch%s, %d level%s: %d error%s, %d warning%s",
              check->file, hosts, torus_plural(hosts, "s"), switches, torus_plural(switches, "es"),
              levels, torus_plural(levels, "s"), check->errors, torus_plural(check->errors, "s"),
              check->warnings, torus_plural(check->warnings, "s"));
}

static bool check_site(const torus_site_t *site, const char *hostfile, bool is_strict)
{
    torus_check_t check = {
        .file = site->name, .tree = site->tree, .outline = torus_outline(site->tree)};

    torus_check_statements(&check, site);
    const bool ok = NULL == hostfile || torus_check_hostfile(&check, hostfile);

    if (ok) {
        summarise(&check);
    }
    free(check.outline);
    return ok && 0 == check.errors && !(is_strict && check.warnings > 0);
}

int torus_check_command(int argc, char **argv)
{
    const char *hostfile = NULL;
    bool is_strict = false;
    const torus_syntax_t syntax = {
        help, 1, 1, {{"hostfile", .value = &hostfile}, {"strict", .flag = &is_strict}}};
    const int status = torus_parse_options(argc, argv, &syntax);
    torus_site_t site;

    if (TORUS_GO_ON != status) {
        return status;
    }
    const bool ok = torus_site_open(&site, argv[optind]) && check_site(&site, hostfile, is_strict);

    torus_site_close(&site);
    return ok ? 0 : 1;
}
