/* Conditions such as `src_port < 1024 and origin = 'JFK'`. */
#ifndef BENCH_SOURCES_WHERE_H
#define BENCH_SOURCES_WHERE_H

#include "config/node.h"

/* Which outcomes of comparing a cell with the literal pass; `<=` is LESS | EQUAL. */
enum {
    WHERE_LESS = 1,
    WHERE_EQUAL = 2,
    WHERE_GREATER = 4
};

typedef struct {
    const char *column;
    unsigned accepts;
    const char *literal; /* without its quotes */
    double number;       /* NaN if the literal is quoted or no number */
    double remainder;    /* of that number: see util/exact.h */
} where_clause;

/* It holds when all its clauses do. */
typedef struct {
    where_clause *clauses;
    size_t count;
} where_condition;

/* A NULL node gives no clauses. */
bool where_parse(arena *memory, const config_node *node, where_condition *condition, failure *why);

/* `order` is negative, zero or positive, as from strcmp(cell, literal). */
static inline bool where_accepts(const where_clause *clause, int order)
{
    return clause->accepts & (order < 0 ? WHERE_LESS : order > 0 ? WHERE_GREATER : WHERE_EQUAL);
}

/* For a clause whose literal is a number. */
static inline bool where_holds(const where_clause *clause, double cell)
{
    return where_accepts(clause, (cell > clause->number) - (cell < clause->number));
}

/* The same for a cell with its remainder. Rounding keeps order, so that only breaks a tie. */
static inline bool where_holds_exactly(const where_clause *clause, double cell, double remainder)
{
    if (cell != clause->number)
        return where_holds(clause, cell);
    return where_accepts(clause, (remainder > clause->remainder) - (remainder < clause->remainder));
}

#endif
