/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "collect/command.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/utsname.h>

#include "collect/ports.h"
#include "collect/values.h"
#include "common/memory.h"
#include "common/spelling.h"

#define RECORD_VERSION 1
#define PROCEED (-1) /* in place of an exit status */

/* Above every letter, so that optopt tells a bad long option from a bad short one. */
enum {
    NAME_OPTION = 256,
    SWITCH_OPTION,
    INTERFACE_OPTION,
    SOCKET_OPTION,
    NO_LLDP_OPTION,
    HELP_OPTION,
    VERSION_OPTION
};

typedef struct {
    torus_choice_t choice;
    const char *name;
    const char *lldp_socket;
    bool no_lldp;
    char **files;
    int file_count;
} options_t;

static const char usage[] =
    "usage: torus-topo collect [OPTION...] [FILE...]\n"
    "Prints a record of this machine's ports and neighbours, for torus-topo discover.\n"
    "The neighbours come from lldpd, or from FILEs (- is the standard input) with the\n"
    "output of \"lldpcli show neighbors\" in the format json0, json or keyvalue.\n\n"
    "  --name NAME         the machine's name in the topology; with a FILE, the record\n"
    "                      is of that machine, and this one is not looked at\n"
    "  --switch            the machine is a switch: add its forwarding entries\n"
    "  --interface NAME    only this interface, or the ports beneath it; may be repeated\n"
    "  --lldp-socket PATH  where lldpd listens\n"
    "  --no-lldp           go without neighbours\n"
    "  --version           print the version\n";

static int misuse(const char *problem, const char *word)
{
    torus_error_t error;
    torus_fail(&error, TORUS_ERR_INPUT, "%s%.80s", problem, word);
    fprintf(stderr, "torus-topo collect: %s\nFor its usage, run torus-topo collect --help.\n",
            error.text);
    return 2;
}

static int check_options(const options_t *options)
{
    if ((options->file_count > 0) + (NULL != options->lldp_socket) + options->no_lldp > 1) {
        return misuse("give only one of FILE, --lldp-socket and --no-lldp", "");
    }
    if (NULL != options->name && '\0' == *options->name) {
        return misuse("--name is empty", "");
    }
    /* A switch's name must match what it announces, and is respelled when it is written. */
    if (NULL != options->name && !options->choice.is_switch && !torus_is_spellable(options->name)) {
        return misuse("--name takes a host name that a topology file can hold, not ",
                      options->name);
    }
    return PROCEED;
}

static int refuse_option(const char *word)
{
    const char letter[] = {'-', (char) optopt, '\0'};
    return misuse("unknown option ", 0 == optopt || optopt >= NAME_OPTION ? word : letter);
}

static int parse_options(int argc, char **argv, options_t *options)
{
    static const struct option known[] = {
        {"name", required_argument, NULL, NAME_OPTION},
        {"switch", no_argument, NULL, SWITCH_OPTION},
        {"interface", required_argument, NULL, INTERFACE_OPTION},
        {"lldp-socket", required_argument, NULL, SOCKET_OPTION},
        {"no-lldp", no_argument, NULL, NO_LLDP_OPTION},
        {"help", no_argument, NULL, HELP_OPTION},
        {"version", no_argument, NULL, VERSION_OPTION},
        {0},
    };
    for (int letter; - 1 != (letter = getopt_long(argc, argv, ":h", known, NULL));) {
        switch (letter) {
        case NAME_OPTION:
            options->name = optarg;
            break;
        case SWITCH_OPTION:
            options->choice.is_switch = true;
            break;
        case INTERFACE_OPTION:
            options->choice.names[options->choice.name_count++] = optarg;
            break;
        case SOCKET_OPTION:
            options->lldp_socket = optarg;
            break;
        case NO_LLDP_OPTION:
            options->no_lldp = true;
            break;
        case 'h':
        case HELP_OPTION:
            fputs(usage, stdout);
            return 0;
        case VERSION_OPTION:
            puts("torus-topo " PACKAGE_VERSION);
            return 0;
        case ':':
            return misuse("no value after ", argv[optind - 1]);
        default:
            return refuse_option(argv[optind - 1]);
        }
    }
    options->files = argv + optind;
    options->file_count = argc - optind;
    return check_options(options);
}

static torus_status_t listen_to_lldp(const options_t *options, torus_lldp_t *lldp,
                                     torus_error_t *error)
{
    if (0 == options->file_count && !options->no_lldp) {
        return torus_lldp_ask(lldp, options->lldp_socket, error);
    }
    torus_status_t status = TORUS_OK;
    for (int i = 0; TORUS_OK == status && i < options->file_count; ++i) {
        status = torus_lldp_read(lldp, options->files[i], error);
    }
    return status;
}

static bool same_but_for_domain(const char *one, const char *other)
{
    const size_t length = strcspn(one, ".");
    return length == strcspn(other, ".") && 0 == strncasecmp(one, other, length);
}

/* Another machine's file would put this one on the wrong switch. */
static torus_status_t check_files_are_ours(const torus_lldp_t *lldp, const torus_devices_t *devices,
                                           const char *name, torus_error_t *error)
{
    const char *owner = json_string_value(json_object_get(lldp->chassis, "name"));
    if (NULL != owner && !same_but_for_domain(owner, name)) {
        return torus_fail(error, TORUS_ERR_INPUT,
                          "the input is from %.80s, not from this machine; give --name", owner);
    }
    json_t *heard = lldp->heard;
    for (void *at = json_object_iter(heard); NULL != at; at = json_object_iter_next(heard, at)) {
        if (NULL == torus_device_named(devices, json_object_iter_key(at))) {
            return torus_fail(error, TORUS_ERR_INPUT,
                              "this machine has no interface \"%.80s\"; if the input is from "
                              "another, give --name",
                              json_object_iter_key(at));
        }
    }
    return TORUS_OK;
}

static torus_status_t find_ports(const options_t *options, const torus_lldp_t *lldp,
                                 const char *name, json_t *ports, torus_error_t *error)
{
    if (options->file_count > 0 && NULL != options->name) {
        return torus_ports_remote(lldp, &options->choice, ports, error);
    }
    torus_devices_t devices = {0};
    torus_status_t status = torus_devices_read(&devices, options->choice.is_switch, error);
    if (TORUS_OK == status && options->file_count > 0) {
        status = check_files_are_ours(lldp, &devices, name, error);
    }
    if (TORUS_OK == status) {
        status = torus_ports_local(&devices, lldp, &options->choice, ports, error);
    }
    torus_devices_clear(&devices);
    return status;
}

static bool has_neighbour(const json_t *ports)
{
    for (size_t i = 0; i < json_array_size(ports); ++i) {
        if (NULL != json_object_get(json_array_get(ports, i), "neighbours")) {
            return true;
        }
    }
    return false;
}

static void print_record(const options_t *options, const torus_lldp_t *lldp, const char *name,
                         json_t *ports)
{
    json_t *record = torus_need(json_object());
    torus_value_set_text(record, "format", "torus-record");
    torus_value_set(record, "version", json_integer(RECORD_VERSION));
    torus_value_set_text(record, "kind", options->choice.is_switch ? "switch" : "host");
    torus_value_set_text(record, "name", name);
    torus_value_set_text(record, "chassis_id",
                         json_string_value(json_object_get(lldp->chassis, "chassis_id")));
    torus_value_set(record, "interfaces", json_incref(ports));

    /* One line, so that a parallel shell keeps it whole; ASCII, so that a terminal obeys none. */
    char *text = torus_need(json_dumps(record, JSON_COMPACT | JSON_ENSURE_ASCII));
    puts(text);
    free(text);
    json_decref(record);
}

static torus_status_t collect(const options_t *options, torus_error_t *error)
{
    struct utsname machine;
    if (0 != uname(&machine)) {
        return torus_fail(error, TORUS_ERR_INPUT, "uname: %s", strerror(errno));
    }
    const char *name = NULL != options->name ? options->name : machine.nodename;
    torus_lldp_t lldp = torus_lldp_new();
    json_t *ports = torus_need(json_array());
    torus_status_t status = listen_to_lldp(options, &lldp, error);
    if (TORUS_OK == status) {
        status = find_ports(options, &lldp, name, ports, error);
    }
    if (TORUS_OK == status) {
        print_record(options, &lldp, name, ports);
        if (!options->no_lldp && !has_neighbour(ports)) {
            fputs("warning: no port has an LLDP neighbour; a switch may take 30 seconds "
                  "to announce itself, or have LLDP off, or the card's firmware may drop it\n",
                  stderr);
        }
    }
    json_decref(ports);
    torus_lldp_clear(&lldp);
    return status;
}

int torus_collect_command(int argc, char **argv)
{
    options_t options = {.choice.names = torus_allocate((size_t) argc, sizeof(char *))};
    int status = parse_options(argc, argv, &options);
    if (PROCEED == status) {
        torus_error_t error;
        status = TORUS_OK == collect(&options, &error) ? 0 : 1;
        if (0 != status) {
            fprintf(stderr, "%s\n", error.text);
        }
    }
    free(options.choice.names);
    return status;
}
