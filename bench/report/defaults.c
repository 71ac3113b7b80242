#include "report/defaults.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* How many times its least value its greatest is; NaN unless all are numbers. */
static double numeric_span(const config_node *axis)
{
    double least = INFINITY, most = -INFINITY, number;
    for (size_t i = 0; i < config_length(axis); i++) {
        if (!parse_real(config_item(axis, i)->text, &number))
            return NAN;
        least = fmin(least, number);
        most = fmax(most, number);
    }
    return least > 0 ? most / least : 0;
}

/* An axis of numbers is shown only if it runs along x, and none by a figure of two metrics. */
static bool is_shown(const schema *meaning, spec_list figures, const char *metric,
                     const config_node *axis)
{
    for (const spec *each = figures.items; each < figures.items + figures.count; each++)
        if (each->x && config_find(meaning->axes, each->x) && names_have(each->values, metric) &&
            (string_equal(each->x, axis->key) ||
             (isnan(numeric_span(axis)) &&
              (names_have(each->series, axis->key) || names_have(each->facet, axis->key)))))
            return true;
    return false;
}

/* The swept axis along which the kind draws the metric; NULL if there is none. */
static const config_node *usual_x(const schema *meaning, spec_list figures, const char *metric)
{
    for (const spec *each = figures.items; each < figures.items + figures.count; each++)
        if (each->x && names_have(each->values, metric) &&
            config_length(config_find(meaning->axes, each->x)) > 1)
            return config_find(meaning->axes, each->x);
    return NULL;
}

static const char *name_figure(arena *memory, const schema *meaning, const char *axis)
{
    char *name = arena_printf(memory, "error_by_%.80s", schema_short_name(meaning, axis));
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    return name;
}

static const config_node *with_names(arena *memory, const config_node *map, const char *key,
                                     name_list names)
{
    const config_node *list = NULL;
    for (size_t i = 0; i < names.count; i++)
        list = config_with_item(memory, list, config_scalar(memory, "", names.items[i]));
    return config_with(memory, map, key, list);
}

static const config_node *with_word(arena *memory, const config_node *map, const char *key,
                                    const char *word)
{
    return config_with(memory, map, key, config_scalar(memory, "", word));
}

/* Numbers run along x. Words are curves if they compete and panels if not, where there is another
 * axis for x, and else bars. */
static const config_node *describe_figure(arena *memory, const schema *meaning, const char *metric,
                                          const config_node *axis, const config_node *usual)
{
    bool numeric = !isnan(numeric_span(axis));
    const config_node *x = numeric || !usual ? axis : usual;
    name_list series = schema_with_use(meaning, memory, NULL, USE_RIVAL);
    name_list facet = names_of(memory, !usual ? NULL : numeric ? usual->key : axis->key);
    if (x != axis && names_have(schema_rivals(meaning, memory), axis->key)) {
        facet = series;
        series = names_of(memory, axis->key);
    }
    const char *title =
        arena_printf(memory, "Error by %s", schema_label(meaning, SUMMARY, axis->key));
    const config_node *figure = with_word(memory, NULL, "title", title);
    figure = with_word(memory, with_word(memory, figure, "x", x->key), "y", metric);
    figure = with_names(memory, with_names(memory, figure, "series", series), "facet", facet);
    if (!numeric && !usual)
        return with_word(memory, figure, "type", "bars");
    /* From ten times on, even steps would crowd the small values. */
    return numeric_span(x) >= 10 ? with_word(memory, figure, "logx", "true") : figure;
}

bool defaults_add_figures(arena *memory, const subject *topic, spec_list *figures, failure *why)
{
    const schema *meaning = &topic->meaning;
    const char *metric = schema_headline(meaning);
    const spec_list own = *figures;
    figures->items = arena_new(memory, own.count + meaning->axes->count + 1, sizeof(spec));
    name_list names = {0};
    for (size_t i = 0; i < own.count; i++) {
        figures->items[i] = own.items[i];
        names_add(memory, &names, own.items[i].name);
    }
    for (size_t i = 0; metric && i < meaning->axes->count; i++) {
        const config_node *axis = meaning->axes->items[i];
        const char *name = name_figure(memory, meaning, axis->key);
        if (config_length(axis) < 2 || string_equal(axis->key, RUN) || names_have(names, name) ||
            schema_ignores(meaning, SUMMARY, metric, axis->key) ||
            is_shown(meaning, own, metric, axis))
            continue;
        names_add(memory, &names, name);
        const config_node *named = config_with(
            memory, NULL, name,
            describe_figure(memory, meaning, metric, axis, usual_x(meaning, own, metric)));
        if (!spec_read(memory, topic, named->items[0], false, &figures->items[figures->count], why))
            return false;
        figures->items[figures->count++].lenient = true;
    }
    return true;
}
