/* `weir estimate` on streams that were sampled as routers sample them. */
#include "internal/hash.h"
#include "tests/estimating.h"

#include <gsl/gsl_randist.h>
#include <inttypes.h>

START_TEST(a_rate_may_be_one_in_n)
{
    write_file("a.csv", "time,bytes,n\n0,3,100\n1,4,100\n60,5,50\n");
    const char *sum = "a.csv --query sum --value bytes --window 1m";
    assert_refused(
        "a.csv:2: rate is 100; it must be above 0 and at most 1. If it means 1 in N, use "
        "--one-in-column",
        "weir estimate %s --rate-column n", sum);
    printed got = run_estimate("%s --one-in-column n", sum);
    ck_assert(got.count == 2 && got.lines[0].raw == 700 && got.lines[1].raw == 250);
    ck_assert_str_eq(shell_ok("weir estimate %s --one-in 8", sum),
                     shell_ok("weir estimate %s --rate 0.125", sum));
    assert_refused("at least 1", "weir estimate %s --one-in 0.1", sum);
    assert_refused("needs one of", "weir estimate %s --one-in 10 --rate 0.1", sum);
    write_file("a.csv", "time,bytes,n\n0,3,0.01\n");
    assert_refused("use --rate-column", "weir estimate %s --one-in-column n", sum);
}
END_TEST

START_TEST(a_row_of_unknown_rate_is_malformed)
{
    write_file("a.csv", "time,value,p,n\n0,3,0.01,100\n1,900,0,0\n2,4,0.01,100\n");
    const char *rate = _i ? "--one-in-column n" : "--rate-column p";
    assert_refused("--skip-malformed", "weir estimate a.csv --query sum --window 1m %s", rate);
    printed got = run_estimate("a.csv --query sum --window 1m %s --skip-malformed", rate);
    ck_assert(got.count == 1 && got.lines[0].raw == 700);
    assert_contains(got.err, "3 rows read, 2 kept, 1 malformed");
}
END_TEST

enum {
    WINDOWS = 120
};

/* Twenty flows of 1000-byte packets, each of which has a level of its own and is exported once a
 * window. Packets are sampled at 0.01. */
static void write_flows(const char *packets_name, double *bytes, double *packets)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    text rows = {0};
    text_printf(&rows, "time,%s,bytes\n", packets_name);
    for (int window = 0; window < WINDOWS; window++) {
        packets[window] = 0;
        double load = 1 + 0.3 * gsl_rng_uniform(random);
        for (int flow = 1; flow <= 20; flow++) {
            unsigned sent = gsl_ran_poisson(random, load * 60000 / flow);
            unsigned sampled = gsl_ran_binomial(random, 0.01, sent);
            packets[window] += sent;
            if (sampled)
                text_printf(&rows, "%d,%u,%u\n", window, sampled, 1000 * sampled);
        }
        bytes[window] = 1000 * packets[window];
    }
    write_text("flows.csv", &rows);
    gsl_rng_free(random);
}

START_TEST(flow_records_are_taken_as_their_packets)
{
    double bytes[WINDOWS], packets[WINDOWS];
    write_flows("packets", bytes, packets);
    const char *flows = "flows.csv --value bytes --window 1s --rate 0.01";
    printed got = run_estimate("%s --query %s --units-column packets", flows, _i ? "count" : "sum");
    printed_score score = score_lines(got, _i ? packets : bytes);
    double noise = 3 * sqrt(0.95 * 0.05 / WINDOWS);
    ck_assert_double_le(score.ratio, 1.1);
    ck_assert_double_ge(score.coverage, 0.95 - noise);
    ck_assert_double_eq_tol(score.raw_coverage, 0.95, noise);
    ck_assert_ptr_null(strstr(got.err, "warning"));
    assert_near(run_estimate("%s --query avg --units-column packets", flows).lines[0].estimate,
                1000, 1e-9);
}
END_TEST

START_TEST(flow_records_without_their_packets_get_a_warning)
{
    double bytes[WINDOWS], packets[WINDOWS];
    const char *sum = "flows.csv --query sum --value bytes --window 1s";
    write_flows("in_pkts", bytes, packets);
    assert_contains(run_estimate("%s --rate 0.01", sum).err, "add --units-column in_pkts");
    ck_assert_ptr_null(strstr(run_estimate("%s --rate 1", sum).err, "warning"));
    write_flows("packet_size", bytes, packets);
    const char *err = run_estimate("%s --rate 0.01", sum).err;
    assert_contains(err, "were not sampled one by one");
    ck_assert_ptr_null(strstr(err, "packet_size"));
    shell_ok("awk -F, -v OFS=, 'NR > 1 { $2 *= 100; $3 *= 100 } 1' flows.csv > scaled.csv");
    assert_contains(
        run_estimate("scaled.csv --query count --window 1s --one-in 100 --units-column packet_size")
            .err,
        "100 times too large");
}
END_TEST

START_TEST(units_that_make_no_sense_are_refused)
{
    write_file("a.csv", "time,value,k\n0,1,2\n1,1,0\n");
    const char *start = "weir estimate a.csv --window 1s --rate 0.5 --units-column k";
    assert_refused("a.csv:3: --units-column is 0", "%s --query sum", start);
    assert_refused("not for 'median'", "%s --query median", start);
    assert_refused("only their sum", "%s --query sum --bound hoeffding", start);
}
END_TEST

typedef enum {
    PLAIN,
    WRAPS,
    RESTARTS,
    STANDS_STILL, /* it is brought up to date at every 200th tuple */
    COARSE_CLOCK, /* of whole seconds, in windows of two */
    SLIDING,
    SHUFFLED, /* every tenth row comes three rows late */
    QUIRKS
} quirk;

/* The load of each second is drawn anew, so history cannot tell it. Values are 100 to 300, and 1
 * tuple in 25 is sampled. */
static void write_samples(quirk odd, double *counts, double *sums)
{
    uint64_t state = 1, pool = odd == WRAPS ? UINT32_MAX - 50000 : 7000, shown = pool, rows = 0;
    text sample = {0}, held = {0};
    text_add(&sample, "time,value,pool\n");
    for (int second = 0; second < WINDOWS; second++) {
        counts[second] = floor(500 + 1500 * weir_random_unit(&state));
        sums[second] = 0;
        for (int i = 0; i < counts[second]; i++) {
            double value = (double)(100 + weir_random_next(&state) % 201);
            sums[second] += value;
            pool = odd == RESTARTS && second % 30 == 20 && i == 300 ? 1 : pool + 1;
            shown = odd == STANDS_STILL && pool % 200 ? shown : pool;
            if (weir_random_unit(&state) >= 0.04)
                continue;
            text_printf(
                odd == SHUFFLED && rows % 10 == 5 ? &held : &sample, "%.6f,%g,%" PRIu32 "\n",
                second + (odd == COARSE_CLOCK ? 0 : i / counts[second]), value, (uint32_t)shown);
            if (rows++ % 10 == 8 && held.length) {
                text_add(&sample, held.bytes);
                held.bytes[held.length = 0] = 0;
            }
        }
    }
    text_add(&sample, text_string(&held));
    free(held.bytes);
    write_text("a.csv", &sample);
}

/* Raw's COUNT is off by sqrt(24 * 1250) = 173 and its SUM by 4% more; the counted SUM keeps only
 * the part that the values' spread causes, 0.28 of that. An edge adds at most a gap of about 25. A
 * counter that lags by up to 200 adds 82. */
START_TEST(a_count_of_arrivals_narrows_the_answers_honestly)
{
    quirk odd = _i / 2;
    double exact[2][WINDOWS], *wanted = exact[_i % 2];
    write_samples(odd, exact[0], exact[1]);
    const char *shape = odd == COARSE_CLOCK ? "--window 2s"
                        : odd == SLIDING    ? "--window 2s --slide 1s"
                                            : "--window 1s --lateness 1s";
    for (size_t i = 0, step = odd == SLIDING ? 1 : 2;
         (odd == COARSE_CLOCK || odd == SLIDING) && i * step + 1 < WINDOWS; i++)
        wanted[i] = wanted[i * step] + wanted[i * step + 1];
    printed got = run_estimate("a.csv --query %s %s --one-in 25 --arrived-column pool",
                               _i % 2 ? "sum" : "count", shape);
    printed_score score = score_lines(got, wanted);
    ck_assert_double_lt(score.ratio, odd == STANDS_STILL ? 0.7 : _i % 2 ? 0.4 : 0.25);
    ck_assert_double_gt(score.coverage, 0.95 - 3 * sqrt(0.95 * 0.05 / (double)got.count));
    double widths = 0;
    for (const printed_line *line = got.lines; line < got.lines + got.count; line++)
        widths += (line->high - line->low) / (line->raw_high - line->raw_low) / (double)got.count;
    ck_assert_double_lt(widths, odd == STANDS_STILL ? 1 : 0.5);
    ck_assert_ptr_null(strstr(got.err, "warning"));
    ck_assert(!strstr(got.err, "restarted") == (odd != RESTARTS));
}
END_TEST

/* The first row stands for 10 arrivals. Of the 40 dropped between 8 s and 12 s, half fall on each
 * side of the edge; and 9 are expected after the last row. */
START_TEST(the_tuples_at_an_edge_are_split_by_time)
{
    write_file("a.csv", "time,pool\n1,500\n8,510\n12,551\n19,560\n");
    printed got = run_estimate(
        "a.csv --query count --window 10s --one-in 10 --arrived-column pool --method ratio");
    ck_assert(got.count == 2 && got.lines[0].estimate == 40 && got.lines[1].estimate == 39);
    assert_near(got.lines[0].high - 40, 1.959964 * sqrt(90 + 1600.0 / 12), 1e-6);
    assert_near(39 - got.lines[1].low, 1.959964 * sqrt(90 + 1600.0 / 12), 1e-6);
    /* An edge inside a window adds nothing. */
    got = run_estimate("a.csv --query count --window 20s --slide 10s --one-in 10 --arrived-column "
                       "pool --method ratio");
    assert_near(got.lines[0].high, 79 + 1.959964 * sqrt(90 + 90), 1e-6);
}
END_TEST

START_TEST(a_count_that_does_not_fit_its_rows_is_named)
{
    double counts[WINDOWS], sums[WINDOWS];
    write_samples(PLAIN, counts, sums);
    const char *sum = "--query sum --window 1s --one-in 25";
    assert_contains(run_estimate("a.csv %s --arrived-column pool --where 'value < 200'", sum).err,
                    "times the arrivals that the rate implies");
    shell_ok("awk -F, -v OFS=, 'NR > 1 && NR %% 2 { $3 += 900000 } 1' a.csv > two.csv");
    assert_refused("not one running count", "weir estimate two.csv %s --arrived-column pool", sum);
    assert_refused("--arrived-column", "weir estimate a.csv %s --method ratio", sum);
    assert_refused("--arrived-column",
                   "weir estimate a.csv %s --method '{type: adaptive, counted: true}'", sum);
    assert_refused("a whole number", "weir estimate a.csv %s --arrived-column time", sum);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(a_rate_may_be_one_in_n, flow_records_without_their_packets_get_a_warning,
              units_that_make_no_sense_are_refused, the_tuples_at_an_edge_are_split_by_time,
              a_count_that_does_not_fit_its_rows_is_named);
    ADD_LOOP_TEST(a_row_of_unknown_rate_is_malformed, 2);
    ADD_LOOP_TEST(flow_records_are_taken_as_their_packets, 2);
    ADD_LOOP_TEST(a_count_of_arrivals_narrows_the_answers_honestly, 2 * QUIRKS);
}
