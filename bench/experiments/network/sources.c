/* Opens a network's sources, and puts them on one clock. */
#include "experiments/network/network.h"

#include <math.h>

static bool reads_values(const network_node *node, size_t source_index)
{
    return node->source == source_index && node->query && node->query->column != NO_INDEX;
}

static size_t column_index(const config_node **columns, size_t *count, const config_node *name)
{
    for (size_t i = 0; i < *count; i++)
        if (string_equal(columns[i]->text, name->text))
            return i;
    columns[*count] = name;
    return (*count)++;
}

/* Also numbers the nodes' conditions, and their columns among those that queries name. */
static source_request request_for(const setup *from, network *self, size_t index)
{
    const config_node **columns = arena_new(from->memory, self->node_count, sizeof *columns);
    const config_node **conditions = arena_new(from->memory, self->node_count, sizeof *conditions);
    source_request request = {.time = ROLE_REQUIRED,
                              .columns = columns,
                              .conditions = conditions,
                              .seed = from->seed,
                              .stream_id = index};
    for (network_node *node = self->nodes; node < self->nodes + self->node_count; node++) {
        if (node->source == index && node->where) {
            node->condition = request.condition_count++;
            conditions[node->condition] = node->where;
        }
        if (reads_values(node, index) && node->query->value)
            node->query->column = column_index(columns, &request.column_count, node->query->value);
        else if (reads_values(node, index))
            request.value = ROLE_REQUIRED;
    }
    return request;
}

static bool scan_range(source *recorded, network_query *query, failure *why)
{
    source_reader *reader = source_read(recorded, 0, why);
    if (!reader)
        return false;
    query->min = INFINITY;
    query->max = -INFINITY;
    batch next;
    bool ok;
    while ((ok = source_next(reader, &next, why)) && next.count > 0) {
        for (size_t i = 0; i < next.count; i++) {
            query->min = fmin(query->min, next.values[query->column][i]);
            query->max = fmax(query->max, next.values[query->column][i]);
        }
    }
    source_close(reader);
    return ok;
}

/* A source knows the range of its value only. Another column of a file is scanned, and one that is
 * generated is opened again in that role. */
static bool find_range(const setup *from, const network_source *opened, source_request request,
                       network_query *query, failure *why)
{
    const source *measured = opened->tuples;
    if (query->value && source_describe(measured)->is_recorded)
        return scan_range(opened->tuples, query, why);
    if (query->value) {
        const config_node *config =
            config_with(from->memory, opened->config, "value", query->value);
        request.value = ROLE_REQUIRED;
        if (!(measured = source_open(from->files, config, from->drift, &request, why)))
            return false;
    }
    query->min = source_describe(measured)->min;
    query->max = source_describe(measured)->max;
    return true;
}

static bool open_source(const setup *from, network *self, size_t index, failure *why)
{
    network_source *opened = &self->sources[index];
    if (!source_check_plain_values(from->files, opened->config, why))
        return false;
    source_request request = request_for(from, self, index);
    opened->tuples = source_open(from->files, opened->config, from->drift, &request, why);
    if (!opened->tuples)
        return false;
    const source_facts *facts = source_describe(opened->tuples);
    if (facts->has_rate_drift)
        return config_fail(why, from->drift, "drift cannot change the rate: the planner sets it");

    for (network_node *node = self->nodes; node < self->nodes + self->node_count; node++) {
        if (!reads_values(node, index))
            continue;
        network_query *query = node->query;
        if (query->value)
            query->column += facts->value_count;
        if (!find_range(from, opened, request, query, why))
            return false;
    }
    return true;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

static bool choose_step(const setup *from, network *self, failure *why)
{
    int64_t step = self->options.replan, shortest = INT64_MAX, panes;
    for (const network_node *node = self->nodes; node < self->nodes + self->node_count; node++) {
        network_query *query = node->query;
        if (!query)
            continue;
        if (source_describe(self->sources[node->source].tuples)->zone &&
            query->shape.slide % DAY == 0)
            return config_fail(why, query->window,
                               "a network's clock has no local days; write the times in UTC, or "
                               "use a slide of hours");
        if (!panes_count(self->sources[node->source].tuples, &query->shape, query->window, &panes,
                         why))
            return false;
        query->windows = panes - query->shape.panes_per_window + 1;
        step = common_divisor(step, query->shape.slide);
        shortest = query->shape.slide < shortest ? query->shape.slide : shortest;
    }
    if (self->options.replan == 0)
        self->options.replan = shortest;
    self->step = (window_shape){.by_time = true, .slide = step, .panes_per_window = 1};
    for (size_t i = 0; i < self->source_count; i++)
        if (!panes_count(self->sources[i].tuples, &self->step, from->config, &panes, why))
            return fail(why, "%s (the network advances by %g s, to fit every slide and replan)",
                        why->message, (double)step / 1e9);
    return true;
}

bool network_open_sources(const setup *from, network *self, failure *why)
{
    for (size_t i = 0; i < self->source_count; i++) {
        if (!open_source(from, self, i, why))
            return false;
        const source_facts *facts = source_describe(self->sources[i].tuples);
        for (size_t earlier = 0; earlier < i; earlier++) {
            const source_facts *other = source_describe(self->sources[earlier].tuples);
            if (facts->first_time > other->last_time || other->first_time > facts->last_time)
                return config_fail(
                    why, self->sources[i].config,
                    "sources '%s' and '%s' do not overlap in time; a network has one "
                    "clock",
                    self->sources[earlier].config->key, self->sources[i].config->key);
        }
    }
    return choose_step(from, self, why);
}
