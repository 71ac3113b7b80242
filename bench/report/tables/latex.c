/* A sheet as LaTeX that needs booktabs alone, and fits the page.
 *
 * Headings are wrapped. A table that is still too wide is split into blocks of columns, each with
 * the labels of the rows, and a long one into parts between which a page can break. The width of
 * the line is known only to TeX, which then takes the largest type in which all parts fit. */
#include "report/tables/sheet.h"

#include "report/escape.h"

#include <math.h>
#include <string.h>

/* In points: the text of the article class, and Computer Modern at \scriptsize. */
#define USUAL_WIDTH 345.0
#define CHARACTER_WIDTH 3.8
#define COLUMN_GAP 6.0

enum {
    PART_ROWS = 30,     /* an article's page takes 45 lines, with headings and gaps */
    LONGEST_LABEL = 24, /* characters on a line of a cell */
    LEAST_HEADING = 9
};

typedef struct {
    const sheet *source;
    FILE *out;
    arena memory;
    size_t *widths; /* of each column, in characters */
} writer;

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* Breaks at newlines, and between words; "x = 1" stays together. */
static name_list wrap(writer *self, const char *string, size_t width)
{
    name_list lines = {0};
    for (const char *start = string; *start;) {
        const char *end = NULL;
        for (const char *at = start;; at++) {
            bool parts = *at == ' ' && at > start && at[-1] != '=' && at[1] != '=';
            if (*at && *at != '\n' && !parts)
                continue;
            const char *line = arena_printf(&self->memory, "%.*s", (int)(at - start), start);
            if (end && escape_plain(line, NULL) > width)
                break;
            end = at;
            if (!parts)
                break;
        }
        names_add(&self->memory, &lines,
                  arena_printf(&self->memory, "%.*s", (int)(end - start), start));
        start = end + (*end != '\0');
    }
    return lines;
}

static size_t widest(name_list lines)
{
    size_t width = 0;
    for (size_t i = 0; i < lines.count; i++)
        width = larger(width, escape_plain(lines.items[i], NULL));
    return width;
}

static name_list cell_lines(writer *self, size_t row, size_t index)
{
    number_text room;
    const char *cell = sheet_text(self->source, row, index, false, &room);
    return wrap(self, cell, self->source->columns[index].numeric ? SIZE_MAX : LONGEST_LABEL);
}

static size_t span_characters(const writer *self, size_t first, size_t end)
{
    size_t width = 0;
    for (size_t i = first; i < end; i++)
        width += self->widths[i] + (i > first ? 2 : 0);
    return width;
}

static void measure(writer *self)
{
    const sheet *source = self->source;
    self->widths = arena_new(&self->memory, source->column_count, sizeof *self->widths);
    for (size_t i = 0; i < source->column_count; i++) {
        size_t width = 0;
        for (size_t row = 0; row < source->rows; row++)
            width = larger(width, widest(cell_lines(self, row, i)));
        self->widths[i] = larger(
            width, widest(wrap(self, source->columns[i].name, larger(width, LEAST_HEADING))));
    }
    for (size_t i = 0, span; i < source->column_count; i += span) {
        span = sheet_group_span(source, i);
        size_t room = span_characters(self, i, i + span);
        self->widths[i] += larger(widest(wrap(self, source->columns[i].group, room)), room) - room;
    }
}

static double span_points(const writer *self, size_t first, size_t end)
{
    double width = 0;
    for (size_t i = first; i < end; i++)
        width += CHARACTER_WIDTH * (double)self->widths[i] + COLUMN_GAP;
    return width;
}

/* A block ends with a group, if one fits. */
static size_t block_end(const writer *self, size_t first, double room)
{
    const sheet *source = self->source;
    size_t end = first + 1;
    while (end < source->column_count && span_points(self, first, end + 1) <= room)
        end++;
    if (end >= source->column_count)
        return source->column_count;
    size_t whole = end;
    while (whole > first && *source->columns[whole].group &&
           string_equal(source->columns[whole - 1].group, source->columns[whole].group))
        whole--;
    return whole > first ? whole : end;
}

static size_t count_blocks(const writer *self, double room)
{
    size_t count = 0;
    for (size_t first = self->source->label_count; first < self->source->column_count; count++)
        first = block_end(self, first, room);
    return count;
}

/* The least room that needs no more blocks than all of it, so that they come out even. */
static double choose_room(const writer *self)
{
    const sheet *source = self->source;
    double room = (source->width > 0 ? source->width : USUAL_WIDTH) + COLUMN_GAP -
                  span_points(self, 0, source->label_count);
    size_t count = count_blocks(self, room);
    while (count > 1 && room > 0 && count_blocks(self, room - COLUMN_GAP) == count)
        room -= COLUMN_GAP;
    return room;
}

static void write_stack(writer *self, name_list lines, char alignment, char anchor)
{
    if (lines.count > 1)
        fprintf(self->out, "\\begin{tabular}[%c]{@{}%c@{}}", anchor, alignment);
    for (size_t i = 0; i < lines.count; i++) {
        fputs(i ? "\\\\{}" : "", self->out);
        escape_latex(lines.items[i], self->out);
    }
    fputs(lines.count > 1 ? "\\end{tabular}" : "", self->out);
}

/* The columns of one part: the labels, and then a block. */
typedef struct {
    size_t *items, count;
} column_list;

static size_t span_in(const sheet *source, column_list shown, size_t at)
{
    size_t span = sheet_group_span(source, shown.items[at]);
    size_t end = at < source->label_count ? source->label_count : shown.count;
    return span < end - at ? span : end - at;
}

static void write_groups(writer *self, column_list shown)
{
    const sheet *source = self->source;
    for (size_t at = 0, span; at < shown.count; at += span) {
        size_t first = shown.items[at];
        span = span_in(source, shown, at);
        fprintf(self->out, "%s\\multicolumn{%zu}{c}{", at ? " & " : "", span);
        write_stack(
            self,
            wrap(self, source->columns[first].group, span_characters(self, first, first + span)),
            'c', 'b');
        fputs("}", self->out);
    }
    fputs(" \\\\\n", self->out);
    for (size_t at = 0, span; at < shown.count; at += span) {
        span = span_in(source, shown, at);
        if (*source->columns[shown.items[at]].group)
            fprintf(self->out, "\\cmidrule(l){%zu-%zu}\n", at + 1, at + span);
    }
}

static void write_cell(writer *self, size_t row, size_t index)
{
    name_list lines = cell_lines(self, row, index);
    bool bold = sheet_is_bold(self->source, row, index);
    fputs(bold ? "\\textbf{\\boldmath " : "", self->out);
    if (lines.count && self->source->columns[index].numeric && *lines.items[0] == '-') {
        fputs("$-$", self->out);
        lines.items[0]++;
    }
    /* A rule before it would take a bracket for its own. */
    fputs(!index && lines.count && *lines.items[0] == '(' ? "{}" : "", self->out);
    write_stack(self, lines, 'l', 't');
    fputs(bold ? "}" : "", self->out);
}

static void write_part(writer *self, column_list shown, size_t first_row, size_t end_row)
{
    const sheet *source = self->source;
    FILE *out = self->out;
    fputs("\\weirpart{\\begin{tabular}{@{}", out);
    for (size_t at = 0; at < shown.count; at++)
        fputc(source->columns[shown.items[at]].numeric ? 'r' : 'l', out);
    fputs("@{}}\n\\toprule\n", out);
    if (sheet_has_groups(source))
        write_groups(self, shown);
    for (size_t at = 0; at < shown.count; at++) {
        const sheet_column *heading = &source->columns[shown.items[at]];
        fputs(at ? " & " : *heading->name == '(' ? "{}" : "", out);
        write_stack(self, wrap(self, heading->name, self->widths[shown.items[at]]),
                    heading->numeric ? 'r' : 'l', 'b');
    }
    fputs(" \\\\\n\\midrule\n", out);
    for (size_t row = first_row; row < end_row; row++) {
        size_t repeated = row > first_row ? sheet_repeated_labels(source, row) : 0;
        if (row > first_row && sheet_starts_group(source, row))
            fputs("\\addlinespace\n", out);
        for (size_t at = 0; at < shown.count; at++) {
            fputs(at ? " & " : "", out);
            if (at >= repeated)
                write_cell(self, row, shown.items[at]);
        }
        fputs(" \\\\\n", out);
    }
    fputs("\\bottomrule\n\\end{tabular}}%\n", out);
}

/* A part ends with a group of rows, if one fits. */
static size_t part_end(writer *self, size_t first)
{
    const sheet *source = self->source;
    size_t end = first, whole = first;
    for (double lines = 0; end < source->rows && lines < PART_ROWS;) {
        size_t tallest = 1;
        for (size_t i = 0; i < source->column_count; i++)
            tallest = larger(tallest, cell_lines(self, end, i).count);
        lines += (double)tallest;
        if (++end == source->rows || sheet_starts_group(source, end)) {
            whole = end;
            lines += 0.5;
        }
    }
    return whole > first ? whole : end;
}

static void write_parts(writer *self)
{
    const sheet *source = self->source;
    column_list shown = {arena_new(&self->memory, source->column_count, sizeof(size_t)), 0};
    double room = choose_room(self);
    for (size_t first = source->label_count, end; first < source->column_count; first = end) {
        end = block_end(self, first, room);
        for (shown.count = 0; shown.count < source->label_count + end - first; shown.count++)
            shown.items[shown.count] =
                shown.count + (shown.count < source->label_count ? 0 : first - source->label_count);
        size_t row = 0;
        do {
            size_t end_row = part_end(self, row);
            write_part(self, shown, row, end_row);
            row = end_row;
        } while (row < source->rows);
    }
}

void sheet_write_latex(const sheet *source, FILE *out)
{
    writer self = {.source = source, .out = out};
    measure(&self);
    fputs(LATEX_OPENING, out);
    if (source->title) {
        fputs("\\noindent{}", out);
        escape_latex(source->title, out);
        fputs("\\par\\nopagebreak\\smallskip\n", out);
    }
    fputs("\\begingroup\\def\\weirtable{%\n", out);
    write_parts(&self);
    fputs("}%\n% The largest type in which it fits the line.\n"
          "\\def\\weirpart#1{\\hbox{#1}}%\n"
          "\\def\\weirshrink#1{\\sbox0{\\vbox{\\weirtable}}\\ifdim\\wd0>\\linewidth#1\\fi}%\n"
          "\\weirshrink{\\small\\tabcolsep=4pt}\\weirshrink\\footnotesize\n"
          "\\weirshrink{\\scriptsize\\tabcolsep=3pt}\\weirshrink{\\tiny\\tabcolsep=2pt}%\n"
          "\\def\\weirpart#1{\\noindent#1\\par\\def\\weirpart##1{\\medskip\\noindent##1\\par}}%\n"
          "\\weirtable\\endgroup\n",
          out);
    for (size_t i = 0; i < source->notes.count; i++) {
        fputs(i ? "" : "\\nopagebreak\\smallskip\n", out);
        fputs("{\\footnotesize\\raggedright\\noindent{}", out);
        escape_latex(source->notes.items[i], out);
        fputs("\\par}\n", out);
    }
    arena_free(&self.memory);
}
