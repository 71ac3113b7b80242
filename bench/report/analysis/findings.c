#include "report/analysis/findings.h"

#include "report/select/view.h"
#include "report/tables/digits.h"

#include <math.h>

typedef struct {
    const view_point *best, *second;
} podium;

typedef struct {
    size_t wins, clear; /* clear: its interval does not touch the runner-up's */
} score;

static bool is_better(const view_point *a, const view_point *b, bool highest)
{
    return !b || (highest ? a->value > b->value : a->value < b->value);
}

static podium *rank_cells(const view *points, const grouping *cells, const char *rivals,
                          bool highest, bool is_cost)
{
    podium *places = arena_new(points->memory, cells->count, sizeof *places);
    size_t rival = view_dimension(points, rivals);
    for (size_t i = 0; i < points->count; i++) {
        const view_point *point = &points->points[i];
        podium *cell = &places[cells->group_of_point[i]];
        /* Exact storage wins any contest of error. */
        bool is_exact = string_equal(view_level_text(points, rival, point->at[rival]), "exact");
        if (isnan(point->value) || (is_exact && !is_cost))
            continue;
        if (is_better(point, cell->best, highest))
            *cell = (podium){point, cell->best};
        else if (is_better(point, cell->second, highest))
            cell->second = point;
    }
    return places;
}

static const char *word_scores(const view *points, name_list rivals, const grouping *teams,
                               score *scores, size_t decided)
{
    enum {
        MAX_NAMED = 3
    };
    name_list parts = {0};
    while (parts.count < MAX_NAMED) {
        size_t top = 0;
        for (size_t t = 0; t < teams->count; t++)
            top = scores[t].wins > scores[top].wins ? t : top;
        if (!scores[top].wins)
            break;
        const view_point *first = teams->first[top];
        const char *clear = isnan(first->high)
                                ? ""
                                : arena_printf(points->memory, " (clear of the runner-up in %zu)",
                                               scores[top].clear);
        names_add(points->memory, &parts,
                  arena_printf(points->memory, "%s in %zu of %zu %s%s",
                               view_name_point(points, first, rivals), scores[top].wins, decided,
                               decided > 1 ? "cells" : "cell", clear));
        scores[top].wins = 0;
    }
    return names_join(points->memory, parts, "; ");
}

/* NULL if there is no contest, or every cell is a tie. */
static const char *hold_contest(arena *memory, const subject *topic, const char *metric)
{
    spec wanted = {.name = "", .from = SUMMARY, .values = names_of(memory, metric)};
    view points;
    failure no_rows;
    if (!view_select(memory, topic, &wanted, &points, &no_rows))
        return NULL;
    name_list rivals =
        view_having(&points, schema_with_use(&topic->meaning, memory, NULL, USE_RIVAL), 2);
    if (!rivals.count)
        return NULL;
    bool highest = schema_direction(&topic->meaning, SUMMARY, metric) > 0;
    bool is_cost = schema_is_measured(&topic->meaning, metric);
    grouping teams = view_group(&points, rivals);
    grouping cells = view_group(&points, names_without(memory, view_unplaced(&points), rivals));
    const podium *places = rank_cells(&points, &cells, rivals.items[0], highest, is_cost);
    score *scores = arena_new(memory, teams.count, sizeof *scores);
    size_t decided = 0;
    for (const podium *cell = places; cell < places + cells.count; cell++) {
        if (!cell->second || cell->best->value == cell->second->value)
            continue;
        score *winner = &scores[teams.group_of_point[cell->best - points.points]];
        decided++;
        winner->wins++;
        if (cell->best->high < cell->second->low || cell->best->low > cell->second->high)
            winner->clear++;
    }
    return decided ? arena_printf(memory, "%s %s: %s.", highest ? "Highest" : "Lowest",
                                  schema_label(&topic->meaning, SUMMARY, metric),
                                  word_scores(&points, rivals, &teams, scores, decided))
                   : NULL;
}

name_list findings_contests(arena *memory, const subject *topic)
{
    name_list found = {0};
    const config_node *ranked_by = topic->meaning.ranked_by;
    for (size_t i = 0; i < config_length(ranked_by); i++) {
        const char *sentence = hold_contest(memory, topic, config_item(ranked_by, i)->text);
        if (sentence)
            names_add(memory, &found, sentence);
    }
    return found;
}

enum {
    MAX_MATCHES = 8 /* rows of ours for one published value */
};

typedef struct {
    sheet made;
    size_t compared, held;
} comparison;

static const char *describe_where(arena *memory, const config_node *where)
{
    name_list parts = {0};
    for (size_t i = 0; where && i < where->count; i++)
        names_add(memory, &parts,
                  arena_printf(memory, "%s = %s", where->items[i]->key, where->items[i]->text));
    return names_join(memory, parts, ", ");
}

static const char **add_line(arena *memory, comparison *self, const published_value *theirs)
{
    const char **cells = sheet_cell(&self->made, self->made.rows++, 0);
    cells[0] = theirs->metric;
    cells[1] = describe_where(memory, theirs->where);
    cells[2] = theirs->written;
    cells[3] = "not run";
    return cells;
}

static void compare(arena *memory, const subject *topic, const published_value *theirs,
                    comparison *self)
{
    spec wanted = {.name = "",
                   .from = SUMMARY,
                   .values = names_of(memory, theirs->metric),
                   .where = theirs->where};
    view ours;
    failure no_rows;
    if (!view_select(memory, topic, &wanted, &ours, &no_rows)) {
        add_line(memory, self, theirs);
        return;
    }
    name_list varying = view_having(&ours, view_unplaced(&ours), 2);
    double factor = string_ends_with(theirs->written, "%") ? 100 : 1;
    for (size_t i = 0; i < ours.count && i < MAX_MATCHES; i++) {
        const view_point *point = &ours.points[i];
        const char **cells = add_line(memory, self, theirs);
        if (varying.count)
            cells[1] = arena_printf(memory, "%s%s%s", cells[1], *cells[1] ? "; " : "",
                                    view_name_point(&ours, point, varying));
        cells[3] = arena_printf(memory, "%s%s",
                                digits_with_error(memory, factor * point->value,
                                                  factor * point->low, factor * point->high),
                                factor > 1 ? "%" : "");
        if (isnan(theirs->value) || !(point->high > point->low))
            continue;
        bool held = theirs->value >= point->low && theirs->value <= point->high;
        cells[4] = held ? "within" : theirs->value < point->low ? "below" : "above";
        self->compared++;
        self->held += held;
    }
}

sheet findings_published(arena *memory, const subject *topic, const char **finding)
{
    static const char *const headings[] = {"metric", "where", "published", "ours",
                                           "against our interval"};
    const published_list *all = &topic->published;
    comparison work = {.made = sheet_create(memory, all->count * MAX_MATCHES, LENGTH(headings))};
    work.made.rows = 0;
    work.made.title = all->source;
    work.made.notes = names_union(
        memory,
        names_of(memory, "Our 95% interval is for the mean over trials; one run varies more."),
        topic->notes);
    for (size_t i = 0; i < LENGTH(headings); i++)
        work.made.columns[i] = (sheet_column){"", headings[i], i == 2 || i == 3, NULL};
    for (size_t i = 0; i < all->count; i++)
        compare(memory, topic, &all->values[i], &work);
    *finding =
        work.compared
            ? arena_printf(
                  memory,
                  "%s: our 95%% interval holds the published number in %zu of %zu comparisons.",
                  all->source, work.held, work.compared)
            : NULL;
    return work.made;
}
