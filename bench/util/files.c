#include "util/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(const char *path, size_t limit, text *content, failure *why)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return fail(why, "%s: %s", path, strerror(errno));
    char block[1 << 16];
    size_t total = 0, count = 0;
    do {
        count = fread(block, 1, sizeof block, stream);
        text_add_bytes(content, block, count);
        total += count;
    } while (count == sizeof block && total <= limit);
    int error = ferror(stream) ? errno : 0;
    fclose(stream);
    if (error)
        return fail(why, "%s: %s", path, strerror(error));
    return total <= limit || fail(why, "%s: longer than the limit of %zu bytes", path, limit);
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool folder_make(const char *path, failure *why)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) || fail(why, "%s: not a folder", path);
    char *parent = path_folder(path);
    bool made = (string_equal(parent, path) || folder_make(parent, why)) &&
                (mkdir(path, 0777) == 0 || errno == EEXIST ||
                 fail(why, "%s: cannot make the folder: %s", path, strerror(errno)));
    free(parent);
    return made;
}

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

path_list folder_list(arena *memory, const char *path, const char *prefix)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    path_list found = {arena_new(memory, count < 0 ? 0 : (size_t)count, sizeof *found.items), 0};
    for (int i = 0; i < count; i++) {
        if (string_starts_with(entries[i]->d_name, prefix))
            found.items[found.count++] = arena_printf(memory, "%s/%s", path, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return found;
}

void folder_remove_files(const char *path, const char *prefix, const char *keep)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (string_starts_with(entry->d_name, prefix) &&
            !(keep && string_starts_with(entry->d_name, keep)))
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

char *path_join(const char *folder, const char *path)
{
    if (*path == '/' || !*folder || string_equal(folder, "."))
        return string_printf("%s", path);
    return string_printf("%s%s%s", folder, string_ends_with(folder, "/") ? "" : "/", path);
}

char *path_absolute(const char *path)
{
    char *current = getcwd(NULL, 0);
    char *absolute = string_equal(path, ".") && current ? string_printf("%s", current)
                                                        : path_join(current ? current : "", path);
    free(current);
    return absolute;
}

static char *path_part(const char *path, char *(*part)(char *))
{
    char *copy = string_printf("%s", path);
    char *found = string_printf("%s", part(copy));
    free(copy);
    return found;
}

char *path_folder(const char *path)
{
    return path_part(path, dirname);
}

char *path_stem(const char *path)
{
    char *stem = path_part(path, basename);
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    return stem;
}

static char *draft_prefix(const char *path)
{
    char *name = path_part(path, basename);
    char *prefix = string_printf(".%.200s.draft-", name);
    free(name);
    return prefix;
}

/* A draft that is being written is locked. */
void drafts_remove(const char *path)
{
    arena memory = {0};
    path_list drafts = folder_list(&memory, arena_keep(&memory, path_folder(path)),
                                   arena_keep(&memory, draft_prefix(path)));
    for (size_t i = 0; i < drafts.count; i++) {
        int file = open(drafts.items[i], O_RDWR | O_CLOEXEC);
        if (file < 0)
            continue;
        if (flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            unlink(drafts.items[i]);
        close(file);
    }
    arena_free(&memory);
}

/* For the signal handler. Any beyond these is left to drafts_remove. */
static _Atomic(char *) open_drafts[256];
static pid_t drafting_process;

static void remove_open_drafts(int cause)
{
    for (size_t i = 0; getpid() == drafting_process && i < LENGTH(open_drafts); i++) {
        const char *path = atomic_exchange(&open_drafts[i], NULL);
        if (path)
            unlink(path);
    }
    raise(cause);
}

static void watch_for_interruptions(void)
{
    static const int causes[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    struct sigaction before,
        removing = {.sa_handler = remove_open_drafts, .sa_flags = (int)SA_RESETHAND};
    sigfillset(&removing.sa_mask);
    drafting_process = getpid();
    for (size_t i = 0; i < LENGTH(causes); i++)
        if (sigaction(causes[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(causes[i], &removing, NULL);
}

/* Puts `to` in the first place that holds `from`. */
static void swap_open_draft(char *from, char *to)
{
    for (size_t i = 0; i < LENGTH(open_drafts); i++)
        if (atomic_compare_exchange_strong(&open_drafts[i], &(char *){from}, to))
            return;
}

bool draft_open(draft *self, const char *path, failure *why)
{
    *self = (draft){0};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!*path || string_ends_with(path, "/") || (exists && !S_ISREG(status.st_mode)))
        return fail(why, "%s: cannot write: it is a folder or a device, not a file", path);
    /* A rename would replace a link, not the file that it points to. */
    self->path = exists ? realpath(path, NULL) : NULL;
    if (!self->path)
        self->path = string_printf("%s", path);

    char *folder = path_folder(self->path), *prefix = draft_prefix(self->path);
    uint64_t tag = 0;
    if (folder_make(folder, why)) {
        bool tagged = getentropy(&tag, sizeof tag) == 0;
        self->temporary = string_printf("%s/%s%016" PRIx64, folder, prefix, tag);
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, watch_for_interruptions);
        swap_open_draft(NULL, self->temporary);
        self->stream = tagged ? fopen(self->temporary, "wbxe") : NULL;
        if (self->stream)
            flock(fileno(self->stream), LOCK_EX | LOCK_NB);
        else
            failure_set(why, "%s: cannot write: %s", path, strerror(errno));
    }
    free(folder);
    free(prefix);
    if (self->stream)
        return true;
    draft_discard(self);
    return false;
}

void draft_discard(draft *self)
{
    if (self->stream)
        fclose(self->stream);
    if (self->temporary) {
        unlink(self->temporary);
        swap_open_draft(self->temporary, NULL);
    }
    free(self->temporary);
    free(self->path);
    *self = (draft){0};
}

bool draft_publish(draft *self, failure *why)
{
    bool written = fflush(self->stream) == 0 && !ferror(self->stream) &&
                   fsync(fileno(self->stream)) == 0 && rename(self->temporary, self->path) == 0;
    if (!written)
        failure_set(why, "%s: cannot write: %s", self->path, strerror(errno));
    draft_discard(self);
    return written;
}

bool file_publish(const char *path, const void *bytes, size_t count, failure *why)
{
    draft file;
    if (!draft_open(&file, path, why))
        return false;
    if (count)
        fwrite(bytes, 1, count, file.stream);
    return draft_publish(&file, why);
}

bool file_duplicate(const char *from, const char *to, failure *why)
{
    draft copy;
    if (!draft_open(&copy, to, why))
        return false;
    if (linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW) == 0) {
        draft_discard(&copy);
        return true;
    }
    FILE *original = fopen(from, "rbe");
    char block[1 << 16];
    while (original && !feof(original) && !ferror(original))
        fwrite(block, 1, fread(block, 1, sizeof block, original), copy.stream);
    bool copied = original && !ferror(original) ? draft_publish(&copy, why)
                                                : fail(why, "%s: %s", from, strerror(errno));
    if (original)
        fclose(original);
    draft_discard(&copy);
    return copied;
}

bool file_check_writable(const char *path, failure *why)
{
    draft file;
    if (!draft_open(&file, path, why))
        return false;
    draft_discard(&file);
    return true;
}
