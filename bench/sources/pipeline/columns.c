/* A generated column is drawn only if something uses it. Its seed comes from its name, so that
 * changes no other column. */
#include "sources/pipeline/columns.h"

enum {
    MAX_GROUP_COLUMNS = 4 /* so that each has room for a port number */
};

typedef struct {
    stream_plan *plan;
    const source_options *options;
    const source_request *request;
    arena *memory;
    plan_column *offered; /* all that `generate` can make; its values come first */
    size_t offered_count, generated_values;
} resolver;

static const plan_column *find_offer(const resolver *self, const char *name)
{
    for (size_t i = 0; i < self->offered_count; i++)
        if (string_equal(self->offered[i].name, name))
            return &self->offered[i];
    return NULL;
}

static bool offer_drawn(resolver *self, const char *name, const config_node *node, failure *why)
{
    if (find_offer(self, name))
        return config_fail(why, node, "the stream already has a column '%s'", name);
    plan_column *offer = &self->offered[self->offered_count++];
    *offer = (plan_column){.name = name, .origin = ORIGIN_DRAWN};
    return distribution_read(self->memory, node, &offer->drawn, why);
}

static bool list_offers(resolver *self, failure *why)
{
    const generate_options *generate = &self->plan->generate;
    const config_node *columns = generate->columns, *weights = generate->weights;
    if (columns && columns->shape != CONFIG_MAP)
        return config_fail(why, columns, "columns must be a map, as in {port: uniform}");
    size_t values = self->generated_values = config_length(generate->values);
    size_t named = columns ? columns->count : 0;
    self->offered = arena_new(self->memory, values + named + 3, sizeof *self->offered);

    for (size_t i = 0; i < values; i++)
        if (!offer_drawn(self, i ? arena_printf(self->memory, "value%zu", i + 1) : "value",
                         config_item(generate->values, i), why))
            return false;
    if (!self->options->file) {
        self->offered[self->offered_count++] = (plan_column){.name = "time", .origin = ORIGIN_TIME};
        if (generate->keys)
            self->offered[self->offered_count++] =
                (plan_column){.name = "key", .origin = ORIGIN_KEY};
    }
    if (!weights && generate->deletions > 0 && !config_length(self->options->weight))
        weights = config_scalar(self->memory, "the defaults", "constant");
    if (weights && !offer_drawn(self, "weight", weights, why))
        return false;
    for (size_t i = 0; i < named; i++)
        if (!config_is_null(columns->items[i]) &&
            !offer_drawn(self, columns->items[i]->key, columns->items[i], why))
            return false;
    return true;
}

static size_t add_column(resolver *self, plan_column added)
{
    self->plan->columns[self->plan->shape.numbers] = added;
    return self->plan->shape.numbers++;
}

static size_t use_offer(resolver *self, const plan_column *offer)
{
    stream_plan *plan = self->plan;
    for (size_t i = 0; i < plan->shape.numbers; i++)
        if (plan->columns[i].origin != ORIGIN_READ && plan->columns[i].name == offer->name)
            return i;
    plan->shape.time |= offer->origin == ORIGIN_TIME;
    plan->shape.key |= offer->origin == ORIGIN_KEY;
    return add_column(self, *offer);
}

static bool report_unknown(const resolver *self, const char *name, const config_node *at,
                           failure *why)
{
    suggestion mend = {.wrong = name};
    for (size_t i = 0; i < self->offered_count; i++)
        suggestion_offer(&mend, self->offered[i].name);
    for (size_t i = 0; i < self->plan->shape.numbers; i++)
        if (self->plan->columns[i].origin == ORIGIN_READ)
            suggestion_offer(&mend, self->plan->columns[i].name);
    return config_fail(why, at, "the stream has no column '%s' in use; %s", name,
                       suggestion_text(&mend));
}

static bool use_named(resolver *self, const char *name, const config_node *at, size_t *index,
                      failure *why)
{
    const plan_column *offer = find_offer(self, name);
    if (!offer)
        return report_unknown(self, name, at, why);
    *index = use_offer(self, offer);
    return true;
}

static bool changes_values(const config_node *drift)
{
    for (size_t i = 0; i < config_length(drift); i++) {
        const config_node *target = config_find(config_item(drift, i), "target");
        if (!target || string_equal(target->text, drift_target_names[TARGET_VALUES]))
            return true;
    }
    return false;
}

/* Asks the file for whatever is not generated. Its numbers become the first columns. */
static bool read_file(resolver *self, catalog *files, const config_node *drift, failure *why)
{
    stream_plan *plan = self->plan;
    source_request asked = *self->request;
    const config_node **columns = arena_new(self->memory, asked.column_count, sizeof *columns);
    asked.columns = columns;
    asked.column_count = 0;
    for (size_t i = 0; i < self->request->column_count; i++)
        if (!find_offer(self, self->request->columns[i]->text))
            columns[asked.column_count++] = self->request->columns[i];
    if (config_length(drift) || plan->generate.duration)
        asked.time = ROLE_REQUIRED;
    asked.value = self->generated_values ? ROLE_UNUSED : asked.value;
    asked.key = plan->generate.keys ? ROLE_UNUSED : asked.key;
    asked.weight = plan->generate.weights ? ROLE_UNUSED : asked.weight;
    asked.has_range &= !self->generated_values && !changes_values(drift);

    recording file;
    if (!catalog_record(files, plan->config, &asked, &file, why))
        return false;
    if (file.was_sorted && self->request->time != ROLE_REQUIRED)
        catalog_warn(files,
                     "the rows are out of time order. Drift and generate.duration sort them, "
                     "but cells with neither keep the file's order, and so have other count "
                     "windows and samples; sort the file to compare them");
    plan->file = file.tuples;
    plan->groups = file.groups;
    plan->digest = file.digest;
    plan->facts = file.facts;
    plan->shape = file.tuples->shape;
    plan->shape.numbers = 0;

    const config_node *values = self->options->value;
    for (size_t i = 0; i < file.facts.value_count; i++)
        add_column(self, (plan_column){.name = values ? config_item(values, i)->text : "value"});
    for (size_t i = 0; i < asked.column_count; i++)
        add_column(self, (plan_column){.name = columns[i]->text});
    if (file.facts.has_weight)
        plan->weight =
            add_column(self, (plan_column){.name = config_item(self->options->weight, 0)->text});
    return true;
}

static bool choose_values(resolver *self, failure *why)
{
    stream_plan *plan = self->plan;
    const config_node *named = plan->file ? NULL : self->options->value;
    if (self->request->value == ROLE_UNUSED)
        return true;
    size_t count = named                    ? config_length(named)
                   : self->generated_values ? self->generated_values
                                            : plan->facts.value_count;
    if (!count && self->request->value == ROLE_REQUIRED)
        return config_fail(why, plan->config,
                           "generate needs 'values', such as {type: lognormal, sigma: 1}");
    if (count > 1 && !self->request->many_values)
        return config_fail(why, named ? named : plan->generate.values,
                           "there are %zu value columns, and the query takes one", count);
    for (size_t i = 0; i < count; i++) {
        size_t *output = &plan->outputs[plan->output_count++];
        if (!named)
            *output = self->generated_values ? use_offer(self, &self->offered[i]) : i;
        else if (!use_named(self, config_item(named, i)->text, named, output, why))
            return false;
    }
    return true;
}

static bool choose_outputs(resolver *self, failure *why)
{
    stream_plan *plan = self->plan;
    size_t next_read = plan->facts.value_count;
    if (!choose_values(self, why))
        return false;
    size_t values = plan->facts.value_count = plan->output_count;
    for (size_t i = 0; i < self->request->column_count; i++) {
        const config_node *name = self->request->columns[i];
        size_t *output = &plan->outputs[plan->output_count++];
        if (plan->file && !find_offer(self, name->text))
            *output = next_read++;
        else if (!use_named(self, name->text, name, output, why))
            return false;
    }
    for (size_t i = 0; i < (values ? values : plan->output_count); i++)
        plan->columns[plan->outputs[i]].is_value = true;
    return true;
}

static bool choose_weight(resolver *self, failure *why)
{
    stream_plan *plan = self->plan;
    const config_node *named = plan->file ? NULL : self->options->weight;
    if (self->request->weight == ROLE_UNUSED)
        return plan->generate.deletions == 0 ||
               config_fail(why, config_find_path(plan->config, "generate.deletions"),
                           "deletions are negative weights, and this experiment reads no weights");
    if (config_length(named) > 1)
        return config_fail(why, named, "weight must be one column here, not %zu",
                           config_length(named));
    if (config_length(named))
        return use_named(self, config_item(named, 0)->text, named, &plan->weight, why);
    if (find_offer(self, "weight"))
        plan->weight = use_offer(self, find_offer(self, "weight"));
    return plan->weight != NO_COLUMN || self->request->weight == ROLE_OPTIONAL ||
           config_fail(why, plan->config, "generate needs 'weights' or 'deletions'");
}

static bool read_test(resolver *self, const config_node *node, plan_test *test, failure *why)
{
    if (!where_parse(self->memory, node, &test->condition, why))
        return false;
    test->columns = arena_new(self->memory, test->condition.count, sizeof *test->columns);
    for (size_t i = 0; i < test->condition.count; i++) {
        const where_clause *clause = &test->condition.clauses[i];
        if (!use_named(self, clause->column, node, &test->columns[i], why))
            return false;
        if (isnan(clause->number))
            return config_fail(why, node, "the generated column %s holds numbers, and '%s' is text",
                               clause->column, clause->literal);
    }
    return true;
}

static bool read_tests(resolver *self, failure *why)
{
    stream_plan *plan = self->plan;
    const source_request *request = self->request;
    plan->shape.flags = request->condition_count + (request->filter != NULL);
    plan->conditions = arena_new(self->memory, plan->shape.flags, sizeof *plan->conditions);
    for (size_t i = 0; i < plan->shape.flags; i++)
        if (!read_test(self,
                       i < request->condition_count ? request->conditions[i] : request->filter,
                       &plan->conditions[i], why))
            return false;
    return read_test(self, self->options->where, &plan->where, why);
}

static bool choose_groups(resolver *self, failure *why)
{
    stream_plan *plan = self->plan;
    const config_node *named = self->request->group_by;
    size_t count = plan->group_column_count = config_length(named);
    if (named && (!count || count > MAX_GROUP_COLUMNS))
        return config_fail(why, named, "group_by takes 1 to %d columns of a generated stream",
                           MAX_GROUP_COLUMNS);
    plan->shape.group = named;
    plan->group_columns = arena_new(self->memory, count, sizeof *plan->group_columns);
    for (size_t i = 0; i < count; i++)
        if (!use_named(self, config_item(named, i)->text, named, &plan->group_columns[i], why))
            return false;
    return true;
}

static bool names_its_column(const resolver *self, const change *changing, failure *why)
{
    const char *name = changing->basics->column;
    bool known = !name || find_offer(self, name);
    for (size_t i = 0; !known && i < self->plan->shape.numbers; i++)
        known = change_reaches(changing, &self->plan->columns[i]);
    return known || report_unknown(self, name, changing->node, why);
}

/* Orders and some keys follow the first value, which is then made even if no one asks for it. */
static bool read_keys_and_drift(resolver *self, const config_node *drift, failure *why)
{
    stream_plan *plan = self->plan;
    const generate_options *generate = &plan->generate;
    bool is_drawn = self->generated_values > 0;
    value_range range = is_drawn ? self->offered[0].drawn.range
                                 : (value_range){plan->facts.min, plan->facts.max, false};
    const value_range *values = is_drawn || (plan->file && plan->facts.value_count) ? &range : NULL;
    if ((generate->keys && !key_law_read(self->memory, generate->keys, values, &plan->keys, why)) ||
        !drift_read(self->memory, drift, values, &plan->drift, why))
        return false;
    if (!values && generate->order != ORDER_RANDOM)
        return config_fail(why, config_find_path(plan->config, "generate.order"),
                           "an order follows the values, and there are none");

    plan->shape.key |= generate->keys && self->request->key != ROLE_UNUSED;
    if (!plan->shape.key)
        plan->keys = (key_law){0};
    if (!plan->shape.key && self->request->key == ROLE_REQUIRED)
        return config_fail(why, plan->config,
                           "generate needs 'keys', such as {type: uniform, n: 1000}");

    bool is_followed = generate->order != ORDER_RANDOM || plan->keys.reads_values;
    for (size_t i = 0; i < plan->drift.count; i++) {
        is_followed |= plan->drift.changes[i].keys.reads_values;
        if (!names_its_column(self, &plan->drift.changes[i], why))
            return false;
    }
    if (is_followed)
        plan->lead = is_drawn ? use_offer(self, &self->offered[0]) : 0;
    return true;
}

/* A count asks for no values, but its conditions and groups must see them drift all the same. */
static void mark_unasked_values(resolver *self)
{
    stream_plan *plan = self->plan;
    const config_node *named = self->options->value;
    for (size_t i = 0; i < (named ? config_length(named) : self->generated_values); i++)
        for (size_t j = 0; j < plan->shape.numbers; j++)
            plan->columns[j].is_value |= string_equal(
                plan->columns[j].name, named ? config_item(named, i)->text : self->offered[i].name);
}

bool plan_columns_resolve(catalog *files, const source_options *options, const config_node *drift,
                          const source_request *request, stream_plan *into, failure *why)
{
    resolver self = {into, options, request, .memory = catalog_memory(files)};
    if (!list_offers(&self, why))
        return false;
    size_t most = self.offered_count + config_length(options->value) + request->column_count + 2;
    into->columns = arena_new(self.memory, most, sizeof *into->columns);
    into->outputs = arena_new(self.memory, most, sizeof *into->outputs);
    into->lead = into->weight = NO_COLUMN;

    bool is_read = options->file || options->dataset;
    if (!(is_read ? read_file(&self, files, drift, why)
                  : read_tests(&self, why) && choose_groups(&self, why)) ||
        !choose_outputs(&self, why) || !choose_weight(&self, why) ||
        !read_keys_and_drift(&self, drift, why))
        return false;
    if (!is_read && !into->output_count)
        mark_unasked_values(&self);
    return true;
}
