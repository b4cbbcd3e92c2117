/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The sizes rise in steps. At each, the search picks a recipe; if that beats the last rule's,
 * bisection finds the size at which a new rule starts. All ranks see the same times, and so take
 * the same steps.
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
#define MIN_BLOCK ((size_t) 16)
#define MAX_BLOCK ((size_t) 16 << 20)
#define MAX_BUFFER ((size_t) 64 << 20)
#define MAX_CALL_SECONDS 0.1

#define SIZE_STEP 4
#define BISECTIONS 3

/* What a recipe must save over so many timings to replace another, so that noise adds no rules. */
#define MARGIN 0.04
#define TIMINGS 4

typedef struct {
    size_t min_bytes;
    size_t max_bytes;
    double max_seconds; /* no size is tried past the first whose winner takes this long */
} range_t;

typedef struct {
    torus_bench_t *bench;
    torus_bench_site_t site;
    torus_rules_t *rules; /* on rank 0 */
    torus_bench_call_t call;
    torus_workload_t workload;
    bool loaded;
    bool failed;    /* on all ranks alike; nothing more is timed */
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

static torus_coll_spec_t spec_of(const tuner_t *tuner, size_t bytes)
{
    return (torus_coll_spec_t){.placement = tuner->site.placement,
                               .pattern = tuner->call.collective->pattern,
                               .root = tuner->bench->options->root,
                               .bytes = bytes,
                               .element = torus_collective_element(tuner->call.collective)};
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
        tuner->failed = !tuner->loaded;
    }
    return tuner->loaded;
}

/* Seconds for one call: infinite if the recipe does not apply, or once the tuner has failed. */
static double time_recipe(tuner_t *tuner, const torus_recipe_t *recipe, size_t bytes)
{
    const torus_contender_t contender = {
        .kind = TORUS_VARIANT,
        .settings = torus_label("force=1,algorithm=%s,window=%zu,segment=%zu",
                                algorithm_name(recipe), recipe->window, recipe->segment)};
    torus_coll_spec_t spec = spec_of(tuner, bytes);
    spec.window = recipe->window;
    spec.segment = recipe->segment;
    /* An algorithm that does not apply gives way to another, whose time would pass for its own. */
    bool applies = NULL == recipe->algorithm || torus_algorithm_applies(recipe->algorithm, &spec);
    if (tuner->failed || !applies || !load(tuner, bytes)) {
        return INFINITY;
    }
    torus_result_t result =
        torus_trial(tuner->bench, &contender, &tuner->workload, tuner->fastest, true);
    if (TORUS_RIGHT != result.verdict) {
        torus_fail(tuner->error, TORUS_ERR_INPUT, "%s: %s: %s: %s",
                   torus_call_label(&tuner->call).text, describe(recipe).text,
                   TORUS_WRONG == result.verdict ? "WRONG RESULT" : "cannot be timed",
                   result.why.text);
        tuner->failed = true;
        return INFINITY;
    }
    tuner->fastest = 0 == tuner->fastest ? result.median : fmin(tuner->fastest, result.median);
    ++tuner->timings;
    return result.median;
}

static double time_loaded(void *context, const torus_recipe_t *recipe)
{
    tuner_t *tuner = context;

    return time_recipe(tuner, recipe, tuner->call.bytes);
}

static torus_recipe_t search(tuner_t *tuner, size_t bytes)
{
    const torus_coll_spec_t spec = spec_of(tuner, bytes);
    /* No rule can fall back where blocks may differ. */
    const bool may_fall_back =
        torus_fallback_is_safe(spec.pattern) && !tuner->call.collective->irregular;
    torus_recipe_t winner = {0};

    if (load(tuner, bytes) && !torus_search(&spec, may_fall_back, time_loaded, tuner, &winner)) {
        /* The other ranks are timing recipes, and cannot be told. */
        TORUS_BENCH_SAY("%s", "out of memory");
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    return winner;
}

/* A window larger than the buffers may lose packets only at some sizes, or on some days. */
static bool is_safer(const tuner_t *tuner, const torus_recipe_t *a, const torus_recipe_t *b)
{
    return a->algorithm == b->algorithm && 0 != a->window
           && (0 == b->window ? tuner->bench->links_guessed : a->window < b->window);
}

/*
 * The two take turns, so that a slow spell falls on both. Each is forgiven its worst time only: a
 * median would also forgive a recipe that often waits for TCP's timer. A smaller window wins a tie.
 */
static bool beats(tuner_t *tuner, const torus_recipe_t *next, const torus_recipe_t *last,
                  size_t bytes, double margin)
{
    double sum[2] = {0, 0};
    double worst[2] = {0, 0};
    for (int i = 0; i < 2 * TIMINGS; ++i) {
        const double seconds = time_recipe(tuner, 0 == i % 2 ? next : last, bytes);
        sum[i % 2] += fmin(worst[i % 2], seconds);
        worst[i % 2] = fmax(worst[i % 2], seconds);
    }
    margin = is_safer(tuner, next, last) ? -MARGIN : is_safer(tuner, last, next) ? MARGIN : margin;
    return sum[0] < (1 - margin) * sum[1];
}

/* The geometric mean, to four binary digits so that the file is easy to read. */
static size_t between(size_t low, size_t high, size_t element)
{
    size_t middle = (size_t) sqrt((double) low * (double) high);
    size_t grain = 1;
    while (middle / grain >= 16) {
        grain *= 2;
    }
    middle = (middle + grain / 2) / grain * grain;
    return middle - middle % element;
}

/* Returns a size in (low, high] from which `next` is the faster. */
static size_t bisect(tuner_t *tuner, const torus_recipe_t *next, const torus_recipe_t *last,
                     size_t low, size_t high)
{
    for (int i = 0; i < BISECTIONS; ++i) {
        size_t middle = between(low, high, torus_collective_element(tuner->call.collective));
        if (low < middle && middle < high) {
            *(beats(tuner, next, last, middle, 0) ? &high : &low) = middle;
        }
    }
    return high;
}

/* One size is the top of the range, and several span it. */
static range_t range_of(const torus_bench_t *bench, const torus_bench_collective_t *collective)
{
    const torus_options_t *options = bench->options;
    size_t blocks = torus_collective_is_vector(collective) ? 1 : (size_t) bench->world.size;
    size_t min = SIZE_MAX;
    size_t max = 0;
    for (int32_t i = 0; i < options->call_count; ++i) {
        if (collective == options->calls[i].collective) {
            min = TORUS_MIN(min, options->calls[i].bytes);
            max = TORUS_MAX(max, options->calls[i].bytes);
        }
    }
    range_t range = {.max_bytes = max, .max_seconds = 0 == max ? MAX_CALL_SECONDS : INFINITY};
    if (0 == max && TORUS_BARRIER != collective->pattern) {
        range.max_bytes = MAX_BLOCK;
        while (range.max_bytes > MIN_BLOCK && range.max_bytes * blocks > MAX_BUFFER) {
            range.max_bytes /= 2;
        }
    }
    range.min_bytes = 0 < min && min < max ? min : TORUS_MIN(MIN_BLOCK, range.max_bytes);
    return range;
}

/* Returns the number of rules, or 0 on failure. */
static int32_t find_rules(tuner_t *tuner, torus_rule_t rules[TORUS_MAX_RULES])
{
    const range_t range = range_of(tuner->bench, tuner->call.collective);
    int32_t count = 0;
    for (size_t previous = 0, bytes = range.min_bytes; !tuner->failed;) {
        const torus_recipe_t winner = search(tuner, bytes);
        const torus_recipe_t *last = 0 == count ? NULL : &rules[count - 1].recipe;
        const double seconds = tuner->fastest;
        if (NULL == last) {
            rules[count++] = (torus_rule_t){0, winner};
        } else if (!torus_recipes_match(&winner, last)
                   && beats(tuner, &winner, last, bytes, MARGIN)) {
            rules[count++] = (torus_rule_t){bisect(tuner, &winner, last, previous, bytes), winner};
        }
        if (!tuner->failed && 0 == tuner->bench->world.rank) {
            torus_bench_call_t call = tuner->call;
            call.bytes = bytes;
            TORUS_BENCH_SAY("%s: %s: %s", torus_call_label(&call).text, describe(&winner).text,
                            torus_format_seconds(seconds).text);
        }
        if (bytes >= range.max_bytes || seconds >= range.max_seconds) {
            break;
        }
        /* A last step of less than two is not worth its time, so the one before it stretches. */
        previous = bytes;
        bytes = SIZE_STEP * bytes > range.max_bytes / 2 ? range.max_bytes : SIZE_STEP * bytes;
    }
    return tuner->failed ? 0 : count;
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
    const torus_bench_world_t *world = &tuner->bench->world;
    const double start = torus_world_now(world);
    torus_rule_t list[TORUS_MAX_RULES];
    tuner->call = *call;
    tuner->timings = 0;
    int32_t count = find_rules(tuner, list);
    unload(tuner);
    bool ok = count > 0 && (0 != world->rank || TORUS_OK == record(tuner, list, count));
    if (ok && 0 == world->rank) {
        TORUS_BENCH_SAY("%s: %d rule%s, from %d timing%s in %s", call->name, count,
                        1 == count ? "" : "s", tuner->timings, 1 == tuner->timings ? "" : "s",
                        torus_format_seconds(torus_world_now(world) - start).text);
    }
    return torus_world_all(world, ok, tuner->error);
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
    if (0 != tuner->bench->world.rank) {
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
    TORUS_BENCH_SAY("tuning %d ranks on %d host%s; the rules go to %s", tuner->bench->world.size,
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
    const torus_bench_world_t *world = &bench->world;
    tuner_t tuner = {.bench = bench, .error = error};
    bool ok = torus_site_find(&tuner.site, world, error)
              && torus_world_all(world, is_ready(&tuner), error);
    if (ok && 0 == world->rank) {
        announce(&tuner);
    }
    for (int32_t i = 0; ok && i < options->call_count; ++i) {
        ok = !is_first_of_its_kind(options, i) || tune_collective(&tuner, &options->calls[i]);
    }
    if (ok && 0 == world->rank && NULL == options->output) {
        torus_rules_write(tuner.rules, stdout);
    }
    torus_rules_free(tuner.rules);
    torus_site_free(&tuner.site);
    return ok;
}
