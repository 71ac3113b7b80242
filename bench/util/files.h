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

/* Removes the drafts of `path` that a killed process left. No other may be writing one. */
void drafts_remove(const char *path);

/* A draft of `count` bytes, published. */
bool file_publish(const char *path, const void *bytes, size_t count, failure *why);

/* Makes missing folders, and checks that a file could be published at `path`. */
bool file_check_writable(const char *path, failure *why);

bool file_exists(const char *path);
bool file_is_same(const char *a, const char *b);
bool folder_make(const char *path, failure *why); /* with its parents */

/* Those whose names start with `prefix`, unless with `keep`, which may be NULL. */
void folder_remove_files(const char *path, const char *prefix, const char *keep);

/* New strings, to free(). */
NEVER_NULL char *path_join(const char *folder, const char *path); /* an absolute `path` wins */
NEVER_NULL char *path_absolute(const char *path);
NEVER_NULL char *path_folder(const char *path);
NEVER_NULL char *path_stem(const char *path); /* a/b.c.yaml gives b.c */

#endif
