/* Finds a config and applies its overrides. */
#include "config/yaml.h"
#include "plugins/plugins.h"
#include "run/grid.h"
#include "run/sweep.h"
#include "util/files.h"
#include "util/identity.h"

#include <stdlib.h>
#include <string.h>

/* Beside an installed program, or in the checkout that it was built in. */
const char *shipped_configs(arena *memory)
{
    static const char *const places[] = {"../share/weir/configs", "../configs", "../../configs"};
    const char *program_folder = arena_keep(memory, path_folder(program_path(memory)));
    for (size_t i = 0; i < LENGTH(places); i++) {
        char *found = realpath(arena_printf(memory, "%s/%s", program_folder, places[i]), NULL);
        if (found)
            return arena_keep(memory, found);
    }
    return NULL;
}

static const char *find_config(arena *memory, const char *name)
{
    const char *folder = file_exists(name) ? NULL : shipped_configs(memory);
    const char *shipped = folder ? arena_printf(memory, "%s/%s%s", folder, name,
                                                string_ends_with(name, ".yaml") ? "" : ".yaml")
                                 : name;
    return file_exists(shipped) ? shipped : name;
}

/* Relative paths in a config start at its folder, so those from elsewhere are made absolute. */
static const config_node *anchor_paths(arena *memory, const config_node *node, const char *key,
                                       bool is_path)
{
    is_path |= string_equal(key, "file") || string_ends_with(key, ".file") ||
               string_equal(key, "plugins") || string_starts_with(key, "plugins.");
    config_node *copy = config_copy(memory, node);
    if (is_path && *node->text && !string_equal(node->text, "-") && !config_is_null(node))
        copy->text = arena_keep(memory, path_absolute(node->text));
    for (size_t i = 0; i < node->count; i++)
        copy->items[i] = anchor_paths(memory, node->items[i], node->items[i]->key, is_path);
    return copy;
}

/* A key that is swept is set in the sweep, which would otherwise override the override. */
static bool apply(arena *memory, sweep_config *config, const char *key, const config_node *value,
                  failure *why)
{
    if (grid_owns_key(config->root, key))
        key = arena_printf(memory, "sweep.%s", key);
    config->root = config_override(memory, config->root, key, value, why);
    return config->root != NULL;
}

static bool apply_quick(arena *memory, sweep_config *config, failure *why)
{
    const config_node *changes = config_find(config->root, "quick");
    if (!changes) {
        say_note("the config has no key quick, so it runs at full size");
        return true;
    }
    if (changes->shape != CONFIG_MAP)
        return config_fail(why, changes, "quick must be a map of overrides, as in {trials: 5}");
    config->quick = changes->count > 0;
    for (size_t i = 0; i < changes->count; i++)
        if (!apply(memory, config, changes->items[i]->key, changes->items[i], why))
            return false;
    return true;
}

bool sweep_config_override(arena *memory, sweep_config *config, char *const *overrides,
                           size_t count, failure *why)
{
    bool is_elsewhere = !file_is_same(".", config->folder);
    for (size_t i = 0; i < count; i++) {
        const char *equals = strchr(overrides[i], '=');
        if (!equals)
            return fail(why, "%s: an override is KEY=VALUE, as in trials=5", overrides[i]);
        const char *key = arena_printf(memory, "%.*s", (int)(equals - overrides[i]), overrides[i]);
        const config_node *value = config_parse_argument(memory, overrides[i], equals + 1, why);
        if (value && is_elsewhere)
            value = anchor_paths(memory, value, key, false);
        if (!value || !apply(memory, config, key, value, why))
            return false;
        /* Figures state what --quick set, so that must stay true. */
        const config_node *quick = config_find(config->root, "quick");
        if (config->quick && config_find(quick, key))
            config->root =
                config_with(memory, config->root, "quick", config_with(memory, quick, key, value));
    }
    return true;
}

bool sweep_config_load(arena *memory, const char *path, char *const *overrides,
                       size_t override_count, bool quick, sweep_config *loaded, failure *why)
{
    path = find_config(memory, path);
    *loaded = (sweep_config){
        .root = config_parse_file(memory, path, why),
        .name = arena_keep(memory, path_stem(path)),
        .folder = arena_keep(memory, path_absolute(arena_keep(memory, path_folder(path)))),
    };
    if (!loaded->root)
        return false;
    if (loaded->root->shape != CONFIG_MAP)
        return config_fail(why, loaded->root,
                           "a config is a map of keys, such as `kind: shedding`");
    return (!quick || apply_quick(memory, loaded, why)) &&
           sweep_config_override(memory, loaded, overrides, override_count, why);
}

bool sweep_config_load_plugins(const sweep_config *config, failure *why)
{
    return plugins_load(config_find(config->root, "plugins"), config->folder, why);
}

bool sweep_config_recall(arena *memory, const result *from, const char *path,
                         sweep_config *recalled, failure *why)
{
    const char *yaml = result_get(from, "config");
    *recalled = (sweep_config){
        .root = config_parse(memory, arena_printf(memory, "%s (config)", path), yaml, strlen(yaml),
                             why),
        .name = arena_printf(memory, "%s", result_get(from, "name")),
        .folder = arena_printf(memory, "%s", result_get(from, "config_folder")),
    };
    return recalled->root != NULL;
}
