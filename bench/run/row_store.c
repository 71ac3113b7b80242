#include "run/row_store.h"

#include "util/files.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Most stretches are short and lie near the last one read, so they come through a cache. */
    PAGE_BYTES = 16 << 10,
    CACHED_PAGES = 512,
    VISIT_BYTES = 64 << 10, /* stays in the processor's cache */
    MERGE_BYTES = 16 << 20
};

struct row_store {
    const kind *layouts;
    char *folder, *owner;
    pthread_mutex_t lock;
    dictionary column_names;
    dictionary words[MAX_TABLES * MAX_COLUMNS]; /* by the number of a column's name */
    int file;                                   /* -1 until it is needed */
    uint64_t file_bytes;
    char *recent; /* the bytes that follow those of the file */
    size_t recent_bytes;
    char *pages;
    uint64_t page_ends[CACHED_PAGES]; /* the offset at which each one's content ends; 0 if none */
};

void row_index_add(row_index *self, const row_index *more)
{
    for (size_t i = 0; i < MAX_TABLES; i++) {
        stretch_list *to = &self->tables[i];
        const stretch_list *from = &more->tables[i];
        if (!from->count)
            continue;
        to->items =
            memory_reserve(to->items, &to->capacity, to->count + from->count, sizeof(stretch));
        memcpy(to->items + to->count, from->items, from->count * sizeof(stretch));
        to->count += from->count;
    }
}

void row_index_free(row_index *self)
{
    for (size_t i = 0; i < MAX_TABLES; i++)
        free(self->tables[i].items);
    *self = (row_index){0};
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_arrival(const stretch *a, const stretch *b)
{
    return a->first_trial != b->first_trial ? compare(a->first_trial, b->first_trial)
                                            : compare(a->offset, b->offset);
}

static int by_place(const void *first, const void *second)
{
    const stretch *a = first, *b = second;
    if (a->cell != b->cell)
        return compare(a->cell, b->cell);
    return a->rank != b->rank ? compare(a->rank, b->rank) : by_arrival(a, b);
}

/* Those of one cell, in the order of their arrival. */
static void rank_unlisted(stretch *items, size_t count)
{
    numbering methods = {.key_size = sizeof items->method};
    for (size_t i = 0; i < count; i++)
        items[i].rank = UNLISTED + (uint32_t)numbering_add(&methods, &items[i].method);
    qsort(items, count, sizeof *items, by_place);
    numbering_free(&methods);
}

void row_index_sort(row_index *self)
{
    for (stretch_list *list = self->tables; list < self->tables + MAX_TABLES; list++) {
        stretch *items = list->items;
        if (list->count)
            qsort(items, list->count, sizeof *items, by_place);
        for (size_t first = 0, end = 1; first < list->count; first = end++) {
            bool mixed = false;
            for (; end < list->count && items[end].cell == items[first].cell &&
                   items[end].rank == items[first].rank;
                 end++)
                mixed |= items[end].method != items[first].method;
            if (mixed)
                rank_unlisted(items + first, end - first);
        }
    }
}

row_store *row_store_create(const kind *layouts, const char *folder, const char *owner)
{
    row_store *self = memory_new(1, sizeof *self);
    self->layouts = layouts;
    self->folder = string_printf("%s", folder);
    self->owner = string_printf("%s", owner);
    self->file = -1;
    self->recent = memory_resize(NULL, STORE_MEMORY_BYTES, 1);
    pthread_mutex_init(&self->lock, NULL);
    for (const table_layout *layout = layouts->tables; layout->name; layout++)
        assert(layout_width(layout) <= MAX_COLUMNS);
    return self;
}

void row_store_destroy(row_store *self)
{
    if (!self)
        return;
    if (self->file >= 0)
        close(self->file);
    for (size_t i = 0; i < self->column_names.count; i++)
        dictionary_free(&self->words[i]);
    dictionary_free(&self->column_names);
    pthread_mutex_destroy(&self->lock);
    free(self->recent);
    free(self->pages);
    free(self->folder);
    free(self->owner);
    free(self);
}

void row_store_enter(row_store *self)
{
    pthread_mutex_lock(&self->lock);
}

void row_store_leave(row_store *self)
{
    pthread_mutex_unlock(&self->lock);
}

dictionary *row_store_words(row_store *self, const char *column_name)
{
    dictionary *words = &self->words[dictionary_code(&self->column_names, column_name)];
    if (!words->count)
        dictionary_code(words, "");
    return words;
}

static bool write_recent(row_store *self, failure *why)
{
    if (self->file < 0) {
        char *path = path_join(self->folder, ".part-rows-XXXXXX");
        if ((self->file = mkostemp(path, O_CLOEXEC)) >= 0)
            unlink(path);
        free(path);
    }
    for (size_t done = 0; done < self->recent_bytes;) {
        ssize_t count = self->file < 0
                            ? -1
                            : pwrite(self->file, self->recent + done, self->recent_bytes - done,
                                     (off_t)(self->file_bytes + done));
        if (count < 0)
            return fail(why, "%s: cannot write: %s", self->owner, strerror(errno));
        done += (size_t)count;
    }
    self->file_bytes += self->recent_bytes;
    self->recent_bytes = 0;
    return true;
}

uint64_t *row_store_extend(row_store *self, size_t bytes, uint64_t *offset, failure *why)
{
    if (self->recent_bytes + bytes > STORE_MEMORY_BYTES && !write_recent(self, why))
        return NULL;
    *offset = self->file_bytes + self->recent_bytes;
    self->recent_bytes += bytes;
    return (uint64_t *)(self->recent + self->recent_bytes - bytes);
}

static bool read_directly(const row_store *self, uint64_t offset, size_t bytes, void *into)
{
    return pread(self->file, into, bytes, (off_t)offset) == (ssize_t)bytes;
}

static bool read_cached(row_store *self, uint64_t offset, size_t bytes, char *into)
{
    if (!self->pages)
        self->pages = memory_resize(NULL, CACHED_PAGES, PAGE_BYTES);
    while (bytes) {
        uint64_t start = offset - offset % PAGE_BYTES;
        uint64_t end =
            self->file_bytes < start + PAGE_BYTES ? self->file_bytes : start + PAGE_BYTES;
        size_t place = start / PAGE_BYTES % CACHED_PAGES;
        char *page = self->pages + place * PAGE_BYTES;
        if (self->page_ends[place] != end && !read_directly(self, start, end - start, page))
            return false;
        self->page_ends[place] = end;
        size_t count = end - offset < bytes ? end - offset : bytes;
        memcpy(into, page + (offset - start), count);
        into += count;
        offset += count;
        bytes -= count;
    }
    return true;
}

/* The bytes, in place or copied to `room`. NULL if the disk fails. */
static const uint64_t *view(row_store *self, uint64_t offset, size_t bytes, uint64_t *room)
{
    if (offset >= self->file_bytes)
        return (const uint64_t *)(self->recent + (offset - self->file_bytes));
    bool read = bytes < PAGE_BYTES ? read_cached(self, offset, bytes, (char *)room)
                                   : read_directly(self, offset, bytes, room);
    return read ? room : NULL;
}

typedef struct {
    row_store *store;
    size_t width;
    int trial; /* its column */
    row_visitor visit;
    void *context;
} replay;

typedef struct {
    stretch rest;         /* what has not been fetched */
    const uint64_t *rows; /* fetched, and not yet visited */
    size_t count;
    uint64_t *room;
    size_t room_rows;
} cursor;

static bool fetch(const replay *self, cursor *at)
{
    at->count = at->rest.count < at->room_rows ? at->rest.count : at->room_rows;
    size_t bytes = at->count * self->width * sizeof(uint64_t);
    at->rows = view(self->store, at->rest.offset, bytes, at->room);
    at->rest.offset += bytes;
    at->rest.count -= (uint32_t)at->count;
    return at->rows;
}

static bool visit_stretch(const replay *self, const stretch *whole)
{
    uint64_t room[VISIT_BYTES / sizeof(uint64_t)];
    cursor at = {.rest = *whole, .room = room, .room_rows = LENGTH(room) / self->width};
    while (at.rest.count) {
        if (!fetch(self, &at))
            return false;
        self->visit(self->context, whole->cell, at.rows, at.count);
    }
    return true;
}

static bool visit_trial(const replay *self, cursor *at, uint64_t trial)
{
    while (at->count || at->rest.count) {
        if (!at->count && !fetch(self, at))
            return false;
        size_t count = 0;
        while (count < at->count && at->rows[count * self->width + (size_t)self->trial] == trial)
            count++;
        if (!count)
            break;
        self->visit(self->context, at->rest.cell, at->rows, count);
        at->rows += count * self->width;
        at->count -= count;
    }
    return true;
}

static int by_offset(const void *a, const void *b)
{
    return compare(((const cursor *)a)->rest.offset, ((const cursor *)b)->rest.offset);
}

/* A unit that emits several trials side by side leaves a bit of each in every stretch. */
static bool visit_merged(const replay *self, const stretch *items, size_t count,
                         uint32_t last_trial)
{
    size_t share = MERGE_BYTES / (count * self->width * sizeof(uint64_t)) + 1;
    cursor *cursors = memory_new(count, sizeof *cursors);
    for (size_t i = 0; i < count; i++) {
        size_t rows = items[i].count < share ? items[i].count : share;
        cursors[i] = (cursor){.rest = items[i],
                              .room = memory_resize(NULL, rows * self->width, sizeof(uint64_t)),
                              .room_rows = rows};
    }
    qsort(cursors, count, sizeof *cursors, by_offset);
    bool read = true;
    for (uint32_t trial = items->first_trial; read && trial <= last_trial; trial++)
        for (size_t i = 0; read && i < count; i++)
            read = trial < cursors[i].rest.first_trial || visit_trial(self, &cursors[i], trial);
    for (size_t i = 0; i < count; i++)
        free(cursors[i].room);
    free(cursors);
    return read;
}

/* Whether `next`, which is sorted after `before`, must be visited before that has ended. */
static bool interleaves(const stretch *before, const stretch *next)
{
    return next->first_trial < before->last_trial ||
           (next->first_trial == before->last_trial && next->offset < before->offset);
}

bool row_store_replay(row_store *self, size_t table_index, const stretch *stretches, size_t count,
                      row_visitor visit, void *context, failure *why)
{
    const table_layout *layout = &self->layouts->tables[table_index];
    replay work = {self, layout_width(layout), layout_find(layout, "trial"), visit, context};
    for (size_t first = 0, end = 1; first < count; first = end++) {
        const stretch *leader = &stretches[first], *last = leader; /* the one that ends last */
        for (; end < count && stretches[end].cell == leader->cell &&
               stretches[end].rank == leader->rank && interleaves(last, &stretches[end]);
             end++)
            if (stretches[end].last_trial > last->last_trial ||
                (stretches[end].last_trial == last->last_trial &&
                 stretches[end].offset > last->offset))
                last = &stretches[end];
        if (!(end - first == 1 ? visit_stretch(&work, leader)
                               : visit_merged(&work, leader, end - first, last->last_trial)))
            return fail(why, "%s: cannot read its rows back: %s", self->owner, strerror(errno));
    }
    return true;
}
