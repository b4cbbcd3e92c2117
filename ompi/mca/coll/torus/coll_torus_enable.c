/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_enable.h"

#include "ompi/mca/coll/base/coll_base_util.h"

#include "coll_torus_entry.h"
#include "coll_torus_host.h"
#include "coll_torus_log.h"
#include "coll_torus_watch.h"
#include "report/job.h"
#include "report/meter.h"

// clang-format off
#define TAKE_SLOT(function)                                                                        \
    if (NULL != base->coll_##function) {                                                           \
        slots->coll_##function = base->coll_##function;                                            \
        slots->coll_##function##_module = base;                                                    \
    }

#define TAKE_SLOTS(name, pattern, varies) TAKE_SLOT(name) TAKE_SLOT(i##name) TAKE_SLOT(name##_init)

#define RESTORE_SLOT(function, name, FORM)                                                         \
    if (&module->super == slots->coll_##function##_module) {                                       \
        slots->coll_##function##_module = module->previous[FORM][TORUS_COLL_##name];               \
        slots->coll_##function =                                                                   \
            TORUS_SAVED(module->saved, slots->coll_##function##_module, function);                 \
    }

#define RESTORE_SLOTS(name, pattern, varies)                                                       \
    RESTORE_SLOT(name, name, TORUS_BLOCKING)                                                       \
    RESTORE_SLOT(i##name, name, TORUS_NONBLOCKING)                                                 \
    RESTORE_SLOT(name##_init, name, TORUS_PERSISTENT)

#define NOTE_BELOW_HAN(name, pattern, varies)                                                      \
    if (NULL != lower->coll_##name && han == slots->coll_##name##_module) {                        \
        module->below_han->modules[TORUS_COLL_##name] = lower;                                     \
    }
// clang-format on

/* NULL unless the component is enabled below torus. */
static const mca_coll_base_module_t *module_named(const mca_coll_base_comm_coll_t *slots,
                                                  const char *name)
{
    mca_coll_base_avail_coll_t *enabled;

    OPAL_LIST_FOREACH (enabled, slots->module_list, mca_coll_base_avail_coll_t) {
        if (0 == strcmp(name, enabled->ac_component_name)) {
            return enabled->ac_module;
        }
    }
    return NULL;
}

static bool note_below_han(torus_module_t *module, const mca_coll_base_module_t *han)
{
    const mca_coll_base_comm_coll_t *slots = module->comm->c_coll;
    mca_coll_base_avail_coll_t *enabled;

    module->below_han = calloc(1, sizeof(*module->below_han));
    /* The list goes up by priority. han keeps these modules alive. */
    OPAL_LIST_FOREACH (enabled, slots->module_list, mca_coll_base_avail_coll_t) {
        mca_coll_base_module_t *lower = enabled->ac_module;

        if (NULL == module->below_han || han == lower) {
            break;
        }
        TORUS_FOR_EACH_COLLECTIVE(NOTE_BELOW_HAN)
    }
    return NULL != module->below_han;
}

static void take_slots(mca_coll_base_module_t *base, mca_coll_base_comm_coll_t *slots)
{
    TORUS_FOR_EACH_COLLECTIVE(TAKE_SLOTS)
}

static void restore_slots(const torus_module_t *module, mca_coll_base_comm_coll_t *slots)
{
    TORUS_FOR_EACH_COLLECTIVE(RESTORE_SLOTS)
}

/*
 * Before 6.0, Open MPI calls this for each of the module's slots. The destructor calls it too, when
 * the communicator may be gone: han and adapt keep references to the modules below them for good.
 */
static int disable(mca_coll_base_module_t *base, ompi_communicator_t *comm)
{
    torus_module_t *module = (torus_module_t *) base;

    torus_meter_close(module->meter);
    if (torus_watch_remove(module) && TORUS_MODULES_INSTALL) {
        restore_slots(module, comm->c_coll);
    }
    return OMPI_SUCCESS;
}

/* coll_revoke_local stays NULL: it is for modules that have communicators of their own. */
static int enable(mca_coll_base_module_t *base, ompi_communicator_t *comm)
{
    torus_module_t *module = (torus_module_t *) base;
    const mca_coll_base_comm_coll_t *slots = comm->c_coll;
    const mca_coll_base_module_t *han = module_named(slots, "han");
    const mca_coll_base_module_t *basic = module_named(slots, "basic");

    torus_save_slots(&module->saved, comm);
    torus_entry_install(module, slots);
    if (!torus_meter_create(module)) {
        torus_abort_undecided(comm);
    } else if (NULL != module->meter) {
        torus_entry_install_meter(module);
    }
    for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
        module->linear_fallbacks |=
            (uint32_t) (basic == module->previous[TORUS_BLOCKING][collective]) << collective;
    }
    module->tag_mask =
        (torus_uses_ob1(comm) ? TORUS_BLOCKING_TAGS_OF_OB1 : TORUS_BLOCKING_TAGS) - 1;
    torus_module_enabled(module);
    module->super.coll_module_disable = disable;
    torus_watch_add(module);
    if (NULL != han && !note_below_han(module, han)) {
        torus_abort_undecided(comm);
    }
    if (TORUS_MODULES_INSTALL) {
        take_slots(base, comm->c_coll);
    }
    return OMPI_SUCCESS;
}

mca_coll_base_module_t *torus_comm_query(ompi_communicator_t *comm, int *priority)
{
    torus_module_t *module = torus_module_create(comm);

    if (NULL != module && MPI_COMM_WORLD == comm && !torus_report_begin(comm, module->settings)) {
        torus_abort_undecided(comm);
    }
    if (NULL == module) {
        return NULL;
    }
    module->super.coll_module_enable = enable;
    *priority = module->settings->priority;
    return &module->super;
}
