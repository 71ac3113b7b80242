/* A config as a tree. Nodes live in an arena, know where they were written, and never change:
 * an override makes a new tree that shares the rest. */
#ifndef BENCH_CONFIG_NODE_H
#define BENCH_CONFIG_NODE_H

#include "util/text.h"

typedef enum {
    CONFIG_SCALAR,
    CONFIG_LIST,
    CONFIG_MAP
} config_shape;

typedef struct config_node {
    config_shape shape;
    const char *key;  /* in its map; "" elsewhere */
    const char *text; /* a scalar's; "" for the rest */
    bool quoted;
    const struct config_node **items;
    size_t count;
    const char *origin; /* a file's name, or the argument that set it */
    size_t line;        /* from 1; 0 if `origin` is no file */
} config_node;

/* NULL if `map` is NULL, is no map, or lacks the key or has it as null. */
const config_node *config_find(const config_node *map, const char *key);
const config_node *config_find_path(const config_node *map, const char *dotted_path);

/* Any node as a list: NULL is empty, and a scalar or map is a list of itself. */
size_t config_length(const config_node *node);
const config_node *config_item(const config_node *node, size_t index);

/* Whether it is a plain `null` or `~`. A key with that value is as if it were not there. */
bool config_is_null(const config_node *node);

/* "FILE:LINE: " and the message. */
void config_failure_set(failure *why, const config_node *at, const char *format, ...)
    PRINTF_LIKE(3);
#define config_fail(why, at, ...) (config_failure_set(why, at, __VA_ARGS__), (bool)false)

/* A scalar that claims to come from `origin`, such as a command-line option. */
const config_node *config_scalar(arena *memory, const char *origin, const char *value);

/* `map` with `key` set to `value`, or without it if that is NULL. A NULL or null map is empty.
 * A scalar or a list comes back as it is, for its reader to refuse. */
const config_node *config_with(arena *memory, const config_node *map, const char *key,
                               const config_node *value);

/* `list` with `item` at its end. Any node is a list, as for config_length. */
const config_node *config_with_item(arena *memory, const config_node *list,
                                    const config_node *item);

/* A node to change before it is shared. It has its own `items`, with room for one more. */
config_node *config_copy(arena *memory, const config_node *node);

/* `root` with the node at a dotted path replaced. A step into a list is an index from 0, or an
 * item's label or type; a step into a component's name makes it {type: NAME}. A plain `null`
 * removes the key. */
const config_node *config_override(arena *memory, const config_node *root, const char *dotted_path,
                                   const config_node *value, failure *why);

#endif
