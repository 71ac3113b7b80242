/* JSON lines: an object on each line, parsed by yajl. A column is a key, or a dotted path into
 * nested objects. yajl hands numbers over as text, so they are read as a table's are, and 64-bit
 * integers stay exact. */
#include "sources/text/block.h"

#include <stdio.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>

enum {
    MAX_DEPTH = 64,
    MAX_PATH_BYTES = 1024,
    MAX_NAMES = 1000,     /* that are kept to word a mend */
    SURVEYED_LINES = 100, /* for those names */
    PATIENT_ROWS = 1000   /* after which a pipe's user is told of a column that has not come */
};

typedef struct {
    size_t path_length; /* of the container's own path */
    bool is_array;
} container;

typedef struct {
    text_block block;
    file_scan *scan;
    yajl_handle parser;
    arena decoded; /* the block's texts that had escapes */
    bool is_surveying, has_warned;
    const char *names[MAX_NAMES];
    size_t name_count;
    size_t *name_lengths; /* of each use */

    /* The line in hand. */
    span line, *cells; /* one for each use; its start is NULL until it has a value */
    char fault[300];
    size_t objects; /* whole ones */
    container open[MAX_DEPTH];
    size_t depth, arrays;
    char path[MAX_PATH_BYTES];
    size_t path_length; /* MAX_PATH_BYTES if it is too long to be wanted */
} json_lines;

#define REFUSE(self, ...) (snprintf((self)->fault, sizeof(self)->fault, __VA_ARGS__), 0)

static const char not_an_object[] =
    "the line is not one whole JSON object; jq -c '.[]' puts an array's objects on a line each";

static bool is_wanted(const json_lines *self, size_t use)
{
    return self->name_lengths[use] == self->path_length &&
           memcmp(self->scan->uses[use].name, self->path, self->path_length) == 0;
}

static void note_name(json_lines *self)
{
    span path = {self->path, self->path + self->path_length};
    for (size_t i = 0; i < self->name_count; i++)
        if (span_is(path, self->names[i]))
            return;
    if (self->name_count < MAX_NAMES && self->path_length < MAX_PATH_BYTES)
        self->names[self->name_count++] =
            arena_printf(&self->block.memory, "%.*s", (int)self->path_length, self->path);
}

/* A list of one value is that value, as in tshark's output. `as_number` is for booleans. */
static int take_value(json_lines *self, span value, const char *as_number)
{
    if (!self->depth)
        return REFUSE(self, "%s", not_an_object);
    if (self->is_surveying)
        note_name(self);
    for (size_t i = 0; i < self->scan->use_count; i++) {
        if (!is_wanted(self, i))
            continue;
        column_use *use = &self->scan->uses[i];
        use->was_seen = true;
        if (self->arrays && self->cells[i].start && use->found)
            return REFUSE(self, "%.100s holds a list of several values", use->name);
        self->cells[i] = as_number && use->type == AS_NUMBER ? span_of(as_number) : value;
    }
    return 1;
}

static int on_null(void *self)
{
    return take_value(self, span_of(""), NULL);
}

static int on_boolean(void *self, int is_true)
{
    return take_value(self, span_of(is_true ? "true" : "false"), is_true ? "1" : "0");
}

/* Text with escapes comes in a buffer that yajl will use again. */
static int on_text(void *context, const char *start, size_t length)
{
    json_lines *self = context;
    if ((uintptr_t)start - (uintptr_t)self->line.start > span_length(self->line))
        start = memcpy(arena_new(&self->decoded, length + 1, 1), start, length);
    return take_value(self, span_trim((span){start, start + length}), NULL);
}

static int on_string(void *self, const unsigned char *start, size_t length)
{
    return on_text(self, (const char *)start, length);
}

static int on_key(void *context, const unsigned char *key, size_t length)
{
    json_lines *self = context;
    size_t start = self->open[self->depth - 1].path_length + (self->depth > 1);
    self->path_length = start + length < MAX_PATH_BYTES ? start + length : MAX_PATH_BYTES;
    if (self->path_length < MAX_PATH_BYTES) {
        if (start)
            self->path[start - 1] = '.';
        memcpy(self->path + start, key, length);
    }
    return 1;
}

static int open_container(json_lines *self, bool is_array)
{
    if (!self->depth && (is_array || self->objects))
        return REFUSE(self, "%s", not_an_object);
    if (self->depth == MAX_DEPTH)
        return REFUSE(self, "it is nested deeper than the limit of %d levels", MAX_DEPTH);
    for (size_t i = 0; self->depth && i < self->scan->use_count; i++) {
        if (!is_wanted(self, i) || !self->scan->uses[i].found)
            continue;
        self->scan->uses[i].was_seen = true;
        if (!is_array)
            return REFUSE(self, "%.100s holds an object; name a key within it, after a dot",
                          self->scan->uses[i].name);
    }
    self->open[self->depth++] = (container){self->path_length, is_array};
    self->arrays += is_array;
    return 1;
}

static int on_object(void *self)
{
    return open_container(self, false);
}

static int on_array(void *self)
{
    return open_container(self, true);
}

static int on_close(void *context)
{
    json_lines *self = context;
    container closed = self->open[--self->depth];
    self->path_length = closed.path_length;
    self->arrays -= closed.is_array;
    self->objects += !self->depth;
    return 1;
}

/* One parser serves line after line, until an error ends it. */
static void start_parser(json_lines *self)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_text,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    if (self->parser)
        yajl_free(self->parser);
    if (!(self->parser = yajl_alloc(&callbacks, NULL, self)))
        memory_exhausted();
    yajl_config(self->parser, yajl_allow_multiple_values, 1);
    /* Keys are compared as bytes, here as in a table. */
    yajl_config(self->parser, yajl_dont_validate_strings, 1);
}

static bool parse_once(json_lines *self)
{
    self->objects = self->depth = self->arrays = self->path_length = 0;
    *self->fault = '\0';
    memset(self->cells, 0, self->scan->use_count * sizeof *self->cells);
    yajl_status status =
        yajl_parse(self->parser, (const unsigned char *)self->line.start, span_length(self->line));
    if (status == yajl_status_ok && !self->depth)
        return true;
    if (status == yajl_status_error) {
        unsigned char *error = yajl_get_error(self->parser, false, NULL, 0);
        (void)REFUSE(self, "the line is not valid JSON (%.*s)", (int)strcspn((char *)error, ".\n"),
                     error);
        yajl_free_error(self->parser, error);
    } else if (status == yajl_status_ok) {
        (void)REFUSE(self, "%s", not_an_object);
    }
    start_parser(self);
    return false;
}

/* Python's json module writes NaN and Infinity, which JSON lacks. Each becomes JSON of the same
 * length: an empty text, which is missing, or a number too large for a double. */
static bool respell_non_finite(span line)
{
    static const char *const spellings[][2] = {{"NaN", " \"\""}, {"Infinity", "1e999999"}};
    bool in_string = false, found = false;
    for (char *at = (char *)line.start; at < line.end; at++) {
        in_string ^= *at == '"';
        if (*at == '\\') {
            at++;
            continue;
        }
        for (size_t i = 0; !in_string && i < LENGTH(spellings); i++) {
            span rest = {at, line.end};
            if (span_take(&rest, spellings[i][0])) {
                memcpy(at, spellings[i][1], (size_t)(rest.start - at));
                found = true;
            }
        }
    }
    return found;
}

/* If it fails, `fault` says why. A blank line parses, and leaves `objects` at 0. */
static bool parse_line(json_lines *self, span line)
{
    span_take(&line, BYTE_ORDER_MARK); /* of a file that cat has joined on */
    self->line = line;
    return parse_once(self) || (respell_non_finite(line) && parse_once(self));
}

static bool take_row(void *state, file_scan *scan)
{
    json_lines *self = state;
    line_window *lines = &self->block.lines;
    if (!span_length(lines->unread))
        return false;
    if (!parse_line(self, take_line(&lines->unread))) {
        text_block_add_row(&self->block, scan, ROW_MALFORMED, NULL, 0);
        scan_reject(scan, scan->rows - 1, "%s", self->fault);
    } else if (self->objects) {
        for (size_t i = 0; i < scan->use_count; i++)
            self->cells[i] = self->cells[i].start ? self->cells[i] : span_of("");
        text_block_add_row(&self->block, scan, ROW_KEPT, self->cells, scan->use_count);
    }
    lines->taken++;
    return true;
}

/* Learns the usual keys from the first lines at hand, and whether there is a time among them. */
static bool survey(json_lines *self, file_scan *scan, failure *why)
{
    line_window *lines = &self->block.lines;
    size_t rows = 0;
    self->is_surveying = true;
    while (!rows && !lines->ended) {
        while (span_length(lines->unread)) {
            take_line(&lines->unread);
            lines->taken++;
        }
        if (!lines_extend(lines, why))
            return fail(why, "%s: %s", scan->name, why->message);
        for (span rest = lines->unread; span_length(rest) && rows < SURVEYED_LINES;) {
            bool is_object = parse_line(self, take_line(&rest));
            rows += !is_object || self->objects;
            for (size_t i = 0; is_object && i < scan->use_count; i++)
                scan->uses[i].found |= self->cells[i].start && cell_is_numeric(self->cells[i]);
        }
    }
    self->is_surveying = false;
    scan->names = self->names;
    scan->name_count = self->name_count;
    scan->is_blank = !rows;
    return rows;
}

static void close_jsonl(void *state)
{
    json_lines *self = state;
    yajl_free(self->parser);
    arena_free(&self->decoded);
    text_block_end(&self->block);
    free(self);
}

static void *open_jsonl(file_scan *scan, failure *why)
{
    json_lines *self = memory_new(1, sizeof *self);
    text_block_start(&self->block, scan);
    self->scan = scan;
    self->cells = arena_new(&self->block.memory, scan->use_count + 1, sizeof *self->cells);
    self->name_lengths = arena_new(&self->block.memory, scan->use_count + 1, sizeof(size_t));
    scan->options.decimal = DECIMAL_POINT;
    for (size_t i = 0; i < scan->use_count; i++) {
        size_t length = strlen(scan->uses[i].name);
        self->name_lengths[i] = length < MAX_PATH_BYTES ? length : SIZE_MAX;
        scan->uses[i].column = i;
        scan->uses[i].found = !scan->uses[i].optional;
        self->block.columns[i].missing = "";
    }
    start_parser(self);
    if (survey(self, scan, why))
        return self;
    close_jsonl(self);
    return NULL;
}

/* Any object may lack any key, so only the stream's end shows that a name is wrong. */
static void check_names(json_lines *self, file_scan *scan)
{
    bool at_end = !scan->rows && scan->is_last;
    bool is_overdue =
        !self->has_warned && !input_is_file(scan->input) && scan->rows_before >= PATIENT_ROWS;
    for (size_t i = 0; (at_end || is_overdue) && i < scan->use_count; i++) {
        const column_use *use = &scan->uses[i];
        if (use->was_seen || !use->found)
            continue;
        scan_lacks_column(scan, use, self->names, self->name_count, &scan->why);
        if (!at_end)
            say_warning("so far, %s", scan->why.message);
        scan->failed = at_end;
        self->has_warned = true;
        return;
    }
}

static void load_jsonl(void *state, file_scan *scan)
{
    json_lines *self = state;
    arena_free(&self->decoded);
    text_block_load(&self->block, scan, take_row);
    if (!scan->failed)
        check_names(self, scan);
}

const file_format jsonl_format = {
    .descriptor = {.name = "jsonl",
                   .help = "a JSON object on each line (.jsonl, .ndjson); a column is a key, or a "
                           "dotted path into objects"},
    .extensions = (const char *const[]){".jsonl", ".ndjson", NULL},
    .open = open_jsonl,
    .load = load_jsonl,
    .convert = text_block_convert,
    .spell = text_block_spell,
    .close = close_jsonl,
};
