/* A summary's memory, merging, and the way from its sums to evidence. adding.c fills it. */
#include "aggregates/summary.h"

#include "aggregates/totals.h"
#include "base/error.h"

#include <math.h>
#include <string.h>

static const weir_rate_range no_rates = {INFINITY, 0};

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
    weir_summary_reset(self);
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
    summary->run = (weir_run){0};
    summary->basis = (weir_basis){.complete = true};
    summary->rates = no_rates;
    summary->kept.count = 0;
}

uint64_t weir_summary_sampled(const weir_summary *summary)
{
    if (!summary)
        return 0;
    return (uint64_t)(summary->cells[WEIR_SUM_SAMPLED] + summary->run.sampled);
}

/* Adds the run of `self` to `sums`, and returns the rates of both. */
static weir_rate_range add_run(const weir_summary *self, double *sums)
{
    const weir_run *run = &self->run;
    if (run->rate == 0)
        return self->rates;
    double own[WEIR_SUM_SHIFTED_VARIANCE + 1] = {[WEIR_SUM_SAMPLED] = run->sampled,
                                                 [WEIR_SUM_VALUES] = run->values,
                                                 [WEIR_SUM_SQUARES] = run->squares,
                                                 [WEIR_SUM_SHIFTED_SQUARES] = run->shifted_squares};
    weir_sums_complete(own, 1, (weir_pane){run->rate, NAN, self->basis.origin},
                       WEIR_KERNEL_PORTABLE);
    for (size_t sum = 0; sum <= WEIR_SUM_SHIFTED_VARIANCE; sum++)
        sums[sum] += own[sum];
    double kept = run->sampled + run->failed, odds = (1 - run->rate) / run->rate;
    sums[WEIR_SUM_KEPT] += kept;
    sums[WEIR_SUM_UNCERTAIN] += run->rate < 1 ? kept : 0;
    sums[WEIR_SUM_DROP_CHANCES] += kept * (1 - run->rate);
    sums[WEIR_SUM_ODDS] += kept * odds;
    sums[WEIR_SUM_ODDS_SQUARES] += kept * odds * odds;
    return weir_rate_range_join(self->rates, (weir_rate_range){run->rate, run->rate});
}

void weir_summary_begin_run(weir_summary *summary, double rate)
{
    summary->rates = add_run(summary, summary->cells);
    summary->run = (weir_run){.rate = rate};
}

static void copy_tuples(const weir_summary *self, kept_tuples to, kept_tuples from, size_t first)
{
    size_t columns = self->query.shape.columns, count = from.count - first;
    if (count == 0)
        return;
    memmove(to.values + to.count * columns, from.values + first * columns,
            count * columns * sizeof(double));
    memmove(weir_summary_weights(self, to) + to.count, weir_summary_weights(self, from) + first,
            count * sizeof(double));
}

bool weir_summary_reserve(weir_summary *summary, size_t needed)
{
    kept_tuples old = summary->kept;
    if (needed <= old.capacity)
        return true;
    size_t grown = old.capacity + old.capacity / 2;
    kept_tuples moved = {.capacity = needed > grown ? needed : grown};
    moved.values = weir_heap_take(&summary->query.heap, moved.capacity, kept_tuple_bytes(summary));
    if (!moved.values)
        return false;
    copy_tuples(summary, moved, old, 0);
    moved.count = old.count;
    weir_heap_free(&summary->query.heap, old.values, old.capacity, kept_tuple_bytes(summary));
    summary->kept = moved;
    return true;
}

bool weir_summary_slide_tuples(weir_summary *summary, size_t dropped, const weir_summary *other)
{
    if (!weir_summary_reserve(summary, summary->kept.count - dropped + other->kept.count))
        return false;
    kept_tuples *kept = &summary->kept;
    if (dropped > 0)
        copy_tuples(summary, (kept_tuples){kept->values, 0, kept->capacity}, *kept, dropped);
    kept->count -= dropped;
    copy_tuples(summary, *kept, other->kept, 0);
    kept->count += other->kept.count;
    return true;
}

/* In the summary's own magnification. */
static weir_sample sample_of(const weir_summary *self, double *sums)
{
    memcpy(sums, self->cells, WEIR_SUM_COUNT * sizeof(double));
    weir_rate_range rates = add_run(self, sums);
    kept_tuples kept = self->kept;
    return (weir_sample){.lanes = 1,
                         .sums = sums,
                         .rates = rates.most > 0 ? rates : (weir_rate_range){1, 1},
                         .basis = self->basis,
                         .cells = self->cells + WEIR_SUM_COUNT,
                         .count = kept.count,
                         .tuples = kept.values,
                         .weights = kept.values ? weir_summary_weights(self, kept) : NULL};
}

/* A run's sums cannot follow the cells to another origin or magnification. */
static bool merging_moves_the_run(const weir_basis *own, const weir_basis *other)
{
    return (own->origin == 0 && other->origin != 0) ||
           weir_magnification_for(own->largest) != weir_magnification_for(other->largest);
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
    if (merging_moves_the_run(&summary->basis, &other->basis))
        weir_summary_begin_run(summary, summary->run.rate);
    double sums[WEIR_SUM_COUNT];
    memcpy(sums, other->cells, sizeof sums);
    summary->rates = weir_rate_range_join(summary->rates, add_run(other, sums));
    weir_basis basis = other->basis;
    weir_sums_add(summary->cells, &summary->basis, sums, &basis, 1, WEIR_SUM_COUNT);
    for (size_t cell = WEIR_SUM_COUNT; cell < weir_summary_width(summary); cell++)
        summary->cells[cell] += other->cells[cell];
    if (other->panes > summary->panes)
        summary->panes = other->panes;
    return WEIR_OK;
}

static weir_sample sample_at(const weir_summary *self, double magnification, double *sums)
{
    weir_sample sample = sample_of(self, sums);
    weir_sums_magnify(sums, &sample.basis,
                      magnification / weir_magnification_for(sample.basis.largest));
    return sample;
}

weir_sample weir_summary_sample(const weir_summary *summary, double *sums)
{
    return sample_at(summary, 1, sums);
}

weir_status weir_summary_observe_at(const weir_summary *summary, double magnification,
                                    weir_heap *scratch, const weir_evidence *evidence,
                                    weir_error *error)
{
    const weir_query *query = &summary->query;
    double sums[WEIR_SUM_COUNT], *magnified = NULL;
    weir_sample sample = sample_at(summary, magnification, sums);
    size_t values = sample.count * query->shape.columns;
    if (magnification != 1 && values > 0) {
        magnified = weir_heap_take(scratch, values, sizeof *magnified);
        if (!magnified)
            return WEIR_FAIL_MEMORY(error);
        for (size_t i = 0; i < values; i++)
            magnified[i] = sample.tuples[i] * magnification;
        sample.tuples = magnified;
    }
    for (size_t series = 0; series < evidence->count; series++)
        evidence->arrived[series] = sample.basis.arrived;
    weir_status status =
        query->aggregate->observe(query->options, &sample, scratch, evidence, error);
    weir_heap_free(scratch, magnified, values, sizeof *magnified);
    return status;
}

weir_status weir_summary_observe(const weir_summary *summary, weir_heap *scratch,
                                 const weir_evidence *evidence, weir_error *error)
{
    return weir_summary_observe_at(summary, 1, scratch, evidence, error);
}

weir_status weir_summary_observe_magnified(const weir_summary *summary, weir_heap *scratch,
                                           const weir_evidence *evidence, double *magnification,
                                           weir_error *error)
{
    *magnification = weir_magnification_for(summary->basis.largest);
    return weir_summary_observe_at(summary, *magnification, scratch, evidence, error);
}
