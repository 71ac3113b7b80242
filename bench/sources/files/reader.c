#include "sources/files/reader.h"

#include "sources/files/tuples.h"
#include "util/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const causes[ROW_FATES] = {
    [ROW_FILTERED] = "filtered", [ROW_MISSING] = "missing", [ROW_MALFORMED] = "malformed",
    [ROW_COMMENT] = "comment",   [ROW_HEADER] = "header",   [ROW_NOT_IP] = "not_ip",
};

struct file_reader {
    arena memory;
    source_options options;
    const file_format *format; /* NULL if it follows each name */
    tuple_maker maker;
    input_record *records;
    size_t file_count, current;

    void *format_state; /* NULL between files */
    uint64_t rows_by_fate[ROW_FATES];
    file_scan scan;
};

static const char *shown_name(const input_record *record)
{
    return string_equal(record->name, "-") ? "standard input" : record->name;
}

static bool list_files(file_reader *self, const config_node *config, const char *folder,
                       failure *why)
{
    self->file_count = config_length(self->options.file);
    if (!self->file_count)
        return config_fail(why, config, "the source names no file");
    self->records = arena_new(&self->memory, self->file_count, sizeof *self->records);
    for (size_t i = 0; i < self->file_count; i++) {
        const config_node *item = config_item(self->options.file, i);
        if (item->shape != CONFIG_SCALAR || !*item->text)
            return config_fail(why, item, "file must be a file's name, or a list of them");
        char *joined =
            folder && !string_equal(item->text, "-") ? path_join(folder, item->text) : NULL;
        const char *path = arena_printf(&self->memory, "%s", joined ? joined : item->text);
        free(joined);
        self->records[i] = (input_record){.name = item->text, .path = path};
        if (!input_check(path, why))
            return item->line ? config_fail(why, item, "cannot read %s: %s", path, why->message)
                              : fail(why, "cannot read %s: %s", path, why->message);
    }
    return true;
}

static bool choose_format(file_reader *self, failure *why)
{
    if (self->options.format)
        self->format =
            (const file_format *)config_choose(self->options.format, &format_registry, why);
    return self->format || !self->options.format;
}

/* The first file decides whether there is a time, and the others must follow it. */
static void settle_time(file_reader *self)
{
    role_uses *roles = &self->maker.roles;
    if (!roles->time.count)
        return;
    column_use *time = &roles->uses[roles->time.first];
    if (self->current == 0)
        self->maker.facts.has_time = time->found;
    time->found = self->maker.facts.has_time;
    time->optional = !time->found;
}

static bool open_file(file_reader *self, failure *why)
{
    const input_record *record = &self->records[self->current];
    file_scan *scan = &self->scan;
    scan->format = self->format ? self->format : format_of_name(record->name);
    scan->name = shown_name(record);
    scan->path = record->path;
    scan->options = self->options;
    scan->uses = self->maker.roles.uses;
    scan->use_count = self->maker.roles.use_count;
    scan->rows_before = 0;
    memset(self->rows_by_fate, 0, sizeof self->rows_by_fate);

    if (!roles_identify(&self->maker.roles, scan->format, why))
        return false;
    if (!(scan->input = input_open(record->path, why)))
        return fail(why, "%s: %s", scan->name, why->message);
    if (!(self->format_state = scan->format->open(scan, why)))
        return false;
    settle_time(self);
    return true;
}

static void close_file(file_reader *self)
{
    if (self->format_state)
        self->scan.format->close(self->format_state);
    input_close(self->scan.input);
    self->format_state = NULL;
    self->scan.input = NULL;
}

file_reader *file_reader_open(const config_node *config, const char *folder,
                              const source_request *request, failure *why)
{
    file_reader *self = memory_new(1, sizeof *self);
    if (config_bind(config, &source_descriptor, &self->options, why) && choose_format(self, why) &&
        list_files(self, config, folder, why) &&
        roles_plan(&self->memory, config, &self->options, request, &self->maker.roles, why)) {
        tuples_prepare(&self->maker, request, &self->memory);
        if (open_file(self, why))
            return self;
    }
    file_reader_close(self);
    return NULL;
}

static void finish_file(file_reader *self)
{
    input_record *record = &self->records[self->current++];
    skip_count *skipped = arena_new(&self->memory, ROW_FATES, sizeof *skipped);
    input_hash(self->scan.input, record->hash);
    record->rows_read = self->scan.rows_before;
    record->rows_kept = record->rows_read;
    record->skipped = skipped;
    for (row_fate fate = ROW_FILTERED; fate < ROW_FATES; fate++)
        if (self->rows_by_fate[fate]) {
            skipped[record->skipped_count++] = (skip_count){causes[fate], self->rows_by_fate[fate]};
            record->rows_kept -= self->rows_by_fate[fate];
        }
    close_file(self);
}

static void read_block(file_reader *self, batch *next)
{
    file_scan *scan = &self->scan;
    memset(scan->fates, ROW_KEPT, scan->rows);
    scan->rows_before += scan->rows;
    scan->format->load(self->format_state, scan);
    if (!scan->rows && !scan->failed) {
        finish_file(self);
        return;
    }
    tuples_make(&self->maker, scan, self->format_state, next);
    for (size_t row = 0; next->count < scan->rows && row < scan->rows; row++)
        self->rows_by_fate[scan->fates[row]]++;
}

static bool fail_for_no_tuples(const file_reader *self, failure *why)
{
    const input_record *last = &self->records[self->file_count - 1];
    if (!last->rows_read)
        return fail(why, "%s: it has no rows", shown_name(last));
    char *counts = input_record_spell(last);
    failure_set(why, "%s, so there is nothing to work on", counts);
    free(counts);
    return false;
}

bool file_reader_next(file_reader *self, batch *next, failure *why)
{
    *next = (batch){.first = self->maker.facts.tuples};
    while (!next->count) {
        if (self->scan.failed) {
            *why = self->scan.why;
            return false;
        }
        if (self->current == self->file_count)
            return self->maker.facts.tuples || fail_for_no_tuples(self, why);
        if (!self->format_state && !open_file(self, why))
            return false;
        read_block(self, next);
    }
    return true;
}

bool file_reader_blame(file_reader *self, size_t tuple, failure *why)
{
    file_scan *scan = &self->scan;
    size_t row = 0;
    for (size_t kept = 0; (kept += scan->fates[row] == ROW_KEPT) <= tuple;)
        row++;
    scan_stop(scan, row, "%s", why->message);
    *why = scan->why;
    return false;
}

const source_facts *file_reader_facts(const file_reader *self)
{
    return &self->maker.facts;
}

size_t file_reader_inputs(const file_reader *self, const input_record **records)
{
    *records = self->records;
    return self->file_count;
}

char *input_record_spell(const input_record *record)
{
    text line = {0};
    text_printf(&line, "%s: %" PRIu64 " row%s read, %" PRIu64 " kept", shown_name(record),
                record->rows_read, record->rows_read == 1 ? "" : "s", record->rows_kept);
    for (size_t i = 0; i < record->skipped_count; i++)
        text_printf(&line, ", %" PRIu64 " %s", record->skipped[i].rows, record->skipped[i].cause);
    return line.bytes;
}

void file_reader_close(file_reader *self)
{
    if (!self)
        return;
    close_file(self);
    tuples_free(&self->maker);
    arena_free(&self->memory);
    free(self);
}
