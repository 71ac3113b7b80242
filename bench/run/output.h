/* A result file on its way to being written, and the earlier work that lies at its path: the file
 * itself, its parts, and OUTPUT.previous/. Nothing of that is lost: what the new result lacks is
 * first moved to OUTPUT.previous/. */
#ifndef BENCH_RUN_OUTPUT_H
#define BENCH_RUN_OUTPUT_H

#include "run/reuse.h"
#include "util/files.h"

typedef struct {
    const char *path;
    bool is_part, is_previous;
    bool is_kept; /* the new result has all its rows */
} earlier_file;

typedef struct {
    const char *path, *parts_folder;
    const ledger *wanted;
    const result *described; /* the attributes of the coming result */
    arena memory;
    int lock;         /* -1 if it is only looked at */
    row_store *store; /* NULL likewise */
    row_index rows;
    reuse *missing; /* NULL until there is a donor */
    earlier_file *earlier;
    size_t earlier_count, earlier_capacity;
    bool took_parts, carries_additions;
} output;

/* That a result can be written there, over nothing but an earlier result. */
bool output_check(const char *path, failure *why);

/* One to look at: nothing is locked, copied or changed. */
output output_at(const char *path, const ledger *wanted, const result *described);

/* Makes it one to write. Waits while another run has this path. */
bool output_lock(output *self, failure *why);
void output_close(output *self);

/* Goes through the earlier work, and with `taking` takes the wanted rows from it. */
bool output_gather(output *self, bool taking, failure *why);

/* Takes what is still missing from another output's earlier work, and leaves that as it is. */
bool output_borrow(output *self, const char *other_path, failure *why);

/* Takes a file's rows; it must be sound. */
bool output_take(output *self, const char *path, failure *why);

/* A path for the next part. */
const char *output_name_part(output *self);

/* Writes the result, which must have all its rows, and clears its parts away. `copy` is as for
 * assemble_into_draft. */
bool output_publish(output *self, result *copy, failure *why);

/* Clears the parts away, when the result is there already. */
bool output_tidy(output *self, failure *why);

#endif
