#include "run/plan.h"

#include "run/keys.h"
#include "run/rows.h"
#include "run/units.h"
#include "sources/catalog.h"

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
    READ_ELSEWHERE("plugins", "files of further components; each a path, or {file, depends}"),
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

const component_list *listed_under(const setup *self, const char *key)
{
    for (size_t i = 0; i < self->listed->count; i++)
        if (string_equal(self->listed->lists[i].key, key))
            return &self->listed->lists[i].items;
    return NULL;
}

static bool prepare_setup(plan *self, const config_node *config, const config_node *drift,
                          planned_setup *each, failure *why)
{
    const kind *owner = self->grid.kind;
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
        .cells = self->grid.cells,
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

static bool add_setup(plan *self, planned_setup *each, failure *why)
{
    const config_node *config =
        grid_resolve(&self->grid, &self->memory, self->config.root, each->cell, why);
    if (!config)
        return false;
    const config_node *drift = self->grid.kind->takes_drift ? config_find(config, "drift") : NULL;
    if (drift)
        config = config_with(&self->memory, config, "drift", NULL);
    if (!prepare_setup(self, config, drift, each, why))
        return false;
    keys_enter_setup(each, catalog_take_digest(self->files), &self->wanted);
    return true;
}

static bool prepare_setups(plan *self, failure *why)
{
    size_t per_stream;
    const int64_t *streams =
        grid_cells_along(&self->grid, &self->memory, CHANGES_STREAM, &self->stream_count);
    const int64_t *others =
        grid_cells_along(&self->grid, &self->memory, CHANGES_SETUP, &per_stream);
    self->setup_count = self->stream_count * per_stream;
    self->setups = arena_new(&self->memory, self->setup_count, sizeof *self->setups);
    planned_setup *each = self->setups;
    for (size_t stream = 0; stream < self->stream_count; stream++)
        for (size_t other = 0; other < per_stream; other++, each++) {
            each->stream = stream;
            each->cell = streams[stream] + others[other];
            if (!add_setup(self, each, why))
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

void unit_enter(const planned_unit *done, ledger *into)
{
    for (size_t first = 0, end = 1; first < done->point_count; first = end++) {
        while (end < done->point_count && done->points[end] == done->points[end - 1] + 1)
            end++;
        ledger_add_holding(into, (holding){done->setup, done->points[first], end - first,
                                           done->first_trial, done->trial_count, done->strands});
    }
    into->seconds += done->seconds;
}

static void cut_into_units(plan *self)
{
    size_t *points = arena_new(&self->memory, self->grid.point_count, sizeof *points);
    for (size_t i = 0; i < self->grid.point_count; i++)
        points[i] = i;
    planned_unit *jobs = memory_new(self->setup_count, sizeof *jobs);
    for (size_t i = 0; i < self->setup_count; i++)
        jobs[i] = (planned_unit){.owner = &self->setups[i],
                                 .setup = i,
                                 .points = points,
                                 .point_count = self->grid.point_count,
                                 .trial_count = self->setups[i].setup.trials,
                                 .strands = every_strand(self->wanted.setups[i].labels)};
    units_cut(self, jobs, self->setup_count, self->share);
    size_t count = self->share.count ? self->unit_count : self->setup_count;
    for (size_t i = 0; i < count; i++)
        unit_enter(self->share.count ? &self->units[i] : &jobs[i], &self->wanted);
    self->wanted.seconds = self->seconds;
    free(jobs);
}

plan *plan_create(const sweep_config *config, shard share, failure *why)
{
    plan *self = memory_new(1, sizeof *self);
    self->config = *config;
    self->share = share;
    self->files = catalog_create(config->folder);
    self->wanted = ledger_start(&self->grid);
    if (!grid_read(&self->memory, config->root, &self->grid, why) || !prepare_setups(self, why) ||
        !check_axis_names(self, why)) {
        plan_destroy(self);
        return NULL;
    }
    cut_into_units(self);
    return self;
}

/* The setup with just the methods that these strands need. NULL on failure. */
static const planned_setup *narrow_setup(plan *self, size_t index, uint64_t strands, failure *why)
{
    const planned_setup *whole = &self->setups[index];
    const roster *labels = self->wanted.setups[index].labels;
    if ((strands | OTHER_ROWS) == every_strand(labels))
        return whole;
    const component_list *methods = listed_under(&whole->setup, "methods");
    const component *baseline = listed_baseline(self->grid.kind, methods);
    const config_node *needed = NULL;
    for (size_t i = 0; i < methods->count; i++)
        if (strands >> (i + 1) & 1 || &methods->items[i] == baseline)
            needed = config_with_item(&self->memory, needed, methods->items[i].node);
    planned_setup *narrow = arena_new(&self->memory, 1, sizeof *narrow);
    *narrow = (planned_setup){.cell = whole->cell, .stream = whole->stream};
    /* No kind runs with no method at all. */
    const config_node *config = config_with(&self->memory, whole->setup.config, "methods",
                                            needed ? needed : methods->items->node);
    return prepare_setup(self, config, whole->setup.drift, narrow, why) ? narrow : NULL;
}

bool plan_limit_to(plan *self, planned_unit *jobs, size_t count, failure *why)
{
    for (planned_unit *job = jobs; job < jobs + count; job++) {
        bool as_before =
            job > jobs && job->setup == job[-1].setup && job->strands == job[-1].strands;
        job->owner = as_before ? job[-1].owner : narrow_setup(self, job->setup, job->strands, why);
        if (!job->owner)
            return false;
    }
    units_cut(self, jobs, count, (shard){0});
    return true;
}

void plan_destroy(plan *self)
{
    if (!self)
        return;
    catalog_destroy(self->files);
    free(self->units);
    ledger_free(&self->wanted);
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
