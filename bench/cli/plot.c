#include "cli/results.h"
#include "config/yaml.h"
#include "report/exhibits.h"
#include "run/grid.h"
#include "sources/text/lines.h"
#include "util/files.h"

#include <signal.h>
#include <stdlib.h>

typedef struct {
    const char *output, *figures, *style, *width, *font, *font_size;
    bool greyscale, bare;
    int64_t jobs;
} plot_options;

static const weir_param params[] = {
    {"output", WEIR_PARAM_TEXT, offsetof(plot_options, output),
     .help = "the folder for figures and tables; by default plots/FILE"},
    {"figures", WEIR_PARAM_TEXT, offsetof(plot_options, figures),
     .help = "a YAML file with figures, tables, style and the like, to replace the result's"},
    {"style", WEIR_PARAM_TEXT, offsetof(plot_options, style),
     .help = "a file of gnuplot commands, run after the house style"},
    {"width", WEIR_PARAM_TEXT, offsetof(plot_options, width), .help = "such as 8.5cm or 7in"},
    {"font", WEIR_PARAM_TEXT, offsetof(plot_options, font), .help = "the name of a font"},
    {"font_size", WEIR_PARAM_TEXT, offsetof(plot_options, font_size), .help = "in points"},
    {"greyscale", WEIR_PARAM_BOOL, offsetof(plot_options, greyscale), .help = "use no colour"},
    {"bare", WEIR_PARAM_BOOL, offsetof(plot_options, bare),
     .help = "put titles and notes in caption files, and not in the pictures"},
    JOBS_OPTION(plot_options),
    {0},
};

/* The file has some of a config's keys, or is itself a map of figures. */
static const config_node *apply_file(arena *memory, const config_node *config, const char *path,
                                     failure *why)
{
    const config_node *file = config_parse_file(memory, path, why);
    if (!file)
        return NULL;
    bool has_keys = config_find(file, "kind");
    for (const char *const *key = presentation_keys; *key; key++)
        if (config_find(file, *key)) {
            config = config_with(memory, config, *key, config_find(file, *key));
            has_keys = true;
        }
    return has_keys ? config : config_with(memory, config, "figures", file);
}

static const config_node *apply_options(arena *memory, const config_node *config,
                                        const plot_options *options)
{
    const struct {
        const char *key, *option, *value;
    } given[] = {{"width", "--width", options->width},
                 {"font", "--font", options->font},
                 {"font_size", "--font-size", options->font_size},
                 {"greyscale", "--greyscale", options->greyscale ? "true" : NULL},
                 {"bare", "--bare", options->bare ? "true" : NULL}};
    const config_node *style = config_find(config, "style");
    for (size_t i = 0; i < LENGTH(given); i++)
        if (given[i].value)
            style = config_with(memory, style, given[i].key,
                                config_scalar(memory, given[i].option, given[i].value));
    return config_with(memory, config, "style", style);
}

/* gnuplot cannot read a byte order mark, UTF-16, or lines that end in CR alone. */
static bool read_commands(arena *memory, const char *path, const char **commands, failure *why)
{
    line_window lines = {.input = input_open(path, why)};
    text all = {0};
    bool read = lines.input;
    while (read && !lines.ended) {
        read = lines_extend(&lines, why);
        for (; read && span_length(lines.unread); lines.taken++) {
            span line = take_line_text(&lines.unread);
            text_printf(&all, "%.*s\n", (int)span_length(line), line.start);
        }
        read = read && (all.length <= CONFIG_MAX_BYTES ||
                        fail(why, "longer than the limit of %zu bytes", (size_t)CONFIG_MAX_BYTES));
    }
    *commands = arena_printf(memory, "%s", text_string(&all));
    free(all.bytes);
    free(lines.bytes);
    input_close(lines.input);
    return read || fail(why, "%s: %s", path, why->message);
}

static bool present(const invocation *call, subject *topic, failure *why)
{
    const plot_options *options = call->options;
    const config_node *config = topic->runs->config;
    if (options->figures)
        config = apply_file(call->memory, config, options->figures, why);
    return config && subject_present(topic, apply_options(call->memory, config, options), why) &&
           (!options->style ||
            read_commands(call->memory, options->style, &topic->style.commands, why));
}

/* Keeps the figures and tables that the command names. */
static bool choose(const invocation *call, name_list names, exhibits *all, failure *why)
{
    spec_list figures = {arena_new(call->memory, call->operand_count, sizeof(spec)), 0};
    spec_list tables = {arena_new(call->memory, call->operand_count, sizeof(spec)), 0};
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        suggestion mend = {.wrong = name};
        const spec *pivot = exhibits_find(all->tables, name, &mend);
        const spec *figure = exhibits_find(all->figures, name, &mend);
        if (!figure && !pivot && all->figures.items != all->kind_figures.items)
            figure = exhibits_find(all->kind_figures, name, &mend);
        if (!figure && !pivot)
            return fail(why, "%s has no figure '%s'; %s", call->operands[0], name,
                        suggestion_text(&mend));
        if (figure)
            figures.items[figures.count++] = *figure;
        if (pivot)
            tables.items[tables.count++] = *pivot;
    }
    all->figures = figures;
    all->tables = tables;
    return true;
}

static const char *usual_folder(arena *memory, name_list files)
{
    name_list stems = {0};
    for (size_t i = 0; i < files.count; i++)
        names_add(memory, &stems, arena_keep(memory, path_stem(files.items[i])));
    return files.count > 3 ? arena_printf(memory, "plots/%s+%zu", stems.items[0], files.count - 1)
                           : arena_printf(memory, "plots/%s", names_join(memory, stems, "+"));
}

static bool draw(const invocation *call, const subject *topic, name_list files, name_list names,
                 failure *why)
{
    const plot_options *options = call->options;
    arena *memory = call->memory;
    destination where = {.folder = !options->output   ? usual_folder(memory, files)
                                   : *options->output ? options->output
                                                      : ".",
                         .threads = thread_count(options->jobs),
                         .inputs = names_union(memory, names_of(memory, options->style),
                                               names_of(memory, options->figures)),
                         .origin = options->figures,
                         .chosen = names.count};
    exhibits all;
    if (!exhibits_read(memory, topic, &all, why) ||
        (where.chosen && !choose(call, names, &all, why)) ||
        !exhibits_write(topic, all.figures, all.tables, &where, why))
        return false;
    say_note("figures are in %s", where.folder);
    return true;
}

static outcome plot(const invocation *call, failure *why)
{
    /* The work is the files, so it goes on when nobody reads the messages. */
    signal(SIGPIPE, SIG_IGN);
    name_list names, files = operands_part(call, &names);
    subject topic;
    bool drawn = subject_open_files(&topic, files, why) && present(call, &topic, why) &&
                 draw(call, &topic, files, names, why);
    subject_close(&topic);
    return outcome_of(drawn);
}

const command plot_command = {
    .descriptor = {"plot", "draw the figures of one or more results, and write their tables",
                   params, sizeof(plot_options), NULL},
    .usage = "FILE.h5... [FIGURE]... [OPTION]...",
    .details =
        "A FIGURE is one of the config's figures or tables, or one of the kind's own "
        "figures. Each figure becomes a PDF, a PNG, an SVG and a gnuplot script. Several results "
        "join as one, with the dimension `run`. A file that weir did not make is never replaced.",
    .example = "weir plot results/first.h5 --width 8.5cm --greyscale -o paper\n"
               "weir plot old.h5 new.h5 --figures mine.yaml --bare",
    .short_options = "o=output j=jobs",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = plot,
};
