/* Writes a result into a draft, a piece of a table at a time. */
#ifndef BENCH_STORE_RESULT_WRITER_H
#define BENCH_STORE_RESULT_WRITER_H

#include "store/result.h"
#include "util/files.h"

typedef struct result_writer result_writer;

/* `cells` is roughly how many all its tables will have. */
result_writer *result_writer_start(const draft *file, double cells);

/* A table's first piece has every word that its later ones use, and sets the size of its chunks.
 * After a failure it does nothing, and returns false. */
bool result_writer_add(result_writer *self, const table *piece, bool is_last);

/* Adds the attributes of `described`, and frees the writer. NULL abandons the file. */
bool result_writer_finish(result_writer *self, const result *described, failure *why);

bool draft_reads_back(const draft *file);

/* Copies to a finished draft every member and attribute that only the result at `path` has. */
bool result_copy_additions(const char *path, const draft *file, failure *why);

#endif
