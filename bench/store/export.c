/* HDF5 can miss a full disk, so it only lays the file out. Each dataset is one unfilled stretch of
 * bytes, which plain writes then fill. */
#include "store/export.h"

#include "store/hdf5_guard.h"
#include "store/result_layout.h"

#include <errno.h>
#include <string.h>

enum {
    CELL_BYTES = 8
};

static bool reserve_dataset(hid_t file, export_column *column, hsize_t rows)
{
    hid_t space = H5Screate_simple(1, &rows, NULL), creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(creation, false);
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    hid_t type = column->is_unsigned ? H5T_NATIVE_UINT64 : H5T_NATIVE_DOUBLE;
    hid_t dataset = H5Dcreate2(file, column->name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    column->offset = dataset < 0 ? HADDR_UNDEF : H5Dget_offset(dataset);
    close_id(dataset);
    close_id(creation);
    close_id(space);
    return column->offset != HADDR_UNDEF;
}

static bool lay_out(const char *path, export_column *columns, size_t count, uint64_t rows)
{
    hid_t creation = H5Pcreate(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_obj_track_times(creation, false);
    H5Pset_file_locking(access, false, true);
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
    bool laid = file >= 0;
    for (size_t i = 0; laid && i < count; i++)
        laid = reserve_dataset(file, &columns[i], rows);
    laid = file >= 0 && H5Fclose(file) >= 0 && laid;

    /* Reading it back shows that the layout reached the disk. */
    file = laid ? H5Fopen(path, H5F_ACC_RDONLY, access) : H5I_INVALID_HID;
    for (size_t i = 0; laid && i < count; i++)
        laid = H5Oexists_by_name(file, columns[i].name, H5P_DEFAULT) > 0;
    close_id(file);
    close_id(access);
    close_id(creation);
    return laid;
}

bool export_begin(const draft *file, export_column *columns, size_t count, uint64_t rows,
                  failure *why)
{
    for (size_t i = 0; i < count; i++)
        if (strchr(columns[i].name, '/'))
            return fail(why, "%s: the column '%s' cannot name a dataset; take out the /",
                        file->path, columns[i].name);
    hdf5_enter();
    errno = 0;
    bool laid = lay_out(file->temporary, columns, count, rows);
    int error = errno;
    hdf5_leave();
    return laid ||
           fail(why, "%s: cannot write: %s", file->path, error ? strerror(error) : "HDF5 failed");
}

bool export_cells(const draft *file, const export_column *into, uint64_t first, const void *cells,
                  size_t count, failure *why)
{
    return (fseeko(file->stream, (off_t)(into->offset + first * CELL_BYTES), SEEK_SET) == 0 &&
            fwrite(cells, CELL_BYTES, count, file->stream) == count) ||
           fail(why, "%s: cannot write: %s", file->path, strerror(errno));
}
