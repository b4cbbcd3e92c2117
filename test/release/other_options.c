/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Preloaded, it makes Open MPI pass for a build whose modules are larger. */

#include "ompi_config.h"

#include "ompi/mca/coll/coll.h"

__attribute__((constructor)) static void enlarge_modules(void)
{
    OBJ_CLASS(mca_coll_base_module_t)->cls_sizeof += sizeof(void *);
}
