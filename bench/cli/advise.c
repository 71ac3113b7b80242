#include "cli/command.h"
#include "experiments/shedding/advice.h"
#include "run/sweep.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    double epsilon, delta;
    int64_t jobs;
    bool quick;
} advise_options;

static const weir_param params[] = {
    {"epsilon", WEIR_PARAM_REAL, offsetof(advise_options, epsilon), .max = 1, .above_min = true,
     .below_max = true, .help = "the relative error that is tolerated"},
    {"delta", WEIR_PARAM_REAL, offsetof(advise_options, delta), .max = 1, .above_min = true,
     .below_max = true, .help = "the share of the answers that may miss by more"},
    JOBS_OPTION(advise_options),
    QUICK_OPTION(advise_options),
    {0},
};

typedef struct {
    arena *memory;
    sweep_config config;
    size_t threads;
} loaded_sweep;

static const config_node *override_sweep(void *context, const config_node *root, char *assignment,
                                         failure *why)
{
    const loaded_sweep *loaded = context;
    sweep_config changed = loaded->config;
    changed.root = root;
    return sweep_config_override(loaded->memory, &changed, &assignment, 1, why) ? changed.root
                                                                                : NULL;
}

static bool compute_sweep(void *context, const config_node *root, result *made, failure *why)
{
    const loaded_sweep *loaded = context;
    sweep_config changed = loaded->config;
    changed.root = root;
    return sweep_compute(&changed, loaded->threads, made, why);
}

static void print_rates(const advised_rate *rates, size_t count)
{
    for (const advised_rate *each = rates; each < rates + count; each++) {
        int decimals = 2 - (int)floor(log10(each->rate));
        printf("%-12s %.*f\n", each->name, decimals, each->rate);
    }
}

static void say_evidence(const advised_rate *rates, size_t count)
{
    for (const advised_rate *each = rates; each < rates + count; each++)
        say_note("%s: %s", each->name, each->evidence);
}

static outcome advise(const invocation *call, failure *why)
{
    const advise_options *options = call->options;
    loaded_sweep loaded = {call->memory, .threads = thread_count(options->jobs)};
    advice found;
    for (size_t i = 1; i < call->operand_count; i++) {
        const char *key = call->operands[i];
        key += string_starts_with(key, "sweep.") ? strlen("sweep.") : 0;
        if (string_starts_with(key, "epsilon=") || string_starts_with(key, "delta="))
            return outcome_of(fail(why, "%s: advise takes it as --%s", call->operands[i], key));
    }
    if (!sweep_config_load(call->memory, call->operands[0], call->operands + 1,
                           call->operand_count - 1, options->quick, &loaded.config, why))
        return OUTCOME_ERROR;
    advised_sweep sweep = {loaded.config.root, override_sweep, compute_sweep, &loaded};
    if (!advice_compute(call->memory, &sweep, options->epsilon, options->delta, &found, why))
        return OUTCOME_ERROR;

    print_rates(found.bounds, found.bound_count);
    print_rates(found.methods, found.method_count);
    fflush(stdout);
    say_note("these rates are for epsilon %g and delta %g", options->epsilon, options->delta);
    say_evidence(found.bounds, found.bound_count);
    say_evidence(found.methods, found.method_count);
    if (!found.verdict) {
        say_note("only rate 1 will do; allow a larger epsilon or delta, or use longer windows");
        return OUTCOME_NO;
    }
    if (found.shedder_count == 1)
        say_note("to compare shedders too, add 'sweep.shedder=[bernoulli, blocks]'");
    say_note("recommended: %s", found.verdict);
    say_note("there, %s", found.verdict_evidence);
    return OUTCOME_DONE;
}

const command advise_command = {
    .descriptor = {"advise", "the least rate for a tolerated error, by each bound and method",
                   params, sizeof(advise_options),
                   &(const advise_options){.epsilon = 0.1, .delta = 0.05}},
    .usage = "CONFIG [KEY=VALUE]... [--epsilon E] [--delta D] [OPTION]...",
    .details =
        "Prints a line for each bound and method of a shedding config: its name and its rate. "
        "A bound's rate is by formula. A method's is the least at which at most D of its "
        "answers miss by more than E, confirmed on fresh trials. Standard error gets the share "
        "that missed at each rate, and one recommended shedder, method, bound and rate. Exits 1 if "
        "every method "
        "needs rate 1.",
    .example = "weir advise examples/first --epsilon 0.2 --delta 0.05",
    .short_options = "j=jobs",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = advise,
};
