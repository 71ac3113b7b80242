/* The guards of the adaptive method: their formulas, and the faults that they are there for. */
#include "methods/adaptive/tracker.h"
#include "tests/feeding.h"

#include <gsl/gsl_randist.h>
#include <string.h>

enum {
    MOST = 4000
};

typedef enum {
    SUM,
    COUNT,
    AVG,
    MEDIAN
} query_kind;

typedef struct {
    size_t count;
    double values[MOST], chances[MOST];
} sample;

typedef struct {
    weir_query *query;
    weir_method *raw, *adaptive;
} pair;

static pair pair_of(query_kind kind, weir_adaptive_options options)
{
    pair self = {.raw = method_named("raw")};
    weir_status (*const create[])(const weir_query_options *, weir_query **,
                                  weir_error *) = {weir_query_create_sum, weir_query_create_count,
                                                   weir_query_create_avg, weir_query_create_median};
    assert_ok(create[kind](NULL, &self.query, NULL));
    options.size = sizeof options;
    assert_ok(weir_method_create_adaptive(&options, &self.adaptive, NULL));
    return self;
}

static void end_pair(pair self)
{
    weir_method_destroy(self.raw);
    weir_method_destroy(self.adaptive);
    weir_query_destroy(self.query);
}

/* Offers one tuple to a Bernoulli shedder. */
static void offer(gsl_rng *random, sample *kept, double value, double chance)
{
    kept->values[kept->count] = value;
    kept->chances[kept->count] = chance;
    kept->count += gsl_rng_uniform(random) < chance;
}

static void feed_both(pair self, const sample *taken, double least_rate)
{
    weir_kept kept = {.size = sizeof kept,
                      .count = taken->count,
                      .columns = 1,
                      .tuples = taken->values,
                      .chances = taken->chances,
                      .rate = least_rate,
                      .dropped = NAN};
    weir_summary *summary;
    assert_ok(weir_summary_create(self.query, &summary, NULL));
    assert_ok(weir_summary_add_kept(summary, &kept, NULL));
    assert_ok(weir_method_update(self.raw, summary, NULL));
    assert_ok(weir_method_update(self.adaptive, summary, NULL));
    weir_summary_destroy(summary);
}

/* The guards written out plainly, for one series, around a bare tracker. */
typedef struct {
    weir_noise noise;
    double state[WEIR_TRACKER_DOUBLES];
    double previous, usual, shortfall, squares, audited;
    size_t seen, restarts, cuts;
} plain_follower;

typedef struct {
    double mean, variance, unit_variance;
} plain_belief;

static double audit(plain_follower *self, const weir_observations *seen, const weir_beliefs *belief)
{
    double power = self->noise, mean = *belief->mean, surprise = *seen->value - *belief->forecast,
           exposure = *seen->exposure;
    self->shortfall *= 127.0 / 128;
    self->audited *= 127.0 / 128;
    self->squares *= pow(127.0 / 128, 2);
    if (*belief->likelihood > 0 && (power == 1 || *seen->freedom > 0)) {
        double leant = surprise ? fmin(fmax((*seen->value - mean) / surprise, 0), 1) : 0;
        double scale =
            power ? pow(fmax(mean * mean, pow(*belief->forecast, 2)) + *belief->forecast_variance,
                        power / 2)
                  : *belief->unit_variance;
        double term =
            exposure * leant * leant *
            (surprise * surprise - *seen->unit_variance / exposure - *belief->forecast_variance) /
            scale;
        self->shortfall += term;
        self->squares += term * term;
        self->audited += exposure;
    }
    if (self->audited == 0)
        return 0;
    return fmax(0, self->shortfall + 2 * sqrt(self->squares)) / self->audited *
           (power ? pow(fabs(mean), power) : *belief->unit_variance);
}

/* It is shown a value, its exposure, its unit variance and its freedom. */
static plain_belief follow(plain_follower *self, const double shown[4])
{
    weir_observations seen = {{shown[0]}, {shown[1]}, {shown[2]}, {shown[3]}};
    double value = *seen.value, exposure = *seen.exposure, stale = INFINITY, reach = INFINITY;
    if (self->noise == WEIR_NOISE_POISSON) {
        reach = 3 * sqrt(*seen.freedom + 1) / exposure;
    } else if (exposure > 0) {
        double own = sqrt(*seen.unit_variance + value * value / exposure);
        self->usual = self->usual > 0 ? pow(self->usual, 0.75) * pow(own, 0.25) : own;
        stale = 300 * pow(fmax(own, self->usual), 2);
        reach = 4 * fmax(own, self->usual / pow(fmax(exposure / 2, 1), 2)) / sqrt(exposure);
        if (*seen.freedom == 0 && self->seen > 0) {
            *seen.unit_variance = pow(value - self->previous, 2) / 2;
            *seen.freedom = 1;
        }
        self->previous = value;
        self->seen++;
    }
    weir_trackers tracker = {self->state, 1, self->noise, WEIR_KERNEL_PORTABLE};
    weir_beliefs belief;
    weir_trackers_update(tracker, &seen, &belief);
    if (*belief.unit_variance > stale) {
        memset(self->state, 0, sizeof self->state);
        weir_trackers_update(tracker, &seen, &belief);
        self->restarts++;
    }
    double variance = *belief.variance + audit(self, &seen, &belief);
    double mean = self->noise ? fmax(*belief.mean, 0) : *belief.mean,
           limited = fmin(fmax(mean, value - reach), value + reach);
    self->cuts += limited != mean;
    return (plain_belief){limited, variance + pow(mean - limited, 2), *belief.unit_variance};
}

/* The sample at one rate that stands for the dropped tuples, worked out tuple by tuple. */
typedef struct {
    double rate, sampled, mean, variance;
    double kept_sum;
} proxy;

static proxy proxy_of(const sample *kept, double least_rate)
{
    double odds = 0, squares = 0, spread = 0;
    proxy self = {.rate = least_rate};
    for (size_t i = 0; i < kept->count; i++) {
        double each = 1 / kept->chances[i] - 1;
        odds += each;
        squares += each * each;
        self.mean += each * kept->values[i];
        self.kept_sum += kept->values[i];
    }
    if (odds == 0)
        return self;
    self.mean /= odds;
    self.rate = odds / (odds + squares);
    self.sampled = odds * odds / squares < 1.001 ? 1 : odds * odds / squares;
    for (size_t i = 0; i < kept->count; i++)
        spread += (1 - kept->chances[i]) * pow((kept->values[i] - self.mean) / kept->chances[i], 2);
    self.variance =
        self.sampled > 1 ? spread / (odds + squares) * self.sampled / (self.sampled - 1) : 0;
    return self;
}

typedef struct {
    query_kind kind;
    bool relative;
    plain_follower arrivals, values;
    double unrest;
    size_t widenings;
} plain_method;

static plain_belief predict(const plain_method *self, proxy seen, double kept, plain_belief flow,
                            plain_belief value)
{
    double dropped = 1 - seen.rate, unseen = dropped * flow.mean,
           doubt = dropped * dropped * flow.variance + unseen;
    double tuples = kept + unseen, sum = seen.kept_sum + unseen * value.mean;
    if (self->kind == COUNT)
        return (plain_belief){tuples, doubt, 0};
    if (self->kind == SUM)
        return (plain_belief){sum,
                              unseen * (unseen * value.variance + value.unit_variance) +
                                  doubt * value.mean * value.mean +
                                  (doubt - unseen) * value.variance,
                              0};
    double share = unseen / tuples,
           slope = seen.sampled > 0 ? (kept * seen.mean - seen.kept_sum) / (tuples * tuples) : 0;
    return (plain_belief){sum / tuples,
                          share * (share * value.variance + value.unit_variance / fmax(tuples, 1)) +
                              slope * slope * doubt,
                          0};
}

static plain_belief answer_plainly(plain_method *self, const sample *kept, double least_rate,
                                   weir_answer raw)
{
    proxy seen = proxy_of(kept, least_rate);
    double tuples = seen.sampled / seen.rate;
    plain_belief flow =
        follow(&self->arrivals, (double[]){tuples, seen.rate, tuples, seen.sampled});
    plain_belief value = follow(&self->values, (double[]){seen.mean, seen.sampled, seen.variance,
                                                          fmax(seen.sampled - 1, 0)});
    plain_belief answer = predict(self, seen, (double)kept->count, flow, value);

    double move = answer.mean - raw.estimate,
           step = self->kind == AVG ? value.mean / seen.sampled
                                    : (self->kind == SUM ? value.mean : 1) / seen.rate;
    double noise = raw.sd * raw.sd + (1 - seen.rate) * step * step;
    if (noise > 0 && isfinite(noise + move + answer.variance)) {
        self->unrest += (fmin(move * move / noise, 16) - self->unrest) / 16;
        answer.variance += fmax(1 - 1.5 / self->unrest, 0) * move * move;
        self->widenings += self->unrest > 1.5;
    }
    if (self->relative && fabs(answer.mean) > fabs(raw.estimate)) {
        double back = move * fmin(1, (1 + 4 / (seen.sampled + 1)) * answer.variance /
                                         (answer.mean * answer.mean));
        answer.mean -= back;
        answer.variance += back * back;
    }
    return answer;
}

/* A stream with spikes, collapses, empty samples and three rates, which brings out every guard. */
START_TEST(the_guards_follow_their_formulas)
{
    bool never_negative = _i / 3 % 2;
    plain_method plain = {.kind = _i % 3,
                          .relative = _i / 6,
                          .arrivals.noise = WEIR_NOISE_POISSON,
                          .values.noise =
                              never_negative ? WEIR_NOISE_PROPORTIONAL : WEIR_NOISE_CONSTANT};
    pair both =
        pair_of(plain.kind, (weir_adaptive_options){.min = never_negative ? 0 : NAN,
                                                    .loss = plain.relative ? WEIR_LOSS_RELATIVE
                                                                           : WEIR_LOSS_ABSOLUTE});
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    static sample kept;
    for (int window = 0; window < 400; window++) {
        double scale = window % 97 == 50 ? 1e4 : window > 200 && window % 6 < 3 ? 8 : 1;
        size_t arrivals = window > 100 && window % 8 > 4 ? 8 : 150;
        kept.count = 0;
        for (size_t i = 0; i < arrivals; i++)
            offer(random, &kept, scale * gsl_ran_lognormal(random, i % 30 == 7 ? 3 : 0, 1),
                  i % 30 == 7 ? 1
                  : i % 5     ? 0.1
                              : 0.3);
        feed_both(both, &kept, 0.1);
        plain_belief wanted = answer_plainly(&plain, &kept, 0.1, answer_of(both.raw, 0));
        assert_near(answer_of(both.adaptive, 0).estimate, wanted.mean, 1e-6);
        assert_near(answer_of(both.adaptive, 0).sd, sqrt(wanted.variance), 1e-6);
    }
    ck_assert(plain.values.cuts > 0 && plain.arrivals.cuts > 0);
    ck_assert(never_negative || plain.values.restarts > 0);
    gsl_rng_free(random);
    end_pair(both);
}
END_TEST

typedef struct {
    double error, raw_error, covered, windows, width, raw_width;
} score;

static void add_score(score *self, pair both, double exact)
{
    weir_answer ours = answer_of(both.adaptive, 0), raw = answer_of(both.raw, 0);
    self->error += fabs(ours.estimate - exact);
    self->raw_error += fabs(raw.estimate - exact);
    self->covered += ours.low <= exact && exact <= ours.high;
    self->width += ours.sd;
    self->raw_width += raw.sd;
    self->windows++;
}

typedef enum {
    ONE_SPIKE,
    KEEPS_ERRORS,
    TWO_RATES
} hazard;

/* Of the windows from the 51st on. The spike is in the 50th. */
static score run_hazard(hazard which, query_kind kind, bool unguarded, int windows)
{
    pair both = pair_of(kind, (weir_adaptive_options){.min = NAN, .unguarded = unguarded});
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    static sample kept;
    score total = {0};
    for (int window = 0; window < 50 + windows; window++) {
        double sum = 0, arrivals = gsl_ran_poisson(random, 1000);
        kept.count = 0;
        for (int i = 0; i < arrivals; i++) {
            bool rare =
                which != ONE_SPIKE && gsl_rng_uniform(random) < (which == TWO_RATES ? 0.3 : 0.02);
            double value = gsl_ran_gamma(random, 2, rare ? 600 : 30);
            offer(random, &kept, value, !rare ? 0.03 : which == TWO_RATES ? 0.9 : 1);
            sum += value;
        }
        if (which == ONE_SPIKE && window == 49)
            kept.values[0] = 0x1p32;
        feed_both(both, &kept, 0.03);
        if (window >= 50)
            add_score(&total, both, kind == SUM ? sum : sum / arrivals);
    }
    gsl_rng_free(random);
    end_pair(both);
    return total;
}

START_TEST(one_spike_does_not_spoil_the_next_windows)
{
    score guarded = run_hazard(ONE_SPIKE, SUM, false, 10),
          unguarded = run_hazard(ONE_SPIKE, SUM, true, 10);
    ck_assert_double_le(guarded.error, guarded.raw_error);
    ck_assert_double_ge(unguarded.width, 100 * unguarded.raw_width);
    guarded = run_hazard(ONE_SPIKE, SUM, false, 100);
    ck_assert_double_le(guarded.width, guarded.raw_width);
}
END_TEST

START_TEST(two_small_values_do_not_overrule_a_steady_past)
{
    pair both = pair_of(AVG, (weir_adaptive_options){.min = 0});
    for (int window = 0; window < 100; window++)
        feed_sample(both.adaptive, both.query, 0.02, (double[]){1, 8, 60, 150, 406}, 5);
    feed_sample(both.adaptive, both.query, 0.02, (double[]){1, 3}, 2);
    ck_assert_double_ge(answer_of(both.adaptive, 0).estimate, 125.0 / 2);
    end_pair(both);
}
END_TEST

static void feed_gamma_windows(pair both, gsl_rng *random, int windows)
{
    for (int window = 0; window < windows; window++) {
        double values[20];
        for (size_t i = 0; i < LENGTH(values); i++)
            values[i] = gsl_ran_gamma(random, 2, 50);
        feed_sample(both.adaptive, both.query, 0.1, values, LENGTH(values));
        feed_sample(both.raw, both.query, 0.1, values, LENGTH(values));
    }
}

static const struct {
    query_kind kind;
    int period, windows;
    size_t sampled;
    double value;
} interludes[] = {
    {SUM, 0, 12000, 5, 0}, {AVG, 0, 12000, 5, 0}, {MEDIAN, 0, 12000, 5, 0},
    {AVG, 24, 5000, 1, 0}, {SUM, 24, 1, 5, 1e30}, {AVG, WEIR_PERIOD_AUTO, 1, 5, 1e30},
};

/* On a steady stream, history can only narrow the interval. */
START_TEST(intervals_recover_from_a_long_silence_or_a_spike_in_a_season)
{
    pair both = pair_of(interludes[_i].kind,
                        (weir_adaptive_options){.min = NAN, .period = interludes[_i].period});
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    feed_gamma_windows(both, random, 100);
    for (int window = 0; window < interludes[_i].windows; window++)
        feed_sample(both.adaptive, both.query, 0.1, (double[5]){interludes[_i].value},
                    interludes[_i].sampled);
    feed_gamma_windows(both, random, 100);
    double own = 0, raw = 0;
    for (int window = 0; window < 100; window++) {
        feed_gamma_windows(both, random, 1);
        own += answer_of(both.adaptive, 0).sd;
        raw += answer_of(both.raw, 0).sd;
    }
    ck_assert_double_lt(own, raw);
    gsl_rng_free(random);
    end_pair(both);
}
END_TEST

/* The best possible is sqrt(0.03), or 0.17. */
START_TEST(tuples_that_are_always_kept_say_nothing_of_the_rest)
{
    score guarded = run_hazard(KEEPS_ERRORS, SUM, false, 200),
          unguarded = run_hazard(KEEPS_ERRORS, SUM, true, 200);
    ck_assert_double_le(guarded.error, 0.4 * guarded.raw_error);
    ck_assert_double_ge(unguarded.error, 0.8 * unguarded.raw_error);
}
END_TEST

START_TEST(a_mean_over_two_rates_is_covered)
{
    score guarded = run_hazard(TWO_RATES, AVG, false, 400);
    ck_assert_double_ge(guarded.covered / guarded.windows, 0.92);
}
END_TEST

/* With 16 values at rate 1/4 the median lies within 1.96 sqrt(3) ranks of the 8th: ranks 4 to 13.
 */
START_TEST(the_interval_of_a_quantile_takes_in_a_range_of_ties)
{
    static const double samples[][16] = {
        {-9e3, -8e3, -7e3, 1, 5, 5, 5, 5, 5, 5, 5, 5, 1e3, 7e3, 8e3, 9e3},
        {-9e3, -8e3, -7e3, -1e3, 5, 5, 5, 5, 5, 5, 5, 5, 6, 7e3, 8e3, 9e3},
        {-9e3, -9e3, -7e3, -1e3, 1, 2, 3, 4, 5, 6, 7, 8, 9, 7e3, 9e3, 9e3}};
    pair both = pair_of(MEDIAN, (weir_adaptive_options){.min = NAN});
    feed_sample(both.adaptive, both.query, 0.25, samples[_i], 16);
    weir_answer answer = answer_of(both.adaptive, 0);
    ck_assert_double_eq(answer.estimate, 5);
    if (_i == 2)
        ck_assert_double_lt(answer.high, 50);
    else
        ck_assert(answer.high >= (_i ? 1010 : 1000) && answer.high < (_i ? 1010.1 : 1000.1));
    end_pair(both);
}
END_TEST

START_TEST(options_out_of_range_are_refused)
{
    const size_t size = sizeof(weir_adaptive_options);
    const weir_adaptive_options bad[] = {{.size = size, .period = 1},
                                         {.size = size, .period = -2},
                                         {.size = size, .period = 20001},
                                         {.size = size, .loss = 2},
                                         {.size = size, .reserved = {false, true}}};
    weir_method *method;
    for (size_t i = 0; i < LENGTH(bad); i++)
        ck_assert_int_eq(weir_method_create_adaptive(&bad[i], &method, NULL), WEIR_ERROR_ARGUMENT);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(the_guards_follow_their_formulas, 12);
    ADD_LOOP_TEST(the_interval_of_a_quantile_takes_in_a_range_of_ties, 3);
    ADD_LOOP_TEST(intervals_recover_from_a_long_silence_or_a_spike_in_a_season, LENGTH(interludes));
    ADD_TESTS(one_spike_does_not_spoil_the_next_windows,
              two_small_values_do_not_overrule_a_steady_past,
              tuples_that_are_always_kept_say_nothing_of_the_rest, a_mean_over_two_rates_is_covered,
              options_out_of_range_are_refused);
}
