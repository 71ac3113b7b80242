#include "cli/sketch_threshold.h"

#include "internal/order.h"
#include "util/dates.h"
#include "util/exact.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* In seconds. No duration is so long, and every date since September 2001 is later. */
#define LEAST_DATE 1e9
/* In seconds, the year 5138. A later time must be in a smaller unit. */
#define LATEST_DATE 1e11
#define RANK_TOLERANCE 0.01

enum {
    MAX_EXPRESSION_BYTES = 200
};

/* What an expression is made of, as bits. */
enum {
    NUMBER = 1,
    QUANTILE = 2,
    DATE = 4,
    DURATION = 8
};

typedef struct {
    long double value;
    unsigned parts;
    bool is_blurred; /* it holds a quantile whose rank is not sure */
} amount;

typedef struct {
    const sketch_file *file;
    weir_value_type type;
    const time_zone *zone;
} resolver;

/* median, min, max, or p and a percentage. */
static bool parse_level(const char *word, double *level)
{
    static const char *const names[] = {"min", "median", "max"};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (strcasecmp(word, names[i]) == 0) {
            *level = (double)i / 2;
            return true;
        }
    if (*word != 'p' && *word != 'P')
        return false;
    /* Dividing by 100 would round twice: p99.9 must be the double nearest 0.999. */
    char *share = string_printf("%se-2", word + 1);
    bool is_level = parse_real(share, level) && *level >= 0 && *level <= 1;
    free(share);
    return is_level;
}

/* All NaN if the sketch is empty. */
static weir_histogram_answer histogram_quantile(const resolver *self, double level)
{
    weir_histogram_answer found = WEIR_HISTOGRAM_ANSWER_INIT;
    if (weir_histogram_quantile(self->file->histogram, fmin(fmax(level, 0), 1), &found, NULL))
        found.estimate = found.low = found.high = NAN;
    return found;
}

/* The histogram's answer is right in value. It stands if it is right in rank too, and otherwise
 * gives way to a value of the right rank from the same bucket. */
static amount quantile_of(const resolver *self, double level)
{
    const rank_summary *ranks = &self->file->ranks;
    weir_histogram_answer by_value = histogram_quantile(self, level);
    amount found = {by_value.estimate, QUANTILE, false};
    if (!ranks->total) {
        found.is_blurred =
            by_value.low < by_value.high &&
            (histogram_quantile(self, level - RANK_TOLERANCE).high > by_value.estimate ||
             histogram_quantile(self, level + RANK_TOLERANCE).low < by_value.estimate);
        return found;
    }
    /* As weir_histogram_quantile counts. */
    uint64_t rank =
        (uint64_t)fminl(floor((double)ranks->total * level * (1 + 0x1p-51)) + 1, ranks->total);
    uint64_t code = rank_summary_code(ranks, rank);
    if (self->type != WEIR_VALUE_REAL)
        found.value = (long double)code + (self->type == WEIR_VALUE_INT ? INT64_MIN : 0);
    else if (!rank_summary_vouches(ranks, weir_order_real(by_value.estimate), rank))
        found.value = fmin(fmax(weir_real_of_order(code), by_value.low), by_value.high);
    return found;
}

static long double unit_of(const resolver *self)
{
    return self->file->clock.unit ? self->file->clock.unit : SECOND;
}

static bool parse_factor(const resolver *self, const char *word, amount *found)
{
    double number, remainder;
    int64_t nanoseconds;
    failure no_date;
    *found = (amount){0};
    if (parse_level(word, &number))
        *found = quantile_of(self, number);
    else if (parse_exact(word, &number, &remainder))
        *found = (amount){(long double)number + remainder, NUMBER, false};
    else if (parse_duration(word, &nanoseconds))
        *found = (amount){nanoseconds / unit_of(self), DURATION, false};
    else if (date_parse(word, self->zone, &nanoseconds, &no_date))
        /* A date that is also a cell's must become the same double. */
        *found = (amount){unit_of(self) == SECOND
                              ? time_in_seconds(nanoseconds)
                              : nanoseconds / unit_of(self) + self->file->clock.epoch,
                          DATE, false};
    return found->parts;
}

/* Real values are reckoned in doubles, and whole ones with room for all their digits. */
static amount combine(const resolver *self, amount left, char operation, amount right)
{
    bool is_real = self->type == WEIR_VALUE_REAL;
    long double other = operation == '-' ? -right.value : right.value;
    if (operation == '*')
        left.value = is_real ? (double)left.value * (double)other : left.value * other;
    else
        left.value = is_real ? (double)left.value + (double)other : left.value + other;
    return (amount){left.value, left.parts | right.parts, left.is_blurred || right.is_blurred};
}

static char *trim(char *word)
{
    word += strspn(word, " ");
    for (size_t length = strlen(word); length && word[length - 1] == ' ';)
        word[--length] = '\0';
    return word;
}

static bool parse_product(const resolver *self, const char *start, const char *end, amount *product)
{
    char copy[MAX_EXPRESSION_BYTES + 1] = "", *rest = memcpy(copy, start, (size_t)(end - start));
    if (!parse_factor(self, trim(strsep(&rest, "*")), product))
        return false;
    for (amount factor; rest; *product = combine(self, *product, '*', factor))
        if (!parse_factor(self, trim(strsep(&rest, "*")), &factor))
            return false;
    return true;
}

/* Dates and exponents hold signs too, so a term is the longest text that reads as a product.
 * Returns its end, or NULL. */
static const char *parse_term(const resolver *self, const char *start, amount *term)
{
    for (const char *end = start + strlen(start); end > start; end--)
        if (strchr("+-", *end) && parse_product(self, start, end, term))
            return end;
    return NULL;
}

static bool parse_sum(const resolver *self, const char *expression, amount *sum)
{
    const char *end = parse_term(self, expression, sum);
    while (end && *end) {
        amount term;
        const char *sign = end;
        end = parse_term(self, sign + 1, &term);
        /* 01-02-2020 is a date that cannot be read, and no subtraction. */
        if (!end ||
            (term.parts == NUMBER && !(sum->parts & QUANTILE) && isdigit((unsigned char)sign[-1])))
            return false;
        *sum = combine(self, *sum, *sign, term);
    }
    return end;
}

/* A duration alone, when the values are dates, is that long before the last of them. */
static bool place_in_time(const resolver *self, const char *expression, amount *found, failure *why)
{
    const value_clock *clock = &self->file->clock;
    amount last = quantile_of(self, 1);
    if (!clock->unit && last.value > LATEST_DATE)
        return fail(why,
                    "'%s' needs the values to be seconds, and they reach %.3Lg; build the sketch "
                    "with --time-unit",
                    expression, last.value);
    bool are_dates =
        clock->has_dates ||
        (quantile_of(self, 0).value - clock->epoch) * unit_of(self) >= LEAST_DATE * SECOND;
    if (are_dates && !(found->parts & (QUANTILE | DATE)))
        *found = combine(self, last, '-', *found);
    return true;
}

/* Whether values that became this very double may lie on either side of the threshold. */
static bool is_lost_in_rounding(const resolver *self, const char *expression, amount found)
{
    double nearest = (double)found.value;
    value_rounding rounding = self->file->rounding;
    bool is_spelled_whole = !strpbrk(expression, ".eE");
    return found.parts == NUMBER && may_be_rounded(nearest) &&
           quantile_of(self, 0).value <= nearest && nearest <= quantile_of(self, 1).value &&
           (rounding == ROUNDING_SEEN || (rounding == ROUNDING_UNKNOWN && is_spelled_whole));
}

static long double fit_type(const resolver *self, long double value, bool is_upper_end)
{
    if (self->type != WEIR_VALUE_REAL)
        return is_upper_end ? floorl(value) : ceill(value);
    double nearest = (double)value;
    bool overshoots = is_upper_end ? nearest > value : nearest < value;
    return may_be_rounded(nearest) && overshoots
               ? nextafter(nearest, is_upper_end ? -INFINITY : INFINITY)
               : nearest;
}

bool sketch_threshold_resolve(const sketch_file *file, const char *expression, bool is_upper_end,
                              long double *value, failure *why)
{
    resolver self = {file, sketch_file_options(file).value_type, NULL};
    if (*file->clock.zone && !(self.zone = zone_find(file->clock.zone, why)))
        return false;
    amount found;
    if (strlen(expression) > MAX_EXPRESSION_BYTES || !parse_sum(&self, expression, &found))
        return fail(
            why,
            "'%.100s' is not a threshold; give a number, min, median, max, p0 to p100, a date such "
            "as 2020-03-04T15:30, or a product or sum such as '10*median' or 'max - 1h'",
            expression);
    if (found.parts & (DATE | DURATION) && !place_in_time(&self, expression, &found, why))
        return false;
    if (found.parts & QUANTILE && !weir_histogram_count(file->histogram))
        return fail(why, "the sketch is empty, so '%s' has no value", expression);
    if (!isfinite((double)found.value))
        return fail(why, "the threshold '%s' is not finite", expression);
    if (self.type == WEIR_VALUE_REAL && is_lost_in_rounding(&self, expression, found))
        return fail(why,
                    "whole numbers above 2^53 were rounded, so the sketch cannot tell which are on "
                    "each side of %s; build it with --value-type int",
                    expression);
    if (found.is_blurred)
        say_warning("in '%s', a quantile may be far off in rank, since the sketch comes from "
                    "release 1.0; build it again",
                    expression);
    *value = fit_type(&self, found.value, is_upper_end);
    return true;
}
