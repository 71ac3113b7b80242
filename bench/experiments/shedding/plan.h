/* A setup of the kind `shedding`, checked and ready to run. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_PLAN_H
#define BENCH_EXPERIMENTS_SHEDDING_PLAN_H

#include "experiments/kind.h"
#include "experiments/shedding/tuples.h"
#include "internal/bound.h"
#include "internal/method.h"
#include "internal/shedder.h"
#include "sources/panes.h"

/* The kind's knobs, in order. */
enum {
    KNOB_RATE,
    KNOB_EPSILON,
    KNOB_DELTA
};

typedef enum {
    NORMALITY_NONE,
    NORMALITY_ALL,
    NORMALITY_DISJOINT
} normality_windows;

typedef struct {
    const config_node *source, *window, *query, *shedder, *filter, *group_by, *methods, *bounds;
    int64_t warmup, horizon;
    bool costs;
    normality_windows normality;
} shedding_options;

/* One bound, given one kind of moments. */
typedef struct {
    const char *label;
    const weir_bound_rule *rule;
    const weir_bound_options *options;
    weir_bound_form form;
    bool guaranteed;
    double min, max; /* of the values; infinite where only the stream itself can tell */
} bound_use;

typedef struct {
    shedding_options options;
    source *stream;
    source_facts facts; /* as they were before any staging */
    unsigned moved_by;  /* a bit for each drift_target whose changes can move the exact answer */
    window_shape shape;
    tuple_layout layout; /* of the tuples that the shedder is offered */
    component shedder;
    double mean_pane; /* tuples; only expected, if the stream is generated */
    component query;
    const weir_aggregate *aggregate;
    size_t outputs;
    const char **output_names;
    /* The first `listed_methods` are the config's. Raw follows if it is not among them. */
    component *methods;
    size_t method_count, listed_methods, raw;
    bound_use *bounds;
    size_t bound_count;
    bool needs_window_range, needs_stream_range, needs_ranks;
    bool needs_samples; /* a method or bound reads each lane's kept tuples */
    bool reads_dropped; /* a method reads the evidence about dropped tuples */
    double
        call_time; /* nanoseconds that plug-ins take for a pane and rate, however few the lanes */
    double lane_bytes; /* roughly, for one rate and trial */
} shedding_plan;

static inline const weir_method_type *plan_method_type(const shedding_plan *plan, size_t method)
{
    return (const weir_method_type *)plan->methods[method].descriptor;
}

static inline const weir_shedder_type *plan_shedder_type(const shedding_plan *plan)
{
    return (const weir_shedder_type *)plan->shedder.descriptor;
}

static inline bool plan_is_total(const shedding_plan *plan)
{
    return plan->aggregate->form == WEIR_FORM_COUNT || plan->aggregate->form == WEIR_FORM_TOTAL;
}

/* A pane's rate under drift. */
static inline double drifted_rate(double rate, double factor)
{
    return factor == 1 ? rate : fmin(fmax(rate * factor, 0x1p-32), 1);
}

bool shedding_prepare(const setup *self, workload *work, failure *why);

/* How many of the trials to run side by side at this many rates. */
int64_t plan_lanes(const shedding_plan *plan, size_t rates, int64_t trials);

#endif
