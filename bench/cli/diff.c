#include "cli/command.h"
#include "run/compare.h"

static outcome diff(const invocation *call, failure *why)
{
    result first = {0}, second = {0};
    bool identical = false;
    bool compared = result_load(call->operands[0], &first, why) &&
                    result_load(call->operands[1], &second, why) &&
                    results_compare(&first, &second, false, stdout, &identical, why);
    result_free(&first);
    result_free(&second);
    if (!compared)
        return OUTCOME_ERROR;
    return identical ? OUTCOME_DONE : OUTCOME_NO;
}

const command diff_command = {
    .descriptor = {.name = "diff", .help = "compare the numbers of two results"},
    .usage = "A.h5 B.h5",
    .details =
        "Exits 0 if every table but the measured costs is identical, bit for bit. Otherwise it "
        "lists what differs in the configs, the inputs and the summaries, and exits 1.",
    .example = "weir diff results/before.h5 results/after.h5",
    .min_operands = 2,
    .max_operands = 2,
    .run = diff,
};
