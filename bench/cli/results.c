#include "cli/results.h"

#include <string.h>

name_list operands_part(const invocation *call, name_list *rest)
{
    name_list files = {0};
    *rest = (name_list){0};
    for (size_t i = 0; i < call->operand_count; i++) {
        const char *operand = call->operands[i];
        bool is_file =
            !i || string_ends_with(operand, ".h5") || strchr(operand, '/') || result_is_at(operand);
        names_add(call->memory, is_file ? &files : rest, operand);
    }
    return files;
}

bool pairs_read(arena *memory, const char *name, const config_node *given,
                const config_node **pairs, failure *why)
{
    *pairs = NULL;
    for (size_t i = 0; i < config_length(given); i++) {
        const char *pair = config_item(given, i)->text, *sign = strchr(pair, '=');
        if (!sign || sign == pair)
            return fail(why, "%s is '%s'; it must be KEY=VALUE, as in method=raw", name, pair);
        const char *key = arena_printf(memory, "%.*s", (int)(sign - pair), pair);
        *pairs = config_with(memory, *pairs, key,
                             config_with_item(memory, config_find(*pairs, key),
                                              config_scalar(memory, name, sign + 1)));
    }
    return true;
}
