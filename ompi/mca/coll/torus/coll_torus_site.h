/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* This process's view of the cluster. */

#ifndef MCA_COLL_TORUS_SITE_H
#define MCA_COLL_TORUS_SITE_H

#include "tuning/rules.h"

/* Reads the topology and the rules, and publishes this process's record. A bad file is no error
 * here. */
int torus_site_open(void);

void torus_site_close(void);

/* What the topology file describes, or NULL. */
const torus_tree_t *torus_site_tree(void);

/* What the rules file holds, or NULL. */
const torus_rules_t *torus_site_rules(void);

#endif
