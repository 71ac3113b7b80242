#include "methods/tracker.h"
#include "tests/support.h"

#include <gsl/gsl_randist.h>
#include <string.h>
#include <weir/weir.h>

#include "base/exponential.h"

START_TEST(the_bell_curve_matches_libm)
{
    double worst = 0;
    for (int step = 0; step < 60000; step++)
        worst = fmax(worst, fabs(weir_bell(step / 100.0) / exp(step / -200.0) - 1));
    ck_assert_double_le(worst, 1e-11);
    ck_assert(weir_bell(0) == 1 && weir_bell(1e4) == 0 && weir_bell(INFINITY) == 0);
}
END_TEST

/* The expected values come from a separate, scalar implementation. */
static const struct {
    weir_noise noise;
    weir_observation seen[5];
    double mean[5], variance[5];
} vectors[] = {
    {WEIR_NOISE_POISSON,
     {{100, .1, 100, 10},
      {120, .1, 120, 12},
      {80, .1, 80, 8},
      {300, .1, 300, 30},
      {310, .1, 310, 31}},
     {100, 112.912006, 95.4391278, 271.002647, 299.504634},
     {1400, 823.342134, 592.433131, 2841.67733, 2169.92460}},
    {WEIR_NOISE_PROPORTIONAL,
     {{10, 8, 4, 7}, {11, 6, 5, 5}, {0, 0, 0, 0}, {9, 1, 0, 0}, {20, 10, 16, 9}},
     {10, 10.6536619, 10.5948284, 10.2899847, 19.6346715},
     {0.78571429, 0.50246696, 3.11068322, 1.01511561, 1.59706114}},
};

START_TEST(the_tracker_gives_the_reference_values)
{
    weir_tracker tracker = {0};
    for (size_t t = 0; t < 5; t++) {
        weir_belief belief;
        weir_trackers_update(&tracker, 1, weir_kernel_best(), vectors[_i].noise,
                             &vectors[_i].seen[t], &belief);
        assert_near(belief.mean, vectors[_i].mean[t], 1e-6);
        assert_near(belief.variance, vectors[_i].variance[t], 1e-6);
    }
}
END_TEST

START_TEST(every_kernel_tracks_with_the_same_bits)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    weir_tracker trackers[WEIR_KERNEL_COUNT] = {0};
    size_t differences = 0;
    for (int t = 0; t < 2000; t++) {
        double sampled = gsl_ran_poisson(random, 4), value = gsl_ran_lognormal(random, t / 100, 1);
        weir_observation seen = {value, sampled, sampled > 1 ? value : 0, fmax(sampled - 1, 0)};
        weir_belief beliefs[WEIR_KERNEL_COUNT];
        for (weir_kernel kernel = 0; kernel <= weir_kernel_best(); kernel++) {
            weir_trackers_update(&trackers[kernel], 1, kernel, _i, &seen, &beliefs[kernel]);
            differences += memcmp(&beliefs[kernel], beliefs, sizeof *beliefs) != 0;
        }
    }
    ck_assert_uint_eq(differences, 0);
    ck_assert(isfinite(trackers->mean));
    gsl_rng_free(random);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(the_bell_curve_matches_libm);
    ADD_LOOP_TEST(the_tracker_gives_the_reference_values, LENGTH(vectors));
    ADD_LOOP_TEST(every_kernel_tracks_with_the_same_bits, 3);
}
