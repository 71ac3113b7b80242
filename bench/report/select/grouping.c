#include "report/select/view.h"

#include <stdlib.h>
#include <string.h>

static int by_levels(const void *left, const void *right, void *keys)
{
    const uint32_t *a = tuples_at(keys, *(const size_t *)left);
    const uint32_t *b = tuples_at(keys, *(const size_t *)right);
    for (size_t i = 0; i < ((const tuple_set *)keys)->width; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static void order_groups(grouping *self, arena *memory)
{
    size_t *order = arena_new(memory, self->count + 1, sizeof *order);
    for (size_t i = 0; i < self->count; i++)
        order[i] = i;
    qsort_r(order, self->count, sizeof *order, by_levels, &self->keys);
    self->group_of_key = arena_new(memory, self->count + 1, sizeof(size_t));
    for (size_t i = 0; i < self->count; i++)
        self->group_of_key[order[i]] = i;
}

grouping view_group(const view *self, name_list names)
{
    arena *memory = self->memory;
    grouping groups = {.source = self,
                       .dimensions = arena_new(memory, names.count + 1, sizeof(size_t)),
                       .group_of_point = arena_new(memory, self->count + 1, sizeof(size_t))};
    size_t width = 0;
    for (size_t i = 0; i < names.count; i++)
        if ((groups.dimensions[width] = view_dimension(self, names.items[i])) != SIZE_MAX)
            width++;
    groups.keys = groups.patterns = tuples_make(memory, width);

    uint32_t *key = arena_new(memory, width + 1, sizeof *key);
    for (size_t i = 0; i < self->count; i++) {
        for (size_t k = 0; k < width; k++)
            key[k] = self->points[i].at[groups.dimensions[k]];
        groups.group_of_point[i] = tuples_add(&groups.keys, key);
        if (groups.keys.known.count == groups.count)
            continue;
        groups.count++;
        for (size_t k = 0; k < width; k++)
            key[k] = key[k] != 0;
        tuples_add(&groups.patterns, key);
    }
    order_groups(&groups, memory);
    groups.first = arena_new(memory, groups.count + 1, sizeof *groups.first);
    for (size_t i = self->count; i-- > 0;) {
        groups.group_of_point[i] = groups.group_of_key[groups.group_of_point[i]];
        groups.first[groups.group_of_point[i]] = &self->points[i];
    }
    return groups;
}

/* The group of `at` with only the dimensions of a pattern, or with all if that is NULL. */
static size_t find_within(const grouping *self, const uint32_t *at, const uint32_t *pattern)
{
    uint32_t key[self->keys.width + 1];
    memset(key, 0, sizeof key);
    for (size_t k = 0; k < self->keys.width; k++)
        if (!pattern || pattern[k])
            key[k] = at[self->dimensions[k]];
    size_t found = tuples_find(&self->keys, key);
    return found == SIZE_MAX ? found : self->group_of_key[found];
}

size_t grouping_find(const grouping *self, const uint32_t *at)
{
    size_t found = find_within(self, at, NULL);
    for (size_t p = 0; found == SIZE_MAX && p < self->patterns.known.count; p++)
        found = find_within(self, at, tuples_at(&self->patterns, p));
    return found;
}

bool *grouping_covered(const grouping *self)
{
    bool *covered = arena_new(self->source->memory, self->count + 1, sizeof *covered);
    for (size_t g = 0; g < self->count; g++)
        for (size_t p = 0; p < self->patterns.known.count; p++) {
            size_t wider = find_within(self, self->first[g]->at, tuples_at(&self->patterns, p));
            if (wider != SIZE_MAX && wider != g)
                covered[wider] = true;
        }
    return covered;
}

const view_point *grouping_partner(const grouping *all, const view_point *point, const char *metric)
{
    const view *source = all->source;
    uint32_t at[source->dimension_count];
    memcpy(at, point->at, sizeof at);
    for (at[0] = 1; at[0] < source->dimensions[0].level_count; at[0]++)
        if (string_equal(source->dimensions[0].levels[at[0]].word, metric)) {
            size_t found = grouping_find(all, at);
            return found == SIZE_MAX ? NULL : all->first[found];
        }
    return NULL;
}
