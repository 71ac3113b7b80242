/* A short list of strings in an arena. */
#ifndef BENCH_REPORT_SELECT_NAMES_H
#define BENCH_REPORT_SELECT_NAMES_H

#include "config/node.h"

/* Starts as {0}. Adding never changes a copy that was made earlier. */
typedef struct {
    const char **items;
    size_t count;
} name_list;

void names_add(arena *memory, name_list *self, const char *name);
void names_add_once(arena *memory, name_list *self, const char *name);
bool names_have(name_list self, const char *name);

size_t names_index(name_list self, const char *name); /* SIZE_MAX if it is not there */

name_list names_of(arena *memory, const char *name); /* empty for NULL */
name_list names_union(arena *memory, name_list first, name_list second);
name_list names_without(arena *memory, name_list all, name_list unwanted);
const char *names_join(arena *memory, name_list self, const char *separator);

const char *names_in_words(arena *memory, name_list self); /* "a, b and c" */

/* The pieces of `string` between any of the separators, less the empty ones. */
name_list names_split(arena *memory, const char *string, const char *separators);

/* To word the mend for a name that is not among them. */
suggestion names_suggest(name_list valid, const char *wrong);

/* One name or a list of them; NULL is none. */
bool names_read(arena *memory, const config_node *node, name_list *found, failure *why);

#endif
