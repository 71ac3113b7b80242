#include "run/provenance.h"

#include "config/yaml.h"
#include "internal/kernel.h"
#include "plugins/plugins.h"
#include "sources/catalog.h"
#include "store/uses.h"
#include "util/identity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static const config_node *with_text(arena *memory, const config_node *map, const char *key,
                                    const char *value)
{
    return config_with(memory, map, key, config_scalar(memory, "", value));
}

static const config_node *with_count(arena *memory, const config_node *map, const char *key,
                                     uint64_t count)
{
    return with_text(memory, map, key, arena_printf(memory, "%" PRIu64, count));
}

static const config_node *text_list(arena *memory, const char *const *words, size_t count)
{
    config_node *list = arena_new(memory, 1, sizeof *list);
    *list = (config_node){
        CONFIG_LIST,    "",          "", .items = arena_new(memory, count, sizeof *list->items),
        .count = count, .origin = ""};
    for (size_t i = 0; i < count; i++)
        list->items[i] = config_scalar(memory, "", words[i]);
    return list;
}

static const config_node *describe_column(arena *memory, const grid *cells,
                                          const column_layout *each)
{
    static const char *const roles[] = {"key", "trial", "metric", "data"};
    const char *ignored[MAX_KNOBS];
    size_t count = 0;
    for (size_t k = 0; k < cells->knob_count; k++)
        if (each->ignores >> k & 1)
            ignored[count++] = cells->kind->knobs[k].param.name;
    const config_node *meaning = with_text(memory, NULL, "role", roles[each->role]);
    meaning = with_text(memory, meaning, "label", each->label);
    if (each->merit != NEITHER_IS_BETTER)
        meaning = with_text(memory, meaning, "better",
                            each->merit == LOWER_IS_BETTER ? "lower" : "higher");
    if (column_use(each->name))
        meaning = with_text(memory, meaning, "use", column_use(each->name));
    return config_with(memory, meaning, "ignores", text_list(memory, ignored, count));
}

/* A kind's own YAML is fixed text, so a fault in it is a bug. */
static const config_node *parse_own(arena *memory, const char *yaml)
{
    failure why;
    const config_node *parsed =
        config_parse(memory, "the kind's defaults", yaml, strlen(yaml), &why);
    if (!parsed) {
        say_note("%s", why.message);
        abort();
    }
    return parsed;
}

static const char *spell_schema(arena *memory, const grid *cells)
{
    const config_node *axes = NULL, *tables = NULL, *measured = text_list(memory, NULL, 0);
    for (const axis *each = cells->axes; each < cells->axes + cells->axis_count; each++)
        axes = config_with(memory, axes, each->name, text_list(memory, each->labels, each->count));
    for (const table_layout *layout = cells->kind->tables; layout->name; layout++) {
        const config_node *columns = NULL;
        for (const column_layout *each = layout->columns; each->name; each++)
            columns =
                config_with(memory, columns, each->name, describe_column(memory, cells, each));
        tables = config_with(memory, tables, layout->name, columns);
        if (layout->measured)
            measured = config_with_item(memory, measured, config_scalar(memory, "", layout->name));
    }
    const config_node *schema = config_with(memory, NULL, "axes", axes);
    schema = config_with(memory, schema, "tables", tables);
    schema = config_with(memory, schema, "measured", measured);
    schema = config_with(memory, schema, "ranked_by", parse_own(memory, cells->kind->ranked_by));
    schema = config_with(memory, schema, "headline", parse_own(memory, cells->kind->headline));
    schema = config_with(memory, schema, "figures", parse_own(memory, cells->kind->figures));
    return config_spell_block(memory, schema);
}

static const config_node *describe_file(arena *memory, const char *name, const char *hash)
{
    config_node *quoted = config_copy(memory, config_scalar(memory, "", hash));
    quoted->quoted = true; /* some would read as numbers */
    return config_with(memory, with_text(memory, NULL, "file", name), "hash", quoted);
}

static const char *spell_plugins(arena *memory)
{
    const config_node *files = text_list(memory, NULL, 0);
    for (size_t i = 0; i < plugins_count(); i++)
        files = config_with_item(memory, files,
                                 describe_file(memory, plugins_at(i)->name, plugins_at(i)->hash));
    return config_spell(memory, files);
}

static const char *spell_inputs(arena *memory, const catalog *files)
{
    const config_node *inputs = text_list(memory, NULL, 0);
    for (size_t i = 0; i < catalog_input_count(files); i++) {
        const input_record *input = catalog_input(files, i);
        const config_node *skipped = parse_own(memory, "{}");
        for (size_t j = 0; j < input->skipped_count; j++)
            skipped = with_count(memory, skipped, input->skipped[j].cause, input->skipped[j].rows);
        const config_node *record = describe_file(memory, input->name, input->hash);
        record = with_count(memory, record, "rows_read", input->rows_read);
        record = with_count(memory, record, "rows_kept", input->rows_kept);
        inputs = config_with_item(memory, inputs, config_with(memory, record, "skipped", skipped));
    }
    return config_spell(memory, inputs);
}

static const config_node *listed_nodes(arena *memory, const component_list *list)
{
    const config_node *nodes = text_list(memory, NULL, 0);
    for (size_t i = 0; list && i < list->count; i++)
        nodes = config_with_item(memory, nodes, list->items[i].node);
    return nodes;
}

static bool has_the_same_types(const component_list *a, const component_list *b)
{
    bool same = b && a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = a->items[i].descriptor == b->items[i].descriptor;
    return same;
}

/* A default list that follows a swept key, such as the query, cannot be written once for all. */
static const config_node *with_default_lists(arena *memory, const plan *work,
                                             const config_node *root)
{
    const listed_keys *listed = work->setups->setup.listed;
    for (size_t i = 0; i < listed->count; i++) {
        const char *key = listed->lists[i].key;
        bool is_default = true;
        for (const planned_setup *each = work->setups; each < work->setups + work->setup_count;
             each++)
            is_default &=
                !config_find(each->setup.config, key) &&
                has_the_same_types(&listed->lists[i].items, listed_under(&each->setup, key));
        if (is_default)
            root = config_with(memory, root, key, listed_nodes(memory, &listed->lists[i].items));
    }
    return root;
}

/* With the defaults that the runner and the kind fill in. */
static const config_node *resolved_config(arena *memory, const plan *work)
{
    const config_node *root = config_with(memory, work->config.root, "quick", NULL);
    const config_node *sweep = config_find(root, "sweep");
    bool sweeps_seed = false, sweeps_trials = false;
    for (const axis *each = work->grid.axes; each < work->grid.axes + work->grid.axis_count;
         each++) {
        sweeps_seed |= axis_changes(each, "seed");
        sweeps_trials |= axis_changes(each, "trials");
        if (!config_find(sweep, each->name))
            sweep = config_with(memory, sweep, each->name,
                                text_list(memory, each->labels, each->count));
    }
    if (!sweeps_seed)
        root = with_count(memory, root, "seed", work->setups->setup.seed);
    if (!sweeps_trials && !config_find(root, "trials"))
        root = with_count(memory, root, "trials", (uint64_t)work->setups->setup.trials);
    return config_with(memory, with_default_lists(memory, work, root), "sweep", sweep);
}

static int by_key(const void *a, const void *b)
{
    return strcmp((*(const config_node *const *)a)->key, (*(const config_node *const *)b)->key);
}

static const char *fingerprint(arena *memory, const config_node *config, const plan *work)
{
    for (const char *const *key = presentation_keys; *key; key++)
        config = config_with(memory, config, *key, NULL);
    config_node *sorted = config_copy(memory, config);
    qsort(sorted->items, sorted->count, sizeof *sorted->items, by_key);

    text content = {0};
    text_printf(&content, "%s %s", build_hash, config_spell(memory, sorted));
    for (size_t i = 0; i < catalog_input_count(work->files); i++)
        text_add(&content, catalog_input(work->files, i)->hash);
    for (size_t i = 0; i < plugins_count(); i++)
        text_add(&content, plugins_at(i)->hash);
    for (size_t i = 0; i < work->setup_count; i++)
        text_add_bytes(&content, &work->wanted.setups[i].key, sizeof(uint64_t));
    XXH128_hash_t hash = XXH3_128bits(content.bytes, content.length);
    free(content.bytes);
    return arena_printf(memory, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

static const char *spell_notes(arena *memory, const plan *work)
{
    const char *notes = catalog_note(work->files) ? catalog_note(work->files) : "";
    if (!work->config.quick)
        return notes;
    const config_node *overrides = config_find(work->config.root, "quick");
    for (const char *const *key = presentation_keys; *key; key++)
        overrides = config_with(memory, overrides, *key, NULL);
    const char *changes = config_spell(memory, overrides);
    return arena_printf(memory, "%s%sReduced size (--quick): %.*s", notes, *notes ? "\n" : "",
                        (int)strlen(changes) - 2, changes + 1);
}

void provenance_record(const plan *work, const char *command, result *into)
{
    arena memory = {0};
    const config_node *config = resolved_config(&memory, work);
    result_set(into, "name", work->config.name);
    result_set(into, "config", config_spell_block(&memory, config));
    result_set(into, "config_folder", work->config.folder);
    result_set(into, "schema", spell_schema(&memory, &work->grid));
    result_set(into, "inputs", spell_inputs(&memory, work->files));
    result_set(into, "plugins", spell_plugins(&memory));
    const char *zone = catalog_date_zone(work->files);
    result_set(into, "time_zone", zone ? zone : "");
    result_set(into, "notes", spell_notes(&memory, work));
    result_set(into, "fingerprint", fingerprint(&memory, config, work));
    result_set(into, "shard",
               work->share.count
                   ? arena_printf(&memory, "%zu/%zu", work->share.index, work->share.count)
                   : "");
    result_set(into, "command", command);
    result_set(into, "weir_version", WEIR_VERSION);
    result_set(into, "commit", build_commit);
    result_set(into, "build", build_hash);
#ifdef __clang__
    result_set(into, "compiler", __VERSION__);
#else
    result_set(into, "compiler", "gcc " __VERSION__);
#endif
    result_set(into, "cpu", processor_name(&memory));
    result_set(into, "kernel", weir_kernel_name(weir_kernel_select()));
    arena_free(&memory);
}

static bool agree_on(const result *a, const result *b, const char *attribute)
{
    return string_equal(result_get(a, attribute), result_get(b, attribute));
}

bool provenance_refresh(result *saved, const result *current)
{
    static const char *const presenting[] = {"name", "config", "config_folder", "notes"};
    bool changed = false;
    for (size_t i = 0; i < LENGTH(presenting); i++) {
        changed |= !agree_on(saved, current, presenting[i]);
        result_set(saved, presenting[i], result_get(current, presenting[i]));
    }
    return changed;
}

bool provenance_matches(const result *a, const result *b)
{
    return agree_on(a, b, "fingerprint") && agree_on(a, b, "shard");
}

bool provenance_has_additions(const result *saved, const result *current)
{
    bool has = saved->has_additions;
    for (size_t i = 0; i < saved->attribute_count; i++)
        has |= !result_has(current, saved->attributes[i].name) &&
               !string_equal(saved->attributes[i].name, "work");
    return has;
}
