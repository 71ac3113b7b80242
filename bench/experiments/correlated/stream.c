#include "experiments/correlated/stream.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    const question *asked; /* of the setup that opened it */
    bool staged, per_trial;
    threshold_list thresholds;
    threshold_truth exact; /* of trial 0 */
    struct stored_method_run {
        pthread_mutex_t lock;
        bool made;
        method_run result;
    } * stored;
} threshold_stream;

const char *const threshold_stream_keys[] = {"source", "query", "predicate", "thresholds", NULL};

void threshold_stream_close(void *opened)
{
    threshold_stream *stream = opened;
    if (stream->staged)
        source_unstage(stream->asked->tuples);
    thresholds_free(&stream->thresholds);
    threshold_truth_release(&stream->exact);
    pthread_mutex_destroy(&stream->stored->lock);
    free(stream->stored->result.answers);
    free(stream->stored);
    free(stream);
}

bool threshold_stream_open(const setup *self, const void *state, void **opened, failure *why)
{
    (void)self;
    threshold_stream *stream = memory_new(1, sizeof *stream);
    const question *asked = stream->asked = state;
    stream->per_trial = source_copy_facts(asked->tuples).per_trial;
    stream->stored = memory_new(1, sizeof *stream->stored);
    pthread_mutex_init(&stream->stored->lock, NULL);
    if (!(stream->staged = source_stage(asked->tuples, why)) ||
        !thresholds_choose(asked, &stream->thresholds, why) ||
        !threshold_truth_compute(asked, &stream->thresholds, 0, &stream->exact, why)) {
        threshold_stream_close(stream);
        return false;
    }
    *opened = stream;
    return true;
}

bool threshold_stream_run(const unit *work,
                          bool (*run_point)(const scoring *where, const double *knobs,
                                            failure *why),
                          failure *why)
{
    const threshold_stream *stream = work->stream;
    scoring where = {.work = work, .asked = stream->asked, .thresholds = &stream->thresholds};
    int64_t end = work->first_trial + work->trial_count;
    bool ok = true;
    for (where.trial = work->first_trial; ok && where.trial < end; where.trial++) {
        threshold_truth own = {0};
        where.exact = &stream->exact;
        if (stream->per_trial && where.trial > 0) {
            ok =
                threshold_truth_compute(stream->asked, &stream->thresholds, where.trial, &own, why);
            where.exact = &own;
        }
        for (size_t i = 0; ok && i < work->point_count; i++) {
            where.cell = work->points[i].cell;
            where.epsilon = work->points[i].knobs[EPSILON];
            ok = run_point(&where, work->points[i].knobs, why);
        }
        threshold_truth_release(&own);
    }
    return ok;
}

static bool make_and_score(const scoring *where, method_runner *make, const void *job, failure *why)
{
    method_run result = {0};
    bool ok = make(where, job, &result, why);
    if (ok)
        score_method_run(where, &result);
    free(result.answers);
    return ok;
}

bool make_once_and_score(const scoring *where, const char *label, method_runner *make,
                         const void *job, failure *why)
{
    const threshold_stream *stream = where->work->stream;
    if (stream->per_trial)
        return make_and_score(where, make, job, why);
    struct stored_method_run *stored = stream->stored;
    pthread_mutex_lock(&stored->lock);
    if (!stored->made) {
        free(stored->result.answers);
        stored->made = make(where, job, &stored->result, why);
    }
    bool ok = stored->made;
    method_run result = stored->result;
    pthread_mutex_unlock(&stored->lock);
    result.cost.method = label;
    if (ok)
        score_method_run(where, &result);
    return ok;
}
