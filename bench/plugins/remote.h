/* A plug-in that is a program, as the same tables that a shared object exports. */
#ifndef BENCH_PLUGINS_REMOTE_H
#define BENCH_PLUGINS_REMOTE_H

#include "plugins/plugins.h"

#include <weir/plugin.h>

/* Starts it and asks what it defines. The tables end with NULL; NULL if it fails. */
const weir_plugin *const *remote_open(arena *memory, const plugin_file *file, failure *why);

/* The same from what it said, with no process: the part that reads a stranger's text. */
const weir_plugin *const *remote_tables(arena *memory, const plugin_file *file,
                                        const char *description, failure *why);

#endif
