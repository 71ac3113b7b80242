#include "store/datasets.h"

#include "store/hdf5_guard.h"

#include <hdf5.h>
#include <stdlib.h>

enum {
    /* A compressed chunk that does not fit is unpacked anew for every slice. */
    CHUNK_CACHE_BYTES = 64 << 20,
    MAX_LISTED = 1000,
    MAX_TEXT_BYTES = 4096
};

struct dataset_file {
    hid_t handle;
};

dataset_file *dataset_file_open(const char *path, failure *why)
{
    hdf5_enter();
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
    H5Pset_cache(access, 0, 521, CHUNK_CACHE_BYTES, 1);
    hid_t handle = H5Fopen(path, H5F_ACC_RDONLY, access);
    bool is_hdf5 = handle >= 0 || H5Fis_hdf5(path) > 0;
    H5Pclose(access);
    hdf5_leave();
    if (handle < 0) {
        failure_set(why,
                    is_hdf5 ? "the HDF5 file is truncated or damaged" : "it is not an HDF5 file");
        return NULL;
    }
    dataset_file *self = memory_new(1, sizeof *self);
    self->handle = handle;
    return self;
}

void dataset_file_close(dataset_file *self)
{
    if (!self)
        return;
    hdf5_enter();
    H5Fclose(self->handle);
    hdf5_leave();
    free(self);
}

static bool is_dataset(hid_t parent, const char *path)
{
    hid_t object = H5Oopen(parent, path, H5P_DEFAULT);
    bool found = object >= 0 && H5Iget_type(object) == H5I_DATASET;
    H5Oclose(object);
    return found;
}

typedef struct {
    arena *memory;
    const char **paths;
    size_t count;
} listing;

static herr_t list_link(hid_t root, const char *path, const H5L_info_t *link, void *context)
{
    listing *list = context;
    if (link->type == H5L_TYPE_HARD && is_dataset(root, path))
        list->paths[list->count++] = arena_printf(list->memory, "%s", path);
    return list->count == MAX_LISTED;
}

size_t dataset_file_list(dataset_file *self, arena *memory, const char ***paths)
{
    listing list = {memory, arena_new(memory, MAX_LISTED, sizeof *list.paths), 0};
    hdf5_enter();
    H5Lvisit(self->handle, H5_INDEX_NAME, H5_ITER_INC, list_link, &list);
    hdf5_leave();
    *paths = list.paths;
    return list.count;
}

bool dataset_exists(dataset_file *file, const char *path)
{
    hdf5_enter();
    bool exists = is_dataset(file->handle, path);
    hdf5_leave();
    return exists;
}

static bool classify(hid_t type, dataset_type *found)
{
    switch (H5Tget_class(type)) {
    case H5T_FLOAT:
        *found = DATASET_REAL;
        return true;
    case H5T_INTEGER:
        *found = H5Tget_sign(type) == H5T_SGN_NONE ? DATASET_UNSIGNED : DATASET_SIGNED;
        return true;
    case H5T_ENUM:
        *found = DATASET_SIGNED;
        return true;
    case H5T_STRING:
        *found = DATASET_TEXT;
        return H5Tget_size(type) <= MAX_TEXT_BYTES;
    default:
        return false;
    }
}

bool dataset_open(dataset_file *file, const char *path, dataset *found, failure *why)
{
    hdf5_enter();
    found->handle = H5Dopen2(file->handle, path, H5P_DEFAULT);
    hid_t space = H5Dget_space(found->handle), type = H5Dget_type(found->handle);
    int rank = H5Sget_simple_extent_ndims(space);
    found->length = (uint64_t)H5Sget_simple_extent_npoints(space);
    bool readable = classify(type, &found->type);
    H5Tclose(type);
    H5Sclose(space);
    hdf5_leave();
    if (rank < 0)
        return fail(why, "dataset %s is damaged", path);
    if (rank != 1)
        return fail(why, "dataset %s has %d dimensions, and a column must have one", path, rank);
    return readable || fail(why, "dataset %s holds neither numbers nor texts of up to %d bytes",
                            path, MAX_TEXT_BYTES);
}

typedef struct {
    hid_t dataset, memory_space, file_space;
    size_t count;
} slice;

static bool read_slice(const slice *part, hid_t type, void *cells)
{
    return H5Dread(part->dataset, type, part->memory_space, part->file_space, H5P_DEFAULT, cells) >=
           0;
}

static bool read_texts(const slice *part, const char **texts, arena *memory)
{
    hid_t stored = H5Dget_type(part->dataset);
    hid_t type = H5Tget_native_type(stored, H5T_DIR_DEFAULT);
    bool variable = H5Tis_variable_str(type) > 0;
    size_t width = H5Tget_size(type);
    void *raw = memory_new(part->count, width + 1);
    bool done = read_slice(part, type, raw);
    for (size_t i = 0; done && i < part->count; i++) {
        const char *cell = variable ? ((char **)raw)[i] : (char *)raw + i * width;
        texts[i] = arena_printf(memory, "%.*s", variable ? -1 : (int)width, cell ? cell : "");
    }
    if (done && variable)
        H5Dvlen_reclaim(type, part->memory_space, H5P_DEFAULT, raw);
    free(raw);
    H5Tclose(type);
    H5Tclose(stored);
    return done;
}

bool dataset_read(const dataset *self, uint64_t first, size_t count, dataset_type as, void *cells,
                  arena *memory, failure *why)
{
    hsize_t start = first, length = count;
    hdf5_enter();
    slice part = {self->handle, H5Screate_simple(1, &length, NULL), H5Dget_space(self->handle),
                  count};
    hid_t type = as == DATASET_REAL     ? H5T_NATIVE_DOUBLE
                 : as == DATASET_SIGNED ? H5T_NATIVE_INT64
                                        : H5T_NATIVE_UINT64;
    bool done =
        H5Sselect_hyperslab(part.file_space, H5S_SELECT_SET, &start, NULL, &length, NULL) >= 0 &&
        (as == DATASET_TEXT ? read_texts(&part, cells, memory) : read_slice(&part, type, cells));
    H5Sclose(part.file_space);
    H5Sclose(part.memory_space);
    hdf5_leave();
    return done ||
           fail(why, "is damaged, fails its checksum, or needs a filter other than gzip and szip");
}
