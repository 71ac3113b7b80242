/* What makes a tracker safe, and lets it use what else is known.
 *
 * - A window with one value shows no variance, so the step from the last value stands in for it.
 * - A *rival* is a second tracker, which sees the series with a known pattern taken out: its
 * season, or the load. The trackers are averaged by how well each has predicted.
 * - A tracker that has learned a far larger noise than the windows now show, as after one huge
 * value, is restarted.
 * - The *audit* compares the errors of past forecasts with the variances that they claimed, and
 * adds the shortfall to the belief's.
 * - A belief may stray only so far from its observation: the limited translation of Efron and
 * Morris (1971). What is cut off is added to its variance.
 *
 * The last two change what is reported, and never a tracker's state. No guarantee. */
#include "methods/adaptive/follower.h"

#include "internal/lanes.h"
#include "methods/adaptive/season.h"

#include <math.h>
#include <string.h>

/* These were chosen by trial on the suite, three real streams and random hostile ones, and then
 * checked on other hostile ones. */
#define RIVAL_MIXING 0.003 /* as for a tracker's filters */
#define LEAST_SEASON 0.05  /* a season divides the level by at most 20, or multiplies it */
#define MOST_SEASON 20
#define STALE 300        /* a learned variance this many times the windows' own is out of date */
#define STALE_SEASON 1e6 /* times that again; a deep season passes STALE in every period */
#define AUDIT_KEPT (127.0 / 128)
#define AUDIT_MARGIN 2     /* standard errors by which the shortfall is rounded up */
#define MOST_FLAT_TERM 100 /* of the audit, from a window of equal values */
#define COUNT_REACH 3      /* deviations of an observation within which a belief stays */
#define VALUE_REACH 4
#define FEW_VALUES 2

enum {
    MOST_TRACKERS = 3
};

/* The state: these arrays, the trackers, an array of each one's weight if there are several, and
 * then each series' season. */
enum {
    PREVIOUS, /* the last value */
    HAS_PREVIOUS,
    USUAL_SIZE, /* a fading geometric mean of the windows' sizes */
    SHORTFALL,  /* the audit's three fading sums */
    SHORTFALL_SQUARES,
    AUDITED_EXPOSURE,
    OWN_ARRAYS
};

static size_t tracker_count(const weir_follower_kind *kind)
{
    return 1 + (size_t)(kind->period != 0) + kind->has_load_rival;
}

static size_t array_count(const weir_follower_kind *kind)
{
    size_t trackers = tracker_count(kind);
    return OWN_ARRAYS + trackers * WEIR_TRACKER_DOUBLES + (trackers > 1 ? trackers : 0);
}

size_t weir_follower_doubles(const weir_follower_kind *kind)
{
    return array_count(kind) + (kind->period ? weir_season_doubles(kind->period) : 0);
}

WEIR_INLINE double *array(weir_followers self, size_t which)
{
    return self.state + which * self.count;
}

static weir_trackers trackers_of(weir_followers self, size_t index)
{
    return (weir_trackers){array(self, OWN_ARRAYS + index * WEIR_TRACKER_DOUBLES), self.count,
                           self.kind->noise, self.kernel};
}

typedef double lanes[WEIR_BLOCK];

/* The working values of one update. */
typedef struct {
    weir_observations seen;
    lanes stale; /* the unit variance above which a tracker restarts */
    lanes reach; /* of a belief from the observation */
} step;

WEIR_INLINE void pair_lone_values(weir_followers self, weir_observations *seen)
{
    WEIR_EACH_LANE(i, self.count) {
        double value = seen->value[i], previous = array(self, PREVIOUS)[i],
               had = array(self, HAS_PREVIOUS)[i];
        double own = seen->unit_variance[i], freedom = seen->freedom[i],
               exposure = seen->exposure[i];
        double paired = weir_larger((value - previous) * (value - previous) / 2,
                                    WEIR_LEAST_SPREAD * value * value);
        bool lone = (exposure > 0) & (freedom == 0) & (had > 0);
        seen->unit_variance[i] = lone ? paired : own;
        seen->freedom[i] = lone ? 1 : freedom;
        array(self, PREVIOUS)[i] = exposure > 0 ? value : previous;
        array(self, HAS_PREVIOUS)[i] = exposure > 0 ? 1 : had;
    }
}

/* A window's *size* is the deviation of one value, with a term for the mean, as few values may show
 * too little spread. */
WEIR_INLINE void set_value_limits(weir_followers self, step *work)
{
    WEIR_EACH_LANE(i, self.count) {
        double value = work->seen.value[i], exposure = work->seen.exposure[i],
               inverse = 1 / exposure;
        double size = sqrt(work->seen.unit_variance[i] + value * value * inverse),
               usual = array(self, USUAL_SIZE)[i];
        size = exposure > 0 ? size : 0;
        double moved = usual > 0 ? sqrt(usual * sqrt(usual * size)) : size;
        usual = size > 0 ? moved : usual;
        array(self, USUAL_SIZE)[i] = usual;
        double larger = weir_larger(size, usual);
        bool known = (exposure > 0) & (usual > 0);
        work->stale[i] = known ? STALE * larger * larger : INFINITY;
        /* A few values may all be small by chance, so then the usual size sets a floor. */
        double few = weir_smaller(FEW_VALUES * inverse, 1);
        double spread = size > 0 ? weir_larger(size, few * few * usual) : usual;
        work->reach[i] = known ? VALUE_REACH * spread * sqrt(inverse) : INFINITY;
    }
}

WEIR_INLINE void set_count_limits(size_t count, const weir_sightings *sightings, step *work)
{
    WEIR_EACH_LANE(i, count) {
        double reach = COUNT_REACH * sqrt(sightings->seen.freedom[i] + 1) * sightings->step[i];
        work->reach[i] = sightings->seen.exposure[i] > 0 ? reach : INFINITY;
    }
}

WEIR_INLINE void prepare(weir_followers self, const weir_sightings *sightings, step *work)
{
    bool counts = self.kind->noise == WEIR_NOISE_POISSON;
    work->seen = sightings->seen;
    if (self.kind->limits && counts)
        set_count_limits(self.count, sightings, work);
    else if (self.kind->limits)
        set_value_limits(self, work);
    if (self.kind->pairs_lone_values && !counts)
        pair_lone_values(self, &work->seen);
}
WEIR_KERNEL_CLONES(prepare, (weir_followers self, const weir_sightings *sightings, step *work),
                   (self, sightings, work))

static double *season_of(weir_followers self, size_t i)
{
    return array(self, array_count(self.kind)) + i * weir_season_doubles(self.kind->period);
}

/* `stale` is in the tracker's units. */
static void run_tracker(weir_followers self, size_t index, const weir_observations *seen,
                        const double *stale, weir_beliefs *beliefs)
{
    weir_trackers trackers = trackers_of(self, index);
    weir_trackers_update(trackers, seen, beliefs);
    if (!self.kind->limits || self.kind->noise == WEIR_NOISE_POISSON)
        return;
    /* A season has learned the huge value too, and offsets, unlike factors, have no limit. */
    bool has_offsets = index == 0 && self.kind->period && self.kind->noise == WEIR_NOISE_CONSTANT;
    for (size_t i = 0; i < self.count; i++) {
        if (has_offsets && beliefs->unit_variance[i] > STALE_SEASON * stale[i])
            memset(season_of(self, i), 0, weir_season_doubles(self.kind->period) * sizeof(double));
        if (beliefs->unit_variance[i] > stale[i])
            weir_tracker_restart(trackers, i, seen, beliefs);
    }
}

/* A rival sees (value - offset) / factor. */
typedef struct {
    lanes factor, offset;
    lanes doubt; /* the variance of the pattern itself, over the unit variance */
} pattern;

static void find_season(weir_followers self, const weir_observations *seen, pattern *found)
{
    bool adds = self.kind->noise == WEIR_NOISE_CONSTANT;
    for (size_t i = 0; i < self.count; i++) {
        weir_phase phase = weir_season_update(season_of(self, i), self.kind->period, seen->value[i],
                                              seen->exposure[i]);
        double factor = !adds && phase.mean > 0 ? 1 + phase.offset / phase.mean : 1;
        found->factor[i] = weir_smaller(weir_larger(factor, LEAST_SEASON), MOST_SEASON);
        found->offset[i] = adds ? phase.offset : 0;
        found->doubt[i] = phase.exposure > 0 ? 1 / phase.exposure : 0;
    }
}

static void run_rival(weir_followers self, size_t index, const step *work, const pattern *known,
                      weir_beliefs *beliefs)
{
    bool counts = self.kind->noise == WEIR_NOISE_POISSON;
    weir_observations seen = work->seen;
    lanes stale = {0};
    for (size_t i = 0; i < self.count; i++) {
        double factor = known->factor[i], noise_factor = counts ? factor : factor * factor;
        seen.value[i] = (seen.value[i] - known->offset[i]) / factor;
        seen.exposure[i] *= counts ? factor : 1;
        seen.unit_variance[i] /= noise_factor;
        stale[i] = self.kind->limits && !counts ? work->stale[i] / noise_factor : INFINITY;
    }
    run_tracker(self, index, &seen, stale, beliefs);
    for (size_t i = 0; i < self.count; i++) {
        double factor = known->factor[i];
        beliefs->mean[i] = beliefs->mean[i] * factor + known->offset[i];
        beliefs->forecast[i] = beliefs->forecast[i] * factor + known->offset[i];
        beliefs->variance[i] *= factor * factor;
        beliefs->forecast_variance[i] *= factor * factor;
        beliefs->unit_variance[i] *= counts ? factor : factor * factor;
        beliefs->likelihood[i] /= factor;
        beliefs->variance[i] += known->doubt[i] * beliefs->unit_variance[i];
    }
}

/* Sets `weights` for one series, and stores them. They start equal. */
static void reweigh(double *stored, size_t stride, const weir_beliefs *rivals, size_t count,
                    size_t i, double *weights)
{
    double total = 0, before = 0;
    bool all_foresaw = true;
    for (size_t r = 0; r < count; r++) {
        all_foresaw &= rivals[r].likelihood[i] > 0;
        before += stored[r * stride];
    }
    for (size_t r = 0; r < count; r++) {
        weights[r] = before > 0 ? stored[r * stride] : 1 / (double)count;
        if (all_foresaw)
            weights[r] = ((1 - RIVAL_MIXING) * weights[r] + RIVAL_MIXING / (double)count) *
                         rivals[r].likelihood[i];
        total += weights[r];
    }
    for (size_t r = 0; r < count; r++)
        stored[r * stride] = weights[r] /= total;
}

static void average_rivals(weir_followers self, const weir_beliefs *rivals, weir_beliefs *beliefs)
{
    size_t count = tracker_count(self.kind);
    double *stored = array(self, OWN_ARRAYS + count * WEIR_TRACKER_DOUBLES);
    for (size_t i = 0; i < self.count; i++) {
        double weights[MOST_TRACKERS], mean = 0, forecast = 0;
        double variance = 0, forecast_variance = 0, unit_variance = 0, likelihood = INFINITY;
        reweigh(stored + i, self.count, rivals, count, i, weights);
        for (size_t r = 0; r < count; r++) {
            mean += weights[r] * rivals[r].mean[i];
            forecast += weights[r] * rivals[r].forecast[i];
        }
        for (size_t r = 0; r < count; r++) {
            double gap = rivals[r].mean[i] - mean, forecast_gap = rivals[r].forecast[i] - forecast;
            if (weights[r] == 0) /* its variance may be infinite */
                continue;
            variance += weights[r] * (rivals[r].variance[i] + gap * gap);
            forecast_variance +=
                weights[r] * (rivals[r].forecast_variance[i] + forecast_gap * forecast_gap);
            unit_variance += weights[r] * rivals[r].unit_variance[i];
            likelihood = weir_smaller(likelihood, rivals[r].likelihood[i]);
        }
        beliefs->mean[i] = mean;
        beliefs->variance[i] = variance;
        beliefs->unit_variance[i] = unit_variance;
        beliefs->forecast[i] = forecast;
        beliefs->forecast_variance[i] = forecast_variance;
        beliefs->likelihood[i] = likelihood;
    }
}

static void run_rivals(weir_followers self, const weir_sightings *sightings, const step *work,
                       weir_beliefs *beliefs)
{
    weir_beliefs rivals[MOST_TRACKERS];
    pattern known = {0};
    size_t count = 1;
    run_tracker(self, 0, &work->seen, work->stale, rivals);
    if (self.kind->period) {
        find_season(self, &work->seen, &known);
        run_rival(self, count, work, &known, &rivals[count]);
        count++;
    }
    if (self.kind->has_load_rival) {
        for (size_t i = 0; i < self.count; i++) {
            known.factor[i] = sightings->load[i] > 0 ? 1 / sightings->load[i] : 1;
            known.offset[i] = known.doubt[i] = 0;
        }
        run_rival(self, count, work, &known, &rivals[count]);
    }
    average_rivals(self, rivals, beliefs);
}

/* The squared surprise, less the observation's own variance, estimates the forecast's true squared
 * error. Its excess over the claim counts as far as the belief leant on the forecast. Each term is
 * divided by the scale of its level, so that the sums outlast a change of that. */
WEIR_INLINE void audit(weir_followers self, weir_noise noise, const weir_observations *seen,
                       weir_beliefs *beliefs)
{
    WEIR_EACH_LANE(i, self.count) {
        double value = seen->value[i], exposure = seen->exposure[i], mean = beliefs->mean[i];
        double forecast = beliefs->forecast[i], claim = beliefs->forecast_variance[i],
               surprise = value - forecast;
        double leant = weir_smaller(weir_larger((value - mean) / surprise, 0), 1);
        leant = surprise == 0 ? 0 : leant;
        double scale = beliefs->unit_variance[i], scale_now = scale;
        if (noise != WEIR_NOISE_CONSTANT) {
            double square = weir_larger(mean * mean, forecast * forecast) + claim;
            scale = noise == WEIR_NOISE_POISSON ? sqrt(square) : square;
            scale_now = noise == WEIR_NOISE_POISSON ? fabs(mean) : mean * mean;
        }
        double term = leant * leant *
                      (exposure * (surprise * surprise - claim) - seen->unit_variance[i]) / scale;
        double freedom = noise == WEIR_NOISE_POISSON ? 1 : seen->freedom[i];
        bool counts = (beliefs->likelihood[i] > 0) & (scale > 0) & (freedom > 0);
        if (noise != WEIR_NOISE_POISSON) {
            /* Equal values wear the scale away, and any miss then looks vast beside it. */
            bool flat = seen->unit_variance[i] <= WEIR_LEAST_SPREAD * value * value;
            counts &= !flat | (fabs(term) < MOST_FLAT_TERM);
        }
        term = counts ? term : 0;

        double shortfall = AUDIT_KEPT * array(self, SHORTFALL)[i] + term;
        double squares = AUDIT_KEPT * AUDIT_KEPT * array(self, SHORTFALL_SQUARES)[i] + term * term;
        double audited = AUDIT_KEPT * array(self, AUDITED_EXPOSURE)[i] + (counts ? exposure : 0);
        array(self, SHORTFALL)[i] = shortfall;
        array(self, SHORTFALL_SQUARES)[i] = squares;
        array(self, AUDITED_EXPOSURE)[i] = audited;
        double extra =
            weir_larger(shortfall + AUDIT_MARGIN * sqrt(squares), 0) / audited * scale_now;
        beliefs->variance[i] += audited > 0 ? extra : 0;
    }
}

WEIR_INLINE void limit(size_t count, const step *work, weir_beliefs *beliefs)
{
    WEIR_EACH_LANE(i, count) {
        double value = work->seen.value[i], reach = work->reach[i], mean = beliefs->mean[i];
        double limited = weir_smaller(weir_larger(mean, value - reach), value + reach);
        beliefs->mean[i] = limited;
        beliefs->variance[i] += (mean - limited) * (mean - limited);
    }
}

WEIR_INLINE void finish(weir_followers self, const step *work, weir_beliefs *beliefs)
{
    weir_noise noise = self.kind->noise;
    if (self.kind->audits && noise == WEIR_NOISE_CONSTANT)
        audit(self, WEIR_NOISE_CONSTANT, &work->seen, beliefs);
    else if (self.kind->audits && noise == WEIR_NOISE_POISSON)
        audit(self, WEIR_NOISE_POISSON, &work->seen, beliefs);
    else if (self.kind->audits)
        audit(self, WEIR_NOISE_PROPORTIONAL, &work->seen, beliefs);
    if (noise != WEIR_NOISE_CONSTANT)
        WEIR_EACH_LANE(i, self.count)
            beliefs->mean[i] = weir_larger(beliefs->mean[i], 0);
    if (self.kind->limits)
        limit(self.count, work, beliefs);
}
WEIR_KERNEL_CLONES(finish, (weir_followers self, const step *work, weir_beliefs *beliefs),
                   (self, work, beliefs))

void weir_followers_update(weir_followers followers, const weir_sightings *sightings,
                           weir_beliefs *beliefs)
{
    step work;
    prepare_on[followers.kernel](followers, sightings, &work);
    if (tracker_count(followers.kind) == 1)
        run_tracker(followers, 0, &work.seen, work.stale, beliefs);
    else
        run_rivals(followers, sightings, &work, beliefs);
    finish_on[followers.kernel](followers, &work, beliefs);
}
