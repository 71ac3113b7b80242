#include "cli/command.h"
#include "report/exhibits.h"
#include "report/tables/pivot.h"

#include <string.h>

typedef struct {
    const config_node *where, *rows, *columns;
    sheet_format format;
} table_options;

static const weir_param params[] = {
    {"where", WEIR_PARAM_NODE, offsetof(table_options, where),
     .help = "KEY=VALUE: keep those rows; repeat it for more keys, or more values of one"},
    {"rows", WEIR_PARAM_NODE, offsetof(table_options, rows),
     .help = "a dimension for the rows of a pivot; may be repeated"},
    {"columns", WEIR_PARAM_NODE, offsetof(table_options, columns),
     .help = "likewise, for its columns"},
    {"format", WEIR_PARAM_CHOICE, offsetof(table_options, format),
     .choices = (const char *const[]){"text", "csv", "markdown", "latex", NULL},
     .help = "how to print it"},
    {0},
};

static bool read_where(arena *memory, const config_node *given, const config_node **where,
                       failure *why)
{
    *where = NULL;
    for (size_t i = 0; i < config_length(given); i++) {
        const char *pair = config_item(given, i)->text, *sign = strchr(pair, '=');
        if (!sign || sign == pair)
            return fail(why, "--where is '%s'; it must be KEY=VALUE, as in method=raw", pair);
        const char *key = arena_printf(memory, "%.*s", (int)(sign - pair), pair);
        *where = config_with(memory, *where, key,
                             config_with_item(memory, config_find(*where, key),
                                              config_scalar(memory, "--where", sign + 1)));
    }
    return true;
}

/* The command's choices go over the spec's own; `metric` stands for y. */
static bool amend(const invocation *call, const config_node *where, spec *wanted, failure *why)
{
    const table_options *options = call->options;
    arena *memory = call->memory;
    for (size_t i = 0; where && i < where->count; i++)
        if (!string_equal(where->items[i]->key, METRIC))
            wanted->where =
                config_with(memory, wanted->where, where->items[i]->key, where->items[i]);
    if (options->rows || options->columns)
        if (!names_read(memory, options->rows, &wanted->rows, why) ||
            !names_read(memory, options->columns, &wanted->columns, why))
            return false;
    return !config_find(where, METRIC) ||
           names_read(memory, config_find(where, METRIC), &wanted->values, why);
}

static bool print_pivot(const invocation *call, const subject *topic, spec wanted,
                        const config_node *where, failure *why)
{
    const table_options *options = call->options;
    sheet made;
    if (!amend(call, where, &wanted, why))
        return false;
    if (!wanted.values.count)
        return fail(why, "a pivot needs a metric, as in --where metric=mre");
    if (!pivot_make(call->memory, topic, wanted, options->format, SIZE_MAX, &made, why))
        return false;
    sheet_write(&made, options->format, stdout);
    return true;
}

static bool print_headline(const invocation *call, const subject *topic, spec_list headline,
                           const config_node *where, failure *why)
{
    const table_options *options = call->options;
    if (where || options->rows || options->columns)
        return fail(why, "the headline takes no --where, --rows or --columns; use them on summary");
    exhibits_print_headline(topic, headline, options->format, SIZE_MAX, stdout);
    return true;
}

static bool print_table(const invocation *call, const subject *topic, failure *why)
{
    const table_options *options = call->options;
    const char *name = call->operand_count > 1 ? call->operands[1] : SUMMARY;
    const config_node *where;
    exhibits all;
    if (!read_where(call->memory, options->where, &where, why) ||
        !exhibits_read(call->memory, topic, &all, why))
        return false;
    suggestion mend = {.wrong = name};
    const spec *named = exhibits_find(all.tables, name, &mend);
    const table *stored = result_table(topic->data, name);
    if (named && call->operand_count > 1)
        return print_pivot(call, topic, *named, where, why);
    if (stored && (options->rows || options->columns))
        return print_pivot(call, topic, (spec){.name = "", .type = SPEC_TABLE, .from = name}, where,
                           why);
    if (string_equal(name, "headline"))
        return print_headline(call, topic, all.headline, where, why);
    for (size_t i = 0; i < topic->data->table_count; i++)
        suggestion_offer(&mend, topic->data->tables[i]->name);
    suggestion_offer(&mend, "headline");
    if (!stored)
        return fail(why, "%s has no table '%s'; %s", call->operands[0], name,
                    suggestion_text(&mend));
    sheet made;
    if (!pivot_stored(call->memory, topic, stored, where, &made, why))
        return false;
    sheet_write(&made, options->format, stdout);
    if (!made.rows && where)
        say_warning("no row of %s matches", name);
    return true;
}

static outcome show_table(const invocation *call, failure *why)
{
    result data = {0};
    subject topic = {0};
    bool shown = result_load(call->operands[0], &data, why) &&
                 subject_open(&topic, &data, NULL, why) && print_table(call, &topic, why);
    subject_close(&topic);
    result_free(&data);
    return outcome_of(shown);
}

const command table_command = {
    .descriptor = {"table", "print a table of a result, as it is stored or as a pivot", params,
                   sizeof(table_options), NULL},
    .usage = "FILE.h5 [TABLE] [OPTION]...",
    .details = "TABLE is one of the config's tables, a stored one (by default summary), or "
               "`headline`, of which a run prints as much as fits. --rows and --columns pivot a "
               "stored table, with "
               "--where metric=NAME for what the cells hold.",
    .example = "weir table results/first.h5 --where metric=mre --rows method --columns rate "
               "--format latex\n"
               "weir table results/first.h5 errors --where method=raw --format csv",
    .min_operands = 1,
    .max_operands = 2,
    .run = show_table,
};
