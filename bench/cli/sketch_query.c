#include "cli/reading.h"
#include "cli/sketch_threshold.h"
#include "internal/correlated.h"
#include "util/csv.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *expression;
    bool is_range;
    long double low, high; /* the ends of the selection; an open one is infinite */
    weir_correlated_answer answer;
    weir_heavy_hitter *hitters;
    size_t hitter_count;
} reply;

static bool resolve_end(const sketch_file *file, const char *expression, bool is_upper_end,
                        long double *end, failure *why)
{
    return !expression[strspn(expression, " ")] ||
           sketch_threshold_resolve(file, expression, is_upper_end, end, why);
}

static bool resolve(arena *memory, const sketch_file *file, reply *self, failure *why)
{
    weir_predicate predicate = sketch_file_options(file).predicate;
    const char *typed = self->expression, *dots = strstr(typed, "..");
    self->is_range = dots;
    if (dots)
        return resolve_end(file, arena_printf(memory, "%.*s", (int)(dots - typed), typed), false,
                           &self->low, why) &&
               resolve_end(file, dots + 2, true, &self->high, why);
    if (predicate == WEIR_BETWEEN)
        return fail(why,
                    "the sketch's predicate is between, so write '%.100s' as a range, LOW..HIGH",
                    typed);
    return sketch_threshold_resolve(file, typed, predicate == WEIR_AT_MOST,
                                    predicate == WEIR_AT_MOST ? &self->high : &self->low, why);
}

/* The three forms of a call of the library, for the sketch's type of values. */
#define CALL_FOR_TYPE(type, call)                                                                  \
    ((type) == WEIR_VALUE_REAL  ? call(real, double)                                               \
     : (type) == WEIR_VALUE_INT ? call(int, int64_t)                                               \
                                : call(uint, uint64_t))
#define BETWEEN(suffix, type)                                                                      \
    weir_correlated_between_##suffix(file->sketch, (type)low, (type)high, &self->answer, error)
#define QUERY(suffix, type)                                                                        \
    weir_correlated_query_##suffix(file->sketch, (type)threshold, &self->answer, error)
#define HITTERS(suffix, type)                                                                      \
    weir_correlated_hitters_##suffix(file->sketch, (type)threshold, self->hitters,                 \
                                     self->hitter_count, &self->hitter_count, error)

static weir_status ask(arena *memory, const sketch_file *file, reply *self, weir_error *error)
{
    weir_correlated_options options = sketch_file_options(file);
    weir_value_type type = options.value_type;
    long double low = self->low, high = self->high;
    if (type != WEIR_VALUE_REAL) {
        long double least = type == WEIR_VALUE_INT ? INT64_MIN : 0;
        low = fmaxl(low, least);
        high = fminl(high, least + UINT64_MAX);
        /* It holds no whole number of that type. */
        if (low == high + 1 || low > least + UINT64_MAX || high < least)
            return WEIR_OK;
    }
    if (self->is_range)
        return CALL_FOR_TYPE(type, BETWEEN);
    long double threshold = options.predicate == WEIR_AT_MOST ? high : low;
    if (options.aggregate != WEIR_CORRELATED_HEAVY_HITTERS)
        return CALL_FOR_TYPE(type, QUERY);
    weir_status status = CALL_FOR_TYPE(type, HITTERS);
    if (status)
        return status;
    self->hitters = arena_new(memory, self->hitter_count, sizeof *self->hitters);
    return CALL_FOR_TYPE(type, HITTERS);
}

static bool find_reply(arena *memory, const sketch_file *file, const char *expression, reply *found,
                       failure *why)
{
    weir_error error;
    *found = (reply){.expression = expression,
                     .low = -INFINITY,
                     .high = INFINITY,
                     .answer = WEIR_CORRELATED_ANSWER_INIT};
    return resolve(memory, file, found, why) &&
           succeeded(ask(memory, file, found, &error), &error, why);
}

static const char *spell_end(arena *memory, const sketch_file *file, long double end)
{
    if (isinf(end))
        return "";
    if (sketch_file_options(file).value_type != WEIR_VALUE_REAL)
        return arena_printf(memory, "%.0Lf", end + 0); /* with no sign on a zero */
    return arena_printf(memory, "%s", spell_number((double)end).text);
}

static void print_row(arena *memory, const sketch_file *file, const reply *self, double estimate,
                      double low, double high)
{
    const char *from = spell_end(memory, file, self->low),
               *to = spell_end(memory, file, self->high);
    escape_csv(self->expression, stdout);
    putchar(',');
    if (self->is_range)
        escape_csv(arena_printf(memory, "%s..%s", from, to), stdout);
    else
        printf("%s%s", from, to);
    printf(",%s,%s,%s", spell_number(estimate).text, spell_number(low).text,
           spell_number(high).text);
}

static void print_hitters(arena *memory, const sketch_file *file, const reply *self)
{
    for (const weir_heavy_hitter *next = self->hitters; next < self->hitters + self->hitter_count;
         next++) {
        const char *name = key_names_find(&file->names, next->key);
        print_row(memory, file, self, next->share, next->low, next->high);
        putchar(',');
        escape_csv(name ? name : arena_printf(memory, "%" PRIu64, next->key), stdout);
        putchar('\n');
    }
}

static void print_replies(arena *memory, const sketch_file *file, const reply *replies,
                          size_t count)
{
    bool lists_keys = sketch_file_options(file).aggregate == WEIR_CORRELATED_HEAVY_HITTERS;
    printf("expression,threshold,estimate,low,high%s\n", lists_keys ? ",key" : "");
    for (const reply *next = replies; next < replies + count; next++) {
        if (lists_keys) {
            if (next->hitter_count)
                print_hitters(memory, file, next);
            continue;
        }
        print_row(memory, file, next, next->answer.estimate, next->answer.low, next->answer.high);
        putchar('\n');
        if (next->answer.doubtful)
            say_warning("the answer for %s may be off by more than epsilon", next->expression);
    }
}

static void say_what_it_is(const char *path, const sketch_file *file)
{
    weir_correlated_options options = sketch_file_options(file);
    weir_correlated_info info = WEIR_CORRELATED_INFO_INIT;
    weir_correlated_describe(file->sketch, NULL, &info);
    bool is_fk = options.aggregate == WEIR_CORRELATED_FK;
    say_note("%s: %s%s %s %s, by %s with epsilon %g and delta %g%s; %" PRIu64 " tuples; %s", path,
             is_fk ? "f" : weir_correlated_aggregate_names[options.aggregate],
             is_fk ? spell_number(options.k).text : "", weir_predicate_names[options.predicate],
             options.predicate == WEIR_BETWEEN ? "two thresholds" : "a threshold", info.method,
             options.epsilon, options.delta,
             info.promise == WEIR_PROMISE_NONE ? ", which it does not promise" : "", info.tuples,
             file->columns);
}

static outcome run_query(const invocation *call, failure *why)
{
    sketch_file file = {0};
    size_t count = call->operand_count - 1;
    reply *replies = arena_new(call->memory, count, sizeof *replies);
    bool done = sketch_file_load(call->operands[0], &file, why);
    for (size_t i = 0; done && i < count; i++)
        done = find_reply(call->memory, &file, call->operands[i + 1], &replies[i], why);
    if (done) {
        say_what_it_is(call->operands[0], &file);
        print_replies(call->memory, &file, replies, count);
    }
    sketch_file_free(&file);
    return outcome_of(done);
}

const command sketch_query_command = {
    .descriptor = {.name = "sketch query", .help = "answer a sketch's query for each threshold"},
    .usage = "FILE.sketch THRESHOLD...",
    .details = "A threshold is a number, a quantile of the values (min, median, max, p0 to p100), "
               "a date, a duration, or products and sums of these. LOW..HIGH is a range. "
               "Prints CSV: the number that each stands for, the estimate, and its interval; for "
               "heavy hitters, a row for each key.",
    .example = "weir sketch query both.sketch 1000 p99 '10*median' 'max - 1h'",
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .run = run_query,
};
