/* Every use of HDF5 stands between these two. They serialise it and silence its error stack. */
#ifndef BENCH_STORE_HDF5_GUARD_H
#define BENCH_STORE_HDF5_GUARD_H

void hdf5_enter(void);
void hdf5_leave(void);

#endif
