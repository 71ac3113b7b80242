#include "experiments/network/tables.h"

enum {
    UNSCORED = 1 << EPSILON | 1 << DELTA
};

static const column_layout network_columns[] = {
    KEY_COLUMN(network_row, planner, "planner"),
    SHARED_COLUMN(network_row, method, 0),
    SHARED_COLUMN(network_row, trial, 0),
    METRIC_COLUMN(network_row, worst_nrmse, "worst query's relative RMSE", LOWER_IS_BETTER,
                  UNSCORED),
    METRIC_COLUMN(network_row, worst_ratio, "worst error over Hoeffding's, raw", LOWER_IS_BETTER,
                  UNSCORED),
    METRIC_COLUMN(network_row, worst_mre, "worst mean relative error", LOWER_IS_BETTER, UNSCORED),
    METRIC_COLUMN(network_row, overload, "offered load over capacity", NEITHER_IS_BETTER, UNSCORED),
    METRIC_COLUMN(network_row, utilisation, "load over capacity", NEITHER_IS_BETTER, UNSCORED),
    METRIC_COLUMN(network_row, planned_peak, "largest planned load over capacity",
                  NEITHER_IS_BETTER, UNSCORED),
    {0},
};

static const column_layout query_columns[] = {
    KEY_COLUMN(query_row, planner, "planner"),
    SHARED_COLUMN(query_row, method, 0),
    KEY_COLUMN(query_row, output, "query"),
    SHARED_COLUMN(query_row, trial, 0),
    METRIC_COLUMN(query_row, nrmse, "RMSE over the mean answer", LOWER_IS_BETTER, UNSCORED),
    SHARED_COLUMN(query_row, mre, UNSCORED),
    SHARED_COLUMN(query_row, mae, UNSCORED),
    SHARED_COLUMN(query_row, rmse, UNSCORED),
    SHARED_COLUMN(query_row, bias, UNSCORED),
    SHARED_COLUMN(query_row, exceed, 1 << DELTA),
    SHARED_COLUMN(query_row, n_missing, UNSCORED),
    SHARED_COLUMN(query_row, n_zero, UNSCORED),
    {0},
};

static const column_layout promise_columns[] = {
    KEY_COLUMN(promise_row, planner, "planner"),
    SHARED_COLUMN(promise_row, method, 0),
    KEY_COLUMN(promise_row, output, "query"),
    SHARED_COLUMN(promise_row, bound, 0),
    SHARED_COLUMN(promise_row, moments, 0),
    SHARED_COLUMN(promise_row, guarantee, 0),
    SHARED_COLUMN(promise_row, trial, 0),
    SHARED_COLUMN(promise_row, coverage, 1 << EPSILON),
    SHARED_COLUMN(promise_row, miss_low, 1 << EPSILON),
    SHARED_COLUMN(promise_row, miss_high, 1 << EPSILON),
    METRIC_COLUMN(promise_row, half_width, "relative error that was planned", LOWER_IS_BETTER,
                  1 << EPSILON),
    METRIC_COLUMN(promise_row, n_infinite, "windows planned with no model", LOWER_IS_BETTER,
                  1 << EPSILON),
    {0},
};

static const column_layout node_columns[] = {
    KEY_COLUMN(node_row, planner, "planner"),
    KEY_COLUMN(node_row, node, "node"),
    DATA_COLUMN(node_row, parent, "input", UNSCORED),
    DATA_COLUMN(node_row, label, "label", UNSCORED),
    SHARED_COLUMN(node_row, trial, 0),
    DATA_COLUMN(node_row, shedder_rate, "mean rate of the shedder", UNSCORED),
    DATA_COLUMN(node_row, rate, "mean rate from the source", UNSCORED),
    DATA_COLUMN(node_row, selectivity, "selectivity", UNSCORED),
    DATA_COLUMN(node_row, load, "load (cores)", UNSCORED),
    {0},
};

static const column_layout plan_columns[] = {
    KEY_COLUMN(plan_row, planner, "planner"),
    SHARED_COLUMN(plan_row, trial, 0),
    DATA_COLUMN(plan_row, start, "time (s)", UNSCORED),
    DATA_COLUMN(plan_row, offered_load, "offered load (cores)", UNSCORED),
    DATA_COLUMN(plan_row, planned_load, "planned load (cores)", UNSCORED),
    DATA_COLUMN(plan_row, load, "load (cores)", UNSCORED),
    {0},
};

static const column_layout answer_columns[] = {
    KEY_COLUMN(answer_row, planner, "planner"),
    SHARED_COLUMN(answer_row, method, 0),
    KEY_COLUMN(answer_row, output, "query"),
    SHARED_COLUMN(answer_row, trial, 0),
    SHARED_COLUMN(answer_row, window_index, UNSCORED),
    SHARED_COLUMN(answer_row, start, UNSCORED),
    SHARED_COLUMN(answer_row, tuples, UNSCORED),
    SHARED_COLUMN(answer_row, sampled, UNSCORED),
    DATA_COLUMN(answer_row, rate, "sampling rate", UNSCORED),
    SHARED_COLUMN(answer_row, exact, UNSCORED),
    SHARED_COLUMN(answer_row, estimate, UNSCORED),
    SHARED_COLUMN(answer_row, sd, UNSCORED),
    {0},
};

static const column_layout change_columns[] = {
    SHARED_COLUMN(change_row, trial, 0),
    SHARED_COLUMN(change_row, time, UNSCORED | 1 << CAPACITY),
    SHARED_COLUMN(change_row, type, UNSCORED | 1 << CAPACITY),
    SHARED_COLUMN(change_row, target, UNSCORED | 1 << CAPACITY),
    {0},
};

const table_layout network_tables[] = {
    [NETWORKS] = {"networks", "cell, planner, method and trial", network_columns},
    [ERRORS] = {"errors", "cell, planner, method, query and trial", query_columns},
    [BOUNDS] = {"bounds", "cell, planner, query and trial: the error that was planned",
                promise_columns},
    [NODES] = {"nodes", "cell, planner, node and trial", node_columns},
    [PLANS] = {"plans", "plan, of the trials whose answers are kept", plan_columns},
    [ANSWERS] = {"answers", "window, of the trials whose answers are kept", answer_columns},
    [CHANGES] = {"changes", "true change of a source", change_columns},
    {0},
};
