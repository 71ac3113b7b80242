#include "sources/generate/arrivals.h"

#define MAX_PER_SECOND 1e9 /* one for each tick of the clock */

enum {
    MAX_IDLE_LEGS = 10000000
};

#define PER_SECOND                                                                                 \
    PARAM(arrival_options, per_second, REAL, "the mean number of tuples in a second",              \
          .max = MAX_PER_SECOND, .above_min = true)

static const weir_param arrival_params[] = {PER_SECOND, {0}};

static const arrival_type fixed = {
    DESCRIPTOR(arrival, "fixed", "evenly spaced, from time 0", .per_second = 1000),
    .evenly_spaced = true,
};

static const arrival_type poisson = {
    .descriptor = DESCRIPTOR(arrival, "poisson", "independent arrivals", .per_second = 1000),
};

typedef struct {
    arrival_options mean;
    double factor;
    int64_t burst, calm;
} bursty_options;

static const weir_param bursty_params[] = {
    PER_SECOND,
    PARAM(bursty_options, factor, REAL, "the rate in a burst over the calm rate", .min = 1,
          .max = 1e9),
    PARAM(bursty_options, burst, DURATION, "the mean length of a burst", .min = 1e-6, ANY_TIME),
    PARAM(bursty_options, calm, DURATION, "the mean time between bursts", .min = 1e-6, ANY_TIME),
    {0},
};

static double next_bursty_phase(const void *options, arrival_phase *phase, uint64_t *random)
{
    const bursty_options *self = options;
    double burst_share = (double)self->burst / (double)(self->burst + self->calm);
    /* Starting in a burst as often as it is in one makes the process stationary. */
    if (phase->number == 1 && weir_random_unit(random) < burst_share)
        phase->number++;
    bool in_burst = phase->number % 2 == 0;
    phase->factor = (in_burst ? self->factor : 1) / (1 + (self->factor - 1) * burst_share);
    return (double)(in_burst ? self->burst : self->calm) * variate_exponential(random);
}

static const arrival_type bursty = {
    DESCRIPTOR(bursty, "bursty", "Poisson, with bursts of exponential length", .mean = {1000},
               .factor = 5, .burst = 3 * SECOND, .calm = 30 * SECOND),
    .next_phase = next_bursty_phase,
};

const weir_registry arrival_registry = {
    "arrival process",
    "the times of a generated stream",
    (const weir_descriptor *const[]){
        &fixed.descriptor,
        &poisson.descriptor,
        &bursty.descriptor,
        NULL,
    },
};

static void draw_gaps(arrival_clock *self)
{
    self->next_gap = 0;
    if (!self->type->evenly_spaced)
        variates_gamma(&self->gap_random, 1, 1, self->gaps, GAPS_AT_ONCE);
    else if (self->gaps[0] == 0)
        for (size_t i = 0; i < GAPS_AT_ONCE; i++)
            self->gaps[i] = 1;
}

arrival_clock arrival_clock_start(const component *process, drift_walk *drift, int64_t end,
                                  uint64_t seed)
{
    const arrival_type *type = (const arrival_type *)process->descriptor;
    arrival_clock self = {.type = type,
                          .options = process->options,
                          .drift = drift,
                          .end = end,
                          .gap_random = weir_seed_branch(seed, 0),
                          .phase_random = weir_seed_branch(seed, 1),
                          .phase = {.factor = 1, .until = type->next_phase ? 0 : end}};
    self.mark = type->evenly_spaced ? 0 : variate_exponential(&self.gap_random);
    draw_gaps(&self);
    return self;
}

static bool start_leg(arrival_clock *self, failure *why)
{
    double expected = (double)(self->leg_end - self->leg_start) * self->per_second / 1e9;
    self->mark = fmax(self->mark - expected, 0);
    int64_t now = self->leg_start = self->leg_end;
    if (now >= self->phase.until) {
        self->phase.number++;
        double length = self->type->next_phase(self->options, &self->phase, &self->phase_random);
        self->phase.until =
            length < (double)(self->end - now) ? now + (int64_t)length + 1 : self->end;
    }
    self->leg_end = self->phase.until < self->end ? self->phase.until : self->end;
    double drifted = drift_mean_factor(self->drift, TARGET_ARRIVALS, now, &self->leg_end);
    self->per_second = self->options->per_second * drifted;
    if (!(self->per_second <= MAX_PER_SECOND))
        return fail(why, "drift takes the arrivals to %.3g a second at %g s; the limit is %g",
                    self->per_second, (double)now / 1e9, MAX_PER_SECOND);
    self->per_second *= self->phase.factor;
    return true;
}

/* Returns how many arrive in this leg, up to `room`, which is at most the gaps that are left. */
static size_t use_gaps(arrival_clock *self, int64_t *times, size_t room)
{
    /* Copies, which the times that are written cannot overwrite. */
    double length = (double)(self->leg_end - self->leg_start), mark = self->mark;
    double per_second = self->per_second;
    int64_t start = self->leg_start;
    const double *gaps = self->gaps + self->next_gap;
    size_t count = 0;
    for (; count < room; count++) {
        double offset = mark * 1e9 / per_second + 0.5;
        if (offset >= length)
            break;
        times[count] = start + (int64_t)offset;
        mark += gaps[count];
    }
    self->mark = mark;
    self->next_gap += count;
    return count;
}

static size_t fill_leg(arrival_clock *self, int64_t *times, size_t room)
{
    size_t count = 0;
    while (self->per_second > 0) {
        size_t left = GAPS_AT_ONCE - self->next_gap;
        count += use_gaps(self, times + count, room - count < left ? room - count : left);
        if (self->next_gap < GAPS_AT_ONCE)
            break;
        draw_gaps(self);
    }
    return count;
}

bool arrival_clock_next(arrival_clock *self, int64_t *times, size_t *count, failure *why)
{
    size_t filled = 0;
    for (int idle_legs = 0; idle_legs < MAX_IDLE_LEGS; idle_legs++) {
        size_t arrived = fill_leg(self, times + filled, *count - filled);
        filled += arrived;
        if (filled == *count || self->leg_end == self->end) {
            *count = filled;
            return true;
        }
        if (!start_leg(self, why))
            return false;
        idle_legs = arrived ? 0 : idle_legs;
    }
    return fail(why, "the arrival rate changed %d times with no tuple between; raise per_second",
                MAX_IDLE_LEGS);
}
