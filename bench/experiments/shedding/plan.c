#include "experiments/shedding/plan.h"

#include "experiments/costs.h"
#include "experiments/shedding/bound_plan.h"
#include "experiments/shedding/drift.h"
#include "experiments/shedding/group.h"
#include "experiments/shedding/shedder.h"
#include "experiments/shedding/tables.h"
#include "experiments/shedding/truth.h"
#include "internal/sampling.h"
#include "plugins/plugins.h"

enum {
    MAX_LANES = 128, /* more would push the tallies of all rates out of the second-level cache */
    MAX_RATES = 32
};

static const double pass_bytes = 64e6; /* what the rates and trials of one pass may share */
static const double max_lane_bytes = 4e9;
static const double held_bytes = 56; /* what a reservoir notes of a tuple, besides its columns */

static bool is_count(const shedding_plan *plan)
{
    return plan->aggregate->form == WEIR_FORM_COUNT;
}

static bool open_source(shedding_plan *plan, const setup *self, failure *why)
{
    bool reads_values = !is_count(plan) || plan_shedder_type(plan)->reads_values;
    source_request request = {.time = plan->shape.by_time ? ROLE_REQUIRED : ROLE_OPTIONAL,
                              .value = reads_values ? ROLE_REQUIRED : ROLE_UNUSED,
                              .filter = plan->options.filter,
                              .group_by = plan->options.group_by,
                              .many_values = plan->aggregate->set_columns != NULL,
                              .min = -INFINITY,
                              .max = INFINITY,
                              .seed = self->seed};
    component_list bounds;
    if (!source_check_plain_values(self->files, plan->options.source, why) ||
        !bounds_read(plan, self, &bounds, &request, why))
        return false;
    plan->stream = source_open(self->files, plan->options.source, self->drift, &request, why);
    if (!plan->stream)
        return false;
    plan->facts = source_copy_facts(plan->stream);
    plan->layout = (tuple_layout){.values = reads_values ? plan->facts.value_count : 0,
                                  .filtered = plan->options.filter != NULL,
                                  .grouped = plan->options.group_by != NULL};
    plan->call_time += plugins_call_time(plan->shedder.descriptor);
    for (size_t i = 0; i < bounds.count; i++)
        plan->call_time +=
            plugins_call_time(bounds.items[i].descriptor) * (double)self->knobs[KNOB_DELTA].count;
    return drift_find_movers(plan, self, why) && bounds_plan(plan, self->memory, &bounds, why);
}

static bool read_query(shedding_plan *plan, arena *memory, failure *why)
{
    if (!config_component(memory, plan->options.query, &weir_aggregate_registry, &plan->query, why))
        return false;
    plan->aggregate = (const weir_aggregate *)plan->query.descriptor;
    if (plan->aggregate->tally)
        return config_fail(why, plan->query.node, "the query '%s' needs the kind 'classifier'",
                           plan->query.descriptor->name);
    return true;
}

static bool name_outputs(shedding_plan *plan, arena *memory, failure *why)
{
    if (plan->aggregate->set_columns)
        plan->aggregate->set_columns(plan->query.options, plan->facts.value_count);
    weir_query *query;
    weir_error error;
    if (weir_query_create(plan->aggregate, plan->query.options, &query, &error))
        return config_fail(why, plan->query.node, "%s", error.message);
    plan->outputs = weir_query_outputs(query);
    plan->output_names = arena_new(memory, plan->outputs, sizeof *plan->output_names);
    const char *label = config_find(plan->query.node, "label") ? plan->query.label : NULL;
    for (size_t i = 0; i < plan->outputs; i++) {
        const char *name = arena_printf(memory, "%s", weir_query_output_name(query, i).text);
        plan->output_names[i] = !label               ? name
                                : plan->outputs == 1 ? label
                                                     : arena_printf(memory, "%s %s", label, name);
    }
    weir_query_destroy(query);
    return true;
}

static bool check_method(const shedding_plan *plan, const component *method, failure *why)
{
    const weir_method_type *type = (const weir_method_type *)method->descriptor;
    const source_facts *facts = &plan->facts;
    if (type->declare_range)
        type->declare_range(method->options, is_count(plan) ? 1 : facts->min,
                            is_count(plan) ? 1 : facts->max);
    weir_method *made;
    weir_error error;
    if (weir_method_create(type, method->options, &made, &error))
        return config_fail(why, method->node, "%s", error.message);
    weir_method_destroy(made);
    return true;
}

static bool read_methods(shedding_plan *plan, const setup *self, failure *why)
{
    arena *memory = self->memory;
    component_list listed, raw;
    if (!setup_components(self, "methods", "[raw, running_mean, law_zaniolo, adaptive]",
                          &weir_method_registry, &listed, why) ||
        !config_components(memory, NULL, "raw", &weir_method_registry, &raw, why))
        return false;
    if (listed.count == 0)
        return config_fail(why, plan->options.methods, "methods is empty; list at least one");
    plan->methods = arena_new(memory, listed.count + 1, sizeof *plan->methods);
    plan->methods[listed.count] = raw.items[0];
    plan->listed_methods = plan->raw = listed.count;
    for (size_t i = 0; i < listed.count; i++) {
        plan->methods[i] = listed.items[i];
        if (!check_method(plan, &listed.items[i], why))
            return false;
        plan->call_time += plugins_call_time(listed.items[i].descriptor);
        plan->needs_samples |= plan_method_type(plan, i)->needs_samples;
        plan->reads_dropped |= plan_method_type(plan, i)->reads_dropped;
        if (plan->raw == listed.count && listed.items[i].descriptor == raw.items[0].descriptor)
            plan->raw = i;
    }
    plan->method_count = listed.count + (plan->raw == listed.count);
    return true;
}

static double highest_rate(const setup *self)
{
    double highest = 0;
    for (size_t i = 0; i < self->knobs[KNOB_RATE].count; i++)
        highest = fmax(highest, self->knobs[KNOB_RATE].values[i]);
    return highest;
}

static double lane_bytes(const shedding_plan *plan, const setup *self, double window_tuples)
{
    double panes = (double)plan->shape.panes_per_window;
    double bytes = panes * WEIR_SUM_COUNT * sizeof(double);
    if (plan->aggregate->keeps_tuples || plan->needs_samples)
        bytes += 3 * window_tuples * (double)(plan->facts.value_count + 1) * sizeof(double);
    if (plan_shedder_type(plan)->decides != WEIR_DECIDES_AT_ONCE)
        bytes += highest_rate(self) * plan->mean_pane *
                 (held_bytes + 2 * (double)(tuple_columns(plan->layout) * sizeof(double)));
    weir_method_setting setting = {plan->aggregate->form, plan->outputs, WEIR_KERNEL_PORTABLE};
    for (size_t i = 0; i < plan->method_count; i++) {
        const weir_method_type *type = plan_method_type(plan, i);
        if (type->state_size)
            bytes += (double)type->state_size(plan->methods[i].options, &setting) *
                     (type->rotates ? panes : 1);
    }
    size_t tallies = (plan->method_count + plan->bound_count) * self->knobs[KNOB_DELTA].count +
                     plan->method_count * (size_t)plan->options.horizon;
    return bytes + (double)(tallies * plan->outputs) * 64;
}

static size_t as_many_as_fit(double bytes_each, size_t most)
{
    return (size_t)fmax(fmin(pass_bytes / bytes_each, (double)most), 1);
}

/* The tallies matter less where so many tuples come between two windows that they would be gone
 * from the cache anyway, or where each pass must pay for calls to another process. */
static double most_lanes(const shedding_plan *plan)
{
    return plan->mean_pane < BATCH_TUPLES && plan->call_time == 0 ? MAX_LANES : 2 * MAX_LANES;
}

int64_t plan_lanes(const shedding_plan *plan, size_t rates, int64_t trials)
{
    if (plan->facts.per_trial)
        return 1;
    int64_t most =
        (int64_t)as_many_as_fit(plan->lane_bytes * (double)rates, (size_t)most_lanes(plan));
    if (most < WEIR_TRIAL_GROUP)
        return most;
    /* Whole groups, in passes of about one size. */
    int64_t groups = (trials - 1) / WEIR_TRIAL_GROUP + 1;
    int64_t passes = (groups - 1) / (most / WEIR_TRIAL_GROUP) + 1;
    return ((groups - 1) / passes + 1) * WEIR_TRIAL_GROUP;
}

/* The constants from here on are nanoseconds, to within a factor of a few. This is the time of a
 * tuple that all the trials of a pass share: reading it, and working out its chance. */
static double shared_time(const shedding_plan *plan)
{
    const weir_shedder_type *type = plan_shedder_type(plan);
    return plan->facts.per_trial ? 40 : type->reads_values ? 10 : 1;
}

/* That of a tuple in one trial. */
static double shedding_time(const shedding_plan *plan, double rate)
{
    const weir_shedder_type *type = plan_shedder_type(plan);
    if (type == &weir_bernoulli_shedder)
        return !plan->layout.filtered && !plan->layout.grouped && !plan->needs_samples
                   ? 0.06
                   : 0.4 + 10 * rate;
    return (type->decides == WEIR_DECIDES_AT_ONCE ? 0 : 4) + 10 * rate;
}

static void estimate_work(const shedding_plan *plan, double panes, knob_axis rates, workload *work)
{
    const source_facts *facts = &plan->facts;
    double tuples = (double)facts->tuples, all_rates = 0;
    for (size_t i = 0; i < rates.count; i++)
        all_rates += shedding_time(plan, rates.values[i]);
    double answers = panes * (double)(plan->outputs * plan->method_count);
    double sorted =
        plan->aggregate->keeps_tuples ? tuples * (double)plan->shape.panes_per_window : 0;
    double per_sorted = plan->aggregate->quantile_level ? 0.5 : 30;
    double per_point = tuples * all_rates / (double)rates.count + sorted * per_sorted +
                       answers * (facts->per_trial ? 300 : 40);
    work->max_points =
        as_many_as_fit(plan->lane_bytes * (facts->per_trial ? 1 : WEIR_TRIAL_GROUP), MAX_RATES);
    size_t points = rates.count < work->max_points ? rates.count : work->max_points;

    /* Enough trials that what they share is a twentieth of a pass. Those of a quantile also share
     * the sorting of each window. */
    double shared = tuples * shared_time(plan) + panes * (double)points * plan->call_time;
    double enough = 20 * shared / (per_point * (double)points);
    work->trial_group =
        plan->aggregate->quantile_level
            ? plan_lanes(plan, 1, MAX_LANES)
            : plan_lanes(plan, points, (int64_t)fmin(ceil(enough), most_lanes(plan)));
    work->seconds_per_trial = 1e-9 * shared / (double)work->trial_group;
    work->seconds_per_point = 1e-9 * per_point;
}

/* What timing.c takes for a round at one rate, on the start of the stream. */
static double timing_seconds(const shedding_plan *plan, double panes)
{
    double answers = fmin(panes, 100) * (double)(plan->outputs * plan->method_count);
    return plan->options.costs ? 1e-9 * (4 * fmin((double)plan->facts.tuples, 1e5) + 1000 * answers)
                               : 0;
}

static const char *partial_window_notice(const shedding_plan *plan, arena *memory)
{
    if (plan->shape.by_time)
        return NULL;
    if (!plan->facts.tuples_exact)
        return "a last partial window, if there is one, is dropped";
    uint64_t left = plan->facts.tuples % (uint64_t)plan->shape.slide;
    return left ? arena_printf(memory, "a last partial window is dropped: %llu tuple%s",
                               (unsigned long long)left, left == 1 ? "" : "s")
                : NULL;
}

static bool size_work(shedding_plan *plan, const setup *self, workload *work, failure *why)
{
    int64_t panes;
    if (!panes_count(plan->stream, &plan->shape, plan->options.window, &panes, why))
        return false;
    int64_t windows = panes - plan->shape.panes_per_window + 1;
    if (plan->options.warmup > 0 && plan->options.warmup >= windows)
        return config_fail(why, config_find(self->config, "warmup"),
                           "warmup is %lld, but the stream has only %lld windows",
                           (long long)plan->options.warmup, (long long)windows);
    if (!bounds_check_deltas(plan, self, (double)(windows - plan->options.warmup), why))
        return false;
    plan->mean_pane = plan->shape.by_time ? (double)plan->facts.tuples / (double)panes
                                          : (double)plan->shape.slide;
    double window_tuples = plan->mean_pane * (double)plan->shape.panes_per_window;
    plan->lane_bytes = lane_bytes(plan, self, window_tuples);
    if (plan->options.normality)
        plan->lane_bytes += (double)windows * (double)plan->outputs * sizeof(double);
    if (plan->layout.grouped && !group_size(plan, highest_rate(self), window_tuples, why))
        return false;
    if (plan->lane_bytes > max_lane_bytes)
        return config_fail(
            why, plan->options.window,
            "one trial would need %.3g GB, and the limit is %g; use a smaller window "
            "or a longer slide",
            plan->lane_bytes / 1e9, max_lane_bytes / 1e9);
    estimate_work(plan, (double)panes, self->knobs[KNOB_RATE], work);
    shedding_count_rows(plan, self, (double)windows, work);
    work->trial_bytes = plan->lane_bytes;
    double truth_bytes =
        (double)windows * (double)(sizeof(true_window) + plan->outputs * sizeof(true_output));
    work->stream_bytes = plan->facts.per_trial ? 0 : truth_bytes;
    work->unit_bytes = plan->facts.per_trial ? truth_bytes : 0;
    if (plan->layout.grouped)
        group_estimate_work(plan, highest_rate(self), (double)panes, work);
    work->seconds_per_point += timing_seconds(plan, (double)panes) *
                               (double)(1 + window_cost_most_repeats(self)) / (double)self->trials;
    work->notice = partial_window_notice(plan, self->memory);
    return true;
}

bool shedding_prepare(const setup *self, workload *work, failure *why)
{
    shedding_plan *plan = arena_new(self->memory, 1, sizeof *plan);
    plan->options = *(const shedding_options *)self->options;
    work->state = plan;
    return window_shape_read(plan->options.window, &plan->shape, why) &&
           read_query(plan, self->memory, why) && shedder_read(plan, self->memory, why) &&
           (!plan->options.group_by || group_check(plan, self, why)) &&
           open_source(plan, self, why) && name_outputs(plan, self->memory, why) &&
           read_methods(plan, self, why) && size_work(plan, self, work, why) &&
           shedder_check(plan, self, why);
}
