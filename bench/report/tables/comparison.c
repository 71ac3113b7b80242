#include "report/tables/comparison.h"

#include "report/analysis/contrast.h"
#include "report/tables/digits.h"

#include <math.h>

static const struct {
    const char *name, *words;
} headings[] = {{"difference", "difference"},
                {"ci_low", "95% from"},
                {"ci_high", "to"},
                {"ratio", "ratio"},
                {"p", "p"},
                {"p_holm", "p (Holm)"},
                {"paired", "paired"}};

enum {
    HOLM_COLUMN = 5
};

static const char *heading(size_t index, sheet_format format)
{
    return format == SHEET_TEXT || format == SHEET_CSV ? headings[index].name
                                                       : headings[index].words;
}

typedef struct {
    const view_point *point;
    contrast found;
} line;

static void fill_line(const view *points, name_list dimensions, const line *own, double p_holm,
                      bool exact, const char **cells)
{
    for (size_t i = 0; i < dimensions.count; i++) {
        size_t d = view_dimension(points, dimensions.items[i]);
        *cells++ = exact ? view_level_node(points, d, own->point->at[d])->text
                         : view_level_name(points, d, own->point->at[d]);
    }
    const contrast *found = &own->found;
    const struct {
        double value;
        int digits;
    } numbers[] = {{found->difference, 4}, {found->low, 4}, {found->high, 4},
                   {found->ratio, 4},      {found->p, 2},   {p_holm, 2}};
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        double value = numbers[i].value;
        *cells++ = exact          ? digits_exact(points->memory, value)
                   : isnan(value) ? "–"
                                  : arena_printf(points->memory, "%s",
                                                 digits_rounded(value, numbers[i].digits).text);
    }
    *cells = found->paired ? "true" : "false";
}

static name_list word_notes(const view *points, sheet_format format, size_t tests, size_t untested)
{
    arena *memory = points->memory;
    const spec *wanted = points->wanted;
    name_list notes = names_of(
        memory,
        arena_printf(memory,
                     "difference: the row's %s less that with %s, and its 95%% interval; p: by a "
                     "paired t-test over trials if they share their seed, else by Welch's; %s: "
                     "corrected for %zu %s",
                     schema_label(&points->topic->meaning, SUMMARY, wanted->values.items[0]),
                     describe_where(memory, wanted->relative_to), heading(HOLM_COLUMN, format),
                     tests, tests == 1 ? "test" : "tests"));
    if (untested)
        names_add(memory, &notes, "A row has no test without two trials on each side");
    notes = names_union(memory, notes, names_of(memory, points->left_out));
    return names_union(memory, notes, points->topic->notes);
}

bool comparison_make(arena *memory, const subject *topic, spec wanted, sheet_format format,
                     sheet *made, failure *why)
{
    view points;
    const view_point **baselines;
    if (!spec_resolve(memory, &topic->meaning, &wanted, why) ||
        !view_select(memory, topic, &wanted, &points, why) ||
        !(baselines = baselines_find(&points, why)))
        return false;
    line *lines = arena_new(memory, points.count, sizeof *lines);
    double *p = arena_new(memory, points.count, sizeof *p);
    size_t count = 0, untested = 0;
    for (size_t i = 0; i < points.count; i++)
        if (baselines[i] && !view_point_has(&points, &points.points[i], wanted.relative_to)) {
            lines[count] = (line){&points.points[i], contrast_of(&points.points[i], baselines[i])};
            p[count] = lines[count].found.p;
            untested += isnan(p[count++]) != 0;
        }
    if (!count)
        return fail(why,
                    "no row differs from the baseline in %s alone; give a --baseline for each "
                    "dimension in which they differ",
                    describe_where(memory, wanted.relative_to));
    holm_adjust(p, count);

    name_list dimensions = view_having(&points, view_unplaced(&points), 1);
    *made = sheet_create(memory, count, dimensions.count + LENGTH(headings));
    made->label_count = dimensions.count;
    made->width = wanted.style.width;
    made->notes = word_notes(&points, format, count - untested, untested);
    for (size_t i = 0; i < made->column_count; i++) {
        bool is_label = i < dimensions.count;
        made->columns[i] = (sheet_column){
            "", is_label ? dimensions.items[i] : heading(i - dimensions.count, format),
            !is_label && i + 1 < made->column_count, NULL};
    }
    for (size_t row = 0; row < count; row++)
        fill_line(&points, dimensions, &lines[row], p[row], format == SHEET_CSV,
                  sheet_cell(made, row, 0));
    return true;
}
