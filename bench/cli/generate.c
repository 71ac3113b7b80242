#include "cli/command.h"
#include "internal/shedder.h"
#include "run/plan.h"
#include "sources/catalog.h"
#include "sources/dump.h"
#include "sources/params.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    const char *output, *source;
    const config_node *where;
    int64_t trial;
    bool quick, force;
} generate_arguments;

static const weir_param params[] = {
    PARAM(generate_arguments, output, TEXT,
          "the file: HDF5 if it ends in .h5 or .hdf5, else CSV; - is standard output"),
    PARAM(generate_arguments, where, NODE,
          "AXIS=VALUE: which cell of the sweep; by default the first"),
    PARAM(generate_arguments, source, TEXT, "which of a network's sources; by default the first"),
    PARAM(generate_arguments, trial, INT, "whose stream, if each trial has its own", .max = 1e7),
    PARAM(generate_arguments, force, BOOL, "replace the file if it exists"),
    QUICK_OPTION(generate_arguments),
    {0},
};

static bool offer_keys(const weir_descriptor *section, suggestion *mend)
{
    for (const weir_param *param = section->params; param && param->name; param++) {
        if (string_equal(param->name, mend->wrong))
            return true;
        suggestion_offer(mend, param->name);
    }
    return false;
}

/* A config may lack what only a run needs, but a mistyped seed must not pass. */
static bool check_keys(const config_node *root, failure *why)
{
    for (size_t i = 0; i < root->count; i++) {
        suggestion mend = {.wrong = root->items[i]->key};
        bool known = offer_keys(&common_descriptor, &mend);
        for (const weir_descriptor *const *each = kind_registry.entries; *each && !known; each++)
            known = offer_keys(*each, &mend);
        if (!known)
            return config_fail(why, root->items[i], "unknown key '%s' in config; %s", mend.wrong,
                               suggestion_text(&mend));
    }
    return true;
}

/* Moves *cell to the value that `choice`, an AXIS=VALUE, names. */
static bool choose(arena *memory, const grid *cells, const char *choice, int64_t *cell,
                   failure *why)
{
    suggestion mend = {.wrong = choice};
    for (const axis *each = cells->axes; each < cells->axes + cells->axis_count; each++) {
        for (size_t i = 0; i < each->count; i++) {
            const char *valid = arena_printf(memory, "%s=%s", each->name, each->labels[i]);
            if (string_equal(valid, choice)) {
                *cell += ((int64_t)i - (int64_t)axis_index(each, *cell)) * each->stride;
                return true;
            }
            suggestion_offer(&mend, valid);
        }
    }
    return fail(why, "--where %s: the sweep has no such value; %s", choice, suggestion_text(&mend));
}

/* The config of one cell. Without a sweep it needs no kind. */
static const config_node *resolve_cell(arena *memory, const config_node *root,
                                       const config_node *where, failure *why)
{
    grid cells;
    int64_t cell = 0;
    if (!check_keys(root, why))
        return NULL;
    if (!where && !config_find(root, "sweep"))
        return root;
    if (!grid_read(memory, root, &cells, why))
        return NULL;
    for (size_t i = 0; i < config_length(where); i++)
        if (!choose(memory, &cells, config_item(where, i)->text, &cell, why))
            return NULL;
    for (const axis *each = cells.axes; each < cells.axes + cells.axis_count; each++)
        if (each->knob == NO_KNOB && each->count > 1)
            say_note("%s is swept; writing the stream for %s", each->name,
                     each->labels[axis_index(each, cell)]);
    return grid_resolve(&cells, memory, root, cell, why);
}

static const config_node *find_source(const config_node *cell, const char *name,
                                      uint64_t *stream_id, failure *why)
{
    const config_node *several = config_find(cell, "sources");
    if (!name && config_find(cell, "source"))
        return config_find(cell, "source");
    for (; several && *stream_id < several->count; ++*stream_id)
        if (!name || string_equal(several->items[*stream_id]->key, name))
            return several->items[*stream_id];
    config_failure_set(why, cell, "the config has no source%s%s", name ? " called " : "",
                       name ? name : "");
    return NULL;
}

static void request_columns(arena *memory, const config_node *config, source_request *request)
{
    const config_node *named = config_find_path(config, "generate.columns");
    if (!named && !config_find(config, "file"))
        named = config_find_path(config, "stand_in.columns");
    size_t count = named ? named->count : 0;
    const config_node **names = arena_new(memory, count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        if (!string_equal(named->items[i]->key, "weight") && !config_is_null(named->items[i]))
            names[request->column_count++] = config_scalar(memory, "columns", named->items[i]->key);
    request->columns = names;
}

static bool is_named(const config_node *cell, const char *key, const char *name)
{
    return config_find(cell, key) && string_equal(config_find(cell, key)->text, name);
}

/* A count needs none, unless thresholds or a shedder go by them. */
static bool needs_values(const config_node *cell)
{
    if (!is_named(cell, "query", "count"))
        return config_find(cell, "query");
    const config_node *given = config_find(cell, "shedder"), *type = config_find(given, "type");
    const weir_descriptor *shedder =
        given ? weir_registry_find(&weir_shedder_registry, (type ? type : given)->text) : NULL;
    return is_named(cell, "kind", "correlated") ||
           (shedder && ((const weir_shedder_type *)shedder)->reads_values);
}

static source *open_stream(arena *memory, catalog *files, const config_node *cell,
                           const config_node *config, source_request *request, failure *why)
{
    static const weir_param seed_param = {.name = "seed", .type = WEIR_PARAM_SEED};
    const config_node *seed = config_find(cell, "seed");
    if (seed && !config_read(seed, &seed_param, &request->seed, why))
        return NULL;
    request_columns(memory, config, request);
    if (config_find(config, "file") && needs_values(cell))
        request->value = ROLE_REQUIRED; /* which lets the column's name default */
    if (config_find_path(cell, "window.time"))
        request->time = ROLE_REQUIRED; /* which sorts */
    return source_open(files, config, config_find(cell, "drift"), request, why);
}

static bool check_output(const generate_arguments *options, const char *config_path,
                         const catalog *files, failure *why)
{
    const char *path = options->output;
    bool is_input = file_is_same(path, config_path);
    for (size_t i = 0; i < catalog_input_count(files); i++)
        is_input |= file_is_same(path, catalog_input(files, i)->path);
    if (is_input)
        return fail(why, "%s: it is an input, so weir will not write to it", path);
    if (string_ends_with(path, ".gz"))
        return fail(why, "%s: weir does not compress; use -o - and a pipe to gzip", path);
    struct stat status;
    return options->force || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
           status.st_size == 0 || fail(why, "%s: the file exists; --force replaces it", path);
}

static bool write_csv(const dump_job *job, const builtin_table *builtin, FILE *out, failure *why)
{
    if (builtin)
        dump_builtin(builtin, out);
    return builtin || dump_csv(job, out, why);
}

static bool write_file(const dump_job *job, const builtin_table *builtin, const char *path,
                       failure *why)
{
    bool is_hdf5 = string_ends_with(path, ".h5") || string_ends_with(path, ".hdf5");
    if (is_hdf5 && builtin)
        return fail(why, "%s: a data set of categories is written as CSV", path);
    drafts_remove(path);
    draft file;
    if (!draft_open(&file, path, why))
        return false;
    if (is_hdf5 ? dump_hdf5(job, &file, why) : write_csv(job, builtin, file.stream, why))
        return draft_publish(&file, why);
    draft_discard(&file);
    return false;
}

static bool write_stream(const invocation *call, const config_node *cell, catalog *files,
                         failure *why)
{
    const generate_arguments *options = call->options;
    source_request request = {.time = ROLE_OPTIONAL,
                              .value = ROLE_OPTIONAL,
                              .key = ROLE_OPTIONAL,
                              .weight = ROLE_OPTIONAL,
                              .many_values = true,
                              .seed = 1};
    const config_node *config = find_source(cell, options->source, &request.stream_id, why);
    if (!config)
        return false;
    const config_node *name = config_find(config, "dataset");
    const builtin_table *builtin = name ? builtin_read(call->memory, name, why) : NULL;
    source *stream = name ? NULL : open_stream(call->memory, files, cell, config, &request, why);
    if (!builtin && !stream)
        return false;
    catalog_say_inputs(files);

    dump_job job = {stream, request.columns, options->trial};
    if (string_equal(options->output, "-"))
        return write_csv(&job, builtin, stdout, why);
    return check_output(options, call->operands[0], files, why) &&
           write_file(&job, builtin, options->output, why);
}

static outcome generate(const invocation *call, failure *why)
{
    const generate_arguments *options = call->options;
    sweep_config config;
    if (!sweep_config_load(call->memory, call->operands[0], call->operands + 1,
                           call->operand_count - 1, options->quick, &config, why))
        return OUTCOME_ERROR;
    const config_node *cell = resolve_cell(call->memory, config.root, options->where, why);
    catalog *files = catalog_create(config.folder);
    bool written = cell && write_stream(call, cell, files, why);
    catalog_destroy(files);
    return outcome_of(written);
}

const command generate_command = {
    .descriptor = {"generate", "write a config's stream as CSV or HDF5", params,
                   sizeof(generate_arguments), &(const generate_arguments){.output = "-"}},
    .usage = "CONFIG [KEY=VALUE]... [-o FILE]",
    .details = "The stream is that of one cell of the sweep, after drift and `where`. Its columns "
               "are time, key, value, any further ones, and weight, as far as it has them.",
    .example = "weir generate examples/first -o stream.csv",
    .short_options = "o=output",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = generate,
};
