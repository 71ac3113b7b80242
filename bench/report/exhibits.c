#include "report/exhibits.h"

#include "report/defaults.h"
#include "report/escape.h"
#include "report/memory_stream.h"
#include "report/plot/pictures.h"
#include "report/select/naming.h"
#include "report/tables/pivot.h"

#include <stdlib.h>
#include <string.h>

bool exhibits_read(arena *memory, const subject *topic, exhibits *found, failure *why)
{
    const config_node *own = config_find(topic->config, "figures"), *kind = topic->runs->schema;
    if (!specs_read(memory, topic, own, false, false, &found->figures, why) ||
        !specs_read(memory, topic, config_find(topic->config, "tables"), true, false,
                    &found->tables, why) ||
        !specs_read(memory, topic, config_find(kind, "figures"), false, true, &found->kind_figures,
                    why) ||
        !specs_read(memory, topic, config_find(kind, "headline"), true, true, &found->headline,
                    why) ||
        !defaults_add_figures(memory, topic, &found->kind_figures, why))
        return false;
    if (!own)
        found->figures = found->kind_figures;
    return true;
}

const spec *exhibits_find(spec_list list, const char *name, suggestion *mend)
{
    for (size_t i = 0; i < list.count; i++) {
        if (string_equal(list.items[i].name, name))
            return &list.items[i];
        suggestion_offer(mend, list.items[i].name);
    }
    return NULL;
}

static void add_file(exhibit *self, const char *extension, const char *bytes, size_t length)
{
    self->files[self->count++] = (exhibit_file){extension, bytes, length};
}

static void add_printed(arena *memory, exhibit *self, const char *extension, memory_stream *printed)
{
    const char *content = arena_keep(memory, memory_stream_close(printed));
    add_file(self, extension, content, strlen(content));
}

/* As LaTeX it is one paragraph with no line end, to stand within \caption. */
static void add_captions(arena *memory, exhibit *self, const char *caption)
{
    memory_stream printed;
    escape_latex(caption, memory_stream_open(&printed));
    fputs("%\n", printed.file);
    add_printed(memory, self, "caption.tex", &printed);
    escape_plain(caption, memory_stream_open(&printed));
    fputs("\n", printed.file);
    add_printed(memory, self, "caption.txt", &printed);
}

static void gather_figure(arena *memory, const picture *drawn, exhibit *self)
{
    self->why = drawn->why;
    if (!drawn->made.script)
        return;
    if (*drawn->why.message)
        failure_set(&self->why, "cannot draw '%s': %s", self->name, drawn->why.message);
    add_file(self, "gp", drawn->made.script, strlen(drawn->made.script));
    for (image_format format = 0; format < IMAGE_FORMATS; format++)
        add_file(self, image_extension(format), drawn->images[format].bytes,
                 drawn->images[format].length);
    if (drawn->made.caption)
        add_captions(memory, self, drawn->made.caption);
}

static void gather_table(arena *memory, const subject *topic, const spec *wanted, exhibit *self)
{
    static const struct {
        sheet_format format;
        const char *extension;
    } files[] = {
        {SHEET_LATEX, "tex"}, {SHEET_TEXT, "txt"}, {SHEET_MARKDOWN, "md"}, {SHEET_CSV, "csv"}};
    for (size_t i = 0; i < LENGTH(files) && !*self->why.message; i++) {
        arena scratch = {0};
        sheet made;
        memory_stream printed;
        failure why;
        if (pivot_make(&scratch, topic, *wanted, files[i].format, SIZE_MAX, &made, &why)) {
            sheet_write(&made, files[i].format, memory_stream_open(&printed));
            add_printed(memory, self, files[i].extension, &printed);
        } else {
            self->why = why;
        }
        arena_free(&scratch);
    }
}

bool exhibits_write(const subject *topic, spec_list figures, spec_list tables,
                    const destination *where, failure *why)
{
    arena memory = {0};
    exhibit *all = arena_new(&memory, figures.count + tables.count + 1, sizeof *all);
    naming_check_style(topic);
    picture *pictures = pictures_draw(topic, figures, IMAGE_PDF, where->threads);
    size_t count = 0;
    for (size_t i = 0; i < figures.count; i++)
        if (pictures[i].made.script || !figures.items[i].lenient || where->chosen) {
            all[count].name = figures.items[i].name;
            gather_figure(&memory, &pictures[i], &all[count++]);
        }
    for (size_t i = 0; i < tables.count; i++) {
        all[count].name = tables.items[i].name;
        gather_table(&memory, topic, &tables.items[i], &all[count++]);
    }
    bool written = subject_is_whole(topic, why) && folder_publish(topic, where, all, count, why);
    for (size_t i = 0; written && i < count; i++)
        written = !*all[i].why.message || fail(why, "%s", all[i].why.message);
    pictures_free(pictures, figures.count);
    arena_free(&memory);
    return written;
}

void exhibits_print_headline(const subject *topic, spec_list headline, sheet_format format,
                             size_t max_rows, FILE *out)
{
    for (size_t i = 0, printed = 0; i < headline.count; i++) {
        arena memory = {0};
        sheet made;
        failure does_not_apply;
        if (pivot_make(&memory, topic, headline.items[i], format, printed ? max_rows / 2 : max_rows,
                       &made, &does_not_apply)) {
            fputs(printed++ ? "\n" : "", out);
            sheet_write(&made, format, out);
        }
        arena_free(&memory);
    }
}
