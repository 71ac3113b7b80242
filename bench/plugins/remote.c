/* A child describes its components in JSON, which is read as the YAML that it also is. */
#include "plugins/remote.h"

#include "config/yaml.h"
#include "plugins/child.h"
#include "plugins/remote_calls.h"

#include <math.h>
#include <string.h>

typedef struct {
    int family; /* from WEIR_FAMILY_METHOD on */
    const char *name, *help;
    const config_node *params, *queries;
    bool needs_samples, has_alarms, guaranteed, independent;
} component_words;

typedef struct {
    const char *name, *help;
    int type;
    bool required;
    const config_node *fallback;
    double min, max;
} param_words;

#define WORD(words, member, kind)                                                                  \
#member, WEIR_PARAM_##kind, offsetof(words, member), .help = #member

static const weir_descriptor component_keys = {
    .name = "component",
    .params = (const weir_param[]){{WORD(component_words, family, CHOICE), .required = true,
                                    .choices = (const char *const[]){"method", "shedder", "bound",
                                                                     "sketch", NULL}},
                                   {WORD(component_words, name, TEXT), .required = true},
                                   {WORD(component_words, help, TEXT)},
                                   {WORD(component_words, params, NODE)},
                                   {WORD(component_words, queries, NODE)},
                                   {WORD(component_words, needs_samples, BOOL)},
                                   {WORD(component_words, has_alarms, BOOL)},
                                   {WORD(component_words, guaranteed, BOOL)},
                                   {WORD(component_words, independent, BOOL)},
                                   {0}},
    .options_size = sizeof(component_words)};

static const weir_descriptor param_keys = {
    .name = "parameter",
    .params =
        (const weir_param[]){
            {WORD(param_words, name, TEXT), .required = true},
            {WORD(param_words, help, TEXT)},
            {WORD(param_words, type, CHOICE),
             .choices = (const char *const[]){"real", "int", "bool", "text", NULL}},
            {WORD(param_words, required, BOOL)},
            {"default", WEIR_PARAM_NODE, offsetof(param_words, fallback), .help = "default"},
            {WORD(param_words, min, REAL)},
            {WORD(param_words, max, REAL)},
            {0}},
    .options_size = sizeof(param_words),
    .defaults = &(const param_words){.min = -INFINITY, .max = INFINITY}};

static bool read_fallback(const config_node *node, weir_plugin_param *param, failure *why)
{
    weir_param as = {.name = param->name, .help = ""};
    if (param->type == WEIR_PLUGIN_TEXT) {
        as.type = WEIR_PARAM_TEXT;
        return config_read(node, &as, &param->fallback.text, why);
    }
    if (param->type != WEIR_PLUGIN_BOOL) {
        as.type = WEIR_PARAM_REAL;
        return config_read(node, &as, &param->fallback.number, why);
    }
    bool flag = false;
    as.type = WEIR_PARAM_BOOL;
    bool ok = config_read(node, &as, &flag, why);
    param->fallback.number = flag;
    return ok;
}

static bool read_param(const config_node *node, weir_plugin_param *param, failure *why)
{
    param_words words;
    if (!config_bind(node, &param_keys, &words, why))
        return false;
    *param = (weir_plugin_param){.name = words.name,
                                 .help = words.help,
                                 .type = (weir_plugin_param_type)words.type,
                                 .required = words.required,
                                 .fallback = {words.type == WEIR_PLUGIN_REAL ? NAN : 0, NULL},
                                 .min = words.min,
                                 .max = words.max};
    return !words.fallback || read_fallback(words.fallback, param, why);
}

static bool read_component(arena *memory, const config_node *node, remote_component *into,
                           failure *why)
{
    component_words words;
    if (!config_bind(node, &component_keys, &words, why))
        return false;
    weir_plugin_param *params = arena_new(memory, config_length(words.params) + 1, sizeof *params);
    for (size_t i = 0; i < config_length(words.params); i++)
        if (!read_param(config_item(words.params, i), &params[i], why))
            return false;
    text queries = {0};
    for (size_t i = 0; i < config_length(words.queries); i++)
        text_printf(&queries, "%s%s", i ? " " : "", config_item(words.queries, i)->text);
    into->table = (weir_plugin){.size = sizeof(weir_plugin),
                                .name = words.name,
                                .help = words.help,
                                .params = params,
                                .queries = queries.bytes ? arena_keep(memory, queries.bytes) : NULL,
                                .flags = (words.needs_samples ? WEIR_PLUGIN_NEEDS_SAMPLES : 0U) |
                                         (words.has_alarms ? WEIR_PLUGIN_HAS_ALARMS : 0U) |
                                         (words.guaranteed ? WEIR_PLUGIN_GUARANTEED : 0U) |
                                         (words.independent ? WEIR_PLUGIN_INDEPENDENT : 0U)};
    remote_connect(into, (weir_family)(WEIR_FAMILY_METHOD + words.family));
    return true;
}

const weir_plugin *const *remote_tables(arena *memory, const plugin_file *file,
                                        const char *description, failure *why)
{
    const char *origin = arena_printf(memory, "the description of plug-in %s", file->name);
    const config_node *listed = config_parse(memory, origin, description, strlen(description), why);
    if (!listed)
        return NULL;
    const weir_plugin **tables = arena_new(memory, config_length(listed) + 1, sizeof *tables);
    for (size_t i = 0; i < config_length(listed); i++) {
        remote_component *each = arena_new(memory, 1, sizeof *each);
        each->file = file;
        if (!read_component(memory, config_item(listed, i), each, why))
            return NULL;
        tables[i] = &each->table;
    }
    return tables;
}

const weir_plugin *const *remote_open(arena *memory, const plugin_file *file, failure *why)
{
    weir_error error;
    child *first = child_claim(file, &error);
    if (!first) {
        failure_set(why, "plug-in %s: %s", file->name, error.message);
        return NULL;
    }
    const weir_plugin *const *tables = remote_tables(memory, file, child_description(first), why);
    child_release(first);
    return tables;
}
