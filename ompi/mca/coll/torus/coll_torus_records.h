/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * What each process tells all others about itself, through the modex. Ranks that read the same
 * records come to the same decision with no message, and see it when a peer lacks the plug-in.
 */

#ifndef MCA_COLL_TORUS_RECORDS_H
#define MCA_COLL_TORUS_RECORDS_H

#include "coll_torus_compat.h"

typedef enum {
    TORUS_FIELD_RELEASE, /* of torus, with the machine's data format; always the first field */
    TORUS_FIELD_HOST,
    TORUS_FIELD_FILE,        /* the topology's path */
    TORUS_FIELD_FINGERPRINT, /* of what it describes */
    TORUS_FIELD_PROBLEM,     /* why it could not be read */
    TORUS_FIELD_ADDRESS,     /* Slurm's, if no file comes before it */
    TORUS_FIELD_SETTINGS,
    TORUS_FIELD_OBSTACLE,      /* why torus cannot run here, even if forced */
    TORUS_FIELD_FLAGS,         /* a letter each */
    TORUS_FIELD_GRIDS,         /* the settings of topo/torus, if it is there */
    TORUS_FIELD_RULES,         /* their digest */
    TORUS_FIELD_RULES_PROBLEM, /* why they cannot be read, or do not fit the file's tree */
    TORUS_FIELD_COUNT
} torus_field_t;

typedef enum {
    TORUS_FLAG_ENABLED = 'e',
    TORUS_FLAG_STRICT = 's',
    TORUS_FLAG_TCP = 't'
} torus_flag_t;

/* No field is NULL. All are empty for a process that has not loaded the plug-in. */
typedef struct {
    const char *fields[TORUS_FIELD_COUNT];
} torus_record_t;

int torus_records_open(void);

/* Call it before the modex is exchanged, soon after the component opens. The last call counts. */
int torus_records_publish(const torus_record_t *own);

/* The records of a group, by rank, in an array that the caller frees. NULL on failure. */
const torus_record_t **torus_records_of(ompi_group_t *group);

/* One of them. Records last until torus_records_close(). */
const torus_record_t *torus_record_of(ompi_group_t *group, int rank);

void torus_records_close(void);

static inline bool torus_record_has(const torus_record_t *record, torus_field_t field)
{
    return '\0' != record->fields[field][0];
}

static inline bool torus_record_says(const torus_record_t *record, torus_flag_t flag)
{
    return NULL != strchr(record->fields[TORUS_FIELD_FLAGS], (int) flag);
}

static inline bool torus_records_share(const torus_record_t *a, const torus_record_t *b,
                                       torus_field_t field)
{
    return 0 == strcmp(a->fields[field], b->fields[field]);
}

#endif
