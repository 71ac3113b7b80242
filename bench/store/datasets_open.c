/* Finding a column, and what its type and attributes say about its cells. */
#include "store/datasets_inside.h"
#include "store/datasets_pickle.h"
#include "store/hdf5_guard.h"

#include <string.h>

enum {
    MAX_TEXT_BYTES = 4096,
    MAX_ARRAY_BYTES = 1 << 13, /* in a row; a block of them is in memory at once */
    MAX_ATTRIBUTE_BYTES = 1 << 16
};

bool is_dataset(hid_t parent, const char *path)
{
    hid_t object = H5Oopen(parent, path, H5P_DEFAULT);
    bool found = object >= 0 && H5Iget_type(object) == H5I_DATASET;
    H5Oclose(object);
    return found;
}

/* Sets *count to how many values it has. */
static hid_t open_attribute(hid_t object, const char *name, hssize_t *count)
{
    hid_t attribute = H5Aexists(object, name) > 0 ? H5Aopen(object, name, H5P_DEFAULT) : -1;
    hid_t space = attribute >= 0 ? H5Aget_space(attribute) : -1;
    *count = space >= 0 ? H5Sget_simple_extent_npoints(space) : 0;
    close_id(space);
    return attribute;
}

const char *dataset_attribute(hid_t object, const char *name, arena *memory)
{
    hssize_t count;
    hid_t attribute = open_attribute(object, name, &count);
    hid_t type = count == 1 ? H5Aget_type(attribute) : -1;
    char *content = NULL;
    bool is_text = type >= 0 && H5Tget_class(type) == H5T_STRING;
    if (is_text && H5Tis_variable_str(type) > 0) {
        char *held = NULL;
        if (H5Aread(attribute, type, &held) >= 0 && held)
            content = arena_printf(memory, "%.*s", MAX_ATTRIBUTE_BYTES, held);
        H5free_memory(held);
    } else if (is_text && H5Tget_size(type) <= MAX_ATTRIBUTE_BYTES) {
        content = arena_new(memory, H5Tget_size(type) + 1, 1);
        H5Aread(attribute, type, content);
    }
    close_id(type);
    close_id(attribute);
    return content ? content : "";
}

size_t dataset_pandas_names(hid_t object, const char *field, arena *memory, const char ***names)
{
    if (!string_starts_with(field, "values_block_"))
        return 0;
    const char *pickle = dataset_attribute(object, arena_printf(memory, "%s_kind", field), memory);
    return pickled_names(pickle, memory, names);
}

hid_t dataset_stored_type(const struct dataset_access *access)
{
    hid_t type = H5Dget_type(access->handle);
    for (size_t i = 0; i < access->field_count; i++) {
        int index = H5Tget_member_index(type, access->fields[i]);
        hid_t inner = H5Tget_member_type(type, (unsigned)index);
        close_id(type);
        type = inner;
    }
    return type;
}

/* Adds the field that is called `name`, or in which pandas keeps that column. */
static bool step_into(struct dataset_access *access, const char *name, arena *memory,
                      bool *has_element)
{
    hid_t type = dataset_stored_type(access);
    int count = H5Tget_class(type) == H5T_COMPOUND ? H5Tget_nmembers(type) : 0;
    const char *field = count > 0 && H5Tget_member_index(type, name) >= 0 ? name : NULL;
    for (int i = 0; !field && i < count; i++) {
        const char *block = arena_printf(memory, "values_block_%d", i), **names;
        size_t columns = H5Tget_member_index(type, block) < 0
                             ? 0
                             : dataset_pandas_names(access->handle, block, memory, &names);
        for (size_t j = 0; !field && j < columns; j++)
            if ((*has_element = string_equal(names[j], name))) {
                field = block;
                access->element = j;
            }
    }
    close_id(type);
    if (!field || access->field_count == MAX_FIELD_DEPTH)
        return false;
    access->fields[access->field_count++] = field;
    return true;
}

/* The longest start of the path that is a dataset, and then its fields. */
static struct dataset_access *find_column(dataset_file *file, const char *path, bool *has_element)
{
    char *start = arena_printf(&file->memory, "%s", path), *slash;
    while (!is_dataset(file->handle, start)) {
        if (!(slash = strrchr(start, '/')))
            return NULL;
        *slash = '\0';
    }
    struct dataset_access *access = arena_new(&file->memory, 1, sizeof *access);
    access->handle = H5Dopen2(file->handle, start, H5P_DEFAULT);
    access->earlier = file->opened;
    file->opened = access;
    const char *after = path + strlen(start);
    for (char *rest = *after ? arena_printf(&file->memory, "%s", after + 1) : NULL; rest;)
        if (!step_into(access, strsep(&rest, "/"), &file->memory, has_element))
            return NULL;
    return access;
}

/* MATLAB writes a column as 1 x N, and NumPy often as N x 1. */
static bool read_shape(dataset_column *column, failure *why)
{
    hsize_t lengths[H5S_MAX_RANK];
    hid_t space = H5Dget_space(column->access->handle);
    int rank = H5Sget_simple_extent_dims(space, lengths, NULL), long_axes = 0;
    close_id(space);
    if (rank < 0)
        return fail(why, "is damaged");
    for (int axis = 0; axis < rank; axis++)
        if (lengths[axis] != 1) {
            column->access->axis = axis;
            long_axes++;
        }
    if (!rank || long_axes > 1)
        return fail(why, "has %d dimensions, and a column must be N, N x 1 or 1 x N", rank);
    column->length = lengths[column->access->axis];
    return true;
}

static void read_enumeration(hid_t type, dataset_column *column, arena *memory)
{
    int count = H5Tget_nmembers(type);
    hid_t base = H5Tget_super(type);
    column->name_count = count > 0 && H5Tget_size(base) <= sizeof(int64_t) ? (size_t)count : 0;
    column->names = arena_new(memory, column->name_count, sizeof *column->names);
    column->values = arena_new(memory, column->name_count, sizeof *column->values);
    for (unsigned i = 0; i < column->name_count; i++) {
        char *name = H5Tget_member_name(type, i);
        column->names[i] = arena_printf(memory, "%s", name ? name : "");
        H5free_memory(name);
        H5Tget_member_value(type, i, &column->values[i]);
        H5Tconvert(base, H5T_NATIVE_INT64, 1, &column->values[i], NULL, H5P_DEFAULT);
    }
    close_id(base);
}

/* The unit in "datetime64[us]" or "NUMPY:<M8[us]". */
static const char *unit_within(const char *dtype, arena *memory)
{
    const char *bracket = strchr(dtype, '[');
    return bracket ? arena_printf(memory, "%.*s", (int)strcspn(bracket + 1, ",]"), bracket + 1)
                   : "ns";
}

/* h5py stores datetime64 as opaque bytes, and tags them. */
static bool read_opaque(hid_t type, dataset_column *column, arena *memory)
{
    char *tag = H5Tget_tag(type);
    if (tag && string_starts_with(tag, "NUMPY:<M8[") && H5Tget_size(type) == sizeof(int64_t))
        column->time_unit = unit_within(tag, memory);
    H5free_memory(tag);
    return column->time_unit;
}

static bool classify(hid_t type, dataset_column *column, arena *memory)
{
    column->type = DATASET_SIGNED;
    switch (H5Tget_class(type)) {
    case H5T_FLOAT:
        column->type = DATASET_REAL;
        return true;
    case H5T_INTEGER:
        column->type = H5Tget_sign(type) == H5T_SGN_NONE ? DATASET_UNSIGNED : DATASET_SIGNED;
        return true;
    case H5T_BITFIELD: /* PyTables' booleans */
        column->type = DATASET_UNSIGNED;
        return true;
    case H5T_ENUM:
        read_enumeration(type, column, memory);
        return true;
    case H5T_OPAQUE:
        return read_opaque(type, column, memory);
    case H5T_STRING:
        column->type = DATASET_TEXT;
        return H5Tget_size(type) <= MAX_TEXT_BYTES;
    default:
        return false;
    }
}

static bool check_array(hid_t type, size_t element, bool has_element, failure *why)
{
    hsize_t length = 0;
    if (H5Tget_array_ndims(type) != 1 || H5Tget_array_dims2(type, &length) < 0 ||
        element >= length || (length > 1 && !has_element))
        return fail(why, "holds an array in each row, and a column must hold one value");
    return H5Tget_size(type) <= MAX_ARRAY_BYTES ||
           fail(why, "lies in a block of more than the limit of %d bytes a row", MAX_ARRAY_BYTES);
}

/* Sets *is_single if its cells are 32-bit floats. */
static bool read_type(dataset_column *column, bool has_element, arena *memory, bool *is_single,
                      failure *why)
{
    hid_t stored = dataset_stored_type(column->access);
    bool is_array = H5Tget_class(stored) == H5T_ARRAY;
    hid_t type = is_array ? H5Tget_super(stored) : H5Tcopy(stored);
    bool readable = is_array ? check_array(stored, column->access->element, has_element, why)
                             : !column->access->element || fail(why, "is damaged");
    if (readable && H5Tget_class(type) == H5T_COMPOUND) {
        char *first = H5Tget_member_name(type, 0);
        readable = fail(why, "has fields; name one after a slash, as in /%s", first ? first : "");
        H5free_memory(first);
    }
    readable = readable &&
               (classify(type, column, memory) ||
                fail(why, "holds neither numbers nor texts of up to %d bytes", MAX_TEXT_BYTES));
    *is_single = H5Tget_size(type) == sizeof(float);
    close_id(type);
    close_id(stored);
    return readable;
}

/* Adds up to `room` numbers of an attribute, if it is there. */
static bool read_numbers(hid_t object, const char *name, hid_t as, void *into, size_t room,
                         size_t *count, failure *why)
{
    hssize_t found;
    hid_t attribute = open_attribute(object, name, &found);
    bool is_read = attribute < 0 || (found >= 0 && (size_t)found <= room &&
                                     (!found || H5Aread(attribute, as, into) >= 0));
    close_id(attribute);
    *count += is_read ? (size_t)found : 0;
    return is_read || fail(why, "has an attribute %s that is not a number, or is too many", name);
}

/* HDF5 would clamp a marker that the column cannot hold to one that it can, such as -1 to 0. */
static bool read_fills(dataset_column *column, const char *name, bool is_single, failure *why)
{
    hid_t object = column->access->handle;
    bool is_signed = column->type == DATASET_SIGNED;
    double reals[MAX_FILLS] = {0};
    dataset_cell wholes[MAX_FILLS] = {0};
    size_t room = MAX_FILLS - column->fill_count, count = 0, again = 0;
    if (!read_numbers(object, name, H5T_NATIVE_DOUBLE, reals, room, &count, why) ||
        !read_numbers(object, name, is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64, wholes, room,
                      &again, why))
        return false;
    for (size_t i = 0; i < count; i++) {
        /* Python writes the attribute as a double even beside floats, as in 1e20. */
        if (column->type == DATASET_REAL)
            column->fills[column->fill_count++].real = is_single ? (float)reals[i] : reals[i];
        else if (reals[i] == (is_signed ? (double)wholes[i].whole : (double)wholes[i].bits))
            column->fills[column->fill_count++] = wholes[i];
    }
    return true;
}

static bool read_conventions(dataset_column *column, bool is_single, failure *why)
{
    hid_t object = column->access->handle;
    if (!read_fills(column, "_FillValue", is_single, why) ||
        !read_fills(column, "missing_value", is_single, why))
        return false;
    size_t ignored = 0;
    return read_numbers(object, "scale_factor", H5T_NATIVE_DOUBLE, &column->scale, 1, &ignored,
                        why) &&
           read_numbers(object, "add_offset", H5T_NATIVE_DOUBLE, &column->offset, 1, &ignored, why);
}

/* pandas stores a datetime as an integer, and its type in an attribute of the table. */
static void read_pandas_type(dataset_column *column, arena *memory)
{
    const char *field = column->access->fields[0];
    const char *name =
        arena_printf(memory, string_equal(field, "index") ? "%s_kind" : "%s_dtype", field);
    const char *dtype = dataset_attribute(column->access->handle, name, memory);
    if (column->type == DATASET_SIGNED && string_starts_with(dtype, "datetime64"))
        column->time_unit = unit_within(dtype, memory);
}

static bool describe(dataset_file *file, dataset_column *column, bool has_element, failure *why)
{
    bool is_single;
    if (!read_shape(column, why) ||
        !read_type(column, has_element, &file->memory, &is_single, why) ||
        !dataset_check_storage(file, column, why))
        return false;
    column->units = dataset_attribute(column->access->handle, "units", &file->memory);
    if (column->access->field_count)
        read_pandas_type(column, &file->memory);
    return column->access->field_count || column->type == DATASET_TEXT ||
           read_conventions(column, is_single, why);
}

bool dataset_open(dataset_file *file, const char *path, dataset_column *found, failure *why)
{
    bool has_element = false;
    hdf5_enter();
    *found = (dataset_column){.scale = 1, .access = find_column(file, path, &has_element)};
    bool opened = found->access ? describe(file, found, has_element, why)
                                : dataset_check_links(file, path, why);
    hdf5_leave();
    return opened || fail(why, "dataset %s %s", path, why->message);
}
