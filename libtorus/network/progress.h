/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Everything that has been started moves in every test and wait, so ranks may wait for their
 * transfers in different orders. One lock guards all of it.
 */

#ifndef TORUS_PROGRESS_H
#define TORUS_PROGRESS_H

#include "torus.h"

typedef struct torus_mover {
    /* Does a little, with the lock held. Returns whether there was anything to do. */
    bool (*step)(struct torus_mover *mover);
    bool is_active; /* a step clears it when all is done */
    bool is_listed;
    struct torus_mover *next;
} torus_mover_t;

void torus_lock(void);
void torus_unlock(void);

/* With the lock held, which may be in a step. */
void torus_mover_activate(torus_mover_t *mover);

/* Makes progress until it is done. It may then be freed. */
void torus_mover_finish(const torus_mover_t *mover);

/* While anyone holds it, a thread makes progress. */
torus_code_t torus_background_hold(void);
void torus_background_drop(void);

#endif
