#include "sources/pipeline/plan.h"

#include <string.h>
#include <xxhash.h>

/* Keeps the seeds of streams apart from those of shedders and sketches. */
#define STREAM_BRANCH UINT64_C(0x73747265616d)

static const char *const order_names[] = {"random", "ascending", "descending", "tied", NULL};

static const weir_param generate_params[] = {
    PARAM(generate_options, duration, DURATION, "how long the stream lasts; of a file, its start",
          SOME_TIME),
    PARAM(generate_options, tuples, INT, "or how many tuples it has, before `where`", .min = 1,
          .max = MAX_TUPLES),
    PARAM(generate_options, arrivals, NODE, "an arrival process; by default fixed, 1000 a second"),
    PARAM(generate_options, values, NODE,
          "a distribution, or a list of them for the columns value, value2, ..."),
    PARAM(generate_options, columns, NODE, "a map of further columns to their distributions"),
    PARAM(generate_options, keys, NODE, "a key distribution"),
    PARAM(generate_options, weights, NODE, "a distribution of weights"),
    PARAM(generate_options, order, CHOICE, "of the tuples, by their first value",
          .choices = order_names),
    PARAM(generate_options, deletions, REAL, "the share of the tuples that delete an earlier one",
          .max = 0.5),
    PARAM(generate_options, per_trial, BOOL,
          "a new stream and drift for each trial, in place of one stream sampled anew"),
    {0},
};

const weir_descriptor generate_descriptor = {
    .name = "generate",
    .help = "a synthetic stream; beside `file`, the columns to replace",
    .params = generate_params,
    .options_size = sizeof(generate_options),
};

uint64_t stream_seed(const stream_plan *plan, int64_t trial, seed_role role)
{
    uint64_t seed = weir_seed_branch(plan->request.seed, STREAM_BRANCH);
    seed = weir_seed_branch(seed, plan->request.stream_id);
    seed = weir_seed_branch(seed, plan->generate.per_trial ? (uint64_t)trial : 0);
    return weir_seed_branch(seed, role);
}

dice column_dice(const char *name, uint64_t seed, uint64_t joint_seed)
{
    return (dice){weir_seed_branch(seed, XXH3_64bits(name, strlen(name))), joint_seed};
}

value_range plan_column_range(const stream_plan *owner, size_t index)
{
    const plan_column *number = &owner->columns[index];
    if (number->origin == ORIGIN_DRAWN)
        return number->drawn.range;
    if (number->origin == ORIGIN_READ)
        return (value_range){owner->facts.min, owner->facts.max, owner->facts.integer};
    return (value_range){0, INFINITY, number->origin == ORIGIN_KEY};
}

bool change_reaches(const change *changing, const plan_column *number)
{
    const change_basics *basics = changing->basics;
    return basics->target == TARGET_VALUES &&
           (basics->column ? string_equal(basics->column, number->name) : number->is_value);
}
