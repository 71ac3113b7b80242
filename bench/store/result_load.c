#include "store/hdf5_guard.h"
#include "store/result.h"
#include "store/result_layout.h"
#include "util/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_text(hid_t dataset, size_t width, column *cells, size_t rows)
{
    hid_t type = create_text_type(width + 1);
    char *block = memory_resize(NULL, rows < CHUNK_ROWS ? rows : CHUNK_ROWS, width + 1);
    bool read = true;
    for (size_t first = 0; read && first < rows; first += CHUNK_ROWS) {
        size_t count = rows - first < CHUNK_ROWS ? rows - first : CHUNK_ROWS;
        read = transfer_rows(dataset, type, first, count, block, false);
        for (size_t i = 0; read && i < count; i++)
            column_set_text(cells, first + i, block + i * (width + 1));
    }
    free(block);
    close_id(type);
    return read;
}

static bool read_cells(hid_t dataset, hid_t type, const char *name, table *into)
{
    H5T_class_t class = H5Tget_class(type);
    if (class == H5T_STRING)
        return H5Tis_variable_str(type) == 0 &&
               read_text(dataset, H5Tget_size(type), table_add_column(into, name, COLUMN_TEXT),
                         into->rows);
    column *cells = table_add_column(into, name, class == H5T_FLOAT ? COLUMN_REAL : COLUMN_INTEGER);
    hid_t native = class == H5T_FLOAT ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64;
    return !into->rows || transfer_rows(dataset, native, 0, into->rows, cells->cells, false);
}

static herr_t read_column(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    table *into = context;
    hid_t dataset = link->type == H5L_TYPE_HARD ? H5Dopen2(group, name, H5P_DEFAULT) : -1;
    hid_t space = H5Dget_space(dataset), type = H5Dget_type(dataset);
    hsize_t rows = 0;
    bool read = H5Sget_simple_extent_ndims(space) == 1 &&
                H5Sget_simple_extent_dims(space, &rows, NULL) == 1;
    if (read && !into->column_count)
        table_add_rows(into, rows);
    read = read && rows == into->rows && read_cells(dataset, type, name, into);
    close_id(type);
    close_id(space);
    close_id(dataset);
    return read ? 0 : -1;
}

static herr_t read_table(hid_t file, const char *name, const H5L_info_t *link, void *context)
{
    table *loaded = table_create(name);
    result_add_table(context, loaded);
    hid_t group = link->type == H5L_TYPE_HARD ? H5Gopen2(file, name, H5P_DEFAULT) : -1;
    herr_t status = H5Literate(group, H5_INDEX_CRT_ORDER, H5_ITER_INC, NULL, read_column, loaded);
    close_id(group);
    return status;
}

static bool read_scalar(hid_t file, const char *name, hid_t type, void *value)
{
    hid_t attribute = H5Aopen(file, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    bool read = H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
    close_id(space);
    close_id(attribute);
    return read;
}

/* Attributes that are no text, such as the version, are passed over. */
static herr_t read_attribute(hid_t file, const char *name, const H5A_info_t *info, void *context)
{
    (void)info;
    char *value = NULL;
    hid_t type = create_text_type(H5T_VARIABLE);
    if (read_scalar(file, name, type, &value) && value)
        result_set(context, name, value);
    H5free_memory(value);
    close_id(type);
    return 0;
}

/* A published file never changes, so it needs no lock, which some file systems lack. */
static hid_t open_result(const char *path, int64_t *version)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
    close_id(access);
    if (file < 0 || H5Aexists(file, "weir_version") <= 0 ||
        !read_scalar(file, "format_version", H5T_NATIVE_INT64, version))
        *version = 0;
    return file;
}

static bool read_file(hid_t file, int64_t version, const char *path, bool with_tables,
                      result *loaded, failure *why)
{
    if (file < 0)
        return fail(why, "%s: not a weir result: it is no HDF5 file, or is cut short", path);
    if (version < 1)
        return fail(why, "%s: an HDF5 file, but not a weir result", path);
    if (version > RESULT_FORMAT_VERSION)
        return fail(why,
                    "%s: its format is version %" PRId64
                    ", and this weir reads up to %d; install a newer one",
                    path, version, RESULT_FORMAT_VERSION);
    if (H5Aiterate2(file, H5_INDEX_NAME, H5_ITER_INC, NULL, read_attribute, loaded) < 0 ||
        (with_tables &&
         H5Literate(file, H5_INDEX_CRT_ORDER, H5_ITER_INC, NULL, read_table, loaded) < 0))
        return fail(why, "%s: damaged: a part of it fails its checksum or is no table", path);
    result_upgrade(loaded);
    return true;
}

static bool load(const char *path, bool with_tables, result *loaded, failure *why)
{
    *loaded = (result){0};
    if (access(path, R_OK) != 0)
        return fail(why, "%s: %s", path, strerror(errno));
    int64_t version;
    hdf5_enter();
    hid_t file = open_result(path, &version);
    bool read = read_file(file, version, path, with_tables, loaded, why);
    close_id(file);
    hdf5_leave();
    if (!read)
        result_free(loaded);
    return read;
}

bool result_load(const char *path, result *loaded, failure *why)
{
    return load(path, true, loaded, why);
}

bool result_load_attributes(const char *path, result *loaded, failure *why)
{
    return load(path, false, loaded, why);
}

bool result_is_at(const char *path)
{
    int64_t version;
    hdf5_enter();
    close_id(open_result(path, &version));
    hdf5_leave();
    return version >= 1;
}

static herr_t check_object(hid_t file, const char *name, const H5L_info_t *link, void *context)
{
    (void)link, (void)context;
    hid_t object = H5Oopen(file, name, H5P_DEFAULT);
    bool read = object >= 0;
    if (read && H5Iget_type(object) == H5I_DATASET) {
        hid_t type = H5Dget_type(object), space = H5Dget_space(object);
        hsize_t rows = (hsize_t)H5Sget_simple_extent_npoints(space);
        void *block = memory_resize(NULL, CHUNK_ROWS, H5Tget_size(type));
        for (hsize_t first = 0; read && first < rows; first += CHUNK_ROWS)
            read =
                transfer_rows(object, type, first,
                              rows - first < CHUNK_ROWS ? rows - first : CHUNK_ROWS, block, false);
        free(block);
        close_id(space);
        close_id(type);
    }
    close_id(object);
    return read ? 0 : -1;
}

bool result_reads_back(const char *path)
{
    int64_t version;
    hdf5_enter();
    hid_t file = open_result(path, &version);
    bool read =
        version >= 1 && H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, check_object, NULL) >= 0;
    close_id(file);
    hdf5_leave();
    return read;
}
