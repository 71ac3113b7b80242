#include "report/select/subject.h"

#include "config/bind.h"
#include "config/yaml.h"
#include "report/analysis/observed.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

/* A copy of all of `summary`, and so made only if it is asked for. */
struct lazy_table {
    pthread_mutex_t lock;
    table *rows;
};

typedef struct {
    const char *width, *font;
    double font_size;
    bool greyscale;
} style_options;

static const weir_param style_params[] = {
    {.name = "width",
     .type = WEIR_PARAM_TEXT,
     .offset = offsetof(style_options, width),
     .help = "of a figure, in in, cm or mm; by default 3.4in for one panel and 7in for more"},
    {.name = "font",
     .type = WEIR_PARAM_TEXT,
     .offset = offsetof(style_options, font),
     .help = "the name of a font"},
    {.name = "font_size",
     .type = WEIR_PARAM_REAL,
     .offset = offsetof(style_options, font_size),
     .min = 4,
     .max = 24,
     .help = "in points"},
    {.name = "greyscale",
     .type = WEIR_PARAM_BOOL,
     .offset = offsetof(style_options, greyscale),
     .help = "tell series apart by shade, dash and marker alone"},
    {0},
};

const weir_descriptor style_descriptor = {
    .name = "style",
    .help = "the look of all figures",
    .params = style_params,
    .options_size = sizeof(style_options),
    .defaults = &(const style_options){.font = "DejaVu Sans", .font_size = 8}};

static bool read_width(arena *memory, const config_node *node, double *points, failure *why)
{
    static const struct {
        const char *name;
        double points;
    } units[] = {{"in", 72}, {"cm", 72 / 2.54}, {"mm", 72 / 25.4}};
    for (size_t i = 0; i < LENGTH(units); i++) {
        int digits = (int)strlen(node->text) - 2;
        if (string_ends_with(node->text, units[i].name) &&
            parse_real(arena_printf(memory, "%.*s", digits, node->text), points))
            *points *= units[i].points;
    }
    return (*points >= 2 * 72 && *points <= 20 * 72) ||
           config_fail(why, node, "width is '%s'; it must be from 2in to 20in, as in 8.5cm",
                       node->text);
}

static bool read_style(subject *self, const config_node *node, failure *why)
{
    style_options options;
    if (!config_bind(node, &style_descriptor, &options, why))
        return false;
    /* gnuplot copies the name into SVG unescaped. */
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 -_.";
    if (options.font[strspn(options.font, allowed)] || strlen(options.font) > 40)
        return config_fail(why, config_find(node, "font"),
                           "font is '%s'; it must be up to 40 letters, digits and spaces",
                           options.font);
    self->style = (house_style){
        .font = options.font, .font_size = options.font_size, .greyscale = options.greyscale};
    return !options.width ||
           read_width(&self->memory, config_find(node, "width"), &self->style.width, why);
}

static const config_node *read_attribute(arena *memory, const result *data, const char *name,
                                         failure *why)
{
    const char *yaml = result_get(data, name);
    const char *origin = arena_printf(memory, "the %s of %s", name, result_get(data, "name"));
    return config_parse_argument(memory, origin, *yaml ? yaml : "[]", why);
}

const config_node *subject_stored_config(arena *memory, const result *data, failure *why)
{
    return read_attribute(memory, data, "config", why);
}

static bool read_text(const config_node *config, const char *key, const char **found, failure *why)
{
    const config_node *node = config_find(config, key);
    weir_param param = {.name = key, .type = WEIR_PARAM_TEXT};
    return !node || config_read(node, &param, found, why);
}

static bool has_column(const table *rows, const char *name, column_type type)
{
    const column *found = table_find(rows, name);
    return found && found->type == type;
}

static bool read_schema(subject *self, failure *why)
{
    const config_node *root = read_attribute(&self->memory, self->data, "schema", why);
    if (!root)
        return false;
    self->meaning = (schema){config_find(root, "axes"), config_find(root, "tables"),
                             config_find(root, "ranked_by"), config_find(root, "measured")};
    self->kind_figures = config_find(root, "figures");
    self->headline = config_find(root, "headline");
    const table *summary = result_table(self->data, SUMMARY);
    bool whole = !summary || (has_column(summary, "metric", COLUMN_TEXT) &&
                              has_column(summary, "mean", COLUMN_REAL) &&
                              has_column(summary, "ci_low", COLUMN_REAL) &&
                              has_column(summary, "ci_high", COLUMN_REAL) &&
                              has_column(summary, "n_trials", COLUMN_INTEGER));
    return (self->meaning.axes && self->meaning.tables && whole) ||
           fail(why, "the result is damaged: its schema or summary is not whole");
}

bool subject_open(subject *self, const result *data, const config_node *config, failure *why)
{
    *self = (subject){.data = data, .title = result_get(data, "name")};
    arena *memory = &self->memory;
    self->observed = arena_new(memory, 1, sizeof *self->observed);
    pthread_mutex_init(&self->observed->lock, NULL);
    self->config = config ? config : subject_stored_config(memory, data, why);
    const char *note = "";
    if (!self->config || !(self->inputs = read_attribute(memory, data, "inputs", why)) ||
        !read_schema(self, why) || !read_text(self->config, "title", &self->title, why) ||
        !read_text(self->config, "note", &note, why))
        return false;

    self->notes = names_union(memory, names_split(memory, note, "\n"),
                              names_split(memory, result_get(data, "notes"), "\n"));
    if (*result_get(data, "shard"))
        names_add(memory, &self->notes,
                  arena_printf(memory, "Partial: shard %s alone", result_get(data, "shard")));
    return read_style(self, config_find(self->config, "style"), why) &&
           published_read(memory, config_find(self->config, "published"), &self->meaning,
                          result_table(data, SUMMARY), &self->published, why);
}

void subject_close(subject *self)
{
    if (self->observed) {
        table_destroy(self->observed->rows);
        pthread_mutex_destroy(&self->observed->lock);
    }
    arena_free(&self->memory);
}

double subject_axis_number(const subject *self, const char *axis, const char *value)
{
    const config_node *named =
        config_find(config_find(config_find(self->config, "sweep"), axis), value);
    double number;
    return parse_real(named ? named->text : value, &number) ? number : NAN;
}

const table *subject_table(const subject *self, const char *name, name_list values)
{
    const table *stored = result_table(self->data, name);
    const char *demand = schema_first_with_use(&self->meaning, NULL, USE_DEMAND);
    if (!string_equal(name, SUMMARY) || !demand || !names_have(values, demand))
        return stored;
    pthread_mutex_lock(&self->observed->lock);
    if (!self->observed->rows)
        self->observed->rows = summary_with_observed_rates(stored, &self->meaning);
    const table *extended = self->observed->rows;
    pthread_mutex_unlock(&self->observed->lock);
    return extended ? extended : stored;
}
