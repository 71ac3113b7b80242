#include "report/analysis/observed.h"

#include "report/select/stored.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEWEST_RATES = 10
};

/* A share of failures. Those that differ only in their rate make a curve. */
typedef struct {
    uint32_t curve;
    double rate;
    size_t row;
} curve_point;

static const char *const statistics[] = {"mean", "ci_low", "ci_high"};

static uint32_t curve_of(const table *summary, size_t row, name_list dimensions, dictionary *curves)
{
    text key = {0};
    for (size_t i = 0; i < dimensions.count; i++) {
        const column *cells = table_find(summary, dimensions.items[i]);
        if (cells && !string_equal(cells->name, "rate"))
            text_printf(&key, "%a ",
                        cells->type == COLUMN_TEXT ? column_code(cells, row)
                                                   : column_number(cells, row));
    }
    uint32_t curve = dictionary_code(curves, text_string(&key));
    free(key.bytes);
    return curve;
}

static int by_curve_and_rate(const void *left, const void *right)
{
    const curve_point *a = left, *b = right;
    if (a->curve != b->curve)
        return a->curve < b->curve ? -1 : 1;
    return (a->rate > b->rate) - (a->rate < b->rate);
}

/* Where the curve falls to delta for good, between two rates of the grid; NaN if it is not there.
 */
static double crossing(const curve_point *curve, size_t count, const double *shares, double delta)
{
    size_t enough = count;
    while (enough > 0 && shares[curve[enough - 1].row] <= delta)
        enough--;
    if (enough == 0 || enough == count)
        return NAN;
    const curve_point *low = &curve[enough - 1], *high = &curve[enough];
    double way = (shares[low->row] - delta) / (shares[low->row] - shares[high->row]);
    return low->rate * pow(high->rate / low->rate, way);
}

static void add_crossing(table *extended, const table *summary, const curve_point *curve,
                         size_t count, double delta, const char *demand)
{
    size_t row = table_add_rows(extended, 1);
    for (size_t i = 0; i < summary->column_count; i++)
        column_copy_cell(extended->columns[i], row, summary->columns[i], curve->row);
    column_set_text(table_find(extended, "metric"), row, demand);
    column_set_text(table_find(extended, "bound"), row, OBSERVED);
    table_find(extended, "rate")->reals[row] = NAN;
    table_find(extended, "delta")->reals[row] = delta;
    for (size_t i = 0; i < LENGTH(statistics); i++)
        table_find(extended, statistics[i])->reals[row] =
            crossing(curve, count, table_find(summary, statistics[i])->reals, delta);
}

/* Adds the rows for all curves among the shares of failures. */
static void add_crossings(table *observed, const table *failures, const schema *meaning)
{
    arena scratch = {0};
    name_list dimensions = schema_dimensions(meaning, &scratch, SUMMARY);
    const config_node *deltas = config_find(meaning->axes, "delta");
    size_t count = failures->rows;
    curve_point *points = arena_new(&scratch, count + 1, sizeof *points);
    dictionary curves = {.memory = &scratch};
    for (size_t row = 0; row < count; row++)
        points[row] = (curve_point){curve_of(failures, row, dimensions, &curves),
                                    column_number(table_find(failures, "rate"), row), row};
    qsort(points, count, sizeof *points, by_curve_and_rate);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && points[end].curve == points[first].curve)
            end++;
        double delta;
        for (size_t i = 0; i < config_length(deltas); i++)
            if (parse_real(config_item(deltas, i)->text, &delta))
                add_crossing(observed, failures, points + first, end - first, delta,
                             schema_first_with_use(meaning, NULL, USE_DEMAND));
    }
    arena_free(&scratch);
}

bool observed_rates_scan(const subject *topic, piece_visitor visit, void *context, failure *why)
{
    const schema *meaning = &topic->meaning;
    const char *metric = schema_first_with_use(meaning, NULL, USE_FAILURES);
    table *observed = subject_outline(topic, SUMMARY);
    bool done =
        !observed || !metric || config_length(config_find(meaning->axes, "rate")) < FEWEST_RATES ||
        !table_has(observed, "rate", COLUMN_REAL) || !table_has(observed, "delta", COLUMN_REAL) ||
        !table_has(observed, "bound", COLUMN_TEXT);
    if (!done) {
        arena scratch = {0};
        table *failures = stored_read(
            topic, SUMMARY,
            config_with(&scratch, NULL, "metric", config_scalar(&scratch, "", metric)), why);
        if (failures)
            add_crossings(observed, failures, meaning);
        done = failures && visit(context, observed, why);
        table_destroy(failures);
        arena_free(&scratch);
    }
    table_destroy(observed);
    return done;
}
