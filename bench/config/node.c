#include "config/node.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const config_node *find_key(const config_node *map, const char *key, size_t length)
{
    for (size_t i = 0; map && map->shape == CONFIG_MAP && i < map->count; i++)
        if (strncmp(map->items[i]->key, key, length) == 0 && !map->items[i]->key[length])
            return map->items[i];
    return NULL;
}

const config_node *config_find(const config_node *map, const char *key)
{
    const config_node *found = find_key(map, key, strlen(key));
    return found && !config_is_null(found) ? found : NULL;
}

const config_node *config_find_path(const config_node *map, const char *dotted_path)
{
    size_t length = strcspn(dotted_path, ".");
    const config_node *step = find_key(map, dotted_path, length);
    if (dotted_path[length])
        return config_find_path(step, dotted_path + length + 1);
    return step && !config_is_null(step) ? step : NULL;
}

size_t config_length(const config_node *node)
{
    if (!node)
        return 0;
    return node->shape == CONFIG_LIST ? node->count : 1;
}

const config_node *config_item(const config_node *node, size_t index)
{
    return node->shape == CONFIG_LIST ? node->items[index] : node;
}

static bool spells_null(const char *word)
{
    return string_equal(word, "null") || string_equal(word, "~") || string_equal(word, "Null") ||
           string_equal(word, "NULL");
}

bool config_is_null(const config_node *node)
{
    return node->shape == CONFIG_SCALAR && !node->quoted && spells_null(node->text);
}

void config_failure_set(failure *why, const config_node *at, const char *format, ...)
{
    failure cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    if (!at || !*at->origin)
        failure_set(why, "%s", cause.message);
    else if (at->line)
        failure_set(why, "%s:%zu: %s", at->origin, at->line, cause.message);
    else
        failure_set(why, "%s: %s", at->origin, cause.message);
}

config_node *config_copy(arena *memory, const config_node *node)
{
    config_node *copy = arena_new(memory, 1, sizeof *copy);
    *copy = *node;
    if (node->shape != CONFIG_SCALAR)
        copy->items = arena_new(memory, node->count + 1, sizeof *copy->items);
    for (size_t i = 0; i < node->count; i++)
        copy->items[i] = node->items[i];
    return copy;
}

const config_node *config_scalar(arena *memory, const char *origin, const char *value)
{
    return config_copy(memory, &(config_node){.key = "",
                                              .text = arena_printf(memory, "%s", value),
                                              .quoted = spells_null(value),
                                              .origin = origin});
}

static config_node empty_at(const config_node *place, config_shape shape)
{
    return (config_node){.shape = shape,
                         .key = "",
                         .text = "",
                         .origin = place ? place->origin : "",
                         .line = place ? place->line : 0};
}

static const config_node *keyed(arena *memory, const config_node *node, const char *key)
{
    if (string_equal(node->key, key))
        return node;
    config_node *copy = arena_new(memory, 1, sizeof *copy);
    *copy = *node;
    copy->key = *key ? arena_printf(memory, "%s", key) : "";
    return copy;
}

/* `index` may be one past the end. A NULL item removes the one that is there. */
static const config_node *with_item(arena *memory, const config_node *parent, size_t index,
                                    const config_node *item)
{
    config_node *copy = config_copy(memory, parent);
    if (item) {
        copy->items[index] = item;
        copy->count += index == parent->count;
    } else if (index < parent->count) {
        for (copy->count--; index < copy->count; index++)
            copy->items[index] = copy->items[index + 1];
    }
    return copy;
}

const config_node *config_with(arena *memory, const config_node *map, const char *key,
                               const config_node *value)
{
    bool is_absent = !map || config_is_null(map);
    if (!is_absent && map->shape != CONFIG_MAP)
        return map;
    config_node empty = empty_at(value, CONFIG_MAP);
    if (is_absent)
        map = &empty;
    size_t index = 0;
    while (index < map->count && !string_equal(map->items[index]->key, key))
        index++;
    return with_item(memory, map, index, value ? keyed(memory, value, key) : NULL);
}

const config_node *config_with_item(arena *memory, const config_node *list, const config_node *item)
{
    config_node empty = empty_at(item, CONFIG_LIST);
    if (!list)
        list = &empty;
    if (list->shape != CONFIG_LIST)
        list = config_with_item(memory, NULL, list);
    return with_item(memory, list, list->count, keyed(memory, item, ""));
}

static const char *item_name(const config_node *item)
{
    const config_node *name = config_find(item, "label");
    if (!name)
        name = config_find(item, "type");
    return name ? name->text : item->text;
}

static bool find_item(const config_node *list, const char *step, const config_node *at,
                      size_t *index, failure *why)
{
    suggestion mend = {.wrong = step};
    for (*index = 0; *index < list->count; ++*index) {
        if (string_equal(item_name(list->items[*index]), step))
            return true;
        suggestion_offer(&mend, item_name(list->items[*index]));
    }
    uint64_t position;
    if (!parse_unsigned(step, &position) || position >= list->count)
        return config_fail(why, at, "the list '%s' has no item '%s'; %s", list->key, step,
                           suggestion_text(&mend));
    *index = position;
    return true;
}

/* The axes of a sweep and the overrides of a case have dots in their own keys. */
static size_t step_length(const config_node *parent, const char *path, bool under_sweep)
{
    for (size_t length = strlen(path); length > 0; length--)
        if ((!path[length] || path[length] == '.') && find_key(parent, path, length))
            return length;
    return under_sweep ? strlen(path) : strcspn(path, ".");
}

static bool override(arena *memory, const config_node **node, const char *path, size_t depth,
                     bool under_sweep, const config_node *value, failure *why)
{
    const config_node *parent = *node;
    if (parent && parent->shape == CONFIG_SCALAR)
        parent = config_with(memory, NULL, "type", parent);
    size_t length = step_length(parent, path, under_sweep);
    if (!length || depth > 32)
        return config_fail(why, value, "the key has an empty step, or too many");
    const char *step = arena_printf(memory, "%.*s", (int)length, path);

    bool in_list = parent && parent->shape == CONFIG_LIST;
    size_t index = 0;
    if (in_list && !find_item(parent, step, value, &index, why))
        return false;
    const config_node *child = in_list ? parent->items[index] : config_find(parent, step);
    if (!path[length])
        child = config_is_null(value) ? NULL : value;
    else if ((child || !config_is_null(value)) &&
             !override(memory, &child, path + length + 1, depth + 1,
                       depth == 0 && string_equal(step, "sweep"), value, why))
        return false;

    if (in_list)
        *node = with_item(memory, parent, index, child ? keyed(memory, child, "") : NULL);
    else
        *node = config_with(memory, parent, step, child);
    return true;
}

const config_node *config_override(arena *memory, const config_node *root, const char *dotted_path,
                                   const config_node *value, failure *why)
{
    return override(memory, &root, dotted_path, 0, false, value, why) ? root : NULL;
}
