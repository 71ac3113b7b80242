/* An engine yields each window's evidence at several rates, in several trials, with the bits that a
 * shedder and a window of libweir give, but for the last digits of the variance of values that
 * crowd round one number. The first one in engines.def that serves a job does it. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_ENGINE_H
#define BENCH_EXPERIMENTS_SHEDDING_ENGINE_H

#include "experiments/shedding/shedder.h"
#include "internal/sampling.h"

/* What the shedder has done at one rate. The engine adds to it, and the pass empties it. */
typedef struct {
    double *kept;        /* by lane, before any filter; up to date once the pane is closed */
    double least_chance; /* the least weir_kept.rate of the open pane */
    double threshold;    /* its highest weir_kept.threshold */
} shed_tally;

static inline void shed_tally_note(shed_tally *tally, double rate, double threshold)
{
    tally->least_chance = rate < tally->least_chance ? rate : tally->least_chance;
    tally->threshold = threshold > tally->threshold ? threshold : tally->threshold;
}

/* Is shown the kept tuples of every lane, as soon as the shedder has decided. */
typedef struct {
    void (*visit)(void *context, size_t rate_index, const weir_kept *by_lane);
    void *context;
} kept_visitor;

typedef struct {
    const shedding_plan *plan;
    const weir_query *query;
    size_t panes; /* in a window */
    size_t rate_count;
    shedder_order shedder;
    size_t lanes; /* consecutive trials, as in `shedder` */
    weir_kernel kernel;
    bool needs_samples;
    shed_tally *tallies; /* by rate */
    kept_visitor groups; /* if the plan has groups */
    arena *memory;       /* outlasts the engine, as the job does */
} engine_job;

/* Whether the job needs no more of a sample than the query's own evidence of all its tuples. */
static inline bool engine_job_is_plain(const engine_job *job)
{
    return !job->plan->layout.filtered && !job->plan->layout.grouped && !job->needs_samples;
}

static inline size_t engine_groups(const engine_job *job)
{
    return (job->lanes + WEIR_TRIAL_GROUP - 1) / WEIR_TRIAL_GROUP;
}

/* The draws that `bernoulli` makes in the job's trials, in that many groups. */
weir_trials *engine_trials(const engine_job *job);

/* A shedder for each rate. Those after a failure are NULL. */
bool engine_make_shedders(const engine_job *job, weir_shedder ***shedders, failure *why);

/* Is shown each lane's sample in ascending order, for the bounds that are order statistics. An
 * engine may show a rate's samples during the `close` of an earlier rate. */
typedef struct {
    void (*visit)(void *context, size_t rate_index, size_t lane, const double *sorted,
                  size_t count);
    void *context;
} sample_visitor;

typedef struct {
    bool (*serves)(const engine_job *job);

    /* `destroy` is due even if this fails. */
    bool (*create)(const engine_job *job, void **self, failure *why);
    void (*destroy)(void *self);

    /* The next tuples of the stream, all in the open pane, with that pane's rates. Every pane gets
     * a call, even if it is empty. */
    bool (*add)(void *self, const pane_piece *piece, const double *rates, failure *why);

    /* Closes the pane for one rate; it is called for each in turn. `evidence` is NULL until a
     * window is whole, and gets `samples` if the job needs them. `visitor` is NULL unless the
     * query is a quantile and a bound needs it. */
    void (*close)(void *self, size_t rate_index, weir_evidence *evidence,
                  const sample_visitor *visitor);
} engine_type;

const engine_type *engine_choose(const engine_job *job);

/* For calls of libweir whose arguments are known to be valid, and that reach no plug-in. That
 * leaves only memory to fail. */
static inline void must_succeed(weir_status status)
{
    if (status)
        memory_exhausted();
}

#endif
