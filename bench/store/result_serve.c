/* The isolated process that reads a result's file. Its end frees and closes everything. */
#include "store/isolation.h"
#include "store/result.h"
#include "store/result_file.h"
#include "store/result_layout.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    STEP_SECONDS = 3, /* a sound step takes milliseconds */
    CHECKSUM_BYTES = 4
};

typedef struct {
    hid_t dataset, type; /* the type in memory */
    hsize_t rows, chunk; /* 0 if it is not one of weir's, in chunks with checksums */
    size_t cell_bytes;
    bool compressed;
} served_column;

typedef struct {
    text entries;
    served_column *columns;
    size_t column_count, capacity;
} server;

static void require(bool sound)
{
    if (!sound)
        _exit(1);
}

static void add_entry(server *self, file_entry entry, const char *name, const char *value)
{
    entry.name_length = strlen(name);
    entry.value_length = strlen(value);
    text_add_bytes(&self->entries, &entry, sizeof entry);
    text_add(&self->entries, name);
    text_add(&self->entries, value);
    isolated_allow(STEP_SECONDS);
}

static bool is_scalar(hid_t attribute)
{
    return H5Sget_simple_extent_npoints(H5Aget_space(attribute)) == 1;
}

static herr_t list_attribute(hid_t file, const char *name, const H5A_info_t *info, void *context)
{
    (void)info;
    hid_t attribute = H5Aopen(file, name, H5P_DEFAULT), type = H5Aget_type(attribute);
    require(type >= 0);
    char *value = NULL;
    if (H5Tis_variable_str(type) > 0 && is_scalar(attribute)) {
        require(H5Aread(attribute, type, &value) >= 0);
        add_entry(context, (file_entry){.type = ENTRY_ATTRIBUTE}, name, value ? value : "");
    } else if (!string_equal(name, "format_version")) {
        add_entry(context, (file_entry){.type = ENTRY_NO_TEXT}, name, "");
    }
    return 0;
}

typedef struct {
    char *name;
    int64_t order;
    bool is_hard;
} member;

typedef struct {
    member *items;
    size_t count, capacity;
} member_list;

static herr_t note_member(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    (void)group;
    member_list *list = context;
    list->items = memory_reserve(list->items, &list->capacity, list->count + 1, sizeof(member));
    list->items[list->count] = (member){string_printf("%s", name),
                                        link->corder_valid ? link->corder : (int64_t)list->count,
                                        link->type == H5L_TYPE_HARD};
    list->count++;
    return 0;
}

static int by_order(const void *a, const void *b)
{
    int64_t first = ((const member *)a)->order, second = ((const member *)b)->order;
    return (first > second) - (first < second);
}

/* In the order of their creation, which a group that a user made need not have kept. */
static member_list members_of(hid_t group)
{
    member_list list = {0};
    require(H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, note_member, &list) >= 0);
    if (list.count)
        qsort(list.items, list.count, sizeof(member), by_order);
    return list;
}

/* A link that leads elsewhere is not followed. */
static hid_t open_member(hid_t group, const member *each, H5I_type_t wanted)
{
    if (!each->is_hard)
        return H5I_INVALID_HID;
    hid_t object = H5Oopen(group, each->name, H5P_DEFAULT);
    require(object >= 0);
    return H5Iget_type(object) == wanted ? object : H5I_INVALID_HID;
}

static herr_t count_attribute(hid_t object, const char *name, const H5A_info_t *info, void *count)
{
    (void)object, (void)name, (void)info;
    ++*(uint64_t *)count;
    return 0;
}

static uint64_t attribute_count(hid_t object)
{
    uint64_t count = 0;
    require(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, count_attribute, &count) >= 0);
    return count;
}

static bool has_filter(hid_t creation, H5Z_filter_t filter)
{
    return H5Pget_filter_by_id2(creation, filter, NULL, NULL, NULL, 0, NULL, NULL) >= 0;
}

/* No checksum covers a type, so cells with weir's checksums must have weir's very types. */
static bool read_type(hid_t dataset, served_column *found, column_type *cells)
{
    hid_t stored = H5Dget_type(dataset);
    H5T_class_t class = H5Tget_class(stored);
    if (class == H5T_STRING) {
        *cells = COLUMN_TEXT;
        found->cell_bytes = H5Tget_size(stored);
        found->type = create_text_type(found->cell_bytes);
        H5Tset_cset(found->type, H5Tget_cset(stored));
        return H5Tis_variable_str(stored) == 0 && found->cell_bytes <= WIDEST_TEXT &&
               found->cell_bytes > 0;
    }
    *cells = class == H5T_FLOAT ? COLUMN_REAL : COLUMN_INTEGER;
    found->cell_bytes = sizeof(double);
    found->type = class == H5T_FLOAT ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64;
    return found->chunk ? H5Tequal(stored, found->type) > 0
                        : class == H5T_FLOAT || class == H5T_INTEGER;
}

static file_entry add_column(server *self, hid_t dataset)
{
    hid_t creation = H5Dget_create_plist(dataset), space = H5Dget_space(dataset);
    require(creation >= 0);
    if (H5Pget_external_count(creation) != 0 || H5Pget_layout(creation) == H5D_VIRTUAL)
        return (file_entry){.type = ENTRY_OUTSIDE};
    if (H5Sget_simple_extent_ndims(space) != 1)
        return (file_entry){.type = ENTRY_NO_COLUMN};
    served_column found = {.dataset = dataset, .compressed = H5Pget_nfilters(creation) > 1};
    H5Sget_simple_extent_dims(space, &found.rows, NULL);
    if (has_filter(creation, H5Z_FILTER_FLETCHER32))
        require(H5Pget_chunk(creation, 1, &found.chunk) == 1);
    column_type cells;
    if (!read_type(dataset, &found, &cells))
        return (file_entry){.type = ENTRY_NO_COLUMN};
    self->columns =
        memory_reserve(self->columns, &self->capacity, self->column_count + 1, sizeof found);
    self->columns[self->column_count++] = found;
    return (file_entry){.type = ENTRY_COLUMN,
                        .cells = cells,
                        .rows = found.rows,
                        .cell_bytes = found.cell_bytes,
                        .attribute_count = attribute_count(dataset)};
}

static void list_table(server *self, hid_t group, const char *name)
{
    add_entry(self, (file_entry){.type = ENTRY_TABLE, .attribute_count = attribute_count(group)},
              name, "");
    member_list columns = members_of(group);
    for (const member *each = columns.items; each < columns.items + columns.count; each++) {
        hid_t dataset = open_member(group, each, H5I_DATASET);
        add_entry(self,
                  dataset < 0 ? (file_entry){.type = ENTRY_NO_COLUMN} : add_column(self, dataset),
                  each->name, "");
    }
}

static void list_tables(server *self, hid_t file)
{
    member_list tables = members_of(file);
    for (const member *each = tables.items; each < tables.items + tables.count; each++) {
        hid_t group = open_member(file, each, H5I_GROUP);
        if (group < 0)
            add_entry(self, (file_entry){.type = ENTRY_NO_TABLE}, each->name, "");
        else
            list_table(self, group, each->name);
    }
}

/* No checksum covers the index of the chunks either. HDF5 reads a chunk that has dropped out of it
 * as zeros, and one that is marked as unfiltered as it stands. */
static void check_chunks(const served_column *cells, hsize_t first, hsize_t count)
{
    for (hsize_t start = first - first % cells->chunk; start < first + count;
         start += cells->chunk) {
        unsigned skipped_filters = 0;
        hsize_t bytes = 0, plain = cells->chunk * cells->cell_bytes + CHECKSUM_BYTES;
        require(H5Dget_chunk_info_by_coord(cells->dataset, &start, &skipped_filters, NULL,
                                           &bytes) >= 0 &&
                (cells->compressed && !skipped_filters ? bytes > 0 : bytes == plain));
    }
}

static void read_cells(const served_column *cells, hsize_t first, hsize_t count, void *block)
{
    isolated_allow(STEP_SECONDS);
    if (cells->chunk)
        check_chunks(cells, first, count);
    require(transfer_rows(cells->dataset, cells->type, first, count, block, false));
}

/* False if a byte cannot number the values. */
static bool find_codes(numbering *values, const char *block, size_t count, uint8_t *codes)
{
    size_t width = values->key_size;
    for (size_t i = 0; i < count && values->count <= UINT8_MAX; i++, block += width)
        codes[i] = i && memcmp(block, block - width, width) == 0
                       ? codes[i - 1]
                       : (uint8_t)numbering_add(values, block);
    return values->count <= UINT8_MAX;
}

static void answer(int socket, const served_column *cells, cell_request asked)
{
    size_t width = cells->cell_bytes;
    char *message = memory_resize(NULL, PIECE_ROWS + 1, width + 1), *block = message + 1;
    uint8_t codes[PIECE_ROWS];
    numbering values = {.key_size = width};
    size_t length = 0;
    message[0] = 0;
    if (asked.count == CHECK_ALL) {
        for (hsize_t first = 0; first < cells->rows; first += PIECE_ROWS)
            read_cells(cells, first,
                       cells->rows - first < PIECE_ROWS ? cells->rows - first : PIECE_ROWS, block);
    } else {
        read_cells(cells, asked.first, asked.count, block);
        length = asked.count * width;
    }
    if (length && find_codes(&values, block, asked.count, codes)) {
        message[0] = (char)values.count;
        memcpy(block, values.keys, values.count * width);
        memcpy(block + values.count * width, codes, asked.count);
        length = values.count * width + (values.count > 1 ? asked.count : 0);
    }
    require(socket_send(socket, message, 1 + length));
    numbering_free(&values);
    free(message);
}

static int64_t version_of(hid_t file)
{
    if (file < 0)
        return -1;
    int64_t version = 0;
    hid_t attribute = H5Aopen(file, "format_version", H5P_DEFAULT);
    bool stated = H5Aexists(file, "weir_version") > 0 && is_scalar(attribute) &&
                  H5Aread(attribute, H5T_NATIVE_INT64, &version) >= 0;
    return stated && version > 0 ? version : 0;
}

void result_file_serve(int socket, const void *order)
{
    const file_order *wanted = order;
    isolated_allow(STEP_SECONDS);
    /* A published file never changes, so it needs no lock, which some file systems lack. */
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    hid_t file = H5Fopen(wanted->path, H5F_ACC_RDONLY, access);
    int64_t version = version_of(file);
    require(socket_send(socket, &version, sizeof version) && version > 0);

    server self = {0};
    require(H5Aiterate2(file, H5_INDEX_NAME, H5_ITER_INC, NULL, list_attribute, &self) >= 0);
    if (wanted->with_tables)
        list_tables(&self, file);
    add_entry(&self, (file_entry){.type = ENTRY_END}, "", "");
    require(socket_send(socket, self.entries.bytes, self.entries.length));
    for (cell_request asked;
         socket_receive(socket, &asked, sizeof asked) && asked.column < self.column_count;)
        answer(socket, &self.columns[asked.column], asked);
    _exit(0);
}
