/* A config, checked and planned: what `run`, `plan`, `advise` and `generate` start from. */
#ifndef BENCH_RUN_SWEEP_H
#define BENCH_RUN_SWEEP_H

#include "config/node.h"
#include "store/result.h"

/* A config with its overrides applied. */
typedef struct {
    const config_node *root;
    const char *name;   /* the file's, less folder and extension */
    const char *folder; /* absolute; where its relative paths start */
    bool quick;
} sweep_config;

/* The folder of the configs that come with weir, or NULL. */
const char *shipped_configs(arena *memory);

/* Reads the file, or the shipped config of that name, and applies `quick` and then each
 * KEY=VALUE. */
bool sweep_config_load(arena *memory, const char *path, char *const *overrides,
                       size_t override_count, bool quick, sweep_config *loaded, failure *why);

/* Loads the plug-ins that it lists. Only for a config that the user gave, never a recalled one. */
bool sweep_config_load_plugins(const sweep_config *config, failure *why);

bool sweep_config_override(arena *memory, sweep_config *config, char *const *overrides,
                           size_t count, failure *why);

/* The config that the result at `path` was made from. */
bool sweep_config_recall(arena *memory, const result *from, const char *path,
                         sweep_config *recalled, failure *why);

/* Loads its plug-ins, and runs it all in memory, saving and printing nothing. */
bool sweep_compute(const sweep_config *config, size_t threads, result *computed, failure *why);

#endif
