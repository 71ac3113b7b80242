#include "report/analysis/trust.h"

#include "report/tables/digits.h"

#include <math.h>

const char *trust_heading(arena *memory, const char *metric)
{
    return names_join(memory, names_split(memory, metric, "_"), " ");
}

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
    static const char *const uses[] = {USE_COVERAGE, USE_MISSES, USE_WIDTH};
    for (size_t i = 0; fields && i < LENGTH(uses); i++)
        found = names_union(memory, found, schema_with_use(meaning, memory, fields, uses[i]));
    return found;
}

number_text trust_percent(double share)
{
    return digits_rounded(share < 5e-5 ? 0 : 100 * share, share >= 0.1 ? 3 : 2);
}

static const char *spell_range(arena *memory, double least, double most)
{
    if (isnan(least))
        return "–";
    number_text low = trust_percent(least), high = trust_percent(most);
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
    name_list parts = names_of(beside->memory, view_level_name(beside, bound, point->at[bound]));
    for (size_t k = 1; k + 1 < bounds->keys.width; k++) {
        size_t d = bounds->dimensions[k];
        bool differs = false;
        for (size_t g = 0; g < bounds->count; g++)
            differs |= bounds->first[g]->at[bound] == point->at[bound] &&
                       bounds->first[g]->at[d] != point->at[d];
        if (differs && point->at[d])
            names_add(beside->memory, &parts, view_level_name(beside, d, point->at[d]));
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
    if (!metrics.count ||
        !view_select_metrics(memory, shown->topic, metrics,
                             config_with(memory, shown->where, "trial", NULL), &beside, &no_rows))
        return (sheet){0};
    beside.wanted = wanted; /* for its names */
    grouping bounds =
        view_group(&beside, names_split(memory, "bound method moments " GUARANTEE, " "));
    sheet made = sheet_create(memory, bounds.count, 2 + metrics.count);
    made.columns[0] = (sheet_column){.group = "", .name = "bound (figures in %)"};
    made.columns[1] = (sheet_column){.group = "", .name = ""};
    for (size_t i = 0; i < metrics.count; i++)
        made.columns[2 + i] =
            (sheet_column){"", trust_heading(memory, metrics.items[i]), true, NULL};
    size_t guarantee = view_dimension(&beside, GUARANTEE);
    for (size_t g = 0; g < bounds.count; g++) {
        *sheet_cell(&made, g, 0) = name_bound(&beside, &bounds, g);
        *sheet_cell(&made, g, 1) =
            view_level_text(&beside, guarantee, bounds.first[g]->at[guarantee]);
    }
    fill_ranges(&beside, &bounds, &made);
    return made;
}
