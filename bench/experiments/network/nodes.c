/* From the maps `operators` and `queries` to a forest, with each node after its parent. */
#include "experiments/network/network.h"

typedef struct {
    const config_node *input, *where, *query, *value, *window;
    int64_t cost;
    double min_rate;
} node_options;

#define NODE_PARAM(member, is_required, words)                                                     \
    {                                                                                              \
        .name = #member, .type = WEIR_PARAM_NODE, .offset = offsetof(node_options, member),        \
        .required = (is_required), .help = (words)                                                 \
    }
#define INPUT_AND_COST                                                                             \
    NODE_PARAM(input, true, "the source or operator that it reads"),                               \
    {                                                                                              \
        .name = "cost", .type = WEIR_PARAM_DURATION, .offset = offsetof(node_options, cost),       \
        .max = 3600, .help = "processor time for each tuple that reaches it"                       \
    }

const weir_descriptor network_operator_descriptor = {
    "operator", "an entry of a network's `operators`: a selection",
    (const weir_param[]){
        INPUT_AND_COST,
        NODE_PARAM(where, false, "the tuples that it passes on; by default all"),
        {0},
    },
    sizeof(node_options), NULL};

const weir_descriptor network_query_descriptor = {
    "network query", "an entry of a network's `queries`",
    (const weir_param[]){
        INPUT_AND_COST,
        NODE_PARAM(query, true, "an aggregate with one answer, such as sum, count, avg or median"),
        NODE_PARAM(value, false, "the column that it aggregates; by default the source's value"),
        NODE_PARAM(window, true, "by time, tumbling or sliding"),
        {.name = "min_rate",
         .type = WEIR_PARAM_REAL,
         .offset = offsetof(node_options, min_rate),
         .min = 1e-9,
         .max = 1,
         .help = "no plan gives it a lower rate"},
        {0},
    },
    sizeof(node_options), &(const node_options){.min_rate = 1e-4}};

typedef struct {
    arena *memory;
    network *net;
    const config_node *path[NETWORK_MAX_NODES]; /* the nodes that wait for their inputs */
    size_t depth;
} forest_reader;

static bool check_names(const network_options *options, failure *why)
{
    const config_node *maps[] = {options->sources, options->operators, options->queries};
    for (size_t i = 0; i < LENGTH(maps); i++) {
        const config_node *map = maps[i];
        if (!map)
            continue;
        if (map->shape != CONFIG_MAP || (map->count == 0 && map != options->operators))
            return config_fail(why, map, "%s must be a map from names to their settings", map->key);
        if (map->count > NETWORK_MAX_NODES / 2)
            return config_fail(why, map, "there are %zu %s; the limit is %d", map->count, map->key,
                               NETWORK_MAX_NODES / 2);
        for (size_t item = 0; item < map->count; item++) {
            const config_node *entry = map->items[item];
            if (!*entry->key)
                return config_fail(why, entry, "a name in %s is empty", map->key);
            for (size_t earlier = 0; earlier < i; earlier++)
                if (maps[earlier] && config_find(maps[earlier], entry->key))
                    return config_fail(why, entry, "'%s' is in both %s and %s; rename one",
                                       entry->key, maps[earlier]->key, map->key);
        }
    }
    return true;
}

static bool fail_input(const network_options *options, const config_node *entry,
                       const config_node *input, failure *why)
{
    if (input->shape != CONFIG_SCALAR)
        return config_fail(why, input, "the input of '%s' must be one name: a network has no joins",
                           entry->key);
    if (config_find(options->queries, input->text))
        return config_fail(
            why, input, "the input of '%s' is the query '%s'; it must be a source or an operator",
            entry->key, input->text);
    suggestion mend = {.wrong = input->text};
    for (size_t i = 0; i < options->sources->count; i++)
        suggestion_offer(&mend, options->sources->items[i]->key);
    for (size_t i = 0; options->operators && i < options->operators->count; i++)
        if (options->operators->items[i] != entry)
            suggestion_offer(&mend, options->operators->items[i]->key);
    return config_fail(why, input, "unknown input '%s' of '%s'; %s", input->text, entry->key,
                       suggestion_text(&mend));
}

static bool fail_cycle(const forest_reader *self, size_t start, failure *why)
{
    const char *names = self->path[start]->key;
    for (size_t i = self->depth; i-- > start;)
        names = arena_printf(self->memory, "%s -> %s", names, self->path[i]->key);
    return config_fail(why, self->path[start],
                       "the operators form a cycle, %s; each must lead back to a source", names);
}

static bool read_query(arena *memory, const node_options *options, network_node *node, failure *why)
{
    network_query *query = node->query = arena_new(memory, 1, sizeof *query);
    *query = (network_query){
        .value = options->value, .window = options->window, .min_rate = options->min_rate};
    if (!config_component(memory, options->query, &weir_aggregate_registry, &query->aggregate,
                          why) ||
        !window_shape_read(options->window, &query->shape, why))
        return false;
    if (!query->shape.by_time)
        return config_fail(why, options->window,
                           "a network's windows must be by time: nobody knows how many of the shed "
                           "tuples would have passed the selections");
    if (query->value && query->value->shape != CONFIG_SCALAR)
        return config_fail(why, query->value, "value must name one column");

    const weir_aggregate *aggregate = (const weir_aggregate *)query->aggregate.descriptor;
    weir_query *made;
    weir_error error;
    if (weir_query_create(aggregate, query->aggregate.options, &made, &error))
        return config_fail(why, options->query, "%s", error.message);
    weir_shape shape = made->shape;
    weir_query_destroy(made);
    if (shape.outputs != 1 || shape.columns > 1)
        return config_fail(why, options->query,
                           "a query in a network must give one answer from at most one column");
    query->column = shape.columns == 0 ? NO_INDEX : 0;
    bool names_value = query->value && shape.columns > 0;
    node->label = arena_printf(memory, "%s: %s%s%s", node->config->key, query->aggregate.label,
                               names_value ? " of " : "", names_value ? query->value->text : "");
    return true;
}

/* Adds the node, and before it any of its ancestors that are still missing. */
static bool add_node(forest_reader *self, const config_node *entry, bool is_query, size_t *index,
                     failure *why)
{
    network *net = self->net;
    for (*index = 0; *index < net->node_count; ++*index)
        if (net->nodes[*index].config == entry)
            return true;
    for (size_t i = 0; i < self->depth; i++)
        if (self->path[i] == entry)
            return fail_cycle(self, i, why);

    node_options options;
    if (!config_bind(entry, is_query ? &network_query_descriptor : &network_operator_descriptor,
                     &options, why))
        return false;
    network_node node = {.config = entry,
                         .label = entry->key,
                         .parent = NO_INDEX,
                         .cost = (double)options.cost / 1e9,
                         .where = options.where};
    const config_node *parent = config_find(net->options.operators, options.input->text);
    if (parent) {
        self->path[self->depth++] = entry;
        if (!add_node(self, parent, false, &node.parent, why))
            return false;
        self->depth--;
        node.source = net->nodes[node.parent].source;
    } else {
        while (!string_equal(net->sources[node.source].config->key, options.input->text))
            if (++node.source == net->source_count)
                return fail_input(&net->options, entry, options.input, why);
    }
    if (node.where)
        node.label = arena_printf(self->memory, "%s: %s", entry->key, node.where->text);
    if (is_query && !read_query(self->memory, &options, &node, why))
        return false;
    *index = net->node_count++;
    net->nodes[*index] = node;
    return true;
}

static bool check_all_are_read(const network *self, failure *why)
{
    bool source_is_read[NETWORK_MAX_NODES] = {0}, node_is_read[NETWORK_MAX_NODES] = {0};
    for (size_t i = self->node_count; i-- > 0;) {
        const network_node *node = &self->nodes[i];
        if (!node->query && !node_is_read[i])
            return config_fail(why, node->config, "operator '%s' feeds no query",
                               node->config->key);
        source_is_read[node->source] = true;
        if (node->parent != NO_INDEX)
            node_is_read[node->parent] = true;
    }
    for (size_t i = 0; i < self->source_count; i++)
        if (!source_is_read[i])
            return config_fail(why, self->sources[i].config, "source '%s' feeds no query",
                               self->sources[i].config->key);
    return true;
}

bool network_read_nodes(arena *memory, network *self, failure *why)
{
    const network_options *options = &self->options;
    if (!check_names(options, why))
        return false;
    self->source_count = options->sources->count;
    self->sources = arena_new(memory, self->source_count, sizeof *self->sources);
    for (size_t i = 0; i < self->source_count; i++)
        self->sources[i].config = options->sources->items[i];

    size_t operators = options->operators ? options->operators->count : 0, index;
    self->nodes = arena_new(memory, operators + options->queries->count, sizeof *self->nodes);
    forest_reader reader = {.memory = memory, .net = self};
    for (size_t i = 0; i < operators; i++)
        if (!add_node(&reader, options->operators->items[i], false, &index, why))
            return false;
    for (size_t i = 0; i < options->queries->count; i++)
        if (!add_node(&reader, options->queries->items[i], true, &index, why))
            return false;
    return check_all_are_read(self, why);
}
