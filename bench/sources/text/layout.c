/* If columns are wanted by name, the header is the first line that holds those names and is as wide
 * as the rows below it; what stands above it is a title. If they are wanted by number, the
 * delimiter is the first that cuts most rows alike, and a header is a row of words above numbers.
 */
#include "sources/text/layout.h"

#include "sources/files/cells.h"

#include <stdlib.h>

enum {
    SAMPLE_ROWS = 9,
    HINT_ROWS = 100,
    PATIENCE_ROWS = 20 /* how many a pipe may send before what is at hand must do */
};

typedef struct {
    const file_scan *scan;
    span unread;
    bool final;
    char delimiters[6]; /* to try, in order */
    splitter *cutter;
    arena *memory;
} survey;

/* A line, cut one way. */
typedef struct {
    char delimiter;
    const char *start; /* NULL if there is no such line */
    span rest;
    size_t count, filled, reach; /* cells; those not empty; those up to the last such */
    bool has_numbers, opens_with_number;
    bool cuts_quotes; /* a cell that is not quoted holds a quote */
} outline;

static void list_delimiters(survey *self)
{
    static const char *const stated[] = {
        [DELIMITER_COMMA] = ",", [DELIMITER_SEMICOLON] = ";", [DELIMITER_TAB] = "\t",
        [DELIMITER_PIPE] = "|",  [DELIMITER_SPACE] = " ",
    };
    const source_options *options = &self->scan->options;
    const char *list = options->delimiter                  ? stated[options->delimiter]
                       : options->decimal == DECIMAL_COMMA ? "\t;| ,"
                                                           : "\t;,| ";
    memcpy(self->delimiters, list, strlen(list) + 1);
}

static bool is_within(span cell, span whole)
{
    return (uintptr_t)cell.start - (uintptr_t)whole.start < span_length(whole);
}

/* Cuts the first record of `unread`. `row` is good until the next cut. */
static outline cut(const survey *self, span unread, char delimiter, record *row)
{
    outline line = {.delimiter = delimiter, .start = unread.start, .rest = unread};
    splitter_set_delimiter(self->cutter, delimiter);
    splitter_forget(self->cutter);
    if (!splitter_take(self->cutter, &line.rest, self->final, row))
        return (outline){.delimiter = delimiter, .rest = {unread.end, unread.end}};
    line.count = row->count;
    for (size_t i = 0; i < row->count; i++)
        if (span_length(row->cells[i])) {
            line.filled++;
            line.reach = i + 1;
            line.cuts_quotes |= is_within(row->cells[i], unread) &&
                                memchr(row->cells[i].start, '"', span_length(row->cells[i]));
            line.has_numbers = line.has_numbers || cell_is_numeric(row->cells[i]);
            line.opens_with_number |= i == 0 && line.has_numbers;
        }
    return line;
}

/* The same, past blank lines and comments. */
static outline cut_row(const survey *self, span unread, char delimiter, record *row)
{
    for (;;) {
        while (span_length(unread) && *unread.start == '#')
            take_line(&unread);
        outline line = cut(self, unread, delimiter, row);
        if (!line.start || line.filled || row->fault)
            return line;
        unread = line.rest;
    }
}

static span from(const survey *self, const char *start)
{
    return (span){start, self->unread.end};
}

static bool out_of_patience(const survey *self)
{
    size_t rows = 0;
    for (span rest = self->unread; span_length(rest) && rows < PATIENCE_ROWS;)
        rows += !strchr("#\r\n", *take_line(&rest).start);
    return self->final || rows == PATIENCE_ROWS;
}

static bool is_wanted_name(const column_use *wanted)
{
    size_t number;
    return !wanted->optional && !column_number_of(wanted->name, &number);
}

static bool has_wanted_names(const survey *self, const record *row)
{
    for (size_t i = 0; i < self->scan->use_count; i++) {
        const column_use *wanted = &self->scan->uses[i];
        bool found = !is_wanted_name(wanted);
        span name = span_trim(span_of(wanted->name));
        for (size_t j = 0; !found && j < row->count; j++)
            found = span_length(row->cells[j]) == span_length(name) &&
                    strncasecmp(row->cells[j].start, name.start, span_length(name)) == 0;
        if (!found)
            return false;
    }
    return true;
}

/* NumPy and gnuplot put the header in a comment. */
static span uncommented(span unread)
{
    if (span_take(&unread, "#"))
        while (span_take(&unread, "#") || span_take(&unread, " "))
            continue;
    return unread;
}

static outline cut_as_header(const survey *self, span unread)
{
    record row;
    const span spellings[] = {uncommented(unread), unread};
    for (size_t i = 0; i < (spellings[0].start == unread.start ? 1 : 2); i++)
        for (const char *delimiter = self->delimiters; *delimiter; delimiter++) {
            outline line = cut(self, spellings[i], *delimiter, &row);
            if (line.filled && has_wanted_names(self, &row))
                return line;
        }
    return (outline){0};
}

static bool is_as_wide(const outline *header, const outline *line)
{
    return line->count >= header->reach && line->reach <= header->count;
}

static bool rows_agree(const survey *self, const outline *header)
{
    record row;
    size_t rows = 0, agreeing = 0;
    for (outline line = *header; rows < SAMPLE_ROWS; rows++) {
        line = cut_row(self, line.rest, header->delimiter, &row);
        if (!line.start)
            break;
        agreeing += is_as_wide(header, &line);
    }
    return rows && 2 * agreeing >= rows;
}

/* A title or a comment may mention the wanted names too. */
static bool is_title(const survey *self, const outline *header, bool commented)
{
    record row;
    if (commented && span_length(header->rest) && *header->rest.start == '#' &&
        cut_as_header(self, header->rest).start)
        return true;
    outline below = cut_row(self, header->rest, header->delimiter, &row);
    outline rival = below.start ? cut_as_header(self, from(self, below.start)) : below;
    return rival.start && !rival.has_numbers &&
           (commented || rival.filled > header->filled || rival.delimiter != header->delimiter);
}

/* Sets *sure unless more lines might change the answer. */
static outline find_named_header(const survey *self, bool *sure)
{
    outline doubtful = {0};
    span rest = self->unread;
    for (size_t lines = 0; lines <= MAX_TITLE_LINES && span_length(rest);
         lines++, take_line(&rest)) {
        /* A column may be called #. */
        bool commented = *rest.start == '#' && !strchr(",;|\t", rest.start[1]);
        outline header = cut_as_header(self, rest);
        if (!header.start || is_title(self, &header, commented))
            continue;
        if ((*sure = rows_agree(self, &header)))
            return header;
        if (!doubtful.start && !commented)
            doubtful = header;
    }
    return doubtful;
}

static size_t find_distant_header(const survey *self)
{
    span rest = self->unread;
    for (size_t above = 0; span_length(rest); above++) {
        span line = take_line(&rest);
        if (above > MAX_TITLE_LINES && cut_as_header(self, line).start)
            return above + 1;
    }
    return 0;
}

typedef struct {
    char delimiter;
    size_t width; /* what at least half of the last rows of a sample have; else 0 */
    size_t votes; /* the rows of that width with no quote cut apart */
} ballot;

static ballot poll_rows(const survey *self, char delimiter)
{
    outline lines[3 * PATIENCE_ROWS];
    size_t rows = 0;
    record row;
    for (span rest = self->unread; rows < LENGTH(lines); rest = lines[rows++].rest)
        if (!(lines[rows] = cut_row(self, rest, delimiter, &row)).start)
            break;

    ballot result = {.delimiter = delimiter};
    size_t recent = rows < SAMPLE_ROWS ? rows : SAMPLE_ROWS;
    for (size_t back = 1; back <= recent && !result.width; back++) {
        size_t alike = 0;
        for (size_t i = rows - recent; i < rows; i++)
            alike += lines[i].count == lines[rows - back].count;
        result.width = 2 * alike >= recent ? lines[rows - back].count : 0;
    }
    for (size_t i = 0; i < rows; i++)
        result.votes += lines[i].count == result.width && !lines[i].cuts_quotes;
    return result;
}

/* Spaces also stand in dates and after commas, and decimal commas in numbers, so these must win
 * clearly over a delimiter that is tried before them. */
static ballot elect_delimiter(const survey *self)
{
    ballot best = poll_rows(self, self->delimiters[0]);
    for (const char *delimiter = self->delimiters + 1; *delimiter; delimiter++) {
        ballot rival = poll_rows(self, *delimiter);
        bool may_outvote = *delimiter != ' ' && self->scan->options.decimal != DECIMAL_COMMA;
        if (rival.width >= 2 && (best.width < 2 || (rival.votes > best.votes &&
                                                    (may_outvote || 2 * best.votes < rival.votes))))
            best = rival;
    }
    return best;
}

static bool wants_first_column_numeric(const file_scan *scan)
{
    for (size_t i = 0; i < scan->use_count; i++)
        if (scan->uses[i].type != AS_IDENTITY && string_equal(scan->uses[i].name, "1"))
            return true;
    return false;
}

/* Whether some column has a word in this line and only numbers below it. */
static bool has_word_above_numbers(const survey *self, const outline *top)
{
    enum {
        UNKNOWN,
        NUMBERS,
        OTHER
    };
    record row;
    /* A header may hold years, but a row may as well open with a name. */
    size_t columns = top->has_numbers ? wants_first_column_numeric(self->scan) : top->count;
    uint8_t *below = memory_new(columns + 1, 1);
    outline line = cut(self, from(self, top->start), top->delimiter, &row);
    for (size_t i = 0; i < columns; i++)
        if (cell_is_missing(row.cells[i]) || cell_is_numeric(row.cells[i]) ||
            cell_is_infinite(row.cells[i]))
            below[i] = OTHER;
    for (size_t rows = 0; rows < SAMPLE_ROWS && line.start; rows++) {
        line = cut_row(self, line.rest, top->delimiter, &row);
        for (size_t i = 0; i < columns && i < line.count; i++)
            if (below[i] != OTHER && !cell_is_missing(row.cells[i]))
                below[i] = cell_is_numeric(row.cells[i]) ? NUMBERS : OTHER;
    }
    bool found = memchr(below, NUMBERS, columns);
    free(below);
    return found;
}

/* The first line below any title. */
static outline find_top_row(const survey *self, const ballot *cutting)
{
    record row;
    outline first = cut_row(self, self->unread, cutting->delimiter, &row);
    if (cutting->width < 2 || self->scan->options.header == HEADER_FALSE)
        return first;
    for (outline line = first; line.start;
         line = cut_row(self, line.rest, cutting->delimiter, &row))
        if (line.opens_with_number || (line.count >= cutting->width - 1 && line.filled > 1))
            return line;
    return first;
}

/* With no header, a line as wide as the rows is one of them, and the first may have been cut. */
static outline find_first_row(const survey *self, const ballot *cutting, const outline *top)
{
    record row;
    outline line = cut_row(self, self->unread, cutting->delimiter, &row);
    while (line.start != top->start && line.count != cutting->width)
        line = cut_row(self, line.rest, cutting->delimiter, &row);
    if (cutting->width)
        line.count = cutting->width;
    return line;
}

static span *copy_cells(const survey *self, const record *row, size_t count)
{
    span *copies = arena_new(self->memory, count + 1, sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        span cell = i < row->count ? row->cells[i] : span_of("");
        copies[i] = span_of(arena_printf(self->memory, "%.*s", (int)span_length(cell), cell.start));
    }
    return copies;
}

/* Sorting a file can leave its header among the rows. */
static bool has_row_above(const survey *self, const outline *header, const table_layout *layout)
{
    record row;
    span above = {self->unread.start, header->start};
    while (span_length(above) && above.end[-1] != '\n' && above.end[-1] != '\r')
        above.end--;
    outline last = {0};
    for (outline line = {.rest = above};
         (line = cut_row(self, line.rest, header->delimiter, &row)).start;)
        last = line;
    if (!last.start || !last.has_numbers || last.count != layout->columns ||
        last.filled != last.count)
        return false;
    cut(self, from(self, last.start), header->delimiter, &row);
    for (size_t i = 0; i < row.count; i++)
        if (span_length(layout->first_row[i]) &&
            cell_is_numeric(row.cells[i]) != cell_is_numeric(layout->first_row[i]))
            return false;
    return true;
}

/* Lines that open with # are left for the table to judge, unless they are above a title. */
static const char *start_of_rows(const survey *self, const outline *top)
{
    record row;
    outline first = cut_row(self, self->unread, top->delimiter, &row);
    return first.start == top->start ? self->unread.start : top->start;
}

static void survey_marks(const survey *self, table_layout *layout)
{
    record row;
    span rest = from(self, layout->body);
    layout->comma_likely = layout->delimiter == ';';
    layout->has_points = arena_new(self->memory, layout->columns + 1, sizeof *layout->has_points);
    for (size_t rows = 0; rows < HINT_ROWS; rows++) {
        outline line = cut_row(self, rest, layout->delimiter, &row);
        for (size_t i = 0; i < line.count && i < layout->columns; i++) {
            layout->comma_likely |= cell_hints_at_decimal_comma(row.cells[i]);
            layout->has_points[i] |= cell_has_decimal_point(row.cells[i]);
        }
        rest = line.rest;
    }
}

/* R's write.table opens each row with its name in quotes, and gives those no heading. Between
 * commas the extra cell could be half of a number. */
static bool has_row_names(const survey *self, const outline *header)
{
    record row;
    size_t rows = 0;
    for (outline line = *header; rows <= SAMPLE_ROWS && line.start; rows++) {
        if (*line.start != '"' || (rows && line.reach != header->count + 1))
            return false;
        line = cut_row(self, line.rest, header->delimiter, &row);
    }
    return rows > 1 && header->delimiter != ',';
}

static void describe(const survey *self, const outline *top, bool is_header, table_layout *layout)
{
    record row = {0};
    size_t unnamed = is_header && has_row_names(self, top), columns = top->count + unnamed;
    *layout = (table_layout){.delimiter = top->delimiter,
                             .columns = columns,
                             .min_cells = is_header ? top->reach + unnamed : columns,
                             .max_cells = columns,
                             .body = is_header ? top->rest.start : start_of_rows(self, top)};
    if (is_header) {
        cut(self, from(self, top->start), top->delimiter, &row);
        const span *names = copy_cells(self, &row, top->count);
        layout->names = arena_new(self->memory, columns + 1, sizeof *layout->names);
        for (size_t i = 0; i < columns; i++)
            layout->names[i] = i < unnamed ? "" : names[i - unnamed].start;
    }
    outline first = cut_row(self, from(self, layout->body), top->delimiter, &row);
    layout->first_row = copy_cells(self, &row, columns);
    if (first.count == columns + 1 && first.reach <= columns)
        layout->max_cells++; /* rows end with a delimiter that the header lacks */
    layout->row_above_header = is_header && has_row_above(self, top, layout);
    survey_marks(self, layout);
}

static bool wants_names(const file_scan *scan)
{
    for (size_t i = 0; i < scan->use_count; i++)
        if (is_wanted_name(&scan->uses[i]))
            return scan->options.header != HEADER_FALSE;
    return false;
}

/* A number beyond the last column can only be a name, such as a year. */
static bool wants_number_as_name(const file_scan *scan, const record *row)
{
    for (const column_use *wanted = scan->uses; wanted < scan->uses + scan->use_count; wanted++) {
        size_t number;
        for (size_t i = 0;
             column_number_of(wanted->name, &number) && number > row->count && i < row->count; i++)
            if (span_is(row->cells[i], wanted->name))
                return true;
    }
    return false;
}

static bool is_unnamed_header(const survey *self, const outline *top, bool names_wanted)
{
    record row;
    if (!top->count || self->scan->options.header)
        return top->count && self->scan->options.header == HEADER_TRUE;
    cut(self, from(self, top->start), top->delimiter, &row);
    return (names_wanted && !top->has_numbers) ||
           (!top->opens_with_number && wants_number_as_name(self->scan, &row)) ||
           has_word_above_numbers(self, top);
}

static bool may_be_row(const survey *self, const outline *header)
{
    record row;
    if (self->scan->options.header || !header->has_numbers)
        return false;
    cut(self, from(self, header->start), header->delimiter, &row);
    return !wants_number_as_name(self->scan, &row);
}

static bool detect(const survey *self, table_layout *layout)
{
    bool sure = false, by_name = wants_names(self->scan);
    outline top = by_name ? find_named_header(self, &sure) : (outline){0};
    bool is_header = top.start, lacks_names = by_name && !is_header;
    if (!is_header) {
        /* If names are wanted and not there, this only serves to word the refusal. */
        ballot cutting = elect_delimiter(self);
        top = find_top_row(self, &cutting);
        sure = cutting.votes >= 2 && !by_name;
        if (!(is_header = is_unnamed_header(self, &top, by_name)))
            top = find_first_row(self, &cutting, &top);
    }
    if (!sure && !out_of_patience(self))
        return false;
    describe(self, &top, is_header, layout);
    layout->header_in_doubt = is_header && !by_name && may_be_row(self, &top);
    layout->distant_header = lacks_names ? find_distant_header(self) : 0;
    return true;
}

bool layout_detect(const file_scan *scan, span unread, bool final, arena *memory,
                   table_layout *layout)
{
    survey self = {scan, unread, final, "", splitter_create(), memory};
    list_delimiters(&self);
    bool done = detect(&self, layout);
    splitter_destroy(self.cutter);
    return done;
}
