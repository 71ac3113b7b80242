#include "sources/pipeline/resolve.h"

#include "sources/pipeline/columns.h"

/* The config with `generate` laid over `stand_in`, as if it had been written so. */
static const config_node *with_stand_in(arena *memory, const source_options *options,
                                        const config_node *config)
{
    const config_node *merged = options->stand_in, *generate = options->generate;
    for (size_t i = 0; generate && i < generate->count; i++)
        merged = config_with(memory, merged, generate->items[i]->key, generate->items[i]);
    if (config_find(generate, "values"))
        config = config_with(memory, config, "value", NULL);
    return config_with(memory, config, "generate", merged);
}

static size_t count_keys(const config_node *map)
{
    size_t count = 0;
    for (size_t i = 0; i < map->count; i++)
        count += !config_is_null(map->items[i]);
    return count;
}

static bool bind_options(catalog *files, stream_plan *self, source_options *options, failure *why)
{
    if (!config_bind(self->config, &source_descriptor, options, why) ||
        !config_bind(options->generate, &generate_descriptor, &self->generate, why))
        return false;
    if (options->dataset)
        return count_keys(self->config) == 1 ||
               config_fail(why, self->config, "a source with a dataset takes no other key");
    if (options->file)
        return !self->generate.arrivals ||
               config_fail(why, self->generate.arrivals,
                           "a file brings its own arrivals; change them with drift");
    if (options->flow && !options->stand_in)
        return config_fail(why, options->flow,
                           "flow adds up the rows of a file, and there is none");
    if (options->stand_in) {
        if (!config_bind(options->stand_in, &generate_descriptor, &self->generate, why))
            return false;
        catalog_note_stand_in(files);
        self->config = with_stand_in(catalog_memory(files), options, self->config);
        return config_bind(self->config, &source_descriptor, options, why) &&
               config_bind(options->generate, &generate_descriptor, &self->generate, why);
    }
    return options->generate ||
           config_fail(why, self->config, "source needs 'file', 'generate' or 'dataset'");
}

static bool check_role(const config_node *named, const char *role, failure *why)
{
    return !named || string_equal(named->text, role) ||
           config_fail(why, named, "the %s of a generated stream is its column '%s'", role, role);
}

static bool read_arrivals(arena *memory, stream_plan *self, const source_options *options,
                          failure *why)
{
    const generate_options *generate = &self->generate;
    if (self->request.features == ROLE_REQUIRED || self->request.label == ROLE_REQUIRED)
        return config_fail(why, options->generate,
                           "a generated stream has no categories; give a file or a dataset");
    if (!generate->duration == !generate->tuples)
        return config_fail(why, options->generate, "generate needs one of 'duration' and 'tuples'");
    const config_node *process =
        generate->arrivals ? generate->arrivals : config_scalar(memory, "the defaults", "fixed");
    return check_role(options->time, "time", why) && check_role(options->key, "key", why) &&
           config_component(memory, process, &arrival_registry, &self->arrivals, why);
}

static bool describe_generated(stream_plan *self, failure *why)
{
    const generate_options *generate = &self->generate;
    source_facts *facts = &self->facts;
    double per_second = ((const arrival_options *)self->arrivals.options)->per_second;
    facts->seconds = generate->duration ? (double)generate->duration / 1e9
                                        : (double)(generate->tuples - 1) / per_second;
    double tuples = generate->tuples ? (double)generate->tuples : ceil(facts->seconds * per_second);
    if (tuples > MAX_TUPLES || facts->seconds > 3e9)
        return config_fail(why, self->config,
                           "the stream would have %.3g tuples in %.3g s; the limits are %g and 3e9",
                           tuples, facts->seconds, MAX_TUPLES);
    facts->tuples = (uint64_t)tuples;
    facts->tuples_exact = generate->tuples && !self->where.condition.count;
    facts->last_time = generate->duration ? generate->duration - 1 : FOREVER;

    bool is_sorted = generate->order == ORDER_ASCENDING || generate->order == ORDER_DESCENDING;
    self->shape.time |=
        self->request.time != ROLE_UNUSED || self->drift.count || generate->duration || is_sorted;
    return true;
}

static bool describe_file(stream_plan *self, failure *why)
{
    const generate_options *generate = &self->generate;
    source_facts *facts = &self->facts;
    if (generate->order == ORDER_ASCENDING || generate->order == ORDER_DESCENDING)
        self->shape.time = true; /* the sort needs the room */
    self->origin = facts->has_time ? facts->first_time : 0;
    uint64_t span = facts->has_time ? (uint64_t)facts->last_time - (uint64_t)facts->first_time : 0;
    if (self->drift.count && span > INT64_MAX / 2)
        return config_fail(why, self->config, "the times span %.0f years, too many for drift",
                           (double)span / 3.15576e16);

    facts->tuples_exact = !drift_has_target(&self->drift, TARGET_ARRIVALS);
    if (generate->duration && (uint64_t)generate->duration <= span) {
        double share = (double)generate->duration / (double)span;
        span = (uint64_t)generate->duration - 1;
        facts->last_time = facts->first_time + (int64_t)span;
        facts->tuples = (uint64_t)ceil(share * (double)facts->tuples);
        facts->tuples_exact = false;
    }
    if (generate->tuples && (uint64_t)generate->tuples < facts->tuples)
        facts->tuples = (uint64_t)generate->tuples;
    facts->seconds = (double)span / 1e9;

    self->is_plain = !config_find(self->config, "generate");
    for (size_t i = 0; i < self->drift.count; i++)
        self->is_plain &= self->drift.changes[i].basics->target == TARGET_RATE;
    self->keeps_values =
        generate->order != ORDER_TIED && !drift_has_target(&self->drift, TARGET_VALUES);
    facts->is_recorded = true;
    facts->is_measured = self->is_plain;
    return true;
}

static value_range drifted_range(const stream_plan *self, size_t index)
{
    value_range range = plan_column_range(self, index);
    for (size_t i = 0; i < self->drift.count; i++)
        if (change_reaches(&self->drift.changes[i], &self->columns[index]))
            range = change_widen(&self->drift.changes[i], range);
    return range;
}

/* How many values a generated column can have, after drift. */
static double most_values(const stream_plan *self, size_t index)
{
    const plan_column *column = &self->columns[index];
    if (column->origin == ORIGIN_KEY)
        return drift_has_target(&self->drift, TARGET_KEYS) ? INFINITY : self->keys.most_keys;
    value_range range = drifted_range(self, index);
    return floor(range.max) - ceil(range.min) + 1;
}

static void describe_groups(stream_plan *self)
{
    double groups = self->group_column_count > 0;
    for (size_t i = 0; i < self->group_column_count; i++)
        groups *= fmax(most_values(self, self->group_columns[i]), 1);
    self->facts.groups = (uint64_t)fmin(groups, (double)self->facts.tuples);
}

static void describe_columns(stream_plan *self)
{
    source_facts *facts = &self->facts;
    bool has_times = self->file ? facts->has_time : self->shape.time;
    facts->has_time = has_times && self->request.time != ROLE_UNUSED;
    facts->has_key = self->shape.key && self->request.key != ROLE_UNUSED;
    facts->has_weight = self->weight != NO_COLUMN;
    facts->has_rate_drift = drift_has_target(&self->drift, TARGET_RATE);
    facts->per_trial = self->generate.per_trial;
    facts->column_count = self->request.column_count;
    facts->condition_count = self->request.condition_count;

    value_range range = facts->value_count ? drifted_range(self, self->outputs[0])
                                           : (value_range){-INFINITY, INFINITY, false};
    facts->min = range.min;
    facts->max = range.max;
    facts->integer = range.integer;
}

static void warn_of_idle_changes(catalog *files, const stream_plan *self)
{
    for (const change *each = self->drift.changes; each < self->drift.changes + self->drift.count;
         each++) {
        if ((double)each->basics->at / 1e9 > self->facts.seconds)
            catalog_warn(files, "a change of the drift starts after the stream's end");
        if (each->basics->target == TARGET_KEYS && !self->shape.key)
            catalog_warn(files, "the drift changes keys, and this experiment reads none");
    }
}

bool stream_plan_resolve(catalog *files, const config_node *config, const config_node *drift,
                         const source_request *request, stream_plan *self, failure *why)
{
    *self = (stream_plan){.config = config, .request = *request};
    self->request.columns = self->request.conditions = NULL;
    source_options options;
    if (!bind_options(files, self, &options, why))
        return false;
    bool is_read = options.file || options.dataset;
    if ((!is_read && !read_arrivals(catalog_memory(files), self, &options, why)) ||
        !plan_columns_resolve(files, &options, drift, request, self, why) ||
        !(is_read ? describe_file(self, why) : describe_generated(self, why)))
        return false;
    describe_columns(self);
    if (!is_read)
        describe_groups(self);
    if (!source_zone(&options, &self->facts.zone, why))
        return false;
    warn_of_idle_changes(files, self);
    return drift_check_length(&self->drift, self->facts.seconds, why);
}
