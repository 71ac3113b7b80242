#include "plugins/adapter.h"

#include "util/components.h"

#include <math.h>

static adapter *first_adapter;

const adapter *adapters(void)
{
    return first_adapter;
}

bool adapter_serves(const adapter *self, const char *query)
{
    const char *listed = self->table.queries;
    for (size_t length; listed && *(listed += strspn(listed, " ,")); listed += length) {
        length = strcspn(listed, " ,");
        if (length == strlen(query) && strncmp(listed, query, length) == 0)
            return true;
    }
    return !listed;
}

/* Names end up in configs, columns and file names. */
static bool is_name(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return name && *name && strlen(name) <= 40 && !name[strspn(name, allowed)] &&
           !strchr("0123456789", *name);
}

static bool check_calls(const weir_plugin *table, failure *why)
{
    int families = !!table->estimate + !!table->shed + !!table->interval + !!table->update;
    if (families != 1 || !table->update != !table->query)
        return fail(why, "%s must set one of estimate, shed, interval, or update with query",
                    table->name);
    if (!table->create || !table->destroy)
        return fail(why, "%s must set create and destroy", table->name);
    uint64_t known_flags = 2 * WEIR_PLUGIN_INDEPENDENT - 1;
    return !(table->flags & ~known_flags) ||
           fail(why, "%s sets a flag that only a later release of weir knows", table->name);
}

static bool read_table(const weir_plugin *given, weir_plugin *table, failure *why)
{
    weir_error error;
    if (given->size < WEIR_SIZE_THROUGH(weir_plugin, query))
        return fail(why, "a table's size is %zu; set it to sizeof(weir_plugin)", given->size);
    if (weir_tail_check(given, sizeof *table, "a table", &error))
        return fail(why, "%s", error.message);
    memcpy(table, given, given->size < sizeof *table ? given->size : sizeof *table);
    static const weir_plugin_param none[1];
    table->params = table->params ? table->params : none;
    if (!is_name(table->name))
        return fail(why, "'%s' cannot be a name, which has at most 40 letters, digits and _",
                    table->name ? table->name : "");
    return check_calls(table, why);
}

static bool adapt_param(const weir_plugin_param *given, size_t index, weir_param *made,
                        adapter_options *defaults, failure *why)
{
    static const weir_param_type types[] = {[WEIR_PLUGIN_REAL] = WEIR_PARAM_REAL,
                                            [WEIR_PLUGIN_INT] = WEIR_PARAM_INT,
                                            [WEIR_PLUGIN_BOOL] = WEIR_PARAM_BOOL,
                                            [WEIR_PLUGIN_TEXT] = WEIR_PARAM_TEXT};
    if (!is_name(given->name) || string_equal(given->name, "type") ||
        string_equal(given->name, "label"))
        return fail(why, "'%s' cannot be the name of a parameter", given->name);
    if ((size_t)given->type >= LENGTH(types))
        return fail(why, "the parameter %s has an unknown type", given->name);
    bool is_open = given->min == -INFINITY && given->max == INFINITY;
    *made = (weir_param){.name = given->name,
                         .type = types[given->type],
                         .offset = offsetof(adapter_options, values) + index * sizeof(double),
                         .min = is_open ? 0 : given->min,
                         .max = is_open ? 0 : given->max,
                         .required = given->required,
                         .help = given->help ? given->help : given->name};
    double number = given->fallback.number;
    if (given->type == WEIR_PLUGIN_INT && !(fabs(number) <= 0x1p53 && number == floor(number)))
        return fail(why, "the default of %s is %g, which is no whole number", given->name, number);
    if (given->type == WEIR_PLUGIN_REAL)
        defaults->values[index].real = number;
    else if (given->type == WEIR_PLUGIN_INT)
        defaults->values[index].integer = (int64_t)number;
    else if (given->type == WEIR_PLUGIN_BOOL)
        defaults->values[index].flag = number != 0;
    else
        defaults->values[index].words = given->fallback.text;
    return true;
}

static bool check_distinct(const weir_param *params, failure *why)
{
    for (const weir_param *one = params; one->name; one++)
        for (const weir_param *other = params; other < one; other++)
            if (string_equal(one->name, other->name))
                return fail(why,
                            "it has two parameters named %s (a bound gets min, max and all_windows "
                            "by itself)",
                            one->name);
    return true;
}

static bool dress(arena *memory, adapter *self, failure *why)
{
    const weir_plugin *table = &self->table;
    adapter_options *defaults = arena_new(memory, 1, sizeof *defaults);
    *defaults = (adapter_options){.owner = self, .min = -INFINITY, .max = INFINITY};
    weir_param *params = arena_new(memory, MAX_PLUGIN_PARAMS + 4, sizeof *params);
    size_t count = 0;
    for (; table->params[count].name; count++) {
        if (count == MAX_PLUGIN_PARAMS)
            return fail(why, "it has more than the limit of %d parameters", MAX_PLUGIN_PARAMS);
        if (!adapt_param(&table->params[count], count, &params[count], defaults, why))
            return false;
    }
    if (table->estimate)
        dress_as_method(self);
    else if (table->shed)
        dress_as_shedder(self, defaults);
    else if (table->interval)
        dress_as_bound(self, defaults, params + count);
    else
        dress_as_sketch(self);
    defaults->head.method.size = sizeof *defaults;
    self->descriptor =
        (weir_descriptor){table->name,
                          arena_printf(memory, "%s (from %s)",
                                       table->help ? table->help : table->name, self->file->name),
                          params->name ? params : NULL, sizeof *defaults, defaults};
    return check_distinct(params, why);
}

bool adapter_add(arena *memory, const plugin_file *file, const weir_plugin *table, bool in_process,
                 failure *why)
{
    adapter *self = arena_new(memory, 1, sizeof *self);
    self->file = file;
    self->in_process = in_process;
    if (!read_table(table, &self->table, why))
        return false;
    const char *name = self->table.name;
    self->title = arena_printf(memory, "%s (%s)", name, file->name);
    if (!dress(memory, self, why))
        return fail(why, "%s: %s", name, why->message);

    adapter **end = &first_adapter;
    for (; *end; end = &(*end)->next)
        if (string_equal((*end)->descriptor.name, name))
            return fail(why, "the name %s is taken by %s", name, (*end)->file->name);
    /* docs/plugins.md promises that built-ins added after 1.1 will yield their names instead. */
    if (components_find(self->registry, name))
        return fail(why, "the name %s is taken by a built-in %s", name, self->registry->name);
    *end = self;
    components_add(self->registry, &self->descriptor);
    return true;
}
