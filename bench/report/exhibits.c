#include "report/exhibits.h"

#include "report/plot/figure.h"
#include "report/plot/gnuplot.h"
#include "report/tables/pivot.h"
#include "util/files.h"
#include "util/parallel.h"

#include <stdlib.h>
#include <string.h>

bool exhibits_read(arena *memory, const subject *topic, exhibits *found, failure *why)
{
    const config_node *own = config_find(topic->config, "figures");
    if (!specs_read(memory, own, false, false, &found->figures, why) ||
        !specs_read(memory, config_find(topic->config, "tables"), true, false, &found->tables,
                    why) ||
        !specs_read(memory, topic->kind_figures, false, true, &found->kind_figures, why) ||
        !specs_read(memory, topic->headline, true, true, &found->headline, why))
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

typedef struct {
    const subject *topic;
    spec_list figures, tables;
    const destination *where;
    failure *failures; /* of each job; "" if it worked */
} batch;

static const char *output_path(arena *memory, const batch *work, const spec *wanted,
                               const char *extension, failure *why)
{
    const char *path =
        arena_printf(memory, "%s/%s.%s", work->where->folder, wanted->name, extension);
    name_list inputs = work->where->inputs;
    for (size_t i = 0; i < config_length(work->topic->inputs); i++) {
        const config_node *file = config_find(config_item(work->topic->inputs, i), "file");
        if (file)
            names_add(memory, &inputs,
                      arena_keep(memory, path_join(result_get(work->topic->data, "config_folder"),
                                                   file->text)));
    }
    for (size_t i = 0; i < inputs.count; i++)
        if (file_is_same(inputs.items[i], path)) {
            spec_failure_set(why, wanted, "it would replace the input %s; rename it", path);
            return NULL;
        }
    return path;
}

static bool write_figure(arena *memory, const batch *work, const spec *wanted, failure *why)
{
    static const char *const formats[] = {"pdf", "png", "svg"};
    const char *script = figure_script(memory, work->topic, *wanted, why);
    if (!script)
        return wanted->lenient && !work->where->insist;
    const char *path = output_path(memory, work, wanted, "gp", why);
    bool written = path && file_publish(path, script, strlen(script), why);
    for (size_t i = 0; written && i < LENGTH(formats); i++) {
        text image = {0};
        written = (path = output_path(memory, work, wanted, formats[i], why)) &&
                  (gnuplot_render(script, formats[i], &image, why) ||
                   fail(why, "cannot draw %s: %s", path, why->message)) &&
                  file_publish(path, image.bytes, image.length, why);
        free(image.bytes);
    }
    return written;
}

static bool write_table(arena *memory, const batch *work, const spec *wanted, failure *why)
{
    static const struct {
        sheet_format format;
        const char *extension;
    } files[] = {
        {SHEET_TEXT, "txt"}, {SHEET_MARKDOWN, "md"}, {SHEET_LATEX, "tex"}, {SHEET_CSV, "csv"}};
    sheet made;
    for (size_t i = 0; i < LENGTH(files); i++) {
        sheet_format format = files[i].format;
        const char *path = output_path(memory, work, wanted, files[i].extension, why);
        draft file;
        if (!path ||
            ((i == 0 || format == SHEET_CSV) &&
             !pivot_make(memory, work->topic, *wanted, format, SIZE_MAX, &made, why)) ||
            !draft_open(&file, path, why))
            return false;
        sheet_write(&made, format, file.stream);
        if (!draft_publish(&file, why))
            return false;
    }
    return true;
}

static bool write_exhibit(void *context, size_t index, failure *unused)
{
    (void)unused;
    const batch *work = context;
    arena memory = {0};
    failure why;
    if (index < work->figures.count
            ? !write_figure(&memory, work, &work->figures.items[index], &why)
            : !write_table(&memory, work, &work->tables.items[index - work->figures.count], &why))
        work->failures[index] = why;
    arena_free(&memory);
    return true;
}

bool exhibits_write(const subject *topic, spec_list figures, spec_list tables,
                    const destination *where, failure *why)
{
    size_t count = figures.count + tables.count;
    batch work = {topic, figures, tables, where, memory_new(count + 1, sizeof(failure))};
    bool written = parallel_run(count, where->threads, write_exhibit, &work, why);
    for (size_t i = 0; written && i < count; i++)
        if (*work.failures[i].message) {
            *why = work.failures[i];
            written = false;
        }
    free(work.failures);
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
