/* Opens a result, and reads it through the isolated process of result_serve.c. */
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

typedef struct {
    const column *outline; /* NULL if it does not fit its table */
    size_t cell_bytes;
} stored_column;

struct result_file {
    char *path;
    isolated reader;
    pthread_mutex_t lock;
    stored_column *columns; /* as the reader numbers them */
    size_t column_count, capacity;
};

void result_file_close(struct result_file *self)
{
    if (!self)
        return;
    isolated_end(&self->reader);
    pthread_mutex_destroy(&self->lock);
    free(self->columns);
    free(self->path);
    free(self);
}

static bool fail_as_damaged(const struct result_file *self, failure *why)
{
    return fail(why, "%s: damaged: a part of it fails its checksum or cannot be read", self->path);
}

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
            return fail_as_damaged(file, why);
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
                self->latest ? take_column(self, &entry, name, why) : fail_as_damaged(file, why);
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
                                         .lock = PTHREAD_MUTEX_INITIALIZER};
    return socket_receive(reader.socket, version, sizeof *version) ||
           fail_as_damaged(opened->file, why);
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

bool result_load(const char *path, result *loaded, failure *why)
{
    result opened;
    bool read = result_open(path, &opened, why);
    *loaded = (result){.has_additions = opened.has_additions,
                       .has_additions_in_tables = opened.has_additions_in_tables};
    result_copy_attributes(loaded, &opened);
    for (size_t i = 0; read && i < opened.table_count; i++) {
        result_add_table(loaded, result_piece(&opened, opened.tables[i]->name, NULL, 0));
        read = result_read(&opened, 0, opened.tables[i]->rows, loaded->tables[i], why);
    }
    result_free(&opened);
    if (!read)
        result_free(loaded);
    return read;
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

static bool receive_words(int socket, size_t width, column *into, size_t first, size_t count)
{
    char *block = memory_resize(NULL, count, width), *word = memory_new(width + 1, 1);
    bool received = socket_receive(socket, block, count * width);
    uint32_t code = 0;
    for (size_t i = 0; received && i < count; i++) {
        if (memcmp(word, block + i * width, width) != 0)
            code = dictionary_code(&into->words, memcpy(word, block + i * width, width));
        column_set_code(into, first + i, code);
    }
    free(word);
    free(block);
    return received;
}

/* All columns are asked for at once, so that the reader need not wait between them. */
static bool fetch(struct result_file *self, const cell_request *requests, table *piece)
{
    int socket = self->reader.socket;
    size_t at = piece->rows, count = requests->count;
    bool fetched = socket_send(socket, requests, piece->column_count * sizeof *requests);
    for (size_t i = 0; fetched && i < piece->column_count; i++) {
        column *into = piece->columns[i];
        size_t width = self->columns[requests[i].column].cell_bytes;
        fetched = into->type == COLUMN_TEXT
                      ? receive_words(socket, width, into, at, count)
                      : socket_receive(socket, into->reals + at, count * sizeof *into->reals);
    }
    piece->rows += count;
    return fetched;
}

bool result_file_read(struct result_file *self, const table *outline, size_t first, size_t count,
                      table *piece, failure *why)
{
    cell_request *requests = memory_new(piece->column_count, sizeof *requests);
    for (size_t i = 0; i < piece->column_count; i++) {
        const column *wanted = table_find(outline, piece->columns[i]->name);
        while (self->columns[requests[i].column].outline != wanted)
            requests[i].column++;
    }
    table_reserve(piece, count);
    bool read = true;
    pthread_mutex_lock(&self->lock);
    while (read && piece->column_count && piece->rows < count) {
        size_t left = count - piece->rows;
        for (size_t i = 0; i < piece->column_count; i++) {
            requests[i].first = first + piece->rows;
            requests[i].count = left < PIECE_ROWS ? left : PIECE_ROWS;
        }
        read = fetch(self, requests, piece);
    }
    pthread_mutex_unlock(&self->lock);
    free(requests);
    piece->rows = read ? count : 0;
    return read || fail_as_damaged(self, why);
}

bool result_reads_back(const result *self, failure *why)
{
    struct result_file *file = self->file;
    bool read = true;
    pthread_mutex_lock(&file->lock);
    for (size_t i = 0; read && i < file->column_count; i++) {
        cell_request request = {i, 0, CHECK_ALL};
        char done;
        read = !file->columns[i].outline ||
               (socket_send(file->reader.socket, &request, sizeof request) &&
                socket_receive(file->reader.socket, &done, 1));
    }
    pthread_mutex_unlock(&file->lock);
    return read || fail_as_damaged(file, why);
}
