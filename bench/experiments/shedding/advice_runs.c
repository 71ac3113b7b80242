#include "experiments/shedding/advice_runs.h"

#include <math.h>
#include <stdlib.h>

double advice_round_up(double rate)
{
    if (!(rate <= 0.99))
        return 1;
    rate = fmax(rate, 1e-9);
    double scale = pow(10, 2 - floor(log10(rate)));
    return ceil(rate * scale - 1e-9) / scale;
}

bool advice_set(adviser *self, char *override, failure *why)
{
    self->root = self->sweep->override(self->sweep->context, self->root, override, why);
    return self->root != NULL;
}

bool advice_sweep(adviser *self, const double *rates, size_t count, result *made, failure *why)
{
    text list = {0};
    for (size_t i = 0; i < count; i++) {
        size_t earlier = 0;
        while (earlier < i && rates[earlier] != rates[i])
            earlier++;
        if (earlier == i)
            text_printf(&list, "%s%s", i ? ", " : "", spell_number(rates[i]).text);
    }
    char *override = arena_printf(self->memory, "sweep.rate=[%s]", text_string(&list));
    free(list.bytes);
    return advice_set(self, override, why) &&
           self->sweep->compute(self->sweep->context, self->root, made, why);
}

bool row_has_text(const table *rows, const char *name, size_t row, const char *word)
{
    return !word || string_equal(column_text(table_find(rows, name), row), word);
}

double summary_extreme(const result *from, selection wanted, double (*pick)(double, double))
{
    const table *rows = result_table(from, "summary");
    const column *rates = table_find(rows, "rate"), *means = table_find(rows, "mean");
    double found = NAN;
    for (size_t row = 0; row < rows->rows; row++)
        if ((wanted.rate == 0 || column_number(rates, row) == wanted.rate) &&
            row_has_text(rows, "metric", row, wanted.metric) &&
            row_has_text(rows, "method", row, wanted.method) &&
            row_has_text(rows, "bound", row, wanted.bound) &&
            row_has_text(rows, "moments", row, wanted.moments))
            found = pick(found, column_number(means, row));
    return found;
}

advised_rate *advice_names(arena *memory, const result *from, const char *table_name,
                           const char *column_name, size_t *count)
{
    const table *rows = result_table(from, table_name);
    const dictionary *names = rows ? &table_find(rows, column_name)->words : &(dictionary){0};
    advised_rate *list = arena_new(memory, names->count, sizeof *list);
    *count = 0;
    for (size_t i = 1; i < names->count; i++)
        list[(*count)++] = (advised_rate){arena_printf(memory, "%s", names->words[i]), 1, ""};
    return list;
}
