/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cvars.h"

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int index;
    MPI_Datatype type;
    MPI_T_enum items;
    int scope;
} cvar_t;

/* MPI_T reads and writes as many bytes as the variable's type has. */
typedef union {
    uint64_t bits;
    bool flag;
    int integer;
    size_t size;
} value_t;

static bool find(const char *name, cvar_t *cvar)
{
    int verbosity = 0;
    int bind = 0;
    return MPI_SUCCESS == MPI_T_cvar_get_index(name, &cvar->index)
           && MPI_SUCCESS
                  == MPI_T_cvar_get_info(cvar->index, NULL, NULL, &verbosity, &cvar->type,
                                         &cvar->items, NULL, NULL, &bind, &cvar->scope);
}

static bool exchange(int index, const value_t *next, value_t *previous)
{
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    int count = 0;
    if (MPI_SUCCESS != MPI_T_cvar_handle_alloc(index, NULL, &handle, &count)) {
        return false;
    }
    *previous = (value_t){0};
    bool done = 1 == count && MPI_SUCCESS == MPI_T_cvar_read(handle, previous)
                && (NULL == next || MPI_SUCCESS == MPI_T_cvar_write(handle, next));
    MPI_T_cvar_handle_free(&handle);
    return done;
}

bool torus_cvar_exists(const char *name)
{
    cvar_t cvar;
    return find(name, &cvar);
}

bool torus_cvar_writable(const char *name)
{
    cvar_t cvar;
    return find(name, &cvar) && MPI_T_SCOPE_CONSTANT != cvar.scope
           && MPI_T_SCOPE_READONLY != cvar.scope;
}

int torus_cvar_int(const char *name, int absent)
{
    cvar_t cvar;
    value_t value;
    return find(name, &cvar) && MPI_INT == cvar.type && exchange(cvar.index, NULL, &value)
               ? value.integer
               : absent;
}

char *torus_cvar_string(const char *name)
{
    cvar_t cvar;
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    int count = 0;
    if (!find(name, &cvar) || MPI_CHAR != cvar.type
        || MPI_SUCCESS != MPI_T_cvar_handle_alloc(cvar.index, NULL, &handle, &count)) {
        return NULL;
    }
    /* Open MPI copies the whole string whatever count it gave, so leave room for the longest
     * that Linux lets a command line or the environment carry. */
    char *text = calloc((size_t) count + (size_t) 128 * 1024, 1);
    if (NULL != text && (MPI_SUCCESS != MPI_T_cvar_read(handle, text) || '\0' == text[0])) {
        free(text);
        text = NULL;
    }
    MPI_T_cvar_handle_free(&handle);
    return text;
}

static bool get_item(const cvar_t *cvar, int index, int *value, torus_label_t *item)
{
    int length = sizeof(item->text);
    return MPI_T_ENUM_NULL != cvar->items
           && MPI_SUCCESS == MPI_T_enum_get_item(cvar->items, index, value, item->text, &length);
}

bool torus_cvar_item(const char *name, int index, torus_label_t *item)
{
    cvar_t cvar;
    int value = 0;
    return find(name, &cvar) && get_item(&cvar, index, &value, item);
}

torus_label_t torus_cvar_choice(const char *name)
{
    cvar_t cvar;
    torus_label_t item;
    int value = 0;
    if (find(name, &cvar)) {
        for (int i = 0; get_item(&cvar, i, &value, &item); ++i) {
            if (value == torus_cvar_int(name, -1)) {
                return item;
            }
        }
    }
    return (torus_label_t){""};
}

static bool parse_item(const cvar_t *cvar, const char *text, int *value)
{
    torus_label_t item;
    for (int i = 0; get_item(cvar, i, value, &item); ++i) {
        if (0 == strcmp(text, item.text) || 0 == strcmp(text, torus_label("%d", *value).text)) {
            return true;
        }
    }
    return false;
}

static bool parse_value(const cvar_t *cvar, const char *text, value_t *value)
{
    uint64_t number = 0;
    if (MPI_C_BOOL == cvar->type) {
        value->flag = 0 == strcmp(text, "1") || 0 == strcmp(text, "true");
        return value->flag || 0 == strcmp(text, "0") || 0 == strcmp(text, "false");
    }
    if (MPI_T_ENUM_NULL != cvar->items) {
        return parse_item(cvar, text, &value->integer);
    }
    if (MPI_INT == cvar->type || MPI_UNSIGNED == cvar->type) {
        bool negative = MPI_INT == cvar->type && '-' == text[0];
        bool valid = torus_parse_bytes(negative ? text + 1 : text, INT_MAX, &number);
        value->integer = negative ? -(int) (number & INT_MAX) : (int) number;
        return valid;
    }
    if (MPI_UNSIGNED_LONG == cvar->type || MPI_UNSIGNED_LONG_LONG == cvar->type) {
        bool valid = torus_parse_bytes(text, SIZE_MAX, &number);
        value->size = number;
        return valid;
    }
    return false;
}

torus_status_t torus_cvar_override(torus_overrides_t *overrides, const char *name,
                                   const char *value, torus_error_t *error)
{
    cvar_t cvar;
    value_t next = {0};
    value_t previous;
    if (!find(name, &cvar)) {
        return torus_fail(error, TORUS_ERR_INPUT, "there is no variable %s", name);
    }
    if (torus_cvar_writable(name) && !parse_value(&cvar, value, &next)) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s cannot be '%s'", name, value);
    }
    if (TORUS_MAX_OVERRIDES == overrides->count || !exchange(cvar.index, &next, &previous)) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s cannot be changed in a running job", name);
    }
    overrides->saved[overrides->count].index = cvar.index;
    overrides->saved[overrides->count++].bits = previous.bits;
    return TORUS_OK;
}

void torus_cvar_restore(torus_overrides_t *overrides)
{
    while (overrides->count > 0) {
        --overrides->count;
        value_t saved = {.bits = overrides->saved[overrides->count].bits};
        value_t unused;
        exchange(overrides->saved[overrides->count].index, &saved, &unused);
    }
}
