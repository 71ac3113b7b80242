/* Adds what a shedder has decided to a summary. Everything is checked before anything changes. */
#include "aggregates/summary.h"
#include "aggregates/totals.h"
#include "base/error.h"
#include "internal/lanes.h"

#include <math.h>

/* A row of more would make counts inexact. */
#define MOST_UNITS 0x1p53

weir_status weir_rate_check(double rate, weir_error *error)
{
    if (rate > 0 && rate <= 1)
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                     "the rate is %.10g; it must be above 0 and at most 1", rate);
}

static weir_status check_range(const char *what, double value, double least, double most,
                               weir_error *error)
{
    if (value >= least && value <= most)
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s is %.10g; it must be from %g to %g", what,
                     value, least, most);
}

/* By their bits, which order sizes as numbers do, and put NaN above them all. */
WEIR_INLINE void find_largest(const double *values, size_t count, double *largest)
{
    int64_t most = 0;
#pragma omp simd reduction(max : most)
    for (size_t i = 0; i < count; i++) {
        int64_t bits = ((union {
                           double real;
                           int64_t bits;
                       }){values[i]})
                           .bits &
                       INT64_MAX;
        most = bits > most ? bits : most;
    }
    memcpy(largest, &most, sizeof most);
}
WEIR_KERNEL_CLONES(find_largest, (const double *values, size_t count, double *largest),
                   (values, count, largest))

/* Checks the values of the tuples that pass, and finds the size of the largest. */
static weir_status check_values(const weir_kept *kept, size_t columns, double *largest,
                                weir_error *error)
{
    if (!kept->passes && kept->columns == columns) {
        find_largest_on[weir_kernel_best()](kept->tuples, kept->count * columns, largest);
        if (*largest <= WEIR_VALUE_MAX)
            return WEIR_OK;
    }
    double most = 0;
    for (size_t row = 0; row < kept->count; row++)
        for (size_t i = 0; i < columns && weir_kept_passes(kept, row); i++) {
            double value = kept->tuples[row * kept->columns + i];
            if (fabs(value) <= most)
                continue;
            most = fabs(value);
            if (!(most <= WEIR_VALUE_MAX))
                return check_range("a value", value, -WEIR_VALUE_MAX, WEIR_VALUE_MAX, error);
        }
    *largest = most;
    return WEIR_OK;
}

static weir_status check_each_tuple(const weir_kept *kept, weir_error *error)
{
    weir_status status = WEIR_OK;
    for (size_t i = 0; kept->chances && i < kept->count && !status; i++)
        if (!(kept->chances[i] > 0 && kept->chances[i] <= 1))
            status =
                WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                          "a chance is %.10g; it must be above 0 and at most 1", kept->chances[i]);
    /* A size may be a value plus the mean of the values. */
    for (size_t i = 0; kept->sizes && i < kept->count && !status; i++)
        status = check_range("a size", kept->sizes[i], 0, 2 * WEIR_VALUE_MAX, error);
    for (size_t i = 0; kept->units && i < kept->count && !status; i++)
        status = check_range("a row's number of units", kept->units[i], 1, MOST_UNITS, error);
    return status;
}

static weir_status check_totals(const weir_kept *kept, weir_error *error)
{
    weir_status status = check_range("count_variance", kept->count_variance, 0, MOST_UNITS, error);
    if (!status && kept->paced > 1)
        status = WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "paced must be 0 or 1");
    if (status || isnan(kept->dropped))
        return status;
    double most = MOST_UNITS * WEIR_VALUE_MAX;
    status = check_range("dropped", kept->dropped, 0, MOST_UNITS, error);
    if (!status)
        status = check_range("dropped_sizes", kept->dropped_sizes, 0, most, error);
    return status ? status
                  : check_range("dropped_squares", kept->dropped_squares, 0, most * most, error);
}

static weir_status check_shape(const weir_query *query, const weir_kept *kept, weir_error *error)
{
    size_t columns = query->shape.columns;
    if (kept->count > 0 && kept->columns < columns)
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH,
                         "the tuples have %zu columns; the query reads %zu", kept->columns,
                         columns);
    if (kept->count > 0 && columns > 0)
        WEIR_REQUIRE(kept->tuples);
    if (kept->units && (query->keeps_tuples || query->aggregate->tally))
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH,
                         "rows that add up several tuples serve only sum, count and avg, and no "
                         "method that needs the samples");
    return WEIR_OK;
}

static bool has_sizes(const weir_kept *kept)
{
    return kept->sizes ||
           (kept->count == 0 && kept->dropped > 0 && kept->dropped_sizes != kept->dropped);
}

/* Lowers the magnification if these values, or the sizes that go with them, need it. */
static void make_room(weir_summary *self, const weir_kept *kept, double largest)
{
    if (has_sizes(kept) && self->query.shape.columns > 0 && !self->query.aggregate->tally) {
        largest = fmax(largest, kept->dropped_sizes / fmax(kept->dropped, 1));
        for (size_t i = 0; i < kept->count; i++)
            largest = weir_larger(kept->sizes[i], largest);
    }
    if (largest > self->basis.largest &&
        weir_magnification_for(largest) != weir_magnification_for(self->basis.largest))
        weir_summary_begin_run(self, self->run.rate);
    weir_sums_make_room(self->cells, &self->basis, largest);
}

static void set_rate(weir_summary *self, double rate)
{
    if (rate != self->run.rate)
        weir_summary_begin_run(self, rate);
}

/* The first value of a summary is its origin. */
static void offer_origin(weir_summary *self, double value)
{
    if (self->run.sampled == 0 && self->cells[WEIR_SUM_SAMPLED] == 0)
        self->basis.origin = value;
}

/* Tuples that have nothing but their values. */
static void add_plain(weir_summary *self, const weir_kept *kept, double magnification)
{
    weir_run run = self->run;
    if (self->query.shape.columns == 0) {
        run.squares = run.values += (double)kept->count;
    } else if (kept->count > 0) {
        offer_origin(self, kept->tuples[0] * magnification);
        double origin = self->basis.origin;
        for (size_t i = 0; i < kept->count; i++) {
            double value = kept->tuples[i * kept->columns] * magnification;
            run.values += value;
            run.squares += value * value;
            run.shifted_squares += (value - origin) * (value - origin);
        }
    }
    run.sampled += (double)kept->count;
    self->run = run;
    self->basis.arrived += (double)kept->count;
}

/* `units` equal tuples. */
typedef struct {
    double units, value, size, chance;
    bool passes;
} row;

static void add_sizes(double *sums, row next)
{
    double weight = next.size * (1 - next.chance) / next.chance, weights = next.units * weight;
    sums[WEIR_SUM_SIZES] += next.units * next.size;
    sums[WEIR_SUM_WEIGHTS] += weights;
    sums[WEIR_SUM_WEIGHT_SQUARES] += weights * weight;
    sums[WEIR_SUM_WEIGHTED_SIZES] += weights * next.size;
    if (!next.passes)
        return;
    sums[WEIR_SUM_PASSING_WEIGHTS] += weights;
    sums[WEIR_SUM_PASSING_WEIGHT_SQUARES] += weights * weight;
    sums[WEIR_SUM_SIZE_VARIANCE] += weights * next.size / next.chance;
    sums[WEIR_SUM_SIZE_COVARIANCE] += weights * next.value / next.chance;
}

static void add_row(weir_summary *self, const weir_kept *kept, size_t index, double magnification)
{
    row next = {.units = kept->units ? kept->units[index] : 1,
                .chance = weir_kept_chance(kept, index),
                .passes = weir_kept_passes(kept, index)};
    set_rate(self, next.chance);
    self->basis.arrived += next.units;
    weir_run *run = &self->run;
    if (next.passes) {
        bool has_value = self->query.shape.columns > 0;
        double total = has_value ? kept->tuples[index * kept->columns] * magnification : next.units;
        next.value = total / next.units;
        offer_origin(self, has_value ? next.value : 0);
        double offset = next.value - self->basis.origin;
        run->sampled += next.units;
        run->values += total;
        run->squares += total * next.value;
        run->shifted_squares += next.units * offset * offset;
    } else {
        run->failed += next.units;
    }
    if (kept->sizes) {
        next.size = kept->sizes[index] * magnification / next.units;
        add_sizes(self->cells, next);
    }
}

static void keep_tuples(weir_summary *self, const weir_kept *kept)
{
    size_t columns = self->query.shape.columns, count = self->kept.count;
    double *values = self->kept.values, *weights = weir_summary_weights(self, self->kept),
           weight = 1 / kept->rate;
    for (size_t i = 0; i < kept->count; i++) {
        if (!weir_kept_passes(kept, i))
            continue;
        for (size_t column = 0; column < columns; column++)
            values[count * columns + column] = kept->tuples[i * kept->columns + column];
        weights[count++] = kept->chances ? 1 / kept->chances[i] : weight;
    }
    self->kept.count = count;
}

static void add_totals(weir_summary *self, const weir_kept *kept, double magnification)
{
    weir_basis *basis = &self->basis;
    basis->arrived += kept->dropped;
    if (kept->dropped > 0) {
        self->cells[WEIR_SUM_DROPPED_SIZES] += kept->dropped_sizes * magnification;
        self->cells[WEIR_SUM_DROPPED_SQUARES] +=
            kept->dropped_squares * magnification * magnification;
    }
    basis->filtered |= kept->passes != NULL;
    basis->sized |= has_sizes(kept);
    basis->unsized |= kept->count > 0 && !kept->sizes;
    basis->paced |= kept->paced != 0;
    basis->independent |= !kept->paced && kept->count > 0 && (kept->chances || kept->rate < 1);
    basis->count_variance = weir_larger(basis->count_variance, kept->count_variance);
    basis->stratified = false;
}

/* `at_rate`: some tuple, kept or not, may have had the chance kept->rate. */
static weir_status add(weir_summary *self, const weir_kept *kept, bool at_rate, weir_error *error)
{
    const weir_query *query = &self->query;
    bool keeps = query->keeps_tuples && kept->count > 0;
    double largest = 0;
    weir_status status = weir_rate_check(kept->rate, error);
    if (!status)
        status = check_values(kept, query->shape.columns, &largest, error);
    if (!status && keeps && !weir_summary_reserve(self, self->kept.count + kept->count))
        status = WEIR_FAIL_MEMORY(error);
    if (!status && query->aggregate->tally)
        status = query->aggregate->tally(query->options, kept, self->cells + WEIR_SUM_COUNT, error);
    if (status)
        return status;

    make_room(self, kept, largest);
    double magnification = weir_magnification_for(self->basis.largest);
    if (at_rate)
        set_rate(self, kept->rate);
    if (!kept->chances && !kept->sizes && !kept->units && !kept->passes)
        add_plain(self, kept, magnification);
    else
        for (size_t i = 0; i < kept->count; i++)
            add_row(self, kept, i, magnification);
    add_totals(self, kept, magnification);
    if (keeps)
        keep_tuples(self, kept);
    return WEIR_OK;
}

weir_status weir_summary_add(weir_summary *summary, double rate, const double *values, size_t count,
                             weir_error *error)
{
    WEIR_REQUIRE(summary);
    size_t columns = summary->query.shape.columns;
    if (count > 0 && columns > 0)
        WEIR_REQUIRE(values);
    weir_kept kept = {.count = count,
                      .columns = columns,
                      .tuples = values,
                      .rate = rate,
                      .dropped = rate == 1 ? 0 : NAN};
    return add(summary, &kept, true, error);
}

weir_status weir_summary_add_kept(weir_summary *summary, const weir_kept *kept, weir_error *error)
{
    WEIR_REQUIRE(summary);
    weir_status status =
        weir_struct_check(kept, WEIR_SIZE_THROUGH(weir_kept, units), "kept", error);
    if (!status)
        status = weir_tail_check(kept, sizeof *kept, "kept", error);
    if (status)
        return status;
    weir_kept completed = *kept;
    if (!kept->sizes && isnan(kept->dropped_sizes) && isnan(kept->dropped_squares))
        completed.dropped_sizes = completed.dropped_squares = kept->dropped;
    kept = &completed;
    status = check_shape(&summary->query, kept, error);
    if (!status)
        status = check_totals(kept, error);
    if (!status)
        status = check_each_tuple(kept, error);
    if (status)
        return status;
    return add(summary, kept, kept->dropped != 0 || (kept->count > 0 && !kept->chances), error);
}
