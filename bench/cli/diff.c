#include "cli/command.h"
#include "run/compare.h"

static outcome diff(const invocation *call, failure *why)
{
    result first = {0}, second = {0};
    differences found = {0};
    bool compared = result_open(call->operands[0], &first, why) &&
                    result_open(call->operands[1], &second, why) &&
                    results_compare(&first, &second, stdout, &found, why);
    result_free(&first);
    result_free(&second);
    dictionary_free(&found.methods);
    if (!compared)
        return OUTCOME_ERROR;
    return found.any ? OUTCOME_NO : OUTCOME_DONE;
}

const command diff_command = {
    .descriptor = {.name = "diff", .help = "compare the numbers of two results"},
    .usage = "A.h5 B.h5",
    .details =
        "Exits 0 if every table but the measured costs is identical, bit for bit. Otherwise it "
        "lists what differs in the configs, the inputs and the summaries, and exits 1. Columns and "
        "metrics that release 1.0 lacked are no difference.",
    .example = "weir diff results/before.h5 results/after.h5",
    .min_operands = 2,
    .max_operands = 2,
    .run = diff,
};
