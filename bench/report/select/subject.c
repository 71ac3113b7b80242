#include "report/select/subject.h"

#include "config/yaml.h"
#include "report/select/join.h"
#include "util/files.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

struct subject_log {
    atomic_bool damaged;
    failure damage;
    numbering warnings;
};

static const config_node *read_attribute(arena *memory, const result *data, const char *name,
                                         failure *why)
{
    const char *yaml = result_get(data, name);
    const char *origin = arena_printf(memory, "the %s of %s", name, result_get(data, "name"));
    return config_parse_argument(memory, origin, *yaml ? yaml : "[]", why);
}

static bool is_map(const config_node *node)
{
    return node && node->shape == CONFIG_MAP;
}

static bool read_run(arena *memory, subject_run *self, failure *why)
{
    if (!(self->config = read_attribute(memory, self->data, "config", why)) ||
        !(self->inputs = read_attribute(memory, self->data, "inputs", why)) ||
        !(self->schema = read_attribute(memory, self->data, "schema", why)))
        return false;
    const table *summary = result_table(self->data, SUMMARY);
    bool whole =
        !summary ||
        (table_has(summary, "metric", COLUMN_TEXT) && table_has(summary, "mean", COLUMN_REAL) &&
         table_has(summary, "ci_low", COLUMN_REAL) && table_has(summary, "ci_high", COLUMN_REAL) &&
         table_has(summary, "n_trials", COLUMN_INTEGER));
    return (is_map(config_find(self->schema, "axes")) &&
            is_map(config_find(self->schema, "tables")) && whole) ||
           fail(why, "the result is damaged: its schema or summary is not whole");
}

static bool read_runs(subject *self, failure *why)
{
    self->log = arena_new(&self->memory, 1, sizeof *self->log);
    for (size_t i = 0; i < self->run_count; i++)
        if (!read_run(&self->memory, &self->runs[i], why))
            return false;
    self->meaning = join_schemas(&self->memory, self->runs, self->run_count);
    self->zone_name = result_get(self->runs->data, "time_zone");
    failure unknown;
    if (*self->zone_name && !(self->zone = zone_find(self->zone_name, &unknown)))
        self->zone_name = "UTC";
    return true;
}

bool subject_open(subject *self, const result *data, failure *why)
{
    *self = (subject){.run_count = 1};
    self->runs = arena_new(&self->memory, 1, sizeof *self->runs);
    *self->runs = (subject_run){.name = result_get(data, "name"), .data = data};
    return read_runs(self, why);
}

static const char *file_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* Files of one name in two folders go by their paths. */
static const char *name_run(arena *memory, name_list paths, size_t index)
{
    const char *path = paths.items[index], *name = file_name(path);
    for (size_t i = 0; i < paths.count; i++)
        if (i != index && string_equal(file_name(paths.items[i]), file_name(path)))
            name = path;
    size_t length = strlen(name) - (string_ends_with(name, ".h5") ? strlen(".h5") : 0);
    return arena_printf(memory, "%.*s", (int)(length ? length : strlen(name)), name);
}

bool subject_open_files(subject *self, name_list paths, failure *why)
{
    *self = (subject){.run_count = paths.count};
    self->runs = arena_new(&self->memory, paths.count, sizeof *self->runs);
    self->opened = arena_new(&self->memory, paths.count, sizeof *self->opened);
    for (size_t i = 0; i < paths.count; i++) {
        if (!result_open(paths.items[i], &self->opened[i], why))
            return false;
        self->runs[i] = (subject_run){name_run(&self->memory, paths, i), .data = &self->opened[i]};
        for (size_t j = 0; j < i; j++)
            if (string_equal(self->runs[i].name, self->runs[j].name))
                return fail(why, "%s and %s would both be the run '%s'; give each result once",
                            paths.items[j], paths.items[i], self->runs[i].name);
    }
    return read_runs(self, why);
}

void subject_close(subject *self)
{
    for (size_t i = 0; self->opened && i < self->run_count; i++)
        result_free(&self->opened[i]);
    if (self->log)
        numbering_free(&self->log->warnings);
    arena_free(&self->memory);
}

void subject_record_damage(const subject *self, const failure *why)
{
    if (!atomic_exchange(&self->log->damaged, true))
        self->log->damage = *why;
}

bool subject_is_whole(const subject *self, failure *why)
{
    return !atomic_load(&self->log->damaged) || fail(why, "%s", self->log->damage.message);
}

void subject_warn(const subject *self, const char *message)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    size_t said = self->log->warnings.count;
    if (numbering_add(&self->log->warnings, message) == said)
        say_warning("%s", message);
    pthread_mutex_unlock(&lock);
}

bool run_is_reduced(const subject_run *run)
{
    return strstr(result_get(run->data, "notes"), "--quick");
}

static bool read_text(const config_node *config, const char *key, const char **found, failure *why)
{
    const config_node *node = config_find(config, key);
    weir_param param = {.name = key, .type = WEIR_PARAM_TEXT};
    return !node || config_read(node, &param, found, why);
}

static name_list notes_of_run(arena *memory, const subject_run *run, const config_node *note)
{
    name_list notes = names_union(memory, names_split(memory, note ? note->text : "", "\n"),
                                  names_split(memory, result_get(run->data, "notes"), "\n"));
    if (*result_get(run->data, "shard"))
        names_add(memory, &notes,
                  arena_printf(memory, "Partial: shard %s alone", result_get(run->data, "shard")));
    return notes;
}

/* A note that only some runs have says which. */
static name_list gather_notes(subject *self)
{
    arena *memory = &self->memory;
    const config_node *given = config_find(self->config, "note");
    bool replaced = given != config_find(self->runs->config, "note");
    name_list *own = arena_new(memory, self->run_count, sizeof *own), all = {0}, worded = {0};
    for (size_t r = 0; r < self->run_count; r++) {
        const subject_run *run = &self->runs[r];
        own[r] = notes_of_run(memory, run, replaced ? given : config_find(run->config, "note"));
        all = names_union(memory, all, own[r]);
    }
    for (size_t i = 0; i < all.count; i++) {
        name_list holders = {0};
        for (size_t r = 0; r < self->run_count; r++)
            if (names_have(own[r], all.items[i]))
                names_add(memory, &holders, self->runs[r].name);
        names_add(
            memory, &worded,
            holders.count == self->run_count
                ? all.items[i]
                : arena_printf(memory, "%s: %s", names_join(memory, holders, ", "), all.items[i]));
    }
    return worded;
}

bool subject_present(subject *self, const config_node *config, failure *why)
{
    arena *memory = &self->memory;
    self->config = config ? config : self->runs->config;
    self->title = result_get(self->runs->data, "name");
    const char *note;
    if (!read_text(self->config, "title", &self->title, why) ||
        !read_text(self->config, "note", &note, why))
        return false;
    self->notes = names_union(memory, gather_notes(self), join_notes(memory, self));
    return style_read(memory, config_find(self->config, "style"), &self->style, why) &&
           published_read(memory, config_find(self->config, "published"), &self->meaning,
                          &self->published, why);
}

double subject_axis_number(const subject *self, const char *axis, const char *value)
{
    const config_node *named = NULL;
    for (size_t r = 0; !named && r < self->run_count; r++)
        named = config_find(config_find(config_find(self->runs[r].config, "sweep"), axis), value);
    double number;
    return parse_real(named ? named->text : value, &number) ? number : NAN;
}

/* The first node at any depth that passes the test. */
static const config_node *search(const config_node *node,
                                 bool (*test)(const config_node *, const char *), const char *word)
{
    const config_node *found = test(node, word) ? node : NULL;
    /* NOLINTNEXTLINE(clang-analyzer-core.*): no item is NULL. */
    for (size_t i = 0; !found && i < node->count; i++)
        found = search(node->items[i], test, word);
    return found;
}

static bool is_labelled(const config_node *node, const char *label)
{
    return config_find(node, "type") && config_find(node, "label") &&
           string_equal(config_find(node, "label")->text, label);
}

const char *subject_type_of(const subject *self, const char *label)
{
    const config_node *found = NULL;
    for (size_t r = 0; !found && r < self->run_count; r++)
        found = search(self->runs[r].config, is_labelled, label);
    return found ? config_find(found, "type")->text : label;
}

/* A key under `sweep` may be a dotted path. */
static bool sets(const config_node *node, const char *key)
{
    const char *dot = strrchr(node->key, '.');
    return string_equal(dot ? dot + 1 : node->key, key) && !string_equal(node->text, "false");
}

bool subject_has_one_stream(const subject *self)
{
    for (const subject_run *run = self->runs; run < self->runs + self->run_count; run++)
        if (!config_length(run->inputs) &&
            (search(run->config, sets, "generate") || search(run->config, sets, "stand_in")) &&
            !search(run->config, sets, "per_trial") &&
            config_length(config_find(config_find(run->schema, "axes"), "seed")) < 2)
            return true;
    return false;
}
