/* A small result is built in memory and then written by us, which makes a full disk a plain error.
 * HDF5 can miss one, so a large result, which it writes to the draft itself to spare the memory,
 * must read back before it is published. */
#include "store/hdf5_guard.h"
#include "store/result_layout.h"
#include "store/result_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CELLS_IN_MEMORY = 1 << 22,
    SHORT_CELL_BYTES = 32 /* copying just this many needs no call */
};

typedef struct {
    hid_t dataset, type;
    size_t cell_bytes;
    char *words; /* of a text column, padded */
} written_column;

struct result_writer {
    const draft *draft;
    bool in_memory, failed;
    failure why; /* of the first failure */
    hid_t file;
    written_column *columns; /* of the table that is not yet whole, or NULL */
    size_t column_count, rows;
};

/* Compressing numbers that do not repeat takes long and saves little. */
static bool repeats(const column *cells, size_t rows)
{
    if (cells->code_size || cells->type == COLUMN_INTEGER)
        return true;
    size_t probes = 0, equal = 0;
    for (size_t row = 1; row < rows; row += 1 + rows / 256, probes++)
        equal += cells->integers[row] == cells->integers[row - 1];
    return 4 * equal > 3 * probes;
}

/* Each value once, `width` bytes apart. To free(). */
static char *pad_words(const dictionary *words, size_t *width)
{
    *width = 1;
    for (size_t code = 0; code < words->count; code++)
        if (strlen(words->words[code]) > *width)
            *width = strlen(words->words[code]);
    char *padded = memory_new(words->count * *width + SHORT_CELL_BYTES, 1);
    for (size_t code = 0; code < words->count; code++)
        memcpy(padded + code * *width, words->words[code], strlen(words->words[code]));
    return padded;
}

static void keep_creation_order(hid_t creation)
{
    H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    H5Pset_obj_track_times(creation, false);
}

/* A NULL path makes it in memory. */
static hid_t create_file(const char *path)
{
    hid_t creation = H5Pcreate(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
    keep_creation_order(creation);
    H5Pset_file_locking(access, false, true);
    if (!path)
        H5Pset_fapl_core(access, 1 << 20, false);
    /* HDF5 looks on disk even for a file in memory, so that gets a name that no file can have. */
    hid_t file = H5Fcreate(path ? path : "/dev/null/weir", H5F_ACC_TRUNC, creation, access);
    close_id(access);
    close_id(creation);
    return file;
}

static bool goes_well(result_writer *self, bool done)
{
    if (!done && !self->failed)
        failure_set(&self->why, "%s",
                    errno ? strerror(errno) : "HDF5 failed; the disk may be full");
    self->failed |= !done;
    return !self->failed;
}

result_writer *result_writer_start(const draft *file, double cells)
{
    result_writer *self = memory_new(1, sizeof *self);
    *self = (result_writer){.draft = file, .in_memory = cells <= MOST_CELLS_IN_MEMORY};
    hdf5_enter();
    self->file = create_file(self->in_memory ? NULL : file->temporary);
    goes_well(self, self->file >= 0);
    hdf5_leave();
    return self;
}

static written_column create_column(hid_t group, const column *cells, hsize_t rows, bool grows)
{
    written_column made = {.cell_bytes = sizeof(double)};
    if (cells->type == COLUMN_TEXT)
        made.words = pad_words(&cells->words, &made.cell_bytes);
    made.type = made.words
                    ? create_text_type(made.cell_bytes)
                    : H5Tcopy(cells->type == COLUMN_REAL ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64);
    hid_t space = H5Screate_simple(1, &rows, grows ? &(hsize_t){H5S_UNLIMITED} : NULL);
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE), access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_obj_track_times(creation, false);
    H5Pset_chunk_cache(access, 0, 0, 1); /* each chunk is written once */
    if (rows) {
        hsize_t chunk = equal_piece_rows(rows);
        H5Pset_chunk(creation, 1, &chunk);
        if (rows > 256 && repeats(cells, rows))
            H5Pset_deflate(creation, 1);
        H5Pset_fletcher32(creation);
    }
    made.dataset = H5Dcreate2(group, cells->name, made.type, space, H5P_DEFAULT, creation, access);
    close_id(access);
    close_id(creation);
    close_id(space);
    return made;
}

static void begin_table(result_writer *self, const table *piece, bool grows)
{
    hid_t creation = H5Pcreate(H5P_GROUP_CREATE);
    keep_creation_order(creation);
    hid_t group = H5Gcreate2(self->file, piece->name, H5P_DEFAULT, creation, H5P_DEFAULT);
    self->columns = memory_new(piece->column_count, sizeof *self->columns);
    self->column_count = piece->column_count;
    self->rows = 0;
    for (size_t i = 0; i < piece->column_count; i++)
        self->columns[i] = create_column(group, piece->columns[i], piece->rows, grows);
    close_id(group);
    close_id(creation);
}

static void end_table(result_writer *self)
{
    for (size_t i = 0; i < self->column_count; i++) {
        goes_well(self, H5Dclose(self->columns[i].dataset) >= 0);
        close_id(self->columns[i].type);
        free(self->columns[i].words);
    }
    free(self->columns);
    self->columns = NULL;
    self->column_count = 0;
}

static void decode_cells(const written_column *to, const column *cells, size_t first, size_t count,
                         char *block)
{
    size_t width = to->cell_bytes;
    for (size_t row = first; row < first + count; row++, block += width) {
        uint32_t code = column_code(cells, row);
        if (!to->words)
            memcpy(block, &cells->levels[code], sizeof(double));
        else if (width <= SHORT_CELL_BYTES)
            memcpy(block, to->words + code * width, SHORT_CELL_BYTES);
        else
            memcpy(block, to->words + code * width, width);
    }
}

static bool write_cells(const written_column *to, size_t at, const column *cells, size_t rows)
{
    if (!cells->code_size)
        return transfer_rows(to->dataset, to->type, at, rows, cells->cells, true);
    size_t chunk = equal_piece_rows(rows);
    char *block = memory_resize(NULL, chunk * to->cell_bytes + SHORT_CELL_BYTES, 1);
    bool written = true;
    for (size_t first = 0; written && first < rows; first += chunk) {
        size_t count = rows - first < chunk ? rows - first : chunk;
        decode_cells(to, cells, first, count, block);
        written = transfer_rows(to->dataset, to->type, at + first, count, block, true);
    }
    free(block);
    return written;
}

static bool check_texts(const table *piece, failure *why)
{
    for (size_t i = 0; i < piece->column_count; i++) {
        const column *cells = piece->columns[i];
        for (size_t code = 0; cells->type == COLUMN_TEXT && code < cells->words.count; code++) {
            const char *word = cells->words.words[code];
            if (strlen(word) > WIDEST_TEXT)
                return fail(why, "%s/%s has a text of %zu bytes, and the limit is %d: '%.40s...'",
                            piece->name, cells->name, strlen(word), WIDEST_TEXT, word);
        }
    }
    return true;
}

bool result_writer_add(result_writer *self, const table *piece, bool is_last)
{
    self->failed = self->failed || (!self->columns && !check_texts(piece, &self->why));
    if (self->failed)
        return false;
    hdf5_enter();
    errno = 0;
    if (!self->columns)
        begin_table(self, piece, !is_last);
    hsize_t end = self->rows + piece->rows;
    for (size_t i = 0; !self->failed && piece->rows && i < self->column_count; i++)
        goes_well(self,
                  (!self->rows || H5Dset_extent(self->columns[i].dataset, &end) >= 0) &&
                      write_cells(&self->columns[i], self->rows, piece->columns[i], piece->rows));
    self->rows = end;
    if (is_last)
        end_table(self);
    hdf5_leave();
    return !self->failed;
}

static bool write_attribute(hid_t file, const char *name, hid_t type, const void *value)
{
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    bool written = attribute >= 0 && H5Awrite(attribute, type, value) >= 0;
    close_id(attribute);
    close_id(space);
    return written;
}

static bool write_attributes(hid_t file, const result *described)
{
    int64_t version = RESULT_FORMAT_VERSION;
    hid_t text_type = create_text_type(H5T_VARIABLE);
    bool written = write_attribute(file, "format_version", H5T_NATIVE_INT64, &version);
    for (size_t i = 0; written && i < described->attribute_count; i++)
        written = write_attribute(file, described->attributes[i].name, text_type,
                                  &described->attributes[i].value);
    close_id(text_type);
    return written;
}

static bool write_image(hid_t file, FILE *stream)
{
    ssize_t size = H5Fget_file_image(file, NULL, 0);
    void *image = size > 0 ? memory_resize(NULL, (size_t)size, 1) : NULL;
    bool built = image && H5Fget_file_image(file, image, (size_t)size) == size;
    errno = 0;
    bool written = built && fwrite(image, (size_t)size, 1, stream) == 1 && fflush(stream) == 0;
    free(image);
    return written;
}

bool draft_reads_back(const draft *file)
{
    result written;
    failure unread;
    bool read =
        result_open(file->temporary, &written, &unread) && result_reads_back(&written, &unread);
    result_free(&written);
    return read;
}

bool result_writer_finish(result_writer *self, const result *described, failure *why)
{
    hdf5_enter();
    errno = 0;
    end_table(self);
    if (described && !self->failed)
        goes_well(self, write_attributes(self->file, described) &&
                            H5Fflush(self->file, H5F_SCOPE_GLOBAL) >= 0 &&
                            (!self->in_memory || write_image(self->file, self->draft->stream)));
    goes_well(self, H5Fclose(self->file) >= 0);
    hdf5_leave();
    errno = 0;
    if (described && !self->failed && !self->in_memory)
        goes_well(self, draft_reads_back(self->draft));
    bool written = !self->failed;
    if (!written)
        failure_set(why, "%s: cannot write: %s", self->draft->path, self->why.message);
    free(self);
    return written && described;
}
