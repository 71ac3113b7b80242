#include "sources/files/tuples.h"

#include "internal/hash.h"
#include "sources/files/identity.h"
#include "sources/files/local_clock.h"
#include "sources/files/numbers.h"
#include "sources/spool/frame.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CATEGORIES = 1 << 16
};

/* September 2001. No stream has run so long, so greater numbers are Unix times. */
#define UNIX_TIMES_FROM (1000000000 * SECOND)

/* The label's use follows the features'. */
static size_t categorical_count(const role_uses *roles)
{
    return roles->features.count + roles->label.count;
}

void tuples_prepare(tuple_maker *self, const source_request *request, arena *memory)
{
    role_uses *roles = &self->roles;
    for (column_use *use = roles->uses; use < roles->uses + roles->use_count; use++) {
        use->cells = memory_new(BLOCK_ROWS, sizeof(uint64_t));
        if (use->type == AS_TIME || use->takes_dates)
            use->clock = arena_new(memory, 1, sizeof *use->clock);
    }
    self->rows = arena_new(memory, BLOCK_ROWS, sizeof *self->rows);
    self->passes = arena_new(memory, BLOCK_ROWS, 1);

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

/* A marker that is a number stands for that number, however a file stores or spells it. */
static void drop_marked(file_scan *scan, const column_use *use, const char *marker)
{
    decimal number;
    double value = NAN;
    uint64_t bits = cell_identity(span_of(marker));
    bool is_number = decimal_scan(span_of(marker), '.', &number);
    if (use->type == AS_NUMBER && is_number)
        value = decimal_to_real(&number, span_of(marker));
    if (use->type == AS_TIME &&
        !(is_number && decimal_to_time(&number, scan->options.time_unit, (int64_t *)&bits)))
        return;
    for (size_t row = 0; row < scan->rows; row++)
        if (scan->fates[row] == ROW_KEPT &&
            (use->type == AS_NUMBER ? use->numbers[row] == value : use->identities[row] == bits))
            scan->fates[row] = ROW_MISSING;
}

/* A spreadsheet's serial dates are what a clock on the wall showed. */
static void place_serial_dates(file_scan *scan, const column_use *use)
{
    for (size_t row = 0; row < scan->rows; row++) {
        if (scan->fates[row] != ROW_KEPT)
            continue;
        int64_t times[2];
        size_t count = zone_times_of(scan->zone, use->times[row], times);
        if (count)
            use->times[row] = local_clock_choose(use->clock, scan, row, times, count);
        else
            scan_reject(scan, row, "%s does not occur in %s, whose clocks jump over it",
                        date_spell(use->times[row], NULL).text, zone_name(scan->zone));
    }
}

static void convert(file_scan *scan, void *format_state, size_t first, size_t end)
{
    for (column_use *use = scan->uses + first; use < scan->uses + end && scan->rows; use++) {
        if (!use->found)
            continue;
        if (use->remainders)
            memset(use->remainders, 0, scan->rows * sizeof *use->remainders);
        scan->format->convert(format_state, scan, use);
        for (size_t i = 0; i < config_length(scan->options.missing); i++)
            drop_marked(scan, use, config_item(scan->options.missing, i)->text);
        if (scan->zone && use->type == AS_TIME && !use->has_dates &&
            scan->options.time_unit == TIME_UNIT_SPREADSHEET)
            place_serial_dates(scan, use);
    }
}

/* A row that `where` drops need not be readable in its other columns. */
static void convert_and_drop(const role_uses *roles, file_scan *scan, void *format_state)
{
    const row_test *where = &roles->where;
    convert(scan, format_state, 0, where->condition.count);
    for (size_t row = 0; where->condition.count && row < scan->rows; row++)
        if (scan->fates[row] == ROW_KEPT && !row_test_holds(where, roles->uses, row))
            scan->fates[row] = ROW_FILTERED;
    convert(scan, format_state, where->condition.count, roles->filter.first);
}

/* Sets `passes` by row. A missing cell fails the filter, but its tuple still arrives. */
static void run_filter(const tuple_maker *self, file_scan *scan, void *format_state)
{
    const role_uses *roles = &self->roles;
    uint8_t *fates_before = memcpy(self->passes, scan->fates, scan->rows);
    convert(scan, format_state, roles->filter.first, roles->use_count);
    for (size_t row = 0; row < scan->rows; row++) {
        bool is_whole = scan->fates[row] == ROW_KEPT;
        if (scan->fates[row] == ROW_MISSING)
            scan->fates[row] = fates_before[row];
        self->passes[row] = is_whole && row_test_holds(&roles->filter, roles->uses, row);
    }
}

bool tuples_check_value(const tuple_maker *self, double value, failure *why)
{
    return !self->has_range || !(value < self->min || value > self->max) ||
           fail(why, "the value %s is outside the range from %s to %s", spell_number(value).text,
                spell_number(self->min).text, spell_number(self->max).text);
}

static void check_range(const tuple_maker *self, file_scan *scan)
{
    failure why;
    for (size_t i = 0; self->has_range && i < self->roles.values.count; i++)
        for (size_t row = 0; row < scan->rows; row++)
            if (scan->fates[row] == ROW_KEPT &&
                !tuples_check_value(self, self->values[i][row], &why))
                scan_stop(scan, row, "%s", why.message);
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

static size_t list_kept(tuple_maker *self, const file_scan *scan)
{
    static const uint8_t all_kept[BLOCK_ROWS];
    size_t count = 0, rows = scan->rows;
    if (rows <= self->rows_in_place && memcmp(scan->fates, all_kept, rows) == 0)
        return rows;
    uint32_t *kept = self->rows;
    for (uint32_t row = 0; row < rows; row++) {
        kept[count] = row;
        count += scan->fates[row] == ROW_KEPT;
    }
    self->rows_in_place = count == rows ? count : 0;
    return count;
}

static void gather_cells(void *cells, const uint32_t *rows, size_t count)
{
    for (size_t i = 0; cells && i < count; i++)
        memmove((uint64_t *)cells + i, (uint64_t *)cells + rows[i], sizeof(uint64_t));
}

/* Moves the kept rows to the front, in the uses that a batch is made of. */
static void gather(const tuple_maker *self, size_t count)
{
    const role_uses *roles = &self->roles;
    for (size_t i = roles->time.first; i < roles->columns.first + roles->columns.count; i++) {
        gather_cells(roles->uses[i].cells, self->rows, count);
        gather_cells(roles->uses[i].remainders, self->rows, count);
    }
    for (size_t i = 0; roles->filter.condition.count && i < count; i++)
        self->passes[i] = self->passes[self->rows[i]];
}

/* Makes one identity of those in several columns. NULL if there are none. */
static const uint64_t *join(const role_uses *roles, use_run columns, size_t count)
{
    const column_use *parts = &roles->uses[columns.first];
    for (size_t i = 1; i < columns.count; i++)
        for (size_t row = 0; row < count; row++)
            parts[0].identities[row] =
                weir_seed_branch(parts[0].identities[row], parts[i].identities[row]);
    return columns.count ? parts[0].identities : NULL;
}

static void note_values(source_facts *facts, const double *values, size_t count)
{
    double min = facts->min, max = facts->max;
#pragma omp simd simdlen(8) reduction(min : min) reduction(max : max)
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
    convert_and_drop(roles, scan, format_state);
    if (roles->filter.condition.count)
        run_filter(self, scan, format_state);
    if (!roles->flow.count)
        check_range(self, scan);
    number_categories(self, scan);
    size_t count = list_kept(self, scan);
    if (count < scan->rows)
        gather(self, count);
    for (size_t i = 0; i < roles->condition_count; i++)
        for (size_t tuple = 0; tuple < count; tuple++)
            self->flags[i][tuple] =
                row_test_holds(&roles->conditions[i], roles->uses, self->rows[tuple]);

    self->flows = join(roles, roles->flow, count);
    *made = (batch){
        .count = count,
        .time = self->facts.has_time ? roles->uses[roles->time.first].times : NULL,
        .values = self->values[0] ? self->values : NULL,
        .key = join(roles, roles->key, count),
        .weight = roles->weight.count ? roles->uses[roles->weight.first].numbers : NULL,
        .features = roles->features.count ? (const uint32_t *const *)self->codes : NULL,
        .label = roles->label.count ? self->codes[roles->features.count] : NULL,
        .conditions = roles->condition_count ? (const uint8_t *const *)self->flags : NULL,
        .passes = roles->filter.condition.count ? self->passes : NULL,
        .group = join(roles, roles->group, count),
        .remainder = roles->values.count ? roles->uses[roles->values.first].remainders : NULL,
    };
    self->facts.has_dates |= made->time && (roles->uses[roles->time.first].has_dates ||
                                            scan->options.time_unit == TIME_UNIT_SPREADSHEET);
    self->facts.value_has_dates = made->remainder && roles->uses[roles->values.first].has_dates;
}

void tuples_count(tuple_maker *self, batch *given)
{
    source_facts *facts = &self->facts;
    given->first = facts->tuples;
    if (given->count && given->time) {
        if (!facts->tuples)
            facts->first_time = facts->last_time = given->time[0];
        widen_to_times(&facts->first_time, &facts->last_time, given->time, given->count);
        facts->has_dates |= facts->last_time >= UNIX_TIMES_FROM;
    }
    if (given->values && self->roles.values.count)
        note_values(facts, given->values[0], given->count);
    facts->tuples += given->count;
}
