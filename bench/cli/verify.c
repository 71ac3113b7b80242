#include "cli/command.h"
#include "config/yaml.h"
#include "plugins/plugins.h"
#include "run/changes.h"
#include "run/compare.h"
#include "run/produce.h"
#include "run/provenance.h"
#include "run/released.h"
#include "util/process.h"

#include <stdlib.h>

typedef struct {
    const char *folder;
    const config_node *plugin;
    int64_t jobs;
} verify_options;

static const weir_param params[] = {
    {"folder", WEIR_PARAM_TEXT, offsetof(verify_options, folder),
     .help = "where the config's paths start, if its folder has moved"},
    PLUGIN_OPTION(verify_options),
    JOBS_OPTION(verify_options),
    {0},
};

static bool spelled_alike(arena *memory, const config_node *a, const config_node *b,
                          const char *key)
{
    return string_equal(config_spell(memory, config_find(a, key)),
                        config_spell(memory, config_find(b, key)));
}

static bool mean_the_same(arena *memory, const config_node *stated, const config_node *own)
{
    static const char *const facts[] = {"role", "better", "use", "ignores"};
    bool same = true;
    for (size_t i = 0; i < LENGTH(facts); i++)
        same &= spelled_alike(memory, stated, own, facts[i]);
    return same;
}

/* Figures and findings go by the schema, so it must say of each column what this weir would. A
 * label may be reworded between releases, so one that differs is only pointed out. */
static bool schema_is_true(arena *memory, const result *stored, const result *fresh)
{
    failure unread;
    const config_node *stated = attribute_parse(memory, stored, "schema", &unread),
                      *own = attribute_parse(memory, fresh, "schema", &unread),
                      *tables = config_find(own, "tables");
    bool is_true = spelled_alike(memory, stated, own, "measured") &&
                   spelled_alike(memory, stated, own, "axes") &&
                   spelled_alike(memory, stated, own, "ranked_by");
    text reworded = {0};
    for (size_t i = 0; tables && i < tables->count; i++) {
        const config_node *columns = tables->items[i];
        const table *rows = result_table(stored, columns->key);
        const config_node *said = config_find(config_find(stated, "tables"), columns->key);
        for (size_t j = 0; rows && j < columns->count; j++) {
            const config_node *meant = columns->items[j], *given = config_find(said, meant->key);
            if (!table_find(rows, meant->key))
                continue;
            is_true &= mean_the_same(memory, given, meant);
            if (!spelled_alike(memory, given, meant, "label"))
                text_printf(&reworded, " %s/%s", columns->key, meant->key);
        }
    }
    if (!is_true)
        puts("schema: it does not describe the tables as this weir does");
    else if (reworded.length)
        printf("schema: its labels are not this weir's for%s\n", reworded.bytes);
    free(reworded.bytes);
    return is_true;
}

static const config_node *as_released(arena *memory, const config_node *method,
                                      const correction *made)
{
    if (made && method->shape == CONFIG_SCALAR)
        method = config_with(memory, NULL, "type", method);
    return made ? config_with(memory, method, made->key, config_scalar(memory, "", made->value))
                : method;
}

static void add_override(arena *memory, text *line, const char *key, const config_node *value)
{
    text_add(line, line->length ? " " : ", so add ");
    text_add_shell_word(line, arena_printf(memory, "%s=%s", key, config_spell(memory, value)));
}

/* That of the method whose answers a network's planner reads. Release 1.0 had no key to choose it.
 */
static const correction *correction_for_planner(const plan *work)
{
    bool is_default = string_equal(work->grid.kind->descriptor.name, "network") &&
                      !config_find(work->config.root, "planned_for");
    return is_default ? correction_of("adaptive") : NULL;
}

/* The overrides that set each corrected method back; "" if the sweep changes the list. */
static const char *way_back(arena *memory, const plan *work)
{
    for (size_t i = 0; i < work->grid.axis_count; i++)
        if (axis_changes(&work->grid.axes[i], "methods"))
            return "";
    const component_list *methods = listed_under(&work->setups->setup, "methods");
    const config_node *list = NULL;
    for (const component *each = methods->items; each < methods->items + methods->count; each++)
        list = config_with_item(
            memory, list, as_released(memory, each->node, correction_of(each->descriptor->name)));
    text line = {0};
    add_override(memory, &line, "methods", list);
    const correction *planned = correction_for_planner(work);
    if (planned)
        add_override(memory, &line, "planned_for",
                     as_released(memory, config_scalar(memory, "", planned->method), planned));
    return arena_keep(memory, line.bytes);
}

static const correction *correction_among(const plan *work, const dictionary *labels)
{
    for (size_t i = 0; i < work->setup_count; i++) {
        const component_list *methods = listed_under(&work->setups[i].setup, "methods");
        for (size_t j = 0; methods && j < methods->count; j++) {
            const component *each = &methods->items[j];
            const correction *made = correction_of(each->descriptor->name);
            if (made && !config_find(each->node, made->key) &&
                numbering_find(labels, each->label) != SIZE_MAX)
                return made;
        }
    }
    return correction_for_planner(work);
}

static void name_methods(arena *memory, const plan *work, const result *stored,
                         const dictionary *labels)
{
    for (size_t i = 0; i < labels->count; i++)
        printf("%s %s%s", i ? "," : "methods whose rows differ:", labels->words[i],
               i + 1 < labels->count ? "" : "\n");
    if (!labels->count || !is_of_first_release(stored))
        return;
    const correction *made = correction_among(work, labels);
    if (made)
        printf("%s has been corrected since release 1.0, which made this result; with `%s: %s` it "
               "answers as it did then%s\n",
               made->method, made->key, made->value, way_back(memory, work));
    else
        puts("release 1.0 made this result; the upgrade notes list what has been corrected since");
}

static outcome run_again(const invocation *call, const result *stored, const plan *work,
                         failure *why)
{
    const char *path = call->operands[0];
    result fresh = {0};
    provenance_record(work, call->line, &fresh);
    size_t changed_inputs = print_changed_files(stored, &fresh, "inputs", stdout),
           changed_plugins = print_changed_files(stored, &fresh, "plugins", stdout);
    result_free(&fresh);
    if (changed_inputs || changed_plugins) {
        printf("%s: not verified: its %s have changed\n", path,
               changed_inputs ? "inputs" : "plug-ins");
        return OUTCOME_NO;
    }
    differences found = {0};
    size_t threads = thread_count(((const verify_options *)call->options)->jobs);
    bool compared = result_reads_back(stored, why) && produce_afresh(work, threads, &fresh, why) &&
                    results_compare(stored, &fresh, stdout, &found, why);
    bool same = compared && schema_is_true(call->memory, stored, &fresh) && !found.any;
    if (compared)
        name_methods(call->memory, work, stored, &found.methods);
    dictionary_free(&found.methods);
    result_free(&fresh);
    if (!compared)
        return OUTCOME_ERROR;
    printf("%s: %s%s\n", path,
           same ? "verified: the inputs and every number are the same, measured costs aside"
                : "not verified: a new run differs",
           work->share.count ? "; it is only one shard" : "");
    return same ? OUTCOME_DONE : OUTCOME_NO;
}

static bool recall(const invocation *call, const result *stored, sweep_config *config, failure *why)
{
    const verify_options *options = call->options;
    if (!sweep_config_recall(call->memory, stored, call->operands[0], config, why))
        return false;
    if (options->folder)
        config->folder = options->folder;
    return sweep_config_override(call->memory, config, call->operands + 1, call->operand_count - 1,
                                 why) &&
           plugins_load(options->plugin, ".", why) &&
           plugins_expect(config_find(config->root, "plugins"), config->folder, why);
}

static outcome verify(const invocation *call, failure *why)
{
    const char *path = call->operands[0];
    result stored;
    sweep_config config;
    shard share;
    plan *work = NULL;
    if (result_open(path, &stored, why) && recall(call, &stored, &config, why) &&
        (shard_parse(result_get(&stored, "shard"), &share) ||
         fail(why, "%s: its attribute shard is damaged", path)))
        work = plan_create(&config, share, why);
    outcome found = work ? run_again(call, &stored, work, why) : OUTCOME_ERROR;
    plan_destroy(work);
    result_free(&stored);
    return found;
}

const command verify_command = {
    .descriptor = {"verify", "run a result's config again and compare", params,
                   sizeof(verify_options), NULL},
    .usage = "FILE.h5 [KEY=VALUE]... [OPTION]...",
    .details = "Exits 1 if an input's hash or any number differs. An override says where an input "
               "is now. A plug-in is loaded only if --plugin names it.",
    .example =
        "weir verify results/first.h5\nweir verify theirs.h5 source.file=downloads/trace.pcap",
    .short_options = "j=jobs",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = verify,
};
