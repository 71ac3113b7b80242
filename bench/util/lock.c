#include "util/lock.h"

#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The last holder may remove the folder as it ends. */
static int open_lock(const char *path, failure *why)
{
    char *folder = path_folder(path);
    int descriptor = -1;
    while (descriptor < 0 && folder_make(folder, why)) {
        descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (descriptor < 0 && errno != ENOENT) {
            failure_set(why, "%s: cannot write: %s", path, strerror(errno));
            break;
        }
    }
    free(folder);
    return descriptor;
}

/* The holder removes the file as it ends, so a lock counts only if its file is still there. */
int lock_take(const char *path, const char *guarded, failure *why)
{
    for (int descriptor; (descriptor = open_lock(path, why)) >= 0; close(descriptor)) {
        if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            say_note("another run is writing %s; waiting for it to end", guarded);
            TEMP_FAILURE_RETRY(flock(descriptor, LOCK_EX));
        }
        struct stat held, named;
        if (fstat(descriptor, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino)
            return descriptor;
    }
    return -1;
}

void lock_release(const char *path, int descriptor)
{
    unlink(path);
    close(descriptor);
}
