/* Between YAML and the tree. */
#ifndef BENCH_CONFIG_YAML_H
#define BENCH_CONFIG_YAML_H

#include "config/node.h"

enum {
    CONFIG_MAX_BYTES = 1 << 20,
    CONFIG_MAX_DEPTH = 32
};

const config_node *config_parse(arena *memory, const char *origin, const char *yaml, size_t length,
                                failure *why);
const config_node *config_parse_file(arena *memory, const char *path, failure *why);

/* The same for a value given on the command line; its nodes have no line. */
const config_node *config_parse_argument(arena *memory, const char *origin, const char *yaml,
                                         failure *why);

/* YAML on one line, which parses back to an equal tree. NULL gives "". */
const char *config_spell(arena *memory, const config_node *node);

/* A map as YAML, a line per key. */
const char *config_spell_block(arena *memory, const config_node *map);

#endif
