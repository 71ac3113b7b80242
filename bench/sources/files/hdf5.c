/* An HDF5 file whose columns are one-dimensional datasets of one length. */
#include "sources/files/cells.h"
#include "sources/files/numbers.h"
#include "store/datasets.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct {
    arena memory;
    dataset_file *file;
    dataset *datasets;    /* one for each use */
    text_column *columns; /* likewise */
    uint64_t length;
} hdf5_table;

/* Reads the input to its end, which hashes it. `copy` may be NULL. */
static bool drain(byte_input *input, FILE *copy, failure *why)
{
    char bytes[1 << 16];
    for (size_t count = 1; count;) {
        if (!input_read(input, bytes, sizeof bytes, &count, why))
            return false;
        if (copy && (fwrite(bytes, 1, count, copy) != count || fflush(copy) != 0))
            return fail(why, "cannot write its temporary copy: %s", strerror(errno));
    }
    return true;
}

/* HDF5 must seek, so a pipe or a gzip file is copied to a file that loses its name at once. */
static dataset_file *open_file(const file_scan *scan, failure *why)
{
    if (input_is_file(scan->input) && !input_is_packed(scan->input))
        return drain(scan->input, NULL, why) ? dataset_file_open(scan->path, why) : NULL;

    const char *folder = getenv("TMPDIR");
    char *path = string_printf("%s/weir-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = mkstemp(path);
    FILE *copy = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    dataset_file *file = NULL;
    if (copy) {
        file = drain(scan->input, copy, why) ? dataset_file_open(path, why) : NULL;
        fclose(copy);
        unlink(path);
    } else {
        failure_set(why, "cannot make its temporary copy %s: %s", path, strerror(errno));
    }
    free(path);
    return file;
}

static bool open_datasets(hdf5_table *self, file_scan *scan, failure *why)
{
    const column_use *first = NULL;
    for (size_t i = 0; i < scan->use_count; i++) {
        column_use *wanted = &scan->uses[i];
        if (!(wanted->found = dataset_exists(self->file, wanted->name))) {
            if (wanted->optional)
                continue;
            const char **paths;
            size_t count = dataset_file_list(self->file, &self->memory, &paths);
            return scan_lacks_column(scan, wanted, paths, count, why);
        }
        if (!dataset_open(self->file, wanted->name, &self->datasets[i], why))
            return fail(why, "%s: %s", scan->name, why->message);
        if (first && self->datasets[i].length != self->length)
            return fail(why, "%s: dataset %s has %" PRIu64 " rows, but %s has %" PRIu64, scan->name,
                        wanted->name, self->datasets[i].length, first->name, self->length);
        first = wanted;
        self->length = self->datasets[i].length;
    }
    return first ||
           fail(why, "%s: no dataset is named whose rows could be counted; set time", scan->name);
}

static void close_hdf5(void *state)
{
    hdf5_table *self = state;
    dataset_file_close(self->file);
    arena_free(&self->memory);
    free(self);
}

static void *open_hdf5(file_scan *scan, failure *why)
{
    hdf5_table *self = memory_new(1, sizeof *self);
    self->datasets = arena_new(&self->memory, scan->use_count + 1, sizeof *self->datasets);
    self->columns = arena_new(&self->memory, scan->use_count + 1, sizeof *self->columns);
    if (!(self->file = open_file(scan, why)))
        failure_set(why, "%s: %s", scan->name, why->message);
    else if (open_datasets(self, scan, why))
        return self;
    close_hdf5(self);
    return NULL;
}

static void load_hdf5(void *state, file_scan *scan)
{
    uint64_t left = ((const hdf5_table *)state)->length - scan->rows_before;
    scan->rows = left < BLOCK_ROWS ? left : BLOCK_ROWS;
}

static bool read_block(const dataset *column, file_scan *scan, const column_use *wanted,
                       dataset_type as, void *cells, arena *memory)
{
    failure why;
    if (dataset_read(column, scan->rows_before, scan->rows, as, cells, memory, &why))
        return true;
    scan_stop(scan, 0, "from here on, dataset %.100s %.200s", wanted->name, why.message);
    return false;
}

static void convert_texts(hdf5_table *self, file_scan *scan, const column_use *wanted)
{
    arena memory = {0};
    const char **texts = arena_new(&memory, scan->rows, sizeof *texts);
    span *cells = arena_new(&memory, scan->rows, sizeof *cells);
    if (read_block(&self->datasets[wanted - scan->uses], scan, wanted, DATASET_TEXT, texts,
                   &memory)) {
        for (size_t row = 0; row < scan->rows; row++)
            cells[row] = span_trim(span_of(texts[row]));
        text_column_convert(&self->columns[wanted - scan->uses], cells, scan, wanted);
    }
    arena_free(&memory);
}

static void reject_time(file_scan *scan, size_t row, const column_use *wanted)
{
    scan_reject(scan, row, "%.100s is over 292 years from time 0, so check time_unit (--time-unit)",
                wanted->name);
}

static void convert_whole_times(file_scan *scan, const column_use *wanted, bool is_signed)
{
    for (size_t row = 0; row < scan->rows; row++) {
        uint64_t cell = wanted->identities[row];
        bool negative = is_signed && wanted->times[row] < 0;
        decimal number = {.digits = negative ? -cell : cell, .negative = negative};
        if (scan->fates[row] == ROW_KEPT &&
            !decimal_to_time(&number, scan->options.time_unit, &wanted->times[row]))
            reject_time(scan, row, wanted);
    }
}

static uint64_t real_identity(double cell)
{
    return fabs(cell) < 0x1p63 && cell == trunc(cell) ? (uint64_t)(int64_t)cell
                                                      : XXH3_64bits(&cell, sizeof cell);
}

static void convert_reals(file_scan *scan, const column_use *wanted)
{
    const double *numbers = wanted->numbers;
    size_t row = 0;
    if (wanted->type == AS_NUMBER)
        for (size_t rows = scan->rows; row < rows && fabs(numbers[row]) <= DBL_MAX;)
            row++;
    for (; row < scan->rows; row++) {
        double cell;
        memcpy(&cell, &numbers[row], sizeof cell); /* it may be overwritten as another type */
        if (scan->fates[row] != ROW_KEPT)
            continue;
        if (isnan(cell))
            scan->fates[row] = ROW_MISSING;
        else if (isinf(cell))
            scan_reject(scan, row, "%.100s is infinite", wanted->name);
        else if (wanted->type == AS_IDENTITY)
            wanted->identities[row] = real_identity(cell);
        else if (wanted->type == AS_TIME &&
                 !real_to_time(cell, scan->options.time_unit, &wanted->times[row]))
            reject_time(scan, row, wanted);
    }
}

static void convert_hdf5(void *state, file_scan *scan, const column_use *wanted)
{
    hdf5_table *self = state;
    const dataset *column = &self->datasets[wanted - scan->uses];
    if (column->type == DATASET_TEXT) {
        convert_texts(self, scan, wanted);
        return;
    }
    dataset_type as = wanted->type == AS_NUMBER ? DATASET_REAL : column->type;
    if (!read_block(column, scan, wanted, as, wanted->cells, NULL))
        return;
    if (as == DATASET_REAL)
        convert_reals(scan, wanted);
    else if (wanted->type == AS_TIME)
        convert_whole_times(scan, wanted, as == DATASET_SIGNED);
}

const file_format hdf5_format = {
    .descriptor =
        {.name = "hdf5",
         .help =
             "an HDF5 file (.h5, .hdf5) whose columns are the paths of one-dimensional datasets"},
    .extensions = (const char *const[]){".h5", ".hdf5", NULL},
    .row_noun = "row",
    .open = open_hdf5,
    .load = load_hdf5,
    .convert = convert_hdf5,
    .close = close_hdf5,
};
