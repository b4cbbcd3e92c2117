/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The progress engine. Every test and wait advances all started transfers and halos, so ranks may
 * wait for them in different orders. One lock guards all of them.
 */

#ifndef TORUS_PROGRESS_H
#define TORUS_PROGRESS_H

#include "torus.h"

typedef struct torus_progress_item {
    /* Does a little, with the lock held. Returns whether there was anything to do. */
    bool (*step)(struct torus_progress_item *item);
    bool is_active; /* a step clears it when all is done */
    bool is_listed;
    struct torus_progress_item *next;
} torus_progress_item_t;

void torus_lock(void);
void torus_unlock(void);

/* Call it with the lock held. A step may call it. */
void torus_progress_item_activate(torus_progress_item_t *item);

/* Makes progress until it is done. It may then be freed. */
void torus_progress_item_finish(const torus_progress_item_t *item);

/* A background thread makes progress while there have been more holds than drops. */
torus_code_t torus_background_hold(void);
void torus_background_drop(void);

#endif
