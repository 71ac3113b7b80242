/* An HDF5 file whose columns are datasets, or fields of datasets, of one length. */
#include "sources/files/cells.h"
#include "sources/files/identity.h"
#include "sources/files/numbers.h"
#include "sources/spool/frame.h"
#include "store/datasets.h"
#include "util/exact.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define NOT_A_TIME INT64_MIN /* NumPy's NaT */

typedef struct {
    dataset_column stored;
    time_unit unit;
    text_column reading; /* if it holds texts */
    dataset_cell *cells; /* of the block */
} hdf5_column;

typedef struct {
    arena memory, block_texts;
    dataset_file *file;
    hdf5_column *columns; /* one for each use */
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

    char *path = string_printf("%s/weir-XXXXXX", temporary_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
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

static bool is_packed(const dataset_column *stored)
{
    return stored->scale != 1 || stored->offset != 0;
}

/* By the CF conventions, as in "days since 2000-01-01". The times still count from that date, as
 * its calendar need not be ours. */
static bool find_cf_unit(const char *units, time_unit *unit, failure *why)
{
    static const char *const words[] = {
        [TIME_UNIT_NS] = "nanosecond",  [TIME_UNIT_US] = "microsecond",
        [TIME_UNIT_MS] = "millisecond", [TIME_UNIT_S] = "sec",
        [TIME_UNIT_M] = "min",          [TIME_UNIT_H] = "hour",
        [TIME_UNIT_D] = "day"};
    if (!units || !strstr(units, " since "))
        return true;
    for (time_unit named = TIME_UNIT_NS; named <= TIME_UNIT_D; named++)
        if (strncasecmp(units, words[named], strlen(words[named])) == 0) {
            *unit = named;
            return true;
        }
    return fail(why, "its times are in '%.60s'; name their unit by time_unit (--time-unit)", units);
}

/* A unit that the type of a column states holds, whatever time_unit says of other columns. */
static bool find_unit(hdf5_column *column, const file_scan *scan, const column_use *wanted,
                      failure *why)
{
    static const char *const numpy_units[] = {
        [TIME_UNIT_NS] = "ns", [TIME_UNIT_US] = "us", [TIME_UNIT_MS] = "ms", [TIME_UNIT_S] = "s",
        [TIME_UNIT_M] = "m",   [TIME_UNIT_H] = "h",   [TIME_UNIT_D] = "D"};
    const char *stated = column->stored.time_unit;
    column->unit = scan->options.time_unit;
    if (!stated && column->unit == TIME_UNIT_UNSTATED && wanted->type == AS_TIME)
        return find_cf_unit(column->stored.units, &column->unit, why) || wanted->optional;
    for (time_unit unit = TIME_UNIT_NS; stated && unit <= TIME_UNIT_D; unit++)
        if (string_equal(stated, numpy_units[unit])) {
            column->unit = unit;
            return true;
        }
    return !stated || fail(why, "its dates are in the unit %.20s; convert them to ns", stated);
}

/* The file's own bytes do not show a change in another file. */
static void hash_meaning(const dataset_column *stored, byte_input *input)
{
    input_hash_also(input, stored->fills, stored->fill_count * sizeof *stored->fills);
    input_hash_also(input, (double[]){stored->scale, stored->offset, stored->type},
                    3 * sizeof(double));
    if (stored->units)
        input_hash_also(input, stored->units, strlen(stored->units));
    if (stored->time_unit)
        input_hash_also(input, stored->time_unit, strlen(stored->time_unit));
    for (size_t i = 0; i < stored->name_count; i++) {
        input_hash_also(input, stored->names[i], strlen(stored->names[i]) + 1);
        input_hash_also(input, &stored->values[i], sizeof *stored->values);
    }
}

static bool refuse_name(hdf5_table *self, const file_scan *scan, const column_use *wanted,
                        failure *why)
{
    const char **paths;
    size_t count = dataset_file_list(self->file, &paths);
    scan_lacks_column(scan, wanted, paths, count, why);
    for (size_t i = 0; i < count; i++)
        if (string_ends_with(paths[i], "/block0_values"))
            return fail(why, "%s. To name a pandas frame's columns, save it with format='table'",
                        why->message);
    return false;
}

static bool open_column(hdf5_table *self, file_scan *scan, column_use *wanted, failure *why)
{
    hdf5_column *column = &self->columns[wanted - scan->uses];
    if (!dataset_open(self->file, wanted->name, &column->stored, why) ||
        !find_unit(column, scan, wanted, why))
        return fail(why, "%s: %s", scan->name, why->message);
    wanted->found = column->stored.access;
    if (!wanted->found && !wanted->optional)
        return refuse_name(self, scan, wanted, why);
    column->cells = arena_new(&self->memory, BLOCK_ROWS, sizeof *column->cells);
    if (column->stored.is_elsewhere)
        hash_meaning(&column->stored, scan->input);
    return true;
}

static bool open_columns(hdf5_table *self, file_scan *scan, failure *why)
{
    const column_use *first = NULL;
    for (size_t i = 0; i < scan->use_count; i++) {
        column_use *wanted = &scan->uses[i];
        if (!open_column(self, scan, wanted, why))
            return false;
        if (!wanted->found)
            continue;
        uint64_t length = self->columns[i].stored.length;
        if (first && length != self->length)
            return fail(why, "%s: dataset %s has %" PRIu64 " rows, but %s has %" PRIu64, scan->name,
                        wanted->name, length, first->name, self->length);
        first = wanted;
        self->length = length;
    }
    return first ||
           fail(why, "%s: no dataset is named whose rows could be counted; set time", scan->name);
}

static void close_hdf5(void *state)
{
    hdf5_table *self = state;
    dataset_file_close(self->file);
    arena_free(&self->block_texts);
    arena_free(&self->memory);
    free(self);
}

static void *open_hdf5(file_scan *scan, failure *why)
{
    hdf5_table *self = memory_new(1, sizeof *self);
    self->columns = arena_new(&self->memory, scan->use_count + 1, sizeof *self->columns);
    self->file = open_file(scan, why);
    bool is_held = self->file && dataset_file_is_held(self->file);
    if (self->file && open_columns(self, scan, why)) {
        if (is_held)
            say_warning("%s: a writer holds the file open, so it may be incomplete", scan->name);
        return self;
    }
    if (!self->file || is_held)
        failure_set(why, "%s: %s", scan->name, is_held ? DATASET_FILE_HELD : why->message);
    close_hdf5(self);
    return NULL;
}

static void load_hdf5(void *state, file_scan *scan)
{
    hdf5_table *self = state;
    uint64_t left = self->length - scan->rows_before;
    scan->rows = left < BLOCK_ROWS ? left : BLOCK_ROWS;
    arena_free(&self->block_texts);
}

static bool read_block(hdf5_table *self, hdf5_column *column, file_scan *scan, const char *name)
{
    failure why;
    if (!dataset_read(&column->stored, scan->rows_before, scan->rows, column->cells,
                      &self->block_texts, &why)) {
        if (dataset_file_is_held(self->file))
            failure_set(&why, "cannot be read, as " DATASET_FILE_HELD);
        scan_stop(scan, 0, "from here on, dataset %.100s %.250s", name, why.message);
        return false;
    }
    bool has_texts = column->stored.type == DATASET_TEXT;
    if (column->stored.is_elsewhere && !has_texts)
        input_hash_also(scan->input, column->cells, scan->rows * sizeof *column->cells);
    for (size_t row = 0; column->stored.is_elsewhere && has_texts && row < scan->rows; row++)
        input_hash_also(scan->input, column->cells[row].text, strlen(column->cells[row].text) + 1);
    return true;
}

static void convert_texts(hdf5_table *self, hdf5_column *column, file_scan *scan,
                          column_use *wanted)
{
    span *cells = arena_new(&self->block_texts, scan->rows, sizeof *cells);
    for (size_t row = 0; row < scan->rows; row++)
        cells[row] = span_trim(span_of(column->cells[row].text));
    text_column_convert(&column->reading, cells, scan, wanted);
}

static void drop_cells(const hdf5_column *column, dataset_cell marker, file_scan *scan)
{
    bool is_real = column->stored.type == DATASET_REAL;
    for (size_t row = 0; row < scan->rows; row++) {
        dataset_cell cell = column->cells[row];
        if (scan->fates[row] == ROW_KEPT &&
            (is_real ? cell.real == marker.real : cell.bits == marker.bits))
            scan->fates[row] = ROW_MISSING;
    }
}

static double real_of(const dataset_column *stored, dataset_cell cell)
{
    return stored->type == DATASET_REAL     ? cell.real
           : stored->type == DATASET_SIGNED ? (double)cell.whole
                                            : (double)cell.bits;
}

static void unpack(hdf5_column *column, size_t rows)
{
    const dataset_column *stored = &column->stored;
    for (size_t row = 0; row < rows; row++)
        column->cells[row].real =
            real_of(stored, column->cells[row]) * stored->scale + stored->offset;
}

static void reject_time(file_scan *scan, size_t row, const column_use *wanted)
{
    scan_reject(scan, row, "%.100s is over 292 years from time 0, so check time_unit (--time-unit)",
                wanted->name);
}

static void convert_wholes(const hdf5_column *column, file_scan *scan, column_use *wanted)
{
    const dataset_column *stored = &column->stored;
    bool as_seconds = wanted->takes_dates && stored->time_unit;
    for (size_t row = 0; row < scan->rows; row++) {
        dataset_cell cell = column->cells[row];
        bool negative = stored->type == DATASET_SIGNED && cell.whole < 0;
        decimal number = {.digits = negative ? -cell.bits : cell.bits, .negative = negative};
        int64_t time;
        if (scan->fates[row] != ROW_KEPT)
            continue;
        if (wanted->type == AS_IDENTITY) {
            wanted->identities[row] = whole_identity(negative, number.digits);
        } else if (wanted->type == AS_NUMBER && !as_seconds) {
            wanted->numbers[row] = real_of(stored, cell);
            if (wanted->remainders)
                wanted->remainders[row] =
                    decimal_remainder(&number, (span){0}, wanted->numbers[row]);
        } else if (!decimal_to_time(&number, column->unit, &time)) {
            reject_time(scan, row, wanted);
        } else if (as_seconds) {
            wanted->numbers[row] = time_in_seconds(time);
        } else {
            wanted->times[row] = time;
        }
    }
}

static void convert_reals(const hdf5_column *column, file_scan *scan, column_use *wanted)
{
    const dataset_cell *cells = column->cells;
    size_t row = 0; /* the first that needs a closer look */
    if (wanted->type == AS_NUMBER) {
        row = count_leading_within(&cells->real, scan->rows, -DBL_MAX, DBL_MAX);
        memcpy(wanted->numbers, cells, row * sizeof *cells);
    } else if (wanted->type == AS_TIME) {
        row = reals_to_times(&cells->real, scan->rows, column->unit, wanted->times);
    }
    for (; row < scan->rows; row++) {
        double cell = cells[row].real;
        if (scan->fates[row] != ROW_KEPT)
            continue;
        if (isnan(cell))
            scan->fates[row] = ROW_MISSING;
        else if (isinf(cell))
            scan_reject(scan, row, "%.100s is infinite", wanted->name);
        else if (wanted->type == AS_NUMBER)
            wanted->numbers[row] = cell;
        else if (wanted->type == AS_IDENTITY)
            wanted->identities[row] = real_identity(cell);
        else if (!real_to_time(cell, column->unit, &wanted->times[row]))
            reject_time(scan, row, wanted);
    }
}

static void convert_hdf5(void *state, file_scan *scan, column_use *wanted)
{
    hdf5_table *self = state;
    hdf5_column *column = &self->columns[wanted - scan->uses];
    const dataset_column *stored = &column->stored;
    if (!read_block(self, column, scan, wanted->name))
        return;
    if (stored->type == DATASET_TEXT) {
        convert_texts(self, column, scan, wanted);
        return;
    }
    for (size_t i = 0; i < stored->fill_count; i++)
        drop_cells(column, stored->fills[i], scan);
    if (stored->type == DATASET_SIGNED && (stored->time_unit || wanted->type == AS_TIME))
        drop_cells(column, (dataset_cell){.whole = NOT_A_TIME}, scan);
    wanted->has_dates |= stored->time_unit != NULL;
    if (is_packed(stored))
        unpack(column, scan->rows);
    (stored->type == DATASET_REAL || is_packed(stored) ? convert_reals
                                                       : convert_wholes)(column, scan, wanted);
}

static void spell_hdf5(void *state, const file_scan *scan, const column_use *wanted, size_t row,
                       text *name)
{
    const hdf5_column *column = &((const hdf5_table *)state)->columns[wanted - scan->uses];
    const dataset_column *stored = &column->stored;
    dataset_cell cell = column->cells[row];
    size_t member = 0;
    while (member < stored->name_count && stored->values[member] != cell.whole)
        member++;
    if (stored->type == DATASET_TEXT)
        cell_spell(span_trim(span_of(cell.text)), name);
    else if (stored->type == DATASET_REAL || is_packed(stored))
        text_add(name, spell_number(cell.real + 0.0).text);
    else if (member < stored->name_count)
        text_add(name, stored->names[member]);
    else if (stored->type == DATASET_SIGNED)
        text_printf(name, "%" PRId64, cell.whole);
    else
        text_printf(name, "%" PRIu64, cell.bits);
}

/* A name in another case will do if none matches as it is: h5py's booleans are FALSE and TRUE. */
static bool identify_member(const dataset_column *stored, const char *literal, uint64_t *identity)
{
    for (int exactly = 1; exactly >= 0; exactly--)
        for (size_t i = 0; i < stored->name_count; i++)
            if ((exactly ? strcmp : strcasecmp)(stored->names[i], literal) == 0) {
                dataset_cell value = {.whole = stored->values[i]};
                *identity =
                    whole_identity(value.whole < 0, value.whole < 0 ? -value.bits : value.bits);
                return true;
            }
    return false;
}

/* A word can equal no number, so to compare them would keep every row or none. */
static bool identify(void *state, const file_scan *scan, const column_use *tested,
                     const char *literal, uint64_t *identity, failure *why)
{
    const dataset_column *stored =
        &((const hdf5_table *)state)->columns[tested - scan->uses].stored;
    uint64_t address;
    double number;
    if (stored->type == DATASET_TEXT || identify_member(stored, literal, identity) ||
        cell_is_address(span_of(literal), &address))
        return true;
    if (parse_real(literal, &number)) {
        *identity = may_be_rounded(number) ? *identity : real_identity(number);
        return true;
    }
    if (!stored->name_count) {
        *identity = strcasecmp(literal, "true") == 0;
        return *identity || strcasecmp(literal, "false") == 0 ||
               fail(why, "%.100s holds numbers, and '%.60s' is text", tested->name, literal);
    }
    suggestion mend = {.wrong = literal};
    for (size_t i = 0; i < stored->name_count; i++)
        suggestion_offer(&mend, stored->names[i]);
    return fail(why, "%.100s has no value '%.60s'; %s", tested->name, literal,
                suggestion_text(&mend));
}

/* netCDF-4 files are HDF5, and so are MATLAB's, after a header of their own. */
static bool declares_hdf5(span head)
{
    return span_take(&head, "\x89HDF\r\n\x1a\n") || span_take(&head, "MATLAB 7.3 MAT-file");
}

const file_format hdf5_format = {
    .descriptor = {.name = "hdf5",
                   .help = "an HDF5 file (.h5, .hdf5, or by its first bytes) whose columns are the "
                           "paths of datasets, or of their fields"},
    .extensions = (const char *const[]){".h5", ".hdf5", NULL},
    .declares = declares_hdf5,
    .row_noun = "row",
    .open = open_hdf5,
    .load = load_hdf5,
    .convert = convert_hdf5,
    .spell = spell_hdf5,
    .identify = identify,
    .close = close_hdf5,
};
