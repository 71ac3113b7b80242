/* Cells that lie in other files: behind an external link, in a virtual dataset's sources, or in
 * external storage. HDF5 reads the last two as zeros where they are missing, and says nothing. */
#include "store/datasets_inside.h"
#include "util/files.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    NAME_BYTES = 4096,
    MAX_VIRTUAL_DEPTH = 4 /* a virtual dataset's source may be one too, or itself */
};

static const char *file_name_of(hid_t object, arena *memory)
{
    char name[NAME_BYTES] = "";
    H5Fget_name(object, name, sizeof name);
    return arena_printf(memory, "%s", name);
}

static const char *beside(hid_t object, const char *name, arena *memory)
{
    const char *folder = arena_keep(memory, path_folder(file_name_of(object, memory)));
    return arena_keep(memory, path_join(folder, name));
}

/* In the order in which H5Pset_virtual says that HDF5 looks. */
static const char *find_source_file(hid_t virtual, const char *name, arena *memory)
{
    if (*name == '/' && file_exists(name))
        return name;
    name = *name == '/' ? strrchr(name, '/') + 1 : name;
    const char *prefix = getenv("HDF5_VDS_PREFIX");
    const char *places[] = {prefix ? arena_keep(memory, path_join(prefix, name)) : "",
                            beside(virtual, name, memory)};
    for (size_t i = 0; i < LENGTH(places); i++)
        if (file_exists(places[i]))
            return places[i];
    return name;
}

/* Opens it as HDF5 will, so that what would fail there fails here. The dataset keeps its file open
 * until it is closed itself. */
static hid_t open_source(hid_t virtual, const char *name, const char *path, arena *memory)
{
    if (string_equal(name, "."))
        return H5Dopen2(virtual, arena_printf(memory, "/%s", path), H5P_DEFAULT);
    hid_t home = H5Iget_file_id(virtual), access = H5Fget_access_plist(home);
    hid_t file = H5Fopen(find_source_file(virtual, name, memory), H5F_ACC_RDONLY, access);
    hid_t source = file >= 0 ? H5Dopen2(file, path, H5P_DEFAULT) : -1;
    close_id(file);
    close_id(access);
    close_id(home);
    return source;
}

static bool check_cells(hid_t object, size_t depth, arena *memory, failure *why);

/* Whether the source reaches as far as the mapping reads. */
static bool is_long_enough(hid_t source, hid_t creation, size_t index, hssize_t mapped)
{
    hsize_t lengths[H5S_MAX_RANK], starts[H5S_MAX_RANK], ends[H5S_MAX_RANK];
    hid_t space = H5Dget_space(source), selected = H5Pget_virtual_srcspace(creation, index);
    int rank = H5Sget_simple_extent_dims(space, lengths, NULL);
    bool reaches = H5Sget_simple_extent_npoints(space) >= mapped;
    if (mapped > 0 && H5Sget_select_type(selected) == H5S_SEL_HYPERSLABS &&
        H5Sget_simple_extent_ndims(selected) == rank &&
        H5Sget_select_bounds(selected, starts, ends) >= 0)
        for (int axis = 0; axis < rank; axis++)
            reaches &= ends[axis] < lengths[axis];
    close_id(selected);
    close_id(space);
    return reaches;
}

static bool check_mapping(hid_t virtual, hid_t creation, size_t index, hssize_t mapped,
                          size_t depth, arena *memory, failure *why)
{
    char name[NAME_BYTES] = "", path[NAME_BYTES] = "";
    H5Pget_virtual_filename(creation, index, name, sizeof name);
    H5Pget_virtual_dsetname(creation, index, path, sizeof path);
    /* A pattern stands for as many sources as there are, and the dataset ends where they do. */
    if (strchr(name, '%') || strchr(path, '%'))
        return true;
    hid_t source = open_source(virtual, name, path, memory);
    bool is_whole = source >= 0 && is_long_enough(source, creation, index, mapped);
    if (!is_whole)
        failure_set(why, "is virtual, and its source %.200s in %.200s is %s", path, name,
                    source < 0 ? "missing or unreadable" : "too short");
    is_whole = is_whole && check_cells(source, depth + 1, memory, why);
    close_id(source);
    return is_whole;
}

/* Rows with no source read as the fill value, which must then say that they are missing. */
static bool fills_as_missing(hid_t object, hid_t creation)
{
    double fill = 0, marker = NAN;
    hid_t attribute = H5Aopen(object, "_FillValue", H5P_DEFAULT), space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) == 1)
        H5Aread(attribute, H5T_NATIVE_DOUBLE, &marker);
    close_id(space);
    close_id(attribute);
    return H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, &fill) >= 0 &&
           (isnan(fill) || fill == marker);
}

static bool check_virtual(hid_t object, hid_t creation, hssize_t cells, size_t depth, arena *memory,
                          failure *why)
{
    if (depth == MAX_VIRTUAL_DEPTH)
        return fail(why, "is virtual through more than the limit of %d levels", MAX_VIRTUAL_DEPTH);
    size_t count = 0;
    H5Pget_virtual_count(creation, &count);
    for (size_t i = 0; i < count; i++) {
        hid_t selected = H5Pget_virtual_vspace(creation, i);
        hssize_t mapped = H5Sget_select_npoints(selected); /* negative if it has no end */
        close_id(selected);
        if (!check_mapping(object, creation, i, mapped, depth, memory, why))
            return false;
        cells = mapped < 0 || mapped > cells ? 0 : cells - mapped;
    }
    return !cells || fills_as_missing(object, creation) ||
           fail(why, "is virtual, and %" PRId64 " of its cells have no source", (int64_t)cells);
}

/* HDF5 looks for these files from the current folder, unless HDF5_EXTFILE_PREFIX says otherwise. */
static bool check_external(hid_t object, hid_t creation, uint64_t bytes, arena *memory,
                           failure *why)
{
    char prefix[NAME_BYTES] = "";
    hid_t access = H5Dget_access_plist(object);
    H5Pget_efile_prefix(access, prefix, sizeof prefix);
    close_id(access);
    for (int i = 0; bytes && i < H5Pget_external_count(creation); i++) {
        char name[NAME_BYTES] = "";
        off_t offset = 0;
        hsize_t size = 0;
        struct stat status;
        H5Pget_external(creation, (unsigned)i, sizeof name - 1, name, &offset, &size);
        const char *path = *prefix ? arena_keep(memory, path_join(prefix, name)) : name;
        uint64_t needed = size < bytes ? size : bytes;
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            return fail(why,
                        "is stored in %.200s, which is missing; HDF5_EXTFILE_PREFIX names its "
                        "folder",
                        path);
        if (status.st_size < offset || (uint64_t)(status.st_size - offset) < needed)
            return fail(why, "is stored in %.200s, which is too short", path);
        bytes -= needed;
    }
    return true;
}

static bool check_cells(hid_t object, size_t depth, arena *memory, failure *why)
{
    hid_t creation = H5Dget_create_plist(object);
    hid_t space = H5Dget_space(object), type = H5Dget_type(object);
    hssize_t cells = H5Sget_simple_extent_npoints(space);
    bool is_whole =
        H5Pget_layout(creation) == H5D_VIRTUAL
            ? check_virtual(object, creation, cells, depth, memory, why)
            : check_external(object, creation, (uint64_t)cells * H5Tget_size(type), memory, why);
    close_id(type);
    close_id(space);
    close_id(creation);
    return is_whole;
}

bool dataset_check_storage(dataset_file *file, dataset_column *column, failure *why)
{
    arena scratch = {0};
    hid_t object = column->access->handle, creation = H5Dget_create_plist(object);
    column->is_elsewhere =
        H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0 ||
        !string_equal(file_name_of(object, &scratch), file_name_of(file->handle, &scratch));
    close_id(creation);
    bool is_whole = !column->is_elsewhere || check_cells(object, 0, &scratch, why);
    arena_free(&scratch);
    return is_whole;
}

bool dataset_check_links(dataset_file *file, const char *path, failure *why)
{
    for (size_t length = 1; length <= strlen(path); length++) {
        if (path[length] && path[length] != '/')
            continue;
        const char *step = arena_printf(&file->memory, "%.*s", (int)length, path), *name, *target;
        char value[NAME_BYTES];
        H5L_info_t link;
        if (H5Lget_info(file->handle, step, &link, H5P_DEFAULT) >= 0 &&
            link.type == H5L_TYPE_EXTERNAL && link.u.val_size <= sizeof value &&
            H5Oexists_by_name(file->handle, step, H5P_DEFAULT) <= 0 &&
            H5Lget_val(file->handle, step, value, sizeof value, H5P_DEFAULT) >= 0 &&
            H5Lunpack_elink_val(value, link.u.val_size, NULL, &name, &target) >= 0)
            return fail(why,
                        "lies behind a link to %.200s in %.200s, which is missing or unreadable",
                        target, name);
    }
    return true;
}
