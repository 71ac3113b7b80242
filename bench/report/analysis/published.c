#include "report/analysis/published.h"

#include "config/bind.h"

#include <math.h>
#include <string.h>

enum {
    MAX_PUBLISHED = 2000
};

typedef struct {
    const char *source;
    const config_node *values;
} published_options;

static const weir_param params[] = {
    {.name = "source",
     .type = WEIR_PARAM_TEXT,
     .offset = offsetof(published_options, source),
     .required = true,
     .help = "the paper, and the place in it"},
    {.name = "values",
     .type = WEIR_PARAM_NODE,
     .offset = offsetof(published_options, values),
     .required = true,
     .help = "a list of {metric, DIMENSION: ..., value}; lists in one entry run in step"},
    {0},
};

const weir_descriptor published_descriptor = {.name = "published",
                                              .help = "a paper's numbers, to show beside ours",
                                              .params = params,
                                              .options_size = sizeof(published_options)};

static double read_value(arena *memory, const char *written)
{
    bool percent = string_ends_with(written, "%");
    const char *digits = arena_printf(memory, "%.*s", (int)strlen(written) - percent, written);
    double value;
    return !parse_real(digits, &value) ? NAN : percent ? value / 100 : value;
}

static bool check_name(const config_node *at, const char *what, const char *name, name_list valid,
                       failure *why)
{
    suggestion mend = names_suggest(valid, name);
    return names_have(valid, name) || config_fail(why, at, "published: unknown %s '%s'; %s", what,
                                                  name, suggestion_text(&mend));
}

static bool check_entry(const config_node *entry, name_list dimensions, name_list metrics,
                        failure *why)
{
    const config_node *values = config_find(entry, "value");
    if (!values || !config_find(entry, "metric"))
        return config_fail(why, entry, "published: an entry needs 'metric' and 'value'");
    for (size_t i = 0; i < entry->count; i++) {
        const config_node *item = entry->items[i];
        bool is_metric = string_equal(item->key, "metric");
        if (item->shape == CONFIG_LIST && item->count != config_length(values))
            return config_fail(why, item, "published: %s has %zu items, but value has %zu",
                               item->key, item->count, config_length(values));
        if (item != values && !is_metric && !check_name(item, "key", item->key, dimensions, why))
            return false;
        for (size_t j = 0; j < config_length(item); j++) {
            const char *given = config_item(item, j)->text;
            if (!*given)
                return config_fail(why, item, "published: %s takes a value or a list", item->key);
            if (is_metric && !check_name(item, "metric", given, metrics, why))
                return false;
        }
    }
    return true;
}

static const config_node *in_step(const config_node *node, size_t step)
{
    return config_item(node, node->shape == CONFIG_LIST ? step : 0);
}

static published_value read_step(arena *memory, const config_node *entry, size_t step)
{
    const config_node *metric = in_step(config_find(entry, "metric"), step);
    published_value self = {.metric = metric->text,
                            .written = in_step(config_find(entry, "value"), step)->text};
    self.value = read_value(memory, self.written);

    for (size_t i = 0; i < entry->count; i++) {
        const config_node *item = entry->items[i];
        if (string_equal(item->key, "metric") || string_equal(item->key, "value"))
            continue;
        self.where = config_with(memory, self.where, item->key, in_step(item, step));
    }
    return self;
}

bool published_read(arena *memory, const config_node *node, const schema *meaning,
                    published_list *found, failure *why)
{
    *found = (published_list){.source = ""};
    published_options options;
    if (!node)
        return true;
    if (!config_bind(node, &published_descriptor, &options, why))
        return false;
    found->source = options.source;
    found->values = arena_new(memory, MAX_PUBLISHED, sizeof *found->values);
    name_list dimensions = schema_dimensions(meaning, memory, SUMMARY);
    name_list metrics = schema_values(meaning, memory, SUMMARY);
    for (size_t i = 0; i < config_length(options.values); i++) {
        const config_node *entry = config_item(options.values, i);
        if (!check_entry(entry, dimensions, metrics, why))
            return false;
        for (size_t step = 0; step < config_length(config_find(entry, "value")); step++) {
            if (found->count == MAX_PUBLISHED)
                return config_fail(why, entry, "published: more than %d values", MAX_PUBLISHED);
            found->values[found->count++] = read_step(memory, entry, step);
        }
    }
    return true;
}
