#include "run/row_sink.h"

#include "internal/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    KNOWN_WORDS = 128
};

/* A row here is led by a further word: its cell, and above that its strand. */
typedef struct {
    size_t width;
    int method, trial; /* their columns */
    unsigned ignores;
    int64_t checked_cell; /* the latest, and whether this table has rows for it */
    bool takes_cell;
    uint64_t *rows;
    size_t count, capacity;
} waiting_rows;

/* Kinds pass the same few pointers again and again, which spares the store's lock. */
typedef struct {
    const column_layout *column;
    const char *word; /* the store's copy */
    uint32_t code, strand;
} known_word;

struct row_sink {
    row_store *store;
    const grid *grid;
    const roster *labels;
    uint64_t strands;
    waiting_rows tables[MAX_TABLES];
    known_word words[KNOWN_WORDS];
    row_index stored;
    bool failed;
    failure why;
};

struct row_sink *row_sink_create(row_store *store, const grid *cells)
{
    struct row_sink *self = memory_new(1, sizeof *self);
    self->store = store;
    self->grid = cells;
    waiting_rows *rows = self->tables;
    for (const table_layout *layout = cells->kind->tables; layout->name; layout++)
        *rows++ = (waiting_rows){.width = layout_width(layout),
                                 .method = layout_find(layout, "method"),
                                 .trial = layout_find(layout, "trial"),
                                 .ignores = layout_ignores(layout),
                                 .checked_cell = -1};
    return self;
}

void row_sink_destroy(struct row_sink *self)
{
    for (size_t i = 0; i < MAX_TABLES; i++)
        free(self->tables[i].rows);
    row_index_free(&self->stored);
    free(self);
}

void row_sink_want(struct row_sink *self, const roster *labels, uint64_t strands)
{
    self->labels = labels;
    self->strands = strands;
}

static const uint64_t *row_at(const waiting_rows *rows, size_t index)
{
    return rows->rows + index * (rows->width + 1) + 1;
}

static uint32_t word_at(const waiting_rows *rows, size_t index, int place)
{
    return place == NO_COLUMN ? 0 : (uint32_t)row_at(rows, index)[place];
}

/* Adds a stretch for each cell and method, and sets `groups` to each row's among the new ones.
 * Returns whether the trials of each come in order. */
static bool find_stretches(const waiting_rows *rows, stretch_list *list, uint32_t *groups)
{
    numbering seen = {.key_size = sizeof(uint64_t)};
    size_t before = list->count, group = 0;
    uint64_t latest = UINT64_MAX;
    bool in_order = true;
    for (size_t i = 0; i < rows->count; i++) {
        uint64_t lead = row_at(rows, i)[-1];
        uint32_t method = word_at(rows, i, rows->method), trial = word_at(rows, i, rows->trial);
        uint64_t key = (uint64_t)method << 32 | (uint32_t)lead;
        group = key == latest ? group : numbering_add(&seen, &key);
        latest = key;
        if (before + group == list->count) {
            list->items =
                memory_reserve(list->items, &list->capacity, list->count + 1, sizeof(stretch));
            list->items[list->count++] =
                (stretch){.cell = (uint32_t)lead,
                          .method = method,
                          .rank = lead >> 32 ? (uint32_t)(lead >> 32) : UNLISTED,
                          .first_trial = trial};
        }
        stretch *own = &list->items[before + group];
        in_order &= trial >= own->last_trial;
        own->first_trial = trial < own->first_trial ? trial : own->first_trial;
        own->last_trial = trial > own->last_trial ? trial : own->last_trial;
        own->count++;
        groups[i] = (uint32_t)group;
    }
    numbering_free(&seen);
    return in_order;
}

/* The rows' numbers, by a stable counting sort on their trials. To free(). */
static uint32_t *order_by_trial(const waiting_rows *rows)
{
    uint32_t least = UINT32_MAX, most = 0;
    for (size_t i = 0; i < rows->count; i++) {
        uint32_t trial = word_at(rows, i, rows->trial);
        least = trial < least ? trial : least;
        most = trial > most ? trial : most;
    }
    uint32_t *starts = memory_new(most - least + 2, sizeof *starts);
    uint32_t *order = memory_new(rows->count, sizeof *order);
    for (size_t i = 0; i < rows->count; i++)
        starts[word_at(rows, i, rows->trial) - least + 1]++;
    for (uint32_t i = 0; i < most - least; i++)
        starts[i + 1] += starts[i];
    for (size_t i = 0; i < rows->count; i++)
        order[starts[word_at(rows, i, rows->trial) - least]++] = (uint32_t)i;
    free(starts);
    return order;
}

static void store_waiting(struct row_sink *self, size_t table_index)
{
    waiting_rows *rows = &self->tables[table_index];
    stretch_list *list = &self->stored.tables[table_index];
    size_t before = list->count, row_bytes = rows->width * sizeof(uint64_t);
    uint32_t *groups = memory_new(rows->count, sizeof *groups);
    uint32_t *order = find_stretches(rows, list, groups) ? NULL : order_by_trial(rows);
    size_t *places = memory_new(list->count - before, sizeof *places);

    row_store_enter(self->store);
    uint64_t offset = 0;
    uint64_t *block =
        self->failed ? NULL
                     : row_store_extend(self->store, rows->count * row_bytes, &offset, &self->why);
    for (size_t i = before, place = 0; i < list->count; place += list->items[i++].count) {
        places[i - before] = place;
        list->items[i].offset = offset + place * row_bytes;
    }
    for (size_t i = 0; block && i < rows->count; i++) {
        size_t row = order ? order[i] : i;
        memcpy(block + places[groups[row]]++ * rows->width, row_at(rows, row), row_bytes);
    }
    row_store_leave(self->store);
    self->failed = !block;
    rows->count = 0;
    free(places);
    free(order);
    free(groups);
}

uint64_t *row_sink_add(struct row_sink *self, size_t table_index, int64_t cell, size_t strand)
{
    waiting_rows *rows = &self->tables[table_index];
    size_t row_bytes = (rows->width + 1) * sizeof(uint64_t);
    if ((rows->count + 1) * row_bytes > SINK_BLOCK_BYTES)
        store_waiting(self, table_index);
    if (rows->count == rows->capacity)
        rows->rows = memory_reserve(rows->rows, &rows->capacity, rows->count + 64, row_bytes);
    uint64_t *lead = rows->rows + rows->count++ * (rows->width + 1);
    *lead = (uint64_t)strand << 32 | (uint64_t)cell;
    return lead + 1;
}

bool row_sink_take(struct row_sink *self, row_index *into, failure *why)
{
    for (size_t i = 0; i < MAX_TABLES; i++)
        if (self->tables[i].count)
            store_waiting(self, i);
    if (self->failed) {
        *why = self->why;
        return false;
    }
    row_index_add(into, &self->stored);
    row_index_free(&self->stored);
    return true;
}

static const known_word *know_word(struct row_sink *self, const column_layout *of, const void *row)
{
    const char *word = *(const char *const *)((const char *)row + of->offset);
    word = word ? word : "";
    known_word *known = &self->words[weir_mix((uintptr_t)word + 31 * (uintptr_t)of) % KNOWN_WORDS];
    if (known->column == of && strcmp(known->word, word) == 0)
        return known;
    row_store_enter(self->store);
    dictionary *words = row_store_words(self->store, of->name);
    uint32_t code = dictionary_code(words, word);
    *known = (known_word){of, words->words[code], code, 0};
    row_store_leave(self->store);
    if (string_equal(of->name, "method"))
        known->strand = (uint32_t)roster_strand(self->labels, word);
    return known;
}

void unit_emit(const unit *work, size_t table_index, int64_t cell, const void *row)
{
    struct row_sink *self = work->rows;
    waiting_rows *rows = &self->tables[table_index];
    const kind *owner = self->grid->kind;
    const column_layout *columns = owner->tables[table_index].columns;
    if (cell != rows->checked_cell)
        rows->takes_cell = grid_is_first(self->grid, rows->checked_cell = cell, rows->ignores);
    if (!rows->takes_cell || (rows->trial == NO_COLUMN && work->first_trial != 0))
        return;
    known_word method = {0};
    if (rows->method != NO_COLUMN)
        method = *know_word(self, &columns[rows->method], row);
    size_t strand = owner->unlisted_methods >> table_index & 1 ? 0 : method.strand;
    if (!(self->strands >> strand & 1))
        return;
    uint64_t *words = row_sink_add(self, table_index, cell, strand);
    for (const column_layout *each = columns; each->name; each++, words++) {
        const void *member = (const char *)row + each->offset;
        if (each->type == COLUMN_TEXT)
            *words = each == method.column ? method.code : know_word(self, each, row)->code;
        else if (each->type == COLUMN_REAL && isnan(*(const double *)member))
            /* One NaN for all: its sign would otherwise depend on the kernel. */
            memcpy(words, &(double){NAN}, sizeof *words);
        else
            memcpy(words, member, sizeof *words);
    }
}

bool unit_keeps_answers(const unit *work, int64_t trial)
{
    return work->setup->answers == ANSWERS_ALL ||
           (work->setup->answers == ANSWERS_FIRST && trial == 0);
}
