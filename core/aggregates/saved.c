/* A saved summary is its query, then its content. */
#include "aggregates/saved.h"

#include "base/error.h"

#include <math.h>

static const weir_envelope envelope = {"WEIRSUMM", 1, "saved summary"};

extern const weir_aggregate weir_naive_bayes_aggregate; /* which table.def does not list */

void weir_write_query(weir_writer *writer, const weir_query *query, size_t panes)
{
    weir_write_name(writer, &query->aggregate->descriptor);
    weir_write_params(writer, &query->aggregate->descriptor, query->options);
    weir_write_varint(writer, query->shape.columns);
    weir_write_varint(writer, query->keeps_tuples);
    weir_write_varint(writer, panes);
}

static const weir_aggregate *aggregate_named(const char *name)
{
    if (strcmp(name, weir_naive_bayes_aggregate.descriptor.name) == 0)
        return &weir_naive_bayes_aggregate;
    return (const weir_aggregate *)weir_registry_find(&weir_aggregate_registry, name);
}

weir_status weir_read_query(weir_reader *reader, const weir_allocator *allocator,
                            weir_query **query, size_t *panes)
{
    *query = NULL;
    const weir_aggregate *aggregate = aggregate_named(weir_read_name(reader).text);
    if (!aggregate)
        return WEIR_ERROR_CORRUPT;
    weir_heap heap = weir_heap_on(allocator);
    void *options = weir_read_options(reader, &aggregate->descriptor, &heap);
    if (!options)
        return WEIR_ERROR_MEMORY;
    size_t columns = (size_t)weir_read_varint(reader);
    bool keeps_tuples = weir_read_flag(reader);
    *panes = (size_t)weir_read_varint(reader);
    if (aggregate->set_columns)
        aggregate->set_columns(options, columns);
    weir_status status = WEIR_ERROR_CORRUPT;
    if (weir_read_require(reader, *panes >= 1 && *panes <= WEIR_MOST_PANES))
        status = weir_query_create(aggregate, options, query, NULL);
    weir_heap_free(&heap, options, 1, aggregate->descriptor.options_size);
    if (!status && keeps_tuples)
        weir_query_keep_tuples(*query);
    return status;
}

/* Of a basis, in the order of the saved form. */
static const size_t basis_reals[] = {offsetof(weir_basis, arrived), offsetof(weir_basis, origin),
                                     offsetof(weir_basis, largest),
                                     offsetof(weir_basis, count_variance)};
static const size_t basis_flags[] = {
    offsetof(weir_basis, filtered),    offsetof(weir_basis, paced),
    offsetof(weir_basis, independent), offsetof(weir_basis, sized),
    offsetof(weir_basis, unsized),     offsetof(weir_basis, stratified)};

void weir_write_cells(weir_writer *writer, const double *cells, size_t width, weir_rate_range rates,
                      const weir_basis *basis)
{
    weir_write_reals(writer, (double[]){rates.least, rates.most}, 2);
    for (size_t i = 0; i < sizeof basis_reals / sizeof *basis_reals; i++)
        weir_write_real(writer, *(const double *)((const char *)basis + basis_reals[i]));
    for (size_t i = 0; i < sizeof basis_flags / sizeof *basis_flags; i++)
        weir_write_varint(writer, *((const bool *)basis + basis_flags[i]));
    weir_write_reals(writer, cells, width);
}

static bool is_count(double value)
{
    return value >= 0 && value <= 0x1p62;
}

void weir_read_cells(weir_reader *reader, double *cells, size_t width, weir_rate_range *rates,
                     weir_basis *basis)
{
    rates->least = weir_read_real(reader);
    rates->most = weir_read_real(reader);
    *basis = (weir_basis){.complete = true};
    for (size_t i = 0; i < sizeof basis_reals / sizeof *basis_reals; i++)
        *(double *)((char *)basis + basis_reals[i]) = weir_read_real(reader);
    for (size_t i = 0; i < sizeof basis_flags / sizeof *basis_flags; i++)
        *((bool *)basis + basis_flags[i]) = weir_read_flag(reader);
    weir_read_reals(reader, cells, width);
    bool has_rates = rates->least > 0 && rates->least <= rates->most && rates->most <= 1;
    weir_read_require(reader,
                      has_rates || (isinf(rates->least) && rates->least > 0 && rates->most == 0));
    weir_read_require(reader, basis->largest >= 0 && is_count(cells[WEIR_SUM_SAMPLED]));
}

void weir_write_content(weir_writer *writer, const weir_summary *summary)
{
    weir_write_cells(writer, summary->cells, weir_summary_width(summary), summary->rates,
                     &summary->basis);
    const weir_run *run = &summary->run;
    weir_write_reals(writer,
                     (double[]){run->rate, run->sampled, run->values, run->squares,
                                run->shifted_squares, run->failed},
                     6);
    kept_tuples kept = summary->kept;
    weir_write_varint(writer, kept.count);
    if (kept.count == 0)
        return;
    weir_write_reals(writer, kept.values, kept.count * summary->query.shape.columns);
    weir_write_reals(writer, weir_summary_weights(summary, kept), kept.count);
}

weir_status weir_read_content(weir_reader *reader, weir_summary *summary)
{
    weir_read_cells(reader, summary->cells, weir_summary_width(summary), &summary->rates,
                    &summary->basis);
    double run[6];
    weir_read_reals(reader, run, 6);
    summary->run = (weir_run){run[0], run[1], run[2], run[3], run[4], run[5]};
    weir_read_require(reader, summary->run.rate >= 0 && summary->run.rate <= 1 &&
                                  is_count(summary->run.sampled));

    size_t columns = summary->query.shape.columns,
           count = weir_read_count(reader, (columns + 1) * sizeof(double));
    if (count == 0 || !weir_read_require(reader, summary->query.keeps_tuples))
        return WEIR_OK;
    if (!weir_summary_reserve(summary, count))
        return WEIR_ERROR_MEMORY;
    double *values = summary->kept.values, *weights = weir_summary_weights(summary, summary->kept);
    summary->kept.count = count;
    weir_read_reals(reader, values, count * columns);
    weir_read_reals(reader, weights, count);
    for (size_t i = 0; i < count * columns; i++)
        weir_read_require(reader, fabs(values[i]) <= fmin(summary->basis.largest, WEIR_VALUE_MAX));
    for (size_t i = 0; i < count; i++)
        weir_read_require(reader, weights[i] >= 1);
    return WEIR_OK;
}

weir_status weir_summary_save(const weir_summary *summary, void *buffer, size_t capacity,
                              size_t *length, weir_error *error)
{
    WEIR_REQUIRE(length);
    *length = 0;
    WEIR_REQUIRE(summary);
    weir_writer writer = {.buffer = buffer, .capacity = capacity};
    weir_envelope_begin(&envelope, &writer);
    weir_write_query(&writer, &summary->query, summary->panes);
    weir_write_content(&writer, summary);
    weir_status status = weir_envelope_end(&writer, error);
    *length = writer.length;
    return status;
}

weir_status weir_summary_load(const void *saved, size_t length, const weir_allocator *allocator,
                              weir_summary **summary, weir_error *error)
{
    WEIR_REQUIRE(summary);
    *summary = NULL;
    WEIR_REQUIRE(saved);
    weir_reader reader;
    weir_status status = weir_envelope_open(&envelope, saved, length, &reader, error);
    if (status)
        return status;
    weir_query *query;
    size_t panes;
    status = weir_read_query(&reader, allocator, &query, &panes);
    weir_summary *self = status ? NULL : weir_summary_new(query, allocator, panes);
    weir_query_destroy(query);
    if (!status)
        status = self ? weir_read_content(&reader, self) : WEIR_ERROR_MEMORY;
    status = weir_envelope_verdict(&envelope, &reader, status, error);
    if (status)
        weir_summary_destroy(self);
    else
        *summary = self;
    return status;
}
