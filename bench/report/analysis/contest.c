#include "report/analysis/contest.h"

#include "report/analysis/contrast.h"
#include "report/analysis/trust.h"
#include "report/tables/digits.h"

#include <math.h>

/* The metrics that rank are shares, bytes or nanoseconds, so errors this small are rounding. */
#define ROUNDING 1e-12

typedef struct {
    const view_point *best, *second;
} podium;

static int direction_at(const view *points, const view_point *point)
{
    return schema_direction(&points->topic->meaning, points->wanted->from,
                            view_level_text(points, 0, point->at[0]));
}

static bool is_better(const view_point *a, const view_point *b, int direction)
{
    return !b || direction * a->value > direction * b->value;
}

/* Whether a bound is guaranteed follows from its rival, so it parts no cells. */
static grouping group_cells(const view *points, name_list rivals)
{
    name_list others = {0};
    for (size_t d = 0; d < points->dimension_count; d++) {
        const char *name = points->dimensions[d].name;
        if (!names_have(rivals, name) && !string_equal(name, GUARANTEE))
            names_add(points->memory, &others, name);
    }
    return view_group(points, others);
}

static podium *rank_cells(const view *points, const grouping *cells)
{
    podium *places = arena_new(points->memory, cells->count + 1, sizeof *places);
    for (size_t i = 0; i < points->count; i++) {
        const view_point *point = &points->points[i];
        podium *cell = &places[cells->group_of_point[i]];
        int direction = direction_at(points, point);
        if (isnan(point->value) || !direction)
            continue;
        if (is_better(point, cell->best, direction))
            *cell = (podium){point, cell->best};
        else if (is_better(point, cell->second, direction))
            cell->second = point;
    }
    return places;
}

static bool is_decided(const podium *cell)
{
    return cell->second && cell->best->value != cell->second->value &&
           fmax(fabs(cell->best->value), fabs(cell->second->value)) > ROUNDING;
}

/* Exact storage would win any contest of error. */
static void drop_exact(view *points, size_t rival)
{
    size_t kept = 0;
    const dimension *teams = &points->dimensions[rival];
    bool *is_exact = arena_new(points->memory, teams->level_count, sizeof *is_exact);
    for (size_t i = 1; !teams->numeric && i < teams->level_count; i++)
        is_exact[i] = string_equal(subject_type_of(points->topic, teams->levels[i].word), "exact");
    for (size_t i = 0; i < points->count; i++)
        if (!is_exact[points->points[i].at[rival]])
            points->points[kept++] = points->points[i];
    points->count = kept;
}

static void gather_ratios(arena *memory, contest *self, const view *points, size_t rival,
                          const grouping *cells)
{
    double *baselines = arena_new(points->memory, cells->count, sizeof *baselines);
    for (size_t i = 0; i < points->count; i++)
        if (points->points[i].at[rival] == 1)
            baselines[cells->group_of_point[i]] = points->points[i].value;
    for (size_t i = 0; i < points->count; i++) {
        const view_point *point = &points->points[i];
        double baseline = baselines[cells->group_of_point[i]];
        if (!point->at[rival] || !isfinite(point->value) || !(baseline > ROUNDING))
            continue;
        standing *team = &self->teams[point->at[rival] - 1];
        if (!team->ratios)
            team->ratios = arena_new(memory, cells->count, sizeof *team->ratios);
        if (team->ratio_count < cells->count)
            team->ratios[team->ratio_count++] = point->value / baseline;
    }
}

static contest hold(arena *memory, view points, const char *rival_name)
{
    const schema *meaning = &points.topic->meaning;
    const char *metric = points.wanted->values.items[0];
    size_t rival = view_dimension(&points, rival_name);
    contest made = {arena_printf(memory, "%s", metric),
                    arena_printf(memory, "%s", view_label(&points, metric)),
                    arena_printf(memory, "%s", rival_name),
                    schema_direction(meaning, SUMMARY, metric) > 0,
                    schema_is_measured(meaning, metric),
                    .count = points.dimensions[rival].level_count - 1};
    made.teams = arena_new(memory, made.count, sizeof *made.teams);
    for (uint32_t t = 0; t < made.count; t++)
        made.teams[t].name = arena_printf(memory, "%s", view_level_text(&points, rival, t + 1));
    if (!made.measured)
        drop_exact(&points, rival);

    grouping cells = group_cells(&points, names_of(points.memory, rival_name));
    podium *places = rank_cells(&points, &cells);
    double *p = arena_new(points.memory, cells.count + 1, sizeof *p);
    for (size_t c = 0; c < cells.count; c++) {
        if (is_decided(&places[c]) && !places[c].best->at[rival])
            places[c].second = NULL;
        p[c] = is_decided(&places[c]) ? contrast_of(places[c].best, places[c].second).p : NAN;
    }
    holm_adjust(p, cells.count);
    for (size_t c = 0; c < cells.count; c++)
        if (is_decided(&places[c])) {
            standing *winner = &made.teams[places[c].best->at[rival] - 1];
            made.decided++;
            made.tested |= !isnan(p[c]);
            winner->wins++;
            winner->clear += p[c] < SIGNIFICANCE;
        }
    gather_ratios(memory, &made, &points, rival, &cells);
    return made;
}

/* Adds one for each of `rivals` that has several values. */
static void hold_on(arena *memory, const subject *topic, const char *metric, name_list rivals,
                    contest_list *found)
{
    arena scratch = {0};
    view points;
    failure no_rows;
    name_list competing = {0};
    if (view_select_metrics(&scratch, topic, names_of(&scratch, metric), NULL, &points, &no_rows) &&
        view_read_trials(&points, &no_rows))
        competing = view_having(&points, rivals, 2);
    for (size_t r = 0; r < competing.count; r++) {
        found->items[found->count] = hold(memory, view_copy(&points), competing.items[r]);
        found->count += found->items[found->count].decided > 0;
    }
    arena_free(&scratch);
}

contest_list contests_hold(arena *memory, const subject *topic)
{
    const config_node *ranked_by = topic->meaning.ranked_by;
    name_list rivals = schema_rivals(&topic->meaning, memory);
    contest_list found = {
        arena_new(memory, config_length(ranked_by) * rivals.count + 1, sizeof(contest)), 0};
    for (size_t m = 0; m < config_length(ranked_by); m++)
        hold_on(memory, topic, config_item(ranked_by, m)->text, rivals, &found);
    return found;
}

const contest *contest_of_figure(arena *memory, const subject *topic, const spec *figure)
{
    name_list known =
        names_union(memory, schema_rivals(&topic->meaning, memory), names_of(memory, "bound"));
    name_list drawn = names_union(memory, figure->series, names_of(memory, figure->x));
    name_list rivals = names_without(memory, drawn, names_without(memory, drawn, known));
    contest_list found = {arena_new(memory, rivals.count + 1, sizeof(contest)), 0};
    if (string_equal(figure->from, SUMMARY))
        hold_on(memory, topic, figure->values.items[0], rivals, &found);
    return found.count ? found.items : NULL;
}

const char *contest_sentence(arena *memory, const contest *self)
{
    enum {
        MAX_NAMED = 3
    };
    name_list parts = {0};
    bool *named = arena_new(memory, self->count, sizeof *named);
    while (parts.count < MAX_NAMED) {
        const standing *top = NULL;
        for (size_t t = 0; t < self->count; t++)
            if (!named[t] && self->teams[t].wins > (top ? top->wins : 0))
                top = &self->teams[t];
        if (!top)
            break;
        named[top - self->teams] = true;
        const char *clear =
            self->tested ? arena_printf(memory, " (clear of the runner-up in %zu)", top->clear)
                         : "";
        names_add(memory, &parts,
                  arena_printf(memory, "%s in %zu of %zu %s%s", top->name, top->wins, self->decided,
                               self->decided > 1 ? "cells" : "cell", clear));
    }
    return arena_printf(memory, "%s %s: %s.", self->highest ? "Highest" : "Lowest", self->label,
                        names_join(memory, parts, "; "));
}

static const char *explain_disagreement(arena *memory, const view *points, name_list rivals)
{
    size_t rival = view_dimension(points, rivals.items[0]), compared = 0, differing = 0;
    grouping cells = group_cells(points, rivals);
    const podium *places = rank_cells(points, &cells), *by_relative = NULL, *by_absolute = NULL;
    name_list metrics = points->wanted->values;
    for (const podium *own = places; own < places + cells.count; own++) {
        if (!is_decided(own) ||
            !string_equal(view_level_text(points, 0, own->best->at[0]), metrics.items[0]))
            continue;
        const view_point *partner = grouping_partner(&cells, own->best, metrics.items[1]);
        const podium *other =
            partner ? &places[cells.group_of_point[partner - points->points]] : own;
        compared += partner && is_decided(other);
        if (is_decided(other) && own->best->at[rival] != other->best->at[rival] && !differing++) {
            by_relative = own;
            by_absolute = other;
        }
    }
    if (!by_relative)
        return NULL;
    name_list varying =
        names_without(points->memory, view_having(points, view_unplaced(points), 2),
                      names_union(points->memory, rivals, names_of(points->memory, METRIC)));
    const char *place = view_name_point(points, by_relative->best, varying);
    return arena_printf(
        memory,
        "%s and %s disagree about the winner in %zu of %zu cells (%s%s%s%s by the first, %s by the "
        "second). %s divides each error by its exact answer, so windows with small answers weigh "
        "most; %s adds the errors as they are, so windows with large answers do",
        metrics.items[0], metrics.items[1], differing, compared, *place ? "at " : "", place,
        *place ? ": " : "", view_name_point(points, by_relative->best, rivals),
        view_name_point(points, by_absolute->best, rivals), metrics.items[0], metrics.items[1]);
}

const char *contests_disagreement(arena *memory, const subject *topic)
{
    const schema *meaning = &topic->meaning;
    const char *losses[] = {schema_first_with_use(meaning, NULL, USE_RELATIVE_LOSS),
                            schema_first_with_use(meaning, NULL, USE_ABSOLUTE_LOSS)};
    arena scratch = {0};
    view points;
    failure no_rows;
    name_list rivals = {0};
    if (losses[0] && losses[1] &&
        view_select_metrics(&scratch, topic, (name_list){losses, 2}, NULL, &points, &no_rows))
        rivals = view_having(&points, schema_with_use(meaning, &scratch, NULL, USE_RIVAL), 2);
    const char *sentence =
        rivals.count ? explain_disagreement(memory, &points, (name_list){rivals.items, 1}) : NULL;
    arena_free(&scratch);
    return sentence;
}

bool *contest_find_best(const view *points, name_list rivals)
{
    arena *memory = points->memory;
    grouping cells = group_cells(points, rivals);
    const podium *places = rank_cells(points, &cells);
    /* The p-values of one cell lie together, for Holm's correction. */
    size_t *ends = arena_new(memory, cells.count + 1, sizeof *ends);
    size_t *slots = arena_new(memory, points->count + 1, sizeof *slots);
    double *p = arena_new(memory, points->count + 1, sizeof *p);
    for (size_t i = 0; i < points->count; i++)
        ends[cells.group_of_point[i] + 1]++;
    for (size_t c = 0; c < cells.count; c++)
        ends[c + 1] += ends[c];
    for (size_t i = 0; i < points->count; i++) {
        const view_point *point = &points->points[i], *best = places[cells.group_of_point[i]].best;
        slots[i] = ends[cells.group_of_point[i]]++;
        p[slots[i]] = best && best != point ? contrast_of(point, best).p : NAN;
    }
    for (size_t c = 0, first = 0; c < cells.count; first = ends[c++])
        holm_adjust(p + first, ends[c] - first);

    bool *found = arena_new(memory, points->count + 1, sizeof *found);
    for (size_t i = 0; i < points->count; i++) {
        const view_point *point = &points->points[i];
        const podium *cell = &places[cells.group_of_point[i]];
        if (!cell->best || !cell->second)
            continue;
        found[i] = point->value == cell->best->value || p[slots[i]] >= SIGNIFICANCE;
    }
    return found;
}
