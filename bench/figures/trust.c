#include "figures/trust.h"

#include "figures/digits.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static const struct {
    const char *metric, *heading;
} companions[] = {{"coverage", "coverage"},
                  {"miss_low", "miss low"},
                  {"miss_high", "miss high"},
                  {"half_width", "half-width"}};

static const config_node *find_bounds(const schema *meaning, const char *table_name,
                                      name_list values)
{
    for (size_t i = 0; i < values.count; i++) {
        const config_node *fields = schema_owner(meaning, table_name, values.items[i]);
        if (config_find(fields, "bound") && config_find(fields, GUARANTEE))
            return fields;
    }
    return NULL;
}

name_list trust_companions(arena *memory, const schema *meaning, const char *table_name,
                           name_list values)
{
    const config_node *fields = find_bounds(meaning, table_name, values);
    name_list found = {0};
    for (size_t i = 0; i < LENGTH(companions); i++)
        if (config_find(fields, companions[i].metric))
            names_add(memory, &found, companions[i].metric);
    return found;
}

/* Enough digits to tell 99.7% from 100%. */
static number_text percent(double share)
{
    return digits_rounded(share < 5e-5 ? 0 : 100 * share, share >= 0.1 ? 3 : 2);
}

static const char *spell_range(arena *memory, double least, double most)
{
    if (isnan(least))
        return "–";
    number_text low = percent(least), high = percent(most);
    return string_equal(low.text, high.text) ? arena_printf(memory, "%s", low.text)
                                             : arena_printf(memory, "%s–%s", low.text, high.text);
}

static void fill_ranges(const view *beside, const grouping *bounds, sheet *made)
{
    size_t metrics = made->column_count - 2;
    double(*ranges)[2] = arena_new(beside->memory, bounds->count * metrics, sizeof *ranges);
    for (size_t i = 0; i < bounds->count * metrics; i++)
        ranges[i][0] = ranges[i][1] = NAN;
    for (size_t i = 0; i < beside->count; i++) {
        double *range = ranges[bounds->group_of_point[i] * metrics + beside->points[i].at[0] - 1];
        range[0] = fmin(range[0], beside->points[i].value);
        range[1] = fmax(range[1], beside->points[i].value);
    }
    for (size_t i = 0; i < bounds->count * metrics; i++)
        *sheet_cell(made, i / metrics, 2 + i % metrics) =
            spell_range(beside->memory, ranges[i][0], ranges[i][1]);
}

/* Those of a bound's keys that tell apart two rows of the same bound. */
static const char *name_bound(const view *beside, const grouping *bounds, size_t group)
{
    const view_point *point = bounds->first[group];
    size_t bound = view_dimension(beside, "bound");
    name_list parts = names_of(beside->memory, view_level_text(beside, bound, point->at[bound]));
    for (size_t k = 1; k + 1 < bounds->keys.width; k++) {
        size_t d = bounds->dimensions[k];
        bool differs = false;
        for (size_t g = 0; g < bounds->count; g++)
            differs |= bounds->first[g]->at[bound] == point->at[bound] &&
                       bounds->first[g]->at[d] != point->at[d];
        if (differs && point->at[d])
            names_add(beside->memory, &parts, view_level_text(beside, d, point->at[d]));
    }
    return names_join(beside->memory, parts, ", ");
}

sheet trust_table(const view *shown)
{
    arena *memory = shown->memory;
    const spec *wanted = shown->wanted;
    name_list metrics = trust_companions(memory, &shown->topic->meaning, wanted->from,
                                         names_union(memory, wanted->values, wanted->helpers));
    view beside;
    failure no_rows;
    if (!metrics.count || !view_select_beside(shown, metrics, &beside, &no_rows))
        return (sheet){0};
    grouping bounds =
        view_group(&beside, names_split(memory, "bound method moments " GUARANTEE, " "));
    sheet made = sheet_create(memory, bounds.count, 2 + metrics.count);
    made.columns[0] = (sheet_column){.group = "", .name = "bound (figures in %)"};
    made.columns[1] = (sheet_column){.group = "", .name = ""};
    for (size_t i = 0, index = 2; i < LENGTH(companions); i++)
        if (names_have(metrics, companions[i].metric))
            made.columns[index++] = (sheet_column){"", companions[i].heading, true, NULL};
    size_t guarantee = view_dimension(&beside, GUARANTEE);
    for (size_t g = 0; g < bounds.count; g++) {
        *sheet_cell(&made, g, 0) = name_bound(&beside, &bounds, g);
        *sheet_cell(&made, g, 1) =
            view_level_text(&beside, guarantee, bounds.first[g]->at[guarantee]);
    }
    fill_ranges(&beside, &bounds, &made);
    return made;
}

typedef struct {
    size_t cells, failed;
    const view_point *worst;
    double shortfall;
    int64_t trials; /* that `widening` is for */
    double widening;
} verdict;

/* A t-test over trials, at 2.5% for all of a bound's cells together (Bonferroni): an honest bound
 * is not blamed because the grid is large. */
static void test_cell(verdict *self, const view_point *cell, double promised, int64_t trials)
{
    if (!(cell->high < promised - 1e-9) || trials < 2)
        return;
    /* Trials that all agree, as a few may by chance, leave only a sign test. */
    if (cell->high == cell->value &&
        ldexp((double)self->cells, (int)-fmin((double)trials, 99)) > 0.025)
        return;
    if (trials != self->trials) {
        double freedom = (double)trials - 1;
        self->trials = trials;
        self->widening = gsl_cdf_tdist_Qinv(0.025 / (double)self->cells, freedom) /
                         gsl_cdf_tdist_Qinv(0.025, freedom);
    }
    if (cell->value + self->widening * (cell->high - cell->value) >= promised)
        return;
    self->failed++;
    if (promised - cell->value > self->shortfall) {
        self->shortfall = promised - cell->value;
        self->worst = cell;
    }
}

/* The other metrics of one cell. */
static const char *describe_misses(const view *cells, const view_point *worst)
{
    arena *memory = cells->memory;
    view one = *cells, beside;
    one.points = (view_point[]){*worst};
    one.count = 1;
    for (size_t d = 1; d < one.dimension_count; d++)
        view_narrow(&one, d, 1);
    name_list parts = {0};
    name_list metrics =
        trust_companions(memory, &cells->topic->meaning, SUMMARY, cells->wanted->values);
    failure no_rows;
    if (!metrics.count || !view_select_beside(&one, metrics, &beside, &no_rows))
        return "";
    for (size_t i = 1; i < LENGTH(companions); i++)
        for (size_t j = 0; j < beside.count; j++)
            if (string_equal(view_level_text(&beside, 0, beside.points[j].at[0]),
                             companions[i].metric) &&
                !isnan(beside.points[j].value))
                names_add_once(memory, &parts,
                               arena_printf(memory, ", %s %s%%", companions[i].heading,
                                            percent(beside.points[j].value).text));
    return names_join(memory, parts, "");
}

static const char *word_warning(const view *cells, name_list keys, const verdict *found)
{
    arena *memory = cells->memory;
    name_list varying = view_having(cells, names_without(memory, view_unplaced(cells), keys), 2);
    const char *place = view_name_point(cells, found->worst, varying);
    name_list rest = {keys.items + 1, keys.count - 1};
    return arena_printf(memory,
                        "%s (%s) covers less than 1 - delta in %zu of %zu cells; worst%s%s: "
                        "coverage %s%% against %s%%%s",
                        view_name_point(cells, found->worst, (name_list){keys.items, 1}),
                        view_name_point(cells, found->worst, rest), found->failed, found->cells,
                        *place ? " at " : "", place, percent(found->worst->value).text,
                        percent(found->worst->value + found->shortfall).text,
                        describe_misses(cells, found->worst));
}

name_list trust_warnings(arena *memory, const subject *topic, size_t *tested)
{
    enum {
        MAX_WARNINGS = 12
    };
    spec wanted = {.name = "", .from = SUMMARY, .values = names_of(memory, "coverage")};
    name_list warnings = {0};
    view cells;
    failure no_rows;
    *tested = 0;
    if (!view_select(memory, topic, &wanted, &cells, &no_rows))
        return warnings;
    size_t delta = view_dimension(&cells, "delta");
    name_list keys =
        view_having(&cells, names_split(memory, "bound " GUARANTEE " method moments", " "), 1);
    if (delta == SIZE_MAX || keys.count < 2)
        return warnings;

    grouping bounds = view_group(&cells, keys);
    verdict *verdicts = arena_new(memory, bounds.count, sizeof *verdicts);
    const int64_t *trials = table_find(cells.from, "n_trials")->integers;
    for (size_t i = 0; i < cells.count; i++)
        verdicts[bounds.group_of_point[i]].cells += isnan(cells.points[i].high) ? 0 : 1;
    for (size_t i = 0; i < cells.count; i++) {
        const view_point *cell = &cells.points[i];
        test_cell(&verdicts[bounds.group_of_point[i]], cell,
                  1 - cells.dimensions[delta].levels[cell->at[delta]].number, trials[cell->row]);
    }
    size_t failed = 0;
    for (size_t g = 0; g < bounds.count; g++) {
        *tested += verdicts[g].cells > 0;
        if (verdicts[g].worst && ++failed <= MAX_WARNINGS)
            names_add(memory, &warnings, word_warning(&cells, keys, &verdicts[g]));
    }
    if (failed > MAX_WARNINGS)
        names_add(memory, &warnings,
                  arena_printf(memory, "%zu more bounds under-cover", failed - MAX_WARNINGS));
    return warnings;
}
