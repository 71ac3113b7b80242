#include "sources/files/listing.h"

#include "sources/files/format.h"
#include "util/files.h"

#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILES = 100000,
    MAX_FILES_APART = 5 /* more than these, as from a shell's pattern, are reported together */
};

typedef struct {
    arena *memory;
    const char *folder;
    input_record *records;
    size_t count, capacity;
} listing;

static const char *path_of(const listing *self, const char *name)
{
    return self->folder && !string_equal(name, "-")
               ? arena_keep(self->memory, path_join(self->folder, name))
               : name;
}

static bool refuse(const config_node *item, const char *path, failure *why)
{
    return config_fail(why, item->line ? item : NULL, "cannot read %s: %s", path, why->message);
}

static bool add_file(listing *self, const config_node *item, const char *name, const char *series,
                     failure *why)
{
    if (self->count == MAX_FILES)
        return config_fail(why, item, "there are more files than the limit of %d", MAX_FILES);
    const char *path = path_of(self, name);
    self->records =
        memory_reserve(self->records, &self->capacity, self->count + 1, sizeof *self->records);
    self->records[self->count++] = (input_record){.name = name, .path = path, .series = series};
    return input_check(path, why) || refuse(item, path, why);
}

/* So that part-2 comes before part-10. */
static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static bool add_matches(listing *self, const config_node *item, failure *why)
{
    const char *path = path_of(self, item->text);
    /* The folder is no part of the pattern, whatever it is called. */
    size_t folder_length = strlen(path) - strlen(item->text);
    text pattern = {0};
    for (size_t i = 0; i < folder_length; i++)
        text_printf(&pattern, strchr("*?[\\", path[i]) ? "\\%c" : "%c", path[i]);
    text_add(&pattern, item->text);

    glob_t found = {0};
    bool added = glob(pattern.bytes, GLOB_NOSORT, NULL, &found) == 0;
    if (added) {
        qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, compare_names);
    } else {
        failure_set(why, "no file matches it");
        refuse(item, path, why);
    }
    for (size_t i = 0; added && i < found.gl_pathc; i++)
        added = add_file(self, item,
                         arena_printf(self->memory, "%s", found.gl_pathv[i] + folder_length),
                         item->text, why);
    globfree(&found);
    free(pattern.bytes);
    return added;
}

static bool add_item(listing *self, const config_node *item, failure *why)
{
    if (item->shape != CONFIG_SCALAR || !*item->text)
        return config_fail(why, item, "file must be a file's name, or a list of them");
    if (strpbrk(item->text, "*?[") && !file_exists(path_of(self, item->text)))
        return add_matches(self, item, why);
    return add_file(self, item, item->text, NULL, why);
}

bool inputs_list(arena *memory, const config_node *files, const char *folder,
                 input_record **records, size_t *count, failure *why)
{
    listing self = {memory, folder, NULL, 0, 0};
    size_t items = config_length(files);
    bool listed = true;
    for (size_t i = 0; listed && i < items; i++)
        listed = add_item(&self, config_item(files, i), why);
    const char *series = listed && items > MAX_FILES_APART
                             ? arena_printf(memory, "%s to %s", config_item(files, 0)->text,
                                            config_item(files, items - 1)->text)
                             : NULL;
    *records = arena_new(memory, self.count, sizeof **records);
    for (*count = 0; *count < self.count; ++*count) {
        (*records)[*count] = self.records[*count];
        if (series)
            (*records)[*count].series = series;
    }
    free(self.records);
    return listed;
}

const char *input_record_name(const input_record *record)
{
    return string_equal(record->name, "-") ? "standard input" : record->name;
}

char *input_record_spell(const input_record *record)
{
    text line = {0};
    text_printf(&line, "%s: %" PRIu64 " row%s read, %" PRIu64 " kept", input_record_name(record),
                record->rows_read, record->rows_read == 1 ? "" : "s", record->rows_kept);
    for (size_t i = 0; i < record->skipped_count; i++)
        text_printf(&line, ", %" PRIu64 " %s", record->skipped[i].rows, record->skipped[i].cause);
    return line.bytes;
}

static void add_counts(input_record *total, skip_count *skips, const input_record *record)
{
    total->rows_read += record->rows_read;
    total->rows_kept += record->rows_kept;
    for (size_t i = 0; i < record->skipped_count; i++) {
        size_t at = 0;
        while (at < total->skipped_count &&
               !string_equal(skips[at].cause, record->skipped[i].cause))
            at++;
        if (at == total->skipped_count)
            skips[total->skipped_count++] = (skip_count){record->skipped[i].cause, 0};
        skips[at].rows += record->skipped[i].rows;
    }
}

char *inputs_spell_next(const input_record *records, size_t count, size_t *next)
{
    const input_record *first = &records[(*next)++];
    skip_count skips[ROW_FATES];
    input_record total = {.skipped = skips};
    add_counts(&total, skips, first);
    /* A series that is read again, for other columns, starts a line of its own. */
    while (*next < count && first->series && records[*next].series &&
           string_equal(records[*next].series, first->series) &&
           !string_equal(records[*next].name, first->name))
        add_counts(&total, skips, &records[(*next)++]);
    size_t files = (size_t)(&records[*next] - first);
    char *name = files > 1 ? string_printf("%s (%zu files)", first->series, files) : NULL;
    total.name = name ? name : first->name;
    char *line = input_record_spell(&total);
    free(name);
    return line;
}

void inputs_say(const input_record *records, size_t count)
{
    for (size_t next = 0; next < count;) {
        char *line = inputs_spell_next(records, count, &next);
        say_note("%s", line);
        free(line);
    }
}
