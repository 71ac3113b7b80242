#include "sources/dump.h"

#include "sources/params.h"
#include "store/export.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* In the order time, key, values, further columns, weight. */
static size_t list_columns(arena *memory, const dump_job *job, export_column **found)
{
    const source_facts *facts = source_describe(job->stream);
    export_column *next = *found =
        arena_new(memory, facts->value_count + facts->column_count + 3, sizeof **found);
    if (facts->has_time)
        next++->name = "time";
    if (facts->has_key)
        *next++ = (export_column){.name = "key", .is_unsigned = true};
    for (size_t i = 0; i < facts->value_count; i++)
        next++->name = i ? arena_printf(memory, "value%zu", i + 1) : "value";
    for (size_t i = 0; i < facts->column_count; i++)
        next++->name = job->columns[i]->text;
    if (facts->has_weight)
        next++->name = "weight";
    if (next == *found)
        say_warning("the source uses no column, so the rows are empty; set its value or key");
    return (size_t)(next - *found);
}

static void print_name(const char *name, FILE *out)
{
    const char *quote = strpbrk(name, ",;|\"#\t\r\n ") ? "\"" : "";
    fputs(quote, out);
    for (; *name; name++)
        fprintf(out, *name == '"' ? "\"%c" : "%c", *name);
    fputs(quote, out);
}

static void print_row(const batch *tuples, size_t numbers, size_t row, FILE *out)
{
    const char *comma = "";
    if (tuples->time) {
        int64_t time = tuples->time[row];
        fprintf(out, "%s%" PRId64 ".%09" PRId64, time < 0 ? "-" : "", labs(time / SECOND),
                labs(time % SECOND));
        comma = ",";
    }
    if (tuples->key) {
        fprintf(out, "%s%" PRIu64, comma, tuples->key[row]);
        comma = ",";
    }
    for (size_t i = 0; i < numbers + (tuples->weight != NULL); i++, comma = ",") {
        double number = i < numbers ? tuples->values[i][row] : tuples->weight[row];
        fprintf(out, "%s%s", comma, spell_number(number).text);
    }
    fputc('\n', out);
}

bool dump_csv(const dump_job *job, FILE *out, failure *why)
{
    arena memory = {0};
    export_column *columns;
    size_t count = list_columns(&memory, job, &columns);
    for (size_t i = 0; i < count; i++) {
        print_name(columns[i].name, out);
        fputc(i + 1 < count ? ',' : '\n', out);
    }
    arena_free(&memory);

    const source_facts *facts = source_describe(job->stream);
    source_reader *reader = source_read(job->stream, job->trial, why);
    bool read = reader;
    for (batch next;
         read && !ferror(out) && (read = source_next(reader, &next, why)) && next.count;)
        for (size_t row = 0; row < next.count; row++)
            print_row(&next, facts->value_count + facts->column_count, row, out);
    source_close(reader);
    return read;
}

void dump_builtin(const builtin_table *builtin, FILE *out)
{
    size_t count = builtin->column_count;
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s%c", builtin->columns[i].name, i + 1 < count ? ',' : '\n');
    frame *rows = builtin_rows(builtin);
    for (size_t row = 0; row < rows->count; row++)
        for (size_t i = 0; i < count; i++)
            fprintf(out, "%s%c", builtin->columns[i].words[rows->categories[i][row]],
                    i + 1 < count ? ',' : '\n');
    frame_destroy(rows);
}

static bool export_batch(const draft *file, const export_column *columns, size_t numbers,
                         const batch *tuples, failure *why)
{
    bool written = true;
    if (tuples->time) {
        double *seconds = memory_resize(NULL, tuples->count, sizeof *seconds);
        for (size_t row = 0; row < tuples->count; row++)
            seconds[row] = (double)tuples->time[row] / 1e9;
        written = export_cells(file, columns++, tuples->first, seconds, tuples->count, why);
        free(seconds);
    }
    if (written && tuples->key)
        written = export_cells(file, columns++, tuples->first, tuples->key, tuples->count, why);
    for (size_t i = 0; written && i < numbers + (tuples->weight != NULL); i++)
        written =
            export_cells(file, columns++, tuples->first,
                         i < numbers ? tuples->values[i] : tuples->weight, tuples->count, why);
    return written;
}

bool dump_hdf5(const dump_job *job, const draft *file, failure *why)
{
    const source_facts *facts = source_describe(job->stream);
    stream_extent extent = {.tuples = facts->tuples};
    if (!facts->tuples_exact && !source_measure(job->stream, job->trial, &extent, why))
        return false;
    if (!extent.tuples)
        return fail(why, "%s: the stream has no tuples to write", file->path);

    arena memory = {0};
    export_column *columns;
    size_t count = list_columns(&memory, job, &columns);
    source_reader *reader = source_read(job->stream, job->trial, why);
    bool written = reader && export_begin(file, columns, count, extent.tuples, why);
    for (batch next; written && (written = source_next(reader, &next, why)) && next.count;)
        written = export_batch(file, columns, facts->value_count + facts->column_count, &next, why);
    source_close(reader);
    arena_free(&memory);
    return written;
}
