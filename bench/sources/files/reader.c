#include "sources/files/reader.h"

#include "sources/files/local_clock.h"
#include "sources/files/tuples.h"
#include "sources/flows.h"

#include <stdlib.h>
#include <string.h>

static const char *const causes[ROW_FATES] = {
    [ROW_FILTERED] = "filtered", [ROW_MISSING] = "missing", [ROW_MALFORMED] = "malformed",
    [ROW_COMMENT] = "comment",   [ROW_HEADER] = "header",   [ROW_NOT_IP] = "not_ip",
    [ROW_FOOTER] = "footer",
};

struct file_reader {
    arena memory;
    source_options options;
    const file_format *format; /* NULL if it follows each name */
    tuple_maker maker;
    input_record *records;
    size_t file_count, current;
    bool may_be_empty, has_opened;
    text group_name;
    flow_table *flows; /* or NULL */
    bool rows_ended;

    void *format_state; /* NULL between files */
    uint64_t rows_by_fate[ROW_FATES];
    file_scan scan;
};

static bool check_markers(const config_node *missing, failure *why)
{
    for (size_t i = 0; i < config_length(missing); i++)
        if (config_item(missing, i)->shape != CONFIG_SCALAR)
            return config_fail(why, missing, "missing must be a text, or a list of them");
    return true;
}

static bool read_options(file_reader *self, const config_node *config, const char *folder,
                         failure *why)
{
    const source_options *options = &self->options;
    if (!config_bind(config, &source_descriptor, &self->options, why) ||
        !check_markers(options->missing, why) || !source_zone(options, &self->scan.zone, why))
        return false;
    if (options->format && !(self->format = (const file_format *)config_choose(
                                 options->format, &format_registry, why)))
        return false;
    return inputs_list(&self->memory, options->file, folder, &self->records, &self->file_count,
                       why) &&
           (self->file_count || config_fail(why, config, "the source names no file"));
}

/* The first file with any columns decides whether there is a time, and the others must follow. */
static void settle_time(file_reader *self)
{
    role_uses *roles = &self->maker.roles;
    if (!roles->time.count)
        return;
    column_use *time = &roles->uses[roles->time.first];
    if (!self->has_opened)
        self->maker.facts.has_time = time->found;
    time->found = self->maker.facts.has_time;
    time->optional = !time->found;
}

static void close_file(file_reader *self)
{
    if (self->format_state)
        self->scan.format->close(self->format_state);
    input_close(self->scan.input);
    self->format_state = NULL;
    self->scan.input = NULL;
    self->scan.name_count = 0;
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

/* Leaves `format_state` NULL if the file has neither a header nor rows. */
static bool open_file(file_reader *self, failure *why)
{
    const input_record *record = &self->records[self->current];
    file_scan *scan = &self->scan;
    scan->name = input_record_name(record);
    scan->path = record->path;
    scan->options = self->options;
    scan->uses = self->maker.roles.uses;
    scan->use_count = self->maker.roles.use_count;
    scan->is_last = self->current + 1 == self->file_count;
    scan->rows_before = 0;
    memset(self->rows_by_fate, 0, sizeof self->rows_by_fate);

    if (!(scan->input = input_open(record->path, why)))
        return fail(why, "%s: %s", scan->name, why->message);
    span head = input_head(scan->input);
    scan->format = self->format ? self->format : format_of_file(record->name, head);
    scan->is_blank = !span_length(head);
    if (scan->is_blank || !(self->format_state = scan->format->open(scan, why)))
        return scan->is_blank;
    settle_time(self);
    self->has_opened = true;
    return roles_identify(&self->maker.roles, scan, self->format_state, why);
}

/* Opens the next file that is not blank, if there is one. */
static bool open_next(file_reader *self, failure *why)
{
    while (!self->format_state && self->current < self->file_count) {
        if (!open_file(self, why))
            return false;
        if (!self->format_state)
            finish_file(self);
    }
    return true;
}

file_reader *file_reader_open(const config_node *config, const char *folder,
                              const source_request *request, failure *why)
{
    file_reader *self = memory_new(1, sizeof *self);
    self->may_be_empty = request->may_be_empty;
    const source_options *options = &self->options;
    if (read_options(self, config, folder, why) &&
        (!options->flow || flows_check(options->flow, request, options, why)) &&
        roles_plan(&self->memory, config, &self->options, request, self->scan.zone,
                   &self->maker.roles, why)) {
        tuples_prepare(&self->maker, request, &self->memory);
        self->maker.facts.zone = self->scan.zone;
        self->maker.facts.has_time = request->time == ROLE_REQUIRED;
        if (options->flow)
            self->flows = flows_create(options->flow_timeout, options->max_flows);
        if (open_next(self, why))
            return self;
    }
    file_reader_close(self);
    return NULL;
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
    size_t shown = 0;
    while (shown + 1 < self->file_count && !self->records[shown].rows_read)
        shown++;
    if (!self->records[shown].rows_read)
        return fail(why, "%s: %s", input_record_name(&self->records[shown]),
                    self->scan.is_blank ? "it is empty" : "it has no rows");
    char *counts = inputs_spell_next(self->records, self->file_count, &shown);
    failure_set(why, "%s, so there is nothing to work on", counts);
    free(counts);
    return false;
}

static bool check_end(const file_reader *self, failure *why)
{
    const role_uses *roles = &self->maker.roles;
    for (const column_use *use = roles->uses; use < roles->uses + roles->use_count; use++)
        if (use->clock && !local_clock_finish(use->clock, why))
            return false;
    return true;
}

/* The kept rows of the next block that has any. */
static bool next_rows(file_reader *self, batch *next, failure *why)
{
    *next = (batch){0};
    while (!next->count) {
        if (self->scan.failed) {
            *why = self->scan.why;
            return false;
        }
        if (!open_next(self, why))
            return false;
        if (self->current == self->file_count)
            return check_end(self, why);
        read_block(self, next);
    }
    return true;
}

static bool next_flows(file_reader *self, batch *next, failure *why)
{
    for (;;) {
        flows_take(self->flows, self->rows_ended, next);
        for (size_t i = 0; i < next->count; i++)
            if (!tuples_check_value(&self->maker, next->values[0][i], why))
                return file_reader_blame(self, i, why);
        if (next->count || self->rows_ended)
            return true;
        if (!next_rows(self, next, why))
            return false;
        self->rows_ended = !next->count;
        if (next->count)
            flows_add(self->flows, next, self->maker.flows);
    }
}

bool file_reader_next(file_reader *self, batch *next, failure *why)
{
    if (!(self->flows ? next_flows : next_rows)(self, next, why))
        return false;
    tuples_count(&self->maker, next);
    return self->maker.facts.tuples || self->may_be_empty || fail_for_no_tuples(self, why);
}

bool file_reader_blame(file_reader *self, size_t tuple, failure *why)
{
    if (self->flows)
        return fail(why, "in a flow: %s", why->message);
    return fail(why, "%s: %s", scan_place(&self->scan, self->maker.rows[tuple]).text, why->message);
}

bool file_reader_reject(file_reader *self, size_t tuple, failure *why)
{
    self->rows_by_fate[ROW_MALFORMED]++;
    if (self->options.skip_malformed)
        return true;
    failure_set(why, "%s" SKIP_MEND, why->message);
    return file_reader_blame(self, tuple, why);
}

/* Escapes the bars in the last column's part, so that no two groups get one name. */
static void escape_bars(text *name, size_t from)
{
    if (!strpbrk(name->bytes + from, "|\\"))
        return;
    char *part = string_printf("%s", name->bytes + from);
    name->length = from;
    for (const char *at = part; *at; at++)
        text_printf(name, strchr("|\\", *at) ? "\\%c" : "%c", *at);
    free(part);
}

const char *file_reader_group_name(file_reader *self, size_t tuple)
{
    const file_scan *scan = &self->scan;
    use_run columns = self->maker.roles.group;
    text *name = &self->group_name;
    name->length = 0;
    for (size_t i = 0; i < columns.count; i++) {
        text_add(name, i ? "|" : "");
        size_t from = name->length;
        scan->format->spell(self->format_state, scan, &scan->uses[columns.first + i],
                            self->maker.rows[tuple], name);
        if (columns.count > 1)
            escape_bars(name, from);
    }
    return text_string(name);
}

size_t file_reader_column_names(const file_reader *self, const char *const **names)
{
    *names = self->scan.names;
    return self->scan.name_count;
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

void file_reader_close(file_reader *self)
{
    if (!self)
        return;
    close_file(self);
    tuples_free(&self->maker);
    flows_destroy(self->flows);
    free(self->group_name.bytes);
    arena_free(&self->memory);
    free(self);
}
