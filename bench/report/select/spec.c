#include "report/select/spec.h"

#include "util/dates.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct {
    spec plain;
    const config_node *y, *value, *series, *facet, *rows, *columns;
    const config_node *reference, *quantiles, *xrange, *yrange;
    const config_node *unread; /* where the keys go that style_amend reads */
} spec_options;

#define KEY(key, member, kind, text)                                                               \
    {                                                                                              \
        .name = #key, .type = WEIR_PARAM_##kind, .offset = offsetof(spec_options, member),         \
        .help = (text)                                                                             \
    }
#define STYLE_KEY(key, text) KEY(key, unread, NODE, text)
#define SHARED_KEYS                                                                                \
    KEY(from, plain.from, TEXT, "the table to read; by default summary"),                          \
        KEY(y, y, NODE, "one or more metrics, or columns of `from`"),                              \
        KEY(where, plain.where, NODE, "a map from dimensions to the values to keep"),              \
        KEY(relative_to, plain.relative_to, NODE,                                                  \
            "{DIMENSION: VALUE, ...}: divide by the row that has these"),                          \
        KEY(percent, plain.percent, BOOL, "show percentages"),                                     \
        KEY(title, plain.title, TEXT, "a line above"),                                             \
        KEY(note, plain.note, TEXT, "a line below"),                                               \
        STYLE_KEY(width, "of the whole, in in, cm or mm"), NAMING_KEYS(STYLE_KEY)

static const weir_param figure_params[] = {
    {.name = "type",
     .type = WEIR_PARAM_CHOICE,
     .offset = offsetof(spec_options, plain.type),
     .choices = (const char *const[]){"lines", "bars", "heatmap", "quantiles", "tree", NULL},
     .help = "what to draw"},
    KEY(x, plain.x, TEXT, "a dimension, a column of `from`, or another metric"),
    SHARED_KEYS,
    COLOURS_KEY(STYLE_KEY),
    KEY(along, plain.along, TEXT, "when x is a metric, the dimension that each curve runs along"),
    KEY(pareto, plain.pareto, BOOL, "when x is a metric, mark the points that none beats on both"),
    KEY(series, series, NODE, "dimensions with a curve or bar for each value"),
    KEY(facet, facet, NODE, "dimensions with a panel for each value"),
    KEY(reference, reference, NODE, "lines to compare with: a number, NAME or 1 - NAME"),
    KEY(marks, plain.marks, TEXT, "a column; points where it is above 0 are marked"),
    KEY(value, value, NODE, "the metric or column of a heatmap or tree"),
    KEY(quantiles, quantiles, NODE, "the levels of a quantiles figure"),
    KEY(logx, plain.horizontal.log, BOOL, "a logarithmic x axis"),
    KEY(logy, plain.vertical.log, BOOL, "a logarithmic y axis"),
    KEY(xlabel, plain.horizontal.label, TEXT, "the name of the x axis"),
    KEY(ylabel, plain.vertical.label, TEXT, "the name of the y axis"),
    KEY(xrange, xrange, NODE, "[LOW, HIGH]; on an axis of time, dates will do"),
    KEY(yrange, yrange, NODE, "[LOW, HIGH]"),
    KEY(letters, plain.letters, BOOL, "(a), (b), ... on the panels"),
    STYLE_KEY(height, "of the whole, in in, cm or mm"),
    STYLE_KEY(columns, "panels in a row"),
    STYLE_KEY(bare, "true puts the title and notes in caption files"),
    {0},
};

static const weir_param table_params[] = {
    KEY(rows, rows, NODE, "dimensions with a row for each value"),
    KEY(columns, columns, NODE, "dimensions with a column for each value"),
    SHARED_KEYS,
    KEY(best, plain.best, BOOL, "bold for the best, and those that no test can tell from it"),
    {.name = "digits",
     .type = WEIR_PARAM_INT,
     .offset = offsetof(spec_options, plain.digits),
     .min = 1,
     .max = 15,
     .help = "significant digits; by default as many as the interval supports"},
    KEY(bound_columns, plain.bound_columns, BOOL, "add a bound's coverage, misses and width"),
    {0},
};

const weir_descriptor figure_descriptor = {.name = "figure",
                                           .help = "an entry of `figures`",
                                           .params = figure_params,
                                           .options_size = sizeof(spec_options)};
const weir_descriptor table_descriptor = {.name = "table",
                                          .help = "an entry of `tables`",
                                          .params = table_params,
                                          .options_size = sizeof(spec_options),
                                          .defaults =
                                              &(const spec_options){.plain.bound_columns = true}};

const char *quantile_word(arena *memory, double share)
{
    return share == 1     ? "maximum"
           : share == 0.5 ? "median"
                          : arena_printf(memory, "%g%%", 100 * share);
}

__attribute__((format(printf, 3, 0))) static void word_fault(failure *why, const spec *self,
                                                             const char *format, va_list arguments)
{
    char cause[sizeof why->message];
    vsnprintf(cause, sizeof cause, format, arguments);
    const char *noun = self->type == SPEC_TABLE ? "table" : "figure";
    if (*self->name)
        config_failure_set(why, self->node, "%s '%s': %s", noun, self->name, cause);
    else
        failure_set(why, "%s", cause);
}

void spec_failure_set(failure *why, const spec *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    word_fault(why, self, format, arguments);
    va_end(arguments);
}

void spec_warn(const subject *topic, const spec *self, const char *format, ...)
{
    failure fault;
    va_list arguments;
    va_start(arguments, format);
    word_fault(&fault, self, format, arguments);
    va_end(arguments);
    if (!self->lenient)
        subject_warn(topic, fault.message);
}

bool spec_fail_free(const spec *self, const char *dimension, const char *example, failure *why)
{
    return spec_fail(why, self,
                     "'%s' is left free; add it to series or facet, or narrow it, as in "
                     "where: {%s: %s}",
                     dimension, dimension, example);
}

/* A date with no offset is on the clock of the source. */
static bool read_end(const subject *topic, const char *written, double *end)
{
    int64_t time;
    failure no_date;
    if (parse_real(written, end))
        return true;
    if (!date_parse(written, topic->zone, &time, &no_date))
        return false;
    *end = time_in_seconds(time);
    return true;
}

static bool read_range(const subject *topic, const config_node *node, axis_spec *axis, failure *why)
{
    axis->low = axis->high = NAN;
    return !node ||
           (config_length(node) == 2 && read_end(topic, config_item(node, 0)->text, &axis->low) &&
            read_end(topic, config_item(node, 1)->text, &axis->high) && axis->low < axis->high &&
            (!axis->log || axis->low > 0)) ||
           config_fail(why, node,
                       "%s must be [LOW, HIGH], as numbers or dates such as 2013-03-01, rising, "
                       "and above 0 on a log axis",
                       node->key);
}

static bool read_references(arena *memory, const config_node *node, spec *self, failure *why)
{
    name_list given;
    if (!names_read(memory, node, &given, why))
        return false;
    if (given.count > MAX_REFERENCES)
        return config_fail(why, node, "a figure takes at most %d references", MAX_REFERENCES);
    for (size_t i = 0; i < given.count; i++) {
        reference *line = &self->references[self->reference_count++];
        line->written = given.items[i];
        if (parse_real(line->written, &line->number))
            continue;
        int prefix = 0;
        sscanf(line->written, "1 - %n", &prefix);
        line->complement = prefix > 0;
        line->name = line->written + prefix;
    }
    return true;
}

static bool read_quantiles(const config_node *node, spec *self, failure *why)
{
    static const double usual[] = {0.5, 0.9, 1};
    static const weir_param level = {.name = "a quantile", .type = WEIR_PARAM_REAL, .max = 1};
    memcpy(self->quantiles, usual, sizeof usual);
    self->quantile_count = node ? config_length(node) : LENGTH(usual);
    if (self->quantile_count < 1 || self->quantile_count > MAX_QUANTILES)
        return config_fail(why, node, "quantiles takes 1 to %d levels", MAX_QUANTILES);
    for (size_t i = 0; i < config_length(node); i++)
        if (!config_read(config_item(node, i), &level, &self->quantiles[i], why))
            return false;
    return true;
}

static bool check_where(const config_node *where, failure *why)
{
    if (where && where->shape != CONFIG_MAP)
        return config_fail(why, where, "where must be a map, as in {method: raw}");
    for (size_t i = 0; where && i < where->count; i++)
        for (size_t j = 0; j < config_length(where->items[i]); j++)
            if (config_item(where->items[i], j)->shape != CONFIG_SCALAR)
                return config_fail(why, where->items[i], "where: %s takes a value or a list",
                                   where->items[i]->key);
    return true;
}

static bool check_baseline(const config_node *given, failure *why)
{
    bool valid = !given || (given->shape == CONFIG_MAP && given->count);
    for (size_t i = 0; valid && given && i < given->count; i++)
        valid = *given->items[i]->text;
    return valid ||
           config_fail(
               why, given,
               "relative_to takes one value of each dimension that it names, as in {method: raw}");
}

/* The keys that a type needs, and those that would do nothing in it. */
static bool check_keys(arena *memory, const spec *self, failure *why)
{
    static const struct {
        const char *needed, *useless;
    } keys[] = {
        [SPEC_LINES] = {"x y", "value quantiles"},
        [SPEC_BARS] = {"x y", "value quantiles along marks logx xrange"},
        [SPEC_HEATMAP] = {"x y value", "series quantiles along marks xrange yrange colours"},
        [SPEC_QUANTILES] = {"from x y", "value along marks relative_to"},
        [SPEC_TREE] = {"value", "x y series quantiles along marks reference logx logy xlabel "
                                "ylabel xrange yrange colours"},
        [SPEC_TABLE] = {"y", ""},
    };
    name_list needed = names_split(memory, keys[self->type].needed, " ");
    name_list useless = names_split(memory, keys[self->type].useless, " ");
    for (size_t i = 0; i < needed.count; i++)
        if (!config_length(config_find(self->node, needed.items[i])))
            return spec_fail(why, self, "it needs '%s'", needed.items[i]);
    for (size_t i = 0; i < useless.count; i++)
        if (config_find(self->node, useless.items[i]))
            return spec_fail(why, self, "'%s' does not apply to type %s", useless.items[i],
                             figure_params[0].choices[self->type]);
    return true;
}

spec spec_of_metrics(const subject *topic, name_list metrics, const config_node *where)
{
    return (spec){.name = "",
                  .type = SPEC_TABLE,
                  .from = SUMMARY,
                  .where = where,
                  .values = metrics,
                  .style = topic->style,
                  .horizontal = {.low = NAN, .high = NAN}};
}

bool spec_read(arena *memory, const subject *topic, const config_node *node, bool is_table,
               spec *self, failure *why)
{
    spec_options options;
    if (!config_bind(node, is_table ? &table_descriptor : &figure_descriptor, &options, why))
        return false;
    *self = options.plain;
    self->node = node;
    self->name = node->key;
    self->type = is_table ? SPEC_TABLE : self->type;
    self->from = self->from ? self->from : SUMMARY;
    self->style = topic->style;
    if (!check_keys(memory, self, why) || !check_baseline(self->relative_to, why) ||
        !style_amend(memory, node, is_table, &self->style, why) || !check_where(self->where, why) ||
        !names_read(memory, options.value ? options.value : options.y, &self->values, why))
        return false;
    if (options.value && (self->values.count > 1 || config_length(options.y) > 1))
        return spec_fail(why, self, "value and y take one name each");
    if (self->type == SPEC_HEATMAP)
        self->y = config_item(options.y, 0)->text;
    return names_read(memory, options.series, &self->series, why) &&
           names_read(memory, options.facet, &self->facet, why) &&
           names_read(memory, options.rows, &self->rows, why) &&
           names_read(memory, options.columns, &self->columns, why) &&
           read_references(memory, options.reference, self, why) &&
           read_quantiles(options.quantiles, self, why) &&
           read_range(topic, options.xrange, &self->horizontal, why) &&
           read_range(topic, options.yrange, &self->vertical, why);
}

/* A name becomes a file name, on file systems that may ignore case. */
static bool check_name(const spec *self, spec_list earlier, failure *why)
{
    bool plain = *self->name && !strchr(".-", *self->name) && strlen(self->name) <= 100;
    for (const unsigned char *at = (const unsigned char *)self->name; *at; at++)
        plain = plain && (isalnum(*at) || *at >= 0x80 || strchr("_-.", *at));
    if (!plain)
        return config_fail(why, self->node,
                           "'%s' cannot name a file; use up to 100 letters, digits, _ - and ., "
                           "and put other text in title",
                           self->name);
    for (size_t i = 0; i < earlier.count; i++)
        if (strcasecmp(earlier.items[i].name, self->name) == 0)
            return spec_fail(why, self, "its files would clash with those of '%s'",
                             earlier.items[i].name);
    return true;
}

bool specs_read(arena *memory, const subject *topic, const config_node *node, bool tables,
                bool lenient, spec_list *found, failure *why)
{
    *found = (spec_list){0};
    bool is_headline = tables && lenient;
    if (!node || (!node->count && node->shape != CONFIG_SCALAR))
        return true;
    if (!is_headline && node->shape != CONFIG_MAP)
        return config_fail(why, node, "%s must be a map, as in {NAME: {y: mre, ...}}", node->key);
    size_t count = is_headline ? config_length(node) : node->count;
    found->items = arena_new(memory, count, sizeof *found->items);
    for (; found->count < count; found->count++) {
        spec *next = &found->items[found->count];
        const config_node *item =
            is_headline ? config_item(node, found->count) : node->items[found->count];
        if (!spec_read(memory, topic, item, tables, next, why) ||
            (!is_headline && !check_name(next, *found, why)))
            return false;
        next->lenient = lenient;
    }
    return true;
}
