#include "report/select/schema.h"

#include "report/select/filter.h"

#include <string.h>

static bool says(const config_node *field, const char *key, const char *value)
{
    const config_node *given = config_find(field, key);
    return given && string_equal(given->text, value);
}

static bool has_role(const config_node *field, const char *role)
{
    return says(field, "role", role);
}

static void add_fields(arena *memory, name_list *names, const config_node *fields, const char *role)
{
    for (size_t i = 0; fields && i < fields->count; i++)
        if (has_role(fields->items[i], role))
            names_add_once(memory, names, fields->items[i]->key);
}

static name_list keys_of(arena *memory, const config_node *map)
{
    name_list keys = {0};
    for (size_t i = 0; map && i < map->count; i++)
        names_add(memory, &keys, map->items[i]->key);
    return keys;
}

name_list schema_tables(const schema *self, arena *memory)
{
    return names_union(memory, names_of(memory, SUMMARY), keys_of(memory, self->tables));
}

name_list schema_dimensions(const schema *self, arena *memory, const char *table_name)
{
    name_list names = keys_of(memory, self->axes);
    names_add_once(memory, &names, "output");
    add_fields(memory, &names, config_find(self->tables, table_name), "key");
    add_fields(memory, &names, config_find(self->tables, table_name), "trial");
    for (size_t i = 0; string_equal(table_name, SUMMARY) && i < self->tables->count; i++) {
        name_list metrics = {0};
        add_fields(memory, &metrics, self->tables->items[i], "metric");
        if (metrics.count)
            add_fields(memory, &names, self->tables->items[i], "key");
    }
    return names;
}

name_list schema_values(const schema *self, arena *memory, const char *table_name)
{
    name_list names = {0};
    for (size_t i = 0; string_equal(table_name, SUMMARY) && i < self->tables->count; i++)
        add_fields(memory, &names, self->tables->items[i], "metric");
    const config_node *fields = config_find(self->tables, table_name);
    add_fields(memory, &names, fields, "metric");
    add_fields(memory, &names, fields, "data");
    if (fields && schema_first_with_use(self, fields, USE_TRUTH) &&
        schema_first_with_use(self, fields, USE_ANSWER))
        names_add_once(memory, &names, RELATIVE_ERROR);
    return names;
}

const config_node *schema_owner(const schema *self, const char *table_name, const char *value)
{
    if (!string_equal(table_name, SUMMARY))
        return config_find(self->tables, table_name);
    for (size_t i = 0; i < self->tables->count; i++)
        if (has_role(config_find(self->tables->items[i], value), "metric"))
            return self->tables->items[i];
    return NULL;
}

bool schema_ignores(const schema *self, const char *table_name, const char *value, const char *axis)
{
    const config_node *fields = schema_owner(self, table_name, value);
    if (fields && string_equal(value, RELATIVE_ERROR) && !config_find(fields, value))
        value = schema_first_with_use(self, fields, USE_ANSWER);
    return value && filter_allows(config_find(config_find(fields, value), "ignores"), axis);
}

name_list schema_with_use(const schema *self, arena *memory, const config_node *fields,
                          const char *use)
{
    name_list names = {0};
    for (size_t t = 0; t < self->tables->count; t++) {
        const config_node *each = self->tables->items[t];
        for (size_t i = 0; (!fields || each == fields) && i < each->count; i++)
            if (says(each->items[i], "use", use))
                names_add_once(memory, &names, each->items[i]->key);
    }
    return names;
}

const char *schema_first_with_use(const schema *self, const config_node *fields, const char *use)
{
    arena memory = {0};
    name_list names = schema_with_use(self, &memory, fields, use);
    const char *first = names.count ? names.items[0] : NULL;
    arena_free(&memory);
    return first;
}

bool schema_has_use(const schema *self, const char *table_name, const char *name, const char *use)
{
    return says(config_find(schema_owner(self, table_name, name), name), "use", use);
}

name_list schema_rivals(const schema *self, arena *memory)
{
    name_list names = schema_with_use(self, memory, NULL, USE_RIVAL);
    for (size_t i = 0; i < self->axes->count; i++) {
        const char *axis = self->axes->items[i]->key;
        if (string_equal(axis, "shedder") || string_equal(axis, RUN))
            names_add_once(memory, &names, axis);
    }
    return names;
}

const char *schema_headline(const schema *self)
{
    return config_length(self->ranked_by) ? config_item(self->ranked_by, 0)->text : NULL;
}

int schema_direction(const schema *self, const char *table_name, const char *value)
{
    const config_node *field = config_find(schema_owner(self, table_name, value), value);
    return says(field, "better", "higher") - says(field, "better", "lower");
}

bool schema_is_measured(const schema *self, const char *metric)
{
    const config_node *fields = schema_owner(self, SUMMARY, metric);
    return fields && filter_allows(self->measured, fields->key);
}

bool schema_is_timed(const schema *self, const char *metric)
{
    return schema_is_measured(self, metric) && !schema_has_use(self, SUMMARY, metric, USE_SIZE);
}

const char *schema_short_name(const schema *self, const char *name)
{
    const char *dot = strrchr(name, '.');
    if (!dot || strlen(dot) <= 3 || string_equal(dot, ".type"))
        return string_starts_with(name, "source.generate.") ? strchr(strchr(name, '.') + 1, '.') + 1
                                                            : name;
    for (size_t i = 0; i < self->axes->count; i++) {
        const char *other = self->axes->items[i]->key;
        if (!string_equal(other, name) &&
            (string_ends_with(other, dot) || string_equal(other, dot + 1)))
            return name;
    }
    return string_starts_with(name, "window.") ? name : dot + 1;
}

const char *schema_label(const schema *self, const char *table_name, const char *name)
{
    static const struct {
        const char *name, *label;
    } usual[] = {{"rate", "sampling rate"},
                 {"epsilon", "tolerated relative error ε"},
                 {"delta", "failure probability δ"},
                 {RELATIVE_ERROR, "relative error"}};

    const config_node *field = config_find(schema_owner(self, table_name, name), name);
    for (size_t i = 0; !field && i < self->tables->count; i++)
        if (has_role(config_find(self->tables->items[i], name), "key"))
            field = config_find(self->tables->items[i], name);
    const config_node *label = config_find(field, "label");
    if (label && *label->text)
        return label->text;
    for (size_t i = 0; i < LENGTH(usual); i++)
        if (string_equal(name, usual[i].name))
            return usual[i].label;
    return schema_short_name(self, name);
}
