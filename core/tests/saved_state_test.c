/* Summaries, windows and methods go on after a save and a load as if nothing had happened.
 *
 * The fixtures are never rewritten. To add those of a new case, set WEIR_ADD_FIXTURES once. */
#include "internal/bytes.h"
#include "internal/hash.h"
#include "internal/method.h"
#include "tests/feeding.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PANES = 3,
    STOP = 26, /* the pane in whose middle the work is saved */
    END = 60,
    MOST_BYTES = 1 << 14
};

typedef struct {
    weir_window *window;
    weir_method *method;
} service;

typedef struct {
    unsigned char bytes[MOST_BYTES];
    size_t length;
} saved;

static const char *const cases[] = {"sum-counted",    "avg-tiny",      "count-mean",
                                    "quantile-adwin", "kmeans-kernel", "bayes-ratio"};

static weir_query *query_of(int index)
{
    weir_query *query;
    weir_quantile_options levels = {sizeof levels, NULL, 2, {0.2, 0.9}};
    weir_kmeans_options plane = {sizeof plane, NULL, 2, 2};
    assert_ok(index == 0   ? weir_query_create_sum(NULL, &query, NULL)
              : index == 1 ? weir_query_create_avg(NULL, &query, NULL)
              : index == 2 ? weir_query_create_count(NULL, &query, NULL)
              : index == 3 ? weir_query_create_quantile(&levels, &query, NULL)
              : index == 4 ? weir_query_create_kmeans(&plane, &query, NULL)
                           : weir_query_create_naive_bayes(NULL, &query, NULL));
    return query;
}

static weir_method *method_of(int index)
{
    weir_method *method;
    weir_adaptive_options adaptive = {.size = sizeof adaptive, .counted = true, .period = 4};
    weir_law_zaniolo_options paper = WEIR_LAW_ZANIOLO_OPTIONS_INIT;
    paper.detector = index == 3 ? WEIR_DETECTOR_ADWIN : WEIR_DETECTOR_PAGE_HINKLEY;
    paper.prior = index == 3 ? WEIR_PRIOR_NORMAL : WEIR_PRIOR_KERNEL;
    paper.slot = 3;
    assert_ok(index == 0   ? weir_method_create_adaptive(&adaptive, &method, NULL)
              : index == 1 ? weir_method_create_adaptive(NULL, &method, NULL)
              : index == 2 ? weir_method_create_running_mean(NULL, &method, NULL)
              : index == 5 ? weir_method_create_ratio(NULL, &method, NULL)
                           : weir_method_create_law_zaniolo(&paper, &method, NULL));
    return method;
}

static service service_of(int index)
{
    weir_query *query = query_of(index);
    weir_window_options options = {sizeof options, NULL, PANES, 10};
    service self = {.method = method_of(index)};
    assert_ok(weir_window_create(query, &options, &self.window, NULL));
    ck_assert(!weir_window_is_due(self.window, -45));
    weir_query_destroy(query);
    return self;
}

static void end_service(service self)
{
    weir_window_destroy(self.window);
    weir_method_destroy(self.method);
}

/* Each pane has two steps, and the second closes it. */
static void run(service self, int index, int first_step, int end_step)
{
    for (int step = first_step; step < end_step; step++) {
        uint64_t random = (uint64_t)step;
        double tuples[6];
        for (size_t i = 0; i < LENGTH(tuples); i++) {
            double unit = weir_random_unit(&random);
            tuples[i] =
                index == 5 ? unit < 0.4 : (unit + (step > 70)) * (index == 1 ? 1e-170 : 100);
        }
        weir_kept kept = {.size = sizeof kept,
                          .count = weir_random_next(&random) % 4,
                          .columns = 2,
                          .tuples = tuples,
                          .rate = step % 5 ? 0.25 : 0.5,
                          .dropped = 7,
                          .dropped_sizes = 7,
                          .dropped_squares = 7,
                          .passes = (bool[]){true, step % 3 > 0, true}};
        assert_ok(weir_window_add_kept(self.window, &kept, NULL));
        const weir_summary *ended = NULL;
        if (step % 2)
            assert_ok(weir_window_close(self.window, &ended, NULL));
        if (ended)
            assert_ok(weir_method_update(self.method, ended, NULL));
    }
}

static void save(service self, saved *window, saved *method)
{
    assert_ok(weir_window_save(self.window, window->bytes, MOST_BYTES, &window->length, NULL));
    assert_ok(weir_method_save(self.method, method->bytes, MOST_BYTES, &method->length, NULL));
}

static service load(const saved *window, const saved *method)
{
    service self;
    assert_ok(weir_window_load(window->bytes, window->length, NULL, &self.window, NULL));
    assert_ok(weir_method_load(method->bytes, method->length, NULL, &self.method, NULL));
    return self;
}

static void save_at_the_stop(int index, saved *window, saved *method)
{
    service self = service_of(index);
    run(self, index, 0, 2 * STOP + 1);
    save(self, window, method);
    end_service(self);
}

/* Runs both from `step` on, and ends them. */
static void check_alike(service one, service other, int index, int step, double tolerance)
{
    ck_assert(weir_method_same_options(one.method, other.method));
    for (; step < 2 * END; step++) {
        ck_assert(weir_window_position(one.window) == weir_window_position(other.window));
        for (size_t output = 0;
             step > 4 * PANES && output < weir_query_outputs(weir_window_query(one.window));
             output++) {
            weir_answer got = answer_of(other.method, output),
                        wanted = answer_of(one.method, output);
            ck_assert(got.alarm == wanted.alarm);
            ck_assert(fabs(got.estimate - wanted.estimate) <= tolerance * fabs(wanted.estimate));
            ck_assert(got.sd == wanted.sd || fabs(got.sd - wanted.sd) <= tolerance * wanted.sd);
        }
        run(one, index, step, step + 1);
        run(other, index, step, step + 1);
    }
    end_service(one);
    end_service(other);
}

START_TEST(a_restart_at_any_time_changes_no_bit)
{
    static const int stops[] = {0, 1, 3, 2 * PANES, 2 * STOP + 1};
    static saved window, method;
    for (size_t i = 0; i < LENGTH(stops); i++) {
        service self = service_of(_i);
        run(self, _i, 0, stops[i]);
        save(self, &window, &method);
        check_alike(self, load(&window, &method), _i, stops[i], 0);
    }
}
END_TEST

/* `content` becomes the fixture if that is missing and fixtures are being added. */
static void read_fixture(int index, const char *extension, saved *content)
{
    char path[128];
    snprintf(path, sizeof path, "core/tests/fixtures/%s.%s", cases[index], extension);
    bool adds = getenv("WEIR_ADD_FIXTURES") && access(path, F_OK) != 0;
    FILE *file = fopen(path, adds ? "wb" : "rb");
    ck_assert_msg(file, "cannot open %s", path);
    if (adds)
        ck_assert(fwrite(content->bytes, 1, content->length, file) == content->length);
    else
        content->length = fread(content->bytes, 1, MOST_BYTES, file);
    ck_assert(fclose(file) == 0);
}

START_TEST(what_an_earlier_release_saved_goes_on)
{
    static saved window, method;
    service self = service_of(_i);
    run(self, _i, 0, 2 * STOP + 1);
    save(self, &window, &method);
    read_fixture(_i, "window", &window);
    read_fixture(_i, "method", &method);
    /* The quantiles' densities are floats, which another C library may round differently. */
    check_alike(self, load(&window, &method), _i, 2 * STOP + 1, _i == 3 ? 1e-5 : 1e-10);
}
END_TEST

START_TEST(a_summary_that_an_earlier_release_saved_gives_its_answer)
{
    static saved form;
    service self = service_of(_i);
    run(self, _i, 0, 2 * STOP + 1);
    const weir_summary *ended;
    assert_ok(weir_window_close(self.window, &ended, NULL));
    assert_ok(weir_summary_save(ended, form.bytes, MOST_BYTES, &form.length, NULL));
    read_fixture(_i, "summary", &form);
    weir_summary *old;
    assert_ok(weir_summary_load(form.bytes, form.length, NULL, &old, NULL));
    weir_method *fresh = method_named("ratio"), *twin = method_named("ratio");
    assert_ok(weir_method_update(fresh, ended, NULL));
    assert_ok(weir_method_update(twin, old, NULL));
    assert_near(answer_of(twin, 0).estimate, answer_of(fresh, 0).estimate, 1e-10);
    assert_near(answer_of(twin, 0).sd, answer_of(fresh, 0).sd, 1e-5);
    weir_method_destroy(fresh);
    weir_method_destroy(twin);
    weir_summary_destroy(old);
    end_service(self);
}
END_TEST

START_TEST(cut_or_damaged_bytes_are_refused)
{
    static saved window, method;
    save_at_the_stop(_i, &window, &method);
    service none = {0};
    size_t accepted = 0;
    for (size_t at = 0; at < window.length; at += 3) {
        accepted +=
            weir_window_load(window.bytes, at, NULL, &none.window, NULL) != WEIR_ERROR_CORRUPT;
        window.bytes[at] ^= 4;
        accepted += weir_window_load(window.bytes, window.length, NULL, &none.window, NULL) !=
                    WEIR_ERROR_CORRUPT;
        window.bytes[at] ^= 4;
    }
    for (size_t at = 0; at < method.length; at += 7) {
        accepted +=
            weir_method_load(method.bytes, at, NULL, &none.method, NULL) != WEIR_ERROR_CORRUPT;
        method.bytes[at] ^= 64;
        accepted += weir_method_load(method.bytes, method.length, NULL, &none.method, NULL) !=
                    WEIR_ERROR_CORRUPT;
        method.bytes[at] ^= 64;
    }
    ck_assert(accepted == 0 && !none.window && !none.method);
    weir_error error;
    ck_assert_int_eq(weir_method_load(window.bytes, window.length, NULL, &none.method, &error),
                     WEIR_ERROR_CORRUPT);
    ck_assert_str_eq(error.message, "not a saved method");
}
END_TEST

/* What passes the checksum is refused, or else it is safe to use, though its numbers are wrong. */
START_TEST(forged_bytes_are_safe)
{
    static saved good[2], forged[2];
    save_at_the_stop(_i, &good[0], &good[1]);
    uint64_t random = 1;
    size_t refused = 0;
    for (int round = 0; round < 1500; round++) {
        memcpy(forged, good, sizeof forged);
        saved *victim = &forged[round % 2];
        size_t reach = round % 4 < 2 && victim->length > 200 ? 200 : victim->length;
        victim->bytes[weir_random_next(&random) % reach] =
            round % 3 ? (unsigned char)weir_random_next(&random) : 0xff;
        weir_envelope_seal(victim->bytes, victim->length);
        service self;
        weir_status status =
            weir_window_load(forged[0].bytes, forged[0].length, NULL, &self.window, NULL);
        status += weir_method_load(forged[1].bytes, forged[1].length, NULL, &self.method, NULL);
        refused += status != WEIR_OK;
        for (int pane = 0; !status && pane < 2 * PANES; pane++) {
            const weir_summary *ended;
            status = weir_window_add(self.window, 0.5, (double[600]){0, 1, 1}, 1, NULL);
            status += weir_window_close(self.window, &ended, NULL);
            status += ended ? weir_method_update(self.method, ended, NULL) : 0;
        }
        end_service(self);
    }
    ck_assert(refused > 100);
}
END_TEST

static weir_status load_everything(const weir_allocator *allocator, void *context)
{
    const saved *all = context;
    service self = {0};
    weir_summary *summary = NULL;
    weir_status status =
        weir_window_load(all[0].bytes, all[0].length, allocator, &self.window, NULL);
    if (!status)
        status = weir_method_load(all[1].bytes, all[1].length, allocator, &self.method, NULL);
    if (!status)
        status = weir_summary_load(all[2].bytes, all[2].length, allocator, &summary, NULL);
    weir_summary_destroy(summary);
    end_service(self);
    return status;
}

START_TEST(a_summary_comes_back_whole_and_every_allocation_may_fail)
{
    static saved all[3], again;
    save_at_the_stop(_i, &all[0], &all[1]);
    service self = load(&all[0], &all[1]);
    const weir_summary *ended;
    assert_ok(weir_window_close(self.window, &ended, NULL));
    assert_ok(weir_summary_save(ended, all[2].bytes, MOST_BYTES, &all[2].length, NULL));
    fail_each_allocation(load_everything, all);

    weir_summary *summary;
    weir_method *twin;
    assert_ok(weir_summary_load(all[2].bytes, all[2].length, NULL, &summary, NULL));
    assert_ok(weir_method_load(all[1].bytes, all[1].length, NULL, &twin, NULL));
    assert_ok(weir_method_update(self.method, ended, NULL));
    assert_ok(weir_method_update(twin, summary, NULL));
    ck_assert(answer_of(twin, 0).estimate == answer_of(self.method, 0).estimate);
    ck_assert(answer_of(twin, 0).sd == answer_of(self.method, 0).sd);

    assert_ok(weir_summary_save(summary, NULL, 0, &again.length, NULL));
    ck_assert_uint_eq(again.length, all[2].length);
    ck_assert_int_eq(weir_summary_save(summary, again.bytes, again.length - 1, &again.length, NULL),
                     WEIR_ERROR_LIMIT);
    weir_summary_destroy(summary);
    weir_method_destroy(twin);
    end_service(self);
}
END_TEST

START_TEST(null_is_refused_and_options_are_told_apart)
{
    service self = service_of(0), none;
    weir_summary *summary;
    size_t length;
    const weir_status statuses[] = {weir_window_save(NULL, NULL, 0, &length, NULL),
                                    weir_window_save(self.window, NULL, 0, NULL, NULL),
                                    weir_method_save(NULL, NULL, 0, &length, NULL),
                                    weir_method_save(self.method, NULL, 0, NULL, NULL),
                                    weir_summary_save(NULL, NULL, 0, &length, NULL),
                                    weir_summary_load(NULL, 9, NULL, &summary, NULL),
                                    weir_window_load(NULL, 9, NULL, &none.window, NULL),
                                    weir_window_load("", 1, NULL, NULL, NULL),
                                    weir_method_load(NULL, 9, NULL, &none.method, NULL),
                                    weir_method_load("", 1, NULL, NULL, NULL)};
    for (size_t i = 0; i < LENGTH(statuses); i++)
        ck_assert_int_eq(statuses[i], WEIR_ERROR_ARGUMENT);
    for (int other = 1; other < 3; other++) {
        weir_method *method = method_of(other);
        ck_assert(!weir_method_same_options(self.method, method));
        weir_method_destroy(method);
    }
    end_service(self);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(a_restart_at_any_time_changes_no_bit, LENGTH(cases));
    ADD_LOOP_TEST(a_summary_that_an_earlier_release_saved_gives_its_answer, LENGTH(cases));
    ADD_LOOP_TEST(what_an_earlier_release_saved_goes_on, LENGTH(cases));
    ADD_LOOP_TEST(cut_or_damaged_bytes_are_refused, LENGTH(cases));
    ADD_LOOP_TEST(forged_bytes_are_safe, LENGTH(cases));
    ADD_LOOP_TEST(a_summary_comes_back_whole_and_every_allocation_may_fail, LENGTH(cases));
    ADD_TESTS(null_is_refused_and_options_are_told_apart);
}
