#include "run/output.h"

#include "run/assemble.h"
#include "run/previous.h"
#include "run/provenance.h"
#include "store/result_writer.h"
#include "util/lock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool output_check(const char *path, failure *why)
{
    if (!file_check_writable(path, why))
        return false;
    return !file_exists(path) || result_is_at(path) ||
           fail(why,
                "%s: it exists and is not a weir result; remove it, or name another file with -o",
                path);
}

output output_at(const char *path, const ledger *wanted, const result *described)
{
    output self = {.path = path, .wanted = wanted, .described = described, .lock = -1};
    self.parts_folder = arena_printf(&self.memory, "%s.parts", path);
    return self;
}

static const char *lock_path(output *self)
{
    return arena_printf(&self->memory, "%s/lock", self->parts_folder);
}

bool output_lock(output *self, failure *why)
{
    if ((self->lock = lock_take(lock_path(self), self->path, why)) < 0)
        return false;
    drafts_remove(self->path);
    folder_remove_files(self->parts_folder, ".part-", NULL);
    self->store = row_store_create(self->wanted->grid->kind, self->parts_folder, self->path);
    return true;
}

void output_close(output *self)
{
    row_store_destroy(self->store);
    if (self->lock >= 0) {
        lock_release(lock_path(self), self->lock);
        rmdir(self->parts_folder); /* it stays while it has parts */
    }
    reuse_destroy(self->missing);
    row_index_free(&self->rows);
    free(self->earlier);
    arena_free(&self->memory);
}

static void add_earlier(output *self, earlier_file added)
{
    self->earlier = memory_reserve(self->earlier, &self->earlier_capacity, self->earlier_count + 1,
                                   sizeof added);
    self->earlier[self->earlier_count++] = added;
}

const char *output_name_part(output *self)
{
    const char *path;
    size_t number = self->earlier_count;
    do
        path = arena_printf(&self->memory, "%s/part-%.8s-%06zu.h5", self->parts_folder,
                            result_get(self->described, "fingerprint"), number++);
    while (file_exists(path));
    add_earlier(self, (earlier_file){path, .is_part = true, .is_kept = true});
    return path;
}

static bool is_donor(output *self, donor *found)
{
    if (!donor_read(found, self->wanted->grid->kind))
        return false;
    if (!self->missing)
        self->missing = reuse_create(self->wanted);
    return true;
}

bool output_take(output *self, const char *path, failure *why)
{
    donor found = {0};
    bool damaged;
    bool taken = result_open(path, &found.file, why) &&
                 (is_donor(self, &found) || fail(why, "%s: damaged: it lacks a column", path)) &&
                 reuse_take(self->missing, &found, self->store, &self->rows, &damaged, why);
    donor_close(&found);
    return taken;
}

static bool is_shard(const result *described)
{
    return *result_get(described, "shard");
}

/* A column that a user added to a table fits the new one only if that has the same rows. */
static bool keeps_all_of(const output *self, const donor *found)
{
    return provenance_matches(&found->file, self->described) ||
           (!is_shard(self->described) && !found->file.has_additions_in_tables &&
            reuse_keeps_all_of(self->missing, found));
}

/* Sets `is_kept`. Fails only if the rows cannot be stored. */
static bool consult(output *self, earlier_file *file, bool taking, failure *why)
{
    donor found = {0};
    failure fault;
    bool damaged = !result_open(file->path, &found.file, &fault), stored = true;
    if (!damaged && is_donor(self, &found)) {
        double before = reuse_share(self->missing);
        stored = !taking ||
                 reuse_take(self->missing, &found, self->store, &self->rows, &damaged, &fault) ||
                 damaged;
        self->took_parts |= file->is_part && reuse_share(self->missing) > before;
        file->is_kept = !damaged && keeps_all_of(self, &found);
        self->carries_additions |= file->path == self->path && file->is_kept &&
                                   provenance_has_additions(&found.file, self->described);
    }
    donor_close(&found);
    if (damaged && taking)
        say_warning("%s does not read back, so its work is done again (%s)", file->path,
                    fault.message);
    if (!stored)
        *why = fault;
    return stored;
}

static bool wants_more(const output *self)
{
    return !self->missing || !reuse_is_complete(self->missing);
}

static bool consult_all(output *self, path_list paths, earlier_file like, bool taking, failure *why)
{
    bool stored = true;
    for (size_t i = 0; stored && i < paths.count; i++) {
        earlier_file file = like;
        file.path = paths.items[i];
        file.is_part |= string_starts_with(strrchr(file.path, '/') + 1, "part-");
        if (like.is_previous && !(taking && wants_more(self)))
            break;
        stored = consult(self, &file, taking, why);
        add_earlier(self, file);
    }
    return stored;
}

bool output_gather(output *self, bool taking, failure *why)
{
    earlier_file own = {.path = self->path};
    if (file_exists(self->path)) {
        if (!consult(self, &own, taking, why))
            return false;
        add_earlier(self, own);
    }
    return consult_all(self, parts_in(&self->memory, self->parts_folder),
                       (earlier_file){.is_part = true}, taking, why) &&
           consult_all(self, previous_files(&self->memory, self->path),
                       (earlier_file){.is_previous = true}, taking, why);
}

bool output_borrow(output *self, const char *other_path, failure *why)
{
    path_list files[] = {
        {&other_path, file_exists(other_path)},
        parts_in(&self->memory, arena_printf(&self->memory, "%s.parts", other_path)),
        previous_files(&self->memory, other_path)};
    for (size_t i = 0; i < LENGTH(files); i++)
        for (size_t j = 0; j < files[i].count && wants_more(self); j++)
            if (!consult(self, &(earlier_file){.path = files[i].items[j]}, true, why))
                return false;
    return true;
}

/* The file stays where it is too, until the new result takes its place. */
static bool set_result_aside(output *self, const char *entry, failure *why)
{
    const char *kept = arena_printf(&self->memory, "%s.h5", entry);
    if (!file_duplicate(self->path, kept, why))
        return false;
    say_note("%s holds what the new result lacks; moved it to %s", self->path, kept);
    return true;
}

static bool clear_parts(output *self, const char *entry, bool *moved, failure *why)
{
    const char *folder = arena_printf(&self->memory, "%s.parts", entry);
    size_t count = 0;
    for (size_t i = 0; i < self->earlier_count; i++) {
        const earlier_file *file = &self->earlier[i];
        if (file->is_part && file->is_kept) {
            unlink(file->path);
            if (file->is_previous)
                rmdir(arena_keep(&self->memory, path_folder(file->path)));
        } else if (file->is_part && !file->is_previous) {
            const char *to = arena_printf(&self->memory, "%s%s", folder, strrchr(file->path, '/'));
            if (!folder_make(folder, why))
                return false;
            if (rename(file->path, to) != 0)
                return fail(why, "%s: cannot write: %s", to, strerror(errno));
            count++;
        }
    }
    if (count)
        say_note("%s holds what the new result lacks; moved it to %s", self->parts_folder, folder);
    *moved |= count > 0;
    return true;
}

static bool finish(output *self, const char *entry, bool moved, failure *why)
{
    bool cleared = clear_parts(self, entry, &moved, why);
    if (moved)
        previous_prune(self->path, self->described);
    return cleared;
}

bool output_tidy(output *self, failure *why)
{
    return consult_all(self, parts_in(&self->memory, self->parts_folder),
                       (earlier_file){.is_part = true}, false, why) &&
           finish(self, previous_next(&self->memory, self->path), false, why);
}

bool output_publish(output *self, result *copy, failure *why)
{
    reuse_destroy(self->missing);
    self->missing = NULL;
    assembly whole = {self->store,     &self->rows,
                      self->wanted,    self->wanted,
                      self->described, is_shard(self->described) ? FORM_SHARD : FORM_WHOLE};
    bool loses =
        self->earlier_count && self->earlier->path == self->path && !self->earlier->is_kept;
    const char *entry = previous_next(&self->memory, self->path);
    draft file;
    if (!draft_open(&file, self->path, why))
        return false;
    bool published = assemble_into_draft(&whole, &file, copy, why) &&
                     (!self->carries_additions || result_copy_additions(self->path, &file, why)) &&
                     (!loses || set_result_aside(self, entry, why)) && draft_publish(&file, why);
    draft_discard(&file);
    return published && finish(self, entry, loses, why);
}
