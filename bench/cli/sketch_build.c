#include "cli/reading.h"
#include "config/yaml.h"
#include "experiments/correlated/question.h"
#include "sources/params.h"
#include "store/sketch_file.h"

typedef struct {
    const char *output, *query, *method;
    weir_predicate predicate;
    double epsilon, delta;
    uint64_t seed;
    source_options source;
} build_options;

static bool create_sketch(const invocation *call, question *query, sketch_file *file, failure *why)
{
    const build_options *options = call->options;
    const config_node *typed = config_parse_argument(call->memory, "--query", options->query, why);
    if (!typed || !question_read_query(query, call->memory, typed, why))
        return false;
    weir_correlated_options asked = WEIR_CORRELATED_OPTIONS_INIT;
    asked.aggregate = query->aggregate;
    asked.k = query->k;
    asked.predicate = options->predicate;
    asked.epsilon = options->epsilon;
    asked.delta = options->delta;
    asked.seed = options->seed;

    const char *best = query->aggregate == WEIR_CORRELATED_F0 ? "ads" : "tree";
    component method;
    weir_error error;
    if (!component_of_option(call, "--method", options->method ? options->method : best,
                             &weir_correlated_methods, &method, why))
        return false;
    if (weir_correlated_create((const weir_correlated_method *)method.descriptor, &asked,
                               method.options, &file->sketch, &error) ||
        weir_histogram_create(NULL, &file->histogram, &error))
        return fail(why, "%s", error.message);
    return true;
}

static char *spell_columns(arena *memory, const config_node *config)
{
    static const char *const roles[] = {"key", "value", "weight", "where"};
    text words = {0};
    for (size_t i = 0; i < LENGTH(roles); i++)
        if (config_find(config, roles[i]))
            text_printf(&words, "%s%s %s", words.length ? ", " : "", roles[i],
                        config_spell(memory, config_find(config, roles[i])));
    return words.bytes ? words.bytes : string_printf("value value");
}

static weir_status update(weir_correlated *sketch, const batch *tuples, size_t first, size_t count,
                          weir_error *error)
{
    return weir_correlated_update_real(
        sketch, tuples->key ? tuples->key + first : NULL, tuples->values[0] + first,
        tuples->weight ? tuples->weight + first : NULL, count, error);
}

static bool add_batch(sketch_file *file, file_reader *reader, const batch *tuples, failure *why)
{
    weir_error error;
    weir_status status = update(file->sketch, tuples, 0, tuples->count, &error);
    /* A refused batch changes nothing, so its tuples can be tried in turn to find the culprit. */
    for (size_t i = 0; status == WEIR_ERROR_ARGUMENT && i < tuples->count; i++)
        if (!succeeded(update(file->sketch, tuples, i, 1, &error), &error, why))
            return file_reader_blame(reader, i, why);
    return succeeded(status, &error, why) &&
           succeeded(
               weir_histogram_update(file->histogram, tuples->values[0], tuples->count, &error),
               &error, why);
}

static bool summarise(const invocation *call, const question *query, sketch_file *file,
                      failure *why)
{
    source_request request = {.value = ROLE_REQUIRED,
                              .key = question_has_keys(query) ? ROLE_REQUIRED : ROLE_UNUSED,
                              .weight = ROLE_OPTIONAL};
    const config_node *config = source_of_call(call, why);
    file_reader *reader = config ? file_reader_open(config, NULL, &request, why) : NULL;
    if (!reader)
        return false;
    if (query->aggregate == WEIR_CORRELATED_SUM && !file_reader_facts(reader)->has_weight)
        say_warning("sum adds up --weight, which is not given, so every tuple counts 1");
    file->columns = spell_columns(call->memory, config);

    batch tuples;
    bool good;
    do
        good = file_reader_next(reader, &tuples, why) &&
               (!tuples.count || add_batch(file, reader, &tuples, why));
    while (good && tuples.count);
    if (good)
        say_rows_read(reader);
    file_reader_close(reader);
    return good;
}

static outcome run_build(const invocation *call, failure *why)
{
    const build_options *options = call->options;
    question query = {0};
    sketch_file file = {0};
    bool done =
        create_sketch(call, &query, &file, why) &&
        sketch_file_check_output(options->output, call->operands, call->operand_count, why) &&
        summarise(call, &query, &file, why) && sketch_file_save(&file, options->output, why);
    sketch_file_free(&file);
    return outcome_of(done);
}

#define SOURCE offsetof(build_options, source)

static const weir_param build_params[] = {
    PARAM(build_options, output, TEXT, "the sketch file to write", REQUIRED),
    PARAM(build_options, query, TEXT, "count, sum, f0, f2, or {type: fk, k: 3}", REQUIRED),
    SOURCE_NODE(SOURCE, key, "the column of keys, or several with commas between them"),
    SOURCE_NODE(SOURCE, value,
                "the column that thresholds apply to; by default the one called value"),
    SOURCE_NODE(SOURCE, weight, "the column of weights; without it every tuple weighs 1"),
    PARAM(build_options, predicate, CHOICE, "the side of a threshold that a query selects",
          .choices = weir_predicate_names),
    PARAM(build_options, epsilon, REAL, "the relative error to stay within", PROBABILITY,
          .above_min = true, .below_max = true),
    PARAM(build_options, delta, REAL, "the probability of failing to", PROBABILITY,
          .above_min = true, .below_max = true),
    PARAM(build_options, method, TEXT,
          "a name, or {type: NAME, ...}; by default ads for f0, else tree"),
    PARAM(build_options, seed, SEED, "of the hashes; sketches merge only if theirs are equal"),
    SOURCE_READING_PARAMS(SOURCE),
    {0},
};

const command sketch_build_command = {
    .descriptor = DESCRIPTOR(build, "sketch build",
                             "summarise a stream, for thresholds that are chosen later",
                             .epsilon = 0.1, .delta = 0.05, .seed = 1),
    .usage = "[FILE]... --query QUERY -o FILE.sketch [OPTION]...",
    .details = "Reads the files, or standard input, in one pass. The output may replace an earlier "
               "sketch, but no other file.",
    .example = "weir sketch build trace.pcap --query f0 --key src --value length --predicate "
               "at_least -o a.sketch",
    .short_options = "o=output",
    .max_operands = SIZE_MAX,
    .run = run_build,
};
