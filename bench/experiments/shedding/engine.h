/* An engine yields each window's evidence at several rates, in several trials, with the bits that a
 * shedder and a window of libweir give. The first one in engines.def that serves a job does it. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_ENGINE_H
#define BENCH_EXPERIMENTS_SHEDDING_ENGINE_H

#include "internal/sampling.h"
#include "sources/source.h"

enum {
    SHEDDER_STREAM = 0 /* the kind has one shedder */
};

typedef struct {
    const weir_query *query;
    size_t panes; /* in a window */
    size_t rate_count;
    bool rates_drift; /* else each rate is the same in every pane */
    uint64_t seed, first_trial;
    size_t lanes; /* consecutive trials */
    weir_kernel kernel;
    arena *memory; /* outlasts the engine, as the job does */
} engine_job;

static inline size_t engine_groups(const engine_job *job)
{
    return (job->lanes + WEIR_TRIAL_GROUP - 1) / WEIR_TRIAL_GROUP;
}

/* The draws of the job's trials, in that many groups. */
weir_trials *engine_trials(const engine_job *job);

/* Is shown each lane's sample in ascending order, for the bounds that are order statistics. A
 * engine may show a rate's samples during the `close` of an earlier rate. */
typedef struct {
    void (*visit)(void *context, size_t rate_index, size_t lane, const double *sorted,
                  size_t count);
    void *context;
} sample_visitor;

typedef struct {
    bool (*serves)(const engine_job *job);
    void *(*create)(const engine_job *job);
    void (*destroy)(void *self);

    /* The next tuples of the stream, all in the open pane, with that pane's rates. Every pane gets
     * a call, even if it is empty. */
    void (*add)(void *self, const batch *tuples, const double *rates);

    /* Closes the pane for one rate; it is called for each in turn. `evidence` is NULL until a
     * window is whole. `visitor` is NULL unless the query is a quantile and a bound needs it. */
    void (*close)(void *self, size_t rate_index, const weir_evidence *evidence,
                  const sample_visitor *visitor);
} engine_type;

const engine_type *engine_choose(const engine_job *job);

/* For calls of libweir whose arguments are known to be valid, which leaves only memory to fail. */
static inline void must_succeed(weir_status status)
{
    if (status)
        memory_exhausted();
}

/* Some tuples of a batch as libweir takes them, one after another. It is `room`, for `count`
 * tuples, unless the batch has them that way already. */
const double *batch_rows(const batch *tuples, size_t columns, size_t first, size_t count,
                         double *room);

#endif
