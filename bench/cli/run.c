#include "cli/command.h"
#include "report/presentation.h"
#include "run/output.h"
#include "run/produce.h"
#include "run/provenance.h"
#include "run/slurm.h"
#include "util/files.h"
#include "util/parallel.h"
#include "util/process.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *output, *plots, *shard;
    int64_t jobs, slurm, throttle;
    bool no_plots, quick, force;
} run_options;

static const weir_param params[] = {
    {"output", WEIR_PARAM_TEXT, offsetof(run_options, output),
     .help = "the result file; by default results/NAME.h5"},
    JOBS_OPTION(run_options),
    {"plots", WEIR_PARAM_TEXT, offsetof(run_options, plots),
     .help = "the folder for figures and tables; by default plots/NAME, after the config"},
    {"no_plots", WEIR_PARAM_BOOL, offsetof(run_options, no_plots), .help = "draw nothing"},
    QUICK_OPTION(run_options),
    {"force", WEIR_PARAM_BOOL, offsetof(run_options, force), .help = "reuse nothing"},
    {"shard", WEIR_PARAM_TEXT, offsetof(run_options, shard),
     .help = "I/N: do share I of N, from 0, for `weir merge`"},
    {"slurm", WEIR_PARAM_INT, offsetof(run_options, slurm), .min = 1, .max = MAX_SHARDS,
     .help = "submit this many shards to Slurm; what follows -- goes to sbatch"},
    {"throttle", WEIR_PARAM_INT, offsetof(run_options, throttle), .min = 1, .max = MAX_SHARDS,
     .help = "with --slurm: the most shards that run at once"},
    {0},
};

typedef struct {
    const invocation *call;
    const run_options *options;
    size_t own_operands; /* the config and its overrides; the rest are for sbatch */
    shard share;
    sweep_config config;
    const char *output, *plots;
} run;

static bool read_request(run *self, failure *why)
{
    const invocation *call = self->call;
    const run_options *options = self->options;
    self->own_operands = 1;
    while (self->own_operands < call->operand_count && call->operands[self->own_operands][0] != '-')
        self->own_operands++;
    if (self->own_operands < call->operand_count && !options->slurm)
        return fail(why, "%s: what follows -- is for sbatch, and needs --slurm",
                    call->operands[self->own_operands]);
    if (options->throttle && !options->slurm)
        return fail(why, "--throttle needs --slurm");
    if (options->plots && options->no_plots)
        return fail(why, "give --plots or --no-plots, not both");
    if (options->output && string_equal(options->output, "-"))
        return fail(why, "-o needs a file; `weir table` prints a result");
    if (options->shard && options->slurm)
        return fail(why, "give --shard or --slurm, not both");
    if (options->shard && !shard_parse(options->shard, &self->share))
        return fail(why, "--shard is '%s'; it must be I/N, with I from 0 to N - 1 and N at most %d",
                    options->shard, MAX_SHARDS);
    if (!sweep_config_load(call->memory, call->operands[0], call->operands + 1,
                           self->own_operands - 1, options->quick, &self->config, why) ||
        !sweep_config_load_plugins(&self->config, why))
        return false;

    const char *name = self->config.name;
    self->output = options->output;
    if (!self->output && self->share.count)
        self->output = arena_printf(call->memory, "results/%s.%zu-of-%zu.h5", name,
                                    self->share.index, self->share.count);
    else if (!self->output)
        self->output = arena_printf(call->memory, "results/%s.h5", name);
    if (!options->no_plots && !self->share.count)
        self->plots =
            options->plots ? options->plots : arena_printf(call->memory, "plots/%s", name);
    return true;
}

static bool check_paths(const run *self, const plan *work, failure *why)
{
    for (size_t i = 0; i < catalog_input_count(work->files); i++) {
        const input_record *input = catalog_input(work->files, i);
        if (file_is_same(input->path, self->output))
            return fail(why, "%s: it is an input of this run; name another file with -o",
                        self->output);
        if (self->options->slurm && string_equal(input->name, "-"))
            return fail(why, "jobs on Slurm cannot read standard input; save it to a file");
    }
    return output_check(self->output, why) &&
           (!self->plots ||
            file_check_writable(arena_printf(self->call->memory, "%s/figure", self->plots), why));
}

static bool submit(const run *self, const plan *work, const result *described, failure *why)
{
    text shared = {0};
    text_add(&shared, self->options->quick ? "--quick --" : "--");
    for (size_t i = 0; i < self->own_operands; i++) {
        text_add(&shared, " ");
        text_add_shell_word(&shared, self->call->operands[i]);
    }
    slurm_order order = {
        .shards = (size_t)self->options->slurm,
        .run = arena_keep(self->call->memory, shared.bytes),
        .kind = work->grid.kind,
        .output = self->output,
        .plots = self->plots,
        .threads = (size_t)self->options->jobs,
        .throttle = (size_t)self->options->throttle,
        .force = self->options->force,
        .options = self->call->operands + self->own_operands,
        .option_count = self->call->operand_count - self->own_operands,
    };
    return slurm_submit(&order, described, why);
}

static bool present(const run *self, const result *made, size_t threads, failure *why)
{
    bool shown = self->share.count || presentation_headline(made, stdout, why);
    shown = shown && (!self->plots || presentation_draw(made, self->plots, threads, why));
    if (!shown)
        return fail(why, "%s (the results are kept in %s)", why->message, self->output);
    say_note("results are in %s%s%s", self->output, self->plots ? ", figures in " : "",
             self->plots ? self->plots : "");
    return true;
}

/* Where the shards at this path get merged, if the path tells. */
static const char *whole_output(const run *self)
{
    arena *memory = self->call->memory;
    const char *folder = arena_keep(memory, path_folder(self->output));
    if (!self->options->output)
        return arena_printf(memory, "results/%s.h5", self->config.name);
    return string_ends_with(folder, ".shards")
               ? arena_printf(memory, "%.*s", (int)(strlen(folder) - strlen(".shards")), folder)
               : NULL;
}

static bool is_for_slurm(const run *self, const plan *work, const result *described)
{
    result found = {0};
    bool submits = self->options->slurm &&
                   (self->options->force ||
                    !output_is_current(self->output, work->grid.kind, described, &found));
    result_free(&found);
    return submits;
}

static bool carry_out(const run *self, plan *work, const result *described, failure *why)
{
    if (!presentation_check(self->config.root, described, why) || !check_paths(self, work, why))
        return false;
    plan_announce(work);
    if (is_for_slurm(self, work, described))
        return submit(self, work, described, why);
    production order = {self->output, self->share.count ? whole_output(self) : NULL,
                        thread_count(self->options->jobs), self->options->force};
    result made;
    bool done = produce_file(work, described, &order, &made, why) &&
                present(self, &made, order.threads, why);
    result_free(&made);
    return done;
}

static outcome run_sweep(const invocation *call, failure *why)
{
    signal(SIGPIPE, SIG_IGN);
    run self = {.call = call, .options = call->options};
    plan *work = read_request(&self, why) ? plan_create(&self.config, self.share, why) : NULL;
    if (!work)
        return OUTCOME_ERROR;
    result described = {0};
    provenance_record(work, call->line, &described);
    bool done = carry_out(&self, work, &described, why);
    result_free(&described);
    plan_destroy(work);
    return outcome_of(done);
}

const command run_command = {
    .descriptor = {"run", "run a config's sweep, store the results and draw them", params,
                   sizeof(run_options), NULL},
    .usage = "CONFIG [KEY=VALUE]... [OPTION]...",
    .details =
        "CONFIG is a file, or the name of a shipped one (`weir list configs`). KEY=VALUE sets a "
        "dotted key to a YAML value. Only what is new is computed: rows that the output, a stopped "
        "run or OUTPUT.previous/ holds are reused. What the new result lacks is first moved to "
        "OUTPUT.previous/.",
    .example = "weir run examples/first trials=50 'sweep.rate=[0.01, 0.1]'\n"
               "weir run long.yaml --slurm 20 -- --time=2:00:00 --cpus-per-task=4",
    .short_options = "o=output j=jobs",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run_sweep,
};
