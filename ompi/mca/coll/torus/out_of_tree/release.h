/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Whether the Open MPI that has loaded a plug-in is the one that it was built for. Its structures
 * change from release to release, and with its options, while the MCA versions stay.
 */

#ifndef TORUS_RELEASE_H
#define TORUS_RELEASE_H

#include "coll_torus_compat.h"

#include <stdio.h>
#include <stdlib.h>

#define TORUS_TEXT_OF(number) #number
#define TORUS_RELEASE_OF(a, b, c) TORUS_TEXT_OF(a) "." TORUS_TEXT_OF(b) "." TORUS_TEXT_OF(c)
#define TORUS_BUILT_FOR                                                                            \
    TORUS_RELEASE_OF(OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION, OMPI_RELEASE_VERSION)

typedef struct {
    char number[32];
} torus_release_t;

static inline torus_release_t torus_running_release(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    torus_release_t release = {"unknown"};
    int length = 0;

    /* MPI allows this call at any time. */
    PMPI_Get_library_version(version, &length);
    (void) sscanf(version, "Open MPI v%31[0-9.]", release.number);
    return release;
}

static inline bool torus_is_same_release(void)
{
    return 0 == strcmp(TORUS_BUILT_FOR, torus_running_release().number);
}

/* Debugging enlarges every object. */
static inline bool torus_lists_fit(void)
{
    return sizeof(opal_list_t) == OBJ_CLASS(opal_list_t)->cls_sizeof;
}

static inline bool torus_can_load_components(void)
{
    return torus_frameworks_fit(strtol(torus_running_release().number, NULL, 10))
           && torus_lists_fit();
}

static inline bool torus_fits_open_mpi(void)
{
    return torus_is_same_release() && torus_lists_fit()
           && sizeof(ompi_communicator_t) == OBJ_CLASS(ompi_communicator_t)->cls_sizeof
           && sizeof(mca_coll_base_module_t) == OBJ_CLASS(mca_coll_base_module_t)->cls_sizeof;
}

#endif
