#include "config/yaml.h"
#include "report/plot/figure.h"
#include "report/presentation.h"
#include "tests/made_result.h"
#include "tests/program.h"
#include "util/files.h"

#include <string.h>

static arena memory;

/* The script of one figure of the made result, without running gnuplot. */
static const char *script_with(const char *keys, const char *figure, failure *why)
{
    save_made_result(arena_printf(&memory, "%s\nfigures: {f: %s}", keys, figure), "mine");
    subject topic;
    spec wanted;
    figure_script made = {0};
    bool valid = subject_open(&topic, load_result("r.h5"), why) &&
                 subject_present(&topic, NULL, why) &&
                 spec_read(&memory, &topic, config_find_path(topic.config, "figures.f"), false,
                           &wanted, why) &&
                 figure_make(&memory, &topic, wanted, &made, why);
    subject_close(&topic);
    return valid ? made.script : NULL;
}

static const char *script_of(const char *figure)
{
    failure why;
    const char *script = script_with("", figure, &why);
    ck_assert_msg(script, "%s", why.message);
    return script;
}

START_TEST(lines_hold_the_means_and_intervals)
{
    const char *script =
        script_of("{x: rate, y: mre, series: method, where: {drift: step, delta: 0.1}}");
    assert_contains(script,
                    "<< END\n0.1 2 1.9877 2.0123\n0.2 1 0.9877 1.0123\n0.4 0.5 0.4877 0.5123\nEND");
    assert_contains(script, "<< END\n0.1 1 0.9877 1.0123\n0.2 0.5 ");
    assert_contains(script, "\"mean relative error\"");
    assert_contains(script, "drift = step");
    assert_contains(script, "Reduced size");
}
END_TEST

START_TEST(x_may_be_a_metric_that_ignores_an_axis)
{
    const char *script = script_of("{x: bytes, y: mre, along: rate, series: method, facet: drift}");
    assert_contains(script, "<< END\n10000 1 0.9877 1.0123\n5000 0.5 ");
    assert_contains(script, "<< END\n50000 1 0.9877 1.0123\n25000 0.5 ");
}
END_TEST

/* Raw has (2500, 0.25), (5000, 0.5) and (10000, 1), and the other (12500, 0.125) and worse. */
START_TEST(the_pareto_front_holds_what_nothing_beats)
{
    const char *script = script_of(
        "{x: bytes, y: mre, along: rate, series: method, pareto: true, where: {drift: none}}");
    assert_contains(script, "<< END\n2500 0.25 0.25 0.25\n12500 0.125 0.125 0.125\nEND");
    assert_contains(script, "Pareto front");
}
END_TEST

START_TEST(a_time_series_has_one_trial_its_exact_answer_and_its_changes)
{
    const char *script =
        script_of("{from: answers, x: start, y: estimate, series: method, "
                  "reference: exact, marks: alarm, where: {rate: 0.1, drift: step}}");
    assert_contains(script, "<< END\n100 202 202 202\n101 202 ");
    assert_contains(script, "<< END\n103 202 202 202\nEND");
    assert_contains(script, "2.000000000e+02 with lines");
    assert_contains(script, "trial = 0");
    assert_contains(script, "set arrow from first 1.02");
    ck_assert(!strstr(script, "set arrow from first 1.03"));
    ck_assert(
        !strstr(script_of("{from: answers, x: start, y: exact, where: {rate: 0.1, drift: none}}"),
                "true change"));
}
END_TEST

START_TEST(quantiles_are_taken_over_trials)
{
    const char *script = script_of("{type: quantiles, from: answers, x: start, y: relative_error, "
                                   "where: {rate: 0.1, drift: none, method: raw}}");
    assert_contains(script, "<< END\n100 0.05 ");
    assert_contains(script, "<< END\n100 0.09 ");
    assert_contains(script, "<< END\n100 0.1 ");
}
END_TEST

static size_t count_of(const char *string, const char *part)
{
    size_t count = 0;
    for (; (string = strstr(string, part)); string++)
        count++;
    return count;
}

START_TEST(a_heat_map_frames_the_cells_that_fall_short)
{
    const char *script = script_of("{type: heatmap, x: rate, y: delta, value: coverage, "
                                   "reference: 1 - delta, where: {bound: clt, drift: none}}");
    assert_contains(script, "0 0 0.83\n0 1 0.78\n1 0 0.95\n");
    ck_assert_uint_eq(count_of(script, "fillstyle empty"), 2);
}
END_TEST

START_TEST(a_heat_map_warns_of_the_keys_that_it_ignores)
{
    save_made_result("{}", "mine");
    write_file("f.yaml",
               "a: {type: heatmap, x: rate, y: method, value: bytes, logx: true}\n"
               "b: {type: heatmap, x: rate, y: method, value: bytes, logy: true}\n"
               "c: {type: heatmap, x: rate, y: method, value: bytes, reference: [5, 6]}\n"
               "d: {type: heatmap, x: rate, y: method, value: bytes, reference: 5, logx: false}\n");
    const char *said = shell_ok("weir plot r.h5 --figures f.yaml -o out 2>&1");
    assert_contains(said, "figure 'a': a heat map ignores logx and logy");
    assert_contains(said, "figure 'b': a heat map ignores logx and logy");
    assert_contains(said, "figure 'c': a heat map ignores every reference but the first, 5");
    ck_assert_uint_eq(count_of(said, "ignores"), 3);
}
END_TEST

START_TEST(a_drawn_bound_stands_with_its_record)
{
    const char *script =
        script_of("{x: rate, y: half_width, series: bound, where: {delta: 0.05, drift: none}}");
    const char *parts[] = {"approximate", "guaranteed", "\"83–95\"",
                           "\"5–17\"",    "\"75–300\"", "miss high"};
    for (size_t i = 0; i < LENGTH(parts); i++)
        assert_contains(script, parts[i]);
}
END_TEST

START_TEST(a_tree_has_a_value_on_each_edge_that_has_one)
{
    const char *script = script_of("{type: tree, from: nodes, value: share, where: {rate: 0.2}}");
    ck_assert_uint_eq(count_of(script, "set object rectangle"), 4);
    ck_assert_uint_eq(count_of(script, "set label \"0.2\""), 2);
}
END_TEST

START_TEST(published_numbers_are_drawn_where_they_belong)
{
    failure why;
    const char *script =
        script_with("published: {source: A paper, values: [{metric: mre, method: mine, rate: [0.2, "
                    "0.3], value: [31%, 9]}]}",
                    "{x: rate, y: mre, series: method, where: {drift: none}}", &why);
    assert_contains(script, "<< END\n0.2 0.31 0.31 0.31\nEND");
    assert_contains(script, "mine, published");
    assert_contains(script, "A paper");
}
END_TEST

START_TEST(a_log_axis_says_what_it_leaves_out)
{
    assert_contains(
        script_of(
            "{x: rate, y: miss_low, series: bound, logy: true, where: {delta: 0.1, drift: none}}"),
        "3 values");
}
END_TEST

START_TEST(a_method_keeps_its_look)
{
    const char *both = script_of("{x: rate, y: mre, series: method, where: {drift: none}}");
    const char *alone = script_of("{x: rate, y: bytes, where: {method: mine}}");
    const char *first = strstr(both, "set style line 1"),
               *second = strstr(both, "set style line 2");
    const char *only = strstr(alone, "set style line 1");
    size_t skip = strlen("set style line 1"), length = strcspn(only, "\n") - skip;
    ck_assert(strncmp(only + skip, second + skip, length) == 0);
    ck_assert(strncmp(only + skip, first + skip, length) != 0);
}
END_TEST

static const char *look_of_line(const char *script, int number)
{
    const char *line = strstr(script, arena_printf(&memory, "set style line %d ", number));
    ck_assert(line);
    line = strstr(line, "linecolor");
    return arena_printf(&memory, "%.*s", (int)strcspn(line, "\n"), line);
}

START_TEST(a_label_keeps_the_look_of_its_type)
{
    const char *figure = "{x: rate, y: bytes, series: method}";
    failure why;
    const char *labelled =
        script_with("methods: [raw, {type: law_zaniolo, label: mine}]", figure, &why);
    assert_contains(look_of_line(labelled, 2), "#d55e00");
    assert_contains(look_of_line(labelled, 2), "pointtype 5");
    ck_assert(!strstr(look_of_line(script_of(figure), 2), "#0072b2"));
}
END_TEST

START_TEST(values_are_named_ordered_and_coloured_at_drawing_time)
{
    failure why;
    const char *script = script_with(
        "style: {names: {raw: Plain, rate: p}, order: [mine], colours: {raw: red}}",
        "{x: rate, y: mre, series: method, facet: drift, letters: true, order: {drift: [step]},\n"
        " names: {drift: {none: Steady}, mre: MRE}, colours: {method: {mine: '#123456'}}}",
        &why);
    ck_assert_msg(script, "%s", why.message);
    const char *in_order[] = {"<< END\n0.1 1 0.9877",
                              "<< END\n0.1 2 1.9877",
                              "#123456",
                              "#d55e00",
                              "\"mine\"",
                              "\"Plain\"",
                              "\"(a) drift = step\"",
                              "\"p\"",
                              "\"MRE\"",
                              "\"(b) Steady\""};
    for (size_t i = 0; i < LENGTH(in_order); i++) {
        assert_contains(script, in_order[i]);
        script = strstr(script, in_order[i]);
    }
}
END_TEST

START_TEST(a_bare_strip_has_the_size_asked_for_and_a_caption)
{
    save_made_result("figures: {f: {x: rate, y: coverage, series: bound, facet: [drift, delta], "
                     "title: 50% of F₂,\n"
                     "  columns: 4, width: 8.6cm, height: 2in}}",
                     "mine");
    assert_refused("it needs a height of", "weir plot r.h5 -o . --font-size 12");
    shell_ok("weir plot r.h5 -o . --bare");
    const char *script = read_file("f.gp");
    assert_contains(script, "width = 243.0\nheight = 144.0\n");
    ck_assert(!strstr(script, "50%") && !strstr(script, "Reduced") && !strstr(script, "miss low"));
    ck_assert_uint_eq(count_of(script, "set label \"hoeffding\""), 1);
    ck_assert_str_eq(shell_ok("grep tmargin f.gp | uniq -c | awk '{print $1}'"), "4\n");
    assert_contains(read_file("f.caption.txt"),
                    "Reduced size. clt (approximate): coverage 78–95%, miss low");
    assert_contains(read_file("f.caption.tex"), "50\\% of F$_{2}$. ");
    shell_ok("echo 'f: {x: rate, y: bytes, series: method}' > f.yaml && weir plot r.h5 -o . "
             "--figures f.yaml");
    ck_assert(!file_exists("f.caption.tex"));
}
END_TEST

START_TEST(a_range_with_no_data_is_an_error)
{
    const char *figures[] = {("{from: answers, x: start, y: estimate, reference: exact, series: "
                              "method, xrange: [0, 50], where: {rate: 0.1, drift: none}}"),
                             "{x: rate, y: bytes, series: method, xrange: [0.5, 0.9]}",
                             "{x: rate, y: bytes, series: method, yrange: [1, 2]}"};
    for (size_t i = 0; i < LENGTH(figures); i++) {
        failure why;
        ck_assert(!script_with("", figures[i], &why));
        assert_contains(why.message, i < 2 ? "xrange" : "yrange");
    }
}
END_TEST

/* 1500 hours from the start of 2013, whose values are 1, 2, ..., 10 over and over. */
START_TEST(a_long_series_is_condensed_under_an_axis_of_dates)
{
    write_file(
        "c.yaml",
        "{kind: shedding, trials: 1, query: sum, window: {time: 1h}, source: {file: v.csv, value: "
        "v},\n"
        " methods: [raw], bounds: [], costs: false, sweep: {rate: 1}, figures: {\n"
        "  all: {from: answers, x: start, y: estimate},\n"
        "  day: {from: answers, x: start, y: estimate, xrange: [2013-02-01, 2013-02-01T23:00]}}}");
    shell_ok("awk 'BEGIN {print \"time,v\"; for (i = 0; i <= 1500; i++) print 1356998400 + 3600 * "
             "i \",\" i %% 10 + 1}' > v.csv"
             " && weir run c.yaml --plots .");
    const char *all = read_file("all.gp"), *day = read_file("day.gp");
    assert_contains(all, "<< END\n0 5.5 1 10\n36000 5.5 1 10\n");
    ck_assert_uint_lt(count_of(all, "\n"), 250);
    assert_contains(all, "mean and range");
    assert_contains(all, "\"date (2013)\"");
    assert_contains(all, "\"7 Jan\" 5.022000000e+05"); /* from 4:30, the first run's middle */
    assert_contains(day, "<< END\n0 5 5 5\n3600 6 6 6\n");
    assert_contains(day, "\"time (1 Feb 2013, UTC)\"");
    assert_contains(day, "\"12:00\" 4.320000000e+04");
}
END_TEST

START_TEST(a_swept_parameter_gets_a_figure_of_the_error)
{
    write_file("c.yaml",
               "{kind: shedding, trials: 2, query: sum, window: {tuples: 100}, methods: [raw, "
               "law_zaniolo],\n"
               " source: {generate: {tuples: 3000, values: exponential}}, bounds: [], costs: "
               "false, answers: none,\n"
               " sweep: {rate: 0.1, methods.law_zaniolo.slot: [3, 5, 9]}}");
    shell_ok("weir run c.yaml --plots .");
    const char *script = read_file("error_by_slot.gp");
    double mre = summary_mean(load_result("results/c.h5"),
                              "metric=mre,method=law_zaniolo,methods.law_zaniolo.slot=5");
    assert_contains(script, arena_printf(&memory, "\n5 %.9g ", mre));
}
END_TEST

START_TEST(a_time_says_whether_it_has_an_interval)
{
    write_file("c.yaml", "{kind: shedding, trials: 2, query: sum, window: {tuples: 100}, methods: "
                         "[raw], bounds: [], answers: none,\n"
                         " source: {generate: {tuples: 3000, values: exponential}}, sweep: {rate: "
                         "[0.1, 0.2]}, figures: "
                         "{f: {x: rate, y: ns_per_tuple}}}");
    shell_ok("weir run c.yaml --plots .");
    assert_contains(read_file("f.gp"), "over repeated");
    shell_ok("weir plot $PROJECT/bench/tests/fixtures/result-v1.h5 time -o old");
    assert_contains(read_file("old/time.gp"), "measured once");
    ck_assert(!strstr(read_file("old/time.gp"), "95%"));
}
END_TEST

/* All of these are found from the schema, before there are any tables. */
static const struct {
    const char *config, *cause;
} faults[] = {
    {"\n\nfigures: {f: {x: rate, y: mre, series: method}}",
     "c.yaml:3: figure 'f': 'drift' is left free"},
    {"figures: {f: {x: rate, y: coverage, facet: drift}}", "'delta' is left free"},
    {"figures: {f: {x: rate, y: mre, where: {drift: [none, step]}}}", "'drift' is left free"},
    {"figures: {f: {x: bytes, y: mre, facet: drift}}", "'rate' is left free"},
    {"figures: {f: {x: delta, y: mre}}", "mre does not change with delta"},
    {"figures: {f: {x: rate, y: mer}}", "did you mean 'mre'?"},
    {"figures: {f: {x: rate, y: bytes, series: metod}}", "did you mean 'method'?"},
    {"figures: {f: {x: rate, y: bytes, series: rate}}", "'rate' is placed twice"},
    {"figures: {f: {x: rate, y: bytes, where: {rate: 0.3}}}", "choose from 0.1, 0.2, 0.4"},
    {"figures: {f: {x: rate, y: bytes, reference: 1 - delat}}", "did you mean 'delta'?"},
    {"figures: {f: {x: rate, y: bytes, from: answer}}", "did you mean 'answers'?"},
    {"figures: {f: {x: rate, y: bytes, logy: true, yrange: [0, 1]}}", "above 0 on a log axis"},
    {"figures: {f: {x: rate, y: bytes, value: mre}}", "'value' does not apply to type lines"},
    {"figures: {f: {type: tree, value: mre}}", "node and parent"},
    {"figures: {f: {x: rate, y: bytes, pareto: true}}", "one metric for x"},
    {"figures: {f: {x: rate}}", "it needs 'y'"},
    {"figures: [f]", "must be a map"},
    {"figures: {../f: {x: rate, y: bytes}}", "cannot name a file"},
    {"tables: {a/b: {y: bytes}}", "cannot name a file"},
    {"figures: {f: {x: rate, y: bytes}, F: {x: rate, y: bytes}}", "would clash"},
    {"published: {source: s, values: [{metric: mre, rate: [1, 2], value: 1}]}", "has 2 items"},
    {"published: {source: s, values: [{metric: mre, rte: 1, value: 1}]}", "did you mean 'rate'?"},
    {"style: {height: 3}", "as in 8.5cm"},
    {"style: {colours: {raw: mauve}}", "write '#0072b2'"},
    {"tables: {t: {y: bytes, colours: {raw: red}}}", "unknown key 'colours'"},
    {"figures: {f: {type: heatmap, x: rate, y: method, value: bytes, colours: {raw: red}}}",
     "'colours' does not apply to type heatmap"},
    {"figures: {f: {type: tree, from: nodes, value: share, colours: {sum: red}}}",
     "'colours' does not apply to type tree"},
    {"style: {names: [a]}", "must be a map"},
    {"figures: {f: {x: rate, y: bytes, columns: 0}}", "columns"},
    {"figures: {f: {x: rate, y: bytes, order: {metod: [raw]}}}", "did you mean 'method'?"},
    {"figures: {f: {x: rate, y: bytes, relative_to: {method: [a, b]}}}", "one value of each"},
    {"figures: {f: {x: rate, y: bytes, xrange: [2013-02-30, 2014-01-01]}}", "dates such as"},
    {"style: {width: 85}", "as in 8.5cm"},
    {"style: {font: 'a\"b'}", "letters, digits and spaces"},
};

START_TEST(a_faulty_spec_is_refused_before_any_work)
{
    save_made_result("{}", "mine");
    result planned = {0};
    result_set(&planned, "schema", result_get(load_result("r.h5"), "schema"));
    failure why;
    const char *yaml = faults[_i].config;
    const config_node *config = config_parse(&memory, "c.yaml", yaml, strlen(yaml), &why);
    ck_assert(config && !presentation_check(config, &planned, &why));
    assert_contains(why.message, faults[_i].cause);
    result_free(&planned);
}
END_TEST

START_TEST(a_free_key_fails_its_own_figure_only)
{
    save_made_result("figures: {bad: {x: rate, y: bytes}, good: {type: bars, x: method, y: bytes, "
                     "where: {rate: 0.1}}}",
                     "mine");
    assert_refused("'method' is left free", "weir plot r.h5");
    ck_assert(file_exists("plots/r/good.png") && !file_exists("plots/r/bad.gp"));
}
END_TEST

START_TEST(the_kinds_figures_narrow_or_skip_and_redraw_alone)
{
    save_made_result("{}", "mine");
    shell_ok("chmod a-w r.h5 && weir plot r.h5 -o out");
    ck_assert_str_eq(
        shell_ok("cd out && echo *"),
        "error_by_drift.gp error_by_drift.pdf error_by_drift.png error_by_drift.svg trust.gp "
        "trust.pdf trust.png trust.svg usual.gp usual.pdf usual.png usual.svg\n");
    assert_contains(read_file("out/usual.svg"), "drift = none");
    assert_contains(read_file("out/trust.svg"), "bound = clt");
    shell_ok("mv out/usual.gp . && gnuplot -e \"format = 'png'\" usual.gp | cmp - out/usual.png");
    ck_assert_str_eq(shell_ok("gnuplot usual.gp | head -c 5"), "%PDF-");
    assert_refused("unknown name 'absent'", "weir plot r.h5 elsewhere");
    assert_refused("did you mean 'usual'?", "weir plot r.h5 usal");
}
END_TEST

START_TEST(options_change_the_style)
{
    save_made_result("{}", "mine");
    write_file("f.yaml", "mine: {type: heatmap, x: rate, y: method, value: bytes}\n");
    write_file("mine.gp", "\xEF\xBB\xBF"
                          "set label \"stamp\" at screen 0.5, 0.5\n");
    write_file("slip.yaml", "style: mine.gp\n");
    assert_refused("style must be a map", "weir plot r.h5 --figures slip.yaml --width 5in");
    shell_ok("weir plot r.h5 --figures f.yaml --style mine.gp --width 5in --font 'DejaVu Serif' "
             "--greyscale -o out");
    const char *image = read_file("out/mine.svg");
    assert_contains(image, "width=\"360\"");
    assert_contains(image, "DejaVu Serif");
    assert_contains(image, "stamp");
    for (const char *at = image; (at = strstr(at, "rgb(")); at++) {
        int red, green, blue;
        ck_assert(sscanf(at, "rgb(%d,%d,%d", &red, &green, &blue) == 3 && red == green &&
                  red == blue);
    }
    assert_refused("would replace the input",
                   "weir plot r.h5 --figures f.yaml --style mine.gp -o .");
    write_file("broken.gp", "set nonsense\n");
    assert_refused("gnuplot failed", "weir plot r.h5 usual --style broken.gp");
    ck_assert(!file_exists("plots/r/usual.pdf"));
}
END_TEST

START_TEST(a_style_file_is_read_as_other_text_is)
{
    save_made_result("{}", "mine");
    shell_ok("printf '# A stamp\\rset label \"stamp\" at screen 0.5, 0.5' > mac.gp && iconv -t "
             "UTF-16 mac.gp > wide.gp");
    assert_refused("wide.gp: it is UTF-16 text; save it as UTF-8",
                   "weir plot r.h5 usual --style wide.gp");
    assert_refused("absent.gp: ", "weir plot r.h5 usual --style absent.gp");
    shell_ok("touch empty.gp && weir plot r.h5 usual --style empty.gp");
    shell_ok("weir plot r.h5 usual --style mac.gp && grep -q stamp plots/r/usual.svg");
}
END_TEST

START_TEST(without_gnuplot_the_results_scripts_and_tables_are_kept)
{
    write_file("c.yaml",
               "{kind: formula, sweep: {rate: [0.1, 0.5]}, tables: {t: {y: half_width}},\n"
               " figures: {f: {x: rate, y: half_width, series: bound}}}");
    shell_result run = shell("PATH=/nowhere $WEIR_BUILD/weir run c.yaml");
    ck_assert_int_eq(run.status, 2);
    ck_assert_uint_eq(count_of(run.err, "\n"), 1);
    assert_contains(run.err, "gnuplot is not installed");
    ck_assert(file_exists("results/c.h5") && file_exists("plots/c/f.gp") &&
              file_exists("plots/c/t.tex"));
}
END_TEST

/* A log axis has no zero, so the length of a bar on it would mean nothing. */
START_TEST(no_shipped_figure_has_bars_on_a_log_axis)
{
    name_list paths =
        names_split(&memory, shell_ok("find \"$PROJECT/configs\" -name '*.yaml'"), "\n");
    ck_assert_uint_gt(paths.count, 0);
    for (size_t i = 0; i < paths.count; i++) {
        failure why;
        const config_node *figures =
            config_find(config_parse_file(&memory, paths.items[i], &why), "figures");
        for (size_t f = 0; figures && f < figures->count; f++) {
            const config_node *type = config_find(figures->items[f], "type");
            ck_assert_msg(!type || !string_equal(type->text, "bars") ||
                              !config_find(figures->items[f], "logy"),
                          "%s: %s", paths.items[i], figures->items[f]->key);
        }
    }
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(
        lines_hold_the_means_and_intervals, x_may_be_a_metric_that_ignores_an_axis,
        the_pareto_front_holds_what_nothing_beats,
        a_time_series_has_one_trial_its_exact_answer_and_its_changes,
        quantiles_are_taken_over_trials, a_heat_map_frames_the_cells_that_fall_short,
        a_heat_map_warns_of_the_keys_that_it_ignores, a_drawn_bound_stands_with_its_record,
        a_tree_has_a_value_on_each_edge_that_has_one, published_numbers_are_drawn_where_they_belong,
        a_log_axis_says_what_it_leaves_out, a_method_keeps_its_look,
        a_label_keeps_the_look_of_its_type, values_are_named_ordered_and_coloured_at_drawing_time,
        a_bare_strip_has_the_size_asked_for_and_a_caption, a_range_with_no_data_is_an_error,
        a_long_series_is_condensed_under_an_axis_of_dates,
        a_swept_parameter_gets_a_figure_of_the_error, a_time_says_whether_it_has_an_interval,
        a_free_key_fails_its_own_figure_only, the_kinds_figures_narrow_or_skip_and_redraw_alone,
        options_change_the_style, a_style_file_is_read_as_other_text_is,
        without_gnuplot_the_results_scripts_and_tables_are_kept,
        no_shipped_figure_has_bars_on_a_log_axis);
    ADD_LOOP_TEST(a_faulty_spec_is_refused_before_any_work, LENGTH(faults));
}
