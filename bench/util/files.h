/* Files that are whole or absent. */
#ifndef BENCH_UTIL_FILES_H
#define BENCH_UTIL_FILES_H

#include "util/text.h"

#include <stdio.h>

/* Appends the file to `content`; refuses one longer than `limit` bytes. */
bool file_read(const char *path, size_t limit, text *content, failure *why);

/* Output that takes its name only when it is complete and on disk. */
typedef struct {
    FILE *stream;
    char *path, *temporary;
} draft;

bool draft_open(draft *self, const char *path, failure *why); /* makes missing folders */
bool draft_publish(draft *self, failure *why);                /* ends it, whether or not it works */
void draft_discard(draft *self);

/* Ctrl-C and the like remove the open drafts. This removes those that `kill -9` left of `path`. */
void drafts_remove(const char *path);

/* A draft of `count` bytes, published. */
bool file_publish(const char *path, const void *bytes, size_t count, failure *why);

/* Makes missing folders, and checks that a file could be published at `path`. */
bool file_check_writable(const char *path, failure *why);

/* Gives a file a further name, or where that cannot be, a copy. */
bool file_duplicate(const char *from, const char *to, failure *why);

bool file_exists(const char *path);
bool file_is_same(const char *a, const char *b);
bool folder_make(const char *path, failure *why); /* with its parents */
const char *temporary_folder(void);               /* $TMPDIR, or /tmp */

typedef struct {
    const char **items;
    size_t count;
} path_list;

/* The paths of what has a name that starts with `prefix`, in order. No folder has none. */
path_list folder_list(arena *memory, const char *path, const char *prefix);

/* Those whose names start with `prefix`, unless with `keep`, which may be NULL. */
void folder_remove_files(const char *path, const char *prefix, const char *keep);

/* New strings, to free(). */
NEVER_NULL char *path_join(const char *folder, const char *path); /* an absolute `path` wins */
NEVER_NULL char *path_absolute(const char *path);
NEVER_NULL char *path_folder(const char *path);
NEVER_NULL char *path_stem(const char *path); /* a/b.c.yaml gives b.c */

#endif
