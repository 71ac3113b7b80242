/* Loading plug-ins. Their components join the registries, through util/components.h, for as long as
 * the program runs. Load before any thread starts, and only what the user has named: never a file
 * that a result names. */
#ifndef BENCH_PLUGINS_PLUGINS_H
#define BENCH_PLUGINS_PLUGINS_H

#include "config/bind.h"

typedef struct {
    const char *name; /* as the user wrote it */
    const char *path; /* absolute */
    const char *hash; /* XXH3-128 in hex, of its bytes and those of the files that it depends on */
} plugin_file;

/* A config's `plugins`, which may be NULL: each is PATH or {file: PATH, depends: [PATH, ...]}, with
 * paths that start at `folder`. A file that is loaded already is passed over. */
bool plugins_load(const config_node *listed, const char *folder, failure *why);
bool plugins_load_file(const char *path, failure *why);

/* For the `plugins` of a config that a result holds. It loads nothing: each must have been loaded
 * already, from a file of the same name. It takes up what they depend on. */
bool plugins_expect(const config_node *listed, const char *folder, failure *why);

size_t plugins_count(void);
const plugin_file *plugins_at(size_t index);

/* The hash of the file that defines a component; NULL for a built-in one. */
const char *plugins_hash_named(const char *type_name);

/* Roughly what one call of the component takes however few its series are, in nanoseconds: a trip
 * through the pipe and into NumPy. 0 for one that runs in this process. */
double plugins_call_time(const weir_descriptor *descriptor);

/* For a command's member `const config_node *plugin`, which goes to plugins_load with folder ".".
 */
#define PLUGIN_OPTION(options)                                                                     \
    {                                                                                              \
        "plugin", WEIR_PARAM_NODE, offsetof(options, plugin),                                      \
            .help = "a plug-in file to load; may be repeated"                                      \
    }

#endif
