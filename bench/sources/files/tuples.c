#include "sources/files/tuples.h"

#include "internal/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CATEGORIES = 1 << 16
};

/* The label's use follows the features'. */
static size_t categorical_count(const role_uses *roles)
{
    return roles->features.count + roles->label.count;
}

void tuples_prepare(tuple_maker *self, const source_request *request, arena *memory)
{
    role_uses *roles = &self->roles;
    for (size_t i = 0; i < roles->use_count; i++)
        roles->uses[i].cells = memory_new(BLOCK_ROWS, sizeof(uint64_t));

    size_t numeric = roles->values.count + roles->columns.count;
    self->values = arena_new(memory, numeric + 1, sizeof *self->values);
    for (size_t i = 0; i < numeric; i++)
        self->values[i] = roles->uses[roles->values.first + i].numbers;
    self->flags = arena_new(memory, roles->condition_count + 1, sizeof *self->flags);
    for (size_t i = 0; i < roles->condition_count; i++)
        self->flags[i] = arena_new(memory, BLOCK_ROWS, 1);

    size_t categorical = categorical_count(roles);
    self->categories = arena_new(memory, categorical + 1, sizeof *self->categories);
    self->category_counts = arena_new(memory, categorical + 1, sizeof *self->category_counts);
    self->codes = arena_new(memory, categorical + 1, sizeof *self->codes);
    for (size_t i = 0; i < categorical; i++) {
        self->categories[i].key_size = sizeof(uint64_t);
        self->codes[i] = arena_new(memory, BLOCK_ROWS, sizeof **self->codes);
    }

    self->has_range = request->has_range;
    self->min = request->min;
    self->max = request->max;
    self->facts = (source_facts){
        .has_weight = roles->weight.count,
        .value_count = roles->values.count,
        .min = roles->values.count ? INFINITY : 0,
        .max = roles->values.count ? -INFINITY : 0,
        .integer = true,
        .feature_count = roles->features.count,
        .categories = self->category_counts,
    };
}

void tuples_free(tuple_maker *self)
{
    for (size_t i = 0; i < self->roles.use_count; i++)
        free(self->roles.uses[i].cells);
    for (size_t i = 0; self->categories && i < categorical_count(&self->roles); i++)
        numbering_free(&self->categories[i]);
}

/* A row that `where` drops need not be readable in its other columns. */
static void convert_and_filter(const role_uses *roles, file_scan *scan, void *format_state)
{
    const row_test *where = &roles->where;
    for (size_t i = 0; i < roles->use_count && scan->rows; i++) {
        if (roles->uses[i].found)
            scan->format->convert(format_state, scan, &roles->uses[i]);
        for (size_t row = 0; i + 1 == where->condition.count && row < scan->rows; row++)
            if (scan->fates[row] == ROW_KEPT && !row_test_holds(where, roles->uses, row))
                scan->fates[row] = ROW_FILTERED;
    }
}

static void check_range(const tuple_maker *self, file_scan *scan)
{
    for (size_t i = 0; self->has_range && i < self->roles.values.count; i++)
        for (size_t row = 0; row < scan->rows; row++) {
            double value = self->values[i][row];
            if (scan->fates[row] == ROW_KEPT && (value < self->min || value > self->max))
                scan_stop(scan, row, "the value %s is outside the range from %s to %s",
                          spell_number(value).text, spell_number(self->min).text,
                          spell_number(self->max).text);
        }
}

static void number_categories(tuple_maker *self, file_scan *scan)
{
    for (size_t i = 0; i < categorical_count(&self->roles); i++) {
        const column_use *column = &self->roles.uses[self->roles.features.first + i];
        for (size_t row = 0, kept = 0; row < scan->rows; row++) {
            if (scan->fates[row] != ROW_KEPT)
                continue;
            size_t code = numbering_add(&self->categories[i], &column->identities[row]);
            self->codes[i][kept++] = (uint32_t)code;
            if (code >= MAX_CATEGORIES)
                scan_stop(scan, row, "column %.60s has more than the limit of %d categories",
                          column->name, MAX_CATEGORIES);
        }
        self->category_counts[i] = (uint32_t)self->categories[i].count;
    }
    self->facts.labels = self->category_counts[self->roles.features.count];
}

/* Moves the kept rows to the front, and returns how many they are. */
static size_t gather(const role_uses *roles, const file_scan *scan)
{
    static const uint8_t all_kept[BLOCK_ROWS];
    if (memcmp(scan->fates, all_kept, scan->rows) == 0)
        return scan->rows;
    for (size_t i = roles->where.condition.count; i < roles->use_count; i++) {
        char *cells = roles->uses[i].cells;
        for (size_t row = 0, kept = 0; row < scan->rows; row++) {
            memmove(cells + kept * sizeof(uint64_t), cells + row * sizeof(uint64_t),
                    sizeof(uint64_t));
            kept += scan->fates[row] == ROW_KEPT;
        }
    }
    size_t kept = 0;
    for (size_t row = 0; row < scan->rows; row++)
        kept += scan->fates[row] == ROW_KEPT;
    return kept;
}

static const uint64_t *join_keys(const role_uses *roles, size_t count)
{
    const column_use *parts = &roles->uses[roles->key.first];
    for (size_t i = 1; i < roles->key.count; i++)
        for (size_t row = 0; row < count; row++)
            parts[0].identities[row] =
                weir_seed_branch(parts[0].identities[row], parts[i].identities[row]);
    return parts[0].identities;
}

static void note_times(source_facts *facts, const int64_t *times, size_t count)
{
    int64_t first = facts->tuples ? facts->first_time : times[0];
    int64_t last = facts->tuples ? facts->last_time : times[0];
    for (size_t i = 0; i < count; i++) {
        first = times[i] < first ? times[i] : first;
        last = times[i] > last ? times[i] : last;
    }
    facts->first_time = first;
    facts->last_time = last;
}

static void note_values(source_facts *facts, const double *values, size_t count)
{
    double min = facts->min, max = facts->max;
    for (size_t i = 0; i < count; i++) {
        min = values[i] < min ? values[i] : min;
        max = values[i] > max ? values[i] : max;
    }
    facts->min = min;
    facts->max = max;
    for (size_t i = 0; facts->integer && i < count; i++)
        facts->integer = fabs(values[i]) >= 0x1p53 || values[i] == (double)(int64_t)values[i];
}

void tuples_make(tuple_maker *self, file_scan *scan, void *format_state, batch *made)
{
    const role_uses *roles = &self->roles;
    convert_and_filter(roles, scan, format_state);
    check_range(self, scan);
    number_categories(self, scan);
    size_t count = gather(roles, scan);
    for (size_t i = 0; i < roles->condition_count; i++)
        for (size_t row = 0; row < count; row++)
            self->flags[i][row] = row_test_holds(&roles->conditions[i], roles->uses, row);

    *made = (batch){
        .first = self->facts.tuples,
        .count = count,
        .time = self->facts.has_time ? roles->uses[roles->time.first].times : NULL,
        .values = self->values[0] ? self->values : NULL,
        .key = roles->key.count ? join_keys(roles, count) : NULL,
        .weight = roles->weight.count ? roles->uses[roles->weight.first].numbers : NULL,
        .features = roles->features.count ? (const uint32_t *const *)self->codes : NULL,
        .label = roles->label.count ? self->codes[roles->features.count] : NULL,
        .conditions = roles->condition_count ? (const uint8_t *const *)self->flags : NULL,
    };
    if (count && made->time)
        note_times(&self->facts, made->time, count);
    if (made->values && roles->values.count)
        note_values(&self->facts, made->values[0], count);
    self->facts.tuples += count;
}
