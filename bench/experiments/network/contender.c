#include "experiments/network/contender.h"

#include "experiments/network/tables.h"
#include "measure/coverage.h"
#include "measure/errors.h"

typedef struct node_tally {
    double shedder_rate, rate; /* times seconds */
    double seen, passed;

    /* For a query. */
    int64_t windows;
    double exact_sizes;
    error_tally *errors; /* by the flow's methods */
    double *promised;    /* by delta: the relative error that the planner expects of this window */
    coverage_tally *kept_promises;
} node_tally;

static void start_tally(contender *self, node_tally *tally, size_t methods)
{
    const knob_axis *epsilons = &self->work->setup->knobs[EPSILON];
    size_t deltas = self->work->setup->knobs[DELTA].count;
    tally->errors = arena_new(&self->memory, methods, sizeof *tally->errors);
    for (size_t i = 0; i < methods; i++)
        tally->errors[i] = error_tally_make(&self->memory, 1, epsilons->values, epsilons->count,
                                            WEIR_KERNEL_PORTABLE);
    tally->promised = arena_new(&self->memory, deltas, sizeof *tally->promised);
    tally->kept_promises = arena_new(&self->memory, deltas, sizeof *tally->kept_promises);
    for (size_t i = 0; i < deltas; i++)
        tally->kept_promises[i] = coverage_tally_make(&self->memory, 1, WEIR_KERNEL_PORTABLE);
}

weir_status contender_start(contender *self, const unit *work, const point *at, int64_t trial,
                            const component *planner, weir_error *error)
{
    const network *net = work->state;
    flow_options options = {.planner = &weir_hoeffding_planner,
                            .capacity = at->knobs[CAPACITY],
                            .seed = work->setup->seed,
                            .trial = trial};
    *self = (contender){.work = work, .cell = at->cell, .trial = trial};
    if (planner) {
        options.planner = (const weir_planner_type *)planner->descriptor;
        options.planner_options = planner->options;
        options.methods = net->methods;
        self->label = planner->label;
        self->planner_name = planner->descriptor->name;
    }
    self->tallies = arena_new(&self->memory, net->node_count, sizeof(node_tally));
    for (size_t i = 0; i < net->node_count; i++)
        if (net->nodes[i].query)
            start_tally(self, &self->tallies[i], options.methods.count + 1);
    return flow_start(&self->running, net, &options, error);
}

void contender_stop(contender *self)
{
    flow_stop(&self->running);
    arena_free(&self->memory);
}

static bool keeps_history(const contender *self)
{
    return self->label && unit_keeps_answers(self->work, self->trial);
}

void contender_end_plan(contender *self, const flow *exact, double start, double seconds)
{
    const flow *running = &self->running;
    for (size_t i = 0; i < running->net->node_count; i++) {
        const flow_node *node = &running->nodes[i];
        node_tally *tally = &self->tallies[i];
        tally->shedder_rate += node->shedder_rate * seconds;
        tally->rate += node->rate * seconds;
        tally->seen += node->seen;
        tally->passed += node->passed;
    }
    double spent = flow_work(running), offered = flow_work(exact);
    double planned = weir_planner_load(running->planner);
    self->seconds += seconds;
    self->spent += spent;
    self->offered += offered;
    self->planned_peak = fmax(self->planned_peak, planned);
    plan_row row = {self->label, self->trial, start, offered / seconds, planned, spent / seconds};
    if (keeps_history(self))
        unit_emit(self->work, PLANS, self->cell, &row);
}

static void emit_answers(const contender *self, const flow *exact, size_t node, double start)
{
    const flow *running = &self->running;
    answer_row row = {.planner = self->label,
                      .output = running->net->nodes[node].config->key,
                      .trial = self->trial,
                      .window_index = self->tallies[node].windows,
                      .start = start,
                      .tuples = (int64_t)weir_summary_sampled(exact->nodes[node].summary),
                      .sampled = (int64_t)weir_summary_sampled(running->nodes[node].summary),
                      .rate = running->nodes[node].rate,
                      .exact = flow_answer(exact, node, 0).estimate};
    for (size_t i = 1; i < running->method_count; i++) {
        weir_answer answer = flow_answer(running, node, i);
        row.method = running->net->methods.items[i - 1].label;
        row.estimate = answer.estimate;
        row.sd = answer.sd;
        unit_emit(self->work, ANSWERS, self->cell, &row);
    }
}

static void score_window(contender *self, size_t node, double truth)
{
    node_tally *tally = &self->tallies[node];
    tally->exact_sizes += isnan(truth) ? 0 : fabs(truth);
    for (size_t i = 0; i < self->running.method_count; i++) {
        double estimate = flow_answer(&self->running, node, i).estimate;
        error_tally_add(&tally->errors[i], truth, &estimate, NULL);
    }
    double planned_for = flow_answer(&self->running, node, 0).estimate, size = fabs(truth);
    for (size_t i = 0; i < self->work->setup->knobs[DELTA].count && truth != 0; i++)
        coverage_tally_add_around(&tally->kept_promises[i], truth, &planned_for, tally->promised[i],
                                  &size);
}

weir_status contender_close_pane(contender *self, const flow *exact, size_t node, double start,
                                 weir_error *error)
{
    flow *running = &self->running;
    node_tally *tally = &self->tallies[node];
    const knob_axis *deltas = &self->work->setup->knobs[DELTA];
    /* Asked first: closing shows the planner this very window. */
    for (size_t i = 0; i < deltas->count; i++)
        tally->promised[i] = weir_planner_error(running->planner, node, deltas->values[i]);
    weir_status status = flow_close_pane(running, node, start, error);
    if (status || !running->nodes[node].summary)
        return status;

    if (keeps_history(self))
        emit_answers(self, exact, node, start);
    if (tally->windows++ >= running->net->options.warmup)
        score_window(self, node, flow_answer(exact, node, 0).estimate);
    return WEIR_OK;
}

static query_row read_errors(const contender *self, size_t node, size_t method)
{
    const node_tally *tally = &self->tallies[node];
    const error_tally *errors = &tally->errors[method];
    error_metrics found = error_tally_read(errors, NULL, 0);
    return (query_row){
        .planner = self->label,
        .output = self->running.net->nodes[node].config->key,
        .trial = self->trial,
        .nrmse = quotient(found.rmse * (double)errors->defined, tally->exact_sizes),
        .mre = found.mre,
        .mae = found.mae,
        .rmse = found.rmse,
        .bias = found.bias,
        .n_missing = found.missing,
        .n_zero = errors->zeros,
    };
}

static network_row read_worst(const contender *self, size_t method)
{
    network_row row = {.worst_nrmse = NAN, .worst_mre = NAN};
    for (size_t node = 0; node < self->running.net->node_count; node++) {
        if (!self->running.net->nodes[node].query)
            continue;
        query_row errors = read_errors(self, node, method);
        /* A query that was never answered is the worst, by an amount that nobody knows. */
        if (errors.n_missing > 0 && isnan(errors.rmse))
            return (network_row){.worst_nrmse = NAN, .worst_mre = NAN};
        row.worst_nrmse = fmax(row.worst_nrmse, errors.nrmse);
        row.worst_mre = fmax(row.worst_mre, errors.mre);
    }
    return row;
}

static void report_network(const contender *self, const contender *baseline)
{
    const flow *running = &self->running;
    for (size_t method = 1; method < running->method_count; method++) {
        network_row row = read_worst(self, method);
        row.planner = self->label;
        row.method = running->net->methods.items[method - 1].label;
        row.trial = self->trial;
        row.worst_ratio = quotient(row.worst_nrmse, read_worst(baseline, 0).worst_nrmse);
        row.overload = self->offered / self->seconds / running->capacity;
        row.utilisation = self->spent / self->seconds / running->capacity;
        row.planned_peak = self->planned_peak / running->capacity;
        unit_emit(self->work, NETWORKS, self->cell, &row);
    }
}

static void report_query(const contender *self, size_t node)
{
    const network *net = self->running.net;
    const knob_axis *knobs = self->work->setup->knobs;
    const node_tally *tally = &self->tallies[node];
    for (size_t method = 1; method < self->running.method_count; method++) {
        query_row row = read_errors(self, node, method);
        row.method = net->methods.items[method - 1].label;
        for (size_t i = 0; i < knobs[EPSILON].count; i++) {
            row.exceed = error_tally_exceed(&tally->errors[method], i, 0);
            unit_emit(self->work, ERRORS, self->cell + (int64_t)i * knobs[EPSILON].stride, &row);
        }
    }
    for (size_t i = 0; i < knobs[DELTA].count; i++) {
        coverage_metrics found = coverage_tally_read(&tally->kept_promises[i], 0);
        promise_row row = {.planner = self->label,
                           .method = self->running.methods[0].label,
                           .output = net->nodes[node].config->key,
                           .bound = self->planner_name,
                           .moments = "sample",
                           .guarantee = "approximate",
                           .trial = self->trial,
                           .coverage = found.coverage,
                           .miss_low = found.miss_low,
                           .miss_high = found.miss_high,
                           .half_width = found.half_width,
                           .n_infinite = found.infinite};
        unit_emit(self->work, BOUNDS, self->cell + (int64_t)i * knobs[DELTA].stride, &row);
    }
}

static void report_nodes(const contender *self)
{
    const network *net = self->running.net;
    for (size_t i = 0; i < net->source_count; i++) {
        const char *name = net->sources[i].config->key;
        node_row row = {self->label, name, "", name, self->trial, NAN, NAN, NAN, NAN};
        unit_emit(self->work, NODES, self->cell, &row);
    }
    for (size_t i = 0; i < net->node_count; i++) {
        const network_node *node = &net->nodes[i];
        const node_tally *tally = &self->tallies[i];
        bool has_shedder = !node->query || node->cost > 0;
        node_row row = {.planner = self->label,
                        .node = node->config->key,
                        .parent = node->parent == NO_INDEX ? net->sources[node->source].config->key
                                                           : net->nodes[node->parent].config->key,
                        .label = node->label,
                        .trial = self->trial,
                        .shedder_rate = has_shedder ? tally->shedder_rate / self->seconds : NAN,
                        .rate = tally->rate / self->seconds,
                        .selectivity = quotient(tally->passed, tally->seen),
                        .load = tally->seen * node->cost / self->seconds};
        unit_emit(self->work, NODES, self->cell, &row);
    }
}

void contender_report(const contender *self, const contender *baseline)
{
    report_network(self, baseline);
    report_nodes(self);
    for (size_t node = 0; node < self->running.net->node_count; node++)
        if (self->running.net->nodes[node].query)
            report_query(self, node);
}
