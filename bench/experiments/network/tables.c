#include "experiments/network/tables.h"

enum {
    UNSCORED = 1 << EPSILON | 1 << DELTA
};

#define KEY(row, member) FIELD(row, member, FIELD_KEY, #member, 0)
#define TRIAL(row) FIELD(row, trial, FIELD_TRIAL, "trial", 0)
#define METRIC(row, member, label) FIELD(row, member, FIELD_METRIC, label, UNSCORED)
#define DATA(row, member, label) FIELD(row, member, FIELD_DATA, label, UNSCORED)

static const field network_fields[] = {
    KEY(network_row, planner),
    KEY(network_row, method),
    TRIAL(network_row),
    METRIC(network_row, worst_nrmse, "worst query's relative RMSE"),
    METRIC(network_row, worst_ratio, "worst error over Hoeffding's, raw"),
    METRIC(network_row, worst_mre, "worst mean relative error"),
    METRIC(network_row, overload, "offered load over capacity"),
    METRIC(network_row, utilisation, "load over capacity"),
    METRIC(network_row, planned_peak, "largest planned load over capacity"),
    {0},
};

static const field query_fields[] = {
    KEY(query_row, planner),
    KEY(query_row, method),
    FIELD(query_row, output, FIELD_KEY, "query", 0),
    TRIAL(query_row),
    METRIC(query_row, nrmse, "RMSE over the mean answer"),
    METRIC(query_row, mre, "mean relative error"),
    METRIC(query_row, mae, "mean absolute error"),
    METRIC(query_row, rmse, "root mean squared error"),
    METRIC(query_row, bias, "mean error"),
    FIELD(query_row, exceed, FIELD_METRIC, "share of errors above epsilon", 1 << DELTA),
    METRIC(query_row, n_missing, "windows with no answer"),
    METRIC(query_row, n_zero, "windows whose exact answer is 0"),
    {0},
};

static const field promise_fields[] = {
    KEY(promise_row, planner),
    KEY(promise_row, method),
    FIELD(promise_row, output, FIELD_KEY, "query", 0),
    KEY(promise_row, bound),
    KEY(promise_row, moments),
    KEY(promise_row, guarantee),
    TRIAL(promise_row),
    FIELD(promise_row, coverage, FIELD_METRIC, "coverage", 1 << EPSILON),
    FIELD(promise_row, miss_low, FIELD_METRIC, "share of misses, too low", 1 << EPSILON),
    FIELD(promise_row, miss_high, FIELD_METRIC, "share of misses, too high", 1 << EPSILON),
    FIELD(promise_row, half_width, FIELD_METRIC, "relative error that was planned", 1 << EPSILON),
    FIELD(promise_row, n_infinite, FIELD_METRIC, "windows planned with no model", 1 << EPSILON),
    {0},
};

static const field node_fields[] = {
    KEY(node_row, planner),
    KEY(node_row, node),
    DATA(node_row, parent, "input"),
    DATA(node_row, label, "label"),
    TRIAL(node_row),
    DATA(node_row, shedder_rate, "mean rate of the shedder"),
    DATA(node_row, rate, "mean rate from the source"),
    DATA(node_row, selectivity, "selectivity"),
    DATA(node_row, load, "load (cores)"),
    {0},
};

static const field plan_fields[] = {
    KEY(plan_row, planner),
    TRIAL(plan_row),
    DATA(plan_row, start, "time (s)"),
    DATA(plan_row, offered_load, "offered load (cores)"),
    DATA(plan_row, planned_load, "planned load (cores)"),
    DATA(plan_row, load, "load (cores)"),
    {0},
};

static const field answer_fields[] = {
    KEY(answer_row, planner),
    KEY(answer_row, method),
    FIELD(answer_row, output, FIELD_KEY, "query", 0),
    TRIAL(answer_row),
    DATA(answer_row, window_index, "window"),
    DATA(answer_row, start, "time (s)"),
    DATA(answer_row, tuples, "tuples"),
    DATA(answer_row, sampled, "sampled tuples"),
    DATA(answer_row, rate, "sampling rate"),
    DATA(answer_row, exact, "exact answer"),
    DATA(answer_row, estimate, "estimate"),
    DATA(answer_row, sd, "standard deviation"),
    {0},
};

static const field change_fields[] = {
    TRIAL(change_row),
    FIELD(change_row, time, FIELD_DATA, "time (s)", UNSCORED | 1 << CAPACITY),
    FIELD(change_row, type, FIELD_DATA, "change", UNSCORED | 1 << CAPACITY),
    FIELD(change_row, target, FIELD_DATA, "target", UNSCORED | 1 << CAPACITY),
    {0},
};

const table_layout network_tables[] = {
    [NETWORKS] = {"networks", "cell, planner, method and trial", network_fields},
    [ERRORS] = {"errors", "cell, planner, method, query and trial", query_fields},
    [BOUNDS] = {"bounds", "cell, planner, query and trial: the error that was planned",
                promise_fields},
    [NODES] = {"nodes", "cell, planner, node and trial", node_fields},
    [PLANS] = {"plans", "plan, of the trials whose answers are kept", plan_fields},
    [ANSWERS] = {"answers", "window, of the trials whose answers are kept", answer_fields},
    [CHANGES] = {"changes", "true change of a source", change_fields},
    {0},
};
