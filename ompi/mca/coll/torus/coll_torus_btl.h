/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Which transport the PML ob1 uses between hosts. */

#ifndef MCA_COLL_TORUS_BTL_H
#define MCA_COLL_TORUS_BTL_H

#include <stdbool.h>

/* False too before the transports have started. */
bool torus_btl_is_tcp(void);

/* If they have not, calls `started` once they have, and before the modex is exchanged. */
void torus_btl_watch(void (*started)(void));

void torus_btl_stop_watching(void);

#endif
