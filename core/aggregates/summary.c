#include "aggregates/summary.h"

#include "base/error.h"
#include "internal/lanes.h"
#include "internal/sampling.h"

#include <string.h>

static const weir_rate_range no_rates = {INFINITY, 0};

weir_status weir_rate_check(double rate, weir_error *error)
{
    if (rate > 0 && rate <= 1)
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                     "the rate is %.10g; it must be above 0 and at most 1", rate);
}

/* The query's options follow the cells. */
static size_t summary_bytes(const weir_query *query)
{
    return sizeof(weir_summary) + (WEIR_SUM_COUNT + query->shape.cells) * sizeof(double) +
           query->aggregate->descriptor.options_size;
}

static size_t kept_tuple_bytes(const weir_summary *self)
{
    return (self->query.shape.columns + 1) * sizeof(double);
}

static double *weights_of(const weir_summary *self, kept_tuples kept)
{
    return kept.values + kept.capacity * self->query.shape.columns;
}

weir_summary *weir_summary_new(const weir_query *query, const weir_allocator *allocator,
                               size_t panes)
{
    weir_heap heap = weir_heap_on(allocator);
    weir_summary *self = weir_heap_new(&heap, 1, summary_bytes(query));
    if (!self)
        return NULL;
    self->query = *query;
    self->query.heap = heap;
    self->query.options = memcpy(self->cells + weir_summary_width(self), query->options,
                                 query->aggregate->descriptor.options_size);
    self->panes = panes;
    self->rates = no_rates;
    return self;
}

weir_status weir_summary_create(const weir_query *query, weir_summary **summary, weir_error *error)
{
    WEIR_REQUIRE(summary);
    *summary = NULL;
    WEIR_REQUIRE(query);
    *summary = weir_summary_new(query, query->heap.allocator, 1);
    return *summary ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

void weir_summary_destroy(weir_summary *summary)
{
    if (!summary)
        return;
    weir_heap *heap = &summary->query.heap;
    weir_heap_free(heap, summary->kept.values, summary->kept.capacity, kept_tuple_bytes(summary));
    weir_heap_free(heap, summary, 1, summary_bytes(&summary->query));
}

void weir_summary_reset(weir_summary *summary)
{
    if (!summary)
        return;
    memset(summary->cells, 0, weir_summary_width(summary) * sizeof(double));
    memset(summary->run, 0, sizeof summary->run);
    summary->run_rate = 0;
    summary->rates = no_rates;
    summary->kept.count = 0;
}

uint64_t weir_summary_sampled(const weir_summary *summary)
{
    if (!summary)
        return 0;
    return (uint64_t)(summary->cells[WEIR_SUM_SAMPLED] + summary->run[WEIR_SUM_SAMPLED]);
}

WEIR_INLINE void scale_lanes(double *sums, size_t lanes, double rate)
{
    double odds = (1 - rate) / rate;
    WEIR_EACH_LANE(lane, lanes) {
        double *sum = sums + lane;
        double tuples = sum[WEIR_SUM_SAMPLED * lanes] / rate;
        double total = sum[WEIR_SUM_VALUES * lanes] / rate;
        double total_squares = sum[WEIR_SUM_SQUARES * lanes] / rate;
        sum[WEIR_SUM_TUPLES * lanes] = tuples;
        sum[WEIR_SUM_TOTAL * lanes] = total;
        sum[WEIR_SUM_TOTAL_SQUARES * lanes] = total_squares;
        sum[WEIR_SUM_VARIANCE * lanes] = total_squares * odds;
        sum[WEIR_SUM_COVARIANCE * lanes] = total * odds;
        sum[WEIR_SUM_TUPLES_VARIANCE * lanes] = tuples * odds;
    }
}
WEIR_KERNEL_CLONES(scale_lanes, (double *sums, size_t lanes, double rate), (sums, lanes, rate))

void weir_sums_scale(double *sums, size_t lanes, double rate, weir_kernel kernel)
{
    scale_lanes_on[kernel](sums, lanes, rate);
}

/* Adds the run of `self` to `sums`, and returns `rates` widened by its rate. */
static weir_rate_range add_run(const weir_summary *self, double *sums, weir_rate_range rates)
{
    if (self->run_rate == 0)
        return rates;
    double run[WEIR_SUM_COUNT];
    memcpy(run, self->run, sizeof self->run);
    scale_lanes(run, 1, self->run_rate);
    for (size_t sum = 0; sum < WEIR_SUM_COUNT; sum++)
        sums[sum] += run[sum];
    return weir_rate_range_join(rates, (weir_rate_range){self->run_rate, self->run_rate});
}

static weir_rate_range total_cells(const weir_summary *self, double idle_rate, double *cells,
                                   size_t width)
{
    memcpy(cells, self->cells, width * sizeof(double));
    weir_rate_range rates = add_run(self, cells, self->rates);
    return rates.most > 0 ? rates : (weir_rate_range){idle_rate, idle_rate};
}

weir_rate_range weir_summary_total(const weir_summary *summary, double idle_rate, double *cells)
{
    return total_cells(summary, idle_rate, cells, weir_summary_width(summary));
}

static void copy_tuples(const weir_summary *self, kept_tuples to, kept_tuples from, size_t first)
{
    size_t columns = self->query.shape.columns, count = from.count - first;
    if (count == 0)
        return;
    memmove(to.values + to.count * columns, from.values + first * columns,
            count * columns * sizeof(double));
    memmove(weights_of(self, to) + to.count, weights_of(self, from) + first,
            count * sizeof(double));
}

static bool reserve_tuples(weir_summary *self, size_t needed)
{
    kept_tuples old = self->kept;
    if (needed <= old.capacity)
        return true;
    size_t grown = old.capacity + old.capacity / 2;
    kept_tuples moved = {.capacity = needed > grown ? needed : grown};
    moved.values = weir_heap_take(&self->query.heap, moved.capacity, kept_tuple_bytes(self));
    if (!moved.values)
        return false;
    copy_tuples(self, moved, old, 0);
    moved.count = old.count;
    weir_heap_free(&self->query.heap, old.values, old.capacity, kept_tuple_bytes(self));
    self->kept = moved;
    return true;
}

bool weir_summary_slide_tuples(weir_summary *summary, size_t dropped, const weir_summary *other)
{
    if (!reserve_tuples(summary, summary->kept.count - dropped + other->kept.count))
        return false;
    kept_tuples *kept = &summary->kept;
    if (dropped > 0)
        copy_tuples(summary, (kept_tuples){kept->values, 0, kept->capacity}, *kept, dropped);
    kept->count -= dropped;
    copy_tuples(summary, *kept, other->kept, 0);
    kept->count += other->kept.count;
    return true;
}

static weir_status check_values(const double *values, size_t count, weir_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabs(values[i]) <= WEIR_VALUE_MAX))
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "a value is %.10g; it must be from %g to %g", values[i],
                             -WEIR_VALUE_MAX, WEIR_VALUE_MAX);
    return WEIR_OK;
}

static void extend_run(weir_summary *self, double rate, const double *values, size_t count)
{
    if (rate != self->run_rate) {
        self->rates = add_run(self, self->cells, self->rates);
        memset(self->run, 0, sizeof self->run);
        self->run_rate = rate;
    }
    size_t columns = self->query.shape.columns;
    double sum = self->run[WEIR_SUM_VALUES], squares = self->run[WEIR_SUM_SQUARES];
    if (columns == 0) {
        sum += (double)count;
        squares = sum;
    }
    for (size_t at = 0; at < count * columns; at += columns) {
        sum += values[at];
        squares += values[at] * values[at];
    }
    self->run[WEIR_SUM_SAMPLED] += (double)count;
    self->run[WEIR_SUM_VALUES] = sum;
    self->run[WEIR_SUM_SQUARES] = squares;
}

static void keep_tuples(weir_summary *self, double rate, const double *values, size_t count)
{
    size_t columns = self->query.shape.columns;
    kept_tuples *kept = &self->kept;
    memcpy(kept->values + kept->count * columns, values, count * columns * sizeof(double));
    double *weights = weights_of(self, *kept) + kept->count;
    for (size_t tuple = 0; tuple < count; tuple++)
        weights[tuple] = 1 / rate;
    kept->count += count;
}

weir_status weir_summary_add(weir_summary *summary, double rate, const double *values, size_t count,
                             weir_error *error)
{
    WEIR_REQUIRE(summary);
    if (count > 0 && summary->query.shape.columns > 0)
        WEIR_REQUIRE(values);
    const weir_query *query = &summary->query;
    bool keeps = query->aggregate->keeps_tuples && count > 0;
    weir_status status = weir_rate_check(rate, error);
    if (!status)
        status = check_values(values, count * query->shape.columns, error);
    if (!status && keeps && !reserve_tuples(summary, summary->kept.count + count))
        status = WEIR_FAIL_MEMORY(error);
    if (!status && query->aggregate->tally)
        status = query->aggregate->tally(query->options, rate, values, count,
                                         summary->cells + WEIR_SUM_COUNT, error);
    if (status)
        return status;
    extend_run(summary, rate, values, count);
    if (keeps)
        keep_tuples(summary, rate, values, count);
    return WEIR_OK;
}

weir_status weir_summary_merge(weir_summary *summary, const weir_summary *other, weir_error *error)
{
    WEIR_REQUIRE(summary);
    WEIR_REQUIRE(other);
    if (summary == other)
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH, "a summary cannot be merged into itself");
    if (!weir_query_equals(&summary->query, &other->query))
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH, "the summaries are of different queries");
    if (!weir_summary_slide_tuples(summary, 0, other))
        return WEIR_FAIL_MEMORY(error);
    for (size_t cell = 0; cell < weir_summary_width(summary); cell++)
        summary->cells[cell] += other->cells[cell];
    summary->rates =
        add_run(other, summary->cells, weir_rate_range_join(summary->rates, other->rates));
    if (other->panes > summary->panes)
        summary->panes = other->panes;
    return WEIR_OK;
}

weir_sample weir_summary_sample(const weir_summary *summary, double *sums)
{
    kept_tuples kept = summary->kept;
    return (weir_sample){.lanes = 1,
                         .sums = sums,
                         .rates = total_cells(summary, 1, sums, WEIR_SUM_COUNT),
                         .cells = summary->cells + WEIR_SUM_COUNT,
                         .count = kept.count,
                         .tuples = kept.values,
                         .weights = kept.values ? weights_of(summary, kept) : NULL};
}

weir_status weir_summary_observe(const weir_summary *summary, weir_heap *scratch,
                                 const weir_evidence *evidence, weir_error *error)
{
    double sums[WEIR_SUM_COUNT];
    weir_sample sample = weir_summary_sample(summary, sums);
    const weir_query *query = &summary->query;
    return query->aggregate->observe(query->options, &sample, scratch, evidence, error);
}
