#include "experiments/correlated/sketching.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <weir/shed_moments.h>
#include <weir/shedder.h>

/* On a shed stream SUM also needs the survivors' squared weights, and F2 their count. */
typedef struct {
    cost_meter meter;
    weir_correlated *main, *companion;
    weir_shedder *shedder;
    struct survivors {
        size_t positions[BATCH_TUPLES];
        uint64_t keys[BATCH_TUPLES];
        double values[BATCH_TUPLES], weights[BATCH_TUPLES], squares[BATCH_TUPLES];
    } * kept;
} sketches;

static weir_correlated_options options_for(const question *asked)
{
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    options.aggregate = asked->aggregate;
    options.k = asked->k;
    options.share = asked->share;
    options.predicate = asked->predicate;
    return options;
}

static const weir_correlated_method *method_of(const component *method)
{
    return (const weir_correlated_method *)method->descriptor;
}

weir_promise sketching_promise(const question *asked, const component *method)
{
    weir_correlated_options options = options_for(asked);
    return weir_correlated_promise(method_of(method), &options);
}

/* The config's options for the method, with what it leaves unsaid of the stream. To free(). */
static void *inform_method(const sketching *job)
{
    const weir_descriptor *descriptor = job->method->descriptor;
    char *options = memory_new(1, descriptor->options_size + 1);
    if (descriptor->options_size)
        memcpy(options, job->method->options, descriptor->options_size);
    if (!method_of(job->method)->declare_stream)
        return options;
    const threshold_truth *stream = job->stream;
    bool sized_by_keys = job->asked->aggregate == WEIR_CORRELATED_FK;
    method_of(job->method)
        ->declare_stream(options,
                         &(weir_stream_outline){stream->min, stream->max, stream->least_weight,
                                                sized_by_keys ? (int64_t)stream->keys : 0});
    for (const weir_param *param = descriptor->params; param && param->name; param++) {
        const config_node *stated = config_find(job->method->node, param->name);
        failure impossible; /* it was read once already */
        if (stated)
            config_read(stated, param, options + param->offset, &impossible);
    }
    return options;
}

static weir_status create_companion(const sketching *job, weir_correlated_options options,
                                    const void *method_options, sketches *self, weir_error *error)
{
    const weir_correlated_method *method = method_of(job->method);
    if (options.aggregate == WEIR_CORRELATED_COUNT)
        return WEIR_OK;
    if (options.aggregate == WEIR_CORRELATED_F2)
        options.aggregate = WEIR_CORRELATED_COUNT;
    if (!weir_correlated_engine_for(method, &options)) {
        method = &weir_tree_correlated;
        method_options = NULL;
    }
    return weir_correlated_create(method, &options, method_options, &self->companion, error);
}

static weir_status create(const sketching *job, sketches *self, weir_error *error)
{
    weir_correlated_options options = options_for(job->asked);
    options.allocator = &self->meter.memory.allocator;
    options.seed = sketch_seed(job->config, job->trial);
    options.epsilon = job->epsilon;
    options.delta = job->delta;
    void *method_options = inform_method(job);
    cost_meter_init(&self->meter);
    cost_meter_resume(&self->meter);
    weir_status status = weir_correlated_create(method_of(job->method), &options, method_options,
                                                &self->main, error);
    if (!status && job->rate < 1)
        status = create_companion(job, options, method_options, self, error);
    cost_meter_pause(&self->meter);
    free(method_options);
    if (status || job->rate == 1)
        return status;

    weir_shedder_options shedding = WEIR_SHEDDER_OPTIONS_INIT;
    shedding.seed = job->config->seed;
    shedding.trial = (uint64_t)job->trial;
    self->kept = memory_new(1, sizeof *self->kept);
    return weir_shedder_create(&shedding, &self->shedder, error);
}

static void destroy(sketches *self)
{
    weir_correlated_destroy(self->main);
    weir_correlated_destroy(self->companion);
    weir_shedder_destroy(self->shedder);
    free(self->kept);
}

/* Whether the library's call went well. */
static bool accepts(const sketching *job, weir_status status, const weir_error *error, failure *why)
{
    return !status || config_fail(why, job->method->node, "%s", error->message);
}

bool sketching_check(const sketching *job, failure *why)
{
    sketches self = {0};
    weir_error error;
    weir_status status = create(job, &self, &error);
    destroy(&self);
    return accepts(job, status, &error, why);
}

static weir_status feed(const sketching *job, sketches *self, const batch *next, weir_error *error)
{
    const uint64_t *keys = next->key;
    const double *values = next->values[0], *weights = next->weight, *squares = NULL;
    size_t count = next->count;
    weir_status status;
    if (self->shedder) {
        struct survivors *kept = self->kept;
        if ((status = weir_shedder_select(self->shedder, job->rate, count, kept->positions, &count,
                                          error)))
            return status;
        for (size_t i = 0; i < count; i++) {
            size_t position = kept->positions[i];
            kept->keys[i] = keys ? keys[position] : 0;
            kept->values[i] = values[position];
            kept->weights[i] = weights ? weights[position] : 1;
            kept->squares[i] = kept->weights[i] * kept->weights[i];
        }
        keys = kept->keys;
        values = kept->values;
        squares = weights ? kept->squares : NULL;
        weights = weights ? kept->weights : NULL;
    }
    cost_meter_resume(&self->meter);
    status = weir_correlated_update_real(self->main, keys, values, weights, count, error);
    if (!status && self->companion)
        status = weir_correlated_update_real(self->companion, keys, values, squares, count, error);
    cost_meter_pause(&self->meter);
    return status;
}

static weir_status ask_one(weir_correlated *sketch, const threshold_list *thresholds, size_t index,
                           weir_correlated_answer *answer, weir_error *error)
{
    if (thresholds->lows)
        return weir_correlated_between_real(sketch, thresholds->lows[index],
                                            thresholds->values[index], answer, error);
    return weir_correlated_query_real(sketch, thresholds->values[index], answer, error);
}

static weir_status ask(const sketching *job, sketches *self, const threshold_list *thresholds,
                       size_t index, weir_correlated_answer *answer, weir_error *error)
{
    weir_status status = ask_one(self->main, thresholds, index, answer, error);
    if (status || job->rate == 1)
        return status;
    if (!self->companion)
        return weir_shed_count(answer, job->rate, job->delta, answer, error);
    weir_correlated_answer beside = WEIR_CORRELATED_ANSWER_INIT;
    if ((status = ask_one(self->companion, thresholds, index, &beside, error)))
        return status;
    return job->asked->aggregate == WEIR_CORRELATED_SUM
               ? weir_shed_sum(answer, &beside, job->rate, job->delta, answer, error)
               : weir_shed_f2(answer, &beside, NULL, job->rate, job->delta, answer, error);
}

/* Destroy the sketches even if it fails. */
static bool build(const sketching *job, sketches *self, cost_row *cost, failure *why)
{
    weir_error error;
    source_reader *reader = NULL;
    batch next;
    bool ok = accepts(job, create(job, self, &error), &error, why) &&
              (reader = source_read(job->asked->tuples, job->trial, why));
    while (ok && (ok = source_next(reader, &next, why)) && next.count)
        ok = accepts(job, feed(job, self, &next, &error), &error, why);
    source_close(reader);
    *cost = cost_meter_read(&self->meter, job->method->label, job->stream->tuples);
    return ok;
}

bool sketching_time(const sketching *job, double *ns_per_tuple, failure *why)
{
    sketches self = {0};
    cost_row cost;
    bool ok = build(job, &self, &cost, why);
    destroy(&self);
    *ns_per_tuple = cost.ns_per_tuple;
    return ok;
}

static bool score_lists(const sketching *job, const sketches *self,
                        const threshold_list *thresholds, list_tally *lists, failure *why)
{
    size_t capacity = (size_t)fmin(1 / job->asked->share + 1, (double)job->stream->keys), count;
    weir_heavy_hitter *listed = memory_new(capacity, sizeof *listed);
    weir_error error;
    bool ok = true;
    for (size_t i = 0; ok && i < thresholds->count; i++)
        if ((ok = accepts(job,
                          weir_correlated_hitters_real(self->main, thresholds->values[i], listed,
                                                       capacity, &count, &error),
                          &error, why)))
            list_tally_add(lists, &job->stream->heavy[i], listed, count, job->asked->share,
                           job->epsilon);
    free(listed);
    return ok;
}

bool sketching_run(const sketching *job, const threshold_list *thresholds, method_run *result,
                   failure *why)
{
    *result = method_run_make(job->method->label, thresholds->count);
    result->promise =
        job->rate < 1 ? WEIR_PROMISE_NONE : sketching_promise(job->asked, job->method);
    sketches self = {0};
    weir_error error;
    bool ok = build(job, &self, &result->cost, why);

    double start = cpu_seconds();
    for (size_t i = 0; ok && i < thresholds->count; i++)
        ok = accepts(job, ask(job, &self, thresholds, i, &result->answers[i], &error), &error, why);
    result->ns_per_query = 1e9 * (cpu_seconds() - start) / (double)thresholds->count;
    ok = ok && (!job->stream->heavy || score_lists(job, &self, thresholds, &result->lists, why));
    destroy(&self);
    return ok;
}
