#include "run/previous.h"

#include "run/ledger.h"
#include "run/provenance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LATEST_KEPT = 3
};

typedef struct {
    unsigned long number;
    const char *result_path, *parts_folder; /* either may be NULL */
    const char *identity;                   /* of the result's numbers; "" if it has none */
    double seconds, bytes;                  /* the second counts only where the first is unknown */
    bool is_users;
} entry;

static int latest_first(const void *a, const void *b)
{
    unsigned long first = ((const entry *)a)->number, second = ((const entry *)b)->number;
    return (first < second) - (first > second);
}

static entry *list_entries(arena *memory, const char *output_path, size_t *count)
{
    const char *folder = arena_printf(memory, "%s.previous", output_path);
    path_list paths = folder_list(memory, folder, "");
    entry *entries = arena_new(memory, paths.count, sizeof *entries);
    *count = 0;
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = strrchr(paths.items[i], '/') + 1;
        size_t digits = strspn(name, "0123456789");
        bool is_result = string_equal(name + digits, ".h5");
        if (!digits || digits > 9 || !(is_result || string_equal(name + digits, ".parts")))
            continue;
        unsigned long number = strtoul(name, NULL, 10);
        if (!*count || entries[*count - 1].number != number)
            entries[(*count)++] = (entry){.number = number, .identity = ""};
        entry *own = &entries[*count - 1];
        *(is_result ? &own->result_path : &own->parts_folder) = paths.items[i];
    }
    qsort(entries, *count, sizeof *entries, latest_first);
    return entries;
}

path_list parts_in(arena *memory, const char *folder)
{
    return folder ? folder_list(memory, folder, "part-") : (path_list){0};
}

path_list previous_files(arena *memory, const char *output_path)
{
    size_t count, most = 0;
    const entry *entries = list_entries(memory, output_path, &count);
    path_list *parts = arena_new(memory, count, sizeof *parts);
    for (size_t i = 0; i < count; i++)
        most += 1 + (parts[i] = parts_in(memory, entries[i].parts_folder)).count;
    path_list files = {arena_new(memory, most, sizeof *files.items), 0};
    for (size_t i = 0; i < count; i++) {
        if (entries[i].result_path)
            files.items[files.count++] = entries[i].result_path;
        for (size_t j = 0; j < parts[i].count; j++)
            files.items[files.count++] = parts[i].items[j];
    }
    return files;
}

const char *previous_next(arena *memory, const char *output_path)
{
    size_t count;
    const entry *entries = list_entries(memory, output_path, &count);
    return arena_printf(memory, "%s.previous/%lu", output_path, count ? entries->number + 1 : 1);
}

static void weigh_file(entry *self, const char *path, const result *described)
{
    struct stat status;
    double seconds = ledger_seconds(described);
    if (!isnan(seconds))
        self->seconds += seconds;
    else if (stat(path, &status) == 0)
        self->bytes += (double)status.st_size;
}

static void weigh(arena *memory, entry *self, const result *current)
{
    result found;
    failure unread;
    if (self->result_path) {
        bool opens = result_open(self->result_path, &found, &unread);
        self->is_users =
            opens ? provenance_has_additions(&found, current) : !result_is_at(self->result_path);
        weigh_file(self, self->result_path, &found);
        if (!isnan(ledger_seconds(&found)))
            self->identity = arena_printf(memory, "%s %s", result_get(&found, "fingerprint"),
                                          result_get(&found, "shard"));
        result_free(&found);
    }
    path_list parts = parts_in(memory, self->parts_folder);
    for (size_t i = 0; i < parts.count; i++) {
        result_load_attributes(parts.items[i], &found, &unread);
        weigh_file(self, parts.items[i], &found);
        result_free(&found);
    }
}

static bool repeats_a_later(const entry *entries, size_t index)
{
    const entry *own = &entries[index];
    for (size_t i = 0; *own->identity && !own->parts_folder && i < index; i++)
        if (string_equal(entries[i].identity, own->identity))
            return true;
    return false;
}

static void remove_entry(const entry *self)
{
    if (self->result_path)
        unlink(self->result_path);
    if (self->parts_folder) {
        folder_remove_files(self->parts_folder, "part-", NULL);
        rmdir(self->parts_folder);
    }
    say_note("removed %s, to keep the last %d and the largest",
             self->result_path ? self->result_path : self->parts_folder, LATEST_KEPT);
}

/* Files of release 1.0 do not say how much work they hold, so the largest of those stays too. */
void previous_prune(const char *output_path, const result *current)
{
    arena memory = {0};
    size_t count, longest = 0, largest = 0, distinct = 0;
    entry *entries = list_entries(&memory, output_path, &count);
    for (size_t i = 0; count > LATEST_KEPT && i < count; i++) {
        weigh(&memory, &entries[i], current);
        longest = entries[i].seconds > entries[longest].seconds ? i : longest;
        largest = entries[i].bytes > entries[largest].bytes ? i : largest;
    }
    for (size_t i = 0; count > LATEST_KEPT && i < count; i++) {
        bool is_recent = !repeats_a_later(entries, i) && distinct++ < LATEST_KEPT;
        if (!is_recent && i != longest && i != largest && !entries[i].is_users)
            remove_entry(&entries[i]);
    }
    arena_free(&memory);
}
