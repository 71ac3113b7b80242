/* `weir estimate` on clocks as they really are: rows out of order, strays and summer time. */
#include "internal/hash.h"
#include "tests/estimating.h"

static const char exact_sum[] = "--query sum --window 1m --rate 1";

/* Flows are exported when they end, up to 170 s after the time in their rows. */
START_TEST(lateness_gives_the_answers_of_the_sorted_file)
{
    text rows = {0};
    uint64_t state = 1;
    text_add(&rows, "time,value,port\n");
    for (int end = 200; end < 1500; end++) {
        int start = end - (int)(weir_random_next(&state) % 171);
        text_printf(&rows, "%d,%d,%d\n", start, end % 97, end % 5);
    }
    write_text("late.csv", &rows);
    shell_ok("sort -n late.csv > sorted.csv");
    const char *options =
        _i ? "--query avg --window 2m --slide 30s --rate 1 --group-by port" : exact_sum;
    printed waited = run_estimate("late.csv %s --lateness 3m", options);
    printed sorted = run_estimate("sorted.csv %s", options);
    ck_assert_uint_eq(waited.count, sorted.count);
    for (size_t i = 0; i < sorted.count; i++) {
        ck_assert(waited.lines[i].start == sorted.lines[i].start && waited.lines[i].late == 0);
        assert_near(waited.lines[i].estimate, sorted.lines[i].estimate, 1e-12);
    }
    ck_assert_ptr_null(strstr(waited.err, "warning"));
}
END_TEST

/* The writer ends only once it has seen the warning. */
START_TEST(the_first_late_row_is_reported_at_once)
{
    enter_scratch_folder();
    const char *said =
        shell_ok("mkfifo seen; { printf 'time,value\\n0,1\\n130,2\\n5,4\\n'; read -r _ < seen; } | "
                 "timeout 20 weir estimate %s 2>&1 > /dev/null | { read -r first; echo > seen; "
                 "echo \"$first\"; cat; }",
                 exact_sum);
    assert_contains(said, "left out as late; --lateness TIME");
    assert_contains(said, "--lateness 71s would have waited for all");
    write_file("a.csv", "time,value\n0,1\n130,2\n5,4\n");
    ck_assert_double_eq(run_estimate("a.csv %s --lateness 71s", exact_sum).lines[0].raw, 5);
    ck_assert_double_eq(run_estimate("a.csv %s --lateness 70s", exact_sum).lines[0].raw, 1);
}
END_TEST

/* A row a second for ten minutes, and at one place one or two rows from three hours later. */
START_TEST(a_row_from_a_clock_far_ahead_makes_no_row_late)
{
    const int places[] = {0, 1, 200, 597}, place = places[_i % 4], strays = 1 + (_i / 4 == 2);
    text rows = {0};
    text_add(&rows, "time,value\n");
    for (int second = 0; second < 600; second++) {
        for (int i = 0; second == place && i < strays; i++)
            text_add(&rows, "10800,1000\n");
        text_printf(&rows, "%d,1\n", second);
    }
    write_text("a.csv", &rows);
    printed got = run_estimate("a.csv %s %s", exact_sum, _i / 4 ? "--lateness 2m" : "");
    ck_assert_uint_eq(got.count, 181);
    for (size_t i = 0; i < got.count; i++)
        ck_assert_double_eq(got.lines[i].raw, i < 10 ? 60 : i < 180 ? 0 : 1000 * strays);
    assert_contains(got.err, "the time 10800 is far ahead");
    ck_assert_ptr_null(strstr(got.err, "late"));
}
END_TEST

START_TEST(a_real_pause_closes_its_windows)
{
    write_file("a.csv", "time,value\n0,1\n1,1\n3600,2\n3601,2\n3602,2\n2,50\n7200,4\n");
    printed got = run_estimate("a.csv %s", exact_sum);
    ck_assert(got.count == 121 && got.lines[0].raw == 2 && got.lines[120].raw == 4);
    ck_assert(got.lines[60].raw == 6 && got.lines[60].late == 1);
    ck_assert_ptr_null(strstr(got.err, "far ahead"));
}
END_TEST

START_TEST(a_first_row_from_long_before_is_named)
{
    write_file("a.csv", "time,value\n5,1\n90000,1\n90001,1\n90002,1\n");
    assert_contains(run_estimate("a.csv %s", exact_sum).err, "leap from 5 to 90000");
    ck_assert_ptr_null(strstr(run_estimate("a.csv --query sum --window 1h --rate 1").err, "leap"));
}
END_TEST

START_TEST(a_first_row_from_years_ahead_is_left_out)
{
    write_file("a.csv", "time,value\n2e9,1000\n0,1\n1,1\n61,1\n");
    printed got = run_estimate("a.csv %s", exact_sum);
    ck_assert(got.count == 2 && got.lines[0].raw == 2 && got.lines[1].raw == 1);
    assert_contains(got.err, "1 tuple was left out, as over 1000000 windows ahead");
}
END_TEST

/* A row each half hour, for the three days about a change of Berlin's clocks. */
START_TEST(local_days_have_23_to_25_hours)
{
    const long long first = _i ? 1679698800 : 1698444000;
    const int middle = _i ? 46 : 50;
    text rows = {0};
    text_add(&rows, "time,value\n");
    for (long long i = 0; i < 96 + middle; i++)
        text_printf(&rows, "%lld,1\n", first + 1800 * i);
    write_text("a.csv", &rows);
    const char *sum = "a.csv --query sum --rate 1 --zone Europe/Berlin";
    printed days = run_estimate("%s --window 1d", sum);
    ck_assert_uint_eq(days.count, 3);
    ck_assert(days.lines[0].raw == 48 && days.lines[1].raw == middle && days.lines[2].raw == 48);
    ck_assert_double_eq(days.lines[0].start, first);
    ck_assert_double_eq(days.lines[1].end - days.lines[1].start, 1800 * middle);
    printed pairs = run_estimate("%s --window 2d --slide 1d", sum);
    ck_assert(pairs.count == 2 && pairs.lines[1].raw == 48 + middle);
    ck_assert_double_eq(pairs.lines[1].start, days.lines[1].start);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(the_first_late_row_is_reported_at_once, a_real_pause_closes_its_windows,
              a_first_row_from_long_before_is_named, a_first_row_from_years_ahead_is_left_out);
    ADD_LOOP_TEST(lateness_gives_the_answers_of_the_sorted_file, 2);
    ADD_LOOP_TEST(a_row_from_a_clock_far_ahead_makes_no_row_late, 12);
    ADD_LOOP_TEST(local_days_have_23_to_25_hours, 2);
}
