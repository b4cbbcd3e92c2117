/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "support/job.h"

#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_PATIENCE 60
#define NAME_SIZE 96

static const int fatal_signals[] = {SIGALRM, SIGABRT, SIGBUS, SIGFPE, SIGSEGV};
static struct sigaction earlier_actions[NSIG];

static int world_rank;
static char context[512];
static bool tools_started;

static pthread_mutex_t expected_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    char name[NAME_SIZE];
    long calls;
} expected[512];

static void say(const char *text)
{
    if (write(STDERR_FILENO, text, strlen(text)) < 0) {
        _exit(EXIT_FAILURE);
    }
}

/* Hands the signal on, so that Open MPI or a sanitizer still prints its backtrace. */
static void report_signal(int number)
{
    say(SIGALRM == number ? "HUNG: " : "CRASHED: ");
    say(context);
    sigaction(number, &earlier_actions[number], NULL);
    if (SIGALRM == number || SIGABRT == number) {
        raise(number);
    }
}

static void report_error(MPI_Comm *comm, int *code, ...)
{
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;

    (void) comm;
    MPI_Error_string(*code, text, &length);
    fail("%s", text);
}

void job_start(int thread_level)
{
    const struct sigaction action = {.sa_handler = report_signal};
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    int provided = 0;

    MPI_Init_thread(NULL, NULL, thread_level, &provided);
    world_rank = rank_in(MPI_COMM_WORLD);
    job_enter("the start of the job");
    REQUIRE(provided >= thread_level && size_of(MPI_COMM_WORLD) <= MAX_RANKS);
    for (int i = 0; i < LENGTH(fatal_signals); ++i) {
        sigaction(fatal_signals[i], &action, &earlier_actions[fatal_signals[i]]);
    }
    MPI_Comm_create_errhandler(report_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
}

void job_finish(void)
{
    job_enter("the end of the job");
    for (int i = 0; 0 == world_rank && i < LENGTH(expected) && expected[i].calls > 0; ++i) {
        printf("expect %s %ld\n", expected[i].name, expected[i].calls);
    }
    fflush(stdout);
    if (tools_started) {
        MPI_T_finalize();
    }
    MPI_Finalize();
}

void job_enter(const char *format, ...)
{
    const char *patience = getenv("TORUS_PATIENCE");
    char text[sizeof(context) - NAME_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    snprintf(context, sizeof(context), "world rank %d, in %s\n", world_rank, text);
    alarm(NULL != patience ? (unsigned) strtoul(patience, NULL, 10) : DEFAULT_PATIENCE);
}

void fail(const char *format, ...)
{
    char text[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    fprintf(stderr, "FAILED: %s    %s\n", context, text);
    _exit(EXIT_FAILURE);
}

void expect(const char *operation, const char *algorithm)
{
    char name[NAME_SIZE];
    int i = 0;

    snprintf(name, sizeof(name), "%s %s", operation, algorithm);
    pthread_mutex_lock(&expected_lock);
    while (expected[i].calls > 0 && 0 != strcmp(name, expected[i].name)) {
        ++i;
        REQUIRE(i < LENGTH(expected));
    }
    memcpy(expected[i].name, name, sizeof(name));
    ++expected[i].calls;
    pthread_mutex_unlock(&expected_lock);
}

typedef struct {
    int index;
    MPI_Datatype type;
    MPI_T_enum items;
} variable_t;

static variable_t find_variable(const char *name, const char *suffix)
{
    char full_name[NAME_SIZE];
    variable_t variable;
    int unused = 0;

    if (!tools_started) {
        MPI_Query_thread(&unused);
        MPI_T_init_thread(unused, &unused);
        tools_started = true;
    }
    snprintf(full_name, sizeof(full_name), "coll_torus_%s%s", name, suffix);
    if (MPI_SUCCESS != MPI_T_cvar_get_index(full_name, &variable.index)) {
        fail("there is no variable %s", full_name);
    }
    MPI_T_cvar_get_info(variable.index, NULL, NULL, &unused, &variable.type, &variable.items, NULL,
                        NULL, &unused, &unused);
    return variable;
}

static void write_variable(const variable_t *variable, long value)
{
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    const int integer = (int) value;
    const bool truth = 0 != value;
    const void *source = &value;
    int count = 0;

    if (MPI_INT == variable->type || MPI_UNSIGNED == variable->type) {
        source = &integer;
    } else if (MPI_C_BOOL == variable->type) {
        source = &truth;
    }
    REQUIRE(MPI_SUCCESS == MPI_T_cvar_handle_alloc(variable->index, NULL, &handle, &count));
    REQUIRE(MPI_SUCCESS == MPI_T_cvar_write(handle, source));
    MPI_T_cvar_handle_free(&handle);
}

void set_number(const char *name, long value)
{
    const variable_t variable = find_variable(name, "");
    write_variable(&variable, value);
}

void set_algorithm(const char *operation, const char *algorithm)
{
    const variable_t variable = find_variable(operation, "_algorithm");
    char item[NAME_SIZE] = "";
    int value = 0;

    for (int i = 0; 0 != strcmp(item, algorithm); ++i) {
        int length = sizeof(item);
        if (MPI_SUCCESS != MPI_T_enum_get_item(variable.items, i, &value, item, &length)) {
            fail("coll_torus_%s_algorithm cannot be %s", operation, algorithm);
        }
    }
    write_variable(&variable, value);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count > 0 ? count : 1, size);
    REQUIRE(NULL != memory);
    return memory;
}

int rank_in(MPI_Comm comm)
{
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

int size_of(MPI_Comm comm)
{
    int size = 0;
    MPI_Comm_size(comm, &size);
    return size;
}

void pause_for(long microseconds)
{
    const struct timespec time = {microseconds / 1000000, microseconds % 1000000 * 1000};
    nanosleep(&time, NULL);
}

size_t peak_memory(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (size_t) usage.ru_maxrss * 1024;
}
