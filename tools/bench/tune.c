/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "tune.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "rules_file.h"
#include "search.h"
#include "select/fallback.h"

/* Where the user gives no sizes. Past these, the links alone set the pace and the winner stays. */
#define SMALLEST_BLOCK ((size_t) 16)
#define LARGEST_BLOCK ((size_t) 16 << 20)
#define LARGEST_BUFFER ((size_t) 64 << 20)
#define LONGEST_CALL 0.1

typedef struct {
    torus_bench_t *bench;
    torus_bench_site_t site;
    torus_rules_t *rules; /* on rank 0 */
    torus_bench_call_t call;
    torus_workload_t workload;
    bool loaded;
    double fastest; /* seconds at the workload's size, or 0 */
    int32_t timings;
    torus_error_t *error;
} tuner_t;

bool torus_tune_undo_mpirun(int argc, char **argv)
{
    static const char variable[] = "OMPI_MCA_mca_base_envar_file_prefix";
    const char *taken = getenv(variable);
    for (int i = 1; NULL != taken && i + 2 < argc; ++i) {
        if (0 == strcmp(argv[i], "--tune") && NULL != strstr(taken, argv[i + 1])) {
            unsetenv(variable);
            return true;
        }
    }
    return false;
}

void torus_tune_prepare(void)
{
    setenv("OMPI_MCA_coll_torus_rules", "", 1);
    setenv("OMPI_MCA_" TORUS_LEARN, "off", 1);
    setenv("OMPI_MCA_coll_torus_stats", "0", 0);
}

static const char *algorithm_name(const torus_recipe_t *recipe)
{
    return NULL == recipe->algorithm ? "fallback" : recipe->algorithm->name;
}

static torus_label_t describe(const torus_recipe_t *recipe)
{
    torus_label_t window = torus_label(", window %s", torus_format_bytes(recipe->window).text);
    torus_label_t segment = torus_label(", segment %s", torus_format_bytes(recipe->segment).text);
    return torus_label("%s%s%s", algorithm_name(recipe), 0 == recipe->window ? "" : window.text,
                       0 == recipe->segment ? "" : segment.text);
}

/* An algorithm that does not apply gives way to another, whose time would pass for its own. */
static bool applies(const tuner_t *tuner, const torus_recipe_t *recipe, size_t bytes)
{
    const torus_coll_spec_t spec = {.placement = tuner->site.placement,
                                    .pattern = tuner->call.collective->pattern,
                                    .root = tuner->bench->options->root,
                                    .bytes = bytes,
                                    .element = torus_collective_element(tuner->call.collective),
                                    .window = recipe->window,
                                    .segment = recipe->segment};
    return NULL == recipe->algorithm || torus_algorithm_applies(recipe->algorithm, &spec);
}

static void unload(tuner_t *tuner)
{
    if (tuner->loaded) {
        torus_workload_release(&tuner->workload);
    }
    tuner->loaded = false;
}

static bool load(tuner_t *tuner, size_t bytes)
{
    if (!tuner->loaded || bytes != tuner->call.bytes) {
        unload(tuner);
        tuner->call.bytes = bytes;
        tuner->fastest = 0;
        tuner->loaded =
            torus_bench_load(tuner->bench, &tuner->call, &tuner->workload, tuner->error);
    }
    return tuner->loaded;
}

static double time_recipe(void *context, const torus_recipe_t *recipe, size_t bytes)
{
    tuner_t *tuner = context;
    const torus_contender_t contender = {
        .kind = TORUS_VARIANT,
        .settings = torus_label("force=1,algorithm=%s,window=%zu,segment=%zu",
                                algorithm_name(recipe), recipe->window, recipe->segment)};
    if (!applies(tuner, recipe, bytes)) {
        return INFINITY;
    }
    if (!load(tuner, bytes)) {
        return NAN;
    }
    torus_result_t result =
        torus_sample(tuner->bench, &contender, &tuner->workload, tuner->fastest);
    if (TORUS_RIGHT != result.verdict) {
        torus_fail(tuner->error, TORUS_ERR_INPUT, "%s: %s: %s: %s",
                   torus_call_label(&tuner->call).text, describe(recipe).text,
                   TORUS_WRONG == result.verdict ? "WRONG RESULT" : "cannot be timed",
                   result.why.text);
        return NAN;
    }
    tuner->fastest = 0 == tuner->fastest ? result.median : fmin(tuner->fastest, result.median);
    ++tuner->timings;
    return result.median;
}

static void show_progress(void *context, size_t bytes, const torus_recipe_t *winner, double seconds)
{
    const tuner_t *tuner = context;
    torus_bench_call_t call = tuner->call;
    call.bytes = bytes;
    if (0 == tuner->bench->team.rank) {
        TORUS_BENCH_SAY("%s: %s: %s", torus_call_label(&call).text, describe(winner).text,
                        torus_format_seconds(seconds).text);
    }
}

/* Open MPI's own comes first, and so wins ties. No rule can hand on blocks that may differ. */
static void list_candidates(torus_search_t *search, const torus_bench_collective_t *collective)
{
    const torus_pattern_t pattern = collective->pattern;
    if (torus_fallback_is_safe(pattern) && !collective->irregular) {
        search->candidates[search->candidate_count++] = NULL;
    }
    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        if (pattern == torus_algorithms[i]->pattern
            && search->candidate_count < TORUS_MAX_CANDIDATES) {
            search->candidates[search->candidate_count++] = torus_algorithms[i];
        }
    }
}

/* One size is the top of the range, and several span it. */
static void set_range(torus_search_t *search, const torus_options_t *options,
                      const torus_bench_collective_t *collective, size_t ranks)
{
    bool is_vector = TORUS_EACH != collective->in.to && TORUS_EACH != collective->out.from;
    size_t blocks = is_vector ? 1 : ranks;
    size_t least = SIZE_MAX;
    size_t most = 0;
    for (int32_t i = 0; i < options->call_count; ++i) {
        if (collective == options->calls[i].collective) {
            least = TORUS_MIN(least, options->calls[i].bytes);
            most = TORUS_MAX(most, options->calls[i].bytes);
        }
    }
    search->element = torus_collective_element(collective);
    search->blocks = TORUS_ALLTOALL == collective->pattern ? ranks * ranks / 4 + 1 : blocks;
    search->longest = 0 == most ? LONGEST_CALL : INFINITY;
    search->largest = most;
    if (0 == most && TORUS_BARRIER != collective->pattern) {
        search->largest = LARGEST_BLOCK;
        while (search->largest > SMALLEST_BLOCK && search->largest * blocks > LARGEST_BUFFER) {
            search->largest /= 2;
        }
    }
    search->smallest =
        0 < least && least < most ? least : TORUS_MIN(SMALLEST_BLOCK, search->largest);
}

/* Reads the file afresh each time, in case a job of another shape has added to it meanwhile. */
static torus_status_t record(tuner_t *tuner, const torus_rule_t *list, int32_t count)
{
    const char *path = tuner->bench->options->output;
    torus_status_t status = TORUS_OK;
    if (NULL != path) {
        torus_rules_free(tuner->rules);
        status = torus_rules_file_load(path, &tuner->site, &tuner->rules, tuner->error);
    }
    if (TORUS_OK == status) {
        status = torus_rules_set(tuner->rules, tuner->site.placement, tuner->call.name, list, count,
                                 tuner->error);
    }
    return TORUS_OK == status && NULL != path
               ? torus_rules_file_save(path, tuner->rules, tuner->error)
               : status;
}

static bool tune_collective(tuner_t *tuner, const torus_bench_call_t *call)
{
    const torus_bench_group_t *team = &tuner->bench->team;
    const double start = torus_team_now(team);
    torus_rule_t list[TORUS_MAX_RULES];
    torus_search_t search = {.stopwatch = {time_recipe, tuner},
                             .progress = show_progress,
                             .links_guessed = tuner->bench->links_guessed};
    list_candidates(&search, call->collective);
    set_range(&search, tuner->bench->options, call->collective, (size_t) team->size);
    tuner->call = *call;
    tuner->timings = 0;
    int32_t count = torus_search(&search, list);
    unload(tuner);
    bool ok = count > 0 && (0 != team->rank || TORUS_OK == record(tuner, list, count));
    if (ok && 0 == team->rank) {
        TORUS_BENCH_SAY("%s: %d rule%s, from %d timings in %s", call->name, count,
                        1 == count ? "" : "s", tuner->timings,
                        torus_format_seconds(torus_team_now(team) - start).text);
    }
    return torus_team_all(team, ok, tuner->error);
}

/* Whatever would waste the whole search is found before it starts. */
static bool is_ready(tuner_t *tuner)
{
    const torus_options_t *options = tuner->bench->options;
    const torus_contender_t plugin = {.kind = TORUS_PLUGIN};
    torus_error_t cause = {""};
    if (!torus_contender_available(&plugin, &options->calls[0], &cause)) {
        torus_fail(tuner->error, TORUS_ERR_INPUT, "cannot tune: %s", cause.text);
        return false;
    }
    if (0 != tuner->bench->team.rank) {
        return true;
    }
    return TORUS_OK
               == torus_rules_file_load(options->output, &tuner->site, &tuner->rules, tuner->error)
           && (NULL == options->output
               || TORUS_OK == torus_rules_file_probe(options->output, tuner->error));
}

static void announce(const tuner_t *tuner)
{
    const char *output = tuner->bench->options->output;
    const int32_t hosts = tuner->site.placement->host_count;
    TORUS_BENCH_SAY("tuning %d ranks on %d host%s; the rules go to %s", tuner->bench->team.size,
                    hosts, 1 == hosts ? "" : "s", NULL == output ? "stdout" : output);
    if (1 == hosts) {
        TORUS_BENCH_SAY("on one host, only a job with coll_torus_force will follow these rules");
    }
}

static bool is_first_of_its_kind(const torus_options_t *options, int32_t index)
{
    int32_t first = 0;
    while (options->calls[first].collective != options->calls[index].collective) {
        ++first;
    }
    return first == index;
}

bool torus_tune(torus_bench_t *bench, torus_error_t *error)
{
    const torus_options_t *options = bench->options;
    const torus_bench_group_t *team = &bench->team;
    tuner_t tuner = {.bench = bench, .error = error};
    bool ok =
        torus_site_find(&tuner.site, team, error) && torus_team_all(team, is_ready(&tuner), error);
    if (ok && 0 == team->rank) {
        announce(&tuner);
    }
    for (int32_t i = 0; ok && i < options->call_count; ++i) {
        ok = !is_first_of_its_kind(options, i) || tune_collective(&tuner, &options->calls[i]);
    }
    if (ok && 0 == team->rank && NULL == options->output) {
        torus_rules_write(tuner.rules, stdout);
    }
    torus_rules_free(tuner.rules);
    torus_site_free(&tuner.site);
    return ok;
}
