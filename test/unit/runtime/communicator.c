/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "communicator.h"
#include "runtime/flatten.h"

/* A stalled rank looks for notices about once in 2,000 polls, and they may come in a chain. */
#define MAX_POLLS 50000

torus_settings_t torus_test_settings(void)
{
    torus_settings_t settings = torus_default_settings();
    settings.force = true;
    return settings;
}

void torus_group_open(group_t *group, const scenario_t *scenario, torus_settings_t settings)
{
    *group = (group_t){.settings = settings, .placement = scenario->spec.placement};
    const torus_team_config_t config = {
        .placement = group->placement, .grid = scenario->grid, .settings = &group->settings};
    for (int32_t rank = 0; rank < group->placement->size; ++rank) {
        torus_team_init(&group->teams[rank], &config, rank);
    }
}

void torus_group_close(group_t *group)
{
    for (int32_t rank = 0; rank < group->placement->size; ++rank) {
        torus_team_clear(&group->teams[rank]);
    }
}

static bool advance(void *context, int32_t rank)
{
    return torus_operation_advance(&((communicator_t *) context)->operations[rank]);
}

communicator_t *torus_communicator_create(group_t *group, int32_t seed)
{
    communicator_t *communicator = allocate(1, sizeof(*communicator));
    communicator->random.seed = (uint64_t) seed;
    communicator->simulator = (torus_simulator_t){.placement = group->placement,
                                                  .advance = advance,
                                                  .context = communicator,
                                                  .random = (uint64_t) seed,
                                                  .buffering = TORUS_BUFFERED_IF_EAGER};
    REQUIRE(TORUS_OK == torus_simulator_open(&communicator->simulator), "out of memory");
    for (int32_t rank = 0; rank < group->placement->size; ++rank) {
        communicator->comms[rank] = (torus_comm_t){.team = &group->teams[rank],
                                                   .host = &torus_simulator_host,
                                                   .context = &communicator->simulator.ranks[rank]};
    }
    return communicator;
}

void torus_communicator_free(communicator_t *communicator)
{
    for (int32_t rank = 0; rank < communicator->simulator.placement->size; ++rank) {
        torus_comm_destroy(&communicator->comms[rank]);
    }
    torus_simulator_close(&communicator->simulator);
    free(communicator);
}

torus_collective_t torus_collective_of(const torus_coll_spec_t *spec)
{
    const bool varies = NULL != spec->sizes || TORUS_ALLTOALLV == spec->pattern
                        || TORUS_NEIGHBOURS == spec->pattern;
    torus_collective_t collective = 0;
    while (spec->pattern != torus_collectives[collective].pattern
           || varies != torus_collectives[collective].varies) {
        ++collective;
    }
    return collective;
}

static void combine(const void *spec, const char *source, char *target, size_t length)
{
    torus_buffers_combine(spec, (const uint8_t *) source, (uint8_t *) target, length);
}

static void lay_out(communicator_t *communicator, buffers_t *buffers, int32_t rank)
{
    const torus_coll_spec_t *spec = &buffers->scenario->spec;
    torus_operation_t *operation = &communicator->operations[rank];
    REQUIRE(torus_blocks_create(&operation->blocks, &operation->arena,
                                torus_spec_blocks(spec, rank, TORUS_INPUT),
                                torus_spec_blocks(spec, rank, TORUS_OUTPUT)),
            "out of memory");
    for (torus_buffer_t buffer = TORUS_INPUT; buffer <= TORUS_OUTPUT; ++buffer) {
        const bool is_read =
            TORUS_INPUT == buffer || (TORUS_BCAST == spec->pattern && rank == spec->root);
        const bool is_staged = random_one_in(&communicator->random, 3);

        for (int32_t i = 0; i < operation->blocks.count[buffer]; ++i) {
            const block_t *own = &buffers->blocks[rank][buffer][i];
            torus_block_t *block = &operation->blocks.of[buffer][i];

            if (0 != own->size) {
                *block = torus_raw_block(is_staged ? NULL : own->bytes, own->size);
                block->data = (torus_typed_t){(uintptr_t) own->bytes, own->size, NULL};
                block->is_read = is_read;
                block->is_written = !is_read;
            }
        }
    }
}

static void run(communicator_t *communicator, const scenario_t *scenario)
{
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        torus_operation_start(&communicator->operations[rank]);
    }
    EXPECT(scenario, torus_simulator_run(&communicator->simulator, MAX_POLLS), "a rank hangs");
}

bool torus_communicator_call(communicator_t *communicator, buffers_t *buffers,
                             torus_collective_t collective, torus_form_t form)
{
    const scenario_t *scenario = buffers->scenario;
    const torus_coll_spec_t *spec = &scenario->spec;
    torus_sim_op_t op = {combine, spec};
    int32_t taken = 0;

    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        torus_operation_t *operation = &communicator->operations[rank];

        torus_operation_init(operation, &communicator->comms[rank], collective, form);
        operation->root = spec->root;
        if (torus_pattern_reduces(spec->pattern)) {
            operation->reduction = (torus_reduction_t){.op = &op,
                                                       .element = torus_scenario_unit(spec),
                                                       .commutes = !spec->ordered,
                                                       .is_builtin = !torus_spec_is_uncut(spec),
                                                       .is_exact = true};
        }
        lay_out(communicator, buffers, rank);
        taken += torus_operation_prepare(operation);
    }
    EXPECT(scenario, 0 == taken || scenario->cluster.size == taken, "only some ranks fall back");
    for (int32_t i = 0; 0 != taken && i < (TORUS_PERSISTENT == form ? STARTS : 1); ++i) {
        run(communicator, scenario);
    }
    communicator->algorithm = communicator->operations[0].algorithm;
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        communicator->statuses[rank] = torus_operation_status(&communicator->operations[rank]);
        if (communicator->flattens) {
            torus_flatten(&communicator->operations[rank]);
        }
        torus_operation_destroy(&communicator->operations[rank]);
    }
    return 0 != taken;
}

void torus_communicator_check(communicator_t *communicator, const scenario_t *scenario,
                              torus_form_t form)
{
    buffers_t *buffers = allocate(1, sizeof(*buffers));
    torus_buffers_init(buffers, scenario, &communicator->random);
    EXPECT(
        scenario,
        torus_communicator_call(communicator, buffers, torus_collective_of(&scenario->spec), form),
        "the call falls back");
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        EXPECT(scenario, TORUS_OK == communicator->statuses[rank],
               "rank %" PRId32 " ends with status %d", rank, communicator->statuses[rank]);
    }
    EXPECT(scenario, 0 == communicator->simulator.open_messages, "a message is left over");
    torus_buffers_check(buffers);
    torus_buffers_destroy(buffers);
    free(buffers);
}

void torus_scenario_exchange(scenario_t *scenario, size_t small, size_t large, int32_t odds)
{
    torus_coll_spec_t *spec = &scenario->spec;
    const int32_t size = scenario->cluster.size;

    *spec = (torus_coll_spec_t){.placement = spec->placement,
                                .pattern = TORUS_ALLTOALLV,
                                .bytes = large,
                                .transfers = scenario->transfers,
                                .element = 1};
    for (int32_t pair = 0; pair < size * size; ++pair) {
        const size_t bytes = 1 % odds == pair % odds ? large : small;
        if (0 != bytes) {
            scenario->transfers[spec->transfer_count++] =
                (torus_transfer_t){pair / size, pair % size, bytes};
        }
    }
}
