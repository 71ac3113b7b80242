/* The key `shedder`: which shedders can serve a network, and the values that they read. */
#include "experiments/network/network.h"

static bool check_query(const network *net, const network_node *node, const network_query *valued,
                        failure *why)
{
    const weir_shedder_type *type = (const weir_shedder_type *)net->shedder.descriptor;
    const network_query *query = node->query;
    const char *name = type->descriptor.name;
    if (query->column != NO_INDEX && query->column != valued->column)
        return config_fail(why, node->config,
                           "the shedder '%s' goes by one value, but the queries of the source '%s' "
                           "read several columns",
                           name, net->sources[node->source].config->key);
    bool is_sum = ((const weir_aggregate *)query->aggregate.descriptor)->form == WEIR_FORM_TOTAL;
    if (!is_sum &&
        weir_shedder_may_miss_zeros(type, net->shedder.options, valued->min, valued->max))
        return config_fail(why, node->config,
                           "the shedder '%s' never keeps a value of 0, so the query '%s' would be "
                           "biased; use {type: %s, plus_mean: true}",
                           name, node->config->key, name);
    return true;
}

/* All the shedders of a source go by the column that its queries read. */
static bool choose_column(network *net, size_t source_index, failure *why)
{
    const network_query *valued = NULL;
    for (const network_node *node = net->nodes; node < net->nodes + net->node_count; node++)
        if (!valued && node->source == source_index && node->query &&
            node->query->column != NO_INDEX)
            valued = node->query;
    if (!valued)
        return config_fail(
            why, net->options.shedder,
            "the shedder '%s' goes by values, but no query of the source '%s' reads any",
            net->shedder.descriptor->name, net->sources[source_index].config->key);
    net->sources[source_index].shed_column = valued->column;
    for (const network_node *node = net->nodes; node < net->nodes + net->node_count; node++)
        if (node->source == source_index && node->query && !check_query(net, node, valued, why))
            return false;
    return true;
}

bool network_choose_shedder(arena *memory, network *self, failure *why)
{
    const config_node *named = self->options.shedder;
    if (!config_component(memory, named ? named : config_scalar(memory, "", "bernoulli"),
                          &weir_shedder_registry, &self->shedder, why))
        return false;
    const weir_shedder_type *type = (const weir_shedder_type *)self->shedder.descriptor;
    if (type->decides != WEIR_DECIDES_AT_ONCE)
        return config_fail(why, named,
                           "the shedder '%s' holds a pane before it decides, but a network's nodes "
                           "pass each tuple on at once; use one such as 'blocks'",
                           type->descriptor.name);
    for (size_t i = 0; i < self->source_count; i++) {
        self->sources[i].shed_column = NO_INDEX;
        if (type->reads_values && !choose_column(self, i, why))
            return false;
    }
    return true;
}
