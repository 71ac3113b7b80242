#include "run/grid.h"

#include "config/yaml.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const presentation_keys[] = {"title",     "note",  "figures", "tables",
                                         "published", "style", NULL};

typedef struct {
    double from, to;
    int64_t steps;
    enum {
        SCALE_LINEAR,
        SCALE_LOG
    } scale;
    bool integer;
} range;

static const char *const scales[] = {"linear", "log", NULL};
static const weir_param range_params[] = {
    {"from", WEIR_PARAM_REAL, offsetof(range, from), .required = true, .help = "the first value"},
    {"to", WEIR_PARAM_REAL, offsetof(range, to), .required = true, .help = "the last value"},
    {"steps", WEIR_PARAM_INT, offsetof(range, steps), .min = 2, .max = MAX_CELLS, .required = true,
     .help = "how many values"},
    {"scale", WEIR_PARAM_CHOICE, offsetof(range, scale), .choices = scales,
     .help = "their spacing"},
    {"integer", WEIR_PARAM_BOOL, offsetof(range, integer), .help = "round them to whole numbers"},
    {0},
};
const weir_descriptor range_descriptor = {"range", "an axis of evenly spaced numbers", range_params,
                                          sizeof(range), NULL};

static void make_room(arena *memory, axis *self, size_t count)
{
    self->count = count;
    self->values = arena_new(memory, count, sizeof *self->values);
    self->labels = arena_new(memory, count, sizeof *self->labels);
    self->numbers = arena_new(memory, count, sizeof *self->numbers);
}

static bool read_range(arena *memory, const config_node *node, axis *self, failure *why)
{
    range span;
    if (!config_bind(node, &range_descriptor, &span, why))
        return false;
    if (span.scale == SCALE_LOG && (span.from <= 0 || span.to <= 0))
        return config_fail(why, node, "a range on the log scale needs ends above 0");
    make_room(memory, self, (size_t)span.steps);
    for (size_t i = 0; i < self->count; i++) {
        double done = (double)i / (double)(span.steps - 1);
        double value = span.scale == SCALE_LOG ? span.from * pow(span.to / span.from, done)
                                               : span.from * (1 - done) + span.to * done;
        /* Twelve digits, so that a step that should be 0.07 or 0 is what a user types. */
        if (span.scale != SCALE_LOG && i > 0 && done < 1 &&
            fabs(value) < 1e-12 * fabs(span.to - span.from))
            value = 0;
        self->labels[i] = arena_printf(memory, span.integer ? "%.0f" : "%.12g", value);
        self->values[i] = config_copy(memory, &(config_node){.key = "",
                                                             .text = self->labels[i],
                                                             .origin = node->origin,
                                                             .line = node->line});
    }
    return true;
}

static bool is_case(const axis *self)
{
    return string_equal(self->name, "case");
}

static const char *label_of(arena *memory, const config_node *value)
{
    if (config_find(value, "type") && config_find(value, "label"))
        return config_find(value, "label")->text;
    return value->shape == CONFIG_SCALAR ? value->text : config_spell(memory, value);
}

static bool read_values(arena *memory, const config_node *node, axis *self, failure *why)
{
    bool named = node->shape == CONFIG_MAP;
    if (!named && is_case(self))
        return config_fail(why, node,
                           "case is a map of named overrides, as in {small: {trials: 5}}");
    if (!named && string_equal(self->name, "drift"))
        return config_fail(
            why, node,
            "drift is a map of named schedules, as in {none: [], steps: [{type: step, ...}]}");
    if (config_find(node, "from") && !is_case(self))
        return read_range(memory, node, self, why);
    const config_node *type = config_find(node, "type");
    if (type && type->shape == CONFIG_SCALAR)
        return config_fail(why, node,
                           "a map under sweep names the values of its axis; put a single value in "
                           "a list: %s: [{type: %s, ...}]",
                           self->name, type->text);

    make_room(memory, self, named ? node->count : config_length(node));
    for (size_t i = 0; i < self->count; i++) {
        const config_node *value = self->values[i] = named ? node->items[i] : config_item(node, i);
        self->labels[i] = named ? value->key : label_of(memory, value);
        if (!*self->labels[i])
            return config_fail(why, value, "the axis %s has an empty value or name", self->name);
        if (is_case(self) && value->shape != CONFIG_MAP)
            return config_fail(why, value,
                               "the case '%s' must be a map of overrides; {} changes nothing",
                               value->key);
    }
    return self->count || config_fail(why, node, "the axis %s has no values", self->name);
}

static bool read_knob_value(const config_node *value, const weir_param *param, double *number,
                            failure *why)
{
    if (param->type == WEIR_PARAM_REAL)
        return config_read(value, param, number, why);
    int64_t whole = 0;
    bool read = config_read(value, param, &whole, why);
    *number = (double)whole;
    return read;
}

static bool read_axis(arena *memory, const config_node *node, const kind *owner, axis *self,
                      failure *why)
{
    if (!read_values(memory, node, self, why))
        return false;
    self->numeric = true;
    for (size_t i = 0; i < self->count; i++) {
        const config_node *value = self->values[i];
        /* A double would round a large seed. */
        self->numeric &= self->labels[i] == value->text &&
                         parse_real(value->text, &self->numbers[i]) &&
                         fabs(self->numbers[i]) < 0x1p53;
        if (self->knob != NO_KNOB &&
            !read_knob_value(value, &owner->knobs[self->knob].param, &self->numbers[i], why))
            return false;
    }
    dictionary seen = {0};
    size_t distinct = 0;
    for (; distinct < self->count; distinct++) {
        if (self->numeric)
            self->labels[distinct] =
                arena_printf(memory, "%s", spell_number(self->numbers[distinct]).text);
        if (dictionary_code(&seen, self->labels[distinct]) < distinct)
            break;
    }
    dictionary_free(&seen);
    return distinct == self->count || config_fail(why, node, "the axis %s has the value %s twice",
                                                  self->name, self->labels[distinct]);
}

static int find_knob(const kind *owner, const char *name)
{
    for (int k = 0; owner && owner->knobs && owner->knobs[k].param.name; k++)
        if (string_equal(owner->knobs[k].param.name, name))
            return k;
    return NO_KNOB;
}

static bool is_under(const char *path, const char *key)
{
    return string_starts_with(path, key) && (!path[strlen(key)] || path[strlen(key)] == '.');
}

static bool is_axis_only(const kind *owner, const char *key)
{
    return find_knob(owner, key) != NO_KNOB || is_under(key, "drift") || is_under(key, "case");
}

bool grid_owns_key(const config_node *root, const char *key)
{
    const config_node *name = config_find(root, "kind");
    const kind *owner = name ? (const kind *)weir_registry_find(&kind_registry, name->text) : NULL;
    return is_axis_only(owner, key) || config_find(config_find(root, "sweep"), key);
}

static bool add_axis(arena *memory, grid *self, const char *name, const config_node *node,
                     failure *why)
{
    if (strchr(name, '/') || !*name || *name == '.')
        return config_fail(
            why, node, "'%s' cannot name an axis: it is empty, starts with a dot or has a slash",
            name);
    if (string_equal(name, "drift") && !self->kind->takes_drift)
        return config_fail(why, node, "kind %s has no drift", self->kind->descriptor.name);
    axis *added = &self->axes[self->axis_count++];
    *added = (axis){.name = name, .knob = find_knob(self->kind, name)};
    if (!read_axis(memory, node, self->kind, added, why))
        return false;
    self->cells *= (int64_t)added->count;
    return self->cells <= MAX_CELLS ||
           config_fail(why, node, "with the axis %s the grid has more cells than the limit of %d",
                       name, MAX_CELLS);
}

static bool read_axes(arena *memory, const config_node *sweep, grid *self, failure *why)
{
    if (sweep && sweep->shape != CONFIG_MAP)
        return config_fail(why, sweep, "sweep must be a map of axes, as in {rate: [0.1, 0.5]}");
    size_t listed = sweep ? sweep->count : 0;
    self->axes = arena_new(memory, listed + MAX_KNOBS, sizeof *self->axes);
    for (size_t i = 0; i < listed; i++)
        if (!config_is_null(sweep->items[i]) &&
            !add_axis(memory, self, sweep->items[i]->key, sweep->items[i], why))
            return false;
    for (const knob *each = self->kind->knobs; each && each->param.name;
         each++, self->knob_count++) {
        if (config_find(sweep, each->param.name))
            continue;
        const config_node *values =
            config_parse_argument(memory, "the defaults", each->fallback, why);
        if (!values || !add_axis(memory, self, each->param.name, values, why))
            return false;
    }
    return true;
}

static axis_effect effect_of(const axis *each, const kind *owner)
{
    if (each->knob != NO_KNOB)
        return owner->knobs[each->knob].scoring ? CHANGES_SCORE : CHANGES_POINT;
    bool changes =
        axis_changes(each, "seed") || axis_changes(each, "drift") || axis_changes(each, "trials");
    for (const char *const *key = owner->stream_keys; key && *key; key++)
        changes |= axis_changes(each, *key);
    return changes ? CHANGES_STREAM : CHANGES_SETUP;
}

int64_t *grid_cells_along(const grid *self, arena *memory, axis_effect effect, size_t *count)
{
    int64_t *cells = arena_new(memory, 1, sizeof *cells);
    *count = 1;
    for (const axis *each = self->axes; each < self->axes + self->axis_count; each++) {
        if (effect_of(each, self->kind) != effect)
            continue;
        *count *= each->count;
        int64_t *more = arena_new(memory, *count, sizeof *more);
        for (size_t i = 0; i < *count; i++)
            more[i] = cells[i / each->count] + (int64_t)(i % each->count) * each->stride;
        cells = more;
    }
    return cells;
}

bool grid_read(arena *memory, const config_node *root, grid *self, failure *why)
{
    const config_node *name = config_find(root, "kind");
    if (!name)
        return config_fail(why, root, "the config needs 'kind'; `weir list kinds` shows them");
    *self = (grid){.kind = (const kind *)config_choose(name, &kind_registry, why), .cells = 1};
    if (!self->kind)
        return false;
    for (size_t i = 0; i < root->count; i++)
        if (is_axis_only(self->kind, root->items[i]->key) && !config_is_null(root->items[i]))
            return config_fail(why, root->items[i], "%s is an axis; put it under sweep",
                               root->items[i]->key);
    if (!read_axes(memory, config_find(root, "sweep"), self, why))
        return false;

    int64_t stride = self->cells;
    for (axis *each = self->axes; each < self->axes + self->axis_count; each++) {
        each->stride = stride /= (int64_t)each->count;
        if (each->knob != NO_KNOB)
            self->knobs[each->knob] = (knob_axis){each->numbers, each->count, each->stride};
    }
    for (size_t k = 0; k < self->knob_count; k++)
        self->scoring_knobs |= (unsigned)self->kind->knobs[k].scoring << k;
    self->points = grid_cells_along(self, memory, CHANGES_POINT, &self->point_count);
    return true;
}

int64_t grid_at_first(const grid *self, int64_t cell, unsigned knobs)
{
    for (size_t k = 0; k < self->knob_count; k++)
        if (knobs >> k & 1)
            cell -= (int64_t)knob_index(&self->knobs[k], cell) * self->knobs[k].stride;
    return cell;
}

bool grid_is_first(const grid *self, int64_t cell, unsigned knobs)
{
    for (size_t k = 0; knobs && k < self->knob_count; k++, knobs >>= 1)
        if (knobs & 1 && self->knobs[k].count > 1 && knob_index(&self->knobs[k], cell))
            return false;
    return true;
}

bool axis_changes(const axis *self, const char *key)
{
    if (!is_case(self))
        return is_under(self->name, key);
    for (size_t i = 0; i < self->count; i++)
        for (size_t j = 0; j < self->values[i]->count; j++)
            if (is_under(self->values[i]->items[j]->key, key))
                return true;
    return false;
}

static const config_node *set_key(const grid *self, arena *memory, const config_node *root,
                                  const char *path, const config_node *value, failure *why)
{
    bool fixed = is_under(path, "kind") || is_under(path, "sweep") || is_under(path, "quick") ||
                 is_under(path, "plugins");
    for (const char *const *key = presentation_keys; *key; key++)
        fixed |= is_under(path, *key);
    if (fixed) {
        config_failure_set(why, value, "%s cannot change within a sweep", path);
        return NULL;
    }
    suggestion mend = {.wrong = path};
    for (size_t k = 0; k < self->knob_count; k++)
        suggestion_offer(&mend, self->kind->knobs[k].param.name);
    suggestion_offer(&mend, "drift");
    suggestion_offer(&mend, "case");
    /* Other unknown keys are found when the config is bound, which knows nothing of axes. */
    if (mend.distance > 0 && mend.distance <= strlen(mend.nearest) / 4 &&
        !config_find(root, path)) {
        config_failure_set(why, value, "unknown axis '%s'; %s", path, suggestion_text(&mend));
        return NULL;
    }
    return config_override(memory, root, path, value, why);
}

static const config_node *apply_case(const grid *self, arena *memory, const config_node *root,
                                     const config_node *changes, failure *why)
{
    for (size_t i = 0; root && i < changes->count; i++) {
        const config_node *change = changes->items[i];
        for (size_t a = 0; a < self->axis_count; a++) {
            if (is_under(change->key, self->axes[a].name)) {
                config_failure_set(why, change,
                                   "a case cannot set %s, as %s is an axis; put it under sweep",
                                   change->key, self->axes[a].name);
                return NULL;
            }
        }
        root = set_key(self, memory, root, change->key, change, why);
    }
    return root;
}

static size_t depth_of(const axis *self)
{
    size_t depth = !is_case(self);
    for (const char *at = self->name; *at; at++)
        depth += *at == '.';
    return depth;
}

/* The case goes first, and a key before those inside it, so that no axis undoes another. */
const config_node *grid_resolve(const grid *self, arena *memory, const config_node *root,
                                int64_t cell, failure *why)
{
    for (size_t depth = 0, applied = self->knob_count; root && applied < self->axis_count;
         depth++) {
        for (const axis *each = self->axes; root && each < self->axes + self->axis_count; each++) {
            if (each->knob != NO_KNOB || depth_of(each) != depth)
                continue;
            const config_node *value = each->values[axis_index(each, cell)];
            root = is_case(each) ? apply_case(self, memory, root, value, why)
                                 : set_key(self, memory, root, each->name, value, why);
            applied++;
        }
    }
    return root;
}
