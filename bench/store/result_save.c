/* HDF5 builds the file in memory and never writes to disk itself: a file that it has open does
 * not survive a kill, and it can miss a full disk. */
#include "store/hdf5_guard.h"
#include "store/result.h"
#include "store/result_layout.h"
#include "util/files.h"

#include <stdlib.h>
#include <string.h>

/* Compressing numbers that do not repeat takes long and saves little. */
static bool repeats(const column *cells, size_t rows)
{
    if (cells->type != COLUMN_REAL)
        return true;
    size_t probes = 0, equal = 0;
    for (size_t row = 1; row < rows; row += 1 + rows / 256, probes++)
        equal += cells->integers[row] == cells->integers[row - 1];
    return 4 * equal > 3 * probes;
}

static hid_t create_dataset(hid_t group, const column *cells, hsize_t rows, hid_t type)
{
    hid_t space = H5Screate_simple(1, &rows, NULL), creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(creation, false);
    if (rows) {
        /* Equal chunks, so that the last is not mostly padding. */
        hsize_t chunks = (rows + CHUNK_ROWS - 1) / CHUNK_ROWS, chunk = (rows + chunks - 1) / chunks;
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

static bool write_text(hid_t group, const column *cells, size_t rows)
{
    size_t width = 1;
    for (size_t code = 0; code < cells->words.count; code++)
        if (strlen(cells->words.words[code]) > width)
            width = strlen(cells->words.words[code]);
    char *padded = memory_new(cells->words.count, width);
    for (size_t code = 0; code < cells->words.count; code++)
        memcpy(padded + code * width, cells->words.words[code], strlen(cells->words.words[code]));

    hid_t type = create_text_type(width), dataset = create_dataset(group, cells, rows, type);
    char *block = memory_resize(NULL, rows < CHUNK_ROWS ? rows : CHUNK_ROWS, width);
    bool written = dataset >= 0;
    for (size_t first = 0; written && first < rows; first += CHUNK_ROWS) {
        size_t count = rows - first < CHUNK_ROWS ? rows - first : CHUNK_ROWS;
        for (size_t i = 0; i < count; i++)
            memcpy(block + i * width, padded + cells->codes[first + i] * width, width);
        written = transfer_rows(dataset, type, first, count, block, true);
    }
    free(block);
    free(padded);
    close_id(type);
    return dataset >= 0 && H5Dclose(dataset) >= 0 && written;
}

static bool write_numbers(hid_t group, const column *cells, size_t rows)
{
    hid_t type = cells->type == COLUMN_REAL ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64;
    hid_t dataset = create_dataset(group, cells, rows, type);
    bool written =
        dataset >= 0 && (!rows || transfer_rows(dataset, type, 0, rows, cells->cells, true));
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
    for (size_t i = 0; written && i < rows->column_count; i++) {
        const column *cells = rows->columns[i];
        written =
            (cells->type == COLUMN_TEXT ? write_text : write_numbers)(group, cells, rows->rows);
    }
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

/* NULL if HDF5 fails. */
static void *build_image(const result *self, size_t *size)
{
    hid_t creation = H5Pcreate(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
    keep_creation_order(creation);
    H5Pset_fapl_core(access, 1 << 20, false);
    /* HDF5 looks on disk for the name, so it is one that no file can have. */
    hid_t file = H5Fcreate("/dev/null/weir", H5F_ACC_TRUNC, creation, access);
    ssize_t bytes = file >= 0 && write_result(file, self) ? H5Fget_file_image(file, NULL, 0) : -1;
    void *image = NULL;
    if (bytes > 0) {
        *size = (size_t)bytes;
        image = memory_resize(NULL, *size, 1);
        if (H5Fget_file_image(file, image, *size) != bytes) {
            free(image);
            image = NULL;
        }
    }
    close_id(file);
    close_id(access);
    close_id(creation);
    return image;
}

bool result_save(const result *self, const char *path, failure *why)
{
    size_t size = 0;
    hdf5_enter();
    void *image = build_image(self, &size);
    hdf5_leave();
    bool saved = image ? file_publish(path, image, size, why)
                       : fail(why, "%s: HDF5 could not build the file in memory", path);
    free(image);
    return saved;
}
