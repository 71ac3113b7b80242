#include "run/parts.h"

#include "run/progress.h"
#include "run/rows.h"
#include "util/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct parts {
    const plan *plan;
    char *folder, *lock_path, *prefix;
    int lock;
    bool *done;
    bool exist;
    result saved, waiting; /* rows; `waiting` also lists its units */
    double saved_at, added_at;
};

static const double seconds_between_saves = 1;

/* The holder removes the lock file as it ends, so a lock counts only if its file is still there.
 * A file system with no locks fails flock; the output is still replaced whole or not at all. */
static bool take_lock(parts *self, const char *output, failure *why)
{
    for (;;) {
        if (!folder_make(self->folder, why))
            return false;
        self->lock = open(self->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (self->lock < 0 && errno == ENOENT)
            continue;
        if (self->lock < 0)
            return fail(why, "%s: cannot write: %s", self->lock_path, strerror(errno));
        if (flock(self->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            say_note("another run is writing %s; waiting for it to end", output);
            TEMP_FAILURE_RETRY(flock(self->lock, LOCK_EX));
        }
        struct stat held, named;
        if (fstat(self->lock, &held) == 0 && stat(self->lock_path, &named) == 0 &&
            held.st_ino == named.st_ino)
            return true;
        close(self->lock);
        self->lock = -1;
    }
}

static void start_waiting(parts *self)
{
    result_free(&self->waiting);
    rows_create(self->plan->grid.kind, &self->waiting);
    table *units = table_create("units");
    table_add_column(units, "index", COLUMN_INTEGER);
    result_add_table(&self->waiting, units);
    result_set(&self->waiting, "weir_version", WEIR_VERSION);
    self->saved_at = self->added_at = wall_seconds();
}

parts *parts_open(const char *output, const plan *work, const result *described, failure *why)
{
    parts *self = memory_new(1, sizeof *self);
    self->plan = work;
    self->lock = -1;
    self->folder = string_printf("%s.parts", output);
    self->lock_path = path_join(self->folder, "lock");
    self->prefix = string_printf("part-%s-%zu-%zu-", result_get(described, "fingerprint"),
                                 work->share.index, work->share.count);
    self->done = memory_new(work->unit_count, sizeof *self->done);
    if (!take_lock(self, output, why)) {
        parts_close(self);
        return NULL;
    }
    drafts_remove(output);
    folder_remove_files(self->folder, ".part-", NULL);
    rows_create(work->grid.kind, &self->saved);
    start_waiting(self);
    return self;
}

static bool adopt(parts *self, const result *part)
{
    if (!rows_fit(&self->waiting, part, &self->plan->grid))
        return false;
    const table *units = result_table(part, "units");
    const int64_t *indices = table_find(units, "index")->integers;
    for (size_t i = 0; i < units->rows; i++)
        if ((uint64_t)indices[i] >= self->plan->unit_count || self->done[indices[i]])
            return false;
    for (size_t i = 0; i < units->rows; i++)
        self->done[indices[i]] = true;
    rows_append(&self->saved, part);
    return self->exist = true;
}

const bool *parts_resume(parts *self)
{
    DIR *folder = opendir(self->folder);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        if (!string_starts_with(entry->d_name, self->prefix))
            continue;
        char *path = path_join(self->folder, entry->d_name);
        result part;
        failure why;
        if (!result_load(path, &part, &why) || !adopt(self, &part)) {
            say_warning("%s does not read back; its work is done again", path);
            unlink(path);
        }
        result_free(&part);
        free(path);
    }
    if (folder)
        closedir(folder);
    return self->done;
}

static bool save_waiting(parts *self, failure *why)
{
    const table *units = result_table(&self->waiting, "units");
    if (!units->rows)
        return true;
    char *path = string_printf("%s/%s%lld.h5", self->folder, self->prefix,
                               (long long)units->columns[0]->integers[0]);
    bool saved = result_save(&self->waiting, path, why);
    free(path);
    if (!saved)
        return false;
    self->exist = true;
    rows_append(&self->saved, &self->waiting);
    start_waiting(self);
    return true;
}

bool parts_add(void *context, size_t unit_index, const result *rows, failure *why)
{
    parts *self = context;
    for (size_t i = 0; i < rows->table_count; i++)
        table_append(self->waiting.tables[i], rows->tables[i]);
    table *units = result_table(&self->waiting, "units");
    size_t row = table_add_rows(units, 1);
    units->columns[0]->integers[row] = (int64_t)unit_index;

    /* The next unit will probably take as long as this one, so save now if that would be late. */
    double now = wall_seconds(), next_at = 2 * now - self->added_at;
    self->added_at = now;
    return next_at - self->saved_at < seconds_between_saves || save_waiting(self, why);
}

bool parts_flush(parts *self, failure *why)
{
    return !self->exist || save_waiting(self, why);
}

void parts_take_rows(parts *self, result *rows)
{
    rows_append(&self->saved, &self->waiting);
    start_waiting(self);
    *rows = self->saved;
    self->saved = (result){0};
}

void parts_remove(parts *self, bool others_too)
{
    folder_remove_files(self->folder, others_too ? "part-" : self->prefix, NULL);
    self->exist = false;
}

void parts_close(parts *self)
{
    if (!self)
        return;
    if (self->lock >= 0) {
        unlink(self->lock_path);
        rmdir(self->folder); /* it stays while it has parts */
        close(self->lock);
    }
    result_free(&self->saved);
    result_free(&self->waiting);
    free(self->folder);
    free(self->lock_path);
    free(self->prefix);
    free(self->done);
    free(self);
}
