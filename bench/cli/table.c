#include "cli/results.h"
#include "report/exhibits.h"
#include "report/select/stored.h"
#include "report/tables/pivot.h"

typedef struct {
    const config_node *where, *rows, *columns;
    sheet_format format;
} table_options;

static const weir_param params[] = {
    WHERE_OPTION(table_options),
    {"rows", WEIR_PARAM_NODE, offsetof(table_options, rows),
     .help = "a dimension for the rows of a pivot; may be repeated"},
    {"columns", WEIR_PARAM_NODE, offsetof(table_options, columns),
     .help = "likewise, for its columns"},
    FORMAT_OPTION(table_options),
    {0},
};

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

/* Other values of the same key, or rows to which it does not apply, would hide the slip. */
static void warn_off_grid(const subject *topic, const char *table_name, const config_node *where)
{
    failure slip;
    if (!stored_check_values(topic, table_name, where, &slip))
        say_warning("--where: %s", slip.message);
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
    warn_off_grid(topic, wanted.from, config_with(call->memory, where, METRIC, NULL));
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

/* CSV is printed as it is read, so that a table of any size can be exported. */
static bool print_piece(void *rows, const table *piece, failure *why)
{
    (void)why;
    arena scratch = {0};
    sheet made = sheet_of_table(&scratch, piece);
    made.continued = true;
    sheet_write(&made, SHEET_CSV, stdout);
    *(size_t *)rows += piece->rows;
    arena_free(&scratch);
    return true;
}

static bool check_columns(const table *outline, const config_node *where, failure *why)
{
    for (size_t i = 0; where && i < where->count; i++) {
        suggestion mend = {.wrong = where->items[i]->key};
        for (size_t j = 0; j < outline->column_count; j++)
            suggestion_offer(&mend, outline->columns[j]->name);
        if (!table_find(outline, mend.wrong))
            return fail(why, "%s has no column '%s'; %s", outline->name, mend.wrong,
                        suggestion_text(&mend));
    }
    return true;
}

static bool print_stored(const invocation *call, const subject *topic, const char *name,
                         const config_node *where, failure *why)
{
    sheet_format format = ((const table_options *)call->options)->format;
    table *rows = subject_outline(topic, name);
    bool read = check_columns(rows, where, why);
    if (read && format != SHEET_CSV) {
        table_destroy(rows);
        read = (rows = stored_read(topic, name, where, why));
    }
    if (read) {
        sheet made = sheet_of_table(call->memory, rows);
        made.notes = topic->notes;
        sheet_write(&made, format, stdout);
        read = format != SHEET_CSV || stored_scan(topic, name, where, print_piece, &made.rows, why);
        fflush(stdout);
        if (read)
            warn_off_grid(topic, name, where);
        if (read && !made.rows && where)
            say_warning("no row of %s matches", name);
    }
    table_destroy(rows);
    return read;
}

static bool print_table(const invocation *call, const subject *topic, name_list names, failure *why)
{
    const table_options *options = call->options;
    const char *name = names.count ? names.items[0] : SUMMARY;
    const config_node *where;
    exhibits all;
    if (names.count > 1)
        return fail(why, "too many arguments: name one table, not %s and %s", name, names.items[1]);
    if (!pairs_read(call->memory, "--where", options->where, &where, why) ||
        !exhibits_read(call->memory, topic, &all, why))
        return false;
    suggestion mend = {.wrong = name};
    const spec *named = exhibits_find(all.tables, name, &mend);
    name_list stored = subject_tables(topic, call->memory);
    if (named && names.count)
        return print_pivot(call, topic, *named, where, why);
    if (names_have(stored, name) && (options->rows || options->columns)) {
        spec wanted = spec_of_metrics(topic, (name_list){0}, NULL);
        wanted.from = name;
        wanted.bound_columns = true;
        return print_pivot(call, topic, wanted, where, why);
    }
    if (string_equal(name, "headline"))
        return print_headline(call, topic, all.headline, where, why);
    if (names_have(stored, name))
        return print_stored(call, topic, name, where, why);
    for (size_t i = 0; i < stored.count; i++)
        suggestion_offer(&mend, stored.items[i]);
    suggestion_offer(&mend, "headline");
    return fail(why, "%s has no table '%s'; %s", call->operands[0], name, suggestion_text(&mend));
}

static outcome show_table(const invocation *call, failure *why)
{
    name_list names, files = operands_part(call, &names);
    subject topic;
    bool shown = subject_open_files(&topic, files, why) && subject_present(&topic, NULL, why) &&
                 print_table(call, &topic, names, why) && subject_is_whole(&topic, why);
    subject_close(&topic);
    return outcome_of(shown);
}

const command table_command = {
    .descriptor = {"table", "print a table of a result, as it is stored or as a pivot", params,
                   sizeof(table_options), NULL},
    .usage = "FILE.h5... [TABLE] [OPTION]...",
    .details = "TABLE is one of the config's tables, a stored one (by default summary), or "
               "`headline`, of which a run prints as much as fits. --rows and --columns pivot a "
               "stored table, with "
               "--where metric=NAME for what the cells hold. Several results join as one, with the "
               "dimension `run`.",
    .example = "weir table results/first.h5 --where metric=mre --rows method --columns rate "
               "--format latex\n"
               "weir table results/first.h5 errors --where method=raw --format csv",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = show_table,
};
