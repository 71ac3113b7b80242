#include "run/plan.h"

#include "cli/command.h"
#include "report/presentation.h"
#include "run/provenance.h"

#include <inttypes.h>

typedef struct {
    bool quick;
} plan_options;

static const weir_param params[] = {QUICK_OPTION(plan_options), {0}};

enum {
    MOST_VALUES_SHOWN = 12
};

static void print_axis(const axis *each)
{
    printf("  %s (%zu):", each->name, each->count);
    for (size_t i = 0; i < each->count && i < MOST_VALUES_SHOWN; i++)
        printf("%s %s", i ? "," : "", each->labels[i]);
    if (each->count > MOST_VALUES_SHOWN)
        printf(", ..., %s", each->labels[each->count - 1]);
    putchar('\n');
}

static void print_plan(const plan *work)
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
    if (work->seconds < 1)
        puts("work: under a second on one core");
    else
        printf("work: roughly %.0f s on one core\n", work->seconds);
}

static outcome show_plan(const invocation *call, failure *why)
{
    const plan_options *options = call->options;
    sweep_config config;
    if (!sweep_config_load(call->memory, call->operands[0], call->operands + 1,
                           call->operand_count - 1, options->quick, &config, why))
        return OUTCOME_ERROR;
    plan *work = plan_create(&config, (shard){0}, why);
    if (!work)
        return OUTCOME_ERROR;
    result described = {0};
    provenance_record(work, call->line, &described);
    bool valid = presentation_check(config.root, &described, why);
    if (valid) {
        plan_announce(work);
        print_plan(work);
    }
    result_free(&described);
    plan_destroy(work);
    return outcome_of(valid);
}

const command plan_command = {
    .descriptor = {"plan", "check a config and its inputs, and print the cells and the work",
                   params, sizeof(plan_options), NULL},
    .usage = "CONFIG [KEY=VALUE]... [--quick]",
    .example = "weir plan examples/first trials=1000",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = show_plan,
};
