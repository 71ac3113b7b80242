/* The sampled part of a window is known exactly, so only the dropped part is predicted. A sum is
 * split into how many tuples flow and what they are worth on average, and a follower tracks each.
 * Where the shedder has counted what it dropped, all that is left of the flow is the share that
 * passes a filter.
 *
 * Its gain is empirical and its interval approximate. Constant time and space per answer. */
#include "base/error.h"
#include "methods/adaptive/block.h"

typedef struct {
    weir_follower_kind flow, value;
    size_t own_doubles, flow_doubles,
        value_doubles; /* for each series; 0 for what is not followed */
} layout;

static layout layout_of(const weir_adaptive_options *options, weir_form form)
{
    bool adds_up = weir_form_adds_up(form), guarded = !options->unguarded;
    layout parts = {.flow = {.noise = WEIR_NOISE_POISSON,
                             .period = options->period,
                             .has_load_rival = options->counted,
                             .audits = guarded,
                             .limits = guarded},
                    .value = {.noise = adds_up && options->min >= 0 ? WEIR_NOISE_PROPORTIONAL
                                                                    : WEIR_NOISE_CONSTANT,
                              .period = options->period,
                              .pairs_lone_values = guarded || (adds_up && options->counted),
                              .audits = guarded,
                              .limits = guarded && adds_up}};
    if (adds_up) {
        parts.own_doubles = WEIR_BLOCK_ARRAYS;
        parts.flow_doubles = weir_follower_doubles(&parts.flow);
    }
    if (form != WEIR_FORM_COUNT)
        parts.value_doubles = weir_follower_doubles(&parts.value);
    return parts;
}

static size_t doubles_per_series(const layout *parts)
{
    return parts->own_doubles + parts->flow_doubles + parts->value_doubles;
}

static void update_block(weir_block *block, const layout *parts)
{
    size_t count = block->evidence.count;
    weir_kernel kernel = block->evidence.kernel;
    double *flow = block->state + parts->own_doubles * count,
           *value = flow + parts->flow_doubles * count;
    weir_block_observe(block);
    if (parts->flow_doubles > 0 && (block->totalled < count || block->filtered))
        weir_followers_update((weir_followers){&parts->flow, flow, count, kernel},
                              &block->flow_seen, &block->flow);
    if (parts->value_doubles > 0)
        weir_followers_update((weir_followers){&parts->value, value, count, kernel},
                              &block->value_seen, &block->value);
    weir_block_answer(block);
}

/* Series that do not fill a vector go one by one, since a lone one has its filters side by side. */
static size_t block_length(size_t series_left)
{
    enum {
        LEAST_VECTOR = 4
    };
    if (series_left < LEAST_VECTOR)
        return 1;
    return series_left < WEIR_BLOCK ? series_left - series_left % LEAST_VECTOR : WEIR_BLOCK;
}

/* The state is that of the first block of series, then that of the next. */
static void update(const void *options, void *state, const weir_evidence *evidence,
                   const weir_answers *answers)
{
    layout parts = layout_of(options, evidence->form);
    weir_block block;
    block.options = options;
    for (size_t first = 0; first < evidence->count; first += block.evidence.count) {
        block.evidence =
            weir_evidence_slice(evidence, first, block_length(evidence->count - first));
        block.answers = (weir_answers){answers->estimate + first, answers->variance + first, NULL};
        block.state = (double *)state + first * doubles_per_series(&parts);
        update_block(&block, &parts);
    }
}

static size_t state_size(const void *options, const weir_method_setting *setting)
{
    layout parts = layout_of(options, setting->form);
    return setting->series * doubles_per_series(&parts) * sizeof(double);
}

static void declare_range(void *options, double min, double max)
{
    (void)max;
    weir_adaptive_options *self = options;
    if (isnan(self->min) && isfinite(min))
        self->min = min;
}

static weir_status check(const void *options, weir_error *error)
{
    const weir_adaptive_options *self = options;
    if (self->reserved[0] || self->reserved[1])
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "adaptive: a reserved field is set");
    if (self->period == 1)
        return WEIR_FAIL(
            error, WEIR_ERROR_ARGUMENT,
            "adaptive: period is 1; a season has at least 2 windows, and 0 means none");
    return WEIR_OK;
}

static bool needs_counts(const void *options)
{
    return ((const weir_adaptive_options *)options)->counted;
}

#define OPTION(name, member, type) name, type, offsetof(weir_adaptive_options, member)

static const weir_param params[] = {
    {OPTION("min", min, WEIR_PARAM_REAL),
     .help = "a number that no value is below, by default the source's; only its sign is used"},
    {OPTION("counted", counted, WEIR_PARAM_BOOL),
     .help = "use the shedder's count of what it dropped, for sum, count and avg"},
    {OPTION("period", period, WEIR_PARAM_INT), .max = 20000, .automatic = true,
     .help = "the window lengths after which the stream repeats; 0 for no season, and auto tries 2 "
             "to 200"},
    {OPTION("loss", loss, WEIR_PARAM_CHOICE),
     .choices = (const char *const[]){"absolute", "relative", NULL},
     .help = "the error to keep small; relative biases sparse windows low"},
    {OPTION("guard", unguarded, WEIR_PARAM_BOOL), .inverted = true,
     .help = "keep near the sample, and widen intervals that have missed; false gives the answers "
             "of release 1.0"},
    {0},
};
static const weir_adaptive_options defaults = WEIR_ADAPTIVE_OPTIONS_INIT;

const weir_method_type weir_adaptive_method = {
    .descriptor = {"adaptive",
                   "predicts only the dropped tuples, with filters that learn how fast the stream "
                   "moves; the recommended method",
                   params, sizeof defaults, &defaults},
    .rotates = true,
    .reads_dropped = true,
    .knows_exact = true,
    .needs_counts = needs_counts,
    .check = check,
    .declare_range = declare_range,
    .state_size = state_size,
    .update = update,
};

weir_status weir_method_create_adaptive(const weir_adaptive_options *options, weir_method **method,
                                        weir_error *error)
{
    return weir_method_create(&weir_adaptive_method, options, method, error);
}
