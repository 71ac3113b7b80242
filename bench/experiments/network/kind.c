/* Kind `network`: several windowed queries share selections and a processor, and a planner decides
 * where to shed (Law and Zaniolo, 2008, section 2). */
#include "experiments/network/flow.h"
#include "experiments/network/tables.h"
#include "experiments/network/trial.h"

#include <math.h>

/* If every tuple of its source reached it: the mean over the source's time and `more` seconds. */
static double unshed_load(const network *net, const network_node *node, double more)
{
    const source_facts *facts = source_describe(net->sources[node->source].tuples);
    return (double)facts->tuples / (facts->seconds + more) * node->cost;
}

/* What can be known before any tuple has passed: the nodes that read a source cost this much at the
 * least rates of the queries below them. */
static double least_load(const network *net)
{
    double rates[NETWORK_MAX_NODES] = {0}, load = 0;
    for (size_t i = net->node_count; i-- > 0;) {
        const network_node *node = &net->nodes[i];
        if (node->query)
            rates[i] = node->query->min_rate;
        if (node->parent == NO_INDEX)
            load += unshed_load(net, node, (double)net->options.replan / 1e9) * rates[i];
        else
            rates[node->parent] = fmax(rates[node->parent], rates[i]);
    }
    return load;
}

static bool check_capacities(const setup *self, const network *net, failure *why)
{
    double least = least_load(net);
    for (size_t i = 0; i < self->knobs[CAPACITY].count; i++)
        if (least > self->knobs[CAPACITY].values[i])
            return config_fail(why, net->options.queries,
                               "no feasible plan: with every query at its min_rate the load is at "
                               "least %.4g, above the capacity of %g; raise the capacity, or lower "
                               "min_rate or the costs",
                               least, self->knobs[CAPACITY].values[i]);
    return true;
}

static const char *idleness_notice(const setup *self, const network *net)
{
    double most = 0;
    for (size_t i = 0; i < net->node_count; i++)
        most += unshed_load(net, &net->nodes[i], 0);
    for (size_t i = 0; i < self->knobs[CAPACITY].count; i++)
        if (!(most <= self->knobs[CAPACITY].values[i]))
            return NULL;
    return arena_printf(
        self->memory,
        "the mean load is at most %.3g cores, within every capacity, so only bursts "
        "will be shed",
        most);
}

static const char *warmup_notice(const setup *self, const network *net)
{
    int64_t warmup = net->options.warmup;
    for (const network_node *node = net->nodes; node < net->nodes + net->node_count; node++)
        if (node->query && warmup > 0 && warmup >= node->query->windows)
            return arena_printf(
                self->memory, "warmup is %lld, so none of the %lld windows of '%s' is scored",
                (long long)warmup, (long long)node->query->windows, node->config->key);
    return NULL;
}

static bool check_method(const component *given, failure *why)
{
    weir_method *method;
    weir_error error;
    if (weir_method_create((const weir_method_type *)given->descriptor, given->options, &method,
                           &error))
        return config_fail(why, given->node, "%s", error.message);
    weir_method_destroy(method);
    return true;
}

static bool read_methods(const setup *self, network *net, failure *why)
{
    arena *memory = self->memory;
    const config_node *planned = net->options.planned_for;
    if (!setup_components(self, "methods", "[raw, adaptive]", &weir_method_registry, &net->methods,
                          why) ||
        !config_component(memory, config_scalar(memory, "", "raw"), &weir_method_registry,
                          &net->raw, why) ||
        !config_component(memory, planned ? planned : config_scalar(memory, "", "adaptive"),
                          &weir_method_registry, &net->planned_for, why))
        return false;
    for (size_t i = 0; i < net->methods.count; i++)
        if (!check_method(&net->methods.items[i], why))
            return false;
    return check_method(&net->planned_for, why);
}

static void count_rows(const network *net, double steps, workload *work)
{
    double planners = (double)net->planners.count, methods = (double)net->methods.count;
    work->rows[NETWORKS] = planners * methods;
    work->rows[NODES] = planners * (double)(net->source_count + net->node_count);
    double nanoseconds = steps * (double)net->step.slide;
    work->kept_rows[PLANS] = planners * nanoseconds / (double)net->options.replan;
    for (const network_node *node = net->nodes; node < net->nodes + net->node_count; node++) {
        if (!node->query)
            continue;
        work->rows[ERRORS] += planners * methods;
        work->rows[BOUNDS] += planners;
        work->kept_rows[ANSWERS] +=
            planners * methods * nanoseconds / (double)node->query->shape.slide;
    }
}

static void estimate_work(const network *net, workload *work)
{
    double tuples = 0, steps = 0;
    for (size_t i = 0; i < net->source_count; i++) {
        int64_t panes = 0;
        failure unused;
        panes_count(net->sources[i].tuples, &net->step, net->sources[i].config, &panes, &unused);
        steps = fmax(steps, (double)panes);
        tuples += (double)source_describe(net->sources[i].tuples)->tuples;
    }
    double nodes = (double)net->node_count;
    work->seconds_per_trial = tuples * (40e-9 + 3e-9 * nodes);
    work->seconds_per_point =
        (double)(net->planners.count + 1) * (3e-9 * tuples + 5e-6 * nodes * steps);
    work->unit_bytes = nodes * sizeof(node_chunk);
    /* Mostly the chunk that each shedder holds. */
    work->trial_bytes = (double)(net->planners.count + 1) * nodes * sizeof(tuple_list);
    count_rows(net, steps, work);
}

static bool prepare(const setup *self, workload *work, failure *why)
{
    network *net = arena_new(self->memory, 1, sizeof *net);
    net->options = *(const network_options *)self->options;
    if (!setup_components(self, "planners", "[hoeffding, clt, posterior]", &weir_planner_registry,
                          &net->planners, why) ||
        !read_methods(self, net, why) || !network_read_nodes(self->memory, net, why) ||
        !network_open_sources(self, net, why) || !network_choose_shedder(self->memory, net, why) ||
        !check_capacities(self, net, why))
        return false;
    const char *unscored = warmup_notice(self, net);
    *work = (workload){.state = net, .notice = unscored ? unscored : idleness_notice(self, net)};
    estimate_work(net, work);
    return true;
}

static void unstage(const network *net, size_t count)
{
    for (size_t i = 0; i < count; i++)
        source_unstage(net->sources[i].tuples);
}

static bool open_stream(const setup *self, const void *state, void **stream, failure *why)
{
    (void)self;
    const network *net = state;
    for (size_t i = 0; i < net->source_count; i++) {
        if (!source_stage(net->sources[i].tuples, why)) {
            unstage(net, i);
            return false;
        }
    }
    *stream = (void *)net;
    return true;
}

static void close_stream(void *stream)
{
    unstage(stream, ((const network *)stream)->source_count);
}

static bool run(const unit *work, failure *why)
{
    for (int64_t i = 0; i < work->trial_count; i++)
        if (!network_run_trial(work, work->first_trial + i, why))
            return false;
    return true;
}

#define NODE_PARAM(member, is_required, words)                                                     \
    {                                                                                              \
        .name = #member, .type = WEIR_PARAM_NODE, .offset = offsetof(network_options, member),     \
        .required = (is_required), .help = (words)                                                 \
    }

static const weir_param params[] = {
    NODE_PARAM(sources, true, "a map of named sources"),
    NODE_PARAM(operators, false, "a map of named selections"),
    NODE_PARAM(queries, true, "a map of named queries"),
    NODE_PARAM(planners, false, "by default hoeffding, clt and posterior"),
    NODE_PARAM(methods, false, "by default raw and adaptive; they share each planner's samples"),
    NODE_PARAM(planned_for, false,
               "the method whose answers the planner `posterior` reads; by default adaptive"),
    NODE_PARAM(shedder, false,
               "of every node; any that decides tuple by tuple. By default bernoulli"),
    {.name = "replan",
     .type = WEIR_PARAM_DURATION,
     .offset = offsetof(network_options, replan),
     .max = INFINITY,
     .help = "the time between two plans; 0 is the shortest slide"},
    {.name = "smoothing",
     .type = WEIR_PARAM_REAL,
     .offset = offsetof(network_options, smoothing),
     .max = 1,
     .above_min = true,
     .help = "the weight of the latest plan's arrivals in the forecast for the next"},
    {.name = "warmup",
     .type = WEIR_PARAM_INT,
     .offset = offsetof(network_options, warmup),
     .max = INFINITY,
     .help = "the first windows of each query, which are not scored"},
    {0},
};

static const knob knobs[] = {
    {{.name = "capacity",
      .type = WEIR_PARAM_REAL,
      .max = 1e9,
      .above_min = true,
      .help = "processor seconds for each second of the streams; 1 is one core"},
     "1",
     false},
    EPSILON_KNOB(true),
    DELTA_KNOB(true),
    {{0}, NULL, false},
};

static const char headline[] =
    "[{rows: [capacity, planner, method], y: [overload, utilisation, worst_nrmse, worst_ratio]},"
    " {rows: [capacity, output, planner], y: coverage}]";

static const char figures[] =
    "network: {title: The network and its rates, type: tree, from: nodes, value: shedder_rate,\n"
    "        facet: planner}\n"
    "load: {title: Load against capacity, from: plans, x: start,\n"
    "        y: [offered_load, planned_load, load], facet: planner, reference: capacity,\n"
    "        ylabel: load (cores), logy: true}\n"
    "rates: {title: The rate of each query, from: answers, x: start, y: rate, series: output,\n"
    "        facet: planner, logy: true}\n"
    "errors: {title: Errors over time, from: answers, x: start, y: relative_error,\n"
    "        series: method, facet: [output, planner]}\n"
    "by_query: {title: Error by query, type: bars, x: output, y: nrmse, series: planner,\n"
    "        facet: method}\n"
    "worst: {title: Error of the worst query, x: overload, along: capacity, y: worst_nrmse,\n"
    "        series: planner, facet: method, logx: true}\n";

const kind network_kind = {
    .descriptor = {"network",
                   "queries that share selections and a capacity, under several planners", params,
                   sizeof(network_options), &(const network_options){.smoothing = 0.5}},
    .knobs = knobs,
    .stream_keys = (const char *const[]){"sources", "operators", "queries", NULL},
    .takes_drift = true,
    .tables = network_tables,
    .unlisted_methods = 1U << BOUNDS,
    .ranked_by = "[worst_nrmse]",
    .headline = headline,
    .figures = figures,
    .prepare = prepare,
    .open_stream = open_stream,
    .close_stream = close_stream,
    .run = run,
};
