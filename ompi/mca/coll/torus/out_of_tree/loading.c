/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "out_of_tree/loading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "out_of_tree/release.h"

static bool is_foreign;

/* By the environment, since none of this Open MPI's structures can be read. */
static bool is_first_process(void)
{
    const char *rank = getenv("PMIX_RANK");

    rank = NULL == rank ? getenv("PMI_RANK") : rank;
    return NULL == rank || 0 == strcmp("0", rank);
}

/* Not through opal_output, whose streams are among those structures. */
static void print_mismatch(void)
{
    static bool has_printed;

    if (!has_printed && is_first_process()) {
        fprintf(stderr,
                "torus: declined: this plug-in was built for Open MPI %s%s, but %s has loaded it; "
                "build and install torus again\n",
                TORUS_BUILT_FOR, torus_is_same_release() ? " with other options" : "",
                torus_running_release().number);
    }
    has_printed = true;
}

bool torus_loading_check(void)
{
    is_foreign = !torus_fits_open_mpi();
    if (is_foreign) {
        print_mismatch();
    }
    return !is_foreign || torus_can_load_components();
}

bool torus_is_foreign(void)
{
    return is_foreign;
}
