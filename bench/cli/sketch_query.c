#include "cli/reading.h"
#include "internal/correlated.h"
#include "report/escape.h"
#include "store/sketch_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include <string.h>
#include <strings.h>

/* median, min, max, or p and a percentage. */
static bool parse_level(arena *memory, const char *term, double *level)
{
    static const char *const names[] = {"min", "median", "max"};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (strcasecmp(term, names[i]) == 0) {
            *level = (double)i / 2;
            return true;
        }
    /* Dividing by 100 would round twice: p99.9 must be the double nearest 0.999. */
    return (*term == 'p' || *term == 'P') &&
           parse_real(arena_printf(memory, "%se-2", term + 1), level) && *level >= 0 && *level <= 1;
}

static char *trim(char *term)
{
    term += strspn(term, " ");
    for (size_t length = strlen(term); length && term[length - 1] == ' ';)
        term[--length] = '\0';
    return term;
}

/* A product of numbers and quantiles. */
static bool resolve_threshold(arena *memory, const char *expression,
                              const weir_histogram *histogram, double *threshold, failure *why)
{
    *threshold = 1;
    for (char *rest = arena_printf(memory, "%s", expression); rest;) {
        const char *term = trim(strsep(&rest, "*"));
        weir_histogram_answer factor = WEIR_HISTOGRAM_ANSWER_INIT;
        weir_error error;
        double level;
        if (parse_level(memory, term, &level)) {
            if (!succeeded(weir_histogram_quantile(histogram, level, &factor, &error), &error, why))
                return false;
        } else if (!parse_real(term, &factor.estimate)) {
            return fail(why,
                        "'%.100s' is not a threshold; give a number, min, median, max, p0 to p100, "
                        "or a product such as '10*median'",
                        expression);
        }
        *threshold *= factor.estimate;
    }
    return isfinite(*threshold) || fail(why, "the threshold '%.100s' is not finite", expression);
}

typedef struct {
    const char *expression;
    double threshold;
    weir_correlated_answer answer;
} reply;

static bool find_reply(arena *memory, const sketch_file *file, const char *expression, reply *found,
                       failure *why)
{
    weir_error error;
    *found = (reply){expression, 0, WEIR_CORRELATED_ANSWER_INIT};
    return resolve_threshold(memory, expression, file->histogram, &found->threshold, why) &&
           succeeded(
               weir_correlated_query_real(file->sketch, found->threshold, &found->answer, &error),
               &error, why);
}

static void print_replies(const reply *replies, size_t count)
{
    puts("expression,threshold,estimate,low,high");
    for (const reply *next = replies; next < replies + count; next++) {
        escape_csv(next->expression, stdout);
        printf(",%s,%s,%s,%s\n", spell_number(next->threshold).text,
               spell_number(next->answer.estimate).text, spell_number(next->answer.low).text,
               spell_number(next->answer.high).text);
        if (next->answer.doubtful)
            say_warning("the answer for %s may be off by more than epsilon", next->expression);
    }
}

static void say_what_it_is(const char *path, const sketch_file *file)
{
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    weir_correlated_info info = WEIR_CORRELATED_INFO_INIT;
    weir_correlated_describe(file->sketch, &options, &info);
    bool is_fk = options.aggregate == WEIR_CORRELATED_FK;
    say_note("%s: %s%s %s a threshold, by %s with epsilon %g and delta %g%s; %" PRIu64
             " tuples; %s",
             path, is_fk ? "f" : weir_correlated_aggregate_names[options.aggregate],
             is_fk ? spell_number(options.k).text : "", weir_predicate_names[options.predicate],
             info.method, options.epsilon, options.delta,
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
        print_replies(replies, count);
    }
    sketch_file_free(&file);
    return outcome_of(done);
}

const command sketch_query_command = {
    .descriptor = {.name = "sketch query", .help = "answer a sketch's query for each threshold"},
    .usage = "FILE.sketch THRESHOLD...",
    .details = "A threshold is a number, a quantile of the values (min, median, max, p0 to p100), "
               "or a product of these. "
               "Prints CSV: the number that each stands for, the estimate, and its interval.",
    .example = "weir sketch query both.sketch 1000 p99 '10*median'",
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .run = run_query,
};
