#include "sources/pipeline/columns.h"

#define MAX_TUPLES 1e11

static const char *const order_names[] = {"random", "ascending", "descending", "tied", NULL};

static const weir_param generate_params[] = {
    PARAM(generate_options, duration, DURATION, "how long the stream lasts; of a file, its start",
          SOME_TIME),
    PARAM(generate_options, tuples, INT, "or how many tuples it has, before `where`", .min = 1,
          .max = MAX_TUPLES),
    PARAM(generate_options, arrivals, NODE, "an arrival process; by default fixed, 1000 a second"),
    PARAM(generate_options, values, NODE,
          "a distribution, or a list of them for the columns value, value2, ..."),
    PARAM(generate_options, columns, NODE, "a map of further columns to their distributions"),
    PARAM(generate_options, keys, NODE, "a key distribution"),
    PARAM(generate_options, weights, NODE, "a distribution of weights"),
    PARAM(generate_options, order, CHOICE, "of the tuples, by their first value",
          .choices = order_names),
    PARAM(generate_options, deletions, REAL, "the share of the tuples that delete an earlier one",
          .max = 0.5),
    PARAM(generate_options, per_trial, BOOL,
          "a new stream and drift for each trial, in place of one stream sampled anew"),
    {0},
};

const weir_descriptor generate_descriptor = {
    .name = "generate",
    .help = "a synthetic stream; beside `file`, the columns to replace",
    .params = generate_params,
    .options_size = sizeof(generate_options),
};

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

static bool bind_options(catalog *files, recipe *self, source_options *options, failure *why)
{
    if (!config_bind(self->config, &source_descriptor, options, why) ||
        !config_bind(options->generate, &generate_descriptor, &self->generate, why))
        return false;
    if (options->dataset)
        return self->config->count == 1 ||
               config_fail(why, self->config, "a source with a dataset takes no other key");
    if (options->file)
        return !self->generate.arrivals ||
               config_fail(why, self->generate.arrivals,
                           "a file brings its own arrivals; change them with drift");
    if (options->stand_in) {
        if (!config_bind(options->stand_in, &generate_descriptor, &self->generate, why))
            return false;
        files->used_stand_in = true;
        self->config = with_stand_in(&files->memory, options, self->config);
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

static bool read_arrivals(arena *memory, recipe *self, const source_options *options, failure *why)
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

static bool describe_generated(recipe *self, failure *why)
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

static bool describe_file(recipe *self, failure *why)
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
    facts->is_recorded = true;
    facts->is_measured = self->is_plain;
    return true;
}

static void describe_columns(recipe *self)
{
    source_facts *facts = &self->facts;
    bool has_times = self->file ? facts->has_time : self->shape.time;
    facts->has_time = has_times && self->request.time != ROLE_UNUSED;
    facts->has_key = self->shape.key && self->request.key != ROLE_UNUSED;
    facts->has_weight = self->weight != NO_SLOT;
    facts->has_rate_drift = drift_has_target(&self->drift, TARGET_RATE);
    facts->per_trial = self->generate.per_trial;
    facts->column_count = self->request.column_count;
    facts->condition_count = self->request.condition_count;

    value_range range = {-INFINITY, INFINITY, false};
    if (facts->value_count) {
        range = slot_range(self, self->outputs[0]);
        for (size_t i = 0; i < self->drift.count; i++)
            if (change_reaches(&self->drift.changes[i], &self->slots[self->outputs[0]]))
                range = change_widen(&self->drift.changes[i], range);
    }
    facts->min = range.min;
    facts->max = range.max;
    facts->integer = range.integer;
}

static void warn_of_idle_changes(catalog *files, const recipe *self)
{
    for (const change *each = self->drift.changes; each < self->drift.changes + self->drift.count;
         each++) {
        if ((double)each->basics->at / 1e9 > self->facts.seconds)
            catalog_warn(files, "a change of the drift starts after the stream's end");
        if (each->basics->target == TARGET_KEYS && !self->shape.key)
            catalog_warn(files, "the drift changes keys, and this experiment reads none");
    }
}

/* A request cannot tell, as a role that one query of a sweep leaves unused may serve another. */
bool source_check_plain_values(catalog *files, const config_node *config, failure *why)
{
    if (config_find(config, "key") || config_find(config, "features") ||
        config_find(config, "label"))
        catalog_warn(files, "this kind of experiment ignores the source's key, features and label");
    const config_node *weight = config_find(config, "weight");
    weight = weight ? weight : config_find_path(config, "generate.weights");
    return !weight ||
           config_fail(why, weight,
                       "this kind of experiment reads no weights; its queries take the value");
}

bool recipe_read(catalog *files, const config_node *config, const config_node *drift,
                 const source_request *request, recipe *self, failure *why)
{
    *self = (recipe){.config = config, .request = *request};
    self->request.columns = self->request.conditions = NULL;
    source_options options;
    if (!bind_options(files, self, &options, why))
        return false;
    bool is_read = options.file || options.dataset;
    if ((!is_read && !read_arrivals(&files->memory, self, &options, why)) ||
        !slots_resolve(files, &options, drift, request, self, why) ||
        !(is_read ? describe_file(self, why) : describe_generated(self, why)))
        return false;
    describe_columns(self);
    warn_of_idle_changes(files, self);
    return drift_check_length(&self->drift, self->facts.seconds, why);
}
