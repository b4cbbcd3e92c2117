/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Looks up the hosts of an mpirun hostfile, or of any file with a host or a list on each line. */

#include "topo/check.h"

#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "base/bounds.h"
#include "common/memory.h"
#include "topo/text.h"
#include "topology/hostlist.h"

typedef struct {
    torus_check_t *check;
    torus_origin_t origin;
    int32_t listed;
    torus_names_t seen;
    const char **holder; /* by host of the tree: the first name that matched it */
} hostfile_t;

/* mpirun takes C's comments as well as the shell's. */
static void blank_comments(char *at)
{
    while ('\0' != *at) {
        const char *end = NULL;

        if ('#' == *at || 0 == strncmp(at, "//", 2)) {
            end = at + strcspn(at, "\n");
        } else if (0 == strncmp(at, "/*", 2)) {
            end = strstr(at + 2, "*/");
            end = NULL == end ? at + strlen(at) : end + 2;
        } else {
            ++at;
            continue;
        }
        for (; at < end; ++at) {
            *at = '\n' == *at ? '\n' : ' ';
        }
    }
}

/* The hosts in "user@n1 slots=4", "n1:4" or a rankfile's "rank 0=n1"; none in "^n1" or "+n1". */
static const char *hosts_of(char *line)
{
    if (torus_starts_with(line, "rank ") && NULL != strchr(line, '=')) {
        line = strchr(line, '=') + 1;
        line += strspn(line, " ");
    }
    line[strcspn(line, " ")] = '\0';
    if ('^' == *line || '+' == *line) {
        return "";
    }
    char *user_end = strchr(line, '@');
    char *host = NULL == user_end ? line : user_end + 1;
    char *colon = strchr(host, ':');

    if (NULL != colon && '\0' == colon[1 + strspn(colon + 1, TORUS_DIGITS)]) {
        *colon = '\0';
    }
    return host;
}

static bool count_line(char *line, torus_origin_t origin, void *context)
{
    hostfile_t *hostfile = context;
    torus_error_t error;
    int32_t count = 0;

    if (!torus_accept(origin, torus_hostlist_count(hosts_of(line), &count, &error), &error)) {
        return false;
    }
    hostfile->listed += count;
    return hostfile->listed <= TORUS_MAX_HOSTS
           || torus_refuse(origin, "more than %d hosts", TORUS_MAX_HOSTS);
}

static void look_up(hostfile_t *hostfile, const char *name)
{
    torus_check_t *check = hostfile->check;
    const int32_t host = torus_tree_find_host(check->tree, name);

    if (TORUS_NONE == host) {
        ++check->errors;
        torus_refuse(hostfile->origin, "host \"%s\" is not in %s", name, check->file);
    } else if (NULL == hostfile->holder[host]) {
        hostfile->holder[host] = name;
    } else {
        TORUS_SUSPECT(check, hostfile->origin, "\"%s\" and \"%s\" both match the host \"%s\"",
                      hostfile->holder[host], name, check->tree->hosts[host].name);
    }
}

static torus_status_t visit_host(const char *name, size_t length, void *context)
{
    hostfile_t *hostfile = context;
    const int32_t known = hostfile->seen.count;
    const int32_t number = torus_names_add(&hostfile->seen, name, length);

    if (number == known) {
        look_up(hostfile, hostfile->seen.entries[number].text);
    }
    return TORUS_NONE == number ? TORUS_ERR_MEMORY : TORUS_OK;
}

static bool check_line(char *line, torus_origin_t origin, void *context)
{
    hostfile_t *hostfile = context;
    torus_error_t error;

    hostfile->origin = origin;
    return torus_accept(origin, torus_hostlist_expand(hosts_of(line), visit_host, hostfile, &error),
                        &error);
}

bool torus_check_hostfile(torus_check_t *check, const char *path)
{
    hostfile_t hostfile = {.check = check, .seen.ignore_case = true};
    torus_input_t input;
    bool ok = torus_input_open(&input, path);

    hostfile.holder = torus_allocate((size_t) check->tree->host_count, sizeof(*hostfile.holder));
    if (ok) {
        blank_comments(input.text);
        ok = torus_input_lines(&input, count_line, &hostfile)
             && torus_input_lines(&input, check_line, &hostfile);
    }
    if (ok && 0 == hostfile.listed) {
        ok = torus_refuse((torus_origin_t){.file = input.name}, "the hostfile names no host");
    }
    free(hostfile.holder);
    torus_names_clear(&hostfile.seen);
    torus_input_close(&input);
    return ok;
}
