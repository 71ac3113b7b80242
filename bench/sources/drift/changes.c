#include "sources/drift/change.h"
#include "sources/generate/variates.h"

#include <float.h>

const char *const drift_target_names[] = {"values", "arrivals", "keys", "rate", NULL};

#define BASICS                                                                                     \
    PARAM(change_basics, target, CHOICE, "what changes", .choices = drift_target_names),           \
        PARAM(change_basics, column, TEXT, "the one column that changes; by default all values"),  \
        PARAM(change_basics, at, DURATION, "when it begins", ANY_TIME)
#define EVERY PARAM(change_basics, every, DURATION, "the time between two draws", SOME_TIME)

/* Arrivals follow a smooth change in this many legs. */
enum {
    SMOOTH_LEGS = 1000
};

static stretch smooth_stretch(double factor, int64_t elapsed, int64_t span)
{
    int64_t leg = span / SMOOTH_LEGS + 1, until = elapsed + leg;
    return (stretch){factor, elapsed < span && until > span ? span : until, true};
}

/* From `first` to `last` in a straight line. */
static stretch slide(double first, double last, int64_t elapsed, int64_t duration)
{
    if (elapsed >= duration)
        return (stretch){last, FOREVER, false};
    double done = (double)elapsed / (double)duration;
    return smooth_stretch(first + (last - first) * done, elapsed, duration);
}

/* The options of a change between 1 and one other factor begin with it. */
typedef struct {
    change_basics basics;
    double factor;
} step_options, ramp_options;

#define FACTOR(help) PARAM(step_options, factor, REAL, help, NOT_NEGATIVE, REQUIRED)

static factor_range one_to_factor(const void *options)
{
    double factor = ((const step_options *)options)->factor;
    return (factor_range){fmin(factor, 1), fmax(factor, 1)};
}

static const weir_param step_params[] = {
    BASICS,
    FACTOR("what it multiplies by"),
    PARAM(change_basics, duration, DURATION, "how long it lasts; 0s is for good", ANY_TIME),
    {0},
};

static stretch evaluate_step(const void *options, int64_t elapsed)
{
    const step_options *self = options;
    int64_t end = self->basics.duration ? self->basics.duration : FOREVER;
    return elapsed < end ? (stretch){self->factor, end, false} : (stretch){1, FOREVER, false};
}

static const change_type step = {
    DESCRIPTOR(step, "step", "a sudden change by a factor", .factor = 1),
    .range = one_to_factor,
    .evaluate = evaluate_step,
};

static const weir_param ramp_params[] = {
    BASICS,
    FACTOR("what it multiplies by in the end"),
    PARAM(change_basics, duration, DURATION, "how long it takes", SOME_TIME, REQUIRED),
    {0},
};

static stretch evaluate_ramp(const void *options, int64_t elapsed)
{
    const ramp_options *self = options;
    return slide(1, self->factor, elapsed, self->basics.duration);
}

static const change_type ramp = {
    DESCRIPTOR(ramp, "ramp", "a straight line from 1 to a factor, which then holds", .factor = 1),
    .gradual = true,
    .range = one_to_factor,
    .evaluate = evaluate_ramp,
};

typedef change_basics switch_options;

static const weir_param switch_params[] = {
    BASICS,
    PARAM(change_basics, to, NODE, "the new distribution of the values or keys", REQUIRED),
    PARAM(change_basics, duration, DURATION, "how long the share of new ones takes to reach 1",
          ANY_TIME),
    {0},
};

static const char *switch_fault(const void *options)
{
    drift_target target = ((const switch_options *)options)->target;
    return target == TARGET_VALUES || target == TARGET_KEYS
               ? NULL
               : "only values and keys have a distribution; use a step or a ramp";
}

static stretch evaluate_switch(const void *options, int64_t elapsed)
{
    return slide(0, 1, elapsed, ((const switch_options *)options)->duration);
}

static const change_type switch_over = {
    DESCRIPTOR(switch, "switch", "to another distribution, at once or gradually", 0),
    .gradual = true,
    .fault = switch_fault,
    .evaluate = evaluate_switch,
};

typedef struct {
    change_basics basics;
    int64_t period;
    double amplitude;
} season_options;

static const weir_param season_params[] = {
    BASICS,
    PARAM(season_options, period, DURATION, "the length of a cycle", .min = 1e-3, ANY_TIME,
          REQUIRED),
    PARAM(season_options, amplitude, REAL, "how far the factor swings from 1", .max = 1),
    {0},
};

static factor_range season_range(const void *options)
{
    double amplitude = ((const season_options *)options)->amplitude;
    return (factor_range){1 - amplitude, 1 + amplitude};
}

static stretch evaluate_season(const void *options, int64_t elapsed)
{
    const season_options *self = options;
    double turn = (double)(elapsed % self->period) / (double)self->period;
    return smooth_stretch(1 + self->amplitude * sin(2 * M_PI * turn), elapsed, self->period);
}

static const change_type season = {
    DESCRIPTOR(season, "season", "a sine wave around 1", .amplitude = 0.5),
    .gradual = true,
    .range = season_range,
    .evaluate = evaluate_season,
};

static const factor_range any_positive = {DBL_MIN, INFINITY};

typedef struct {
    change_basics basics;
    double coefficient, sigma;
} ar1_options;

static const weir_param ar1_params[] = {
    BASICS,
    PARAM(ar1_options, coefficient, REAL, "how much of the logarithm carries over", .min = -1,
          .max = 1, .above_min = true, .below_max = true),
    PARAM(ar1_options, sigma, REAL, "the standard deviation of what is added to it", .max = 10,
          REQUIRED),
    EVERY,
    {0},
};

static factor_range ar1_range(const void *options)
{
    (void)options;
    return any_positive;
}

static double draw_ar1(const void *options, double previous, uint64_t *random)
{
    const ar1_options *self = options;
    double shock = self->sigma * variate_normal(random);
    return exp(isnan(previous) ? shock / sqrt(1 - self->coefficient * self->coefficient)
                               : self->coefficient * log(previous) + shock);
}

static const change_type ar1 = {
    DESCRIPTOR(ar1, "ar1", "a wandering factor, whose logarithm is a stationary AR(1) process",
               .basics.every = SECOND, .coefficient = 0.99),
    .gradual = true,
    .range = ar1_range,
    .draw = draw_ar1,
};

typedef struct {
    change_basics basics;
    double probability, sigma, spread;
} jumps_options;

static const weir_param jumps_params[] = {
    BASICS,
    PARAM(jumps_options, probability, REAL, "of a jump, at each draw", PROBABILITY, REQUIRED),
    PARAM(jumps_options, sigma, REAL, "the factor is lognormal, with mu 0 and this sigma",
          .max = 10),
    PARAM(jumps_options, spread, REAL, "or it is log-uniform, from 1 / spread to spread", .min = 1,
          .max = 1e9),
    EVERY,
    {0},
};

static const char *jumps_fault(const void *options)
{
    const jumps_options *self = options;
    return !isnan(self->sigma) == !isnan(self->spread) ? "give one of sigma and spread" : NULL;
}

static factor_range jumps_range(const void *options)
{
    double spread = ((const jumps_options *)options)->spread;
    return isnan(spread) ? any_positive : (factor_range){1 / spread, spread};
}

static double draw_jumps(const void *options, double previous, uint64_t *random)
{
    const jumps_options *self = options;
    if (!isnan(previous) && weir_random_unit(random) >= self->probability)
        return previous;
    return isnan(self->spread) ? exp(self->sigma * variate_normal(random))
                               : pow(self->spread, 2 * weir_random_unit(random) - 1);
}

static const change_type jumps = {
    DESCRIPTOR(jumps, "jumps", "a random factor, drawn at the start and anew at random times",
               .basics.every = SECOND, .sigma = NAN, .spread = NAN),
    .fault = jumps_fault,
    .range = jumps_range,
    .draw = draw_jumps,
};

typedef struct {
    step_options burst;
    double up, down;
} bursts_options;

static const weir_param bursts_params[] = {
    BASICS,
    FACTOR("what a burst multiplies by"),
    PARAM(bursts_options, up, REAL, "the probability that a burst begins, at each draw",
          PROBABILITY, REQUIRED),
    PARAM(bursts_options, down, REAL, "the probability that it ends", PROBABILITY, REQUIRED),
    EVERY,
    {0},
};

static double draw_bursts(const void *options, double previous, uint64_t *random)
{
    const bursts_options *self = options;
    if (isnan(previous))
        return 1;
    double mark = weir_random_unit(random);
    bool in_burst = previous == 1 ? mark < self->up : mark >= self->down;
    return in_burst ? self->burst.factor : 1;
}

static const change_type bursts = {
    DESCRIPTOR(bursts, "bursts", "a Markov chain between 1, where it starts, and a factor",
               .burst.basics.every = SECOND),
    .range = one_to_factor,
    .draw = draw_bursts,
};

const weir_registry change_registry = {
    "change",
    "what a drift schedule lists",
    (const weir_descriptor *const[]){
        &step.descriptor,
        &ramp.descriptor,
        &switch_over.descriptor,
        &season.descriptor,
        &ar1.descriptor,
        &jumps.descriptor,
        &bursts.descriptor,
        NULL,
    },
};
