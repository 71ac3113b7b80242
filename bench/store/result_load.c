/* Opens a result, through the isolated process of result_serve.c. */
#include "config/yaml.h"
#include "store/isolation.h"
#include "store/result.h"
#include "store/result_file.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The members of a file, as they are listed. The schema says which of them weir wrote. */
typedef struct {
    result *into;
    arena memory;
    const config_node *schema;
    table *latest;
    size_t rows; /* of the latest table, which must seem empty while it gains columns */
} listing;

static bool is_own_table(const listing *self, const char *name)
{
    return string_equal(name, "summary") || config_find(config_find(self->schema, "tables"), name);
}

static bool is_own_column(const listing *self, const char *name)
{
    static const char *const unlisted[] = {"rate",   "epsilon", "delta",   "output", "cell",
                                           "method", "bound",   "moments", "metric", "mean",
                                           "ci_low", "ci_high", "n_trials"};
    const config_node *tables = config_find(self->schema, "tables");
    bool own = config_find(config_find(self->schema, "axes"), name) != NULL;
    for (size_t i = 0; i < LENGTH(unlisted); i++)
        own |= string_equal(name, unlisted[i]);
    for (size_t i = 0; tables && i < tables->count; i++)
        own |= config_find(tables->items[i], name) &&
               (string_equal(self->latest->name, tables->items[i]->key) ||
                string_equal(self->latest->name, "summary"));
    return own && is_own_table(self, self->latest->name);
}

static void note_addition(const listing *self, bool in_table)
{
    self->into->has_additions = true;
    self->into->has_additions_in_tables |= in_table;
}

static void end_table(listing *self)
{
    if (self->latest)
        self->latest->rows = self->rows;
    self->latest = NULL;
}

static bool take_table(listing *self, const file_entry *entry, const char *name, failure *why)
{
    if (!self->schema) {
        const char *yaml = result_get(self->into, "schema");
        failure unread; /* whoever needs the schema says so */
        self->schema = config_parse(&self->memory, "schema", yaml, strlen(yaml), &unread);
    }
    end_table(self);
    if (!is_own_table(self, name) || entry->attribute_count)
        note_addition(self, false);
    if (entry->type == ENTRY_NO_TABLE)
        return !is_own_table(self, name) ||
               fail(why, "%s: damaged: %s is no table", self->into->file->path, name);
    self->rows = 0;
    result_add_table(self->into, self->latest = table_create(name));
    return true;
}

static bool take_column(listing *self, const file_entry *entry, const char *name, failure *why)
{
    struct result_file *file = self->into->file;
    bool fits =
        entry->type == ENTRY_COLUMN && (!self->latest->column_count || entry->rows == self->rows);
    if (entry->type == ENTRY_COLUMN) {
        file->columns = memory_reserve(file->columns, &file->capacity, file->column_count + 1,
                                       sizeof *file->columns);
        file->columns[file->column_count++] = (stored_column){
            fits ? table_add_column(self->latest, name, entry->cells) : NULL, entry->cell_bytes};
    }
    if (fits)
        self->rows = entry->rows;
    bool own = is_own_column(self, name), in_table = is_own_table(self, self->latest->name);
    if (!own || entry->attribute_count)
        note_addition(self, !own && in_table);
    if (entry->type == ENTRY_OUTSIDE && in_table)
        return fail(why,
                    "%s: %s/%s keeps its cells in another file (external or virtual storage), "
                    "which a result may not",
                    file->path, self->latest->name, name);
    return fits || !own ||
           fail(why, "%s: damaged: %s/%s is no column of its table", file->path, self->latest->name,
                name);
}

/* NULL if the reader has ended. */
static const char *receive_text(listing *self, uint64_t length)
{
    if (length > UINT32_MAX)
        return NULL;
    char *received = arena_new(&self->memory, length + 1, 1);
    return socket_receive(self->into->file->reader.socket, received, length) ? received : NULL;
}

static bool take_entries(listing *self, failure *why)
{
    const struct result_file *file = self->into->file;
    for (bool taken = true; taken;) {
        file_entry entry;
        const char *name, *value;
        if (!socket_receive(file->reader.socket, &entry, sizeof entry) ||
            !(name = receive_text(self, entry.name_length)) ||
            !(value = receive_text(self, entry.value_length)))
            return result_file_fail(file, why);
        if (entry.type == ENTRY_END)
            return true;
        if (entry.type == ENTRY_ATTRIBUTE)
            result_set(self->into, name, value);
        else if (entry.type == ENTRY_NO_TEXT)
            note_addition(self, false);
        else if (entry.type == ENTRY_TABLE || entry.type == ENTRY_NO_TABLE)
            taken = take_table(self, &entry, name, why);
        else
            taken =
                self->latest ? take_column(self, &entry, name, why) : result_file_fail(file, why);
    }
    return false;
}

/* `*version` is 0 or less unless the file says that it is a result. */
static bool start_reading(file_order order, result *opened, int64_t *version, failure *why)
{
    *opened = (result){0};
    *version = 0;
    struct stat status;
    if (access(order.path, R_OK) != 0 || stat(order.path, &status) != 0)
        return fail(why, "%s: %s", order.path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(why, "%s: not a weir result: it is a folder, a pipe or a device", order.path);
    isolated reader;
    if (!isolated_start(result_file_serve, &order, &reader, why))
        return false;
    opened->file = memory_new(1, sizeof *opened->file);
    *opened->file = (struct result_file){.path = string_printf("%s", order.path),
                                         .reader = reader,
                                         .lock = PTHREAD_MUTEX_INITIALIZER,
                                         .kept = {.key_size = sizeof(cell_request)}};
    return socket_receive(reader.socket, version, sizeof *version) ||
           result_file_fail(opened->file, why);
}

static bool check_version(const char *path, int64_t version, failure *why)
{
    if (version < 0)
        return fail(why, "%s: not a weir result: it is no HDF5 file, or is cut short", path);
    if (version == 0)
        return fail(why, "%s: an HDF5 file, but not a weir result", path);
    return version <= RESULT_FORMAT_VERSION ||
           fail(why,
                "%s: its format is version %" PRId64
                ", and this weir reads up to %d; install a newer one",
                path, version, RESULT_FORMAT_VERSION);
}

static bool open_file(file_order order, result *opened, failure *why)
{
    int64_t version;
    listing members = {.into = opened};
    bool read = start_reading(order, opened, &version, why) &&
                check_version(order.path, version, why) && take_entries(&members, why);
    end_table(&members);
    arena_free(&members.memory);
    if (read)
        result_upgrade(opened);
    else
        result_free(opened);
    return read;
}

bool result_open(const char *path, result *opened, failure *why)
{
    return open_file((file_order){path, true}, opened, why);
}

bool result_load_attributes(const char *path, result *loaded, failure *why)
{
    bool read = open_file((file_order){path, false}, loaded, why);
    result_file_close(loaded->file);
    loaded->file = NULL;
    return read;
}

bool result_is_at(const char *path)
{
    result opened;
    int64_t version;
    failure unread;
    bool says_so = start_reading((file_order){path, false}, &opened, &version, &unread);
    result_free(&opened);
    return says_so && version > 0;
}
