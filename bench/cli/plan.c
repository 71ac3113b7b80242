#include "run/plan.h"

#include "cli/command.h"
#include "report/presentation.h"
#include "run/footprint.h"
#include "run/produce.h"
#include "run/provenance.h"
#include "util/files.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const char *output;
    int64_t jobs;
    bool quick;
} plan_options;

static const weir_param params[] = {
    {"output", WEIR_PARAM_TEXT, offsetof(plan_options, output),
     .help = "the result file whose rows a run would reuse; by default results/NAME.h5"},
    JOBS_OPTION(plan_options),
    QUICK_OPTION(plan_options),
    {0},
};

enum {
    MOST_VALUES_SHOWN = 12
};

/* Measured on large results: storing their rows, then saving them as parts and as a whole. */
static const double seconds_per_saved_byte = 25e-9;

static void print_axis(const axis *each)
{
    printf("  %s (%zu):", each->name, each->count);
    for (size_t i = 0; i < each->count && i < MOST_VALUES_SHOWN; i++)
        printf("%s %s", i ? "," : "", each->labels[i]);
    if (each->count > MOST_VALUES_SHOWN)
        printf(", ..., %s", each->labels[each->count - 1]);
    putchar('\n');
}

static void print_work(const char *before, double seconds, const char *after)
{
    if (seconds < 1)
        printf("%sunder a second on one core%s", before, after);
    else
        printf("%sroughly %.0f s on one core%s", before, seconds, after);
}

static void print_plan(const plan *work, footprint needed)
{
    int64_t fewest = INT64_MAX, most = 0;
    for (size_t i = 0; i < work->setup_count; i++) {
        int64_t trials = work->setups[i].setup.trials;
        fewest = trials < fewest ? trials : fewest;
        most = trials > most ? trials : most;
    }
    printf("kind: %s\ncells: %" PRId64 "\n", work->grid.kind->descriptor.name, work->grid.cells);
    for (size_t i = 0; i < work->grid.axis_count; i++)
        print_axis(&work->grid.axes[i]);
    printf("trials: %" PRId64, fewest);
    if (most > fewest)
        printf(" to %" PRId64, most);
    printf("\nstreams: %zu\nunits: %zu\n", work->stream_count, work->unit_count);
    print_work("work: ", work->seconds + seconds_per_saved_byte * needed.file, "\n");
}

static void print_footprint(footprint needed, size_t threads)
{
    printf("memory: about %s on %zu thread%s\nfile: about %s", spell_bytes(needed.memory).text,
           threads, threads == 1 ? "" : "s", spell_bytes(needed.file).text);
    if (needed.scratch > 0)
        printf(", and %s of disk beside it during the run", spell_bytes(needed.scratch).text);
    putchar('\n');
}

/* The labels of the methods that some unit runs, unless every setup's are all run. */
static void print_new_methods(const plan *work)
{
    dictionary methods = {0};
    bool some_are_held = false;
    for (size_t i = 0; i < work->unit_count; i++) {
        const planned_unit *each = &work->units[i];
        const roster *labels = work->wanted.setups[each->setup].labels;
        some_are_held |= (each->strands | OTHER_ROWS) != every_strand(labels);
        for (size_t strand = 1; strand < labels->strand_count; strand++)
            if (each->strands >> strand & 1)
                dictionary_code(&methods, labels->items[strand].text);
    }
    for (size_t i = 0; some_are_held && i < methods.count; i++)
        printf("%s %s%s", i ? "," : "  methods:", methods.words[i],
               i + 1 < methods.count ? "" : "\n");
    dictionary_free(&methods);
}

/* Its values that some unit has, unless that is all of them. */
static void print_new_values(const plan *work, const axis *each)
{
    if (each->knob != NO_KNOB && work->grid.scoring_knobs >> each->knob & 1)
        return;
    bool *is_new = memory_new(each->count, sizeof *is_new);
    for (const planned_unit *own = work->units; own < work->units + work->unit_count; own++)
        for (size_t i = 0; i < own->point_count; i++)
            is_new[axis_index(each, own->owner->cell + work->grid.points[own->points[i]])] = true;
    axis part = {.name = each->name, .labels = memory_new(each->count, sizeof *part.labels)};
    for (size_t i = 0; i < each->count; i++)
        if (is_new[i])
            part.labels[part.count++] = each->labels[i];
    if (part.count < each->count)
        print_axis(&part);
    free(part.labels);
    free(is_new);
}

static void print_what_is_new(const plan *work, double reused, const char *path)
{
    if (reused == 0) {
        puts("new: all of it");
        return;
    }
    if (!work->unit_count) {
        printf("new: nothing; all of it is reused from %s\n", path);
        return;
    }
    printf("new: %d%% of it", percent_of(1 - reused));
    print_work(", ", work->seconds, "; ");
    printf("the rest is reused from %s\n", path);
    for (size_t i = 0; i < work->grid.axis_count; i++)
        print_new_values(work, &work->grid.axes[i]);
    print_new_methods(work);
    int64_t first = INT64_MAX, end = 0;
    for (const planned_unit *each = work->units; each < work->units + work->unit_count; each++) {
        first = each->first_trial < first ? each->first_trial : first;
        end = each->first_trial + each->trial_count > end ? each->first_trial + each->trial_count
                                                          : end;
    }
    printf("  trials %" PRId64 " to %" PRId64 "\n", first, end - 1);
}

static bool foresee(const invocation *call, plan *work, const result *described, failure *why)
{
    const plan_options *options = call->options;
    const char *path = options->output
                           ? options->output
                           : arena_printf(call->memory, "results/%s.h5", work->config.name);
    size_t threads = thread_count(options->jobs);
    plan_announce(work);
    footprint needed = footprint_of(work, threads);
    print_plan(work, needed);
    print_footprint(needed, threads);
    failure misfit;
    if (!footprint_check(work, threads, arena_keep(call->memory, path_folder(path)), &misfit))
        say_warning("%s", misfit.message);
    double reused;
    if (!produce_foresee(work, described, path, &reused, why))
        return false;
    print_what_is_new(work, reused, path);
    return true;
}

static outcome show_plan(const invocation *call, failure *why)
{
    const plan_options *options = call->options;
    sweep_config config;
    if (!sweep_config_load(call->memory, call->operands[0], call->operands + 1,
                           call->operand_count - 1, options->quick, &config, why) ||
        !sweep_config_load_plugins(&config, why))
        return OUTCOME_ERROR;
    plan *work = plan_create(&config, (shard){0}, why);
    if (!work)
        return OUTCOME_ERROR;
    result described = {0};
    provenance_record(work, call->line, &described);
    bool valid =
        presentation_check(config.root, &described, why) && foresee(call, work, &described, why);
    result_free(&described);
    plan_destroy(work);
    return outcome_of(valid);
}

const command plan_command = {
    .descriptor = {"plan", "check a config, and print its cells, work, memory and what is new",
                   params, sizeof(plan_options), NULL},
    .usage = "CONFIG [KEY=VALUE]... [OPTION]...",
    .short_options = "o=output j=jobs",
    .example = "weir plan examples/first trials=1000",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = show_plan,
};
