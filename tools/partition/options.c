/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "partition/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "bench/text.h"

#define MAX_CELL_BYTES (1 << 20)

void torus_request_help(FILE *out)
{
    fputs(
        "Usage: torus-partition MASK --topology FILE [OPTION]...\n"
        "  or:  mpirun torus-partition MASK --measure [OPTION]...\n"
        "Cut a grid among ranks for the least time a step, sparing slow links.\n"
        "MASK is a PBM or PGM image whose black cells are fixed, or text of # and . or 1 and 0.\n\n"
        "  --topology FILE     the switches, rates and latencies\n"
        "  --hosts LIST        the ranks' hosts, in order (all, leaf by leaf)\n"
        "  --ranks-per-host N  for each name in that list (1)\n"
        "  --speed LIST=X      these hosts' ranks are X times as fast; repeatable\n"
        "  --measure           take the hosts, topology and speeds from this MPI job\n"
        "  --cell-time T       a step's time for a free cell at speed 1 (2ns)\n"
        "  --cell-bytes N      sent for a cell (8)\n"
        "  --overlap           the solver works while its halo travels\n"
        "  --output FILE       write the partition\n"
        "  --svg FILE          draw it, and the cost of each first cut\n"
        "  --check FILE        only say whether this partition fits\n"
        "  --help, --version\n",
        out);
}

static bool parse_speed(char *text, torus_partition_request_t *request)
{
    char *sign = strrchr(text, '=');
    char *end = NULL;

    if (NULL == sign || sign == text || TORUS_MAX_SPEEDS == request->speed_count) {
        return false;
    }
    const double factor = strtod(sign + 1, &end);
    if ('\0' != *end || !(factor >= 1e-6 && factor <= 1e6)) {
        return false;
    }
    *sign = '\0';
    request->speeds[request->speed_count++] = (torus_speed_t){text, factor};
    return true;
}

/* Returns what the value should have been, or NULL. */
static const char *take(int option, char *value, torus_partition_request_t *request)
{
    const char *const letters = "tHosc";
    const char **const texts[] = {&request->roster.topology, &request->roster.hosts,
                                  &request->output, &request->svg, &request->check};
    const char *text_option = strchr(letters, option);
    torus_error_t ignored;
    uint64_t number = 0;

    if (NULL != text_option) {
        *texts[text_option - letters] = value;
        return '\0' == *value ? "a name" : NULL;
    }
    switch (option) {
    case 'r':
        request->roster.ranks_per_host =
            torus_parse_count(value, TORUS_PLAN_MAX_RANKS, &number) ? (int32_t) number : 0;
        return 0 == request->roster.ranks_per_host ? "a positive whole number" : NULL;
    case 'b':
        request->cell_bytes = torus_parse_bytes(value, MAX_CELL_BYTES, &number) ? number : 0;
        return 0 == request->cell_bytes ? "a size from 1 to 1M" : NULL;
    case 'T':
        return TORUS_OK == torus_parse_time(value, &request->cell_seconds, &ignored)
                       && request->cell_seconds > 0
                   ? NULL
                   : "a time such as 2ns or 1.5us";
    case 'S':
        return parse_speed(value, request) ? NULL : "hosts and a factor, such as n[0-3]=1.5";
    default:
        request->measures |= 'm' == option;
        request->overlaps |= 'O' == option;
        request->help |= 'h' == option;
        request->version |= 'v' == option;
        return NULL;
    }
}

static torus_status_t check_whole(const torus_partition_request_t *request, int words,
                                  torus_error_t *error)
{
    const torus_roster_t *roster = &request->roster;
    const bool describes_job = NULL != roster->topology || NULL != roster->hosts
                               || 1 != roster->ranks_per_host || 0 != request->speed_count;
    const char *problem =
        1 != words ? "give one mask"
        : request->measures && describes_job
            ? "--measure takes the topology, hosts and speeds from the job"
        : !request->measures && NULL == roster->topology ? "give --topology FILE, or --measure"
        : NULL != request->check && (NULL != request->output || NULL != request->svg)
            ? "--check writes nothing"
            : NULL;

    return NULL == problem || request->help || request->version
               ? TORUS_OK
               : torus_fail(error, TORUS_ERR_INPUT, "%s", problem);
}

torus_status_t torus_request_parse(int argc, char **argv, torus_partition_request_t *request,
                                   torus_error_t *error)
{
    static const struct option known[] = {
        {"topology", required_argument, NULL, 't'},
        {"hosts", required_argument, NULL, 'H'},
        {"ranks-per-host", required_argument, NULL, 'r'},
        {"speed", required_argument, NULL, 'S'},
        {"cell-time", required_argument, NULL, 'T'},
        {"cell-bytes", required_argument, NULL, 'b'},
        {"overlap", no_argument, NULL, 'O'},
        {"output", required_argument, NULL, 'o'},
        {"svg", required_argument, NULL, 's'},
        {"check", required_argument, NULL, 'c'},
        {"measure", no_argument, NULL, 'm'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    int words = 0;

    *request = (torus_partition_request_t){.roster.ranks_per_host = 1};
    for (int index = 0, at = 1, option;
         - 1 != (option = getopt_long(argc, argv, "-:", known, &index)); at = optind) {
        if ('?' == option || ':' == option) {
            return torus_fail(error, TORUS_ERR_INPUT, "'%.80s' %s", argv[at],
                              ':' == option ? "needs a value" : "is not an option");
        }
        const char *expected = 1 == option ? NULL : take(option, optarg, request);
        if (NULL != expected) {
            return torus_fail(error, TORUS_ERR_INPUT, "--%s: '%.80s' is not %s", known[index].name,
                              optarg, expected);
        }
        request->mask = 1 == option ? optarg : request->mask;
        words += 1 == option;
    }
    request->mask = optind < argc ? argv[optind] : request->mask;
    return check_whole(request, words + argc - optind, error);
}
