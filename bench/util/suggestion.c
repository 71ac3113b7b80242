/* The nearest valid name to a wrong one. */
#include "util/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_NAME = 48
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Letters inserted, dropped, changed or swapped with a neighbour; case is free. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_NAME), columns = strnlen(b, LONGEST_NAME);
    size_t edits[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j)
                best = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
                             edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = least(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[rows][columns];
}

static bool is_listed(const char *choices, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = choices; length && (at = strstr(at, name)); at++)
        if ((at == choices || (at - choices >= 2 && string_starts_with(at - 2, ", "))) &&
            (!at[length] || string_starts_with(at + length, ", ")))
            return true;
    return false;
}

void suggestion_offer(suggestion *self, const char *valid)
{
    size_t distance = edit_distance(self->wrong, valid);
    if (!self->nearest || distance < self->distance) {
        self->nearest = valid;
        self->distance = distance;
    }
    if (is_listed(self->choices, valid))
        return;
    size_t used = strlen(self->choices);
    if (used + strlen(valid) + sizeof ", , ..." < sizeof self->choices)
        snprintf(self->choices + used, sizeof self->choices - used, "%s%s", used ? ", " : "",
                 valid);
    else if (!string_ends_with(self->choices, "..."))
        snprintf(self->choices + used, sizeof self->choices - used, ", ...");
}

const char *suggestion_text(suggestion *self)
{
    if (!self->nearest)
        return "there is none to choose from";
    size_t length = strnlen(self->wrong, LONGEST_NAME);
    if (self->distance <= 1 + length / 4 && self->distance < length)
        snprintf(self->text, sizeof self->text, "did you mean '%s'?", self->nearest);
    else
        snprintf(self->text, sizeof self->text, "choose from %s", self->choices);
    return self->text;
}
