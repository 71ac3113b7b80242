/* A small result is built in memory and then written by us, which makes a full disk a plain error.
 * HDF5 can miss one, so a large result, which it writes to the draft itself to spare the memory,
 * must read back before it is published. */
#include "store/hdf5_guard.h"
#include "store/result.h"
#include "store/result_layout.h"
#include "util/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CELLS_IN_MEMORY = 1 << 22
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

/* Equal chunks, so that the last is not mostly padding. */
static size_t chunk_rows(size_t rows)
{
    size_t chunks = (rows + CHUNK_ROWS - 1) / CHUNK_ROWS;
    return (rows + chunks - 1) / chunks;
}

static hid_t create_dataset(hid_t group, const column *cells, hsize_t rows, hid_t type)
{
    hid_t space = H5Screate_simple(1, &rows, NULL), creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(creation, false);
    if (rows) {
        hsize_t chunk = chunk_rows(rows);
        H5Pset_chunk(creation, 1, &chunk);
        if (rows > 256 && repeats(cells, rows))
            H5Pset_deflate(creation, 1);
        H5Pset_fletcher32(creation);
    }
    hid_t dataset = H5Dcreate2(group, cells->name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    close_id(creation);
    close_id(space);
    return dataset;
}

/* Each value once, `width` bytes apart. To free(). */
static char *pad_words(const dictionary *words, size_t *width)
{
    *width = 1;
    for (size_t code = 0; code < words->count; code++)
        if (strlen(words->words[code]) > *width)
            *width = strlen(words->words[code]);
    char *padded = memory_new(words->count, *width);
    for (size_t code = 0; code < words->count; code++)
        memcpy(padded + code * *width, words->words[code], strlen(words->words[code]));
    return padded;
}

static bool write_decoded(hid_t dataset, hid_t type, const column *cells, size_t rows,
                          const char *values, size_t width)
{
    size_t chunk = chunk_rows(rows);
    char *block = memory_resize(NULL, chunk, width);
    bool written = true;
    for (size_t first = 0; written && first < rows; first += chunk) {
        size_t count = rows - first < chunk ? rows - first : chunk;
        for (size_t i = 0; i < count; i++)
            memcpy(block + i * width, values + column_code(cells, first + i) * width, width);
        written = transfer_rows(dataset, type, first, count, block, true);
    }
    free(block);
    return written;
}

static bool write_column(hid_t group, const column *cells, size_t rows)
{
    size_t width = sizeof(double);
    char *words = cells->type == COLUMN_TEXT ? pad_words(&cells->words, &width) : NULL;
    hid_t type = words ? create_text_type(width)
                       : H5Tcopy(cells->type == COLUMN_REAL ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64);
    hid_t dataset = create_dataset(group, cells, rows, type);
    bool written = dataset >= 0;
    if (written && rows)
        written = cells->code_size
                      ? write_decoded(dataset, type, cells, rows,
                                      words ? words : (const char *)cells->levels, width)
                      : transfer_rows(dataset, type, 0, rows, cells->cells, true);
    free(words);
    close_id(type);
    return dataset >= 0 && H5Dclose(dataset) >= 0 && written;
}

static void keep_creation_order(hid_t creation)
{
    H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    H5Pset_obj_track_times(creation, false);
}

static bool write_table(hid_t file, const table *rows)
{
    hid_t creation = H5Pcreate(H5P_GROUP_CREATE);
    keep_creation_order(creation);
    hid_t group = H5Gcreate2(file, rows->name, H5P_DEFAULT, creation, H5P_DEFAULT);
    bool written = group >= 0;
    for (size_t i = 0; written && i < rows->column_count; i++)
        written = write_column(group, rows->columns[i], rows->rows);
    close_id(group);
    close_id(creation);
    return written;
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

static bool write_result(hid_t file, const result *self)
{
    int64_t version = RESULT_FORMAT_VERSION;
    hid_t text_type = create_text_type(H5T_VARIABLE);
    bool written = write_attribute(file, "format_version", H5T_NATIVE_INT64, &version);
    for (size_t i = 0; written && i < self->attribute_count; i++)
        written =
            write_attribute(file, self->attributes[i].name, text_type, &self->attributes[i].value);
    close_id(text_type);
    for (size_t i = 0; written && i < self->table_count; i++)
        written = write_table(file, self->tables[i]);
    return written && H5Fflush(file, H5F_SCOPE_GLOBAL) >= 0;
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

static bool write_from_memory(const result *self, FILE *stream)
{
    hdf5_enter();
    hid_t file = create_file(NULL);
    ssize_t size = file >= 0 && write_result(file, self) ? H5Fget_file_image(file, NULL, 0) : -1;
    void *image = size > 0 ? memory_resize(NULL, (size_t)size, 1) : NULL;
    bool built = image && H5Fget_file_image(file, image, (size_t)size) == size;
    close_id(file);
    hdf5_leave();
    errno = 0;
    bool written = built && fwrite(image, (size_t)size, 1, stream) == 1;
    free(image);
    return written;
}

static bool write_directly(const result *self, const char *path)
{
    hdf5_enter();
    hid_t file = create_file(path);
    errno = 0;
    bool written = file >= 0 && write_result(file, self);
    written = file >= 0 && H5Fclose(file) >= 0 && written;
    hdf5_leave();
    return written && result_reads_back(path);
}

bool result_save(const result *self, const char *path, failure *why)
{
    size_t cells = 0;
    for (size_t i = 0; i < self->table_count; i++)
        cells += self->tables[i]->rows * self->tables[i]->column_count;
    draft file;
    if (!draft_open(&file, path, why))
        return false;
    if (cells <= MOST_CELLS_IN_MEMORY ? write_from_memory(self, file.stream)
                                      : write_directly(self, file.temporary))
        return draft_publish(&file, why);
    failure_set(why, "%s: cannot write: %s", path, errno ? strerror(errno) : "HDF5 failed");
    draft_discard(&file);
    return false;
}
