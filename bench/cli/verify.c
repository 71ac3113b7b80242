#include "cli/command.h"
#include "run/compare.h"
#include "run/produce.h"
#include "run/provenance.h"

typedef struct {
    const char *folder;
    int64_t jobs;
} verify_options;

static const weir_param params[] = {
    {"folder", WEIR_PARAM_TEXT, offsetof(verify_options, folder),
     .help = "where the config's paths start, if its folder has moved"},
    JOBS_OPTION(verify_options),
    {0},
};

static outcome run_again(const invocation *call, result *stored, const plan *work, failure *why)
{
    const char *path = call->operands[0];
    result fresh = {0};
    provenance_record(work, call->line, &fresh);
    size_t changed_inputs = inputs_compare(stored, &fresh, stdout);
    result_free(&fresh);
    if (changed_inputs) {
        printf("%s: not verified: its inputs have changed\n", path);
        return OUTCOME_NO;
    }
    bool identical = false;
    bool compared =
        produce_in_memory(work, thread_count(((const verify_options *)call->options)->jobs), &fresh,
                          why) &&
        results_compare(stored, &fresh, true, stdout, &identical, why);
    result_free(&fresh);
    if (!compared)
        return OUTCOME_ERROR;
    printf("%s: %s\n", path,
           identical ? "verified: the inputs and every number are the same"
                     : "not verified: a new run differs");
    return identical ? OUTCOME_DONE : OUTCOME_NO;
}

static bool recall(const invocation *call, const result *stored, sweep_config *config, failure *why)
{
    const char *folder = ((const verify_options *)call->options)->folder;
    if (!sweep_config_recall(call->memory, stored, call->operands[0], config, why))
        return false;
    if (folder)
        config->folder = folder;
    return sweep_config_override(call->memory, config, call->operands + 1, call->operand_count - 1,
                                 why);
}

static outcome verify(const invocation *call, failure *why)
{
    const char *path = call->operands[0];
    result stored;
    sweep_config config;
    shard share;
    plan *work = NULL;
    if (result_load(path, &stored, why) && recall(call, &stored, &config, why) &&
        (shard_parse(result_get(&stored, "shard"), &share) ||
         fail(why, "%s: its attribute shard is damaged", path)))
        work = plan_create(&config, share, why);
    outcome found = work ? run_again(call, &stored, work, why) : OUTCOME_ERROR;
    plan_destroy(work);
    result_free(&stored);
    return found;
}

const command verify_command = {
    .descriptor = {"verify", "run a result's config again and compare", params,
                   sizeof(verify_options), NULL},
    .usage = "FILE.h5 [KEY=VALUE]... [OPTION]...",
    .details =
        "Exits 1 if an input's hash or any number differs. An override says where an input is now.",
    .example =
        "weir verify results/first.h5\nweir verify theirs.h5 source.file=downloads/trace.pcap",
    .short_options = "j=jobs",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = verify,
};
