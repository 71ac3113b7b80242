#include "experiments/network/flow.h"

#include <math.h>
#include <stdlib.h>

/* What is left of a selection's counts after each plan. */
static const double SELECTIVITY_MEMORY = 0.8;

static const weir_method_type *type_of(const component *method)
{
    return (const weir_method_type *)method->descriptor;
}

static bool needs_counts(const component *method)
{
    return type_of(method)->needs_counts && type_of(method)->needs_counts(method->options);
}

static weir_status create_method(const component *given, const network_query *query,
                                 weir_method **method, weir_error *error)
{
    const weir_method_type *type = type_of(given);
    void *options = memory_new(1, type->descriptor.options_size);
    weir_status status = weir_options_load(&type->descriptor, given->options, options, error);
    if (!status && type->declare_range && query->column != NO_INDEX)
        type->declare_range(options, query->min, query->max);
    if (!status)
        status = weir_method_create(type, options, method, error);
    free(options);
    return status;
}

static weir_status start_query(const flow *self, const network_query *query, flow_node *node,
                               weir_error *error)
{
    weir_window_options shape = WEIR_WINDOW_OPTIONS_INIT;
    shape.panes = query->shape.panes_per_window;
    weir_query *made;
    weir_status status = weir_query_create((const weir_aggregate *)query->aggregate.descriptor,
                                           query->aggregate.options, &made, error);
    for (size_t i = 0; i < self->method_count && !status; i++)
        if (type_of(&self->methods[i])->needs_samples)
            weir_query_keep_tuples(made);
    if (!status)
        status = weir_window_create(made, &shape, &node->window, error);
    if (!status && self->counts)
        status = weir_window_create(made, &shape, &node->counted, error);
    weir_query_destroy(made);

    node->methods = memory_new(self->method_count, sizeof *node->methods);
    for (size_t i = 0; i < self->method_count && !status; i++)
        status = create_method(&self->methods[i], query, &node->methods[i], error);
    return status;
}

static weir_status add_to_planner(weir_planner *planner, const network_node *node,
                                  weir_error *error)
{
    size_t index;
    if (node->query)
        return weir_planner_add_query(planner, node->parent, node->query->min_rate, &index, error);
    return weir_planner_add_operator(planner, node->parent, &index, error);
}

static weir_status create_shedder(const flow *self, const flow_options *options, size_t node,
                                  weir_error *error)
{
    const weir_descriptor *descriptor = &self->shedder->descriptor;
    weir_shedder_options *own = memory_new(1, descriptor->options_size);
    memcpy(own, options->planner ? self->net->shedder.options : descriptor->defaults,
           descriptor->options_size);
    *own = (weir_shedder_options){descriptor->options_size, NULL, options->seed, node,
                                  (uint64_t)options->trial};
    weir_status status =
        weir_shedder_create_lanes(self->shedder, own, 1, &self->nodes[node].shedder, error);
    free(own);
    return status;
}

weir_status flow_start(flow *self, const network *net, const flow_options *options,
                       weir_error *error)
{
    *self = (flow){
        .net = net,
        .capacity = options->capacity,
        .nodes = memory_new(net->node_count, sizeof *self->nodes),
        .method_count = options->methods.count + 1,
        .methods = memory_new(options->methods.count + 1, sizeof *self->methods),
        .shedder = options->planner ? (const weir_shedder_type *)net->shedder.descriptor
                                    : &weir_bernoulli_shedder,
    };
    self->methods[0] =
        options->planner && options->planner->reads_answers ? net->planned_for : net->raw;
    for (size_t i = 0; i < options->methods.count; i++)
        self->methods[i + 1] = options->methods.items[i];
    for (size_t i = 0; i < self->method_count; i++)
        self->counts |= needs_counts(&self->methods[i]);
    weir_status status = WEIR_OK;
    if (options->planner)
        status =
            weir_planner_create(options->planner, options->planner_options, &self->planner, error);
    for (size_t i = 0; i < net->node_count && !status; i++) {
        flow_node *node = &self->nodes[i];
        node->shedder_rate = node->rate = 1;
        status = create_shedder(self, options, i, error);
        if (!status && self->planner)
            status = add_to_planner(self->planner, &net->nodes[i], error);
        if (!status && net->nodes[i].query)
            status = start_query(self, net->nodes[i].query, node, error);
    }
    return status;
}

void flow_stop(flow *self)
{
    for (size_t i = 0; self->nodes && i < self->net->node_count; i++) {
        flow_node *node = &self->nodes[i];
        weir_shedder_destroy(node->shedder);
        weir_window_destroy(node->window);
        weir_window_destroy(node->counted);
        for (size_t method = 0; node->methods && method < self->method_count; method++)
            weir_method_destroy(node->methods[method]);
        free(node->methods);
    }
    weir_planner_destroy(self->planner);
    free(self->nodes);
    free(self->methods);
}

/* Until a selection has seen tuples it is taken to pass them all, which errs towards shedding. */
static double update_selectivity(flow_node *node)
{
    node->recent_seen = SELECTIVITY_MEMORY * node->recent_seen + node->seen;
    node->recent_passed = SELECTIVITY_MEMORY * node->recent_passed + node->passed;
    node->seen = node->passed = 0;
    return (node->recent_passed + 1) / (node->recent_seen + 1);
}

weir_status flow_plan(flow *self, const double *arrivals, weir_error *error)
{
    const network *net = self->net;
    double unshed_output[NETWORK_MAX_NODES];
    weir_status status = WEIR_OK;
    for (size_t i = 0; i < net->node_count && !status; i++) {
        const network_node *node = &net->nodes[i];
        double input =
            node->parent == NO_INDEX ? arrivals[node->source] : unshed_output[node->parent];
        unshed_output[i] = input * update_selectivity(&self->nodes[i]);
        if (self->planner)
            status = weir_planner_set_load(self->planner, i, input * node->cost, error);
    }
    if (status || !self->planner ||
        (status = weir_planner_plan(self->planner, self->capacity, error)))
        return status;
    for (size_t i = 0; i < net->node_count; i++) {
        self->nodes[i].shedder_rate = weir_planner_shedder_rate(self->planner, i);
        self->nodes[i].rate = weir_planner_rate(self->planner, i);
    }
    return WEIR_OK;
}

double flow_work(const flow *self)
{
    double seconds = 0;
    for (size_t i = 0; i < self->net->node_count; i++)
        seconds += self->nodes[i].seen * self->net->nodes[i].cost;
    return seconds;
}

weir_status flow_close_pane(flow *self, size_t node, double start, weir_error *error)
{
    flow_node *query = &self->nodes[node];
    const weir_summary *counted = NULL;
    weir_status status = weir_window_close(query->window, &query->summary, error);
    if (!status && query->counted)
        status = weir_window_close(query->counted, &counted, error);
    if (status || !query->summary)
        return status;
    for (size_t i = 0; i < self->method_count && !status; i++) {
        weir_method_set_start(query->methods[i], start);
        status = weir_method_update(
            query->methods[i], needs_counts(&self->methods[i]) ? counted : query->summary, error);
    }
    if (status || !self->planner)
        return status;
    weir_answer answer = flow_answer(self, node, 0);
    return weir_planner_observe(self->planner, node, query->summary, &answer, error);
}

weir_answer flow_answer(const flow *self, size_t node, size_t method)
{
    weir_answer answer = WEIR_ANSWER_INIT;
    if (weir_method_answer(self->nodes[node].methods[method], 0, 0.05, &answer, NULL))
        answer.estimate = answer.sd = NAN;
    return answer;
}
