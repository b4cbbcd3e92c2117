/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* This process's view of the cluster, and whether a group of processes shares it. */

#ifndef MCA_COLL_TORUS_SITE_H
#define MCA_COLL_TORUS_SITE_H

#include "coll_torus_records.h"
#include "topology/placement.h"

/* Reads the topology and publishes this process's record. A bad file is no error here. */
int torus_site_open(void);

void torus_site_close(void);

/*
 * The first field in which two records differ in a way that matters, or TORUS_FIELD_COUNT. A
 * problem counts even if both have it.
 */
torus_field_t torus_site_difference(const torus_record_t *a, const torus_record_t *b);

/* Whether none of the records differs from another. */
bool torus_site_is_shared(const torus_record_t *const *records, int size);

/* Places processes that share this one's view. The caller frees *placement. */
torus_status_t torus_site_place(const torus_record_t *const *records, int size,
                                torus_placement_t **placement);

/* Where their topology came from, for the user. */
const char *torus_site_source(const torus_record_t *const *records, int size);

#endif
