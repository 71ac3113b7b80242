#include "report/select/view.h"

#include "report/tables/digits.h"

#include <stdlib.h>
#include <string.h>

size_t view_dimension(const view *self, const char *name)
{
    for (size_t d = 0; name && d < self->dimension_count; d++)
        if (string_equal(self->dimensions[d].name, name))
            return d;
    return SIZE_MAX;
}

view view_copy(const view *self)
{
    view copy = *self;
    copy.points = memcpy(arena_new(self->memory, self->count + 1, sizeof *self->points),
                         self->points, self->count * sizeof *self->points);
    return copy;
}

name_list view_unplaced(const view *self)
{
    name_list names = {0};
    for (size_t d = 0; d < self->dimension_count; d++)
        if (!names_have(self->wanted->placed, self->dimensions[d].name))
            names_add(self->memory, &names, self->dimensions[d].name);
    return names;
}

const char *view_level_text(const view *self, size_t index, uint32_t number)
{
    const level *found = &self->dimensions[index].levels[number];
    return found->word ? found->word
                       : arena_printf(self->memory, "%s", digits_of_setting(found->number).text);
}

const config_node *view_level_node(const view *self, size_t index, uint32_t number)
{
    const level *found = &self->dimensions[index].levels[number];
    return config_scalar(self->memory, "",
                         found->word
                             ? found->word
                             : arena_printf(self->memory, "%s", spell_number(found->number).text));
}

static const char *own_name(const view *self, size_t index, uint32_t number)
{
    const house_style *style = &self->wanted->style;
    return style->names && number ? style_name(style, self->dimensions[index].name,
                                               view_level_node(self, index, number)->text)
                                  : NULL;
}

const char *view_level_name(const view *self, size_t index, uint32_t number)
{
    const char *own = own_name(self, index, number);
    return own ? own : view_level_text(self, index, number);
}

const char *view_label(const view *self, const char *name)
{
    const spec *wanted = self->wanted;
    const char *own = style_name(&wanted->style, METRIC, name);
    if (own)
        return own;
    const char *label = schema_label(&self->topic->meaning, wanted->from, name);
    if (!wanted->relative_to || !names_have(wanted->values, name))
        return label;
    name_list baseline = {0};
    for (size_t i = 0; i < wanted->relative_to->count; i++) {
        const config_node *given = wanted->relative_to->items[i];
        const char *renamed = style_name(&wanted->style, given->key, given->text);
        double number;
        names_add(self->memory, &baseline,
                  renamed ? renamed
                  : parse_real(given->text, &number)
                      ? arena_printf(self->memory, "%s = %s", given->key, given->text)
                      : given->text);
    }
    return arena_printf(self->memory, "%s, relative to %s", label,
                        names_join(self->memory, baseline, " with "));
}

bool view_point_has(const view *self, const view_point *point, const config_node *where)
{
    for (size_t i = 0; where && i < where->count; i++) {
        size_t d = view_dimension(self, where->items[i]->key);
        if (d == SIZE_MAX || !point->at[d])
            continue;
        const level *own = &self->dimensions[d].levels[point->at[d]];
        number_text number = own->word ? (number_text){""} : spell_number(own->number);
        if (!filter_allows(where->items[i], own->word ? own->word : number.text))
            return false;
    }
    return true;
}

const published_value *view_published(const view *self, const view_point *point)
{
    const published_list *all = &self->topic->published;
    if (self->wanted->relative_to || !string_equal(self->wanted->from, SUMMARY))
        return NULL;
    for (size_t i = 0; i < all->count; i++)
        if (string_equal(all->values[i].metric, view_level_text(self, 0, point->at[0])) &&
            view_point_has(self, point, all->values[i].where))
            return &all->values[i];
    return NULL;
}

const char *describe_where(arena *memory, const config_node *where)
{
    name_list parts = {0};
    for (size_t i = 0; where && i < where->count; i++)
        names_add(memory, &parts,
                  arena_printf(memory, "%s = %s", where->items[i]->key, where->items[i]->text));
    return names_join(memory, parts, ", ");
}

/* By the style's rank, and then by `tie`. */
typedef struct {
    size_t rank;
    double tie;
    uint32_t number;
} level_place;

static int by_rank(const void *left, const void *right)
{
    const level_place *a = left, *b = right;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : compare_numbers(&a->tie, &b->tie);
}

static void order_dimension(view *self, size_t index)
{
    dimension *old = &self->dimensions[index];
    /* Helpers stay behind the values. */
    size_t count = index ? old->level_count - 1 : self->wanted->values.count;
    level_place *order = arena_new(self->memory, old->level_count, sizeof *order);
    uint32_t *moved = arena_new(self->memory, old->level_count, sizeof *moved);
    /* The numbers of several results come in no order of their own. */
    bool rising = old->numeric && self->topic->run_count > 1;
    for (uint32_t number = 1; number < old->level_count; number++)
        order[number] = (level_place){
            style_rank(&self->wanted->style, old->name, view_level_node(self, index, number)->text),
            rising ? old->levels[number].number : number, number};
    qsort(order + 1, count, sizeof *order, by_rank);
    dimension sorted = dimension_create(self->memory, old->name, old->numeric);
    for (size_t i = 1; i < old->level_count; i++)
        moved[order[i].number] = dimension_add(&sorted, old->levels[order[i].number]);
    old->levels = sorted.levels;
    old->capacity = sorted.capacity;
    old->known = sorted.known;
    for (size_t i = 0; i < self->count; i++)
        self->points[i].at[index] = moved[self->points[i].at[index]];
}

void view_put_in_order(view *self)
{
    for (size_t d = 0; d < self->dimension_count; d++)
        if (self->wanted->style.order ||
            (self->topic->run_count > 1 && self->dimensions[d].is_axis))
            order_dimension(self, d);
}

static const char *name_level(const view *self, size_t index, uint32_t number)
{
    const char *name = self->dimensions[index].name;
    const char *own = style_name(&self->wanted->style, METRIC, name);
    return arena_printf(self->memory, "%s = %s",
                        own ? own : schema_short_name(&self->topic->meaning, name),
                        view_level_name(self, index, number));
}

/* Whether a value needs the name of its dimension to be understood. */
static bool needs_name(const view *self, const dimension *own)
{
    return own->numeric ||
           (own->is_axis && !string_equal(own->name, "case") &&
            !names_have(schema_rivals(&self->topic->meaning, self->memory), own->name));
}

const char *view_name_point(const view *self, const view_point *point, name_list dimensions)
{
    name_list parts = {0};
    for (size_t i = 0; i < dimensions.count; i++) {
        size_t d = view_dimension(self, dimensions.items[i]);
        if (d == SIZE_MAX || !point->at[d])
            continue;
        const char *part = view_level_text(self, d, point->at[d]);
        if (own_name(self, d, point->at[d]))
            part = own_name(self, d, point->at[d]);
        else if (d == 0)
            part = view_label(self, part);
        else if (needs_name(self, &self->dimensions[d]))
            part = name_level(self, d, point->at[d]);
        else if (string_equal(dimensions.items[i], "moments"))
            part = arena_printf(self->memory, "%s moments", part);
        names_add(self->memory, &parts, part);
    }
    return names_join(self->memory, parts, ", ");
}

level_list view_levels(const view *self, size_t index)
{
    size_t level_count = self->dimensions[index].level_count;
    level_list found = {arena_new(self->memory, level_count, sizeof(uint32_t)), 0};
    for (size_t i = 0; i < self->count; i++)
        found.items[self->points[i].at[index]] = 1;
    for (uint32_t number = 1; number < level_count; number++)
        if (found.items[number])
            found.items[found.count++] = number;
    return found;
}

name_list view_having(const view *self, name_list names, size_t levels)
{
    name_list found = {0};
    for (size_t i = 0; i < names.count; i++) {
        size_t d = view_dimension(self, names.items[i]);
        if (d != SIZE_MAX && view_levels(self, d).count >= levels)
            names_add(self->memory, &found, names.items[i]);
    }
    return found;
}

void view_narrow(view *self, size_t index, size_t count)
{
    const dimension *narrowed = &self->dimensions[index];
    level_list present = view_levels(self, index);
    if (!present.count)
        return;
    count = count < present.count ? count : present.count;
    bool *kept = arena_new(self->memory, narrowed->level_count, sizeof *kept);
    config_node *values = arena_new(self->memory, 1, sizeof *values);
    *values = (config_node){.shape = CONFIG_LIST, .key = "", .text = "", .origin = ""};
    values->items = arena_new(self->memory, count, sizeof *values->items);
    for (size_t i = 0; i < count; i++) {
        uint32_t number = present.items[spread_index(i, count, present.count)];

        kept[number] = true;
        values->items[values->count++] = view_level_node(self, index, number);
    }
    if (narrowed->is_stored)
        self->where = config_with(self->memory, self->where, narrowed->name, values);

    size_t left = 0;
    for (size_t i = 0; i < self->count; i++)
        if (!self->points[i].at[index] || kept[self->points[i].at[index]])
            self->points[left++] = self->points[i];
    self->count = left;
}

/* The first to give way: axes before keys, and those that the spec did not ask for before those
 * that it did, down to three values each before any goes down to one. */
static size_t choose_to_thin(const view *self, name_list names, size_t *levels)
{
    size_t chosen = SIZE_MAX, best = 0;
    for (size_t i = 0; i < names.count; i++) {
        size_t d = view_dimension(self, names.items[i]);
        size_t count = d && d != SIZE_MAX ? view_levels(self, d).count : 0;
        if (count < 2)
            continue;
        bool asked = names_have(self->wanted->placed, names.items[i]);
        size_t rank = count > 8 ? 4 : !self->dimensions[d].is_axis ? !asked : count > 3 ? 3 : 2;
        size_t score = ((2 * rank + !asked) << 32) + count;
        if (score > best) {
            best = score;
            chosen = d;
            *levels = count;
        }
    }
    return chosen;
}

static size_t count_combinations(const view *self, name_list names)
{
    grouping groups = view_group(self, names);
    const bool *covered = grouping_covered(&groups);
    size_t count = 0;
    for (size_t g = 0; g < groups.count; g++)
        count += covered[g] ? 0 : 1;
    return count;
}

void view_thin(view *self, name_list names, size_t limit)
{
    if (self->count <= limit)
        return;
    const view whole = *self;
    size_t *kept = arena_new(self->memory, self->dimension_count, sizeof *kept);
    view_point *points = arena_new(self->memory, whole.count, sizeof *points);
    for (size_t count; (count = count_combinations(self, names)) > limit;) {
        size_t levels = 0, index = choose_to_thin(self, names, &levels);
        if (index == SIZE_MAX)
            return;
        size_t fitting = levels * limit / count, least = levels > 3 ? 3 : levels - 1;
        kept[index] = fitting > least ? fitting : least;
        names_add_once(self->memory, &self->thinned, self->dimensions[index].name);
        /* From the whole each time, so that what is kept stays evenly spread. */
        self->points = memcpy(points, whole.points, whole.count * sizeof *points);
        self->count = whole.count;
        for (size_t d = 1; d < self->dimension_count; d++)
            if (kept[d])
                view_narrow(self, d, kept[d]);
    }
}

void view_spread(view *self, size_t index)
{
    level_list present = view_levels(self, index);
    size_t blanks = 0, count = 0, width = self->dimension_count;
    for (size_t i = 0; i < self->count; i++)
        blanks += !self->points[i].at[index];
    if (!blanks || !present.count)
        return;
    view_point *points =
        arena_new(self->memory, self->count + blanks * (present.count - 1), sizeof *points);
    for (size_t i = 0; i < self->count; i++) {
        if (self->points[i].at[index]) {
            points[count++] = self->points[i];
            continue;
        }
        for (size_t j = 0; j < present.count; j++, count++) {
            points[count] = self->points[i];
            points[count].at = arena_new(self->memory, width, sizeof(uint32_t));
            memcpy(points[count].at, self->points[i].at, width * sizeof(uint32_t));
            points[count].at[index] = present.items[j];
        }
    }
    self->points = points;
    self->count = count;
}

static bool same_value(const view_point *a, const view_point *b)
{
    return a->value == b->value || (a->value != a->value && b->value != b->value);
}

/* Of the dimensions that apply to both and differ, the first; 0 if there is none. */
static size_t first_difference(const view *self, const view_point *a, const view_point *b)
{
    for (size_t d = 1; d < self->dimension_count; d++)
        if (a->at[d] && b->at[d] && a->at[d] != b->at[d])
            return d;
    return 0;
}

bool view_separate(view *self, name_list names, failure *why)
{
    for (;;) {
        grouping groups = view_group(self, names);
        size_t i = 0;
        while (i < self->count &&
               same_value(&self->points[i], groups.first[groups.group_of_point[i]]))
            i++;
        if (i == self->count) {
            view_point *points = arena_new(self->memory, groups.count, sizeof *points);
            for (size_t g = 0; g < groups.count; g++)
                points[g] = *groups.first[g];
            self->points = points;
            self->count = groups.count;
            return true;
        }
        const view_point *first = groups.first[groups.group_of_point[i]];
        size_t index = first_difference(self, first, &self->points[i]);
        if (!index)
            return spec_fail(why, self->wanted,
                             "several rows of %s fall on one point; place or narrow the column "
                             "that tells them apart",
                             self->wanted->from);
        if (!self->wanted->lenient)
            return spec_fail_free(self->wanted, self->dimensions[index].name,
                                  view_level_text(self, index, first->at[index]), why);
        view_narrow(self, index, 1);
    }
}

const char *view_conditions(const view *self, name_list shown)
{
    name_list parts = {0};
    for (size_t d = 1; d < self->dimension_count; d++) {
        const char *name = self->dimensions[d].name;
        level_list present = view_levels(self, d);
        bool thinned = names_have(self->thinned, name);
        const config_node *axis = config_find(self->topic->meaning.axes, name);
        if (thinned && present.count > 1)
            names_add(self->memory, &parts,
                      arena_printf(self->memory, "%zu of %zu values of %s", present.count,
                                   axis ? config_length(axis) : self->dimensions[d].level_count - 1,
                                   schema_short_name(&self->topic->meaning, name)));
        else if (present.count == 1 && (thinned || !names_have(shown, name)))
            names_add(self->memory, &parts,
                      arena_printf(self->memory, "%s%s", name_level(self, d, present.items[0]),
                                   thinned ? " only" : ""));
    }
    return names_join(self->memory, parts, ", ");
}
