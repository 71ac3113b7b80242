/* What saving and loading a result share. */
#ifndef BENCH_STORE_RESULT_LAYOUT_H
#define BENCH_STORE_RESULT_LAYOUT_H

#include <hdf5.h>
#include <stdbool.h>

/* Closes an identifier of any type, and ignores one that failed to open. */
static inline void close_id(hid_t id)
{
    if (id >= 0)
        H5Idec_ref(id);
}

static inline hid_t create_text_type(size_t width)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, width);
    H5Tset_cset(type, H5T_CSET_UTF8);
    if (width != H5T_VARIABLE)
        H5Tset_strpad(type, H5T_STR_NULLPAD);
    return type;
}

/* Moves `count` rows between `buffer` and a 1-D dataset. */
static inline bool transfer_rows(hid_t dataset, hid_t type, hsize_t first, hsize_t count,
                                 void *buffer, bool writing)
{
    hid_t in_file = H5Dget_space(dataset), in_memory = H5Screate_simple(1, &count, NULL);
    bool moved = H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, NULL, &count, NULL) >= 0 &&
                 (writing ? H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, buffer)
                          : H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, buffer)) >= 0;
    close_id(in_memory);
    close_id(in_file);
    return moved;
}

#endif
