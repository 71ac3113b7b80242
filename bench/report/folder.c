#include "report/folder.h"

#include "report/plot/figure.h"
#include "report/tables/sheet.h"
#include "util/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define LIST_NAME ".weir-files"

enum {
    LARGEST_FILE = 1 << 30
};

/* A line of the list: three hashes, and the file's name. */
typedef struct {
    uint64_t content, result, origin;
    const char *name;
} entry;

typedef struct {
    arena memory;
    const destination *where;
    name_list inputs;
    uint64_t result, origin;
    const char *title, *earlier_title;
    entry *entries; /* those that were read, and then those to be written */
    size_t earlier, count, capacity;
} folder;

static const char *path_of(folder *self, const char *name)
{
    return arena_printf(&self->memory, "%s/%s", self->where->folder, name);
}

static const char *file_name(folder *self, const char *stem, const char *extension)
{
    return arena_printf(&self->memory, "%s.%s", stem, extension);
}

static uint64_t hash_of(const char *string)
{
    return XXH3_64bits(string, strlen(string));
}

/* False unless it is a plain file that can be read. `content` is to be freed either way. */
static bool read_content(folder *self, const char *name, text *content)
{
    struct stat status;
    failure unreadable;
    return stat(path_of(self, name), &status) == 0 && S_ISREG(status.st_mode) &&
           file_read(path_of(self, name), LARGEST_FILE, content, &unreadable);
}

static void add_entry(folder *self, entry added)
{
    self->entries = memory_reserve(self->entries, &self->capacity, self->count + 1, sizeof added);
    self->entries[self->count++] = added;
}

static void read_list(folder *self)
{
    text list = {0};
    read_content(self, LIST_NAME, &list);
    name_list lines = names_split(&self->memory, text_string(&list), "\r\n");
    free(list.bytes);
    self->earlier_title = lines.count ? lines.items[0] : "";
    for (size_t i = 1; i < lines.count; i++) {
        name_list words = names_split(&self->memory, lines.items[i], " ");
        if (words.count == 4 && !strchr(words.items[3], '/'))
            add_entry(self, (entry){strtoull(words.items[0], NULL, 16),
                                    strtoull(words.items[1], NULL, 16),
                                    strtoull(words.items[2], NULL, 16), words.items[3]});
    }
    self->earlier = self->count;
}

static bool write_list(folder *self, failure *why)
{
    text list = {0};
    text_printf(&list, "%s\n", self->title);
    for (size_t i = 0; i < self->count; i++) {
        const entry *each = &self->entries[i];
        if (each->name)
            text_printf(&list, "%016" PRIx64 " %016" PRIx64 " %016" PRIx64 " %s\n", each->content,
                        each->result, each->origin, each->name);
    }
    bool written = file_publish(path_of(self, LIST_NAME), list.bytes, list.length, why);
    free(list.bytes);
    return written;
}

static bool is_listed(const folder *self, const char *name, const text *content)
{
    uint64_t hash = content ? XXH3_64bits(content->bytes, content->length) : 0;
    for (size_t i = 0; i < self->count; i++)
        if (self->entries[i].name && string_equal(self->entries[i].name, name) &&
            (!content || self->entries[i].content == hash))
            return true;
    return false;
}

static bool opens_with(folder *self, const char *name, const char *opening)
{
    text content = {0};
    bool found = !is_listed(self, name, NULL) && read_content(self, name, &content) &&
                 string_starts_with(text_string(&content), opening);
    free(content.bytes);
    return found;
}

/* Release 1.0 kept no list. Its files are known by the script or the LaTeX table beside them, and
 * its images also by the program that drew them. */
static bool looks_like_ours(folder *self, const char *stem, const char *extension,
                            const text *content)
{
    static const struct {
        const char *extension, *mark;
    } figure_files[] = {{"gp", ""},          {"pdf", "%\xB5\xED\xAE\xFB"}, /* cairo's second line */
                        {"png", "PNG"},      {"svg", "GNUPLOT"},
                        {"caption.tex", ""}, {"caption.txt", ""}};
    enum {
        HEAD = 400
    };
    for (size_t i = 0; i < LENGTH(figure_files); i++)
        if (string_equal(extension, figure_files[i].extension))
            return memmem(text_string(content), content->length < HEAD ? content->length : HEAD,
                          figure_files[i].mark, strlen(figure_files[i].mark)) &&
                   opens_with(self, file_name(self, stem, "gp"), SCRIPT_OPENING);
    return opens_with(self, file_name(self, stem, "tex"), LATEX_OPENING);
}

static bool is_input(folder *self, const char *name)
{
    for (size_t i = 0; i < self->inputs.count; i++)
        if (file_is_same(self->inputs.items[i], path_of(self, name)))
            return true;
    return false;
}

/* A file of 1.0's that passes joins the list, so that it stays known once its script is new. */
static bool check_file(folder *self, const char *stem, const char *extension, entry *adopted,
                       failure *why)
{
    const char *name = file_name(self, stem, extension), *path = path_of(self, name);
    if (is_input(self, name))
        return fail(why, "'%s' would replace the input %s; rename it", stem, path);
    if (!file_exists(path))
        return true;
    text content = {0};
    bool listed = is_listed(self, name, NULL);
    bool ours = read_content(self, name, &content) &&
                (listed ? is_listed(self, name, &content)
                        : looks_like_ours(self, stem, extension, &content));
    if (ours && !listed)
        *adopted =
            (entry){XXH3_64bits(content.bytes, content.length), self->result, self->origin, name};
    free(content.bytes);
    return ours ||
           fail(why,
                "%s %s, so '%s' is not written; move the file away, or choose another name or "
                "folder",
                path, listed ? "has been changed since weir wrote it" : "is not weir's", stem);
}

/* False if it would replace a file that is not ours. */
static bool admit(folder *self, exhibit *own)
{
    entry adopted[MAX_EXHIBIT_FILES] = {0};
    for (size_t i = 0; i < own->count; i++)
        if (!check_file(self, own->name, own->files[i].extension, &adopted[i], &own->why))
            return false;
    for (size_t i = 0; i < own->count; i++)
        if (adopted[i].name)
            add_entry(self, adopted[i]);
    return true;
}

static void write_files(folder *self, exhibit *own)
{
    failure why;
    for (const exhibit_file *file = own->files; file < own->files + own->count; file++)
        if (file->bytes && !file_publish(path_of(self, file_name(self, own->name, file->extension)),
                                         file->bytes, file->length, &why)) {
            own->why = why;
            return;
        }
}

static bool is_current(const folder *self, const entry *own, const exhibit *all, size_t count)
{
    if (own->result != self->result)
        return false;
    if (own >= self->entries + self->earlier)
        return true;
    /* A figure that was drawn again has all its files new. One that failed keeps what it had. */
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(all[i].name);
        if (strncmp(own->name, all[i].name, length) == 0 && own->name[length] == '.' &&
            *all[i].why.message)
            return true;
        if (strncmp(own->name, all[i].name, length) == 0 &&
            string_starts_with(own->name + length, ".caption."))
            return false;
    }
    return self->where->chosen || own->origin != self->origin;
}

/* Later entries come first, so that a file that was just written is kept. Returns how many files of
 * other results went. */
static size_t remove_stale(folder *self, const exhibit *all, size_t count)
{
    name_list settled = {0};
    size_t removed = 0;
    for (size_t i = self->count; i-- > 0;) {
        entry *own = &self->entries[i];
        text content = {0};
        bool unchanged = !names_have(settled, own->name) &&
                         read_content(self, own->name, &content) &&
                         XXH3_64bits(content.bytes, content.length) == own->content;
        free(content.bytes);
        /* A file that was changed stays listed, so that it is not taken for one of 1.0's. */
        bool stays = !names_have(settled, own->name) && file_exists(path_of(self, own->name));
        if (unchanged)
            names_add(&self->memory, &settled, own->name);
        if (unchanged && !is_current(self, own, all, count) && !is_input(self, own->name)) {
            stays = unlink(path_of(self, own->name)) != 0;
            removed += !stays && own->result != self->result;
        }
        own->name = stays ? own->name : NULL;
    }
    return removed;
}

/* They may have been edited, and nothing says whether. */
static void mention_unlisted(folder *self)
{
    path_list all = folder_list(&self->memory, self->where->folder, "");
    name_list unlisted = {0};
    for (size_t i = 0; i < all.count; i++) {
        const char *name = strrchr(all.items[i], '/') + 1;
        if (string_ends_with(name, ".gp") && opens_with(self, name, SCRIPT_OPENING))
            names_add(&self->memory, &unlisted, arena_keep(&self->memory, path_stem(name)));
    }
    if (unlisted.count)
        say_note("%s also holds earlier figures, which may show another result: %s",
                 self->where->folder, names_join(&self->memory, unlisted, ", "));
}

static void identify(folder *self, const subject *topic)
{
    arena *memory = &self->memory;
    name_list names = {0}, marks = {0};
    self->inputs = self->where->inputs;
    for (const subject_run *run = topic->runs; run < topic->runs + topic->run_count; run++) {
        names_add(memory, &names, result_get(run->data, "name"));
        names_add(memory, &marks, result_get(run->data, "fingerprint"));
        names_add(memory, &marks, result_get(run->data, "shard"));
        for (size_t i = 0; i < config_length(run->inputs); i++) {
            const config_node *file = config_find(config_item(run->inputs, i), "file");
            if (file)
                names_add(memory, &self->inputs,
                          arena_keep(memory, path_join(result_get(run->data, "config_folder"),
                                                       file->text)));
        }
    }
    const char *joined = names_join(memory, names, " + ");
    self->title = arena_printf(memory, "result '%.*s'", (int)strcspn(joined, "\n"), joined);
    self->result = hash_of(names_join(memory, marks, " "));
    self->origin = hash_of(self->where->origin ? self->where->origin : "");
}

static bool publish(folder *self, exhibit *all, size_t count, failure *why)
{
    read_list(self);
    bool had_list = self->earlier, other = false;
    for (size_t i = 0; i < self->earlier; i++)
        other |= self->entries[i].result != self->result;
    bool *admitted = arena_new(&self->memory, count + 1, sizeof *admitted), any = false;
    for (size_t i = 0; i < count; i++) {
        admitted[i] = admit(self, &all[i]);
        any |= admitted[i] && all[i].count;
    }
    /* If nothing can be written, nothing is removed. */
    if (!any && (count || !had_list))
        return true;
    self->earlier = self->count;
    for (size_t i = 0; i < count; i++)
        for (const exhibit_file *file = all[i].files;
             admitted[i] && file < all[i].files + all[i].count; file++)
            if (file->bytes)
                add_entry(self,
                          (entry){XXH3_64bits(file->bytes, file->length), self->result,
                                  self->origin, file_name(self, all[i].name, file->extension)});
    /* The list has the old and the new hashes first, so that it is right wherever a kill falls. */
    if (!write_list(self, why))
        return false;
    for (size_t i = 0; i < count; i++)
        if (admitted[i])
            write_files(self, &all[i]);
    size_t removed = remove_stale(self, all, count);
    if (other)
        say_note("%s showed another %s before%s", self->where->folder, self->earlier_title,
                 removed ? arena_printf(&self->memory, "; its %zu other files are removed", removed)
                         : "");
    if (!had_list || other)
        mention_unlisted(self);
    return write_list(self, why);
}

bool folder_publish(const subject *topic, const destination *where, exhibit *all, size_t count,
                    failure *why)
{
    if (!folder_make(where->folder, why))
        return false;
    /* Others that draw into this folder wait, where the file system has locks. */
    int lock = open(where->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    folder self = {.where = where};
    identify(&self, topic);
    bool kept = publish(&self, all, count, why);
    if (lock >= 0)
        close(lock);
    free(self.entries);
    arena_free(&self.memory);
    return kept;
}
