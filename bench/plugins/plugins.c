#include "plugins/plugins.h"

#include "plugins/adapter.h"
#include "plugins/remote.h"
#include "plugins/shared_object.h"
#include "util/files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    MAX_FILES = 64,
    MAX_FILE_BYTES = 1 << 30
};

typedef struct {
    const config_node *file, *depends;
} entry_options;

static const weir_param entry_params[] = {
    {"file", WEIR_PARAM_NODE, offsetof(entry_options, file), .required = true,
     .help = "a .py file, a shared object, or any program that speaks the pipe protocol"},
    {"depends", WEIR_PARAM_NODE, offsetof(entry_options, depends),
     .help = "further files whose change should recompute its rows, such as those it imports"},
    {0},
};

const weir_descriptor plugin_descriptor = {"plugins",
                                           "an item of `plugins`: a path alone, or these keys",
                                           entry_params, sizeof(entry_options), NULL};

static arena lasting;
static plugin_file files[MAX_FILES];
static size_t file_count;

static const char *find_file(const config_node *name, const char *folder, failure *why)
{
    if (name->shape != CONFIG_SCALAR) {
        config_failure_set(why, name, "this must be the path of a file");
        return NULL;
    }
    char *joined = path_join(folder, name->text), *found = realpath(joined, NULL);
    if (!found)
        config_failure_set(why, name, "plug-in %s: %s", name->text, strerror(errno));
    free(joined);
    return found ? arena_keep(&lasting, found) : NULL;
}

static bool hash_files(plugin_file *into, const config_node *depends, const char *folder,
                       failure *why)
{
    XXH128_hash_t joined[2] = {{0}};
    for (size_t i = 0; i <= config_length(depends); i++) {
        const char *path = i ? find_file(config_item(depends, i - 1), folder, why) : into->path;
        text content = {0};
        bool ok = path && file_read(path, MAX_FILE_BYTES, &content, why);
        joined[1] = XXH3_128bits(content.bytes, content.length);
        joined[0] = i ? XXH3_128bits(joined, sizeof joined) : joined[1];
        free(content.bytes);
        if (!ok)
            return false;
    }
    into->hash =
        arena_printf(&lasting, "%016" PRIx64 "%016" PRIx64, joined[0].high64, joined[0].low64);
    return true;
}

static bool add_components(const plugin_file *file, failure *why)
{
    bool in_process = string_ends_with(file->name, ".so") || strstr(basename(file->path), ".so.");
    const weir_plugin *const *tables =
        in_process ? shared_object_open(file, why) : remote_open(&lasting, file, why);
    if (tables && !tables[0])
        return fail(why, "plug-in %s defines no method, shedder, bound or sketch", file->name);
    for (size_t i = 0; tables && tables[i]; i++)
        if (!adapter_add(&lasting, file, tables[i], in_process, why))
            return fail(why, "plug-in %s: %s", file->name, why->message);
    return tables != NULL;
}

static bool read_entry(const config_node *entry, entry_options *given, failure *why)
{
    *given = (entry_options){entry, NULL};
    return entry->shape != CONFIG_MAP || config_bind(entry, &plugin_descriptor, given, why);
}

static bool load_entry(const config_node *entry, const char *folder, failure *why)
{
    entry_options given;
    if (!read_entry(entry, &given, why))
        return false;
    plugin_file found = {.name = arena_printf(&lasting, "%s", given.file->text),
                         .path = find_file(given.file, folder, why)};
    if (!found.path || !hash_files(&found, given.depends, folder, why))
        return false;
    for (plugin_file *known = files; known < files + file_count; known++) {
        if (!string_equal(known->path, found.path))
            continue;
        /* An earlier mention may have said nothing of what the file depends on. */
        known->hash = given.depends ? found.hash : known->hash;
        return true;
    }
    if (file_count == MAX_FILES)
        return config_fail(why, entry, "more than the limit of %d plug-in files", MAX_FILES);
    files[file_count] = found;
    return add_components(&files[file_count++], why);
}

bool plugins_load(const config_node *listed, const char *folder, failure *why)
{
    for (size_t i = 0; i < config_length(listed); i++)
        if (!load_entry(config_item(listed, i), folder, why))
            return false;
    return true;
}

bool plugins_load_file(const char *path, failure *why)
{
    return load_entry(config_scalar(&lasting, "", path), ".", why);
}

bool plugins_expect(const config_node *listed, const char *folder, failure *why)
{
    bool is_taken[MAX_FILES] = {0};
    for (size_t i = 0; i < config_length(listed); i++) {
        entry_options given;
        if (!read_entry(config_item(listed, i), &given, why))
            return false;
        /* Two files may have one name, and are then taken in their order. */
        size_t index = 0;
        while (index < file_count && (is_taken[index] || !string_equal(basename(files[index].name),
                                                                       basename(given.file->text))))
            index++;
        if (index == file_count)
            return fail(why,
                        "it was made with the plug-in %s, and a result never loads code by "
                        "itself; if you trust that file, name it with --plugin",
                        given.file->text);
        is_taken[index] = true;
        if (!hash_files(&files[index], given.depends, folder, why))
            return false;
    }
    return true;
}

size_t plugins_count(void)
{
    return file_count;
}

const plugin_file *plugins_at(size_t index)
{
    return &files[index];
}

static const adapter *adapter_of(const weir_descriptor *descriptor)
{
    const adapter *each = adapters();
    while (each && &each->descriptor != descriptor)
        each = each->next;
    return each;
}

double plugins_call_time(const weir_descriptor *descriptor)
{
    const adapter *found = adapter_of(descriptor);
    return found && !found->in_process ? 5e4 : 0;
}

const char *plugins_hash_named(const char *type_name)
{
    for (const adapter *each = adapters(); each; each = each->next)
        if (string_equal(each->descriptor.name, type_name))
            return each->file->hash;
    return NULL;
}
