#include "config/bind.h"

#include "config/yaml.h"
#include "util/components.h"
#include "util/numbering.h"

#include <string.h>
#include <strings.h>

static bool check_range(const config_node *node, const weir_param *param, double value,
                        failure *why)
{
    return weir_param_allows(param, value) ||
           config_fail(why, node, "%s is %s; it must be %s%s", param->name, node->text,
                       weir_param_range(param).text,
                       param->type == WEIR_PARAM_DURATION ? " seconds" : "");
}

static bool mistyped(const config_node *node, const weir_param *param, const char *wanted,
                     failure *why)
{
    return config_fail(why, node, "%s is '%s'; it must be %s", param->name, node->text, wanted);
}

static bool parse_flag(const char *word, bool *flag)
{
    *flag = strcasecmp(word, "true") == 0 || strcasecmp(word, "yes") == 0;
    return *flag || strcasecmp(word, "false") == 0 || strcasecmp(word, "no") == 0;
}

static bool read_choice(const config_node *node, const weir_param *param, int *choice, failure *why)
{
    suggestion mend = {.wrong = node->text};
    for (*choice = 0; param->choices[*choice]; ++*choice) {
        if (string_equal(param->choices[*choice], node->text))
            return true;
        suggestion_offer(&mend, param->choices[*choice]);
    }
    return config_fail(why, node, "unknown %s '%s'; %s", param->name, node->text,
                       suggestion_text(&mend));
}

static bool read_reals(const config_node *node, const weir_param *param, weir_real_list *list,
                       failure *why)
{
    list->count = config_length(node);
    if (list->count < 1 || list->count > WEIR_LIST_MAX)
        return config_fail(why, node, "%s has %zu numbers; it takes 1 to %d", param->name,
                           list->count, WEIR_LIST_MAX);
    weir_param each = *param;
    each.type = WEIR_PARAM_REAL;
    for (size_t i = 0; i < list->count; i++)
        if (!config_read(config_item(node, i), &each, &list->items[i], why))
            return false;
    return true;
}

bool config_read(const config_node *node, const weir_param *param, void *member, failure *why)
{
    if (node->shape == CONFIG_SCALAR && !node->quoted && !*node->text)
        return config_fail(why, node, "%s has no value", param->name);
    if (node->shape != CONFIG_SCALAR && param->type != WEIR_PARAM_NODE &&
        param->type != WEIR_PARAM_REALS)
        return config_fail(why, node, "%s takes one value, not a %s", param->name,
                           node->shape == CONFIG_LIST ? "list; only keys under sweep multiply"
                                                      : "map");
    switch (param->type) {
    case WEIR_PARAM_INT:
        if (param->automatic && string_equal(node->text, "auto")) {
            *(int64_t *)member = -1;
            return true;
        }
        return parse_integer(node->text, member)
                   ? check_range(node, param, (double)*(int64_t *)member, why)
                   : mistyped(node, param,
                              param->automatic ? "a whole number, or auto" : "a whole number", why);
    case WEIR_PARAM_REAL:
        return parse_real(node->text, member) ? check_range(node, param, *(double *)member, why)
                                              : mistyped(node, param, "a number, such as 0.5", why);
    case WEIR_PARAM_REALS:
        return read_reals(node, param, member, why);
    case WEIR_PARAM_DURATION:
        return parse_duration(node->text, member)
                   ? check_range(node, param, (double)*(int64_t *)member / 1e9, why)
                   : mistyped(node, param,
                              "a duration with a unit (us, ms, s, m, h or d), such as 10s", why);
    case WEIR_PARAM_SEED:
        return parse_unsigned(node->text, member) ||
               mistyped(node, param, "a whole number from 0 to 2^64 - 1", why);
    case WEIR_PARAM_BOOL:
        if (!parse_flag(node->text, member))
            return mistyped(node, param, "true or false", why);
        *(bool *)member ^= param->inverted;
        return true;
    case WEIR_PARAM_CHOICE:
        return read_choice(node, param, member, why);
    case WEIR_PARAM_TEXT:
        *(const char **)member = node->text;
        break;
    case WEIR_PARAM_NODE:
        *(const config_node **)member = node;
        break;
    }
    return true;
}

static bool report_unknown(const config_node *entry, const config_section *sections, size_t count,
                           failure *why)
{
    suggestion mend = {.wrong = entry->key};
    for (size_t i = 0; i < count; i++)
        for (const weir_param *param = sections[i].descriptor->params; param && param->name;
             param++)
            suggestion_offer(&mend, param->name);
    return config_fail(why, entry, "unknown key '%s' in %s; %s", entry->key,
                       sections->descriptor->name, suggestion_text(&mend));
}

static bool bind_entry(const config_node *entry, const config_section *sections, size_t count,
                       failure *why)
{
    for (size_t i = 0; i < count; i++)
        for (const weir_param *param = sections[i].descriptor->params; param && param->name;
             param++)
            if (string_equal(param->name, entry->key))
                return config_is_null(entry) ||
                       config_read(entry, param, (char *)sections[i].options + param->offset, why);
    return report_unknown(entry, sections, count, why);
}

bool config_bind_sections(const config_node *map, const config_section *sections, size_t count,
                          failure *why)
{
    const char *owner = sections->descriptor->name;
    for (size_t i = 0; i < count; i++) {
        const weir_descriptor *descriptor = sections[i].descriptor;
        if (descriptor->defaults)
            memcpy(sections[i].options, descriptor->defaults, descriptor->options_size);
        else if (descriptor->options_size)
            memset(sections[i].options, 0, descriptor->options_size);
    }
    if (map && map->shape != CONFIG_MAP)
        return config_fail(why, map, "%s must be a map, as in {key: value}", owner);
    for (size_t i = 0; map && i < map->count; i++)
        if (!bind_entry(map->items[i], sections, count, why))
            return false;
    for (size_t i = 0; i < count; i++)
        for (const weir_param *param = sections[i].descriptor->params; param && param->name;
             param++)
            if (param->required && !config_find(map, param->name))
                return config_fail(why, map, "%s needs '%s': %s", owner, param->name, param->help);
    return true;
}

bool config_bind(const config_node *map, const weir_descriptor *descriptor, void *options,
                 failure *why)
{
    return config_bind_sections(map, &(config_section){descriptor, options}, 1, why);
}

const weir_descriptor *config_choose(const config_node *name, const weir_registry *registry,
                                     failure *why)
{
    const weir_descriptor *found = components_find(registry, name->text);
    if (found)
        return found;
    suggestion mend = {.wrong = name->text};
    for (const weir_descriptor *const *entry = components_of(registry); *entry; entry++)
        suggestion_offer(&mend, (*entry)->name);
    config_failure_set(why, name, "unknown %s '%s'; %s", registry->name, name->text,
                       suggestion_text(&mend));
    return NULL;
}

typedef struct {
    const char *type, *label;
} component_name;

static const weir_param name_params[] = {
    {.name = "type", .type = WEIR_PARAM_TEXT, .offset = offsetof(component_name, type)},
    {.name = "label", .type = WEIR_PARAM_TEXT, .offset = offsetof(component_name, label)},
    {0},
};
static const weir_descriptor name_descriptor = {.params = name_params,
                                                .options_size = sizeof(component_name)};

bool config_component(arena *memory, const config_node *node, const weir_registry *registry,
                      component *found, failure *why)
{
    const config_node *map =
        node->shape == CONFIG_SCALAR ? config_with(memory, NULL, "type", node) : node;
    const config_node *type = config_find(map, "type");
    if (!type)
        return config_fail(why, node, "write the %s as NAME, or as {type: NAME, ...}",
                           registry->name);
    const weir_descriptor *descriptor = config_choose(type, registry, why);
    if (!descriptor)
        return false;

    component_name name = {0};
    void *options = arena_new(memory, 1, descriptor->options_size);
    config_section sections[] = {{descriptor, options}, {&name_descriptor, &name}};
    if (!config_bind_sections(map, sections, LENGTH(sections), why))
        return false;
    *found = (component){descriptor, options, name.label ? name.label : descriptor->name, node};
    return *found->label || config_fail(why, node, "a label cannot be empty");
}

bool config_components(arena *memory, const config_node *node, const char *fallback,
                       const weir_registry *registry, component_list *found, failure *why)
{
    if (!node && fallback && !(node = config_parse_argument(memory, "the defaults", fallback, why)))
        return false;
    found->count = config_length(node);
    found->items = arena_new(memory, found->count, sizeof *found->items);
    numbering labels = {0};
    bool bound = true;
    for (size_t i = 0; bound && i < found->count; i++) {
        component *item = &found->items[i];
        bound =
            config_component(memory, config_item(node, i), registry, item, why) &&
            (numbering_add(&labels, item->label) == i ||
             config_fail(why, item->node, "the %s '%s' is listed twice; give one of them a label",
                         registry->name, item->label));
    }
    numbering_free(&labels);
    return bound;
}
