/* Opening a file, listing its columns, and reading their cells. */
#include "store/datasets_inside.h"
#include "store/hdf5_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    /* A compressed chunk that does not fit is unpacked anew for every slice. */
    CHUNK_CACHE_BYTES = 64 << 20,
    MAX_LISTED = 1000
};

/* HDF5's writers take this lock. */
static bool is_locked(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool locked = file >= 0 && flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (file >= 0)
        close(file);
    return locked;
}

/* Writers of the latest format set a flag in the file too, and only the message tells of it. */
static herr_t find_writer_flag(unsigned depth, const H5E_error2_t *error, void *is_flagged)
{
    (void)depth;
    *(bool *)is_flagged |= error->desc && strstr(error->desc, "already open for write");
    return 0;
}

dataset_file *dataset_file_open(const char *path, failure *why)
{
    bool is_held = is_locked(path), is_flagged = false;
    hdf5_enter();
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    H5Pset_cache(access, 0, 521, CHUNK_CACHE_BYTES, 1);
    hid_t handle = H5Fopen(path, H5F_ACC_RDONLY, access);
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, find_writer_flag, &is_flagged);
    bool is_hdf5 = handle >= 0 || H5Fis_hdf5(path) > 0;
    H5Pclose(access);
    hdf5_leave();
    if (handle < 0) {
        failure_set(why, "%s",
                    is_held      ? DATASET_FILE_HELD
                    : is_flagged ? DATASET_FILE_HELD "; if it has died, run h5clear -s on the file"
                    : is_hdf5    ? "the HDF5 file is truncated or damaged"
                                 : "it is not an HDF5 file");
        return NULL;
    }
    dataset_file *self = memory_new(1, sizeof *self);
    *self = (dataset_file){.handle = handle, .is_held = is_held};
    return self;
}

bool dataset_file_is_held(const dataset_file *self)
{
    return self->is_held;
}

void dataset_file_close(dataset_file *self)
{
    if (!self)
        return;
    hdf5_enter();
    for (const struct dataset_access *each = self->opened; each; each = each->earlier)
        close_id(each->handle);
    H5Fclose(self->handle);
    hdf5_leave();
    arena_free(&self->memory);
    free(self);
}

typedef struct {
    arena *memory;
    const char **paths;
    size_t count;
} listing;

static void list_path(listing *list, const char *path, const char *field)
{
    if (list->count < MAX_LISTED)
        list->paths[list->count++] =
            arena_printf(list->memory, "%s%s%s", path, *field ? "/" : "", field);
}

static void list_columns(listing *list, hid_t object, const char *path)
{
    hid_t type = H5Dget_type(object);
    int fields = H5Tget_class(type) == H5T_COMPOUND ? H5Tget_nmembers(type) : 0;
    if (fields <= 0)
        list_path(list, path, "");
    for (int i = 0; i < fields; i++) {
        char *field = H5Tget_member_name(type, (unsigned)i);
        const char **names;
        size_t count = field ? dataset_pandas_names(object, field, list->memory, &names) : 0;
        for (size_t j = 0; j < count; j++)
            list_path(list, path, names[j]);
        if (field && !count)
            list_path(list, path, field);
        H5free_memory(field);
    }
    close_id(type);
}

static herr_t list_link(hid_t root, const char *path, const H5L_info_t *link, void *context)
{
    listing *list = context;
    /* PyTables keeps its indices under _i_, and MATLAB its own affairs under #. */
    if (link->type == H5L_TYPE_HARD && !strstr(path, "_i_table/") && *path != '#' &&
        is_dataset(root, path)) {
        hid_t object = H5Dopen2(root, path, H5P_DEFAULT);
        list_columns(list, object, path);
        close_id(object);
    }
    return list->count == MAX_LISTED;
}

size_t dataset_file_list(dataset_file *self, const char ***paths)
{
    listing list = {&self->memory, arena_new(&self->memory, MAX_LISTED, sizeof *list.paths), 0};
    hdf5_enter();
    H5Lvisit(self->handle, H5_INDEX_NAME, H5_ITER_INC, list_link, &list);
    hdf5_leave();
    *paths = list.paths;
    return list.count;
}

/* What one cell is read as. To close. */
static hid_t cell_type(hid_t stored, dataset_type type)
{
    switch (H5Tget_class(stored)) {
    case H5T_STRING:
    case H5T_OPAQUE:
        return H5Tcopy(stored);
    case H5T_BITFIELD:
        return H5Tcopy(H5T_NATIVE_B64);
    default:
        return H5Tcopy(type == DATASET_REAL     ? H5T_NATIVE_DOUBLE
                       : type == DATASET_SIGNED ? H5T_NATIVE_INT64
                                                : H5T_NATIVE_UINT64);
    }
}

/* How rows look in memory. HDF5 matches fields by name, and leaves out the others. */
typedef struct {
    hid_t type;
    size_t row_bytes, cell_bytes;
    bool has_pointers;
} row_form;

static row_form form_of(const dataset_column *self)
{
    const struct dataset_access *access = self->access;
    hid_t stored = dataset_stored_type(access);
    bool is_array = H5Tget_class(stored) == H5T_ARRAY;
    hid_t element = is_array ? H5Tget_super(stored) : H5Tcopy(stored);
    hid_t type = cell_type(element, self->type);
    row_form form = {.cell_bytes = H5Tget_size(type), .has_pointers = H5Tis_variable_str(type) > 0};
    if (is_array) {
        hsize_t length;
        H5Tget_array_dims2(stored, &length);
        hid_t array = H5Tarray_create2(type, 1, &length);
        close_id(type);
        type = array;
    }
    for (size_t i = access->field_count; i--;) {
        hid_t compound = H5Tcreate(H5T_COMPOUND, H5Tget_size(type));
        H5Tinsert(compound, access->fields[i], 0, type);
        close_id(type);
        type = compound;
    }
    close_id(element);
    close_id(stored);
    form.type = type;
    form.row_bytes = H5Tget_size(type);
    return form;
}

static void take_cells(const dataset_column *self, const row_form *form, const char *rows,
                       size_t count, dataset_cell *cells, arena *memory)
{
    const char *cell = rows + self->access->element * form->cell_bytes;
    for (size_t i = 0; i < count; i++, cell += form->row_bytes) {
        if (self->type != DATASET_TEXT || form->has_pointers)
            memcpy(&cells[i], cell, sizeof *cells);
        if (form->has_pointers)
            cells[i].text = arena_printf(memory, "%s", cells[i].text ? cells[i].text : "");
        else if (self->type == DATASET_TEXT)
            cells[i].text = arena_printf(memory, "%.*s", (int)form->cell_bytes, cell);
    }
}

static bool read_cells(const dataset_column *self, hsize_t first, hsize_t count,
                       dataset_cell *cells, arena *memory)
{
    const struct dataset_access *access = self->access;
    hsize_t starts[H5S_MAX_RANK] = {0}, counts[H5S_MAX_RANK];
    for (size_t i = 0; i < H5S_MAX_RANK; i++)
        counts[i] = 1;
    starts[access->axis] = first;
    counts[access->axis] = count;
    hid_t in_file = H5Dget_space(access->handle);
    hid_t in_memory = H5Screate_simple(H5Sget_simple_extent_ndims(in_file), counts, NULL);
    row_form form = form_of(self);
    bool in_place = self->type != DATASET_TEXT && form.row_bytes == sizeof *cells;
    void *rows = in_place ? cells : memory_new(count, form.row_bytes + 1);

    bool done = H5Sselect_hyperslab(in_file, H5S_SELECT_SET, starts, NULL, counts, NULL) >= 0 &&
                H5Dread(access->handle, form.type, in_memory, in_file, H5P_DEFAULT, rows) >= 0;
    if (done && !in_place)
        take_cells(self, &form, rows, count, cells, memory);
    if (done && form.has_pointers)
        H5Dvlen_reclaim(form.type, in_memory, H5P_DEFAULT, rows);
    if (!in_place)
        free(rows);
    close_id(form.type);
    close_id(in_memory);
    close_id(in_file);
    return done;
}

/* Asked only after a failure, since chunks that a filter could not shrink are stored without it. */
static void explain_unreadable(hid_t handle, failure *why)
{
    failure_set(why, "is damaged, or fails its checksum");
    hid_t creation = H5Dget_create_plist(handle);
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[64] = "";
        unsigned flags;
        H5Z_filter_t filter =
            H5Pget_filter2(creation, (unsigned)i, &flags, NULL, NULL, sizeof name - 1, name, NULL);
        if (filter >= 0 && H5Zfilter_avail(filter) <= 0)
            failure_set(why,
                        "needs the filter %s (number %d), which this HDF5 lacks; write it with "
                        "gzip, or point HDF5_PLUGIN_PATH at the filter's plugin",
                        name, filter);
    }
    close_id(creation);
}

bool dataset_read(const dataset_column *self, uint64_t first, size_t count, dataset_cell *cells,
                  arena *memory, failure *why)
{
    hdf5_enter();
    bool done = read_cells(self, first, count, cells, memory);
    if (!done)
        explain_unreadable(self->access->handle, why);
    hdf5_leave();
    return done;
}
