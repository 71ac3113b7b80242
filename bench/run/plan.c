#include "run/plan.h"

#include "run/rows.h"
#include "run/units.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *kind;
    uint64_t seed;
    int64_t trials;
    answers_kept answers;
    const config_node *read_elsewhere;
} common_options;

#define READ_ELSEWHERE(key, purpose)                                                               \
    {                                                                                              \
        key, WEIR_PARAM_NODE, offsetof(common_options, read_elsewhere), .help = (purpose)          \
    }

static const char *const answer_choices[] = {"first", "all", "none", NULL};
static const weir_param common_params[] = {
    {"kind", WEIR_PARAM_TEXT, offsetof(common_options, kind), .required = true,
     .help = "the kind of experiment"},
    {"seed", WEIR_PARAM_SEED, offsetof(common_options, seed),
     .help = "the source of all randomness; 64 bits"},
    {"trials", WEIR_PARAM_INT, offsetof(common_options, trials), .min = 1, .max = 1e7,
     .help = "independent repeats of each cell"},
    {"answers", WEIR_PARAM_CHOICE, offsetof(common_options, answers), .choices = answer_choices,
     .help = "the trials whose every answer is stored"},
    READ_ELSEWHERE("sweep", "the axes: each a value, a list, a range or a map of named values"),
    READ_ELSEWHERE("quick", "the overrides that --quick applies"),
    READ_ELSEWHERE("title", "heads the report"),
    READ_ELSEWHERE("note", "a line shown on every figure and table"),
    READ_ELSEWHERE("figures", "figures by name, in place of the kind's own"),
    READ_ELSEWHERE("tables", "tables by name"),
    READ_ELSEWHERE("published", "numbers from a paper, to stand beside ours"),
    READ_ELSEWHERE("style", "the look of the figures"),
    {0},
};
static const common_options common_defaults = {.seed = 1, .trials = 20};
const weir_descriptor common_descriptor = {"config", "the keys that every kind has", common_params,
                                           sizeof(common_options), &common_defaults};

static const double max_cell_trials = 1e8;

bool shard_parse(const char *spelling, shard *parsed)
{
    *parsed = (shard){0};
    char *index = string_printf("%s", spelling), *count = strchr(index, '/');
    if (count)
        *count++ = '\0';
    uint64_t numbers[2];
    bool valid = count && parse_unsigned(index, &numbers[0]) &&
                 parse_unsigned(count, &numbers[1]) && numbers[0] < numbers[1] &&
                 numbers[1] <= MAX_SHARDS;
    if (valid)
        *parsed = (shard){numbers[0], numbers[1]};
    free(index);
    return valid || !*spelling;
}

typedef enum {
    CHANGES_STREAM,
    CHANGES_SETUP,
    CHANGES_POINT,
    CHANGES_SCORE
} axis_effect;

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

/* The cells in which only the axes with this effect leave their first values, in order. */
static int64_t *cells_along(plan *self, axis_effect effect, size_t *count)
{
    int64_t *cells = arena_new(&self->memory, 1, sizeof *cells);
    *count = 1;
    for (const axis *each = self->grid.axes; each < self->grid.axes + self->grid.axis_count;
         each++) {
        if (effect_of(each, self->grid.kind) != effect)
            continue;
        *count *= each->count;
        int64_t *more = arena_new(&self->memory, *count, sizeof *more);
        for (size_t i = 0; i < *count; i++)
            more[i] = cells[i / each->count] + (int64_t)(i % each->count) * each->stride;
        cells = more;
    }
    return cells;
}

static void list_points(plan *self)
{
    const int64_t *cells = cells_along(self, CHANGES_POINT, &self->point_count);
    self->points = arena_new(&self->memory, self->point_count, sizeof *self->points);
    for (size_t i = 0; i < self->point_count; i++) {
        self->points[i].cell = cells[i];
        for (const axis *each = self->grid.axes; each < self->grid.axes + self->grid.axis_count;
             each++)
            if (each->knob != NO_KNOB)
                self->points[i].knobs[each->knob] = each->numbers[axis_index(each, cells[i])];
    }
}

bool setup_components(const setup *self, const char *key, const char *fallback,
                      const weir_registry *registry, component_list *found, failure *why)
{
    if (!config_components(self->memory, config_find(self->config, key), fallback, registry, found,
                           why))
        return false;
    listed_keys *listed = self->listed;
    assert(listed->count < MAX_LISTED_KEYS);
    listed->lists[listed->count].key = key;
    listed->lists[listed->count++].items = *found;
    return true;
}

static bool prepare_setup(plan *self, planned_setup *each, failure *why)
{
    const kind *owner = self->grid.kind;
    const config_node *config =
        grid_resolve(&self->grid, &self->memory, self->config.root, each->cell, why);
    if (!config)
        return false;
    const config_node *drift = owner->takes_drift ? config_find(config, "drift") : NULL;
    if (drift)
        config = config_with(&self->memory, config, "drift", NULL);

    common_options common;
    void *options = arena_new(&self->memory, 1, owner->descriptor.options_size);
    config_section sections[] = {{&common_descriptor, &common}, {&owner->descriptor, options}};
    if (!config_bind_sections(config, sections, LENGTH(sections), why))
        return false;
    if ((double)common.trials * (double)self->grid.cells > max_cell_trials)
        return config_fail(why, config_find(config, "trials"),
                           "cells times trials is more than the limit of %.0f", max_cell_trials);
    each->setup = (setup){
        .config = config,
        .options = options,
        .drift = config_length(drift) ? drift : NULL,
        .seed = common.seed,
        .trials = common.trials,
        .answers = common.answers,
        .knobs = self->grid.knobs,
        .files = self->files,
        .memory = &self->memory,
        .listed = arena_new(&self->memory, 1, sizeof(listed_keys)),
    };
    if (!owner->prepare(&each->setup, &each->work, why))
        return false;
    if (each->work.single_trial)
        each->setup.trials = 1;
    return true;
}

static bool prepare_setups(plan *self, failure *why)
{
    size_t per_stream;
    const int64_t *streams = cells_along(self, CHANGES_STREAM, &self->stream_count);
    const int64_t *others = cells_along(self, CHANGES_SETUP, &per_stream);
    self->setup_count = self->stream_count * per_stream;
    self->setups = arena_new(&self->memory, self->setup_count, sizeof *self->setups);
    planned_setup *each = self->setups;
    for (size_t stream = 0; stream < self->stream_count; stream++)
        for (size_t other = 0; other < per_stream; other++, each++) {
            each->stream = stream;
            each->cell = streams[stream] + others[other];
            if (!prepare_setup(self, each, why))
                return false;
        }
    return true;
}

static bool check_axis_names(const plan *self, failure *why)
{
    for (size_t i = 0; i < self->grid.axis_count; i++) {
        const axis *each = &self->grid.axes[i];
        if (rows_have_column(self->grid.kind, each->name))
            return config_fail(
                why, each->values[0],
                "the axis %s is named like a column of the results; sweep it as a case",
                each->name);
    }
    return true;
}

plan *plan_create(const sweep_config *config, shard share, failure *why)
{
    plan *self = memory_new(1, sizeof *self);
    self->config = *config;
    self->share = share;
    self->files = catalog_create(config->folder);
    if (!grid_read(&self->memory, config->root, &self->grid, why) || !prepare_setups(self, why) ||
        !check_axis_names(self, why)) {
        plan_destroy(self);
        return NULL;
    }
    list_points(self);
    units_cut(self);
    return self;
}

void plan_destroy(plan *self)
{
    if (!self)
        return;
    catalog_destroy(self->files);
    free(self->units);
    arena_free(&self->memory);
    free(self);
}

enum {
    MOST_NOTICES = 5
};

void plan_announce(const plan *self)
{
    catalog_say_inputs(self->files);
    dictionary said = {0};
    for (size_t i = 0; i < self->setup_count; i++) {
        const char *notice = self->setups[i].work.notice;
        size_t known = said.count;
        if (notice && dictionary_code(&said, notice) == known && known < MOST_NOTICES)
            say_note("%s", notice);
    }
    if (said.count > MOST_NOTICES)
        say_note("and %zu more such notices", said.count - MOST_NOTICES);
    dictionary_free(&said);
}
