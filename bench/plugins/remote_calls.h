/* Each call of a weir_plugin as a frame to a child and its answer. */
#ifndef BENCH_PLUGINS_REMOTE_CALLS_H
#define BENCH_PLUGINS_REMOTE_CALLS_H

#include "plugins/plugins.h"

#include <weir/named.h>
#include <weir/plugin.h>

typedef struct {
    weir_plugin table;
    const plugin_file *file;
} remote_component;

/* Sets the table's calls and its context. */
void remote_connect(remote_component *self, weir_family family);

#endif
