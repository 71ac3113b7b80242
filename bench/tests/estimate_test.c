#include "internal/hash.h"
#include "tests/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEADER "start,end,output,sampled,late,raw,raw_low,raw_high,estimate,low,high,alarm\n"

START_TEST(at_rate_one_the_answers_are_exact_and_late_tuples_are_counted)
{
    write_file("a.csv", "time,bytes\n-0.25,1\n0.1,2\n0.2,4\n1.0,8\n0.4,16\n1.2,32\n");
    shell_result got =
        shell("weir estimate --query sum --value bytes --window 500ms --rate 1 < a.csv");
    ck_assert_int_eq(got.status, 0);
    ck_assert_str_eq(got.out, HEADER "-0.5,0,sum,1,0,1,1,1,1,1,1,0\n"
                                     "0,0.5,sum,2,0,6,6,6,6,6,6,0\n"
                                     "0.5,1,sum,0,0,0,0,0,0,0,0,0\n"
                                     "1,1.5,sum,2,1,40,40,40,40,40,40,0\n");
    assert_contains(got.err, "standard input: 6 rows read, 6 kept");
    assert_contains(got.err, "1 late tuple was left out");
}
END_TEST

START_TEST(each_tuple_is_scaled_by_its_own_rate)
{
    write_file("a.csv", "time,value,p\n0,1,0.5\n0,2,0.25\n1,3,0.1\n2,5,1\n");
    ck_assert_str_eq(shell_ok("weir estimate a.csv --query sum --window 2s --slide 1s "
                              "--rate-column p | cut -d, -f1,2,6"),
                     "start,end,raw\n0,2,40\n1,3,35\n");
    ck_assert_str_eq(shell_ok("weir estimate a.csv --query count --window 1h --rate-column p "
                              "--where 'p < 1' --where 'p > 0.1' | cut -d, -f6"),
                     "raw\n6\n");
    ck_assert_str_eq(shell_ok("weir estimate a.csv --query '{type: quantile, q: [0.2, 0.8]}' "
                              "--window 1h --rate 1 | cut -d, -f3,9"),
                     "output,estimate\nq0.2,1\nq0.8,5\n");
}
END_TEST

/* The writer sends its last row only after it has seen the first window's answer. */
START_TEST(a_window_is_printed_while_the_pipe_is_open)
{
    const char *packer = _i ? "gzip" : "cat";
    ck_assert_str_eq(
        shell_ok("mkfifo seen; { printf 'time,value\\r\\n0,1\\r\\n1,2\\r\\n' | %s; read -r _ < "
                 "seen; printf '1,4\\n' | %s; } |"
                 "timeout 20 weir estimate --query sum --window 1s --rate 1 |"
                 "{ read -r _; read -r first; echo > seen; echo \"$first\"; cat; } | cut -d, -f6",
                 packer, packer),
        "1\n6\n");
}
END_TEST

START_TEST(the_default_method_improves_a_steady_stream)
{
    enum {
        WINDOWS = 400,
        TUPLES = 1000
    };
    text sample = {0};
    double exact[WINDOWS] = {0};
    uint64_t state = 1;
    text_add(&sample, "time,value\n");
    for (int i = 0; i < WINDOWS * TUPLES; i++) {
        int value = (int)(weir_random_next(&state) % 1000);
        exact[i / TUPLES] += value;
        if (weir_random_unit(&state) < 0.05)
            text_printf(&sample, "%d,%d\n", i / TUPLES, value);
    }
    write_file("a.csv", sample.bytes);
    free(sample.bytes);

    const char *line =
        shell_ok("weir estimate a.csv --query sum --window 1s --rate 0.05 | cut -d, -f6-9");
    double raw_error = 0, improved_error = 0, covered = 0;
    for (int window = 0; window < WINDOWS; window++) {
        double raw, low, high, improved;
        line = strchr(line, '\n') + 1;
        ck_assert_int_eq(sscanf(line, "%lf,%lf,%lf,%lf", &raw, &low, &high, &improved), 4);
        raw_error += fabs(raw - exact[window]);
        improved_error += fabs(improved - exact[window]);
        covered += low <= exact[window] && exact[window] <= high;
    }
    ck_assert_double_lt(improved_error, raw_error / 2);
    ck_assert_double_eq_tol(covered / WINDOWS, 0.95, 4 * sqrt(0.95 * 0.05 / WINDOWS));
}
END_TEST

START_TEST(faults_are_named)
{
    write_file("a.csv", "time,value,p\n0,1,1\n1,NA,1\n1,1,1.5\n");
    write_file("stray.csv", "time,value\n2020-01-01,1\n2120-01-01,1\n");
    const char *sum = "weir estimate --query sum --window 1s";
    assert_refused("one of --rate and --rate-column", "%s a.csv", sum);
    assert_refused("one of --rate and --rate-column", "%s a.csv --rate 1 --rate-column p", sum);
    assert_refused("above 0 and at most 1", "%s a.csv --rate 0", sum);
    assert_refused("a.csv:4: ", "%s a.csv --rate-column p", sum);
    assert_refused("stray.csv:3: this time is 3155673600 windows after", "%s stray.csv --rate 1",
                   sum);
    assert_refused("multiple of its slide", "%s a.csv --rate 1 --slide 300ms", sum);
    assert_refused("did you mean 'adaptive'", "%s a.csv --rate 1 --method adaptiv", sum);
    assert_refused("standard output", "%s a.csv --rate 1 > /dev/full", sum);
    assert_refused("shorter than one window",
                   "weir estimate a.csv --query sum --window 9s --slide 1s --rate 1");
}
END_TEST

START_TEST(a_capture_on_a_pipe_adds_up)
{
    ck_assert_str_eq(
        shell_ok("cat $WEIR_TEST_DATA/captures/wan-87s.pcap.gz | weir estimate --format pcap "
                 "--query sum --value length"
                 " --window 10s --rate 1 | awk -F, '{ total += $9 } END { print total }'"),
        "8023844\n");
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(at_rate_one_the_answers_are_exact_and_late_tuples_are_counted,
              each_tuple_is_scaled_by_its_own_rate, the_default_method_improves_a_steady_stream,
              faults_are_named);
    ADD_LOOP_TEST(a_window_is_printed_while_the_pipe_is_open, 2);
    ADD_DATA_TESTS(a_capture_on_a_pipe_adds_up);
}
