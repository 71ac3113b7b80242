/* Checks a spec against the schema, which is known before any work. */
#include "report/analysis/trust.h"
#include "report/select/spec.h"

typedef struct {
    arena *memory;
    const schema *meaning;
    spec *wanted;
    name_list values;     /* what y may name */
    name_list dimensions; /* what the layout may name */
    bool in_summary;
} resolver;

static bool require(const resolver *self, const char *key, const char *name, name_list valid,
                    failure *why)
{
    if (!name || names_have(valid, name))
        return true;
    suggestion mend = names_suggest(valid, name);
    return spec_fail(why, self->wanted, "unknown name '%s' under %s; %s", name, key,
                     suggestion_text(&mend));
}

/* A lenient spec loses the names that are not valid. */
static bool sift(const resolver *self, const char *key, name_list *names, name_list valid,
                 failure *why)
{
    name_list unknown = names_without(self->memory, *names, valid);
    *names = names_without(self->memory, *names, unknown);
    return !unknown.count || self->wanted->lenient ||
           require(self, key, unknown.items[0], valid, why);
}

static bool can_change(const resolver *self, const char *axis)
{
    name_list read = names_union(self->memory, self->wanted->values, self->wanted->helpers);
    for (size_t i = 0; i < read.count; i++)
        if (!schema_ignores(self->meaning, self->wanted->from, read.items[i], axis))
            return true;
    return false;
}

/* Those that fit the table's rows: a rate that a bound demands has no one coverage. */
static void add_companions(const resolver *self)
{
    spec *wanted = self->wanted;
    name_list offered = trust_companions(self->memory, self->meaning, wanted->from, wanted->values);
    name_list fitting = {0};
    for (size_t i = 0; i < offered.count; i++) {
        bool fits = true;
        for (size_t a = 0; a < self->meaning->axes->count; a++) {
            const config_node *axis = self->meaning->axes->items[a];
            fits &= config_length(axis) < 2 || can_change(self, axis->key) ||
                    schema_ignores(self->meaning, wanted->from, offered.items[i], axis->key);
        }
        if (fits)
            names_add(self->memory, &fitting, offered.items[i]);
    }
    wanted->values = names_union(self->memory, wanted->values, fitting);
}

static bool resolve_values(const resolver *self, failure *why)
{
    spec *wanted = self->wanted;
    const char *key = config_find(wanted->node, "value") ? "value" : "y";
    const char *first = wanted->values.items[0];
    if (!sift(self, key, &wanted->values, self->values, why))
        return false;
    if (!wanted->values.count)
        return require(self, key, first, self->values, why);
    if (wanted->bound_columns && !wanted->relative_to)
        add_companions(self);
    if (wanted->marks && (self->in_summary || !names_have(self->values, wanted->marks))) {
        if (!wanted->lenient)
            return self->in_summary ? spec_fail(why, wanted, "marks needs from, such as answers")
                                    : require(self, "marks", wanted->marks, self->values, why);
        wanted->marks = NULL;
    }
    wanted->beside = names_of(self->memory, wanted->marks);
    return true;
}

static bool resolve_references(const resolver *self, failure *why)
{
    spec *wanted = self->wanted;
    name_list valid = self->values;
    for (size_t i = 0; i < self->meaning->axes->count; i++)
        names_add(self->memory, &valid, self->meaning->axes->items[i]->key);
    size_t kept = 0;
    for (size_t i = 0; i < wanted->reference_count; i++) {
        const char *name = wanted->references[i].name;
        if (require(self, "reference", name, valid, why))
            wanted->references[kept++] = wanted->references[i];
        else if (!wanted->lenient)
            return false;
        if (name && names_have(self->values, name))
            names_add_once(self->memory, self->in_summary ? &wanted->helpers : &wanted->beside,
                           name);
    }
    wanted->reference_count = kept;
    return true;
}

static bool check_front(const resolver *self, failure *why)
{
    const spec *wanted = self->wanted;
    if (!wanted->x_is_metric || (wanted->values.count > 1 && !names_have(wanted->facet, METRIC)))
        return spec_fail(why, wanted, "pareto needs lines, with one metric for x and one for y");
    name_list both = names_union(self->memory, wanted->values, names_of(self->memory, wanted->x));
    for (size_t i = 0; i < both.count; i++)
        if (!schema_direction(self->meaning, SUMMARY, both.items[i]))
            return spec_fail(why, wanted, "pareto: neither more nor less of %s is better",
                             both.items[i]);
    return true;
}

static bool resolve_x(const resolver *self, failure *why)
{
    spec *wanted = self->wanted;
    wanted->x_is_metric =
        self->in_summary && wanted->type == SPEC_LINES && names_have(self->values, wanted->x);
    if (wanted->pareto && !check_front(self, why))
        return false;
    if (!wanted->x_is_metric)
        return wanted->along ? spec_fail(why, wanted, "along applies only when x is a metric")
                             : require(self, "x", wanted->x, self->dimensions, why);
    names_add_once(self->memory, &wanted->helpers, wanted->x);
    return require(self, "along", wanted->along, self->dimensions, why);
}

static bool place(const resolver *self, name_list names, failure *why)
{
    spec *wanted = self->wanted;
    for (size_t i = 0; i < names.count; i++) {
        if (names_have(wanted->placed, names.items[i]))
            return spec_fail(why, wanted, "'%s' is placed twice", names.items[i]);
        names_add(self->memory, &wanted->placed, names.items[i]);
    }
    return true;
}

static bool place_tree(const resolver *self, failure *why)
{
    const char *nodes = names_have(self->dimensions, "label") ? "node parent label" : "node parent";
    name_list names = names_split(self->memory, nodes, " ");
    if (names_without(self->memory, names, self->dimensions).count)
        return spec_fail(why, self->wanted, "a tree needs a table with node and parent");
    return place(self, names, why);
}

static bool resolve_layout(const resolver *self, failure *why)
{
    spec *wanted = self->wanted;
    arena *memory = self->memory;
    if (!resolve_x(self, why) || !require(self, "y", wanted->y, self->dimensions, why) ||
        !place(self, names_of(memory, wanted->x_is_metric ? wanted->along : wanted->x), why) ||
        !place(self, names_of(memory, wanted->y), why) ||
        (wanted->type == SPEC_TREE && !place_tree(self, why)))
        return false;
    const char *keys[] = {"series", "facet", "rows", "columns"};
    name_list *lists[] = {&wanted->series, &wanted->facet, &wanted->rows, &wanted->columns};
    for (size_t i = 0; i < LENGTH(lists); i++)
        if (!sift(self, keys[i], lists[i], self->dimensions, why) || !place(self, *lists[i], why))
            return false;

    if (config_length(config_find(self->meaning->axes, RUN)) > 1 && wanted->type != SPEC_TABLE &&
        !names_have(wanted->placed, RUN) && config_length(config_find(wanted->where, RUN)) != 1) {
        bool has_series = wanted->type != SPEC_HEATMAP && wanted->type != SPEC_TREE;
        names_add(memory, has_series && self->in_summary ? &wanted->series : &wanted->facet, RUN);
        names_add(memory, &wanted->placed, RUN);
    }
    name_list unplaced = names_of(memory, METRIC);
    if (wanted->type == SPEC_QUANTILES)
        names_add(memory, &unplaced, QUANTILE);
    unplaced = names_without(memory, unplaced, wanted->placed);
    if (wanted->type != SPEC_TABLE)
        wanted->series = names_union(memory, wanted->series, unplaced);
    return place(self, unplaced, why);
}

/* How many values of an axis `where` keeps, and the first of them. */
static size_t count_kept(const config_node *axis, const config_node *where, const char **first)
{
    const config_node *given = config_find(where, axis->key);
    size_t count = 0;
    for (size_t i = 0; i < config_length(axis); i++)
        if ((!given || filter_allows(given, config_item(axis, i)->text)) && !count++)
            *first = config_item(axis, i)->text;
    return count;
}

static bool check_kept(const resolver *self, const char *key, const config_node *values,
                       const char *name, failure *why)
{
    const config_node *axis = config_find(self->meaning->axes, name);
    const char *first;
    if (!axis || count_kept(axis, values, &first))
        return true;
    suggestion mend = {.wrong = ""};
    for (size_t i = 0; i < config_length(axis); i++)
        suggestion_offer(&mend, config_item(axis, i)->text);
    return spec_fail(why, self->wanted, "%s keeps no value of %s; choose from %s", key, name,
                     mend.choices);
}

static bool resolve_where(const resolver *self, failure *why)
{
    spec *wanted = self->wanted;
    const config_node *where = wanted->where;
    name_list stored = names_without(self->memory, self->dimensions,
                                     names_split(self->memory, METRIC " " QUANTILE, " "));
    for (size_t i = 0; where && i < where->count; i++) {
        const char *name = where->items[i]->key;
        if (!require(self, "where", name, stored, why)) {
            if (!wanted->lenient)
                return false;
            wanted->where = config_with(self->memory, wanted->where, name, NULL);
        }
        if (!check_kept(self, "where", where, name, why))
            return false;
    }
    return true;
}

/* The dimensions that it mentions without placing them. */
static bool resolve_mentions(const resolver *self, failure *why)
{
    const spec *wanted = self->wanted;
    name_list styled = style_dimensions(self->memory, wanted->node);
    if (!sift(self, "names, order or colours", &styled, self->dimensions, why))
        return false;
    name_list stored =
        names_without(self->memory, self->dimensions, names_of(self->memory, METRIC));
    for (size_t i = 0; wanted->relative_to && i < wanted->relative_to->count; i++)
        if (!require(self, "relative_to", wanted->relative_to->items[i]->key, stored, why) ||
            !check_kept(self, "relative_to", wanted->relative_to,
                        wanted->relative_to->items[i]->key, why))
            return false;
    return true;
}

static bool resolve_axes(const resolver *self, failure *why)
{
    spec *wanted = self->wanted;
    if (wanted->x && config_find(self->meaning->axes, wanted->x) && !can_change(self, wanted->x))
        return spec_fail(why, wanted, "%s does not change with %s", wanted->values.items[0],
                         wanted->x);
    for (size_t i = 0; wanted->type != SPEC_TABLE && i < self->meaning->axes->count; i++) {
        const config_node *axis = self->meaning->axes->items[i];
        const char *first = "";
        if (!can_change(self, axis->key) || names_have(wanted->placed, axis->key) ||
            count_kept(axis, wanted->where, &first) < 2)
            continue;
        if (!wanted->lenient)
            return spec_fail_free(wanted, axis->key, first, why);
        names_add(self->memory, &wanted->pinned, axis->key);
        const config_node *common = config_find(self->meaning->common, axis->key);
        if (common && !config_find(wanted->where, axis->key))
            wanted->where = config_with(self->memory, wanted->where, axis->key, common);
    }
    bool has_trials = names_have(self->dimensions, "trial");
    if (wanted->type == SPEC_QUANTILES)
        return has_trials || spec_fail(why, wanted, "quantiles need a table with trials");
    if (has_trials && !names_have(wanted->placed, "trial") && !config_find(wanted->where, "trial"))
        names_add(self->memory, &wanted->pinned, "trial");
    return true;
}

static void keep_spread(const resolver *self, const config_node *axis, size_t count)
{
    config_node *kept = config_copy(self->memory, axis);
    kept->origin = "";
    kept->items = arena_new(self->memory, count, sizeof *kept->items);
    for (kept->count = 0; kept->count < count; kept->count++)
        kept->items[kept->count] = axis->items[spread_index(kept->count, count, axis->count)];
    self->wanted->where = config_with(self->memory, self->wanted->where, axis->key, kept);
    names_add(self->memory, &self->wanted->thinned, axis->key);
}

/* Before any row is read, so that a huge grid costs no more memory than a small one. */
static void thin_axes(const resolver *self)
{
    const spec *wanted = self->wanted;
    const config_node *axes = self->meaning->axes;
    size_t *counts = arena_new(self->memory, axes->count + 1, sizeof *counts);
    for (size_t i = 0; i < axes->count; i++) {
        const char *name = axes->items[i]->key;
        if (can_change(self, name) && !names_have(wanted->pinned, name) &&
            !config_find(wanted->where, name))
            counts[i] = axes->items[i]->count;
    }
    for (;;) {
        size_t largest = 0;
        double cells = 1;
        for (size_t i = 0; i < axes->count; i++) {
            cells *= counts[i] ? (double)counts[i] : 1;
            largest = counts[i] > counts[largest] ? i : largest;
        }
        if (cells <= (double)wanted->max_cells || counts[largest] <= 2)
            break;
        counts[largest] = counts[largest] / 2 + 1;
    }
    for (size_t i = 0; i < axes->count; i++)
        if (counts[i] && counts[i] < axes->items[i]->count)
            keep_spread(self, axes->items[i], counts[i]);
}

bool spec_resolve(arena *memory, const schema *meaning, spec *self, failure *why)
{
    resolver work = {.memory = memory,
                     .meaning = meaning,
                     .wanted = self,
                     .values = schema_values(meaning, memory, self->from),
                     .dimensions = schema_dimensions(meaning, memory, self->from),
                     .in_summary = string_equal(self->from, SUMMARY)};
    if (!work.in_summary)
        work.dimensions =
            names_union(memory, work.dimensions,
                        names_without(memory, work.values, names_of(memory, RELATIVE_ERROR)));
    names_add_once(memory, &work.dimensions, METRIC);
    if (self->type == SPEC_QUANTILES)
        names_add_once(memory, &work.dimensions, QUANTILE);
    bool resolved = require(&work, "from", self->from, schema_tables(meaning, memory), why) &&
                    resolve_values(&work, why) && resolve_references(&work, why) &&
                    resolve_layout(&work, why) && resolve_where(&work, why) &&
                    resolve_mentions(&work, why) && resolve_axes(&work, why);
    if (resolved && self->max_cells)
        thin_axes(&work);
    return resolved;
}
