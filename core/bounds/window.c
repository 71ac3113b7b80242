/* A bound on one window of a running system. */
#include "base/error.h"
#include "bounds/describe.h"
#include "internal/sort.h"

double weir_bound_window_delta(double delta, uint64_t number, uint64_t windows)
{
    if (number == 0 || (windows > 0 && number > windows))
        return NAN;
    return delta / (windows > 0 ? (double)windows : (double)number * ((double)number + 1));
}

weir_status weir_bound_check_range(const weir_bound_moments *moments, double min, double max,
                                   weir_error *error)
{
    if (moments->count == 0 || (moments->least >= min && moments->greatest <= max))
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                     "bound: a value is %.10g, outside the declared range from %.10g to %.10g",
                     moments->least < min ? moments->least : moments->greatest, min, max);
}

weir_status weir_bound_one(const weir_bound_prepared *prepared, weir_bound_answers answers,
                           bool guaranteed, weir_bound_interval *interval, weir_error *error)
{
    weir_bound_sample sample = *answers.samples;
    double sampled = sample.moments.count, tuples = 0, low, high;
    if (answers.arrived > 0 && answers.arrived < sampled)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "bound: %.10g tuples arrived, but %.10g were kept", answers.arrived,
                         sampled);
    bool unequal = false;
    for (size_t i = 0; sample.chances && i < (size_t)sampled; i++) {
        if (!(sample.chances[i] >= prepared->rate && sample.chances[i] <= 1))
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "bound: a chance is %g; it must be from the rate, %g, to 1",
                             sample.chances[i], prepared->rate);
        unequal |= sample.chances[i] > prepared->rate;
        tuples += 1 / sample.chances[i];
    }
    double mean_rate = unequal ? sampled / tuples : prepared->rate;
    sample.chances = unequal ? sample.chances : NULL;
    answers.count = 1;
    answers.samples = &sample;
    answers.sampled = &sampled;
    answers.rates = &mean_rate;
    weir_status status = weir_bound_apply(prepared, &answers, &low, &high, error);
    if (status)
        return status;
    if (prepared->rule->gives_ranks) {
        low = low < 1 ? answers.min : sample.values[(size_t)low - 1];
        high = high > sampled ? answers.max : sample.values[(size_t)high - 1];
    }
    interval->low = low;
    interval->high = high;
    interval->guaranteed = guaranteed;
    return WEIR_OK;
}

weir_status weir_bound_check_query(const weir_bound_descriptor *bound, const void *options,
                                   const weir_aggregate *aggregate, weir_error *error)
{
    const weir_bound_options *declared = options;
    const char *name = bound->descriptor.name;
    if (!weir_bound_rule_for(bound, aggregate))
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH,
                         "the bound '%s' does not apply to the query '%s'", name,
                         aggregate->descriptor.name);
    if (declared->min > declared->max)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: min is %g; it must be at most max, %g",
                         name, declared->min, declared->max);
    return WEIR_OK;
}

weir_status weir_bound_check(const weir_bound_descriptor *bound, const void *options,
                             const weir_aggregate *aggregate, weir_error *error)
{
    const weir_bound_options *declared = options;
    const char *name = bound->descriptor.name;
    weir_status status = weir_bound_check_query(bound, options, aggregate, error);
    if (status)
        return status;
    const weir_bound_rule *rule = weir_bound_rule_for(bound, aggregate);
    /* A plug-in is given whatever ends there are, and may do without. */
    if (rule->uses_range && !rule->apply_checked && aggregate->form != WEIR_FORM_COUNT &&
        isunordered(declared->min, declared->max))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "the bound '%s' needs the range of the values, as in "
                         "{type: %s, min: 0, max: 1500}",
                         name, name);
    return WEIR_OK;
}

static weir_status bound_by_ranks(const weir_bound_prepared *prepared, weir_bound_answers answers,
                                  bool guaranteed, weir_bound_interval *interval, weir_error *error)
{
    weir_bound_sample sample = *answers.samples;
    size_t count = (size_t)sample.moments.count;
    weir_heap heap = {0};
    size_t *order = weir_heap_take(&heap, count + 1, sizeof *order);
    double *sorted = weir_heap_take(&heap, count + 1, sizeof *sorted);
    weir_status status;
    if (order && sorted && weir_sort_order(sample.values, count, &heap, order)) {
        for (size_t rank = 0; rank < count; rank++)
            sorted[rank] = sample.values[order[rank]];
        sample.values = sorted;
        answers.samples = &sample;
        status = weir_bound_one(prepared, answers, guaranteed, interval, error);
    } else {
        status = WEIR_FAIL_MEMORY(error);
    }
    weir_heap_free(&heap, order, count + 1, sizeof *order);
    weir_heap_free(&heap, sorted, count + 1, sizeof *sorted);
    return status;
}

weir_status weir_bound_window(const weir_bound_descriptor *bound, const void *options,
                              const weir_sampled_window *window, double delta,
                              weir_bound_interval *interval, weir_error *error)
{
    const weir_bound_options *declared = options;
    weir_form form = window->aggregate->form;
    bool counts = form == WEIR_FORM_COUNT;
    weir_bound_sample sample = {weir_bound_moments_of(window->values, window->count),
                                window->values, window->chances, window->number};
    double rate = window->least_chance;
    double spread = window->sd * sqrt((counts || form == WEIR_FORM_TOTAL ? rate : 1) / (1 - rate));
    weir_bound_answers answers = {.estimate = &window->estimate,
                                  .spread = &spread,
                                  .min = counts ? 1 : fmax(declared->min, -INFINITY),
                                  .max = counts ? 1 : fmin(declared->max, INFINITY),
                                  .q = window->q,
                                  .samples = &sample,
                                  .arrived = declared->counted ? window->arrived : 0};
    weir_status status;
    if ((status = weir_bound_check(bound, options, window->aggregate, error)) ||
        (status = weir_bound_check_range(&sample.moments, answers.min, answers.max, error)))
        return status;
    weir_bound_prepared prepared = weir_bound_prepare(
        weir_bound_rule_for(bound, window->aggregate), declared, rate,
        declared->all_windows ? weir_bound_window_delta(delta, window->number, 0) : delta);
    unsigned departures = 0;
    for (size_t i = 0; window->chances && i < window->count; i++)
        departures |= window->chances[i] > rate ? WEIR_BOUND_UNEQUAL | WEIR_BOUND_NOT_UNIFORM : 0;
    bool guaranteed = weir_bound_guarantees(prepared.rule, WEIR_BOUND_FROM_SAMPLE, departures);
    return prepared.rule->gives_ranks
               ? bound_by_ranks(&prepared, answers, guaranteed, interval, error)
               : weir_bound_one(&prepared, answers, guaranteed, interval, error);
}
