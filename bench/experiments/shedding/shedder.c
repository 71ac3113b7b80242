#include "experiments/shedding/shedder.h"

#include <math.h>
#include <stdlib.h>

bool shedder_read(shedding_plan *plan, arena *memory, failure *why)
{
    if (plan->options.shedder)
        return config_component(memory, plan->options.shedder, &weir_shedder_registry,
                                &plan->shedder, why);
    const weir_descriptor *fallback = &weir_bernoulli_shedder.descriptor;
    plan->shedder = (component){fallback, (void *)fallback->defaults, fallback->name, NULL};
    return true;
}

static bool check_query(const shedding_plan *plan, failure *why)
{
    const weir_shedder_type *type = plan_shedder_type(plan);
    const char *name = type->descriptor.name, *query = plan->query.descriptor->name;
    if (type->reads_values && plan->facts.value_count > 1)
        return config_fail(why, plan->shedder.node,
                           "the shedder '%s' goes by one value, but the source has %zu", name,
                           plan->facts.value_count);
    if (plan->aggregate->form != WEIR_FORM_TOTAL &&
        weir_shedder_may_miss_zeros(type, plan->shedder.options, plan->facts.min, plan->facts.max))
        return config_fail(why, plan->shedder.node,
                           "the shedder '%s' never keeps a value of 0, and the source's values "
                           "reach 0, so the query '%s' would be biased; use {type: %s, plus_mean: "
                           "true}",
                           name, query, name);
    return true;
}

/* What sizes a reservoir: the mean of the panes that hold tuples. It reads the stream. */
static bool find_busy_pane(const shedding_plan *plan, double *mean, failure *why)
{
    pane_reader *reader = panes_read(plan->stream, 0, &plan->shape, why);
    if (!reader)
        return false;
    double tuples = 0, busy = 0;
    int64_t last_busy = -1;
    pane_piece piece;
    bool ok;
    while ((ok = panes_next(reader, &piece, why)) && !piece.ended) {
        tuples += (double)piece.tuples.count;
        busy += piece.tuples.count > 0 && piece.pane > last_busy;
        last_busy = piece.tuples.count > 0 ? piece.pane : last_busy;
    }
    panes_close(reader);
    *mean = tuples / fmax(busy, 1);
    return ok;
}

/* A pane that kept nothing would bias the answers, and one tuple in each would break the rate. */
static bool check_rates(const shedding_plan *plan, knob_axis rates, failure *why)
{
    const weir_shedder_type *type = plan_shedder_type(plan);
    double least = 1;
    for (size_t i = 0; i < rates.count; i++)
        least = fmin(least, rates.values[i]);
    if (!type->pane_tuples || least == 1)
        return true;
    double given = *type->pane_tuples(plan->shedder.options), needed = (1 - 1e-9) / least;
    double pane = given > 0 ? given : plan->mean_pane;
    bool may_have_gaps = plan->shape.by_time && plan->facts.is_recorded && !plan->facts.per_trial;
    if (given == 0 && pane < needed && may_have_gaps && !find_busy_pane(plan, &pane, why))
        return false;
    return pane >= needed ||
           config_fail(why, plan->shedder.node,
                       "the shedder '%s' keeps at least one tuple of each pane, but rate %g of "
                       "%.6g tuples is less; raise the rate, or use longer panes or 'blocks'",
                       type->descriptor.name, least, pane);
}

bool shedder_check(const shedding_plan *plan, const setup *self, failure *why)
{
    return check_query(plan, why) && check_rates(plan, self->knobs[KNOB_RATE], why);
}

weir_shedder *shedder_make(const shedding_plan *plan, shedder_order order, failure *why)
{
    const weir_shedder_type *type = plan_shedder_type(plan);
    size_t size = type->descriptor.options_size;
    weir_shedder_options *options = memcpy(memory_new(1, size), plan->shedder.options, size);
    *options = (weir_shedder_options){size, order.allocator, order.seed, SHEDDER_STREAM,
                                      order.first_trial};
    if (type->pane_tuples && *type->pane_tuples(options) == 0)
        *type->pane_tuples(options) = order.mean_pane > 0 ? order.mean_pane : 1;
    weir_shedder *made;
    weir_error error;
    bool ok =
        succeeds(weir_shedder_create_lanes(type, options, order.lanes, &made, &error), &error, why);
    free(options);
    return ok ? made : NULL;
}
