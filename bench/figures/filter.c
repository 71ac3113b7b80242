#include "figures/filter.h"

#include "figures/digits.h"

#include <math.h>

static bool same_number(double stored, double wanted)
{
    double gap = fabs(stored - wanted), shown;
    return gap <= 1e-13 * fabs(stored) ||
           (gap <= 1e-3 * fabs(stored) && parse_real(digits_of_setting(stored).text, &shown) &&
            shown == wanted);
}

bool filter_allows(const config_node *values, const char *value)
{
    double stored, wanted;
    bool numeric = parse_real(value, &stored);
    for (size_t i = 0; i < config_length(values); i++) {
        const char *given = config_item(values, i)->text;
        if (string_equal(given, value) ||
            (numeric && parse_real(given, &wanted) && same_number(stored, wanted)))
            return true;
    }
    return false;
}

filter filter_create(arena *memory, const column *cells, const config_node *values)
{
    filter self = {.cells = cells, .keeps_blanks = true};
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
    return self;
}

bool filter_keeps(const filter *self, size_t row)
{
    if (self->wanted_words) {
        uint32_t code = column_code(self->cells, row);
        return self->wanted_words[code] || (!code && self->keeps_blanks);
    }
    if (!column_applies(self->cells, row))
        return self->keeps_blanks;
    double stored = column_number(self->cells, row);
    for (size_t i = 0; i < self->number_count; i++)
        if (same_number(stored, self->numbers[i]))
            return true;
    return false;
}

bool filters_keep(const filter *filters, size_t count, size_t row)
{
    for (size_t i = 0; i < count; i++)
        if (!filter_keeps(&filters[i], row))
            return false;
    return true;
}
