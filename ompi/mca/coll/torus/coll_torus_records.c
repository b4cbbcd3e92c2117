/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_records.h"

#include "opal/class/opal_hash_table.h"
#include "opal/util/error.h"

#include "coll_torus_report.h"

#define MODEX_KEY "coll.torus"
#define FIRST_TABLE_SIZE 256

/* On the wire, a record is its fields, each with its terminator. */
typedef struct {
    torus_record_t record;
    char text[];
} entry_t;

/* By process name, since a process may be in many communicators and in none that is the world. */
static opal_hash_table_t *entries;
static opal_mutex_t entries_lock = OPAL_MUTEX_STATIC_INIT;

int torus_records_open(void)
{
    entries = OBJ_NEW(opal_hash_table_t);
    return NULL == entries ? OMPI_ERR_OUT_OF_RESOURCE
                           : opal_hash_table_init(entries, FIRST_TABLE_SIZE);
}

int torus_records_publish(const torus_record_t *own)
{
    size_t length = 0;

    for (int field = 0; field < TORUS_FIELD_COUNT; ++field) {
        length += strlen(own->fields[field]) + 1;
    }

    char *text = malloc(length);
    if (NULL == text) {
        return OMPI_ERR_OUT_OF_RESOURCE;
    }
    char *end = text;
    for (int field = 0; field < TORUS_FIELD_COUNT; ++field) {
        end = stpcpy(end, own->fields[field]) + 1;
    }
    int status = torus_modex_send(MODEX_KEY, text, length);
    free(text);
    return status;
}

static entry_t *parse(const uint8_t *bytes, size_t length)
{
    entry_t *entry = calloc(1, sizeof(*entry) + length + 1);
    size_t offset = 0;

    if (NULL == entry) {
        return NULL;
    }
    if (0 != length) {
        memcpy(entry->text, bytes, length);
    }
    for (int field = 0; field < TORUS_FIELD_COUNT; ++field) {
        entry->record.fields[field] = &entry->text[offset];
        offset += strlen(&entry->text[offset]);
        offset += offset < length;
    }
    return entry;
}

static entry_t *fetch(opal_process_name_t process)
{
    uint8_t *bytes = NULL;
    size_t length = 0;
    const int status = torus_modex_recv(MODEX_KEY, process, &bytes, &length);

    /* A failure is this rank's alone, and must not pass for a peer without the plug-in. */
    if (OPAL_SUCCESS != status) {
        torus_say("cannot read the record of rank %u from the modex: %s", process.vpid,
                  opal_strerror(status));
        return NULL;
    }
    entry_t *entry = parse(bytes, NULL == bytes ? 0 : length);
    free(bytes);
    return entry;
}

const torus_record_t *torus_record_of(ompi_group_t *group, int rank)
{
    const opal_process_name_t process = ompi_group_get_proc_name(group, rank);
    const uint64_t key = (uint64_t) process.jobid << 32 | process.vpid;
    void *entry = NULL;

    OPAL_THREAD_LOCK(&entries_lock);
    if (OPAL_SUCCESS != opal_hash_table_get_value_uint64(entries, key, &entry)) {
        entry = fetch(process);
        if (NULL != entry
            && OPAL_SUCCESS != opal_hash_table_set_value_uint64(entries, key, entry)) {
            free(entry);
            entry = NULL;
        }
    }
    OPAL_THREAD_UNLOCK(&entries_lock);
    return entry;
}

const torus_record_t **torus_records_of(ompi_group_t *group)
{
    const int size = ompi_group_size(group);
    const torus_record_t **records = calloc((size_t) size, sizeof(const torus_record_t *));

    for (int rank = 0; NULL != records && rank < size; ++rank) {
        records[rank] = torus_record_of(group, rank);
        if (NULL == records[rank]) {
            free(records);
            return NULL;
        }
    }
    return records;
}

void torus_records_close(void)
{
    uint64_t key;
    void *entry;

    if (NULL == entries) {
        return;
    }
    OPAL_HASH_TABLE_FOREACH (key, uint64, entry, entries) {
        free(entry);
    }
    OBJ_RELEASE(entries);
    entries = NULL;
}
