#include "cli/command.h"
#include "sources/params.h"
#include "store/sketch_file.h"

typedef struct {
    const char *output;
} merge_options;

static bool merge_one(sketch_file *into, const char *first_path, const char *path, failure *why)
{
    sketch_file other = {0};
    bool done = sketch_file_load(path, &other, why) &&
                (sketch_file_merge(into, &other, why) ||
                 fail(why, "cannot merge %s with %s: %s", first_path, path, why->message));
    if (done && !string_equal(into->columns, other.columns))
        say_warning("%s was built from %s, but %s from %s", first_path, into->columns, path,
                    other.columns);
    sketch_file_free(&other);
    return done;
}

static outcome run_merge(const invocation *call, failure *why)
{
    const char *output = ((const merge_options *)call->options)->output;
    char *const *paths = call->operands;
    sketch_file merged = {0};
    bool done = sketch_file_check_output(output, paths, call->operand_count, why) &&
                sketch_file_load(paths[0], &merged, why);
    for (size_t i = 1; done && i < call->operand_count; i++)
        done = merge_one(&merged, paths[0], paths[i], why);
    done = done && sketch_file_save(&merged, output, why);
    sketch_file_free(&merged);
    return outcome_of(done);
}

static const weir_param merge_params[] = {
    PARAM(merge_options, output, TEXT, "the sketch file to write", REQUIRED),
    {0},
};

const command sketch_merge_command = {
    .descriptor = DESCRIPTOR(merge, "sketch merge", "join the sketches of several streams", 0),
    .usage = "FILE.sketch... -o FILE.sketch",
    .details = "They must have been built with the same query, predicate, method, epsilon, delta "
               "and seed.",
    .example = "weir sketch merge a.sketch b.sketch -o both.sketch",
    .short_options = "o=output",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run_merge,
};
