#include "cli/reading.h"
#include "config/yaml.h"
#include "experiments/correlated/question.h"
#include "internal/correlated.h"
#include "internal/order.h"
#include "sources/params.h"
#include "store/sketch_file.h"
#include "util/exact.h"

#include <inttypes.h>

/* The number that spreadsheets give to the first day of 1970. */
#define SPREADSHEET_EPOCH 25569

enum {
    NAMES_BETWEEN_PRUNINGS = 100000
};

typedef struct {
    const char *output, *query, *method;
    weir_predicate predicate;
    weir_value_type value_type;
    double epsilon, delta;
    uint64_t seed;
    source_options source;
} build_options;

static const char *default_method(const weir_correlated_options *asked)
{
    if (asked->aggregate == WEIR_CORRELATED_F0)
        return asked->predicate == WEIR_BETWEEN ? "bins" : "ads";
    if (asked->aggregate == WEIR_CORRELATED_RARITY)
        return "ads";
    return asked->aggregate == WEIR_CORRELATED_HEAVY_HITTERS ? "sampler" : "tree";
}

static bool create_sketch(const invocation *call, question *query, sketch_file *file, failure *why)
{
    const build_options *options = call->options;
    const config_node *typed = config_parse_argument(call->memory, "--query", options->query, why);
    if (!typed || !question_read_query(query, call->memory, typed, why))
        return false;
    weir_correlated_options asked = WEIR_CORRELATED_OPTIONS_INIT;
    asked.aggregate = query->aggregate;
    asked.k = query->k;
    asked.share = query->share;
    asked.value_type = options->value_type;
    asked.predicate = options->predicate;
    asked.epsilon = options->epsilon;
    asked.delta = options->delta;
    asked.seed = options->seed;

    component method;
    weir_error error;
    if (!component_of_option(call, "--method",
                             options->method ? options->method : default_method(&asked),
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
    static const char *const roles[] = {"key", "value", "weight", "where", "flow"};
    text words = {0};
    for (size_t i = 0; i < LENGTH(roles); i++)
        if (config_find(config, roles[i]))
            text_printf(&words, "%s%s %s", words.length ? ", " : "", roles[i],
                        config_spell(memory, config_find(config, roles[i])));
    return words.bytes ? words.bytes : string_printf("value value");
}

/* Gathers tuples into calls of one size, so that no sketch depends on how a pipe cut its input. */
typedef struct {
    sketch_file *file;
    weir_value_type type;
    bool has_weights;
    size_t count, names_kept;
    uint64_t keys[BATCH_TUPLES], wholes[BATCH_TUPLES], codes[BATCH_TUPLES];
    double values[BATCH_TUPLES], weights[BATCH_TUPLES];
} gathering;

static bool flush(gathering *self, failure *why)
{
    sketch_file *file = self->file;
    const double *weights = self->has_weights ? self->weights : NULL;
    size_t count = self->count;
    weir_error error;
    weir_status status =
        self->type == WEIR_VALUE_REAL
            ? weir_correlated_update_real(file->sketch, self->keys, self->values, weights, count,
                                          &error)
        : self->type == WEIR_VALUE_INT
            ? weir_correlated_update_int(file->sketch, self->keys, (const int64_t *)self->wholes,
                                         weights, count, &error)
            : weir_correlated_update_uint(file->sketch, self->keys, self->wholes, weights, count,
                                          &error);
    if (!succeeded(status, &error, why) ||
        !succeeded(weir_histogram_update(file->histogram, self->values, count, &error), &error,
                   why))
        return false;
    rank_summary_add(&file->ranks, self->codes, count);
    if (file->names.keys.count > 2 * self->names_kept + NAMES_BETWEEN_PRUNINGS) {
        sketch_file_prune_names(file);
        self->names_kept = file->names.keys.count;
    }
    self->count = 0;
    return true;
}

static bool gather_value(gathering *self, double value, double remainder, failure *why)
{
    self->values[self->count] = value;
    if (self->type == WEIR_VALUE_REAL) {
        self->codes[self->count] = weir_order_real(value);
        if (remainder != 0)
            self->file->rounding = ROUNDING_SEEN;
        return true;
    }
    bool is_signed = self->type == WEIR_VALUE_INT;
    long double exact = (long double)value + remainder, least = is_signed ? INT64_MIN : 0;
    if (exact != floorl(exact) || exact < least || exact > least + UINT64_MAX)
        return fail(why, "the value %s is no %s whole number of 64 bits, as --value-type says",
                    spell_number(value).text, is_signed ? "signed" : "unsigned");
    self->codes[self->count] = (uint64_t)(exact - least);
    self->wholes[self->count] = self->codes[self->count] ^ (is_signed ? WEIR_SIGN_BIT : 0);
    return true;
}

static bool gather(gathering *self, file_reader *reader, const batch *tuples, failure *why)
{
    sketch_file *file = self->file;
    weir_error error;
    bool weights_fit =
        !weir_correlated_check_weights(file->sketch, tuples->weight, tuples->count, NULL);
    self->has_weights = tuples->weight;
    for (size_t i = 0; i < tuples->count; i++) {
        if (!gather_value(self, tuples->values[0][i], tuples->remainder ? tuples->remainder[i] : 0,
                          why) ||
            (!weights_fit && tuples->weight &&
             !succeeded(weir_correlated_check_weights(file->sketch, tuples->weight + i, 1, &error),
                        &error, why)))
            return file_reader_blame(reader, i, why);
        uint64_t key = self->keys[self->count] = tuples->key ? tuples->key[i] : 0;
        self->weights[self->count] = tuples->weight ? tuples->weight[i] : 1;
        if (tuples->group && !key_names_find(&file->names, key))
            key_names_add(&file->names, key, file_reader_group_name(reader, i));
        if (++self->count == BATCH_TUPLES && !flush(self, why))
            return false;
    }
    return true;
}

static value_clock clock_of(const source_options *reading, const source_facts *facts,
                            bool has_flows)
{
    static const int64_t units[] = {
        [TIME_UNIT_NS] = 1,     [TIME_UNIT_US] = 1000,        [TIME_UNIT_MS] = 1000000,
        [TIME_UNIT_S] = SECOND, [TIME_UNIT_M] = 60 * SECOND,  [TIME_UNIT_H] = 3600 * SECOND,
        [TIME_UNIT_D] = DAY,    [TIME_UNIT_SPREADSHEET] = DAY};
    /* A flow's value is a sum, and the unit is that of its rows' times. */
    time_unit stated = has_flows                ? TIME_UNIT_UNSTATED
                       : facts->value_has_dates ? TIME_UNIT_S
                                                : reading->time_unit;
    return (value_clock){units[stated], stated == TIME_UNIT_SPREADSHEET ? SPREADSHEET_EPOCH : 0,
                         facts->value_has_dates,
                         string_printf("%s", facts->zone ? zone_name(facts->zone) : "")};
}

static bool summarise(const invocation *call, const question *query, sketch_file *file,
                      failure *why)
{
    const build_options *options = call->options;
    const config_node *config = source_of_call(call, why);
    bool has_flows = config_find(config, "flow"),
         lists_keys = query->aggregate == WEIR_CORRELATED_HEAVY_HITTERS;
    source_request request = {.value = ROLE_REQUIRED,
                              .key = question_has_keys(query) ? ROLE_REQUIRED : ROLE_UNUSED,
                              .weight = ROLE_OPTIONAL,
                              .exact_value = true,
                              .may_be_empty = true,
                              .group_by =
                                  lists_keys && !has_flows ? config_find(config, "key") : NULL};
    file_reader *reader = config ? file_reader_open(config, NULL, &request, why) : NULL;
    if (!reader)
        return false;
    if (query->aggregate == WEIR_CORRELATED_SUM && !file_reader_facts(reader)->has_weight)
        say_warning("sum adds up --weight, which is not given, so every tuple counts 1");
    if (lists_keys && has_flows)
        say_warning("flows keep no names, so heavy hitters that are not whole numbers will be "
                    "listed by their hashes");
    file->columns = spell_columns(call->memory, config);

    gathering *gathered = memory_new(1, sizeof *gathered);
    gathered->file = file;
    gathered->type = options->value_type;
    batch tuples;
    bool good;
    do
        good = file_reader_next(reader, &tuples, why) &&
               (tuples.count ? gather(gathered, reader, &tuples, why) : flush(gathered, why));
    while (good && tuples.count);
    free(gathered);
    file->clock = clock_of(&options->source, file_reader_facts(reader), has_flows);
    if (good)
        say_rows_read(reader);
    if (good && has_flows)
        say_note("%" PRIu64 " flows", file->ranks.total);
    if (good && file->rounding == ROUNDING_SEEN)
        say_warning("some values are whole numbers above 2^53, and were rounded; --value-type int "
                    "keeps them exact");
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
    PARAM(build_options, query, TEXT,
          "count, sum, f0, f2, {type: fk, k: 3}, rarity, or {type: heavy_hitters, share: 0.01}",
          REQUIRED),
    SOURCE_NODE(SOURCE, key, "the column of keys, or several with commas between them"),
    SOURCE_NODE(
        SOURCE, value,
        "the column of numbers or dates that thresholds apply to; by default the one called value"),
    PARAM(build_options, value_type, CHOICE,
          "real values are doubles; int and uint keep whole numbers of 64 bits exact",
          .choices = weir_value_type_names),
    SOURCE_NODE(SOURCE, weight, "the column of weights; without it every tuple weighs 1"),
    PARAM(build_options, predicate, CHOICE,
          "the side of a threshold that a query selects, or between for ranges",
          .choices = weir_predicate_names),
    PARAM(build_options, epsilon, REAL, "the relative error to stay within; additive for a share",
          PROBABILITY, .above_min = true, .below_max = true),
    PARAM(build_options, delta, REAL, "the probability of failing to", PROBABILITY,
          .above_min = true, .below_max = true),
    PARAM(build_options, method, TEXT,
          "a name, or {type: NAME, ...}; by default ads for f0 and rarity, bins for ranges of f0, "
          "sampler for heavy hitters, else tree"),
    PARAM(build_options, seed, SEED, "of the hashes; sketches merge only if theirs are equal"),
    SOURCE_FLOW_PARAMS(SOURCE),
    SOURCE_NODE(SOURCE, time,
                "the column of times, for the timeout of flows; by default the one called time"),
    SOURCE_READING_PARAMS(SOURCE),
    {0},
};

const command sketch_build_command = {
    .descriptor = DESCRIPTOR(build, "sketch build",
                             "summarise a stream, for thresholds that are chosen later",
                             .epsilon = 0.1, .delta = 0.05, .seed = 1, .source = SOURCE_DEFAULTS),
    .usage = "[FILE]... --query QUERY -o FILE.sketch [OPTION]...",
    .details = "Reads the files, or standard input, in one pass. The output may replace an earlier "
               "sketch, but no other file.",
    .example = "weir sketch build trace.pcap --query f0 --key src --value length --predicate "
               "at_least -o a.sketch",
    .short_options = "o=output",
    .max_operands = SIZE_MAX,
    .run = run_build,
};
