#include "experiments/classifier/learner.h"

#include "internal/method.h"
#include "sources/generate/variates.h"
#include "sources/params.h"
#include "util/components.h"

#include <stdlib.h>
#include <string.h>

typedef enum {
    BAG_WINDOWS,
    BAG_BOOTSTRAP
} bag_samples;

typedef struct {
    int64_t members;
    bag_samples samples;
} bagging_options;

static const char *const sample_names[] = {"windows", "bootstrap", NULL};

static const weir_param bagging_params[] = {
    PARAM(bagging_options, members, INT, "the classifiers that vote", .min = 1, .max = 1000),
    PARAM(bagging_options, samples, CHOICE,
          "what they learn from: the latest windows' samples, or resamples of this window's",
          .choices = sample_names),
    {0},
};

static const weir_descriptor bagging =
    DESCRIPTOR(bagging, "bagging", "a majority vote of classifiers on raw counts", .members = 11);

const weir_registry ensemble_registry = {
    "ensemble",
    "what a classifier's `methods` may list besides the methods",
    (const weir_descriptor *const[]){&bagging, NULL},
};

const weir_registry *learner_registry(arena *memory)
{
    const weir_descriptor *const *known = components_of(&weir_method_registry);
    size_t methods = 0;
    while (known[methods])
        methods++;
    const weir_descriptor **entries = arena_new(memory, methods + 2, sizeof *entries);
    memcpy(entries, known, methods * sizeof *entries);
    entries[methods] = &bagging;
    weir_registry *joined = arena_new(memory, 1, sizeof *joined);
    *joined = (weir_registry){weir_method_registry.name, weir_method_registry.help, entries};
    return joined;
}

static bagging_options bag_of(const component *method)
{
    return method && method->descriptor == &bagging ? *(const bagging_options *)method->options
                                                    : (bagging_options){.members = 1};
}

size_t learner_model_count(const component *method)
{
    return (size_t)bag_of(method).members;
}

struct learner {
    size_t row_cells, classes;
    weir_query *query;
    weir_summary *counts;
    weir_method *method;
    bool bootstraps;
    uint64_t random;
    weir_naive_bayes **models; /* a ring */
    size_t model_count, trained;
};

static weir_status create_method(const component *method, const weir_allocator *allocator,
                                 weir_method **created, weir_error *error)
{
    if (!method || method->descriptor == &bagging)
        return weir_method_create_raw(
            &(weir_method_options){sizeof(weir_method_options), allocator}, created, error);
    size_t size = method->descriptor->options_size;
    weir_method_options *options = memcpy(memory_new(1, size), method->options, size);
    *options = (weir_method_options){size, allocator};
    weir_status status =
        weir_method_create((const weir_method_type *)method->descriptor, options, created, error);
    free(options);
    return status;
}

learner *learner_create(const component *method, const weir_naive_bayes_options *layout,
                        uint64_t seed, failure *why)
{
    learner *self = memory_new(1, sizeof *self);
    *self = (learner){.row_cells = (size_t)layout->features + 1,
                      .classes = (size_t)layout->classes,
                      .bootstraps = bag_of(method).samples == BAG_BOOTSTRAP,
                      .random = seed,
                      .model_count = learner_model_count(method)};
    self->models = memory_new(self->model_count, sizeof *self->models);

    weir_error error;
    bool failed = weir_query_create_naive_bayes(layout, &self->query, &error) ||
                  create_method(method, layout->allocator, &self->method, &error);
    if (!failed && weir_method_type_of(self->method)->needs_samples)
        weir_query_keep_tuples(self->query);
    failed = failed || weir_summary_create(self->query, &self->counts, &error);
    for (size_t i = 0; !failed && i < self->model_count; i++)
        failed = weir_naive_bayes_create(layout, &self->models[i], &error);
    if (!failed)
        return self;
    failure_set(why, "%s", error.message);
    learner_destroy(self);
    return NULL;
}

void learner_destroy(learner *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->model_count; i++)
        weir_naive_bayes_destroy(self->models[i]);
    free(self->models);
    weir_method_destroy(self->method);
    weir_summary_destroy(self->counts);
    weir_query_destroy(self->query);
    free(self);
}

static bool train_next_model(learner *self, double rate, row_set sample, size_t dropped,
                             failure *why)
{
    weir_naive_bayes *model = self->models[self->trained++ % self->model_count];
    weir_error error;
    weir_summary_reset(self->counts);
    weir_kept kept = WEIR_KEPT_INIT;
    kept.count = sample.count;
    kept.columns = self->row_cells;
    kept.tuples = sample.cells;
    kept.rate = rate;
    kept.dropped = kept.dropped_sizes = kept.dropped_squares = (double)dropped;
    if (weir_summary_add_kept(self->counts, &kept, &error) ||
        weir_method_update(self->method, self->counts, &error) ||
        weir_naive_bayes_learn(model, self->method, &error))
        return fail(why, "%s", error.message);
    return true;
}

bool learner_train(learner *self, double rate, row_set sample, size_t dropped, failure *why)
{
    if (!self->bootstraps)
        return train_next_model(self, rate, sample, dropped, why);
    size_t width = self->row_cells;
    double *resample = memory_new(sample.count, width * sizeof *resample);
    bool trained = true;
    for (size_t member = 0; trained && member < self->model_count; member++) {
        for (size_t row = 0; row < sample.count; row++)
            memcpy(resample + row * width,
                   sample.cells + variate_below(&self->random, sample.count) * width,
                   width * sizeof *resample);
        trained = train_next_model(self, rate, (row_set){resample, sample.count}, dropped, why);
    }
    free(resample);
    return trained;
}

bool learner_classify(learner *self, row_set rows, size_t *classes, failure *why)
{
    size_t voters = self->trained < self->model_count ? self->trained : self->model_count;
    uint16_t *votes = memory_new(rows.count, self->classes * sizeof *votes);
    weir_error error;
    bool failed = false;
    /* The newest votes last, so a tie is its to break. */
    for (size_t age = voters; !failed && age > 0; age--) {
        const weir_naive_bayes *model = self->models[(self->trained - age) % self->model_count];
        failed = weir_naive_bayes_classify(model, rows.cells, rows.count, classes, &error);
        for (size_t row = 0; !failed && row < rows.count; row++)
            votes[row * self->classes + classes[row]]++;
    }
    for (size_t row = 0; !failed && row < rows.count; row++) {
        const uint16_t *tally = votes + row * self->classes;
        for (size_t rival = 0; rival < self->classes; rival++)
            classes[row] = tally[rival] > tally[classes[row]] ? rival : classes[row];
    }
    free(votes);
    return !failed || fail(why, "%s", error.message);
}
