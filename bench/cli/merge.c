#include "run/merge.h"

#include "cli/command.h"
#include "util/files.h"

#include <signal.h>

typedef struct {
    const char *output;
} merge_options;

static const weir_param params[] = {
    {"output", WEIR_PARAM_TEXT, offsetof(merge_options, output), .required = true,
     .help = "the result file to write"},
    {0},
};

static outcome merge(const invocation *call, failure *why)
{
    const char *output = ((const merge_options *)call->options)->output;
    for (size_t i = 0; i < call->operand_count; i++)
        if (file_is_same(call->operands[i], output))
            return outcome_of(
                fail(why, "%s: it is one of the shards; name another file with -o", output));
    signal(SIGPIPE, SIG_IGN);
    return outcome_of(shards_merge(call->operands, call->operand_count, output, call->line, why));
}

const command merge_command = {
    .descriptor = {"merge", "join the shards of a run into one result", params,
                   sizeof(merge_options), NULL},
    .usage = "SHARD.h5... -o FILE.h5",
    .example = "weir run x.yaml --shard 0/2\nweir run x.yaml --shard 1/2\nweir merge "
               "results/x.*-of-2.h5 -o results/x.h5",
    .short_options = "o=output",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = merge,
};
