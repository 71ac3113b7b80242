#include "store/hdf5_guard.h"

#include <hdf5.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void hdf5_enter(void)
{
    pthread_mutex_lock(&lock);
    /* HDF5's exit handler can crash after a failed close. */
    H5dont_atexit();
    /* This holds only for the calling thread. */
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void hdf5_leave(void)
{
    pthread_mutex_unlock(&lock);
}
