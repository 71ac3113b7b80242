#include "cli/reading.h"

#include "config/yaml.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_source_key(const char *key)
{
    const weir_param *param = source_descriptor.params;
    while (param->name && !string_equal(param->name, key))
        param++;
    return param->name;
}

const config_node *split_at_commas(arena *memory, const config_node *option)
{
    const config_node *list = NULL;
    for (size_t i = 0; i < option->count; i++) {
        char *rest = arena_printf(memory, "%s", option->items[i]->text);
        while (rest)
            list = config_with_item(memory, list,
                                    config_scalar(memory, option->origin, strsep(&rest, ",")));
    }
    return list;
}

static const config_node *join_conditions(arena *memory, const config_node *option)
{
    const char *joined = option->items[0]->text;
    for (size_t i = 1; i < option->count; i++)
        joined = arena_printf(memory, "%s and %s", joined, option->items[i]->text);
    return config_scalar(memory, option->origin, joined);
}

const config_node *source_of_call(const invocation *call, failure *why)
{
    arena *memory = call->memory;
    if (!call->operand_count && isatty(STDIN_FILENO)) {
        failure_set(why, "name a file or pipe one in; - reads what you type");
        return NULL;
    }
    const config_node *files = call->operand_count ? NULL : config_scalar(memory, "", "-");
    for (size_t i = 0; i < call->operand_count; i++)
        files = config_with_item(memory, files, config_scalar(memory, "", call->operands[i]));

    const config_node *map = config_with(memory, NULL, "file", files);
    for (size_t i = 0; call->given && i < call->given->count; i++) {
        const config_node *option = call->given->items[i];
        const char *key = option->key;
        if (string_equal(key, "key") || string_equal(key, "flow"))
            option = split_at_commas(memory, option);
        else if (string_equal(key, "where"))
            option = join_conditions(memory, option);
        if (is_source_key(key))
            map = config_with(memory, map, key, option->count == 1 ? option->items[0] : option);
    }
    return map;
}

bool component_of_option(const invocation *call, const char *option, const char *typed,
                         const weir_registry *registry, component *found, failure *why)
{
    const config_node *node = config_parse_argument(call->memory, option, typed, why);
    return node && config_component(call->memory, node, registry, found, why);
}

void say_rows_read(const file_reader *reader)
{
    const input_record *records;
    size_t count = file_reader_inputs(reader, &records);
    inputs_say(records, count);
}

bool succeeded(weir_status status, const weir_error *error, failure *why)
{
    return status == WEIR_OK || fail(why, "%s", error->message);
}
