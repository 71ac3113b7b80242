#include "report/select/levels.h"

#include <math.h>
#include <string.h>

enum {
    MAX_VOCABULARY = 64 /* more words than any figure has looks for */
};

dimension dimension_create(arena *memory, const char *name, bool numeric)
{
    dimension made = {.name = name,
                      .numeric = numeric,
                      .levels = arena_new(memory, 1, sizeof(level)),
                      .level_count = 1,
                      .capacity = 1,
                      .known = {.key_size = numeric ? sizeof(double) : 0, .memory = memory},
                      .vocabulary = {.memory = memory}};
    made.levels[0] = (level){"", NAN};
    return made;
}

uint32_t dimension_add(dimension *self, level value)
{
    size_t key = numbering_add(&self->known, self->numeric ? (void *)&value.number : value.word);
    if (key + 1 < self->level_count)
        return (uint32_t)key + 1;
    if (self->level_count == self->capacity) {
        self->capacity *= 2;
        self->levels = memcpy(arena_new(self->known.memory, self->capacity, sizeof(level)),
                              self->levels, self->level_count * sizeof(level));
    }
    self->levels[self->level_count] =
        self->numeric ? (level){NULL, value.number} : (level){self->known.words[key], NAN};
    return (uint32_t)self->level_count++;
}

uint32_t dimension_find(const dimension *self, level value)
{
    if (self->numeric != !value.word)
        return NO_LEVEL;
    size_t key = numbering_find(&self->known, self->numeric ? (void *)&value.number : value.word);
    return key == SIZE_MAX ? NO_LEVEL : (uint32_t)key + 1;
}

level_reader level_reader_open(arena *scratch, dimension *of, const table *piece, bool adds)
{
    level_reader made = {of, of->is_stored ? table_find(piece, of->name) : NULL, adds,
                         .last_number = NAN};
    if (!made.cells || made.cells->type != COLUMN_TEXT)
        return made;
    const dictionary *words = &made.cells->words;
    made.by_code = arena_new(scratch, words->count + 1, sizeof *made.by_code);
    for (size_t code = 1; adds && code < words->count && code <= MAX_VOCABULARY; code++)
        numbering_add(&of->vocabulary, words->words[code]);
    return made;
}

static uint32_t resolve(const level_reader *self, level value)
{
    return self->adds ? dimension_add(self->of, value) : dimension_find(self->of, value);
}

uint32_t level_read(level_reader *self, size_t row)
{
    if (self->by_code) {
        uint32_t code = column_code(self->cells, row);
        if (code && !self->by_code[code])
            self->by_code[code] = resolve(self, (level){self->cells->words.words[code], NAN});
        return self->by_code[code];
    }
    if (!self->cells || !column_applies(self->cells, row))
        return 0;
    /* Neighbouring rows mostly have the same number. */
    double number = column_number(self->cells, row);
    if (number != self->last_number) {
        self->last_number = number;
        self->last_level = resolve(self, (level){NULL, number});
    }
    return self->last_level;
}
