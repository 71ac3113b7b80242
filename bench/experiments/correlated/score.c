#include "experiments/correlated/score.h"

#include "experiments/costs.h"
#include "measure/coverage.h"
#include "measure/errors.h"

#include <math.h>

typedef struct {
    const char *method;
    int64_t trial;
    double mre, max_error, mae, rmse, bias, exceed, doubtful;
    const char *promise;
} error_row;

typedef struct {
    const char *method, *bound, *guarantee, *moments;
    int64_t trial;
    double coverage, miss_low, miss_high, half_width, rate_needed;
} bound_row;

typedef struct {
    cost_row cost;
    double ns_per_query;
} query_cost_row;

typedef struct {
    const char *method;
    int64_t trial;
    double threshold;
    int64_t tuples;
    double exact, estimate, low, high, threshold_low;
} answer_row;

typedef struct {
    const char *method;
    int64_t trial;
    double missed_keys, false_keys, share_error, share_exceed;
} hitter_row;

static const column_layout error_columns[] = {
    SHARED_COLUMN(error_row, method, 0),
    SHARED_COLUMN(error_row, trial, 0),
    SHARED_COLUMN(error_row, mre, 0),
    METRIC_COLUMN(error_row, max_error, "greatest relative error", LOWER_IS_BETTER, 0),
    SHARED_COLUMN(error_row, mae, 0),
    SHARED_COLUMN(error_row, rmse, 0),
    SHARED_COLUMN(error_row, bias, 0),
    SHARED_COLUMN(error_row, exceed, 0),
    METRIC_COLUMN(error_row, doubtful, "share of answers marked doubtful", LOWER_IS_BETTER, 0),
    DATA_COLUMN(error_row, promise, "promise", 0),
    {0}};

static const column_layout bound_columns[] = {SHARED_COLUMN(bound_row, method, 0),
                                              SHARED_COLUMN(bound_row, bound, 0),
                                              SHARED_COLUMN(bound_row, guarantee, 0),
                                              SHARED_COLUMN(bound_row, moments, 0),
                                              SHARED_COLUMN(bound_row, trial, 0),
                                              SHARED_COLUMN(bound_row, coverage, 0),
                                              SHARED_COLUMN(bound_row, miss_low, 0),
                                              SHARED_COLUMN(bound_row, miss_high, 0),
                                              SHARED_COLUMN(bound_row, half_width, 0),
                                              DATA_COLUMN(bound_row, rate_needed, "rate needed", 0),
                                              {0}};

static const column_layout cost_columns[] = {
    COST_COLUMNS(0),
    METRIC_COLUMN(query_cost_row, ns_per_query, "CPU time per query (ns)", LOWER_IS_BETTER, 0),
    {0}};

#define ANSWER_COLUMNS                                                                             \
    SHARED_COLUMN(answer_row, method, 0), SHARED_COLUMN(answer_row, trial, 0),                     \
        DATA_COLUMN(answer_row, threshold, "threshold", 0),                                        \
        DATA_COLUMN(answer_row, tuples, "tuples selected", 0),                                     \
        SHARED_COLUMN(answer_row, exact, 0), SHARED_COLUMN(answer_row, estimate, 0),               \
        DATA_COLUMN(answer_row, low, "low end of the interval", 0),                                \
        DATA_COLUMN(answer_row, high, "high end of the interval", 0)

static const column_layout one_sided_columns[] = {ANSWER_COLUMNS, {0}};
static const column_layout answer_columns[] = {
    ANSWER_COLUMNS, DATA_COLUMN(answer_row, threshold_low, "low end of the range", 0), {0}};

static const column_layout hitter_columns[] = {
    SHARED_COLUMN(hitter_row, method, 0),
    SHARED_COLUMN(hitter_row, trial, 0),
    METRIC_COLUMN(hitter_row, missed_keys, "share of heavy keys not listed", LOWER_IS_BETTER, 0),
    METRIC_COLUMN(hitter_row, false_keys, "share of listed keys that are light", LOWER_IS_BETTER,
                  0),
    METRIC_COLUMN(hitter_row, share_error, "mean error of a listed share", LOWER_IS_BETTER, 0),
    METRIC_COLUMN(hitter_row, share_exceed, "share of listed keys off by more than epsilon",
                  LOWER_IS_BETTER, 0),
    {0}};

enum {
    ERRORS,
    BOUNDS,
    COSTS,
    ANSWERS,
    HITTERS
};

#define TABLES_WITH(answers)                                                                       \
    [ERRORS] = {"errors", "each cell, method and trial, over its thresholds", error_columns,       \
                false},                                                                            \
    [BOUNDS] = {"bounds", "each cell, method and trial: its own intervals", bound_columns, false}, \
    [COSTS] = {"costs", "each cell and method, in trial 0", cost_columns, true},                   \
    [ANSWERS] = {"answers", "each cell, method, kept trial and threshold", answers, false}

const table_layout deletions_tables[] = {TABLES_WITH(one_sided_columns), {0}};
const table_layout correlated_tables[] = {
    TABLES_WITH(answer_columns),
    [HITTERS] = {"hitters", "each cell, method and trial of heavy hitters, over its lists",
                 hitter_columns, false},
    {0}};

static const char *const promise_names[] = {[WEIR_PROMISE_NONE] = "best_effort",
                                            [WEIR_PROMISE_PROBABLE] = "probable",
                                            [WEIR_PROMISE_CERTAIN] = "certain",
                                            [WEIR_PROMISE_EXACT] = "exact"};

method_run method_run_make(const char *method, size_t thresholds)
{
    method_run made = {.answers = memory_new(thresholds, sizeof *made.answers),
                       .cost.method = method};
    for (size_t i = 0; i < thresholds; i++)
        made.answers[i] = (weir_correlated_answer)WEIR_CORRELATED_ANSWER_INIT;
    return made;
}

size_t method_run_repeats(int64_t trial, double seconds)
{
    const double seconds_for_repeats = 1;
    size_t repeats = (size_t)fmin(1 + seconds_for_repeats / fmax(seconds, 0), COST_REPEATS);
    return trial == 0 && repeats > 2 ? repeats : 1; /* two make no useful interval */
}

void score_predict(const question *asked, size_t methods, workload *work)
{
    double tuples = (double)source_describe(asked->tuples)->tuples;
    double thresholds =
        asked->thresholds
            ? (double)asked->threshold_count
            : fmin(tuples, asked->all_thresholds ? MAX_THRESHOLDS : DEFAULT_THRESHOLDS);
    work->rows[ERRORS] = work->rows[BOUNDS] = work->rows[COSTS] = (double)methods;
    work->rows[HITTERS] = asked->aggregate == WEIR_CORRELATED_HEAVY_HITTERS ? (double)methods : 0;
    work->kept_rows[ANSWERS] = (double)methods * thresholds;
    work->stream_bytes =
        2 * sizeof(uint64_t) * tuples; /* its keys, in arrays that grow by doubling */
}

void list_tally_add(list_tally *self, const heavy_keys *truth, const weir_heavy_hitter *listed,
                    size_t count, double share, double epsilon)
{
    double due = 0;
    for (size_t i = 0; i < truth->count; i++)
        due += truth->keys[i].weight >= 2 * share;
    self->due += due;
    self->missed += due;
    self->listed += (double)count;
    for (size_t i = 0; i < count; i++) {
        double exact = heavy_keys_share(truth, listed[i].key),
               error = fabs(listed[i].share - exact);
        self->missed -= exact >= 2 * share;
        self->spurious += isnan(exact) ? 1 : 0;
        self->error_sum += isnan(exact) ? 0 : error;
        self->exceeded += error > epsilon;
    }
}

static void score_lists(const scoring *where, const method_run *result)
{
    const list_tally *lists = &result->lists;
    double compared = lists->listed - lists->spurious;
    unit_emit(where->work, HITTERS, where->cell,
              &(hitter_row){result->cost.method, where->trial, lists->missed / lists->due,
                            lists->spurious / lists->listed, lists->error_sum / compared,
                            lists->exceeded / compared});
}

static void score_errors(const scoring *where, const method_run *result, arena *memory)
{
    error_tally errors = error_tally_make(memory, 1, &where->epsilon, 1, WEIR_KERNEL_PORTABLE);
    double greatest = NAN, doubtful = 0, far = 0, count = (double)where->thresholds->count;
    for (size_t i = 0; i < where->thresholds->count; i++) {
        double exact = where->exact->answers[i], estimate = result->answers[i].estimate;
        error_tally_add(&errors, exact, &estimate, NULL);
        if (exact != 0)
            greatest = fmax(greatest, fabs(estimate - exact) / exact);
        far += !(fabs(estimate - exact) <= where->epsilon);
        doubtful += result->answers[i].doubtful;
    }
    error_metrics metrics = error_tally_read(&errors, NULL, 0);
    unit_emit(where->work, ERRORS, where->cell,
              &(error_row){.method = result->cost.method,
                           .trial = where->trial,
                           .mre = metrics.mre,
                           .max_error = greatest,
                           .mae = metrics.mae,
                           .rmse = metrics.rmse,
                           .bias = metrics.bias,
                           .exceed = weir_correlated_is_share(where->asked->aggregate)
                                         ? far / count
                                         : error_tally_exceed(&errors, 0, 0),
                           .doubtful = doubtful / count,
                           .promise = promise_names[result->promise]});
}

/* Sums of real numbers in two orders differ in their last digits, which is no miss. */
#define ROUNDING 1e-12

static void score_intervals(const scoring *where, const method_run *result, arena *memory)
{
    coverage_tally intervals = coverage_tally_make(memory, 1, WEIR_KERNEL_PORTABLE);
    for (size_t i = 0; i < where->thresholds->count; i++) {
        const weir_correlated_answer *answer = &result->answers[i];
        double exact = where->exact->answers[i];
        double nearest = fmin(fmax(exact, answer->low), answer->high);
        coverage_tally_add(&intervals, fabs(nearest - exact) <= ROUNDING * exact ? nearest : exact,
                           &answer->low, &answer->high);
    }
    coverage_metrics metrics = coverage_tally_read(&intervals, 0);
    bool guaranteed =
        result->promise == WEIR_PROMISE_CERTAIN || result->promise == WEIR_PROMISE_EXACT;
    unit_emit(where->work, BOUNDS, where->cell,
              &(bound_row){.method = result->cost.method,
                           .bound = "posterior",
                           .guarantee = guaranteed ? "guaranteed" : "approximate",
                           .moments = "sample",
                           .trial = where->trial,
                           .coverage = metrics.coverage,
                           .miss_low = metrics.miss_low,
                           .miss_high = metrics.miss_high,
                           .half_width = metrics.half_width,
                           .rate_needed = NAN});
}

void score_cost(const scoring *where, const method_run *result)
{
    if (where->trial == 0)
        unit_emit(where->work, COSTS, where->cell,
                  &(query_cost_row){result->cost, result->ns_per_query});
}

void score_method_run(const scoring *where, const method_run *result)
{
    arena memory = {0};
    score_errors(where, result, &memory);
    score_intervals(where, result, &memory);
    arena_free(&memory);
    score_cost(where, result);
    if (where->exact->heavy)
        score_lists(where, result);
    if (!unit_keeps_answers(where->work, where->trial))
        return;
    for (size_t i = 0; i < where->thresholds->count; i++)
        unit_emit(where->work, ANSWERS, where->cell,
                  &(answer_row){.method = result->cost.method,
                                .trial = where->trial,
                                .threshold = where->thresholds->values[i],
                                .tuples = where->exact->selected[i],
                                .exact = where->exact->answers[i],
                                .estimate = result->answers[i].estimate,
                                .low = result->answers[i].low,
                                .high = result->answers[i].high,
                                .threshold_low =
                                    where->thresholds->lows ? where->thresholds->lows[i] : NAN});
}
