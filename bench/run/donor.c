#include "run/donor.h"

#include "run/row_sink.h"
#include "run/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool has_places(const donor *self, const table *rows)
{
    const column *cell = table_find(rows, "cell");
    bool has = self->is_whole || (cell && cell->type == COLUMN_INTEGER);
    for (size_t i = 0; has && self->is_whole && i < self->grid.axis_count; i++) {
        const axis *each = &self->grid.axes[i];
        const column *values = table_find(rows, each->name);
        has = values && values->type == (each->numeric ? COLUMN_REAL : COLUMN_TEXT);
    }
    return has;
}

bool donor_read(donor *self, const kind *owner)
{
    sweep_config config;
    failure unread;
    self->held = ledger_start(&self->grid);
    self->is_whole = result_table(&self->file, "summary") && !*result_get(&self->file, "shard");
    bool sound = !isnan(ledger_seconds(&self->file)) &&
                 sweep_config_recall(&self->memory, &self->file, "", &config, &unread) &&
                 grid_read(&self->memory, config.root, &self->grid, &unread) &&
                 self->grid.kind == owner && ledger_read(&self->held, &self->file);
    for (const table_layout *layout = owner->tables; sound && layout->name; layout++)
        sound = has_places(self, result_table(&self->file, layout->name));
    return sound;
}

void donor_close(donor *self)
{
    result_free(&self->file);
    ledger_free(&self->held);
    arena_free(&self->memory);
}

typedef struct {
    const column *from;
    dictionary *words; /* the store's, if it is text */
    uint32_t *codes;   /* in those, by the code in `from`; 0 until it is known */
    size_t known, capacity;
} copied_column;

/* The copying of one table. No other thread uses the store meanwhile. */
typedef struct {
    const donor *donor;
    const ledger *wanted;
    const knob_map *knobs;
    const claim *claims;
    struct row_sink *sink;
    numbering *axis_values; /* by axis */
    numbering sources;      /* a strand at a point's cell, where claimed rows stand */
    uint32_t *heads, *next; /* chains of claims by source; a claim's number plus one */

    size_t index, width;
    unsigned ignores;
    int method, trial;
    bool has_strands;
    copied_column columns[MAX_COLUMNS];
    const column *cell, **axes;
} copying;

static uint64_t source_key(int64_t cell, size_t strand)
{
    return (uint64_t)cell << 8 | strand;
}

/* A table that ignores a knob has rows only at its first value, in both grids. */
static void index_claims(copying *self, size_t count)
{
    const grid *ours = self->wanted->grid, *theirs = &self->donor->grid;
    numbering_free(&self->sources);
    memset(self->heads, 0, count * sizeof *self->heads);
    for (size_t i = 0; i < count; i++) {
        const claim *each = &self->claims[i];
        if (!grid_is_first(ours, ours->points[each->to_point], self->ignores))
            continue;
        int64_t cell = self->donor->held.setups[each->from_setup].cell +
                       grid_at_first(theirs, theirs->points[each->from_point], self->ignores);
        size_t origin =
            numbering_add(&self->sources, &(uint64_t){source_key(cell, each->from_strand)});
        self->next[i] = self->heads[origin];
        self->heads[origin] = (uint32_t)i + 1;
    }
}

static uint64_t cell_word(const column *cells, size_t row)
{
    uint64_t word = 0;
    if (cells->code_size)
        return column_code(cells, row);
    memcpy(&word, &cells->reals[row], sizeof word);
    return word;
}

/* The first row from `first` on, and before `end`, whose value is another. */
static size_t end_of_run(const column *cells, size_t first, size_t end)
{
    uint64_t word = cell_word(cells, first);
    size_t row = first + 1;
    while (row < end && cell_word(cells, row) == word)
        row++;
    return row;
}

/* Rows are sorted, so each of these columns need be read only as far as the last one agreed. */
static size_t end_of_group(const copying *self, size_t first, size_t end)
{
    if (self->method != NO_COLUMN)
        end = end_of_run(self->columns[self->method].from, first, end);
    if (self->cell)
        return end_of_run(self->cell, first, end);
    for (size_t i = self->donor->grid.axis_count; i-- > 0;)
        end = end_of_run(self->axes[i], first, end);
    return end;
}

/* -1 if it is none of the donor's. */
static int64_t cell_of(const copying *self, size_t row)
{
    const grid *cells = &self->donor->grid;
    if (self->cell)
        return (uint64_t)self->cell->integers[row] < (uint64_t)cells->cells
                   ? self->cell->integers[row]
                   : -1;
    int64_t cell = 0;
    for (size_t i = 0; i < cells->axis_count; i++) {
        const column *values = self->axes[i];
        if (!column_applies(values, row))
            continue;
        size_t place = numbering_find(&self->axis_values[i],
                                      values->code_size ? (const void *)column_text(values, row)
                                                        : &values->reals[row]);
        if (place == SIZE_MAX)
            return -1;
        cell += (int64_t)place * cells->axes[i].stride;
    }
    return cell;
}

/* What the scoring knobs' values in a donor's cell add to a point's in the wanted grid, or -1. */
static int64_t scoring_offset(const copying *self, int64_t cell)
{
    const grid *ours = self->wanted->grid;
    int64_t offset = 0;
    for (size_t k = 0; k < ours->knob_count; k++) {
        if (!((ours->scoring_knobs & ~self->ignores) >> k & 1))
            continue;
        int64_t place = self->knobs->places[k][knob_index(&self->donor->grid.knobs[k], cell)];
        if (place < 0)
            return -1;
        offset += place * ours->knobs[k].stride;
    }
    return offset;
}

/* Setups with one key have the same lists but for their methods, so those labels pair up. */
static const char *relabel(const roster *from, const roster *to, const char *column_name,
                           const char *word)
{
    for (size_t i = from->strand_count, j = to->strand_count; i < from->count && j < to->count;
         i++, j++)
        if (string_equal(from->items[i].text, word) &&
            string_equal(from->items[i].column, column_name))
            return to->items[j].text;
    return word;
}

static bool is_relabelled(const roster *from, const roster *to)
{
    for (size_t i = from->strand_count, j = to->strand_count; i < from->count && j < to->count;
         i++, j++)
        if (!string_equal(from->items[i].text, to->items[j].text))
            return true;
    return false;
}

static uint32_t code_in_store(copied_column *self, size_t row)
{
    uint32_t code = column_code(self->from, row);
    if (code >= self->known) {
        size_t count = self->from->words.count;
        self->codes = memory_reserve(self->codes, &self->capacity, count, sizeof *self->codes);
        memset(self->codes + self->known, 0, (count - self->known) * sizeof *self->codes);
        self->known = count;
    }
    if (code && !self->codes[code])
        self->codes[code] = dictionary_code(self->words, self->from->words.words[code]);
    return self->codes[code];
}

static void copy_claimed(copying *self, const claim *taken, int64_t offset, size_t first,
                         size_t end)
{
    const ledger_setup *target = &self->wanted->setups[taken->to_setup];
    const roster *from = self->donor->held.setups[taken->from_setup].labels, *to = target->labels;
    int64_t cell = target->cell + self->wanted->grid->points[taken->to_point] + offset;
    bool relabelled = is_relabelled(from, to);
    uint32_t method = taken->to_strand ? dictionary_code(self->columns[self->method].words,
                                                         to->items[taken->to_strand].text)
                                       : 0;
    for (size_t row = first; row < end; row++) {
        int64_t trial =
            self->trial == NO_COLUMN ? 0 : self->columns[self->trial].from->integers[row];
        if (trial < taken->first_trial || trial >= taken->end_trial)
            continue;
        uint64_t *words = row_sink_add(self->sink, self->index, cell, taken->to_strand);
        for (size_t i = 0; i < self->width; i++) {
            copied_column *each = &self->columns[i];
            if (!each->words)
                words[i] = cell_word(each->from, row);
            else if (method && (int)i == self->method)
                words[i] = method;
            else if (relabelled)
                words[i] = dictionary_code(
                    each->words, relabel(from, to, each->from->name, column_text(each->from, row)));
            else
                words[i] = code_in_store(each, row);
        }
    }
}

/* Rows of one cell and method. False if the donor's ledger has no place for them. */
static bool copy_group(copying *self, size_t first, size_t end)
{
    const donor *from = self->donor;
    int64_t cell = cell_of(self, first), setup_cell = grid_at_first(&from->grid, cell, ~0u);
    size_t owner = cell < 0 ? SIZE_MAX : numbering_find(&from->held.cells, &setup_cell);
    if (owner == SIZE_MAX)
        return false;
    size_t strand = self->has_strands
                        ? roster_strand(from->held.setups[owner].labels,
                                        column_text(self->columns[self->method].from, first))
                        : 0;
    uint64_t key = source_key(grid_at_first(&from->grid, cell, from->grid.scoring_knobs), strand);
    size_t origin = numbering_find(&self->sources, &key);
    int64_t offset = origin == SIZE_MAX ? -1 : scoring_offset(self, cell);
    for (uint32_t i = offset < 0 ? 0 : self->heads[origin]; i; i = self->next[i - 1])
        copy_claimed(self, &self->claims[i - 1], offset, first, end);
    return true;
}

static bool copy_piece(void *context, const table *piece, failure *why)
{
    copying *self = context;
    const grid *cells = &self->donor->grid;
    for (size_t i = 0; i < self->width; i++)
        self->columns[i].from = table_find(piece, cells->kind->tables[self->index].columns[i].name);
    self->cell = self->donor->is_whole ? NULL : table_find(piece, "cell");
    for (size_t i = 0; i < cells->axis_count; i++)
        self->axes[i] = table_find(piece, cells->axes[i].name);
    for (size_t first = 0, end = 0; first < piece->rows; first = end) {
        /* A limit on the search keeps it linear when one of the columns hardly changes. */
        end = end_of_group(self, first, piece->rows - first < 256 ? piece->rows : first + 256);
        if (!copy_group(self, first, end))
            return fail(why, "its table %s has rows of no cell", piece->name);
    }
    return true;
}

static bool copy_table(copying *self, row_store *store, size_t claim_count, failure *why)
{
    const grid *cells = &self->donor->grid;
    const table_layout *layout = &cells->kind->tables[self->index];
    if (!result_table(&self->donor->file, layout->name)->rows)
        return true;
    self->width = layout_width(layout);
    self->ignores = layout_ignores(layout);
    self->method = layout_find(layout, "method");
    self->trial = layout_find(layout, "trial");
    self->has_strands =
        self->method != NO_COLUMN && !(cells->kind->unlisted_methods >> self->index & 1);
    index_claims(self, claim_count);

    const char **names = memory_new(self->width + cells->axis_count + 1, sizeof *names);
    size_t count = 0;
    for (const column_layout *each = layout->columns; each->name; each++) {
        self->columns[count] = (copied_column){
            .words = each->type == COLUMN_TEXT ? row_store_words(store, each->name) : NULL};
        names[count++] = each->name;
    }
    names[count++] = "cell";
    for (size_t i = 0; self->donor->is_whole && i < cells->axis_count; i++)
        names[count++] = cells->axes[i].name;
    bool copied =
        result_scan(&self->donor->file, layout->name, names, count, copy_piece, self, why);
    for (size_t i = 0; i < self->width; i++)
        free(self->columns[i].codes);
    free(names);
    return copied;
}

bool donor_give(const donor *self, const claim *claims, size_t count, const knob_map *knobs,
                const ledger *wanted, row_store *store, row_index *into, bool *damaged,
                failure *why)
{
    arena memory = {0};
    const grid *cells = &self->grid;
    copying work = {.donor = self,
                    .wanted = wanted,
                    .knobs = knobs,
                    .claims = claims,
                    .sink = row_sink_create(store, wanted->grid),
                    .axis_values = arena_new(&memory, cells->axis_count, sizeof(numbering)),
                    .sources = {.key_size = sizeof(uint64_t)},
                    .heads = arena_new(&memory, count, sizeof(uint32_t)),
                    .next = arena_new(&memory, count, sizeof(uint32_t)),
                    .axes = arena_new(&memory, cells->axis_count, sizeof(column *))};
    for (size_t i = 0; i < cells->axis_count; i++) {
        const axis *each = &cells->axes[i];
        work.axis_values[i] = (numbering){each->numeric ? sizeof(double) : 0, .memory = &memory};
        for (size_t j = 0; j < each->count; j++)
            numbering_add(&work.axis_values[i],
                          each->numeric ? (const void *)&each->numbers[j] : each->labels[j]);
    }
    *damaged = false;
    for (; !*damaged && cells->kind->tables[work.index].name; work.index++)
        *damaged = !copy_table(&work, store, count, why);
    bool given = !*damaged && row_sink_take(work.sink, into, why);
    row_sink_destroy(work.sink);
    numbering_free(&work.sources);
    arena_free(&memory);
    return given;
}
