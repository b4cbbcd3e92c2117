/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "discover/command.h"

#include <errno.h>
#include <getopt.h>

#include "discover/agent.h"
#include "discover/ask.h"
#include "discover/network.h"
#include "discover/records.h"

#define DEFAULT_TIMEOUT 2
#define MIN_TIMEOUT 0.01
#define MAX_TIMEOUT 600
#define VERSION_OPTION 256 /* no letter */

enum {
    GO_ON = -1,
    EXIT_INPUT = 1,
    EXIT_USAGE = 2
};

static const char usage[] =
    "Usage: torus-topo discover [OPTION]... [RECORD.json]...\n"
    "Print a topology file from the records of torus-topo collect (- is stdin), and from what\n"
    "the named switches say over SNMP. What cannot be placed is reported, not guessed.\n"
    "\n"
    "  --switch ADDRESS[:PORT]  ask this switch; may be repeated\n"
    "  --credentials FILE       the SNMP v2c or v3 settings, written as in snmp.conf\n"
    "  --timeout SECONDS        wait this long for an answer, and try twice (default 2)\n"
    "  --root SWITCH            put this switch at the top; may be repeated\n"
    "  --network ADDRESS/BITS   place hosts by their interfaces in this subnet\n"
    "  --ignore NAME            leave out this switch or host; may be repeated\n"
    "  --help                   print this and exit\n"
    "  --version                print the version and exit\n";

typedef struct {
    torus_texts_t records;
    torus_texts_t switches;
    const char *credentials;
    double timeout;
    torus_hints_t hints;
} request_t;

static int refuse(const char *cause, const char *word)
{
    torus_error_t error;

    torus_fail(&error, TORUS_ERR_INPUT, "%s%s", cause, word);
    fprintf(stderr, "torus-topo: %s\nTry 'torus-topo discover --help'.\n", error.text);
    return EXIT_USAGE;
}

static int add_word(torus_texts_t *words, const char *word)
{
    *TORUS_APPEND(words->items, words->count) = word;
    return GO_ON;
}

/* The word is not quoted back, since some tools take COMMUNITY@ADDRESS here. */
static int add_switch(request_t *request, const char *address)
{
    char *peer = torus_agent_peer(address);

    if (NULL == peer) {
        return refuse("--switch takes one ADDRESS, ADDRESS:PORT or [IPV6]:PORT", "");
    }
    free(peer);
    return add_word(&request->switches, address);
}

static int set_timeout(request_t *request, const char *text)
{
    char *end = NULL;

    request->timeout = strtod(text, &end);
    if ('\0' == *end && MIN_TIMEOUT <= request->timeout && request->timeout <= MAX_TIMEOUT) {
        return GO_ON;
    }
    return refuse("--timeout takes 0.01 to 600 seconds, not ", text);
}

static int refuse_option(const char *word)
{
    char *name =
        torus_need(strndup(word, '-' == word[0] && '-' == word[1] ? strcspn(word, "=") : 2));
    const int status = refuse("unknown option ", name);

    free(name);
    return status;
}

static int take_option(request_t *request, int option, const char *word)
{
    const char letter[] = {'-', (char) optopt, '\0'};

    switch (option) {
    case 's':
        return add_switch(request, optarg);
    case 'c':
        request->credentials = optarg;
        return GO_ON;
    case 't':
        return set_timeout(request, optarg);
    case 'r':
        return add_word(&request->hints.roots, optarg);
    case 'i':
        return add_word(&request->hints.ignored, optarg);
    case 'n':
        return torus_subnet_parse(optarg, &request->hints.subnet)
                   ? GO_ON
                   : refuse("--network takes a subnet such as 10.0.0.0/16, not ", optarg);
    case 'h':
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    case VERSION_OPTION:
        puts("torus-topo " PACKAGE_VERSION);
        return EXIT_SUCCESS;
    case ':':
        return refuse("a value must follow ", word);
    default:
        return refuse_option(0 == optopt || 'h' == optopt || VERSION_OPTION == optopt ? word
                                                                                      : letter);
    }
}

static int parse(request_t *request, int argc, char **argv)
{
    static const struct option options[] = {{"switch", required_argument, NULL, 's'},
                                            {"credentials", required_argument, NULL, 'c'},
                                            {"timeout", required_argument, NULL, 't'},
                                            {"root", required_argument, NULL, 'r'},
                                            {"network", required_argument, NULL, 'n'},
                                            {"ignore", required_argument, NULL, 'i'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, VERSION_OPTION},
                                            {0}};

    optind = 0;
    for (int option; - 1 != (option = getopt_long(argc, argv, ":h", options, NULL));) {
        const int status = take_option(request, option, argv[optind - 1]);

        if (GO_ON != status) {
            return status;
        }
    }
    for (int i = optind; i < argc; ++i) {
        add_word(&request->records, argv[i]);
    }
    if (0 == request->records.count && 0 == request->switches.count) {
        return refuse("discover needs a record or a --switch", "");
    }
    if (0 != request->switches.count && NULL == request->credentials) {
        return refuse("--switch needs --credentials: there is no default community", "");
    }
    return GO_ON;
}

static torus_status_t gather(const request_t *request, torus_survey_t *survey, torus_error_t *error)
{
    torus_status_t status = TORUS_OK;

    for (int32_t i = 0; TORUS_OK == status && i < request->records.count; ++i) {
        status = torus_survey_read(survey, request->records.items[i], error);
    }
    if (TORUS_OK == status && 0 != request->switches.count) {
        status = torus_survey_ask(survey, &request->switches, request->credentials,
                                  request->timeout, error);
    }
    return status;
}

static void write_notes(const torus_survey_t *survey, FILE *stream, const char *prefix)
{
    for (int32_t i = 0; i < survey->notes.count; ++i) {
        fprintf(stream, "%s%s\n", prefix, survey->notes.entries[i].text);
    }
}

static torus_status_t report(torus_survey_t *survey, const torus_hints_t *hints,
                             torus_error_t *error)
{
    torus_wiring_t wiring = {0};
    torus_status_t status = torus_network_infer(survey, hints, &wiring, error);

    write_notes(survey, stderr, "torus-topo: ");
    if (TORUS_OK == status) {
        status = torus_wiring_write(&wiring, stdout, error);
    }
    if (TORUS_OK == status) {
        write_notes(survey, stdout, "# ");
        if (0 != fflush(stdout) || ferror(stdout)) {
            status = torus_fail(error, TORUS_ERR_INPUT, "cannot write: %s", strerror(errno));
        }
    }
    torus_wiring_clear(&wiring);
    return status;
}

static int discover(const request_t *request)
{
    torus_survey_t survey = {0};
    torus_error_t error;
    int status = EXIT_INPUT;

    if (TORUS_OK != gather(request, &survey, &error)) {
        fprintf(stderr, "%s\n", error.text);
    } else if (TORUS_OK != report(&survey, &request->hints, &error)) {
        fprintf(stderr, "torus-topo: %s\n", error.text);
    } else {
        status = EXIT_SUCCESS;
    }
    torus_survey_clear(&survey);
    return status;
}

int torus_discover_command(int argc, char **argv)
{
    request_t request = {.timeout = DEFAULT_TIMEOUT};
    int status = parse(&request, argc, argv);

    if (GO_ON == status) {
        status = discover(&request);
    }
    free(request.records.items);
    free(request.switches.items);
    free(request.hints.roots.items);
    free(request.hints.ignored.items);
    return status;
}
