/* Naive Bayes under load shedding (Law and Zaniolo, 2008, sections 4.2 and 6.2). A trial holds out
 * some rows. Each window then replays all the others through the shedder, a classifier learns from
 * the counts, and is tested on the rows held out. */
#include "experiments/classifier/split.h"
#include "experiments/costs.h"
#include "internal/hash.h"
#include "sources/params.h"

#include <stdlib.h>
#include <string.h>
#include <weir/shedder.h>

#define MAX_TABLE_CELLS 1e8
#define SPLIT_BRANCH UINT64_C(0x73706c6974)
#define BOOTSTRAP_BRANCH UINT64_C(0x626f6f74)

enum {
    RATE
};

enum {
    ERRORS,
    ANSWERS,
    COSTS
};

typedef struct {
    const config_node *source, *methods;
    double holdout;
    int64_t windows, warmup;
} classifier_options;

typedef struct {
    source *rows;
    size_t test_count;
    weir_naive_bayes_options layout;
    component_list methods;
} study;

typedef struct {
    const char *method;
    int64_t trial;
    double accuracy, accuracy_gain, accuracy_unshed, accuracy_majority;
} error_row;

typedef struct {
    const char *method;
    int64_t trial, window_index, tuples, sampled;
    double exact, estimate;
} answer_row;

static bool size_study(const classifier_options *options, study *self, failure *why)
{
    const source_facts *facts = source_describe(self->rows);
    double rows = (double)facts->tuples;
    if (rows * (double)(facts->feature_count + 1) > MAX_TABLE_CELLS)
        return config_fail(why, options->source, "the table has more than %g cells, the limit",
                           MAX_TABLE_CELLS);
    self->test_count = (size_t)round(rows * options->holdout);
    if (self->test_count == 0 || self->test_count == facts->tuples)
        return config_fail(why, options->source,
                           "a holdout of %g leaves none of the %.0f rows for %s", options->holdout,
                           rows, self->test_count ? "training" : "testing");
    self->layout = (weir_naive_bayes_options)WEIR_NAIVE_BAYES_OPTIONS_INIT;
    self->layout.features = (int64_t)facts->feature_count;
    self->layout.classes = facts->labels;
    for (size_t i = 0; i < facts->feature_count; i++)
        if (facts->categories[i] > self->layout.categories)
            self->layout.categories = facts->categories[i];
    return true;
}

static bool prepare(const setup *given, workload *work, failure *why)
{
    const classifier_options *options = given->options;
    study *self = work->state = arena_new(given->memory, 1, sizeof *self);
    if (options->warmup >= options->windows)
        return config_fail(why, config_find(given->config, "warmup"),
                           "warmup leaves none of the windows to score");
    if (config_find(options->source, "generate"))
        return config_fail(why, options->source,
                           "a classifier needs a file or a dataset, as it is");
    source_request request = {.features = ROLE_REQUIRED, .label = ROLE_REQUIRED};
    if (!setup_components(given, "methods", "[raw, law_zaniolo, adaptive, bagging]",
                          learner_registry(given->memory), &self->methods, why) ||
        !(self->rows = source_open(given->files, options->source, NULL, &request, why)) ||
        !size_study(options, self, why))
        return false;

    double models = 1;
    for (const component *method = self->methods.items;
         method < self->methods.items + self->methods.count; method++) {
        learner *tried = learner_create(method, &self->layout, 0, why);
        if (!tried)
            return config_fail(why, options->source, "%s", why->message);
        learner_destroy(tried);
        models += (double)learner_model_count(method);
    }
    double cells = (double)source_describe(self->rows)->tuples * (double)self->layout.features;
    double counts =
        (double)(self->layout.features * self->layout.categories * self->layout.classes);
    work->seconds_per_trial = 1e-8 * cells;
    work->seconds_per_point = (double)options->windows * models * (5e-10 * cells + 5e-8 * counts);
    work->rows[ERRORS] = work->rows[COSTS] = (double)self->methods.count;
    work->kept_rows[ANSWERS] =
        (double)self->methods.count * (double)(options->windows - options->warmup);
    work->unit_bytes = (2 * cells + models * counts) * sizeof(double);
    return true;
}

/* One trial's data and working space. */
typedef struct {
    const unit *work;
    const study *plan;
    int64_t number;
    split data;
    size_t *kept, *classes;
    double *sample;
    double unshed, majority; /* accuracies */
} trial;

static uint64_t trial_seed(const trial *self, uint64_t branch)
{
    return weir_seed_branch(weir_seed_branch(self->work->setup->seed, branch),
                            (uint64_t)self->number);
}

static double share_right(const trial *self)
{
    size_t right = 0;
    for (size_t row = 0; row < self->data.test.count; row++)
        right += self->classes[row] == self->data.test_classes[row];
    return (double)right / (double)self->data.test.count;
}

/* A method at one rate, part of the way through its windows. */
typedef struct {
    double rate;
    weir_shedder *shedder;
    learner *model;
    size_t sampled;
    double latency; /* nanoseconds that the model took to learn from the last window's sample */
} training;

static bool training_start(const trial *owner, const component *method,
                           const weir_allocator *allocator, training *self, failure *why)
{
    weir_shedder_options shedding = WEIR_SHEDDER_OPTIONS_INIT;
    weir_naive_bayes_options layout = owner->plan->layout;
    shedding.allocator = layout.allocator = allocator;
    shedding.seed = owner->work->setup->seed;
    shedding.trial = (uint64_t)owner->number;
    weir_error error;
    if (weir_shedder_create(&shedding, &self->shedder, &error))
        return fail(why, "%s", error.message);
    self->model = learner_create(method, &layout, trial_seed(owner, BOOTSTRAP_BRANCH), why);
    return self->model;
}

static bool training_train(const trial *owner, training *self, failure *why)
{
    row_set all = owner->data.training;
    size_t width = (size_t)owner->plan->layout.features + 1;
    weir_error error;
    if (weir_shedder_select(self->shedder, self->rate, all.count, owner->kept, &self->sampled,
                            &error))
        return fail(why, "%s", error.message);
    for (size_t i = 0; i < self->sampled; i++)
        memcpy(owner->sample + i * width, all.cells + owner->kept[i] * width,
               width * sizeof *all.cells);
    int64_t start = wall_nanoseconds();
    bool done = learner_train(self->model, self->rate, (row_set){owner->sample, self->sampled},
                              all.count - self->sampled, why);
    self->latency = wall_nanoseconds_since(start);
    return done;
}

static bool training_step(const trial *owner, training *self, failure *why)
{
    return training_train(owner, self, why) &&
           learner_classify(self->model, owner->data.test, owner->classes, why);
}

static void training_end(training *self)
{
    weir_shedder_destroy(self->shedder);
    learner_destroy(self->model);
}

/* The mean accuracy over the windows. A NULL method is the raw baseline, and stores no answers. */
static bool score(const trial *self, const component *method, const point *at, double *accuracy,
                  failure *why)
{
    const classifier_options *options = self->work->setup->options;
    training run = {.rate = at->knobs[RATE]};
    bool done = training_start(self, method, NULL, &run, why);
    double sum = 0;
    for (int64_t window = 0; done && window < options->windows; window++) {
        done = training_step(self, &run, why);
        if (!done || window < options->warmup)
            continue;
        double share = share_right(self);
        sum += share;
        if (method && unit_keeps_answers(self->work, self->number))
            unit_emit(self->work, ANSWERS, at->cell,
                      &(answer_row){method->label, self->number, window,
                                    (int64_t)self->data.training.count, (int64_t)run.sampled,
                                    self->unshed, share});
    }
    training_end(&run);
    *accuracy = sum / (double)(options->windows - options->warmup);
    return done;
}

/* One method at one rate, over all the repeats. */
typedef struct {
    window_cost_row row;
    double times[COST_REPEATS];
    double latencies[COST_REPEATS * LATENCY_WINDOWS];
    size_t repeats, latency_count;
} measured;

/* Of shedding and learning; not of classifying. */
static bool measure_once(const trial *self, const component *method, const point *at,
                         measured *found, failure *why)
{
    const classifier_options *options = self->work->setup->options;
    cost_meter meter;
    cost_meter_init(&meter);
    training run = {.rate = at->knobs[RATE]};
    cost_meter_resume(&meter);
    bool done = training_start(self, method, &meter.memory.allocator, &run, why);
    for (int64_t window = 0; done && window < options->windows; window++) {
        done = training_train(self, &run, why);
        /* The first window allocates, so its time stands only if there is no other. */
        if ((window > 0 || options->windows == 1) && window <= LATENCY_WINDOWS)
            found->latencies[found->latency_count++] = run.latency;
    }
    cost_meter_pause(&meter);
    if (done) {
        found->row.cost = cost_meter_read(&meter, method->label,
                                          (uint64_t)options->windows * self->data.training.count);
        found->times[found->repeats++] = found->row.cost.ns_per_tuple;
    }
    training_end(&run);
    return done;
}

/* The rates and methods take turns, so that a slow spell of the machine falls on all. */
static bool measure_costs(const trial *self, failure *why)
{
    const component_list *methods = &self->plan->methods;
    const point *points = self->work->points;
    size_t rows = self->work->point_count * methods->count;
    measured *found = memory_new(rows, sizeof *found);
    bool done = true;
    for (size_t repeat = 0; repeat < COST_REPEATS; repeat++)
        for (size_t i = 0; done && i < rows; i++)
            done = measure_once(self, &methods->items[i % methods->count],
                                &points[i / methods->count], &found[i], why);
    for (size_t i = 0; done && i < rows; i++) {
        cost_row_set_times(&found[i].row.cost, found[i].times, found[i].repeats);
        window_cost_set_latencies(&found[i].row, found[i].latencies, found[i].latency_count);
        unit_emit(self->work, COSTS, points[i / methods->count].cell, &found[i].row);
    }
    free(found);
    return done;
}

static bool run_point(const trial *self, const point *at, failure *why)
{
    const component_list *methods = &self->plan->methods;
    double raw, accuracy;
    if (!score(self, NULL, at, &raw, why))
        return false;
    for (const component *method = methods->items; method < methods->items + methods->count;
         method++) {
        if (!score(self, method, at, &accuracy, why))
            return false;
        unit_emit(self->work, ERRORS, at->cell,
                  &(error_row){method->label, self->number, accuracy, accuracy - raw, self->unshed,
                               self->majority});
    }
    return true;
}

static bool start_trial(arena *memory, trial *self, failure *why)
{
    split *data = &self->data;
    if (!split_make(memory, self->plan->rows, self->plan->test_count,
                    trial_seed(self, SPLIT_BRANCH), data, why))
        return false;
    size_t width = (size_t)self->plan->layout.features + 1;
    self->kept = arena_new(memory, data->training.count, sizeof *self->kept);
    self->sample = arena_new(memory, data->training.count, width * sizeof *self->sample);
    self->classes = arena_new(memory, data->test.count, sizeof *self->classes);
    for (size_t row = 0; row < data->test.count; row++)
        self->classes[row] = data->commonest_class;
    self->majority = share_right(self);

    training unshed = {.rate = 1};
    bool done = training_start(self, NULL, NULL, &unshed, why) && training_step(self, &unshed, why);
    self->unshed = share_right(self);
    training_end(&unshed);
    return done;
}

static bool run_unit(const unit *work, failure *why)
{
    bool done = true;
    for (int64_t i = 0; done && i < work->trial_count; i++) {
        arena memory = {0};
        trial current = {.work = work, .plan = work->state, .number = work->first_trial + i};
        done = start_trial(&memory, &current, why);
        for (size_t at = 0; done && at < work->point_count; at++)
            done = run_point(&current, &work->points[at], why);
        done = done && (current.number > 0 || measure_costs(&current, why));
        arena_free(&memory);
    }
    return done;
}

static const weir_param classifier_params[] = {
    PARAM(classifier_options, source, NODE, "a dataset, or a file with its features and label",
          REQUIRED),
    PARAM(classifier_options, methods, NODE,
          "methods and ensembles; by default raw, law_zaniolo, adaptive and bagging"),
    PARAM(classifier_options, holdout, REAL, "the share of the rows that a trial keeps for testing",
          .max = 1, .above_min = true, .below_max = true),
    PARAM(classifier_options, windows, INT, "how often the training rows pass the shedder",
          .min = 1, .max = 1e6),
    PARAM(classifier_options, warmup, INT, "the first windows, which are not scored", .max = 1e6),
    {0},
};

static const column_layout error_columns[] = {
    SHARED_COLUMN(error_row, method, 0),
    SHARED_COLUMN(error_row, trial, 0),
    METRIC_COLUMN(error_row, accuracy, "accuracy", HIGHER_IS_BETTER, 0),
    METRIC_COLUMN(error_row, accuracy_gain, "accuracy less that of raw", HIGHER_IS_BETTER, 0),
    METRIC_COLUMN(error_row, accuracy_unshed, "accuracy without shedding", NEITHER_IS_BETTER,
                  1 << RATE),
    METRIC_COLUMN(error_row, accuracy_majority, "accuracy of the commonest class",
                  NEITHER_IS_BETTER, 1 << RATE),
    {0},
};

static const column_layout answer_columns[] = {
    SHARED_COLUMN(answer_row, method, 0),
    SHARED_COLUMN(answer_row, trial, 0),
    SHARED_COLUMN(answer_row, window_index, 0),
    DATA_COLUMN(answer_row, tuples, "training rows", 0),
    DATA_COLUMN(answer_row, sampled, "rows sampled", 0),
    DATA_COLUMN(answer_row, exact, "accuracy without shedding", 0),
    DATA_COLUMN(answer_row, estimate, "accuracy", 0),
    {0},
};

static const column_layout cost_columns[] = {WINDOW_COST_COLUMNS(0), {0}};

const kind classifier_kind = {
    .descriptor = DESCRIPTOR(classifier, "classifier",
                             "the accuracy of naive Bayes that learns from a shed stream",
                             .holdout = 0.1, .windows = 50),
    .knobs = (const knob[]){RATE_KNOB("[0.02, 0.08, 0.15, 0.3, 0.5]"), {{0}, NULL, false}},
    .stream_keys = (const char *const[]){NULL},
    .tables = (const table_layout[]){{"errors", "cell, method and trial", error_columns, false},
                                     {"answers", "window", answer_columns, false},
                                     {"costs", "cell and method", cost_columns, true},
                                     {0}},
    .ranked_by = "[accuracy, bytes, ns_per_tuple]",
    .headline = "{rows: [rate, method], y: [accuracy, accuracy_gain], percent: true}",
    .figures = "{accuracy: {x: rate, y: accuracy, series: method, logx: true, percent: true},"
               " gain: {x: rate, y: accuracy_gain, series: method, logx: true, percent: true},"
               " learning: {from: answers, x: window_index, y: estimate, series: method,"
               "            reference: exact, percent: true}}",
    .prepare = prepare,
    .run = run_unit,
};
