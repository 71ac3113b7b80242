/* Tables, the headline, the report, and that text stays text in all of them. */
#include "report/analysis/findings.h"
#include "report/plot/gnuplot.h"
#include "report/tables/digits.h"
#include "tests/made_result.h"
#include "tests/program.h"
#include "util/files.h"

#include <stdlib.h>
#include <string.h>

static arena memory;

START_TEST(digits_follow_the_error)
{
    static const struct {
        double mean, error;
        const char *expected;
    } cases[] = {{0.123456, 0.0123, "0.123 ± 0.012"},
                 {0.5, 0.0996, "0.50 ± 0.10"},
                 {481234, 1234, "481200 ± 1200"},
                 {-0.0004, 0.31, "0.00 ± 0.31"},
                 {-12.34, 1, "-12.3 ± 1.0"},
                 {1.234e-12, 5e-14, "1.234e-12 ± 5.0e-14"},
                 {0.123456, NAN, "0.1235"},
                 {480000000, 0, "480000000"},
                 {NAN, NAN, "–"},
                 {INFINITY, NAN, "inf"}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        ck_assert_str_eq(digits_with_error(&memory, cases[i].mean, cases[i].mean - cases[i].error,
                                           cases[i].mean + cases[i].error, 0),
                         cases[i].expected);
    ck_assert_str_eq(digits_with_error(&memory, 0.123456, 0.111, 0.135, 2), "0.12 ± 0.01");
    ck_assert_str_eq(digits_with_error(&memory, 9.996, 9.995, 9.997, 3), "10.0");
    ck_assert_str_eq(digits_with_error(&memory, 12345, NAN, NAN, 2), "12000");
}
END_TEST

START_TEST(a_pivot_gives_a_free_axis_its_own_column)
{
    save_made_result("{}", "mine");
    const char *out = shell_ok("weir table r.h5 --rows method --columns rate --where metric=mre "
                               "--where rate=0.1 --where rate=0.4");
    assert_contains(out, "drift  method     rate = 0.1     rate = 0.4\n"
                         "none   raw     1.000 ± 0.012  0.250 ± 0.012\n"
                         "none   mine    0.500 ± 0.012  0.125 ± 0.012\n"
                         "step   raw     2.000 ± 0.012  0.500 ± 0.012\n"
                         "step   mine    1.000 ± 0.012  0.250 ± 0.012\n");
    assert_contains(out, "Reduced size");
}
END_TEST

START_TEST(a_metric_repeats_over_what_it_ignores_and_a_bound_never_stands_alone)
{
    save_made_result("{}", "mine");
    const char *out = shell_ok("weir table r.h5 headline --format markdown");
    assert_contains(out, "| 0.2 | step | mine | 0.500 ± 0.012 | 25000 |\n");
    assert_contains(out, "| bound | guarantee | coverage | miss low | miss high | half width |\n");
    assert_contains(out,
                    "| 0.1 | 0.05 | none | clt | approximate | 0.830 ± 0.010 | 0.170 ± 0.010 |");
}
END_TEST

START_TEST(a_table_has_four_files_and_the_published_numbers_as_written)
{
    save_made_result(
        "published: {source: A paper, values: [{metric: mre, method: mine, value: 24.0%}]}\n"
        "tables: {t: {rows: method, y: mre, percent: true, where: {rate: 0.2, drift: none}}}\n"
        "figures: {}",
        "mine");
    shell_ok("weir plot r.h5 -o .");
    assert_contains(read_file("t.txt"), "raw     50.0 ± 1.2\nmine    25.0 ± 1.2      24.0%\n");
    assert_contains(read_file("t.md"), "Published: A paper");
    assert_contains(read_file("t.tex"), "mine & 25.0 $\\pm$ 1.2 & 24.0\\% \\\\\n\\bottomrule");
    assert_contains(read_file("t.csv"), "\nmine,25,23.77,26.2");
    ck_assert_str_eq(shell_ok("weir table r.h5 t --format latex"), read_file("t.tex"));
}
END_TEST

START_TEST(latex_groups_rows_and_speaks_in_words)
{
    save_made_result("tables:\n"
                     "  t: {rows: [drift, method], y: mre, where: {rate: 0.1}, digits: 2, title: "
                     "'F₂ at 10⁻⁶, χ² ≠ √n'}\n"
                     "  alone: {rows: bound, y: coverage, where: {rate: 0.1, delta: 0.1, drift: "
                     "none}, bound_columns: false}",
                     "mine");
    const char *out = shell_ok("weir table r.h5 t --format latex");
    assert_contains(out, "F$_{2}$ at 10$^{-6}$, $\\chi$$^{2}$ $\\ne$ $\\surd$n");
    assert_contains(out, "none & raw & 1.0 \\\\\n & mine & 0.50 $\\pm$ 0.01 "
                         "\\\\\n\\addlinespace\nstep & raw");
    assert_contains(out, "relative");
    ck_assert(!strstr(out, "mre"));
    assert_contains(shell_ok("weir table r.h5 alone"), "bound           coverage\n");
}
END_TEST

START_TEST(a_table_by_method_needs_no_row_for_each_bound)
{
    write_file("c.yaml",
               "{kind: shedding, trials: 1, source: {generate: {tuples: 4000, values: lognormal}},"
               " window: {tuples: 200}, query: sum, methods: [raw, adaptive], bounds: [clt],"
               " sweep: {rate: [0.1, 0.5]}, figures: {}, tables: {t: {rows: rate, columns: method, "
               "y: coverage,"
               " where: {moments: sample}, bound_columns: false, best: true},"
               " e: {rows: rate, columns: method, y: mre, best: true}}}");
    shell_ok("weir run c.yaml -o c.h5");
    ck_assert_str_eq(shell_ok("grep -c '^0\\.' plots/c/t.txt"), "2\n");
    assert_contains(read_file("plots/c/t.txt"), "\ncoverage");
    assert_contains(read_file("plots/c/e.txt"), "one trial allows no test");
}
END_TEST

START_TEST(stored_tables_print_as_they_are)
{
    save_made_result("{}", "mine");
    ck_assert_str_eq(
        shell_ok(
            "weir table r.h5 --where metric=bytes --where rate=0.4 --where delta=0.1 --format csv"),
        "rate,delta,drift,method,bound,guarantee,metric,mean,ci_low,ci_high,n_trials\n"
        "0.4,,,raw,,,bytes,2500,,,1\n0.4,,,mine,,,bytes,12500,,,1\n");
    ck_assert(!strstr(shell_ok("weir table r.h5 --where bound=clt"), "mre"));
    assert_refused("did you mean 'answers'?", "weir table r.h5 answer");
    assert_refused("did you mean 'method'?", "weir table r.h5 --where metod=raw");
    assert_refused("KEY=VALUE", "weir table r.h5 --where raw");
    assert_refused("needs a metric", "weir table r.h5 --rows rate");
    assert_refused("several rows", "weir table r.h5 answers --rows method --where metric=alarm");
}
END_TEST

static name_list warnings_for(const result *data)
{
    subject topic;
    failure why;
    findings found = {0};
    ck_assert(subject_open(&topic, data, &why) && subject_present(&topic, NULL, &why));
    findings_warn(&memory, &topic, &found);
    ck_assert_uint_eq(found.verdicts.count, 2);
    subject_close(&topic);
    return found.warnings[CAUSE_UNDER_COVERAGE];
}

START_TEST(only_significant_under_coverage_is_a_warning)
{
    save_made_result("{}", "mine");
    const result *data = load_result("r.h5");
    name_list warnings = warnings_for(data);
    ck_assert_uint_eq(warnings.count, 1);
    assert_contains(warnings.items[0],
                    "clt (approximate, raw) covers less than 1 - delta in 4 of 12 cells");
    assert_contains(warnings.items[0], "half width 100%");

    /* The shortfall is 0.12. With 9 degrees of freedom, one cell of 12 is significant from 1.69
     * half-widths on; and two trials that agree are no evidence. */
    const struct {
        double error;
        int64_t trials;
        size_t warnings;
    } cases[] = {{0.12 / 1.75, 10, 1}, {0.12 / 1.63, 10, 0}, {0, 10, 1}, {0, 2, 0}};
    const table *summary = result_table(data, "summary");
    for (size_t i = 0; i < LENGTH(cases); i++) {
        for (size_t row = 0; row < summary->rows; row++) {
            table_find(summary, "ci_high")->reals[row] =
                table_find(summary, "mean")->reals[row] + cases[i].error;
            table_find(summary, "n_trials")->integers[row] = cases[i].trials;
        }
        ck_assert_uint_eq(warnings_for(data).count, cases[i].warnings);
    }
}
END_TEST

START_TEST(a_large_grid_gets_a_short_headline)
{
    write_file("c.yaml", "{kind: formula, sweep: {rate: {from: 0.01, to: 1, steps: 200}, delta: "
                         "{from: 0.01, to: 0.5, steps: 50}}}");
    const char *out = shell_ok("weir run c.yaml --no-plots");
    assert_contains(out, "of 200 values of rate");
    assert_contains(out, "\n0.01 ");
    assert_contains(out, "\n0.5    1 ");
    ck_assert_uint_lt(strlen(out), 8000);
}
END_TEST

START_TEST(the_report_opens_with_its_findings)
{
    save_made_result(
        "published: {source: A paper, values: [{metric: mre, method: raw, drift: none, "
        "rate: [0.1, 0.2, 0.3], value: [1.01, 0.7, 0.3]}]}",
        "mine");
    shell_ok("weir report r.h5 r.h5 -o out");
    const char *page = read_file("out/index.html");
    const char *in_order[] = {
        "<h3>The methods",
        "data:image/svg+xml",
        "Relative to the method raw, the mean relative error is typically 0.5 for mine",
        "(better in 12 of 12 cells)",
        "<h3>The bounds",
        "Of the approximate bounds, these cover less than they promise: clt in 8 of 24 cells",
        "The guaranteed bounds (hoeffding) keep their promise in all 24 cells",
        "<h3>What reproduces",
        "the published number is near ours in 2 of 4 comparisons",
        "its numbers are in the same order as ours in 2 of 2",
        "<nav>",
        "href=\"#result-2\"",
        "id=\"result-1\"",
        "data:image/svg+xml",
        "<details><summary>Tables",
        "within",
        "above",
        "not run",
        "Lowest mean relative error: mine in 6 of 6 cells (clear of the runner-up in 6)",
        "Lowest memory (bytes): raw in 3 of 3 cells",
        "Config and provenance",
        "id=\"result-2\"",
        "A bound covers less than it promises (2 experiments)",
        "clt (approximate, raw) covers less"};
    for (size_t i = 0; i < LENGTH(in_order); i++) {
        assert_contains(page, in_order[i]);
        page = strstr(page, in_order[i]);
    }
    page = read_file("out/index.html");
    assert_refused("absent.h5", "weir report r.h5 absent.h5 -o out");
    ck_assert(string_equal(read_file("out/index.html"), page));
}
END_TEST

START_TEST(a_card_speaks_of_what_its_figure_shows)
{
    save_made_result("figures: {space: {type: bars, x: rate, y: bytes, series: method}}", "mine");
    shell_ok("weir report r.h5 -o .");
    assert_contains(read_file("index.html"), "</h3>\n<p>Lowest memory (bytes): raw in 3 of 3");
}
END_TEST

START_TEST(networks_are_ranked_on_their_worst_query)
{
    shell_ok("weir run $PROJECT/bench/tests/kinds/network.yaml --no-plots -o n.h5 && "
             "weir report n.h5 -o .");
    assert_contains(read_file("index.html"), "Lowest worst query&#39;s relative RMSE: ");
    ck_assert(!strstr(read_file("index.html"), "Lowest mean relative error"));
}
END_TEST

#define AWKWARD "=a\"b'c`touch ran`\n_^&%s$\\<i>é|@{}"

START_TEST(labels_stay_text)
{
    save_made_result("figures: {f: {x: rate, y: bytes, series: method}, g: {type: bars, x: method, "
                     "y: bytes, where: {rate: 0.1}}}\n"
                     "tables: {t: {rows: method, y: bytes, where: {rate: 0.1}}}",
                     AWKWARD);
    shell_ok("weir plot r.h5 -o . && weir report r.h5 -o .");
    ck_assert(!file_exists("ran"));
    for (int i = 0; i < 2; i++) {
        const char *image = read_file(i ? "g.svg" : "f.svg");
        assert_contains(image, ">=a\"b'c`touch ran`<");
        assert_contains(image, ">_^&amp;%s$\\&lt;i>é|@{}<");
    }
    assert_contains(read_file("t.csv"), "\n\"'=a\"\"b'c`touch ran`\n_^&%s$\\<i>é|@{}\",50000,");
    assert_contains(read_file("t.md"),
                    "| =a\"b'c\\`touch ran\\`<br>\\_\\^\\&%s\\$\\\\\\<i\\>é\\|@{} |");
    assert_contains(read_file("t.tex"),
                    "\\_\\textasciicircum{}\\&\\%s\\$\\textbackslash{}\\textless{}i");
    const char *page = read_file("index.html");
    assert_contains(page, "<td>=a&quot;b&#39;c`touch ran`\n_^&amp;%s$\\&lt;i&gt;é|@{}</td>");
    ck_assert(!strstr(page, "<i>"));
}
END_TEST

START_TEST(every_pair_of_characters_survives_gnuplot)
{
    text script = {0}, expected = {0};
    text_add(&script, "set print '-'\n");
    for (char first = ' '; first < 0x7F; first++) {
        text line = {0};
        for (char second = ' '; second < 0x7F; second++)
            text_printf(&line, "%c%c", first, second);
        text_add(&script, "print ");
        gnuplot_quote(&script, line.bytes);
        text_add(&script, "\n");
        text_printf(&expected, "%s\n", line.bytes);
        free(line.bytes);
    }
    text_add(&script, "print ");
    gnuplot_quote(&script, "ε\n7\xff\x1b\xc3");
    text_add(&expected, "ε\n7\uFFFD\uFFFD\uFFFD\n");
    text_add(&script, "\nprint '</svg>'");
    text_add(&expected, "</svg>\n");
    drawing job = {script.bytes, .format = IMAGE_SVG};
    gnuplot_draw(&job, 1);
    ck_assert_str_eq(job.why.message, "");
    ck_assert(string_equal(job.image.bytes, expected.bytes));
    free(script.bytes);
    free(expected.bytes);
    free(job.image.bytes);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(digits_follow_the_error, a_pivot_gives_a_free_axis_its_own_column,
              a_metric_repeats_over_what_it_ignores_and_a_bound_never_stands_alone,
              a_table_has_four_files_and_the_published_numbers_as_written,
              latex_groups_rows_and_speaks_in_words, a_table_by_method_needs_no_row_for_each_bound,
              stored_tables_print_as_they_are, only_significant_under_coverage_is_a_warning,
              a_large_grid_gets_a_short_headline, the_report_opens_with_its_findings,
              a_card_speaks_of_what_its_figure_shows, networks_are_ranked_on_their_worst_query,
              labels_stay_text, every_pair_of_characters_survives_gnuplot);
}
