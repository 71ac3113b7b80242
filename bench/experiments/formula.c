/* Kind `formula`: what the bounds promise for a SUM over a window of given moments. Nothing is
 * sampled, so nothing here says whether a promise is kept. */
#include "experiments/kind.h"
#include "internal/bound.h"

enum {
    RATE,
    EPSILON,
    DELTA
};

typedef struct {
    const config_node *bounds;
    int64_t tuples;
    double mean, sd, skewness;
} formula_options;

typedef struct {
    const char *label;
    const weir_bound_rule *rule;
    const weir_bound_options *options;
    weir_bound_profile window;
} formula;

typedef struct {
    formula *items;
    size_t count;
} formula_list;

typedef struct {
    const char *bound, *moments, *guarantee;
    double factor, half_width, rate_needed;
} formula_row;

static bool read_formula(const formula_options *options, const component *bound, formula *read,
                         failure *why)
{
    const weir_bound_options *declared = bound->options;
    double mean = options->mean, sd = options->sd, tuples = (double)options->tuples;
    double min = isnan(declared->min) ? 0 : declared->min;
    double max = isnan(declared->max) ? mean + 10 * sd : declared->max;
    read->label = bound->label;
    read->options = declared;
    read->rule = &((const weir_bound_descriptor *)bound->descriptor)->on[WEIR_BOUND_ON_TOTAL];
    if (!weir_bound_applies(read->rule) || (read->rule->counts_only && sd > 0))
        return config_fail(why, bound->node, "bound %s does not apply to a sum%s", bound->label,
                           read->rule->counts_only ? "; a count has sd 0" : "");
    if (!weir_bound_has_inverse(read->rule))
        return config_fail(why, bound->node,
                           "bound %s has no formula; it needs the kind 'shedding'", bound->label);
    if (declared->all_windows)
        return config_fail(why, bound->node,
                           "a formula has one window; for K at once, give delta / K as delta");
    if (read->rule->counts_only)
        min = max = mean;
    if (read->rule->uses_range && (min > max || sd * sd > (max - mean) * (mean - min)))
        return config_fail(why, bound->node,
                           "values from %g to %g cannot have mean %g and sd %g; give %s a wider "
                           "min or max",
                           min, max, mean, sd, bound->label);
    weir_bound_moments values = {
        tuples, tuples * mean,    fmax(min, mean - 10 * sd), fmin(max, mean + 10 * sd),
        sd,     options->skewness};
    read->window.is_total = true;
    weir_bound_profile_add(&read->window, tuples * mean, tuples * (mean * mean + sd * sd), &values,
                           min, max);
    return true;
}

static bool prepare(const setup *self, workload *work, failure *why)
{
    const formula_options *options = self->options;
    component_list bounds;
    if (!setup_components(self, "bounds", "[clt, hoeffding]", &weir_bound_registry, &bounds, why))
        return false;
    formula_list *list = arena_new(self->memory, 1, sizeof *list);
    *list = (formula_list){arena_new(self->memory, bounds.count, sizeof(formula)), bounds.count};
    for (size_t i = 0; i < bounds.count; i++)
        if (!read_formula(options, &bounds.items[i], &list->items[i], why))
            return false;
    double cells = (double)(self->knobs[EPSILON].count * self->knobs[DELTA].count);
    *work = (workload){.state = list,
                       .seconds_per_point = 2e-5 * cells,
                       .single_trial = true,
                       .rows = {(double)bounds.count}};
    return true;
}

static formula_row evaluate(const formula *self, double rate, double epsilon, double delta)
{
    const weir_bound_rule *rule = self->rule;
    bool exact = rule->promise[WEIR_BOUND_FROM_EXACT] != WEIR_BOUND_ABSENT;
    weir_bound_promise promise =
        rule->promise[exact ? WEIR_BOUND_FROM_EXACT : WEIR_BOUND_FROM_SAMPLE];
    double low, high;
    weir_bound_typical(rule, self->options, &self->window, rate, delta, &low, &high);
    double half_width = (high - low) / 2;
    return (formula_row){
        .bound = self->label,
        .moments = exact ? "exact" : "sample",
        .guarantee = promise == WEIR_BOUND_GUARANTEED ? "guaranteed" : "approximate",
        /* As the paper draws it: Hoeffding's formula does not vanish at rate 1. */
        .factor =
            rule->factor ? rule->factor(rate, delta) : half_width / sqrt(self->window.squares),
        .half_width = half_width,
        .rate_needed = weir_bound_least_rate(rule, self->options, &self->window, epsilon, delta),
    };
}

static bool run(const unit *work, failure *why)
{
    (void)why;
    const formula_list *list = work->state;
    const knob_axis *epsilons = &work->setup->knobs[EPSILON], *deltas = &work->setup->knobs[DELTA];
    for (const point *at = work->points; at < work->points + work->point_count; at++) {
        for (size_t pair = 0; pair < epsilons->count * deltas->count; pair++) {
            size_t epsilon = pair / deltas->count, delta = pair % deltas->count;
            int64_t cell =
                at->cell + (int64_t)epsilon * epsilons->stride + (int64_t)delta * deltas->stride;
            for (size_t i = 0; i < list->count; i++) {
                formula_row row = evaluate(&list->items[i], at->knobs[RATE],
                                           epsilons->values[epsilon], deltas->values[delta]);
                unit_emit(work, 0, cell, &row);
            }
        }
    }
    return true;
}

static const weir_param params[] = {
    {.name = "bounds",
     .type = WEIR_PARAM_NODE,
     .offset = offsetof(formula_options, bounds),
     .help = "by default clt and hoeffding; an undeclared range is from 0 to mean + 10 sd"},
    {.name = "tuples",
     .type = WEIR_PARAM_INT,
     .offset = offsetof(formula_options, tuples),
     .min = 1,
     .max = 1e15,
     .help = "in the window"},
    {.name = "mean",
     .type = WEIR_PARAM_REAL,
     .offset = offsetof(formula_options, mean),
     .min = 1e-100,
     .max = 1e100,
     .help = "of the window's values"},
    {.name = "sd",
     .type = WEIR_PARAM_REAL,
     .offset = offsetof(formula_options, sd),
     .max = 1e100,
     .help = "their standard deviation; 0 for a count"},
    {.name = "skewness",
     .type = WEIR_PARAM_REAL,
     .offset = offsetof(formula_options, skewness),
     .min = -1e6,
     .max = 1e6,
     .help = "theirs, for gaffke and skew, which take them to fill the range up to 10 sd"},
    {0},
};

static const column_layout columns[] = {
    SHARED_COLUMN(formula_row, bound, 0),
    SHARED_COLUMN(formula_row, moments, 0),
    SHARED_COLUMN(formula_row, guarantee, 0),
    METRIC_COLUMN(formula_row, factor, "factor of the error bound", LOWER_IS_BETTER, 1 << EPSILON),
    SHARED_COLUMN(formula_row, half_width, 1 << EPSILON),
    SHARED_COLUMN(formula_row, rate_needed, 1 << RATE),
    {0},
};

const kind formula_kind = {
    .descriptor = {"formula", "the widths of bounds, and the rates they demand, by formula alone",
                   params, sizeof(formula_options), &(const formula_options){NULL, 1000, 1, 1, 0}},
    .knobs = (const knob[]){RATE_KNOB("{from: 0.01, to: 1, steps: 100}"),
                            EPSILON_KNOB(true),
                            DELTA_KNOB(true),
                            {{0}, NULL, false}},
    .stream_keys = (const char *const[]){NULL},
    .tables = (const table_layout[]){{"bounds", "cell and bound", columns, false}, {0}},
    .ranked_by = "[half_width]",
    .headline = "{rows: [rate, bound], y: [factor, half_width, rate_needed]}",
    .figures = "{factor: {x: rate, y: factor, series: bound, facet: delta, logy: true,"
               "          note: By formula; no coverage is observed},"
               " rate_needed: {x: epsilon, y: rate_needed, series: bound, facet: delta,"
               "               note: By formula; no coverage is observed}}",
    .prepare = prepare,
    .run = run,
};
