#include "sources/catalog.h"

#include "config/yaml.h"
#include "internal/hash.h"
#include "sources/datasets/dataset.h"
#include "sources/files/reader.h"
#include "sources/strays.h"
#include "util/numbering.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    MAX_GROUPS = 10000000
};

/* Things by name. Starts as {0}. */
typedef struct {
    numbering names;
    catalog_entry *entries;
    size_t capacity;
} shelf;

struct catalog {
    const char *folder;
    arena memory;
    shelf recordings, sources;
    numbering input_lines, warnings;
    input_record *inputs;
    size_t input_capacity;
    bool read_standard_input, used_stand_in;
    uint64_t digest;
    const char *date_zone;
    bool has_plain_times;
    _Atomic(void *) held;
};

typedef struct {
    spool *as_read, *by_time;       /* the second only if the first is out of order */
    bool out_of_order, is_searched; /* for strays */
    source_facts facts;
    group_names groups;
    uint64_t digest;
} parsed_file;

catalog *catalog_create(const char *folder)
{
    catalog *self = memory_new(1, sizeof *self);
    self->folder = folder ? arena_printf(&self->memory, "%s", folder) : NULL;
    return self;
}

static void shelf_free(shelf *self)
{
    for (size_t i = 0; i < self->names.count; i++)
        if (self->entries[i].item)
            self->entries[i].release(self->entries[i].item);
    numbering_free(&self->names);
    free(self->entries);
}

void catalog_destroy(catalog *self)
{
    if (!self)
        return;
    shelf_free(&self->sources);
    shelf_free(&self->recordings);
    numbering_free(&self->input_lines);
    numbering_free(&self->warnings);
    free(self->inputs);
    arena_free(&self->memory);
    free(self);
}

void *catalog_exchange(catalog *self, void *item)
{
    return atomic_exchange(&self->held, item);
}

arena *catalog_memory(catalog *self)
{
    return &self->memory;
}

void catalog_note_stand_in(catalog *self)
{
    self->used_stand_in = true;
}

void catalog_note_source(catalog *self, const source_facts *facts, uint64_t digest)
{
    if (digest)
        self->digest = weir_seed_branch(self->digest, digest);
    self->has_plain_times |= facts->has_time && !facts->has_dates;
    const char *zone = zone_name(facts->zone);
    if (facts->has_time)
        self->date_zone = !self->date_zone || string_equal(self->date_zone, zone) ? zone : "UTC";
}

const char *catalog_date_zone(const catalog *self)
{
    return self->has_plain_times ? NULL : self->date_zone;
}

uint64_t catalog_take_digest(catalog *self)
{
    uint64_t digest = self->digest;
    self->digest = 0;
    return digest;
}

void catalog_say_inputs(const catalog *self)
{
    inputs_say(self->inputs, self->input_lines.count);
}

size_t catalog_input_count(const catalog *self)
{
    return self->input_lines.count;
}

const input_record *catalog_input(const catalog *self, size_t index)
{
    return &self->inputs[index];
}

const char *catalog_note(const catalog *self)
{
    return self->used_stand_in ? "Synthetic stand-in, not the real data" : NULL;
}

void catalog_warn(catalog *self, const char *warning)
{
    size_t known = self->warnings.count;
    if (numbering_add(&self->warnings, warning) == known)
        say_warning("%s", warning);
}

static catalog_entry *shelf_place(shelf *self, const config_node *config, const config_node *drift,
                                  const source_request *request)
{
    arena scratch = {0};
    text name = {0};
    text_printf(&name, "%s\n%s\n%d%d%d%d%d%d%d %" PRIu64 " %" PRIu64,
                config_spell(&scratch, config), config_spell(&scratch, drift), request->time,
                request->value, request->key, request->weight, request->features, request->label,
                request->many_values, request->seed, request->stream_id);
    text_printf(&name, " %d\nfilter %s\ngroups %s", request->exact_value,
                config_spell(&scratch, request->filter), config_spell(&scratch, request->group_by));
    if (request->has_range)
        text_printf(&name, " %a %a", request->min, request->max);
    for (size_t i = 0; i < request->column_count; i++)
        text_printf(&name, "\ncolumn %s", config_spell(&scratch, request->columns[i]));
    for (size_t i = 0; i < request->condition_count; i++)
        text_printf(&name, "\nif %s", config_spell(&scratch, request->conditions[i]));

    size_t known = self->names.count, code = numbering_add(&self->names, name.bytes);
    self->entries = memory_reserve(self->entries, &self->capacity, code + 1, sizeof *self->entries);
    if (code == known)
        self->entries[code] = (catalog_entry){0};
    free(name.bytes);
    arena_free(&scratch);
    return &self->entries[code];
}

catalog_entry *catalog_find(catalog *self, const config_node *config, const config_node *drift,
                            const source_request *request)
{
    return shelf_place(&self->sources, config, drift, request);
}

static void *copy_of(catalog *self, const void *items, size_t count, size_t item_size)
{
    void *copy = arena_new(&self->memory, count, item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

static void note_input(catalog *self, const input_record *record)
{
    char *counts = input_record_spell(record), *line = string_printf("%s %s", counts, record->hash);
    free(counts);
    size_t known = self->input_lines.count;
    if (numbering_add(&self->input_lines, line) == known) {
        self->inputs =
            memory_reserve(self->inputs, &self->input_capacity, known + 1, sizeof *self->inputs);
        input_record *copy = &self->inputs[known];
        *copy = *record;
        copy->name = arena_printf(&self->memory, "%s", record->name);
        copy->path = arena_printf(&self->memory, "%s", record->path);
        copy->series = record->series ? arena_printf(&self->memory, "%s", record->series) : NULL;
        skip_count *skips = copy_of(self, record->skipped, record->skipped_count, sizeof *skips);
        for (size_t i = 0; i < record->skipped_count; i++)
            skips[i].cause = arena_printf(&self->memory, "%s", skips[i].cause);
        copy->skipped = skips;
    }
    free(line);
}

static frame_shape shape_of(const batch *tuples, const source_facts *facts,
                            const source_request *request)
{
    return (frame_shape){
        .time = tuples->time,
        .key = tuples->key,
        .group = tuples->group,
        .remainder = tuples->remainder,
        .categories = facts->feature_count + (tuples->label != NULL),
        .flags = request->condition_count + (tuples->passes != NULL),
        .numbers = facts->value_count + request->column_count + facts->has_weight,
    };
}

/* Spools the batch's own arrays, with no copy. */
static bool append_batch(spool *to, const batch *tuples, failure *why)
{
    const frame_shape *shape = &to->shape;
    frame_column *columns = memory_new(frame_column_count(shape), sizeof *columns), *next = columns;
    next++->cells = (char *)tuples->time;
    next++->cells = (char *)tuples->key;
    next++->cells = (char *)tuples->group;
    next++->cells = (char *)tuples->remainder;
    for (size_t i = 0; i < shape->categories; i++)
        next++->cells = (char *)(tuples->label && i + 1 == shape->categories ? tuples->label
                                                                             : tuples->features[i]);
    for (size_t i = 0; i < shape->flags; i++)
        next++->cells = (char *)(tuples->passes && i + 1 == shape->flags ? tuples->passes
                                                                         : tuples->conditions[i]);
    for (size_t i = 0; i < shape->numbers; i++)
        next++->cells = (char *)(tuples->weight && i + 1 == shape->numbers ? tuples->weight
                                                                           : tuples->values[i]);
    bool written = spool_append(to, &(frame){.count = tuples->count, .columns = columns}, why);
    free(columns);
    return written;
}

static bool name_groups(catalog *self, file_reader *reader, const batch *tuples,
                        group_names *groups, failure *why)
{
    for (size_t i = 0; tuples->group && i < tuples->count; i++) {
        size_t known = groups->identities.count;
        if (numbering_add(&groups->identities, &tuples->group[i]) < known)
            continue;
        if (known == MAX_GROUPS) {
            failure_set(why, "group_by makes more groups than the limit of %d", MAX_GROUPS);
            return file_reader_blame(reader, i, why);
        }
        groups->names =
            memory_reserve(groups->names, &groups->capacity, known + 1, sizeof *groups->names);
        groups->names[known] = arena_printf(&self->memory, "%s", file_reader_group_name(reader, i));
    }
    return true;
}

static bool spool_batches(catalog *self, file_reader *reader, const source_request *request,
                          parsed_file *file, failure *why)
{
    int64_t previous = INT64_MIN;
    for (batch tuples; file_reader_next(reader, &tuples, why);) {
        if (!tuples.count)
            return true;
        if (!file->as_read) {
            frame_shape shape = shape_of(&tuples, file_reader_facts(reader), request);
            if (!(file->as_read = spool_create(&shape, why)))
                return false;
        }
        if (!append_batch(file->as_read, &tuples, why) ||
            !name_groups(self, reader, &tuples, &file->groups, why))
            return false;
        bool steps_back = false;
        for (size_t i = 0; tuples.time && i < tuples.count; previous = tuples.time[i++])
            steps_back |= tuples.time[i] < previous;
        file->out_of_order |= steps_back;
    }
    return false;
}

static bool claim_standard_input(catalog *self, const config_node *files, failure *why)
{
    for (size_t i = 0; i < config_length(files); i++) {
        if (!string_equal(config_item(files, i)->text, "-"))
            continue;
        if (self->read_standard_input)
            return config_fail(why, files,
                               "standard input can be read only once, and this run needs it again "
                               "with other columns or rows; save it to a file");
        self->read_standard_input = true;
    }
    return true;
}

static bool parse_files(catalog *self, const config_node *config, const source_request *request,
                        parsed_file *file, failure *why)
{
    if (!claim_standard_input(self, config_find(config, "file"), why))
        return false;
    file_reader *reader = file_reader_open(config, self->folder, request, why);
    bool parsed = reader && spool_batches(self, reader, request, file, why);
    if (parsed) {
        source_facts *facts = &file->facts;
        *facts = *file_reader_facts(reader);
        facts->categories =
            copy_of(self, facts->categories, facts->feature_count, sizeof *facts->categories);
        const input_record *records;
        facts->groups = file->groups.identities.count;
        file->digest = zone_digest(facts->zone);
        for (size_t i = 0, count = file_reader_inputs(reader, &records); i < count; i++) {
            note_input(self, &records[i]);
            file->digest =
                XXH3_64bits_withSeed(records[i].hash, strlen(records[i].hash), file->digest);
        }
    }
    file_reader_close(reader);
    return parsed;
}

static bool make_dataset(catalog *self, const config_node *config, const source_request *request,
                         parsed_file *file, failure *why)
{
    const config_node *name = config_find(config, "dataset");
    const builtin_table *builtin = builtin_read(&self->memory, name, why);
    if (!builtin)
        return false;
    if (request->features == ROLE_UNUSED || request->time == ROLE_REQUIRED)
        return config_fail(why, name, "%s holds only categories, with no times, keys or values",
                           builtin->descriptor.name);

    size_t features = builtin->column_count - 1;
    uint32_t *categories = arena_new(&self->memory, features, sizeof *categories);
    for (size_t i = 0; i < features; i++)
        categories[i] = builtin->columns[i].categories;
    file->facts = (source_facts){.feature_count = features,
                                 .categories = categories,
                                 .labels = builtin->columns[features].categories};

    frame *rows = builtin_rows(builtin);
    file->as_read = spool_create(&(frame_shape){.categories = builtin->column_count}, why);
    bool made = file->as_read && spool_append(file->as_read, rows, why);
    frame_destroy(rows);
    return made;
}

static void release_file(void *item)
{
    parsed_file *file = item;
    spool_destroy(file->as_read);
    spool_destroy(file->by_time);
    numbering_free(&file->groups.identities);
    free(file->groups.names);
}

static bool warn_of_strays(catalog *self, const recording *found, failure *why)
{
    text warning = {0};
    bool searched = strays_describe(found->tuples, &found->facts, &warning, why);
    if (searched && warning.length)
        catalog_warn(self, warning.bytes);
    free(warning.bytes);
    return searched;
}

bool catalog_record(catalog *self, const config_node *config, const source_request *request,
                    recording *found, failure *why)
{
    /* Leave out of its name what cannot change the parse. */
    source_request alike = *request;
    alike.seed = alike.stream_id = 0;
    alike.time = request->time == ROLE_UNUSED ? ROLE_UNUSED : ROLE_OPTIONAL;
    catalog_entry *place = shelf_place(
        &self->recordings, config_with(&self->memory, config, "generate", NULL), NULL, &alike);
    if (!place->item) {
        parsed_file *fresh = arena_new(&self->memory, 1, sizeof *fresh);
        fresh->groups.identities.key_size = sizeof(uint64_t);
        if (!(config_find(config, "dataset") ? make_dataset : parse_files)(self, config, request,
                                                                           fresh, why)) {
            release_file(fresh);
            return false;
        }
        *place = (catalog_entry){fresh, release_file};
    }

    parsed_file *file = place->item;
    if (request->time == ROLE_REQUIRED && !file->facts.has_time)
        return config_fail(why, config,
                           "time windows and drift need times; name their column with "
                           "'time'");
    bool must_sort = request->time == ROLE_REQUIRED && file->out_of_order;
    if (must_sort && !file->by_time && !(file->by_time = spool_sort(file->as_read, why)))
        return false;
    *found = (recording){must_sort ? file->by_time : file->as_read, file->facts, &file->groups,
                         file->digest, must_sort};
    found->facts.tuples = file->as_read->rows;
    if (request->time != ROLE_REQUIRED || file->is_searched)
        return true;
    file->is_searched = true;
    return warn_of_strays(self, found, why);
}
