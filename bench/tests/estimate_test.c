#include "internal/hash.h"
#include "tests/estimating.h"

#include <gsl/gsl_cdf.h>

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
    write_text("a.csv", &sample);

    printed got = run_estimate("a.csv --query sum --window 1s --rate 0.05");
    printed_score score = score_lines(got, exact);
    ck_assert_uint_eq(got.count, WINDOWS);
    ck_assert_double_lt(score.ratio, 0.5);
    ck_assert_double_eq_tol(score.raw_coverage, 0.95, 4 * sqrt(0.95 * 0.05 / WINDOWS));
    ck_assert_ptr_null(strstr(got.err, "warning"));
}
END_TEST

START_TEST(each_group_gets_a_line_in_the_order_of_the_names)
{
    write_file("a.csv", "time,value,host,port\n0,1,b,443\n0,2,b,80\n0,4,\"=x,y\",80\n0,8,b,80\n"
                        "1,16,b,443\n");
    const char *sum = "weir estimate a.csv --query sum --window 1s --rate 1";
    ck_assert_str_eq(shell_ok("%s --group-by port", sum),
                     HEADER "0,1,80,3,0,14,14,14,14,14,14,0\n"
                            "0,1,443,1,0,1,1,1,1,1,1,0\n"
                            "1,2,443,1,0,16,16,16,16,16,16,0\n");
    const char *pairs = shell_ok("%s --group-by host,port", sum);
    assert_contains(pairs, "\n0,1,\"'=x,y|80\",1,0,4,");
    assert_contains(pairs, "\n0,1,b|80,2,0,10,");
    assert_refused("not for 'median'",
                   "weir estimate a.csv --query median --window 1s --rate 1 --group-by port");
}
END_TEST

/* Group g has 100 / g tuples in each window, so at 0.05 most are often missing from the sample. */
START_TEST(a_group_that_the_sample_misses_is_answered_from_history)
{
    text sample = {0};
    uint64_t state = 1;
    text_add(&sample, "time,g\n");
    for (int window = 0; window < 200; window++)
        for (int group = 1; group <= 10; group++)
            for (int i = 0; i < 100 / group; i++)
                if (weir_random_unit(&state) < 0.05)
                    text_printf(&sample, "%d,%d\n", window, group);
    write_text("a.csv", &sample);
    printed got = run_estimate("a.csv --query count --window 1s --rate 0.05 --group-by g");
    printed last = {got.lines + got.count - 1000, 1000, got.err};
    double exact[1000];
    for (size_t i = 0; i < last.count; i++) {
        ck_assert_int_eq(strtol(last.lines[i].output, NULL, 10), i % 10 + 1);
        exact[i] = floor(100.0 / (double)(i % 10 + 1));
    }
    printed_score score = score_lines(last, exact);
    ck_assert(score.ratio < 0.35 && score.coverage > 0.95 && score.raw_coverage < 0.75);
}
END_TEST

/* No tuple of n is kept with chance 0.9^n, which falls below 0.025 after n = 35. */
START_TEST(an_empty_sample_is_no_proof_of_an_empty_window)
{
    write_file("a.csv", "time,value\n0,1\n2,1\n");
    const char *count = "a.csv --query count --window 1s --rate 0.1";
    printed plain = run_estimate("%s", count), bounded = run_estimate("%s --bound binomial", count);
    ck_assert_double_eq(plain.lines[1].raw_high, 0);
    assert_contains(plain.err, "[0, 0] only because its sample was empty");
    ck_assert_double_eq(bounded.lines[1].raw_high, 35);
    ck_assert_double_eq(bounded.lines[1].estimate, plain.lines[1].estimate);
    ck_assert_ptr_null(strstr(bounded.err, "[0, 0]"));
    ck_assert_ptr_null(
        strstr(run_estimate("a.csv --query count --window 1s --rate 1").err, "[0, 0]"));
}
END_TEST

/* The upper end is the most tuples of which so few are kept with a chance above delta / 2. */
START_TEST(a_bound_sees_the_sample_of_its_own_window_and_group)
{
    text sample = {0};
    text_add(&sample, "time,g\n");
    for (int i = 0; i < 90; i++)
        text_printf(&sample, "%d,%d\n", (int)sqrt(i), i % 3 == 0);
    write_text("a.csv", &sample);
    printed got = run_estimate("a.csv --query count --window 3s --slide 1s --rate 0.2 --group-by g "
                               "--bound binomial --delta 0.1");
    ck_assert_uint_eq(got.count, 16);
    for (const printed_line *line = got.lines; line < got.lines + got.count; line++) {
        unsigned kept = (unsigned)line->sampled, most = (unsigned)line->raw_high;
        ck_assert_double_gt(gsl_cdf_binomial_P(kept, 0.2, most), 0.05);
        ck_assert_double_le(gsl_cdf_binomial_P(kept, 0.2, most + 1), 0.05);
    }
}
END_TEST

START_TEST(a_bound_that_cannot_hold_is_refused)
{
    write_file("a.csv", "time,value\n0,100\n0,1900\n");
    const char *start = "weir estimate a.csv --window 1s --rate 0.1";
    assert_refused("a.csv:3", "%s --query sum --bound '{type: gaffke, min: 0, max: 1500}'", start);
    assert_refused("max", "%s --query sum --bound gaffke", start);
    assert_refused("binomial", "%s --query avg --bound binomial", start);
    ck_assert_str_eq(shell_ok("%s --query sum --bound clt | cut -d, -f1-6,9-", start),
                     shell_ok("%s --query sum | cut -d, -f1-6,9-", start));
}
END_TEST

START_TEST(a_few_skewed_values_get_a_warning_about_the_clt)
{
    text sample = {0};
    uint64_t state = 1;
    text_add(&sample, "time,value\n");
    for (int i = 0; i < 1000; i++)
        text_printf(&sample, "%d,%g\n", i / 20, pow(weir_random_unit(&state), -0.8));
    write_text("a.csv", &sample);
    const char *sum = "a.csv --query sum --window 1s";
    assert_contains(run_estimate("%s --rate 0.01", sum).err, "do not trust the CLT here");
    ck_assert_ptr_null(strstr(run_estimate("%s --rate 1", sum).err, "CLT"));
    ck_assert_ptr_null(strstr(run_estimate("%s --rate 0.01 --bound skew", sum).err, "CLT"));
}
END_TEST

/* The columns hold u, 1e9 + u and 1e-170 u. */
START_TEST(a_mean_keeps_its_width_at_any_offset_and_scale)
{
    text sample = {0};
    uint64_t state = 1;
    text_add(&sample, "time,g,plain,far,tiny\n");
    for (int i = 0; i < 300; i++) {
        double u = (double)(weir_random_next(&state) % 64) / 16;
        text_printf(&sample, "%d,%d,%g,%.4f,%ge-170\n", i / 30, i % 2, u, 1e9 + u, u);
    }
    write_text("a.csv", &sample);
    const char *more[] = {"", "--group-by g", "--bound clt"}, *names[] = {"plain", "far", "tiny"};
    printed got[3];
    for (size_t i = 0; i < 3; i++)
        got[i] = run_estimate("a.csv --query avg --window 1s --rate 0.1 --value %s %s", names[i],
                              more[_i]);
    for (size_t i = 0; i < 2 * got[0].count; i++) {
        const printed_line *plain = &got[0].lines[i / 2], *other = &got[1 + i % 2].lines[i / 2];
        double scale = i % 2 ? 1e-170 : 1;
        assert_near((other->raw_high - other->raw_low) / scale, plain->raw_high - plain->raw_low,
                    1e-5);
        assert_near((other->high - other->low) / scale, plain->high - plain->low, 1e-3);
    }
}
END_TEST

START_TEST(a_plug_in_may_be_the_method)
{
    write_file("half.py", "import weir\n"
                          "class Half(weir.Method):\n"
                          "    name = 'half'\n"
                          "    def update(self, window):\n"
                          "        return window.raw * 0.75 + window.start, window.variance\n");
    write_file("a.csv", "time,value,g\n10,4,a\n10,4,b\n");
    const char *sum = "a.csv --query sum --window 1s --rate 0.5 --plugin half.py --method half";
    ck_assert_double_eq(run_estimate("%s", sum).lines[0].estimate, 22);
    ck_assert_double_eq(run_estimate("%s --group-by g", sum).lines[1].estimate, 11);
    assert_refused("--state s", "weir estimate %s --state s", sum);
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
              faults_are_named, each_group_gets_a_line_in_the_order_of_the_names,
              a_group_that_the_sample_misses_is_answered_from_history,
              an_empty_sample_is_no_proof_of_an_empty_window,
              a_bound_sees_the_sample_of_its_own_window_and_group,
              a_bound_that_cannot_hold_is_refused, a_few_skewed_values_get_a_warning_about_the_clt,
              a_plug_in_may_be_the_method);
    ADD_LOOP_TEST(a_mean_keeps_its_width_at_any_offset_and_scale, 3);
    ADD_LOOP_TEST(a_window_is_printed_while_the_pipe_is_open, 2);
    ADD_DATA_TESTS(a_capture_on_a_pipe_adds_up);
}
