/* Answers and their intervals follow the values when those are scaled or shifted. */
#include "internal/hash.h"
#include "internal/method.h"
#include "tests/feeding.h"

#include <gsl/gsl_statistics_double.h>

enum {
    PANES = 40,
    MOST = 24,
    MOST_ANSWERS = 4 * PANES
};

typedef struct {
    double scale, shift;
    int64_t panes;
    bool paced;
} change;

typedef struct {
    size_t count;
    weir_answer items[MOST_ANSWERS];
} answers;

static weir_query *query_at(int index)
{
    weir_query *query;
    weir_quantile_options levels = {sizeof levels, NULL, 2, {0.25, 0.9}};
    weir_kmeans_options plane = {sizeof plane, NULL, 2, 2};
    assert_ok(index == 0   ? weir_query_create_sum(NULL, &query, NULL)
              : index == 1 ? weir_query_create_avg(NULL, &query, NULL)
              : index == 2 ? weir_query_create_median(NULL, &query, NULL)
              : index == 3 ? weir_query_create_quantile(&levels, &query, NULL)
              : index == 4 ? weir_query_create_kmeans(NULL, &query, NULL)
                           : weir_query_create_kmeans(&plane, &query, NULL));
    return query;
}

/* Values in two clusters, and multiples of 2^-20, so that a shift by up to 2^32 is exact. */
static void answer_stream(int query_index, const char *name, change applied, answers *found)
{
    weir_query *query = query_at(query_index);
    weir_method *method = method_named(name);
    weir_window *window;
    assert_ok(weir_window_create(
        query, &(weir_window_options){sizeof(weir_window_options), NULL, applied.panes, 1}, &window,
        NULL));
    uint64_t random = 7;
    found->count = 0;
    for (int pane = 0; pane < PANES; pane++) {
        double tuples[2 * MOST];
        for (size_t i = 0; i < LENGTH(tuples); i++)
            tuples[i] = applied.shift +
                        applied.scale * (floor(0x1p20 * weir_random_unit(&random)) / 0x1p20 +
                                         (i % 4 < 2 ? 3 : 0));
        weir_kept kept = {.size = sizeof kept,
                          .count = MOST - (size_t)pane % 3,
                          .columns = 2,
                          .tuples = tuples,
                          .rate = pane % 4 ? 0.25 : 0.125,
                          .dropped = 70,
                          .dropped_sizes = 70,
                          .dropped_squares = 70,
                          .paced = applied.paced};
        const weir_summary *summary;
        assert_ok(weir_window_add_kept(window, &kept, NULL));
        assert_ok(weir_window_close(window, &summary, NULL));
        if (summary)
            assert_ok(weir_method_update(method, summary, NULL));
        for (size_t output = 0; summary && output < weir_query_outputs(query); output++)
            found->items[found->count++] = answer_of(method, output);
    }
    weir_window_destroy(window);
    weir_method_destroy(method);
    weir_query_destroy(query);
}

START_TEST(every_query_and_method_scales)
{
    static const double scales[] = {1e90, 1e-30, 1e-60, 1e-170, 1e-270};
    static answers plain, scaled;
    for (const weir_descriptor *const *method = weir_method_registry.entries; *method; method++) {
        answer_stream(_i / 2, (*method)->name, (change){1, 0, _i % 2 ? 3 : 1, false}, &plain);
        for (size_t which = 0; which < LENGTH(scales); which++) {
            answer_stream(_i / 2, (*method)->name,
                          (change){scales[which], 0, _i % 2 ? 3 : 1, false}, &scaled);
            double worst = 0;
            for (size_t i = 0; i < plain.count; i++) {
                double sd = plain.items[i].sd;
                worst = fmax(
                    worst,
                    fabs(scaled.items[i].estimate / scales[which] - plain.items[i].estimate) / sd);
                worst = fmax(worst, fabs(scaled.items[i].sd / scales[which] - sd) / sd);
                worst += isnan(scaled.items[i].estimate + scaled.items[i].sd);
            }
            /* A quantile's density is a float. */
            ck_assert_msg(worst < 1e-5, "%s at %g is off by %g", (*method)->name, scales[which],
                          worst);
        }
    }
}
END_TEST

/* A shifted answer is allowed some hundreds of roundings at its own size, as filters carry them on.
 * The errors' deviations here are from 0.03 to 1. */
START_TEST(every_mean_and_location_shifts)
{
    static const double shifts[] = {1e6, -1e9, 4e9};
    static answers plain, shifted;
    for (const weir_descriptor *const *method = weir_method_registry.entries; *method; method++) {
        /* The guards of a mean's follower are set by the values' size, so they act only near 0. */
        double base = _i / 2 == 0 && strcmp((*method)->name, "adaptive") == 0 ? 1e5 : 0;
        answer_stream(1 + _i / 2, (*method)->name, (change){1, base, _i % 2 ? 3 : 1, false},
                      &plain);
        for (size_t which = 0; which < LENGTH(shifts); which++) {
            answer_stream(1 + _i / 2, (*method)->name,
                          (change){1, shifts[which], _i % 2 ? 3 : 1, false}, &shifted);
            double worst = 0;
            for (size_t i = 0; i < plain.count; i++) {
                worst = fmax(worst, fabs((shifted.items[i].estimate - shifts[which]) -
                                         (plain.items[i].estimate - base)));
                worst = fmax(worst, fabs(shifted.items[i].sd - plain.items[i].sd));
                worst += isnan(shifted.items[i].estimate + shifted.items[i].sd);
            }
            ck_assert_msg(worst < 1e-5 + 1e-13 * fabs(shifts[which]), "%s at %g is off by %g",
                          (*method)->name, shifts[which], worst);
        }
    }
}
END_TEST

/* When the number of tuples is known, the error of a sum is that of the values' spread alone. */
START_TEST(a_sum_whose_count_is_known_keeps_its_interval_under_a_shift)
{
    static answers plain, shifted;
    answer_stream(0, _i ? "raw" : "ratio", (change){1, 0, 3, _i}, &plain);
    answer_stream(0, _i ? "raw" : "ratio", (change){1, 1e9, 3, _i}, &shifted);
    for (size_t i = 0; i < plain.count; i++)
        assert_near(shifted.items[i].sd, plain.items[i].sd, 1e-5);
}
END_TEST

/* Each pane has an origin and a magnification of its own, which a window must bring together. */
START_TEST(a_sliding_mean_follows_values_that_leap)
{
    static const double levels[] = {0, 0, 1e9, 1e9, 1e9, -3e12, -3e12, 5, 5, 0, 0, 0, 0, 0, 0};
    static const double units[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1e-170, 1e-170, 1e-50, 1e-50, 1};
    weir_query *query = query_at(1);
    weir_method *raw = method_named("raw");
    weir_window *window;
    assert_ok(weir_window_create(
        query, &(weir_window_options){sizeof(weir_window_options), NULL, 2, 1}, &window, NULL));
    double both[6] = {0};
    for (size_t pane = 0; pane < LENGTH(levels); pane++) {
        double *own = both + 3 * (pane % 2), scaled[6];
        for (size_t i = 0; i < 3; i++)
            own[i] = levels[pane] + units[pane] * (double)((pane + 2 * i) % 5);
        const weir_summary *summary;
        assert_ok(weir_window_add(window, 0.5, own, 3, NULL));
        assert_ok(weir_window_close(window, &summary, NULL));
        if (pane == 0)
            continue;
        double unit = fmax(units[pane], units[pane - 1]);
        for (size_t i = 0; i < 6; i++)
            scaled[i] = (both[i] - levels[pane]) / unit;
        assert_ok(weir_method_update(raw, summary, NULL));
        /* Near 3e12 the mean itself is exact only to 5e-4. */
        assert_near(answer_of(raw, 0).sd, unit * gsl_stats_sd(scaled, 1, 6) * sqrt(0.5 / 6), 1e-3);
    }
    weir_window_destroy(window);
    weir_method_destroy(raw);
    weir_query_destroy(query);
}
END_TEST

/* Two batches that were shed by value and then filtered. The second's values are ten times larger.
 */
static weir_answer answer_sized_batches(const char *name, double unit)
{
    weir_query *query = query_at(0);
    weir_method *method = method_named(name);
    weir_summary *summary;
    assert_ok(weir_summary_create(query, &summary, NULL));
    for (int batch = 0; batch < 2; batch++) {
        double step = batch ? 10 * unit : unit;
        weir_kept kept = WEIR_KEPT_INIT;
        kept.count = 4;
        kept.columns = 1;
        kept.tuples = (double[]){step, -2 * step, 3 * step, 5 * step};
        kept.sizes = (double[]){2 * step, 3 * step, 4 * step, 6 * step};
        kept.chances = (double[]){0.1, 0.15, 0.2, 0.3};
        kept.passes = (bool[]){true, true, false, true};
        kept.rate = 0.2;
        kept.dropped = 16;
        kept.dropped_sizes = 60 * step;
        kept.dropped_squares = 400 * step * step;
        assert_ok(weir_summary_add_kept(summary, &kept, NULL));
    }
    assert_ok(weir_method_update(method, summary, NULL));
    weir_answer answer = answer_of(method, 0);
    weir_summary_destroy(summary);
    weir_method_destroy(method);
    weir_query_destroy(query);
    return answer;
}

/* Values below 2^-128 are magnified, so the first batch's sums must be brought to the second's. */
START_TEST(the_totals_of_sizes_follow_a_change_of_magnification)
{
    const char *name = _i ? "ratio" : "raw";
    weir_answer plain = answer_sized_batches(name, 1), tiny = answer_sized_batches(name, 0x1p-132);
    assert_near(tiny.estimate * 0x1p132, plain.estimate, 1e-12);
    assert_near(tiny.sd * 0x1p132, plain.sd, 1e-12);
}
END_TEST

START_TEST(tiny_tuples_go_to_the_nearest_centre)
{
    weir_query *query = query_at(4);
    weir_method *raw = method_named("raw");
    feed_sample(raw, query, 0.5, (double[]){1e-170, 2e-170, 8e-170, 9e-170}, 4);
    size_t centres[3];
    assert_ok(weir_kmeans_assign(raw, (double[]){6e-170, 4e-170, 1e90}, 3, centres, NULL));
    ck_assert(centres[0] == 1 && centres[1] == 0 && centres[2] < 2);
    weir_method_destroy(raw);
    weir_query_destroy(query);
}
END_TEST

START_TEST(detectors_alarm_alike_on_tiny_values)
{
    enum {
        VALUES = 300
    };
    bool alarms[2][VALUES];
    for (size_t pass = 0; pass < 2; pass++) {
        double series[VALUES];
        uint64_t random = 3;
        for (size_t i = 0; i < VALUES; i++)
            series[i] =
                weir_random_unit(&random) * (i < VALUES / 2 ? 1 : 9) * (pass ? 0x1p-570 : 1);
        weir_detector *detector;
        assert_ok(weir_detector_create((weir_detector_type)_i, NULL, &detector, NULL));
        assert_ok(weir_detector_update(detector, series, VALUES, alarms[pass], NULL));
        weir_detector_destroy(detector);
    }
    ck_assert(memchr(alarms[0], true, VALUES));
    ck_assert_mem_eq(alarms[0], alarms[1], VALUES);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(every_query_and_method_scales, 12);
    ADD_LOOP_TEST(every_mean_and_location_shifts, 10);
    ADD_LOOP_TEST(a_sum_whose_count_is_known_keeps_its_interval_under_a_shift, 2);
    ADD_LOOP_TEST(the_totals_of_sizes_follow_a_change_of_magnification, 2);
    ADD_LOOP_TEST(detectors_alarm_alike_on_tiny_values, WEIR_DETECTOR_NONE);
    ADD_TESTS(a_sliding_mean_follows_values_that_leap, tiny_tuples_go_to_the_nearest_centre);
}
