#include "report/analysis/agreement.h"

#include "report/select/view.h"
#include "report/tables/digits.h"

#include <math.h>

enum {
    MAX_MATCHES = 8 /* rows of ours for one published value */
};

static const char **add_line(arena *memory, agreement *self, const published_value *theirs)
{
    const char **cells = sheet_cell(&self->beside, self->beside.rows++, 0);
    cells[0] = theirs->metric;
    cells[1] = describe_where(memory, theirs->where);
    cells[2] = theirs->written;
    cells[3] = "not run";
    return cells;
}

/* Returns the mean of our numbers beside theirs; NaN if there are none. */
static double compare(arena *memory, const subject *topic, const published_value *theirs,
                      agreement *self)
{
    view ours;
    failure no_rows;
    if (!view_select_metrics(memory, topic, names_of(memory, theirs->metric), theirs->where, &ours,
                             &no_rows)) {
        add_line(memory, self, theirs);
        return NAN;
    }
    name_list varying = view_having(&ours, view_unplaced(&ours), 2);
    double factor = string_ends_with(theirs->written, "%") ? 100 : 1, sum = 0;
    for (size_t i = 0; i < ours.count; i++)
        sum += ours.points[i].value;
    for (size_t i = 0; i < ours.count && i < MAX_MATCHES; i++) {
        const view_point *point = &ours.points[i];
        const char **cells = add_line(memory, self, theirs);
        if (varying.count)
            cells[1] = arena_printf(memory, "%s%s%s", cells[1], *cells[1] ? "; " : "",
                                    view_name_point(&ours, point, varying));
        cells[3] = arena_printf(memory, "%s%s",
                                digits_with_error(memory, factor * point->value,
                                                  factor * point->low, factor * point->high, 0),
                                factor > 1 ? "%" : "");
        if (isnan(theirs->value) || !(point->high > point->low))
            continue;
        bool held = theirs->value >= point->low && theirs->value <= point->high;
        cells[4] = held ? "within" : theirs->value < point->low ? "below" : "above";
        self->compared++;
        self->held += held;
        self->near += held || fabs(theirs->value - point->value) <= NEAR_SHARE * fabs(point->value);
    }
    return sum / (double)ours.count;
}

/* A trend may reproduce where its level does not. */
static void compare_orders(const published_list *all, const double *ours, agreement *self)
{
    for (size_t i = 0; i < all->count; i++)
        for (size_t j = 0; j < i; j++) {
            double theirs = all->values[i].value - all->values[j].value, own = ours[i] - ours[j];
            if (fabs(theirs) > 0 && !isnan(own) &&
                string_equal(all->values[i].metric, all->values[j].metric)) {
                self->ordered++;
                self->alike += theirs * own > 0;
            }
        }
}

void agreement_add(agreement *sum, const agreement *more)
{
    sum->compared += more->compared;
    sum->held += more->held;
    sum->near += more->near;
    sum->ordered += more->ordered;
    sum->alike += more->alike;
}

agreement agreement_find(arena *memory, const subject *topic)
{
    static const char *const headings[] = {"metric", "where", "published", "ours",
                                           "against our interval"};
    const published_list *all = &topic->published;
    agreement work = {.beside = sheet_create(memory, all->count * MAX_MATCHES, LENGTH(headings))};
    work.beside.rows = 0;
    work.beside.title = all->source;
    work.beside.notes = names_union(
        memory,
        names_of(memory, "Our 95% interval is for the mean over trials; one run varies more."),
        topic->notes);
    for (size_t i = 0; i < LENGTH(headings); i++)
        work.beside.columns[i] = (sheet_column){"", headings[i], i == 2 || i == 3, NULL};
    double *ours = arena_new(memory, all->count + 1, sizeof *ours);
    for (size_t i = 0; i < all->count; i++)
        ours[i] = compare(memory, topic, &all->values[i], &work);
    compare_orders(all, ours, &work);
    return work;
}

const char *agreement_words(arena *memory, const agreement *self)
{
    const char *trend = arena_printf(
        memory, " Taken in pairs, its numbers are in the same order as ours in %zu of %zu.",
        self->alike, self->ordered);
    return arena_printf(memory,
                        "the published number is near ours in %zu of %zu comparisons, and inside "
                        "our 95%% interval in %zu.%s",
                        self->near, self->compared, self->held, self->ordered ? trend : "");
}
