/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_params.h"

#include <stdio.h>

#include "ompi/mca/coll/base/base.h"
#include "opal/mca/base/mca_base_var.h"

/* Above tuned (30) and han (35), and below the wrappers that must see every call. */
#define DEFAULT_PRIORITY 45
#define NAME_LENGTH 64

typedef struct {
    const char *name;
    mca_base_var_type_t type;
    void *storage;
    mca_base_var_info_lvl_t level;
    mca_base_var_scope_t scope;
    const char *help;
} parameter_t;

torus_parameters_t torus_parameters;

static const parameter_t parameters[] = {
    {"priority", MCA_BASE_VAR_TYPE_INT, &torus_parameters.shared.priority, OPAL_INFO_LVL_6,
     MCA_BASE_VAR_SCOPE_ALL_EQ, "Priority of the torus component; below 0 turns it off"},
    {"topology", MCA_BASE_VAR_TYPE_STRING, &torus_parameters.topology, OPAL_INFO_LVL_2,
     MCA_BASE_VAR_SCOPE_READONLY, "Path of the file that describes the switch tree"},
    {"rules", MCA_BASE_VAR_TYPE_STRING, &torus_parameters.rules, OPAL_INFO_LVL_3,
     MCA_BASE_VAR_SCOPE_READONLY, "Path of a rules file written by torus-bench --tune"},
    {"verbose", MCA_BASE_VAR_TYPE_INT, &torus_parameters.verbose, OPAL_INFO_LVL_2,
     MCA_BASE_VAR_SCOPE_LOCAL,
     "1: print a line for each communicator, with its topology or why torus declined; "
     "2: also its table of choices, and what it learns"},
    {"stats", MCA_BASE_VAR_TYPE_BOOL, &torus_parameters.stats, OPAL_INFO_LVL_2,
     MCA_BASE_VAR_SCOPE_READONLY,
     "At finalize, print world rank 0's calls and bytes by collective and algorithm"},
    {"report", MCA_BASE_VAR_TYPE_STRING, &torus_parameters.report, OPAL_INFO_LVL_2,
     MCA_BASE_VAR_SCOPE_READONLY,
     "At finalize, write a report for torus-report to this path; %j stands for the job's id"},
    {"strict", MCA_BASE_VAR_TYPE_BOOL, &torus_parameters.strict, OPAL_INFO_LVL_3,
     MCA_BASE_VAR_SCOPE_READONLY, "Abort the job instead of warning, or of declining it"},
    {"shared_memory", MCA_BASE_VAR_TYPE_BOOL, &torus_parameters.shared_memory, OPAL_INFO_LVL_5,
     MCA_BASE_VAR_SCOPE_READONLY,
     "Let a host's ranks talk through a segment of shared memory, and not through the PML"},
    {"force", MCA_BASE_VAR_TYPE_BOOL, &torus_parameters.shared.force, OPAL_INFO_LVL_5,
     MCA_BASE_VAR_SCOPE_ALL_EQ,
     "Take every call that torus can run, at any size and on any transport"},
    {"multicast", MCA_BASE_VAR_TYPE_BOOL, &torus_parameters.shared.multicast, OPAL_INFO_LVL_4,
     MCA_BASE_VAR_SCOPE_ALL_EQ,
     "Allow IP multicast for blocking Bcast and Scatter; any host on the network can read it"},
    {"window", MCA_BASE_VAR_TYPE_SIZE_T, &torus_parameters.shared.window, OPAL_INFO_LVL_5,
     MCA_BASE_VAR_SCOPE_ALL_EQ,
     "Most bytes under way over one link; 0 follows each link's rate and buffer"},
    {"segment", MCA_BASE_VAR_TYPE_SIZE_T, &torus_parameters.shared.segment, OPAL_INFO_LVL_5,
     MCA_BASE_VAR_SCOPE_ALL_EQ, "Bytes that messages are cut into; 0 follows the window"},
    {"scratch", MCA_BASE_VAR_TYPE_SIZE_T, &torus_parameters.shared.scratch, OPAL_INFO_LVL_5,
     MCA_BASE_VAR_SCOPE_ALL_EQ,
     "Most bytes of scratch memory that a call takes on one rank; larger calls run in chunks"},
    {"reproducible", MCA_BASE_VAR_TYPE_BOOL, &torus_parameters.shared.reproducible, OPAL_INFO_LVL_3,
     MCA_BASE_VAR_SCOPE_ALL_EQ,
     "Make a reduction's bits depend on the number of ranks and the data alone"},
    {"siblings", MCA_BASE_VAR_TYPE_BOOL, &torus_parameters.siblings, OPAL_INFO_LVL_5,
     MCA_BASE_VAR_SCOPE_ALL_EQ,
     "Leave room on each link for the job's other ranks to make the same call in their groups"},
};

static const mca_base_var_enum_value_t learn_values[] = {
    {TORUS_LEARN_OFF, "off"}, {TORUS_LEARN_ON, "on"}, {TORUS_LEARN_AUTO, "auto"}, {0, NULL}};

static const mca_base_var_enum_value_t transport_values[] = {
    {TORUS_TRANSPORT_TCP, "tcp"}, {TORUS_TRANSPORT_ANY, "any"}, {0, NULL}};

static const mca_base_var_enum_value_t mode_values[] = {{TORUS_MODE_ON, "on"},
                                                        {TORUS_MODE_OBSERVE, "observe"},
                                                        {TORUS_MODE_COMPARE, "compare"},
                                                        {0, NULL}};

/* Communicators share the copies of the settings that they were created with. */
typedef struct snapshot {
    torus_settings_t settings; /* first, so that its address is the snapshot's */
    bool siblings;
    struct snapshot *older;
} snapshot_t;

static snapshot_t *snapshots;
static opal_mutex_t snapshots_lock = OPAL_MUTEX_STATIC_INIT;

static int han_reproducible;

/* The numbers of tuned's variables, negative where it has none. */
static struct {
    int dynamic;
    int rules_file;
    int algorithms[TORUS_COLLECTIVE_COUNT];
} tuned;

static void algorithm_parameter_name(torus_collective_t collective, char name[NAME_LENGTH])
{
    snprintf(name, NAME_LENGTH, "%s_algorithm", torus_collectives[collective].name);
}

static int register_enum(const mca_base_component_t *component, const char *name, const char *help,
                         const mca_base_var_enum_value_t *values, bool is_settable, int *storage)
{
    mca_base_var_enum_t *choices = NULL;
    int status = mca_base_var_enum_create(name, values, &choices);

    if (OPAL_SUCCESS != status) {
        return status;
    }
    status = mca_base_component_var_register(
        component, name, help, MCA_BASE_VAR_TYPE_INT, choices, 0,
        is_settable ? MCA_BASE_VAR_FLAG_SETTABLE : 0,
        is_settable ? OPAL_INFO_LVL_5 : OPAL_INFO_LVL_2,
        is_settable ? MCA_BASE_VAR_SCOPE_ALL_EQ : MCA_BASE_VAR_SCOPE_READONLY, storage);
    OBJ_RELEASE(choices);
    return status;
}

static int register_algorithm(const mca_base_component_t *component, torus_collective_t collective)
{
    mca_base_var_enum_value_t values[TORUS_MAX_CHOICES + 1] = {{0}};
    char name[NAME_LENGTH];

    for (int choice = 0, count = 0; choice < TORUS_MAX_CHOICES; ++choice) {
        const char *text = torus_choice_name(collective, choice);

        if (NULL != text && TORUS_CHOICE_COMBINED != choice) {
            values[count++] = (mca_base_var_enum_value_t){choice, text};
        }
    }
    algorithm_parameter_name(collective, name);
    return register_enum(component, name,
                         "Algorithm for the blocking, non-blocking and persistent forms", values,
                         true, &torus_parameters.shared.choices[collective]);
}

/* In no component's group, since Open MPI drops a group's names whenever it unloads topo/torus. */
static int register_siblings_synonym(void)
{
    const mca_base_var_t *synonym = NULL;
    int status =
        mca_base_var_register_synonym(mca_base_var_find("ompi", "coll", "torus", "siblings"),
                                      "ompi", NULL, NULL, "topo_torus_siblings", 0);

    /* MPI_T writes only through names that have this flag, and no call gives it to a synonym. */
    if (status >= 0 && OPAL_SUCCESS == (status = mca_base_var_get(status, &synonym))) {
        ((mca_base_var_t *) synonym)->mbv_flags |= MCA_BASE_VAR_FLAG_SETTABLE;
    }
    return status;
}

int torus_parameters_register(const mca_base_component_t *component)
{
    torus_parameters = (torus_parameters_t){
        .shared = torus_default_settings(), .shared_memory = true, .siblings = true};
    torus_parameters.shared.priority = DEFAULT_PRIORITY;
    int status = register_enum(component, "learn",
                               "Learn the network's rates and buffers from the job's calls; auto "
                               "does so unless there are only two hosts",
                               learn_values, true, &torus_parameters.shared.learn);
    status = status < 0
                 ? status
                 : register_enum(component, "transport",
                                 "Serve only traffic that goes over TCP, or RDMA too",
                                 transport_values, true, &torus_parameters.shared.transports);
    status = status < 0 ? status
                        : register_enum(component, "mode",
                                        "observe hands every call on and predicts the saving; "
                                        "compare measures it, by letting "
                                        "torus and Open MPI take turns",
                                        mode_values, false, &torus_parameters.shared.mode);
    for (size_t i = 0; i < sizeof(parameters) / sizeof(*parameters) && status >= 0; ++i) {
        const parameter_t *parameter = &parameters[i];
        const bool settable = MCA_BASE_VAR_SCOPE_READONLY != parameter->scope;

        status = mca_base_component_var_register(
            component, parameter->name, parameter->help, parameter->type, NULL, 0,
            settable ? MCA_BASE_VAR_FLAG_SETTABLE : 0, parameter->level, parameter->scope,
            parameter->storage);
    }
    for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT && status >= 0; ++collective) {
        status = register_algorithm(component, collective);
    }
    status = status < 0 ? status : register_siblings_synonym();
    return status < 0 ? status : OMPI_SUCCESS;
}

/* If the list of components leaves han out, nothing else reads the user's value. */
static int find_han_reproducible(void)
{
    static bool storage;
    const int variable = mca_base_var_find("ompi", "coll", "han", "reproducible");

    storage = false;
    return variable >= 0
               ? variable
               : mca_base_var_register("ompi", "coll", "han", "reproducible",
                                       "As coll_torus_reproducible", MCA_BASE_VAR_TYPE_BOOL, NULL,
                                       0, MCA_BASE_VAR_FLAG_INTERNAL, OPAL_INFO_LVL_9,
                                       MCA_BASE_VAR_SCOPE_READONLY, &storage);
}

void torus_parameters_open(void)
{
    char name[NAME_LENGTH];

    han_reproducible = find_han_reproducible();
    tuned.dynamic = mca_base_var_find("ompi", "coll", "tuned", "use_dynamic_rules");
    tuned.rules_file = mca_base_var_find("ompi", "coll", "tuned", "dynamic_rules_filename");
    for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
        algorithm_parameter_name(collective, name);
        tuned.algorithms[collective] = mca_base_var_find("ompi", "coll", "tuned", name);
    }
}

/* A variable's storage, or NULL. */
static const void *value_of(int variable)
{
    const void *value = NULL;

    if (variable < 0 || OPAL_SUCCESS != mca_base_var_get_value(variable, &value, NULL, NULL)) {
        return NULL;
    }
    return value;
}

const void *torus_variable_value(const char *name)
{
    int variable = -1;

    return OPAL_SUCCESS == mca_base_var_find_by_name(name, &variable) ? value_of(variable) : NULL;
}

const char *torus_text_variable(const char *name)
{
    const char *const *value = torus_variable_value(name);

    return NULL == value ? NULL : *value;
}

void torus_parameters_close(void)
{
    while (NULL != snapshots) {
        snapshot_t *snapshot = snapshots;

        snapshots = snapshot->older;
        free(snapshot);
    }
}

static void read_settings(torus_settings_t *settings)
{
    const bool *dynamic = value_of(tuned.dynamic);
    const bool *reproducible = value_of(han_reproducible);

    *settings = torus_parameters.shared;
    settings->reports = NULL != torus_parameters.report && '\0' != *torus_parameters.report;
    settings->transports =
        TORUS_MODE_ON == settings->mode ? settings->transports : TORUS_TRANSPORT_ANY;
    settings->reproducible |= NULL != reproducible && *reproducible;
    if (NULL == dynamic || !*dynamic) {
        return;
    }
    const char *const *file = value_of(tuned.rules_file);
    const bool has_rules = NULL != file && NULL != *file && '\0' != **file;

    for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
        const int *algorithm = value_of(tuned.algorithms[collective]);
        settings->fallback_is_forced[collective] =
            NULL != algorithm && (has_rules || 0 != *algorithm);
    }
}

static bool is_snapshot_of(const snapshot_t *snapshot, const torus_settings_t *settings)
{
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what is meant
    return 0 == memcmp(settings, &snapshot->settings, sizeof(*settings))
           && torus_parameters.siblings == snapshot->siblings;
}

const torus_settings_t *torus_current_settings(void)
{
    torus_settings_t settings;

    read_settings(&settings);
    OPAL_THREAD_LOCK(&snapshots_lock);
    snapshot_t *snapshot = snapshots;
    while (NULL != snapshot && !is_snapshot_of(snapshot, &settings)) {
        snapshot = snapshot->older;
    }
    if (NULL == snapshot && NULL != (snapshot = malloc(sizeof(*snapshot)))) {
        *snapshot = (snapshot_t){settings, torus_parameters.siblings, snapshots};
        snapshots = snapshot;
    }
    OPAL_THREAD_UNLOCK(&snapshots_lock);
    return NULL == snapshot ? NULL : &snapshot->settings;
}

bool torus_settings_share_links(const torus_settings_t *settings)
{
    return ((const snapshot_t *) settings)->siblings;
}

static void describe_number(FILE *stream, const char *name, long long value, long long usual)
{
    if (value != usual) {
        fprintf(stream, " coll_torus_%s=%lld", name, value);
    }
}

static void describe_choice(FILE *stream, const char *name,
                            const mca_base_var_enum_value_t *choices, int value, int usual)
{
    for (; value != usual && NULL != choices->string; ++choices) {
        if (value == choices->value) {
            fprintf(stream, " coll_torus_%s=%s", name, choices->string);
        }
    }
}

/* A component that was raised above torus on one host takes the calls from it there. */
static void describe_rivals(FILE *stream, int own_priority)
{
    mca_base_component_list_item_t *item;

    OPAL_LIST_FOREACH (item, &ompi_coll_base_framework.framework_components,
                       mca_base_component_list_item_t) {
        const char *name = item->cli_component->mca_component_name;
        const int variable = mca_base_var_find("ompi", "coll", name, "priority");
        mca_base_var_source_t source = MCA_BASE_VAR_SOURCE_DEFAULT;
        const int *priority = NULL;

        if (variable >= 0 && 0 != strcmp("torus", name)
            && OPAL_SUCCESS == mca_base_var_get_value(variable, &priority, &source, NULL)
            && MCA_BASE_VAR_SOURCE_DEFAULT != source && NULL != priority
            && *priority >= own_priority) {
            fprintf(stream, " coll_%s_priority=%d", name, *priority);
        }
    }
}

char *torus_settings_describe(const torus_settings_t *settings)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);

    if (NULL == stream) {
        return NULL;
    }
    describe_number(stream, "priority", settings->priority, DEFAULT_PRIORITY);
    describe_rivals(stream, settings->priority);
    describe_number(stream, "force", settings->force, false);
    describe_number(stream, "multicast", settings->multicast, false);
    describe_number(stream, "reproducible", settings->reproducible, false);
    describe_number(stream, "siblings", torus_settings_share_links(settings), true);
    describe_choice(stream, "learn", learn_values, settings->learn, TORUS_LEARN_AUTO);
    describe_choice(stream, "transport", transport_values, settings->transports,
                    TORUS_TRANSPORT_TCP);
    describe_choice(stream, "mode", mode_values, settings->mode, TORUS_MODE_ON);
    if (settings->reports) {
        fputs(" coll_torus_report=FILE", stream);
    }
    describe_number(stream, "window", (long long) settings->window, 0);
    describe_number(stream, "segment", (long long) settings->segment, 0);
    describe_number(stream, "scratch", (long long) settings->scratch, TORUS_DEFAULT_SCRATCH);
    for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
        const char *name = torus_collectives[collective].name;

        if (TORUS_CHOICE_AUTO != settings->choices[collective]) {
            fprintf(stream, " coll_torus_%s_algorithm=%s", name,
                    torus_choice_name(collective, settings->choices[collective]));
        }
        if (settings->fallback_is_forced[collective]) {
            fprintf(stream, " coll_tuned_%s_algorithm=forced", name);
        }
    }
    if (0 != fclose(stream)) {
        free(text);
        return NULL;
    }
    if (0 != length) {
        memmove(text, text + 1, length);
    }
    return text;
}
