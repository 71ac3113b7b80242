/* A guarantee for SUM and AVG from the sample and a declared range, nearly as narrow as the CLT.
 *
 * Gaffke's test (2005; proved valid by Vlassis and Thomas, arXiv:2607.08415, a preprint) gives each
 * tuple an exponential weight E, and rejects a total if
 *
 *     K = P(c E0 + q (sum of y E over the kept) - p (sum of y E over the shed) >= 0)
 *
 * is small, where p is the rate, q = 1 - p, y lies in [-a, b] and c = max(q b, p a). The shed
 * values are unknown, so K is bounded from above by a sharpened Chernoff bound that needs only
 * their sum and a limit on their squares. docs/gaffke.md derives each step; the names here are
 * those there.
 *
 * It needs independent draws. Time and space are constant at one rate; with unequal chances each
 * step reads the sample. Every function finds an upper end: the lower is that of the mirror image.
 */
#include "bounds/describe.h"

/* The share of delta that the limit on the shed squares may fail with. It enters under a root, so a
 * small share costs little. */
static const double squares_risk = 0.05;

enum {
    TEST_LOG,   /* L: each end rejects when K <= exp(-L) */
    SQUARES_LOG /* the limit on the squares fails with probability exp(-this) */
};

static void prepare(weir_bound_prepared *prepared)
{
    prepared->constants[TEST_LOG] = prepared->log_term - log(1 - squares_risk);
    prepared->constants[SQUARES_LOG] = prepared->log_term - log(2 * squares_risk);
}

/* g: a weight adds x + x^2 g(x) to the Chernoff exponent. Near 0 the quotient cancels; there the
 * series' third term, x^2 / 4, is rounded up to cover the rest. */
static double curvature(double x)
{
    return fabs(x) < 0.001 ? 0.5 + x * (1 + x) / 3 : (-log1p(-x) - x) / (x * x);
}

/* Bernstein's inequality, solved for the window's sum of squares. `thinned` is the rate times its
 * Horvitz-Thompson estimate, and no value is above `largest` in size. */
static double squares_limit(const weir_bound_prepared *prepared, double thinned, double largest)
{
    double p = prepared->rate, jump = largest * largest * prepared->constants[SQUARES_LOG];
    double half = (1 - p) * jump / 2, root = sqrt(half) + sqrt(half + thinned + p * jump / 3);
    return root * root / p;
}

typedef struct {
    double t;
    double slack; /* F: L, and what the kept tuples add to ln K beyond their sum */
} tilt;

/* Any t below 1 / c is valid. This one is near the best if the shed squares add up to `guess`; its
 * constants were found by trial, and bear on the width alone. */
static tilt tilt_for(const weir_bound_prepared *prepared, const weir_bound_powers *kept, double a,
                     double b, double guess)
{
    const double two_pi = 6.28318530717958647693;
    double p = prepared->rate, q = 1 - p, level = prepared->constants[TEST_LOG];
    double c = weir_larger(q * b, p * a), variance = q * q * kept->squares + p * p * guess;
    double lean = variance > 0 ? q * q * q * kept->cubes / (2 * variance) : 0;
    double scale = sqrt(variance / weir_larger(2 * level - 2.5, 0.25) + c * c / 2) + lean;
    double t = 1 / weir_larger(1.001 * c, scale);

    double x0 = t * q * kept->least, x1 = t * q * kept->greatest;
    double squares = t * t * q * q * kept->squares;
    double middle = squares > 0 ? weir_clamp(t * q * kept->cubes / kept->squares, x0, x1) : 0;
    double chord = curvature(x0);
    if (x1 > x0)
        chord += (curvature(x1) - chord) * (middle - x0) / (x1 - x0);

    double room = 1 - t * c, r0 = t * c / room, r = weir_larger(r0, -x0 / (1 - x0));
    double sharpening =
        two_pi * room * room *
        (squares / ((1 - middle) * (1 - middle)) + r0 * r0 + weir_smaller(1, r * r) - 1.5 * r * r);
    return (tilt){t, level + squares * chord - (sharpening > 1 ? log(sharpening) / 2 : 0)};
}

/* H: a total is rejected if the rate times its excess over the estimate is at least this. */
static double reach_of(const weir_bound_prepared *prepared, tilt at, double a, double shed_squares)
{
    double tp = at.t * prepared->rate;
    return (at.slack + tp * tp * shed_squares * curvature(tp * a)) / at.t;
}

static double odds(double chance)
{
    return (1 - chance) / chance;
}

static double root_inverse(double chance)
{
    return 1 / sqrt(chance);
}

/* The kept values as the test sees them: one of a greater chance counts for less. */
static weir_bound_powers tested_powers(const weir_bound_prepared *prepared,
                                       const weir_bound_sample *sample, double centre, double unit)
{
    return sample->chances
               ? weir_bound_weighted_powers(sample, odds, centre, unit * odds(prepared->rate))
               : weir_bound_powers_of(&sample->moments, centre, unit);
}

/* The rate times the Horvitz-Thompson estimate of the window's sum of squares. */
static double thinned_squares(const weir_bound_prepared *prepared, const weir_bound_sample *sample,
                              double centre, double unit)
{
    return sample->chances
               ? prepared->rate *
                     weir_bound_weighted_powers(sample, root_inverse, centre, unit).squares
               : weir_bound_powers_of(&sample->moments, centre, unit).squares;
}

/* The most that the shed values, from -a to b, can add up to. */
static double shed_total_limit(const weir_bound_prepared *prepared, const weir_bound_powers *kept,
                               double a, double b, double shed_squares)
{
    double p = prepared->rate, q = 1 - p, expected = kept->sum * q / p;
    bool one_sign = a == 0 || b == 0;
    double guess = one_sign ? weir_smaller(shed_squares, fabs(expected)) : shed_squares;
    tilt at = tilt_for(prepared, kept, a, b, guess);
    double limit = expected + reach_of(prepared, at, a, shed_squares) / p;
    if (!one_sign)
        return limit;
    /* The chord of the logarithm bounds their part of the exponent by their sum alone. */
    double by_chord = (at.slack + at.t * q * kept->sum) * (b - a) / log1p(at.t * p * (b - a));
    limit = weir_smaller(limit, by_chord);
    return b == 0 ? weir_smaller(limit, 0) : limit;
}

static weir_bound_powers mirrored(weir_bound_powers powers)
{
    return (weir_bound_powers){-powers.sum, powers.squares, -powers.cubes, -powers.greatest,
                               -powers.least};
}

static void bound_total(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                        const weir_bound_sample *sample, double *low, double *high)
{
    double unit = weir_larger(-answers->min, answers->max);
    *low = *high = sample->moments.sum;
    if (unit == 0)
        return;
    double a = weir_larger(-answers->min, 0) / unit, b = weir_larger(answers->max, 0) / unit;
    weir_bound_powers kept = tested_powers(prepared, sample, 0, unit), mirror = mirrored(kept);
    double seen = kept.squares, thinned = seen;
    if (sample->chances) {
        seen = weir_bound_powers_of(&sample->moments, 0, unit).squares;
        thinned = thinned_squares(prepared, sample, 0, unit);
    }
    double shed_squares = squares_limit(prepared, thinned, 1) - seen;
    *high += unit * shed_total_limit(prepared, &kept, a, b, shed_squares);
    *low -= unit * shed_total_limit(prepared, &mirror, b, a, shed_squares);
}

/* A sample as seen from its estimate of the mean, in units of the range. */
typedef struct {
    const weir_bound_sample *sample;
    double estimate, unit;
    double below, above; /* A and B: how far the range reaches either way */
    double weight;       /* the rate times the estimated tuples: at one rate, the kept ones */
    double arrived;      /* 0 if unknown */
} mean_view;

/* A limit on the shed squares about the true mean, if that is from `near` to `far` above the
 * estimate. */
static double shed_squares_between(const weir_bound_prepared *prepared, const mean_view *view,
                                   double thinned, double near, double far)
{
    const weir_bound_moments *kept = &view->sample->moments;
    double sd = kept->sd / view->unit, seen_near = kept->count * sd * sd, seen_far = seen_near;
    /* At one rate the estimate is the kept values' mean, so their squares grow away from it. */
    if (!view->sample->chances) {
        seen_near += kept->count * near * near;
        seen_far += kept->count * far * far;
    }
    double largest = weir_larger(view->below + far, view->above - near);
    double limit = squares_limit(prepared, thinned + view->weight * far * far, largest) - seen_far;
    if (view->arrived == 0)
        return limit;
    /* A variance is at most (mean - min)(max - mean). */
    double worst = weir_clamp((view->above - view->below) / 2, near, far);
    double by_range = view->arrived * (view->below + worst) * (view->above - worst) - seen_near;
    return weir_smaller(limit, weir_larger(by_range, 0));
}

/* How far above the estimate the mean may be. Each round tries to reject all the means from `near`
 * to `far` at once, by their worst case, so stopping at any round is safe. */
static double mean_excess(const weir_bound_prepared *prepared, const mean_view *view)
{
    enum {
        ROUNDS = 10
    };
    const weir_bound_sample *sample = view->sample;
    double far = view->above;
    if (view->arrived > 0) {
        double kept = weir_bound_powers_of(&sample->moments, view->estimate, view->unit).sum;
        far = (kept + (view->arrived - sample->moments.count) * view->above) / view->arrived;
    }
    if (far <= 0)
        return far;
    double thinned = thinned_squares(prepared, sample, view->estimate, view->unit);
    double variance = (1 - prepared->rate) * thinned + view->above * view->above;
    double near =
        weir_smaller(far / 2, sqrt(2 * prepared->constants[TEST_LOG] * variance) / view->weight);
    for (int round = 0; round < ROUNDS; round++) {
        weir_bound_powers kept =
            tested_powers(prepared, sample, view->estimate + near * view->unit, view->unit);
        double a = view->below + far, b = view->above - near;
        double shed_squares = shed_squares_between(prepared, view, thinned, near, far);
        tilt at = tilt_for(prepared, &kept, a, b, shed_squares);
        double needed = reach_of(prepared, at, a, shed_squares) / view->weight;
        if (needed <= near) {
            bool settled = needed > 0.98 * far;
            far = near;
            if (settled)
                break;
        }
        /* A little past what was needed, as the need changes with `near`. */
        near = weir_smaller(1.005 * needed, needed < far ? far : (near + far) / 2);
    }
    return far;
}

static void bound_mean(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                       size_t lane, double *low, double *high)
{
    const weir_bound_sample *sample = &answers->samples[lane];
    double span = answers->max - answers->min;
    *low = answers->min;
    *high = answers->max;
    if (sample->moments.count == 0 || span == 0)
        return;
    mean_view up = {sample, weir_bound_mean(&sample->moments), span,
                    .weight = sample->moments.count,
                    .arrived = prepared->options->counted ? answers->arrived : 0};
    if (sample->chances) {
        double shift = weir_bound_powers_of(&sample->moments, up.estimate, span).sum +
                       weir_bound_weighted_powers(sample, odds, up.estimate, span).sum;
        double tuples = weir_bound_tuples(prepared, answers, lane);
        up.estimate = weir_clamp(up.estimate + span * shift / tuples, answers->min, answers->max);
        up.weight = prepared->rate * tuples;
    }
    mean_view down = up;
    down.unit = -span;
    up.below = down.above = (up.estimate - answers->min) / span;
    up.above = down.below = (answers->max - up.estimate) / span;
    *high = weir_smaller(up.estimate + span * mean_excess(prepared, &up), answers->max);
    *low = weir_larger(up.estimate - span * mean_excess(prepared, &down), answers->min);
}

static void total_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                        double *low, double *high)
{
    bool counted = prepared->options->counted && answers->arrived > 0;
    for (size_t i = 0; i < answers->count; i++) {
        if (!isfinite(answers->max - answers->min)) {
            low[i] = high[i] = NAN;
        } else if (counted) {
            bound_mean(prepared, answers, i, &low[i], &high[i]);
            low[i] *= answers->arrived;
            high[i] *= answers->arrived;
        } else {
            bound_total(prepared, answers, &answers->samples[i], &low[i], &high[i]);
        }
    }
}

static void mean_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                       double *low, double *high)
{
    for (size_t i = 0; i < answers->count; i++) {
        if (isfinite(answers->max - answers->min))
            bound_mean(prepared, answers, i, &low[i], &high[i]);
        else
            low[i] = high[i] = NAN;
    }
}

static const weir_param params[] = {
    WEIR_BOUND_RANGE_PARAMS,
    {"counted", WEIR_PARAM_BOOL, offsetof(weir_bound_options, counted),
     .help = "whether it knows how many tuples arrived; a sum's interval is then that many times "
             "the mean's"},
    WEIR_BOUND_ALL_WINDOWS_PARAM,
    {0},
};

#define RULE(apply_to)                                                                             \
    {                                                                                              \
        .promise = {[WEIR_BOUND_FROM_SAMPLE] = WEIR_BOUND_GUARANTEED},                             \
        .tolerates = WEIR_BOUND_UNEQUAL | WEIR_BOUND_NOT_UNIFORM, .uses_range = true,              \
        .needs_samples = true, .needs_floor = true, .prepare = prepare, .apply = (apply_to)        \
    }

const weir_bound_descriptor weir_gaffke_bound = {
    WEIR_BOUND_DESCRIPTOR("gaffke", params,
                          "by a declared range of values, for sum, count and avg; a guarantee from "
                          "the sample alone, and nearly as narrow as clt"),
    {[WEIR_BOUND_ON_TOTAL] = RULE(total_apply), [WEIR_BOUND_ON_MEAN] = RULE(mean_apply)},
};
