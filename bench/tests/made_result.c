#include "tests/made_result.h"

#include "tests/program.h"

#include <stdlib.h>
#include <string.h>

static const char schema[] =
    "axes: {rate: [0.1, 0.2, 0.4], delta: [0.05, 0.1], drift: [none, step]}\n"
    "ranked_by: [mre, bytes]\n"
    "measured: [costs]\n"
    "headline: [{rows: [method, absent], y: [mre, bytes]}, {y: absent}, {rows: bound, y: "
    "coverage}]\n"
    "figures:\n"
    "  usual: {x: rate, y: mre, series: [method, absent], where: {absent: 1}}\n"
    "  trust: {x: rate, y: coverage, reference: absent}\n"
    "  elsewhere: {x: absent, y: mre}\n"
    "tables:\n"
    "  errors:\n"
    "    method: {role: key, use: rival}\n"
    "    mre: {role: metric, label: mean relative error, better: lower, ignores: [delta]}\n"
    "  costs:\n"
    "    method: {role: key, use: rival}\n"
    "    bytes: {role: metric, label: memory (bytes), better: lower, use: size,\n"
    " ignores: [delta, drift]}\n"
    "  bounds: {method: {role: key}, bound: {role: key}, guarantee: {role: key},\n"
    "    coverage: {role: metric, use: coverage}, miss_low: {role: metric, use: misses},\n"
    "    miss_high: {role: metric, use: misses},\n"
    "    half_width: {role: metric, use: width}}\n"
    "  answers: {method: {role: key}, trial: {role: trial},\n"
    "    start: {role: data, label: time (s), use: clock, ignores: [delta]},\n"
    "    exact: {role: data, use: truth, ignores: [delta]},\n"
    "    estimate: {role: data, use: answer, ignores: [delta]},\n"
    "    alarm: {role: data, ignores: [delta]}}\n"
    "  nodes: {node: {role: key}, parent: {role: key}, share: {role: data, ignores: [delta, "
    "drift]}}\n";

/* `columns` is a list such as "r:rate t:method i:trial", for real, text and integer. */
static table *add_table(result *made, const char *name, const char *columns)
{
    table *added = table_create(name);
    char *copy = strdup(columns), *rest = copy;
    for (const char *word; (word = strsep(&rest, " "));)
        table_add_column(added, word + 2,
                         *word == 'r'   ? COLUMN_REAL
                         : *word == 't' ? COLUMN_TEXT
                                        : COLUMN_INTEGER);
    free(copy);
    result_add_table(made, added);
    return added;
}

/* The text columns take `words` in order, and the others `numbers`. */
static void add_row(table *rows, const char *const *words, const double *numbers)
{
    size_t row = table_add_rows(rows, 1);
    for (size_t i = 0; i < rows->column_count; i++) {
        column *cells = rows->columns[i];
        if (cells->type == COLUMN_TEXT)
            column_set_text(cells, row, *words++);
        else if (cells->type == COLUMN_REAL)
            cells->reals[row] = *numbers++;
        else
            cells->integers[row] = (int64_t)*numbers++;
    }
}

#define WORDS(...) ((const char *[16]){__VA_ARGS__})
#define NUMBERS(...) ((double[16]){__VA_ARGS__})

static void add_bound(table *summary, double rate, double delta, const char *drift, bool clt)
{
    double coverage = !clt ? 1 : 1 - delta - (rate == 0.1 ? 0.12 : 0), error = clt ? 0.01 : 0;
    const char *metrics[] = {"coverage", "miss_low", "miss_high", "half_width"};
    double means[] = {coverage, 1 - coverage, 0, (clt ? 0.1 : 0.3) / rate};
    for (size_t i = 0; i < LENGTH(metrics); i++)
        add_row(summary,
                WORDS(drift, "raw", clt ? "clt" : "hoeffding", clt ? "approximate" : "guaranteed",
                      metrics[i]),
                NUMBERS(rate, delta, means[i], means[i] - error, means[i] + error, 10));
}

static void add_method(result *made, double rate, const char *drift, const char *method)
{
    table *summary = result_table(made, "summary");
    bool raw = string_equal(method, "raw"), steady = string_equal(drift, "none");
    double mre = (raw ? 0.1 : 0.05) / rate * (steady ? 1 : 2);
    add_row(summary, WORDS(drift, method, "", "", "mre"),
            NUMBERS(rate, NAN, mre, mre - 0.0123, mre + 0.0123, 10));
    if (steady)
        add_row(summary, WORDS("", method, "", "", "bytes"),
                NUMBERS(rate, NAN, (raw ? 1000 : 5000) / rate, NAN, NAN, 1));
    for (int trial = 0; trial < 10; trial++)
        for (int window = 0; window < 5; window++)
            add_row(result_table(made, "answers"), WORDS(drift, method),
                    NUMBERS(rate, trial, 100 + window, 200, 200 + 2 * (trial + 1),
                            !raw && window == 3));
}

void save_made_result(const char *config, const char *other)
{
    result made = {0};
    table *summary = add_table(&made, "summary",
                               "r:rate r:delta t:drift t:method t:bound t:guarantee t:metric "
                               "r:mean r:ci_low r:ci_high i:n_trials");
    add_table(&made, "answers",
              "r:rate t:drift t:method i:trial r:start r:exact r:estimate i:alarm");
    table *changes = add_table(&made, "changes", "t:drift i:trial r:time t:type");
    table *nodes = add_table(&made, "nodes", "r:rate t:node t:parent r:share");
    for (int doublings = 0; doublings < 3; doublings++) {
        double rate = ldexp(0.1, doublings);
        for (int step = 0; step < 2; step++) {
            const char *drift = step ? "step" : "none";
            add_method(&made, rate, drift, "raw");
            add_method(&made, rate, drift, other);
            for (int i = 0; i < 4; i++)
                add_bound(summary, rate, i < 2 ? 0.05 : 0.1, drift, i % 2 == 0);
        }
        add_row(nodes, WORDS("filter", "source"), NUMBERS(rate, NAN));
        add_row(nodes, WORDS("sum", "filter"), NUMBERS(rate, rate));
        add_row(nodes, WORDS("count", "filter"), NUMBERS(rate, rate));
    }
    add_row(changes, WORDS("step", "step"), NUMBERS(0, 102));
    add_row(changes, WORDS("step", "step"), NUMBERS(1, 103));
    result_set(&made, "name", "made");
    result_set(&made, "weir_version", WEIR_VERSION);
    result_set(&made, "schema", schema);
    result_set(&made, "config", config);
    result_set(&made, "notes", "Reduced size");
    enter_scratch_folder();
    failure why;
    ck_assert_msg(result_save(&made, "r.h5", &why), "%s", why.message);
    result_free(&made);
}
