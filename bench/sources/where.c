#include "sources/where.h"

#include "util/exact.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_CLAUSES = 100
};

static const char blanks[] = " \t\r\n";

/* Longer spellings come first. */
static const struct {
    const char *spelling;
    unsigned accepts;
} comparisons[] = {
    {"<=", WHERE_LESS | WHERE_EQUAL},
    {">=", WHERE_GREATER | WHERE_EQUAL},
    {"!=", WHERE_LESS | WHERE_GREATER},
    {"<>", WHERE_LESS | WHERE_GREATER},
    {"==", WHERE_EQUAL},
    {"=", WHERE_EQUAL},
    {"<", WHERE_LESS},
    {">", WHERE_GREATER},
};

typedef struct {
    arena *memory;
    const char *rest;
} parser;

static void advance(parser *self, size_t count)
{
    self->rest += count;
    self->rest += strspn(self->rest, blanks);
}

static bool at_quote(const parser *self)
{
    return *self->rest && strchr("'\"`", *self->rest);
}

/* Quoted text, or else the text before one of `stops`. NULL if there is none. */
static const char *take_text(parser *self, const char *stops)
{
    const char *start = self->rest;
    if (at_quote(self)) {
        const char *close = strchr(start + 1, *start);
        if (!close)
            return NULL;
        advance(self, (size_t)(close + 1 - start));
        return arena_printf(self->memory, "%.*s", (int)(close - start - 1), start + 1);
    }
    size_t length = strcspn(start, stops);
    while (length && strchr(blanks, start[length - 1]))
        length--;
    advance(self, length);
    return length ? arena_printf(self->memory, "%.*s", (int)length, start) : NULL;
}

static unsigned take_comparison(parser *self)
{
    for (size_t i = 0; i < LENGTH(comparisons); i++)
        if (string_starts_with(self->rest, comparisons[i].spelling)) {
            advance(self, strlen(comparisons[i].spelling));
            return comparisons[i].accepts;
        }
    return 0;
}

/* Returns what was expected and is not there, or NULL. */
static const char *take_clause(parser *self, where_clause *clause)
{
    if (!(clause->column = take_text(self, "<>=!")))
        return at_quote(self) ? "a closing quote" : "a column";
    if (!(clause->accepts = take_comparison(self)))
        return "one of < <= = != >= >";
    bool quoted = at_quote(self);
    if (!(clause->literal = take_text(self, " \t\r\n<>=!&|")))
        return quoted ? "a closing quote" : "a number or text";
    if (quoted || !parse_exact(clause->literal, &clause->number, &clause->remainder))
        clause->number = NAN;
    return NULL;
}

static bool take_and(parser *self)
{
    if (strncasecmp(self->rest, "and", 3) != 0 || !strchr(blanks, self->rest[3]))
        return false;
    advance(self, 3);
    return true;
}

bool where_parse(arena *memory, const config_node *node, where_condition *condition, failure *why)
{
    *condition = (where_condition){0};
    if (!node)
        return true;
    if (node->shape != CONFIG_SCALAR)
        return config_fail(why, node, "where must be text, such as 'port < 1024 and bytes > 0'");

    parser self = {memory, node->text};
    advance(&self, 0);
    where_clause clauses[MAX_CLAUSES];
    size_t count = 0;
    const char *expected;
    do {
        if (count == MAX_CLAUSES)
            return config_fail(why, node, "where has more than %d comparisons", MAX_CLAUSES);
        expected = take_clause(&self, &clauses[count++]);
    } while (!expected && take_and(&self));

    if (!expected && *self.rest)
        expected = "'and' or the end";
    if (expected && *self.rest)
        return config_fail(why, node, "where: expected %s at '%.40s'", expected, self.rest);
    if (expected)
        return config_fail(why, node, "where: expected %s after '%.200s'", expected, node->text);
    condition->clauses =
        memcpy(arena_new(memory, count, sizeof *clauses), clauses, count * sizeof *clauses);
    condition->count = count;
    return true;
}
