/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_cartesian.h"

#include <stdio.h>

#include "ompi/mca/topo/base/base.h"

#include "coll_torus_survey.h"
#include "topology/siblings.h"

static void describe_topo(FILE *stream)
{
    const int *priority = torus_variable("topo", "priority");
    const bool *reorder = torus_variable("topo", "reorder");
    const bool *siblings = torus_variable("topo", "siblings");
    const char *const *weights = torus_variable("topo", "weights");

    if (NULL != priority && NULL != reorder && NULL != siblings && NULL != weights) {
        fprintf(stream, "%d %d %d %s", *priority, *reorder, *siblings,
                NULL == *weights ? "" : *weights);
    }
}

char *torus_cartesian_settings(void)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);

    if (NULL == stream) {
        return NULL;
    }
    /* Open MPI loads topo components at their first use, which is too late for the modex. */
    if (OPAL_SUCCESS
        == mca_base_framework_register(&ompi_topo_base_framework, MCA_BASE_REGISTER_DEFAULT)) {
        /* If MPI_T came first, it has loaded even the components that the user excluded. */
        if (OPAL_SUCCESS == mca_base_components_filter(&ompi_topo_base_framework, 0)
            && NULL != torus_partner(&ompi_topo_base_framework)) {
            describe_topo(stream);
        }
        mca_base_framework_close(&ompi_topo_base_framework);
    }
    if (0 != fclose(stream)) {
        free(text);
        return NULL;
    }
    return text;
}

static const char *reason_not_to_place(const torus_survey_t *survey)
{
    if (!survey->agrees) {
        return TORUS_DISAGREEMENT;
    }
    for (int rank = 0; rank < survey->size; ++rank) {
        if (!torus_record_has(survey->records[rank], TORUS_FIELD_GRIDS)) {
            return "mca_topo_torus.so is missing or excluded on some of its hosts";
        }
    }
    for (int rank = 0; rank < survey->size; ++rank) {
        if (!torus_records_share(survey->records[0], survey->records[rank], TORUS_FIELD_GRIDS)) {
            return "its hosts differ in their topo_torus_ settings";
        }
    }
    return NULL;
}

int torus_cartesian_place(ompi_group_t *group, torus_placement_t **placement, const char **reason)
{
    torus_survey_t survey;

    *placement = NULL;
    *reason = NULL;
    if (!torus_survey_begin(&survey, group)) {
        return OMPI_ERR_OUT_OF_RESOURCE;
    }
    *reason = reason_not_to_place(&survey);
    const bool failed = NULL == *reason && TORUS_OK != torus_survey_place(&survey, placement);
    torus_survey_end(&survey);
    return failed ? OMPI_ERR_OUT_OF_RESOURCE : OMPI_SUCCESS;
}

static bool share_with_siblings(const mca_topo_base_module_t *topo, torus_placement_t *placement,
                                int32_t *siblings)
{
    const mca_base_component_t *partner = torus_partner(&ompi_topo_base_framework);
    const mca_topo_torus_module_t *cut = (const mca_topo_torus_module_t *) topo;
    torus_placement_t *whole = NULL;
    const char *reason = NULL;

    if (partner != &topo->topo_component->topoc_version || NULL == cut->whole) {
        return true;
    }
    /* There is no placement unless every rank has come this far. */
    bool done = OMPI_SUCCESS == torus_cartesian_place(cut->whole, &whole, &reason);
    if (NULL != whole) {
        *siblings = whole->size / placement->size - 1;
        done = TORUS_OK
               == torus_share_links(placement, whole, cut->part_of,
                                    cut->part_of[ompi_group_rank(cut->whole)]);
    }
    torus_placement_free(whole);
    return done;
}

bool torus_cartesian_adopt(ompi_communicator_t *comm, torus_placement_t *placement,
                           torus_grid_t **grid, int32_t *siblings)
{
    if (!OMPI_COMM_IS_CART(comm)) {
        return true;
    }
    const mca_topo_base_comm_cart_t *cart = comm->c_topo->mtc.cart;

    if (NULL == *grid) {
        *grid = torus_grid_create(placement, cart->ndims, cart->dims, cart->periods);
    }
    return NULL != *grid && share_with_siblings(comm->c_topo, placement, siblings);
}

bool torus_cartesian_has_twins(ompi_communicator_t *comm)
{
    const mca_topo_base_comm_cart_t *cart = OMPI_COMM_IS_CART(comm) ? comm->c_topo->mtc.cart : NULL;

    for (int i = 0; NULL != cart && i < cart->ndims; ++i) {
        if (cart->periods[i] && cart->dims[i] <= 2) {
            return true;
        }
    }
    return false;
}
