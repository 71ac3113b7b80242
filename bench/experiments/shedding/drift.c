/* A change can reach the answer in two ways: through the values that the query reads, or through
 * the number of tuples in a window, which a condition on a drifting column changes too. */
#include "experiments/shedding/drift.h"

#include "sources/drift/change.h"
#include "sources/where.h"

#include <string.h>

/* What a change does to the columns of a generated stream. */
typedef struct {
    const config_node *value_names; /* NULL for the generated ones: value, value2, ... */
    drift_target target;
    const config_node *column; /* NULL unless it names one */
} reach;

static drift_target target_named(const char *name)
{
    drift_target target = 0;
    while (target < TARGET_RATE && !string_equal(drift_target_names[target], name))
        target++;
    return target;
}

/* A stand-in whose values are generated anew no longer has the file's names for them. */
static const config_node *value_names_of(const config_node *config)
{
    bool replaced = config_find(config, "stand_in") && config_find_path(config, "generate.values");
    return replaced ? NULL : config_find(config, "value");
}

static bool is_value(const reach *self, const char *name)
{
    if (!self->value_names)
        return string_starts_with(name, "value") &&
               !name[strlen("value") + strspn(name + strlen("value"), "0123456789")];
    for (size_t i = 0; i < config_length(self->value_names); i++)
        if (string_equal(config_item(self->value_names, i)->text, name))
            return true;
    return false;
}

static bool alters(const reach *self, const char *name)
{
    if (string_equal(name, "key"))
        return self->target == TARGET_KEYS;
    return self->target == TARGET_VALUES &&
           (self->column ? string_equal(self->column->text, name) : is_value(self, name));
}

static bool alters_condition(const reach *self, const where_condition *condition)
{
    for (size_t i = 0; i < condition->count; i++)
        if (alters(self, condition->clauses[i].column))
            return true;
    return false;
}

static bool alters_values(const reach *self)
{
    for (size_t i = 0; i < config_length(self->value_names); i++)
        if (alters(self, config_item(self->value_names, i)->text))
            return true;
    return !self->value_names && self->target == TARGET_VALUES &&
           (!self->column || is_value(self, self->column->text));
}

static bool can_move(const shedding_plan *plan, const reach *self, const where_condition *where,
                     const where_condition *filter)
{
    bool reads_values = plan->aggregate->form != WEIR_FORM_COUNT;
    bool alters_where = alters_condition(self, where);
    bool alters_filter = alters_condition(self, filter);
    bool alters_arrivals = self->target == TARGET_ARRIVALS || alters_where;
    if (plan_is_total(plan) && (alters_filter || (alters_arrivals && plan->shape.by_time)))
        return true;
    /* A joint mixture can tie the values to the column that selects them. */
    if (self->target == TARGET_VALUES && (plan->facts.is_recorded || alters_where || alters_filter))
        return reads_values;
    return reads_values && !plan->facts.is_recorded && alters_values(self);
}

bool drift_find_movers(shedding_plan *plan, const setup *self, failure *why)
{
    const config_node *config = plan->options.source;
    /* A file's conditions see it before drift. */
    where_condition where = {0}, filter = {0};
    if (!plan->facts.is_recorded &&
        !(where_parse(self->memory, config_find(config, "where"), &where, why) &&
          where_parse(self->memory, plan->options.filter, &filter, why)))
        return false;
    for (size_t i = 0; i < config_length(self->drift); i++) {
        const config_node *change = config_item(self->drift, i);
        const config_node *target = config_find(change, "target");
        reach each = {value_names_of(config), target ? target_named(target->text) : TARGET_VALUES,
                      config_find(change, "column")};
        plan->moved_by |= (unsigned)can_move(plan, &each, &where, &filter) << each.target;
    }
    return true;
}

bool drift_moves_the_answer(const shedding_plan *plan, const stream_change *change)
{
    return plan->moved_by >> target_named(change->target) & 1;
}
