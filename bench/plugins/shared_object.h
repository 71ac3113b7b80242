/* Plug-ins that run inside the program, and what keeps their faults from passing for weir's. */
#ifndef BENCH_PLUGINS_SHARED_OBJECT_H
#define BENCH_PLUGINS_SHARED_OBJECT_H

#include "plugins/plugins.h"

#include <weir/plugin.h>

/* Its tables, which end with NULL; or NULL. */
const weir_plugin *const *shared_object_open(const plugin_file *file, failure *why);

/* Around each call of a plug-in's code. A crash or an exit in between ends the program with status
 * 2, `name` and a backtrace. `leave` is false if the code printed to standard output. */
void shared_object_enter(const char *name);
bool shared_object_leave(void);

#endif
