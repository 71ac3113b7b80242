/* What can be known of a grouped sweep before it runs. */
#include "experiments/shedding/group.h"
#include "internal/groups.h"

/* Growing a table by doubling leaves it half empty at worst, and the old one lives until it has
 * been copied. */
static const double room_per_group = 3;

static bool is_clt(const config_node *bound)
{
    const config_node *type = bound->shape == CONFIG_MAP ? config_find(bound, "type") : bound;
    return type && string_equal(type->text, "clt");
}

bool group_check(const shedding_plan *plan, const setup *self, failure *why)
{
    const shedding_options *options = &plan->options;
    if (!weir_groups_serve(plan->aggregate->form))
        return config_fail(why, options->group_by,
                           "group_by is for the queries sum, count and avg, and not for '%s'",
                           plan->query.descriptor->name);
    if (options->normality)
        return config_fail(why, config_find(self->config, "normality"),
                           "normality tests one series of answers, and group_by makes many");
    for (size_t i = 0; i < config_length(options->bounds); i++)
        if (i > 0 || !is_clt(config_item(options->bounds, i)))
            return config_fail(
                why, config_item(options->bounds, i),
                "with group_by the only bound is clt; to study another on one group, "
                "use `filter`");
    return true;
}

static double at_most_all(const shedding_plan *plan, double groups)
{
    return fmin(groups, (double)plan->facts.groups);
}

/* At most, in the table of a sample. */
static double groups_held(const shedding_plan *plan, double rate, double window_tuples)
{
    double sampled = window_tuples * rate;
    return at_most_all(plan, rate < 1 ? WEIR_GROUP_LEASE * sampled : sampled);
}

bool group_size(shedding_plan *plan, double rate, double window_tuples, failure *why)
{
    double held = fmax(groups_held(plan, rate, window_tuples), at_most_all(plan, window_tuples));
    if (held > WEIR_GROUPS_MAX)
        return config_fail(why, plan->options.group_by,
                           "up to %.3g groups may be alive at once, and the limit is %d; use a "
                           "shorter window, or fewer groups",
                           held, WEIR_GROUPS_MAX);
    double panes = (double)plan->shape.panes_per_window;
    double entries = panes * at_most_all(plan, window_tuples * rate / panes);
    plan->lane_bytes += room_per_group * WEIR_GROUP_BYTES * groups_held(plan, rate, window_tuples) +
                        WEIR_GROUP_BYTES * entries / 2;
    return true;
}

/* The constants are nanoseconds, to within a factor of a few. */
void group_estimate_work(const shedding_plan *plan, double rate, double panes, workload *work)
{
    double tuples = (double)plan->facts.tuples;
    double window_tuples = tuples / panes * (double)plan->shape.panes_per_window;
    double groups = fmax(groups_held(plan, rate, window_tuples), at_most_all(plan, window_tuples));
    double answers = panes * groups * (double)plan->method_count;
    work->seconds_per_trial += 1e-9 * tuples * 10;
    work->seconds_per_point += 1e-9 * (tuples * rate * 50 + answers * 60);
    work->trial_group = 1;
    work->kept_rows[TABLE_ANSWERS] = panes * groups * (double)plan->listed_methods;
}
