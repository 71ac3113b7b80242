/* The attribute is lines of numbers, and of texts that follow their lengths:
 *
 *   CHECKSUM                                    of the config, and of all that follows
 *   microseconds N
 *   rows N...                                   for each table of the kind
 *   labels STRANDS COUNT {KEY COLUMN TEXT}...   for the setups that follow
 *   setup CELL KEY ANSWERS                      for the holdings that follow
 *   held FIRST_POINT POINTS FIRST_TRIAL TRIALS STRANDS */
#include "run/ledger.h"

#include "internal/hash.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

ledger ledger_start(const grid *cells)
{
    return (ledger){.grid = cells, .cells = {.key_size = sizeof(int64_t)}};
}

void ledger_free(ledger *self)
{
    numbering_free(&self->cells);
    arena_free(&self->memory);
    free(self->setups);
    free(self->holdings);
    *self = ledger_start(self->grid);
}

static bool rosters_equal(const roster *a, const roster *b)
{
    bool equal = a->strand_count == b->strand_count && a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = a->items[i].key == b->items[i].key &&
                string_equal(a->items[i].column, b->items[i].column) &&
                string_equal(a->items[i].text, b->items[i].text);
    return equal;
}

static const roster *copy_roster(arena *memory, const roster *labels)
{
    roster *copy = arena_new(memory, 1, sizeof *copy);
    *copy = *labels;
    copy->items = arena_new(memory, labels->count, sizeof *copy->items);
    for (size_t i = 0; i < labels->count; i++)
        copy->items[i] =
            (row_label){arena_printf(memory, "%s", labels->items[i].column),
                        arena_printf(memory, "%s", labels->items[i].text), labels->items[i].key};
    return copy;
}

size_t ledger_add_setup(ledger *self, ledger_setup added)
{
    size_t known = self->cells.count, index = numbering_add(&self->cells, &added.cell);
    if (index < known)
        return index;
    const roster *latest = index ? self->setups[index - 1].labels : NULL;
    added.labels = latest && rosters_equal(latest, added.labels)
                       ? latest
                       : copy_roster(&self->memory, added.labels);
    self->setups = memory_reserve(self->setups, &self->setup_capacity, index + 1, sizeof added);
    self->setups[index] = added;
    return index;
}

void ledger_add_holding(ledger *self, holding added)
{
    holding *last = self->holding_count ? &self->holdings[self->holding_count - 1] : NULL;
    if (last && last->setup == added.setup && last->strands == added.strands &&
        last->first_point == added.first_point && last->point_count == added.point_count &&
        last->first_trial + last->trial_count == added.first_trial) {
        last->trial_count += added.trial_count;
        return;
    }
    self->holdings = memory_reserve(self->holdings, &self->holding_capacity,
                                    self->holding_count + 1, sizeof added);
    self->holdings[self->holding_count++] = added;
}

size_t roster_strand(const roster *labels, const char *method)
{
    for (size_t strand = 1; strand < labels->strand_count; strand++)
        if (string_equal(labels->items[strand].text, method))
            return strand;
    return 0;
}

uint64_t strand_key(const ledger_setup *owner, size_t strand)
{
    return weir_mix(owner->key + weir_mix(owner->labels->items[strand].key));
}

static uint64_t checksum(const result *owner, const char *lines)
{
    const char *config = result_get(owner, "config");
    return XXH3_64bits_withSeed(lines, strlen(lines), XXH3_64bits(config, strlen(config)));
}

static void spell_roster(text *lines, const roster *labels)
{
    text_printf(lines, "\nlabels %zu %zu", labels->strand_count, labels->count);
    for (const row_label *each = labels->items; each < labels->items + labels->count; each++)
        text_printf(lines, " %" PRIu64 " %zu %s %zu %s", each->key, strlen(each->column),
                    each->column, strlen(each->text), each->text);
}

void ledger_record(const ledger *named, const ledger *held, const size_t *rows, result *into)
{
    text lines = {0};
    text_printf(&lines, "\nmicroseconds %.0f\nrows", fmin(held->seconds * 1e6, 1e18));
    for (size_t i = 0; named->grid->kind->tables[i].name; i++)
        text_printf(&lines, " %zu", rows[i]);
    const ledger_setup *latest = NULL;
    for (const holding *each = held->holdings; each < held->holdings + held->holding_count;
         each++) {
        const ledger_setup *owner = &named->setups[each->setup];
        if (!latest || owner->labels != latest->labels)
            spell_roster(&lines, owner->labels);
        if (owner != latest)
            text_printf(&lines, "\nsetup %" PRId64 " %" PRIu64 " %d", owner->cell, owner->key,
                        (int)owner->answers);
        text_printf(&lines, "\nheld %zu %zu %" PRId64 " %" PRId64 " %" PRIu64, each->first_point,
                    each->point_count, each->first_trial, each->trial_count, each->strands);
        latest = owner;
    }
    char *sealed = string_printf("%" PRIu64 "%s", checksum(into, lines.bytes), lines.bytes);
    result_set(into, "work", sealed);
    free(sealed);
    free(lines.bytes);
}

typedef struct {
    const char *at;
    bool sound;
    arena memory;
} reader;

static bool take_heading(reader *self, const char *word)
{
    bool found = self->sound && *self->at == '\n' && string_starts_with(self->at + 1, word);
    self->at += found ? strlen(word) + 1 : 0;
    return found;
}

/* Anything but a number up to `most` makes the reader unsound, and gives 0. */
static uint64_t take_number(reader *self, uint64_t most)
{
    char *end;
    uint64_t number = strtoull(self->at, &end, 10);
    self->sound &= end > self->at && number <= most;
    self->at = end;
    return self->sound ? number : 0;
}

static const char *take_text(reader *self)
{
    size_t length = take_number(self, INT32_MAX);
    self->sound &= strnlen(self->at, length + 1) > length;
    if (!self->sound)
        return "";
    self->at += length + 1;
    return arena_printf(&self->memory, "%.*s", (int)length, self->at - length);
}

static roster take_roster(reader *self)
{
    roster labels = {.strand_count = take_number(self, MAX_STRANDS)};
    labels.count = take_number(self, UINT16_MAX);
    labels.items = arena_new(&self->memory, labels.count, sizeof *labels.items);
    for (row_label *each = labels.items; each < labels.items + labels.count; each++) {
        each->key = take_number(self, UINT64_MAX);
        each->column = take_text(self);
        each->text = take_text(self);
    }
    self->sound &= labels.strand_count > 0 && labels.strand_count <= labels.count;
    return labels;
}

static void take_holdings(reader *self, ledger *into, const roster *labels)
{
    const grid *cells = into->grid;
    ledger_setup owner = {.cell = (int64_t)take_number(self, (uint64_t)cells->cells - 1),
                          .labels = labels};
    owner.key = take_number(self, UINT64_MAX);
    owner.answers = (answers_kept)take_number(self, ANSWERS_NONE);
    self->sound &= grid_is_first(cells, owner.cell, ~0u);
    holding held = {.setup = ledger_add_setup(into, owner)};
    while (take_heading(self, "held")) {
        held.first_point = take_number(self, cells->point_count);
        held.point_count = take_number(self, cells->point_count - held.first_point);
        held.first_trial = (int64_t)take_number(self, INT32_MAX / 2);
        held.trial_count = (int64_t)take_number(self, INT32_MAX / 2);
        held.strands = take_number(self, every_strand(into->setups[held.setup].labels));
        ledger_add_holding(into, held);
    }
}

static double take_start(reader *self, const result *from)
{
    *self = (reader){.at = result_get(from, "work"), .sound = true};
    uint64_t stated = take_number(self, UINT64_MAX);
    self->sound =
        self->sound && stated == checksum(from, self->at) && take_heading(self, "microseconds");
    double seconds = (double)take_number(self, UINT64_MAX) / 1e6;
    return self->sound ? seconds : NAN;
}

double ledger_seconds(const result *from)
{
    reader lines;
    return take_start(&lines, from);
}

static bool has_table(const result *from, const table_layout *layout, size_t rows)
{
    const table *stored = result_table(from, layout->name);
    bool has = stored && stored->rows == rows;
    for (const column_layout *each = layout->columns; has && each->name; each++)
        has = table_find(stored, each->name) && table_find(stored, each->name)->type == each->type;
    return has;
}

bool ledger_read(ledger *self, const result *from)
{
    reader lines;
    self->seconds += take_start(&lines, from);
    bool whole = take_heading(&lines, "rows");
    for (const table_layout *layout = self->grid->kind->tables; whole && layout->name; layout++)
        whole = has_table(from, layout, take_number(&lines, SIZE_MAX));
    while (whole && take_heading(&lines, "labels")) {
        roster labels = take_roster(&lines);
        while (take_heading(&lines, "setup"))
            take_holdings(&lines, self, &labels);
    }
    arena_free(&lines.memory);
    return whole && lines.sound && !*lines.at;
}
