#include "experiments/shedding/bound_plan.h"

static bool is_count(const shedding_plan *plan)
{
    return plan->aggregate->form == WEIR_FORM_COUNT;
}

static const weir_bound_rule *rule_of(const shedding_plan *plan, const weir_descriptor *bound)
{
    return weir_bound_rule_for((const weir_bound_descriptor *)bound, plan->aggregate);
}

static bool check_bound(const shedding_plan *plan, const component *bound, failure *why)
{
    const weir_bound_options *declared = bound->options;
    weir_error error;
    if (weir_bound_check_query((const weir_bound_descriptor *)bound->descriptor, declared,
                               plan->aggregate, &error))
        return config_fail(why, bound->node, "%s", error.message);
    if (string_equal(bound->label, "posterior"))
        return config_fail(why, bound->node,
                           "the label 'posterior' is kept for a method's own interval");
    if (declared->all_windows && plan->options.group_by)
        return config_fail(why, bound->node,
                           "all_windows is for one series of answers, and group_by makes many");
    if (declared->counted && (plan->options.filter || plan->options.group_by))
        return config_fail(why, bound->node,
                           "a bound cannot be counted under %s: the shedder counts all tuples, not "
                           "those behind an answer",
                           plan->options.filter ? "filter" : "group_by");
    return true;
}

bool bounds_read(const shedding_plan *plan, const setup *self, component_list *bounds,
                 source_request *request, failure *why)
{
    bool is_centre =
        plan->aggregate->form == WEIR_FORM_LOCATION && !plan->aggregate->quantile_level;
    if (!setup_components(self, "bounds",
                          is_centre || plan->options.group_by ? "[clt]" : "[clt, hoeffding]",
                          &weir_bound_registry, bounds, why))
        return false;
    for (const component *bound = bounds->items; bound < bounds->items + bounds->count; bound++) {
        const weir_bound_options *declared = bound->options;
        if (!check_bound(plan, bound, why))
            return false;
        if (is_count(plan) || (isnan(declared->min) && isnan(declared->max)))
            continue;
        request->has_range = true;
        request->min = fmax(request->min, declared->min);
        request->max = fmin(request->max, declared->max);
    }
    return true;
}

/* A threshold caps size / chance, which says nothing of a count's 1 / chance. */
bool bounds_go_by_threshold(const shedding_plan *plan)
{
    const weir_shedder_type *shedder = plan_shedder_type(plan);
    return shedder->own_sizes && (shedder->proofs & WEIR_PROOF_NEGATIVE) &&
           plan->aggregate->form == WEIR_FORM_TOTAL;
}

static unsigned departures_of(const shedding_plan *plan, const bound_use *use)
{
    const weir_shedder_type *shedder = plan_shedder_type(plan);
    unsigned found = 0;
    if (!(shedder->proofs & WEIR_PROOF_INDEPENDENT)) {
        bool both_signs = !is_count(plan) && fmax(use->min, plan->facts.min) < 0 &&
                          fmin(use->max, plan->facts.max) > 0;
        found |= !(shedder->proofs & WEIR_PROOF_NEGATIVE) ? WEIR_BOUND_LAWLESS
                 : both_signs ? WEIR_BOUND_DEPENDENT | WEIR_BOUND_MIXED_SIGNS
                              : WEIR_BOUND_DEPENDENT;
    }
    if (!(shedder->proofs & WEIR_PROOF_UNIFORM))
        found |= WEIR_BOUND_NOT_UNIFORM;
    if (shedder->own_chances)
        found |= bounds_go_by_threshold(plan) ? WEIR_BOUND_BY_THRESHOLD : WEIR_BOUND_LAWLESS;
    /* A pane has one rate, but drift or a sample of fixed size makes it differ from the next. */
    if (plan->shape.panes_per_window > 1 && (plan->facts.has_rate_drift || shedder->pane_tuples))
        found |= WEIR_BOUND_UNEQUAL | WEIR_BOUND_NOT_UNIFORM;
    return found;
}

/* What a bound needs of the truth, which the shedders of a sweep share. */
static void ask_of_truth(shedding_plan *plan, const bound_use *use)
{
    const weir_bound_rule *rule = use->rule;
    bool needs_range = (rule->uses_range || rule->gives_ranks) && !is_count(plan);
    plan->needs_window_range |= needs_range || (rule->needs_samples && !is_count(plan));
    /* To divide delta among the windows, they must be counted first. */
    plan->needs_stream_range |=
        (needs_range && (isinf(use->min) || isinf(use->max))) || use->options->all_windows;
}

static bool add_uses(shedding_plan *plan, const component *bound, failure *why)
{
    const weir_bound_options *declared = bound->options;
    const weir_shedder_type *shedder = plan_shedder_type(plan);
    const weir_bound_rule *rule = rule_of(plan, bound->descriptor);
    bound_use use = {.label = bound->label, .rule = rule, .options = declared, .min = 1, .max = 1};
    if (!is_count(plan)) {
        use.min = isnan(declared->min) ? plan->facts.min : declared->min;
        use.max = isnan(declared->max) ? plan->facts.max : declared->max;
    }
    ask_of_truth(plan, &use);
    if (shedder->own_chances && rule->needs_floor)
        return !plan->options.bounds ||
               config_fail(why, bound->node,
                           "the bound '%s' needs a chance that every tuple has at least, and the "
                           "shedder '%s' gives each its own; use %s",
                           bound->descriptor->name, shedder->descriptor.name,
                           rule->gives_ranks     ? "clt"
                           : plan_is_total(plan) ? "range or skew"
                                                 : "skew");
    plan->needs_ranks |= rule->gives_ranks;
    plan->needs_samples |= rule->needs_samples || (bounds_go_by_threshold(plan) &&
                                                   (rule->tolerates & WEIR_BOUND_BY_THRESHOLD));
    for (use.form = 0; use.form < WEIR_BOUND_FORMS; use.form++) {
        use.guaranteed = weir_bound_guarantees(rule, use.form, departures_of(plan, &use));
        /* A window's moments tell the variance only where its tuples share a chance. */
        if (rule->promise[use.form] != WEIR_BOUND_ABSENT &&
            !(use.form == WEIR_BOUND_FROM_EXACT && shedder->own_chances))
            plan->bounds[plan->bound_count++] = use;
    }
    return true;
}

bool bounds_check_deltas(const shedding_plan *plan, const setup *self, double windows, failure *why)
{
    knob_axis deltas = self->knobs[KNOB_DELTA];
    for (const bound_use *use = plan->bounds; use < plan->bounds + plan->bound_count; use++)
        for (size_t i = 0; use->rule->least_delta && i < deltas.count; i++) {
            double delta = deltas.values[i] / (use->options->all_windows ? windows : 1);
            if (delta < use->rule->least_delta(use->options))
                return config_fail(why, plan->options.bounds,
                                   "the bound '%s' needs a delta of at least %.2g for a window, "
                                   "and gets %.2g; raise delta, or its replicates",
                                   use->label, use->rule->least_delta(use->options), delta);
        }
    return true;
}

bool bounds_plan(shedding_plan *plan, arena *memory, const component_list *bounds, failure *why)
{
    plan->bounds = arena_new(memory, WEIR_BOUND_FORMS * bounds->count, sizeof *plan->bounds);
    for (size_t i = 0; i < bounds->count; i++)
        if (!add_uses(plan, &bounds->items[i], why))
            return false;
    return true;
}
