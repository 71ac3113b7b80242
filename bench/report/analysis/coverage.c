/* Finds the bounds that cover less than they promise. It reads every cell after every run, so it
 * keeps nothing for each. */
#include "report/analysis/trust.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum {
    MAX_WARNINGS = 12
};

/* What makes one bound. */
static const char *const keys[] = {"bound", GUARANTEE, "method", "moments"};

typedef struct {
    size_t cells, failed;
    size_t worst; /* a row */
    double shortfall;
    int64_t trials; /* that `widening` is for */
    double widening;
} verdict;

typedef struct {
    const subject *topic;
    const table *summary;
    const char *coverage;
    filter metric;
    const column *delta, *keys[LENGTH(keys)];
    const double *mean, *high;
    const int64_t *trials;
    tuple_set bounds;
} audit;

static double promised_at(const audit *self, size_t row)
{
    return 1 - (self->delta->type == COLUMN_TEXT
                    ? subject_axis_number(self->topic, "delta", column_text(self->delta, row))
                    : column_number(self->delta, row));
}

/* SIZE_MAX unless the row is a bound's coverage, with an interval. */
static size_t bound_of(audit *self, size_t row)
{
    if (!filter_keeps(&self->metric, row) || isnan(self->high[row]) || self->trials[row] < 2)
        return SIZE_MAX;
    uint32_t codes[LENGTH(keys)];
    for (size_t k = 0; k < LENGTH(keys); k++)
        codes[k] = self->keys[k] ? column_code(self->keys[k], row) : 0;
    return tuples_add(&self->bounds, codes);
}

/* A t-test over trials, at 2.5% for all of a bound's cells together (Bonferroni): an honest bound
 * is not blamed because the grid is large. */
static void test_cell(const audit *self, size_t row, verdict *found)
{
    double promised = promised_at(self, row), risk = 0.025 / (double)found->cells;
    double mean = self->mean[row], high = self->high[row], trials = (double)self->trials[row];
    /* Trials that all agree, as a few may by chance, leave only a sign test. */
    if (!(high < promised - 1e-9) || (high == mean && exp2(-trials) > risk))
        return;
    if (self->trials[row] != found->trials) {
        found->trials = self->trials[row];
        found->widening =
            gsl_cdf_tdist_Qinv(risk, trials - 1) / gsl_cdf_tdist_Qinv(0.025, trials - 1);
    }
    if (mean + found->widening * (high - mean) >= promised)
        return;
    found->failed++;
    if (promised - mean > found->shortfall) {
        found->shortfall = promised - mean;
        found->worst = row;
    }
}

/* The values of a row in all its dimensions. `varying` gets those that place it in the grid. */
static const config_node *locate(arena *memory, const subject *topic, const table *summary,
                                 size_t row, name_list *varying)
{
    name_list names = schema_dimensions(&topic->meaning, memory, SUMMARY);
    const config_node *where = NULL;
    for (size_t i = 0; i < names.count; i++) {
        const column *cells = table_find(summary, names.items[i]);
        if (!cells || !column_applies(cells, row))
            continue;
        bool is_text = cells->type == COLUMN_TEXT;
        const char *value =
            is_text ? column_text(cells, row)
                    : arena_printf(memory, "%s", spell_number(column_number(cells, row)).text);
        where = config_with(memory, where, cells->name, config_scalar(memory, "", value));
        if (is_text ? cells->words.count > 2
                    : config_length(config_find(topic->meaning.axes, cells->name)) != 1)
            names_add(memory, varying, cells->name);
    }
    return where;
}

static const char *word_warning(arena *memory, const subject *topic, const audit *all,
                                const verdict *found)
{
    name_list varying = {0}, figures = {0}, own = {(const char **)keys, LENGTH(keys)};
    spec wanted = {.name = "",
                   .from = SUMMARY,
                   .where = locate(memory, topic, all->summary, found->worst, &varying)};
    wanted.values =
        trust_companions(memory, &topic->meaning, SUMMARY, names_of(memory, all->coverage));
    view cell;
    failure no_rows;
    if (!view_select(memory, topic, &wanted, &cell, &no_rows))
        return arena_printf(memory, "%s", no_rows.message);
    for (size_t i = 0; i < cell.count; i++)
        if (!isnan(cell.points[i].value))
            names_add(
                memory, &figures,
                arena_printf(memory, "%s %s%%",
                             trust_heading(memory, wanted.values.items[cell.points[i].at[0] - 1]),
                             trust_percent(cell.points[i].value).text));
    const char *place = view_name_point(&cell, cell.points, names_without(memory, varying, own));
    return arena_printf(
        memory,
        "%s (%s) covers less than 1 - delta in %zu of %zu cells; worst%s%s: promised %s%%, %s",
        view_name_point(&cell, cell.points, (name_list){own.items, 1}),
        view_name_point(&cell, cell.points, (name_list){own.items + 1, own.count - 1}),
        found->failed, found->cells, *place ? " at " : "", place,
        trust_percent(promised_at(all, found->worst)).text, names_join(memory, figures, ", "));
}

static bool open_audit(arena *memory, const subject *topic, audit *self)
{
    const table *summary = result_table(topic->data, SUMMARY);
    const char *coverage = schema_first_with_use(&topic->meaning, NULL, USE_COVERAGE);
    if (!summary || !summary->rows || !coverage)
        return false;
    *self = (audit){.topic = topic,
                    .summary = summary,
                    .coverage = coverage,
                    .metric = filter_create(memory, table_find(summary, METRIC),
                                            config_scalar(memory, "", coverage)),
                    .delta = table_find(summary, "delta"),
                    .mean = table_find(summary, "mean")->reals,
                    .high = table_find(summary, "ci_high")->reals,
                    .trials = table_find(summary, "n_trials")->integers,
                    .bounds = tuples_make(memory, LENGTH(keys))};
    for (size_t k = 0; k < LENGTH(keys); k++) {
        const column *cells = table_find(summary, keys[k]);
        self->keys[k] = cells && cells->type == COLUMN_TEXT ? cells : NULL;
    }
    return self->keys[0] && self->delta;
}

name_list trust_warnings(arena *memory, const subject *topic, size_t *tested)
{
    name_list warnings = {0};
    audit all;
    *tested = 0;
    if (!open_audit(memory, topic, &all))
        return warnings;
    for (size_t row = 0; row < all.summary->rows; row++)
        bound_of(&all, row);
    *tested = all.bounds.known.count;
    verdict *verdicts = arena_new(memory, *tested + 1, sizeof *verdicts);
    for (size_t row = 0, bound; row < all.summary->rows; row++)
        if ((bound = bound_of(&all, row)) != SIZE_MAX)
            verdicts[bound].cells++;
    for (size_t row = 0, bound; row < all.summary->rows; row++)
        if ((bound = bound_of(&all, row)) != SIZE_MAX)
            test_cell(&all, row, &verdicts[bound]);

    size_t failed = 0;
    for (size_t i = 0; i < *tested; i++)
        if (verdicts[i].failed && ++failed <= MAX_WARNINGS)
            names_add(memory, &warnings, word_warning(memory, topic, &all, &verdicts[i]));
    if (failed > MAX_WARNINGS)
        names_add(memory, &warnings,
                  arena_printf(memory, "%zu more bounds under-cover", failed - MAX_WARNINGS));
    return warnings;
}
