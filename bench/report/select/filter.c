#include "report/select/filter.h"

#include "report/tables/digits.h"

#include <math.h>
#include <stdlib.h>

int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool same_number(double stored, double wanted, bool exact)
{
    double gap = fabs(stored - wanted), shown;
    return gap <= 1e-13 * fabs(stored) ||
           (!exact && gap <= 1e-3 * fabs(stored) &&
            parse_real(digits_of_setting(stored).text, &shown) && shown == wanted);
}

bool filter_matches(const char *given, const char *value)
{
    double stored, wanted;
    return string_equal(given, value) ||
           (parse_real(value, &stored) && parse_real(given, &wanted) &&
            same_number(stored, wanted, false));
}

bool filter_allows(const config_node *values, const char *value)
{
    for (size_t i = 0; i < config_length(values); i++)
        if (filter_matches(config_item(values, i)->text, value))
            return true;
    return false;
}

static filter filter_create(arena *memory, const column *cells, const config_node *values)
{
    filter self = {.cells = cells, .exact = !*values->origin, .keeps_blanks = true};
    if (cells->type == COLUMN_TEXT) {
        self.wanted_words = arena_new(memory, cells->words.count + 1, sizeof(bool));
        for (size_t code = 0; code < cells->words.count; code++)
            self.wanted_words[code] = filter_allows(values, cells->words.words[code]);
        return self;
    }
    self.numbers = arena_new(memory, config_length(values) + 1, sizeof(double));
    for (size_t i = 0; i < config_length(values); i++)
        self.number_count +=
            parse_real(config_item(values, i)->text, &self.numbers[self.number_count]);
    qsort(self.numbers, self.number_count, sizeof(double), compare_numbers);
    return self;
}

filter *filters_create(arena *memory, const table *rows, const config_node *where, size_t *count)
{
    filter *filters = arena_new(memory, where ? where->count + 1 : 1, sizeof *filters);
    *count = 0;
    for (size_t i = 0; where && i < where->count; i++) {
        const column *cells = table_find(rows, where->items[i]->key);
        if (cells)
            filters[(*count)++] = filter_create(memory, cells, where->items[i]);
    }
    return filters;
}

static bool filter_keeps(const filter *self, size_t row)
{
    if (self->wanted_words) {
        uint32_t code = column_code(self->cells, row);
        return self->wanted_words[code] || (!code && self->keeps_blanks);
    }
    if (!column_applies(self->cells, row))
        return self->keeps_blanks;
    double stored = column_number(self->cells, row);
    size_t above = 0;
    for (size_t end = self->number_count; above < end;) {
        size_t middle = above + (end - above) / 2;
        if (self->numbers[middle] < stored)
            above = middle + 1;
        else
            end = middle;
    }
    return (above < self->number_count && same_number(stored, self->numbers[above], self->exact)) ||
           (above > 0 && same_number(stored, self->numbers[above - 1], self->exact));
}

bool filters_keep(const filter *filters, size_t count, size_t row)
{
    for (size_t i = 0; i < count; i++)
        if (!filter_keeps(&filters[i], row))
            return false;
    return true;
}
