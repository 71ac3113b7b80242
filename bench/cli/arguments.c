#include "cli/arguments.h"

#include <ctype.h>
#include <string.h>

const char *option_name(arena *memory, const weir_param *param)
{
    char *name = arena_printf(memory, "--%s", param->name);
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    return name;
}

/* 0 if it has none. */
static char option_letter(const command *owner, const weir_param *param)
{
    size_t length = strlen(param->name);
    for (const char *at = owner->short_options; at && (at = strchr(at, '=')); at++)
        if (strncmp(at + 1, param->name, length) == 0 && (!at[length + 1] || at[length + 1] == ' '))
            return at[-1];
    return 0;
}

const char *option_synopsis(arena *memory, const command *owner, const weir_param *param)
{
    static const char *const placeholders[] = {
        [WEIR_PARAM_INT] = " N",       [WEIR_PARAM_REAL] = " X", [WEIR_PARAM_BOOL] = "",
        [WEIR_PARAM_CHOICE] = " NAME", [WEIR_PARAM_SEED] = " N", [WEIR_PARAM_DURATION] = " TIME",
    };
    const char *placeholder = param->type < LENGTH(placeholders) ? placeholders[param->type] : NULL;
    char letter = option_letter(owner, param);
    return arena_printf(memory, "%s%s%s", letter ? arena_printf(memory, "-%c, ", letter) : "",
                        option_name(memory, param), placeholder ? placeholder : " TEXT");
}

/* A lone dash is standard input, and -5 is a number. */
static bool is_option(const char *argument)
{
    return argument[0] == '-' && argument[1] && !isdigit((unsigned char)argument[1]) &&
           argument[1] != '.';
}

/* Sets *attached to the value in --name=value or -xvalue, or to NULL. */
static const weir_param *find_option(arena *memory, const command *owner, const char *argument,
                                     const char **attached, failure *why)
{
    bool is_long = argument[1] == '-';
    size_t length = is_long ? strcspn(argument, "=") : 2;
    *attached = argument[length] ? argument + length + is_long : NULL;
    suggestion mend = {.wrong = arena_printf(memory, "%.*s", (int)length, argument)};
    for (const weir_param *param = owner->descriptor.params; param && param->name; param++) {
        const char *name = option_name(memory, param);
        if (is_long ? string_equal(name, mend.wrong) : option_letter(owner, param) == argument[1])
            return param;
        suggestion_offer(&mend, name);
    }
    failure_set(why, "%s: unknown option %s; %s", owner->descriptor.name, mend.wrong,
                suggestion_text(&mend));
    return NULL;
}

static bool add_option(arena *memory, const weir_param *param, const char *value,
                       const config_node **given, failure *why)
{
    const char *name = option_name(memory, param);
    const config_node *earlier = config_find(*given, param->name);
    if (!value)
        return fail(why, "%s needs a value: %s", name, param->help);
    if (earlier && param->type != WEIR_PARAM_NODE)
        return fail(why, "%s is given twice", name);
    const config_node *node = config_scalar(memory, name, value);
    if (param->type == WEIR_PARAM_NODE)
        node = config_with_item(memory, earlier, node);
    *given = config_with(memory, *given, param->name, node);
    return true;
}

static bool check_complete(const command *chosen, const config_node *given, const invocation *call,
                           failure *why)
{
    const char *name = chosen->descriptor.name;
    if (call->operand_count < chosen->min_operands || call->operand_count > chosen->max_operands)
        return fail(why, "too %s arguments; usage: weir %s %s",
                    call->operand_count < chosen->min_operands ? "few" : "many", name,
                    chosen->usage);
    for (const weir_param *param = chosen->descriptor.params; param && param->name; param++)
        if (param->required && !config_find(given, param->name))
            return fail(why, "%s needs %s: %s", name, option_name(call->memory, param),
                        param->help);
    return true;
}

bool arguments_read(const command *chosen, char **arguments, size_t count, invocation *call,
                    failure *why)
{
    char **operands = arena_new(call->memory, count + 1, sizeof *operands);
    const config_node *given = NULL;
    bool options_ended = false;
    for (size_t i = 0; i < count; i++) {
        if (options_ended || !is_option(arguments[i])) {
            operands[call->operand_count++] = arguments[i];
        } else if (string_equal(arguments[i], "--")) {
            options_ended = true;
        } else {
            const char *value;
            const weir_param *param = find_option(call->memory, chosen, arguments[i], &value, why);
            if (param && !value)
                value = param->type == WEIR_PARAM_BOOL ? "true"
                        : i + 1 < count                ? arguments[++i]
                                                       : NULL;
            if (!param || !add_option(call->memory, param, value, &given, why))
                return false;
        }
    }
    void *options = arena_new(call->memory, 1, chosen->descriptor.options_size);
    call->operands = operands;
    call->options = options;
    call->given = given;
    return check_complete(chosen, given, call, why) &&
           config_bind(given, &chosen->descriptor, options, why);
}
