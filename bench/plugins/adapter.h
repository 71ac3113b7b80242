/* A weir_plugin, dressed as the internal type of its family. From there on it is a component like
 * any other. method.c, shedder.c, bound.c and sketch.c each dress one family. */
#ifndef BENCH_PLUGINS_ADAPTER_H
#define BENCH_PLUGINS_ADAPTER_H

#include "internal/bound.h"
#include "internal/correlated.h"
#include "internal/method.h"
#include "internal/shedder.h"
#include "plugins/plugins.h"

#include <weir/plugin.h>

enum {
    MAX_PLUGIN_PARAMS = 32
};

typedef struct adapter {
    union {
        weir_descriptor descriptor;
        weir_method_type method;
        weir_shedder_type shedder;
        weir_bound_descriptor bound;
        weir_correlated_method sketch;
    };
    const weir_registry *registry;
    weir_plugin table;
    const plugin_file *file;
    const char *title; /* for messages: its name and its file's */
    bool in_process;
    struct adapter *next;
} adapter;

/* Every callback of an internal type gets the options, so they carry the adapter. */
typedef struct {
    union {
        weir_method_options method;
        weir_shedder_options shedder;
        weir_bound_options bound;
    } head;
    const adapter *owner;
    double min, max; /* of the stream */
    union {
        double real;
        int64_t integer;
        bool flag;
        const char *words;
    } values[MAX_PLUGIN_PARAMS];
} adapter_options;

/* Checks the table, and adds its component to the registry of its family. */
bool adapter_add(arena *memory, const plugin_file *file, const weir_plugin *table, bool in_process,
                 failure *why);

/* The first of all that have been added, in their order; or NULL. */
const adapter *adapters(void);

bool adapter_serves(const adapter *self, const char *query);

/* Each sets `registry` and the calls of its type. `more` is room for three further parameters. */
void dress_as_method(adapter *self);
void dress_as_shedder(adapter *self, adapter_options *defaults);
void dress_as_bound(adapter *self, adapter_options *defaults, weir_param *more);
void dress_as_sketch(adapter *self);

#endif
