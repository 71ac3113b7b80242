#include "report/tables/sheet.h"

#include "report/escape.h"
#include "report/tables/digits.h"
#include "util/csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

sheet sheet_create(arena *memory, size_t rows, size_t columns)
{
    return (sheet){.columns = arena_new(memory, columns, sizeof(sheet_column)),
                   .column_count = columns,
                   .rows = rows,
                   .cells = arena_new(memory, rows * columns + 1, sizeof(char *))};
}

sheet sheet_of_table(arena *memory, const table *stored)
{
    sheet made = sheet_create(memory, 0, stored->column_count);
    made.rows = stored->rows;
    for (size_t i = 0; i < stored->column_count; i++) {
        const column *cells = stored->columns[i];
        made.columns[i] = (sheet_column){"", cells->name, cells->type != COLUMN_TEXT, cells};
    }
    return made;
}

const char *sheet_text(const sheet *self, size_t row, size_t index, bool exact, number_text *room)
{
    const column *stored = self->columns[index].stored;
    if (!stored) {
        const char *cell = *sheet_cell(self, row, index);
        return cell ? cell : "";
    }
    if (stored->type == COLUMN_TEXT)
        return column_text(stored, row);
    if (stored->type == COLUMN_INTEGER)
        snprintf(room->text, sizeof room->text, "%lld", (long long)stored->integers[row]);
    else if (isnan(column_number(stored, row)))
        return "";
    else
        *room = exact ? spell_number(column_number(stored, row))
                      : digits_rounded(column_number(stored, row), 6);
    return room->text;
}

bool sheet_is_bold(const sheet *self, size_t row, size_t index)
{
    return self->bold && self->bold[row * self->column_count + index];
}

size_t sheet_repeated_labels(const sheet *self, size_t row)
{
    number_text own, above;
    size_t count = 0;
    while (row && count + 1 < self->label_count &&
           string_equal(sheet_text(self, row, count, false, &own),
                        sheet_text(self, row - 1, count, false, &above)))
        count++;
    return count;
}

/* A row that shares its first label with no neighbour is no group. */
bool sheet_starts_group(const sheet *self, size_t row)
{
    return row && !sheet_repeated_labels(self, row) &&
           (sheet_repeated_labels(self, row - 1) ||
            (row + 1 < self->rows && sheet_repeated_labels(self, row + 1)));
}

typedef struct {
    const sheet *source;
    FILE *out;
    sheet_format format;
    number_text number;
    text line;
} writer;

/* What these two return lasts until the next call. Plain text has a star for bold. */
static const char *cell_text(writer *self, size_t row, size_t index)
{
    const char *cell =
        sheet_text(self->source, row, index, self->format == SHEET_CSV, &self->number);
    if (self->format != SHEET_TEXT || !sheet_is_bold(self->source, row, index))
        return cell;
    self->line.length = 0;
    text_printf(&self->line, "*%s", cell);
    return self->line.bytes;
}

static const char *whole_heading(writer *self, size_t index)
{
    const sheet_column *heading = &self->source->columns[index];
    self->line.length = 0;
    text_printf(&self->line, "%s%s%s", heading->group, *heading->group ? ", " : "", heading->name);
    return text_string(&self->line);
}

bool sheet_has_groups(const sheet *self)
{
    for (size_t i = 0; i < self->column_count; i++)
        if (*self->columns[i].group)
            return true;
    return false;
}

size_t sheet_group_span(const sheet *self, size_t first)
{
    size_t end = first + 1;
    while (end < self->column_count &&
           string_equal(self->columns[end].group, self->columns[first].group))
        end++;
    return end - first;
}

/* Spaces are owed until text follows them, so that no line ends in one. */
static void write_padded(FILE *out, const char *string, size_t width, bool right, size_t *owed)
{
    size_t padding = width - escape_plain(string, NULL);
    if (*string) {
        fprintf(out, "%*s", (int)(*owed + (right ? padding : 0)), "");
        escape_plain(string, out);
        *owed = 0;
    }
    *owed += (right && *string ? 0 : padding) + 2;
}

static size_t span_width(const size_t *widths, size_t first, size_t span)
{
    size_t width = 2 * (span - 1);
    for (size_t i = first; i < first + span; i++)
        width += widths[i];
    return width;
}

static size_t *measure_columns(writer *self)
{
    const sheet *source = self->source;
    size_t *widths = memory_new(source->column_count, sizeof *widths);
    for (size_t i = 0; i < source->column_count; i++) {
        widths[i] = escape_plain(source->columns[i].name, NULL);
        for (size_t row = 0; row < source->rows; row++) {
            size_t width = escape_plain(cell_text(self, row, i), NULL);
            widths[i] = width > widths[i] ? width : widths[i];
        }
    }
    for (size_t i = 0, span; i < source->column_count; i += span) {
        span = sheet_group_span(source, i);
        size_t needed = escape_plain(source->columns[i].group, NULL);
        if (needed > span_width(widths, i, span))
            widths[i] += needed - span_width(widths, i, span);
    }
    return widths;
}

static void write_wrapped(const char *string, FILE *out)
{
    enum {
        LINE_WIDTH = 100
    };
    arena memory = {0};
    name_list words = names_split(&memory, string, " \n");
    for (size_t i = 0, used = 0; i < words.count; i++) {
        if (i && used + escape_plain(words.items[i], NULL) > LINE_WIDTH)
            used = 0;
        fputs(!i ? "" : used ? " " : "\n", out);
        used += escape_plain(words.items[i], out) + 1;
    }
    fputc('\n', out);
    arena_free(&memory);
}

static void write_text(writer *self)
{
    const sheet *source = self->source;
    size_t *widths = measure_columns(self), owed = 0;
    if (source->title) {
        escape_plain(source->title, self->out);
        fputc('\n', self->out);
    }
    if (sheet_has_groups(source)) {
        for (size_t i = 0, span; i < source->column_count; i += span) {
            span = sheet_group_span(source, i);
            write_padded(self->out, source->columns[i].group, span_width(widths, i, span), true,
                         &owed);
        }
        fputc('\n', self->out);
    }
    for (size_t line = 0; line <= source->rows; line++) {
        owed = 0;
        for (size_t i = 0; i < source->column_count; i++)
            write_padded(self->out, line ? cell_text(self, line - 1, i) : source->columns[i].name,
                         widths[i], source->columns[i].numeric, &owed);
        fputc('\n', self->out);
    }
    for (size_t i = 0; i < source->notes.count; i++)
        write_wrapped(source->notes.items[i], self->out);
    free(widths);
}

static void write_csv(writer *self)
{
    const sheet *source = self->source;
    for (size_t line = source->continued; line <= source->rows; line++)
        for (size_t i = 0; i < source->column_count; i++) {
            if (line && source->columns[i].stored && source->columns[i].numeric)
                fputs(cell_text(self, line - 1, i), self->out);
            else
                escape_csv(line ? cell_text(self, line - 1, i) : whole_heading(self, i), self->out);
            fputc(i + 1 < source->column_count ? ',' : '\n', self->out);
        }
}

static void markdown_element(FILE *out, const char *before, const char *string, const char *after)
{
    fputs(before, out);
    escape_markdown(string, out);
    fputs(after, out);
}

static void write_markdown(writer *self)
{
    const sheet *source = self->source;
    if (source->title)
        markdown_element(self->out, "**", source->title, "**\n\n");
    for (size_t i = 0; i < source->column_count; i++)
        markdown_element(self->out, "| ", whole_heading(self, i), " ");
    fputs("|\n", self->out);
    for (size_t i = 0; i < source->column_count; i++)
        fputs(source->columns[i].numeric ? "|---:" : "|:---", self->out);
    fputs("|\n", self->out);
    for (size_t row = 0; row < source->rows; row++) {
        for (size_t i = 0; i < source->column_count; i++) {
            bool bold = sheet_is_bold(source, row, i);
            markdown_element(self->out, bold ? "| **" : "| ", cell_text(self, row, i),
                             bold ? "** " : " ");
        }
        fputs("|\n", self->out);
    }
    for (size_t i = 0; i < source->notes.count; i++)
        markdown_element(self->out, "\n", source->notes.items[i], "\n");
}

static void write_latex(writer *self)
{
    sheet_write_latex(self->source, self->out);
}

static void write_html(writer *self)
{
    const sheet *source = self->source;
    FILE *out = self->out;
    fputs("<figure class=\"sheet\">\n", out);
    if (source->title)
        html_element(out, "<figcaption>", source->title, "</figcaption>\n");
    fputs("<table>\n<thead>\n<tr>", out);
    for (size_t i = 0, span; sheet_has_groups(source) && i < source->column_count; i += span) {
        span = sheet_group_span(source, i);
        fprintf(out, "<th class=\"group\" colspan=\"%zu\">", span);
        html_element(out, "", source->columns[i].group,
                     i + span < source->column_count ? "</th>" : "</th></tr>\n<tr>");
    }
    for (size_t i = 0; i < source->column_count; i++)
        html_element(out, source->columns[i].numeric ? "<th class=\"number\">" : "<th>",
                     source->columns[i].name, "</th>");
    fputs("</tr>\n</thead>\n", out);
    for (size_t row = 0; row < source->rows; row++) {
        fputs(sheet_starts_group(source, row) ? "<tr class=\"first\">" : "<tr>", out);
        size_t repeated = sheet_repeated_labels(source, row);
        for (size_t i = 0; i < source->column_count; i++)
            html_element(out,
                         sheet_is_bold(source, row, i) ? "<td class=\"number best\">"
                         : source->columns[i].numeric  ? "<td class=\"number\">"
                                                       : "<td>",
                         i < repeated ? "" : cell_text(self, row, i), "</td>");
        fputs("</tr>\n", out);
    }
    fputs("</table>\n", out);
    for (size_t i = 0; i < source->notes.count; i++)
        html_element(out, "<p class=\"note\">", source->notes.items[i], "</p>\n");
    fputs("</figure>\n", out);
}

void sheet_write(const sheet *self, sheet_format format, FILE *out)
{
    static void (*const formats[])(writer *) = {[SHEET_TEXT] = write_text,
                                                [SHEET_CSV] = write_csv,
                                                [SHEET_MARKDOWN] = write_markdown,
                                                [SHEET_LATEX] = write_latex,
                                                [SHEET_HTML] = write_html};
    writer work = {.source = self, .out = out, .format = format};
    formats[format](&work);
    free(work.line.bytes);
}
